"""The cheapest plan for every row of a table."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.progress import Progress
from tiltpoint.engine.circuit.accept import circuit_of
from tiltpoint.engine.circuit.batch import Batch
from tiltpoint.engine.circuit.joins import Indices, renumber
from tiltpoint.engine.evaluate.lookup import lookup
from tiltpoint.model.alternatives import Alternative, Alternatives
from tiltpoint.model.rules import VAGUE
from tiltpoint.plans.advice import Advice, Cause, Plan, Reason, Status, already
from tiltpoint.plans.advise import advise, check_count
from tiltpoint.plans.planner import USUAL_EFFORT, Effort, Planner
from tiltpoint.problem.moves import Change, Mask
from tiltpoint.problem.question import Question


@dataclass(frozen=True, eq=False)
class Answers:
    """Advice for many rows, with what they share stored once.

    Row ``r`` gets ``kinds[kind[r]]``. Rows that were answered together leave their plan's changes out of it:
    change ``changes[pieces[i]]`` belongs to row ``owners[i]``, and ``owners`` never falls.
    """

    kinds: Sequence[Advice]
    kind: Indices
    changes: Sequence[Change]
    owners: Indices
    pieces: Indices


def advise_all(
    question: Question,
    alternatives: Alternatives,
    *,
    plans: int = 1,
    varied: bool = False,
    effort: Effort = USUAL_EFFORT,
    progress: Progress | None = None,
) -> Answers:
    """What ``advise`` says of each row. Rows without unknowns share their circuit passes."""
    check_count(plans)
    total, done = len(alternatives), 0

    def advance(rows: int) -> None:
        nonlocal done
        done += rows
        if progress is not None:
            progress(min(done, total), total)

    advance(0)
    none = np.zeros(0, np.intp)
    together = _together(question, alternatives, advance) if plans == 1 and effort.engine == "auto" else None
    answers = together or Answers([], np.full(total, -1), [], none, none)
    kinds = list(answers.kinds)
    alone = np.flatnonzero(answers.kind < 0).tolist()
    done = total - len(alone)
    for row in alone:
        answers.kind[row] = len(kinds)
        kinds.append(advise(Planner(question, alternatives[row], effort), plans=plans, varied=varied))
        advance(1)
    return replace(answers, kinds=kinds)


def _together(question: Question, alternatives: Alternatives, advance: Callable[[int], None]) -> Answers | None:
    """Rows that need more than one pass for each set of actions get the kind -1."""
    evaluator = lookup(question.model, *question.kept)
    known = alternatives.values[list(question.positions)].max(axis=0) != VAGUE
    circuit = circuit_of(question) if evaluator.crisp and known.any() else None
    if circuit is None:
        return None
    today = evaluator.many(alternatives.values, question.kept)
    at_end = today[0] == (-1 if question.target.end is None else question.target.end)
    batch = Batch(question, circuit, alternatives, today, np.flatnonzero(known & ~at_end), advance)
    settled = known & ~batch.open
    planned = settled & (batch.weights < math.inf)
    after = evaluator.many(batch.ends, question.kept)
    for accepts, now, then in zip(question.conditions.values(), today, after, strict=True):
        if not accepts[now[planned], then[planned]].all():
            raise AssertionError("The circuit proposed a plan that does not work.")

    rows = np.flatnonzero(settled)
    weights = renumber(np.where(planned, batch.weights + 1, 0).astype(np.intp)[rows])[0]
    keys = ((weights * len(batch.price_list.action_sets.listed) + batch.action_sets[rows]) * 256 + today[0, rows]) * 256
    kind = np.full(len(alternatives), -1)
    kind[rows], examples = renumber(keys + after[0, rows])
    names = question.goal.scale.values
    kinds = []
    for row in rows[examples].tolist():
        outcome, weight = names[today[0, row]], batch.weights[row]
        if at_end[row]:
            kinds.append(Advice(Status.IMPOSSIBLE, (), outcome, already(downward=question.target.downward), math.inf))
        elif weight == math.inf:
            kinds.append(Advice(Status.IMPOSSIBLE, (), outcome, Reason(Cause.BLOCKED), math.inf))
        elif weight == 0:
            kinds.append(Advice(Status.REACHED, (), outcome))
        else:
            cost, action_set = (
                batch.price_list.weighing.cost(weight),
                batch.price_list.action_sets.listed[batch.action_sets[row]],
            )
            actions = tuple(question.moves.actions[number].name for number in action_set.actions)
            kinds.append(Advice(Status.OPTIMAL, (Plan(cost, (), actions, names[after[0, row]]),), outcome, None, cost))
    return Answers(kinds, kind, *_changes(question, alternatives, batch, planned))


def _changes(
    question: Question, alternatives: Alternatives, batch: Batch, planned: Mask
) -> tuple[list[Change], Indices, Indices]:
    """The distinct changes, and which rows make which."""
    inputs, width = len(alternatives.values), batch.price_list.width
    owners, positions = np.divmod(
        np.flatnonzero((((batch.ends != alternatives.values) | batch.direct) & planned).T), inputs
    )
    cells = positions * len(alternatives) + owners
    starts, ends = alternatives.values.take(cells), batch.ends.take(cells)
    keys: NDArray[np.intp] = (positions * width + starts) * width + ends
    if question.moves.actions:
        keys = renumber(
            (keys * len(batch.price_list.action_sets.listed) + batch.action_sets[owners]) * 2 + batch.direct.take(cells)
        )[0]
    if alternatives.numbers:
        numbers = np.full(len(keys), math.nan)
        for position, column in alternatives.numbers.items():
            numbers[positions == position] = column[owners[positions == position]]
        keys = keys * len(keys) + np.unique(numbers, return_inverse=True)[1]
    pieces, examples = renumber(keys)
    changes = []
    for row, position, start, end in zip(
        *(part[examples].tolist() for part in (owners, positions, starts, ends)), strict=True
    ):
        number = float(alternatives.numbers[position][row]) if position in alternatives.numbers else math.nan
        quoted = {} if math.isnan(number) else {position: number}
        before = Alternative([start] * inputs, numbers=quoted, thresholds=alternatives.thresholds)
        actions = batch.price_list.action_sets.listed[batch.action_sets[row]].actions
        changes.append(question.moves.change(before, position, [end], actions, bool(batch.direct[position, row])))
    return changes, owners, pieces
