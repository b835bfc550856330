"""A table as a whole: its outcomes before and after, and the single changes that lift the most of it."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from tiltpoint.plans.advice import Standing
from tiltpoint.plans.answers import Answers, Lift
from tiltpoint.plans.priced import Priced, labelled
from tiltpoint.problem.moves import Known
from tiltpoint.problem.question import Question


class Lever(NamedTuple):
    """One change that, on its own, is sure to take some alternatives to the target."""

    name: str
    """The input, or the action."""
    value: str | None
    """The value to move the input to; ``None`` for an action."""
    lifts: int
    """How many alternatives it takes to the target."""
    cost: float
    """For all those alternatives together, each going only as far towards ``value`` as it must."""


@dataclass(frozen=True, slots=True)
class GroupTally:
    """The part of a portfolio that has one name in a column."""

    name: str
    total: int
    """The number of its alternatives."""
    size: float
    """The sum of their sizes."""
    counts: Mapping[str, int]
    cost: float
    before: Mapping[Known | None, float]
    """The size that has each outcome today."""
    after: Mapping[Known | None, float]
    """The size that has each outcome after the plans."""


@dataclass(frozen=True, slots=True)
class Portfolio(Priced):
    """A table's outcomes before and after its plans, its counts, and its levers."""

    goal: str
    target: str
    total: int
    """The number of alternatives."""
    counts: Mapping[str, int]
    """How many are "already best" (or worst), "reached", "reachable", "blocked" and "undecided"."""
    before: Mapping[Known | None, int]
    """How many alternatives have each outcome today, from worst to best, with uncertain outcomes last."""
    after: Mapping[Known | None, int]
    """The same, if each alternative follows its cheapest plan."""
    cost: float
    """Of all the cheapest plans together."""
    levers: tuple[Lever, ...]
    """Most alternatives first, then least cost."""
    groups: tuple[GroupTally, ...] = ()
    """Only where groups or sizes were asked for."""


class Tally:
    """Adds up a table's answers in constant memory, to the same portfolio however it is cut into chunks."""

    def __init__(self, question: Question, chunks: Iterable[Answers] = ()) -> None:
        self._question = question
        self._rows: Counter[tuple[Standing, Known | None, Known | None, float]] = Counter()
        """By standing, outcome before, outcome after and cost."""
        self._lifts: Counter[Lift] = Counter()
        self.unknown = self.unproven = 0
        """How many rows have unknown inputs, and how many answers are not proven."""
        self.own_terms = self.own_costs = False
        """Whether some row locks or prices an input, and whether some row prices one."""
        for answers in chunks:
            self.add(answers)

    def add(self, answers: Answers) -> None:
        self._lifts.update(answers.lifts)
        self.own_terms |= bool(answers.alternatives.step_costs or answers.alternatives.action_costs)
        self.own_costs |= answers.alternatives.priced
        self.unknown += len(set(answers.unknown.owners.tolist()))
        for advice, count in answers.counted():
            after, cost = (advice.plans[0].outcome, advice.cost) if advice.plans else (advice.outcome, 0)
            self._rows[advice.standing, advice.outcome, after, cost] += count
            self.unknown += count * bool(advice.unknown)
            self.unproven += count * (not advice.proven)

    def portfolio(self) -> Portfolio:
        goal, target = self._question.goal, self._question.target
        values = [goal.scale.values[value] for value in goal.scale.worst_first]
        end = Standing.ALREADY_WORST if target.downward else Standing.ALREADY_BEST
        counts = dict.fromkeys(
            [Standing.REACHED if target.end is None else end, Standing.REACHABLE, Standing.BLOCKED], 0
        )
        before: dict[Known | None, int] = dict.fromkeys(values, 0)
        after = dict(before)
        for (kind, today, then, _), count in sorted(self._rows.items(), key=repr):
            counts[kind] = counts.get(kind, 0) + count
            before[today], after[then] = before.get(today, 0) + count, after.get(then, 0) + count
        before, after = (
            {o: each[o] for o in sorted(each, key=partial(worst_first, values))} for each in (before, after)
        )
        paid: dict[tuple[str, str | None], list[tuple[float, int]]] = {}
        needed = {lift[:2] for lift in self._lifts if lift.whole}
        for (name, value, cost, _), count in self._lifts.items():
            if (name, value) in needed:
                paid.setdefault((name, value), []).append((cost, count))
        levers = [Lever(*lever, sum(count for _, count in costs), _total(costs)) for lever, costs in paid.items()]
        levers.sort(key=lambda lever: (-lever.lifts, lever.cost, lever.name, lever.value or ""))
        cost = _total([(cost, count) for (*_, cost), count in self._rows.items()])
        named = {standing.value: count for standing, count in counts.items()}
        found = Portfolio(goal.name, target.words, self._rows.total(), named, before, after, cost, tuple(levers))
        return labelled(found, self._question.scenario.currency)


def worst_first(values: Sequence[str], outcome: Known | None) -> tuple[bool, list[int]]:
    """A key that sorts certain outcomes as in ``values``, and then uncertain ones likewise."""
    names = outcome if isinstance(outcome, tuple) else values if outcome is None else [str(outcome)]
    return not isinstance(outcome, str), sorted(map(values.index, names))


def _total(costs: list[tuple[float, int]]) -> float:
    return float(f"{math.fsum(cost * count for cost, count in costs):.12g}")
