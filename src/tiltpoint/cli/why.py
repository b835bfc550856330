"""``tiltpoint why``."""

import argparse
from functools import partial

from tiltpoint.cli._asking import Asked, add_all_argument, add_asking_arguments
from tiltpoint.plans.reasons import print_reasons, reason_rows
from tiltpoint.plans.why import why


def configure(parser: argparse.ArgumentParser) -> None:
    add_asking_arguments(parser)
    add_all_argument(parser)


def run(args: argparse.Namespace) -> None:
    asked = Asked(args)
    asked.emit_each(why, partial(print_reasons, goal=asked.question.goal.name), reason_rows)
