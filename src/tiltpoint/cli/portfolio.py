"""``tiltpoint portfolio``."""

import argparse
from dataclasses import replace

from tiltpoint.base.errors import InputError
from tiltpoint.cli._inputs import add_grouping_arguments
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
    parser.epilog = (
        "A lever is a single change or action that takes an alternative to the target on its own. With --by or "
        "--size, a CSV or Excel file holds the totals of each group."
    )
    add_plan_arguments(parser, each=False, extra=EXTENSIONS)
    shown = f"how many the terminal or the chart shows (default: {LEVERS})"
    parser.add_argument("--levers", type=int, default=LEVERS, metavar="N", help=shown)
    add_report_arguments(parser, _CHARTS)
    add_grouping_arguments(parser)


def run(args: argparse.Namespace) -> None:
    if args.levers < 1:
        raise InputError(f"Ask for 1 or more levers, not {args.levers}.")
    command = PlanCommand(args)
    words = command.words
    if args.size is not None or args.by is not None:
        _by_group(command)
        return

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


def _by_group(command: PlanCommand) -> None:
    from tiltpoint.plans.programme.files import report_page
    from tiltpoint.plans.programme.groups import grouped_portfolio, groups_document, groups_table
    from tiltpoint.tables.groups import read_grouping

    args, words, (table, rows) = command.args, command.words, command.first
    if command.output.kind in ("zip", "svg", "png") or args.chart or args.scheduler:
        raise InputError("--size and --by give tables and one report, on this computer. Drop them, or write .html.")
    grouping = read_grouping(table, args.size, args.by)
    with progress_bar("Finding plans") as progress:
        portfolio = grouped_portfolio(command.question, rows, grouping, command.effort, progress)
    blocks = [*portfolio_document(words, portfolio, args.levers), *groups_document(words, portfolio, grouping)]
    command.output.emit(
        document=lambda: [*command.heading(), *blocks],
        table=lambda: groups_table(words, portfolio, grouping),
        json=lambda: to_record(portfolio) | currency_record(command.question.scenario),
        extra={".html": lambda: report_page(words, command.question, rows, words.say("programme.by_group"), blocks)},
        like=table,
    )
