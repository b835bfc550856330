"""One alternative's options, the plans that choose among them, and patterns that rule plans out."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from tiltpoint.model.alternatives import Alternative
from tiltpoint.model.rules import VAGUE
from tiltpoint.problem.moves import Mask, Shift
from tiltpoint.problem.price_list import STAY, ActionSets, InputPrices, PriceList
from tiltpoint.problem.weighing import Numbers


class Choice(NamedTuple):
    """A plan in numbers: its actions, what they do, and the direct moves that follow, by position."""

    actions: tuple[int, ...] = ()
    shifts: Mapping[int, Shift] = {}
    moves: Mapping[int, int] = {}

    @property
    def size(self) -> int:
        """The number of changes: an action counts as one."""
        return len(self.actions) + len(self.moves)

    @property
    def touched(self) -> list[int]:
        return sorted(self.shifts.keys() | self.moves.keys())

    def end(self, position: int, start: int) -> int:
        """Where an input goes from ``start``."""
        if position in self.moves:
            return self.moves[position]
        return self.shifts[position][start] if position in self.shifts else start

    def applied(self, inputs: Sequence[int]) -> list[int]:
        """The inputs' values afterwards. One that is unknown stays so, unless it is moved directly."""
        ends = list(inputs)
        for position, shift in self.shifts.items():
            if ends[position] != VAGUE:
                ends[position] = shift[ends[position]]
        for position, value in self.moves.items():
            ends[position] = value
        return ends


class Pattern(NamedTuple):
    """The plans that have all of ``actions`` and, for each input in ``masks``, one of the options that it marks."""

    actions: Collection[int]
    masks: Mapping[int, Callable[[Shift | None], Mask]]


class Options:
    """The weights of what can be done to ``start``. Inputs and actions used by ``stale`` plans cost double."""

    def __init__(self, price_list: PriceList, start: Alternative, stale: Sequence[Choice] = ()) -> None:
        for mention in start.action_costs:
            price_list.moves.mentioned(mention)
        if start.step_costs:
            price_list = price_list.with_costs(
                {position: np.array([cost]) for position, cost in start.step_costs.items()}
            )
        self.price_list, self.start, self.weighing = price_list, start, price_list.weighing
        self._doubled = {position for choice in stale for position in choice.moves}
        self.action_sets = price_list.action_sets
        if repeated := {action for choice in stale for action in choice.actions}:
            costs = [action.cost * (1 + (number in repeated)) for number, action in enumerate(price_list.moves.actions)]
            self.action_sets = ActionSets(price_list.moves, self.weighing.weigh(np.array(costs)))
        self._known: dict[tuple[int, Shift | None], tuple[InputPrices, Numbers]] = {}
        self._plain = price_list.table.take(np.minimum(start.values, price_list.last) + price_list.first, 0)
        for position in self._doubled:
            self._plain[position] = self.row(position, None)
        for position in (*start.vague, *start.step_costs):
            if price_list.last[position]:
                self._plain[position] = self.row(position, None)

    def _priced(self, position: int, shift: Shift | None) -> tuple[InputPrices, Numbers]:
        if (position, shift) not in self._known:
            starts = np.zeros((1, len(self.price_list.moves.scales[position])), bool)
            starts[0, self.start.possible(position)] = True
            offer = self.price_list.prices_of(position, starts, shift, self.start.step_costs.get(position))
            charged = offer._replace(prices=offer.prices * 2) if position in self._doubled else offer
            self._known[position, shift] = offer, self.price_list.weigh(charged).ravel()
        return self._known[position, shift]

    def row(self, position: int, shift: Shift | None) -> Numbers:
        """The weights of one input's options."""
        return self._priced(position, shift)[1]

    def matrix(self, shifts: Mapping[int, Shift]) -> Numbers:
        """Inputs by options. The caller may change it."""
        weights: Numbers = self._plain.copy()
        for position, shift in shifts.items():
            weights[position] = self.row(position, shift)
        return weights

    def weight(self, choice: Choice) -> float:
        """Infinite if the plan breaks a limit."""
        moves = self.price_list.moves
        if moves.max_changes is not None and choice.size > moves.max_changes:
            return math.inf
        if moves.forbidden and any(self.matches(pattern, choice) for pattern in self.forbidden()):
            return math.inf
        weight = sum([self.action_sets.weights[action] for action in choice.actions])
        for position in choice.touched:
            row = self.row(position, choice.shifts[position]) if position in choice.shifts else self._plain[position]
            weight += row.item(choice.moves.get(position, STAY))
        return weight

    def lightest_change(self) -> float:
        """No plan that does anything weighs less."""
        return min([self._plain[:, :STAY].min().item(), *self.action_sets.weights])

    def cost(self, choice: Choice) -> float:
        return self.weighing.cost(self.weight(choice))

    def matches(self, pattern: Pattern, choice: Choice) -> bool:
        return all(action in choice.actions for action in pattern.actions) and all(
            mask(choice.shifts.get(position))[choice.moves.get(position, STAY)]
            for position, mask in pattern.masks.items()
        )

    def forbidden(self) -> list[Pattern]:
        """The plans that end, or may end, in a forbidden combination."""

        def ending_in(position: int, values: Mask, shift: Shift | None) -> Mask:
            mask = self._padded(values)
            mask[STAY] = values[self._shifted(position, shift)].any()
            return mask

        return [
            Pattern((), {position: partial(ending_in, position, values) for position, values in combination.items()})
            for combination in self.price_list.moves.forbidden
        ]

    def containing(self, choice: Choice) -> Pattern:
        """The plans that become ``choice``, at no extra cost, when changes are dropped or shortened."""

        def further(position: int, shift: Shift | None) -> Mask:
            value = choice.moves[position]
            price = self._priced(position, choice.shifts.get(position))[0].prices[0, value]
            return self.passing(position, value, shift) & self._padded(
                self._priced(position, shift)[0].prices[0] >= price
            )

        return Pattern(choice.actions, {position: partial(further, position) for position in choice.moves})

    def resembling(self, choice: Choice) -> Pattern:
        """The plans that use every action and move every input that ``choice`` does."""
        moved = np.arange(self.price_list.width) < self.price_list.width - 1
        return Pattern(choice.actions, dict.fromkeys(choice.moves, lambda _: moved))

    def passing(self, position: int, value: int, shift: Shift | None) -> Mask:
        """The direct moves that pass through or end at ``value``."""
        starts = self._shifted(position, shift)
        return self._padded(self.price_list.on_the_way(position, min(starts), max(starts), value))

    def _shifted(self, position: int, shift: Shift | None) -> list[int]:
        return [value if shift is None else shift[value] for value in self.start.possible(position)]

    def _padded(self, values: Mask) -> Mask:
        mask = np.zeros(self.price_list.width, bool)
        mask[: len(values)] = values
        return mask
