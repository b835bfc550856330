"""What each of many alternatives can do, and what it weighs."""

import copy
import math
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from tiltpoint.model.alternatives import Alternatives
from tiltpoint.model.rules import VAGUE
from tiltpoint.problem.moves import Mask
from tiltpoint.problem.price_list import STAY, PriceList, Starts, Whole
from tiltpoint.problem.weighing import Numbers

Values = NDArray[np.uint8]
_Number = TypeVar("_Number", bound=np.generic)


def columns(table: NDArray[_Number], rows: Whole) -> NDArray[_Number]:
    """A copy of these columns. To copy them all is several times quicker than to pick them."""
    return table.copy() if np.array_equal(rows, np.arange(table.shape[1])) else table.take(rows, 1)


class Shifting(NamedTuple):
    """What sets of actions do to inputs: the value that they set, or -1, and the steps that follow."""

    values: Whole
    steps: Whole

    def at(self, *index: Whole | int | slice | None) -> "Shifting":
        return Shifting(self.values[index], self.steps[index])

    def applied(self, starts: Whole, last: Whole) -> Whole:
        ends: Whole = np.minimum(np.maximum(np.where(self.values < 0, starts, self.values) + self.steps, 0), last)
        return ends


class Menu:
    """The options and actions of the ``alternatives``. Each input of each row has one of the ``starts``."""

    def __init__(self, price_list: PriceList, alternatives: Alternatives) -> None:
        self.price_list, self.alternatives, self.moves = price_list, alternatives, price_list.moves
        self.kinds: Whole = np.minimum(alternatives.values, price_list.last[:, None].astype(np.uint8)).astype(np.int32)
        """Inputs by rows: places in ``starts``."""
        self.kinds += price_list.first[:, None].astype(np.int32)
        special = {*alternatives.vague, *alternatives.step_costs, *self.moves.per_unit}
        parts = [price_list.plain]
        for position in sorted(special.intersection(price_list.positions)):
            parts.append(self._own_starts(position, sum(len(part.positions) for part in parts)))
        self.starts = Starts._make(map(np.concatenate, zip(*parts, strict=True))) if parts[1:] else parts[0]
        self.counts = np.count_nonzero(self.starts.chances, axis=1)
        """How many values each kind of start may have."""
        self.unknowns = bool(self.counts.max() > 1)
        self._extremes: dict[bool, Values] = {}
        self._doubled = np.zeros(len(self.kinds), bool)
        self.action_costs = self._action_costs()
        """Actions by rows; infinite where one is ruled out."""
        own = None
        if parts[1:]:
            own = self.starts.take(np.arange(len(parts[0].positions), len(self.counts)))
        if alternatives.priced or self.moves.per_unit:
            self._fit()
        else:
            self.weighing, self.table = price_list.weighed(unknowns=self.unknowns)
        if own is not None:
            self.table = np.concatenate([self.table, self.weights(own)])
        """Kinds by options: their weights, where no action has moved the input."""
        self.action_weights = self.weighing.weigh(self.action_costs)

    def __len__(self) -> int:
        return len(self.alternatives)

    def _own_starts(self, position: int, first: int) -> Starts:
        """The kinds that one input has beside the plain ones. They are numbered from ``first``."""
        alternatives, size = self.alternatives, len(self.price_list.values)
        values, none = alternatives.values[position], np.full(len(self), math.nan)
        costs = alternatives.step_costs.get(position, none)
        rated = position in self.moves.per_unit
        numbers = alternatives.numbers.get(position, none) if rated else none
        rows = np.flatnonzero((values == VAGUE) | ~np.isnan(costs) | rated)
        listed, places = alternatives.vague.get(position, ((), values))
        keys = codes = np.where(values[rows] == VAGUE, places[rows] + np.intp(size), values[rows])
        for column in (costs, numbers):
            if column is not none:
                keys = keys * len(rows) + np.unique(column[rows], return_inverse=True)[1]
        _, examples, kinds = np.unique(keys, return_index=True, return_inverse=True)
        self.kinds[position, rows] = first + kinds
        chances, codes = np.zeros((len(examples), size)), codes[examples]
        chances[codes < size, codes[codes < size]] = 1
        for kind in np.flatnonzero(codes >= size).tolist():
            weights = listed[codes[kind] - size] or (1.0,) * len(self.moves.scales[position])
            chances[kind, : len(weights)] = np.divide(weights, sum(weights))
        return Starts(np.full(len(examples), position), chances, costs[rows[examples]], numbers[rows[examples]])

    def _action_costs(self) -> Numbers:
        moves = self.moves
        costs = np.repeat(self.price_list.action_costs[:, None], len(self), axis=1)
        barred = np.zeros(costs.shape, bool)
        for mention, own in self.alternatives.action_costs.items():
            for action in moves.mentioned(mention):
                np.copyto(costs[action], own + moves.actions[action].fixed, where=own < math.inf)
                barred[action] |= own == math.inf
        for number, entry in enumerate(moves.actions):
            for position, values in entry.when.items():
                elsewhere = self.starts.chances[:, : len(values)] @ ~values > 0
                barred[number] |= elsewhere[self.kinds[position]]
        barred[list(moves.withheld)] = True
        costs[barred] = math.inf
        return costs

    def _fit(self) -> None:
        """Weigh so that the rows' own prices fit too, from wherever actions may leave an input."""
        starts, moves = self.starts, self.moves
        own = starts.take(np.flatnonzero((starts.costs < math.inf) | np.isin(starts.positions, list(moves.per_unit))))
        each, shifts, _ = self.from_anywhere(own)
        prices = self.price_list.offers(each, shifts, self.alternatives.thresholds).prices
        prices = np.where(prices < math.inf, prices, 0)
        dearest = np.zeros(len(self.kinds))
        np.maximum.at(dearest, each.positions, prices.max(axis=1))
        actions = abs(np.where(self.action_costs < math.inf, self.action_costs, 0))
        loose = self.unknowns or moves.scenario.one_sided or bool(moves.per_unit) or bool((own.costs == 0).any())
        self.weighing = self.price_list.fit(
            np.concatenate([prices[prices > 0], actions.ravel()]),
            dearest.sum() + actions.max(axis=1, initial=0).sum(),
            loose=loose,
        )
        self.table = self.price_list.offer.weigh(self.weighing)

    def from_anywhere(self, starts: Starts) -> tuple[Starts, Whole, Whole]:
        """Each value that each of ``starts`` may have, shifted to each value where actions may leave it.

        Gives these as known starts, their shifts, and their places in ``starts``.
        """
        values, (kind, start) = self.price_list.values, starts.chances.nonzero()
        positions = starts.positions[kind, None]
        driven = np.isin(positions, list(self.moves.driven)) & (values <= self.price_list.last[positions])
        pair, here = (driven | (values == start[:, None])).nonzero()
        each = starts.take(kind[pair])._replace(chances=np.eye(len(values))[start[pair]])
        return each, np.broadcast_to(here[:, None], each.chances.shape), kind[pair]

    def weights(self, starts: Starts, shifts: Whole | None = None) -> Numbers:
        """Kinds by options."""
        offer = self.price_list.offers(starts, shifts, self.alternatives.thresholds)
        offer.prices[self._doubled[starts.positions]] *= 2
        return offer.weigh(self.weighing)

    def doubling(self, positions: Collection[int], actions: Collection[int]) -> Self:
        """The same menu, in which these inputs and actions cost double. Savings stay as they are."""
        other = copy.copy(self)
        other._doubled = np.zeros_like(self._doubled)
        other._doubled[list(positions)] = True
        other.table = np.where(
            other._doubled[self.starts.positions, None], self.weighing.doubled(self.table), self.table
        )
        other.table[:, STAY] = self.table[:, STAY]
        costs = self.action_costs.copy()
        costs[list(actions)] += np.maximum(costs[list(actions)], 0)
        other.action_weights = self.weighing.weigh(costs)
        return other

    @cached_property
    def worst_first(self) -> Values:
        """Kinds by places: the values that are possible, and then the others."""
        ranks = self.price_list.ranks[self.starts.positions]
        return np.argsort(np.where(self.starts.chances > 0, ranks, VAGUE), kind="stable").astype(np.uint8)

    def extreme(self, rows: Whole, *, high: bool) -> Values:
        """Inputs by ``rows``, with all that is unknown at its worst or, if ``high``, at its best."""
        high &= self.unknowns
        if high not in self._extremes:
            values = self.worst_first[np.arange(len(self.counts)), (self.counts - 1) * high]
            known = self.alternatives.values.max(initial=0) < VAGUE and len(self.price_list.positions) == len(
                self.kinds
            )
            self._extremes[high] = self.alternatives.values if known else values.take(self.kinds)
        return columns(self._extremes[high], rows)

    def shifts(self, actions: Mask) -> Shifting:
        """Inputs by plans, for plans by ``actions``."""
        (sets, targets, strides), taken = self.moves.effects, actions.astype(np.float32).T
        values, most = np.full((len(sets), len(actions)), -1, np.int16), len(self.price_list.values) - 1
        if (positions := np.flatnonzero(sets.any(axis=1))).size:
            setters = sets[positions] @ taken
            values[positions] = targets[positions] @ taken / np.maximum(setters, 1) - (setters == 0)
        return Shifting(values, (strides @ taken).clip(-most, most).astype(np.int16))

    def applied(self, starts: Values, actions: Mask, options: Whole | None = None) -> Values:
        """Inputs by plans, after plans by ``actions`` and plans by inputs of ``options``."""
        ends = starts.copy()
        if actions.any():
            ends = self.shifts(actions).applied(starts, self.price_list.last[:, None].astype(np.int16)).astype(np.uint8)
        if options is not None:
            moved = np.flatnonzero(options != STAY)
            plans = moved // len(ends)
            cells = (moved - plans * len(ends)) * len(options) + plans
            table = self.price_list.ends
            ends.put(cells, table.take(options.take(moved) * np.intp(table.shape[1]) + ends.take(cells)))
        return ends

    def ends(self, shifts: Shifting, positions: Whole, options: Whole) -> Values:
        """For each of some inputs with its shift and its option: where it goes from each value."""
        price_list = self.price_list
        here = shifts.at(slice(None), None).applied(price_list.values, price_list.last[positions, None])
        ends: Values = price_list.ends[options[:, None], here]
        return ends
