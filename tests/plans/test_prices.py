"""Prices as advisers have them, with every other feature, against enumeration and HiGHS."""

import json
import math
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import tiltpoint
from tests.generate import random_alternative, random_model
from tests.oracle import FEATURES, Oracle, random_problem, random_scenario
from tests.plans.integer_program import IntegerProgram, Terms
from tests.plans.test_enumeration import check_all_plans
from tiltpoint import InputError
from tiltpoint.engine.search import all_cases, branching, checks, sharing
from tiltpoint.model.reader import Reader
from tiltpoint.plans.planner import Effort
from tiltpoint.plans.solve import solve_levels
from tiltpoint.problem.question import Question, offering, resolve

CASES = Path(__file__).with_name("cases")
TINY = tiltpoint.load(CASES / "tiny.dxi")
ROW = {"Debt": "high", "Soil": "poor"}
REPAY = {"name": "Repay", "cost": 5, "steps": {"Debt": 1}}
LIME = {"name": "Lime", "cost": 3, "steps": {"Soil": 1}}


def tangled_table(rng, *, inputs, actions, rows=6):
    """A model, a scenario, and rows that each come with their own step costs and prices of actions."""
    model = random_model(rng, inputs=inputs)
    scenario = random_scenario(rng, model, [feature for feature in FEATURES if feature not in ("action", "catalogue")])
    scenario["action"] = []
    while len(scenario["action"]) < actions:
        prefix = str(len(scenario["action"]))
        for action in random_scenario(rng, model, ["catalogue"])["action"]:
            related = {key: [prefix + name for name in action[key]] for key in ("needs", "excludes") if key in action}
            scenario["action"].append(action | related | {"name": prefix + action["name"]})
    priced, barred = (action["name"] for action in rng.sample(scenario["action"], 2))
    node, table = rng.choice(model.inputs), []
    for _ in range(rows):
        row = random_alternative(rng, model)
        row |= dict.fromkeys(rng.sample(sorted(row), rng.choice([0, 0, 1, 2])))
        step, price, bar = (
            rng.choice([None, 0.0, 0.7, math.inf]),
            rng.choice([None, -1.0, 0.4, 9.0]),
            rng.random() < 0.4,
        )
        row |= {f"cost: {node.name}": step, f"cost: {priced}": price, "fix": barred if bar else None}
        table.append((row, {node.name: step}, {priced: price, barred: math.inf if bar else None}))
    return model, scenario, table


def answers_for(model, scenario, table):
    rows = [row for row, *_ in table]
    kinds = {name: pl.Float64 if name.startswith("cost") else pl.String for name in rows[0]}
    return tiltpoint.advise_all(model, pl.DataFrame(rows, kinds), scenario=scenario)


@pytest.mark.parametrize(
    "limit",
    [None, (sharing, "_LARGE", 0), (checks, "MAX_CASES", 0), (branching, "_PATIENCE", 1e-9)],
    ids=["plain", "loose", "checker", "set aside"],
)
def test_every_feature_together_against_enumeration(limit, monkeypatch):
    if limit:
        monkeypatch.setattr(*limit)
    planned = 0
    for seed in range(40):
        model, scenario, table = tangled_table(random.Random(f"{limit and limit[1]}{seed}"), inputs=3, actions=3)
        if seed % 2:
            scenario = scenario | {"default_cost": math.inf, "cost": {}, "move": []}
            table = [(row | {f"cost: {name}": None for name in steps}, {}, prices) for row, steps, prices in table]
        for (row, *own), advice in zip(table, answers_for(model, scenario, table), strict=True):
            oracle = Oracle(model, row, scenario, *own)
            assert advice.status == oracle.status
            assert advice == tiltpoint.reach(model, row, scenario=scenario)
            if advice.plans:
                planned += 1
                assert oracle.find(advice.plans[0]) in oracle.minimal
                assert oracle.find(advice.plans[0]).key == oracle.sure[0].key
            if advice.might:
                assert oracle.find(advice.might).chance == pytest.approx(advice.might.chance)
    assert planned > 40


def test_every_feature_together_against_highs_on_larger_models():
    planned = 0
    for seed in range(24):
        model, scenario, table = tangled_table(random.Random(seed), inputs=10, actions=10, rows=4)
        for (row, *own), advice in zip(table, answers_for(model, scenario, table), strict=True):
            assert advice.proven
            assert advice.cost == pytest.approx(
                IntegerProgram(Terms(model, row, scenario, *own)).least_cost(), abs=1e-6
            )
            assert tiltpoint.reach(model, row, scenario=scenario, engine="solver", time_limit=600).cost == advice.cost
            planned += bool(advice.plans)
    assert planned > 20


def test_no_likely_plan_is_lost_by_the_short_cuts(monkeypatch):
    found = 0
    for seed in range(60):
        rng = random.Random(seed)
        model = random_model(rng, inputs=6, monotone=True)
        scenario = random_scenario(rng, model, ["cost", "keep", "max_changes"])
        rows = [
            random_alternative(rng, model) | {node.name: None for node in rng.sample(model.inputs, 3)}
            for _ in range(12)
        ]
        frame = pl.DataFrame(rows, dict.fromkeys(rows[0], pl.String))
        quick = list(tiltpoint.advise_all(model, frame, scenario=scenario))
        with monkeypatch.context() as patch:
            patch.setattr(Question, "monotone", False)
            assert list(tiltpoint.advise_all(model, frame, scenario=scenario)) == quick
        notes = tiltpoint.reach_all(model, frame, scenario=scenario)["note"].to_list()
        assert notes == [tiltpoint.reach_all(model, row, scenario=scenario)["note"][0] for row in frame.iter_slices(1)]
        found += sum(advice.might is not None for advice in quick)
    assert found > 20


@pytest.mark.parametrize("cells", [all_cases.MAX_CELLS, 20])
def test_all_cases_at_once_gives_what_enumeration_does(cells, monkeypatch):
    monkeypatch.setattr(branching, "_MANY_CASES", 0)
    monkeypatch.setattr(branching, "_MANY_SPLITS", -1)
    monkeypatch.setattr(all_cases, "MAX_CELLS", cells)
    used, lightest = [], all_cases.AllCases.lightest
    monkeypatch.setattr(all_cases.AllCases, "lightest", lambda *given: used.append(None) or lightest(*given))
    for seed in range(250):
        rng = random.Random(seed)
        model = random_model(rng, inputs=3, links=False, monotone=True)
        if all(node.scale.ordered for node in model.order):
            scenario = random_scenario(rng, model, [feature for feature in FEATURES if feature != "max_changes"])
            check_all_plans((model, random_alternative(rng, model, unknown=3), scenario), "auto")
    assert len(used) > 100


def test_every_level_for_every_row_with_some_actions_on_offer():
    for seed in range(25):
        rng = random.Random(seed)
        model, _, scenario = random_problem(rng, ["catalogue"], uncertain=False)
        rows = [random_alternative(rng, model) for _ in range(5)]
        question = offering(resolve(model, tiltpoint.Scenario.from_mapping(scenario)), [0, 1])
        levels = solve_levels(question, Reader(model, model.inputs).read_frame(pl.DataFrame(rows)), Effort())
        withheld = {action["name"]: math.inf for action in scenario["action"][2:]}
        own = [{f"cost: {name}": cost for name, cost in withheld.items()} | row for row in rows]
        expected = [[level.cost for level in tiltpoint.levels(model, row, scenario=scenario)] for row in own]
        assert np.array([answers.cost for answers in levels]).T.tolist() == expected


@pytest.mark.parametrize(
    "asked", [["--to", "fair"], ["--scenario", CASES / "no_worse.toml"], ["--scenario", CASES / "no_worse_medium.toml"]]
)
def test_an_unknown_input_is_brought_to_at_least_a_value(cli, asked):
    words = "reach", CASES / "tiny.dxi", CASES / "unknown.csv", *asked
    assert "Debt: at least medium\n" in cli(*words).out
    (plan,) = json.loads(cli(*words, "--format", "json").out)[0]["plans"]
    change = {"attribute": "Debt", "from": ["high", "medium", "low"], "to": "medium"}
    assert (plan["cost"], plan["changes"]) == (1, [change | {"bound": "at least", "remaining": ["medium", "low"]}])


def test_applying_at_least_leaves_a_good_value_alone():
    (plan,) = tiltpoint.reach(TINY, {"Debt": None, "Soil": "good"}, to="fair").plans
    applied = [plan.apply(ROW | {"Debt": debt})["Debt"] for debt in (None, "high", "medium", "low")]
    assert applied == [("medium", "low"), "medium", "medium", "low"]


def test_the_default_cost_prices_the_rest_and_is_asked_for_beside_money():
    def moved(**keys):
        return [
            (change.attribute, plan.cost)
            for plan in tiltpoint.reach(TINY, ROW, **keys).plans
            for change in plan.changes
        ]

    assert moved(cost={"Soil": 500}) == [("Debt", 2)]
    assert moved(cost={"Soil": 500}, default_cost=200) == [("Debt", 400)]
    assert tiltpoint.reach(TINY, ROW | {"Debt": "low"}, cost={"Soil": 500}, default_cost=math.inf).cost == 500
    assert (
        tiltpoint.reach(TINY, ROW | {"Soil": "good"}, to="best", cost={"Soil": 5}, default_cost=math.inf).status
        == "impossible"
    )
    money = {"cost": {"Soil": {"better": 500, "worse": 20}}}
    with pytest.raises(InputError, match=r'none for "Debt".*default_cost'):
        moved(**money)
    assert moved(**money, default_cost=1) == [("Debt", 2)]
    assert tiltpoint.why_not(TINY, ROW, to="best", fix=["Farm"], **money).limits


def test_a_lever_charges_each_row_only_as_far_as_it_must_go(cli):
    assert "lever,Debt → low,2,2" in cli("portfolio", CASES / "tiny.dxi", CASES / "levers.csv", "--format", "csv").out


@pytest.mark.parametrize("kind", ["csv", "json"])
def test_already_best_is_a_status(cli, kind):
    printed = cli("reach", CASES / "tiny.dxi", CASES / "best.csv", "--format", kind).out
    assert ("already best" in printed, "impossible" in printed) == (True, False)


def test_conditions_bind_the_best_too():
    model, frame = tiltpoint.load(CASES / "buy.dxi"), pl.read_csv(CASES / "forbidden_today.csv")
    asked = {"scenario": CASES / "forbid.toml"}
    assert tiltpoint.reach_all(model, pl.concat([frame] * 5), **asked)["cost"].to_list() == [1] * 5
    assert tiltpoint.portfolio(model, frame, **asked).cost == 1
    row = frame.row(0, named=True)
    assert tiltpoint.reach(model, row, **asked).cost == tiltpoint.measure(model, row, **asked).cost == 1


@pytest.mark.parametrize("engine", ["auto", "solver"])
def test_a_number_costs_its_distance_to_the_threshold(engine):
    model = tiltpoint.load(CASES / "continuous.dxi")
    debts = [21, 35.5, 50, 80, 120.25]
    asked = {"per_unit": {"Debt": 2.5}, "engine": engine}
    for to, cut in (("fair", 50), ("best", 20)):
        costs = [2.5 * max(debt - cut, 0) for debt in debts]
        assert (
            tiltpoint.advise_all(model, pl.DataFrame({"Debt": debts}, strict=False), to=to, **asked).cost.tolist()
            == costs
        )
        assert [tiltpoint.reach(model, {"Debt": debt}, to=to, **asked).cost for debt in debts] == costs
    assert tiltpoint.reach(model, {"Debt": 80, "cost: Debt": 10}, **asked).cost == 300
    middle = model.find("Debt").scale.values[1]
    assert tiltpoint.reach(model, {"Debt": middle}, **asked).cost == 75
    assert tiltpoint.reach(model, {"Debt": None}, to="best", **asked).status == "impossible"
    assert tiltpoint.why_not(model, {"Debt": None}, to="best", **asked).limits == (("unpriced", "Debt"),)
    repay = REPAY | {"cost": 100}
    assert tiltpoint.reach(model, {"Debt": 120}, to="best", action=[repay], **asked).cost == 100 + 75


def test_a_mappings_thresholds_serve_a_price_per_unit():
    frame = pl.DataFrame({"Debt": [60, 55, 70, 90], "Soil": ["good"] * 4})
    answers = tiltpoint.advise_all(TINY, frame, mapping=CASES / "debt.toml", per_unit={"Debt": 2}, fix=["Soil"])
    assert answers.cost.tolist() == [20, 10, 40, 80]


def test_a_saving_is_taken_and_said(cli, tmp_path):
    scenario = tiltpoint.Scenario(currency="€", action=[REPAY, LIME | {"cost": -8, "needs": "Repay"}])
    (plan,) = tiltpoint.reach(TINY, ROW, scenario=scenario).plans
    assert (plan.cost, plan.actions) == (-3, ("Repay", "Lime"))
    assert tiltpoint.reach(TINY, ROW, scenario=replace(scenario, to="weak")).status == "reached"
    tiltpoint.save_scenario(scenario, tmp_path / "s.toml")
    words = "reach", CASES / "tiny.dxi", CASES / "unpriced.csv", "--scenario", tmp_path / "s.toml"
    printed = " ".join(cli(*words).out.split())
    assert "least net cost" in printed
    assert "cost -3 €" in printed
    assert ",-3,€," in cli(*words, "--format", "csv").out
    assert json.loads(cli(*words, "--format", "json").out)[0]["currency"] == "€"


@pytest.mark.parametrize(
    ("row", "keys", "said"),
    [
        ({}, {"action": [REPAY | {"needs": ["Lyme"]}, LIME]}, 'action "Repay", needs.*Did you mean "Lime"'),
        ({}, {"action": [REPAY | {"needs": ["Lime"]}, LIME | {"excludes": ["Repay"]}]}, '"Repay".*never be taken'),
        ({}, {"action": [REPAY | {"when": {"Soil": ["por"]}}]}, 'action "Repay", when, "Soil".*Did you mean "poor"'),
        ({}, {"action": [REPAY | {"when": {"Soil": []}}]}, 'action "Repay".*never applies'),
        ({}, {"action": [REPAY | {"cost": -math.inf}]}, "entry 1: cost.*saving"),
        ({}, {"default_cost": -1}, "default_cost.*negative"),
        ({}, {"per_unit": {"Debt": -1}}, 'per_unit: "Debt".*negative'),
        ({}, {"per_unit": {"Debt": 1}}, 'per_unit, "Debt".*no number'),
        ({}, {"per_unit": {"Debt": 1}, "cost": {"Debt": 1}}, 'per_unit, "Debt".*per step too'),
        ({"cost: Repai": 1}, {"action": [REPAY]}, 'column "cost: Repai".*Did you mean "Repay"'),
        ({"cost: Repay": "x"}, {"action": [REPAY]}, 'column "cost: Repay".*not a number'),
        ({"cost: Dept": 1}, {}, 'column "cost: Dept".*Did you mean "Debt"'),
        ({"cost: Farm": 1}, {}, 'column "cost: Farm".*is an aggregate'),
        ({"fix": "Soil; Dept"}, {}, 'column "fix".*Did you mean "Debt"'),
        ({"fix": "Soil, Repay"}, {"action": [REPAY]}, 'column "fix".*Put ; between'),
    ],
)
def test_a_bad_price_or_action_is_named_with_its_place(row, keys, said):
    with pytest.raises(InputError, match=said):
        tiltpoint.reach(TINY, ROW | row, **keys)


@pytest.mark.parametrize("engine", ["auto", "solver"])
def test_cancelling_stops_a_table_and_the_solver(engine):
    from benchmarks.models import generate
    from tiltpoint.plans.solve import solve

    class CancelledError(Exception):
        pass

    calls = []

    def check():
        calls.append(None)
        if len(calls) == 3:
            raise CancelledError

    model = generate(300, links=200) if engine == "solver" else generate(60)
    actions = [{"name": node.name, "cost": 1 + node.index % 7, "steps": {node.name: 1}} for node in model.inputs]
    question = resolve(model, tiltpoint.Scenario(to="best", action=actions))
    rows = Reader(model, model.inputs).read_frame(pl.DataFrame({node.name: ["low"] * 5 for node in model.inputs}))
    with pytest.raises(CancelledError):
        solve(question, rows, Effort(engine=engine, check=check, time_limit=3600))
