"""What a table's rows are: which column names them, and which only sum up the others."""

import math
from collections import Counter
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
from tiltpoint.tables.summaries import Moments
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
    likely = (place for place in free if (texts := differing(place)) and not any(map(readings, texts)))
    first = differing(0) if 0 in headers else []
    # A first column that only counts the rows gives way to one of real names.
    counting = first == [str(number) for number in range(1, len(first) + 1)]
    place = next(called, next(likely, 0 if first else None)) if counting else 0
    if place and headers[place] not in _NAME_HEADERS:
        note(
            f'{table.source}: rows are named by column "{table.columns[place].name}". '
            f'To use another, call it "{NAMES}".'
        )
    return place


def summary_rows(rows: "RowKinds") -> list[int]:
    """The rows that are totals, means and the like.

    A label alone does not make one, since a farm may be called Total: the numbers must bear it out, unless there are
    none. Nor do numbers alone, except in a last row that has no label. In a table that comes in chunks, medians and
    summaries of rows that are yet to come cannot be borne out, so they stay.
    """
    table, roles = rows.table, rows.roles
    labels = _labelled(rows.texts, summaries.mentions_summary, summaries.hinted)
    last = len(table) - 1
    if len(table) >= (1 if rows.continued else 3) and not rows.has_label(last) and not rows.is_rated(last):
        labels[last] = ""
    if not labels:
        return []
    beside = _labelled(rows.texts, summaries.is_beside_summary, bool) if any(labels.values()) else {}
    rows.plain[[*labels, *beside]] = False
    found = {
        row: label
        for row, label in labels.items()
        if not rows.is_rated(row) and (rows.bear_out(row, label) if label else rows.add_up_to(row))
    }
    if found:
        near = {row + step for row in (*found, *beside) for step in (-1, 1)}
        found |= {row: label for row, label in beside.items() if row in near and not rows.is_rated(row)}
        note(f"{table.source}: left out as summaries of the other rows: {_listed(table, found)}.")
    naming = [table.columns[place] for place in (roles.special.get(NAMES), *roles.others[:1]) if place is not None]
    # In many rated rows, a word such as "moyenne" is a class and no name.
    uses = Counter(label for row, label in labels.items() if rows.is_rated(row))
    kept = {
        row: label
        for row, label in labels.items()
        if row not in found and summaries.is_summary(label) and cell_text(_cell(naming[0], row)) == label
        if uses[label] < 2
    }
    if kept:
        note(
            f"{table.source}: kept as alternatives, since their cells do not sum up the other rows: "
            f"{_listed(table, kept)}. Delete any that is a summary."
        )
    return sorted(found)


class RowKinds:
    """What a table's cells say about the kind of each row. ``kinds`` says how the input at each place is read."""

    def __init__(
        self, table: Table, roles: Roles, kinds: Mapping[int, Scale | Ruler], before: "RowKinds | None"
    ) -> None:
        """``before`` is the chunk above this one."""
        self.table, self.roles, self.continued = table, roles, before is not None
        self._earlier = {} if before is None else before._moments()
        """By place: the moments of the earlier chunks' rows, since their last summary and in all."""
        self._names = [table.columns[roles.special[NAMES]]] if NAMES in roles.special else []
        self._others = [table.columns[place] for place in roles.others]
        self._rulers = {place: kind for place, kind in kinds.items() if isinstance(kind, Ruler)}
        self._inputs = [(kind, table.columns[place]) for place, kind in kinds.items()]
        self.texts = [*self._names, *self._others]
        self._told: bool = before._told if before else bool(len(table)) and (self.has_label(0) or self.is_rated(0))
        """Whether the table's rows have labels or ratings. If not, a sum in one column may be chance."""
        self.plain = np.ones(len(table), bool)
        """The rows that a summary may be of."""

    @cached_property
    def _measured(self) -> dict[int, NDArray[np.float64]]:
        return {place: _numbers(self.table.columns[place], ruler) for place, ruler in self._rulers.items()}

    @cached_property
    def _own(self) -> dict[int, NDArray[np.float64]]:
        places = (*self.roles.others, *self.roles.costs.values())
        return {place: _numbers(self.table.columns[place], None) for place in places}

    def _moments(self) -> dict[int, tuple[Moments, Moments]]:
        """Only numeric inputs make a row's fate hang on far rows, so other tables are spared the time."""
        columns = {**self._measured, **self._own} if self._rulers else {}
        return {place: self._groups(place, numbers, len(numbers))[:2] for place, numbers in columns.items()}

    def _groups(self, place: int, numbers: NDArray[np.float64], row: int) -> tuple[Moments, Moments, Moments]:
        """A column's numbers just above a row, in all, and just below it."""
        marks = np.flatnonzero(~self.plain)
        above, below = marks[marks < row].max(initial=-1), marks[marks > row].min(initial=len(self.plain))
        lately, ever = self._earlier.get(place, (Moments(), Moments()))
        return (
            (lately if above < 0 else Moments()).plus(numbers[above + 1 : row]),
            ever.plus(numbers[self.plain]),
            Moments().plus(numbers[row + 1 : below]),
        )

    def has_label(self, row: int) -> bool:
        others = (cell_text(_cell(column, row)) for column in self._others)
        return any(cell_text(_cell(c, row)) for c in self._names) or any(t and not readings(t) for t in others)

    def is_rated(self, row: int) -> bool:
        return any(_is_value(kind, _cell(column, row)) for kind, column in self._inputs)

    def add_up_to(self, row: int) -> bool:
        """Whether each number in a row is the sum of several others."""
        given = [(p, column) for p, column in (self._measured | self._own).items() if not math.isnan(column[row])]
        terms = [(self._groups(place, np.where(c, c, math.nan), row)[1], c[row]) for place, c in given]
        enough = 1 if self._told else 2
        return len(terms) >= enough and all(t.size > 1 and math.isclose(t.total, s) for t, s in terms)

    def bear_out(self, row: int, label: str) -> bool:
        """Whether a row's numbers sum up those just above it, those just below, or all."""

        def fits(columns: Mapping[int, NDArray[np.float64]]) -> list[bool]:
            given = ((c[row], self._groups(place, c, row)) for place, c in columns.items() if not math.isnan(c[row]))
            # A row of totals often holds the mean of a rate.
            return [any(summaries.sums_up(word, *numbers) for word in (label, "mean")) for numbers in given]

        measured = fits(self._measured)
        if summaries.is_summary(label):
            return not measured or any(measured) or any(fits(self._own))
        if measured:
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
