"""Bayesian optimisation after Gjoreski, Kuzmanovski and Bohanec (2020), Algorithm 1.

docs/paper-2020.md says how each loose place in the algorithm is read.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import require_extra
from tiltpoint.blackbox.history import BoxCall, CallHistory
from tiltpoint.blackbox.space import Numbers, Points

CANDIDATES = 10
TREES = 1000
MIN_EPOCHS, MAX_EPOCHS, PATIENCE = 100, 150, 50
JITTER = 0.8
RANDOM_SAMPLE = 10_000


class Bayes:
    """Iterating gives batches, each chosen once the history has the answers to the last.

    The distance is the cost, which is the paper's under a one-sided scenario.
    """

    def __init__(self, history: CallHistory, *, budget: int, batch: int, trees: int, rng: np.random.Generator) -> None:
        require_extra("learn", "The paper's method", "sklearn")
        self._history, self._space = history, history.space
        self._budget, self._batch, self._trees, self._rng = budget, batch, trees, rng
        own = np.where(self._space.open, self._space.prices, 0).max(axis=1)
        spans = [prices[np.isfinite(prices)].max() for prices in self._space.moves.prices]
        self._max_distance = float(np.maximum(own, spans).sum()) or 1.0
        self._promising: dict[bytes, Points] = {}
        self.epoch = 0

    def objective(self, call: BoxCall) -> float:
        """The similarity to the start if the call was accepted, and otherwise 0."""
        return (1 - call.cost / self._max_distance) * call.accepted

    def __iter__(self) -> Iterator[Points]:
        history = self._history
        yield self._random()[: self._batch]
        neighbours = self._neighbours([] if history.best is None else [history.best])
        improved, checked = 0, False
        while self.epoch < MAX_EPOCHS and (self.epoch < MIN_EPOCHS or self.epoch - improved < PATIENCE):
            if not checked and history.spent >= 0.9 * self._budget:
                # The budget will end before the stopping rule does.
                checked = True
                yield from self.final_check()
            self.epoch += 1
            pool = self._could_be_best(history.fresh(neighbours))
            pool = pool if len(pool) else self._random()
            if not len(pool):
                break
            before, least = len(history.calls), history.least_cost
            yield self._acquire(pool)
            if history.least_cost < least:
                improved = self.epoch
            bar = JITTER * self._best_score()
            if close := [call for call in history.calls[before:] if call.accepted and self.objective(call) >= bar]:
                neighbours = self._neighbours(close)
        yield from self.final_check()

    def _best_score(self) -> float:
        return 0.0 if self._history.best is None else self.objective(self._history.best)

    def _distances(self, points: Points) -> Numbers:
        distances: Numbers = self._space.prices[self._space.inputs, points].sum(axis=1)
        return distances

    def _could_be_best(self, points: Points) -> Points:
        return points[self._distances(points) <= self._history.least_cost * (1 + 1e-12)]

    def _neighbours(self, calls: list[BoxCall]) -> Points:
        """The neighbourhood generator: one input moved to its next open value. They are kept as promising."""
        space = self._space
        found = [np.empty((0, len(space.inputs)), np.uint8)]
        places = np.cumsum(space.open, axis=1)
        for call in calls:
            adjacent = np.abs(places - places[space.inputs, call.point][:, None]) == 1
            found.append(space.variants(call.point, space.open & (adjacent | ~space.ordered[:, None])))
        neighbours = np.concatenate(found)
        self._promising.update({point.tobytes(): point for point in self._could_be_best(neighbours)})
        return neighbours

    def _random(self) -> Points:
        """The random generator: untried alternatives, no farther from the start than the best one known.

        Each takes random values for the inputs in a random order, for as long as the distance and the cap allow.
        """
        space, rng = self._space, self._rng
        shape = RANDOM_SAMPLE, len(space.inputs)
        open_values = np.argsort(~space.open, axis=1, kind="stable").astype(np.uint8)
        values = open_values[space.inputs, rng.integers(space.open.sum(axis=1), size=shape)]
        order = rng.permuted(np.broadcast_to(space.inputs, shape), axis=1)

        def running(amounts: NDArray[Any]) -> NDArray[Any]:
            totals = np.empty(shape)
            np.put_along_axis(totals, order, np.take_along_axis(amounts, order, axis=1).cumsum(axis=1), axis=1)
            return totals

        kept = running(space.prices[space.inputs, values]) <= self._history.least_cost * (1 + 1e-12)
        if space.moves.max_changes is not None:
            kept &= running(values != space.start) <= space.moves.max_changes
        return self._history.fresh(np.where(kept, values, space.start))

    def _predict(self, points: Points) -> tuple[Numbers, Numbers]:
        """The mean and the standard deviation over the trees of a forest fitted to every call so far."""
        from sklearn.ensemble import RandomForestRegressor

        calls = self._history.calls
        forest = RandomForestRegressor(self._trees, random_state=int(self._rng.integers(2**32)))
        forest.fit([call.point for call in calls], [self.objective(call) for call in calls])
        rows = points.astype(np.float32)
        predictions = np.array([tree.predict(rows, check_input=False) for tree in forest.estimators_])
        return predictions.mean(axis=0), predictions.std(axis=0)

    def _acquire(self, pool: Points) -> Points:
        """The candidates of highest expected improvement. Ties fall at random."""
        pool = self._rng.permutation(pool)
        gains = expected_improvement(*self._predict(pool), self._best_score())
        return pool[np.argsort(-gains, kind="stable")[: self._batch]]

    def final_check(self) -> Iterator[Points]:
        """Try the promising alternatives that could match the best, where the forest puts them near it."""
        if not self._promising:
            return
        pool = self._could_be_best(self._history.fresh(np.array(list(self._promising.values()))))
        if not len(pool):
            return
        means, _ = self._predict(pool)
        order = np.argsort(-means, kind="stable")
        yield pool[order[means[order] >= JITTER * self._best_score()]]


def expected_improvement(means: Numbers, deviations: Numbers, best: float) -> Numbers:
    """The mean of ``max(0, value - best)`` for normally distributed values."""
    from scipy.special import ndtr

    deviations = np.maximum(deviations, 1e-12)
    z = (means - best) / deviations
    improvement: Numbers = deviations * (z * ndtr(z) + np.exp(-z * z / 2) / math.sqrt(2 * math.pi))
    return improvement
