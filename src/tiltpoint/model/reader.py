"""From a table or a frame to a model's alternatives, and back."""

import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import fold, listing
from tiltpoint.base.notes import note
from tiltpoint.base.settings import setting
from tiltpoint.model import stated
from tiltpoint.model.alternatives import Alternatives
from tiltpoint.model.attribute import Node
from tiltpoint.model.cells import Weights, is_unknown
from tiltpoint.model.column_cells import InputCells
from tiltpoint.model.columns import Roles, assign, dexi_listing, is_description, is_result
from tiltpoint.model.dexi.reading import data_settings
from tiltpoint.model.editable import editable_table
from tiltpoint.model.labels import Labels
from tiltpoint.model.mapping import FIX, NAMES, TableMapping
from tiltpoint.model.model import Model
from tiltpoint.model.own_terms import read_own_terms
from tiltpoint.model.row_kinds import RowKinds, names_column, summary_rows
from tiltpoint.model.ruler import Ruler, Valid
from tiltpoint.model.rules import VAGUE
from tiltpoint.model.scale import Scale
from tiltpoint.tables import summaries
from tiltpoint.tables.cells import Faults, cell_text, check_percentages, decimal_mark, read_texts, require_results
from tiltpoint.tables.frames import column_names, from_frame, take_rows, text_in
from tiltpoint.tables.layout import take
from tiltpoint.tables.table import Column, Table

_Frame = TypeVar("_Frame")
Choose = Callable[[Sequence[str], Sequence[str]], NDArray[np.intp]]
"""From the rows' names as written and their labels, to those that are wanted."""
BASES = {"names": None, "from-0": 0, "from-1": 1}
"""The ways to write values, and the number that the first value of a scale has in each."""
_POSITIONS = re.compile(r"[0-9;:/.,<=>{} ]+")


class Given(NamedTuple):
    """Alternatives, and the rows that they came from, to which results are added."""

    table: Table
    alternatives: Alternatives


@dataclass(frozen=True)
class Reader:
    """Reads alternatives from tables, chunks of them, or frames. It pickles.

    Inputs that are not ``needed`` may be absent. ``values`` is one of ``BASES``; by default cells hold names,
    except in DEXi's own data files, which follow the model's settings. The caller ``uses`` further columns itself.
    Whatever is left out, renamed or assumed is said through ``base.notes``.
    """

    model: Model
    needed: Collection[Node]
    mapping: TableMapping = field(default_factory=TableMapping)
    values: str | None = None
    uses: Collection[str] = ()

    def read(self, table: Table) -> Alternatives:
        """A table's alternatives. One message reports all of its bad cells."""
        return next(self._read([table], None)).alternatives

    def read_rows(self, table: Table) -> Given:
        """``read_chunks`` for a whole table."""
        return next(self.read_chunks([table]))

    def read_chunks(self, chunks: Iterable[Table], choose: Choose | None = None) -> Iterator[Given]:
        """One table's alternatives, of which there must be some, beside their rows: labelled, and without totals."""
        empty = None
        for number, (table, alternatives) in enumerate(self._read(chunks, choose)):
            if len(table):
                # Positions and stale aggregates would mislead beside results.
                yield Given(self.editable(table, alternatives) if self._is_from_dexi(table) else table, alternatives)
            empty = table if not len(table) and (empty is not None or not number) else None
        if empty is not None:
            raise InputError(f"{empty.source}: there are no alternatives under the header. Add a row for each.")

    def read_frame_rows(self, frame: _Frame) -> tuple[_Frame, Alternatives]:
        """A polars or pandas frame without its totals, and its alternatives, without their names."""
        header, given = column_names(frame), frame
        roles = assign(self.model, header, self.needed, self.mapping, "frame")
        texts = [*roles.others, *([roles.special[NAMES]] if NAMES in roles.special else [])]
        used = {*roles.inputs.values(), *roles.costs.values(), *roles.aggregates.values(), roles.special.get(FIX, -1)}
        scales = ((header[place], self.model.inputs[p].declared_scale) for p, place in roles.inputs.items())
        likely = {name: scale.values for name, scale in scales if scale is not None}
        table = from_frame(frame, {header[place] for place in used - {-1}}, likely=likely)
        columns = _by_place(table, header, used - {-1})
        # Converting the other columns would double the time, so it waits for a sign of totals.
        if summaries.hinted(text_in(frame, texts)) or self._ends_unrated(table, columns, roles):
            rest = set(range(len(header))) - set(columns)
            columns |= _by_place(from_frame(frame, {header[place] for place in rest}), header, rest)
            table = replace(table, columns=tuple(columns[place] for place in range(len(header))))
            if (kept := _without_summaries(self._rows(table, roles))) is not None:
                given, table = take_rows(frame, kept), take(table, kept, compact=True)
                columns = dict(enumerate(table.columns))
        self._note_unused(header, roles, "frame")
        return given, self._encode(table, columns, roles, None, BASES[self.values or "names"])

    def read_frame(self, frame: Any) -> Alternatives:
        """The alternatives of ``read_frame_rows``. They may be fewer than the frame's rows."""
        return self.read_frame_rows(frame)[1]

    def read_one(self, table: Table) -> Alternatives:
        """The values, locks and costs in a table that stands for a caller's dict, whose other keys are its own."""
        return self._encode(table, dict(enumerate(table.columns)), self.roles(table), None, None)

    def editable(self, table: Table, alternatives: Alternatives) -> Table:
        """The rows that ``read_rows`` gave, in the model's own words. Only their numbers still need the mapping."""
        return editable_table(self.model, table, self.roles(table), alternatives)

    def _read(self, chunks: Iterable[Table], choose: Choose | None) -> Iterator[Given]:
        kinds = None
        for number, table in enumerate(chunks):
            if not number:
                roles, labels = self.roles(table), Labels(table.source)
                base = self._base(table, roles)
            read = {*roles.inputs.values(), *roles.costs.values(), *roles.special.values()}
            require_results(table, (table.columns[place] for place in sorted(read)))
            kinds = self._rows(table, roles, kinds)
            if (kept := _without_summaries(kinds)) is not None:
                table = take(table, kept, compact=True)
            if not number:
                named = names_column(table, roles)
                self._note_unused(table.header, roles, table.source, named)
                if named is None and len(table) > 1:
                    note(f'{table.source}: rows are numbered. To name them, call the column of their names "{NAMES}".')
            written, names = self._label(table, named, labels)
            if named is not None and names != written:
                columns = [*table.columns]
                columns[named] = Column.of(columns[named].name, names or ())
                table = replace(table, columns=tuple(columns))
            if choose is not None:
                names = names or [str(row + 1) for row in range(len(table))]
                rows = choose(written or names, names)
                table, names = take(table, rows, compact=True), [names[row] for row in rows]
                written = None
            alternatives = self._encode(table, dict(enumerate(table.columns)), roles, names, base)
            self._note_blank(table, roles)
            yield Given(table, replace(alternatives, written_names=written))

    def _label(self, table: Table, place: int | None, labels: Labels) -> tuple[list[str] | None, list[str] | None]:
        if place is None:
            return None, labels.numbered(len(table))
        require_results(table, [table.columns[place]])
        written = read_texts(table.columns[place])
        return written, labels.named(written)

    def _rows(self, table: Table, roles: Roles, before: RowKinds | None = None) -> RowKinds:
        kinds: dict[int, Scale | Ruler] = {
            place: self._ruler(table, position, table.columns[place]) or self.model.inputs[position].scale
            for position, place in roles.inputs.items()
            if self.model.inputs[position].declared_scale is not None
        }
        return RowKinds(table, roles, kinds, before)

    def _ends_unrated(self, table: Table, columns: Mapping[int, Column], roles: Roles) -> bool:
        """Whether the last row has no value in words, as a total without a label would not."""
        last = (columns[place].cells[columns[place].codes[-1]] for place in roles.inputs.values())
        return len(table) > 2 and not any(isinstance(cell, str) and cell[:1].isalpha() for cell in last)

    def _note_unused(self, header: Sequence[str], roles: Roles, source: str, named: int | None = None) -> None:
        uses = set(map(fold, self.uses))
        others = [place for place in roles.others if place != named and fold(header[place]) not in uses]
        fed_back = any(name in header for name in ("status", "statut", "stanje")) or bool(roles.aggregates)
        own = (header[place] for place in others if not (fed_back and is_result(header[place])))
        if unused := [name for name in own if self.mapping.column(name) != "" and not is_description(name)]:
            names = listing(f'"{name}"' if name else "one without a name" for name in unused)
            note(f"{source}: columns not used as inputs: {names}.")
        if aggregates := [header[place] for place in roles.aggregates.values() if fold(header[place]) not in uses]:
            stated.note_unused(aggregates, source)

    def _note_blank(self, table: Table, roles: Roles) -> None:
        """A footnote or a heading among the rows would otherwise count as an alternative unnoticed."""
        rows = np.arange(len(table) if len(roles.inputs) > 1 else 0)
        for column in (table.columns[place] for place in roles.inputs.values()):
            if len(rows):
                rows = rows[np.array([cell is None for cell in column.cells], bool)[column.codes[rows]]]
        if len(rows):
            places = listing(f"{'column' if table.turned else 'row'} {table.numbers[row]}" for row in rows.tolist())
            note(
                f"{table.source}: no input is filled in, so all count as unknown, in {places}. "
                "Delete any that is a remark."
            )

    def _ruler(self, table: Table, position: int, column: Column) -> Ruler | None:
        scale = self.model.inputs[position].declared_scale
        thresholds = self.mapping.thresholds.get(position, scale and scale.thresholds)
        valid = self.mapping.valid.get(position, Valid())
        return Ruler(thresholds, decimal_mark(table, column.cells), valid) if thresholds else None

    def _is_from_dexi(self, table: Table) -> bool:
        """Whether a table lists attributes, or numbers their values, as DEXi's data files do."""
        if table.header[:1] != [""]:
            return False
        return bool(dexi_listing(self.model, table.header)) or self._base(table, self.roles(table)) is not None

    def roles(self, table: Table) -> Roles:
        """What each of a table's columns holds."""
        return assign(self.model, table.header, self.needed, self.mapping, table.source)

    def _base(self, table: Table, roles: Roles) -> int | None:
        """What the first value of a scale is numbered, if this is a data file of DEXi's that uses numbers."""
        if self.values is not None:
            return BASES[self.values]
        if not _has_dexi_layout(self.model, table) or self.mapping.values or self.mapping.thresholds:
            return None
        scales = ((self.model.inputs[p].declared_scale, table.columns[place]) for p, place in roles.inputs.items())
        cells = [
            (scale, text)
            for scale, column in scales
            if scale is not None and scale.thresholds is None
            for text in map(cell_text, column.cells)
            if not is_unknown(text)
        ]
        base = data_settings(self.model).base
        if base is None or not all(_POSITIONS.fullmatch(text) for _, text in cells):
            return None
        if not all(scale.names.matches(text) for scale, text in cells):
            return base
        for scale, text in cells:
            if text != str(scale.index(text) + base):
                raise InputError(
                    f'{table.source}: "{text}" could be the name of a value or its position on the scale. '
                    f"Say which with {setting('values', 'names')} or {setting('values', f'from-{base}')}. "
                    "Or give the alternatives in a table of their own, with a row for each."
                )
        return None

    def _encode(
        self, table: Table, columns: Mapping[int, Column], roles: Roles, names: Sequence[str] | None, base: int | None
    ) -> Alternatives:
        faults = Faults(table)
        values = np.full((len(self.model.inputs), len(table)), VAGUE, np.uint8)
        vague: dict[int, tuple[Sequence[Weights], NDArray[np.integer[Any]]]] = {}
        numbers = {}
        absent = np.zeros(len(table), np.uint8)
        for position, node in enumerate(self.model.inputs):
            if position not in roles.inputs or node.declared_scale is None:
                vague[position] = ([()], absent)
                continue
            column = columns[roles.inputs[position]]
            cells = InputCells(node, self.mapping.values.get(position, {}), self._ruler(table, position, column), base)
            read: list[tuple[int | Weights, float]] = faults.read(column, cells.read, (0, math.nan))
            indices = np.array([VAGUE if isinstance(value, tuple) else value for value, _ in read], np.uint8)
            indices.take(column.codes, out=values[position], mode="clip")
            if VAGUE in indices and VAGUE in values[position]:
                vague[position] = ([value if isinstance(value, tuple) else () for value, _ in read], column.codes)
            if cells.ruler is not None:
                measured = np.array([number for _, number in read])
                numbers[position] = measured[column.codes]
                cells.check_together(table, column, measured, faults)
        way_out = "A mapping can translate your own words, and your codes for unknown." if faults and table.grid else ""
        priced = {key: columns[place] for key, place in roles.costs.items()}
        own = read_own_terms(self.model, self.mapping, table, priced, columns.get(roles.special.get(FIX, -1)), faults)
        for column in priced.values():
            check_percentages([column], faults)
        faults.check(way_out)
        uses = set(map(fold, self.uses))
        aggregates = {n: columns[p] for n, p in roles.aggregates.items() if fold(columns[p].name) not in uses}
        if aggregates and base is None:
            stated.note_conflicts(self.model, table, aggregates, values)
        return Alternatives(values, names, vague, own.step_costs, numbers, self.mapping.thresholds, own.action_costs)


def _without_summaries(rows: RowKinds) -> NDArray[np.intp] | None:
    """The rows to keep, unless that is all."""
    dropped = summary_rows(rows)
    return np.delete(np.arange(len(rows.table)), dropped) if dropped else None


def _by_place(table: Table, header: Sequence[str], places: Iterable[int]) -> dict[int, Column]:
    by_name = {column.name: column for column in table.columns}
    return {place: by_name[header[place]] for place in places}


def _has_dexi_layout(model: Model, table: Table) -> bool:
    """R and pandas leave the corner empty too, and their numbers are not positions, so it takes two signs."""
    header = table.header
    if not table.grid or header[:1] not in ([""], ["name"]):
        return False
    listed = bool(dexi_listing(model, header))
    return any(name.startswith(". ") for name in header) or sum([header[0] == "", table.turned, listed]) > 1
