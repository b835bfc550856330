"""``tiltpoint measure``."""

import argparse

from tiltpoint.cli._plans import PlanCommand, add_plan_arguments
from tiltpoint.plans.measure import measure
from tiltpoint.plans.wording.columns import measurement_rows
from tiltpoint.plans.wording.questions import measurements_section


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Unknown inputs are ranked by the chance that knowing one opens a sure plan, then by how much cheaper the "
        "plan is expected to get, then by the share of the doubt about today's outcome that goes. Each is divided by "
        'the input\'s price under "measure" in the scenario, which is 1 unless given.'
    )
    add_plan_arguments(parser)


def run(args: argparse.Namespace) -> None:
    PlanCommand(args).emit_each(measure, measurements_section, measurement_rows, only_unknown=True)
