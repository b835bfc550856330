"""What every search promises, checked against trying every alternative."""

import math
import random
from itertools import product

import pytest

import tiltpoint
from tests.blackbox.boxes import SCALES, START, Spy, farm
from tiltpoint import Status
from tiltpoint.plans.advice import Cause


class Problem:
    """A random small box with random limits, and a plain statement of what they mean."""

    def __init__(self, seed):
        rng = random.Random(seed)
        self.values = {f"x{i}": [f"v{j}" for j in range(rng.randint(1, 4))] for i in range(rng.randint(1, 5))}
        self.unordered = {name for name in self.values if rng.random() < 0.25}
        self.scales = {name: set(values) if name in self.unordered else values for name, values in self.values.items()}
        self.start = {name: rng.choice(values) for name, values in self.values.items()}
        chance = rng.choice([0, 0.03, 0.1, 0.3])
        self.table = {
            row: "good" if rng.random() < chance else rng.choice(["bad", "fair"])
            for row in product(*self.values.values())
        }
        wide = [name for name, values in self.values.items() if len(values) > 1]
        self.limits = {
            "cost": {name: rng.choice([0, 0.1, 0.2, 0.3, 1, 7]) for name in self.values if rng.random() < 0.5},
            "fix": [name for name in self.values if rng.random() < 0.1],
            "only": {name: "better" for name in self.values if name not in self.unordered and rng.random() < 0.15},
            "allow": {name: rng.sample(self.values[name], 2) for name in wide if rng.random() < 0.15},
            "max_changes": rng.choice([None, None, 1, 2, 3]),
            "forbid": [
                {name: rng.choice(self.values[name]) for name in rng.sample(wide, min(2, len(wide)))}
                for _ in range(rng.randint(0, 2) if wide else 0)
            ],
        }

    def box(self, alternatives):
        return [self.table[tuple(alternative.values())] for alternative in alternatives]

    def cost(self, alternative):
        """Infinite where a limit is broken."""
        limits, total = self.limits, 0
        changed = [name for name in alternative if alternative[name] != self.start[name]]
        if len(changed) > (limits["max_changes"] or math.inf):
            return math.inf
        if any(combination.items() <= alternative.items() for combination in limits["forbid"]):
            return math.inf
        for name in changed:
            steps = self.values[name].index(alternative[name]) - self.values[name].index(self.start[name])
            allowed = limits["allow"].get(name, self.values[name])
            if name in limits["fix"] or alternative[name] not in allowed or (steps < 0 and name in limits["only"]):
                return math.inf
            total += limits["cost"].get(name, 1) * (1 if name in self.unordered else abs(steps))
        return round(total, 9)


def check(problem, budget, **options):
    spy = Spy(problem.box)
    advice = tiltpoint.search(spy, problem.scales, problem.start, {"good"}, budget=budget, **problem.limits, **options)
    costs = {row: problem.cost(dict(zip(problem.values, row, strict=True))) for row in problem.table}
    tried = [tuple(value for _, value in alternative) for alternative in spy.seen]
    least = min((cost for row, cost in costs.items() if problem.table[row] == "good"), default=math.inf)

    assert len(set(tried)) == len(tried) == advice.calls <= budget
    assert all(costs[row] < math.inf for row in tried)
    for plan in advice.plans:
        assert problem.box([plan.apply(problem.start)]) == ["good"]
        assert plan.cost == problem.cost(plan.apply(problem.start))
    assert [plan.cost for plan in advice.plans] == sorted(plan.cost for plan in advice.plans)
    assert advice.lower_bound <= least
    reached = problem.box([problem.start]) == ["good"] and problem.cost(problem.start) == 0
    assert (advice.status is Status.REACHED) == reached
    assert bool(advice.plans) == (advice.status in (Status.OPTIMAL, Status.BEST_FOUND))
    if advice.plans:
        assert advice.plans[0].cost == min(costs[row] for row in tried if problem.table[row] == "good")
    if advice.status in (Status.OPTIMAL, Status.IMPOSSIBLE):
        assert {row for row, cost in costs.items() if cost < least} <= set(tried)
        assert advice.lower_bound == least
    return advice


@pytest.mark.parametrize("seeds", [range(first, first + 50) for first in range(0, 200, 50)])
def test_a_small_budget_claims_no_more_than_it_tried(seeds):
    statuses = {check(Problem(seed), 3 + seed % 30, seed=seed, batch=1 + seed % 11).status for seed in seeds}
    assert {Status.OPTIMAL, Status.IMPOSSIBLE, Status.UNDECIDED} <= statuses


def test_a_budget_that_covers_every_alternative_gives_a_proof():
    for seed in range(200, 320):
        problem = Problem(seed)
        advice = check(problem, len(problem.table), seed=seed, plans=[None, 3][seed % 2])
        assert advice.status in (Status.OPTIMAL, Status.IMPOSSIBLE, Status.REACHED)


def test_the_papers_method_keeps_the_same_promises():
    statuses = {check(Problem(seed), 40, method="bayes", trees=2).status for seed in range(30)}
    assert {Status.OPTIMAL, Status.IMPOSSIBLE} <= statuses


@pytest.mark.parametrize("options", [{}, {"method": "bayes", "trees": 2}])
def test_a_seed_repeats_a_run(options):
    def calls(seed):
        spy = Spy(farm)
        tiltpoint.search(spy, SCALES, START, {"good"}, budget=60, seed=seed, **options)
        return spy.seen

    assert calls(3) == calls(3) != calls(4)


def test_no_plan_merely_adds_to_another():
    def either(alternatives):
        return [a["x0"] != "low" or a["x1"] == "high" for a in alternatives]

    scales = {name: SCALES[name] for name in ("x0", "x1", "x2")}
    advice = tiltpoint.search(either, scales, START, {True}, plans=5)
    assert [[change[:3] for change in plan.changes] for plan in advice.plans] == [
        [("x0", "low", "medium")],
        [("x1", "low", "high")],
    ]


def test_free_steps_are_not_left_in_a_plan():
    start = {**START, "x8": "high", "x9": "high"}
    advice = tiltpoint.search(farm, SCALES, start, {"good"}, one_sided=True, cost={"x10": 0, "x11": 0})
    assert advice.plans[0].cost == 4
    assert {change.attribute for change in advice.plans[0].changes} <= {"x0", "x1", "x5", "x6", "x7"}


def test_without_a_plan_the_outcomes_seen_are_named():
    advice = tiltpoint.search(farm, SCALES, START, {"excellent"}, budget=50)
    assert advice.status is Status.UNDECIDED
    assert advice.cause is Cause.BUDGET_SPENT
    assert "budget of 50 calls" in advice.reason and '"bad", "good"' in advice.reason


def test_a_start_whose_every_cheap_neighbour_is_forbidden_still_ends():
    scales = {f"x{number}": ["a", "b"] for number in range(40)}
    start = dict.fromkeys(scales, "a")
    spy = Spy(lambda alternatives: [a["x1"] for a in alternatives])
    advice = tiltpoint.search(spy, scales, start, {"b"}, forbid=[{"x0": "a"}], cost={"x0": 100}, budget=40)
    assert (advice.status, advice.outcome) == (Status.BEST_FOUND, None)
    assert all(dict(alternative)["x0"] == "b" for alternative in spy.seen)
