"""The columns that give each row a size, such as hectares, and a group, such as its region."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError, at
from tiltpoint.base.names import NameIndex, fold
from tiltpoint.tables.cells import Faults, cell_text, decimal_mark, read_number, refuse_unsaved
from tiltpoint.tables.frames import column_names, from_frame
from tiltpoint.tables.table import Cell, Column, Table

_SMALLEST, _LARGEST = 1e-9, 1e12


class Grouping(NamedTuple):
    """Row ``r`` is in the group ``names[codes[r]]``. Without their columns, sizes are 1 and there is one group."""

    size: str | None
    by: str | None
    sizes: NDArray[np.float64]
    names: Sequence[str]
    codes: NDArray[np.int64]


def read_grouping(table: Table, size: str | None, by: str | None, rows: int | None = None) -> Grouping:
    """One message names all the rows that lack a size above 0, or a group. Case and accents part no groups."""
    rows = len(table) if rows is None else rows
    sizes, names, codes, faults = np.ones(rows), [""], np.zeros(rows, np.int64), Faults(table)
    if size is not None:
        column = _column(table, size)
        decimal, size = decimal_mark(table, column.cells), column.name
        sizes = np.array(faults.read(column, lambda cell: _size(cell, decimal), 1.0))[column.codes]
    if by is not None:
        column = _column(table, by)
        written, by = faults.read(column, _group, ""), column.name
        spelling: dict[str, str] = {}
        for code in dict.fromkeys(column.codes.tolist()):
            spelling.setdefault(fold(written[code]), written[code])
        places = {key: place for place, key in enumerate(sorted(spelling))}
        names = [spelling[key] for key in places]
        codes = np.array([places.get(fold(name), 0) for name in written], np.int64)[column.codes]
    faults.check()
    return Grouping(size, by, sizes, names, codes)


def frame_grouping(frame: Any, size: str | None, by: str | None) -> Grouping:
    """``read_grouping`` for a polars or pandas frame."""
    header = column_names(frame)
    wanted = {header[_place(header, name, "frame")] for name in (size, by) if name is not None}
    return read_grouping(from_frame(frame, wanted), size, by, len(frame))


def _place(header: Sequence[str], name: str, source: str) -> int:
    with at(source):
        return NameIndex(header).find(str(name), problem="is not a column", choices="columns")


def _column(table: Table, name: str) -> Column:
    return table.columns[_place(table.header, name, table.source)]


def _size(cell: Cell, decimal: str) -> float:
    if math.isnan(size := read_number(cell, decimal)):
        raise InputError("The size is missing. Fill it in, or delete the row.")
    if size <= 0:
        raise InputError(f"A size must be above 0, not {size:g}. Correct it, or delete the row.")
    if not _SMALLEST <= size <= _LARGEST:
        raise InputError(f"A size must be from {_SMALLEST:g} to {_LARGEST:g}, not {size:g}. Use another unit.")
    return size


def _group(cell: Cell) -> str:
    refuse_unsaved(cell)
    if not (name := cell_text(cell)):
        raise InputError('The group is missing. Fill it in, if only with "other".')
    return name
