"""The TOML file that gives an outside program's scales and, if no table does, the start::

[scales]
Tillage = ["deep", "shallow", "none"]                 # in order, worst first
Crop = { unordered = ["wheat", "maize"] }
Nitrogen = { from = 0, to = 200, step = 20 }
Depth = { from = 0.0, to = 0.4 }                      # any number in this range

[start]
Tillage = "deep"
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tiltpoint.base.errors import InputError, at
from tiltpoint.base.names import NameIndex, choose
from tiltpoint.blackbox.boxes.tasks import listed_axes
from tiltpoint.blackbox.inputs import Axis, ScaleSource, cut, is_number, match_start
from tiltpoint.model.cells import is_unknown
from tiltpoint.model.given import locks_or_prices
from tiltpoint.problem.scenario import Scenario
from tiltpoint.tables.cells import read_numbers, read_texts
from tiltpoint.tables.files import read_table
from tiltpoint.tables.forms import parse_toml, read_document
from tiltpoint.tables.layout import take
from tiltpoint.tables.table import Table


def load_inputs(
    path: Path,
    table: Path | None,
    scenario: Scenario,
    *,
    sheet: str | None,
    encoding: str | None,
    chosen: Sequence[str],
) -> tuple[list[str], dict[str, Axis], list[dict[str, Any]]]:
    """The starts' names, the inputs and the starts, which are the ``chosen`` rows of ``table`` if there is one."""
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
        names, starts = _starts_in(read_table(table, sheet=sheet, expected=scales, encoding=encoding), scales, chosen)
    elif "start" in sections and not chosen:
        names, starts = ["Start"], [sections["start"]]
    else:
        raise InputError(f"{path}: give the values to start from under [start], or give a table after it.")
    with at(str(path)):
        starts = [match_start(start, scales) for start in starts]
        return names, listed_axes(scales, starts, scenario), starts


def _starts_in(
    table: Table, scales: Mapping[str, Any], chosen: Sequence[str]
) -> tuple[list[str], list[dict[str, Any]]]:
    """The rows' names and their inputs' values. A column that is no input, the first by default, holds names.

    The rows' locks and costs come too, so that they cannot be passed over unseen.
    """
    headers = NameIndex([column.name for column in table.columns])
    with at(table.source):
        places = {name: headers.find(name, problem="has no column", choices="columns") for name in scales}
        others = [*headers.matches("alternative"), *sorted(set(range(len(table.columns))) - set(places.values()))]
        names = read_texts(table.columns[others[0]]) if others else [str(row + 1) for row in range(len(table))]
        index = NameIndex(names)
        rows = [index.find(name, problem="is not here", choices="rows") for name in chosen] or range(len(table))
        if not rows:
            raise InputError("It has no rows to start from. Add one.")
    table = take(table, np.array(rows))
    columns: dict[str, Sequence[Any]] = {c.name: read_texts(c) for c in table.columns if locks_or_prices(c.name)}
    for name, place in places.items():
        columns[name] = cells = list[Any](read_texts(table.columns[place]))
        if all(map(is_number, scales[name])):
            known = np.flatnonzero([not is_unknown(text) and ";" not in text for text in cells])
            part = take(table, known)
            for row, number in zip(known.tolist(), read_numbers(part, part.columns[place]).tolist(), strict=True):
                cells[row] = int(number) if number.is_integer() else number
    starts = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    filled = [{name: cell for name, cell in start.items() if name in places or cell} for start in starts]
    return [names[row] for row in rows], filled


def _scale(entry: object) -> ScaleSource:
    if isinstance(entry, list):
        return entry
    if isinstance(entry, dict):
        if entry.keys() == {"from", "to", "step"}:
            return cut(entry["from"], entry["to"], entry["step"], through=entry["from"])
        if entry.keys() == {"from", "to"} and all(map(is_number, entry.values())):
            return entry["from"], entry["to"]
        values = entry.get("unordered")
        if len(entry) == 1 and isinstance(values, list) and all(isinstance(v, str | int | float) for v in values):
            return set(values)
    raise InputError(
        'Write a list of values, { unordered = ["a", "b"] }, or { from = 0, to = 10 } with or without a step.'
    )
