"""Excel's .xlsx, .xlsm and .xlsb, through WolfXL."""

import io
import posixpath
import re
import weakref
import zipfile
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import cache, lru_cache
from itertools import repeat
from typing import Any

import wolfxl
from lxml import etree
from wolfxl._rust import StreamingSheetReader
from wolfxl.styles.numbers import is_date_format, is_timedelta_format
from wolfxl.utils.datetime import from_excel
from wolfxl.utils.escape import unescape

from tiltpoint.tables.sheets.shown import Merge, shown
from tiltpoint.tables.table import Cell, Unsaved

_HIDDEN = [re.compile(rb"""<(?:\w+:)?%b\s[^<>]*\bhidden=["'](?:1|true)[^<>]*""" % tag) for tag in (b"row", b"col")]
_PLACES = re.compile(rb"""\s(?:r|min|max)=["'](\d+)""")
_LONGEST_TAG = 2000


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

    def hidden(self, sheet: str, *, columns: bool) -> Iterator[range]:
        own = self._book[sheet]
        if columns:
            return (range(line.min - 1, line.max) for line in own.column_dimensions.values() if line.hidden)
        return (range(number - 1, number) for number, line in own.row_dimensions.items() if line.hidden)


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

    def hidden(self, sheet: str, *, columns: bool) -> Iterator[range]:
        """WolfXL would load the whole sheet for this, at ten times the time and memory of scanning its text."""
        place = self._book.sheetnames.index(sheet)
        with zipfile.ZipFile(io.BytesIO(self._data)) as archive, archive.open(_part(archive, place)) as text:
            rest = b""
            while block := text.read(1 << 20):
                whole, _, rest = (rest[-_LONGEST_TAG:] + block).rpartition(b">")
                for tag in _HIDDEN[columns].findall(whole) if b"hidden" in whole else ():
                    if places := [int(number) for number in _PLACES.findall(tag)]:
                        yield range(min(places) - 1, max(places))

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


def _part(archive: zipfile.ZipFile, sheet: int) -> str:
    """The name of the file within the workbook that holds the sheet in this place."""

    def listed(name: str, tag: str) -> list[Any]:
        return etree.fromstring(archive.read(name), etree.XMLParser(resolve_entities=False)).findall(f".//{{*}}{tag}")

    def targets(owner: str) -> list[tuple[Any, str]]:
        folder, name = posixpath.split(owner)
        links = listed(posixpath.join(folder, "_rels", f"{name}.rels"), "Relationship")
        return [(link, posixpath.normpath(posixpath.join(folder, link.get("Target"))).lstrip("/")) for link in links]

    book = next(target for link, target in targets("") if link.get("Type").endswith("/officeDocument"))
    entry = listed(book, "sheet")[sheet]
    key = next(value for name, value in entry.items() if name.endswith("}id"))
    return next(target for link, target in targets(book) if link.get("Id") == key)
