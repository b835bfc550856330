"""``tiltpoint why``."""

import argparse

from tiltpoint.cli._plans import PlanCommand, add_plan_arguments
from tiltpoint.plans.why import why
from tiltpoint.plans.wording.columns import explanation_rows
from tiltpoint.plans.wording.questions import explanation_section


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "For each alternative, this gives the rules that its cheapest plan fires, and a smallest set of inputs that "
        "settles today's outcome whatever the others are. If there is no plan, it names the fewest limits to lift."
    )
    add_plan_arguments(parser)


def run(args: argparse.Namespace) -> None:
    PlanCommand(args).emit_each(why, explanation_section, explanation_rows)
