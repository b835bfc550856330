"""``tiltpoint search``."""

import argparse
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path

from tiltpoint.base.errors import InputError, require_extra
from tiltpoint.base.settings import setting
from tiltpoint.blackbox.boxes.model import model_question, model_tasks
from tiltpoint.blackbox.boxes.program import program_box
from tiltpoint.blackbox.boxes.tasks import box_tasks
from tiltpoint.blackbox.course import cost_chart
from tiltpoint.blackbox.methods.bayes import TREES
from tiltpoint.blackbox.scales_file import load_inputs
from tiltpoint.blackbox.search import BoxError, Search
from tiltpoint.blackbox.settings import BUDGETS, SearchSettings
from tiltpoint.blackbox.task import Box, Task
from tiltpoint.blackbox.wanted import parse_wanted
from tiltpoint.blackbox.wording import found_section, found_table, task_document
from tiltpoint.cli._inputs import Inputs as ModelInputs
from tiltpoint.cli._inputs import add_input_arguments
from tiltpoint.cli._output import Output, add_language_argument, add_output_arguments
from tiltpoint.cli._scenario import add_limit_arguments, scenario_of
from tiltpoint.plans.advice import Advice, Cause, Reason
from tiltpoint.plans.planner import FOR_PEOPLE
from tiltpoint.plans.wording.phrases import Wording
from tiltpoint.plans.wording.records import advice_record, currency_record
from tiltpoint.present.charts import to_svg
from tiltpoint.present.terminal import progress_bar, say, show
from tiltpoint.problem.scenario import Scenario


def configure(parser: argparse.ArgumentParser) -> None:
    parser.description = "Search a black box for the cheapest change to one alternative, or to each row of a table."
    add_input_arguments(
        parser,
        model_help="with --program, a TOML file of its [scales] and [start]; otherwise a .dxi file to treat as opaque",
        table_help="a table of alternatives to start from (default: those in MODEL)",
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
    limits.add_argument("--keep", action="append", metavar="AGGREGATE", help="for a .dxi file: must not get worse")
    limits.add_argument("--to", metavar="TARGET", help='for a .dxi file: as in "reach" (default: better)')
    limits.add_argument("--or-worse", action="store_true", default=None, help="the value in --to, or worse")

    how = parser.add_argument_group("search")
    budgets = ", ".join(f"{budget:,} for {method}" for method, budget in BUDGETS.items())
    how.add_argument(
        "--budget",
        type=int,
        metavar="N",
        help=f"the most calls a row (default: {budgets}; a table's rows may stop early)",
    )
    how.add_argument("--time-limit", type=float, metavar="SECONDS", help="stop after this long")
    how.add_argument("--log", type=Path, metavar="FILE", help="record each call here, and resume from it")
    how.add_argument("--plans", type=int, metavar="N", help="the N cheapest found (default: those that tie for first)")
    how.add_argument("--seed", type=int, default=0, metavar="N", help="the same seed repeats a search")
    how.add_argument("--method", choices=list(BUDGETS), default="guided", help="bayes is the 2020 paper's")
    how.add_argument("--trees", type=int, default=TREES, metavar="N", help=f"for bayes (default: {TREES:,})")
    how.add_argument("--batch", type=int, metavar="N", help="plans to try at a time for each row (default: 3 or more)")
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
    names, box, tasks = _of_model(args, scenario) if args.program is None else _of_program(args, scenario, settings)
    if output.kind == "svg" and len(tasks) > 1:
        raise InputError(f"This chart is of one alternative. Choose it with {setting('alternative', 'NAME')}.")
    words, search = Wording(args.language, currency=scenario.currency), Search(box, tasks, settings)
    if output.kind is None and any(task.answer is None for task in tasks):
        show(task_document(words, tasks))

    def report(answers: Sequence[Advice]) -> None:
        named, currency = list(zip(names, answers, strict=True)), currency_record(scenario)
        found, calls = [(at, 0, cost) for at, cost in search.rows[0].history.found], search.rows[0].history.spent
        output.emit(
            document=lambda: [found_section(words, advice, name, args.plans or FOR_PEOPLE) for name, advice in named],
            table=lambda: found_table(words, answers, names, args.plans or 1, actions=bool(scenario.action)),
            json=lambda: [{"alternative": name, **advice_record(advice), **currency} for name, advice in named],
            extra={".svg": lambda: to_svg(cost_chart(found, calls, args.language, words.currency))},
        )

    try:
        with progress_bar("Calling the box") as progress:
            answers = search.finish(progress=progress)
    except BoxError as error:
        if any(advice.plans for advice in error.answers):
            report(error.answers)
        raise
    except KeyboardInterrupt:
        # The calls were costly. An old output file stays whole, so the plans go to the terminal.
        found = zip(names, search.advice(Reason(Cause.INTERRUPTED)), strict=True)
        if args.format is None:
            show([found_section(words, advice, name, 1) for name, advice in found if advice.plans])
        raise
    if search.resumed:
        say(f"{search.resumed:,} answers came from {args.log}. The box was asked again about the plans.", stderr=True)
    report(answers)


def _of_model(args: argparse.Namespace, scenario: Scenario) -> tuple[list[str], Box, list[Task]]:
    own = (args.outcome_column, args.outcome, args.at_least, args.at_most)
    if args.model.suffix.lower() == ".toml" or any(value is not None for value in own):
        example = setting("program", '"python box.py {input} {output}"')
        raise InputError(f"Name the program to search, as in {example}.")
    inputs = ModelInputs(args)
    question = model_question(inputs.model, scenario, args.accept)
    _, alternatives = inputs.read(question.inputs)
    if not (rows := range(len(alternatives))):
        raise InputError(f"{args.table}: it has no rows to start from. Add one.")
    return list(map(alternatives.name, rows)), *model_tasks(question, alternatives, args.accept)


def _of_program(
    args: argparse.Namespace, scenario: Scenario, settings: SearchSettings
) -> tuple[list[str], Box, list[Task]]:
    if args.model.suffix.lower() == ".dxi" or args.mapping or args.values:
        others = f"a .dxi file, {setting('mapping')} or {setting('values')}"
        raise InputError(f"{setting('program')} goes with a TOML file of scales, not with {others}.")
    names, axes, starts = load_inputs(
        args.model, args.table, scenario, sheet=args.sheet, encoding=args.encoding, chosen=args.alternative or ()
    )
    wanted = parse_wanted(args.accept or (), args.outcome or (), args.at_least, args.at_most)
    box = program_box(args.program, args.outcome_column, wanted, settings)
    return names, box, box_tasks(axes, starts, wanted, scenario)
