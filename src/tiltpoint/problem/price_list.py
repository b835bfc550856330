"""What can be done to each input, and at what price.

A plan first applies its actions, which *shift* some inputs. Each input then has *options*, three for each value: to
go there ``EXACTLY``, to go ``UP`` to it only from the values before it, or ``DOWN`` only from those after it. The
last two are for unknown inputs. The option in the last place is to ``STAY``.
"""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError
from tiltpoint.base.settings import setting
from tiltpoint.model.thresholds import Thresholds
from tiltpoint.problem.moves import Mask, Moves
from tiltpoint.problem.weighing import Numbers, Weighing

Whole = NDArray[np.integer[Any]]

STAY = -1
WAYS = EXACTLY, UP, DOWN = range(3)
_DECIMALS = 4
"""Of a price that comes from a price per unit."""


def option_of(value: int, way: int = EXACTLY) -> int:
    return value * len(WAYS) + way


class Starts(NamedTuple):
    """Some kinds of start, each of one input."""

    positions: Whole
    chances: Numbers
    """Kinds by values: how likely the input is to have each today."""
    costs: Numbers
    """The alternative's own cost for a step or a unit, or NaN."""
    numbers: Numbers
    """The number that the value was read from, or NaN."""

    def take(self, kinds: Whole) -> "Starts":
        return Starts._make(part.take(kinds, 0) for part in self)


class Offer(NamedTuple):
    """Kinds of start by options."""

    prices: Numbers
    """The dearest that the move can be; infinite where it is ruled out."""
    overshoot: Numbers

    def weigh(self, weighing: Weighing) -> Numbers:
        weights = weighing.weigh(self.prices, self.overshoot)
        weights[:, STAY] = self.prices[:, STAY]
        return weights


class PriceList:
    """The options of the inputs at ``positions``. All other inputs have one value, and stay.

    The *plain* kinds of start are the known values, without terms of one's own. They go input by input.
    """

    def __init__(self, moves: Moves, positions: Sequence[int]) -> None:
        self.moves, self.positions = moves, positions
        sizes = np.ones(len(moves.scales), np.intp)
        sizes[list(positions)] = [len(moves.scales[position]) for position in positions]
        self.first, self.last = np.cumsum(sizes) - sizes, sizes - 1
        """Each input's first plain kind, and its last value."""
        self.values = np.arange(sizes.max())
        self.width = len(WAYS) * len(self.values) + 1
        self._value, self._way = np.divmod(np.arange(self.width), len(WAYS))
        self._way[STAY] = STAY
        least = np.where((self._way == EXACTLY) | (self._way == UP), self._value, 0)
        most = np.where((self._way == EXACTLY) | (self._way == DOWN), self._value, self.values[-1])
        self.ends = np.clip(self.values, least[:, None], most[:, None]).astype(np.uint8)
        """Options by values: where each takes the input."""
        self.ordered = np.array([scale.ordered for scale in moves.scales])
        self._prices = self._stacked({p: moves.prices[p] for p in positions}, math.inf)
        self._permitted = self._stacked({p: moves.permitted[p] for p in positions}, False)
        self._permitted[self.first, 0] = True
        owners = np.repeat(np.arange(len(sizes)), sizes)
        none = np.full(len(owners), math.nan)
        self.plain = Starts(owners, np.eye(len(self.values))[np.arange(len(owners)) - self.first[owners]], none, none)
        self.offer = self.offers(self.plain)
        self.action_costs = np.array([action.cost for action in moves.actions], float)
        self._weighings: dict[bool, tuple[Weighing, Numbers]] = {}
        self.weighing, self.table = self.weighed(unknowns=False)

    def _stacked(self, tables: Mapping[int, NDArray[Any]], padding: float) -> NDArray[Any]:
        stack = np.full((self.first[-1] + self.last[-1] + 1, len(self.values)), padding)
        for position, table in tables.items():
            stack[self.first[position] :][: len(table), : len(table)] = table
        return stack

    @cached_property
    def _unit_prices(self) -> Numbers:
        return self._stacked({position: self.moves.priced(position, 1) for position in self.positions}, math.inf)

    @cached_property
    def ranks(self) -> Whole:
        """Inputs by values, from 0 for the worst."""
        ranks = np.zeros((len(self.first), len(self.values)), np.intp)
        for position in self.positions:
            ranks[position, : self.last[position] + 1] = self.moves.scales[position].ranks
        return ranks

    def weighed(self, *, unknowns: bool) -> tuple[Weighing, Numbers]:
        """The weighing for the scenario's own prices, and the weights of the plain kinds' options."""
        if unknowns not in self._weighings:
            weighing = self.fit(np.zeros(0), 0, loose=unknowns)
            self._weighings[unknowns] = weighing, self.offer.weigh(weighing)
        return self._weighings[unknowns]

    def fit(self, prices: Numbers, dearest: float, *, loose: bool) -> Weighing:
        """A weighing that also fits ``prices``, which add at most ``dearest``. If ``loose``, any move may overshoot."""
        actions = abs(self.action_costs[self.action_costs < math.inf])
        listed = np.where(self._prices < math.inf, self._prices, 0)
        listed[np.isin(self.plain.positions, list(self.moves.per_unit))] = 0
        dearest += actions.sum() + np.maximum.reduceat(listed.max(axis=1), self.first).sum()
        overshoot = self.last if loose else np.maximum.reduceat(self.offer.overshoot.max(axis=1), self.first)
        changes = len(self.positions) + len(self.action_costs)
        with self.moves.scenario.at("cost"):
            return Weighing.fit(
                np.concatenate([actions, prices, listed.ravel()]), dearest, changes, int(overshoot.sum())
            )

    def offers(
        self, kinds: Starts, shifts: Whole | None = None, thresholds: Mapping[int, Thresholds] | None = None
    ) -> Offer:
        """``shifts`` says, by kinds and values, where actions have put the input.

        ``thresholds`` are the user's own. Without even an empty set of them, no move has a price per unit.
        """
        kind, start = kinds.chances.nonzero()
        here = start if shifts is None else shifts[kind, start]
        positions, own = kinds.positions[kind], kinds.costs[kind]
        origin, first = self.values == here[:, None], self.first[positions]
        prices = self._prices[first + here]
        if (priced := np.flatnonzero(own < math.inf)).size:
            unit = self._unit_prices[(first + here)[priced]]
            prices[priced] = np.multiply(unit, own[priced, None], out=unit, where=unit < math.inf)
        for position in self.moves.per_unit:
            pairs = np.flatnonzero(positions == position)
            numbers = np.where(here == start, kinds.numbers[kind], math.nan)[pairs]
            prices[pairs] = self._per_unit(position, prices[pairs], here[pairs], numbers, thresholds)
        fine = self._permitted[first + start] & self._permitted[first + here]
        fine &= (own != math.inf)[:, None] | (origin & (here == start)[:, None])
        direct = np.where(fine, np.where(origin, 0, prices), math.inf)
        dearest = np.take_along_axis(direct, self.ends.T[here], 1)
        overshoot = np.zeros((len(kind), self.width))
        overshoot[:, EXACTLY : STAY : len(WAYS)] = self._no_dearer(prices, here) * self.ordered[positions, None]
        low = high = here[:, None]
        ordered, value, way = self.ordered[kinds.positions, None], self._value, self._way
        if len(kind) > len(kinds.positions):
            begins = np.flatnonzero(np.diff(kind, prepend=-1))
            dearest = np.maximum.reduceat(dearest, begins)
            low, high = np.minimum.reduceat(low, begins), np.maximum.reduceat(high, begins)
            reach = np.maximum(value - low, 0) * (way != DOWN) + np.maximum(high - value, 0) * (way != UP)
            overshoot = np.where(low < high, (reach - 1) * ordered, overshoot[begins])
        between = ordered & (low < value) & (value < high)
        exists = np.where(way == EXACTLY, (low < high) | (value != low), between | (way == STAY))
        return Offer(np.where(exists, dearest, math.inf), overshoot)

    def _no_dearer(self, prices: Numbers, here: Whole) -> Whole:
        """For each move, how many of its steps after the first do not raise its price."""
        counts = np.zeros(prices.shape, np.intp)
        steps = self.values - here[:, None]
        for way in (1, -1):
            ahead, far = prices[:, ::way], (steps * way)[:, ::way]
            flat = (ahead[:, 1:] <= ahead[:, :-1]) & (ahead[:, 1:] < math.inf) & (far[:, 1:] > 1)
            counts[:, ::way][:, 1:] += flat.cumsum(axis=1)
        return counts

    def _per_unit(
        self, position: int, rates: Numbers, here: Whole, numbers: Numbers, own: Mapping[int, Thresholds] | None
    ) -> Numbers:
        """Where the number is not known, it is taken to be the dearest that gives the value."""
        if own is None or not len(here):
            return np.full(rates.shape, math.inf)
        thresholds = own.get(position, self.moves.scales[position].thresholds)
        if thresholds is None:
            with self.moves.scenario.at("per_unit", f'"{self.moves.names[position]}"'):
                raise InputError(f"It is no number. Give it thresholds with {setting('mapping')}, or a cost per step.")
        edges = np.array([-math.inf, *(cut.at for cut in thresholds.cuts), math.inf])
        held = np.array(thresholds.values) == self.values[:, None]

        def distances(points: Numbers) -> Numbers:
            """Points by values: how far the nearest band is."""
            apart = np.fmax(np.fmax(edges[:-1] - points[:, None], points[:, None] - edges[1:]), 0)
            nearest: Numbers = np.where(held, apart[:, None], math.inf).min(axis=2)
            return nearest

        # The dearest number is at an end of its band, or halfway between two bands of the new value.
        halfway = [(edges[one + 1] + edges[other]) / 2 for own in held for one, other in pairwise(own.nonzero()[0])]
        with np.errstate(invalid="ignore"):
            marks = distances(np.concatenate([edges, halfway]))
            dearest = np.array([marks[own].max(axis=0, initial=0) for own in marks.T == 0])
            dearest[~held.any(axis=1)] = math.inf
            distance = np.where(np.isnan(numbers)[:, None], dearest[here], distances(numbers))
            return np.where(rates > 0, np.where(rates < math.inf, (rates * distance).round(_DECIMALS), rates), 0)

    def containing(self, position: int, starts: Sequence[int], option: int) -> Mask:
        """The moves that, from each of ``starts``, pass through or end where ``option`` does."""
        near, far = self.ends[option, starts].astype(np.intp), self.ends[:, starts]
        passing = (near - starts) * (far - near) >= 0 if self.ordered[position] else far == near
        mask = np.asarray(passing.all(axis=1))
        mask[STAY] = False
        return mask
