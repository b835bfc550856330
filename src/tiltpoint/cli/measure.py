"""``tiltpoint measure``."""

import argparse

from tiltpoint.cli._plans import PlanCommand, add_plan_arguments
from tiltpoint.plans.measure import measure
from tiltpoint.plans.wording.columns import measurement_rows
from tiltpoint.plans.wording.questions import measurements_section


def configure(parser: argparse.ArgumentParser) -> None:
    add_plan_arguments(parser)


def run(args: argparse.Namespace) -> None:
    PlanCommand(args).emit_each(measure, measurements_section, measurement_rows, only_unknown=True)
