"""A row's own locks and costs, from the columns "fix" and "cost: NAME"."""

import math
import re
from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import fold
from tiltpoint.base.numbers import checked_cost
from tiltpoint.model.alternatives import Mention
from tiltpoint.model.mapping import FIX, TableMapping
from tiltpoint.model.model import Model
from tiltpoint.tables.cells import Faults, cell_text, decimal_mark, read_number
from tiltpoint.tables.table import Cell, Column, Table

Priced = int | str
"""An input's position, or else a name that only a scenario can tell to be an action's."""


class OwnTerms(NamedTuple):
    """As in ``Alternatives``."""

    step_costs: dict[int, NDArray[np.float64]]
    action_costs: dict[Mention, NDArray[np.float64]]


def priced_by(model: Model, name: str) -> Priced:
    """What the column "cost: ``name``" prices."""
    if any(node.is_input for node in model.matches(name)):
        return model.position[model.find_input(name).index]
    return name


def refuse_near_miss(model: Model, name: str) -> None:
    """A misnamed column of locks or costs would be passed through, and plans would ignore it."""
    priced = re.fullmatch(r"(?:costs?|co[uû]ts?)[\s_:(-]+(.+?)\)?", fold(name))
    inputs = [node.name for node in model.matches(priced[1]) if node.is_input] if priced else []
    if inputs or fold(name) in ("fixed", "lock", "locks", "locked"):
        meant = f"cost: {inputs[0]}" if inputs else FIX
        raise InputError(f'If plans should obey this column, call it "{meant}". Otherwise rename it to something else.')


def read_own_terms(
    model: Model,
    mapping: TableMapping,
    table: Table,
    costs: Mapping[Priced, Column],
    fix: Column | None,
    faults: Faults,
) -> OwnTerms:
    """Bad cells are added to ``faults``."""
    found: dict[int | Mention, NDArray[np.float64]] = {}
    for priced, column in costs.items():
        read = partial(_cost, decimal=decimal_mark(table, column.cells), signed=isinstance(priced, str))
        key = Mention(priced, f'{table.source}, column "{column.name}"') if isinstance(priced, str) else priced
        found[key] = np.array(faults.read(column, read, math.nan), np.float64)[column.codes]
    if fix is not None:
        locks = faults.read(fix, lambda cell: tuple(_locked(model, mapping, cell)), tuple[Priced, ...]())
        for priced in dict.fromkeys(each for lock in locks for each in lock):
            locked = np.array([priced in lock for lock in locks])[fix.codes]
            key = Mention(priced, f'{table.source}, column "{fix.name}"') if isinstance(priced, str) else priced
            found[key] = np.where(locked, math.inf, found.get(key, math.nan))
    given = {key: cost for key, cost in found.items() if not np.isnan(cost).all()}
    return OwnTerms(
        {key: cost for key, cost in given.items() if isinstance(key, int)},
        {key: cost for key, cost in given.items() if isinstance(key, Mention)},
    )


def _locked(model: Model, mapping: TableMapping, cell: Cell) -> Iterator[Priced]:
    """The inputs at or under the attributes that a cell lists, and its other names. Names may hold commas."""

    def attributes(texts: list[str]) -> list[str]:
        names = [mapping.column(text) or text.strip() for text in texts if text.strip()]
        return names if all(map(model.matches, names)) else []

    text = cell_text(cell)
    for part in attributes([text]) or filter(str.strip, re.split("[;\n]", text)):
        if names := attributes([part]) or attributes(part.split(",")):
            yield from (model.position[node.index] for node in model.inputs_of(*map(model.find, names)))
        else:
            yield part.strip()


def _cost(cell: Cell, decimal: str, signed: bool) -> float:
    if fold(cell_text(cell)) in (FIX, "fixed"):
        return math.inf
    return checked_cost(read_number(cell, decimal), signed=signed)
