"""``tiltpoint reach``."""

import argparse
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace

from tiltpoint.base.errors import InputError
from tiltpoint.cli._plans import SHOWN, PlanCommand, add_plan_arguments
from tiltpoint.cli._reports import EXTENSIONS, add_report_arguments, report_files
from tiltpoint.plans.advice import Standing
from tiltpoint.plans.answers import Answers
from tiltpoint.plans.choices import levels, trade_off
from tiltpoint.plans.fired import with_plans
from tiltpoint.plans.planner import FOR_PEOPLE, Planner
from tiltpoint.plans.portfolio import Tally
from tiltpoint.plans.wording.advice import advice_section, counts_listing, own_terms_text
from tiltpoint.plans.wording.charts import draw_levels, draw_trade_off
from tiltpoint.plans.wording.columns import answer_columns
from tiltpoint.plans.wording.records import answer_records
from tiltpoint.present.charts import Chart
from tiltpoint.present.document import Block, Section, Text
from tiltpoint.present.terminal import progress_bar
from tiltpoint.tables.frames import joined
from tiltpoint.tables.layout import take
from tiltpoint.tables.table import Table

_CHARTS = {"levels": "the cost of each outcome", "trade-off": "cost against the number of changes"}


def configure(parser: argparse.ArgumentParser, *, margin: bool = False) -> None:
    add_plan_arguments(parser, margin=margin, extra=[".dxi", ".tab", *EXTENSIONS])
    parser.add_argument(
        "--plans",
        type=int,
        metavar="N",
        help=f"the N cheapest plans (default: 1 in tables; otherwise {FOR_PEOPLE} that differ in substance)",
    )
    parser.add_argument("--varied", action="store_true", help="plans that differ in substance, not the next cheapest")
    add_report_arguments(parser, {"levels": _CHARTS["levels"]} if margin else _CHARTS)


def run(args: argparse.Namespace) -> None:
    command = PlanCommand(args)
    kind = command.output.kind
    for_people = args.plans is None and (args.varied or kind in (None, "html", "zip"))
    effort = replace(
        command.effort,
        plans=FOR_PEOPLE if for_people else 1 if args.plans is None else args.plans,
        varied=for_people or args.varied,
        first=SHOWN if kind is None and not args.all else sys.maxsize,
        ties=kind == "json" or (kind is None and args.plans == 1),
    )

    def table() -> Iterator[Table]:
        for given, answers in solved:
            rows, columns = answer_columns(answers, command.words, numbered=effort.plans > 1)
            yield joined(given if rows is None else take(given, rows), columns)

    def for_dexi() -> bytes:
        from tiltpoint.analyses.saving import data_bytes, model_bytes

        planned = with_plans(answered, command.words.say, originals=kind == "tab" or args.table is not None)
        return (data_bytes if kind == "tab" else model_bytes)(command.question.model, planned)

    with progress_bar("Finding plans") as progress:
        solved = command.solved(effort, progress)
        answered = (answers for _, answers in solved)
        reports = report_files(command, effort, progress, lambda: _chart(command), pages=True)
        command.output.emit(
            document=lambda: _document(command, answered, effort.first),
            table=table,
            json=lambda: (record for answers in answered for record in answer_records(answers)),
            extra={".dxi": for_dexi, ".tab": for_dexi, **reports},
            like=command.first.table,
        )


def _document(command: PlanCommand, answered: Iterable[Answers], most: int) -> Iterator[Block]:
    words, question, tally, shown = command.words, command.question, Tally(command.question), 0
    yield from command.heading()
    for answers in answered:
        tally.add(answers)
        for row in range(min(len(answers), most - shown)):
            own = own_terms_text(words, question, answers.alternatives[row])
            yield advice_section(words, answers[row], answers.alternatives.name(row), own)
            shown += 1
    portfolio = tally.portfolio()
    if shown < portfolio.total:
        yield Section("", [command.more()])
    if portfolio.total > 1:
        yield counts_listing(words, portfolio)
    if portfolio.counts[Standing.BLOCKED] and not question.margin:
        yield Text(words.say("note.why"))


def _chart(command: PlanCommand) -> Chart:
    if len(command.first.alternatives) > 1:
        raise InputError(
            'This chart is of one alternative. Choose it with --alternative NAME, or chart them all with "portfolio".'
        )
    planner = Planner(command.question, command.first.alternatives[0], command.effort)
    if command.args.chart == "trade-off":
        return draw_trade_off(command.words, trade_off(planner))
    return draw_levels(command.words, levels(planner))
