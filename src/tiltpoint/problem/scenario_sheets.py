"""A scenario as the rows of sheets, to and from the keys of its TOML form."""

import csv
import io
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from tiltpoint.base.errors import InputError, at
from tiltpoint.base.names import NameIndex, choose, fold
from tiltpoint.model.cells import TRUTHS
from tiltpoint.problem.scenario import Scenario
from tiltpoint.tables.files import is_workbook, parse_table
from tiltpoint.tables.forms import Entry, entries
from tiltpoint.tables.layout import HEAD_ROWS, arrange, find_layout, matcher
from tiltpoint.tables.table import Cell, Table
from tiltpoint.tables.workbook import Workbook

Keys = dict[str, Any]
SETTINGS = ("goal", "to", "or_worse", "one_sided", "max_changes")
OTHER_SHEETS = ("Read me", "Alternatives", "Lists")
"""The template's sheets that hold no part of the scenario."""


class Form(NamedTuple):
    """One kind of sheet. It is recognised by the ``required`` columns and at least one other, whatever its name."""

    required: tuple[str, ...]
    optional: tuple[str, ...]
    read: Callable[[list[Entry]], Iterator[tuple[Entry, Keys]]]

    @property
    def columns(self) -> tuple[str, ...]:
        return self.required + self.optional


def parse_sheets(data: bytes, source: str) -> Keys:
    """What a TOML file with the same scenario would hold."""
    keys: Keys = {}
    seen: dict[str, str] = {}
    for name, table in _tables(data, source):
        if seen.setdefault(name, table.source) != table.source:
            raise InputError(f"{table.source}: it has the same columns as {seen[name]}. Keep one in this workbook.")
        form = FORMS[name]
        for entry, part in form.read(entries(table, form.columns, form.required)):
            Scenario.from_mapping(part, entry.place)
            with at(entry.place):
                _merge(keys, part)
    if not seen:
        raise InputError(f'{source}: there is no scenario here. "tiltpoint template MODEL" writes sheets to fill in.')
    return keys


def _tables(data: bytes, source: str) -> Iterator[tuple[str, Table]]:
    columns = list(dict.fromkeys(column for form in FORMS.values() for column in form.columns))
    if not is_workbook(data):
        table = parse_table(data, source, expected=columns)
        if name := _recognise([column.name for column in table.columns]):
            yield name, table
        return
    book, match, names = Workbook(data, source), matcher(columns), NameIndex(list(FORMS))
    for sheet in book.names.names:
        rows = [] if sheet in OTHER_SHEETS else book.rows(sheet)
        if not rows:
            continue
        layout = find_layout(rows[:HEAD_ROWS], match)
        header = [row[layout.header] for row in rows] if layout.turned else rows[layout.header]
        # A sheet with one of our names is never passed over: its limits would be lost to a slip in the header.
        if name := _recognise(header) or next((names.names[found] for found in names.matches(sheet)), None):
            yield name, next(arrange(rows, f'{source}, sheet "{sheet}"', match))


def _recognise(header: Sequence[Cell]) -> str | None:
    given = {fold(str(cell)) for cell in header}
    fitting = [
        name for name, form in FORMS.items() if given >= set(form.required) and len(given & set(form.columns)) > 1
    ]
    return max(fitting, key=lambda name: len(FORMS[name].required), default=None)


def _merge(keys: Keys, part: Keys) -> None:
    for key, value in part.items():
        if isinstance(value, list):
            keys.setdefault(key, []).extend(value)
            continue
        known, added = (keys.setdefault(key, {}), value) if isinstance(value, dict) else (keys, {key: value})
        for name, entry in added.items():
            if known.setdefault(name, entry) != entry:
                raise InputError(f'"{name}" was given differently in an earlier row. Keep one.')


def _flag(entry: Entry, column: str) -> bool:
    text = fold(entry.text(column))
    if text not in (*TRUTHS[True], *TRUTHS[False], "x", "1", "0", ""):
        raise InputError(f'{entry.place}, column "{column}": "{entry.text(column)}" is not yes or no.')
    return text in (*TRUTHS[True], "x", "1")


def _names(entry: Entry, column: str) -> list[str]:
    """Names between semicolons, in double quotes if they hold one."""
    text = " ".join(entry.name(column).splitlines())[: csv.field_size_limit()]
    return [name.strip() for name in next(csv.reader([text], delimiter=";", skipinitialspace=True)) if name.strip()]


def _listed(names: Sequence[str]) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=";", lineterminator="").writerow(names)
    return text.getvalue()


def _read_settings(rows: list[Entry]) -> Iterator[tuple[Entry, Keys]]:
    readers = {"or_worse": _flag, "one_sided": _flag, "max_changes": Entry.number, "fix": _names, "keep": _names}
    for entry in rows:
        written = entry.name("setting").replace(" ", "_")
        with at(entry.place):
            key = choose(written, (*SETTINGS, "fix", "keep"), "setting")
        if entry.text("value"):
            yield entry, {key: readers.get(key, Entry.name)(entry, "value")}


def _read_inputs(rows: list[Entry]) -> Iterator[tuple[Entry, Keys]]:
    readers = {"cost": Entry.number, "only": Entry.name, "allow": _names, "measure": Entry.number}
    for entry in rows:
        name = entry.name("input")
        part: Keys = {key: {name: read(entry, key)} for key, read in readers.items() if entry.text(key)}
        if ways := {way: entry.number(f"cost {way}") for way in ("better", "worse") if entry.text(f"cost {way}")}:
            both = dict.fromkeys(("better", "worse"), entry.number("cost")) if "cost" in part else {}
            part["cost"] = {name: both | ways}
        yield entry, part | ({"fix": [name]} if _flag(entry, "fix") else {})


def _read_aggregates(rows: list[Entry]) -> Iterator[tuple[Entry, Keys]]:
    for entry in rows:
        name = entry.name("aggregate")
        part: Keys = {key: [name] for key in ("fix", "keep") if _flag(entry, key)}
        yield entry, part | ({"require": {name: entry.name("require")}} if entry.text("require") else {})


def _read_moves(rows: list[Entry]) -> Iterator[tuple[Entry, Keys]]:
    for entry in rows:
        move: Keys = {key: entry.name(key) for key in ("input", "from", "to")}
        yield entry, {"move": [move | {"cost": entry.number("cost")}]}


def _grouped(rows: list[Entry], column: str) -> Mapping[str, list[Entry]]:
    """Rows by the name in ``column``. One that leaves it empty continues the row above."""
    groups: dict[str, list[Entry]] = defaultdict(list)
    names: dict[str, str] = {}
    name = ""
    for entry in rows:
        if entry.text(column) or not name:
            name = names.setdefault(fold(entry.name(column)), entry.name(column))
        if any(entry.text("input") == earlier.text("input") != "" for earlier in groups[name]):
            raise InputError(f'{entry.place}: "{name}" names "{entry.text("input")}" twice. Keep one row.')
        groups[name].append(entry)
    return groups


def _read_actions(rows: list[Entry]) -> Iterator[tuple[Entry, Keys]]:
    for name, group in _grouped(rows, "action").items():
        priced = [entry for entry in group if entry.text("cost")] or group
        action: Keys = {"name": name, "cost": priced[0].number("cost")}
        for entry in group:
            if entry.text("cost") and entry.number("cost") != action["cost"]:
                raise InputError(f'{entry.place}: "{name}" has another cost above. An action has one price in all.')
            if entry.text("input") and not (entry.text("set") or entry.text("steps")):
                raise InputError(f'{entry.place}: say what happens to this input under "set" or "steps".')
            for key, read in (("set", Entry.name), ("steps", Entry.number)):
                if entry.text(key):
                    action.setdefault(key, {})[entry.name("input")] = read(entry, key)
        yield group[0], {"action": [action]}


def _read_forbidden(rows: list[Entry]) -> Iterator[tuple[Entry, Keys]]:
    for group in _grouped(rows, "combination").values():
        yield group[0], {"forbid": [{entry.name("input"): _names(entry, "values") for entry in group}]}


FORMS = {
    "Scenario": Form(("setting", "value"), (), _read_settings),
    "Inputs": Form(("input",), ("fix", "cost", "cost better", "cost worse", "only", "allow", "measure"), _read_inputs),
    "Aggregates": Form(("aggregate",), ("fix", "keep", "require"), _read_aggregates),
    "Moves": Form(("input", "from", "to", "cost"), (), _read_moves),
    "Actions": Form(("action", "cost", "input"), ("set", "steps"), _read_actions),
    "Forbid": Form(("combination", "input", "values"), (), _read_forbidden),
}


def scenario_rows(scenario: Scenario) -> dict[str, list[dict[str, Cell]]]:
    """The settings, moves, actions and forbidden combinations, as the rows of their sheets."""
    keys = scenario.to_mapping()
    return {
        "Scenario": [{"setting": key, "value": "yes" if keys.get(key) is True else keys.get(key)} for key in SETTINGS],
        "Moves": [dict(move) for move in scenario.move],
        "Actions": [row for action in scenario.action for row in _action_rows(action)],
        "Forbid": [
            {"combination": number, "input": name, "values": _listed(values)}
            for number, combination in enumerate(scenario.forbid, 1)
            for name, values in combination.items()
        ],
    }


def _action_rows(action: Mapping[str, Any]) -> list[dict[str, Cell]]:
    moved = ({"input": name, key: value} for key in ("set", "steps") for name, value in action.get(key, {}).items())
    first, *rest = [{"action": action["name"], **row} for row in moved] or [{"action": action["name"]}]
    return [{**first, "cost": action["cost"]}, *rest]


def attribute_cells(scenario: Scenario) -> Iterator[tuple[str, str, Cell]]:
    """The rest of a scenario: an attribute, a column of its sheet, and the cell there."""
    for key in ("fix", "keep"):
        yield from ((name, key, "yes") for name in getattr(scenario, key))
    for key in ("require", "only", "measure"):
        yield from ((name, key, value) for name, value in getattr(scenario, key).items())
    yield from ((name, "allow", _listed(values)) for name, values in scenario.allow.items())
    for name, cost in scenario.cost.items():
        if isinstance(cost, Mapping):
            yield from ((name, f"cost {way}", price) for way, price in cost.items())
        else:
            yield name, "cost", cost
