"""A table of cells, whatever file or frame it came from."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import date, time, timedelta
from functools import cached_property
from itertools import pairwise
from typing import Any, AnyStr, Self

import numpy as np
from numpy.typing import NDArray

Cell = str | bool | int | float | date | time | timedelta | None
_BLOCK = 4096


class Unsaved(str):
    """A formula whose result the workbook does not hold. It may be passed through, but never read."""


class Percentage(float):
    """A fraction to be written to a workbook in a per cent format."""


@dataclass(frozen=True, eq=False)
class Column:
    """Row ``r`` holds ``cells[codes[r]]``, so that each distinct cell is interpreted only once."""

    name: str
    cells: Sequence[Cell]
    codes: NDArray[np.integer[Any]]

    @classmethod
    def of(cls, name: str, values: Iterable[Cell]) -> Self:
        """A column with one cell for each row."""
        cells = list(values)
        return cls(name, cells, np.arange(len(cells)))

    def values(self) -> list[Cell]:
        """The cell of each row."""
        return [self.cells[code] for code in self.codes.tolist()]

    def compact(self) -> "Column":
        """The same, without the many unused cells that a few rows taken from a long table still list."""
        return Column.of(self.name, self.values()) if len(self.cells) > 2 * len(self.codes) else self


class Phrases(Sequence[Cell]):
    """Cells that each join some of ``parts``: cell ``i`` those in ``pieces[bounds[i]:bounds[i + 1]]``, if any.

    They are built when first read, so that a frame that holds UTF-8 can skip Python's own strings.
    """

    def __init__(self, parts: Sequence[str], pieces: NDArray[np.intp], bounds: NDArray[np.intp], between: str) -> None:
        self._parts, self._pieces, self._bounds, self._between = parts, pieces, bounds, between

    def __len__(self) -> int:
        return len(self._bounds) - 1

    def __getitem__(self, index: Any) -> Any:
        return self._cells[index]

    def __iter__(self) -> Iterator[Cell]:
        return iter(self._cells)

    @cached_property
    def _cells(self) -> list[str | None]:
        return [cell for block in self._blocks(self._parts, self._between) for cell in block]

    def encoded(self) -> Iterator[list[bytes | None]]:
        """The cells as UTF-8, a block at a time."""
        return self._blocks([part.encode() for part in self._parts], self._between.encode())

    def _blocks(self, parts: Sequence[AnyStr], between: AnyStr) -> Iterator[list[AnyStr | None]]:
        spellings, join = np.array(parts, object), between.join
        for first in range(0, len(self), _BLOCK):
            bounds = self._bounds[first : first + _BLOCK + 1]
            spelled = spellings[self._pieces[bounds[0] : bounds[-1]]].tolist()
            yield [join(spelled[begin:end]) or None for begin, end in pairwise((bounds - bounds[0]).tolist())]


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns of equal length. An empty cell is ``None``."""

    columns: tuple[Column, ...]
    source: str = "table"
    lines: Sequence[int] | None = None
    """Each row's number as a spreadsheet shows it; by default, counted from 1."""
    _: KW_ONLY
    separator: str | None = None
    """What separated the cells, if they came from a text file."""
    turned: bool = False
    """Whether the file has a column for each of this table's rows. ``lines`` then numbers those columns."""
    grid: bool = False
    """Whether it was found in a grid of cells, as in a text file or a sheet."""

    @classmethod
    def of(cls, columns: Mapping[str, Iterable[Cell]]) -> Self:
        """A table from plain columns."""
        return cls(tuple(Column.of(name, values) for name, values in columns.items()))

    def __len__(self) -> int:
        return len(self.columns[0].codes) if self.columns else 0

    @property
    def header(self) -> list[str]:
        """The columns' names."""
        return [column.name for column in self.columns]

    @property
    def numbers(self) -> Sequence[int]:
        """``lines``, or its default."""
        return self.lines or range(1, len(self) + 1)

    def place(self, row: int, column: str) -> str:
        """Where a cell is, for messages."""
        numbered, named = ("column", "row") if self.turned else ("row", "column")
        return f'{self.source}, {numbered} {self.numbers[row]}, {named} "{column}"'
