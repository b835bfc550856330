"""Every call so far, and what follows from the calls alone."""

import heapq
import math
from collections.abc import Iterator, Mapping
from itertools import groupby, islice, takewhile
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltpoint.blackbox.space import Points, Space, total
from tiltpoint.blackbox.wanted import BoxOutcome

_PATIENCE, _GLANCE = 1000, 50
"""How many forbidden plans in a row the sweep passes over before it gives way: to find some, and for a bound."""


class BoxCall(NamedTuple):
    """A plan and the box's answer: in the case that rejected it, if inputs are unknown."""

    point: Points
    outcome: BoxOutcome
    accepted: bool
    cost: float
    lead: float = math.nan
    """How far a classifier's wanted classes are ahead, in log-odds."""
    numbers: Mapping[int, float] = {}
    """The inputs that stop short of the point's values, at these numbers between those of their grids."""
    sure: bool = True
    """Whether it was tried in every case. One that is too dear to be listed is tried only in the hardest."""


class CallHistory:
    """The calls in order, and the cheapest alternatives that have not been tried."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self.calls: list[BoxCall] = []
        self.tried: dict[bytes, BoxCall] = {}
        self.accepted: list[BoxCall] = []
        self.best: BoxCall | None = None
        self.refined: list[BoxCall] = []
        """The calls with ``numbers``. They take no part in a proof, and so are in none of the above."""
        self.spent = 0
        """How many alternatives the box was asked about. With unknown inputs, a plan may take several."""
        self.improved_at = 0
        """The number of ``calls`` when the least cost last fell."""
        self.found: list[tuple[int, float]] = []
        """For each plan: how many calls had been spent, and its cost."""
        self._sweep = _cheapest_first(space) if space.additive else _allowed(space, _cheapest_first(space))
        self._swept_to = -math.inf
        self._ahead: dict[bytes, float] = {}

    @property
    def least_cost(self) -> float:
        return math.inf if self.best is None else self.best.cost

    @property
    def leader(self) -> Points:
        """The best plan or, while there is none, the start."""
        return self.space.start if self.best is None else self.best.point

    def add(self, call: BoxCall) -> None:
        """Take in an answer. One that was not asked for, as from an earlier run, serves and counts like any other."""
        if call.accepted and call.sure:
            self.found.append((self.spent, call.cost))
        if call.numbers:
            self.refined.append(call)
            return
        self.calls.append(call)
        self.tried[call.point.tobytes()] = call
        self._ahead.pop(call.point.tobytes(), None)
        if call.accepted and call.sure:
            self.accepted.append(call)
            if call.cost < self.least_cost:
                self.improved_at = len(self.calls)
            if self.best is None or self.rank(call) < self.rank(self.best):
                self.best = call

    def fresh(self, points: Points) -> Points:
        """Those of ``points`` that keep to the limits and have not been tried, each once."""
        points = self._points([key for key in dict.fromkeys(map(bytes, points)) if key not in self.tried])
        return points[self.space.admits(points)]

    def cheapest_untried(self, count: int, *, below: float) -> Points:
        """Up to ``count`` alternatives that cost less than ``below``, cheapest first."""
        self._look_ahead(count, below)
        return self._points([key for key, cost in islice(self._ahead.items(), count) if cost < below])

    def has_fewer_untried(self, count: int, *, below: float) -> bool:
        """Whether fewer than ``count`` untried alternatives cost less than ``below``."""
        # Single moves are quicker to count than the sweep is to run.
        if self.space.plain and (self.space.prices < below).sum() >= count + len(self.tried) + len(self.space.inputs):
            return False
        self._look_ahead(count, below)
        return next(islice(self._ahead.values(), count - 1, None), self._swept_to) >= below

    def lower_bound(self) -> float:
        """No alternative that is allowed and untried costs less. Infinite if there is none."""
        self._look_ahead(1, math.inf, _GLANCE)
        return next(iter(self._ahead.values()), self._swept_to)

    def plans(self, count: int | None) -> list[BoxCall]:
        """The ``count`` best plans or, without it, all that tie for the least cost."""
        if count is None:
            return list(takewhile(lambda call: call.cost == self.least_cost, self._plans()))
        return list(islice(self._plans(), count))

    def bar(self, count: int | None) -> float:
        """The cost that a plan must beat to change the list of ``plans``."""
        if count is None:
            return self.least_cost
        listed = self.plans(count)
        return listed[-1].cost if len(listed) == count else math.inf

    def _plans(self) -> Iterator[BoxCall]:
        """The accepted calls, best first, without those that add changes or steps to an earlier one."""
        kept = self._points([])
        ties = groupby(sorted(self.accepted, key=attrgetter("cost")), attrgetter("cost"))
        for call in (call for _, calls in ties for call in sorted(calls, key=self.rank)):
            if not self.space.within(call.point)[self.space.inputs, kept].all(axis=1).any():
                kept = np.vstack([kept, call.point])
                yield call

    def rank(self, call: BoxCall) -> tuple[float, int, int, bytes]:
        return plan_rank(call.cost, self.space.taken(call.point), call.point)

    def _points(self, keys: list[bytes]) -> Points:
        return np.frombuffer(b"".join(keys), np.uint8).reshape(len(keys), len(self.space.inputs))

    def _look_ahead(self, count: int, below: float, patience: int = _PATIENCE) -> None:
        passed = 0
        while len(self._ahead) < count and self._swept_to < below and passed < patience:
            self._swept_to, key = next(self._sweep, (math.inf, b""))
            if not key:
                passed += 1
            elif key not in self.tried:
                self._ahead[key], passed = self._swept_to, 0


def plan_rank(cost: float, steps: NDArray[np.int64], point: Points) -> tuple[float, int, int, bytes]:
    """Plans go by their cost, then by their changes, their steps and their values."""
    return cost, int(np.count_nonzero(steps)), int(np.abs(steps).sum()), point.tobytes()


def _cheapest_first(space: Space) -> Iterator[tuple[float, bytes]]:
    """Every combination of open values within the cap on changes, with its cost, cheapest first.

    Each input's moves are sorted by price, and the inputs by their cheapest move. A combination then has
    one predecessor, which costs no more, so a heap meets it exactly once.
    """
    # The cheapest point takes every saving, and to do without one then has a price.
    least = space.prices.min(axis=1)
    first, savings = np.where(least < 0, space.prices.argmin(axis=1), space.start).astype(np.uint8), least[least < 0]
    movers: list[list[tuple[float, int, int]]] = []
    for position, prices in enumerate((space.prices - least[:, None]).tolist()):
        prices[first[position]] = math.inf
        if moves := sorted((price, position, value) for value, price in enumerate(prices) if price < math.inf):
            movers.append(moves)
    movers.sort()
    cap = len(movers) if space.moves.max_changes is None else space.moves.max_changes + len(savings)
    base = savings.tolist()
    heap: list[tuple[float, int, tuple[tuple[int, int], ...]]] = [(total(base), 0, ())]
    while heap:
        cost, changes, chosen = heapq.heappop(heap)
        point = bytearray(first.data)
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
            cost = total(base + [movers[m][r][0] for m, r in successor])
            heapq.heappush(heap, (cost, len(successor), successor))


def _allowed(space: Space, sweep: Iterator[tuple[float, bytes]]) -> Iterator[tuple[float, bytes]]:
    """The points of the ``sweep`` that keep to the limits, by their true costs. An empty one only raises the bound."""
    waiting: list[tuple[float, bytes]] = []
    while some := list(islice(sweep, _GLANCE)):
        points = np.array([np.frombuffer(key, np.uint8) for _, key in some])
        for (bound, key), point, allowed in zip(some, points, space.admits(points), strict=True):
            if allowed:
                heapq.heappush(waiting, (space.cost(point), key))
            if not waiting or waiting[0][0] > bound:
                yield bound, b""
            while waiting and waiting[0][0] <= bound:
                yield heapq.heappop(waiting)
    yield from sorted(waiting)
