"""A branch's lightest plan in all its cases at once, for monotone trees, where going case by case is slow.

What a plan guarantees of an attribute is, for each value, the least that it has afterwards in the cases where it has
that value or more today. In a tree, the arguments' guarantees are independent and decide their aggregate's. So it is
enough to keep the lightest way to each guarantee, from the inputs up.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from tiltpoint.base.clock import Clock
from tiltpoint.engine.circuit.joins import Indices, TooLargeError
from tiltpoint.engine.evaluate.weigh import used_twice
from tiltpoint.engine.search.batches import distinct
from tiltpoint.engine.search.checks import monotone_inputs
from tiltpoint.model.attribute import Node
from tiltpoint.problem.moves import Mask, Shift
from tiltpoint.problem.options import Options
from tiltpoint.problem.price_list import STAY
from tiltpoint.problem.question import Question
from tiltpoint.problem.weighing import Numbers

MAX_CELLS = 30_000_000
"""Combinations of the arguments' guarantees, times the rules that may fire today."""


class _Guarantees(NamedTuple):
    """Values go by their place in the wanted direction."""

    today: Indices
    """Those that are possible, or lie between."""
    least: Indices
    """Guarantees by ``today``."""
    weights: Numbers
    made: Indices
    """For each guarantee: its option, or its place among the combinations of the arguments' guarantees."""


def fits_all_cases(question: Question) -> bool:
    model, kept = question.model, question.kept
    below = [model.position[node.index] for node in model.inputs_of(*kept)]
    plain = question.moves.max_changes is None and question.monotone and not used_twice(model.cone(*kept))
    return plain and bool(monotone_inputs(model, kept)[below].all())


class AllCases:
    def __init__(self, question: Question, clock: Clock) -> None:
        self._question, self._clock, model = question, clock, question.model
        self._cone, way = model.cone(*question.kept), -1 if question.target.downward else 1
        self._order = {node.index: np.array(node.scale.worst_first[::way]) for node in self._cone}
        self._places = {index: order.argsort() for index, order in self._order.items()}
        self._tables = {}
        for node in self._cone:
            if node.rules is not None:
                results = node.rules.results.reshape(node.rules.shape)[np.ix_(*map(self._order.get, node.arguments))]
                self._tables[node.index] = self._places[node.index][results].astype(np.uint8)
        read = {argument for node in self._cone for argument in node.arguments}
        self._tops = [node.index for node in question.kept if node.index not in read]

    def lightest(
        self, options: Options, shifts: Mapping[int, Shift], limits: Mapping[int, Mask]
    ) -> tuple[float, dict[int, int]]:
        """The weight of the direct moves, and their options. Raises ``TooLargeError`` where tables are too large."""
        question, model = self._question, self._question.model
        rows = {p: np.where(limits.get(p, True), options.row(p, shifts.get(p)), math.inf) for p in question.positions}
        found: dict[int, _Guarantees] = {}
        for node in self._cone:
            self._clock.left()
            if node.rules is None:
                position = model.position[node.index]
                own = self._of_input(node, options, rows[position], shifts.get(position))
            else:
                own = self._of_aggregate(node, [found[argument] for argument in node.arguments])
            if node in question.conditions:
                order = self._order[node.index]
                fine = question.conditions[node][order[own.today], order[own.least]].all(axis=1)
                own = own._replace(weights=np.where(fine, own.weights, math.inf))
            found[node.index] = own = _worth_keeping(own)
            if not len(own.weights):
                return math.inf, {}
        extra = [model.position[node.index] for node in question.extra]
        moves = {position: int(rows[position].argmin()) for position in extra}
        weight = sum(rows[position].min() for position in extra) + sum(found[top].weights[0] for top in self._tops)
        chosen = dict.fromkeys(self._tops, 0)
        for node in reversed(self._cone):
            made = found[node.index].made.item(chosen[node.index])
            if node.rules is None:
                moves[model.position[node.index]] = made
            else:
                parts = np.unravel_index(made, [len(found[argument].weights) for argument in node.arguments])
                chosen.update(zip(node.arguments, map(int, parts), strict=True))
        return weight, {position: option for position, option in moves.items() if option != len(rows[position]) + STAY}

    def _of_input(self, node: Node, options: Options, weights: Numbers, shift: Shift | None) -> _Guarantees:
        places, offered = self._places[node.index], np.flatnonzero(weights < math.inf)
        starts = np.sort(places[options.shifted(self._question.model.position[node.index], None)])
        today = np.arange(starts[0], starts[-1] + 1)
        values = self._order[node.index][starts[np.searchsorted(starts, today)]]
        ends = options.price_list.ends[offered][:, values if shift is None else np.array(shift)[values]]
        return _Guarantees(today, places[ends], weights[offered], offered)

    def _of_aggregate(self, node: Node, arguments: list[_Guarantees]) -> _Guarantees:
        table = self._tables[node.index]
        if math.prod(argument.least.size for argument in arguments) > MAX_CELLS:
            raise TooLargeError
        before, after, weights = table, table, np.zeros(1)
        for axis, argument in enumerate(arguments):
            before, after = before.take(argument.today, axis), after.take(argument.least, 2 * axis)
            weights = np.add.outer(weights, argument.weights).ravel()
        axes = range(2 * len(arguments))
        order = before.ravel().argsort()
        after = after.transpose(*axes[1::2], *axes[::2]).reshape(before.size, -1)[order]
        ranked = before.ravel()[order]
        today = np.arange(ranked[0], ranked.item(-1) + 1)
        least = np.array([after[begin:].min(axis=0) for begin in np.searchsorted(ranked, today)])
        return _Guarantees(today, least.T, weights, np.arange(len(weights)))


def _worth_keeping(own: _Guarantees) -> _Guarantees:
    """Lightest first, without those that an earlier one matches or beats for every value."""
    order = np.argsort(own.weights, kind="stable")[: np.count_nonzero(own.weights < math.inf)]
    if len(order) > 64:
        order = order[np.sort(np.unique(distinct(own.least[order])[0], return_index=True)[1])]
    least = own.least[order]
    order = order[~np.tril((least >= least[:, None]).all(axis=2), -1).any(axis=1)]
    return _Guarantees(own.today, own.least[order], own.weights[order], own.made[order])
