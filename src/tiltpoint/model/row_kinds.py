"""What a table's rows are: which column names them, and which only sum up the others."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import listing, without_accents
from tiltpoint.base.notes import note
from tiltpoint.base.numbers import parse_number, readings
from tiltpoint.model.cells import is_unknown
from tiltpoint.model.columns import Roles, is_result
from tiltpoint.model.mapping import NAMES
from tiltpoint.model.ruler import Ruler
from tiltpoint.model.scale import Scale
from tiltpoint.tables import summaries
from tiltpoint.tables.cells import cell_text, read_texts
from tiltpoint.tables.forms import NOTES
from tiltpoint.tables.layout import HEAD_ROWS
from tiltpoint.tables.table import Cell, Column, Table

_NAME_HEADERS = ("name", "nom", "ime", "naziv", "alternativa", "alternatives", "id", "option")


def names_column(table: Table, roles: Roles) -> int | None:
    """The column that names the rows. The first rows decide, so that a table's chunks and its whole agree."""
    if NAMES in roles.special:
        return roles.special[NAMES]

    def differing(place: int) -> list[str]:
        column = table.columns[place]
        texts = [cell_text(column.cells[code]) for code in column.codes[:HEAD_ROWS].tolist()]
        given = list(filter(None, texts))
        return given if len(set(given)) == len(given) >= 0.75 * len(texts) else []

    headers = {place: without_accents(table.columns[place].name) for place in roles.others}
    if headers.get(0) in ("", *_NAME_HEADERS):
        return 0
    called = (place for name in _NAME_HEADERS for place, header in headers.items() if header == name)
    free = (p for p, header in headers.items() if not NOTES.fullmatch(header) and not is_result(table.columns[p].name))
    likely = (place for place in free if (texts := differing(place)) and (place == 0 or not any(map(readings, texts))))
    place = 0 if 0 in headers and differing(0) else next(called, next(likely, None))
    if place and headers[place] not in _NAME_HEADERS:
        note(
            f'{table.source}: rows are named by column "{table.columns[place].name}". '
            f'To use another, call it "{NAMES}".'
        )
    return place


def summary_rows(table: Table, roles: Roles, kinds: Mapping[int, Scale | Ruler], *, whole: bool) -> list[int]:
    """The rows that are totals, means and the like. ``kinds`` says how the input at each place is read.

    A label alone does not make one, since a farm may be called Total: the numbers must bear it out, unless there are
    none or the table is not ``whole``. Nor do numbers alone, except in a last row that has no label.
    """
    rows = _Rows(table, roles, kinds)
    labels = _labelled(rows.texts, summaries.mentions_summary, summaries.hinted)
    last = len(table) - 1
    if last >= 2 and whole and not rows.has_label(last) and not rows.is_rated(last):
        labels[last] = ""
    if not labels:
        return []
    beside = _labelled(rows.texts, summaries.is_beside_summary, bool) if any(labels.values()) else {}
    rows.plain[[*labels, *beside]] = False
    found = {
        row: label
        for row, label in labels.items()
        if not rows.is_rated(row) and (rows.bear_out(row, label, whole) if label else rows.add_up_to(row))
    }
    if found:
        near = {row + step for row in (*found, *beside) for step in (-1, 1)}
        found |= {row: label for row, label in beside.items() if row in near and not rows.is_rated(row)}
        note(f"{table.source}: left out as summaries of the other rows: {_listed(table, found)}.")
    naming = [table.columns[place] for place in (roles.special.get(NAMES), *roles.others[:1]) if place is not None]
    kept = {
        row: label
        for row, label in labels.items()
        if row not in found and summaries.is_summary(label) and cell_text(_cell(naming[0], row)) == label
    }
    if kept:
        note(
            f"{table.source}: kept as alternatives, since their cells do not sum up the other rows: "
            f"{_listed(table, kept)}. Delete any that is a summary."
        )
    return sorted(found)


class _Rows:
    """What a table's cells say about the kind of each row."""

    def __init__(self, table: Table, roles: Roles, kinds: Mapping[int, Scale | Ruler]) -> None:
        self._names = [table.columns[roles.special[NAMES]]] if NAMES in roles.special else []
        self._others = [table.columns[place] for place in roles.others]
        self._costs = [table.columns[place] for place in roles.costs.values()]
        self._inputs = [(kind, table.columns[place]) for place, kind in kinds.items()]
        self.texts = [*self._names, *self._others]
        self.plain = np.ones(len(table), bool)
        """The rows that a summary may be of."""

    @cached_property
    def _measured(self) -> list[NDArray[np.float64]]:
        return [_numbers(column, kind) for kind, column in self._inputs if isinstance(kind, Ruler)]

    @cached_property
    def _own(self) -> list[NDArray[np.float64]]:
        return [_numbers(column, None) for column in (*self._others, *self._costs)]

    def has_label(self, row: int) -> bool:
        others = (cell_text(_cell(column, row)) for column in self._others)
        return any(cell_text(_cell(c, row)) for c in self._names) or any(t and not readings(t) for t in others)

    def is_rated(self, row: int) -> bool:
        return any(_is_value(kind, _cell(column, row)) for kind, column in self._inputs)

    def add_up_to(self, row: int) -> bool:
        """Whether each number in a row is the sum of several others."""
        given = [column for column in (*self._measured, *self._own) if not math.isnan(column[row])]
        terms = [(np.nan_to_num(column[self.plain]), column[row]) for column in given]
        # Where no row has a label or a rating, a sum in one column may be chance.
        enough = 1 if self.has_label(0) or self.is_rated(0) else 2
        return len(terms) >= enough and all(np.count_nonzero(t) > 1 and math.isclose(t.sum(), s) for t, s in terms)

    def bear_out(self, row: int, label: str, whole: bool) -> bool:
        """Whether a row's numbers sum up those just above it, those just below, or all."""
        marks = np.flatnonzero(~self.plain)
        above, below = marks[marks < row].max(initial=-1), marks[marks > row].min(initial=len(self.plain))
        groups = (slice(above + 1, row), slice(row + 1, below), self.plain)

        def fits(columns: list[NDArray[np.float64]]) -> list[bool]:
            given = ((c[row], [c[group] for group in groups]) for c in columns if not math.isnan(c[row]))
            # A row of totals often holds the mean of a rate.
            return [any(summaries.sums_up(word, *numbers) for word in (label, "mean")) for numbers in given]

        measured = fits(self._measured)
        if summaries.is_summary(label):
            return not whole or not measured or any(measured) or any(fits(self._own))
        if measured and whole:
            return all(measured)
        return _opens_as_summary(label) or any(fits(self._own))


def _opens_as_summary(label: str) -> bool:
    words = label.split()
    return summaries.is_summary(words[0]) or words[-1].lower() == "total"


def _labelled(columns: Sequence[Column], fits: Callable[[str], bool], hinted: Callable[[str], bool]) -> dict[int, str]:
    """The rows that have a text which ``fits`` in one of the ``columns``, and the first such text."""
    found: dict[int, str] = {}
    for column in reversed(columns):
        texts = [cell for cell in column.cells if isinstance(cell, str)]
        if hinted("\n".join(texts)) and (fitting := {text.strip() for text in texts if fits(text)}):
            found |= {row: text for row, text in enumerate(read_texts(column)) if text in fitting}
    return found


def _cell(column: Column, row: int) -> Cell:
    return column.cells[int(column.codes[row])]


def _is_value(kind: Scale | Ruler, cell: Cell) -> bool:
    """Whether a cell rates an input in words. No total does, though it may hold a count or a dash."""
    text = cell_text(cell)
    if isinstance(kind, Scale) and kind.names.matches(text):
        return True
    return not is_unknown(text) and text[0].isalpha()


def _numbers(column: Column, ruler: Ruler | None) -> NDArray[np.float64]:
    found = np.full(len(column.cells), math.nan)
    for code, cell in enumerate(column.cells):
        with suppress(InputError):
            number = ruler.number(cell) if ruler else parse_number(cell_text(cell))
            found[code] = math.nan if number is None else number
    return found.take(column.codes)


def _listed(table: Table, rows: Mapping[int, str]) -> str:
    kind = "column" if table.turned else "row"
    return listing(f"{kind} {table.numbers[row]}" + f' ("{rows[row]}")' * bool(rows[row]) for row in sorted(rows))
