"""The choice among options equals that of enumeration, and that of HiGHS where there are too many."""

import math
from itertools import product

import numpy as np
import pytest
from scipy import optimize

from tiltpoint.base.clock import Clock
from tiltpoint.plans.programme import knapsack as module
from tiltpoint.plans.programme.knapsack import Knapsack
from tiltpoint.plans.programme.shares import Shares, UnmetError

NO_LIMIT = Clock(math.inf)


def random_knapsack(rng, count):
    """Few prices make many ties, and some are savings."""
    rows, costs, gains = [], [], []
    largest, dearest, saving, fixed = rng.choice([1, 4, 60]), rng.choice([2, 5, 40]), rng.choice([0, 2]), rng.choice(2)
    for row in range(count):
        size, prices = rng.integers(1, largest + 1), np.sort(rng.integers(-saving, dearest + 1, rng.integers(0, 4)))
        rows += [row] * (len(prices) + 1)
        costs += [0, *(prices * size + fixed * 7)]
        gains += [*np.arange(len(prices) + 1) * size]
    return Knapsack(*map(np.array, (rows, costs, gains)))


def random_limits(rng, count, budget):
    groups = np.unique(rng.integers(0, 3, count), return_inverse=True)[1]
    each = groups.max() + 1
    least = np.where(rng.random(each) < 0.4, np.ceil(rng.random(each) * 0.45 * budget), -math.inf)
    return groups, least, np.where(rng.random(each) < 0.6, np.floor((0.1 + rng.random(each) / 2) * budget), math.inf)


def fairly(sack, budget, groups, least, most):
    try:
        found = Shares(sack, groups).most_gain(budget, least, most, sack.most_gain(budget, NO_LIMIT), NO_LIMIT)
    except UnmetError as unmet:
        assert unmet.proven
        return None
    spent = np.bincount(groups, sack.costs[found.options])
    assert found.proven
    assert ((least <= spent) & (spent <= most)).all()
    assert (sack.rows[found.options] == np.arange(len(groups))).all()
    return sack.gains[found.options].sum(), -spent.sum()


def test_small_cases_equal_enumeration():
    for seed in range(700):
        rng = np.random.default_rng(seed)
        sack = random_knapsack(rng, count := rng.integers(1, 8))
        every = np.array(list(product(*np.split(np.arange(len(sack.rows)), sack.firsts[1:]))))
        costs, gains = sack.costs[every].sum(axis=1), sack.gains[every].sum(axis=1)
        budget, needed = int(rng.integers(0, costs.max() + 2)), int(rng.integers(0, gains.max() + 1))
        found = sack.most_gain(budget, NO_LIMIT)
        assert (found.gain, -found.cost) == max(zip(gains[costs <= budget], -costs[costs <= budget], strict=True)), seed
        least = sack.least_cost(needed, NO_LIMIT)
        assert (-least.cost, least.gain) == max(zip(-costs[gains >= needed], gains[gains >= needed], strict=True)), seed
        assert found.proven
        assert least.proven
        groups, low, high = random_limits(rng, count, budget)
        spent = sack.costs[every] @ np.eye(len(low))[groups]
        fine = ((low <= spent) & (spent <= high)).all(axis=1) & (costs <= budget)
        best = max(zip(gains[fine], -costs[fine], strict=True), default=None)
        assert fairly(sack, budget, groups, low, high) == best, seed


@pytest.mark.parametrize("seed", range(25))
def test_larger_cases_equal_highs(seed):
    rng = np.random.default_rng(seed)
    sack = random_knapsack(rng, 60)
    budget = int(max(sack.spent[-1], 10) * rng.uniform(0.1, 0.8))
    groups, least, most = random_limits(rng, 60, budget)
    rows = [
        optimize.LinearConstraint(np.eye(60)[sack.rows].T, 1, 1),
        optimize.LinearConstraint(sack.costs, -math.inf, budget),
        optimize.LinearConstraint(np.eye(len(least))[groups[sack.rows]].T * sack.costs, least, most),
    ]
    for used, ours in (
        (rows[:2], [sack.most_gain(budget, NO_LIMIT).gain]),
        (rows, fairly(sack, budget, groups, least, most)),
    ):
        # With presolve, the HiGHS in SciPy 1.13 calls a lesser gain optimal.
        exact = {"mip_rel_gap": 0, "presolve": False}
        peer = optimize.milp(-sack.gains, constraints=used, integrality=1, options=exact)
        assert (ours and ours[0]) == (round(-peer.fun) if peer.success else None)


def test_a_search_that_is_cut_short_says_so_and_bounds_the_best(monkeypatch):
    sacks = [random_knapsack(np.random.default_rng(seed), 40) for seed in range(30)]
    budgets = [max(int(sack.spent[-1]) // 3, 0) for sack in sacks]
    exact = [sack.most_gain(budget, NO_LIMIT) for sack, budget in zip(sacks, budgets, strict=True)]
    monkeypatch.setattr(module, "_MOST_SUMS", 8)
    cut = [sack.most_gain(budget, NO_LIMIT) for sack, budget in zip(sacks, budgets, strict=True)]
    assert not all(each.proven for each in cut)
    for best, found, budget in zip(exact, cut, budgets, strict=True):
        assert found.gain <= best.gain <= found.bound
        assert found.cost <= budget
        assert not found.proven or (found.gain, found.cost) == (best.gain, best.cost)
