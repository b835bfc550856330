"""Reading cells as the numbers and names that people meant by them."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import fold, listing
from tiltpoint.base.numbers import number_text, parse_number, readings
from tiltpoint.tables.table import Cell, Column, Table

_T = TypeVar("_T")
_REPORTED = 50
_INFINITY = ("inf", "infinity", "∞")


def cell_text(cell: Cell) -> str:
    """A cell as a name: "" if empty, and "7" for the 7.0 that a spreadsheet stores."""
    if isinstance(cell, str):
        return cell.strip()
    if cell is None:
        return ""
    if isinstance(cell, float):
        return number_text(cell)
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return str(cell)


def read_number(cell: Cell, decimal: str = "") -> float:
    """The number in a cell; NaN if it is empty, and infinity for "inf". See ``parse_number`` for ``decimal``."""
    if isinstance(cell, date | time | timedelta):
        raise InputError(f"{cell_text(cell)} is a date or a time, not a number. If Excel converted it, type it again.")
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return float(cell)
    text = cell_text(cell)
    if not text:
        return math.nan
    if fold(text) in _INFINITY:
        return math.inf
    if (number := parse_number(text, decimal)) is None:
        raise InputError(f'"{text[:200]}" is not a number. Write one such as 2.5 or 2,5.')
    return number


def decimal_mark(table: Table, cells: Iterable[Cell]) -> str:
    """What settles "1,234" and "1.234" among ``cells``: the others, or else the file's separator."""
    marked = (cell for cell in cells if isinstance(cell, str) and ("," in cell or "." in cell))
    clear = [(*marks, cell) for cell in marked if len(marks := readings(cell)) == 1]
    shown = {mark for mark, _ in clear}
    if len(shown) != 1:
        return ",." if shown or table.separator == ";" else ""
    mark = shown.pop()
    # People mix "2,5" and "1.125" in one column, so only a clear case proves that thousands are separated.
    if any(("." if mark == "," else ",") in cell for _, cell in clear):
        return mark
    return ",?" if mark == "," else ""


class Faults:
    """Gathers a table's bad cells, so that one message reports them all."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._found: list[tuple[int, str]] = []
        self._count = 0

    def read(self, column: Column, read: Callable[[Cell], _T], otherwise: _T) -> list[_T]:
        """``read`` applied to each of ``column.cells``, with ``otherwise`` for those that it refuses."""
        results = [otherwise] * len(column.cells)
        reported = 0
        used = None
        for code, cell in enumerate(column.cells):
            try:
                results[code] = read(cell)
            except InputError as error:
                used = np.bincount(column.codes, minlength=len(results)) if used is None else used
                if used[code]:
                    self.add(np.flatnonzero(column.codes == code).tolist(), column.name, error.text)
                    reported += 1
                # Suggestions are slow, and a column this wrong is wrong as a whole.
                if reported > _REPORTED:
                    break
        return results

    def add(self, rows: list[int], column: str, problem: str) -> None:
        """Note the same problem in these rows of a column."""
        lines, kind = self._table.numbers, "column" if self._table.turned else "row"
        plural = "s" * (len(rows) > 2)
        others = f" (also in {kind}{plural} {listing(str(lines[row]) for row in rows[1:])})" if len(rows) > 1 else ""
        self._found.append((rows[0], f"{self._table.place(rows[0], column)}{others}: {problem}"))
        self._count += len(rows)

    def check(self) -> None:
        """Raise the one message, if any cell was bad."""
        lines = [line for _, line in sorted(self._found, key=lambda fault: fault[0])]
        if len(lines) > _REPORTED:
            lines[_REPORTED:] = ["More cells are bad. Correct these first."]
        elif len(lines) > 1:
            lines.insert(0, f"{self._count:,} cells cannot be read.")
        if lines:
            raise InputError("\n".join(lines))


@contextmanager
def noting_encoding(table: Table) -> Iterator[None]:
    """Add the likely cause to a message about accented text, if the file's encoding had to be guessed."""
    try:
        yield
    except InputError as error:
        if table.encoding.lower().startswith("utf") or str(error).isascii():
            raise
        raise InputError(
            f'{error.text}\nThe file was read as {table.encoding}. If its accents look wrong, save it as "CSV UTF-8".'
        ) from None


def read_numbers(table: Table, column: Column) -> NDArray[np.float64]:
    """Each row's number, NaN where empty. One message reports all the cells that are not numbers."""
    faults, decimal = Faults(table), decimal_mark(table, column.cells)
    numbers = faults.read(column, lambda cell: read_number(cell, decimal), math.nan)
    faults.check()
    return np.array(numbers, np.float64).take(column.codes)


def read_texts(column: Column) -> list[str]:
    """Each row's cell as a name."""
    texts: list[str] = np.array([cell_text(cell) for cell in column.cells], object)[column.codes].tolist()
    return texts


def plain_cell(value: object) -> Cell:
    """Any Python value as a cell. Lists and mappings become their JSON text, which scales can read."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, int) and abs(value) >= 2**63:
        return str(value)
    if isinstance(value, Cell):
        return None if value != value else value
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    if isinstance(value, Mapping | list | tuple):
        import json

        return json.dumps(dict(value) if isinstance(value, Mapping) else value, ensure_ascii=False, default=str)
    return str(value)
