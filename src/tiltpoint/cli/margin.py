"""``tiltpoint margin``."""

import argparse

from tiltpoint.cli import reach
from tiltpoint.plans.margin import margin_question


def configure(parser: argparse.ArgumentParser) -> None:
    reach.configure(parser, target=False)


def run(args: argparse.Namespace) -> None:
    reach.run(args, margin_question)
