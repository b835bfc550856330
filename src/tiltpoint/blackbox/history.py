"""Every call so far, and what follows from the calls alone."""

import heapq
import math
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltpoint.blackbox.space import Points, Space, total
from tiltpoint.blackbox.wanted import BoxOutcome

GRADES = 9
"""Outcomes fall into at most this many grades. Grade 0 is the accepted one."""
_PATIENCE = 2_000
"""How many forbidden alternatives in a row the sweep passes over before it gives way."""


class BoxCall(NamedTuple):
    """An alternative and the box's answer."""

    point: Points
    outcome: BoxOutcome
    accepted: bool
    cost: float


class CallHistory:
    """The calls in order, and the cheapest alternatives that have not been tried."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self.calls: list[BoxCall] = []
        self.tried: dict[bytes, BoxCall] = {}
        self.accepted: list[BoxCall] = []
        self.best: BoxCall | None = None
        self.improved_at = 0
        """The number of calls when the least cost last fell."""
        self._sweep = _cheapest_first(space)
        self._swept_to = 0.0
        self._ahead: dict[bytes, float] = {}

    @property
    def least_cost(self) -> float:
        return math.inf if self.best is None else self.best.cost

    def add(self, call: BoxCall) -> None:
        """Take in an answer. One that was not asked for, as from an earlier run, serves and counts like any other."""
        self.calls.append(call)
        self.tried[call.point.tobytes()] = call
        self._ahead.pop(call.point.tobytes(), None)
        if call.accepted:
            self.accepted.append(call)
            if call.cost < self.least_cost:
                self.improved_at = len(self.calls)
            if self.best is None or self._rank(call) < self._rank(self.best):
                self.best = call

    def fresh(self, points: Points) -> Points:
        """Those of ``points`` that keep to the limits and have not been tried, each once."""
        keys = dict.fromkeys(map(bytes, points[self.space.admits(points)]))
        return self._points([key for key in keys if key not in self.tried])

    def cheapest_untried(self, count: int, *, below: float) -> Points:
        """Up to ``count`` alternatives that cost less than ``below``, cheapest first."""
        self._look_ahead(count, below)
        return self._points([key for key, cost in islice(self._ahead.items(), count) if cost < below])

    def has_fewer_untried(self, count: int, *, below: float) -> bool:
        """Whether fewer than ``count`` untried alternatives cost less than ``below``."""
        self._look_ahead(count, below)
        return next(islice(self._ahead.values(), count - 1, None), self._swept_to) >= below

    def lower_bound(self) -> float:
        """No alternative that is allowed and untried costs less. Infinite if there is none."""
        self._look_ahead(1, math.inf)
        return next(iter(self._ahead.values()), self._swept_to)

    def plans(self, count: int | None) -> list[BoxCall]:
        """The ``count`` best plans or, without it, all that tie for the least cost."""
        if count is None:
            return list(takewhile(lambda call: call.cost == self.least_cost, self._plans()))
        return list(islice(self._plans(), count))

    def _plans(self) -> Iterator[BoxCall]:
        """The accepted calls, best first, without those that add changes or steps to an earlier one."""
        kept = self._points([])
        for call in sorted(self.accepted, key=self._rank):
            if not self.space.within(call.point)[self.space.inputs, kept].all(axis=1).any():
                kept = np.vstack([kept, call.point])
                yield call

    def _rank(self, call: BoxCall) -> tuple[float, int, int, bytes]:
        return plan_rank(call.cost, self.space.taken(call.point), call.point)

    def _points(self, keys: list[bytes]) -> Points:
        return np.frombuffer(b"".join(keys), np.uint8).reshape(len(keys), len(self.space.inputs))

    def _look_ahead(self, count: int, below: float) -> None:
        passed = 0
        while len(self._ahead) < count and self._swept_to < below and passed < _PATIENCE:
            self._swept_to, key = next(self._sweep, (math.inf, b""))
            if not key or key in self.tried:
                continue
            if self.space.moves.forbidden and self.space.moves.forbids(self._points([key]).T)[0]:
                passed += 1
            else:
                self._ahead[key], passed = self._swept_to, 0


def plan_rank(cost: float, steps: NDArray[np.int64], point: Points) -> tuple[float, int, int, bytes]:
    """Plans go by their cost, then by their changes, their steps and their values."""
    return cost, int(np.count_nonzero(steps)), int(np.abs(steps).sum()), point.tobytes()


def _cheapest_first(space: Space) -> Iterator[tuple[float, bytes]]:
    """Every combination of open values within the cap on changes, with its cost, cheapest first.

    Each input's moves are sorted by price, and the inputs by their cheapest move. A combination then has
    one predecessor, which costs no more, so a heap meets it exactly once.
    """
    movers: list[list[tuple[float, int, int]]] = []
    for position, others in enumerate(space.open & (space.steps != 0)):
        if values := np.flatnonzero(others).tolist():
            movers.append(sorted((float(space.prices[position, value]), position, value) for value in values))
    movers.sort()
    cap = len(movers) if space.moves.max_changes is None else space.moves.max_changes
    heap: list[tuple[float, int, tuple[tuple[int, int], ...]]] = [(0.0, 0, ())]
    while heap:
        cost, changes, chosen = heapq.heappop(heap)
        point = bytearray(space.start.data)
        for mover, rank in chosen:
            _, position, point[position] = movers[mover][rank]
        yield cost, bytes(point)

        successors = []
        mover, rank = chosen[-1] if chosen else (-1, -1)
        if chosen and rank + 1 < len(movers[mover]):
            successors.append((*chosen[:-1], (mover, rank + 1)))
        if mover + 1 < len(movers) and rank == 0:
            successors.append((*chosen[:-1], (mover + 1, 0)))
        if mover + 1 < len(movers) and changes < cap:
            successors.append((*chosen, (mover + 1, 0)))
        for successor in successors:
            heapq.heappush(heap, (total([movers[m][r][0] for m, r in successor]), len(successor), successor))


def grade(outcomes: list[BoxOutcome | None]) -> NDArray[np.intp]:
    """0 where accepted; else the outcome's turn of first appearance, or its quantile among many numbers."""
    grades = {outcome: grade for grade, outcome in enumerate(dict.fromkeys([None, *outcomes]))}
    if len(grades) <= GRADES or any(isinstance(outcome, str) for outcome in grades):
        return np.array([grades[outcome] for outcome in outcomes]).clip(max=GRADES - 1)
    numbers = np.array(outcomes, float)
    rejected = np.sort(numbers[~np.isnan(numbers)])
    return np.where(np.isnan(numbers), 0, 1 + rejected.searchsorted(numbers) * (GRADES - 1) // len(rejected))
