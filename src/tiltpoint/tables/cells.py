"""Reading cells as the numbers and names that people meant by them."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import fold, listing
from tiltpoint.base.numbers import number_text, parse_number, readings
from tiltpoint.tables.table import Cell, Column, Percentage, Table, Unsaved

_T = TypeVar("_T")
_REPORTED = 50
_THOUSANDS = re.compile(r"[0-9][.,][0-9]{3}(?![0-9])")
_UNIT = re.compile(r"(?<=[0-9]) ?[^\W\d_]\D*$")
_TYPED = re.compile(r"(?!\D*\d{16})\s*-?(?:0|[1-9][0-9]*)(?:[.,\s][0-9]{3})*(?:[.,][0-9]+)?(?:[eE][+-][0-9]+)?\s?%?\s*")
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
    refuse_unsaved(cell)
    text = cell_text(cell)
    if not text:
        return math.nan
    if fold(text) in _INFINITY:
        return math.inf
    if (number := parse_number(text, decimal)) is None:
        raise InputError(f'"{text[:200]}" is not a number. Write one such as 2.5 or 2,5.')
    return number


def refuse_unsaved(cell: Cell) -> None:
    """Refuse a formula that has no result."""
    if isinstance(cell, Unsaved):
        raise InputError(
            f"The formula {cell[:200]} has no saved result. Open the workbook, recalculate it "
            "(Ctrl+Alt+F9 in Excel, Ctrl+Shift+F9 in LibreOffice), and save it."
        )


def require_results(table: Table, columns: Iterable[Column]) -> None:
    """Refuse the formulas without a result in these columns."""
    faults = Faults(table)
    for column in columns if table.grid and table.separator is None else ():
        if Unsaved in set(map(type, column.cells)):
            faults.read(column, refuse_unsaved, None)
    faults.check()


def decimal_mark(table: Table, cells: Iterable[Cell]) -> str:
    """What settles "1,234" and "1.234" among ``cells``: the others, the rest of the table, or the file's separator."""
    texts = [cell for cell in cells if isinstance(cell, str)]
    if not any(map(_THOUSANDS.search, texts)):
        return ",." if table.separator == ";" else ""
    clear = _clear_marks(texts)
    shown = {mark for mark, _ in clear}
    if len(shown) == 1:
        mark = shown.pop()
        # People mix "2,5" and "1.125" in one column, so only a clear case proves that thousands are separated.
        if any(("." if mark == "," else ",") in cell for _, cell in clear):
            return mark
        return ",?" if mark == "," else ""
    elsewhere = {mark for column in table.columns for mark, _ in _clear_marks(column.cells)}
    if shown or elsewhere == {",", "."}:
        return ",."
    if elsewhere == {","}:
        return ",?"
    # Beside 950, and with no 1200 to show that thousands go unmarked, 10.000 may well be ten thousand.
    digits = max((len(text) for text in map(str.strip, texts) if text.isdecimal()), default=0)
    return ",." if table.separator == ";" or (digits == 3 and table.separator != ",") else ""


def _clear_marks(cells: Iterable[Cell]) -> list[tuple[str, str]]:
    """The cells that are numbers under one decimal mark only, each after that mark."""
    marked = (cell for cell in cells if isinstance(cell, str) and ("," in cell or "." in cell))
    return [(next(iter(marks)), cell) for cell in marked if len(marks := readings(_UNIT.sub("", cell))) == 1]


def check_percentages(columns: Iterable[Column], faults: "Faults", doubtful: Callable[[float], bool] = bool) -> None:
    """Beside 45%, a bare 40 or 0.5 may or may not be in per cent. Those that are ``doubtful`` are faults."""
    columns = list(columns)
    signed = (cell for column in columns for cell in column.cells if isinstance(cell, str) and "%" in cell)
    if (example := next(filter(readings, signed), None)) is None:
        return

    def check(cell: Cell) -> None:
        if "%" not in (text := cell_text(cell)) and any(map(doubtful, readings(text).values())):
            raise InputError(f'"{text}" has no %, though "{example.strip()}" has. Write all with %, or all without.')

    for column in columns:
        faults.read(column, check, None)


def typed_cells(table: Table, column: Column) -> list[Cell]:
    """A column's cells for a workbook, with numbers as numbers. Codes such as 007 stay text."""
    texts = [cell for cell in column.cells if isinstance(cell, str) and _TYPED.fullmatch(cell)]
    decimal, numbers = decimal_mark(table, texts), dict[Cell, Cell]()
    for text in texts:
        # Other formats say themselves which cells are numbers, but keep a percentage as text.
        if "%" in text or table.separator is not None:
            with suppress(InputError):
                if (number := parse_number(text, decimal)) is not None:
                    numbers[text] = Percentage(number) if "%" in text else number
    # Among names, 1.1 and 1.10 are two plots.
    if len(set(numbers.values())) < len(numbers) and column.name == table.columns[0].name:
        numbers = {}
    numbers |= {"TRUE": True, "FALSE": False}
    return [numbers.get(cell, cell) for cell in column.cells]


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

    def __len__(self) -> int:
        return self._count

    def check(self, way_out: str = "") -> None:
        """Raise the one message, if any cell was bad. It ends with ``way_out``."""
        lines = [line for _, line in sorted(self._found, key=lambda fault: fault[0])]
        if len(lines) > _REPORTED:
            lines[_REPORTED:] = ["More cells are bad. Correct these first."]
        elif len(lines) > 1:
            lines.insert(0, f"{self._count:,} cells cannot be read.")
        if lines:
            raise InputError("\n".join([*lines, way_out]).rstrip())


def read_numbers(table: Table, column: Column) -> NDArray[np.float64]:
    """Each row's number, NaN where empty. One message reports all the cells that are not numbers."""
    faults, decimal = Faults(table), decimal_mark(table, column.cells)
    numbers = faults.read(column, lambda cell: read_number(cell, decimal), math.nan)
    check_percentages([column], faults)
    faults.check()
    return np.array(numbers, np.float64).take(column.codes)


def read_texts(column: Column) -> list[str]:
    """Each row's cell as a name."""
    different = [cell.strip() if type(cell) is str else cell_text(cell) for cell in column.cells]
    texts: list[str] = np.array(different, object)[column.codes].tolist()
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
