"""Alternatives beside what was observed of them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError, at
from tiltpoint.base.names import NameIndex
from tiltpoint.base.notes import note
from tiltpoint.base.settings import setting
from tiltpoint.model.alternatives import Alternatives
from tiltpoint.model.attribute import Node
from tiltpoint.model.cells import Weights
from tiltpoint.model.column_cells import InputCells
from tiltpoint.model.given import require_model
from tiltpoint.model.mapping import MappingSource, TableMapping, load_mapping
from tiltpoint.model.model import Model
from tiltpoint.model.reader import BASES, Reader
from tiltpoint.model.ruler import Ruler, Valid
from tiltpoint.model.rules import VAGUE
from tiltpoint.tables.cells import Faults, decimal_mark, read_texts, require_results
from tiltpoint.tables.frames import column_names, from_frame
from tiltpoint.tables.table import Column, Table

Observed = str | Sequence[str] | Mapping[str, str]
"""Columns, or columns by attribute. One that is named like an aggregate observes it, and any other the goal."""


@dataclass(frozen=True, eq=False)
class Observations:
    """Each array has an entry for each row."""

    model: Model
    table: Table
    alternatives: Alternatives
    seen: Mapping[Node, NDArray[np.uint8]]
    """Each observed aggregate's values, ``VAGUE`` where no one value was observed. The first is the headline."""
    groups: NDArray[np.intp] | None
    """Numbered from 0. Rows of one group are not independent."""

    def __len__(self) -> int:
        return len(self.alternatives)


def observed_columns(model: Model, observed: Observed, goal: str | None = None) -> dict[Node, str]:
    """The column for each observed aggregate, the highest first. Text may read "ATTRIBUTE=COLUMN"."""
    if isinstance(observed, Mapping):
        pairs = [(str(name), str(column)) for name, column in observed.items()]
    else:
        texts = observed if isinstance(observed, list | tuple) else [observed]
        pairs = [_pair(model, str(text), goal) for text in texts]
    if not pairs:
        raise InputError(f"Name the column of observed classes with {setting('observed')}.")
    found: dict[Node, str] = {}
    for name, column in pairs:
        node = model.find(name)
        if not node.children:
            raise InputError(f'"{node.name}" is an input. Name a column that holds what was observed of an aggregate.')
        if found.setdefault(node, column) != column:
            raise InputError(
                f'The columns "{found[node]}" and "{column}" both observe "{node.name}". '
                f"Say what each observes, as in {setting('observed', 'ATTRIBUTE=COLUMN')}."
            )
    return dict(sorted(found.items(), key=lambda pair: -len(model.cone(pair[0]))))


def _pair(model: Model, text: str, goal: str | None) -> tuple[str, str]:
    name, sign, column = text.rpartition("=")
    if model.matches(text):
        return text, text
    if sign and model.matches(name):
        return name, column.strip()
    return goal or (model.default_goal or model.goal()).name, text


def from_table(
    model: Model,
    table: Table,
    columns: Mapping[Node, str],
    *,
    group: str | None = None,
    mapping: TableMapping,
    values: str | None = None,
) -> Observations:
    """Read a table's inputs, its observed ``columns`` and its ``group``."""
    given = _reader(model, table.header, table.source, columns, group, mapping, values).read_rows(table)
    return _observations(model, given.table, given.alternatives, columns, group, mapping, BASES[values or "names"])


def from_user_frame(
    model: Model, frame: Any, observed: Observed, goal: str | None, group: str | None, mapping: MappingSource
) -> Observations:
    """``from_table``, for a polars or pandas frame."""
    require_model(model)
    columns, loaded = observed_columns(model, observed, goal), load_mapping(mapping, model)
    reader = _reader(model, column_names(frame), "frame", columns, group, loaded, None)
    frame, alternatives = reader.read_frame_rows(frame)
    return _observations(model, from_frame(frame, reader.uses), alternatives, columns, group, loaded, None)


def _reader(
    model: Model,
    header: Sequence[str],
    source: str,
    columns: Mapping[Node, str],
    group: str | None,
    mapping: TableMapping,
    values: str | None,
) -> Reader:
    """Told what the observed columns stand for, it takes no class such as "average" for the label of a total."""
    meant = {header[_place(header, name, source)]: node.name for node, name in columns.items()}
    uses = [*meant, *([] if group is None else [header[_place(header, str(group), source)]])]
    mapping = replace(mapping, columns={**mapping.columns, **meant})
    return Reader(model, model.inputs_of(*columns), mapping, values, uses)


def _place(header: Sequence[str], name: str, source: str) -> int:
    with at(source):
        return NameIndex(header).find(name, problem="is not a column", choices="columns")


def _column(table: Table, name: str) -> Column:
    return table.columns[_place(table.header, name, table.source)]


def _observations(
    model: Model,
    table: Table,
    alternatives: Alternatives,
    columns: Mapping[Node, str],
    group: str | None,
    mapping: TableMapping,
    base: int | None,
) -> Observations:
    seen = {node: _classes(node, table, _column(table, name), mapping, base) for node, name in columns.items()}
    groups = None if group is None else _groups(table, _column(table, str(group)))
    return Observations(model, table, alternatives, seen, groups)


def _classes(node: Node, table: Table, column: Column, mapping: TableMapping, base: int | None) -> NDArray[np.uint8]:
    require_results(table, [column])
    own, faults = mapping.aggregates or TableMapping(), Faults(table)
    thresholds, valid = own.thresholds.get(node.index), own.valid.get(node.index, Valid())
    ruler = Ruler(thresholds, decimal_mark(table, column.cells), valid) if thresholds else None
    cells = InputCells(node, own.values.get(node.index, {}), ruler, base)
    read: list[tuple[int | Weights, float]] = faults.read(column, cells.read, (0, math.nan))
    cells.check_together(table, column, np.array([number for _, number in read]), faults)
    faults.check()
    classes = np.array([VAGUE if isinstance(value, tuple) else value for value, _ in read], np.uint8).take(column.codes)
    place, blank = f'{table.source}, column "{column.name}"', int((classes == VAGUE).sum())
    if blank == len(classes):
        raise InputError(f'{place}: nothing is observed. Fill in values of "{node.name}".')
    if blank:
        note(f"{place}: rows without one observed class do not count for it: {blank:,} of {len(classes):,}.")
    return classes


def _groups(table: Table, column: Column) -> NDArray[np.intp]:
    require_results(table, [column])
    texts = read_texts(column)
    if "" in texts:
        raise InputError(f"{table.place(texts.index(''), column.name)}: the row has no group. Give each row one.")
    numbers = {text: number for number, text in enumerate(dict.fromkeys(texts))}
    if len(numbers) < 2:
        raise InputError(f'{table.source}, column "{column.name}": all rows are in one group. Choose another column.')
    return np.array([numbers[text] for text in texts], np.intp)
