"""A table as a whole: its outcomes before and after, and the single changes that lift the most of it."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from tiltpoint.base.progress import Progress
from tiltpoint.engine.lookup import lookup
from tiltpoint.model.alternatives import Alternatives
from tiltpoint.model.rules import VAGUE
from tiltpoint.problem.advice import ALREADY_BEST, ALREADY_WORST, Advice, Known, Status
from tiltpoint.problem.options import Choice
from tiltpoint.problem.question import Question
from tiltpoint.problem.tariff import STAY
from tiltpoint.questions.inquiry import Effort, Inquiry
from tiltpoint.questions.reach_many import Answers

REACHABLE, BLOCKED = "reachable", "blocked"


class Lever(NamedTuple):
    """One change that, on its own, is sure to take some alternatives to the target."""

    name: str
    """The input, or the action."""
    value: str | None
    """The value to move the input to; ``None`` for an action."""
    lifts: int
    cost: float
    """For all those alternatives together."""


@dataclass(frozen=True, slots=True)
class Portfolio:
    goal: str
    target: str
    total: int
    counts: Mapping[str, int]
    """How many are "already best" (or worst), "reached", "reachable", "blocked" and "undecided"."""
    before: Mapping[Known | None, int]
    after: Mapping[Known | None, int]
    """If each alternative follows its cheapest plan. Both go from worst to best, uncertain outcomes last."""
    cost: float
    """Of all the cheapest plans together."""
    levers: tuple[Lever, ...]
    """Most alternatives first, then least cost."""


def standing(advice: Advice) -> str:
    """Which of a portfolio's counts an alternative belongs to."""
    if advice.status is Status.IMPOSSIBLE:
        return advice.reason if advice.reason in (ALREADY_BEST, ALREADY_WORST) and advice.reason else BLOCKED
    return REACHABLE if advice.plans else advice.status.value


@dataclass
class Tally:
    """Counts that add up, so that a table gives the same portfolio however it is cut into chunks."""

    rows: Counter[tuple[str, Known | None, Known | None, float]] = field(default_factory=Counter)
    """By standing, outcome before, outcome after and cost."""
    lifts: Counter[tuple[str, str | None, float]] = field(default_factory=Counter)
    """By a lever's name and value, and its cost."""

    def add(self, other: "Tally") -> None:
        self.rows += other.rows
        self.lifts += other.lifts

    def portfolio(self, question: Question) -> Portfolio:
        scale = question.goal.scale
        values = sorted(scale.values, key=lambda name: scale.ranks[scale.values.index(name)])
        end = [ALREADY_WORST if question.target.downward else ALREADY_BEST] * (question.target.end is not None)
        counts = dict.fromkeys([*(end or [Status.REACHED.value]), REACHABLE, BLOCKED], 0)
        before: dict[Known | None, int] = dict.fromkeys(values, 0)
        after = dict(before)
        for (kind, today, then, _), count in sorted(self.rows.items(), key=repr):
            counts[kind] = counts.get(kind, 0) + count
            before[today], after[then] = before.get(today, 0) + count, after.get(then, 0) + count
        before, after = (
            {o: each[o] for o in sorted(each, key=partial(worst_first, values))} for each in (before, after)
        )
        paid: dict[tuple[str, str | None], list[tuple[float, int]]] = {}
        for (name, value, cost), count in self.lifts.items():
            paid.setdefault((name, value), []).append((cost, count))
        levers = [Lever(*lever, sum(count for _, count in costs), _total(costs)) for lever, costs in paid.items()]
        levers.sort(key=lambda lever: (-lever.lifts, lever.cost, lever.name, lever.value or ""))
        cost = _total([(cost, count) for (*_, cost), count in self.rows.items()])
        target = question.target.words
        return Portfolio(question.goal.name, target, self.rows.total(), counts, before, after, cost, tuple(levers))


def worst_first(values: Sequence[str], outcome: Known | None) -> tuple[bool, list[int]]:
    """A key that sorts certain outcomes as in ``values``, and then uncertain ones likewise."""
    names = outcome if isinstance(outcome, tuple) else values if outcome is None else [str(outcome)]
    return not isinstance(outcome, str), sorted(map(values.index, names))


def tally(answers: Answers) -> Tally:
    """The counts of ``answers``, without levers."""
    counted = Tally()
    for advice, count in zip(answers.kinds, np.bincount(answers.kind).tolist(), strict=True):
        after, cost = (advice.plans[0].outcome, advice.plans[0].cost) if advice.plans else (advice.outcome, 0)
        counted.rows[standing(advice), advice.outcome, after, cost] += count
    return counted


def tally_levers(
    question: Question, alternatives: Alternatives, answers: Answers, effort: Effort, progress: Progress | None = None
) -> Tally:
    """``tally``, and each single change tried on each alternative that has a plan."""
    counted = tally(answers)
    evaluator, moves = lookup(question.model, *question.kept), question.moves
    waiting = np.array([bool(advice.plans) for advice in answers.kinds], bool)[answers.kind]
    known = evaluator.crisp & (alternatives.values[list(question.positions)].max(axis=0) != VAGUE)
    levers = list(_single_changes(question))

    alone = np.flatnonzero(waiting & ~known).tolist()
    for done, row in enumerate(alone):
        if progress is not None:
            progress(done, len(alone))
        inquiry = Inquiry(question, alternatives[row], effort)
        for name, value, choice in levers:
            if inquiry.works(choice):
                counted.lifts[name, value, inquiry.options.cost(choice)] += 1

    plain = alternatives.take(np.flatnonzero(waiting & known))
    tariff = question.tariff.with_costs(plain.step_costs)
    today, ends = evaluator.many(plain.values, question.kept), plain.values.copy()
    for name, value, choice in levers if len(plain) else ():
        weights = np.full(len(plain), sum(tariff.stages.weights[action] for action in choice.actions), float)
        for position in choice.touched:
            options, kinds = tariff.by_kind(position, choice.shifts.get(position), plain)
            weights += options[:, choice.moves.get(position, STAY)][kinds]
            goes = [choice.end(position, start) for start in range(len(moves.scales[position]))]
            ends[position] = np.array(goes)[plain.values[position]]
        lifted = (weights < math.inf) & ~moves.forbids(ends)
        after = evaluator.many(ends, question.kept)
        for accepts, now, then in zip(question.conditions.values(), today, after, strict=True):
            lifted &= accepts[now, then]
        for weight, count in zip(*np.unique(weights[lifted], return_counts=True), strict=True):
            counted.lifts[name, value, tariff.weighing.cost(weight)] += int(count)
        ends[choice.touched] = plain.values[choice.touched]
    return counted


def _single_changes(question: Question) -> Iterator[tuple[str, str | None, Choice]]:
    moves = question.moves
    for number, action in enumerate(moves.actions):
        yield action.name, None, Choice((number,), moves.shifts([number]) or {})
    for position in question.positions:
        for value, name in enumerate(moves.scales[position].values):
            yield moves.names[position], name, Choice(moves={position: value})


def _total(costs: list[tuple[float, int]]) -> float:
    return float(f"{math.fsum(cost * count for cost, count in costs):.12g}")
