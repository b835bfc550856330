"""``tiltpoint analyse``."""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import asdict

from tiltpoint.analyses import alternatives
from tiltpoint.analyses import api as analyses
from tiltpoint.analyses import tree_wording as tree
from tiltpoint.analyses import wording as present
from tiltpoint.analyses.rules import rules
from tiltpoint.analyses.weights import weights
from tiltpoint.base.errors import InputError
from tiltpoint.cli._inputs import Inputs, add_input_arguments, add_model_argument
from tiltpoint.cli._output import Output, add_output_arguments
from tiltpoint.cli.evaluate import add_method_arguments
from tiltpoint.model.alternatives import Alternative, Alternatives
from tiltpoint.model.attribute import Node
from tiltpoint.model.dexi.reading import load
from tiltpoint.model.model import Model
from tiltpoint.present.terminal import progress_bar, say
from tiltpoint.tables.records import from_records

MAX_ALTERNATIVES = 10_000
_SHOWN = 20
"""The most alternatives whose tables the terminal shows one after another."""

_Command = Callable[[argparse.Namespace, Output], None]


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
    args.analysis(args, Output(args))


def _read(args: argparse.Namespace) -> tuple[Model, Node, Alternatives]:
    inputs = Inputs(args)
    goal = inputs.model.goal(args.goal)
    _, found = next(inputs.chunks(inputs.model.inputs_of(goal), rows=MAX_ALTERNATIVES + 1))
    if len(found) > MAX_ALTERNATIVES:
        raise InputError(
            f"This analysis takes up to {MAX_ALTERNATIVES:,} alternatives. "
            'Choose some with --alternative, or sum up the table with "tiltpoint portfolio".'
        )
    return inputs.model, goal, found


def _each(found: Alternatives, output: Output) -> Iterator[tuple[str, Alternative]]:
    count = len(found) if output.kind else min(len(found), _SHOWN)
    with progress_bar("Analysing") as progress:
        for row in range(count):
            progress(row, count)
            yield found.name(row), found[row]


def _say_more(shown: int, total: int) -> None:
    if shown < total:
        say(f"These are the first {shown} of {total:,}. For the others, add --alternative NAME or --output FILE.")


def _plus_minus(args: argparse.Namespace, output: Output) -> None:
    model, goal, found = _read(args)
    results = [
        (
            name,
            alternatives.plus_minus(model, goal, row, steps=args.steps, method=args.method, like_dexi=args.like_dexi),
        )
        for name, row in _each(found, output)
    ]
    output.emit(
        terminal=lambda: present.show_plus_minus(results, everything=args.all),
        table=lambda: present.plus_minus_table(model, results),
        json=lambda: present.named_records(results),
    )
    _say_more(len(results), len(found))


def _explain(args: argparse.Namespace, output: Output) -> None:
    model, goal, found = _read(args)
    results = [
        (name, alternatives.selective_explanation(model, goal, row, like_dexi=args.like_dexi))
        for name, row in _each(found, output)
    ]
    output.emit(
        terminal=lambda: present.show_points(results),
        table=lambda: present.points_table(model, results),
        json=lambda: present.named_records(results),
    )
    _say_more(len(results), len(found))


def _compare(args: argparse.Namespace, output: Output) -> None:
    model, goal, found = _read(args)
    names = [found.name(row) for row in range(len(found))]
    base, *others = (found[row] for row in range(len(found)))
    lines = alternatives.compare(model, goal, base, others, like_dexi=args.like_dexi)
    output.emit(
        terminal=lambda: present.show_comparison(names, lines),
        table=lambda: present.comparison_table(model, names, lines),
        json=lambda: present.comparison_records(names, lines),
    )


def _weights(args: argparse.Namespace, output: Output) -> None:
    found = weights(load(args.model), goal=args.goal, normalised=args.normalised)
    output.emit(
        terminal=lambda: tree.show_weights(found, normalised=args.normalised),
        table=lambda: from_records([asdict(weight) for weight in found]),
    )


def _rules(args: argparse.Namespace, output: Output) -> None:
    model = load(args.model)
    found = rules(model, args.goal or (model.default_goal or model.goal()).name, merged=args.merged)
    output.emit(
        terminal=lambda: tree.show_rules(model, found),
        table=lambda: tree.rules_table(model, found),
        json=lambda: asdict(found),
    )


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


def _distribution(args: argparse.Namespace, output: Output) -> None:
    model = load(args.model)
    found = analyses.distribution(model, goal=args.goal, given=_given(model, args.given))
    output.emit(
        terminal=lambda: present.show_distribution(found),
        table=lambda: present.distribution_table(found),
        json=lambda: [asdict(line) for line in found],
    )


def _sensitivity(args: argparse.Namespace, output: Output) -> None:
    model, total = load(args.model), not args.first_order
    with progress_bar("Inputs") as progress:
        found = analyses.sensitivity(
            model, goal=args.goal, given=_given(model, args.given), total=total, progress=progress
        )
    output.emit(
        terminal=lambda: present.show_sensitivity(found, total=total),
        table=lambda: present.sensitivity_table(found),
        json=lambda: asdict(found),
    )


def _extremes(args: argparse.Namespace, output: Output) -> None:
    model = load(args.model)
    search = analyses.worst_best if args.extreme == "worst-best" else analyses.best_worst
    found = search(model, goal=args.goal, given=_given(model, args.given), count=args.count)
    output.emit(
        terminal=lambda: present.show_extremes(found),
        table=lambda: present.extremes_table(model, args.extreme, found),
        json=lambda: asdict(found),
    )
