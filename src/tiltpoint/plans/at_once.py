"""A short cut for one complete alternative whose question the search's first pass settles.

It is that same pass and the same check, without the arrays that would take several times as long to set up.
"""

import math

import numpy as np

from tiltpoint.engine.circuit.accept import accepted, circuit_of
from tiltpoint.engine.circuit.cheapest import Lightest
from tiltpoint.engine.circuit.passes import Circuit
from tiltpoint.engine.evaluate.lookup import lookup
from tiltpoint.model.alternatives import Alternative
from tiltpoint.plans.advice import Advice, Cause, Plan, Reason, Status, already
from tiltpoint.problem.check import meets
from tiltpoint.problem.moves import Change, moved
from tiltpoint.problem.price_list import EXACTLY, STAY, WAYS
from tiltpoint.problem.question import Question
from tiltpoint.problem.weighing import Numbers


def at_once(question: Question, start: Alternative, plans: int = 1) -> Advice | None:
    """What ``advise`` says of so many varied plans; ``None`` where it takes more than one pass for each."""
    if start.vague or start.step_costs or start.action_costs:
        return None
    (first_pass,) = question.model.memo(question, lambda: [_prepared(question)])
    return None if first_pass is None else first_pass.advise(start, plans)


def _prepared(question: Question) -> "_FirstPass | None":
    moves = question.moves
    if moves.actions or moves.forbidden or moves.per_unit or not lookup(question.model, *question.kept).crisp:
        return None
    circuit = circuit_of(question)
    return None if circuit is None else _FirstPass(question, circuit)


class _FirstPass:
    def __init__(self, question: Question, circuit: Circuit) -> None:
        self._question, self._circuit, price_list = question, circuit, question.price_list
        self._lookup = lookup(question.model, *question.kept)
        weights = price_list.table[:, EXACTLY : STAY : len(WAYS)].copy()
        weights[price_list.plain.chances > 0] = 0
        self._weights, (positions, values, _) = weights.T.ravel(), circuit.leaves
        self._cells = values * len(weights) + price_list.first[positions]
        self._leaves = list(zip(positions.tolist(), values.tolist(), strict=True))
        self._kept = [node.index for node in question.kept]
        self._roots: dict[tuple[int, ...], list[int]] = {}
        self._changes: dict[tuple[int, int], Change] = {}
        self._effects: dict[tuple[int, int, int], Change] = {}

    def advise(self, start: Alternative, plans: int) -> Advice | None:
        question, circuit, weighing = self._question, self._circuit, self._question.price_list.weighing
        today, goal = self._lookup.one(start.values), question.goal
        outcome = goal.scale.values[today[goal.index]]
        if meets(question.conditions, today, today):
            at_end = today[goal.index] == question.target.end
            return (
                already(outcome, downward=question.target.downward) if at_end else Advice(Status.REACHED, (), outcome)
            )
        now = tuple([today[index] for index in self._kept])
        if now not in self._roots:
            self._roots[now] = circuit.roots[accepted(question, circuit, now, 0)].tolist()
        leaves = self._weights.take(
            self._cells + np.frombuffer(bytes(start.values), np.uint8).take(circuit.leaves.positions)
        )
        lightest = Lightest(circuit, leaves, self._roots[now])
        if lightest.weight == math.inf:
            return Advice(Status.IMPOSSIBLE, (), outcome, Reason(Cause.BLOCKED), math.inf)
        used, most = sorted(lightest.leaves()), question.moves.max_changes
        if most is not None and len(used) > most:
            return None
        if weighing.overshoot_span > 1:
            padded = Lightest(circuit, weighing.favouring_overshoot(leaves), self._roots[now])
            if padded.weight != lightest.weight:
                return None
        plan = self._plan(start, today, used, lightest.weight)
        others = self._others(leaves, self._roots[now], used, plans - 1) if plans > 1 else ()
        if others is None:
            return None
        found = (plan, *[self._plan(start, today, *other) for other in others])
        return Advice(Status.OPTIMAL, found, outcome, None, plan.cost, lightest.count() if weighing.exact else None)

    def _others(
        self, leaves: Numbers, roots: list[int], used: list[int], count: int
    ) -> list[tuple[list[int], float]] | None:
        """The leaves and weight of each further plan, lightest first, unless one resembles an earlier one."""
        positions, most = self._circuit.leaves.positions, self._question.moves.max_changes
        doubled = self._question.price_list.weighing.doubled(leaves)
        stale, earlier, others = np.zeros(len(self._question.moves.names), bool), [positions[used].tolist()], []
        for _ in range(count):
            stale[earlier[-1]] = True
            used = sorted(Lightest(self._circuit, np.where(stale[positions], doubled, leaves), roots).leaves())
            inputs = positions[used].tolist()
            if (most is not None and len(used) > most) or any(map(set(inputs).issuperset, earlier)):
                return None
            earlier.append(inputs)
            others.append((used, leaves[used].sum().item()))
        return sorted(others, key=lambda other: other[1])

    def _plan(self, start: Alternative, today: list[int], used: list[int], weight: float) -> Plan:
        question, goal = self._question, self._question.goal
        ends, changes = list(start.values), []
        for leaf in used:
            position, value = self._leaves[leaf]
            change = None if start.numbers or start.thresholds else self._changes.get((leaf, ends[position]))
            if change is None:
                change = question.moves.change(start, position, [value])
                if not start.numbers and not start.thresholds:
                    self._changes[leaf, ends[position]] = change
            changes.append(change)
            ends[position] = value
        after = self._lookup.one(ends)
        if not meets(question.conditions, today, after):
            raise AssertionError("The circuit proposed a plan that does not work.")
        effects = []
        for node in self._lookup.aggregates:
            if today[node.index] != after[node.index]:
                key = node.index, today[node.index], after[node.index]
                effects.append(self._effects.get(key) or self._effects.setdefault(key, moved(node, [key[1:]])))
        cost = question.price_list.weighing.cost(weight)
        return Plan(cost, tuple(changes), (), goal.scale.values[after[goal.index]], tuple(effects))
