"""``tiltpoint programme``."""

import argparse
import math
import sys

from tiltpoint.base.errors import InputError, at
from tiltpoint.cli._inputs import add_grouping_arguments
from tiltpoint.cli._plans import PlanCommand, add_plan_arguments
from tiltpoint.plans.programme.api import candidates_of
from tiltpoint.plans.programme.files import programme_report, programme_workbook
from tiltpoint.plans.programme.result import Programme
from tiltpoint.plans.programme.terms import EVERY, Provisions
from tiltpoint.plans.programme.wording import (
    SHOWN,
    curve_chart,
    curve_table,
    decision_columns,
    programme_document,
    programme_record,
)
from tiltpoint.present.charts import image
from tiltpoint.present.terminal import progress_bar
from tiltpoint.tables.cells import read_number
from tiltpoint.tables.frames import joined
from tiltpoint.tables.groups import read_grouping


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Each alternative gets at most one plan. The gain is the classes that it is sure to rise, or 1 for coming to "
        "meet a named target. --size multiplies gains and costs, except fixed costs. With --share, the alternatives "
        "that meet the target already count too."
    )
    group = parser.add_argument_group("programme", "--output NAME.html writes a report, and .svg or .png the curve.")
    group.add_argument("--budget", metavar="B", help="the most to spend in all")
    group.add_argument("--share", metavar="P", help="or else: find the least budget that brings this share, as 60%%")
    group.add_argument("--cap", metavar="N", help="the most to spend on one alternative")
    for name, word in (("min", "least"), ("max", "greatest")):
        said = f"the {word} share of the budget for each group of --by, or for one; may be repeated"
        group.add_argument(f"--{name}-share", action="append", metavar="[GROUP=]P", help=said)
    group.add_argument("--offer", type=int, metavar="K", help="use only the K actions that do best")
    group.add_argument("--curve", action="store_true", help="write gain against budget in place of the alternatives")
    add_grouping_arguments(parser)
    add_plan_arguments(parser, extra=(".html", ".svg", ".png"))
    parser.set_defaults(whole_table=True)


def run(args: argparse.Namespace) -> None:
    numbers = {
        name: _number(name, text) for name in ("budget", "share", "cap") if (text := vars(args)[name]) is not None
    }
    shares = {"min_share": _shares("min-share", args.min_share), "max_share": _shares("max-share", args.max_share)}
    terms = Provisions(**numbers, **shares, offer=args.offer)  # type: ignore[arg-type]
    command = PlanCommand(args)
    (table, alternatives), words = command.first, command.words
    grouping = read_grouping(table, args.size, args.by)
    with progress_bar("Finding plans") as progress:
        candidates = candidates_of(command.question, alternatives, grouping, terms, command.effort, progress)
        found = Programme.chosen(candidates, terms, progress)
    command.output.emit(
        document=lambda: programme_document(words, found, sys.maxsize if args.all else SHOWN),
        table=lambda: curve_table(words, found.curve) if args.curve else joined(table, decision_columns(words, found)),
        json=lambda: programme_record(found),
        extra={
            ".xlsx": lambda: programme_workbook(found, table, args.language),
            ".html": lambda: programme_report(found, language=args.language),
            ".svg": lambda: image(curve_chart(found, language=args.language), "svg"),
            ".png": lambda: image(curve_chart(found, language=args.language), "png"),
        },
        like=table,
    )


def _number(option: str, text: str) -> float:
    with at(f"--{option}"):
        # 50.000 is fifty thousand to half of our users.
        if math.isnan(number := read_number(text, "" if "share" in option else ",.")):
            raise InputError("Write a number.")
    return number


def _shares(option: str, texts: list[str] | None) -> dict[str, float] | None:
    pairs = (text.rpartition("=") for text in texts or ())
    return {name or EVERY: _number(option, share) for name, _, share in pairs} or None
