"""What a table's rows are: which column names them, and which only sum up the others."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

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
    places = [*roles.others, *([roles.special[NAMES]] if NAMES in roles.special else [])]
    texts = [table.columns[place] for place in sorted(places)]
    labels = _labelled(texts, summaries.HINT, summaries.mentions_summary)
    last = len(table) - 1
    if last >= 2 and whole and not any(cell_text(_cell(column, last)) for column in texts):
        labels[last] = ""
    if not labels:
        return []
    beside = _labelled(texts, "", summaries.is_beside_summary)
    numbers = [_numbers(table.columns[place], kind) for place, kind in kinds.items() if isinstance(kind, Ruler)]
    own = [_numbers(table.columns[place], None) for place in (*roles.others, *roles.costs.values())]
    plain = np.ones(len(table), bool)
    plain[[*labels, *beside]] = False
    marks = np.array([-1, *np.flatnonzero(~plain), len(table)])

    def is_rated(row: int) -> bool:
        cells = ((kind, _cell(table.columns[place], row)) for place, kind in kinds.items())
        return any(_is_value(kind, cell) for kind, cell in cells)

    def borne_out(row: int, columns: Sequence[NDArray[np.float64]]) -> list[bool]:
        at = int(np.searchsorted(marks, row))
        groups = (slice(marks[at - 1] + 1, row), slice(row + 1, marks[at + 1]), plain)
        return [summaries.sums_up(c[row], (c[group] for group in groups)) for c in columns if not math.isnan(c[row])]

    def sums_up(row: int, label: str) -> bool:
        if not label:
            terms = [(c[plain][np.isfinite(c[plain])], c[row]) for c in (*numbers, *own) if not math.isnan(c[row])]
            sums = [np.count_nonzero(above) > 1 and math.isclose(above.sum(), total) for above, total in terms]
            # Where no row has a label or a rating, a sum in one column may be chance.
            marked = any(cell_text(_cell(column, 0)) for column in texts) or is_rated(0)
            return not is_rated(row) and all(sums) and len(sums) > (not marked)
        if is_rated(row):
            return False
        fits, exact = borne_out(row, numbers), summaries.is_summary(label)
        if exact:
            return not whole or not fits or any(fits) or any(borne_out(row, own))
        return all(fits) if fits else any(borne_out(row, own)) or not whole or _opens_as_summary(label)

    found = {row: label for row, label in labels.items() if sums_up(row, label)}
    if found:
        found |= {
            row: label for row, label in beside.items() if not is_rated(row) and {row - 1, row + 1} & {*found, *beside}
        }
        note(f"{table.source}: left out as summaries of the other rows: {_listed(table, found)}.")
    if kept := {row: label for row, label in labels.items() if row not in found and summaries.is_summary(label)}:
        if NAMES in roles.special or roles.others[:1] == [0]:
            first = table.columns[roles.special.get(NAMES, 0)]
            kept = {row: label for row, label in kept.items() if cell_text(_cell(first, row)) == label}
        if kept:
            note(
                f"{table.source}: kept as alternatives, since their cells do not sum up the other rows: "
                f"{_listed(table, kept)}. Delete any that is a summary."
            )
    return sorted(found)


def _opens_as_summary(label: str) -> bool:
    words = label.split()
    return summaries.is_summary(words[0]) or words[-1].lower() == "total"


def _labelled(columns: Sequence[Column], hint: str, fits: Callable[[str], bool]) -> dict[int, str]:
    """The rows that have a text which ``fits`` in one of the ``columns``, and the first such text."""
    found: dict[int, str] = {}
    for column in reversed(columns):
        texts = [cell for cell in column.cells if isinstance(cell, str)]
        if re.search(hint, "\n".join(texts).lower()) and (fitting := {text.strip() for text in texts if fits(text)}):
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
