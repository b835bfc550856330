"""From text that is typed or pasted into the editor to the library's edits."""

import csv
import io
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tiltpoint.base.errors import InputError, at
from tiltpoint.base.names import listing
from tiltpoint.model.cells import read_value
from tiltpoint.model.edits.conditions import meeting
from tiltpoint.model.edits.draft import Draft, Part
from tiltpoint.model.edits.rules import table_of
from tiltpoint.model.model import Model

Edit = dict[str, Any]
_OPEN = ("", "*", "?")


def scale_in(text: str) -> list[str] | str:
    """Values between tabs or, without any, semicolons or else commas; or the word "number"."""
    separator = next((mark for mark in "\t;" if mark in text.strip()), ",")
    values = [value.strip() for value in text.split(separator) if value.strip()]
    return "number" if values == ["number"] else values


def outline_edits(model: Model, text: str, under: str | None) -> Iterator[Edit]:
    """Each line is ``Name: values``, under the last that is indented less. Without values it has those above."""
    parents: list[tuple[int, str | None]] = [(-1, under)]
    above = model.find(under).declared_scale if under else None
    values: list[str] | str = [above.values[value] for value in above.worst_first] if above else []
    for line in filter(str.strip, text.splitlines()):
        indent = len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())
        name, _, rest = line.strip().partition("\t" if "\t" in line.strip() else ":")
        if not (values := scale_in(rest) or values):
            raise InputError(f'"{name}" needs its values, worst first. Write it as "{name}: poor, fair, good".')
        parents = [parent for parent in parents if parent[0] < indent]
        yield {"edit": "with_attribute", "name": name, "values": values, "under": parents[-1][1]}
        parents.append((indent, name.strip()))


def pasted_edit(model: Model, attribute: str, text: str, first: int, last: int) -> Edit:
    """Cells from a spreadsheet, pasted on the rules ``first`` to ``last``.

    One cell fills those, and one column runs down from the first. Whole rules go where their conditions say.
    """
    part, grid = table_of(Draft(model), attribute)
    try:
        lines = [[cell.strip() for cell in line] or [""] for line in csv.reader(io.StringIO(text, None), "excel-tab")]
    except csv.Error:
        lines = []
    if not any(map(any, lines)):
        raise InputError("The clipboard holds no rules. Copy a column of results, or whole rules.")
    names = [*(model.nodes[index].name for index in model.find(attribute).arguments), model.find(attribute).name]
    numbered = list(enumerate(lines, 1))
    if max(map(len, lines)) > 1:
        results = _by_conditions(model, part, names, [(number, line) for number, line in numbered if any(line)])
    else:
        headed = _column(model, names, lines[0][0]) == len(names) - 1 and not part.values.names.matches(lines[0][0])
        cells = [_result(part, number, line[0]) for number, line in numbered[headed:]]
        results = dict(enumerate(cells * (last - first + 1) if len(cells) == 1 else cells, first))
        if first + len(results) > grid.entered.size:
            raise InputError(
                f"{len(results):,} results do not fit: there are {grid.entered.size - first:,} rules from rule "
                f"{first + 1} on. Paste them higher up."
            )
    return {"edit": "with_rules", "attribute": attribute, "rows": [*results], "results": [*results.values()]}


def _by_conditions(
    model: Model, part: Part, names: Sequence[str], lines: Sequence[tuple[int, list[str]]]
) -> dict[int, str | None]:
    """A heading may put the columns in any order, and among others."""
    heading = [_column(model, names, cell) for cell in lines[0][1]]
    if all(place in heading for place in range(len(names))):
        columns, lines = [heading.index(place) for place in range(len(names))], lines[1:]
    elif all(len(line) == len(names) for _, line in lines):
        columns = list(range(len(names)))
    else:
        raise InputError(f"Paste one column of results, or these {len(names)} columns: {listing(names)}.")
    scales, results, sources = part.arguments(), dict[int, str | None](), dict[int, int]()
    for number, line in lines:
        *when, then = (line[column] if column < len(line) else "" for column in columns)
        result, sides = _result(part, number, then), []
        for name, scale, cell in zip(names, scales, when, strict=False):
            with at(f'Pasted line {number}, "{name}"'):
                # Merged cells arrive empty, and must not pass for "any".
                if not cell:
                    raise InputError('This cell is empty. Write a value, or "*" for any.')
                sides.append(np.flatnonzero(meeting(scale, cell)))
        for row in np.ravel_multi_index(np.ix_(*sides), [*map(len, scales)]).ravel().tolist():
            earlier = results.get(row)
            if earlier and result and read_value(part.values, earlier) != read_value(part.values, result):
                raise InputError(
                    f"Pasted lines {sources[row]} and {number} give rule {row + 1} different results. Keep one."
                )
            if not earlier:
                results[row], sources[row] = result, number
    return results


def _column(model: Model, names: Sequence[str], cell: str) -> int | None:
    return next((names.index(node.name) for node in model.matches(cell) if node.name in names), None)


def _result(part: Part, line: int, cell: str) -> str | None:
    if cell in _OPEN and cell not in part.values.values:
        return None
    with at(f'Pasted line {line}, "{part.name}"'):
        read_value(part.values, cell)
    return cell
