"""``tiltpoint portfolio``."""

import argparse

from tiltpoint.cli._asking import Asked, add_asking_arguments, add_worker_arguments
from tiltpoint.present.advice import portfolio_table, to_record
from tiltpoint.present.advice_terminal import print_portfolio
from tiltpoint.present.terminal import progress_bar
from tiltpoint.questions.portfolio import Tally


def configure(parser: argparse.ArgumentParser) -> None:
    add_asking_arguments(parser)
    parser.add_argument("--levers", type=int, default=10, metavar="N", help="how many the terminal shows (default: 10)")
    add_worker_arguments(parser)


def run(args: argparse.Namespace) -> None:
    asked = Asked(args)
    counted = Tally()
    with progress_bar("Finding plans") as progress:
        for _, answered in asked.answered(progress, levers=True):
            counted.add(answered.tally)
    portfolio = counted.portfolio(asked.question)

    def terminal() -> None:
        asked.print_question()
        print_portfolio(portfolio, args.levers)

    asked.output.emit(
        terminal=terminal,
        table=lambda: portfolio_table(portfolio),
        json=lambda: to_record(portfolio),
        like=asked.first.table,
    )
