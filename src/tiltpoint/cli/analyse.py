"""``tiltpoint analyse``."""

import argparse
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any, NamedTuple, TypeVar

from tiltpoint.analyses import alternatives_wording as words
from tiltpoint.analyses import model_wording
from tiltpoint.analyses.alternatives import compare, plus_minus, selective_explanation
from tiltpoint.analyses.rules import rules
from tiltpoint.analyses.sensitivity import distribution, sensitivity
from tiltpoint.analyses.weights import weights
from tiltpoint.base.errors import InputError
from tiltpoint.cli._inputs import Inputs, add_input_arguments, add_model_argument
from tiltpoint.cli._output import Output, add_output_arguments
from tiltpoint.cli.evaluate import add_method_arguments
from tiltpoint.model.alternatives import Alternatives
from tiltpoint.model.dexi.reading import load
from tiltpoint.model.model import Model
from tiltpoint.present.document import Document
from tiltpoint.present.terminal import progress_bar
from tiltpoint.tables.records import from_records
from tiltpoint.tables.table import Table

MAX_ALTERNATIVES = 10_000
_SHOWN = 20
"""The most alternatives whose tables the terminal shows one after another."""

_Result = TypeVar("_Result")


class _Forms(NamedTuple):
    """A result for each kind of output. Only the one that is asked for gets made."""

    document: Document
    table: Callable[[], Table]
    json: Callable[[], Any] | None = None


_Command = Callable[[argparse.Namespace], _Forms]


def configure(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(title="analyses", required=True)

    def add(name: str, analysis: _Command, summary: str, *, table: bool = False) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        (add_input_arguments if table else add_model_argument)(command)
        command.add_argument("--goal", metavar="ATTRIBUTE", help="the aggregate to analyse (default: the model's goal)")
        add_output_arguments(command)
        command.set_defaults(analysis=analysis)
        return command

    def add_given(command: argparse.ArgumentParser) -> None:
        command.add_argument(
            "--given",
            action="append",
            default=[],
            metavar="INPUT=VALUE",
            help="hold an input at a value, written as in a table's cell; may be repeated",
        )

    command = add("plus-minus", _plus_minus, "the effect of changing each input alone", table=True)
    command.add_argument("--steps", type=int, metavar="N", help="change an input by at most N steps")
    command.add_argument("--all", action="store_true", help="also show the changes that have no effect")
    add_method_arguments(command)

    command = add("explain", _explain, "selective explanation: weak and strong points", table=True)
    add_method_arguments(command, method=False)

    command = add("compare", _compare, "how alternatives differ from the first one", table=True)
    add_method_arguments(command, method=False)

    command = add("weights", _weights, "the attributes' local and global weights")
    command.add_argument("--normalised", action="store_true", help="per whole scale rather than per step")

    command = add("rules", _rules, "an aggregate's rules")
    command.add_argument("--merged", action="store_true", help="merge them into ranges of values")

    add_given(add("distribution", _distribution, "how likely each outcome is, over all alternatives"))

    command = add("sensitivity", _sensitivity, "each input's share of the outcome's variance")
    command.add_argument("--first-order", action="store_true", help="skip the total indices, which take longer")
    add_given(command)

    for name, summary in (
        ("worst-best", "the worst inputs that still give the best outcome"),
        ("best-worst", "the best inputs that still give the worst outcome"),
    ):
        command = add(name, _extremes, summary)
        command.add_argument("--count", type=int, default=1, metavar="N", help="list up to N alternatives")
        command.set_defaults(extreme=name)
        add_given(command)


def run(args: argparse.Namespace) -> None:
    output = Output(args)
    document, table, json = args.analysis(args)
    output.emit(document=lambda: document, table=table, json=json)


def _read(args: argparse.Namespace) -> tuple[Model, Alternatives]:
    inputs = Inputs(args)
    _, found = next(inputs.chunks(inputs.model.inputs_of(inputs.model.goal(args.goal)), rows=MAX_ALTERNATIVES + 1))
    if len(found) > MAX_ALTERNATIVES:
        raise InputError(
            f"This analysis takes up to {MAX_ALTERNATIVES:,} alternatives. "
            'Choose some with --alternative, or sum up the table with "tiltpoint portfolio".'
        )
    return inputs.model, found


def _each(args: argparse.Namespace, analysis: Callable[..., _Result]) -> tuple[Model, list[tuple[str, _Result]], int]:
    """The model, the result for each alternative that the output has room for, and how many there are in all."""
    model, found = _read(args)
    count = len(found) if args.format or args.output else min(len(found), _SHOWN)
    results = []
    with progress_bar("Analysing") as progress:
        for row in range(count):
            progress(row, count)
            results.append((found.name(row), analysis(model, found[row], goal=args.goal, like_dexi=args.like_dexi)))
    return model, results, len(found)


def _plus_minus(args: argparse.Namespace) -> _Forms:
    model, results, total = _each(args, partial(plus_minus, steps=args.steps, method=args.method))
    document = words.each_document(results, partial(words.plus_minus_document, everything=args.all), total)
    return _Forms(document, lambda: words.plus_minus_table(model, results), lambda: words.named_records(results))


def _explain(args: argparse.Namespace) -> _Forms:
    model, results, total = _each(args, selective_explanation)
    document = words.each_document(results, words.points_document, total)
    return _Forms(document, lambda: words.points_table(model, results), lambda: words.named_records(results))


def _compare(args: argparse.Namespace) -> _Forms:
    model, found = _read(args)
    names = [found.name(row) for row in range(len(found))]
    base, *others = (found[row] for row in range(len(found)))
    lines = compare(model, base, others, goal=args.goal, like_dexi=args.like_dexi)
    table, json = partial(words.comparison_table, model, names, lines), partial(words.comparison_records, names, lines)
    return _Forms(words.comparison_document(lines, names), table, json)


def _weights(args: argparse.Namespace) -> _Forms:
    found = weights(load(args.model), goal=args.goal, normalised=args.normalised)
    document = model_wording.weights_document(found, normalised=args.normalised)
    return _Forms(document, lambda: from_records([asdict(weight) for weight in found]))


def _rules(args: argparse.Namespace) -> _Forms:
    model = load(args.model)
    found = rules(model, args.goal or (model.default_goal or model.goal()).name, merged=args.merged)
    document = model_wording.rules_document(found, model)
    return _Forms(document, lambda: model_wording.rules_table(model, found), lambda: asdict(found))


def _given(model: Model, settings: list[str]) -> dict[str, str]:
    """Names and values may both hold an equals sign, so the split is where the left side names an attribute."""
    given = {}
    for setting in settings:
        splits = [at for at, character in enumerate(setting) if character == "="]
        if not splits:
            raise InputError(f'--given "{setting}" has no value. Write it as "INPUT=VALUE".')
        at = next((at for at in splits if model.matches(setting[:at])), splits[0])
        name = model.find(setting[:at]).name
        if name in given:
            raise InputError(f'"{name}" is given twice. Keep one; for several values, write "{name}=first;second".')
        given[name] = setting[at + 1 :]
    return given


def _distribution(args: argparse.Namespace) -> _Forms:
    model = load(args.model)
    found = distribution(model, goal=args.goal, given=_given(model, args.given))
    document = model_wording.distribution_document(found)
    return _Forms(document, lambda: model_wording.distribution_table(found), lambda: map(asdict, found))


def _sensitivity(args: argparse.Namespace) -> _Forms:
    model, total = load(args.model), not args.first_order
    with progress_bar("Inputs") as progress:
        found = sensitivity(model, goal=args.goal, given=_given(model, args.given), total=total, progress=progress)
    document = model_wording.sensitivity_document(found, total=total)
    return _Forms(document, lambda: model_wording.sensitivity_table(found), lambda: asdict(found))


def _extremes(args: argparse.Namespace) -> _Forms:
    from tiltpoint.plans.extremes import best_worst, extremes_document, extremes_table, worst_best

    model, search = load(args.model), worst_best if args.extreme == "worst-best" else best_worst
    found = search(model, goal=args.goal, given=_given(model, args.given), count=args.count)
    return _Forms(extremes_document(found), lambda: extremes_table(model, args.extreme, found), lambda: asdict(found))
