"""What in a table does not fit the model, and the mapping that the user's answers make.

The table reader is the judge of both: this only asks it about one column or one cell at a time.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import PurePath
from typing import Any, TypedDict

import numpy as np
import tomli_w

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import NameIndex, fold
from tiltpoint.base.numbers import parse_number
from tiltpoint.model.attribute import Node
from tiltpoint.model.mapping import SHEET_COLUMNS, sheet_beside
from tiltpoint.model.reader import Reader
from tiltpoint.tables.cells import cell_text
from tiltpoint.tables.files import parse_table, table_bytes
from tiltpoint.tables.forms import is_sheet, parse_toml
from tiltpoint.tables.table import Cell, Column, Table
from tiltpoint.web.contents import File
from tiltpoint.web.workspace import Workspace

_MOST_VALUES = 40
"""A column with more strange cells than this holds numbers or free text, which are not matched one by one."""
_SAMPLES = 3


class Matches(TypedDict):
    columns: Mapping[str, str]
    """For an input, the user's column."""
    values: Mapping[str, Mapping[str, str]]
    """For an input, what each of the user's words means."""


def unmatched_columns(workspace: Workspace, needed: Collection[Node]) -> dict[str, Any]:
    """The ``needed`` inputs that have no column, each with the likeliest of the columns that are to spare."""
    model, (reader, table) = workspace.model, workspace.unread()
    roles = reader.roles(table)
    spare = [table.columns[place] for place in roles.others if table.columns[place].name]
    index = NameIndex([column.name for column in spare])
    missing = [node for node in needed if model.position[node.index] not in roles.inputs] if spare else []
    return {
        "inputs": [{"input": node.name, "likely": index.nearest(node.name)} for node in missing],
        "spare": [{"name": column.name, "samples": list(_distinct(column))[:_SAMPLES]} for column in spare],
    }


def unmatched_values(workspace: Workspace) -> Iterator[dict[str, Any]]:
    """For each input whose column holds words that are not on its scale: those, and the values to choose from."""
    reader, table = workspace.unread()
    for position, place in reader.roles(table).inputs.items():
        node, column = workspace.model.inputs[position], table.columns[place]
        cells = _distinct(column)
        if node.declared_scale is None or _readable(reader, table, column.name, list(cells.values())):
            continue
        strange: list[str] = []
        for text, cell in cells.items():
            if len(strange) <= _MOST_VALUES and not _readable(reader, table, column.name, [cell]):
                strange.append(text)
        if strange:
            scale, listed = node.scale, strange if len(strange) <= _MOST_VALUES else []
            yield {
                "input": node.name,
                "column": column.name,
                "values": [scale.values[value] for value in scale.worst_first],
                "words": [
                    {"word": text, "likely": None if parse_number(text) is not None else scale.names.nearest(text)}
                    for text in listed
                ],
            }


def mapping_with(workspace: Workspace, matches: Matches) -> File:
    """The mapping in use with these matches added, in its own format; or else a new one in TOML."""
    columns = {yours: name for name, yours in matches["columns"].items()}
    values = {name: dict(words) for name, words in matches["values"].items() if words}
    name, data = workspace.mapping or ("mapping.toml", b"")
    if workspace.mapping is None:
        sheet = workspace.table and sheet_beside(workspace.table.data, workspace.table.name)
    else:
        sheet = parse_table(data, name, expected=SHEET_COLUMNS) if is_sheet(data, name) else None
    if sheet is not None:
        rows = [("column", means, yours, None) for yours, means in columns.items()]
        added = [*rows, *(("value", node, *pair) for node, words in values.items() for pair in words.items())]
        entries = [dict(zip(SHEET_COLUMNS, row, strict=True)) for row in added]
        longer = {c.name: [*c.values(), *(entry.get(fold(c.name)) for entry in entries)] for c in sheet.columns}
        return File(f"{PurePath(name).stem}.xlsx", table_bytes(Table.of(longer), "xlsx"))
    sections = dict(parse_toml(data, name)) if data else {}
    if columns:
        sections["columns"] = {**sections.get("columns", {}), **columns}
    for node, words in values.items():
        sections.setdefault("values", {}).setdefault(node, {}).update(words)
    return File(name, tomli_w.dumps(sections).encode())


def _distinct(column: Column) -> dict[str, Cell]:
    cells = (column.cells[code] for code in np.unique(column.codes).tolist())
    return {text: cell for cell in cells if (text := cell_text(cell))}


def _readable(reader: Reader, table: Table, name: str, cells: list[Cell]) -> bool:
    try:
        reader.read(replace(table, columns=(Column.of(name, cells),), lines=None))
    except InputError:
        return False
    return True
