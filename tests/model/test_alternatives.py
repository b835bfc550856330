import math

import numpy as np
import pandas as pd
import polars as pl
import pytest

from tests.samples import HEADER, ROWS, VALUES, farm, read, text, workbook
from tiltpoint import Attribute, InputError, Model
from tiltpoint.model.reader import Reader
from tiltpoint.model.rules import VAGUE
from tiltpoint.tables.files import table_bytes
from tiltpoint.tables.frames import joined, with_columns
from tiltpoint.tables.table import Column, Table


def extended(**columns):
    return text(
        [[*HEADER, *columns], *([*row, *more] for row, *more in zip(ROWS, *columns.values(), strict=True))], "\t"
    )


def test_all_bad_cells_are_reported_together():
    with pytest.raises(InputError) as raised:
        read(text([HEADER, ["a", "moyene", "1-5", "2", "x"], ["b", "moyene", "more", "7", "1"]]))
    summary, first, second, third, _ = str(raised.value).splitlines()
    assert summary == "4 cells cannot be read."
    assert first.startswith('t.csv, row 2, column "Qualité de l\'eau" (also in row 3)')
    assert 'Did you mean "moyenne"?' in first
    assert 'row 2, column "Nitrogen"' in second
    assert 'row 3, column "Doors"' in third


@pytest.mark.parametrize(
    ("name", "meant"), [("Fixed", "fix"), ("cost Doors", "cost: Doors"), ("Coût_doors", "cost: Doors")]
)
def test_a_misnamed_column_of_locks_or_costs_is_not_passed_over(name, meant):
    with pytest.raises(InputError, match=f'call it "{meant}"'):
        read(extended(**{name: [""] * len(ROWS)}))


@pytest.mark.parametrize("dtype", [object, "string"])
def test_a_pandas_column_of_separate_strings_with_gaps(dtype):
    values = ["".join(["lo", "w"]) if row % 7 else None if row % 2 else "" for row in range(300)]
    model = Model(Attribute("goal", ["no", "yes"], [Attribute("x", ["high", "low"])], ["no", "yes"]))
    read_back = Reader(model, model.inputs).read_frame(pd.DataFrame({"x": pd.Series(values, dtype=dtype)}))
    assert read_back.values[0].tolist() == [1 if value else VAGUE for value in values]


def test_a_missing_column_is_an_error_only_if_needed():
    data = text([HEADER, *ROWS]).replace("Doors", "Dors")
    with pytest.raises(InputError, match=r'no column for "Doors"\. Is "Dors" meant'):
        read(data)
    alternative = read(data, needed=())[0]
    assert (alternative.values[2], alternative.vague) == (VAGUE, {2: ()})


def test_a_repeated_column_is_an_error():
    with pytest.raises(InputError, match='column "DOORS": It repeats the column "Doors"'):
        read(extended(DOORS=["2", "2"]))


def test_empty_cells_are_unknown_and_not_absent():
    assert read(text([HEADER, ["a", "", "*", "2;3", "5"]]))[0].vague == {0: (1, 1, 1), 1: (1, 1, 1), 2: (1, 1, 0)}


@pytest.mark.parametrize(("first", "names"), [("ab", ["a", "b"]), ("aa", ["1", "2"])])
def test_a_first_column_gives_the_names_if_its_cells_differ(first, names):
    alternatives = read(
        text([["Farm", *HEADER[1:]], *([name, *row[1:]] for name, row in zip(first, ROWS, strict=True))])
    )
    assert [alternatives.name(row) for row in range(2)] == names


def test_locks_and_costs_belong_to_their_row():
    alternatives = read(extended(fix=["size, nitrogen", ""], **{"Cost : doors": ["4", "2,5"], "cost": ["9", "9"]}))
    assert alternatives[0].step_costs == dict.fromkeys([1, 2, 3], math.inf)
    assert alternatives[1].step_costs == {2: 2.5}


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"cost: Doors": ["1", "-1"]}, "row 3.*is negative"),
    ],
)
def test_bad_locks_and_costs_are_refused(columns, message):
    with pytest.raises(InputError, match=message):
        read(extended(**columns))


@pytest.mark.parametrize("name", ["Cost", "cost"])
def test_our_own_output_can_be_fed_back_beside_an_input_called_cost(name):
    model = Model(Attribute("Goal", ["no", "yes"], [Attribute(name, ["2", "1"])], ["no", "yes"]))
    output = joined(Table.of({name: ["2"]}), [Column.of("status", ["optimal"]), Column.of("cost", [1])])
    assert read(table_bytes(output, "csv"), model=model).values.tolist() == [[0]]


def test_a_number_that_could_be_a_name_or_a_position_is_refused():
    model = Model(Attribute("Goal", ["no", "yes"], [Attribute("Doors", ["2", "3", "4"])], ["no", "no", "yes"]))
    with pytest.raises(InputError, match='"3" could be the name of a value or its position'):
        read(",Doors\nCar,3\n", model=model)
    found = [read(",Doors\nCar,2\n", model=model, values=way)[0].values for way in ("names", "from-1", "from-0")]
    assert found == [[0], [1], [2]]


def test_an_empty_corner_alone_does_not_make_numbers_positions():
    with pytest.raises(InputError, match="Numbers need thresholds"):
        read(",Herd,Qualité de l'eau\n1,2,3\n", needed=())


def test_rows_that_excel_left_in_one_cell_are_named():
    with pytest.raises(InputError, match="Text to Columns"):
        read(workbook(Data=[[",".join(row)] for row in (HEADER, *ROWS)]))


COLUMNS = {name: [row[place] for row in ROWS] + [None] for place, name in enumerate(HEADER)}
FRAMES = {
    "polars": lambda: pl.DataFrame(COLUMNS),
    "polars, loosely typed": lambda: pl.DataFrame(COLUMNS).with_columns(pl.all().str.to_uppercase()),
    "polars categories": lambda: pl.DataFrame(COLUMNS).cast(pl.Categorical),
    "polars numbers": lambda: pl.DataFrame(COLUMNS).cast({"Doors": pl.Int8, "Nitrogen": pl.Float32}),
    "pandas": lambda: pd.DataFrame(COLUMNS),
    "pandas objects": lambda: pd.DataFrame(COLUMNS, dtype=object),
    "pandas categories": lambda: pd.DataFrame(COLUMNS, dtype="category"),
    "pandas numbers": lambda: pd.DataFrame(COLUMNS, dtype="string").astype({"Doors": "Int64", "Nitrogen": "Float32"}),
}


@pytest.mark.parametrize("kind", FRAMES)
def test_frames_give_what_files_give(kind):
    alternatives = Reader(model := farm(), model.inputs).read_frame(FRAMES[kind]())
    assert alternatives.values.T.tolist() == [*VALUES, [VAGUE] * 4]
    assert alternatives[2].vague == dict.fromkeys(range(4), (1, 1, 1))


@pytest.mark.parametrize("library", [pl, pd])
def test_a_frames_bad_cell_is_never_taken_for_unknown(library):
    with pytest.raises(InputError, match='row 2, column "Herd"'):
        Reader(model := farm(), model.inputs).read_frame(library.DataFrame(COLUMNS | {"Herd": [None, "mor", "more"]}))


def test_results_join_a_frame_by_position_and_keep_its_own_columns():
    frame = pd.DataFrame({"cost": [7, 8]}, index=["b", "a"])
    result = with_columns(frame, [Column("cost", [1, 2.5], np.array([1, 0]))])
    assert result.to_dict() == {"cost (input)": {"b": 7, "a": 8}, "cost": {"b": 2.5, "a": 1}}
    assert list(frame.columns) == ["cost"]
