"""``tiltpoint example``."""

import argparse
from pathlib import Path

from tiltpoint.base.examples import copy_examples, example_names
from tiltpoint.present.terminal import say


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        metavar="FOLDER",
        type=Path,
        nargs="?",
        default=Path(),
        help="where to put the files (default: here); existing files are never overwritten",
    )


def run(args: argparse.Namespace) -> None:
    kept = copy_examples(args.folder)
    for name in kept:
        say(f"{args.folder / name} differs from the example and was kept. Delete it to get a fresh copy.", stderr=True)
    if ready := [name for name in example_names() if name not in kept]:
        say(f"In {args.folder.resolve()}: {', '.join(ready)}")
    say("\nIn that folder, try:")
    say("  tiltpoint show farm.dxi")
    say("  tiltpoint evaluate farm.dxi farms.csv")
    say("  tiltpoint reach farm.dxi farms.csv")
    say("  tiltpoint reach farm.dxi farms.csv --scenario scenario.toml")
