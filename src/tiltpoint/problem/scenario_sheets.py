"""A scenario as the rows of sheets, to and from the keys of its TOML form."""

import csv
import io
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from tiltpoint.base.errors import InputError, at
from tiltpoint.base.names import NameIndex, choose, fold
from tiltpoint.model.cells import TRUTHS
from tiltpoint.problem.scenario import KEYS, Scenario
from tiltpoint.tables.files import is_workbook, parse_table
from tiltpoint.tables.forms import FormRow, sheet_rows
from tiltpoint.tables.layout import HEAD_ROWS, arrange, find_layout, matcher
from tiltpoint.tables.table import Cell, Table
from tiltpoint.tables.workbook import Workbook

Keys = dict[str, Any]
Parts = Iterator[tuple[FormRow, Keys]]
"""Rows, each with the part of the scenario that it gives."""
SETTINGS = {name: key for name, key in KEYS.items() if key.kind}
_BY_INPUT = ("set", "steps", "when")
OTHER_SHEETS = ("Read me", "Alternatives", "Lists")
"""The template's sheets that hold no part of the scenario."""


class Heading(NamedTuple):
    """A column of a sheet. The ``kind`` of its cells decides how they are read, and what the template offers."""

    kind: str
    """"name", "number", "flag", "input", "aggregate", "direction", "target", "value" or "values"."""
    prompt: str = ""


class Form(NamedTuple):
    """One kind of sheet. It is recognised by the ``required`` columns and at least one other, whatever its name."""

    guide: str
    required: Mapping[str, Heading]
    optional: Mapping[str, Heading]
    read: Callable[[list[FormRow], "Form"], Parts]

    @property
    def columns(self) -> dict[str, Heading]:
        return {**self.required, **self.optional}


def parse_sheets(data: bytes, source: str) -> Keys:
    """What a TOML file with the same scenario would hold."""
    keys: Keys = {}
    seen: dict[str, str] = {}
    for name, table in _tables(data, source):
        if seen.setdefault(name, table.source) != table.source:
            raise InputError(f"{table.source}: it has the same columns as {seen[name]}. Keep one in this workbook.")
        form = FORMS[name]
        for entry, part in form.read(sheet_rows(table, form.columns, form.required), form):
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
        if name := _recognise(table.header):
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


def _flag(entry: FormRow, column: str) -> bool:
    text = fold(entry.text(column))
    if text not in (*TRUTHS[True], *TRUTHS[False], "x", "1", "0", ""):
        raise InputError(f'{entry.place}, column "{column}": "{entry.text(column)}" is not yes or no.')
    return text in (*TRUTHS[True], "x", "1")


def _names(entry: FormRow, column: str) -> list[str]:
    """Names between semicolons, in double quotes if they hold one."""
    text = " ".join(entry.name(column).splitlines())[: csv.field_size_limit()]
    return [name.strip() for name in next(csv.reader([text], delimiter=";", skipinitialspace=True)) if name.strip()]


def _listed(names: Sequence[str]) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=";", lineterminator="").writerow(names)
    return text.getvalue()


def _cell(entry: FormRow, column: str, kind: str) -> Any:
    return {"number": FormRow.number, "flag": _flag, "values": _names}.get(kind, FormRow.name)(entry, column)


def _read_settings(rows: list[FormRow], _: Form) -> Parts:
    kinds = {name: key.kind for name, key in SETTINGS.items()} | {"fix": "values", "keep": "values"}
    for entry in rows:
        written = entry.name("setting").replace(" ", "_")
        with at(entry.place):
            key = choose(written, kinds, "setting")
        if entry.text("value"):
            yield entry, {key: _cell(entry, "value", kinds[key])}


def _read_attributes(rows: list[FormRow], form: Form) -> Parts:
    """Each column is named after a key. A flag puts the row's attribute in its list, and other cells in its table."""
    for entry in rows:
        name = entry.name(*form.required)
        cells = {key: _cell(entry, key, heading.kind) for key, heading in form.optional.items() if entry.text(key)}
        if ways := {way: cells.pop(f"cost {way}") for way in ("better", "worse") if f"cost {way}" in cells}:
            cells["cost"] = (dict.fromkeys(("better", "worse"), cells["cost"]) if "cost" in cells else {}) | ways
        cells = {key.replace(" ", "_"): cell for key, cell in cells.items()}
        yield entry, {key: [name] if cell is True else {name: cell} for key, cell in cells.items() if cell is not False}


def _read_moves(rows: list[FormRow], form: Form) -> Parts:
    for entry in rows:
        yield entry, {"move": [{key: _cell(entry, key, heading.kind) for key, heading in form.columns.items()}]}


def _grouped(rows: list[FormRow], column: str) -> Mapping[str, list[FormRow]]:
    """Rows by the name in ``column``. One that leaves it empty continues the row above."""
    groups: dict[str, list[FormRow]] = defaultdict(list)
    names: dict[str, str] = {}
    name = ""
    for entry in rows:
        if entry.text(column) or not name:
            name = names.setdefault(fold(entry.name(column)), entry.name(column))
        if any(entry.text("input") == earlier.text("input") != "" for earlier in groups[name]):
            raise InputError(f'{entry.place}: "{name}" names "{entry.text("input")}" twice. Keep one row.')
        groups[name].append(entry)
    return groups


def _read_actions(rows: list[FormRow], form: Form) -> Parts:
    for name, group in _grouped(rows, "action").items():
        priced = [entry for entry in group if entry.text("cost")] or group
        action: Keys = {"name": name, "cost": priced[0].number("cost")}
        for entry in group:
            if entry.text("cost") and entry.number("cost") != action["cost"]:
                raise InputError(f'{entry.place}: "{name}" has another cost above. An action has one price in all.')
            if entry.text("input") and not any(map(entry.text, _BY_INPUT)):
                raise InputError(f'{entry.place}: say what happens to this input under "set", "steps" or "when".')
            for key, heading in form.optional.items():
                if entry.text(key) and key in _BY_INPUT:
                    action.setdefault(key, {})[entry.name("input")] = _cell(entry, key, heading.kind)
                elif entry.text(key) and key == "fixed cost":
                    if action.setdefault("fixed_cost", entry.number(key)) != entry.number(key):
                        raise InputError(f'{entry.place}: "{name}" has another fixed cost above. Keep one.')
                elif entry.text(key):
                    action.setdefault(key, []).extend(_names(entry, key))
        yield group[0], {"action": [action]}


def _read_forbidden(rows: list[FormRow], _: Form) -> Parts:
    for group in _grouped(rows, "combination").values():
        yield group[0], {"forbid": [{entry.name("input"): _names(entry, "values") for entry in group}]}


_NAME, _INPUT, _VALUE = Heading("name"), Heading("input"), Heading("value")
FORMS = {
    "Scenario": Form(
        "What to aim for. This sheet and those after it are optional.",
        {"setting": _NAME, "value": _NAME},
        {},
        _read_settings,
    ),
    "Inputs": Form(
        "What each input costs to change, and which cannot change.",
        {"input": _INPUT},
        {
            "fix": Heading("flag", "yes: this input cannot change."),
            "cost": Heading("number", "The cost of one step along the scale. Empty: default_cost."),
            "cost better": Heading("number", "The cost of a step up, if it differs. inf forbids it."),
            "cost worse": Heading("number", "The cost of a step down, if it differs. inf forbids it."),
            "per unit": Heading("number", "For a number, in place of a cost per step: the cost of each unit moved."),
            "only": Heading("direction", "The one direction in which this input may move."),
            "allow": Heading("values", "The values that it may move to, with ; between them. Empty: all."),
            "measure": Heading("number", "What finding it out costs, where it is unknown. Empty: 1."),
        },
        _read_attributes,
    ),
    "Aggregates": Form(
        "What must not get worse, and further goals.",
        {"aggregate": Heading("aggregate")},
        {
            "fix": Heading("flag", "yes: none of the inputs under it can change."),
            "keep": Heading("flag", "yes: it must not get worse."),
            "require": Heading("value", "It must end at this value or better."),
        },
        _read_attributes,
    ),
    "Moves": Form(
        "Prices of particular changes, which replace the cost per step.",
        {
            "input": _INPUT,
            "from": _VALUE,
            "to": _VALUE,
            "cost": Heading("number", "The price of this change. inf forbids it."),
        },
        {},
        _read_moves,
    ),
    "Actions": Form(
        "Several inputs moved together at one price. Use one row for each input, and give the price once.",
        {
            "action": _NAME,
            "cost": Heading("number", "The price of the whole action. A saving is negative."),
            "input": _INPUT,
        },
        {
            "set": Heading("value", "The value that the action gives this input."),
            "steps": Heading("number", "Or the steps that it moves it: 1 is one better, -1 one worse."),
            "when": Heading("values", "The action applies only if this input has one of these values today."),
            "needs": Heading("name", "Actions that must be taken with it, with ; between them."),
            "excludes": Heading("name", "Actions that cannot be taken with it, with ; between them."),
            "fixed cost": Heading("number", "Paid once, beside the cost, which a programme multiplies by the size."),
        },
        _read_actions,
    ),
    "Forbid": Form(
        "Values that cannot go together. Rows with the same number make one combination.",
        {
            "combination": Heading("number"),
            "input": _INPUT,
            "values": Heading("values", "One value, or several with ; between them."),
        },
        {},
        _read_forbidden,
    ),
}


def scenario_rows(scenario: Scenario) -> dict[str, list[dict[str, Cell]]]:
    """The settings, moves, actions and forbidden combinations, as the rows of their sheets."""
    keys = scenario.to_mapping()
    return {
        "Scenario": [
            {"setting": name, "value": "yes" if keys.get(name) is True else keys.get(name), "help": key.help}
            for name, key in SETTINGS.items()
        ],
        "Moves": [dict(move) for move in scenario.move],
        "Actions": [row for action in scenario.action for row in _action_rows(action)],
        "Forbid": [
            {"combination": number, "input": name, "values": _listed(values)}
            for number, combination in enumerate(scenario.forbid, 1)
            for name, values in combination.items()
        ],
    }


def _action_rows(action: Mapping[str, Any]) -> list[dict[str, Cell]]:
    rows: dict[str, dict[str, Cell]] = {}
    for key in _BY_INPUT:
        for name, value in action.get(key, {}).items():
            row = rows.setdefault(name, {"action": action["name"], "input": name})
            row[key] = _listed(value) if key == "when" else value
    first, *rest = list(rows.values()) or [{"action": action["name"]}]
    others = {key: _listed(action[key]) for key in ("needs", "excludes") if action.get(key)}
    fixed = {"fixed cost": action["fixed_cost"]} if "fixed_cost" in action else {}
    return [{**first, "cost": action["cost"], **others, **fixed}, *rest]


def attribute_cells(scenario: Scenario) -> Iterator[tuple[str, str, Cell]]:
    """The rest of a scenario: an attribute, a column of its sheet, and the cell there."""
    for field, given in scenario.to_mapping().items():
        key = field.replace("_", " ")
        if key in FORMS["Inputs"].optional or key in FORMS["Aggregates"].optional:
            for name, entry in (given if isinstance(given, Mapping) else dict.fromkeys(given, "yes")).items():
                if isinstance(entry, Mapping):
                    yield from ((name, f"{key} {way}", price) for way, price in entry.items())
                else:
                    yield name, key, _listed(entry) if isinstance(entry, tuple) else entry
