"""The plan checker. Whichever engine proposes a plan, it is evaluated here, in every case, before anyone sees it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tiltpoint.base.clock import Clock
from tiltpoint.engine.case import Case
from tiltpoint.engine.circuit.joins import TooLargeError
from tiltpoint.engine.evaluate.joint import Joint, Spread
from tiltpoint.engine.evaluate.lookup import Lookup, lookup
from tiltpoint.model.alternatives import Alternative
from tiltpoint.model.attribute import Node
from tiltpoint.model.model import Model
from tiltpoint.model.rules import VAGUE
from tiltpoint.problem.moves import Mask
from tiltpoint.problem.options import Choice
from tiltpoint.problem.question import Conditions


class Motion(NamedTuple):
    """An aggregate's (today, afterwards) pairs of values that can occur."""

    node: Node
    pairs: Sequence[tuple[int, ...]]


class Checker:
    """Evaluates ``tops`` for ``start``, before and after plans."""

    def __init__(self, model: Model, tops: Sequence[Node], start: Alternative, clock: Clock) -> None:
        self.model, self._tops, self._start, self._clock = model, tops, start, clock
        self.lookup: Lookup = lookup(model, *tops)
        self._today = self.lookup.one(start.values)
        self._known = VAGUE not in [self._today[top.index] for top in tops]
        self.cases: list[Case] = []
        """The cases in which some plan has failed. They are the likeliest to fail the next."""
        self._latest: tuple[Choice, list[int] | Joint | None] | None = None

    def failing(self, choice: Choice, conditions: Conditions, *, downward: bool = False) -> Case | None:
        """A case in which ``choice`` breaks one of the ``conditions``; ``None`` proves that there is none."""
        for case in reversed(self.cases):
            if not self._holds(case, choice, conditions):
                return case
        evaluated = self._evaluate(choice)
        if isinstance(evaluated, list):
            fine = _meets(conditions, self._today, evaluated)
            return None if fine else Case.extreme(self.model, self._start, high=False)
        if evaluated is None:
            from tiltpoint.engine.solver.refute import refute

            found = refute(self.model, self._start, choice, conditions, self._clock)
        else:
            failures = np.flatnonzero(~_met(conditions, evaluated))
            found = self._example(evaluated, int(failures[0])) if len(failures) else None
        if found is not None:
            self._harden(found, choice, conditions, downward)
            self.cases.append(found)
        return found

    def _harden(self, case: Case, choice: Choice, conditions: Conditions, downward: bool) -> None:
        """Push each unknown input against the wanted direction while the plan still fails, so that more plans do."""
        for _, position in self.lookup.inputs:
            if position not in self._start.vague:
                continue
            ranks, held = self.model.inputs[position].scale.ranks, case.inputs[position]
            for value in sorted(self._start.possible(position), key=ranks.__getitem__, reverse=downward):
                case.inputs[position] = value
                if value == held or not self._holds(case, choice, conditions):
                    break

    def _holds(self, case: Case, choice: Choice, conditions: Conditions) -> bool:
        return _meets(conditions, case.values(self.lookup), case.values(self.lookup, choice))

    def chance(self, choice: Choice, conditions: Conditions) -> float | None:
        """The probability that ``choice`` meets the ``conditions``; ``None`` where too much is unknown to tell."""
        evaluated = self._evaluate(choice)
        if isinstance(evaluated, list):
            return float(_meets(conditions, self._today, evaluated))
        return None if evaluated is None else float(evaluated.weights[_met(conditions, evaluated)].sum())

    def possible(self, node: Node, choice: Choice) -> list[int] | None:
        """The values that ``node`` can have after ``choice``; ``None`` where too much is unknown to tell."""
        evaluated = self._evaluate(choice)
        if isinstance(evaluated, list):
            return [evaluated[node.index]]
        return None if evaluated is None else sorted(set(evaluated.spread(node).values[1].tolist()))

    def motions(self, choice: Choice) -> list[Motion]:
        """The aggregates that ``choice`` can move, each after its arguments."""
        evaluated, today = self._evaluate(choice), self._today
        if isinstance(evaluated, list):
            return [
                Motion(node, [(today[node.index], evaluated[node.index])])
                for node in self.lookup.aggregates
                if today[node.index] != evaluated[node.index]
            ]
        if evaluated is None:
            return []
        ways = ((node, evaluated.ways(node)) for node in self.lookup.aggregates)
        return [Motion(node, sorted(pairs)) for node, pairs in ways if any(before != after for before, after in pairs)]

    def _evaluate(self, choice: Choice) -> list[int] | Joint | None:
        """Plain values where nothing uncertain takes part; ``None`` where too much does."""
        if not choice.moves and not choice.actions and self._known:
            return self._today
        if self._latest is None or self._latest[0] != choice:
            self._latest = choice, self._compute(choice)
        return self._latest[1]

    def _compute(self, choice: Choice) -> list[int] | Joint | None:
        start = self._start
        ends = choice.applied(start.values)
        if self._known:
            after = self.lookup.one(ends)
            if VAGUE not in [after[top.index] for top in self._tops]:
                return after
        uncertain = {}
        for position, weights in start.vague.items():
            if possible := start.possible(position):
                values = np.array([possible, [choice.end(position, value) for value in possible]], np.uint8)
                uncertain[position] = Spread(values, np.array(weights)[possible] / sum(weights))
        try:
            return Joint(self.model, self._tops, [start.values, ends], uncertain)
        except TooLargeError:
            return None

    def _example(self, joint: Joint, way: int) -> Case:
        inputs = list(Case.extreme(self.model, self._start, high=False).inputs)
        for index, position in self.lookup.inputs:
            if position in self._start.vague:
                inputs[position] = int(joint.values(self.model.nodes[index])[0, way])
        rules = {}
        for node in self.lookup.aggregates:
            if node.rules is not None and not node.rules.crisp:
                arguments = [joint.values(self.model.nodes[argument])[:, way] for argument in node.arguments]
                rows = np.ravel_multi_index(arguments, node.rules.shape).tolist()
                rules.update({(node.index, row): int(joint.values(node)[world, way]) for world, row in enumerate(rows)})
        return Case(self.model, inputs, rules, False)


def _meets(conditions: Conditions, today: Sequence[int], after: Sequence[int]) -> bool:
    return all(accepts.item(today[node.index], after[node.index]) for node, accepts in conditions.items())


def _met(conditions: Conditions, joint: Joint) -> Mask:
    met: Mask = np.all([accepts[tuple(joint.values(node))] for node, accepts in conditions.items()], axis=0)
    return met
