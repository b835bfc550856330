"""A programme as a report and as a workbook."""

import io
from dataclasses import replace

from tiltpoint.base.settings import spelled
from tiltpoint.model.alternatives import Alternatives
from tiltpoint.plans.programme import wording
from tiltpoint.plans.programme.result import Programme
from tiltpoint.plans.report.assumptions import scenario_topics
from tiltpoint.plans.report.reporter import framed
from tiltpoint.plans.wording.phrases import Wording, capitalised
from tiltpoint.present.document import Block, Document, Grid, Listing, Section, Text
from tiltpoint.problem.question import Question
from tiltpoint.tables.cells import typed_cells
from tiltpoint.tables.frames import joined
from tiltpoint.tables.table import Cell, Column, Table
from tiltpoint.tables.workbook import NUMBER_FORMATS, check_fits, new_workbook, write_cell

_LISTED = 2000
_WIDEST = 60


def programme_report(programme: Programme, *, language: str = "en") -> str:
    """A page of HTML to hand over, which needs no network and prints well."""
    words, asked = wording.wording_of(programme, language), programme.candidates.asked
    picture = wording.curve_picture(words, programme.curve, programme.budget)
    document = [
        *wording.summary(words, programme),
        picture,
        *wording.totals(words, programme),
        *wording.recipients(words, programme, _LISTED),
        picture.table or Text(""),
    ]
    return report_page(words, asked.question, asked.alternatives, words.say("programme.title"), document)


def report_page(words: Wording, question: Question, rows: Alternatives, title: str, document: Document) -> str:
    """``document``, followed by the costs and limits that it rests on."""
    say, own_terms = words.say, bool(rows.step_costs or rows.action_costs)
    topics = scenario_topics(words, question, own_costs=rows.priced, own_terms=own_terms)
    closing: list[Block] = [Section(say("assumed.title"), topics, layout="columns"), Text(say("assumed.model"))]
    headed = (
        Section(b.title, [replace(b, title="")]) if isinstance(b, Grid) and b.title and b.rows else b for b in document
    )
    return framed(words, question, title, [*headed, *closing])


def programme_workbook(programme: Programme, table: Table, language: str = "en") -> bytes:
    """Sheets for the user's own ``table`` with the decisions, the summary, the totals and the curve."""
    words, by = wording.wording_of(programme, language), programme.candidates.grouping.by
    say = words.say
    figures = {"budget": programme.budget, "spent": programme.cost, "gain": programme.gain}
    lines: list[tuple[Cell, Cell]] = [(capitalised(say(f"column.{name}")), value) for name, value in figures.items()]
    for block in (*wording.heading(words, programme), *wording.summary(words, programme)):
        if isinstance(block, Text) and block.text:
            lines.append((spelled(block.text, lambda name, value: None), None))
        elif isinstance(block, Listing) and block.label and block.entries:
            lines.append((f"{block.label} {block.between.join(entry.text for entry in block.entries)}", None))
    sheets = {
        "title": joined(table, wording.decision_columns(words, programme)),
        "summary": Table(tuple(map(Column.of, (say("programme.summary"), " "), zip(*lines, strict=True)))),
        "by_action": wording.totals_table(words, programme, say("column.action"), programme.by_action),
        **({} if by is None else {"by_group": wording.totals_table(words, programme, by, programme.by_group)}),
        "curve": wording.curve_table(words, programme.curve),
    }
    stream = io.BytesIO()
    with new_workbook(stream) as book:
        bold = book.add_format({"bold": True})
        styles = {kind: book.add_format({"num_format": pattern}) for kind, pattern in NUMBER_FORMATS.items()}
        for key, contents in sheets.items():
            check_fits(len(contents), len(contents.columns))
            sheet = book.add_worksheet(say(f"programme.{key}"))
            sheet.freeze_panes(1, 0)
            for place, column in enumerate(contents.columns):
                cells = typed_cells(contents, column) if key == "title" else column.cells
                sheet.set_column(place, place, min(max(len(str(c)) for c in (column.name, *cells[:50])) + 3, _WIDEST))
                write_cell(sheet, 0, place, column.name, bold)
                for row, code in enumerate(column.codes.tolist(), 1):
                    write_cell(sheet, row, place, cells[code], styles.get(type(cells[code])))
            if key == "title":
                sheet.autofilter(0, 0, len(contents), len(contents.columns) - 1)
        if last := len(programme.curve):
            drawn = book.add_chart({"type": "scatter", "subtype": "straight_with_markers"})
            drawn.add_series({"categories": [sheet.name, 1, 0, last, 0], "values": [sheet.name, 1, 2, last, 2]})
            drawn.set_x_axis({"name": capitalised(say("column.budget"))})
            drawn.set_y_axis({"name": capitalised(say("column.gain"))})
            drawn.set_legend({"none": True})
            sheet.insert_chart(1, 6, drawn)
    return stream.getvalue()
