"""The lightest plans of many rows, by branch and bound with all open branches in one batch.

``ActionTree`` hands over the sets of actions that may be worth taking. A *branch* is such a set and, for some inputs,
a subset of their options. One pass gives its lightest plan in one case, which bounds all its plans that work in every
case. A plan is ruled out by splitting its branch into parts that together hold everything else (Lawler, 1972). Most
questions never leave their first branch.

No row's plan depends on the other rows in the batch: each set of actions takes its own course, and all sets that
could tie are tried.
"""

import math
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiltpoint.engine.circuit.cheapest import MAX_COUNT
from tiltpoint.engine.circuit.joins import Indices, TooLargeError
from tiltpoint.engine.circuit.passes import Circuit
from tiltpoint.engine.search.actions import ActionTree
from tiltpoint.engine.search.all_cases import AllCases, fits_all_cases
from tiltpoint.engine.search.batches import Batch, Cases, Plans, places
from tiltpoint.engine.search.checks import Checks
from tiltpoint.engine.search.passes import Passes, Solved
from tiltpoint.engine.search.ties import listed_ties
from tiltpoint.problem.moves import Mask
from tiltpoint.problem.options import Options, Pattern
from tiltpoint.problem.price_list import STAY
from tiltpoint.problem.weighing import Numbers

MAX_SPLITS = 1000
"""Of one row's branches, for one plan. Past this the solver, which holds many cases at once, is the better bet."""
_MAX_REFUTATIONS = 150
"""The same, where the splits come from cases that can only be tried one at a time."""
_PATIENCE = 0.2
"""The share of its splits and its time that a row gets among others. Past that it is left to a search of its own."""
_WAITING, _PROPOSED, _SURE = range(3)
_MOST_CHECKS = 64
_MANY_SPLITS, _MANY_CASES = 12, 100_000
"""Past either, a family's branches are solved for all their cases at once, if the question allows."""


@dataclass(eq=False)
class _Branches(Batch):
    entries: Indices
    families: Indices
    """Equal for the branches that came from one set of actions."""
    born: Indices
    """The round in which the family's work began."""
    bounds: Numbers
    stages: Indices
    at_once: Mask
    """Whether it is solved for all its cases at once."""
    limits: NDArray[Any]
    plans: Plans
    cases: Cases


class Branching:
    """Each *entry* is one of ``rows``, which may repeat. Plans heavier than an entry's ``ceiling`` are not wanted.

    Plans must work in every case or, given ``only``, in that one. With ``further``, nothing is thrown away, so that
    plans can be excluded. The clock's ``OutOfTimeError`` leaves the best so far in place.
    """

    def __init__(
        self,
        checks: Checks,
        circuit: Circuit,
        rows: Indices,
        *,
        only: Cases | None = None,
        ceilings: Numbers | None = None,
        further: bool = False,
        ties: bool = False,
    ) -> None:
        question, menu, clock = checks.question, checks.menu, checks.clock
        self._menu, self._checks, self._rows, self._clock, self._further = menu, checks, rows, clock, further
        self._question, self._circuit = question, circuit
        self._checking = only is None and not checks.certain
        self._passes = Passes(checks, circuit)
        self._cases = checks.unluckiest(rows) if only is None else only
        self._ceilings = np.full(len(rows), np.finfo(float).max) if ceilings is None else ceilings
        self._patterns: list[Pattern] = []
        self._round = self._families = 0
        self._splits, self._family_splits = np.zeros(len(rows), np.intp), np.zeros(0, np.intp)
        self._counting = ties and menu.weighing.exact and not menu.moves.actions and not menu.moves.forbidden
        self._doomed = checks.doomed(rows) if self._checking else np.zeros(len(rows), bool)
        self._tree = ActionTree(checks, circuit, rows, self._cases, further=further) if menu.moves.actions else None
        self._all_cases: AllCases | None = None
        if self._checking and (self._tree is None or self._tree.direct) and fits_all_cases(question):
            self._all_cases = AllCases(question, clock)
        self._most_splits = np.full(len(rows), MAX_SPLITS)
        if self._checking and self._all_cases is None and not menu.moves.actions:
            self._most_splits[checks.sizes[rows] > _MAX_REFUTATIONS] = min(MAX_SPLITS, _MAX_REFUTATIONS)
        self._counts = np.zeros(len(rows))
        self.given_up: Mask = np.zeros(len(rows), bool)
        """The entries that are left to the solver."""
        each = np.arange(len(rows) if self._tree is None else 0)
        self._branches = self._opened(each, np.zeros((len(each), len(menu.moves.actions)), bool), np.zeros(len(each)))
        if self._all_cases is not None:
            self._branches.at_once[:] = checks.sizes[rows[each]] > _MANY_CASES

    def run(self, seconds_each: float | None = None) -> None:
        """Go on until each entry's lightest plan is proven, or that there is none, or it is given up.

        Give ``seconds_each`` for rows of a table, so that a hard one is set aside early and holds up no other.
        """
        began, most_splits = time.monotonic(), self._most_splits * (1 if seconds_each is None else _PATIENCE)
        while True:
            self._clock.left()
            self._round += 1
            cutoffs, growing = self._cutoffs(), False
            if self._tree is not None:
                growing = self._tree.grow(cutoffs, self.given_up)
                if (offered := self._tree.offered()) is not None:
                    self._branches = _Branches.joined([self._branches, self._opened(*offered)])
            live = self._live(cutoffs)
            if not len(live) and not growing:
                return
            if len(live):
                self._solve(live[self._branches.stages[live] == _WAITING])
                self._judge(self._lightest(live, cutoffs))
                if self._all_cases is not None:
                    self._start_again()
                self.given_up |= self._splits > most_splits
            if seconds_each is not None and (turns := (time.monotonic() - began) / (_PATIENCE * seconds_each)) > 1:
                unfinished = np.zeros(len(cutoffs), bool) if self._tree is None else self._tree.bounds() <= cutoffs
                unfinished[self._branches.entries[self._live(self._cutoffs())]] = True
                self.given_up |= unfinished & (turns > unfinished.sum())

    def found(self) -> tuple[Numbers, Plans]:
        """Each entry's lightest plan so far, and its weight, which is infinite where there is none."""
        branches, weights = self._branches, np.full(len(self._rows), math.inf)
        sure = np.flatnonzero((branches.stages == _SURE) & (branches.bounds <= self._ceilings[branches.entries]))
        if len(sure) > 1 and (len(branches) != len(weights) or self._round > 2 or self._tree is not None):
            actions = branches.plans.actions[sure]
            keys = *np.packbits(~actions, axis=1).T[::-1], self._spent(branches.plans[sure]), branches.bounds[sure]
            sure = sure[np.lexsort((*keys, branches.entries[sure]))]
            sure = sure[places(branches.entries[sure]) == 0]
        if len(sure) == len(weights):
            return branches.bounds[sure], branches.plans[sure]
        plans = Plans.idle(self._menu, self._rows)
        weights[branches.entries[sure]], plans[branches.entries[sure]] = branches.bounds[sure], branches.plans[sure]
        return weights, plans

    def bounds(self) -> Numbers:
        """No plan that is left weighs less."""
        bounds = np.full(len(self._rows), math.inf) if self._tree is None else self._tree.bounds()
        np.minimum.at(bounds, self._branches.entries, self._branches.bounds)
        bounds[self._doomed] = math.inf
        return bounds

    def exclude(self, pattern: Pattern) -> None:
        """Rule these plans out for every entry."""
        self._patterns.append(pattern)
        branches = self._branches
        branches.stages[branches.stages == _SURE] = _PROPOSED
        branches.born[:], self._splits[:], self._family_splits[:] = self._round, 0, 0
        if self._tree is not None and not pattern.masks:
            self._tree.exclude(pattern.actions)

    def ties(self, weights: Numbers) -> Indices:
        """How many plans match each entry's first; 0 where they are not counted.

        One pass cannot tell where some overshoot more than others, since those may only be padded copies.
        """
        known = self._checks.certain or self._checks.sizes[self._rows] == 1
        counts = np.where(known & (self._counts < MAX_COUNT) & (weights < math.inf), self._counts, 0).astype(np.intp)
        if self._menu.weighing.overshoot_span > 1 and (counted := np.flatnonzero(counts)).size:
            weighing, plans = self._menu.weighing, Plans.idle(self._menu, self._rows[counted])
            most = self._passes.solve(plans, self._cases[counted], reweigh=weighing.favouring_overshoot).weights
            for entry in counted[most + 2 * (weights[counted] % weighing.overshoot_span) != weights[counted]].tolist():
                self._clock.check()
                row, today = self._rows.item(entry), self._cases.today[entry]
                counts[entry] = listed_ties(self._question, self._circuit, self._menu, row, today, weights.item(entry))
        return counts

    def _opened(self, entries: Indices, actions: Mask, bounds: Numbers) -> _Branches:
        count = len(entries)
        plans = Plans.idle(self._menu, self._rows[entries])
        plans.actions = actions
        self._families += count
        self._family_splits = np.append(self._family_splits, np.zeros(count, np.intp))
        families, born = np.arange(self._families - count, self._families), np.full(count, max(self._round - 1, 0))
        return _Branches(
            entries,
            families,
            born,
            bounds,
            np.full(count, _WAITING),
            np.zeros(count, bool),
            np.empty(count, object),
            plans,
            self._cases[entries],
        )

    def _spent(self, plans: Plans) -> Numbers:
        spent: Numbers = np.where(plans.actions, self._menu.action_weights.T[plans.rows], 0).sum(axis=1)
        return spent

    def _cutoffs(self) -> Numbers:
        branches, cutoffs = self._branches, np.where(self.given_up | self._doomed, -math.inf, self._ceilings)
        sure = branches.stages == _SURE
        np.minimum.at(cutoffs, branches.entries[sure], branches.bounds[sure])
        return cutoffs

    def _live(self, cutoffs: Numbers) -> Indices:
        """The branches that may yet give a lighter plan, or one as light with other actions."""
        branches = self._branches
        if self._round % 8 == 0:
            wanted = np.finfo(float).max if self._further else cutoffs[branches.entries]
            branches = self._branches = branches[np.flatnonzero(branches.bounds <= wanted)]
        within, sure = branches.bounds <= cutoffs[branches.entries], branches.stages == _SURE
        live: Indices = (within & ~sure).nonzero()[0]
        tied = live[branches.bounds[live] == cutoffs[branches.entries[live]]]
        if len(tied):
            done = np.zeros(self._families, bool)
            done[branches.families[within & sure]] = True
            within[tied] = ~done[branches.families[tied]]
            live = live[within[live]]
        return live

    def _solve(self, members: Indices) -> None:
        if not len(members):
            return
        branches, counting = self._branches, self._counting and self._round == 1
        own = branches if len(members) == len(branches) else branches[members]
        solved = self._passes.solve(own.plans, own.cases, own.limits if self._round > 1 else (), counting=counting)
        for member in np.flatnonzero(own.at_once & (solved.weights < math.inf)).tolist():
            self._solve_at_once(own, member, solved)
        if counting:
            self._counts[own.entries] = solved.counts
        self.given_up[own.entries[np.isnan(solved.weights)]] = True
        # The tree's bound on a set depends on the other rows, so it must not steer what follows.
        inherited = own.bounds if self._patterns else np.where(own.born == self._round - 1, -math.inf, own.bounds)
        branches.bounds[members] = np.fmax(inherited, solved.weights + self._spent(own.plans))
        branches.plans.options[members], branches.stages[members] = solved.options, _PROPOSED

    def _solve_at_once(self, branches: _Branches, member: int, solved: Solved) -> None:
        if self._all_cases is not None:
            options = Options(self._menu, branches.plans.rows.item(member))
            shifts = branches.plans.choice(self._menu.moves, member).shifts
            with suppress(TooLargeError):
                solved.weights[member], moves = self._all_cases.lightest(options, shifts, branches.limits[member] or {})
                solved.options[member] = STAY
                solved.options[member, list(moves)] = list(moves.values())

    def _start_again(self) -> None:
        """Give each family that has split often one branch again, to be solved for all cases at once."""
        branches = self._branches
        often = self._family_splits[branches.families] > _MANY_SPLITS
        members = np.flatnonzero(often & ~branches.at_once)
        branches.at_once[members] = True
        members = members[np.lexsort((branches.bounds[members], branches.families[members]))]
        lightest = places(branches.families[members]) == 0
        branches.bounds[members[~lightest]] = math.inf
        branches.limits[members], branches.stages[members] = None, _WAITING

    def _lightest(self, live: Indices, cutoffs: Numbers) -> Indices:
        """The plans to judge now: each family's lightest, and more of them the longer that it takes."""
        branches = self._branches
        live = live[(branches.bounds[live] <= cutoffs[branches.entries[live]]) & ~self.given_up[branches.entries[live]]]
        if self._round == 1 or len(live) == 1:
            return live
        live = live[np.lexsort((-live, branches.bounds[live], branches.families[live]))]
        age = self._round - branches.born[live]
        return live[places(branches.families[live]) < np.minimum(1.5 ** np.minimum(age - 1, 20), _MOST_CHECKS)]

    def _judge(self, members: Indices) -> None:
        """Each plan becomes sure, gives way to that of a harder case, or has its branch split."""
        if not len(members):
            return
        branches, moves = self._branches, self._menu.moves
        splits: list[tuple[int, Mapping[int, Mask]]] = []
        if self._patterns or moves.forbidden:
            plans, fine = branches.plans[members], np.ones(len(members), bool)
            forbidden = self._checks.forbidden(plans)
            for place in range(len(members)) if self._patterns else np.flatnonzero(forbidden >= 0).tolist():
                choice = plans.choice(moves, place)
                patterns = self._patterns
                if forbidden[place] >= 0:
                    patterns = [Options(self._menu, plans.rows.item(place)).forbidden[forbidden[place]]]
                if pattern := next((pattern for pattern in patterns if pattern.matches(choice)), None):
                    fine[place] = False
                    splits.append(
                        (members[place], {p: mask(choice.shifts.get(p)) for p, mask in pattern.masks.items()})
                    )
            members = members[fine]
        refuted, cases = self._refuted(members) if self._checking and len(members) else (members[:0], None)
        if not self._checking:
            branches.stages[members] = _SURE
        if cases is None and not splits:
            return
        alone = np.eye(self._menu.price_list.width, dtype=bool)
        for member, options in zip(refuted.tolist(), branches.plans.options[refuted].tolist(), strict=True):
            splits.append((member, {p: alone[option] for p, option in enumerate(options) if option != STAY}))
        self._split(splits, refuted, cases)

    def _refuted(self, members: Indices) -> tuple[Indices, Cases | None]:
        """The branches whose plan fails in a case that is no harder than their own, and those cases."""
        branches = self._branches
        failing, cases = self._checks.failing(branches.plans[members])
        refuted = members[failing]
        if len(refuted):
            own = branches[refuted]
            solved = self._passes.solve(own.plans, cases, own.limits)
            weights = solved.weights + self._spent(own.plans)
            # Two cases that are equally hard could take turns for ever.
            harder = (weights > own.bounds) | ((weights == own.bounds) & (self._round - own.born <= 2))
            moving = refuted[harder]
            branches.bounds[moving], branches.plans.options[moving] = weights[harder], solved.options[harder]
            branches.cases[moving] = cases[np.flatnonzero(harder)]
            if self._tree is not None:
                self._tree.learn(own.entries, cases)
                # The tree's bounds take one case at a time. Where only many together rule sets out, it tries them all.
                np.add.at(self._splits, own.entries, not self._tree.direct)
            refuted, cases = refuted[~harder], cases[np.flatnonzero(~harder)]
        branches.stages[np.delete(members, failing)] = _SURE
        return refuted, cases if len(refuted) else None

    def _split(self, splits: list[tuple[int, Mapping[int, Mask]]], refuted: Indices, cases: Cases | None) -> None:
        """Replace branches by their parts outside the masks.

        The ``refuted`` keep the part inside too. It must add a move to work in its new case, so its bound rises.
        """
        branches, parents, limits = self._branches, [], []
        for member, masks in splits:
            inside = dict(branches.limits[member] or {})
            for position, mask in masks.items():
                current = inside.get(position)
                outside = ~mask if current is None else current & ~mask
                if current is None or outside.any():
                    parents.append(member)
                    limits.append({**inside, position: outside})
                inside[position] = mask if current is None else current & mask
            branches.limits[member] = inside
        split = np.array([member for member, _ in splits])
        np.add.at(self._splits, branches.entries[split], 1)
        np.add.at(self._family_splits, branches.families[split], 1)
        parts = branches[np.array(parents, np.intp)]
        parts.limits[:], parts.stages[:] = limits, _WAITING
        branches.bounds[split[: len(split) - len(refuted)]] = math.inf
        if cases is not None:
            branches.cases[refuted], branches.stages[refuted] = cases, _WAITING
        self._branches = _Branches.joined([branches, parts])
