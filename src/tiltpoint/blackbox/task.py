"""A box and what to look for in it, with the translation between points and the box's own values."""

import math
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tiltpoint.blackbox.history import BoxCall
from tiltpoint.blackbox.inputs import Axis, BoxValue
from tiltpoint.blackbox.space import Cells, Points, Space, total
from tiltpoint.blackbox.wanted import Answer, BoxOutcome, Wanted
from tiltpoint.plans.advice import Advice, Plan
from tiltpoint.problem.moves import Change, Mask

Key = tuple[Hashable, ...]
"""An alternative as the box tells it from others: the inputs' values, and then what stands for the constants."""
Rule = Callable[[dict[Any, Any]], object]


class Examples(NamedTuple):
    """The rows of the user's frame."""

    cells: Cells
    """Rows by inputs, and then a 0 for each action."""
    calls: Sequence[BoxCall] = ()
    """What the box says of each, where that is free. They have neither points nor costs."""


@dataclass(frozen=True)
class Box:
    """What answers, for all the rows of a table."""

    predict: Callable[[list[dict[Any, Any]]], Any]
    identity: object = None
    """What a log can check about the box."""
    contents: object = None
    """What changes when the box is edited, though its identity stays."""
    examples: Examples | None = None
    batch: int = 1
    """How many alternatives it should get at a time, at least, if each batch has a price of its own."""
    cancel: Callable[[], None] | None = None
    """Ends the calls that are still under way."""


class ColumnMap(NamedTuple):
    """How the box's own columns differ from the inputs."""

    labels: Mapping[str, Hashable] = {}
    """The names that are not text."""
    one_hot: Mapping[str, Mapping[str, str | None]] = {}
    """For each input that is a group of columns: the column of each value. One value may have none."""
    flags: Mapping[str, tuple[BoxValue, BoxValue]] = {}
    """What each column of a group holds when it is off and on."""

    def columns(self, alternative: dict[str, Any]) -> dict[Any, Any]:
        for name, group in self.one_hot.items():
            value = alternative.pop(name)
            for own, column in group.items():
                if column is not None:
                    alternative[column] = math.nan if value != value else self.flags[column][own == value]
        return (
            {self.labels.get(name, name): value for name, value in alternative.items()} if self.labels else alternative
        )

    def changes(self, change: Change) -> Iterator[Change]:
        """A group's change is one column going on. The other going off does not count as a second."""
        if (group := self.one_hot.get(change.attribute)) is None:
            yield change
            return
        after = group[str(change.after)]
        for value in change.before if isinstance(change.before, tuple) else [change.before]:
            if (before := group[str(value)]) not in (None, after):
                off, on = self.flags[str(before)]
                yield Change(str(before), on, off, actions=change.actions, direct=change.direct and after is None)
        if after is not None:
            yield Change(after, *self.flags[after], actions=change.actions, direct=change.direct)


@dataclass(frozen=True, eq=False)
class Task:
    """One row's question."""

    space: Space
    values: Sequence[Sequence[BoxValue | None]]
    """For each input, what the box gets for each value of its scale."""
    start: Mapping[str, Any]
    """The inputs, and then any constants."""
    wanted: Wanted
    constants: Hashable = None
    """Equal for rows whose constants are."""
    axes: Sequence[Axis] = ()
    rates: Mapping[int, tuple[float, float]] = field(default_factory=dict)
    """For the inputs that may stop between the numbers of their grids: what a unit costs, down and up."""
    column_map: ColumnMap = ColumnMap()  # noqa: RUF009
    valid: Rule | None = None
    meets: Callable[[int, Answer], bool] | None = None
    """For a model: whether an answer is accepted in the case of this number. It takes the place of ``wanted``."""
    kind: Hashable = None
    """Equal for rows that accept the same answers."""
    answer: Advice | None = None
    """Given where there is nothing to search for."""

    def __post_init__(self) -> None:
        if self.valid is not None:
            self.space.valid = self.obey

    @cached_property
    def _table(self) -> Any:
        table = np.empty((len(self.values) + 1, max(map(len, self.values))), object)
        for position, values in enumerate(self.values):
            table[position, : len(values)] = values
        table[-1, 0] = self.constants
        return table

    def keys(self, points: Points, case: int = 0, numbers: Mapping[int, float] = {}) -> list[Key]:
        """The alternatives that ``points`` lead to in one case, with some inputs at other ``numbers``."""
        ends = np.zeros((len(points), len(self._table)), np.uint8)
        ends[:, :-1] = self.space.ends(points, case)
        rows = self._table[np.arange(len(self._table)), ends]
        for position, number in numbers.items():
            rows[:, position] = number
        return list(map(tuple, rows.tolist()))

    def all_keys(self, point: Points, numbers: Mapping[int, float] = {}) -> list[Key]:
        """One for each case."""
        return [self.keys(point[None], case, numbers)[0] for case in range(len(self.space.cases))]

    def alternative(self, key: Key) -> dict[Any, Any]:
        """As the box gets it."""
        given = {name: value for name, value in zip(self.space.moves.names, key) if value is not None}  # noqa: B905
        return self.column_map.columns({**self.start, **given})

    def changes(self, key: Key) -> dict[str, Any]:
        """The inputs in which an alternative differs from the start, which includes all that are unknown."""
        pairs = zip(self.space.moves.names, key)  # noqa: B905
        return {name: value for name, value in pairs if value is not None and value != self.start[name]}

    def obey(self, points: Points, numbers: Mapping[int, float] = {}) -> Mask:
        """Which of ``points`` keep to the user's rules, in every case."""
        fine = np.ones(len(points), bool)
        for case in range(len(self.space.cases)) if self.valid else ():
            fine[fine] = [bool(self.valid(self.alternative(key))) for key in self.keys(points[fine], case, numbers)]  # type: ignore[misc]
        return fine

    def accepts(self, answer: Answer, case: int = 0) -> bool:
        return self.wanted.judge(answer.outcome)[1] if self.meets is None else self.meets(case, answer)

    def number(self, position: int, value: int | None = None) -> float:
        """The number that a value of a numeric input is; by default, the start's."""
        return self.values[position][self.space.origin.values[position] if value is None else value]  # type: ignore[return-value]

    def cost(self, point: Points, numbers: Mapping[int, float] = {}) -> float:
        prices = [self.space.cost(point)]
        for position, number in numbers.items():
            distance = number - self.number(position)
            prices.append(priced(abs(distance) * self.rates[position][distance > 0]))
            prices.append(-self.space.prices[position, point[position]])
        return round(total(prices), 10) if numbers else prices[0]

    def plan(self, call: BoxCall, outcomes: Collection[BoxOutcome]) -> Plan:
        """An accepted call as a plan. Numbers and flags stand as they are, and none is better or worse."""
        changes: list[Change] = []
        for position, change in self.space.changes(call.point).items():
            if not isinstance(self.values[position][0], str):
                own = dict(zip(self.space.moves.scales[position].values, self.values[position], strict=True))
                before, after, remaining = (
                    tuple(own[name] for name in known) if isinstance(known, tuple) else own[str(known)]
                    for known in (change.before, change.after, change.remaining)
                )
                typed: dict[str, Any] = {"before": before, "after": call.numbers.get(position, after)}
                change = change._replace(**typed, remaining=remaining, worsens=False)  # type: ignore[arg-type]
            changes += self.column_map.changes(change)
        return Plan(call.cost, tuple(changes), self.space.actions(call.point), either(outcomes))


def priced(amount: Any) -> Any:
    """A price that comes from a distance: to four decimals, as in ``reach``, but never rounded to nothing."""
    return np.maximum(np.round(amount, 4), 1e-4 * (amount > 0))


def either(outcomes: Collection[BoxOutcome]) -> Any:
    """The one outcome, or the several that unknown inputs leave possible."""
    distinct = tuple(dict.fromkeys(outcomes))
    return distinct if len(distinct) > 1 else next(iter(distinct), None)
