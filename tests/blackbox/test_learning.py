"""The parts of the default method, each against enumeration or simulation."""

from itertools import product

import numpy as np
import pytest

from tiltpoint import Scale, Scenario
from tiltpoint.blackbox.methods.basis import Basis
from tiltpoint.blackbox.methods.knapsack import cheapest
from tiltpoint.blackbox.methods.lessons import Band, Lessons
from tiltpoint.blackbox.methods.monotone import Corner
from tiltpoint.blackbox.methods.surface import Surface
from tiltpoint.blackbox.space import Space
from tiltpoint.blackbox.task import Task
from tiltpoint.blackbox.wanted import Wanted
from tiltpoint.model.alternatives import Alternative
from tiltpoint.model.scale import Order
from tiltpoint.problem.moves import Moves

SIZES, START = (4, 3, 5, 2, 3), [1, 0, 2, 1, 2]
POINTS = np.array(list(product(*map(range, SIZES))), np.uint8)


def space_of(cells=(), **keys):
    """The second scale descends, and the last has no order."""
    orders = Order.ASCENDING, Order.DESCENDING, Order.ASCENDING, Order.ASCENDING, Order.UNORDERED
    scales = [Scale(list("abcde"[:size]), order) for size, order in zip(SIZES, orders, strict=True)]
    return Space(Moves(list("vwxyz"), scales, Scenario(**keys)), Alternative(START), cells=cells)


def lessons_of(space, points, grades=None, numbers=None, band=Band()):  # noqa: B008
    grades = np.zeros(len(points), int) if grades is None else grades
    return Lessons(space.cells_of(points), grades, numbers, band, ranked=False)


def basis_of(space):
    return Basis([Task(space, [], {}, Wanted("good"))], lessons_of(space, POINTS[:0]))


def test_a_plans_worths_add_up_to_its_score():
    space = space_of(cells=[[0, 0.4, 1, 3], [0, 1, 2], [0, 1.5, 1.75, 3, 4], [0, 1], [2, 0, 1]])
    basis = basis_of(space)
    slopes = np.random.default_rng(0).normal(size=(3, len(basis.sizes))).astype(np.float32)
    scores = slopes @ (basis.vectors(space.cells_of(POINTS)) - basis.vectors(space.cells_of(space.start[None]))).T
    assert basis.worths(slopes, space)[:, space.inputs, POINTS].sum(axis=2) == pytest.approx(scores, abs=1e-5)


@pytest.mark.parametrize("keys", [{}, {"max_changes": 2}, {"cost": {"v": 3, "x": 0.5}, "fix": ["y"]}])
def test_the_knapsack_mostly_finds_what_enumeration_does(keys):
    space, rng = space_of(**keys), np.random.default_rng(0)
    worths = rng.normal(size=(200, *space.prices.shape)).astype(np.float32)
    worths -= worths[:, space.inputs, space.start, None]
    allowed = POINTS[space.admits(POINTS)]
    gains = worths[:, space.inputs, allowed].sum(axis=2)
    needs = gains.max(axis=1) * rng.uniform(0.1, 0.9, 200)
    least = np.where(gains >= needs[:, None], space.sums(allowed), np.inf).min(axis=1)

    plans = cheapest(space, worths, needs, np.inf, np.full(200, np.inf))
    enough = worths[np.arange(200)[:, None], space.inputs, plans].sum(axis=1) >= needs
    assert space.admits(plans).all()
    assert np.mean(enough & (space.sums(plans) == least)) > 0.75
    assert (space.sums(cheapest(space, worths, needs, np.inf, least)) < least.clip(1e-3)).mean() > 0.97


def test_numbers_teach_which_of_the_other_alternatives_are_accepted():
    space, rng = space_of(), np.random.default_rng(0)
    basis, numbers = basis_of(space), 1e6 + 50 * (POINTS[:, :4] @ [3, -2, 1, 4] + 2 * (POINTS[:, 4] == 1))
    seen, band = rng.permutation(len(POINTS))[:40], Band(1e6 + 225, 1e6 + 475)
    surface = Surface(basis, lessons_of(space, POINTS[seen], numbers=numbers[seen], band=band), 5)
    chances = surface.chances(basis.vectors(space.cells_of(POINTS)))
    assert np.mean((chances > 0.5) == (band.miss(numbers) <= 0)) > 0.95


def test_the_chances_after_labels_are_those_of_the_draws_that_fit_them():
    space, rng = space_of(), np.random.default_rng(1)
    basis, points = basis_of(space), rng.permutation(POINTS)[:30]
    grades = (points[:6] @ [1, -1, 1, 0, 0] < 3).astype(int)
    surface = Surface(basis, lessons_of(space, points[:6], grades), 1)
    vectors = basis.vectors(space.cells_of(points))

    # The prior of all 30 points, centred as the surface centres its six.
    wide = Surface(basis, lessons_of(space, points), 1)
    wide._centre, wide.vectors = surface._centre, vectors
    wide._lines = wide._parts(vectors)[1]
    draws = rng.multivariate_normal(np.zeros(30), wide._kernel(vectors, wide._lines)[0].astype(float), 300_000)
    fitting = draws[((draws[:, :6] > 0) == (grades == 0)).all(axis=1)]
    assert 0 < grades.sum() < 6 and len(fitting) > 2000
    assert surface.chances(vectors[6:]) == pytest.approx((fitting[:, 6:] > 0).mean(axis=0), abs=0.05)


@pytest.mark.parametrize("way", [1, -1])
def test_a_corner_implies_just_what_every_monotone_box_must_answer(way):
    space, rng = space_of(), np.random.default_rng(0)
    ranks = way * POINTS[:, :4].astype(int) * [1, -1, 1, 1]
    accepted = ranks.sum(axis=1) + POINTS[:, 4] > np.median(ranks.sum(axis=1))
    seen, corner = rng.permutation(len(POINTS))[:25], Corner(space, way)
    assert corner.learn(POINTS[seen], accepted[seen])

    def decides(call, plan):
        further = (ranks[plan] - ranks[call]) * (1 if accepted[call] else -1)
        return POINTS[plan, 4] == POINTS[call, 4] and (further >= 0).all()

    assert list(corner.implied(POINTS)) == [any(decides(call, plan) for call in seen) for plan in range(len(POINTS))]
    assert not Corner(space, -way).learn(POINTS, accepted)
