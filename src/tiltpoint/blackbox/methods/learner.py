"""One row's next plans: draw scores that fit its calls, find cheap plans for each, and try those that promise most."""

import math

import numpy as np
from numpy.typing import NDArray

from tiltpoint.blackbox.methods.basis import Basis
from tiltpoint.blackbox.methods.knapsack import cheapest
from tiltpoint.blackbox.methods.lessons import Lessons, Notebook
from tiltpoint.blackbox.methods.monotone import Corner
from tiltpoint.blackbox.methods.surface import Surface
from tiltpoint.blackbox.row import Row
from tiltpoint.blackbox.space import Numbers, Points

MEMORY = 300
"""So many of a row's latest calls are heeded, beside its first and its best."""
_DRAWS, _MOST_DRAWS, _MOST_WORTHS = 6, 96, 500_000
"""Scores to draw for each call. Beyond the first limit it is one for each, and the second keeps memory small."""
_LARGE = 25
"""A plan of this many changes is half large. Large plans need cautious draws, cuts, and savings that are large too."""
_REACH = 2.3
"""A surface's reach, over the best plan's squared length. The cheaper the plans, the finer the detail that matters."""
_GREED = 6
"""What a chance of a cheaper plan is worth, against a call that only shows where the edge lies."""


class Learner:
    def __init__(self, row: Row, notebook: Notebook, basis: Basis, rng: np.random.Generator) -> None:
        self._row, self._history, self._space = row, row.history, row.task.space
        self._notebook, self._basis, self._rng, self._guesses = notebook, basis, rng, np.zeros((2, 0))
        self.corner: Corner | None = None
        self.trend: Numbers | None = None
        """The slopes that the examples and the other rows lead one to expect."""
        self.hope = math.inf
        """The share of the cost that the latest proposals were expected to save."""

    def promising(self, size: int, *, trusting: bool) -> Points:
        """Untried plans, the most promising first. If ``trusting``, it relies on a corner that no call has refuted."""
        history, space, (calls, lessons) = self._history, self._space, self._remembered()
        points = np.array([history.calls[call].point for call in calls])
        if self.corner and not self.corner.learn(points, lessons.grades == 0):
            self.corner = None
        surface = self._surface(lessons, calls)
        large = 1 - _LARGE / (len(space.moved(history.leader)) + _LARGE)
        for effort in (1, 2, 3) if lessons.numbers is None else (0.7,):
            corner = self.corner if trusting and effort < 3 else None
            count = max(4, min(int(_DRAWS * size * effort), _MOST_DRAWS + size, _MOST_WORTHS // space.prices.size))
            daring = (0.7 + 0.17 * effort) * self._rng.random(count) ** (0.8 + large**2)
            drawn = self._drawn(surface, lessons, points, daring, corner)
            plans = history.fresh(np.vstack([drawn, self._cuts(int(count * large ** (3 if corner else 1.5)))]))
            if len(plans := plans[~corner.implied(plans)] if corner else plans):
                break
        chances = surface.chances(self._basis.vectors(space.cells_of(plans)))
        costs = space.sums(plans) if space.additive else np.array([*map(space.cost, plans)])
        savings = (1 - (costs - space.floor) / (history.least_cost - space.floor or 1)).clip(0)
        self.hope = np.sort(chances * savings)[-size:].sum()
        gains = _GREED * chances ** (1 + large**2) * (4 * savings) ** (0.2 + large)
        plans = plans[np.argsort(-np.where(savings > 1e-9, gains, chances * (1 - chances)), kind="stable")]
        if corner and history.best and self._row.budget - history.spent > 2 * size:
            return corner.pooled(plans[:size], history.leader, self._rng, test=0.04 + 0.4 * large**2)
        return plans

    def leanings(self, count: int) -> Numbers:
        """Worths that lead to the extremes, while the way is not known: to a rare label, or to high or low numbers."""
        (_, lessons), rng = self._remembered(), self._rng
        counts, tilts = np.bincount(lessons.grades), np.exp(rng.uniform(-3, 0.7, (count, 1, 1)))
        # Two labels alone seldom point to a third, so they are followed only once chance has failed.
        if np.count_nonzero(counts) < 2 + (rng.random() < 0.5 or len(self._history.calls) <= 100):
            return 0 * tilts
        if lessons.numbers is None:
            rare = np.where(counts > 0, rng.gumbel(size=len(counts)) - 2 * np.log(counts.clip(1)), -np.inf).argmax()
            lessons = lessons._replace(grades=lessons.grades * (lessons.grades != rare), ranked=True)
        else:
            tilts *= rng.choice([1, -1], tilts.shape)
        anchors = rng.integers(len(lessons.grades), size=count)
        slopes, _ = Surface(self._basis, lessons, 1).draw(anchors, rng.random(count) / 2, rng)
        worths = self._basis.worths(slopes, self._space)
        return np.asarray(tilts * worths / (worths[:, self._space.open].std() or 1))

    def _remembered(self) -> tuple[NDArray[np.intp], Lessons]:
        places = np.array(self._notebook.places[self._row])
        calls = np.unique([0, max(0, self._history.improved_at - 1), *range(len(places))[-MEMORY:]])
        return calls, self._notebook.lessons(places[calls], ranked=bool(self.corner))

    def _surface(self, lessons: Lessons, calls: NDArray[np.intp]) -> Surface:
        history, space, basis = self._history, self._space, self._basis
        trend = self.corner.slopes[basis.owners] * basis.line if self.trend is None and self.corner else self.trend
        start, best = basis.vectors(space.cells_of(np.array([space.start, history.leader])))
        self._guesses = np.hstack([self._guesses, np.zeros((2, len(history.calls) - self._guesses.shape[1]))])
        guesses = self._guesses[:, calls]
        surface = Surface(basis, lessons, _REACH * float(((best - start) ** 2).sum()) or 1, trend, guesses)
        self._guesses[:, calls] = guesses
        return surface

    def _drawn(self, surface: Surface, seen: Lessons, calls: Points, daring: Numbers, corner: Corner | None) -> Points:
        """A plan for each draw, which is taken at one of the better ``calls``. Half must beat the best plan."""
        history, space, rng, band, count = self._history, self._space, self._rng, surface.band, len(daring)
        misses = 0 if seen.numbers is None else seen.band.miss(seen.numbers).argsort().argsort() / 9
        ranks = np.where(seen.grades == 0, np.log(space.sums(calls) - space.floor + 1e-9), 1e3 + misses)
        anchors = (ranks + 0.3 * rng.gumbel(size=(count, len(calls)))).argmin(axis=1)
        slopes, heights = surface.draw(anchors, daring, rng)
        way = -1 if seen.numbers is not None and seen.numbers[0] > seen.band.high else 1
        worths = self._basis.worths(way * slopes, space)
        needs = worths[np.arange(count)[:, None], space.inputs, calls[anchors]].sum(axis=1)
        # Most plans aim at the edge, and a few as far past it as their anchors lie.
        needs += way * (band[way < 0] - heights) - band.miss(heights).clip(max=0) * rng.random(count) ** 10
        if corner:
            worths[:, corner.steps < 0] = -1e3
        bars = np.where(rng.random(count) < 0.5 * bool(history.best), space.sums(history.leader), np.inf)
        return cheapest(space, worths, needs, band.high - band.low, bars)

    def _cuts(self, count: int) -> Points:
        """The best plan with changes dropped or shortened, from one of them to most."""
        space, rng, best = self._space, self._rng, self._history.leader
        shares = 0.7 * max(1, len(space.moved(best))) ** -rng.random((count, 1))
        picks, parts = rng.random((2, count, len(best)))
        kept = np.where(rng.random((count, 1)) < 0.5, picks > shares, np.maximum(picks > 2 * shares, parts))
        misses = np.abs(space.steps - (space.taken(best) * kept)[:, :, None])
        return np.asarray(np.where(space.within(best), misses, np.inf).argmin(axis=2), np.uint8)
