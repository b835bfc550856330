"""The single changes that, on their own, take rows to the target."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.progress import Progress
from tiltpoint.engine.evaluate.lookup import Columns, lookup
from tiltpoint.model.alternatives import Alternative
from tiltpoint.model.rules import VAGUE
from tiltpoint.plans.answers import Answers
from tiltpoint.plans.planner import Effort, Planner
from tiltpoint.problem.case import Case
from tiltpoint.problem.check import meets
from tiltpoint.problem.moves import Mask
from tiltpoint.problem.options import Choice
from tiltpoint.problem.price_list import STAY
from tiltpoint.problem.question import Question

_BLOCK, _BLOCK_ALONE = 65_536, 4096


def count_lifts(answers: Answers, effort: Effort, progress: Progress) -> Counter[tuple[str, str | None, float]]:
    """Tries each single change on each row that has a plan. Counts by the lever's name and value, and its cost."""
    question, alternatives = answers.question, answers.alternatives
    lifts: Counter[tuple[str, str | None, float]] = Counter()
    evaluator, moves = lookup(question.model, *question.kept), question.moves
    waiting = np.array([bool(advice.plans) for advice in answers.kinds], bool)[answers.kind]
    known = evaluator.crisp & (alternatives.values[list(question.positions)].max(axis=0) != VAGUE)
    levers = list(_single_changes(question))

    alone = np.flatnonzero(waiting & ~known).tolist()
    for begin in range(0, len(alone), _BLOCK_ALONE):
        starts = [alternatives[row] for row in alone[begin : begin + _BLOCK_ALONE]]
        hopeful = _hopeful(question, starts, [choice for *_, choice in levers])
        for done, (start, own) in enumerate(zip(starts, hopeful.T, strict=True), begin):
            progress(done, len(alone))
            planner = Planner(question, start, effort)
            for name, value, choice in compress(levers, own):
                if planner.works(choice):
                    lifts[name, value, planner.options.cost(choice)] += 1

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
                lifts[name, value, price_list.weighing.cost(weight)] += int(count)
            ends[choice.touched] = plain.values[choice.touched]
    return lifts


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
    met: Mask = meets(question.conditions, today, after)
    return met


def _single_changes(question: Question) -> Iterator[tuple[str, str | None, Choice]]:
    moves = question.moves
    for number, action in enumerate(moves.actions):
        yield action.name, None, Choice((number,), moves.shifts([number]) or {})
    for position in question.positions:
        for value, name in enumerate(moves.scales[position].values):
            yield moves.names[position], name, Choice(moves={position: value})
