"""From alternatives back to a table."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tiltpoint.base.names import unique_names
from tiltpoint.model.alternatives import Alternatives
from tiltpoint.model.cells import write_value
from tiltpoint.model.columns import Roles
from tiltpoint.model.mapping import FIX, NAMES
from tiltpoint.model.model import Model
from tiltpoint.model.rules import VAGUE
from tiltpoint.model.scale import Scale
from tiltpoint.tables.cells import typed_cells
from tiltpoint.tables.layout import distinct
from tiltpoint.tables.table import Cell, Column, Table


def alternatives_table(model: Model, alternatives: Alternatives, *, mapped: bool = False) -> Table:
    """The table that reads back as ``alternatives``: their names, and each input that was given.

    Numbers that a mapping's thresholds classed stay numbers only if the table will be ``mapped`` again.
    """
    columns = [Column.of(NAMES, map(alternatives.name, range(len(alternatives))))]
    for position, node in enumerate(model.inputs):
        if node.declared_scale is not None:
            cells = _input_cells(node.scale, alternatives, position, mapped)
            if any(cell is not None for cell in cells):
                columns.append(distinct(node.name, cells))
    return Table(tuple(columns), "model")


def editable_table(model: Model, table: Table, roles: Roles, alternatives: Alternatives) -> Table:
    """``table`` in the model's own words, with its numbers, locks, costs and other columns as they were."""
    inputs = alternatives_table(model, alternatives, mapped=True)
    return replace(table, columns=(*inputs.columns, *own_columns(model, table, roles, inputs.header)))


def own_columns(model: Model, table: Table, roles: Roles, taken: Sequence[str]) -> list[Column]:
    """A table's locks, costs and other columns, with numbers as numbers, under names that are not ``taken``."""
    own = {
        place: f"cost: {model.inputs[key].name if isinstance(key, int) else key}" for key, place in roles.costs.items()
    }
    own |= {roles.special[FIX]: FIX} if FIX in roles.special else {}
    others = [place for place in roles.others if table.columns[place].name]
    names = unique_names((table.columns[place].name for place in others), [*taken, *own.values()])
    named = sorted((own | dict(zip(others, names, strict=True))).items())
    return [Column(name, typed_cells(table, table.columns[p]), table.columns[p].codes) for p, name in named]


def _input_cells(scale: Scale, alternatives: Alternatives, position: int, mapped: bool) -> list[Cell]:
    weights, at = alternatives.vague.get(position, ((), np.empty(0, np.intp)))
    numbers = alternatives.numbers.get(position) if mapped or scale.thresholds is not None else None

    def cell(row: int, value: int) -> Cell:
        if value == VAGUE:
            return write_value(scale, weights[at[row]]) if weights and weights[at[row]] else None
        return scale.values[value] if numbers is None or math.isnan(numbers[row]) else float(numbers[row])

    return [cell(row, value) for row, value in enumerate(alternatives.values[position].tolist())]
