"""Alternatives, encoded against a model's inputs."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import NameIndex, listing
from tiltpoint.model.attribute import Node
from tiltpoint.model.cells import Value, Weights, read_value
from tiltpoint.model.labels import Labels
from tiltpoint.model.model import Model
from tiltpoint.model.ruler import Ruler
from tiltpoint.model.rules import VAGUE
from tiltpoint.model.thresholds import Thresholds

_Key = TypeVar("_Key")


class Mention(NamedTuple):
    """A name in a table that is no attribute's, and so must be that of one of the scenario's actions."""

    name: str
    place: str


class Alternative(NamedTuple):
    """One alternative. Everything is keyed by the input's position."""

    values: Sequence[int]
    """Each input's value index, or ``VAGUE``."""
    vague: Mapping[int, Weights] = {}
    """The weights of the ``VAGUE`` inputs. One that was not given at all has none."""
    step_costs: Mapping[int, float] = {}
    """This alternative's own cost per step, where it has one. Infinity locks the input."""
    numbers: Mapping[int, float] = {}
    """The number that a value was read from."""
    thresholds: Mapping[int, Thresholds] = {}
    """The user's own thresholds, for plans to quote."""
    action_costs: Mapping[Mention, float] = {}
    """This alternative's own prices of actions. Infinity rules one out."""

    def possible(self, position: int) -> list[int]:
        """The values that an input may have."""
        if position in self.vague:
            return [value for value, weight in enumerate(self.vague[position]) if weight > 0]
        return [self.values[position]]

    def having(self, values: Mapping[int, int | Weights]) -> "Alternative":
        """A copy with these inputs set."""
        indices = list(self.values)
        vague = {position: weights for position, weights in self.vague.items() if position not in values}
        for position, value in values.items():
            if isinstance(value, tuple):
                indices[position], vague[position] = VAGUE, value
            else:
                indices[position] = value
        numbers = {position: number for position, number in self.numbers.items() if position not in values}
        return self._replace(values=indices, vague=vague, numbers=numbers)


@dataclass(frozen=True, eq=False)
class Alternatives:
    """Many alternatives, with the rows along the contiguous axis. The fields mirror ``Alternative``."""

    values: NDArray[np.uint8]
    """Inputs by rows."""
    names: Sequence[str] | None = None
    vague: Mapping[int, tuple[Sequence[Weights], NDArray[np.integer[Any]]]] = field(default_factory=dict)
    """For each input with ``VAGUE`` rows: a list of weights, and for each row its place in that list."""
    step_costs: Mapping[int, NDArray[np.float64]] = field(default_factory=dict)
    """NaN where a row has no cost of its own."""
    numbers: Mapping[int, NDArray[np.float64]] = field(default_factory=dict)
    """NaN where a row's value was not a number."""
    thresholds: Mapping[int, Thresholds] = field(default_factory=dict)
    action_costs: Mapping[Mention, NDArray[np.float64]] = field(default_factory=dict)
    written_names: Sequence[str] | None = None
    """Of a whole table: ``names`` before namesakes and rows without a name were labelled."""

    @classmethod
    def of(cls, model: Model, rows: Sequence[Alternative], names: Sequence[str] | None = None) -> Self:
        """Gather single alternatives."""

        def columns(found: list[Mapping[_Key, float]]) -> dict[_Key, NDArray[np.float64]]:
            return (
                {p: np.array([row.get(p, math.nan) for row in found]) for p in set().union(*found)}
                if any(found)
                else {}
            )

        values = np.frombuffer(bytearray().join([bytes(row.values) for row in rows]), np.uint8)
        return cls(
            np.ascontiguousarray(values.reshape(len(rows), len(model.inputs)).T),
            names,
            {
                position: ([row.vague.get(position, ()) for row in rows], np.arange(len(rows)))
                for position in set().union(*[row.vague for row in rows])
            },
            columns([row.step_costs for row in rows]),
            columns([row.numbers for row in rows]),
            rows[0].thresholds if rows else {},
            columns([row.action_costs for row in rows]),
        )

    def __len__(self) -> int:
        return int(self.values.shape[1])

    def __getitem__(self, row: int) -> Alternative:
        def present(columns: Mapping[_Key, NDArray[np.float64]]) -> dict[_Key, float]:
            return (
                {p: float(column[row]) for p, column in columns.items() if not math.isnan(column[row])}
                if columns
                else {}
            )

        values = self.values[:, row].tolist()
        vague = {p: weights[at[row]] for p, (weights, at) in self.vague.items() if values[p] == VAGUE}
        costs, numbers = present(self.step_costs), present(self.numbers)
        return Alternative(values, vague, costs, numbers, self.thresholds, present(self.action_costs))

    @property
    def priced(self) -> bool:
        """Whether some row has a cost of its own that is no lock."""
        return any(np.isfinite(costs).any() for costs in (*self.step_costs.values(), *self.action_costs.values()))

    def by_action_name(self) -> dict[str, NDArray[np.float64]]:
        """``action_costs`` with one column for each name, in which a lock overrides a price."""
        merged: dict[str, NDArray[np.float64]] = {}
        for (name, _), costs in self.action_costs.items():
            merged[name] = np.fmax(merged.get(name, costs), costs)
        return merged

    def name(self, row: int) -> str:
        """The row's name, or its number from 1 where there are no names."""
        return str(row + 1) if self.names is None else self.names[row]

    def take(self, rows: NDArray[np.intp], *, named: bool = True) -> Self:
        """These rows, in this order, keeping their names if ``named``."""
        return replace(
            self,
            values=self.values.take(rows, axis=1),
            written_names=None,
            names=[self.name(row) for row in rows.tolist()] if named else None,
            vague={position: (weights, at[rows]) for position, (weights, at) in self.vague.items()},
            step_costs={position: column[rows] for position, column in self.step_costs.items()},
            numbers={position: column[rows] for position, column in self.numbers.items()},
            action_costs={mention: column[rows] for mention, column in self.action_costs.items()},
        )


def encode(model: Model, given: Mapping[str, Value], needed: Collection[Node], *, stored: bool = False) -> Alternative:
    """Read an alternative from names. Keys that are not inputs are passed over, unless one is ``needed``.

    A number that looks like a code for a missing value is refused, unless it was ``stored`` by DEXi.
    """
    exact = model.memo("exact values", lambda: _exact_values(model))
    values = [VAGUE] * len(model.inputs)
    vague: dict[int, Weights] = {}
    numbers: dict[int, float] = {}
    strays = []
    for name, value in given.items():
        if type(value) is str and (found := exact.get((name, value))) and values[found[0]] == VAGUE:
            position, index = found
            if position not in vague:
                values[position] = index
                continue
        meant = model.matches(str(name))
        if not meant:
            strays.append(str(name))
            continue
        node = meant[0] if len(meant) == 1 else model.find(str(name))
        if not node.is_input or node.declared_scale is None:
            continue
        position = model.position[node.index]
        if values[position] != VAGUE or position in vague:
            raise InputError(f'"{node.name}" is given twice. Keep one.')
        try:
            read = read_value(node.scale, value)
            if node.scale.thresholds is not None and (number := Ruler(node.scale.thresholds).number(value)) is not None:
                numbers[position] = number
                if not stored:
                    Ruler(node.scale.thresholds).check(number, node.name)
        except InputError as error:  # Entering ``at`` for each cell would make this a tenth slower.
            raise InputError(f'Input "{node.name}": {error.text}') from None
        if isinstance(read, tuple):
            vague[position] = read
        else:
            values[position] = read
    if values.count(VAGUE) > len(vague):
        _refuse_missing(model, [values[p] == VAGUE and p not in vague for p in range(len(values))], needed, strays)
    return Alternative(values, vague, {}, numbers)


def encode_stored(model: Model) -> Alternatives:
    """The alternatives stored with the model."""
    if not model.alternatives:
        raise InputError("This model stores no alternatives. Give a table of them.")
    rows = [encode(model, values, (), stored=True) for _, values in model.alternatives]
    names = [name for name, _ in model.alternatives]
    return replace(Alternatives.of(model, rows, Labels(model.name or "model").named(names)), written_names=names)


def _exact_values(model: Model) -> dict[tuple[str, str], tuple[int, int]]:
    return {
        (node.name, name): (position, index)
        for position, node in enumerate(model.inputs)
        if node.declared_scale is not None
        for index, name in enumerate(node.scale.values)
        if node.scale.values.count(name) == 1
    }


def _refuse_missing(model: Model, absent: list[bool], needed: Iterable[Node], strays: list[str]) -> None:
    missing = [node.name for node in needed if absent[model.position[node.index]]]
    if not missing:
        return
    index = NameIndex(missing)
    hints = "".join(f' Is "{stray}" meant to be "{near}"?' for stray in strays if (near := index.nearest(stray)))
    names = listing(f'"{name}"' for name in missing)
    raise InputError(f"The alternative has no value for {names}.{hints} Give each a value, or None if unknown.")
