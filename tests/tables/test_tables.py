import csv
import io
import json
import math
import pickle
import random
import unicodedata
import zipfile
from datetime import datetime
from pathlib import Path

import numpy as np
import openpyxl
import pytest
import xlsxwriter
from hypothesis import assume, given
from hypothesis import strategies as st

from tests.samples import HEADER, ROWS, VALUES, cells, read, text, workbook
from tiltpoint import InputError
from tiltpoint.base.names import unique_names
from tiltpoint.tables.files import FORMATS, parse_table, read_chunks, read_table, table_bytes, write_table
from tiltpoint.tables.records import write_json
from tiltpoint.tables.table import Table

GRID = [HEADER, *ROWS]
CLEAN = text(GRID)
FRENCH = text(GRID, ";").replace("12.5", "12,5")
SAVED = {
    "semicolons and decimal commas": FRENCH,
    "Windows code page": FRENCH.encode("cp1252"),
    "UTF-16 with tabs": text(GRID, "\t").encode("utf-16"),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "carriage returns": CLEAN.replace("\n", "\r"),
    "declared separator": "sep=;\n" + FRENCH,
    "title": "Survey, spring, 2024\n\n" + CLEAN,
    "empty rows and columns": text([[""] * 8, *(["", *row[:2], "", *row[2:], ""] for row in GRID), [""] * 8]),
    "capitals": CLEAN.upper(),
    "stray spaces": text(GRID, " , "),
    "all quoted": text([[f'"{cell}"' for cell in row] for row in GRID]),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "curly apostrophes": CLEAN.replace("'", "’"),
    "alternatives in columns": "Survey\n" + text(zip(*GRID, strict=True)),
    "Excel's numbers": workbook(Notes=[["by us"]], Data=[["Survey"], [], HEADER, [*ROWS[0][:3], 2, 12.5], ROWS[1]]),
    "Excel on its side": workbook(Data=list(zip(*GRID, strict=True))),
}


@pytest.mark.parametrize("form", SAVED)
def test_files_as_people_save_them_give_the_clean_answer(form):
    alternatives = read(SAVED[form])
    assert alternatives.values.T.tolist() == VALUES
    assert alternatives.numbers[3].tolist() == [12.5, 120]
    assert unicodedata.normalize("NFC", alternatives.name(1)).lower() == "château"


@pytest.mark.parametrize("before", [0, 10_000, 100_000])
@pytest.mark.parametrize(
    ("encoding", "plain", "row"),
    [
        ("cp1250", "a;b", "Kmetija Kovač;višja šola, čez reko"),
        ("cp1252", "Ferme du Bois;moyenne", "Ferme de la Bruyère;très élevée, près du château"),
        ("utf-8", "a;b", "Kmetija Kovač;très élevée"),
        ("utf-16-le", "a;b", "Kmetija Kovač;très élevée"),
    ],
)
def test_the_first_accent_may_come_late(encoding, plain, row, before):
    data = "name;place\n" + f"{plain}\n" * before + f"{row}\n"
    table = parse_table(data.encode(encoding), "t.csv")
    assert [column.cells[column.codes[-1]] for column in table.columns] == row.split(";")


def test_text_that_changes_its_encoding_is_refused():
    data = ("name;place\n" + "Kovač;élevée\n" * 50_000).encode() + "a;élevée\n".encode("cp1252")
    with pytest.raises(InputError, match="mixes encodings"):
        parse_table(data, "t.csv")


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_reads_back(format, tmp_path):
    table = Table.of({"name": ['a "b"; c,\nd', "=1+1", "Žiga"], "value": ["-", None, "-5 to 0"]})
    write_table(table, tmp_path / f"t.{format}")
    assert cells(read_table(tmp_path / f"t.{format}")) == cells(table)


@given(
    st.lists(st.text('ab ,;"\r\n\té', max_size=4).filter(str.strip), min_size=1, max_size=5), st.sampled_from(",;\t")
)
def test_any_text_is_written_as_csv_that_reads_back(texts, separator):
    table = Table.of({"x": [f" {text}" for text in texts], "y": [f"c{text}" for text in texts]})
    data = table_bytes(table, "csv", separator=separator)
    assume(b"'" not in data)  # the guard against formulas
    rows = list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""), delimiter=separator))
    assert rows == [["x", "y"], *([f" {text}", f"c{text}"] for text in texts)]
    assert cells(parse_table(data, "t.csv", expected=["x", "y"])) == cells(table)


@given(st.lists(st.lists(st.text('ab ,;"\n\té', max_size=4), min_size=2, max_size=2), max_size=5))
def test_cells_agree_with_the_csv_module(rows):
    stream = io.StringIO()
    csv.writer(stream).writerows(
        [["id", "x", "y"], *([str(n), *(f"c{cell}" for cell in row)] for n, row in enumerate(rows))]
    )
    table = parse_table(stream.getvalue().encode(), "t.csv", expected=["x", "y"])
    assert [column.values() for column in table.columns[1:]] == [[f"c{row[i]}" for row in rows] for i in (0, 1)]


def test_json_is_strict_and_takes_items_that_are_encoded_already():
    items = [{"a": [math.inf, np.float64("nan"), np.int64(3)], "b": "č\udcff"}, b'{"c":1}', {"d": Path("x")}]
    write_json(items, stream := io.BytesIO())
    assert stream.getvalue().decode() == '[\n{"a":[null,null,3],"b":"č?"},\n{"c":1},\n{"d":"x"}\n]\n'
    dated = table_bytes(Table.of({"when": [datetime(2024, 3, 4, 5)]}), "json")
    assert json.loads(dated) == [{"when": "2024-03-04 05:00:00"}]


def test_namesakes_are_numbered_and_no_other_name_changes():
    assert unique_names(["a", "a", "a (2)", "b", "a"], ["b"]) == ["a", "a (3)", "a (2)", "b (2)", "a (4)"]
    assert unique_names(["a", "A"], key=str.casefold) == ["a", "A (2)"]


def test_csv_for_a_french_excel():
    data = table_bytes(Table.of({"coût": [2.5, -3.0], "nom": ["a;b", "v1.5"]}), "csv", separator=";")
    assert data == '\ufeffcoût;nom\r\n2,5;"a;b"\r\n-3;v1.5\r\n'.encode()


FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", " =1", "{=1+1}", "a;=1+1", "a,=1+1", "-2+3"]


@pytest.mark.parametrize("written", ",;")
@pytest.mark.parametrize("opened", ",;")
def test_no_csv_cell_becomes_a_formula_in_any_language(written, opened):
    data = table_bytes(Table.of({"=h": FORMULAS, "x": FORMULAS}), "csv", separator=written).decode("utf-8-sig")
    found = [cell for row in csv.reader(io.StringIO(data), delimiter=opened) for cell in row]
    assert not [cell for cell in found if cell.lstrip().startswith(tuple("=+-@"))]
    kept = csv.reader(io.StringIO(data.replace("'", "")), delimiter=written)
    assert list(kept) == [["=h", "x"], *([formula, formula] for formula in FORMULAS)]


def test_no_excel_cell_becomes_a_formula():
    sheet = openpyxl.load_workbook(io.BytesIO(table_bytes(Table.of({"=h": FORMULAS}), "xlsx"))).active
    assert [(cell.value, cell.data_type) for cell in sheet["A"]] == [(cell, "s") for cell in ["=h", *FORMULAS]]


@pytest.mark.parametrize("format", ["csv", "parquet"])
@pytest.mark.parametrize("size", [1, 250, 500, 501])
def test_chunks_hold_the_cells_of_the_whole(format, size, tmp_path):
    rng = random.Random(size)
    rows = 500 if size > 1 else 5
    table = Table.of({"id": map(str, range(rows)), "v": rng.choices(["a", 'b"\n', None], k=rows)})
    write_table(table, source := tmp_path / f"in.{format}")
    chunks = [pickle.loads(pickle.dumps(chunk)) for chunk in read_chunks(source, rows=size)]
    assert max(map(len, chunks)) == min(size, rows)
    assert [line for chunk in chunks for line in chunk.lines] == list(read_table(source).lines)
    write_table(iter(chunks), copy := tmp_path / f"out.{format}")
    assert cells(read_table(copy)) == cells(table)


def test_a_failure_between_chunks_leaves_the_old_file(tmp_path):
    def chunks():
        yield Table.of({"a": [1]})
        raise KeyboardInterrupt

    (path := tmp_path / "t.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_table(chunks(), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_an_excel_error_is_not_an_empty_cell():
    with pytest.raises(InputError, match='row 2, column "Herd": "#N/A"'):
        read(workbook(Data=[HEADER, ["a", "moyenne", "#N/A", 2, 1]]))


def test_two_likely_sheets_need_a_choice():
    data = workbook(Spring=GRID, Autumn=GRID[:2])
    with pytest.raises(InputError, match='"Spring" or "Autumn"'):
        parse_table(data, "t.xlsx", expected=HEADER)
    with pytest.raises(InputError, match='Did you mean "Autumn"'):
        parse_table(data, "t.xlsx", sheet="Autum")
    assert len(parse_table(data, "t.xlsx", sheet="autumn")) == 1


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("t.csv", b"", "no table here"),
        ("t.csv", b"a,b,c\n1,2,3\n1,2\n", "row 3: the header has 3 cells, and this row has 2"),
        ("t.csv", b"a,b\n1,2\n1,2,5\n", "row 3: the header has 2 cells, and this row has 3"),
        ("t.csv", b'a,b\n1,"2\n3,4\n', "row 2: this is not valid CSV"),
        ("t.csv", b"a," * 30_000, "20,000 columns"),
        ("t.csv", b"a" * 3_000_000, "2,000,000 characters"),
        ("t.csv", b"\x89PNG\r\n\x1a\n" + bytes(100), "not a text file"),
        ("t.csv", b"\x1b[1ma\x1b[0m,b\n1,2\n", "not a text file"),
        ("t.csv", b"<?xml version='1.0'?><DEXi/>", "a model, not a table"),
        ("t.csv", b"<DEXi>\n<NAME>a</NAME>\n</DEXi>", "a model, not a table"),
        ("t.json", b"[1, 2]", "not a list of objects"),
        ("t.json", b'[{"a": 1, "a": 2}]', '"a" twice'),
        ("t.json", b"[" * 100_000, "not valid JSON"),
        ("t.xlsx", workbook(A=GRID)[:-100], "damaged"),
        ("t.parquet", b"PAR1\x15\x00", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_are_refused(name, data, message):
    with pytest.raises(InputError, match=message):
        parse_table(data, name)


def test_a_zip_bomb_is_refused_unopened(monkeypatch):
    monkeypatch.setattr("tiltpoint.tables.workbook.MAX_UNPACKED_BYTES", 10**6)
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(2 * 10**6))
    with pytest.raises(InputError, match="unpacks to over 1 MB"):
        parse_table(stream.getvalue(), "t.xlsx")


def test_a_stray_cell_far_away_costs_no_memory_and_is_named():
    with xlsxwriter.Workbook(stream := io.BytesIO()) as book:
        (sheet := book.add_worksheet()).write_row(0, 0, ["a", "b"])
        sheet.write(59_999, 1_499, "stray")
    with pytest.raises(InputError, match="row 60000: the header has 2 cells, and this row has 1500"):
        parse_table(stream.getvalue(), "t.xlsx")
