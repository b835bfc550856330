"""Excel's .xlsx, .xlsm and .xlsb, through WolfXL."""

import io
import weakref
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import cache, lru_cache
from itertools import repeat
from typing import Any

import wolfxl
from wolfxl._rust import StreamingSheetReader
from wolfxl.styles.numbers import is_date_format, is_timedelta_format
from wolfxl.utils.datetime import from_excel
from wolfxl.utils.escape import unescape

from tiltpoint.tables.sheets.shown import Merge, shown
from tiltpoint.tables.table import Cell, Unsaved


class XlsbBook:
    """An .xlsb file, which only Excel writes, and so has all its formulas' results."""

    def __init__(self, data: bytes, *, read_only: bool = False) -> None:
        self._book: Any = wolfxl.load_workbook(io.BytesIO(data), read_only=read_only, data_only=True)
        # Its native part must be freed by the thread that made it, and its cycles would leave that to any thread.
        weakref.finalize(self, self._book.close)
        self.sheets = {sheet.title: sheet.sheet_state == "visible" for sheet in self._book.worksheets}

    def rows(self, sheet: str) -> Iterator[list[Cell]]:
        for row in self._book[sheet].iter_rows(min_row=1, min_col=1):
            yield [shown(cell.value, cell.number_format or "") for cell in row]

    def merges(self, sheet: str) -> list[Merge]:
        spans = self._book[sheet].merged_cells.ranges
        return [Merge(range(s.min_row - 1, s.max_row), range(s.min_col - 1, s.max_col)) for s in spans]


class XlsxBook(XlsbBook):
    """Streams a sheet through the reader beneath WolfXL's ``iter_rows``, to which pyproject.toml pins its version.

    That gives a cell's format, formula and result at once. ``iter_rows`` needs two passes, each three times as long.
    """

    def __init__(self, data: bytes) -> None:
        super().__init__(data, read_only=True)
        self._data, native = data, self._book._rust_reader
        self._format = cache(lambda style: native.read_format_for_style_id(style or 0).get("number_format") or "")
        # Programs that cannot calculate ask for this, and some store 0 meanwhile. A spreadsheet clears it on saving.
        self._uncalculated = bool((native.read_calc_properties() or {}).get("full_calc_on_load"))

    def rows(self, sheet: str) -> Iterator[list[Cell]]:
        done, read = 0, lru_cache(maxsize=1 << 16, typed=True)(self._cell)
        with closing(StreamingSheetReader.open_from_bytes(self._data, sheet, 1, None, None, None)) as reader:
            while found := reader.read_next_row():
                line, cells = found
                yield from repeat([], line - done - 1)
                row: list[Cell] = [None] * (cells[-1][0] if cells else 0)
                for column, value, style, _ in cells:
                    if type(value) is str and "_x" not in value:
                        row[column - 1] = value
                    else:
                        row[column - 1] = read(self._result(value) if type(value) is dict else value, style)
                done = line
                yield row

    def _result(self, cell: dict[str, Any]) -> Any:
        """That of a formula, or an error's text."""
        if cell["type"] == "error":
            return cell["value"]
        result = cell.get("cached")
        missing = result is None and cell.get("cached_type") != "str"
        return Unsaved(cell["formula"] or "=") if missing or (result == 0 and self._uncalculated) else result

    def _cell(self, value: Any, style: int | None) -> Cell:
        if value is None or isinstance(value, str):
            return unescape(value) if type(value) is str else value
        form = self._format(style)
        if is_date_format(form) and not isinstance(value, bool):
            with suppress(OverflowError, ValueError):
                value = from_excel(value, self._book.epoch, timedelta=is_timedelta_format(form))
        return shown(value, form)
