"""Opening files, saving them again, and the scenario's way in and out."""

import csv
import io
import json
import shutil
from dataclasses import fields

import openpyxl
import pytest

import tiltpoint
from tests.web.serving import EXAMPLE, RefusedError
from tiltpoint.problem.scenario_files import parse_scenario

MODEL, TABLE = (path.read_bytes() for path in EXAMPLE.values())
EVERY_KEY = b"""
goal = "Environment"
to = "fair"
or_worse = true
one_sided = true
fix = ["Soil type"]
keep = ["Profit"]
max_changes = 0
default_cost = inf
currency = "EUR"
per_unit = { "Nitrogen rate" = 0.5 }
require = { Social = "fair" }
cost = { Tillage = 2.5, Irrigation = { worse = inf }, Debt = inf }
move = [{ input = "Manure", from = "none", to = "regular", cost = inf }]
only = { Hedgerows = "better" }
allow = { "Crop rotation" = ["medium", "long"] }
forbid = [{ Tillage = "none", "Cover crops" = ["none", "some"] }]
action = [{ name = "inf", cost = 2, set = { "Buffer strips" = "wide" }, steps = { Advice = -1 } },
  { name = "Rebate", cost = -1, steps = { Debt = 1 }, needs = ["inf"], when = { Slope = ["gentle"] } }]
measure = { Slope = 0 }
"""


def outcome(served, name, **edits):
    answer = served.ask("alternative/values", alternative={"name": name, "edits": edits}, goal="Sustainability")
    return answer["now"]["Sustainability"]


def test_every_key_of_a_scenario_survives_the_page(serve):
    served, original = serve(**EXAMPLE), parse_scenario(EVERY_KEY, "all.toml")
    assert set(original.to_mapping()) == {field.name for field in fields(original)} - {"source"}
    held = served.upload(scenario=("all.toml", EVERY_KEY))["scenario"]
    json.dumps(held, allow_nan=False)
    assert parse_scenario(served.ask("scenario/file", scenario=held, format="toml"), "saved.toml") == original
    assert served.ask("scenario/read", text=served.ask("scenario/text", scenario=held)) == held

    # The workbook serves as the table, and its scenario comes with it.
    workbook = served.ask("scenario/file", scenario=held, format="xlsx")
    reopened = served.upload(table=("all.xlsx", workbook))
    assert (reopened["summary"]["rows"], reopened["scenario"]) == (12, held)


def test_a_sheet_of_ones_own_called_inputs_is_no_scenario(serve):
    workbook, stream = openpyxl.Workbook(), io.BytesIO()
    for row in csv.reader(TABLE.decode("utf-8-sig").splitlines()):
        workbook.active.append(row)
    workbook.create_sheet("Inputs").append(["Fertiliser", "Seed"])
    workbook.save(stream)
    answer = serve(**EXAMPLE).upload(table=("own.xlsx", stream.getvalue()))
    assert (answer["summary"]["rows"], answer["scenario"]) == (12, None)


def test_a_scenario_takes_the_models_spelling(serve):
    text = 'fix = ["soil TYPE"]\n[cost]\ntillage = 2\n[allow]\nmanure = ["REGULAR"]\n[require]\nsocial = "Fair"'
    assert serve(**EXAMPLE).ask("scenario/read", text=text) == {
        "fix": ["Soil type"],
        "cost": {"Tillage": 2},
        "allow": {"Manure": ["regular"]},
        "require": {"Social": "fair"},
    }


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"model": ("cut.dxi", MODEL[:2000])}, "cut short"),
        ({"table": ("bad.csv", TABLE.replace(b"loam", b"laom"))}, 'Did you mean "loam"'),
        ({"table": ("other.csv", b"a,b\n1,2\n")}, "no column is named after an input"),
        ({"table": ("bare.csv", TABLE.splitlines()[0])}, "no alternatives"),
        ({"table": ("narrow.csv", TABLE.replace(b"Tillage", b"Tilage"))}, "Tillage"),
        ({"model": ("new.dxi", MODEL), "scenario": ("bad.toml", b'fix = ["Tilage"]')}, "bad.toml, fix"),
        ({"mapping": ("bad.toml", b"[colums]")}, "colums"),
        ({"observations": ("bad.csv", b"alternative,outcome\na,1\na,2\nb,oops\n")}, "oops"),
        ({"log": ("bad.jsonl", TABLE)}, "not a Tiltpoint"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused(serve, files, said):
    with pytest.raises(RefusedError, match=said):
        serve(**EXAMPLE).upload(**files)


def test_a_mapping_translates_the_table(serve):
    mapping = b'[columns]\nPloughing = "Tillage"'
    served = serve(model=EXAMPLE["model"])
    served.upload(table=("own.csv", TABLE.replace(b"Tillage", b"Ploughing")), mapping=("map.toml", mapping))
    assert outcome(served, "Ashby Grange") == "weak"


def test_a_missing_column_is_never_taken_for_unknown(serve):
    served = serve(model=EXAMPLE["model"])
    table = ("social.csv", b"Peak workload,Time off\nlight,regular\n")
    served.upload(table=table, scenario=("s.toml", b'goal = "Working conditions"'))
    with pytest.raises(RefusedError, match="Soil type"):
        outcome(served, served.ask("summary")["first"])


def test_files_that_are_saved_again_are_offered_and_earlier_ones_still_answer(serve, tmp_path):
    model, table = (shutil.copy(path, tmp_path / path.name) for path in EXAMPLE.values())
    served = serve(model=model, table=table)

    def latest():
        return served.ask_about(served.ask("pulse", version=0)["given"], "summary")

    model.write_bytes(MODEL[:2000])
    with pytest.raises(RefusedError, match="cut short"):
        latest()
    model.write_bytes(MODEL.replace(b">loam<", b">limon<"))
    assert "loam" in latest()["problem"]
    header, *rows = TABLE.replace(b"loam", b"limon").splitlines()
    table.write_bytes(b"\n".join([header, *reversed(rows)]))
    assert (latest()["problem"], latest()["first"]) == (None, "Oak Heath")
    assert served.ask("summary")["first"] == "Ashby Grange"


def test_namesakes_are_told_apart(serve):
    table = TABLE.replace(b"Birch Hollow", b"Ashby Grange").replace(b"Cold Harbour", b"Ashby Grange (2)")
    served = serve(model=EXAMPLE["model"])
    served.upload(table=("twins.csv", table))
    names = served.ask("alternative/find", text="ashby")["names"]
    assert {name: outcome(served, name) for name in names} == {
        "Ashby Grange": "weak",
        "Ashby Grange #2": "good",
        "Ashby Grange (2)": "poor",
    }


def test_changed_alternatives_are_saved_into_a_copy_of_the_model(serve, tmp_path):
    changed = [{"name": "Ashby Grange", "edits": {"Cover crops": "most"}}]
    copy = tmp_path / "copy.dxi"
    copy.write_bytes(serve(**EXAMPLE).ask("alternative/file", alternatives=changed, format="dxi"))
    model = tiltpoint.load(copy)
    assert tiltpoint.evaluate(model, dict(model.alternatives)["Ashby Grange (changed)"])["Sustainability"] == "fair"
