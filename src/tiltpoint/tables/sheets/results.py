"""A table of results as an .xlsx file.

XlsxWriter makes the workbook, its styles and its header. It takes 3 microseconds over each cell, so the rows are
put in here, where each distinct cell is spelled only once.
"""

import io
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from html import escape
from typing import BinaryIO

import numpy as np
from xlsxwriter.utility import xl_range

from tiltpoint.base.errors import InputError
from tiltpoint.tables.cells import typed_cells
from tiltpoint.tables.layout import HEAD_ROWS
from tiltpoint.tables.table import Cell, Column, Table
from tiltpoint.tables.workbook import EXCEL_TEXT, NUMBER_FORMATS, check_fits, new_workbook, storable

_SHEET = "xl/worksheets/sheet1.xml"
_STYLES = {kind: number for number, kind in enumerate(NUMBER_FORMATS, 1)}
_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_EPOCH = datetime(1899, 12, 30)
_WIDEST = 60
_WRITTEN_CELLS = 100_000


def write(chunks: Iterable[Table], stream: BinaryIO) -> None:
    """Write one sheet with a frozen header and filters, in constant memory."""
    widths: list[tuple[str, int]] = []
    done = 0
    # The sheet's size comes before its rows, so they wait in a file that has no name and so cannot be left behind.
    with tempfile.TemporaryFile() as rows:
        for table in chunks:
            check_fits(done + len(table), len(table.columns))
            widths = widths or [(column.name, _width(column)) for column in table.columns]
            rows.writelines(_rows(table, done + 2))
            done += len(table)
        size, extent = rows.tell(), xl_range(0, 0, done, max(len(widths) - 1, 0))
        rows.seek(0)
        # A zip file that fails half-way complains again when it is collected, so it is packed in memory.
        packed = io.BytesIO()
        with _frame(widths, done) as frame, zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as book:
            for name in frame.namelist():
                if name != _SHEET:
                    book.writestr(name, frame.read(name))
            before, end, after = frame.read(_SHEET).partition(b"</sheetData>")
            with book.open(_SHEET, "w", force_zip64=size > zipfile.ZIP64_LIMIT // 2) as sheet:
                sheet.write(re.sub(rb'(?<=<dimension ref=")[^"]*', extent.encode(), before))
                shutil.copyfileobj(rows, sheet)
                sheet.write(end + after)
    stream.write(packed.getbuffer())


def _frame(widths: list[tuple[str, int]], rows: int) -> zipfile.ZipFile:
    """The workbook without its rows."""
    stream = io.BytesIO()
    with new_workbook(stream) as book:
        for pattern in NUMBER_FORMATS.values():
            # XlsxWriter numbers the styles as they are first used, and keeps only those.
            book.add_format({"num_format": pattern})._get_xf_index()
        sheet, bold = book.add_worksheet("Results"), book.add_format({"bold": True})
        for place, (name, width) in enumerate(widths):
            sheet.set_column(place, place, width)
            sheet.write_string(0, place, name, bold)
        sheet.autofilter(0, 0, rows, max(len(widths) - 1, 0))
        sheet.freeze_panes(1, 0)
    return zipfile.ZipFile(stream)


def _width(column: Column) -> int:
    return min(max(len(str(cell)) for cell in (column.name, *column.cells[:HEAD_ROWS])) + 3, _WIDEST)


def _rows(table: Table, first_line: int) -> Iterable[bytes]:
    columns = [column.compact() for column in table.columns]
    texts = [np.array([_cell(cell, c.name) for cell in typed_cells(table, c)], object) for c in columns]
    step = _WRITTEN_CELLS // (len(texts) or 1) + 1
    for begin in range(0, len(table), step):
        cells = (text[column.codes[begin : begin + step]].tolist() for text, column in zip(texts, columns, strict=True))
        rows = enumerate(map("".join, zip(*cells, strict=True)), first_line + begin)
        yield "".join([f'<row r="{line}">{row}</row>' for line, row in rows]).encode("utf-8", "replace")


def _cell(cell: Cell, column: str) -> str:
    """A cell without an address follows the one before it."""
    cell = storable(cell)
    if cell is None or cell == "":
        return "<c/>"
    if isinstance(cell, str):
        if len(cell) > EXCEL_TEXT:
            raise InputError(
                f'Column "{column}" has more text than the {EXCEL_TEXT:,} characters of a cell. Write CSV.'
            )
        text = escape(_ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", cell), quote=False)
        space = ' xml:space="preserve"' * (text != text.strip() or "\n" in text)
        return f'<c t="inlineStr"><is><t{space}>{text}</t></is></c>'
    if isinstance(cell, bool):
        return f'<c t="b"><v>{cell:d}</v></c>'
    style = next((f' s="{number}"' for kind, number in _STYLES.items() if isinstance(cell, kind)), "")
    return f"<c{style}><v>{float(cell) if isinstance(cell, int | float) else _days(cell)}</v></c>"


def _days(moment: date | time | timedelta) -> float:
    if isinstance(moment, timedelta):
        return moment / timedelta(1)
    if isinstance(moment, time):
        moment = datetime.combine(_EPOCH, moment)
    elif not isinstance(moment, datetime):
        moment = datetime.combine(moment, time())
    return (moment.replace(tzinfo=None) - _EPOCH) / timedelta(1)
