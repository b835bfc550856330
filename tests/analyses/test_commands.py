"""``example``, ``show``, ``evaluate`` and ``analyse``, as users run them."""

import csv
import json
from io import StringIO

import openpyxl
import pytest

import tiltpoint

ONE = ["farms.csv", "--alternative", "Kiln Lane"]
ANALYSES = {
    "plus-minus": (ONE, "Cover crops"),
    "explain": (ONE, "Erosion risk"),
    "compare": (["farms.csv"], "better below"),
    "weights": (["--normalised"], "Soil health"),
    "rules": (["--goal", "Profit", "--merged"], "commodity"),
    "distribution": (["--given", "Soil type=clay", "--given", "Nitrogen rate=100"], "excellent"),
    "sensitivity": (["--goal", "Economy"], "Debt"),
    "worst-best": (["--count", "2"], "excellent"),
    "best-worst": (["--given", "Tillage=none"], "poor"),
}


@pytest.fixture(autouse=True)
def _in_a_folder_with_the_example(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    assert cli("example").status == 0


def test_example_keeps_changed_files_and_restores_missing_ones(cli, tmp_path):
    (tmp_path / "farms.csv").write_text("mine")
    (tmp_path / "farm.dxi").unlink()
    ran = cli("example", tmp_path)
    assert "farms.csv differs from the example and was kept" in ran.err
    assert (tmp_path / "farms.csv").read_text() == "mine"
    assert (tmp_path / "farm.dxi").read_bytes() == tiltpoint.example_path().read_bytes()
    assert cli("example", "farms.csv").status == 2


def test_the_example_loads_in_dexipy():
    from dexipy import dexi

    model = dexi.read_dexi("farm.dxi")
    assert [row["Sustainability"] for row in model.evaluate(model.alternatives)] == [1, 3, 0, 4]


def test_show_gives_the_tree_goal_and_findings(cli):
    ran = cli("show", "farm.dxi", "--merged", "--weights")
    for part in ("Default goal: Sustainability", "(link)", "Running costs (not monotone)", "Rules of Yield", "Local %"):
        assert part in ran.out
    found = json.loads(cli("show", "farm.dxi", "--goal", "Resilience", "--rules", "--format", "json").out)
    assert [(place["attribute"], place["parent"]) for place in found["attributes"]] == [
        ("Resilience", None),
        ("Debt", 0),
        ("Crop rotation", 0),
    ]
    assert len(found["rules"][0]["rules"]) == 9


def test_every_shared_model_can_be_shown_and_evaluated(cli, shared):
    for path in (shared / "dex" / "models").glob("*.dxi"):
        assert cli("show", path, "--format", "csv").status == 0, path.name
        ran = cli("evaluate", path, "--format", "json")
        assert ran.status == 0 or "stores no alternatives" in ran.err, path.name


def test_evaluate_writes_json_for_stored_alternatives_and_tables(cli):
    stored = json.loads(cli("evaluate", "farm.dxi", "--format", "json").out)
    assert [row["values"]["Sustainability"] for row in stored] == ["weak", "good", "poor", "excellent"]
    assert (stored[0]["alternative"], stored[0]["values"]["Nitrogen rate"]) == ("Ashby Grange", 185)
    (row,) = json.loads(cli("evaluate", "farm.dxi", *ONE, "--format", "json").out)
    assert row["values"]["Social"] == ["fair", "strong"]
    (row,) = json.loads(cli("evaluate", "farm.dxi", *ONE, "--method", "prob", "--format", "json").out)
    assert row["values"]["Social"] == pytest.approx({"fair": 2 / 3, "strong": 1 / 3})


def test_evaluate_keeps_extra_columns_and_reads_its_own_output(cli):
    assert cli("evaluate", "farm.dxi", "farms.csv", "--output", "out.xlsx").status == 0
    header, first, *_ = openpyxl.load_workbook("out.xlsx").active.values
    row = dict(zip(header, first, strict=True))
    assert (row["Region"], row["Sustainability"]) == ("North", "weak")
    assert cli("evaluate", "farm.dxi", "out.xlsx").out == cli("evaluate", "farm.dxi", "farms.csv").out


def test_evaluate_hands_a_table_over_to_dexi(cli):
    def outcomes(*words):
        return [row["values"] for row in json.loads(cli("evaluate", *words, "--format", "json").out)]

    for name in ("copy.dxi", "data.tab"):
        assert cli("evaluate", "farm.dxi", "farms.csv", "--output", name).status == 0
    assert outcomes("copy.dxi")[4:] == outcomes("farm.dxi", "data.tab") == outcomes("farm.dxi", "farms.csv")


def test_evaluate_says_what_is_unfinished(cli, tmp_path):
    text = (tmp_path / "farm.dxi").read_text(encoding="utf-8")
    (tmp_path / "draft.dxi").write_text("UNUSED>".join(text.rsplit("FUNCTION>", 2)), encoding="utf-8")
    ran = cli("evaluate", "draft.dxi", "--format", "json")
    assert '"Operator safety" has no rules. Not evaluated: "Sustainability", "Social"' in ran.err
    values = json.loads(ran.out)[0]["values"]
    assert (values["Sustainability"], values["Economy"]) == (None, "fair")


@pytest.mark.parametrize("analysis", ANALYSES)
def test_each_analysis_has_every_kind_of_output(cli, analysis):
    options, expected = ANALYSES[analysis]
    words = ["analyse", analysis, "farm.dxi", *options]
    assert expected in cli(*words).out
    assert expected in json.dumps(json.loads(cli(*words, "--format", "json").out))
    rows = list(csv.reader(StringIO(cli(*words, "--format", "csv").out)))
    assert any(expected in row for row in rows[1:])
    assert cli(*words, "--output", "out.xlsx").status == 0
    assert openpyxl.load_workbook("out.xlsx").active.max_row == len(rows)


def test_extremes_can_be_evaluated_again(cli):
    cli("analyse", "worst-best", "farm.dxi", "--count", "3", "--output", "lean.csv")
    rows = json.loads(cli("evaluate", "farm.dxi", "lean.csv", "--format", "json").out)
    assert [row["values"]["Sustainability"] for row in rows] == ["excellent"] * 3


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["evaluate", "farm.dxi", "--goal", "Proft"], 'Did you mean "Profit"'),
        (["evaluate", "farm.dxi", "--output", "copy.dxi"], "already stores"),
        (["show", "farm.dxi", "--rules", "--format", "csv"], "analyse rules"),
        (["analyse", "rules", "farm.dxi", "--goal", "Debt"], "is an input"),
        (["analyse", "compare", "farm.dxi", *ONE], "at least two"),
        (["analyse", "plus-minus", "farm.dxi", "--steps", "0"], "1 or more"),
        (["analyse", "worst-best", "farm.dxi", "--count", "0"], "1 or more"),
        (["analyse", "worst-best", "farm.dxi", "--given", "Debt=hihg"], 'Did you mean "high"'),
        (["analyse", "distribution", "farm.dxi", "--given", "Debt"], "INPUT=VALUE"),
        (["analyse", "sensitivity", "farm.dxi", "--given", "Debt=low", "--given", "debt=high"], "twice"),
    ],
)
def test_bad_input_gets_one_message(cli, words, message):
    ran = cli(*words)
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err


@pytest.mark.parametrize("analysis", ["plus-minus", "explain"])
def test_the_terminal_shows_the_first_alternatives_and_other_outputs_all(analysis, cli, monkeypatch):
    monkeypatch.setattr("tiltpoint.cli.analyse._SHOWN", 2)
    words = ["analyse", analysis, "farm.dxi", "farms.csv"]
    names = [record["alternative"] for record in json.loads(cli(*words, "--format", "json").out)]
    shown = cli(*words).out
    assert [name for name in names if f"{name}:" in shown] == names[:2]
    assert f"first 2 of {len(names)}" in shown
