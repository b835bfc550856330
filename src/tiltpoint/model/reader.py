"""From a table or a frame to a model's alternatives, and back."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import NameIndex, fold, unique_names
from tiltpoint.base.numbers import number_text, parse_number
from tiltpoint.base.settings import setting
from tiltpoint.model.alternatives import Alternatives
from tiltpoint.model.attribute import Node
from tiltpoint.model.cells import UNKNOWN, Weights, read_position, read_quantity, read_value, write_value
from tiltpoint.model.columns import Roles, assign, dexi_listing
from tiltpoint.model.dexi.reading import data_settings
from tiltpoint.model.mapping import FIX, NAMES, TableMapping
from tiltpoint.model.model import Model
from tiltpoint.model.own_terms import read_own_terms
from tiltpoint.model.rules import VAGUE
from tiltpoint.model.scale import Scale
from tiltpoint.model.thresholds import Thresholds
from tiltpoint.tables.cells import Faults, cell_text, decimal_mark, noting_encoding, read_texts
from tiltpoint.tables.frames import column_names, from_frame
from tiltpoint.tables.layout import HEAD_ROWS, distinct
from tiltpoint.tables.table import Cell, Column, Table

BASES = {"names": None, "from-0": 0, "from-1": 1}
"""The ways to write values, and the number that the first value of a scale has in each."""
_NAME_HEADERS = ("", "name", "nom", "ime", "id", "option")
_POSITIONS = re.compile(r"[0-9;:/.,<=>{} ]+")


@dataclass(frozen=True)
class Reader:
    """Reads alternatives from tables, chunks of them, or frames. It pickles.

    Inputs that are not ``needed`` may be absent. ``values`` is one of ``BASES``; by default cells hold names,
    except in DEXi's own data files, which follow the model's settings.
    """

    model: Model
    needed: Collection[Node]
    mapping: TableMapping = field(default_factory=TableMapping)
    values: str | None = None

    def read(self, table: Table) -> Alternatives:
        """A table's alternatives. One message reports all of its bad cells."""
        with noting_encoding(table):
            roles = self.roles(table)
            columns = dict(enumerate(table.columns))
            return self._encode(table, columns, roles, self._names(table, roles), self._base(table, roles))

    def read_frame(self, frame: Any) -> Alternatives:
        """The alternatives in a polars or pandas frame, without their names."""
        header = column_names(frame)
        roles = assign(self.model, header, self.needed, self.mapping, "frame")
        roles.special.pop(NAMES, None)
        used = sorted({*roles.inputs.values(), *roles.costs.values(), *roles.special.values()})
        scales = ((header[place], self.model.inputs[p].declared_scale) for p, place in roles.inputs.items())
        likely = {name: scale.values for name, scale in scales if scale is not None}
        table = from_frame(frame, {header[place] for place in used}, likely=likely)
        by_name = {column.name: column for column in table.columns}
        columns = {place: by_name[header[place]] for place in used}
        return self._encode(table, columns, roles, None, BASES[self.values or "names"])

    def names(self, table: Table) -> Sequence[str]:
        """The names that ``read`` would give, or the rows' numbers."""
        roles = self.roles(table)
        return self._names(table, roles) or [str(row + 1) for row in range(len(table))]

    def read_rows(self, table: Table, names: Sequence[str] | None = None) -> tuple[Table, Alternatives]:
        """The table to add results to, and its alternatives, of which there must be some. ``names`` replace theirs."""
        alternatives = self.read(table) if names is None else replace(self.read(table), names=names)
        if not len(table):
            raise InputError(f"{table.source}: there are no alternatives under the header. Add a row for each.")
        # Positions and stale aggregates would mislead beside results.
        return editable_table(self, table, alternatives) if self._is_from_dexi(table) else table, alternatives

    def _is_from_dexi(self, table: Table) -> bool:
        """Whether a table lists attributes, or numbers their values, as DEXi's data files do."""
        if table.header[:1] != [""]:
            return False
        return bool(dexi_listing(self.model, table.header)) or self._base(table, self.roles(table)) is not None

    def roles(self, table: Table) -> Roles:
        """What each of a table's columns holds."""
        return assign(self.model, table.header, self.needed, self.mapping, table.source)

    def _names(self, table: Table, roles: Roles) -> Sequence[str] | None:
        place = roles.special.get(NAMES, 0 if roles.others[:1] == [0] and _starts_with_names(table) else None)
        if place is None:
            return [str(table.start + row + 1) for row in range(len(table))] if table.start else None
        return [name or str(number) for number, name in enumerate(read_texts(table.columns[place]), table.start + 1)]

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
            if fold(text) not in UNKNOWN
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
            thresholds = self.mapping.thresholds.get(position, node.scale.thresholds)
            decimal = decimal_mark(table, column.cells) if thresholds else ""
            cells = _Cells(node.scale, self.mapping.values.get(position, {}), thresholds, base, decimal)
            read: list[tuple[int | Weights, float]] = faults.read(column, cells.read, (0, math.nan))
            indices = np.array([VAGUE if isinstance(value, tuple) else value for value, _ in read], np.uint8)
            indices.take(column.codes, out=values[position], mode="clip")
            if VAGUE in indices and VAGUE in values[position]:
                vague[position] = ([value if isinstance(value, tuple) else () for value, _ in read], column.codes)
            if thresholds is not None:
                numbers[position] = np.array([number for _, number in read])[column.codes]
                _check_percentages(table, column, thresholds, faults)
        priced = {key: columns[place] for key, place in roles.costs.items()}
        own = read_own_terms(self.model, self.mapping, table, priced, columns.get(roles.special.get(FIX, -1)), faults)
        faults.check()
        return Alternatives(values, names, vague, own.step_costs, numbers, self.mapping.thresholds, own.action_costs)


@dataclass
class _Cells:
    """Reads one input's cells as a value, and the number that it came from or NaN."""

    scale: Scale
    aliases: Mapping[str, int | Weights]
    thresholds: Thresholds | None
    base: int | None
    decimal: str

    def __post_init__(self) -> None:
        self._spellings = NameIndex(list(self.aliases))

    def read(self, cell: Cell) -> tuple[int | Weights, float]:
        if self.aliases and (alias := self._alias(cell)) is not None:
            return self.aliases[alias], math.nan
        if self.thresholds is not None:
            number = read_quantity(self.thresholds, cell, self.decimal)
            if number is not None:
                return self.thresholds.values[self.thresholds.interval(number)], number
        elif self.base is not None:
            return read_position(self.scale, cell_text(cell), self.base), math.nan
        return read_value(self.scale, cell, decimal=self.decimal), math.nan

    def _alias(self, cell: Cell) -> str | None:
        text = cell_text(cell)
        if not self._spellings.matches(text) and (number := parse_number(text, self.decimal or ".")) is not None:
            text = number_text(number)
        if not self._spellings.matches(text) or (text in self.scale.values and text not in self.aliases):
            return None
        return self._spellings.names[self._spellings.find(text, problem="", choices="")]


def _check_percentages(table: Table, column: Column, thresholds: Thresholds, faults: Faults) -> None:
    """Excel stores 15% as 0.15, which would quietly fall below every threshold given in per cent."""
    if table.from_workbook and "%" in thresholds.unit and all(abs(cut.at) > 1 for cut in thresholds.cuts if cut.at):
        stored = {code: cell for code, cell in enumerate(column.cells) if isinstance(cell, float) and cell}
        if stored and all(abs(cell) <= 1 for cell in stored.values()) and thresholds.cuts:
            cell = next(iter(stored.values()))
            problem = (
                f"{number_text(cell)} could mean {number_text(cell)}% or {number_text(100 * cell)}%. "
                "Format the column as text, and type each number with its % sign."
            )
            faults.add(np.flatnonzero(np.isin(column.codes, list(stored))).tolist() or [0], column.name, problem)


def _starts_with_names(table: Table) -> bool:
    """Judged by the file's first rows, so that all of its chunks agree."""
    first = table.columns[0]
    if fold(first.name) in _NAME_HEADERS:
        return True
    opening = table.opening if table.opening is not None else [first.cells[c] for c in first.codes[:HEAD_ROWS]]
    texts = [cell_text(cell) for cell in opening]
    return all(texts) and len(set(texts)) == len(texts)


def _has_dexi_layout(model: Model, table: Table) -> bool:
    """R and pandas leave the corner empty too, and their numbers are not positions, so it takes two signs."""
    header = table.header
    if table.opening is None or header[:1] not in ([""], ["name"]):
        return False
    listed = bool(dexi_listing(model, header))
    return any(name.startswith(". ") for name in header) or sum([header[0] == "", table.turned, listed]) > 1


def alternatives_table(model: Model, alternatives: Alternatives) -> Table:
    """The table that reads back as ``alternatives``: their names, and each input that was given."""
    columns = [Column.of(NAMES, map(alternatives.name, range(len(alternatives))))]
    for position, node in enumerate(model.inputs):
        if node.declared_scale is not None:
            cells = _input_cells(node.scale, alternatives, position)
            if any(cell is not None for cell in cells):
                columns.append(distinct(node.name, cells))
    return Table(tuple(columns), "model")


def editable_table(reader: Reader, table: Table, alternatives: Alternatives) -> Table:
    """``table`` in the model's own words, needing no mapping: its alternatives, locks, costs and other columns."""
    roles, inputs = reader.roles(table), reader.model.inputs
    columns = list(alternatives_table(reader.model, alternatives).columns)
    for position, costs in alternatives.step_costs.items():
        columns.append(distinct(f"cost: {inputs[position].name}", costs.tolist()))
    for name, costs in alternatives.by_action_name().items():
        columns.append(distinct(f"cost: {name}", costs.tolist()))
    others = [table.columns[place] for place in roles.others if table.columns[place].name]
    names = unique_names((column.name for column in others), [column.name for column in columns])
    columns += [replace(column, name=name) for column, name in zip(others, names, strict=True)]
    return replace(table, columns=tuple(columns))


def _input_cells(scale: Scale, alternatives: Alternatives, position: int) -> list[Cell]:
    weights, at = alternatives.vague.get(position, ((), np.empty(0, np.intp)))
    numbers = alternatives.numbers.get(position) if scale.thresholds is not None else None

    def cell(row: int, value: int) -> Cell:
        if value == VAGUE:
            return write_value(scale, weights[at[row]]) if weights and weights[at[row]] else None
        return scale.values[value] if numbers is None or math.isnan(numbers[row]) else float(numbers[row])

    return [cell(row, value) for row, value in enumerate(alternatives.values[position].tolist())]
