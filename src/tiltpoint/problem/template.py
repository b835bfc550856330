"""The workbook that users fill in: alternatives and a scenario, with the model's values in drop-downs."""

import io
from collections.abc import Sequence
from typing import Any

from xlsxwriter.utility import xl_col_to_name, xl_range_abs

from tiltpoint.base.errors import InputError
from tiltpoint.model.attribute import Node
from tiltpoint.model.mapping import FIX, NAMES, SHEET, SHEET_COLUMNS, TableMapping
from tiltpoint.model.model import Model
from tiltpoint.model.thresholds import Thresholds
from tiltpoint.problem.scenario import Scenario
from tiltpoint.problem.scenario_sheets import FORMS, OTHER_SHEETS, SETTINGS, attribute_cells, scenario_rows
from tiltpoint.tables.table import Cell, Table
from tiltpoint.tables.workbook import NUMBER_FORMATS, check_fits, new_workbook, write_cell

_READ_ME, _ALTERNATIVES, _LISTS = OTHER_SHEETS
_LAST_ROW = 1_048_575
_WIDTHS = {"description": 70, "help": 90, "scale": 50, "action": 34, "value": 30, "values": 34, "allow": 24}
_WIDTHS |= dict.fromkeys(("when", "needs", "excludes"), 24)
_ALTERNATIVES_GUIDE = (
    "One row for each farm, system or option. Leave a cell empty if it is unknown, or list what it "
    "may be, as in low;medium. Add columns of your own freely."
)
_FIX_PROMPT = "Attributes that cannot change in this row, with ; between them."

Row = dict[str, Cell]


def template_bytes(
    model: Model, table: Table | None = None, scenario: Scenario | None = None, mapping: TableMapping | None = None
) -> bytes:
    """An ``.xlsx`` file that serves as both table and scenario, filled in with those that are given."""
    stream = io.BytesIO()
    with new_workbook(stream) as book:
        template = _Template(book, model, mapping or TableMapping())
        template.write_guide()
        template.write_alternatives(table)
        template.write_scenario(scenario or Scenario())
        template.write_mapping()
        template.write_lists()
    return stream.getvalue()


class _Template:
    def __init__(self, book: Any, model: Model, mapping: TableMapping) -> None:
        self._book, self._model, self._mapping = book, model, mapping
        finished = [node for node in model.nodes if node.link is None and node.declared_scale is not None]
        self._inputs = [node for node in finished if node.is_input]
        self._aggregates = [node for node in finished if node.children]
        self._listed = {node: row for row, node in enumerate([*self._inputs, *self._aggregates])}
        # In a cell formatted as text, Excel leaves "3-4" and "+" as they were typed.
        self._text = book.add_format({"num_format": "@"})
        self._header = book.add_format({"bold": True, "bg_color": "#DDEBF7", "text_wrap": True, "valign": "top"})
        self._styles = {kind: book.add_format({"num_format": pattern}) for kind, pattern in NUMBER_FORMATS.items()}
        self._note = book.add_format({"font_color": "#595959"})

    def write_guide(self) -> None:
        sheet = self._book.add_worksheet(_READ_ME)
        sheet.hide_gridlines(2)
        sheet.set_column(0, 0, 16, self._book.add_format({"bold": True, "valign": "top"}))
        sheet.set_column(1, 1, 100, self._book.add_format({"text_wrap": True, "valign": "top"}))
        rows = [
            ("Model", f"{self._model.name}\n{self._model.description}".strip()[:600]),
            ("", ""),
            (_ALTERNATIVES, _ALTERNATIVES_GUIDE),
            *((name, form.guide) for name, form in FORMS.items()),
            ("", ""),
            ("Then run", "tiltpoint reach MODEL.dxi THIS.xlsx"),
        ]
        for number, row in enumerate(rows):
            sheet.set_row(number, 16 * sum(len(line) // 105 + 1 for line in row[1].split("\n")[:20]))
            for place, text in enumerate(row):
                write_cell(sheet, number, place, text)

    def write_alternatives(self, table: Table | None) -> None:
        given = {column.name: column for column in table.columns} if table is not None else {}
        inputs = {node.name: node for node in self._inputs}
        header = list(dict.fromkeys([NAMES, *inputs, FIX, *given]))
        check_fits(len(table or ()), len(header))
        sheet = self._sheet(_ALTERNATIVES, header)
        sheet.set_row(0, 45)
        for place, name in enumerate(header):
            node = inputs.get(name)
            bands = None if node is None else self._mapping.thresholds.get(self._model.position[node.index])
            continuous = node is not None and (bands or node.scale.thresholds) is not None
            # In a cell formatted as text, a typed number would be text too.
            as_text = name in (NAMES, FIX) or (node is not None and not continuous)
            sheet.set_column(place, place, 24 if node is None else 16, self._text if as_text else None)
            if node is not None:
                meanings = (f"{v}: {d}" for v, d in zip(node.scale.values, node.scale.descriptions, strict=True) if d)
                prompt = "\n".join([node.description, *meanings, _scale(node, bands) if continuous else ""]).strip()
                _offer(sheet, place, None if continuous else self._values(node), prompt)
            else:
                _offer(sheet, place, None, _FIX_PROMPT if name == FIX else "")
            for number, cell in enumerate(given[name].values() if name in given else (), 1):
                write_cell(sheet, number, place, cell, self._styles.get(type(cell)))

    def write_mapping(self) -> None:
        """What the numbers among the alternatives need, so that the workbook reads without the mapping's file."""
        if self._mapping.entries:
            sheet = self._sheet(SHEET, SHEET_COLUMNS)
            sheet.set_column(0, len(SHEET_COLUMNS) - 1, 24, self._text)
            for number, entry in enumerate(self._mapping.entries, 1):
                for place, text in enumerate(entry):
                    write_cell(sheet, number, place, text or None)

    def write_scenario(self, scenario: Scenario) -> None:
        rows = scenario_rows(scenario) | self._attribute_rows(scenario)
        notes = {"Scenario": ["help"], "Inputs": ["scale", "description"], "Aggregates": ["scale", "description"]}
        longest = max((len(node.name) for node in self._listed), default=0)
        widths = _WIDTHS | dict.fromkeys(("input", "aggregate"), min(max(longest + 2, 14), 60))
        for name, form in FORMS.items():
            header = [*form.columns, *notes.get(name, ())]
            sheet = self._sheet(name, header)
            for place, column in enumerate(header):
                kind, prompt = form.columns.get(column, ("note", ""))
                style = {"note": self._note, "number": None}.get(kind, self._text)
                sheet.set_column(place, place, widths.get(column, 13), style)
                _offer(sheet, place, self._choices(kind, header), prompt)
                for number, row in enumerate(rows[name], 1):
                    write_cell(sheet, number, place, row.get(column))
            for number, key in enumerate(SETTINGS.values() if name == "Scenario" else (), 1):
                _offer(sheet, 1, self._choices(key.kind, header), "", rows=(number, number))

    def write_lists(self) -> None:
        """What the drop-downs read: a row for each attribute with its name, its number of values, and those."""
        sheet = self._book.add_worksheet(_LISTS)
        for node, row in self._listed.items():
            cells: list[Cell] = [node.name, len(node.scale), *node.scale.values]
            for place, cell in enumerate(cells):
                write_cell(sheet, row, place, cell)
        sheet.hide()

    def _sheet(self, name: str, header: Sequence[str]) -> Any:
        sheet = self._book.add_worksheet(name)
        for place, column in enumerate(header):
            write_cell(sheet, 0, place, column, self._header)
        sheet.freeze_panes(1, 1)
        return sheet

    def _attribute_rows(self, scenario: Scenario) -> dict[str, list[Row]]:
        rows: dict[Node, Row] = {
            node: {"input": node.name, "aggregate": node.name, "scale": _scale(node), "description": node.description}
            for node in self._listed
        }
        for name, column, cell in attribute_cells(scenario):
            with scenario.at(column):
                node = self._model.find(name)
                if node not in rows or column not in FORMS["Inputs" if node.is_input else "Aggregates"].columns:
                    raise InputError(f'This does not apply to "{name}". Remove it.')
                if rows[node].setdefault(column, cell) != cell:
                    raise InputError(f'"{node.name}" is given twice. Keep one.')
        return {"Inputs": [rows[n] for n in self._inputs], "Aggregates": [rows[n] for n in self._aggregates]}

    def _values(self, node: Node) -> str:
        row = self._listed[node]
        return f"={_LISTS}!{xl_range_abs(row, 2, row, len(node.scale) + 1)}"

    def _names(self, nodes: Sequence[Node]) -> str | None:
        return f"={_LISTS}!{xl_range_abs(self._listed[nodes[0]], 0, self._listed[nodes[-1]], 0)}" if nodes else None

    def _choices(self, kind: str, header: Sequence[str]) -> str | list[str] | None:
        """The drop-down for a kind of cell. Values are those of the attribute that the row names."""
        if kind in ("value", "values"):
            owner = xl_col_to_name(header.index("input" if "input" in header else "aggregate"))
            row = f"MATCH(${owner}2,{_LISTS}!$A:$A,0)"
            return f"=OFFSET({_LISTS}!$C$1,{row}-1,0,1,INDEX({_LISTS}!$B:$B,{row}))"
        fixed: dict[str, str | list[str] | None] = {
            "input": self._names(self._inputs),
            "aggregate": self._names(self._aggregates),
            "flag": ["yes", "no"],
            "direction": ["better", "worse"],
            "target": ["better", "best", "worse", "worst"],
        }
        return fixed.get(kind)


def _offer(
    sheet: Any, place: int, choices: str | list[str] | None, prompt: str, *, rows: tuple[int, int] = (1, _LAST_ROW)
) -> None:
    """Give a column a drop-down and a prompt. Other entries stay possible, since a cell may list several values."""
    rule: dict[str, Any] = {"validate": "list", "source": choices} if choices else {"validate": "any"}
    if prompt:
        # Excel counts UTF-16 units, and refuses a workbook with more than 255 here.
        rule["input_message"] = prompt.encode("utf-16-le", "ignore")[:510].decode("utf-16-le", "ignore")
    if choices or prompt:
        sheet.data_validation(rows[0], place, rows[1], place, rule | {"show_error": False})


def _scale(node: Node, bands: Thresholds | None = None) -> str:
    scale = node.scale
    if bands is not None:
        return f"A number: {'; '.join(f'{bands.describe(i)} is {scale.values[v]}' for i, v in enumerate(bands.values))}"
    if scale.thresholds is not None:
        return f"A number: {'; '.join(scale.values)}"
    worst_first = (scale.values[value] for value in scale.worst_first)
    return f"{'Worst to best' if scale.ordered else 'Unordered'}: {'; '.join(worst_first)}"
