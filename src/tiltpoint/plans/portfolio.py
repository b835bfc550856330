"""A table as a whole: its outcomes before and after, and the single changes that lift the most of it."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.progress import Progress
from tiltpoint.engine.evaluate.lookup import Columns, lookup
from tiltpoint.model.alternatives import Alternative, Alternatives
from tiltpoint.model.rules import VAGUE
from tiltpoint.plans.advice import Advice, Status
from tiltpoint.plans.answers import Answers
from tiltpoint.plans.planner import Effort, Planner
from tiltpoint.problem.case import Case
from tiltpoint.problem.moves import Known, Mask
from tiltpoint.problem.options import Choice
from tiltpoint.problem.price_list import STAY
from tiltpoint.problem.question import Question

ALREADY_BEST, ALREADY_WORST = "already best", "already worst"
REACHABLE, BLOCKED = "reachable", "blocked"
_BLOCK, _BLOCK_ALONE = 65_536, 4096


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
    for begin in range(0, len(alone), _BLOCK_ALONE):
        starts = [alternatives[row] for row in alone[begin : begin + _BLOCK_ALONE]]
        hopeful = _hopeful(question, starts, [choice for *_, choice in levers])
        for done, (start, own) in enumerate(zip(starts, hopeful.T, strict=True), begin):
            if progress is not None:
                progress(done, len(alone))
            planner = Planner(question, start, effort)
            for name, value, choice in compress(levers, own):
                if planner.works(choice):
                    counted.lifts[name, value, planner.options.cost(choice)] += 1

    rows = np.flatnonzero(waiting & known)
    for begin in range(0, len(rows), _BLOCK):
        plain = alternatives.take(rows[begin : begin + _BLOCK])
        price_list = question.price_list.with_costs(plain.step_costs)
        today, ends = evaluator.columns(plain.values), plain.values.copy()
        for name, value, choice in levers:
            weights = np.full(
                len(plain), sum(price_list.action_sets.weights[action] for action in choice.actions), float
            )
            for position in choice.touched:
                options, kinds = price_list.by_kind(position, choice.shifts.get(position), plain)
                weights += options[:, choice.moves.get(position, STAY)][kinds]
            moved = _moved(question, plain.values, choice)
            for position, column in moved.items():
                ends[position] = column
            lifted = (weights < math.inf) & ~moves.forbids(ends) & _meets(question, today, moved)
            for weight, count in zip(*np.unique(weights[lifted], return_counts=True), strict=True):
                counted.lifts[name, value, price_list.weighing.cost(weight)] += int(count)
            ends[choice.touched] = plain.values[choice.touched]
    return counted


def _hopeful(question: Question, starts: Sequence[Alternative], choices: Sequence[Choice]) -> Mask:
    """Choices by starts: those that work in the unluckiest case and in the luckiest, as a sure one must."""
    hopeful = np.ones((len(choices), len(starts)), bool)
    evaluator = lookup(question.model, *question.kept)
    for high in (False, True) if evaluator.crisp else ():
        values = np.array([Case.extreme(question.model, start, high=high).inputs for start in starts], np.uint8).T
        today = evaluator.columns(values)
        hopeful &= [_meets(question, today, _moved(question, values, choice)) for choice in choices]
    return hopeful


def _moved(question: Question, values: NDArray[np.uint8], choice: Choice) -> dict[int, NDArray[np.uint8]]:
    """The values that ``choice`` gives the inputs that it touches, by position."""
    moved = {}
    for position in choice.touched:
        goes = [choice.end(position, start) for start in range(len(question.moves.scales[position]))]
        moved[position] = np.array(goes, np.uint8).take(values[position])
    return moved


def _meets(question: Question, today: Columns, moved: Mapping[int, NDArray[np.uint8]]) -> Mask:
    model = question.model
    inputs = {model.inputs[position].index: column for position, column in moved.items()}
    after = lookup(model, *question.kept).amended(today, inputs)
    met: Mask = np.all(
        [accepts[today[node.index], after[node.index]] for node, accepts in question.conditions.items()], axis=0
    )
    return met


def _single_changes(question: Question) -> Iterator[tuple[str, str | None, Choice]]:
    moves = question.moves
    for number, action in enumerate(moves.actions):
        yield action.name, None, Choice((number,), moves.shifts([number]) or {})
    for position in question.positions:
        for value, name in enumerate(moves.scales[position].values):
            yield moves.names[position], name, Choice(moves={position: value})


def _total(costs: list[tuple[float, int]]) -> float:
    return float(f"{math.fsum(cost * count for cost, count in costs):.12g}")
