"""Every output takes the same path to its answers, solves no row twice, and says the same of a plan."""

import csv
import io
import json
import re
from collections import Counter

import openpyxl
import polars as pl
import pytest
from distributed import LocalCluster

import tiltpoint
from tests.plans.report.reading import Read
from tests.web.serving import random_farms, serving
from tiltpoint.plans import solve
from tiltpoint.plans.texts import texts

ASK = "farm.dxi", "farms.csv", "--scenario", "scenario.toml"
OUTPUTS = [[], ["--all"], ["--format", "json"], ["--format", "csv"], ["-o", "r.html"], ["-o", "r.dxi"], ["--plans", 2]]


@pytest.mark.parametrize("words", OUTPUTS, ids=str)
def test_each_row_is_solved_once(cli, example, farm, monkeypatch, words):
    random_farms(farm, 70, example / "many.csv")
    solved = Counter()
    one, together = solve.solve_one, solve.solve_together

    def alone(*arguments, **options):
        solved["alone"] += 1
        return one(*arguments, **options)

    def shared(*arguments):
        answers = together(*arguments)
        solved["together"] += int((answers.kind >= 0).sum())
        return answers

    monkeypatch.setattr(solve, "solve_one", alone)
    monkeypatch.setattr(solve, "solve_together", shared)
    assert cli("reach", "farm.dxi", "many.csv", *words).status == 0
    assert solved.total() == 70
    assert solved["alone"] == {"": 20, "--all": 70, "r.html": 50, "2": 20}.get(str(words[-1]) if words else "", 0)


def test_json_goes_to_the_cluster(cli, example, monkeypatch):
    here = cli("reach", *ASK, "--format", "json").out
    with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None, local_directory=example) as cluster:
        # Only the worker's process can still solve.
        monkeypatch.setattr(solve, "solve_one", None)
        assert cli("reach", *ASK, "--format", "json", "--scheduler", cluster.scheduler_address).out == here


def test_every_presenter_words_a_plan_alike(cli, example):
    (example / "own.toml").write_text(
        'to = "good"\n[[action]]\nname = "Course"\ncost = 0.5\nsteps = { Advice = 1, Manure = 1, Tillage = 1 }'
    )
    one = "farm.dxi", "farms.csv", "--scenario", "own.toml", "--alternative", "Ashby Grange", "--plans", 1
    (row,) = csv.DictReader(io.StringIO(cli("reach", *one, "--format", "csv").out))
    changes = row["changes"].split("; ")
    assert any(change.endswith("(by Course)") for change in changes)
    assert all(change in cli("reach", *one).out for change in changes)

    cli("reach", *one, "-o", "r.html")
    (card,) = Read((example / "r.html").read_text("utf-8")).plans
    with serving(model=example / "farm.dxi", table=example / "farms.csv", scenario=example / "own.toml") as served:
        scenario = tiltpoint.load_scenario(example / "own.toml").to_mapping()
        asked = {"name": "Ashby Grange", "edits": {}}
        shown = json.dumps(
            served.ask("alternative/plans", alternative=asked, scenario=scenario, count=1), ensure_ascii=False
        )
    size = 1 + sum("(by Course)" not in change for change in changes)
    assert (
        re.findall(r"\d+ changes?", card) == re.findall(r"\d+ changes?", shown) == [f"{size} change{'s' * (size > 1)}"]
    )
    assert all(change in shown and change.partition(": ")[2] in card for change in changes)


COMMANDS = [
    ["reach", "--all"],
    ["reach", "--to", "best", "--max-changes", 2, "--plans", 2],
    ["margin"],
    ["options", "--budget", 3],
    ["why", "--to", "best", "--max-changes", 2],
    ["measure", "--to", "best"],
    ["portfolio"],
    ["search", "--alternative", "Cold Harbour", "--budget", 40],
]


@pytest.mark.parametrize("code", ["fr", "sl"])
@pytest.mark.parametrize("words", COMMANDS, ids=str)
def test_the_terminal_and_excel_speak_the_language(cli, example, code, words):
    def vocabulary(text):
        return set(re.findall(r"[^\W\d_]{2,}", re.sub(r"{\w+}|--[\w-]+( [A-Z]+| json)?", "", text).lower()))

    command, *options = words
    words = command, "farm.dxi", "farms.csv", *options, "--language", code
    printed = cli(*words)
    assert (printed.status, cli(*words, "-o", "r.xlsx").status) == (0, 0)
    cells = " ".join(
        str(cell) for row in openpyxl.load_workbook("r.xlsx").active.values for cell in row if isinstance(cell, str)
    )
    described = tiltpoint.describe(tiltpoint.load("farm.dxi")).attributes
    names = [name for p in described for name in (p.attribute, p.unit, *(v.name for v in p.values if not p.continuous))]
    allowed = vocabulary(
        " ".join([*names, (example / "farms.csv").read_text("utf-8"), str(list(texts(code).texts.values()))])
        .replace("\\xa0", " ")
        .replace("'one'", "")
        .replace("'other'", "")
    )
    # A search knows a continuous input's intervals only by their names.
    allowed |= {"above", "and", "at", "most", "least", "below"} if command == "search" else set()
    assert vocabulary(f"{printed.out} {cells}") - allowed == set()


@pytest.mark.parametrize("code", ["en", "fr", "sl"])
def test_results_in_any_language_can_be_fed_back_beside_inputs_of_the_same_names(code):
    names = [texts(code)(f"column.{key}").capitalize() for key in ("cost", "status", "changes", "plan", "note")]
    inputs = [tiltpoint.Attribute(name, ["0", "1"]) for name in names]
    model = tiltpoint.Model(tiltpoint.Attribute("G", ["0", "1"], inputs, lambda *values: min(values)))
    results = tiltpoint.reach_all(model, pl.DataFrame({name: ["0", "1"] for name in names}), plans=2, language=code)
    assert tiltpoint.advise_all(model, results).cost[0] == len(names)
