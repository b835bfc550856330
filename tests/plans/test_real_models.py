"""Costs on real models, against an integer program that shares no code with the engines."""

import math
import random
from itertools import product

import polars as pl
import pytest

import tiltpoint
from benchmarks.common import catalogue, random_starts
from benchmarks.reach.peers import Highs, at_least
from tests.generate import random_alternative
from tiltpoint.engine.search.one import PlanSearch


def cost_of(advice):
    return advice.plans[0].cost if advice.plans else 0 if advice.status == "reached" else None


@pytest.mark.parametrize(("name", "starts"), [("masc2", 20), ("agrifood_full", 6), ("dexifruits", 3)])
def test_the_large_models(shared, name, starts):
    model = tiltpoint.load(shared / "dex/models" / f"{name}.dxi")
    goal, rng = model.goal(), random.Random(name)
    kept = model.nodes[goal.arguments[0]]
    program = Highs(model, goal)
    for number in range(starts):
        start = random_alternative(rng, model)
        today = tiltpoint.evaluate(model, start)
        for to in ("better", "best"):
            wanted = {goal: at_least(goal, today[goal.name], to)}
            options, prices = {}, {}
            if number % 3:
                prices = {node.name: rng.choice([0, 0.5, 1, 2.5, 7, math.inf]) for node in model.inputs}
                options["cost"] = prices
            if number % 3 == 2:
                options |= {"keep": [kept.name], "max_changes": 3}
                wanted[kept] = at_least(kept, today[kept.name])
            least = program.solve(start, wanted, prices, options.get("max_changes"))
            assert cost_of(tiltpoint.reach(model, start, to=to, engine="solver", **options)) == least
            advice = tiltpoint.reach(model, start, to=to, **options)
            assert cost_of(advice) == least
            row = tiltpoint.reach_all(model, pl.DataFrame([start]), to=to, **options)
            assert row["cost"][0] == (least if advice.plans else None)
            for plan in advice.plans:
                after = tiltpoint.evaluate(model, plan.apply(start))
                assert all(node.scale.index(after[node.name]) in values for node, values in wanted.items())


def test_every_finished_root_of_every_other_model(shared):
    asked = 0
    for path in sorted((shared / "dex/models").glob("*.dxi")):
        model, rng = tiltpoint.load(path), random.Random(path.stem)
        for goal in model.roots if len(model.inputs) < 39 else ():
            if not goal.children or goal.index in model.faults:
                continue
            if not all(node.rules is None or node.rules.crisp for node in model.cone(goal)):
                continue
            program = Highs(model, goal)
            for _ in range(2):
                start, value = random_alternative(rng, model), rng.randrange(len(goal.scale))
                name = goal.scale.values[value]
                wanted = at_least(goal, name) if goal.scale.ordered else [value]
                advice = tiltpoint.reach(model, start, goal=goal.name, to=f"value:{name}")
                assert cost_of(advice) == program.solve(start, {goal: wanted}), path.name
                asked += 1
    assert asked > 100


@pytest.mark.parametrize("name", ["masc2", "dexifruits"])
def test_plans_hold_for_every_value_of_three_unknown_inputs(shared, name):
    model = tiltpoint.load(shared / "dex/models" / f"{name}.dxi")
    goal, rng = model.goal(), random.Random(name)
    for _ in range(2):
        unknown = rng.sample(model.inputs, 3)
        start = random_alternative(rng, model) | {node.name: None for node in unknown}
        advice = tiltpoint.reach(model, start)
        assert advice.status == "optimal"
        assert advice.plans[0].cost == tiltpoint.reach(model, start, engine="solver").plans[0].cost
        for values in product(*(node.scale.values for node in unknown)):
            case = start | {node.name: value for node, value in zip(unknown, values, strict=True)}
            now, then = (tiltpoint.evaluate(model, each)[goal.name] for each in (case, advice.plans[0].apply(case)))
            assert goal.scale.index(then) in (at_least(goal, now, "better") or [len(goal.scale) - 1])


@pytest.mark.parametrize(("name", "gaps", "rows"), [("masc2", 0.15, 20), ("ipsim_pv", 0.15, 60)])
def test_a_catalogue_for_a_table_with_many_gaps_is_searched_without_the_solver(shared, name, gaps, rows, monkeypatch):
    """The sets of 30 actions are too many to try, so each row's failing cases must guide the search."""
    model, rng = tiltpoint.load(shared / "dex/models" / f"{name}.dxi"), random.Random(1)
    starts = [
        {name: None if rng.random() < gaps else value for name, value in start.items()}
        for start in random_starts(model, 2 * rows, 2)[:rows]
    ]
    frame = pl.DataFrame(starts, dict.fromkeys(starts[0], pl.String))
    scenario = {"action": catalogue(model, 30, 4), "default_cost": math.inf}
    by_solver = tiltpoint.reach(model, starts[8], scenario=scenario, engine="solver")
    monkeypatch.delattr(PlanSearch, "_solved")
    answers = tiltpoint.advise_all(model, frame, scenario=scenario)
    assert all(advice.proven for advice in answers)
    assert answers[8].cost == by_solver.cost
    assert tiltpoint.programme(model, frame, budget=1000, scenario=scenario).proven
