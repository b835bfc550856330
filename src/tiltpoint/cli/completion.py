"""``tiltpoint completion``."""

import argparse

import shtab

from tiltpoint.cli import build_parser


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=shtab.SUPPORTED_SHELLS, help="the shell that will load the script")


def run(args: argparse.Namespace) -> None:
    print(shtab.complete(build_parser(), shell=args.shell))
