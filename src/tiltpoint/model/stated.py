"""Columns for aggregates. They are never inputs, so the user is told, above all where they disagree."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import listing
from tiltpoint.base.notes import note
from tiltpoint.model.attribute import Node
from tiltpoint.model.cells import read_value
from tiltpoint.model.model import Model
from tiltpoint.model.rules import VAGUE
from tiltpoint.tables.table import Column, Table

_TOLD = 3


def note_unused(columns: Iterable[str], source: str) -> None:
    """Say that these columns are not read."""
    names = listing(f'"{name}"' for name in columns)
    note(
        f"{source}: columns not used as inputs, since they are aggregates: {names}. "
        "To make one an input, delete the attributes under it in a copy of the model."
    )


def note_conflicts(model: Model, table: Table, stated: Mapping[Node, Column], values: NDArray[np.uint8]) -> None:
    """Name the cells that rule out what their row's ``values`` give for certain."""
    found, conflicts, count = _certain(model, list(stated), values), list[str](), 0
    for node, column in stated.items():
        if node.index not in found:
            continue
        allowed = np.ones((len(column.cells), VAGUE + 1), bool)
        for code, cell in enumerate(column.cells[:1000]):
            with suppress(InputError):
                value = read_value(node.scale, cell)
                allowed[code, : len(node.scale)] = (
                    value if isinstance(value, tuple) else np.arange(len(node.scale)) == value
                )
        rows = np.flatnonzero(~allowed[column.codes, found[node.index]])
        count += len(rows)
        for row in rows[: _TOLD - len(conflicts)].tolist():
            cell, value = column.cells[column.codes[row]], found[node.index][row]
            conflicts.append(
                f'{table.place(row, column.name)}: "{cell}" conflicts with the inputs, which give '
                f'"{node.scale.values[value]}". The inputs count.'
            )
    if conflicts:
        note("\n".join(conflicts) + f"\nMore cells conflict: {count - _TOLD:,}." * (count > _TOLD))


def _certain(model: Model, tops: list[Node], values: NDArray[np.uint8]) -> dict[int, NDArray[np.uint8]]:
    """Each finished attribute's value where all below it are certain, and else ``VAGUE``."""
    found = {}
    for node in model.cone(*(top for top in tops if top.index not in model.faults)):
        if node.rules is None:
            found[node.index] = values[model.position[node.index]]
        else:
            arguments = [found[argument] for argument in node.arguments]
            results = node.rules.results[np.ravel_multi_index(arguments, node.rules.shape, mode="clip")]
            found[node.index] = np.where(np.max(arguments, axis=0) == VAGUE, VAGUE, results)
    return found
