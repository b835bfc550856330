"""Finding the table in a grid of cells: under a title, among empty rows and columns, or on its side."""

import struct
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, count, islice, zip_longest
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError, at
from tiltpoint.base.names import NameIndex
from tiltpoint.tables.cells import cell_text, refuse_unsaved
from tiltpoint.tables.formulas import unguarded
from tiltpoint.tables.table import Cell, Column, Table

MAX_COLUMNS = 20_000
MAX_CELLS = 200_000_000
"""In one table in memory. Files that are read in chunks may be any length."""
MAX_TURNED_CELLS = 5_000_000
HEAD_ROWS = 200
"""The rows that decide the layout."""
_TITLE_ROWS = 30
_BATCH_ROWS = 100
"""Few enough for their strings to stay in the processor's cache, which halves the time."""

Row = Sequence[Cell]
Matcher = Callable[[Cell], Sequence[int]]


class Reading(NamedTuple):
    """What the reader of any format is asked for."""

    source: str
    match: Matcher
    sheet: str | None = None
    chunk_rows: int | None = None
    """``None`` for the whole table."""
    encoding: str | None = None
    """Of a text file; by default it is inferred."""


class Layout(NamedTuple):
    matches: int
    """How many of the expected names the header holds."""
    turned: bool
    header: int
    """The header's row, or its column if ``turned``."""


def unindented(name: str) -> str:
    """A name without the dots by which an outline shows its depth."""
    return name.lstrip(". ") if name.startswith(". ") else name


def matcher(expected: Collection[str]) -> Matcher:
    """A function that gives the positions of the ``expected`` names that a cell could be."""
    index = NameIndex(list(expected))
    return cache(lambda cell: index.matches(unindented(_heading(cell))) if expected and filled(cell) else ())


def find_layout(head: Sequence[Row], match: Matcher) -> Layout:
    """The row or column with most expected names; failing that, the first row that is about as full as any."""

    def best(rows: Iterable[Row], turned: bool) -> Layout:
        found = [len({name for cell in row for name in match(cell)}) for row in islice(rows, _TITLE_ROWS)]
        return Layout(max(found, default=0), turned, found.index(max(found)) if found else 0)

    across, down = best(head, False), best(zip_longest(*head), True)
    # DEXi's data file for a model with one input: an empty corner, and that input on the last row.
    lone = down == (1, True, 0) and 0 < across.header == len(head) - 1 and [*map(filled, head[0][:2])] == [False, True]
    if down.matches > max(across.matches, 1) or (lone and across.matches == 1):
        return down
    widths = [sum(map(filled, row)) for row in head[:_TITLE_ROWS]]
    fullest = max(widths, default=0)
    if across.matches and (across.matches > 1 or 2 * widths[across.header] >= fullest):
        return across
    return Layout(0, False, next((number for number, width in enumerate(widths) if 2 * width > fullest), 0))


def arrange(
    rows: Iterable[Row], source: str, match: Matcher, *, separator: str | None = None, chunk_rows: int | None = None
) -> Iterator[Table]:
    """The table in ``rows``, whole or in chunks; always at least one."""
    rest = iter(rows)
    head = []
    for row in islice(rest, HEAD_ROWS):
        check_size(1, len(row), source)
        head.append(row)
    layout = find_layout(head, match)
    if layout.turned:
        head, rest = _turn(chain(head, rest), layout.header, source, match), iter(())
    if not head or not any(map(filled, head[layout.header])):
        raise InputError(f"{source}: there is no table here. Give a header row and one row under it for each entry.")
    header, body = head[layout.header], head[layout.header + 1 :]
    kept = [
        position
        for position, cell in enumerate(header)
        if filled(cell) or any(position < len(row) and filled(row[position]) for row in body)
    ]
    for position in kept:
        with at(source, f"{'row' if layout.turned else 'column'} {position + 1} of the header"):
            refuse_unsaved(header[position])
    names = [_heading(header[position]) for position in kept]
    shape = _Shape(len(header), kept, max(p for p, cell in enumerate(header) if filled(cell)) + 1, source)
    numbered = shape.tidy(chain(body, rest), layout.header + 2)
    for start in count(0, chunk_rows or 1):
        lines, columns = _encode(islice(numbered, chunk_rows), names, source)
        if lines or start == 0:
            yield Table(columns, source, lines, separator=separator, turned=layout.turned, grid=True)
        if chunk_rows is None or len(lines) < chunk_rows:
            return


def distinct(name: str, values: Iterable[Cell]) -> Column:
    """A column that holds each of its different ``values`` once."""
    seen: dict[tuple[type, Cell], int] = defaultdict(count().__next__)
    codes = np.fromiter((seen[type(value), value] for value in values), np.uint32)
    return Column(name, [value if filled(value) else None for _, value in seen], codes)


def take(table: Table, rows: NDArray[np.intp], *, compact: bool = False) -> Table:
    """These rows of a table, which may repeat. They keep their numbers. If ``compact``, no other row's cell stays."""

    def cut(column: Column) -> Column:
        if not compact:
            return replace(column, codes=column.codes[rows])
        used, codes = np.unique(column.codes[rows], return_inverse=True)
        return Column(column.name, [column.cells[code] for code in used.tolist()], codes)

    columns = tuple(map(cut, table.columns))
    return replace(table, columns=columns, lines=list(map(table.numbers.__getitem__, rows.tolist())))


def check_size(rows: int, columns: int, source: str, limit: int = MAX_CELLS) -> None:
    """Refuse a table that is too large to hold."""
    if columns > MAX_COLUMNS:
        raise InputError(f"{source}: a table may have {MAX_COLUMNS:,} columns at most. Remove those not needed.")
    if rows * columns > limit:
        raise InputError(f"{source}: this table passes the limit of {limit:,} cells. Split it.")


def _heading(cell: Cell) -> str:
    return unguarded(cell_text(cell)).strip()


def filled(cell: Cell) -> bool:
    """Whether a cell holds more than spaces."""
    return bool(cell.strip()) if isinstance(cell, str) else cell is not None and cell == cell


def _turn(rows: Iterable[Row], labels: int, source: str, match: Matcher) -> list[Row]:
    """The grid's columns as rows, without the titles above the table."""
    grid: list[Row] = []
    widest = 0
    for row in rows:
        if any(map(filled, row[labels + 1 :])) or (len(row) > labels and (grid or match(row[labels]))):
            grid.append(row)
            widest = max(widest, len(row))
            check_size(widest, len(grid), source, MAX_TURNED_CELLS)
    return list(zip_longest(*grid, fillvalue=""))


class _Shape(NamedTuple):
    width: int
    kept: list[int]
    named: int
    """The width up to the last column that has a name."""
    source: str

    def tidy(self, rows: Iterable[Row], first_line: int) -> Iterator[tuple[int, Row]]:
        """The rows that are not empty, with their numbers, cut to the kept columns."""
        whole = self.width if len(self.kept) == self.width else -1
        dropped = sorted(set(range(self.width)) - set(self.kept))
        for line, row in enumerate(rows, first_line):
            if len(row) == whole and ((type(first := row[0]) is str and first.strip()) or any(map(filled, row))):
                yield line, row
                continue
            if not any(map(filled, row)):
                continue
            padded = [*row, *[""] * (self.width - len(row))]
            if len(row) < self.named or any(map(filled, padded[self.width :])):
                raise InputError(
                    f"{self.source}, row {line}: the header has {self.named} cells, and this row has {len(row)}. "
                    "Give one cell for each column, with quotes around any that holds the separator."
                )
            if stray := [position + 1 for position in dropped if filled(padded[position])]:
                raise InputError(f"{self.source}, row {line}: column {stray[0]} has no name. Give it one.")
            yield line, [padded[position] for position in self.kept]


def _encode(numbered: Iterator[tuple[int, Row]], names: list[str], source: str) -> tuple[list[int], tuple[Column, ...]]:
    lines: list[int] = []
    seen: list[dict[Cell, int]] = [defaultdict(count().__next__) for _ in names]
    codes = [bytearray() for _ in names]
    while batch := list(islice(numbered, _BATCH_ROWS)):
        numbers, rows = zip(*batch, strict=True)
        lines.extend(numbers)
        check_size(len(lines), len(names), source)
        pack = struct.Struct(f"{len(rows)}I").pack
        for known, found, cells in zip(seen, codes, zip(*rows, strict=True), strict=True):
            # The quickest way to look many keys up. It gives no tuple for a single one.
            found += pack(*itemgetter(*cells)(known)) if len(cells) > 1 else pack(known[cells[0]])
    return lines, tuple(
        Column(name, _tidied(cells), np.frombuffer(found, np.uintc).astype(np.min_scalar_type(len(cells))))
        for name, cells, found in zip(names, seen, codes, strict=True)
    )


def _tidied(cells: Iterable[Cell]) -> list[Cell]:
    """Empty text becomes ``None``, and the apostrophes that keep text from being a formula are dropped."""
    return [
        cell if type(cell) is not str else unguarded(cell) if "'" in cell else cell if cell.strip() else None
        for cell in cells
    ]
