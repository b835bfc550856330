"""The TOML file that gives an outside program's scales and, if no table does, the start::

[scales]
Tillage = ["deep", "shallow", "none"]                 # in order, worst first
Crop = { unordered = ["wheat", "maize"] }
Nitrogen = { from = 0, to = 200, step = 20 }

[start]
Tillage = "deep"
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tiltpoint.base.errors import InputError, at
from tiltpoint.base.names import NameIndex, choose, listing
from tiltpoint.base.settings import setting
from tiltpoint.blackbox.inputs import Input, ScaleSource, cut, is_number, match_start, read_inputs
from tiltpoint.model.given import locks_or_prices
from tiltpoint.tables.cells import read_numbers, read_texts
from tiltpoint.tables.files import read_table
from tiltpoint.tables.forms import parse_toml, read_document
from tiltpoint.tables.layout import take
from tiltpoint.tables.table import Table


def load_inputs(
    path: Path, table: Path | None, *, sheet: str | None, chosen: Sequence[str]
) -> tuple[str, dict[str, Input], dict[str, Any]]:
    """The start's name, the inputs and the start, which is the ``chosen`` row of ``table`` if there is one."""
    data = parse_toml(read_document(path), str(path))
    with at(str(path)):
        sections = {choose(key, ("scales", "start"), "section"): section for key, section in data.items()}
        if not sections.get("scales") or not all(isinstance(section, dict) for section in sections.values()):
            raise InputError('List the inputs under [scales], such as Tillage = ["deep", "shallow", "none"].')
        scales = {}
        for name, entry in sections["scales"].items():
            with at(f'scale "{name}"'):
                scales[name] = _scale(entry)
    if table is not None:
        name, start = _start_in(read_table(table, sheet=sheet, expected=scales), scales, chosen)
    elif "start" in sections and not chosen:
        name, start = "Start", sections["start"]
    else:
        raise InputError(f"{path}: give the values to start from under [start], or give a table after it.")
    with at(str(table or path)):
        start = match_start(start, scales)
        return name, read_inputs(scales, start), start


def _start_in(table: Table, scales: Mapping[str, Any], chosen: Sequence[str]) -> tuple[str, dict[str, Any]]:
    """The name and the inputs' values of one row. A column that is no input, the first by default, holds names.

    The row's locks and costs come too, so that they cannot be passed over unseen.
    """
    headers = NameIndex([column.name for column in table.columns])
    with at(table.source):
        places = {name: headers.find(name, problem="has no column", choices="columns") for name in scales}
        others = [*headers.matches("alternative"), *sorted(set(range(len(table.columns))) - set(places.values()))]
        names = read_texts(table.columns[others[0]]) if others else [str(row + 1) for row in range(len(table))]
        require_one(chosen or names)
        row = NameIndex(names).find(chosen[0], problem="is not here", choices="rows") if chosen else 0
    one = take(table, np.array([row]))
    own = (column for column in one.columns if locks_or_prices(column.name))
    start: dict[str, Any] = {column.name: text for column in own if (text := read_texts(column)[0])}
    for name, place in places.items():
        if all(map(is_number, scales[name])):
            number = float(read_numbers(one, one.columns[place])[0])
            start[name] = int(number) if number.is_integer() else number
        else:
            start[name] = read_texts(one.columns[place])[0]
    return names[row], start


def require_one(names: Sequence[str]) -> None:
    if len(names) != 1:
        choice = f"Choose one with {setting('alternative')}: {listing(names)}." if names else "Add a row."
        raise InputError(f"A search starts from one alternative, and there are {len(names):,}. {choice}")


def _scale(entry: object) -> ScaleSource:
    if isinstance(entry, list):
        return entry
    if isinstance(entry, dict):
        if entry.keys() == {"from", "to", "step"}:
            return cut(entry["from"], entry["to"], entry["step"], through=entry["from"])
        values = entry.get("unordered")
        if len(entry) == 1 and isinstance(values, list) and all(isinstance(v, str | int | float) for v in values):
            return set(values)
    raise InputError('Write a list of values, { unordered = ["a", "b"] }, or { from = 0, to = 10, step = 2 }.')
