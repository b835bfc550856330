"""``tiltpoint measure``."""

import argparse

from tiltpoint.cli._asking import Asked, add_all_argument, add_asking_arguments
from tiltpoint.plans.measure import measure
from tiltpoint.plans.reasons import measurement_rows, print_measurements


def configure(parser: argparse.ArgumentParser) -> None:
    add_asking_arguments(parser)
    add_all_argument(parser)


def run(args: argparse.Namespace) -> None:
    Asked(args).emit_each(measure, print_measurements, measurement_rows, only_unknown=True)
