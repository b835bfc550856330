"""Plans and cases in arrays, one to a row."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tiltpoint.engine.circuit.joins import Indices, renumber
from tiltpoint.problem.menu import Menu, Values
from tiltpoint.problem.moves import Mask, Moves
from tiltpoint.problem.options import Choice
from tiltpoint.problem.price_list import STAY


@dataclass(eq=False)
class Batch:
    """Fields that all have one entry for each member."""

    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))

    def __getitem__(self, members: Indices) -> Self:
        parts = vars(self).values()
        return type(self)(*[part[members] if isinstance(part, Batch) else part.take(members, 0) for part in parts])

    def __setitem__(self, members: Indices, other: Self) -> None:
        for part, new in zip(vars(self).values(), vars(other).values(), strict=True):
            part[members] = new

    @classmethod
    def joined(cls, batches: Sequence[Self]) -> Self:
        columns = zip(*[vars(batch).values() for batch in batches], strict=True)
        return cls(
            *[parts[0].joined(parts) if isinstance(parts[0], Batch) else np.concatenate(parts) for parts in columns]
        )


@dataclass(eq=False)
class Plans(Batch):
    rows: Indices
    """In the menu."""
    actions: Mask
    options: NDArray[np.int16]

    @classmethod
    def idle(cls, menu: Menu, rows: Indices) -> Self:
        """To do nothing."""
        actions = np.zeros((len(rows), len(menu.moves.actions)), bool)
        return cls(rows, actions, np.full((len(rows), len(menu.kinds)), STAY, np.int16))

    def choice(self, moves: Moves, member: int) -> Choice:
        actions, options = tuple(self.actions[member].nonzero()[0].tolist()), self.options[member].tolist()
        direct = {position: option for position, option in enumerate(options) if option != STAY}
        return Choice(actions, moves.shifts(actions) or {}, direct)

    def put(self, member: int | slice, choice: Choice) -> None:
        self.actions[member], self.options[member] = False, STAY
        self.actions[member, list(choice.actions)] = True
        self.options[member, list(choice.moves)] = list(choice.moves.values())


@dataclass(eq=False)
class Cases(Batch):
    inputs: Values
    today: Values
    """The values of the attributes in the conditions."""
    rules: NDArray[Any]
    """Where some rules have several results: the ``Case`` that settles them."""


def distinct(*columns: NDArray[Any]) -> tuple[Indices, Indices]:
    """``renumber`` for combinations of whole numbers from 0. A column of several is compared by its bytes."""
    keys, span = np.zeros(len(columns[0]), np.intp), 1
    for column in columns:
        for part in _words(column) if column.ndim > 1 else [column.astype(np.intp, copy=False)]:
            size = int(part.max(initial=0)) + 1
            if span * size >= 1 << 62:
                keys, span = renumber(keys)[0], len(keys)
            codes, size = (renumber(part)[0], len(part)) if span * size >= 1 << 62 else (part, size)
            keys, span = keys * size + codes, span * size
    return renumber(keys)


def _words(table: NDArray[Any]) -> Indices:
    if table.dtype == bool and table.shape[1] <= 24:
        return renumber((table @ (1 << np.arange(table.shape[1])).astype(np.float32)).astype(np.intp))[0][None]
    packed = np.packbits(table, axis=1) if table.dtype == bool else np.ascontiguousarray(table).view(np.uint8)
    padded = np.zeros((len(table), -(-packed.shape[1] // 4) * 4), np.uint8)
    padded[:, : packed.shape[1]] = packed
    return padded.view(np.uint32).T.astype(np.intp)


def places(groups: Indices) -> Indices:
    """Each member's place among those of its group, for groups in rising order."""
    found: Indices = np.arange(len(groups)) - np.searchsorted(groups, groups)
    return found
