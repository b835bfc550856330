"""Checking many plans at once, each in every case of its row, straight from the rules.

Where the unknown inputs act monotonely, the worst and the best case enclose all others, and often decide. Otherwise
the cases are listed; and where they are too many, or a rule has several results, the row has a ``Checker``.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tiltpoint.base.clock import Clock
from tiltpoint.engine.check import Checker
from tiltpoint.engine.circuit.joins import Indices, spread
from tiltpoint.engine.evaluate.lookup import lookup
from tiltpoint.engine.search.batches import Cases, Plans, places
from tiltpoint.model.attribute import Node
from tiltpoint.model.model import Model
from tiltpoint.problem.case import Case
from tiltpoint.problem.check import meets
from tiltpoint.problem.menu import Menu, Values
from tiltpoint.problem.moves import Mask
from tiltpoint.problem.question import Question
from tiltpoint.problem.weighing import Numbers

MAX_LISTED = 20_000
"""The most cases of one row that are listed."""
_LISTED_AT_ONCE = 50_000


class _Listed(NamedTuple):
    """All the cases of some ``plans``, each plan's from its least favourable one on."""

    plans: Indices
    begins: Indices
    before: Values
    after: Values
    chances: Numbers


class Checks:
    """``first`` is the first row's checker, if it has one already."""

    def __init__(self, question: Question, menu: Menu, clock: Clock, first: Checker | None = None) -> None:
        self._question, self._menu, self._clock = question, menu, clock
        self._lookup = lookup(question.model, *question.kept)
        self.certain = self._lookup.crisp and not menu.unknowns
        """Whether every row has only one case."""
        self._checkers: dict[int, Checker] = {} if first is None else {0: first}

    def checker(self, row: int) -> Checker:
        if row not in self._checkers:
            self._checkers[row] = Checker(
                self._question.model, self._question.kept, self._menu.alternatives[row], self._clock
            )
        return self._checkers[row]

    @cached_property
    def sizes(self) -> Numbers:
        """How many cases each row has; infinite where interval rules add to them."""
        sizes: Numbers = np.exp2(np.minimum(np.log2(self._menu.counts).take(self._menu.kinds).sum(axis=0), 60)).round()
        return sizes if self._lookup.crisp else sizes * np.inf

    @cached_property
    def monotone(self) -> Mask:
        """For each row: whether no better value of an unknown input makes an attribute in the conditions worse."""
        model, kept, menu = self._question.model, self._question.kept, self._menu
        rising = model.memo(("monotone", kept), lambda: _monotone(model, kept))
        fine: Mask = (rising[menu.starts.positions] | (menu.counts == 1)).take(menu.kinds).all(axis=0)
        return fine & self._lookup.crisp

    def kept(self, inputs: Values) -> Values:
        """The attributes in the conditions by cases, for inputs by cases."""
        if inputs.shape[1] > 8:
            return self._lookup.many(inputs, self._question.kept)
        values = [self._lookup.one(case) for case in inputs.T.tolist()]
        return np.array([[each[node.index] for each in values] for node in self._question.kept], np.uint8)

    def met(self, today: Values, after: Values) -> Mask:
        indices = [node.index for node in self._question.kept]
        met: Mask = meets(
            self._question.conditions, *(dict(zip(indices, side, strict=True)) for side in (today, after))
        )
        return met

    def cases(self, inputs: Values, *, high: bool = False) -> Cases:
        """For inputs by cases. Interval rules give their worst result or, if ``high``, their best."""
        if self._lookup.crisp:
            return Cases(np.ascontiguousarray(inputs.T), self.kept(inputs).T, np.empty(inputs.shape[1], object))
        return self._settled([Case(self._question.model, case, {}, high) for case in inputs.T.tolist()])

    def unluckiest(self, rows: Indices) -> Cases:
        high = self._question.target.downward
        return self.cases(self._menu.extreme(rows, high=high), high=high)

    def _settled(self, cases: Sequence[Case]) -> Cases:
        values = [case.values(self._lookup) for case in cases]
        today = np.array([[each[node.index] for node in self._question.kept] for each in values], np.uint8)
        inputs = np.minimum([case.inputs for case in cases], self._menu.price_list.last).astype(np.uint8)
        return Cases(inputs, today, np.array(cases, object))

    def forbidden(self, plans: Plans) -> Indices:
        """For each plan, the first forbidden combination that it may end in, or -1."""
        menu, found = self._menu, np.full(len(plans), -1)
        if menu.moves.forbidden:
            shifts = menu.shifts(plans.actions)
            for number, combination in reversed(list(enumerate(menu.moves.forbidden))):
                hit = np.ones(len(plans), bool)
                for position, values in combination.items():
                    ends = menu.ends(shifts.at(position), np.full(len(plans), position), plans.options[:, position])
                    possible = menu.starts.chances[menu.kinds[position, plans.rows]] > 0
                    hit &= (values.take(ends, mode="clip") & possible).any(axis=1)
                found[hit] = number
        return found

    def failing(self, plans: Plans) -> tuple[Indices, Cases]:
        """The plans that break a condition in some case, and for each the least favourable such case found."""
        question, menu = self._question, self._menu
        fails, left = np.zeros(len(plans), bool), np.ones(len(plans), bool)
        found = self.unluckiest(plans.rows)
        if self._lookup.crisp:
            after = self.kept(menu.applied(found.inputs.T, plans.actions, plans.options))
            fails = ~self.met(found.today.T, after)
            left = ~fails & (self.sizes[plans.rows] > 1) if menu.unknowns else ~left
            if (enclosed := np.flatnonzero(left & self.monotone[plans.rows])).size:
                today, then = self._extreme(plans[enclosed], high=not question.target.downward)
                left[enclosed] = ~self._met_between((found.today.T[:, enclosed], today), (after[:, enclosed], then))
        for listed in self._listed(plans, left):
            today = self.kept(listed.before)
            bad = np.flatnonzero(~self.met(today, self.kept(listed.after)))
            owners = np.searchsorted(listed.begins, bad, "right") - 1
            first = places(owners) == 0
            members, bad = listed.plans[owners[first]], bad[first]
            fails[members], found.inputs[members], found.today[members] = True, listed.before.T[bad], today.T[bad]
        for member in self._unlisted(plans, left):
            checker, choice = self.checker(plans.rows.item(member)), plans.choice(menu.moves, member)
            if (case := checker.failing(choice, question.conditions, downward=question.target.downward)) is not None:
                fails[member], found[np.array([member])] = True, self._settled([case])
        members = np.flatnonzero(fails)
        return members, found[members]

    def chances(self, plans: Plans) -> Numbers:
        """The probability that each plan meets the conditions; 0 where too much is unknown to tell."""
        chances, every = np.zeros(len(plans)), np.ones(len(plans), bool)
        for listed in self._listed(plans, every, weighted=True):
            met = self.met(self.kept(listed.before), self.kept(listed.after))
            chances[listed.plans] = np.add.reduceat(met * listed.chances, listed.begins)
        for member in self._unlisted(plans, every):
            checker, choice = self.checker(plans.rows.item(member)), plans.choice(self._menu.moves, member)
            chances[member] = checker.chance(choice, self._question.conditions) or 0
        return chances.round(12)

    def outcomes(self, plans: Plans) -> Mask:
        """Plans by values of the goal: those that are possible afterwards; none where too much is unknown to tell."""
        goal, each = self._question.goal, np.arange(len(plans))
        possible, ranks = np.zeros((len(plans), len(goal.scale)), bool), np.array(goal.scale.ranks)
        low, high = (self.kept(self._after(plans, high=high))[0] for high in (False, True))
        possible[each, low] = possible[each, high] = True
        left = (self.sizes[plans.rows] > 1) & ~(self.monotone[plans.rows] & (ranks[high] - ranks[low] <= 1))
        for listed in self._listed(plans, left):
            possible[
                listed.plans.repeat(np.diff(listed.begins, append=listed.after.shape[1])), self.kept(listed.after)[0]
            ] = True
        for member in self._unlisted(plans, left):
            values = self.checker(plans.rows.item(member)).possible(goal, plans.choice(self._menu.moves, member))
            possible[member] = np.isin(np.arange(len(ranks)), values or [])
        return possible

    def _after(self, plans: Plans, *, high: bool) -> Values:
        return self._menu.applied(self._menu.extreme(plans.rows, high=high), plans.actions, plans.options)

    def _extreme(self, plans: Plans, *, high: bool) -> tuple[Values, Values]:
        return self.kept(self._menu.extreme(plans.rows, high=high)), self.kept(self._after(plans, high=high))

    def _met_between(self, today: tuple[Values, Values], after: tuple[Values, Values]) -> Mask:
        """Whether the conditions accept every step from between the ends of ``today`` to between those of ``after``."""
        met = np.ones(today[0].shape[1], bool)
        for at, accepts in enumerate(self._question.conditions.values()):
            refused = np.pad((~accepts).cumsum(axis=0).cumsum(axis=1), (1, 0))
            (a, b), (c, d) = ((np.minimum(x[at], y[at]), np.maximum(x[at], y[at]) + 1) for x, y in (today, after))
            met &= refused[b, d] - refused[a, d] - refused[b, c] + refused[a, c] == 0
        return met

    def _unlisted(self, plans: Plans, wanted: Mask) -> Iterator[int]:
        for member in np.flatnonzero(wanted & (self.sizes[plans.rows] > MAX_LISTED)).tolist() if wanted.any() else ():
            self._clock.left()
            yield member

    def _listed(self, plans: Plans, wanted: Mask, *, weighted: bool = False) -> Iterator[_Listed]:
        if not wanted.any():
            return
        members = np.flatnonzero(wanted & (self.sizes[plans.rows] <= MAX_LISTED))
        blocks = self.sizes[plans.rows[members]].cumsum() // _LISTED_AT_ONCE
        for block in np.split(members, np.flatnonzero(np.diff(blocks)) + 1) if len(members) else ():
            self._clock.left()
            yield _Listed(block, *self._every_case(plans[block], weighted))

    def _every_case(self, plans: Plans, weighted: bool) -> tuple[Indices, Values, Values, Numbers]:
        menu, sizes = self._menu, self.sizes[plans.rows].astype(np.intp)
        begins, kinds = sizes.cumsum() - sizes, menu.kinds.take(plans.rows, 1)
        lowest = menu.extreme(plans.rows, high=False)
        before, after = (side.repeat(sizes, 1) for side in (lowest, menu.applied(lowest, plans.actions, plans.options)))
        chances = np.ones(sizes.sum() * weighted)
        owners, positions = (menu.counts.take(kinds) > 1).T.nonzero()
        kind = kinds[positions, owners]
        ends = menu.ends(menu.shifts(plans.actions).at(positions, owners), positions, plans.options[owners, positions])
        # An unknown input's values come in runs, as the digits of a counter do.
        counts, slot = menu.counts[kind], places(owners)
        rounds, so_far = np.ones(len(kind), np.intp), np.ones(len(plans), np.intp)
        for place in range(slot.max(initial=-1) + 1):
            own = np.flatnonzero(slot == place)
            so_far[owners[own]] *= counts[own]
            rounds[own] = so_far[owners[own]]
        cell = np.arange(len(kind)).repeat(rounds)
        digits = spread(rounds * 0, rounds) % counts[cell]
        values = menu.worst_first[kind[cell], counts[cell] - 1 - digits if self._question.target.downward else digits]
        runs, cases = (sizes[owners] // rounds)[cell], spread(begins[owners], sizes[owners])
        flat = cases + (positions * before.shape[1]).repeat(sizes[owners])
        before.ravel()[flat], after.ravel()[flat] = values.repeat(runs), ends[cell, values].repeat(runs)
        if weighted:
            np.multiply.at(chances, cases, menu.starts.chances[kind[cell], values].repeat(runs))
        return begins, before, after, chances


def _monotone(model: Model, tops: Sequence[Node]) -> Mask:
    """For each input: whether, along every path up to ``tops``, a better value never gives a worse one."""
    uneven = set()
    for node in reversed(model.cone(*tops)):
        if node.rules is None:
            continue
        ranks = np.take(node.scale.ranks, node.rules.results, mode="clip").reshape(node.rules.shape)
        for axis, argument in enumerate(node.arguments):
            scale = model.nodes[argument].scale
            falls = (np.diff(ranks.take(scale.worst_first, axis), axis=axis) < 0).any()
            if falls or node.index in uneven or not (scale.ordered and node.scale.ordered):
                uneven.add(argument)
    return np.array([node.index not in uneven for node in model.inputs])
