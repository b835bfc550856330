"""What the kinds of workbook have in common."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime, time
from functools import lru_cache
from typing import NamedTuple, Protocol

from tiltpoint.base.numbers import number_text
from tiltpoint.tables.table import Cell

_LITERALS = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*]')


class Merge(NamedTuple):
    """The rows and columns that one cell spans, counted from 0."""

    rows: range
    columns: range


class Book(Protocol):
    sheets: dict[str, bool]
    """Whether each worksheet is visible."""

    def rows(self, sheet: str) -> Iterator[list[Cell]]:
        """The rows from A1, of any length. An error such as #N/A is its text, never an empty cell."""

    def merges(self, sheet: str) -> Iterable[Merge]: ...

    def hidden(self, sheet: str, *, columns: bool) -> Iterable[range]:
        """The rows, or else the ``columns``, that are hidden or filtered out, counted from 0."""


@lru_cache(maxsize=1024)
def is_percentage(number_format: str) -> bool:
    """Whether a format shows 0.45 as 45%. A % in quotes is only a label."""
    return "%" in _LITERALS.sub("", number_format)


def percentage(fraction: float) -> str:
    """0.45 as "45%". Three decimals get a fourth, so that they cannot pass for thousands."""
    return re.sub(r"\.\d{3}$", r"\g<0>0", number_text(100 * fraction)) + "%"


def shown(value: Cell, number_format: str = "") -> Cell:
    """A stored value as its cell shows it, though with all of the 15 digits that a spreadsheet keeps."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return percentage(value) if is_percentage(number_format) else float(number_text(value))
    return value.date() if isinstance(value, datetime) and value.time() == time() else value
