"""One alternative's options, the plans that choose among them, and patterns that rule plans out."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np

from tiltpoint.model.alternatives import Alternative
from tiltpoint.model.rules import VAGUE
from tiltpoint.model.scale import Order
from tiltpoint.problem.menu import Menu
from tiltpoint.problem.moves import Change, Mask, Moves, Shift
from tiltpoint.problem.price_list import EXACTLY, STAY, UP, WAYS
from tiltpoint.problem.weighing import Numbers


class Choice(NamedTuple):
    """A plan in numbers: its actions, what they do, and the options of the direct moves that follow, by position."""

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
        """Where an input goes from ``start``. One that is ``VAGUE`` stays so, unless it goes to an exact value."""
        if position in self.shifts and start != VAGUE:
            start = self.shifts[position][start]
        if position not in self.moves:
            return start
        value, way = divmod(self.moves[position], len(WAYS))
        if way == EXACTLY or start == VAGUE:
            return value if way == EXACTLY else start
        return max(start, value) if way == UP else min(start, value)

    def applied(self, inputs: Sequence[int]) -> list[int]:
        """The inputs' values afterwards."""
        ends = list(inputs)
        for position in (*self.shifts, *self.moves):
            ends[position] = self.end(position, inputs[position])
        return ends

    def change(self, moves: Moves, start: Alternative, position: int) -> Change:
        """What this does to one input, in the user's words."""
        ends = [self.end(position, value) for value in start.possible(position)]
        change = moves.change(start, position, ends, self.actions, position in self.moves)
        if not change.direct or not isinstance(change.after, tuple):
            return change
        value, way = divmod(self.moves[position], len(WAYS))
        scale = moves.scales[position]
        better = (way == UP) == (scale.order is Order.ASCENDING)
        return change._replace(
            after=scale.values[value], bound="at least" if better else "at most", remaining=change.after
        )


class Pattern(NamedTuple):
    """The plans that have all of ``actions`` and, for each input in ``masks``, one of the options that it marks."""

    actions: Collection[int]
    masks: Mapping[int, Callable[[Shift | None], Mask]]

    def matches(self, choice: Choice) -> bool:
        return all(action in choice.actions for action in self.actions) and all(
            mask(choice.shifts.get(position))[choice.moves.get(position, STAY)] for position, mask in self.masks.items()
        )


class Options:
    """The weights of what can be done to one ``row`` of a menu."""

    def __init__(self, menu: Menu, row: int = 0) -> None:
        self.menu, self.price_list, self.weighing, self._row = menu, menu.price_list, menu.weighing, row
        self._kinds = menu.kinds[:, row]
        self._shifted_rows: dict[tuple[int, Shift], Numbers] = {}

    @cached_property
    def action_weights(self) -> list[float]:
        weights: list[float] = self.menu.action_weights[:, self._row].tolist()
        return weights

    @property
    def floor(self) -> float:
        """No plan weighs less."""
        return sum(min(weight, 0) for weight in self.action_weights)

    def row(self, position: int, shift: Shift | None) -> Numbers:
        """The weights of one input's options."""
        if shift is None:
            weights: Numbers = self.menu.table[self._kinds[position]]
            return weights
        if (position, shift) not in self._shifted_rows:
            starts = self.menu.starts.take(self._kinds[position : position + 1])
            (self._shifted_rows[position, shift],) = self.menu.weights(starts, np.array([shift]))
        return self._shifted_rows[position, shift]

    def weight(self, choice: Choice) -> float:
        """Infinite if the plan breaks a limit."""
        moves = self.price_list.moves
        if moves.max_changes is not None and choice.size > moves.max_changes:
            return math.inf
        if moves.forbidden and any(pattern.matches(choice) for pattern in self.forbidden):
            return math.inf
        weight = sum([self.action_weights[action] for action in choice.actions])
        for position in choice.touched:
            weight += self.row(position, choice.shifts.get(position)).item(choice.moves.get(position, STAY))
        return weight

    def cost(self, choice: Choice) -> float:
        return self.weighing.cost(self.weight(choice))

    @cached_property
    def forbidden(self) -> list[Pattern]:
        """The plans that end, or may end, in a forbidden combination."""

        def ending_in(position: int, values: Mask, shift: Shift | None) -> Mask:
            ends = self.price_list.ends[:, self.shifted(position, shift)]
            return np.asarray(values.take(ends, mode="clip").any(axis=1))

        return [
            Pattern((), {position: cache(partial(ending_in, position, values)) for position, values in each.items()})
            for each in self.price_list.moves.forbidden
        ]

    def containing(self, choice: Choice) -> Pattern:
        """The plans that become ``choice``, at no extra cost, when changes are dropped or shortened."""
        span = self.weighing.overshoot_span

        def further(position: int, shift: Shift | None) -> Mask:
            option = choice.moves[position]
            price = self.row(position, choice.shifts.get(position))[option] // span * span
            mask: Mask = self.passing(position, option, shift) & (self.row(position, shift) >= price)
            return mask

        return Pattern(choice.actions, {position: cache(partial(further, position)) for position in choice.moves})

    def resembling(self, choice: Choice) -> Pattern:
        """The plans that use every action and move every input that ``choice`` does. Savings come with any plan."""
        paid = [action for action in choice.actions if self.action_weights[action] > 0]
        moved = np.arange(self.price_list.width) < self.price_list.width - 1
        return Pattern(paid if paid or choice.moves else choice.actions, dict.fromkeys(choice.moves, lambda _: moved))

    def passing(self, position: int, option: int, shift: Shift | None) -> Mask:
        """The direct moves that pass through or end where ``option`` does."""
        return self.price_list.containing(position, self.shifted(position, shift), option)

    def within(self, choice: Choice, position: int) -> list[int]:
        """The options that go some or all of the way of one of a plan's direct moves, furthest first."""
        shift, ends = choice.shifts.get(position), self.price_list.ends
        starts = self.shifted(position, shift)
        distances = abs(ends[:, starts].astype(np.intp) - starts).sum(axis=1)
        # Options that do the same as an exact move come after it, and so are left out here.
        distinct = np.unique(ends[:, starts], axis=0, return_index=True)[1].tolist()
        options = [option for option in distinct if distances[option]]
        found = [option for option in sorted(options) if self.passing(position, option, shift)[choice.moves[position]]]
        return sorted(found, key=lambda option: -distances[option])

    def shifted(self, position: int, shift: Shift | None) -> list[int]:
        """Where ``shift`` takes each value that an input may have."""
        starts: list[int] = self.menu.starts.chances[self._kinds[position]].nonzero()[0].tolist()
        return starts if shift is None else [shift[value] for value in starts]
