"""Excel 97's .xls, through xlrd."""

import io
from collections.abc import Iterator
from typing import Any

import xlrd

from tiltpoint.tables.sheets.shown import Merge, shown
from tiltpoint.tables.table import Cell


class XlsBook:
    def __init__(self, data: bytes) -> None:
        self._book = book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
        self._formats = [getattr(book.format_map.get(xf.format_key), "format_str", "") or "" for xf in book.xf_list]
        self.sheets = {sheet.name: not sheet.visibility for sheet in book.sheets()}

    def rows(self, sheet: str) -> Iterator[list[Cell]]:
        return (list(map(self._cell, row)) for row in self._book.sheet_by_name(sheet).get_rows())

    def merges(self, sheet: str) -> list[Merge]:
        return [Merge(range(*span[:2]), range(*span[2:])) for span in self._book.sheet_by_name(sheet).merged_cells]

    def hidden(self, sheet: str, *, columns: bool) -> list[range]:
        own = self._book.sheet_by_name(sheet)
        lines = own.colinfo_map if columns else own.rowinfo_map
        return [range(place, place + 1) for place, line in lines.items() if line.hidden]

    def _cell(self, cell: Any) -> Cell:
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return str(xlrd.error_text_from_code[cell.value])
        if cell.ctype == xlrd.XL_CELL_DATE:
            moment = xlrd.xldate_as_datetime(cell.value, self._book.datemode)
            return shown(moment.time() if cell.value < 1 else moment)
        value = bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value
        return shown(value, self._formats[cell.xf_index]) if value != "" else None
