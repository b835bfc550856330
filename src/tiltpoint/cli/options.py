"""``tiltpoint options``."""

import argparse
from functools import partial

from tiltpoint.cli._asking import Asked, add_all_argument, add_asking_arguments
from tiltpoint.plans.choices import choices
from tiltpoint.plans.reasons import choice_rows, print_choices


def configure(parser: argparse.ArgumentParser) -> None:
    add_asking_arguments(parser)
    parser.add_argument("--budget", type=float, metavar="COST", help="also find the best outcome that this buys")
    add_all_argument(parser)


def run(args: argparse.Namespace) -> None:
    Asked(args).emit_each(partial(choices, budget=args.budget), print_choices, choice_rows)
