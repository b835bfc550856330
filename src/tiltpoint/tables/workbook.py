"""Excel and OpenDocument workbooks."""

import io
import math
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from itertools import chain, compress, islice
from typing import Any, BinaryIO

import numpy as np

from tiltpoint.base.errors import InputError, at
from tiltpoint.base.names import NameIndex, fold, listing
from tiltpoint.base.notes import note
from tiltpoint.base.settings import setting
from tiltpoint.base.text import read_limited
from tiltpoint.tables.layout import HEAD_ROWS, Reading, arrange, check_size, filled, find_layout
from tiltpoint.tables.sheets.shown import Book, Merge
from tiltpoint.tables.table import Cell, Percentage, Table

MAX_WORKBOOK_BYTES = 100_000_000
MAX_UNPACKED_BYTES = 500_000_000
MAX_SHEET_CELLS = 20_000_000
_EXCEL_ROWS, _EXCEL_COLUMNS, EXCEL_TEXT = 1_048_576, 16_384, 32_767
NUMBER_FORMATS = {
    datetime: "yyyy-mm-dd hh:mm:ss",
    date: "yyyy-mm-dd",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
    Percentage: "0.0#%",
}


class Workbook:
    """The sheets of the file called ``source``."""

    def __init__(self, data: bytes, source: str) -> None:
        self.source = source
        with self._reading():
            self._book = _open(data, source)
        self.names = NameIndex(list(self._book.sheets))
        self.visible = [name for name, visible in self._book.sheets.items() if visible]

    def find(self, sheet: str) -> str:
        """The name of the sheet that the user means."""
        with at(self.source):
            return self.names.names[self.names.find(sheet, problem="is not a sheet here", choices="sheets")]

    def place(self, sheet: str) -> str:
        """Where a sheet is, for messages."""
        return f'{self.source}, sheet "{sheet}"' if len(self.names.names) > 1 else self.source

    def rows(self, sheet: str) -> list[list[Cell]]:
        """A small sheet's cells from A1, or none if it is empty."""
        rows = list(self._stream(sheet))
        return rows if any(map(filled, chain.from_iterable(rows))) else []

    def tables(self, reading: Reading) -> Iterator[Table]:
        """The table in the sheet asked for, in the sheet "Alternatives", or in the only one with the expected names."""
        usual = [name for name in self.visible if fold(name) == "alternatives"]
        names = usual or self.visible if reading.sheet is None else [self.find(reading.sheet)]
        heads = {name: list(islice(self._stream(name), HEAD_ROWS)) for name in names}
        heads = {name: head for name, head in heads.items() if any(map(filled, chain.from_iterable(head)))}
        if not heads:
            raise InputError(f"{self.source}: there is no table here. Fill in a header row and the rows under it.")
        fits = {name: find_layout(head, reading.match).matches for name, head in heads.items()}
        sheet, *rivals = [name for name, matches in fits.items() if 2 * matches > max(fits.values())] or list(fits)[:1]
        if rivals:
            sheets = " or ".join(f'"{name}"' for name in (sheet, *rivals))
            raise InputError(
                f"{self.source}: the table could be in sheet {sheets}. "
                f"Choose one with {setting('sheet')}. Or keep only one."
            )
        if len(fits) > 1:
            note(f'{self.source}: only sheet "{sheet}" was read. Choose another with {setting("sheet")}.')
        chunks = arrange(self._stream(sheet), self.place(sheet), reading.match, chunk_rows=reading.chunk_rows)
        return self._noting_hidden(sheet, chunks)

    def _noting_hidden(self, sheet: str, chunks: Iterable[Table]) -> Iterator[Table]:
        """Someone who has filtered a sheet may think that only the rows in sight count."""
        hidden = None
        for table in chunks:
            if hidden is None:
                hidden = np.zeros(_EXCEL_ROWS + 1, bool)
                with self._reading():
                    for span in self._book.hidden(sheet, columns=table.turned):
                        hidden[span.start + 1 : span.stop + 1] = True
            if found := list(compress(table.numbers, hidden.take(table.numbers, mode="clip"))):
                kind = "column" if table.turned else "row"
                places = listing(f"{kind} {number}" for number in found)
                note(f"{table.source}: hidden {kind}s count too: {places}. Delete any that should not.")
            yield table

    def _stream(self, sheet: str) -> Iterator[list[Cell]]:
        """A sheet's rows, none narrower than the widest of those that decide the layout."""
        with self._reading():
            rows = _unmerged(self._book.rows(sheet), self._book.merges(sheet))
            head = list(islice(rows, HEAD_ROWS))
            width, cells = max(map(len, head), default=0), 0
            blank: list[Cell] = [None] * width
            for row in chain(head, rows):
                if (cells := cells + max(len(row), width)) > MAX_SHEET_CELLS:
                    check_size(cells, 1, self.place(sheet), MAX_SHEET_CELLS)
                yield row + blank[len(row) :]

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (InputError, MemoryError):
            raise
        except Exception as error:  # The libraries report a damaged file as whatever they tripped over.
            raise InputError(
                f"{self.source}: this workbook is damaged, or locked by a password ({error}). Save it again as .xlsx."
            ) from None


def _open(data: bytes, source: str) -> Book:
    if not data.startswith(b"PK"):
        from tiltpoint.tables.sheets import xls

        return xls.XlsBook(data)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"{source}: this workbook unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB. Use CSV.")
        if "content.xml" in archive.namelist():
            from tiltpoint.tables.sheets import ods

            return ods.OdsBook(archive.open("content.xml"), source, MAX_SHEET_CELLS)
        from tiltpoint.tables.sheets import xlsx

        return (xlsx.XlsbBook if "xl/workbook.bin" in archive.namelist() else xlsx.XlsxBook)(data)


def _unmerged(rows: Iterable[list[Cell]], merges: Iterable[Merge]) -> Iterator[list[Cell]]:
    """A merged cell fills all that it spans, in each row that has something else. So a title stays one cell."""
    starting = defaultdict(list)
    for merge in merges:
        starting[merge.rows.start].append(merge)
    spanning: list[tuple[Merge, Cell]] = []
    for line, row in enumerate(rows):
        if spanning or line in starting:
            spanning = [(merge, cell) for merge, cell in spanning if line in merge.rows]
            # LibreOffice can keep the contents of the cells that are covered.
            covered = {place for merge, _ in spanning for place in merge.columns[: len(row)]}
            row = [None if place in covered else cell for place, cell in enumerate(row)]
            begun = [(merge, row[merge.columns.start]) for merge in starting[line] if merge.columns.start < len(row)]
            own = sum(map(filled, row))
            spanning += begun
            title = own == 1 and len(spanning) == 1 and len(begun) == 1
            for merge, cell in spanning if own and not title else ():
                stop = min(merge.columns.stop, _EXCEL_COLUMNS)
                row += [None] * (stop - len(row))
                row[merge.columns.start : stop] = [cell] * (stop - merge.columns.start)
        yield row


def read(stream: BinaryIO, reading: Reading) -> Iterator[Table]:
    """A workbook's table, whole or in chunks."""
    return Workbook(read_limited(stream, reading.source, MAX_WORKBOOK_BYTES, "a workbook"), reading.source).tables(
        reading
    )


@contextmanager
def new_workbook(stream: BinaryIO) -> Iterator[Any]:
    """An XlsxWriter workbook in which text stays text."""
    import xlsxwriter

    options = {"strings_to_formulas": False, "strings_to_urls": False, "remove_timezone": True, "in_memory": True}
    with xlsxwriter.Workbook(stream, options) as book:
        yield book


def write(chunks: Iterable[Table], stream: BinaryIO, separator: str) -> None:
    """Write one sheet of results."""
    from tiltpoint.tables.sheets import results

    results.write(chunks, stream)


def check_fits(rows: int, columns: int) -> None:
    """Refuse a table that a sheet would cut short."""
    if rows >= _EXCEL_ROWS or columns > _EXCEL_COLUMNS:
        raise InputError(f"An Excel sheet holds {_EXCEL_ROWS:,} rows of {_EXCEL_COLUMNS:,} cells. Write CSV instead.")


def storable(cell: Cell) -> Cell:
    """A cell, as text if a sheet could not hold it as a number."""
    if isinstance(cell, float) and not math.isfinite(cell):
        return None if math.isnan(cell) else str(cell)
    # Excel keeps 15 digits, which would change a long identifier.
    return str(cell) if isinstance(cell, int) and abs(cell) >= 10**15 else cell


def write_cell(sheet: Any, row: int, column: int, cell: Cell, style: Any = None) -> None:
    """Write a cell as what it is. XlsxWriter's own ``write`` would take "{=...}" for a formula."""
    cell = storable(cell)
    if not isinstance(cell, str):
        sheet.write(row, column, cell, style)
    elif len(cell) > EXCEL_TEXT:
        raise InputError(f"Row {row + 1} has more text than the {EXCEL_TEXT:,} characters of a cell. Write CSV.")
    else:
        sheet.write_string(row, column, cell, style)
