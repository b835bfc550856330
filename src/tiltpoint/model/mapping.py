"""Mappings: how a user's own columns, words and numbers translate into a model's inputs."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from tiltpoint.base.errors import InputError, at
from tiltpoint.base.names import NameIndex, choose, fold
from tiltpoint.base.numbers import number_text, parse_number
from tiltpoint.base.text import FilePath
from tiltpoint.model.attribute import Node
from tiltpoint.model.cells import Weights, read_value
from tiltpoint.model.model import Model
from tiltpoint.model.ruler import Valid
from tiltpoint.model.thresholds import Cut, Thresholds
from tiltpoint.tables.cells import cell_text, plain_cell
from tiltpoint.tables.files import is_workbook, parse_table
from tiltpoint.tables.forms import is_sheet, parse_toml, read_document, sheet_rows
from tiltpoint.tables.layout import arrange, matcher
from tiltpoint.tables.shapes import pairs
from tiltpoint.tables.table import Table

NAMES, FIX = "alternative", "fix"
SHEET_COLUMNS = ("kind", "input", "yours", "means")
_PROPERTIES = ("unit", "min", "max", "missing")
KINDS = ("column", "value", "threshold", *_PROPERTIES)
SHEET = "Mapping"
"""The sheet in which a table's own workbook may hold its mapping."""
_SECTIONS = ("columns", "values", "thresholds", "missing")
_EVERY_INPUT = "*"


@dataclass(frozen=True)
class TableMapping:
    """A mapping, checked against a model. Inputs go by position."""

    columns: Mapping[str, str] = field(default_factory=dict)
    """For a column of the user's, the name that it stands for; "" if it is only to pass through."""
    values: Mapping[int, Mapping[str, int | Weights]] = field(default_factory=dict)
    thresholds: Mapping[int, Thresholds] = field(default_factory=dict)
    valid: Mapping[int, Valid] = field(default_factory=dict)
    entries: tuple[tuple[str, str, str, str], ...] = field(default=(), compare=False)
    """As the rows of a sheet, apart from those that only translate values."""
    aggregates: "TableMapping | None" = field(default=None, compare=False)
    """The same for columns that hold what was observed of aggregates, which go by node index."""

    def column(self, yours: str) -> str | None:
        """What a column of the user's stands for, if the mapping says."""
        found = self._yours.matches(yours)
        return self.columns[self._yours.names[found[0]]] if len(found) == 1 else None

    @cached_property
    def _yours(self) -> NameIndex:
        return NameIndex(list(self.columns))


class _Translation(NamedTuple):
    """One entry of a mapping, from TOML or from a sheet."""

    place: str
    kind: str
    input: str
    yours: str
    means: object


MappingSource = FilePath | Mapping[str, Any] | TableMapping | None


def load_mapping(mapping: MappingSource, model: Model) -> TableMapping:
    """A mapping from a file, or from what a TOML file would hold."""
    if mapping is None or isinstance(mapping, TableMapping):
        return mapping or TableMapping()
    if isinstance(mapping, Mapping):
        return _resolve(_from_sections(mapping, "mapping"), model)
    return parse_mapping(read_document(mapping), str(mapping), model)


def parse_mapping(data: bytes, source: str, model: Model) -> TableMapping:
    """A mapping from the bytes of the file called ``source``."""
    if not is_sheet(data, source):
        return _resolve(_from_sections(parse_toml(data, source), source), model)
    return _from_sheet(parse_table(data, source, expected=SHEET_COLUMNS), model)


def mapping_beside(data: bytes, source: str, model: Model) -> TableMapping:
    """The mapping in a table's own workbook, as the template writes it; or an empty one."""
    sheet = sheet_beside(data, source)
    return TableMapping() if sheet is None else _from_sheet(sheet, model)


def sheet_beside(data: bytes, source: str) -> Table | None:
    """The sheet that ``mapping_beside`` reads, if there is one."""
    if is_workbook(data):
        from tiltpoint.tables.workbook import Workbook

        book = Workbook(data, source)
        rows = book.rows(SHEET) if SHEET in book.names.names else []
        if rows and tuple(rows[0][: len(SHEET_COLUMNS)]) == SHEET_COLUMNS:
            return next(arrange(rows, book.place(SHEET), matcher(SHEET_COLUMNS)))
    return None


def _from_sheet(table: Table, model: Model) -> TableMapping:
    lines = []
    for entry in sheet_rows(table, SHEET_COLUMNS, SHEET_COLUMNS):
        written = entry.name("kind")
        with at(entry.place):
            kind = choose(written, KINDS, "kind")
        means = entry.name("input" if kind == "column" or kind in _PROPERTIES else "means")
        lines.append(_Translation(entry.place, kind, entry.name("input"), entry.name("yours"), means))
    return _resolve(lines, model)


def cost_column(name: str) -> str | None:
    """The input that a column such as "cost: Tillage" prices."""
    found = re.fullmatch(r"\s*cost\s*:(.+)", name, re.IGNORECASE)
    return found[1].strip() if found else None


def _from_sections(data: Mapping[str, Any], source: str) -> list[_Translation]:
    def items(value: object, place: str) -> list[tuple[str, Any]]:
        with at(place):
            return [(cell_text(plain_cell(name)), entry) for name, entry in pairs(value)]

    def properties(place: str, kind: str, name: str, value: object) -> list[_Translation]:
        each = value if kind == "missing" and isinstance(value, list | tuple | set) else [value]
        return [_Translation(place, kind, name, cell_text(plain_cell(entry)), None) for entry in each]

    lines = []
    for written, section in items(data, source):
        with at(source):
            key = choose(written, _SECTIONS, "key")
        if key == "missing":
            lines += properties(f"{source}, {key}", key, _EVERY_INPUT, section)
            continue
        for name, entry in items(section, f"{source}, {key}"):
            place = f'{source}, {key}, "{name}"'
            if key == "columns":
                lines.append(_Translation(place, "column", "", name, entry))
                continue
            for yours, means in items(entry, place):
                if key == "thresholds" and fold(yours) in _PROPERTIES:
                    lines += properties(f"{place}, {yours}", fold(yours), name, means)
                else:
                    lines.append(_Translation(f'{place}, "{yours}"', key.removesuffix("s"), name, yours, means))
    return lines


def _resolve(lines: list[_Translation], model: Model) -> TableMapping:
    columns: dict[str, str] = {}
    values: dict[Node, dict[str, int | Weights]] = defaultdict(dict)
    shared: dict[Node, dict[str, int | Weights]] = defaultdict(dict)
    bands: dict[Node, list[_Translation]] = defaultdict(list)
    limits: dict[Node, list[_Translation]] = defaultdict(list)
    entries = []
    for line in lines:
        if line.kind == "missing":
            number = parse_number(line.yours, ".")
            line = line._replace(kind="value", yours=line.yours if number is None else number_text(number), means="*")
            entries.append(("missing", line.input, line.yours, ""))
        elif line.kind not in ("value", "column"):
            entries.append((line.kind, line.input, line.yours, str(line.means) if line.kind == "threshold" else ""))
        with at(line.place):
            if line.kind == "column":
                _add(columns, line.yours, meaning := _column(model, str(line.means)))
                # A cell under "fix" may name an input by the user's own column.
                entries += [("column", meaning, line.yours, "")] * bool(model.matches(meaning))
            elif line.kind in ("min", "max"):
                limits[model.find(line.input)].append(line)
            elif line.kind == "value" and line.input == _EVERY_INPUT:
                for node, value in _wherever_possible(model, line.means).items():
                    _add(shared[node], line.yours, value)
            elif line.kind == "value":
                node = model.find(line.input)
                _add(values[node], line.yours, read_value(node.scale, line.means))
            else:
                bands[model.find(line.input)].append(line)

    def part(keys: Mapping[int, int]) -> TableMapping:
        return TableMapping(
            columns,
            {keys[node.index]: shared[node] | values[node] for node in {*shared, *values} if node.index in keys},
            {keys[node.index]: _thresholds(node, found) for node, found in bands.items() if node.index in keys},
            {keys[n.index]: _valid(n, found, n in bands) for n, found in limits.items() if n.index in keys},
            tuple(entries) if bands or limits else tuple(entry for entry in entries if entry[0] == "column"),
        )

    return replace(part(model.position), aggregates=part({n.index: n.index for n in model.order if n.children}))


def _valid(node: Node, lines: list[_Translation], banded: bool) -> Valid:
    limits: dict[str, float] = {}
    for line in lines:
        with at(line.place):
            if not banded and node.scale.thresholds is None:
                raise InputError(
                    f'"{node.name}" has no thresholds, so it takes no numbers. Give it some, or remove this.'
                )
            if (number := parse_number(line.yours.removesuffix("%"))) is None:
                raise InputError(f'"{line.yours}" is not a number. Write one such as 0 or 2.5.')
            _add(limits, line.kind, number)
            if (valid := Valid(**limits)).min > valid.max:
                raise InputError("The min is above the max. Swap them.")
    return valid


def _add(known: dict[str, Any], yours: str, means: object) -> None:
    if known.setdefault(yours, means) != means:
        raise InputError(f'"{yours}" is given two meanings. Keep one.')


def _column(model: Model, name: str) -> str:
    if not model.matches(name):
        if fold(name) in ("", "-", NAMES, FIX):
            return fold(name).strip("-")
        if priced := cost_column(name):
            return f"cost: {priced}"
    return model.find_input(name).name


def _wherever_possible(model: Model, means: object) -> dict[Node, int | Weights]:
    found = {}
    for node in model.order:
        try:
            found[node] = read_value(node.scale, means)
        except InputError:
            continue
    if not found:
        raise InputError(f'"{means}" is not a value of any input. Check its spelling.')
    return found


def _thresholds(node: Node, lines: list[_Translation]) -> Thresholds:
    """Each band gives its upper bound, except the highest, which gives its lower one."""
    below: list[tuple[Cut, int]] = []
    above: list[tuple[Cut, int]] = []
    units: dict[str, str] = {}
    for line in lines:
        with at(line.place):
            if node.scale.thresholds is not None:
                raise InputError(f'"{node.name}" is continuous, so the model has its own thresholds. Remove these.')
            if line.kind == "unit":
                _add(units, "unit", line.yours)
                continue
            bound = re.fullmatch(r"([<>])(=?)([^%]+)", line.yours.replace("≤", "<=").replace("≥", ">="))
            if bound is None or (number := parse_number(bound[3])) is None:
                raise InputError(f'"{line.yours}" is not a bound. Write one such as "< 80", "<= 120" or "> 120".')
            if isinstance(value := read_value(node.scale, line.means), tuple):
                raise InputError(f'A band of numbers stands for one value, not "{line.means}".')
            (below if bound[1] == "<" else above).append((Cut(number, bound[1] + bound[2] in ("<=", ">")), value))
    below.sort()
    with at(lines[-1].place):
        if not below or [cut for cut, _ in above] != [below[-1][0]] or any(a[0] == b[0] for a, b in pairwise(below)):
            raise InputError(
                f'The bands of "{node.name}" must give each number one value. Write upper bounds, then the rest: '
                '"< 80", "<= 120" and "> 120".'
            )
        return Thresholds([cut for cut, _ in below], [value for _, value in below + above], units.get("unit", ""))
