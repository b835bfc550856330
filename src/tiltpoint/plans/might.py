"""A plan that only might work, for when none is sure or the sure one is dear."""

import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from tiltpoint.base.clock import Clock, OutOfTimeError
from tiltpoint.engine.circuit.accept import circuit_of
from tiltpoint.engine.circuit.joins import Indices, spread
from tiltpoint.engine.search.batches import Cases, Plans, distinct, places
from tiltpoint.engine.search.checks import Checks
from tiltpoint.engine.search.one import Engine, PlanSearch
from tiltpoint.engine.search.search import Search
from tiltpoint.plans.advice import Plan
from tiltpoint.plans.planner import Planner
from tiltpoint.problem.case import Case
from tiltpoint.problem.menu import Menu
from tiltpoint.problem.moves import Mask
from tiltpoint.problem.options import Options
from tiltpoint.problem.price_list import STAY
from tiltpoint.problem.question import Question
from tiltpoint.problem.weighing import Numbers

LIKELY = 0.75
FAR_CHEAPER = 0.5
_CASES = 16


class Likely(NamedTuple):
    """At most one plan for each row, in the rows' order."""

    plans: Plans
    weights: Numbers
    chances: Numbers


def might_work(planner: Planner, sure_cost: float) -> Plan | None:
    """``Chancing.likeliest`` for one alternative; ``None`` too where time runs out."""
    question, menu = planner.question, planner.options.menu
    checks = Checks(question, menu, planner.clock, planner.checker)
    with suppress(OutOfTimeError):
        chancing = Chancing(question, menu, checks, planner.clock, planner.effort.engine)
        likely = chancing.likeliest(np.zeros(1, np.intp), np.array([sure_cost], float))
        if len(likely.plans):
            return planner.plan(likely.plans.choice(question.moves, 0), likely.chances.item())
    return None


class Chancing:
    """Looks for such plans for some rows of a menu."""

    def __init__(self, question: Question, menu: Menu, checks: Checks, clock: Clock, engine: Engine = "auto") -> None:
        self._question, self._menu, self._checks, self._clock = question, menu, checks, clock
        self._circuit = circuit_of(question) if engine == "auto" else None

    def likeliest(self, rows: Indices, sure_costs: Numbers) -> Likely:
        """The likeliest of the plans that are cheapest in some case, with its exact chance.

        Beside a sure plan, it must be ``LIKELY`` and ``FAR_CHEAPER``. Past a few cases, a sample of them is tried.
        """
        menu, ceilings = self._menu, np.full(len(self._menu), -math.inf)
        ceilings[rows] = np.minimum(menu.weighing.heaviest(sure_costs * FAR_CHEAPER), np.finfo(float).max)
        lightest = min(menu.table[:, :STAY].min(), menu.action_weights.min(initial=math.inf))
        rows = rows[(sure_costs > 0) & (ceilings[rows] >= lightest)]
        if len(rows) and self._circuit is not None and self._luck_helps():
            luckiest = self._checks.unluckiest(rows)
            luckiest.inputs = menu.extreme(rows, high=not self._question.target.downward).T
            rows = rows[~self._checks.monotone[rows] | (self._cheapest(rows, luckiest, ceilings)[0] < math.inf)]
        if not len(rows):
            return Likely(Plans.idle(menu, rows), np.zeros(0), np.zeros(0))
        weights, plans = self._cheapest(*self._cases(rows), ceilings)
        found = np.flatnonzero((weights < math.inf) & (weights != 0))
        codes, _ = distinct(plans.rows[found], plans.actions[found], plans.options[found])
        found = np.sort(found[np.unique(codes, return_index=True)[1]])
        chances = self._checks.chances(plans[found])
        enough = np.where(ceilings[plans.rows[found]] < np.finfo(float).max, chances >= LIKELY, chances > 0)
        found, chances = found[enough], chances[enough]
        order = np.lexsort((weights[found], -chances, plans.rows[found]))
        best = order[places(plans.rows[found[order]]) == 0]
        return Likely(plans[found[best]], weights[found[best]], chances[best])

    def _luck_helps(self) -> bool:
        """Whether every condition is easier to meet with more afterwards, and with less today."""
        for node, accepts in self._question.conditions.items():
            order = list(node.scale.worst_first)[:: -1 if self._question.target.downward else 1]
            ranked: Mask = accepts[order][:, order]
            if (ranked[:, :-1] > ranked[:, 1:]).any() or (ranked[1:] > ranked[:-1]).any():
                return False
        return True

    def _cheapest(self, rows: Indices, cases: Cases, ceilings: Numbers) -> tuple[Numbers, Plans]:
        question, menu = self._question, self._menu
        weights, plans, left = np.full(len(rows), math.inf), Plans.idle(menu, rows), np.ones(len(rows), bool)
        if self._circuit is not None:
            search = Search(
                question, self._circuit, menu, self._checks, rows, self._clock, only=cases, ceilings=ceilings[rows]
            )
            search.run()
            (weights, plans), left = search.found(), search.given_up
        for entry in np.flatnonzero(left).tolist():
            row, options = rows.item(entry), Options(menu, rows.item(entry))
            case = cases.rules[entry] or Case(question.model, cases.inputs[entry].tolist(), {}, False)
            choice = PlanSearch(question, options, self._checks.checker(row), self._clock, "solver", case).lightest()
            if choice is not None and options.weight(choice) <= ceilings[row]:
                weights[entry] = options.weight(choice)
                plans.put(entry, choice)
        return weights, plans

    def _cases(self, rows: Indices) -> tuple[Indices, Cases]:
        """Each row's cases or, where they are many, the two extreme ones and a sample."""
        menu = self._menu
        counts = menu.counts.take(menu.kinds.take(rows, 1))
        sizes = counts.prod(axis=0, dtype=float)
        tried = np.where(sizes > _CASES, _CASES + 2, sizes).astype(np.intp)
        owners, numbers = np.arange(len(rows)).repeat(tried), spread(tried * 0, tried)
        inputs = menu.extreme(rows[owners], high=False)
        positions, cases = (counts > 1).take(owners, 1).nonzero()
        kinds, number = menu.kinds[positions, rows[owners[cases]]], numbers[cases]
        strides = np.where(sizes > _CASES, 1, counts).cumprod(axis=0) // counts
        digits = number // np.maximum(strides[positions, owners[cases]], 1) % menu.counts[kinds]
        draws = np.random.default_rng(0).random((len(counts), _CASES + 2))
        draws[:, :2] = 0, 1
        shares = np.take_along_axis(menu.starts.chances, menu.worst_first, 1).cumsum(axis=1)
        drawn = np.minimum((shares[kinds] <= draws[positions, number, None]).sum(axis=1), menu.counts[kinds] - 1)
        inputs[positions, cases] = menu.worst_first[kinds, np.where(sizes[owners[cases]] > _CASES, drawn, digits)]
        highs = (False,) if self._checks.sizes[0] < math.inf else (False, True)
        return np.tile(rows[owners], len(highs)), Cases.joined(
            [self._checks.cases(inputs, high=high) for high in highs]
        )
