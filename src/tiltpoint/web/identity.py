"""Which alternative is which, when a table has been saved again with its rows changed.

A row's label may be only its number, or its turn among namesakes, so a label alone settles nothing. Where there is
doubt, a row has no successor: changes that are set aside do less harm than changes on the wrong farm.
"""

from collections.abc import Collection
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tiltpoint.tables.cells import cell_text
from tiltpoint.tables.table import Column
from tiltpoint.web.workspace import Rows

_ALIKE = 0.8
"""The share of its cells that a row without a name of its own must keep, to be recognised."""
_BLANK = 0


def successors(old: Rows, new: Rows, labels: Collection[str]) -> dict[str, str]:
    """For those ``labels`` of the old rows that are still there, their labels among the new."""
    pair, rows = _Pair(old, new), {label: row for row, label in enumerate(old.names)}
    found = {label: pair.successor(rows[label]) for label in labels if label in rows}
    return {label: new.names[row] for label, row in found.items() if row is not None}


class _Pair:
    """Two tables, with each text as a number that is the same in both."""

    def __init__(self, old: Rows, new: Rows) -> None:
        self._sides = old, new
        self._numbers = {"": _BLANK}
        self._names = [self._numbered(Column.of("", rows.given_names)) for rows in self._sides]

    def successor(self, row: int) -> int | None:
        before, after = self._names
        name = before[row]
        olds, news = np.flatnonzero(before == name), np.flatnonzero(after == name)
        if name != _BLANK and len(olds) == len(news) == 1:
            return int(news[0])
        if len(news):
            return self._by_cells(row, olds, news, _ALIKE)
        # It may have been renamed, or the table may have gained or lost its names.
        return self._by_cells(row, np.flatnonzero(~np.isin(before, after)), np.flatnonzero(~np.isin(after, before)), 1)

    def _by_cells(self, row: int, olds: NDArray[np.intp], news: NDArray[np.intp], least: float) -> int | None:
        """The one of ``news`` that is most like ``row``, if ``row`` is also the one of ``olds`` most like it."""
        before, after = self._cells
        if not len(news) or not before.shape[1]:
            return None
        ahead = (after[news] == before[row]).mean(axis=1)
        nearest = news[ahead == ahead.max()]
        back = (before[olds] == after[nearest[0]]).mean(axis=1)
        rivals = olds[back == back.max()].tolist()
        if ahead.max() < least or row not in rivals or len(rivals) != len(nearest):
            return None
        # Nothing but their order tells apart rows that are the same in every cell.
        return int(nearest[rivals.index(row)]) if len(nearest) == 1 or ahead.max() == 1 else None

    @cached_property
    def _cells(self) -> list[NDArray[np.intp]]:
        """Each table's rows, in the columns that both have, apart from the names."""
        sides = [
            {
                column.name: cells
                for column in rows.table.columns
                if not np.array_equal(cells := self._numbered(column), names) and column.values() != rows.names
            }
            for rows, names in zip(self._sides, self._names, strict=True)
        ]
        shared = [name for name in sides[0] if name in sides[1]]
        return [
            np.array([side[name] for name in shared], np.intp).reshape(len(shared), len(names)).T
            for side, names in zip(sides, self._names, strict=True)
        ]

    def _numbered(self, column: Column) -> NDArray[np.intp]:
        numbers = [self._numbers.setdefault(cell_text(cell), len(self._numbers)) for cell in column.cells]
        return np.array(numbers, np.intp).take(column.codes)
