"""Files that release 0.1.0 wrote, or that its users wrote for it, keep their meaning. Never remake them."""

import csv
import json
import math
import runpy
import shutil
from pathlib import Path

import polars as pl
import pytest

import tiltpoint
from tiltpoint import trials
from tiltpoint.model.columns import expected_columns
from tiltpoint.model.reader import Reader
from tiltpoint.tables.files import read_table

EVERY_KEY = {
    "goal": "Sustainability",
    "to": "good",
    "or_worse": True,
    "one_sided": True,
    "fix": ["Climate", "Soil type"],
    "keep": ("Profit",),
    "max_changes": 5,
    "require": {"Water quality": "medium"},
    "cost": {"Tillage": 2.5, "Irrigation": {"better": 4, "worse": math.inf}},
    "move": ({"input": "Cover crops", "from": "none", "to": "some", "cost": 0.5},),
    "only": {"Hedgerows": "better"},
    "allow": {"Tillage": ("deep", "shallow")},
    "forbid": ({"Tillage": ("deep",), "Buffer strips": ("none", "narrow")},),
    "action": (
        {"name": "Join the catchment scheme", "cost": 2, "set": {"Buffer strips": "wide"}, "steps": {"Advice": 1}},
    ),
    "measure": {"Soil type": 3},
}


@pytest.fixture(autouse=True)
def released(tmp_path, monkeypatch, own_python):
    shutil.copytree(Path(__file__).parent / "files", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def model(released):
    return tiltpoint.load("farm.dxi")


def lines(name):
    return Path(name).read_text(encoding="utf-8-sig").splitlines()


def surveyed(model):
    """Each farm's values by the plainest reading of farms.csv: an empty cell is any value, a number its interval."""

    def possible(scale, cell):
        if not cell:
            return list(range(len(scale)))
        return [scale.thresholds.interval(float(cell)) if scale.thresholds else scale.values.index(cell)]

    rows = csv.DictReader(lines("farms.csv"))
    return {row["alternative"]: [possible(node.scale, row[node.name]) for node in model.inputs] for row in rows}


@pytest.mark.parametrize("name", ["every-key.toml", "template.xlsx"])
def test_a_scenario_keeps_every_key(name):
    keys = tiltpoint.load_scenario(name).to_mapping()
    assert keys | {"fix": sorted(keys["fix"])} == EVERY_KEY


@pytest.mark.parametrize("name", ["template.xlsx", "data.tab"])
def test_a_table_keeps_every_value(model, name):
    read = Reader(model, model.inputs).read(read_table(name, expected=expected_columns(model)))
    positions = range(len(model.inputs))
    assert {read.name(row): [read[row].possible(p) for p in positions] for row in range(len(read))} == surveyed(model)
    assert read[0].numbers == {model.inputs.index(model.find("Nitrogen rate")): 185}


@pytest.mark.parametrize("given", [["template.xlsx"], ["farms.csv", "--scenario", "every-key.toml"]])
def test_a_scenario_gives_the_released_costs(cli, given):
    rows = csv.DictReader(cli("reach", "farm.dxi", *given, "--format", "csv").out.splitlines())
    assert [row["cost"] for row in rows] == ["0", "", "0", "2", "", "0", "", "", "", "", "0", ""]


@pytest.mark.parametrize("name", ["mapping.toml", "mapping.xlsx"])
def test_a_mapping_still_translates(model, name):
    plain = pl.read_csv("farms.csv").head(3).with_columns(Tillage=pl.Series(["deep", None, "none"]))
    plain = plain.with_columns(Debt=pl.Series(["low", "medium", "high"]))
    own = plain.with_columns(Tillage=pl.Series(["labour", "non renseigné", "aucun"]), Debt=pl.Series([19, 50, 51]))
    own = own.rename({"Tillage": "Travail du sol", "alternative": "Ferme"})
    results = [node.name for node in model.order if node.children]
    translated, wanted = tiltpoint.evaluate_all(model, own, mapping=name), tiltpoint.evaluate_all(model, plain)
    assert translated[results].equals(wanted[results])


def test_a_model_keeps_its_rules_and_plans(model):
    written = tiltpoint.load("plans.dxi")
    assert [node.name for node in written.nodes] == [node.name for node in model.nodes]
    for node, original in zip(written.order, model.order, strict=True):
        assert not node.children or (node.rules.weights == original.rules.weights).all()
    stored = dict(written.alternatives)
    assert len(stored) == 27
    before, after = stored["Ashby Grange (2)"], stored["Ashby Grange, plan 1"]
    assert {name: (before[name], after[name]) for name in after if before[name] != after[name]} == {
        "Cover crops": ("none", "most")
    }
    assert [tiltpoint.evaluate(written, values)["Sustainability"] for values in (before, after)] == ["weak", "fair"]


def test_a_campaign_goes_on_without_handing_a_trial_out_twice(cli):
    before = lines("campaign.csv")
    terms = "--uses", 500, "--cost", 60, "--value", 4, "--lower-is-better"
    ran = cli("trials", "next", "campaign.csv", *terms, "--count", 2, "--save", "campaign.csv", "--format", "json")
    alder = json.loads(ran.out)[0]
    assert (alder["outstanding"], alder["observations"], alder["average"]) == (["6", "7"], 5, 40)
    assert lines("campaign.csv") == [*before, "Alder,8,,5", "Birch,8,,6"]


def assert_resumed(log, search):
    """At the logged budget only the plan is asked about again. Beyond it, only new alternatives are tried."""
    before = lines(log)
    logged = len(before) - 1
    search(logged)
    assert lines(log) == before
    if Path("calls.txt").exists():
        assert len(lines("calls.txt")) <= 2
        Path("calls.txt").unlink()
    search(logged + 5)
    after = lines(log)
    assert after[: len(before)] == before
    assert len({json.dumps(json.loads(line)["changes"], sort_keys=True) for line in after[1:]}) == logged + 5
    assert len(after) == len(before) + 5


def test_the_search_of_a_model_resumes(cli):
    def search(budget):
        question = "--alternative", "Cold Harbour", "--to", "best", "--fix", "Climate", "--cost", "Tillage=2.5"
        ran = cli("search", "farm.dxi", "farms.csv", *question, "--budget", budget, "--log", "search-model.jsonl")
        assert ran.status == 0, ran.err

    assert_resumed("search-model.jsonl", search)


def test_the_search_of_a_function_resumes():
    harvest = runpy.run_path("harvest.py")["harvest"]
    scales = {"Tillage": ["deep", "shallow", "none"], "Before": {"wheat", "maize", "clover"}}
    scales["Nitrogen"] = range(0, 201, 20)
    start = {"Tillage": "deep", "Before": "wheat", "Nitrogen": 60}
    options = {"cost": {"Tillage": {"worse": math.inf}}, "log": "search-function.jsonl", "seed": 0}
    found = []

    def search(budget):
        found.append(tiltpoint.search(harvest, scales, start, {"good"}, budget=budget, **options))

    assert_resumed("search-function.jsonl", search)
    assert (found[0].plans[0].cost, found[0].calls) == (8, 12)
    assert 5 + 1 <= len(lines("calls.txt")) <= 5 + 2


def test_the_search_of_an_estimator_resumes():
    import pandas as pd
    from sklearn.tree import DecisionTreeClassifier

    rows = [(age, car, pay, int(pay >= 40 and car)) for age in (30, 50) for car in (0, 1) for pay in range(10, 70)]
    frame = pd.DataFrame(rows, columns=["age", "car", "income", "loan"])
    model = DecisionTreeClassifier(random_state=0).fit(frame.iloc[:, :3], frame["loan"])
    options = {"steps": {"income": 5}, "fix": ["age"], "log": "search-estimator.jsonl"}
    before = lines(options["log"])
    advice = tiltpoint.search(model, frame, frame.iloc[12], {1}, **options)
    assert (advice.status, advice.cost) == ("optimal", 5)
    assert lines(options["log"])[: len(before)] == before and advice.calls == len(lines(options["log"])) - 1


def test_the_search_of_a_program_resumes(cli):
    def search(budget):
        box = "--program", "python harvest.py", "--accept", "good"
        ran = cli("search", "field.toml", *box, "--budget", budget, "--log", "search-program.jsonl")
        assert ran.status == 0, ran.err

    assert_resumed("search-program.jsonl", search)
    assert 5 + 1 <= len(lines("calls.txt")) <= 5 + 2


def test_a_run_of_trials_resumes():
    commands = {"tokenize": "python -m tokenize {instance}", "broken": "python -m no_such_module {instance}"}
    done = [Path("farms.csv"), Path("suppliers.csv"), Path("field.toml")]
    before = lines("trials-run.jsonl")
    logged = [json.loads(line) for line in before[1:]]

    report = trials.run(commands, done, time_limit=60)
    assert report.succeeded and lines("trials-run.jsonl") == before
    assert sorted(run.seconds for run in report.runs) == sorted(record["seconds"] for record in logged)

    assert trials.run(commands, [*done, Path("harvest.py")], time_limit=60).succeeded
    assert {json.loads(line)["instance"] for line in lines("trials-run.jsonl")[len(before) :]} == {"harvest.py"}
