"""OpenDocument's .ods, whose cells state their own type and span."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import repeat
from typing import IO, Any

import msgspec
from lxml import etree

from tiltpoint.tables.layout import check_size
from tiltpoint.tables.sheets.shown import Merge, percentage, shown
from tiltpoint.tables.table import Cell, Unsaved

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "style", "table", "text")
)
_ROW, _COLUMN = f"{_TABLE}table-row", f"{_TABLE}table-column"
_SPACES = {f"{_TEXT}s": " ", f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}
_MOST_SPACES = 100
_MOST_ROWS = 1 << 24


class OdsBook:
    def __init__(self, content: IO[bytes], source: str, limit: int) -> None:
        self.sheets: dict[str, bool] = {}
        self._runs: dict[str, list[tuple[list[Cell], int]]] = {}
        """Each sheet's rows, with how many times each is repeated."""
        self._merges: dict[str, list[Merge]] = {}
        self._hidden: dict[tuple[str, str], list[range]] = defaultdict(list)
        """By the sheet's name and the tag of rows or of columns."""
        self._source, self._limit = source, limit
        hidden, runs, merges, done, held = set[str | None](), [], list[Merge](), 0, 0
        tags = (_ROW, f"{_TABLE}table", f"{_STYLE}table-properties", _COLUMN)
        across = 0
        for _, element in etree.iterparse(content, tag=tags, resolve_entities=False):
            if element.tag == tags[0]:
                runs.append((self._row(element, done, merges), min(_count(element, "rows-repeated"), _MOST_ROWS)))
                self._mark_hidden(element, range(done, done + runs[-1][1]))
                done, held = done + runs[-1][1], held + len(runs[-1][0])
                check_size(held, 1, source, limit)
            elif element.tag == _COLUMN:
                span = range(across, across + _count(element, "columns-repeated"))
                self._mark_hidden(element, span)
                across = span.stop
            elif element.tag == tags[1]:
                while runs and not runs[-1][0]:
                    runs.pop()
                check_size(sum(times for _, times in runs), 1, source, limit)
                name = element.get(f"{_TABLE}name", "")
                self.sheets[name] = element.get(f"{_TABLE}style-name") not in hidden
                self._runs[name], self._merges[name] = runs, merges
                runs, merges, done, across = [], [], 0, 0
            elif element.get(f"{_TABLE}display") == "false":
                hidden.update(style.get(f"{_STYLE}name") for style in element.iterancestors(f"{_STYLE}style"))
            element.clear()

    def rows(self, sheet: str) -> Iterator[list[Cell]]:
        return (list(row) for cells, times in self._runs[sheet] for row in repeat(cells, times))

    def merges(self, sheet: str) -> list[Merge]:
        return self._merges[sheet]

    def hidden(self, sheet: str, *, columns: bool) -> list[range]:
        return self._hidden[sheet, _COLUMN if columns else _ROW]

    def _mark_hidden(self, element: Any, span: range) -> None:
        if element.get(f"{_TABLE}visibility", "visible") != "visible":
            for table in element.iterancestors(f"{_TABLE}table"):
                self._hidden[table.get(f"{_TABLE}name", ""), element.tag].append(span)

    def _row(self, element: Any, line: int, merges: list[Merge]) -> list[Cell]:
        row: list[Cell] = []
        place = 0
        for cell in element:
            times = _count(cell, "columns-repeated")
            if cell.tag == f"{_TABLE}table-cell" and (value := _value(cell)) is not None:
                check_size(1, place + times, self._source, self._limit)
                row += [None] * (place - len(row)) + [value] * times
                if (span := (_count(cell, "rows-spanned"), _count(cell, "columns-spanned"))) != (1, 1):
                    merges.append(Merge(range(line, line + span[0]), range(place, place + span[1])))
            place += times
        return row


def _count(element: Any, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


def _value(cell: Any) -> Cell:
    match cell.get(f"{_OFFICE}value-type"):
        case "float" | "currency":
            return shown(float(cell.get(f"{_OFFICE}value")))
        case "percentage":
            return percentage(float(cell.get(f"{_OFFICE}value")))
        case "boolean":
            return shown(cell.get(f"{_OFFICE}boolean-value") == "true")
        case "date":
            return shown(datetime.fromisoformat(cell.get(f"{_OFFICE}date-value")))
        case "time":
            return msgspec.convert(cell.get(f"{_OFFICE}time-value"), timedelta)
    if lines := [_text(part) for part in cell if part.tag == f"{_TEXT}p"]:
        return "\n".join(lines) or None
    formula = cell.get(f"{_TABLE}formula")
    return cell.get(f"{_OFFICE}string-value") or (formula and Unsaved(formula.removeprefix("of:")))


def _text(element: Any) -> str:
    if element.tag in _SPACES:
        return _SPACES[element.tag] * min(int(element.get(f"{_TEXT}c", 1)), _MOST_SPACES)
    return "".join([element.text or "", *(_text(part) + (part.tail or "") for part in element)])
