"""``tiltpoint why``."""

import argparse

from tiltpoint.cli._plans import PlanCommand, add_plan_arguments
from tiltpoint.plans.why import why
from tiltpoint.plans.wording.columns import explanation_rows
from tiltpoint.plans.wording.questions import explanation_section


def configure(parser: argparse.ArgumentParser) -> None:
    add_plan_arguments(parser)


def run(args: argparse.Namespace) -> None:
    PlanCommand(args).emit_each(why, explanation_section, explanation_rows)
