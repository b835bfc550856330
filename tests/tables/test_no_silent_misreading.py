"""Each table is read rightly, with a note of what was assumed, or is refused with the cell and the way out."""

import json
import warnings
import zipfile
from datetime import datetime
from pathlib import Path

import openpyxl
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tiltpoint
from tests.samples import cells
from tests.web.serving import serving
from tiltpoint import InputError, InputWarning, trials
from tiltpoint.base.notes import noting
from tiltpoint.model.labels import Labels
from tiltpoint.model.mapping import load_mapping
from tiltpoint.model.reader import Reader
from tiltpoint.model.ruler import Ruler
from tiltpoint.model.thresholds import Cut, Thresholds
from tiltpoint.tables.files import parse_table, read_chunks, table_bytes
from tiltpoint.tables.table import Table

pytestmark = pytest.mark.usefixtures("files")
MAPPED = ("--mapping", "debt.toml")
BANDS = {"unit": "%", "< 20": "low", "<= 50": "medium", "> 50": "high"}
HEAD = "alternative,Debt,Soil|"


def sheet(rows, formats=(), merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cell, pattern in dict(formats).items():
        book.active[cell].number_format = pattern
    for span in merged:
        book.active.merge_cells(span)
    book.save("t.xlsx")
    return "t.xlsx"


@pytest.mark.parametrize("model", [("tiny.dxi", *MAPPED), ("continuous.dxi",)])
def test_a_per_cent_format_gives_the_number_shown(results, model):
    assert results("evaluate", model[0], "percent.xlsx", *model[1:])[0]["Farm"] == ["fair", "weak"]


@pytest.mark.parametrize(
    ("stored", "pattern", "meant"),
    [
        (0.2, "0.0%", "medium"),
        (0.12345, "[Red]0.000\\ %", "low"),
        (45, '0"%"', "medium"),
        (45, "0\\%", "medium"),
        (19.999999999999996, "General", "medium"),
    ],
)
def test_only_a_true_per_cent_format_scales(results, stored, pattern, meant):
    table = sheet([["Debt", "Soil"], [stored, "good"]], {"A2": pattern})
    assert results("evaluate", "tiny.dxi", table, *MAPPED)[0]["Debt (class)"] == [meant]


def test_fractions_in_a_column_of_per_cents_are_noted_or_refused(cli, files):
    assert "0.5 is 0.5%" in cli("evaluate", "tiny.dxi", files(HEAD + "A,0.6,good"), *MAPPED).err
    ran = cli("evaluate", "tiny.dxi", files(HEAD + "A,45%,good|B,0.6,good|C,30,good"), *MAPPED)
    assert (ran.status, ran.err.count("has no %")) == (2, 1)


@pytest.mark.parametrize(
    "words",
    [
        ("evaluate", "tiny.dxi", "formula_zero.xlsx", *MAPPED),
        ("evaluate", "tiny.dxi", "formula_empty.xlsx", *MAPPED),
        ("reach", "buy.dxi", "formula_cost.xlsx"),
    ],
)
def test_a_formula_without_a_result_is_refused(cli, words):
    ran = cli(*words)
    assert ran.status == 2
    assert "row 2, column" in ran.err and "recalculate" in ran.err


def test_such_a_formula_does_no_harm_in_a_column_that_is_not_read(results):
    table = sheet([["name", "Debt", "Soil", "area"], ["A", "low", "good", "=1+1"]])
    assert results("evaluate", "tiny.dxi", table)[0]["Farm"] == ["strong"]


def test_a_merged_lock_holds_in_every_row(results):
    assert results("reach", "buy.dxi", "merged_fix.xlsx")[0]["changes"] == ["Safety: poor → good"] * 2


def test_merged_titles_and_headings_make_no_rows(results):
    rows = [["Survey"], ["alternative", "Inputs"], [None, "Debt", "Soil"], ["A", "low", "good"], ["B", None, "poor"]]
    table = sheet([*rows, [], ["C", "high", "good"]], merged=["A1:C1", "A2:A3", "B2:C2", "B4:B6"])
    found, _ = results("evaluate", "tiny.dxi", table)
    assert (found["alternative"], found["Debt"]) == (["A", "B", "C"], ["low", "low", "high"])


def test_a_code_page_is_guessed_aloud_and_can_be_named(cli, results):
    found, said = results("evaluate", "tiny.dxi", "french_mac.csv")
    assert (found["alternative"], said.count("--encoding")) == (["Pré salé"], 1)
    found, said = results("evaluate", "tiny.dxi", "french_mac.csv", "--encoding", "cp1252")
    assert (found["alternative"], said) == (["PrŽ salŽ"], "")
    for encoding in ("utf-8", "hex", "klingon"):
        assert cli("evaluate", "tiny.dxi", "french_mac.csv", "--encoding", encoding).status == 2
    with pytest.warns(InputWarning, match="cp1250"):
        assert parse_table(Path("slovene_1250.csv").read_bytes(), "t.csv").columns[0].values() == ["Čebela"]


def test_a_column_for_an_aggregate_is_not_passed_over(cli, files):
    ran = cli("reach", "tiny.dxi", files("alternative,Farm,Debt,Soil|A,strong,low,good|B,strong,high,poor"))
    assert "To make one an input" in ran.err
    assert ran.err.count("conflicts") == 1
    assert 'row 3, column "Farm": "strong" conflicts with the inputs, which give "weak"' in ran.err


def test_nor_is_an_aggregate_in_a_dict():
    model = tiltpoint.load("tiny.dxi")
    with pytest.warns(InputWarning, match='"strong" conflicts'):
        tiltpoint.reach(model, {"Farm": "strong", "Debt": "high", "Soil": "poor"})
    with pytest.warns(InputWarning, match="To make one an input"):
        tiltpoint.reach(model, {"Farm": "strong", "Debt": None, "Soil": None})


@pytest.mark.parametrize("library", [pl, pd])
def test_a_last_row_of_sums_needs_no_label(files, library):
    frame = library.read_csv(files("Debt,Soil,area|10,good,5|45,poor,7.5|55,,12.5"))
    with pytest.warns(InputWarning) as said:
        assert len(tiltpoint.evaluate_all(tiltpoint.load("tiny.dxi"), frame, mapping="debt.toml")) == 2
    assert "summaries of the other rows: row 3" in str(said[0].message)


@pytest.mark.parametrize("command", ["evaluate", "reach"])
def test_results_can_be_fed_back(cli, files, results, command):
    table = files(HEAD + "A,10,good|A,<60,|B,45%,poor")
    assert cli(command, "tiny.dxi", table, *MAPPED, "--output", "out.xlsx").status == 0
    again, said = results("evaluate", "tiny.dxi", "out.xlsx", *MAPPED)
    assert again["Farm"] == results("evaluate", "tiny.dxi", table, *MAPPED)[0]["Farm"]
    assert again["alternative"] == ["A", "A #2", "B"]
    assert "conflict" not in said and "not used as inputs:" not in said


@pytest.mark.parametrize("code", ["-999", "-99", "-9999.9", "9999", "999", "-1", "-888"])
def test_a_code_for_a_missing_value_is_refused_until_declared(cli, files, code):
    ran = cli("evaluate", "tiny.dxi", files(f"{HEAD}A,60,good|B,{code},good"), *MAPPED)
    assert ran.status == 2
    assert 'row 3, column "Debt"' in ran.err and f"missing = [{code}]" in ran.err
    model, row = tiltpoint.load("tiny.dxi"), {"Debt": float(code), "Soil": "good"}
    for mapping in (
        {"thresholds": {"Debt": BANDS | {"missing": [code]}}},
        {"thresholds": {"Debt": BANDS}, "missing": code},
    ):
        assert tiltpoint.evaluate(model, row, mapping=mapping)["Debt"] == ("high", "medium", "low")
    with pytest.raises(InputError, match="looks like a code"):
        tiltpoint.evaluate(tiltpoint.load("continuous.dxi"), row)


def test_a_valid_range_admits_and_refuses(cli, files, results):
    mapping = files("kind,input,yours,means|min,Debt,-1000,|max,Debt,100,|missing,Debt,ND,", "m.csv")
    found, _ = results("evaluate", "continuous.dxi", files(HEAD + "A,-999,|B,ND,|C,n/a,"), "--mapping", mapping)
    assert found["Farm"] == ["strong", "*", "*"]
    for cell in ("120", ">150", "10;120"):
        assert "valid range" in cli("evaluate", "continuous.dxi", files(f"{HEAD}A,{cell},"), "--mapping", mapping).err


@pytest.mark.parametrize(
    ("cell", "meant"),
    [
        ("<5", "low"),
        ("< 20 %", "low"),
        ("≤20", "medium;low"),
        (">50", "high"),
        (">=50", "high;medium"),
        ("60;90", "high"),
        ("10;60", "high;low"),
        ("10:30", "medium;low"),
        ("25-40%", "medium"),
        ("10 to 70", "*"),
        ("low;60", "high;low"),
        ("5/0.25;10/0.25;60/0.5", "high/0.5;low/0.5"),
    ],
)
def test_bounds_and_sets_of_numbers(files, results, cell, meant):
    assert results("evaluate", "tiny.dxi", files(f"{HEAD}A,{cell},good"), *MAPPED)[0]["Debt (class)"] == [meant]


@given(st.lists(st.tuples(st.integers(-4, 4), st.booleans()), min_size=1, unique=True), st.integers(-5, 5))
def test_a_bound_covers_the_bands_of_the_numbers_that_meet_it(cuts, at):
    ruler = Ruler(Thresholds([Cut(*cut) for cut in sorted(cuts)], range(len(cuts) + 1)))
    numbers = [half / 2 for half in range(-14, 15)]
    tests = {"<": float(at).__gt__, "<=": float(at).__ge__, ">": float(at).__lt__, ">=": float(at).__le__}
    for sign, meets in tests.items():
        assert set(ruler.values(f"{sign}{at}")) == set(map(ruler.value, filter(meets, numbers)))


@pytest.mark.parametrize(
    ("rows", "kept"),
    [
        ("A,10,good|B,45,good|Total,55,", "AB"),
        ("Moyenne,28,|A,10,good|B,45,good", "AB"),
        ("A,10,good|B,45,good|TOTAL (2 farms),55,2|Mean,27.5,-|Max,45,", "AB"),
        ("A,10,good|B,45,good|North total,55,|C,5,poor|South total,5,|Grand total,60,", "ABC"),
        ("A,10,good|B,45,good|,55,", "AB"),
        ("A,low,good|B,high,good|Total,,", "AB"),
        ("A,10,good|B,45,good|Total,55,good", ["A", "B", "Total"]),
        ("A,10,good|B,45,good|Total,30,", ["A", "B", "Total"]),
    ],
)
def test_totals_are_left_out_but_not_a_farm_called_total(files, results, rows, kept):
    found, said = results("evaluate", "tiny.dxi", files(HEAD + rows), *MAPPED)
    assert found["alternative"] == list(kept)
    assert ("kept as alternatives" if "Total" in kept else "left out as summaries") in said


@pytest.mark.parametrize("library", [pl, pd])
@pytest.mark.parametrize("debts", [[10, 45, 55], ["low", "medium", None]])
def test_a_frame_loses_its_total_with_a_warning_at_the_callers_line(files, library, debts):
    frame = library.read_csv(files(HEAD + "A,{},good|B,{},good|Total,{},".format(*(debt or "" for debt in debts))))
    model, mapping = tiltpoint.load("tiny.dxi"), "debt.toml" if 10 in debts else None
    with pytest.warns(InputWarning, match="left out") as said:
        assert list(tiltpoint.reach_all(model, frame, mapping=mapping)["alternative"]) == ["A", "B"]
    assert [warning.filename for warning in said] == [__file__]


@pytest.mark.parametrize(
    ("table", "names", "note"),
    [
        ("Debt,Soil,Holding|high,good,North|high,poor,South", ["North", "South"], 'named by column "Holding"'),
        ("Holding,Debt,Soil|N,high,good|S,low,poor|N,high,poor", ["1", "2", "3"], "rows are numbered"),
        (HEAD + "N,high,good|N,low,poor|N #2,high,poor", ["N", "N #2 (2)", "N #2"], "comes again"),
        (HEAD + ",high,good|1,low,poor", ["#1", "1"], "without a name"),
    ],
)
def test_rows_are_named_or_said_to_be_numbered(cli, files, table, names, note):
    ran = cli("evaluate", "tiny.dxi", files(table), "--format", "json")
    assert [record["alternative"] for record in json.loads(ran.out)] == names
    assert ran.err.count(note) == 1


def test_namesakes_have_the_same_labels_in_every_output(cli, files, results):
    table, labels = (
        files(HEAD + "North,high,good|North,low,poor|North (2),high,poor"),
        ["North", "North #2", "North (2)"],
    )
    assert results("reach", "tiny.dxi", table)[0]["alternative"] == labels
    assert results("reach", "tiny.dxi", table, "--alternative", "North #2")[0]["Debt"] == ["low"]
    assert results("reach", "tiny.dxi", table, "--alternative", "North")[0]["alternative"] == labels[:2]
    cli("evaluate", "tiny.dxi", table, "--output", "out.tab")
    assert Path("out.tab").read_text().splitlines()[0].split("\t")[1:] == labels
    cli("reach", "tiny.dxi", table, "--output", "out.zip")
    with zipfile.ZipFile("out.zip") as archive:
        assert archive.namelist() == [f"{label}.html" for label in labels]
        assert all(f">{label}</h1>" in archive.read(f"{label}.html").decode() for label in labels)


@given(st.lists(st.sampled_from(["a", "b", "a (2)", ""]), max_size=12), st.integers(1, 5))
def test_labels_differ_and_do_not_depend_on_chunks(names, size):
    with noting():
        whole, labels = Labels("t").named(names), Labels("t")
        assert [label for at in range(0, len(names), size) for label in labels.named(names[at : at + size])] == whole
    assert len(set(whole)) == len(names)
    assert all(whole[names.index(name)] == name for name in filter(None, names))


@pytest.mark.parametrize("size", [2, 3, 4, None])
@pytest.mark.parametrize(
    ("last", "kept"),
    [
        ("Total,30,", ["Total"]),
        ("Total Farms Ltd,30,", ["Total Farms Ltd"]),
        ("Mean,30,", ["Mean"]),
        ("Total,80,", []),
        (",80,", []),
        ("Mean,20,|Standard deviation,17.8,", []),
        ("North total,80,|E,7,good|F,8,good|South total,15,|Total,95,", ["E", "F"]),
    ],
)
def test_a_total_in_a_later_chunk_must_add_up_too(files, size, last, kept):
    model = tiltpoint.load("tiny.dxi")
    reader = Reader(model, model.inputs, load_mapping("debt.toml", model))
    table = files(f"{HEAD}A,10,good|B,45,good|C,5,poor|D,20,good|{last}")
    with noting():
        names = [name for chunk in reader.read_chunks(read_chunks(table, rows=size)) for name in chunk[1].names]
    assert names == [*"ABCD", *kept]


def test_chunks_go_on_numbering_and_lose_their_total(files):
    model = tiltpoint.load("tiny.dxi")
    with noting() as notes:
        table = files("Owner,Debt,Soil|N,low,good|N,low,good|N,low,good|N,high,good|Total,,")
        chunks = [rows for _, rows in Reader(model, model.inputs).read_chunks(read_chunks(table, rows=2))]
    assert [rows.name(row) for rows in chunks for row in range(len(rows))] == ["1", "2", "3", "4"]
    assert len(notes) == 3


@pytest.mark.parametrize("name", ["+N rate", "+N d'azote", "=x", " =1", "a;=1", "@home", "'+a';b", "'quoted", "-"])
def test_protected_text_reads_back_as_it_was(name):
    table = Table.of({name.strip(): ["x", name], "other": ["y", "z"]})
    assert cells(parse_table(table_bytes(table, "csv"), "t.csv", expected=table.header)) == cells(table)


def test_a_heading_with_a_sign_survives_its_own_results(cli, files, results):
    table = files("alternative,+N rate|A,a")
    cli("evaluate", "plus.dxi", table, "--output", "out.csv")
    goal = tiltpoint.load("plus.dxi").goal().name
    assert results("evaluate", "plus.dxi", "out.csv")[0][goal] == results("evaluate", "plus.dxi", table)[0][goal]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("Alder,90|Alder,40|Alder,41|Birch,45|Birch,46|Birch,44", "Add a header row"),
        ("40,45|41,46|39,44", "Add a header row"),
        ("alternative\toutcome\tweight|A\t10.000\t2,5|B\t9.500\t2,4", "could mean 10 or 10000"),
        ("alternative\toutcome|A\t10.000|B\t950", "could mean 10 or 10000"),
        ("alternative,outcome|A,45%|B,40", '"40" has no %'),
        ("instance,A,B|1,45%,0.5|2,46%,0.52", '"0.5" has no %'),
        ("alternative,outcome|A,40|A,41|B,45|B,-999", "code for a missing value"),
    ],
)
def test_doubtful_trial_results_are_refused(files, table, message):
    with pytest.raises(InputError, match=message):
        trials.read_observations(files(table))


@pytest.mark.parametrize(
    ("table", "names"),
    [
        ("supplier,batch,outcome|Total,1,30|Total,2,31|A,1,40|A,2,42|B,1,45|B,2,44", {"Total", "A", "B"}),
        ("supplier,batch,outcome|Total,1,85|Total,2,86|A,1,40|A,2,42|B,1,45|B,2,44", {"A", "B"}),
        ("supplier,outcome|Total,30|A,40|A,42|B,45|B,44|Total,31", {"Total", "A", "B"}),
        ("supplier,outcome|A,40|A,42|Total,82|B,45|B,44|Total,89", {"A", "B"}),
        ("batch,A,B,Total|1,40,45,30|2,42,44,31|Mean,41,44.5,30.5", {"Total", "A", "B"}),
        ("batch,A,B,Total|1,40,44,42|2,42,44,43", {"Total", "A", "B"}),
        ("batch,A,B,Mean|1,40,45,42.5|2,42,44,43", {"A", "B"}),
    ],
)
def test_total_is_a_summary_of_trials_only_if_it_sums_them_up(files, table, names):
    with pytest.warns(InputWarning, match="kept as" if "Total" in names else "left out"):
        assert {found.alternative for found in trials.read_observations(files(table))} == names


def test_evaluate_shows_the_class_and_the_expected_counts(cli, files):
    table = files(HEAD + "A,45,good|B,10/0.5;60/0.5,good")
    out = cli("evaluate", "tiny.dxi", table, *MAPPED, "--method", "prob").out
    assert "45 (medium)" in out and "expected counts: 0.5 weak, 1 fair, 0.5 strong" in out
    first = json.loads(cli("evaluate", "tiny.dxi", table, *MAPPED, "--format", "json").out)[0]
    assert first["numbers"] == {"Debt": {"number": 45, "class": "medium"}}


@pytest.mark.parametrize("command", ["reach", "template"])
def test_workbooks_keep_the_users_columns_and_numbers(cli, files, results, command):
    table = files("alternative;Debt;Soil;fix;cost: Debt;area;code|A;45,5;poor;Soil;2,5;1 200;007")
    assert cli(command, "tiny.dxi", table, *MAPPED, "--output", "out.xlsx").status == 0
    book = openpyxl.load_workbook("out.xlsx")
    row = dict(zip(*book["Alternatives" if command == "template" else "Results"].values, strict=True))
    assert [row[name] for name in ("Debt", "fix", "cost: Debt", "area", "code")] == [45.5, "Soil", 2.5, 1200, "007"]
    found, _ = results("reach", "tiny.dxi", "out.xlsx", *MAPPED * (command == "reach"))
    assert found["changes"] == results("reach", "tiny.dxi", table, *MAPPED)[0]["changes"]


@pytest.mark.parametrize(
    "name",
    ["evaluate", "reach", "margin", "levels", "trade_off", "why_not", "measure", "plus_minus", "selective_explanation"],
)
def test_functions_of_one_alternative_take_a_mapping(name):
    model, function = tiltpoint.load("tiny.dxi"), getattr(tiltpoint, name)
    with warnings.catch_warnings(action="error"):
        mapped = function(model, {"Sol": "good", "Debt": "medium", "x": 1}, mapping={"columns": {"Sol": "Soil"}})
    assert repr(mapped) == repr(function(model, {"Soil": "good", "Debt": "medium"}))


def test_the_workbench_is_told_the_notes_in_its_own_words(files):
    table = Path(files(HEAD + "Pré,10,good|Pré,45,good|Total,55,"))
    table.write_bytes(table.read_text("utf-8").encode("cp1252"))
    with serving(model=Path("tiny.dxi"), table=table, mapping=Path("debt.toml")) as served:
        notes = " ".join(served.ask("summary")["notes"])
    assert all(words in notes for words in ("is a guess", "left out", "Pré #2"))
    assert "encoding=" not in notes and "--encoding" not in notes


def test_alternatives_changed_on_the_page_keep_their_own_columns(files):
    table = files("alternative,Debt,Soil,fix,cost: Debt,area|A,low,good,,,1|B,high,poor,Soil,2.5,30")
    changed = [{"name": name, "edits": {"Debt": "medium"}} for name in ("B", "")]
    with serving(model=Path("tiny.dxi"), table=Path(table)) as served:
        saved = parse_table(served.ask("alternative/file", alternatives=changed, format="xlsx"), "t.xlsx")
    assert cells(saved)[3:] == [("fix", ["Soil", None]), ("cost: Debt", [2.5, None]), ("area", [30, None])]


def test_only_columns_that_might_be_meant_to_count_are_noted(files, results):
    table = files("alternative,Debt,Soil,Région,Notes,Owner,Banned|A,low,good,N,wet,Ann,Soil")
    assert results("reach", "tiny.dxi", table)[1] == 't.csv: columns not used as inputs: "Owner", "Banned".\n'
    mapping = files('[columns]|Owner = ""|Banned = "fix"', "m.toml")
    assert results("reach", "tiny.dxi", table, "--mapping", mapping)[1] == ""


def test_the_example_is_read_without_a_note(example, cli):
    assert cli("reach", "farm.dxi", "farms.csv").err == ""


@pytest.mark.parametrize("turned", [False, True])
def test_hidden_alternatives_count_and_are_noted(results, turned):
    rows = [["alternative", "Debt", "Soil"], *([name, "low", "good"] for name in "ABCD")]
    book = openpyxl.load_workbook(sheet(zip(*rows, strict=True) if turned else rows))
    own, _ = book.active, book.create_sheet("Before", 0)
    own.column_dimensions.group("C", "D", hidden=True)
    for row in (3, 4, 9):
        own.row_dimensions[row].hidden = True
    book.save("t.xlsx")
    found, said = results("evaluate", "tiny.dxi", "t.xlsx")
    assert found["alternative"] == list("ABCD")
    assert "hidden rows count too: row 3, row 4. ".replace("row", "column" if turned else "row") in said


@pytest.mark.parametrize("command", ["options", "why", "measure"])
def test_further_questions_keep_the_users_own_columns(cli, files, command):
    table = files("Farm no;Debt;Soil;area;note;fix|007;;poor;2,5;wet;Soil|008;high;;4;dry;")
    assert cli(command, "tiny.dxi", table, "--output", "out.xlsx").status == 0
    header, *rows = openpyxl.load_workbook("out.xlsx").active.values
    assert header[:3] == ("alternative", "Farm no", "area") and header[3] in ("note", "note (input)")
    assert {row[:5] for row in rows} == {("007", "007", 2.5, "wet", "Soil"), ("008", "008", 4, "dry", None)}


@pytest.mark.parametrize(
    ("rows", "names"),
    [
        ("N°,Farm name,Debt,Soil|1,Elm,low,good|2,Oak,low,good", ["Elm", "Oak"]),
        ("N°,Farm name,Debt,Soil|17,Elm,low,good|4,Oak,low,good", ["17", "4"]),
        ("id,Farm name,Debt,Soil|1,Elm,low,good|2,Oak,low,good", ["1", "2"]),
        ("N°,Farm name,Debt,Soil|1,Elm,low,good|2,Elm,low,good", ["1", "2"]),
    ],
)
def test_a_column_that_counts_the_rows_gives_way_to_names(files, results, rows, names):
    assert results("why", "tiny.dxi", files(rows))[0]["alternative"] == names


def test_a_code_for_unknown_is_refused_with_the_way_out(cli, files):
    table = files(HEAD + "A,NR,good")
    assert cli("evaluate", "tiny.dxi", table).err.endswith("and your codes for unknown.\n")
    assert cli("evaluate", "tiny.dxi", table, "--mapping", files('missing = ["NR"]', "m.toml")).status == 0


def test_dates_stay_dates_in_a_template(cli):
    table = sheet([["alternative", "Debt", "Soil", "Visit"], ["A", "low", "good", datetime(2026, 6, 3)]])
    assert cli("template", "tiny.dxi", table, "--output", "form.xlsx").status == 0
    assert list(openpyxl.load_workbook("form.xlsx")["Alternatives"].values)[1][-1] == datetime(2026, 6, 3)
