"""``tiltpoint portfolio``."""

import argparse
from dataclasses import replace

from tiltpoint.base.errors import InputError
from tiltpoint.cli._plans import PlanCommand, add_plan_arguments
from tiltpoint.cli._reports import EXTENSIONS, add_report_arguments, report_files
from tiltpoint.plans.planner import FOR_PEOPLE
from tiltpoint.plans.portfolio import Portfolio, Tally
from tiltpoint.plans.wording.advice import LEVERS, portfolio_document
from tiltpoint.plans.wording.charts import draw_levers, draw_outcomes
from tiltpoint.plans.wording.columns import portfolio_rows, table_of
from tiltpoint.plans.wording.records import currency_record, to_record
from tiltpoint.present.charts import Chart
from tiltpoint.present.terminal import progress_bar

_CHARTS = {"outcomes": "today and after the plans", "levers": "single changes that reach the target"}


def configure(parser: argparse.ArgumentParser) -> None:
    add_plan_arguments(parser, each=False, extra=EXTENSIONS)
    shown = f"how many the terminal or the chart shows (default: {LEVERS})"
    parser.add_argument("--levers", type=int, default=LEVERS, metavar="N", help=shown)
    add_report_arguments(parser, _CHARTS)


def run(args: argparse.Namespace) -> None:
    if args.levers < 1:
        raise InputError(f"Ask for 1 or more levers, not {args.levers}.")
    command = PlanCommand(args)
    words = command.words

    def summed_up() -> Portfolio:
        with progress_bar("Finding plans") as progress:
            solved = command.solved(replace(command.effort, levers=True), progress)
            return Tally(command.question, (answers for _, answers in solved)).portfolio()

    def chart() -> Chart:
        portfolio = summed_up()
        return draw_levers(words, portfolio, args.levers) if args.chart == "levers" else draw_outcomes(words, portfolio)

    with progress_bar("Writing the report") as writing:
        command.output.emit(
            document=lambda: [*command.heading(), *portfolio_document(words, summed_up(), args.levers)],
            table=lambda: table_of(words, portfolio_rows(words, summed_up())),
            json=lambda: to_record(summed_up()) | currency_record(command.question.scenario),
            extra=report_files(
                command, replace(command.effort, plans=FOR_PEOPLE, varied=True), writing, chart, pages=False
            ),
            like=command.first.table,
        )
