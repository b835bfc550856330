"""A scenario's costs and limits, resolved against the inputs' scales.

Nothing here knows about rules, so the circuit, the solver and the black-box search share it.
"""

import copy
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from typing import Any, Literal, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError, at
from tiltpoint.base.names import NameIndex
from tiltpoint.model.alternatives import Alternative, Mention
from tiltpoint.model.attribute import Node
from tiltpoint.model.scale import Order, Scale
from tiltpoint.problem.scenario import MAX_ACTIONS, Scenario

_T = TypeVar("_T")
Known = str | float | tuple[str, ...]
"""A value's name, the number it was read from, or the several values that are possible."""
Mask = NDArray[np.bool_]
Prices = NDArray[np.float64]
Shift = tuple[int, ...]
"""Where actions take each value of one input."""


class Change(NamedTuple):
    """An attribute's move from one value to another."""

    attribute: str
    """The name of the input or aggregate."""
    before: Known
    """Its value today, or the values that are possible."""
    after: Known
    """The value to move it to. With a ``bound``, the least or the most that it must be: see ``result``."""
    worsens: bool = False
    """Whether this is, or may be, a step down its scale. Rules that are not monotone can reward that."""
    threshold: str | None = None
    """The numbers to get to, such as "below 120 kg N/ha"."""
    actions: tuple[str, ...] = ()
    """The plan's actions that move this input."""
    direct: bool = True
    """Whether the input is moved on its own account, after any actions. That can undo their side effect."""
    bound: Literal["at least", "at most"] | None = None
    """For an unknown input that moves only where it falls short of ``after``: at least as good, or at most as good."""
    remaining: tuple[str, ...] = ()
    """With a ``bound``: the values that the input may have afterwards."""

    @property
    def result(self) -> Known:
        """What the input is once the change is made."""
        return self.remaining or self.after


class Action(NamedTuple):
    """Several inputs moved together at one price. Inputs go by position."""

    name: str
    cost: float
    sets: Mapping[int, int]
    steps: Mapping[int, int]
    """Shifts of the value's index, so already turned round on descending scales."""
    when: Mapping[int, Mask] = {}
    """The values that some inputs must have today."""
    fixed: float = 0
    """The part of ``cost`` that an alternative's own price does not replace."""


@cache
def gains(size: int, order: Order) -> NDArray[np.int64]:
    """From by to: the steps that a move goes up its scale. Any change on an unordered scale counts 1."""
    index = np.arange(size)
    rise: NDArray[np.int64] = index - index[:, None]
    if order is Order.UNORDERED:
        return np.not_equal(rise, 0).astype(np.int64)
    return rise if order is Order.ASCENDING else -rise


class Moves:
    """What each move costs, and which are ruled out. Inputs go by their position in ``names``.

    ``downward`` says that a worse outcome is wanted. ``locate`` gives the input that a name means, and
    ``expand`` the inputs that a name in ``fix`` stands for.
    """

    def __init__(
        self,
        names: Sequence[str],
        scales: Sequence[Scale],
        scenario: Scenario,
        *,
        downward: bool = False,
        locate: Callable[[str], int] | None = None,
        expand: Callable[[str], Sequence[int]] | None = None,
    ) -> None:
        self.names, self.scales, self.scenario = tuple(names), tuple(scales), scenario
        self.max_changes = scenario.max_changes
        self._downward = downward
        index = NameIndex(names)
        self._locate = locate or (lambda name: index.find(name, problem="is not an input", choices="inputs"))
        self.gains = [gains(len(scale), scale.order) for scale in scales]
        self.permitted: list[Mask] = [np.ones(gain.shape, bool) for gain in self.gains]
        """For each input, from by to: whether it may end there, by a direct move or as a side effect."""
        self.actions = self._read_actions()
        self.needs, self.clashes = self._read_relations()
        """Actions by actions: what taking one takes, itself included; and which cannot then be taken together."""
        self.withheld: frozenset[int] = frozenset()
        """The actions that are not on offer, whatever a row would pay."""
        self.driven = {position for action in self.actions for position in (*action.sets, *action.steps)}
        """The inputs that actions move."""
        self._stated = dict(self._each("cost", scenario.cost, lambda _, cost: cost))
        self.per_unit = dict(self._each("per_unit", scenario.per_unit, self._read_rate))
        """The inputs whose ``prices`` are for each unit moved."""
        self.prices: list[Prices] = self._read_prices()
        """For each input, from by to: the price of the direct move; infinite where there is none."""
        self._read_limits(expand or (lambda name: [self._locate(name)]))
        self.forbidden = self._read_forbidden()
        """Combinations that no plan may end in, each a mask of values for some inputs."""
        self.measuring = dict(self._each("measure", scenario.measure, lambda _, price: price))

    def altered(self, **attributes: Any) -> Self:
        """A copy with other ``prices``, ``permitted``, ``actions``, ``withheld``, ``forbidden`` or ``max_changes``."""
        other = copy.copy(self)
        vars(other).update(attributes)
        return other

    def direct(self, position: int, step_cost: float | None = None) -> Prices:
        """From by to: the direct moves within the limits, at an alternative's own ``step_cost`` if any."""
        return np.where(self.limits(position, step_cost), self.priced(position, step_cost), math.inf)

    def priced(self, position: int, step_cost: float | None) -> Prices:
        """``prices``, or what an alternative's own ``step_cost`` makes of them."""
        return self.prices[position] if step_cost is None else self._stepwise(position, step_cost, step_cost)

    @cached_property
    def effects(self) -> NDArray[np.float32]:
        """Three tables of inputs by actions: whether the action sets the input, to which value, and its steps."""
        tables = np.zeros((3, len(self.names), len(self.actions)), np.float32)
        for number, action in enumerate(self.actions):
            tables[0, list(action.sets), number] = 1
            tables[1, list(action.sets), number] = list(action.sets.values())
            tables[2, list(action.steps), number] = list(action.steps.values())
        return tables

    def unpriced(self, position: int) -> bool:
        """Whether some move within the limits takes the default cost."""
        cost, gain = self._stated.get(position), self.gains[position]
        if isinstance(cost, Mapping):
            left = (gain > 0) & ("better" not in cost) | (gain < 0) & ("worse" not in cost)
        else:
            left = (gain != 0) & (cost is None and position not in self.driven and position not in self.per_unit)
        for pair in self._particular.get(position, ()):
            left[pair] = False
        return bool((left & self.permitted[position] & (self.prices[position] > 0)).any())

    def find_action(self, name: str) -> int:
        """The number of the action that ``name`` means."""
        return self._action_names.find(name, problem="is not an action of the scenario", choices="actions")

    def mentioned(self, mention: Mention) -> list[int]:
        """The actions that a table's "fix" or "cost:" names."""
        names = self._action_names
        parts = [mention.name] if names.matches(mention.name) else [p.strip() for p in mention.name.split(",")]
        with at(mention.place):
            for part in filter(None, parts):
                if not names.matches(part) and not names.nearest(part):
                    self._locate(part)
                    raise InputError(f'"{mention.name}" is no input or action. Put ; between names of both kinds.')
            return [self.find_action(part) for part in parts if part]

    def compatible(self, actions: Sequence[int]) -> bool:
        """Whether these actions hold all that they need, and none that they exclude."""
        chosen = list(actions)
        return not self.clashes[chosen][:, chosen].any() and self.needs[chosen].any(axis=0).sum() == len(chosen)

    def limits(self, position: int, step_cost: float | None) -> Mask:
        """``permitted``, unless an alternative's own ``step_cost`` locks the input."""
        return self.gains[position] == 0 if step_cost == math.inf else self.permitted[position]

    def admits(self, start: Sequence[int], ends: NDArray[np.integer[Any]]) -> Mask:
        """For direct moves to each of ``ends`` (inputs by candidates): the cap holds and nothing is forbidden."""
        fine = ~self.forbids(ends)
        if self.max_changes is not None:
            fine &= (ends != np.asarray(start)[:, None]).sum(axis=0) <= self.max_changes
        return fine

    def forbids(self, ends: NDArray[np.integer[Any]]) -> Mask:
        """Which of ``ends`` (inputs by candidates) hold a forbidden combination."""
        hit = np.zeros(ends.shape[1], bool)
        for combination in self.forbidden:
            hit |= np.logical_and.reduce([mask[ends[position]] for position, mask in combination.items()])
        return hit

    def shifts(self, actions: Sequence[int]) -> dict[int, Shift] | None:
        """What these actions do to each input that they move; ``None`` unless they are ``compatible``."""
        if actions and not self.compatible(actions):
            return None
        moved = {p for number in actions for p in (*self.actions[number].sets, *self.actions[number].steps)}
        return {position: self.shift_of(position, actions) for position in sorted(moved)}

    def shift_of(self, position: int, actions: Sequence[int]) -> Shift:
        """What these actions, which do not exclude each other, do to one input."""
        value, steps = None, 0
        for number in actions:
            value = self.actions[number].sets.get(position, value)
            steps += self.actions[number].steps.get(position, 0)
        return self.shift(position, value, steps)

    def shift(self, position: int, value: int | None, steps: int) -> Shift:
        """Setting ``value``, if any, and then taking ``steps``, which stop at the scale's end."""
        size = len(self.scales[position])
        return tuple(max(0, min((start if value is None else value) + steps, size - 1)) for start in range(size))

    def change(
        self, start: Alternative, position: int, ends: Sequence[int], actions: Sequence[int] = (), direct: bool = True
    ) -> Change:
        """An input's move in the user's words. ``ends`` pairs up with the values that it may have today."""
        scale, starts = self.scales[position], start.possible(position)
        ranks, thresholds = scale.ranks, start.thresholds.get(position, scale.thresholds)
        after = ends if len(ends) == 1 else sorted(set(ends))
        movers = [self.actions[number] for number in actions]
        return Change(
            self.names[position],
            start.numbers.get(position, known(scale, starts)),
            known(scale, after),
            True in [ranks[end] < ranks[starts[case]] for case, end in enumerate(ends)],
            thresholds.crossing(after[0]) if thresholds is not None and len(after) == 1 else None,
            tuple([action.name for action in movers if position in action.sets or action.steps.get(position)]),
            direct,
        )

    def _each(self, key: str, table: Mapping[str, Any], read: Callable[[int, Any], _T]) -> Iterator[tuple[int, _T]]:
        seen = set()
        for name, entry in table.items():
            with self.scenario.at(key, f'"{name}"'):
                position = self._locate(name)
                if position in seen:
                    raise InputError(f'"{self.names[position]}" is given twice. Keep one.')
                seen.add(position)
                value = read(position, entry)
            yield position, value

    def _require_order(self, position: int) -> None:
        if not self.scales[position].ordered:
            raise InputError("Its scale is unordered, so it has no better or worse. Name its values instead.")

    def _mask(self, position: int, values: Sequence[str]) -> Mask:
        mask = np.zeros(len(self.scales[position]), bool)
        mask[[self.scales[position].index(value) for value in values]] = True
        return mask

    def _stepwise(self, position: int, better: float, worse: float) -> Prices:
        gain = self.gains[position]
        if self.scenario.one_sided and self.scales[position].ordered:
            if self._downward and better < math.inf:
                better = 0
            elif not self._downward and worse < math.inf:
                worse = 0
        steps = gain != 0 if position in self.per_unit else np.abs(gain)
        return np.where(gain > 0, better, np.where(gain < 0, worse, 0.0)) * steps

    def _read_actions(self) -> tuple[Action, ...]:
        def value(position: int, name: str) -> int:
            return self.scales[position].index(name)

        def shift(position: int, steps: int) -> int:
            self._require_order(position)
            steps = max(-1000, min(steps, 1000))
            return steps if self.scales[position].order is Order.ASCENDING else -steps

        actions: dict[str, Action] = {}
        for entry in self.scenario.action:
            place = f'action "{entry["name"]}"'
            sets = dict(self._each(place, entry.get("set", {}), value))
            steps = dict(self._each(place, entry.get("steps", {}), shift))
            when = dict(self._each(f"{place}, when", entry.get("when", {}), self._mask))
            with self.scenario.at(place):
                if not all(mask.any() for mask in when.values()):
                    raise InputError('An input has no values under "when", so it never applies. List some.')
                if entry["name"] in actions:
                    raise InputError("Two actions have this name. Rename one.")
                if not sets and not any(steps.values()):
                    raise InputError('It moves nothing. Give it inputs to "set" or to move by "steps".')
                if both := sets.keys() & steps.keys():
                    raise InputError(f'It both sets and steps "{self.names[min(both)]}". Keep one.')
                if len(actions) == MAX_ACTIONS:
                    raise InputError(f"A scenario may have {MAX_ACTIONS} actions at most.")
            fixed = entry.get("fixed_cost", 0)
            actions[entry["name"]] = Action(entry["name"], entry["cost"] + fixed, sets, steps, when, fixed)
        return tuple(actions.values())

    def _read_relations(self) -> tuple[Mask, Mask]:
        self._action_names = NameIndex([action.name for action in self.actions])
        needs = np.eye(len(self.actions), dtype=bool)
        clashes = np.zeros_like(needs)
        for number, entry in enumerate(self.scenario.action):
            for key, related in (("needs", needs), ("excludes", clashes)):
                with self.scenario.at(f'action "{entry["name"]}"', key):
                    related[number, [self.find_action(name) for name in entry.get(key, ())]] = True
        for position in {position for action in self.actions for position in action.sets}:
            values = np.array([action.sets.get(position, -1) for action in self.actions])
            clashes |= (values != values[:, None]) & (values >= 0) & (values[:, None] >= 0)
        for through in np.flatnonzero(needs.sum(axis=1) > 1):
            needs[needs[:, through]] |= needs[through]
        clashes = needs.astype(np.float32) @ (clashes | clashes.T) @ needs.T > 0
        for number in np.flatnonzero(clashes.diagonal()).tolist():
            with self.scenario.at(f'action "{self.actions[number].name}"'):
                raise InputError(
                    "It can never be taken: it and what it needs exclude each other, or set an input to different "
                    'values. Check "needs" and "excludes".'
                )
        return needs, clashes

    def _read_rate(self, position: int, rate: float) -> float:
        if position in self._stated:
            raise InputError('It has a cost per step too. Keep one, and rule out a direction with "only".')
        return rate

    def _read_prices(self) -> list[Prices]:
        def stepwise(usual: float, position: int, cost: float | Mapping[str, float]) -> Prices:
            if not isinstance(cost, Mapping):
                return self._stepwise(position, cost, cost)
            self._require_order(position)
            return self._stepwise(position, cost.get("better", usual), cost.get("worse", usual))

        default = 1 if self.scenario.default_cost is None else self.scenario.default_cost
        prices = [self._stepwise(p, *[math.inf if p in self.driven else default] * 2) for p in range(len(self.names))]
        for key, table in (("cost", self.scenario.cost), ("per_unit", self.scenario.per_unit)):
            for position, stated in self._each(key, table, partial(stepwise, default)):
                prices[position] = stated
            # Only what is stated to be infinite is a limit, and so binds side effects.
            for position, stated in self._each(key, table, partial(stepwise, 1)):
                self.permitted[position] = np.isfinite(stated)
        self._particular: dict[int, list[tuple[int, int]]] = {}
        for number, move in enumerate(self.scenario.move, 1):
            with self.scenario.at("move", f"entry {number}"):
                position = self._locate(move["input"])
                pair = self.scales[position].index(move["from"]), self.scales[position].index(move["to"])
                if pair[0] == pair[1] or pair in self._particular.get(position, ()):
                    raise InputError("This move goes nowhere or is priced twice. Remove it.")
                if position in self.per_unit and move["cost"] < math.inf:
                    raise InputError('This input has a price under "per_unit". Keep one.')
            self._particular.setdefault(position, []).append(pair)
            prices[position][pair] = move["cost"]
            self.permitted[position][pair] = move["cost"] < math.inf
        return prices

    def _read_limits(self, expand: Callable[[str], Sequence[int]]) -> None:
        def one_way(position: int, direction: str) -> Mask:
            self._require_order(position)
            cost = self._stated.get(position)
            if isinstance(cost, Mapping) and cost.get(direction) == math.inf:
                raise InputError(
                    f'It may only get {direction}, which its cost forbids. Drop one, or put it under "fix".'
                )
            return self.gains[position] * (1 if direction == "better" else -1) >= 0

        def allowed(position: int, values: Sequence[str]) -> Mask:
            if not values:
                raise InputError('No value is allowed. List some, or put the input under "fix".')
            return np.where(self.gains[position] == 0, True, self._mask(position, values))

        for position, mask in (
            *self._each("only", self.scenario.only, one_way),
            *self._each("allow", self.scenario.allow, allowed),
        ):
            self.permitted[position] &= mask
        for name in self.scenario.fix:
            with self.scenario.at("fix"):
                for position in expand(name):
                    self.permitted[position] = self.gains[position] == 0

    def _read_forbidden(self) -> tuple[dict[int, Mask], ...]:
        combinations = []
        for number, entry in enumerate(self.scenario.forbid, 1):
            combination = dict(self._each(f"forbid, entry {number}", entry, self._mask))
            with self.scenario.at("forbid", f"entry {number}"):
                if not all(mask.any() for mask in combination.values()):
                    raise InputError("An input has no values here, so this forbids nothing. List some, or remove it.")
                if all(mask.all() for mask in combination.values()):
                    raise InputError("This forbids every alternative. Name only the values that cannot go together.")
            combinations.append(combination)
        return tuple(combinations)


def known(scale: Scale, values: Sequence[int]) -> Known:
    """The name of one value, or the names of several."""
    return scale.values[values[0]] if len(values) == 1 else tuple(scale.values[value] for value in values)


def moved(node: Node, pairs: Sequence[Sequence[int]]) -> Change:
    """An aggregate's move, from the pairs of values, today and afterwards, that can occur."""
    scale = node.scale
    if len(pairs) == 1:
        before, after = pairs[0]
        return Change(node.name, scale.values[before], scale.values[after], scale.ranks[after] < scale.ranks[before])
    today, afterwards = (known(scale, sorted(set(side))) for side in zip(*pairs, strict=True))
    return Change(node.name, today, afterwards, any(scale.ranks[b] < scale.ranks[a] for a, b in pairs))
