"""The plans that the limits allow, and what each costs."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError
from tiltpoint.model.alternatives import Alternative
from tiltpoint.problem.moves import Change, Mask, Moves, Prices
from tiltpoint.problem.options import Choice, Options
from tiltpoint.problem.price_list import STAY, WAYS, option_of

Points = NDArray[np.uint8]
"""Plans by inputs, as value indices. A single point is one such row."""
Numbers = NDArray[np.float64]
Cells = NDArray[np.float64]
"""Places on the inputs' axes, which are the same for all the rows of a table. A number may lie between two."""
_Input = tuple[int, Prices, NDArray[np.intp], NDArray[Any]]
"""An input's value at the start, and each value's price, steps and cell."""

MAX_CASES = 1000
_MOST_OPTIONS = 256


def total(prices: Sequence[float]) -> float:
    """The sum, rounded so that 0.1 + 0.2 ties with 0.3."""
    return float(f"{math.fsum(prices):.15g}")


class Space:
    """The direct moves from ``origin``. The tables are inputs by values, padded to the longest scale.

    ``cells`` says where each value lies on its input's axis; by default, at its index.
    """

    def __init__(
        self, moves: Moves, origin: Alternative, *, downward: bool = False, cells: Sequence[Sequence[float]] = ()
    ) -> None:
        self.moves, self.origin = moves, origin
        for mention in origin.action_costs:
            moves.mentioned(mention)
        self.valid: Callable[[Points], Mask] | None = None
        """The user's own rules across inputs."""
        self.cases = [tuple(origin.values)]
        """Each way that the inputs may be today."""
        start, prices, steps, places = zip(*self._rows(downward, cells), strict=True)
        self.start: Points = np.array(start, np.uint8)
        self.inputs = np.arange(len(start))
        self.ordered: Mask = np.ones(len(start), bool)
        self.ordered[: len(moves.scales)] = [scale.ordered for scale in moves.scales]
        filled = np.arange(max(map(len, prices))) < np.array([len(row) for row in prices])[:, None]
        self.prices: Prices = np.full(filled.shape, math.inf)
        self.steps = np.zeros(filled.shape, np.int64)
        """How far each value lies in the wanted direction. Any change on an unordered scale counts 1."""
        self.cells: Cells = np.zeros(filled.shape)
        self.prices[filled], self.steps[filled], self.cells[filled] = map(np.concatenate, (prices, steps, places))
        self.open: Mask = np.isfinite(self.prices)
        """The values that an input may take, the present one included."""
        self.floor = float(self.prices.min(axis=1).sum())
        """No plan costs less."""

    def _rows(self, downward: bool, cells: Sequence[Sequence[float]]) -> list[_Input]:
        return [self._row(position, downward, cells) for position in range(len(self.moves.scales))]

    def _row(self, position: int, downward: bool, cells: Sequence[Sequence[float]]) -> _Input:
        moves, value = self.moves, self.origin.values[position]
        sign = -1 if downward and moves.scales[position].ordered else 1
        prices = moves.direct(position, self.origin.step_costs.get(position))[value]
        places = np.array(cells[position]) if cells else np.arange(len(prices))
        return value, prices, sign * moves.gains[position][value], places

    @property
    def additive(self) -> bool:
        """Whether every point within the cap on changes is allowed, and costs the sum of its ``prices``."""
        return not self.moves.forbidden and self.valid is None

    @property
    def plain(self) -> bool:
        """Whether every point of open values is allowed."""
        return self.additive and self.moves.max_changes is None

    def cost(self, point: Points) -> float:
        return total(self.prices[self.inputs, point].tolist())

    def sums(self, points: Points) -> Numbers:
        """The sums of their ``prices``, unrounded."""
        return np.asarray(self.prices[self.inputs, points].sum(axis=-1))

    def ends(self, points: Points, case: int) -> Points:
        """Points by inputs: the values that the inputs then have, in one of the ``cases``."""
        return points

    def changes(self, point: Points) -> dict[int, Change]:
        """What ``point`` does to each input that it touches, in the names of the scales."""
        return {p: self.moves.change(self.origin, p, [int(point[p])]) for p in self.moved(point)}

    def actions(self, point: Points) -> tuple[str, ...]:
        return tuple(action.name for action, on in zip(self.moves.actions, point[len(self.moves.names) :]) if on)  # noqa: B905

    def moved(self, point: Points) -> list[int]:
        """The inputs in which ``point`` differs from the start."""
        positions: list[int] = (point != self.start).nonzero()[0].tolist()
        return positions

    def admits(self, points: Points) -> Mask:
        """Which of ``points`` keep to every limit."""
        fine: Mask = np.asarray(self.open[self.inputs, points].all(axis=1))
        fine[fine] = self._keep_to_limits(points[fine])
        if self.valid is not None:
            fine[fine] = self.valid(points[fine])
        return fine

    def _keep_to_limits(self, points: Points) -> Mask:
        return self.moves.admits(self.origin.values, points.T)

    def taken(self, points: Points) -> NDArray[np.int64]:
        """The signed steps of each input."""
        return self.steps[self.inputs, points]

    def cells_of(self, points: Points) -> Cells:
        return self.cells[self.inputs, points]

    def favourites(self, appeal: Numbers) -> Points:
        """For each table of ``appeal`` in a stack, a point that gives the inputs their most appealing open values.

        Where that breaks a limit, the moves that gain least are taken back, which may not be enough.
        """
        appeal = np.where(self.open, appeal, -math.inf)
        if self.plain:
            return np.asarray(appeal.argmax(axis=2), np.uint8)
        gains = appeal.max(axis=2) - appeal[:, self.inputs, self.start]
        points = np.where(gains > 0, appeal.argmax(axis=2), self.start).astype(np.uint8)
        if self.moves.max_changes is not None:
            points = np.where((-gains).argsort(axis=1).argsort(axis=1) < self.moves.max_changes, points, self.start)
        self._repair(points, gains)
        return points

    def _repair(self, points: Points, gains: Numbers) -> None:
        for combination in self.moves.forbidden:
            positions = np.array(list(combination))
            hit = np.logical_and.reduce([mask[points[:, position]] for position, mask in combination.items()])
            weakest = positions[np.where(points != self.start, gains, math.inf)[:, positions].argmin(axis=1)]
            points[hit, weakest[hit]] = self.start[weakest[hit]]

    def nearest(self, cells: Cells) -> Points:
        """For each row of ``cells``, the point whose open values lie nearest to them."""
        marks = cells.round().astype(np.intp)
        apart = np.abs(self.cells[:, None] - np.arange(marks.max(initial=0) + 1)[:, None])
        # Where all are as far, as they are between categories, the input stays.
        apart = np.where(self.ordered[:, None, None], apart, apart > 0) * 1000 + np.abs(self.steps)[:, None]
        return np.asarray(np.where(self.open[:, None], apart, math.inf).argmin(axis=2)[self.inputs, marks], np.uint8)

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


class OptionSpace(Space):
    """The plans of ``reach``, where there are actions, unknown inputs or prices per unit of a model's inputs.

    A point picks one of each input's ``options``, and then has 0 or 1 for each action. As actions change what a move
    costs, ``prices`` only bound a cost from below.
    """

    def __init__(
        self, options: Options, origin: Alternative, *, downward: bool = False, cells: Sequence[Sequence[float]] = ()
    ) -> None:
        self._options = options
        self._picks: list[list[int]] = []
        self._weights: dict[bytes, float] = {}
        super().__init__(options.price_list.moves, origin, downward=downward, cells=cells)
        possible = [options.shifted(position, None) for position in range(len(self.moves.scales))]
        if (count := math.prod(map(len, possible))) > MAX_CASES:
            raise InputError(
                f"The unknown inputs can turn out in {count:,} ways, and the box must be asked about each. "
                f"Give more of the values, so that there are {MAX_CASES:,} at most."
            )
        # The worst case comes first, as it is the likeliest to reject a plan.
        ranked = zip(possible, self.moves.scales, strict=True)
        self.cases = list(product(*(sorted(own, key=s.ranks.__getitem__, reverse=downward) for own, s in ranked)))

    def _rows(self, downward: bool, cells: Sequence[Sequence[float]]) -> list[_Input]:
        rows, flag = super()._rows(downward, cells), np.arange(2)
        prices = self._options.menu.action_costs[:, 0].tolist()
        return [*rows, *((0, np.array([0, price]), flag, flag) for price in prices)]

    def _row(self, position: int, downward: bool, cells: Sequence[Sequence[float]]) -> _Input:
        options, scale = self._options, self.moves.scales[position]
        today, size = options.shifted(position, None), len(scale)
        shifts = [(value,) * size for value in range(size)] if position in self.moves.driven else []
        weights = np.min([options.row(position, shift) for shift in (None, *shifts)], axis=0)
        if shifts and len(today) > 1:
            # Steps keep the possible values apart, which opens options that no single value has.
            moving = bool((weights[:STAY] < math.inf).any())
            weights = np.where(np.arange(len(weights)) < option_of(size), 0 if moving else math.inf, math.inf)
        weights[STAY] = 0
        places = np.array(cells[position]) if cells else np.arange(size)
        if len(today) == 1 and not shifts:
            picks = [STAY if value == today[0] else option_of(value) for value in range(size)]
            start, steps = today[0], (-1 if downward and scale.ordered else 1) * self.moves.gains[position][today[0]]
        else:
            picks = [STAY, *sorted(np.flatnonzero(weights[:STAY] < math.inf).tolist(), key=weights.__getitem__)]
            worst = (max if downward else min)(today, key=scale.ranks.__getitem__)
            start, steps = 0, np.arange(len(picks))
            places = places[[worst, *(pick // len(WAYS) for pick in picks[1:])]]
        if len(picks) > _MOST_OPTIONS:
            raise InputError(f'"{self.moves.names[position]}" is unknown, and has too many values. Take wider steps.')
        self._picks.append(picks)
        prices = [options.weighing.cost(weight) if weight < math.inf else weight for weight in weights[picks].tolist()]
        return start, np.array(prices, float), steps, places

    @property
    def additive(self) -> bool:
        return False

    def cost(self, point: Points) -> float:
        weight = self._weight(point)
        return self._options.weighing.cost(weight) if weight < math.inf else weight

    def ends(self, points: Points, case: int) -> Points:
        ends = [self._choice(point).applied(self.cases[case]) for point in points]
        return np.array(ends, np.uint8).reshape(len(points), len(self._picks))

    def changes(self, point: Points) -> dict[int, Change]:
        choice = self._choice(point)
        return {
            position: choice.change(self.moves, self.origin, position)
            for position in choice.touched
            if position in choice.moves
            or any(choice.end(position, value) != value for value in self._options.shifted(position, None))
        }

    def _keep_to_limits(self, points: Points) -> Mask:
        return np.array([self._weight(point) < math.inf for point in points], bool)

    def _repair(self, points: Points, gains: Numbers) -> None:
        """Take the most appealing actions first, each with what it needs, for as long as they go together."""
        first, moves = len(self._picks), self.moves
        for point, gain in zip(points, gains[:, first:], strict=True):
            wanted = [action for action in np.argsort(-gain).tolist() if point[first + action]]
            taken = np.zeros(len(moves.actions), bool)
            for action in wanted:
                if not (moves.clashes[action] & taken).any() and self._on_offer[action]:
                    taken |= moves.needs[action]
            point[first:] = taken

    @cached_property
    def _on_offer(self) -> Mask:
        """The actions that break no limit when taken with just what they need."""
        first = len(self._picks)
        points = np.tile(self.start, (len(self.moves.actions), 1))
        points[:, first:] = self.moves.needs
        return self._keep_to_limits(points) | (self._weight(self.start) == math.inf)

    def _weight(self, point: Points) -> float:
        if (key := point.tobytes()) not in self._weights:
            actions = point[len(self._picks) :].nonzero()[0].tolist()
            fine = not actions or self.moves.compatible(actions)
            self._weights[key] = self._options.weight(self._choice(point)) if fine else math.inf
        return self._weights[key]

    def _choice(self, point: Points) -> Choice:
        first, moved = len(self._picks), self.moved(point)
        actions = tuple(position - first for position in moved if position >= first)
        direct = {position: self._picks[position][point[position]] for position in moved if position < first}
        return Choice(actions, self.moves.shifts(actions) or {}, direct)
