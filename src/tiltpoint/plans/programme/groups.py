"""A portfolio by group and by size: every alternative follows its cheapest plan, with no budget."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from tiltpoint.base.progress import Progress
from tiltpoint.model.alternatives import Alternatives
from tiltpoint.plans.planner import Effort
from tiltpoint.plans.portfolio import GroupTally, Portfolio, Tally, worst_first
from tiltpoint.plans.programme.levels import Asked
from tiltpoint.plans.programme.units import total
from tiltpoint.plans.programme.wording import grid_of
from tiltpoint.plans.wording.phrases import Wording
from tiltpoint.present.document import Block, Text
from tiltpoint.problem.moves import Known
from tiltpoint.problem.question import Question
from tiltpoint.tables.groups import Grouping
from tiltpoint.tables.table import Cell, Column, Table


def grouped_portfolio(
    question: Question, alternatives: Alternatives, grouping: Grouping, effort: Effort, progress: Progress | None
) -> Portfolio:
    """Its cost is for the whole sizes. Those of its levers are for one unit."""
    (level,) = Asked(question, alternatives, grouping.sizes, replace(effort, levers=True), False).levels(None, progress)
    answers, costs = level.answers, np.where(level.costs < math.inf, level.costs, 0)
    scale = question.goal.scale
    order = partial(worst_first, [scale.values[value] for value in scale.worst_first])

    def group(name: str, rows: np.ndarray) -> GroupTally:
        counts: Counter[str] = Counter()
        before, after = (defaultdict[Known | None, float](float) for _ in range(2))
        many, sizes = np.bincount(answers.kind[rows]), np.bincount(answers.kind[rows], grouping.sizes[rows])
        for kind in np.flatnonzero(many).tolist():
            advice = answers.kinds[kind]
            counts[advice.standing.value] += many.item(kind)
            before[advice.outcome] += sizes[kind]
            after[advice.plans[0].outcome if advice.plans else advice.outcome] += sizes[kind]
        sides = ({each: float(f"{side[each]:.12g}") for each in sorted(side, key=order)} for side in (before, after))
        return GroupTally(name, int(rows.sum()), total(grouping.sizes[rows]), dict(counts), total(costs[rows]), *sides)

    groups = tuple(group(name, grouping.codes == code) for code, name in enumerate(grouping.names))
    return replace(Tally(question, [answers]).portfolio(), cost=total(costs), groups=groups)


def _table(names: list[str | None], rows: list[list[Cell]]) -> Table:
    columns = zip(names, zip(*rows, strict=True), strict=True)
    return Table(tuple(Column.of(name, cells) for name, cells in columns if name is not None))


def groups_document(words: Wording, portfolio: Portfolio, grouping: Grouping) -> Iterator[Block]:
    say, by, size = words.say, grouping.by, grouping.size
    yield Text(say("programme.sized_portfolio", size=size) if size else "")
    standings = [say(f"standing.{kind}") for kind in portfolio.counts]
    totals: list[list[Cell]] = [
        [each.name, each.total, each.size, *(each.counts.get(kind, 0) for kind in portfolio.counts), each.cost]
        for each in portfolio.groups
    ]
    names = [by, say("column.alternatives"), size, *standings, say("column.cost")]
    yield grid_of(words, _table(names, totals), say("programme.by_group") if by else "")
    outcomes: list[list[Cell]] = [
        [each.name, words.value(outcome), each.before.get(outcome, 0), each.after.get(outcome, 0)]
        for each in portfolio.groups
        for outcome in {**portfolio.before, **portfolio.after}
        if outcome in each.before or outcome in each.after
    ]
    names = [by, *(say(f"column.{name}") for name in ("outcome", "today", "after the plans"))]
    yield grid_of(words, _table(names, outcomes), say("chart.outcomes") + (f" ({size})" if size else ""))


def groups_table(words: Wording, portfolio: Portfolio, grouping: Grouping) -> Table:
    """A row for each group, with its counts, its cost, and its size in each outcome before and after."""
    say = words.say
    sides = [(side, outcome) for side in ("before", "after") for outcome in getattr(portfolio, side)]
    names = [grouping.by, say("column.alternatives"), grouping.size]
    names += [*(say(f"standing.{kind}") for kind in portfolio.counts), say("column.cost")]
    names += [words.pair(say(f"row.{side}"), words.value(outcome)) for side, outcome in sides]
    rows: list[list[Cell]] = [
        [each.name, each.total, each.size, *(each.counts.get(kind, 0) for kind in portfolio.counts), each.cost]
        for each in portfolio.groups
    ]
    for row, each in zip(rows, portfolio.groups, strict=True):
        row += [getattr(each, side).get(outcome, 0.0) for side, outcome in sides]
    return _table(names, rows)
