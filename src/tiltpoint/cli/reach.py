"""``tiltpoint reach``."""

import argparse
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from tiltpoint.base.errors import InputError
from tiltpoint.base.progress import Progress
from tiltpoint.cli._asking import SHOWN, Asked, add_all_argument, add_asking_arguments, add_worker_arguments, say_more
from tiltpoint.cli._reports import EXTENSIONS, Reports, add_report_arguments
from tiltpoint.model.alternatives import Alternatives
from tiltpoint.plans.advice import Advice
from tiltpoint.plans.advise import advise, check_count
from tiltpoint.plans.columns import advice_record, answer_columns
from tiltpoint.plans.planner import Planner
from tiltpoint.plans.portfolio import BLOCKED, Tally
from tiltpoint.plans.terminal import counts_text, print_advice, print_own_terms
from tiltpoint.present.terminal import progress_bar, say
from tiltpoint.problem.question import Pose, resolve
from tiltpoint.tables.frames import joined
from tiltpoint.tables.layout import take
from tiltpoint.tables.table import Table

if TYPE_CHECKING:
    from tiltpoint.present.charts import Chart

_FOR_PEOPLE = 3
_CHARTS = {"levels": "the cost of each outcome", "trade-off": "cost against the number of changes"}


def configure(parser: argparse.ArgumentParser, *, target: bool = True) -> None:
    add_asking_arguments(parser, target=target, extra=[".dxi", ".tab", *EXTENSIONS])
    parser.add_argument(
        "--plans",
        type=int,
        metavar="N",
        help=f"the N cheapest plans (default: 1 in tables; otherwise {_FOR_PEOPLE} that differ in substance)",
    )
    parser.add_argument("--varied", action="store_true", help="plans that differ in substance, not the next cheapest")
    add_all_argument(parser)
    add_worker_arguments(parser)
    add_report_arguments(parser, _CHARTS if target else {"levels": _CHARTS["levels"]})


def run(args: argparse.Namespace, pose: Pose = resolve) -> None:
    asked = Asked(args, pose)
    reports = Reports(asked)
    for_people = args.plans is None and (args.varied or asked.output.kind in (None, "html", "zip"))
    plans = _FOR_PEOPLE if for_people else 1 if args.plans is None else args.plans
    check_count(plans)
    varied = for_people or args.varied
    ask = partial(advise, plans=plans, varied=varied)

    def terminal() -> None:
        question, counted, shown = asked.question, Tally(), 0
        asked.print_question()
        for (_, alternatives), answered in asked.answered(progress):
            counted.add(answered.tally)
            for row in range(len(alternatives) if args.all else min(len(alternatives), SHOWN - shown)):
                planner = Planner(question, alternatives[row], asked.effort)
                print_advice(alternatives.name(row), ask(planner), goal=question.goal.name)
                print_own_terms(question.moves.names, planner.start.step_costs)
                shown += 1
        portfolio = counted.portfolio(question)
        if shown < portfolio.total:
            say_more()
        if portfolio.total > 1:
            say(f"\n{counts_text(portfolio)}")
        if portfolio.counts[BLOCKED] and pose is resolve:
            say('To see what blocks an alternative, ask "tiltpoint why" with the same arguments.')

    def table() -> Iterator[Table]:
        for (given, _), (answers, _) in asked.answered(progress, plans=plans, varied=varied):
            rows, columns = answer_columns(answers, numbered=plans > 1, actions=bool(asked.scenario.action))
            yield joined(given if rows is None else take(given, rows), columns)

    def for_dexi(tab: bool) -> bytes:
        from tiltpoint.analyses.saving import data_bytes, model_bytes

        alternatives = _with_plans(asked, ask, progress, originals=tab or args.table is not None)
        return data_bytes(asked.inputs.model, alternatives) if tab else model_bytes(asked.inputs.model, alternatives)

    with progress_bar("Finding plans") as progress:
        chart = partial(_chart, asked, reports.language)
        reported = reports.files(progress, chart, pages=sys.maxsize if args.all else None, plans=plans, varied=varied)
        asked.output.emit(
            terminal=terminal,
            table=table,
            json=lambda: ({"alternative": name, **advice_record(ask(one))} for name, one in asked.inquiries(progress)),
            extra={".dxi": partial(for_dexi, False), ".tab": partial(for_dexi, True), **reported},
            like=asked.first.table,
        )


def _chart(asked: Asked, language: str) -> "Chart":
    from tiltpoint.plans.charts import levels_chart, trade_off_chart
    from tiltpoint.plans.choices import levels, trade_off

    if len(asked.first.alternatives) > 1:
        raise InputError(
            'This chart is of one alternative. Choose it with --alternative NAME, or chart them all with "portfolio".'
        )
    planner = Planner(asked.question, asked.first.alternatives[0], asked.effort)
    if asked.args.chart == "trade-off":
        return trade_off_chart(trade_off(planner), language=language)
    return levels_chart(levels(planner), language=language)


def _with_plans(asked: Asked, ask: Callable[[Planner], Advice], progress: Progress, *, originals: bool) -> Alternatives:
    """Each alternative as it would be after each of its plans, following the ``originals`` if wanted."""
    from tiltpoint.plans.fired import carried_out

    model = asked.inputs.model
    named = []
    for name, planner in asked.inquiries(progress):
        named += [(name, planner.start)] * originals
        for number, plan in enumerate(ask(planner).plans, 1):
            named.append((f"{name}, plan {number}", carried_out(model, planner.start, plan.changes)))
    return Alternatives.of(model, [row for _, row in named], [name for name, _ in named])
