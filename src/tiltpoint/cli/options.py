"""``tiltpoint options``."""

import argparse
from functools import partial

from tiltpoint.cli._plans import PlanCommand, add_plan_arguments
from tiltpoint.plans.choices import choices
from tiltpoint.plans.wording.columns import choice_rows
from tiltpoint.plans.wording.questions import choices_section


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "For each alternative, this gives the cheapest way to each value of the goal, then dearer plans with ever "
        "fewer changes, and the changes that all the cheapest plans share."
    )
    add_plan_arguments(parser)
    parser.add_argument("--budget", type=float, metavar="COST", help="also find the best outcome that this buys")


def run(args: argparse.Namespace) -> None:
    PlanCommand(args).emit_each(partial(choices, budget=args.budget), choices_section, choice_rows)
