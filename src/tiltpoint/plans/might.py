"""A plan that only might work, for when none is sure or the sure one is dear."""

import math
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tiltpoint.base.clock import OutOfTimeError
from tiltpoint.engine.circuit.accept import circuit_of
from tiltpoint.engine.circuit.joins import Indices, spread
from tiltpoint.engine.search.batches import Cases, Plans, distinct, places
from tiltpoint.engine.search.branching import Branching
from tiltpoint.engine.search.checks import Checks
from tiltpoint.engine.search.one import Engine, PlanSearch
from tiltpoint.plans.advice import Plan
from tiltpoint.plans.planner import Planner
from tiltpoint.problem.case import Case
from tiltpoint.problem.menu import Values
from tiltpoint.problem.options import Options
from tiltpoint.problem.price_list import STAY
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
        chancing = Chancing(checks, planner.effort.engine)
        likely = chancing.likeliest(np.zeros(1, np.intp), np.array([sure_cost], float))
        if len(likely.plans):
            return planner.plan(likely.plans.choice(question.moves, 0), likely.chances.item())
    return None


class Chancing:
    """Looks for such plans for some rows of a menu."""

    def __init__(self, checks: Checks, engine: Engine = "auto") -> None:
        self._question, self._menu, self._checks, self._clock = checks.question, checks.menu, checks, checks.clock
        self._circuit = circuit_of(checks.question) if engine == "auto" else None

    def likeliest(self, rows: Indices, sure_costs: Numbers) -> Likely:
        """The likeliest of the plans that are cheapest in some case, with its exact chance.

        Beside a sure plan, it must be ``LIKELY`` and ``FAR_CHEAPER``. Past a few cases, a sample of them is tried.
        """
        menu, ceilings = self._menu, np.full(len(self._menu), -math.inf)
        ceilings[rows] = np.minimum(menu.weighing.heaviest(sure_costs * FAR_CHEAPER), np.finfo(float).max)
        lightest = min(menu.table[:, :STAY].min(), menu.action_weights.min(initial=math.inf))
        rows = rows[(sure_costs > 0) & (ceilings[rows] >= lightest)]
        prunable = self._circuit is not None and self._question.monotone
        if len(rows) and prunable:
            needed = np.where(ceilings[rows] < np.finfo(float).max, LIKELY, 0)
            hopeful = self._cheapest(rows, self._must_work(rows, needed), ceilings)[0] < math.inf
            rows = rows[hopeful | ~self._checks.monotone[rows]]
        if not len(rows):
            return Likely(Plans.idle(menu, rows), np.zeros(0), np.zeros(0))
        weights, plans = self._cheapest(*self._cases(rows), ceilings)
        found = np.flatnonzero((weights < math.inf) & (weights != 0))
        codes, _ = distinct(plans.rows[found], plans.actions[found], plans.options[found])
        found = np.sort(found[np.unique(codes, return_index=True)[1]])
        if prunable:
            doubtful = found[
                (ceilings[plans.rows[found]] < np.finfo(float).max) & self._checks.monotone[plans.rows[found]]
            ]
            found = np.setdiff1d(found, doubtful[self._most_chance(plans[doubtful]) < LIKELY - 1e-9], True)
        chances = self._checks.chances(plans[found])
        enough = np.where(ceilings[plans.rows[found]] < np.finfo(float).max, chances >= LIKELY, chances > 0)
        found, chances = found[enough], chances[enough]
        order = np.lexsort((weights[found], -chances, plans.rows[found]))
        best = order[places(plans.rows[found[order]]) == 0]
        return Likely(plans[found[best]], weights[found[best]], chances[best])

    @cached_property
    def _unlucky_first(self) -> tuple[Values, Numbers]:
        """Kinds by places: the possible values from the least favourable, and the chance of each or a worse one."""
        menu, places = self._menu, self._menu.price_list.values
        last = menu.counts[:, None] - 1
        order = np.maximum(last - places, 0) if self._question.target.downward else np.minimum(places, last)
        values = np.take_along_axis(menu.worst_first, order, 1)
        return values, (np.take_along_axis(menu.starts.chances, values, 1) * (places <= last)).cumsum(axis=1)

    def _must_work(self, rows: Indices, needed: Numbers) -> Cases:
        """A case in which each monotone row's plan must work, since failing there and in all worse ones is too likely.

        It is lenient about today's outcome, which it takes from the least favourable case.
        """
        menu, (values, below) = self._menu, self._unlucky_first
        cases, left = self._checks.unluckiest(rows), 1 - needed + 1e-9
        owners, positions = (menu.counts > 1).take(menu.kinds.take(rows, 1)).T.nonzero()
        slots, counts = places(owners), np.bincount(owners, minlength=len(rows))
        for slot in range(slots.max(initial=-1) + 1):
            who, where = owners[slots == slot], positions[slots == slot]
            kinds, share = menu.kinds[where, rows[who]], left[who] ** (1 / (counts[who] - slot))
            place = np.minimum((below[kinds] < share[:, None]).sum(axis=1), menu.counts[kinds] - 1)
            cases.inputs[who, where] = values[kinds, place]
            left[who] /= below[kinds, place]
        return cases

    def _most_chance(self, plans: Plans) -> Numbers:
        """A plan needs each unknown input to be good enough even where all the others are at their most favourable."""
        menu, checks, downward = self._menu, self._checks, self._question.target.downward
        most, (values, below) = np.ones(len(plans)), self._unlucky_first
        if not len(plans):
            return most
        kinds = menu.kinds.take(plans.rows, 1)
        positions, owners = (menu.counts > 1).take(kinds).nonzero()
        kind = kinds[positions, owners]
        cell = np.arange(len(kind)).repeat(menu.counts[kind] - 1)
        who, where, place = owners[cell], positions[cell], places(cell)
        ends = menu.ends(menu.shifts(plans.actions).at(positions, owners), positions, plans.options[owners, positions])
        after = menu.applied(menu.extreme(plans.rows, high=not downward), plans.actions, plans.options).take(who, 1)
        after[where, np.arange(len(who))] = ends[cell, values[kind[cell], place]]
        fails = ~checks.met(checks.unluckiest(plans.rows).today.T.take(who, 1), checks.kept(after))
        lost = np.zeros(len(kind))
        np.maximum.at(lost, cell[fails], below[kind[cell], place][fails])
        np.multiply.at(most, owners, 1 - lost)
        return most

    def _cheapest(self, rows: Indices, cases: Cases, ceilings: Numbers) -> tuple[Numbers, Plans]:
        question, menu = self._question, self._menu
        weights, plans, left = np.full(len(rows), math.inf), Plans.idle(menu, rows), np.ones(len(rows), bool)
        if self._circuit is not None:
            search = Branching(self._checks, self._circuit, rows, only=cases, ceilings=ceilings[rows])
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
        sizes = np.exp2(np.minimum(np.log2(counts).sum(axis=0), _CASES)).round()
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
        highs = (False,) if self._checks.crisp else (False, True)
        return np.tile(rows[owners], len(highs)), Cases.joined(
            [self._checks.cases(inputs, high=high) for high in highs]
        )
