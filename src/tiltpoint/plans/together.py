"""The cheapest plan of many rows at once, where every input is known and every rule gives one value."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from tiltpoint.engine.circuit.accept import circuit_of
from tiltpoint.engine.circuit.batch import Batch
from tiltpoint.engine.circuit.joins import renumber
from tiltpoint.engine.evaluate.lookup import lookup
from tiltpoint.model.alternatives import Alternative, Alternatives
from tiltpoint.model.rules import VAGUE
from tiltpoint.plans.advice import Advice, Cause, Plan, Reason, Status, already
from tiltpoint.plans.answers import Answers, ChangesByRow
from tiltpoint.problem.check import meets
from tiltpoint.problem.moves import Mask
from tiltpoint.problem.question import Question


def solve_together(
    question: Question, alternatives: Alternatives, first: int, ties: bool, progress: Callable[[int], None]
) -> Answers | None:
    """What ``advise`` says of each row from ``first`` on. Those that it must answer itself get the kind -1."""
    evaluator, target = lookup(question.model, *question.kept), question.target
    known = alternatives.values[list(question.positions)].max(axis=0) != VAGUE
    known[:first] = False
    circuit = circuit_of(question) if evaluator.crisp and known.any() else None
    if circuit is None:
        return None
    today = evaluator.many(alternatives.values, question.kept)
    at_end = today[0] == (-1 if target.end is None else target.end)
    batch = Batch(question, circuit, alternatives, today, np.flatnonzero(known & ~at_end), progress, ties=ties)
    settled = known & ~batch.open
    planned = settled & (batch.weights < math.inf)
    after = evaluator.many(batch.ends, question.kept)
    now, then = ({node.index: side[at, planned] for at, node in enumerate(question.kept)} for side in (today, after))
    if not meets(question.conditions, now, then).all():
        raise AssertionError("The circuit proposed a plan that does not work.")

    rows, listed = np.flatnonzero(settled), batch.price_list.action_sets.listed
    keys = renumber(np.where(planned, batch.weights + 1, 0).astype(np.intp)[rows])[0]
    if ties:
        keys = renumber(keys * len(rows) + renumber(batch.ties[rows])[0])[0]
    keys = ((keys * len(listed) + batch.action_sets[rows]) * 256 + today[0, rows]) * 256 + after[0, rows]
    kind = np.full(len(alternatives), -1)
    kind[rows], examples = renumber(keys)
    names = question.goal.scale.values

    def advice(row: int) -> Advice:
        outcome, weight = names[today[0, row]], batch.weights[row]
        if weight == math.inf:
            reason = already(downward=target.downward) if at_end[row] else Reason(Cause.BLOCKED)
            return Advice(Status.IMPOSSIBLE, (), outcome, reason, math.inf)
        if weight == 0:
            return Advice(Status.REACHED, (), outcome)
        cost = batch.price_list.weighing.cost(weight)
        actions = tuple(question.moves.actions[number].name for number in listed[batch.action_sets[row]].actions)
        plan = Plan(cost, (), actions, names[after[0, row]])
        return Advice(Status.OPTIMAL, (plan,), outcome, None, cost, batch.ties.item(row) or None)

    kinds = [advice(row) for row in rows[examples].tolist()]
    return Answers(question, alternatives, kinds, kind, _changes(question, alternatives, batch, planned), batch.ends)


def _changes(question: Question, alternatives: Alternatives, batch: Batch, planned: Mask) -> ChangesByRow:
    inputs, width, listed = len(alternatives.values), batch.price_list.width, batch.price_list.action_sets.listed
    changed = ((batch.ends != alternatives.values) | batch.direct) & planned
    owners, positions = np.divmod(np.flatnonzero(changed.T), inputs)
    cells = positions * len(alternatives) + owners
    starts, ends = alternatives.values.take(cells), batch.ends.take(cells)
    keys: NDArray[np.intp] = (positions * width + starts) * width + ends
    if question.moves.actions:
        keys, _ = renumber((keys * len(listed) + batch.action_sets[owners]) * 2 + batch.direct.take(cells))
    if alternatives.numbers:
        numbers = np.full(len(keys), math.nan)
        for position, column in alternatives.numbers.items():
            numbers[positions == position] = column[owners[positions == position]]
        keys = keys * len(keys) + np.unique(numbers, return_inverse=True)[1]
    codes, examples = renumber(keys)
    changes = []
    for row, position, start, end in zip(
        *(part[examples].tolist() for part in (owners, positions, starts, ends)), strict=True
    ):
        number = float(alternatives.numbers[position][row]) if position in alternatives.numbers else math.nan
        quoted = {} if math.isnan(number) else {position: number}
        before = Alternative([start] * inputs, numbers=quoted, thresholds=alternatives.thresholds)
        actions = listed[batch.action_sets[row]].actions
        changes.append(question.moves.change(before, position, [end], actions, bool(batch.direct[position, row])))
    return ChangesByRow(changes, owners, codes)
