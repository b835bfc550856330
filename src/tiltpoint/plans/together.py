"""The cheapest plan of many rows at once."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import TypeVar

import numpy as np

from tiltpoint.base.clock import Clock, OutOfTimeError
from tiltpoint.engine.circuit.accept import circuit_of
from tiltpoint.engine.circuit.joins import Indices
from tiltpoint.engine.circuit.passes import Circuit
from tiltpoint.engine.evaluate.lookup import lookup
from tiltpoint.engine.search.batches import Plans, distinct
from tiltpoint.engine.search.branching import Branching
from tiltpoint.engine.search.checks import Checks
from tiltpoint.model.alternatives import Alternatives
from tiltpoint.plans.advice import Advice, Cause, Plan, Reason, Status, already
from tiltpoint.plans.answers import Answers, ByRow, Doubtful
from tiltpoint.plans.changes import ChangeList
from tiltpoint.plans.might import Chancing, Likely
from tiltpoint.plans.planner import Effort
from tiltpoint.problem.menu import Menu
from tiltpoint.problem.moves import Known, Mask, known
from tiltpoint.problem.question import Question
from tiltpoint.problem.weighing import Numbers

_T = TypeVar("_T")
_BLOCK_CELLS = 3_000_000
"""Rows times inputs times values, to search together."""
_BLOCK_WITH_ACTIONS = 512


def solve_together(
    question: Question, alternatives: Alternatives, first: int, effort: Effort, progress: Callable[[int], None]
) -> Answers | None:
    """What ``advise`` says of each row from ``first`` on. Those that it must answer itself get the kind -1."""
    circuit = circuit_of(question) if lookup(question.model, *question.kept).crisp else None
    if circuit is None:
        return None
    size = max(16, _BLOCK_CELLS // (len(alternatives.values) * len(question.price_list.values)))
    size = min(size, _BLOCK_WITH_ACTIONS) if question.moves.actions else size
    kinds: dict[Advice, int] = {}
    kind, ends = np.full(len(alternatives), -1), alternatives.values.copy()
    changes, shared, doubtful, unknown = ChangeList(), [], [], [(kind[:0], kind[:0])]
    for rows in np.array_split(np.arange(first, len(alternatives)), math.ceil((len(alternatives) - first) / size)):

        def check(done: int = rows.item(0) - first) -> None:
            progress(done)
            if effort.check is not None:
                effort.check()

        menu = Menu(question.price_list, alternatives.take(rows, named=False))
        # Rows that one pass settles take no time worth limiting.
        limit = effort.time_limit * len(rows) if menu.unknowns or question.moves.actions else math.inf
        try:
            block = _Block(question, circuit, menu, Clock(limit, check), effort)
        except OutOfTimeError:
            continue
        codes, advice = block.advice(changes)
        kind[rows[block.settled]] = np.array([kinds.setdefault(each, len(kinds)) for each in advice], np.intp)[codes]
        owners, codes = changes.of(menu, block.plans, block.planned)
        shared.append((rows[owners], codes))
        others = rows[~block.planned | block.uncertain]
        ends[:, rows[0] : rows[-1] + 1] = block.ends
        ends[:, others] = alternatives.values[:, others]
        if menu.unknowns:
            owners, positions = ((menu.counts > 1).take(menu.kinds) & block.settled).T.nonzero()
            unknown.append((rows[owners], positions))
            doubtful.append(Doubtful(rows.item(0), block.uncertain & block.settled, block.plans, block.likely.plans))
    if not shared:
        return None
    by_row = ByRow(changes.distinct, *map(np.concatenate, zip(*shared, strict=True)))
    names = ByRow(question.moves.names, *map(np.concatenate, zip(*unknown, strict=True)))
    return Answers(question, alternatives, list(kinds), kind, by_row, ends, unknown=names, doubtful=doubtful)


class _Block:
    """The answers for a menu's rows, in arrays."""

    def __init__(self, question: Question, circuit: Circuit, menu: Menu, clock: Clock, effort: Effort) -> None:
        self._question, self._menu, ties = question, menu, effort.ties
        checks, rows = Checks(question, menu, clock), np.arange(len(menu))
        idle, waiting = Plans.idle(menu, rows), np.ones(len(menu), bool)
        if (menu.action_weights < 0).any():
            # A saving would make some plan lighter than doing nothing, even where nothing is needed.
            waiting = checks.forbidden(idle) >= 0
            waiting[checks.failing(idle)[0]] = True
        self.weights, self.plans = np.zeros(len(menu)), Plans.idle(menu, rows)
        self.settled, self._ties = np.ones(len(menu), bool), np.zeros(len(menu), np.intp)
        if (rows := rows[waiting]).size:
            search = Branching(checks, circuit, rows, ties=ties)
            search.run(effort.time_limit)
            self.weights[rows], self.plans[rows] = search.found()
            self.settled[rows] = ~search.given_up
            self._ties[rows] = search.ties(self.weights[rows]) if ties else 0
        self.planned: Mask = self.settled & (self.weights < math.inf) & (self.weights != 0)
        self.uncertain: Mask = checks.sizes > 1 if menu.unknowns else np.zeros(len(menu), bool)

        starts = menu.extreme(idle.rows, high=False)
        self.ends = menu.applied(starts, self.plans.actions, self.plans.options)
        today, after = checks.kept(starts), checks.kept(self.ends)
        if not checks.met(today, after)[self.planned].all():
            raise AssertionError("The search proposed a plan that does not work.")
        self._today, self._after = (
            np.eye(len(question.goal.scale), dtype=bool).take(side[0], 0) for side in (today, after)
        )
        if (doubted := np.flatnonzero(self.uncertain & self.settled)).size:
            self._today[doubted], self._after[doubted] = checks.outcomes(self.plans[doubted])
            self.settled &= self._today.any(axis=1) & self._after.any(axis=1)
        if ties and not menu.weighing.exact and menu.alternatives.priced:
            # A row's own costs may be exact on their own, and its ties then counted.
            self.settled &= ~self.planned | self.uncertain
        self.planned &= self.settled
        doubted = np.flatnonzero(self.uncertain & self.settled & (self.weights != 0))
        self.likely: Likely = Chancing(checks).likeliest(doubted, self._costs(self.weights[doubted]))
        self._likely_after = checks.outcomes(self.likely.plans)[1] if len(self.likely.plans) else self._after[:0]

    def _costs(self, weights: Numbers) -> Numbers:
        different, codes = np.unique(weights, return_inverse=True)
        return np.array([w if w == math.inf else self._menu.weighing.cost(w) for w in different.tolist()], float)[codes]

    def advice(self, changes: ChangeList) -> tuple[Indices, list[Advice]]:
        """The distinct pieces of advice, less what is kept apart, and each settled row's place among them."""
        question, menu, rows = self._question, self._menu, np.flatnonzero(self.settled)
        scale, target = question.goal.scale, question.target
        likely = np.zeros(len(menu), np.intp)
        likely[self.likely.plans.rows] = 1 + np.arange(len(self.likely.plans))
        might = [None, *self._might(changes)]
        # Overshoot is no part of the advice.
        weights = np.where(self.planned, self.weights, 0).astype(np.intp) // menu.weighing.overshoot_span
        marks = np.column_stack(
            [self.weights == math.inf, self.uncertain, self._today, self._after, self.plans.actions]
        )
        codes, examples = distinct(*(part[rows] for part in (weights - weights.min(), self._ties, likely, marks)))
        each = rows[examples]
        today, after = (_named(side[each], lambda values: known(scale, values)) for side in (self._today, self._after))
        end = None if target.end is None else scale.values[target.end]
        reasons = Reason(Cause.BLOCKED), Reason(Cause.NOT_SURE)

        def advice(
            weight: float, ties: int, risk: int, unsure: bool, now: Known, then: Known, actions: tuple[str, ...]
        ) -> Advice:
            if weight == math.inf:
                return Advice(Status.IMPOSSIBLE, (), now, reasons[unsure], math.inf, might=might[risk])
            if weight == 0:
                return already(now, downward=target.downward) if now == end else Advice(Status.REACHED, (), now)
            cost = menu.weighing.cost(weight)
            return Advice(
                Status.OPTIMAL, (Plan(cost, (), actions, then),), now, None, cost, ties or None, (), might[risk]
            )

        numbers = (part[each].tolist() for part in (self.weights, self._ties, likely, self.uncertain))
        return codes, list(map(advice, *numbers, today, after, self._actions(self.plans.actions[each])))

    def _actions(self, taken: Mask) -> list[tuple[str, ...]]:
        return _named(taken, lambda numbers: tuple([self._menu.moves.actions[number].name for number in numbers]))

    def _might(self, changes: ChangeList) -> Iterator[Plan]:
        (plans, weights, chances), scale = self.likely, self._question.goal.scale
        if len(plans):
            made = ByRow(changes.distinct, *changes.of(self._menu, plans, np.ones(len(plans), bool)))
            outcomes = _named(self._likely_after, lambda values: known(scale, values) if values else None)
            for weight, own, actions, outcome, chance in zip(
                weights.tolist(),
                made.each(len(plans), lambda change: change),
                self._actions(plans.actions),
                outcomes,
                chances.tolist(),
                strict=True,
            ):
                yield Plan(self._menu.weighing.cost(weight), tuple(own), actions, outcome, (), chance)


def _named(table: Mask, name: Callable[[list[int]], _T]) -> list[_T]:
    """What ``name`` makes of the places that are marked in each row, asking once for each distinct row."""
    codes, examples = distinct(table)
    owners, marked = table[examples].nonzero()
    places, ends = marked.tolist(), np.searchsorted(owners, np.arange(len(examples) + 1)).tolist()
    names = [name(places[begin:end]) for begin, end in pairwise(ends)]
    return [names[code] for code in codes.tolist()]
