"""The evaluation that plans are judged by: today and afterwards together, straight from the rules."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.clock import Clock
from tiltpoint.engine.circuit.joins import TooLargeError
from tiltpoint.engine.evaluate import joint
from tiltpoint.engine.evaluate.joint import Group, Joint
from tiltpoint.engine.evaluate.lookup import Lookup, lookup
from tiltpoint.engine.evaluate.methods import METHODS
from tiltpoint.model.alternatives import Alternative
from tiltpoint.model.attribute import Node
from tiltpoint.model.model import Model
from tiltpoint.model.rules import VAGUE
from tiltpoint.problem.case import Case
from tiltpoint.problem.check import Futures, Judge
from tiltpoint.problem.options import Choice
from tiltpoint.problem.question import Conditions

_CHANCES = METHODS["prob"]


class Motion(NamedTuple):
    """An aggregate's (today, afterwards) pairs of values that can occur."""

    node: Node
    pairs: Sequence[tuple[int, ...]]


class _Followed(NamedTuple):
    """What becomes of one plan."""

    after: list[int]
    """By node index, as looked up."""
    futures: Futures
    doubtful: Mapping[int, NDArray[np.uint8]] = {}
    """For each aggregate that a look-up leaves open: its values today and afterwards, by ways."""


class Checker(Judge):
    """Evaluates ``tops`` for ``start``, before and after plans."""

    def __init__(self, model: Model, tops: Sequence[Node], start: Alternative, clock: Clock) -> None:
        self.lookup: Lookup = lookup(model, *tops)
        super().__init__(model, start, self.lookup, [p for _, p in self.lookup.inputs] if start.vague else ())
        self._tops, self._clock = tops, clock
        self._today = self.lookup.one(start.values)
        self._known = VAGUE not in [self._today[top.index] for top in tops]
        self._unchanged = _Followed(self._today, Futures(self._today, self._today))
        self._latest: tuple[Choice, _Followed | None] | None = None

    def today(self, case: Case) -> Sequence[int]:
        """Every node's value in ``case``, before any plan."""
        return self._today if self._known else case.values(self.lookup)

    def possible(self, node: Node, choice: Choice) -> list[int] | None:
        """The values that an aggregate can have after ``choice``; ``None`` where too much is unknown to tell."""
        followed = self._followed(choice)
        if followed is None:
            return None
        if node.index in followed.doubtful:
            return sorted(set(followed.doubtful[node.index][1].tolist()))
        return [followed.after[node.index]]

    def motions(self, choice: Choice) -> list[Motion]:
        """The aggregates that ``choice`` can move, each after its arguments."""
        followed, today = self._followed(choice), self._today
        if followed is None:
            return []
        after, _, doubtful = followed
        found = []
        for node in self.lookup.aggregates:
            if node.index in doubtful:
                befores, afters = doubtful[node.index].tolist()
                if befores != afters:
                    found.append(Motion(node, sorted(set(zip(befores, afters, strict=True)))))
            elif today[node.index] != after[node.index]:
                found.append(Motion(node, [(today[node.index], after[node.index])]))
        return found

    def _futures(self, choice: Choice) -> Futures | None:
        followed = self._followed(choice)
        return None if followed is None else followed.futures

    def _refute(self, choice: Choice, conditions: Conditions) -> Case | None:
        from tiltpoint.engine.solver.refute import refute

        return refute(self.model, self.start, choice, conditions, self._clock)

    def _followed(self, choice: Choice) -> _Followed | None:
        """``None`` where too much is uncertain at once."""
        if not choice.moves and not choice.actions and self._known:
            return self._unchanged
        if self._latest is None or self._latest[0] != choice:
            try:
                self._latest = choice, self._follow(choice)
            except TooLargeError:
                self._latest = choice, None
        return self._latest[1]

    def _follow(self, choice: Choice) -> _Followed:
        start, tops = self.start, self._tops
        after = self.lookup.one(choice.applied(start.values))
        if self._known and VAGUE not in [after[top.index] for top in tops]:
            return _Followed(after, Futures(self._today, after))
        inputs = {}
        for position in self._unknown:
            index, weights = self.model.inputs[position].index, start.vague[position]
            possible, whole = start.possible(position), sum(weights)
            values = np.array([[possible, [choice.end(position, value) for value in possible]]], np.uint8)
            chances = np.array([weights[value] / whole for value in possible])
            inputs[index] = Group([index], values, chances, np.zeros(len(possible), np.intp))
        known = np.frombuffer(bytearray(self._today + after), np.uint8).reshape(2, -1, 1).swapaxes(0, 1)
        passing = Joint(self.model, known, inputs, _CHANCES.arithmetic, _CHANCES.table, joint.MAX_GROUP_CELLS)
        doubtful = {node.index: group.values[-1].copy() for node, group in passing.follow(tops, examples=True)}
        ways = passing.together(tops)
        columns = {top.index: passing.column(ways, top.index) for top in tops}
        befores, afters = ({index: column[world] for index, column in columns.items()} for world in (0, 1))
        return _Followed(after, Futures(befores, afters, ways.weights, partial(self._case, passing, ways)), doubtful)

    def _case(self, passing: Joint, ways: Group, way: int) -> Case:
        values = passing.example(ways, way)
        inputs = Case.extreme(self.model, self.start, high=False).inputs
        for position in self._unknown:
            inputs[position] = int(values[self.model.inputs[position].index, 0])
        rules = {}
        for node in self.lookup.aggregates:
            if node.rules is not None and not node.rules.crisp:
                rows = np.ravel_multi_index(tuple(values[list(node.arguments)]), node.rules.shape).tolist()
                rules.update({(node.index, row): int(values[node.index, world]) for world, row in enumerate(rows)})
        return Case(self.model, inputs, rules, False)
