"""Excel and OpenDocument workbooks."""

import io
import math
import re
import traceback
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import IO, Any, BinaryIO

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from tiltpoint.base.errors import InputError, at
from tiltpoint.base.names import NameIndex, fold
from tiltpoint.base.settings import setting
from tiltpoint.base.text import read_limited
from tiltpoint.tables.layout import HEAD_ROWS, Matcher, Reading, arrange, check_size, find_layout
from tiltpoint.tables.table import Cell, Table

MAX_WORKBOOK_BYTES = 100_000_000
MAX_UNPACKED_BYTES = 500_000_000
MAX_SHEET_CELLS = 20_000_000
_EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_TEXT = 1_048_576, 16_384, 32_767
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})([0-9]{1,9})"[^<>/]*>')
_WIDEST = 60
_TIME_FORMATS = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss", timedelta: "[h]:mm:ss"}


class Workbook:
    """The sheets of the file called ``source``."""

    def __init__(self, data: bytes, source: str) -> None:
        self.source = source
        with self._reading():
            if data.startswith(b"PK"):
                _check_unpacked(data, source)
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.names = NameIndex([sheet.name for sheet in sheets])
        self.visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]

    def find(self, sheet: str) -> str:
        """The name of the sheet that the user means."""
        with at(self.source):
            return self.names.names[self.names.find(sheet, problem="is not a sheet here", choices="sheets")]

    def place(self, sheet: str) -> str:
        """Where a sheet is, for messages."""
        return f'{self.source}, sheet "{sheet}"' if len(self.names.names) > 1 else self.source

    def rows(self, sheet: str) -> list[list[Cell]]:
        """A sheet's cells from A1. An error such as #N/A is its text, never an empty cell."""
        with self._reading():
            found = self._book.get_sheet_by_name(sheet, load_merged_cells=False)
            last_row, last_column = found.end or (0, 0)
            check_size(last_row + 1, last_column + 1, self.place(sheet), MAX_SHEET_CELLS)
            rows = found.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
        return [[cell.value if isinstance(cell, CellError) else cell for cell in row] for row in rows]

    def table(self, sheet: str | None, match: Matcher) -> Table:
        """The table in ``sheet``, in the sheet "Alternatives", or in the only one with the expected names."""
        usual = [name for name in self.visible if fold(name) == "alternatives"]
        grids = {name: self.rows(name) for name in (usual or self.visible if sheet is None else [self.find(sheet)])}
        fits = {name: find_layout(rows[:HEAD_ROWS], match).matches for name, rows in grids.items() if rows}
        if not fits:
            raise InputError(f"{self.source}: there is no table here. Fill in a header row and the rows under it.")
        likely = [name for name, matches in fits.items() if 2 * matches > max(fits.values())] or list(fits)[:1]
        if len(likely) > 1:
            sheets = " or ".join(f'"{name}"' for name in likely)
            raise InputError(
                f"{self.source}: the table could be in sheet {sheets}. "
                f"Choose one with {setting('sheet')}. Or keep only one."
            )
        return replace(next(arrange(grids[likely[0]], self.place(likely[0]), match)), from_workbook=True)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
            raise InputError(
                f"{self.source}: this workbook is damaged, or locked by a password ({error}). Save it again as .xlsx."
            ) from None


def read(stream: BinaryIO, reading: Reading) -> list[Table]:
    """A workbook's table, as one chunk."""
    data = read_limited(stream, reading.source, MAX_WORKBOOK_BYTES, "a workbook")
    return [Workbook(data, reading.source).table(reading.sheet, reading.match)]


def _check_unpacked(data: bytes, source: str) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"{source}: this workbook unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB. Use CSV.")
        # One stray cell far from the table would make calamine allocate gigabytes for the empty ones between.
        for member in archive.infolist():
            if member.filename.endswith(".xml"):
                with archive.open(member) as stream:
                    _check_extent(stream, source)


def _check_extent(sheet: IO[bytes], source: str) -> None:
    rows = columns = 0
    while block := sheet.read(1 << 20):
        if cells := _FILLED_CELL.findall(block):
            letters, numbers = map(set, zip(*cells, strict=True))
            rows = max(rows, *map(int, numbers))
            columns = max(columns, *(sum((c - 64) * 26**i for i, c in enumerate(name[::-1])) for name in letters))
        if rows * columns > MAX_SHEET_CELLS:
            raise InputError(
                f"{source}: a sheet reaches row {rows:,} and column {columns:,}, past the limit of "
                f"{MAX_SHEET_CELLS:,} cells. Delete stray cells far from the table, or use CSV."
            )


@contextmanager
def new_workbook(stream: BinaryIO, *, streaming: bool = False) -> Iterator[Any]:
    """An XlsxWriter workbook in which text stays text. If ``streaming``, rows must be written in order."""
    import xlsxwriter

    options = {"strings_to_formulas": False, "strings_to_urls": False, "remove_timezone": True}
    # A zip file that fails half-way complains again when it is collected, so it is packed in memory.
    packed = io.BytesIO()
    try:
        with xlsxwriter.Workbook(packed, options | {"constant_memory": streaming, "in_memory": not streaming}) as book:
            yield book
    except xlsxwriter.exceptions.FileCreateError as error:
        # Let go of the unfinished zip file while its buffer is still open.
        traceback.clear_frames(error.args[0].__traceback__)
        raise error.args[0] from None
    stream.write(packed.getbuffer())


def write(chunks: Iterable[Table], stream: BinaryIO, separator: str) -> None:
    """Write one sheet with a frozen header and filters."""
    with new_workbook(stream, streaming=True) as book:
        sheet, bold = book.add_worksheet("Results"), book.add_format({"bold": True})
        formats = {kind: book.add_format({"num_format": pattern}) for kind, pattern in _TIME_FORMATS.items()}
        done = 0
        for number, table in enumerate(chunks):
            check_fits(done + len(table), len(table.columns))
            for place, column in enumerate(table.columns if number == 0 else ()):
                longest = max(len(str(cell)) for cell in (column.name, *column.cells[:HEAD_ROWS]))
                sheet.set_column(place, place, min(longest + 3, _WIDEST))
                sheet.write_string(0, place, column.name, bold)
            for line, row in enumerate(zip(*(column.values() for column in table.columns), strict=True), done + 1):
                for place, cell in enumerate(row):
                    write_cell(sheet, line, place, cell, formats.get(type(cell)))
            done += len(table)
            sheet.autofilter(0, 0, done, max(len(table.columns) - 1, 0))
        sheet.freeze_panes(1, 0)


def check_fits(rows: int, columns: int) -> None:
    """Refuse a table that a sheet would cut short."""
    if rows >= _EXCEL_ROWS or columns > _EXCEL_COLUMNS:
        raise InputError(f"An Excel sheet holds {_EXCEL_ROWS:,} rows of {_EXCEL_COLUMNS:,} cells. Write CSV instead.")


def write_cell(sheet: Any, row: int, column: int, cell: Cell, style: Any = None) -> None:
    """Write a cell as what it is. XlsxWriter's own ``write`` would take "{=...}" for a formula."""
    if isinstance(cell, float) and not math.isfinite(cell):
        cell = None if math.isnan(cell) else str(cell)
    elif isinstance(cell, int) and abs(cell) >= 10**15:
        # Excel keeps 15 digits, which would change a long identifier.
        cell = str(cell)
    if not isinstance(cell, str):
        sheet.write(row, column, cell, style)
    elif len(cell) > _EXCEL_TEXT:
        raise InputError(f"Row {row + 1} has more text than the {_EXCEL_TEXT:,} characters of a cell. Write CSV.")
    else:
        sheet.write_string(row, column, cell, style)
