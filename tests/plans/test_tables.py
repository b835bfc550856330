"""Whole tables give what their rows give one by one."""

import math
import random
from collections import Counter

import pandas as pd
import polars as pl
import pytest

import tiltpoint
from tests.generate import random_alternative
from tests.oracle import FEATURES, Oracle, random_problem
from tiltpoint.engine.circuit import compile as compiling
from tiltpoint.engine.search import actions, branching
from tiltpoint.engine.solver.program import Solver
from tiltpoint.plans.wording.records import advice_record, answer_records


def random_rows(rng, model, count=12):
    rows = [random_alternative(rng, model) for _ in range(count)]
    rows[0][model.inputs[0].name] = None
    return rows


@pytest.mark.parametrize("frame", [pl.DataFrame, pd.DataFrame])
def test_each_rows_answer_is_what_enumeration_finds(frame):
    shared = tied = 0
    for seed in range(150):
        rng = random.Random(f"{frame.__module__}{seed}")
        model, _, scenario = random_problem(rng, FEATURES[:-2], uncertain=seed % 10 == 0)
        rows = random_rows(rng, model, 8)
        answers = tiltpoint.advise_all(model, frame(rows), scenario=scenario)
        result = tiltpoint.reach_all(model, frame(rows), scenario=scenario)
        assert type(result) is frame
        assert [answers.STATUSES[code] for code in answers.status] == list(result["status"])
        for row, advice, cost, written in zip(rows, answers, answers.cost, result["changes"], strict=True):
            oracle = Oracle(model, row, scenario)
            assert advice.status == oracle.status
            if not advice.plans:
                assert (cost, pd.isna(written)) == (math.inf if oracle.status == "impossible" else 0, True)
                continue
            (plan,) = advice.plans
            assert (oracle.find(plan).key, cost) == (oracle.minimal[0].key, float(oracle.minimal[0].cost))
            countable = not (advice.unknown or {"action", "forbid"} & set(scenario) or seed % 10 == 0)
            assert advice.ties or not countable
            assert advice.ties in (None, sum(trial.key == oracle.minimal[0].key for trial in oracle.minimal))
            assert [part.split(":")[0] for part in written.split("; ")] == [c.attribute for c in plan.changes]
            tied += (advice.ties or 0) > 1
        shared += len(set(answers.changes.owners))
    assert shared > 200
    assert tied > 20


def test_sharing_passes_changes_nothing_in_a_rows_advice_or_its_json():
    for seed in range(200):
        rng = random.Random(seed)
        features = rng.sample(["cost", "max_changes", "fix", "one_sided", "keep"], 2) if seed % 2 else None
        model, _, scenario = random_problem(rng, *[features] * bool(features), uncertain=False)
        price = f"cost: {model.inputs[-1].name}"
        rows = [
            row | {price: rng.choice([0.0, 1 / 3, 2.0]) if seed % 3 == 0 else None} for row in random_rows(rng, model)
        ]
        answers = tiltpoint.advise_all(model, pl.DataFrame(rows), scenario=scenario)
        for number, (row, record) in enumerate(zip(rows, answer_records(answers), strict=True)):
            alone = tiltpoint.reach(model, row, scenario=scenario)
            if 1 / 3 in [other[price] for other in rows]:
                assert (answers[number].ties, answers[number].cost) == (alone.ties, pytest.approx(alone.cost))
            else:
                assert answers[number] == answers[number - len(rows)] == alone
                assert record == {"alternative": str(number + 1), **advice_record(alone)}


def test_a_row_can_lock_an_input_or_price_it():
    for seed in range(120):
        rng = random.Random(seed)
        model, _, scenario = random_problem(rng, uncertain=False)
        rows = random_rows(rng, model, 6)
        first, second = (node.name for node in rng.sample(model.inputs, 2))
        costs = [rng.choice([None, 0.0, 0.25, 7.0]) for _ in rows]
        locks = [rng.choice([None, second]) for _ in rows]
        frame = pl.DataFrame(rows).with_columns(pl.Series(f"cost: {first}", costs), pl.Series("fix", locks))
        result = tiltpoint.reach_all(model, frame, scenario=scenario)
        for row, cost, lock, status, found in zip(rows, costs, locks, result["status"], result["cost"], strict=True):
            oracle = Oracle(model, row, scenario, {first: cost, second: math.inf if lock else None})
            assert status == oracle.status
            assert found == (float(oracle.sure[0].cost) if status == "optimal" else None)


@pytest.mark.parametrize(
    ("module", "limit", "value"),
    [
        (compiling, "MAX_ROWS", 0),
        (branching, "MAX_SPLITS", 0),
        (actions, "MAX_CELLS", 2),
        (None, "no limit", 0),
    ],
)
def test_past_each_limit_the_solver_takes_over_with_the_same_costs(module, limit, value, monkeypatch):
    solved, lightest = [], Solver.lightest
    monkeypatch.setattr(Solver, "lightest", lambda solver: solved.append(solver) or lightest(solver))
    if module:
        monkeypatch.setattr(module, limit, value)
    taken_over = 0
    for seed in range(40):
        rng = random.Random(seed)
        model, _, scenario = random_problem(rng, ["action", "action", "cost", "forbid", "max_changes"])
        rows = random_rows(rng, model, 5)
        result = tiltpoint.reach_all(model, pl.DataFrame(rows), scenario=scenario)
        taken_over += bool(solved)
        for row, status, cost in zip(rows, result["status"], result["cost"], strict=True):
            oracle = Oracle(model, row, scenario)
            assert (status, cost) == (oracle.status, float(oracle.sure[0].cost) if status == "optimal" else None)
            plans = tiltpoint.reach(model, row, scenario=scenario, plans=4).plans
            assert [oracle.find(plan).key for plan in plans] == [t.key for t in oracle.minimal[: len(plans)]]
            assert len(plans) == min(4, len(oracle.minimal)) * (status == "optimal")
        solved.clear()
    assert taken_over >= 3 if module else not taken_over


def levers_of(oracle):
    """Each lever that lifts a row, the least that the row pays for it, and whether it must go all the way."""
    single = [trial for trial in oracle.sure if trial.count == 1]
    yield from (((trial.actions[0], None), trial.cost, True) for trial in single if trial.actions)
    for node in oracle.model.inputs:
        for value, name in enumerate(node.scale.values):
            ways = [
                (trial.cost, value in {end for start, end in ends.items() if end != start})
                for trial in single
                if node.name in trial.moves and (ends := trial.ends[node.name])
                if all(
                    min(s, value) <= e <= max(s, value) if node.scale.ordered else e == value for s, e in ends.items()
                )
            ]
            if ways:
                yield (node.name, name), *min(ways)


def test_portfolio_counts_and_levers():
    for seed in range(60):
        rng = random.Random(seed)
        model, _, scenario = random_problem(rng, uncertain=seed % 10 == 0)
        rows = random_rows(rng, model, 8)
        counts, lifts, costs, needed = Counter(), Counter(), Counter(), set()
        for oracle in (Oracle(model, row, scenario) for row in rows):
            counts[{"optimal": "reachable", "impossible": "blocked"}.get(oracle.status, oracle.status)] += 1
            for lever, cost, whole in levers_of(oracle) if oracle.status == "optimal" else ():
                lifts[lever] += 1
                costs[lever] += cost
                needed |= {lever} if whole else set()
        lifts = {lever: count for lever, count in lifts.items() if lever in needed}
        found = tiltpoint.portfolio(model, pl.DataFrame(rows), scenario=scenario)
        assert Counter(found.counts) == counts
        assert sum(found.before.values()) == sum(found.after.values()) == found.total == len(rows)
        assert {(x.name, x.value): (x.lifts, x.cost) for x in found.levers} == {
            lever: (count, float(costs[lever])) for lever, count in lifts.items()
        }
        assert [lever.lifts for lever in found.levers] == sorted(lifts.values(), reverse=True)


def test_more_plans_take_more_rows_and_extra_columns_pass_through():
    model = tiltpoint.load(tiltpoint.example_path("farm.dxi"))
    frame = pd.read_csv(tiltpoint.example_path("farms.csv"))
    result = tiltpoint.reach_all(model, frame, plans=2)
    assert result.groupby("alternative")["Region"].first().to_dict() == dict(
        zip(frame.alternative, frame.Region, strict=True)
    )
    assert result.groupby("alternative").size().value_counts().to_dict() == {2: 11, 1: 1}
    first = tiltpoint.reach_all(model, frame)
    assert result[result.plan != 2]["changes"].fillna("").tolist() == first["changes"].fillna("").tolist()


@pytest.mark.parametrize("frame", [pl.DataFrame, pd.DataFrame])
def test_a_frame_without_rows_gets_the_columns(frame):
    model = tiltpoint.load(tiltpoint.example_path("farm.dxi"))
    empty = frame({node.name: [] for node in model.inputs})
    assert {"status", "cost", "changes"} <= set(tiltpoint.reach_all(model, empty).columns)
    assert tiltpoint.portfolio(model, empty).total == 0
