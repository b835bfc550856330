"""Checking many plans at once, each in every case of its row, straight from the rules.

Where the unknown inputs act monotonely, the worst and the best case enclose all others, and often decide. Otherwise
all plans go through the pass under uncertainty together. Where a row has too many cases for that, or a rule has
several results, it has a ``Checker`` of its own.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tiltpoint.base.clock import Clock
from tiltpoint.engine.check import Checker
from tiltpoint.engine.circuit.joins import Indices, TooLargeError
from tiltpoint.engine.circuit.passes import SUM_PRODUCT, Arithmetic
from tiltpoint.engine.evaluate import joint
from tiltpoint.engine.evaluate.joint import Group, Joint
from tiltpoint.engine.evaluate.lookup import lookup
from tiltpoint.engine.search.batches import Cases, Plans, places
from tiltpoint.model.attribute import Node
from tiltpoint.model.model import Model
from tiltpoint.model.rules import VAGUE
from tiltpoint.problem.case import Case
from tiltpoint.problem.check import meets
from tiltpoint.problem.menu import Menu, Values
from tiltpoint.problem.moves import Mask
from tiltpoint.problem.options import Choice
from tiltpoint.problem.question import Question
from tiltpoint.problem.weighing import Numbers

MAX_CASES = 2.0**52
"""The most cases of one row that a float can number."""
_MAX_PLUS = Arithmetic(np.maximum, np.add, 0)
_TOGETHER = 2048
_FEW = 8
"""So few cases are quicker to look up one by one."""


class _Ways(NamedTuple):
    """Each way that the attributes in the conditions can turn out under some plans, plan by plan."""

    plans: Indices
    today: Values
    after: Values
    weights: Numbers


class Checks:
    """For the rows of a menu. ``first`` is the first row's checker, if it has one already."""

    def __init__(self, question: Question, menu: Menu, clock: Clock, first: Checker | None = None) -> None:
        self.question, self.menu, self.clock = question, menu, clock
        self._lookup = lookup(question.model, *question.kept)
        self.crisp = self._lookup.crisp
        self.certain = self.crisp and not menu.unknowns
        """Whether every row has only one case."""
        self._checkers: dict[int, Checker] = {} if first is None else {0: first}

    def checker(self, row: int) -> Checker:
        if row not in self._checkers:
            self._checkers[row] = Checker(
                self.question.model, self.question.kept, self.menu.alternatives[row], self.clock
            )
        return self._checkers[row]

    @cached_property
    def sizes(self) -> Numbers:
        """How many cases each row has; infinite where interval rules add to them."""
        with np.errstate(over="ignore"):
            sizes: Numbers = self.menu.counts.astype(float).take(self.menu.kinds).prod(axis=0)
        return sizes if self.crisp else sizes * np.inf

    @cached_property
    def monotone(self) -> Mask:
        """For each row: whether no better value of an unknown input makes an attribute in the conditions worse."""
        model, kept, menu = self.question.model, self.question.kept, self.menu
        rising = monotone_inputs(model, kept)
        fine: Mask = (rising[menu.starts.positions] | (menu.counts == 1)).take(menu.kinds).all(axis=0)
        return fine & self.crisp

    def kept(self, inputs: Values) -> Values:
        """The attributes in the conditions by cases, for inputs by cases."""
        if inputs.shape[1] > _FEW:
            return self._lookup.many(inputs, self.question.kept)
        values = [self._lookup.one(case) for case in inputs.T.tolist()]
        return np.array([[each[node.index] for each in values] for node in self.question.kept], np.uint8)

    def met(self, today: Values, after: Values) -> Mask:
        indices = [node.index for node in self.question.kept]
        met: Mask = meets(self.question.conditions, *(dict(zip(indices, side, strict=True)) for side in (today, after)))
        return met

    def cases(self, inputs: Values, *, high: bool = False) -> Cases:
        """For inputs by cases. Interval rules give their worst result or, if ``high``, their best."""
        if self.crisp:
            return Cases(np.ascontiguousarray(inputs.T), self.kept(inputs).T, np.empty(inputs.shape[1], object))
        return self._settled([Case(self.question.model, case, {}, high) for case in inputs.T.tolist()])

    def unluckiest(self, rows: Indices) -> Cases:
        high = self.question.target.downward
        return self.cases(self.menu.extreme(rows, high=high), high=high)

    def _settled(self, cases: Sequence[Case]) -> Cases:
        values = [case.values(self._lookup) for case in cases]
        today = np.array([[each[node.index] for node in self.question.kept] for each in values], np.uint8)
        inputs = np.minimum([case.inputs for case in cases], self.menu.price_list.last).astype(np.uint8)
        return Cases(inputs, today, np.array(cases, object))

    def forbidden(self, plans: Plans) -> Indices:
        """For each plan, the first forbidden combination that it may end in, or -1."""
        menu, found = self.menu, np.full(len(plans), -1)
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
        question, menu = self.question, self.menu
        fails, left = np.zeros(len(plans), bool), np.ones(len(plans), bool)
        found = self.unluckiest(plans.rows)
        if self.crisp:
            after = self.kept(menu.applied(found.inputs.T, plans.actions, plans.options))
            fails = ~self.met(found.today.T, after)
            left = ~fails & (self.sizes[plans.rows] > 1) if menu.unknowns else ~left
            if (enclosed := np.flatnonzero(left & self.monotone[plans.rows])).size:
                today, then = self._extreme(plans[enclosed], high=not question.target.downward)
                left[enclosed] = ~self._met_between((found.today.T[:, enclosed], today), (after[:, enclosed], then))
        for ways in self._followed(plans, left, _MAX_PLUS):
            numbers, bad = np.full(len(plans), -1.0), ~self.met(ways.today, ways.after)
            np.maximum.at(numbers, ways.plans[bad], ways.weights[bad])
            if (members := np.flatnonzero(numbers >= 0)).size:
                fails[members], found[members] = True, self._numbered(plans.rows[members], numbers[members])
        for member in self._left_over(left):
            checker, choice = self.checker(plans.rows.item(member)), plans.choice(menu.moves, member)
            if (case := checker.failing(choice, question.conditions, downward=question.target.downward)) is not None:
                fails[member], found[np.array([member])] = True, self._settled([case])
        members = np.flatnonzero(fails)
        return members, found[members]

    def doomed(self, rows: Indices) -> Mask:
        """The rows that may have an outcome today from which none is accepted: no class is above the best."""
        dead_ends = ~self.question.conditions[self.question.goal].any(axis=1)
        if not dead_ends.any():
            return np.zeros(len(rows), bool)
        return np.asarray(self.outcomes(Plans.idle(self.menu, rows))[0][:, dead_ends].any(axis=1))

    def chances(self, plans: Plans) -> Numbers:
        """The probability that each plan meets the conditions; 0 where too much is unknown to tell."""
        chances, every = np.zeros(len(plans)), np.ones(len(plans), bool)
        for ways in self._followed(plans, every, SUM_PRODUCT):
            np.add.at(chances, ways.plans, self.met(ways.today, ways.after) * ways.weights)
        for member in self._left_over(every):
            checker, choice = self.checker(plans.rows.item(member)), plans.choice(self.menu.moves, member)
            chances[member] = checker.chance(choice, self.question.conditions) or 0
        return chances.round(12)

    def outcomes(self, plans: Plans) -> tuple[Mask, Mask]:
        """Plans by the goal's values: those that are possible today and afterwards; none where too much is unknown."""
        goal, each = self.question.goal, np.arange(len(plans))
        possible, ranks = np.zeros((2, len(plans), len(goal.scale)), bool), np.array(goal.scale.ranks)
        left = ~self.monotone[plans.rows]
        ends = zip(possible, *(self._extreme(plans, high=high) for high in (False, True)), strict=True)
        for own, low, high in ends if self.crisp else ():
            own[each, low[0]] = own[each, high[0]] = True
            left |= ranks[high[0]] - ranks[low[0]] > 1
        for ways in self._followed(plans, left, SUM_PRODUCT):
            possible[0, ways.plans, ways.today[0]] = possible[1, ways.plans, ways.after[0]] = True
        for member in self._left_over(left):
            checker, choice = self.checker(plans.rows.item(member)), plans.choice(self.menu.moves, member)
            for own, made in zip(possible, (Choice(), choice), strict=True):
                own[member] = np.isin(np.arange(len(ranks)), checker.possible(goal, made) or [])
        return possible[0], possible[1]

    def _after(self, plans: Plans, *, high: bool) -> Values:
        return self.menu.applied(self.menu.extreme(plans.rows, high=high), plans.actions, plans.options)

    def _extreme(self, plans: Plans, *, high: bool) -> tuple[Values, Values]:
        return self.kept(self.menu.extreme(plans.rows, high=high)), self.kept(self._after(plans, high=high))

    def _met_between(self, today: tuple[Values, Values], after: tuple[Values, Values]) -> Mask:
        """Whether the conditions accept every step from between the ends of ``today`` to between those of ``after``."""
        met = np.ones(today[0].shape[1], bool)
        for at, accepts in enumerate(self.question.conditions.values()):
            refused = np.pad((~accepts).cumsum(axis=0).cumsum(axis=1), (1, 0))
            (a, b), (c, d) = ((np.minimum(x[at], y[at]), np.maximum(x[at], y[at]) + 1) for x, y in (today, after))
            met &= refused[b, d] - refused[a, d] - refused[b, c] + refused[a, c] == 0
        return met

    def _left_over(self, left: Mask) -> Iterator[int]:
        for member in np.flatnonzero(left).tolist():
            self.clock.left()
            yield member

    def _followed(self, plans: Plans, left: Mask, arithmetic: Arithmetic) -> Iterator[_Ways]:
        """The ways of the plans that are ``left``, a part at a time. Only those with too many are left afterwards."""
        members = np.flatnonzero(left & (self.sizes[plans.rows] <= MAX_CASES)) if left.any() else plans.rows[:0]
        waiting = [members[begin : begin + _TOGETHER] for begin in range(0, len(members), _TOGETHER)]
        while waiting:
            self.clock.left()
            members = waiting.pop()
            try:
                ways = self._ways(plans[members], arithmetic)
            except TooLargeError:
                waiting += np.array_split(members, 2) if len(members) > 1 else []
                continue
            left[members] = False
            yield ways._replace(plans=members[ways.plans])

    def _ways(self, plans: Plans, arithmetic: Arithmetic) -> _Ways:
        """A way weighs its chance or, in max and plus, the highest number of a case that leads to it."""
        model, menu, kept = self.question.model, self.menu, self.question.kept
        kinds, lowest = menu.kinds.take(plans.rows, 1), menu.extreme(plans.rows, high=False)
        counts, shifts = menu.counts.take(kinds), menu.shifts(plans.actions)
        worlds = np.stack([lowest, menu.applied(lowest, plans.actions, plans.options)], axis=1)
        known, inputs, strides = np.zeros((len(model.nodes), 2, len(plans)), np.uint8), {}, _strides(counts)
        for index, position in self._lookup.inputs:
            known[index] = worlds[position]
            if counts[position].max() > 1:
                owners = np.arange(len(plans)).repeat(counts[position])
                kind, place = kinds[position, owners], places(owners)
                starts = menu.worst_first[kind, place]
                here = shifts.at(position, owners).applied(starts, menu.price_list.last[position])
                values = np.array([[starts, menu.price_list.ends[plans.options[owners, position], here]]], np.uint8)
                if arithmetic is _MAX_PLUS:
                    weights = self._digits(place, menu.counts[kind]) * strides[position, owners]
                else:
                    weights = menu.starts.chances[kind, starts]
                known[index], inputs[index] = VAGUE, Group([index], values, weights, owners)
        flat = known.reshape(len(known), -1)
        for index, column in self._lookup.amended({}, {index: flat[index] for index, _ in self._lookup.inputs}).items():
            flat[index] = column
        passing = Joint(model, known, inputs, arithmetic, lambda rules: rules.weights, joint.MAX_GROUP_CELLS)
        # A group that proved certain would be dropped, and with it the digits of its inputs.
        deque(passing.follow(kept, capped=True, together=True), 0)
        ways = passing.together(kept)
        today, after = np.stack([passing.column(ways, node.index) for node in kept], axis=1)
        return _Ways(ways.rows, today, after, ways.weights)

    def _digits(self, places: Indices, counts: Indices) -> Indices:
        """Between a value's place from the worst and its digit in a case's number. Bad luck has high numbers."""
        return places if self.question.target.downward else counts - 1 - places

    def _numbered(self, rows: Indices, numbers: Numbers) -> Cases:
        kinds = self.menu.kinds.take(rows, 1)
        counts = self.menu.counts.take(kinds)
        digits = numbers.astype(np.intp) // _strides(counts).astype(np.intp) % counts
        return self.cases(self.menu.worst_first[kinds, self._digits(digits, counts)])


def _strides(counts: Indices) -> Numbers:
    strides: Numbers = counts.cumprod(axis=0, dtype=float) / counts
    return strides


def monotone_inputs(model: Model, tops: tuple[Node, ...]) -> Mask:
    """For each input: whether, along every path up to ``tops``, a better value never gives a worse one."""
    return model.memo(("monotone", tops), lambda: _monotone(model, tops))


def _monotone(model: Model, tops: Sequence[Node]) -> Mask:
    uneven = set()
    for node in reversed(model.cone(*tops)):
        if node.rules is None:
            continue
        ranks = np.take(node.scale.ranks, node.rules.results, mode="clip").reshape(node.rules.shape)
        for axis, argument in enumerate(node.arguments):
            scale = model.nodes[argument].scale
            falls = (np.diff(ranks.take(scale.worst_first, axis), axis=axis) < 0).any()
            if falls or node.index in uneven or not (scale.ordered and node.scale.ordered and node.rules.crisp):
                uneven.add(argument)
    return np.array([node.index not in uneven for node in model.inputs])
