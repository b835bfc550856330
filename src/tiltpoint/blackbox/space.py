"""The alternatives that the limits allow, and what each costs."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tiltpoint.model.alternatives import Alternative
from tiltpoint.problem.moves import Mask, Moves, Prices

Points = NDArray[np.uint8]
"""Alternatives by inputs, as value indices. A single point is one such row."""
Numbers = NDArray[np.float64]


def total(prices: Sequence[float]) -> float:
    """The sum, rounded so that 0.1 + 0.2 ties with 0.3."""
    return float(f"{math.fsum(prices):.15g}")


class Space:
    """The direct moves from ``origin``. The tables are inputs by values, padded to the longest scale."""

    def __init__(self, moves: Moves, origin: Alternative, *, downward: bool = False) -> None:
        self.moves, self.origin = moves, origin
        for mention in origin.action_costs:
            moves.mentioned(mention)
        start = origin.values
        self.start: Points = np.array(start, np.uint8)
        self.inputs = np.arange(len(start))
        self.ordered: Mask = np.array([scale.ordered for scale in moves.scales])
        self.prices: Prices = np.full((len(start), max(map(len, moves.scales))), math.inf)
        self.steps = np.zeros(self.prices.shape, np.int64)
        """How far each value lies in the wanted direction. Any change on an unordered scale counts 1."""
        for position, value in enumerate(start):
            size = len(moves.scales[position])
            self.prices[position, :size] = moves.direct(position, origin.step_costs.get(position))[value]
            sign = -1 if downward and self.ordered[position] else 1
            self.steps[position, :size] = sign * moves.gains[position][value]
        self.open: Mask = np.isfinite(self.prices)
        """The values that an input may take, the present one included."""

    def cost(self, point: Points) -> float:
        return total(self.prices[self.inputs, point].tolist())

    def moved(self, point: Points) -> list[int]:
        """The inputs in which ``point`` differs from the start."""
        positions: list[int] = (point != self.start).nonzero()[0].tolist()
        return positions

    def admits(self, points: Points) -> Mask:
        """Which of ``points`` keep to every limit."""
        fine: Mask = self.open[self.inputs, points].all(axis=1) & self.moves.admits(self.origin.values, points.T)
        return fine

    def taken(self, points: Points) -> NDArray[np.int64]:
        """The signed steps of each input."""
        return self.steps[self.inputs, points]

    def favourites(self, appeal: Numbers) -> Points:
        """For each table of ``appeal`` in a stack, a point that gives the inputs their most appealing open values.

        Where that breaks a limit, the moves that gain least are taken back, which may not be enough.
        """
        appeal = np.where(self.open, appeal, -math.inf)
        gains = appeal.max(axis=2) - appeal[:, self.inputs, self.start]
        points = np.where(gains > 0, appeal.argmax(axis=2), self.start).astype(np.uint8)
        if self.moves.max_changes is not None:
            points = np.where((-gains).argsort(axis=1).argsort(axis=1) < self.moves.max_changes, points, self.start)
        for combination in self.moves.forbidden:
            positions = np.array(list(combination))
            hit = np.logical_and.reduce([mask[points[:, position]] for position, mask in combination.items()])
            weakest = positions[np.where(points != self.start, gains, math.inf)[:, positions].argmin(axis=1)]
            points[hit, weakest[hit]] = self.start[weakest[hit]]
        return points

    def shortenings(self, point: Points) -> Points:
        """``point`` with one change dropped or cut short, in each way."""
        return self.variants(point, self.within(point))

    def within(self, point: Points) -> Mask:
        """The open values on the way from the start to ``point``, both included."""
        reach = self.taken(point)[:, None]
        nearer = (self.steps * reach >= 0) & (np.abs(self.steps) < np.abs(reach))
        nearer[self.inputs, point] = True
        return self.open & nearer

    def variants(self, point: Points, values: Mask) -> Points:
        """``point`` with one input set to another of ``values``, in each way."""
        positions, ends = np.nonzero(values & (np.arange(values.shape[1]) != point[:, None]))
        points = np.tile(point, (len(ends), 1))
        points[np.arange(len(ends)), positions] = ends
        return points
