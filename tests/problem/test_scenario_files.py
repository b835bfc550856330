import io
import math
import pickle
from dataclasses import fields
from datetime import date

import numpy as np
import openpyxl
import pytest

from tests.manual import ROOT
from tests.samples import HEADER, ROWS, VALUES, farm, read, workbook
from tiltpoint import Attribute, InputError, Model, Scenario, load_scenario, save_scenario
from tiltpoint.problem.scenario import KEYS, ScenarioKeys
from tiltpoint.problem.scenario_files import parse_scenario
from tiltpoint.problem.template import template_bytes
from tiltpoint.web.scenarios import for_page

EVERYTHING = Scenario(
    goal="Goal",
    to="fair",
    or_worse=True,
    one_sided=True,
    default_cost=2,
    currency="€",
    per_unit={"Nitrogen": 0.8},
    max_changes=0,
    fix=["Nitrogen", "Size"],
    keep=["Load"],
    require={"Size": "good"},
    cost={"Doors": 2.5, "Herd": {"better": 0, "worse": math.inf}},
    move=[{"input": "Herd", "from": "1-5", "to": "6-10", "cost": 1.125}],
    only={"Doors": "better"},
    allow={"Herd": ["1-5", "more"]},
    forbid=[{"Doors": ["2", "3"], "Herd": "more"}, {"Doors": "4"}],
    action=[
        {"name": "=Build", "cost": 3, "set": {"Doors": "4"}, "steps": {"Herd": -1}, "needs": ["Sell; all"]},
        {"name": "Sell; all", "cost": -2, "steps": {"Herd": -2}, "when": {"Herd": ["6-10", "more"], "Doors": ["2"]}},
        {"name": "Grow", "cost": 1, "steps": {"Herd": 1}, "excludes": ["=Build", "Sell; all"]},
    ],
    measure={"Qualité de l'eau": 7},
)


def test_no_key_is_missing_from_these_tests_the_keywords_or_the_manual():
    keys = {field.name for field in fields(Scenario)} - {"source"}
    assert set(EVERYTHING.to_mapping()) == set(ScenarioKeys.__annotations__) == set(KEYS) == keys
    manual = (ROOT / "docs/scenarios.md").read_text(encoding="utf-8")
    assert [key for key in keys if f"\n| `{key}` |" not in manual] == []


def test_keys_and_names_are_read_as_people_write_them():
    loose = {"TO": 3, "Fix": "Herd", "keep": {"b", "a"}, "max_changes": 2.0, "cost": {7: {"Better": np.int64(2)}}}
    scenario = Scenario.from_mapping(loose)
    assert scenario == Scenario(to="3", fix=["Herd"], keep=["a", "b"], max_changes=2, cost={"7": {"better": 2}})
    assert pickle.loads(pickle.dumps(scenario)) == scenario
    with pytest.raises(TypeError, match="amended"):
        scenario.cost["7"]["better"] = 1


def test_the_page_gets_the_models_own_spelling():
    scenario = Scenario(goal="goal", fix=["herd"], cost={"DOORS": 2}, allow={"herd": "More"}, require={"size": "GOOD"})
    assert for_page(farm(), scenario) == {
        "goal": "Goal",
        "fix": ["Herd"],
        "cost": {"Doors": 2},
        "allow": {"Herd": ["more"]},
        "require": {"Size": "good"},
    }


def test_every_key_survives_toml(tmp_path):
    save_scenario(EVERYTHING, tmp_path / "s.toml")
    assert load_scenario(tmp_path / "s.toml") == EVERYTHING


def test_every_key_survives_the_template():
    assert parse_scenario(template_bytes(farm(), scenario=EVERYTHING), "s.xlsx") == EVERYTHING


def test_toml_from_notepad():
    data = 'to = "élevée"\r\nfix =\xa0["Qualité de l\'eau"]\r\n'
    for encoding in ("utf-8-sig", "utf-16", "cp1252"):
        assert parse_scenario(data.encode(encoding), "s.toml") == Scenario(to="élevée", fix=["Qualité de l'eau"])


def test_a_filled_template_is_both_table_and_scenario():
    empty = template_bytes(farm())
    assert parse_scenario(empty, "t.xlsx") == Scenario()
    book = openpyxl.load_workbook(io.BytesIO(empty))
    assert [cell.value for cell in book["Alternatives"][1]] == [*HEADER, "fix"]
    for row in ROWS:
        book["Alternatives"].append(row)
    book["Inputs"]["B3"], book["Inputs"]["C4"], book["Inputs"]["E4"] = "Oui", "2,5", "inf"
    book["Inputs"].title = "Entrées"
    book.save(filled := io.BytesIO())
    assert read(filled.getvalue()).values.T.tolist() == VALUES
    wanted = Scenario(fix=["Herd"], cost={"Doors": {"better": 2.5, "worse": math.inf}})
    assert parse_scenario(filled.getvalue(), "t.xlsx") == wanted


def test_drop_downs_offer_each_scale_with_its_description():
    book = openpyxl.load_workbook(io.BytesIO(template_bytes(farm())))
    (rule,) = (rule for rule in book["Alternatives"].data_validations.dataValidation if "C2" in rule.sqref)
    sheet, cells = rule.formula1.split("!")
    assert [cell.value for cell in book[sheet][cells.replace("$", "")][0]] == ["1-5", "6-10", "more"]
    assert rule.prompt == "Cows\nin all"


def test_a_models_text_stays_text_in_the_template():
    model = Model(Attribute("=A1", ["=1", "{=2}"], [Attribute("=B1", ["+", "=3"], description="=4")], ["=1", "=1"]))
    book = openpyxl.load_workbook(io.BytesIO(template_bytes(model)))
    cells = [cell for sheet in book for row in sheet for cell in row]
    assert "f" not in {cell.data_type for cell in cells}
    assert {cell.value for cell in cells} >= {"=A1", "=B1", "=1", "{=2}", "=3", "=4"}


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ({"Inputs": [["input", "cost"], ["a", 1], ["b", -1]]}, 'sheet "Inputs", row 3.*negative'),
        ({"Inputs": [["input", "cots"], ["a", 1]]}, 'sheet "Inputs".*Did you mean "cost"'),
        ({"Inputs": [["inptu", "cost"], ["a", 1]]}, 'Did you mean "input"'),
        ({"Mine": [["input", "fix"], ["a", "maybe"]]}, 'row 2, column "fix".*not yes or no'),
        ({"Mine": [["input", "cost"], ["a", 1], ["a", 2]]}, "row 3.*differently"),
        ({"A": [["input", "cost"], ["a", 1]], "B": [["input", "cost"], ["b", 1]]}, "same columns"),
        ({"Mine": [["setting", "value"], ["gaol", "x"]]}, 'row 2.*Did you mean "goal"'),
        ({"Mine": [["setting", "value"], ["to", date(2024, 4, 3)]]}, "into a date"),
        ({"Mine": [["action", "cost", "input", "set"], ["x", 1, "a", "b"], [None, 2, "c", "d"]]}, "row 3.*one price"),
        ({"Mine": [["action", "cost", "input", "set"], ["x", 1, "a", None]]}, "row 2: say what happens"),
        ({"Data": [HEADER, *ROWS]}, "no scenario here"),
    ],
)
def test_bad_sheets_name_the_place(sheets, message):
    with pytest.raises(InputError, match=f"s.xlsx.*{message}"):
        parse_scenario(workbook(**sheets), "s.xlsx")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"\n[cost]\nSoil type = 2", "line 3"),
        (b"fixx = []", 'Did you mean "fix"'),
        (b"fix = []\nFix = []", '"fix" is given twice'),
        (b"[cost]\nHerd = { beter = 1 }", 'cost: "Herd": .*Did you mean "better"'),
        (b"[[action]]\nname = 'a'\ncost = 1\nsteps = { Herd = 0.5 }", 'entry 1: steps: "Herd": 0.5 is not a whole'),
        (b"[move]\ncost = 1", "move: .*double brackets"),
    ],
)
def test_bad_toml_names_the_place(data, message):
    with pytest.raises(InputError, match=f"s.toml.*{message}"):
        parse_scenario(data, "s.toml")
