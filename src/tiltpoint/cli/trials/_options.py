"""The options that the trials commands share, and their way to the library's keywords."""

import argparse
import inspect
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import NameIndex
from tiltpoint.base.numbers import parse_number
from tiltpoint.base.settings import flag, setting, spelled
from tiltpoint.cli._output import add_encoding_argument
from tiltpoint.tables.files import read_table

if TYPE_CHECKING:
    from tiltpoint.trials.files.observations import Observed

ROWS = 30
"""The most alternatives that the terminal lists."""


def number(text: str) -> float:
    """An option's number, with a decimal point or comma."""
    try:
        found = parse_number(text)
    except InputError as error:
        raise argparse.ArgumentTypeError(spelled(error.text, flag)) from None
    if found is None:
        raise argparse.ArgumentTypeError(f'"{text}" is not a number. Write one such as 2.5 or 2,5.')
    return found


def add_terms(parser: argparse.ArgumentParser) -> "argparse._ArgumentGroup":
    """Add the options for the economics and for the table. Returns the group of the former."""
    terms = parser.add_argument_group("the decision")
    add = terms.add_mutually_exclusive_group(required=True).add_argument
    add("--lower-is-better", dest="lower_is_better", action="store_true", help="outcomes are costs, times or losses")
    add("--higher-is-better", dest="lower_is_better", action="store_false", help="outcomes are yields or scores")
    add = terms.add_argument
    add("--uses", metavar="N", type=number, help="how many times the chosen alternative will be used")
    add(
        "--cost",
        metavar="[NAME=]C",
        action="append",
        help='the price of one trial; repeat it with names where they differ; "outcome" if it costs its own run time',
    )
    add("--trials-count", action="store_true", help="each trial is one of the uses, instead of being paid for")
    add("--value", metavar="V", type=number, help="the money one unit of outcome is worth (default: 1)")
    add("--price", metavar="[NAME=]P", action="append", help="the money that one use of an alternative costs")
    add("--costs", metavar="FILE", type=Path, help="a table with the columns alternative, and cost or price or both")
    add("--budget", metavar="B", type=number, help="the most that the trials may cost")
    add("--max-trials", metavar="N", type=int, help="the most trials in all")

    table = parser.add_argument_group("the table")
    add_encoding_argument(table)
    add = table.add_argument
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--alternative-column", metavar="NAME", help="the column of alternatives, if its name does not tell")
    add("--instance-column", metavar="NAME", action="append", help="the column of instances; several name one together")
    add("--outcome-column", metavar="NAME", action="append", help="the column of outcomes, or each alternative's")
    add("--unit", metavar="TEXT", default="", help="the outcomes' unit, to print beside them")
    return terms


def read_observed(args: argparse.Namespace) -> "Observed":
    """What the table holds."""
    from tiltpoint.trials.files import observations
    from tiltpoint.trials.files.columns import Columns, expected

    columns = Columns(args.alternative_column, args.instance_column, args.outcome_column)
    table = read_table(args.table, sheet=args.sheet, expected=expected(columns), encoding=args.encoding)
    return observations.read_observed(table, columns)


def keywords(args: argparse.Namespace, function: Callable[..., object]) -> dict[str, Any]:
    """The options that were given, and have the names of ``function``'s parameters."""
    parameters = inspect.signature(function).parameters
    return {name: value for name, value in vars(args).items() if name in parameters and value is not None}


def terms_of(args: argparse.Namespace, names: Sequence[str]) -> dict[str, Any]:
    """The economics, as keywords for ``plan`` or ``Campaign``."""
    from tiltpoint.trials.files.stated import read_costs
    from tiltpoint.trials.terms import Terms

    listed = {} if args.costs is None else read_costs(read_table(args.costs, expected=["alternative", "cost", "price"]))
    cost = "outcome" if args.cost == ["outcome"] else by_name(args.cost, "cost", names, listed.get("cost"))
    price = by_name(args.price, "price", names, listed.get("price")) or 0.0
    return keywords(args, Terms) | {"uses": args.uses, "cost": cost, "price": price}


def by_name(
    words: Sequence[str] | None, keyword: str, names: Sequence[str], listed: dict[str, float] | None = None
) -> float | dict[str, float] | None:
    """``NAME=X`` sets one alternative's number, over any that is ``listed``; a bare number serves for the rest."""
    option, index, named, others = setting(keyword), NameIndex(names), {}, None
    given = list((listed or {}).items())
    for word in words or ():
        name, equals, text = word.rpartition("=")
        try:
            value = number(text)
        except argparse.ArgumentTypeError as error:
            raise InputError(f"{option} {word}: {error}") from None
        if equals:
            given.append((name, value))
        elif others is None:
            others = value
        else:
            raise InputError(f"{option} is given twice without a name. Write {option} NAME=NUMBER for each.")
    for name, value in given:
        named[names[index.find(name, problem=f"({option}) is not an alternative", choices="alternatives")]] = value
    if not named:
        return others
    return named if others is None else dict.fromkeys(names, others) | named
