"""The pieces of the 3-SAT experiment that could be wrong without looking it."""

import itertools

import numpy as np
import pytest

from benchmarks.gsat.flips import MAX_FLIPS
from benchmarks.gsat.formulas import is_satisfiable, random_formula
from benchmarks.gsat.scenarios import NAMES, draw, formulas_solved, play
from benchmarks.gsat.search import gsat


def unsatisfied(formula, values):
    return ~(np.asarray(values)[np.abs(formula) - 1] == (formula > 0)).any(axis=1)


def test_satisfiability_agrees_with_trying_every_assignment():
    rng = np.random.default_rng(0)
    formulas = [random_formula(rng, variables=6, clauses=32) for _ in range(20)]
    assignments = list(itertools.product([False, True], repeat=6))
    truth = [any(not unsatisfied(formula, values).any() for values in assignments) for formula in formulas]
    assert list(map(is_satisfiable, formulas)) == truth
    assert set(truth) == {False, True}


@pytest.mark.parametrize("walk", [0.0, 1.0])
def test_each_flip_is_one_that_a_recount_allows(walk):
    formula = random_formula(np.random.default_rng(1), variables=30, clauses=200)
    path = [gsat.py_func(formula, walk, flips, 10**6, 7)[1] for flips in range(1, 40)]
    for before, after in itertools.pairwise(path):
        (flipped,) = np.flatnonzero(before != after)
        if walk:
            assert flipped + 1 in np.abs(formula[unsatisfied(formula, before)])
        else:
            left = [unsatisfied(formula, before ^ flip).sum() for flip in np.eye(30, dtype=bool)]
            assert left[flipped] == min(left)


def test_only_formulas_solved_within_the_time_count():
    assert formulas_solved(np.array([10, MAX_FLIPS, 20, 5]), MAX_FLIPS + 34) == 2


def test_trials_are_paid_for_out_of_the_jobs():
    table = np.tile([4.0, 2.0, 1.0, 3.0], (400, 1))
    outcome = play("FNE", draw(table, 0), best=2)
    assert (NAMES[outcome.choice], outcome.extra.tolist()) == ("60% walk", [2, 4, 6, 3])
    assert outcome.score == pytest.approx((2 * 4 + 4 * 2 + 3 * 3 + 291) / 300)
