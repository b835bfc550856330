"""Sorting and filtering a table for the page, by each column's distinct cells."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cached_property
from typing import NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray

from tiltpoint.analyses.ranking import Ranked
from tiltpoint.base.names import without_accents
from tiltpoint.base.numbers import parse_number
from tiltpoint.tables.cells import cell_text
from tiltpoint.tables.table import Column
from tiltpoint.web.dates import dates_in

_MOST_CHOICES = 30
_DIGITS = re.compile(r"\d+")


class GridColumn:
    """``scale`` lists the values that sort in an order of their own."""

    def __init__(self, column: Column, scale: Sequence[str] = ()) -> None:
        self.column, self._scale = column, {without_accents(name): rank for rank, name in enumerate(scale)}

    def text(self, row: int) -> str:
        return cell_text(self.column.cells[self.column.codes[row]])

    def choices(self) -> list[str] | None:
        """The column's texts in order, if they are few enough to choose from."""
        codes = np.flatnonzero(np.bincount(self.column.codes))
        if len({self._texts[code] for code in codes.tolist()}) > _MOST_CHOICES:
            return None
        return list(dict.fromkeys(self._texts[code] for code in codes[np.argsort(self._ranks[codes])].tolist()))

    def equal_to(self, text: str) -> NDArray[np.bool_]:
        return np.array([own == text for own in self._texts], bool).take(self.column.codes)

    def containing(self, text: str) -> NDArray[np.bool_]:
        wanted = without_accents(text)
        return np.array([wanted in own for own in self._folded], bool).take(self.column.codes)

    def sorted(self, rows: NDArray[np.intp], *, descending: bool) -> NDArray[np.intp]:
        """Empty cells come last either way, and equal ones keep their order."""
        codes = self.column.codes[rows]
        empty = np.array([not text for text in self._texts], bool)
        return rows[np.lexsort((self._ranks[codes] * (-1 if descending else 1), empty[codes]))]

    @cached_property
    def _texts(self) -> list[str]:
        return [cell_text(cell) for cell in self.column.cells]

    @cached_property
    def _folded(self) -> list[str]:
        return [without_accents(text) for text in self._texts]

    @cached_property
    def _ranks(self) -> NDArray[np.intp]:
        dates = dates_in(self._folded)
        keys = [self._key(text, dates.get(text)) for text in self._folded]
        ranks = {key: rank for rank, key in enumerate(sorted(set(keys)))}
        return np.array([ranks[key] for key in keys], np.intp)

    def _key(self, text: str, date: datetime | None) -> tuple[int, float, str]:
        """The scale's values, then dates, numbers and other text, in which "farm 9" comes before "farm 10"."""
        if text in self._scale:
            return 0, self._scale[text], ""
        if date is not None:
            return 1, (date - datetime.min).total_seconds(), ""
        number = parse_number(text, ",.")
        return (3, 0, _DIGITS.sub(lambda digits: digits[0].zfill(20), text)) if number is None else (2, number, "")


class RankColumn(GridColumn):
    """Sorts by merit, so that a row whose class is uncertain stands where its worst class would put it."""

    def __init__(self, name: str, ranked: Ranked) -> None:
        super().__init__(Column.of(name, (rank or None for rank in ranked.ranks.tolist())))
        self._merits = ranked.merits

    def sorted(self, rows: NDArray[np.intp], *, descending: bool) -> NDArray[np.intp]:
        return rows[np.argsort(self._merits[rows] * (1 if descending else -1), kind="stable")]


class Narrowing(TypedDict):
    """The rows wanted, and their order. Columns go by name."""

    text: str
    equal: Mapping[str, str]
    sort: str | None
    descending: bool
    ranked: NotRequired[bool]
    """Whether there is a column of ranks."""


def narrowed(columns: Mapping[str, GridColumn], size: int, narrowing: Narrowing) -> NDArray[np.intp]:
    """The rows that hold the ``text`` in some column and pass every filter. Columns that are gone are ignored."""
    wanted = np.ones(size, bool)
    if narrowing["text"].strip():
        wanted = np.any([column.containing(narrowing["text"]) for column in columns.values()], axis=0)
    for name, text in narrowing["equal"].items():
        if name in columns:
            wanted &= columns[name].equal_to(text)
    rows = np.flatnonzero(wanted)
    if (sort := narrowing["sort"]) is not None and sort in columns:
        return columns[sort].sorted(rows, descending=narrowing["descending"])
    return rows
