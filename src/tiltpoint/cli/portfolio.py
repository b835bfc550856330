"""``tiltpoint portfolio``."""

import argparse
from typing import TYPE_CHECKING

from tiltpoint.base.errors import InputError
from tiltpoint.cli._asking import Asked, add_asking_arguments, add_worker_arguments
from tiltpoint.cli._reports import EXTENSIONS, Reports, add_report_arguments
from tiltpoint.plans.columns import portfolio_table, to_record
from tiltpoint.plans.portfolio import Portfolio, Tally
from tiltpoint.plans.terminal import print_portfolio
from tiltpoint.present.terminal import progress_bar

if TYPE_CHECKING:
    from tiltpoint.present.charts import Chart

_CHARTS = {"outcomes": "today and after the plans", "levers": "single changes that reach the target"}


def configure(parser: argparse.ArgumentParser) -> None:
    add_asking_arguments(parser, extra=EXTENSIONS)
    parser.add_argument(
        "--levers", type=int, default=10, metavar="N", help="how many the terminal or the chart shows (default: 10)"
    )
    add_worker_arguments(parser)
    add_report_arguments(parser, _CHARTS)


def run(args: argparse.Namespace) -> None:
    if args.levers < 1:
        raise InputError(f"Ask for 1 or more levers, not {args.levers}.")
    asked = Asked(args)
    reports = Reports(asked)

    def summed_up() -> Portfolio:
        counted = Tally()
        with progress_bar("Finding plans") as progress:
            for _, answered in asked.answered(progress, levers=True):
                counted.add(answered.tally)
        return counted.portfolio(asked.question)

    def terminal() -> None:
        portfolio = summed_up()
        asked.print_question()
        print_portfolio(portfolio, args.levers)

    def chart() -> "Chart":
        from tiltpoint.plans.charts import levers_chart, outcomes_chart

        if args.chart == "levers":
            return levers_chart(summed_up(), language=reports.language, most=args.levers, model=asked.inputs.model)
        return outcomes_chart(summed_up(), language=reports.language)

    with progress_bar("Writing the report") as writing:
        asked.output.emit(
            terminal=terminal,
            table=lambda: portfolio_table(summed_up()),
            json=lambda: to_record(summed_up()),
            extra=reports.files(writing, chart, pages=0),
            like=asked.first.table,
        )
