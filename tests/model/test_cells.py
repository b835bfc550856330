from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tiltpoint import Continuous, Cut, InputError, Order, Scale
from tiltpoint.base.numbers import parse_number
from tiltpoint.model.cells import read_position, read_value, settle, write_value
from tiltpoint.tables.cells import read_numbers
from tiltpoint.tables.files import parse_table

LEVELS = Scale(["low", "medium", "high"])


@pytest.mark.parametrize(
    ("text", "number"),
    {
        "2,5": 2.5,
        "0,125": 0.125,
        "1.234": 1.234,
        "1\u202f234,5": 1234.5,
        "1,234.5": 1234.5,
        "1.234.567": 1234567,
        "−4": -4,
        "1e-3": 0.001,
        "15 %": 0.15,
        "1,2,3": None,
        "1_0": None,
        "10²": None,
        "1e9999": None,
        "-": None,
    }.items(),
)
def test_numbers_as_people_type_them(text, number):
    assert parse_number(text) == number


def column(*lines, separator=";"):
    table = parse_table("".join(f'a{separator}"{line}"\n' for line in ("x", *lines)).encode(), "t.csv")
    return read_numbers(table, table.columns[1]).tolist()


def test_three_decimals_are_settled_by_their_neighbours_or_refused():
    assert column("1,250", "2,5") == [1.25, 2.5]
    assert column("1.250", "1.000,5") == [1250, 1000.5]
    assert column("1.250", separator=",") == [1.25]
    for doubtful in (["1,250"], ["1.250"], ["1.250", "2,5"], ["1,250", "2.5"]):
        with pytest.raises(InputError, match=r"could mean 1\.25 or 1250"):
            column(*doubtful)


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        (" HIGH ", 2),
        *((unknown, (1, 1, 1)) for unknown in (None, "", "*", "NA", float("nan"))),
        ("low; high", (1, 0, 1)),
        ("{low;high}", (1, 0, 1)),
        ("medium:high", (0, 1, 1)),
        ("<=medium", (1, 1, 0)),
        (">medium", 2),
        ("low/0,25;high/75%", (0.25, 0, 0.75)),
        ('["low", "high"]', (1, 0, 1)),
        ('{"low": 0.5}', (0.5, 0, 0)),
    ],
)
def test_sets_intervals_and_distributions(cell, value):
    assert read_value(LEVELS, cell) == value


@pytest.mark.parametrize(
    ("names", "cell", "value"),
    [
        (["2", "3", "4"], 3.0, 1),
        (["2", "3", "4"], "3,0", 1),
        (["100%", "50%", "0%"], 0.5, 1),
        (["0,5", "1,5"], 1.5, 1),
        (["True", "False"], False, 1),
        (["True", "False"], "VRAI", 0),
        (["non", "oui"], True, 1),
        (["NA", "some"], "NA", 0),
        (["a", "b", "a;b"], "a;b", 2),
    ],
)
def test_names_survive_excel_and_win_over_notation(names, cell, value):
    assert read_value(Scale(names), cell) == value


@pytest.mark.parametrize(
    ("scale", "cell", "message"),
    [
        (LEVELS, "low;hihg", 'Did you mean "high"'),
        (LEVELS, 2, "Numbers need thresholds"),
        (LEVELS, "low/0", "at least one above 0"),
        (LEVELS, ">high", "not on this scale"),
        (Scale(["3-4", "more"]), date(2024, 4, 3), "Excel converts"),
        (Scale(["3-4", "more"]), "03-avr", "Excel converts"),
        (Scale(["2", "3", "4"]), "3/4", "weight above 1"),
        (Scale(["côte", "côté"]), "cote", '"côte" or "côté"'),
        (Scale(["1", "100%"]), 1.0, '"1" or "100%"'),
        (Scale(["good", "bad"], Order.DESCENDING), ">=good", "either way"),
        (Continuous().intervals([Cut(20)]), "15%", "0.15 or 15"),
        (Continuous().intervals([Cut(20)]), True, "not on this scale"),
    ],
)
def test_doubtful_cells_name_their_cause(scale, cell, message):
    with pytest.raises(InputError, match=message):
        read_value(scale, cell)


def test_a_number_may_carry_its_unit():
    assert read_value(Continuous(unit="kg/ha").intervals([Cut(80)]), "80,5 kg/ha") == 1
    assert read_value(Continuous(unit="%").intervals([Cut(20)]), "25 %") == 1


@given(st.lists(st.sampled_from([0.0, 1.0, 0.125]), min_size=6, max_size=6).filter(any), st.sampled_from([None, 0, 1]))
def test_written_values_read_back(weights, base):
    scale = Scale(["< 3 /an", "High: a/b", "l'eau; l'air", "l'an", "2", "-5 to 0"])
    value = settle(tuple(weights))
    written = write_value(scale, value, base=base)
    assert (read_value(scale, written) if base is None else read_position(scale, written, base)) == value
