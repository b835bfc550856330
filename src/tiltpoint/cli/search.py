"""``tiltpoint search``."""

import argparse
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path

from tiltpoint.base.errors import InputError, require_extra
from tiltpoint.base.settings import setting
from tiltpoint.blackbox.boxes.model import model_task, needed_inputs
from tiltpoint.blackbox.boxes.program import program_task
from tiltpoint.blackbox.charts import cost_chart
from tiltpoint.blackbox.history import BoxCall
from tiltpoint.blackbox.methods.bayes import TREES
from tiltpoint.blackbox.scales_file import load_inputs, require_one
from tiltpoint.blackbox.search import BoxError, Search
from tiltpoint.blackbox.settings import BUDGETS, SearchSettings
from tiltpoint.blackbox.task import Task
from tiltpoint.blackbox.wanted import parse_wanted
from tiltpoint.blackbox.wording import found_section, found_table, task_document
from tiltpoint.cli._inputs import Inputs as ModelInputs
from tiltpoint.cli._inputs import add_input_arguments
from tiltpoint.cli._output import Output, add_language_argument, add_output_arguments
from tiltpoint.cli._scenario import add_limit_arguments, scenario_of
from tiltpoint.plans.advice import Advice, Cause, Reason
from tiltpoint.plans.planner import FOR_PEOPLE
from tiltpoint.plans.wording.phrases import Wording
from tiltpoint.plans.wording.records import advice_record
from tiltpoint.present.charts import to_svg
from tiltpoint.present.terminal import progress_bar, say, show
from tiltpoint.problem.scenario import Scenario


def configure(parser: argparse.ArgumentParser) -> None:
    parser.description = "Search a black box for the cheapest change."
    add_input_arguments(
        parser,
        model_help="with --program, a TOML file of its [scales] and [start]; otherwise a .dxi file to treat as opaque",
        table_help="a table with the alternative to start from (default: the one in MODEL)",
        alternative_help="the one to start from",
    )
    box = parser.add_argument_group("an outside program")
    box.add_argument(
        "--program", metavar="COMMAND", help='reads and writes a table, such as "python box.py {input} {output}"'
    )
    box.add_argument("--outcome-column", metavar="NAME", help="where its table has several new columns")
    box.add_argument("--outcome", action="append", metavar="VALUE", help="a possible outcome; repeat to list them all")
    box.add_argument("--at-least", type=float, metavar="NUMBER", help="accept outcomes from this number up")
    box.add_argument("--at-most", type=float, metavar="NUMBER", help="accept outcomes up to this number")

    limits = add_limit_arguments(parser)
    limits.add_argument("--max-changes", type=int, metavar="N", help="the most changes that a plan may make")
    limits.add_argument("--accept", action="append", metavar="VALUE", help="a wanted outcome; may be repeated")
    limits.add_argument("--goal", metavar="ATTRIBUTE", help="for a .dxi file: the aggregate in question")
    limits.add_argument("--to", metavar="TARGET", help='for a .dxi file: as in "reach" (default: better)')
    limits.add_argument("--or-worse", action="store_true", default=None, help="the value in --to, or worse")

    how = parser.add_argument_group("search")
    budgets = ", ".join(f"{budget:,} for {method}" for method, budget in BUDGETS.items())
    how.add_argument("--budget", type=int, metavar="N", help=f"the most alternatives to try (default: {budgets})")
    how.add_argument("--time-limit", type=float, metavar="SECONDS", help="stop after this long")
    how.add_argument("--log", type=Path, metavar="FILE", help="record each call here, and resume from it")
    how.add_argument("--plans", type=int, metavar="N", help="the N cheapest found (default: those that tie for first)")
    how.add_argument("--seed", type=int, default=0, metavar="N", help="the same seed repeats a search")
    how.add_argument("--method", choices=list(BUDGETS), default="guided", help="bayes is the 2020 paper's")
    how.add_argument("--trees", type=int, default=TREES, metavar="N", help=f"for bayes (default: {TREES:,})")
    how.add_argument("--batch", type=int, metavar="N", help="alternatives to try at a time (default: 8; bayes, 10)")
    how.add_argument("--workers", type=int, metavar="N", help="split each batch among this many runs of the box")
    how.add_argument("--scheduler", metavar="ADDRESS", help="run the box on this Dask cluster")
    add_output_arguments(parser, extra=[".svg"])
    add_language_argument(parser)


def run(args: argparse.Namespace) -> None:
    output, scenario = Output(args), scenario_of(args, args.table)
    if args.log is not None and output.path is not None and args.log.resolve() == output.path.resolve():
        raise InputError(f"{args.log} is both the log and the output. Give them different names.")
    if output.kind == "svg":
        require_extra("report", "Drawing a chart", "vl_convert")
    settings = SearchSettings(**{field.name: getattr(args, field.name) for field in fields(SearchSettings)})
    name, task = _model_task(args, scenario) if args.program is None else _program_task(args, scenario, settings)
    words = Wording(args.language, currency=scenario.currency)
    if output.kind is None and task.answer is None:
        show(task_document(words, task))
    search = Search(task, settings)
    try:
        with progress_bar("Calling the box") as progress:
            advice = search.finish(progress=progress)
    except BoxError as error:
        if error.advice is not None and error.advice.plans:
            _report(args, words, output, name, error.advice, search.history.calls)
        raise
    except KeyboardInterrupt:
        # The calls were costly. An old output file stays whole, so the plans go to the terminal.
        if args.format is None and (found := search.advice(Reason(Cause.INTERRUPTED))).plans:
            show([found_section(words, found, name, 1)])
        raise
    if search.resumed:
        say(f"{search.resumed:,} answers came from {args.log}. If the box has changed, use a new log.", stderr=True)
    _report(args, words, output, name, advice, search.history.calls)


def _model_task(args: argparse.Namespace, scenario: Scenario) -> tuple[str, Task]:
    own = (args.outcome_column, args.outcome, args.at_least, args.at_most)
    if args.model.suffix.lower() == ".toml" or any(value is not None for value in own):
        example = setting("program", '"python box.py {input} {output}"')
        raise InputError(f"Name the program to search, as in {example}.")
    inputs = ModelInputs(args)
    _, alternatives = inputs.read(needed_inputs(inputs.model, scenario))
    require_one([alternatives.name(row) for row in range(len(alternatives))])
    return alternatives.name(0), model_task(inputs.model, alternatives[0], scenario, args.accept)


def _program_task(args: argparse.Namespace, scenario: Scenario, settings: SearchSettings) -> tuple[str, Task]:
    if args.model.suffix.lower() == ".dxi" or args.mapping or args.values:
        others = f"a .dxi file, {setting('mapping')} or {setting('values')}"
        raise InputError(f"{setting('program')} goes with a TOML file of scales, not with {others}.")
    name, inputs, start = load_inputs(args.model, args.table, sheet=args.sheet, chosen=args.alternative or ())
    wanted = parse_wanted(args.accept or (), args.outcome or (), args.at_least, args.at_most)
    return name, program_task(args.program, args.outcome_column, inputs, start, wanted, scenario, settings)


def _report(
    args: argparse.Namespace, words: Wording, output: Output, name: str, advice: Advice, calls: Sequence[BoxCall]
) -> None:
    currency = {"currency": words.currency} if words.currency else {}
    output.emit(
        document=lambda: [found_section(words, advice, name, args.plans or FOR_PEOPLE)],
        table=lambda: found_table(words, advice, name, args.plans or 1),
        json=lambda: [{"alternative": name, **advice_record(advice), **currency}],
        extra={".svg": lambda: to_svg(cost_chart(calls, args.language, words.currency))},
    )
