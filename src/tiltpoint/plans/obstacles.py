"""For a target that is out of reach: a smallest set of limits to lift, and the plan that this opens."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from tiltpoint.base.clock import OutOfTimeError
from tiltpoint.plans.advice import Advice
from tiltpoint.plans.advise import advise
from tiltpoint.plans.planner import Planner
from tiltpoint.plans.priced import Priced
from tiltpoint.problem.price_list import EXACTLY, STAY, WAYS
from tiltpoint.problem.question import Question, resolve_moves


class Limit(NamedTuple):
    """One of a scenario's limits. All those on one input count as one, and so does a fixed aggregate."""

    kind: str
    """"fix", "restrict" (some moves are ruled out), "unpriced" (no direct move has a price), "keep", "require",
    "forbid" or "max_changes"."""
    subject: str
    """The attribute's name, the forbidden combination's number from 1, or the cap."""


@dataclass(frozen=True, slots=True)
class Obstacles(Priced):
    """What ``why_not`` says stands between an alternative and its target."""

    limits: tuple[Limit, ...]
    """Empty if the target is within reach, or if the model's own rules put it out of reach."""
    advice: Advice
    """With ``limits`` lifted. A move that had no price costs 1 a step."""
    proven: bool
    """Whether lifting fewer limits cannot do it."""


def why_not(planner: Planner) -> Obstacles:
    """Limits on direct moves become prices of 1, so that one plan lifts the fewest; the rest are tried in sets."""
    lifting = _Lifting(planner)
    best: Collection[Limit] | None = None
    proven = True
    try:
        if lifting.real(lifting.limits).cheapest() is not None:
            best = lifting.limits
            for lifted in _subsets(lifting.others):
                if len(lifted) >= len(best):
                    break
                needed = lifting.fewest(lifted)
                if needed is not None and len(needed) < len(best):
                    best = needed
    except OutOfTimeError:
        proven = False
    limits = tuple(limit for limit in lifting.limits if limit in (best or ()))
    opened = lifting.real(limits)
    return Obstacles(limits, advise(Planner(opened.question, opened.start, planner.effort), might=False), proven)


def _subsets(limits: list[Limit]) -> Iterator[tuple[Limit, ...]]:
    for size in range(len(limits) + 1):
        yield from combinations(limits, size)


def _locks(question: Question) -> dict[Limit, list[int]]:
    """Each fixed aggregate is one limit, on all the inputs under it that bear on the question."""
    model = question.model
    under = {
        Limit("fix", node.name): [
            p for n in model.inputs_of(node) if (p := model.position[n.index]) in question.positions
        ]
        for node in map(model.find, question.scenario.fix)
        if not node.is_input
    }
    return {lock: positions for lock, positions in under.items() if positions}


def _without_locks(question: Question) -> Question:
    model, scenario = question.model, question.scenario
    scenario = replace(scenario, fix=[name for name in scenario.fix if model.find(name).is_input])
    moves = resolve_moves(model, scenario, downward=question.target.downward)
    return Question(model, scenario, target=question.target, moves=moves)


class _Lifting:
    def __init__(self, planner: Planner) -> None:
        self._planner, self._locks = planner, _locks(planner.question)
        if self._locks:
            self._planner = planner = planner.about(_without_locks(planner.question))
        question, own = planner.question, planner.start.step_costs
        moves, scenario = question.moves, question.scenario
        self._blocked = {p: np.isinf(moves.direct(p, own.get(p))) for p in question.positions}
        # A price per unit is no price where the number may be anywhere below or above a threshold.
        self._numberless = {p for p in moves.per_unit if p in self._blocked and p not in planner.start.numbers}
        for position in self._numberless:
            weights = planner.options.row(position, None)[EXACTLY : STAY : len(WAYS)][: len(moves.scales[position])]
            if planner.start.possible(position) == [start := planner.start.values[position]]:
                weights = np.where(np.arange(len(weights)) == start, 0, weights)
            self._blocked[position] |= np.isinf(weights) & (moves.gains[position] != 0)
        self._on_input: dict[int, Limit] = {}
        self.others = [
            *self._locks,
            *(Limit("keep", name) for name in dict.fromkeys(scenario.keep)),
            *(Limit("require", name) for name in scenario.require),
            *(Limit("forbid", str(number)) for number in range(1, len(moves.forbidden) + 1)),
            *[Limit("max_changes", str(moves.max_changes))] * (moves.max_changes is not None),
        ]
        for position, blocked in self._blocked.items():
            if blocked.any():
                permitted = moves.limits(position, own.get(position))
                kind = "unpriced" if permitted.all() else "fix" if permitted.sum() == len(permitted) else "restrict"
                self._on_input[position] = Limit(kind, moves.names[position])
                # A side effect has no price to carry the limit that it breaks.
                if position in moves.driven and kind != "unpriced":
                    self.others.append(self._on_input[position])
        self.limits = list(dict.fromkeys([*self._on_input.values(), *self.others]))

    def real(self, lifted: Collection[Limit]) -> Planner:
        """The question at its own prices, without the ``lifted`` limits."""
        moves, start = self._planner.question.moves, self._planner.start
        prices, permitted, own = list(moves.prices), list(moves.permitted), dict(start.step_costs)
        for position, limit in self._on_input.items():
            if limit in lifted:
                prices[position] = np.where(np.isinf(prices[position]), abs(moves.gains[position]), prices[position])
                permitted[position] = np.ones_like(permitted[position])
                if own.get(position) == math.inf:
                    del own[position]
        stepwise = {position for position in self._numberless if self._on_input.get(position) in lifted}
        for position in stepwise:
            prices[position] = abs(moves.gains[position]).astype(float)
        per_unit = {position: rate for position, rate in moves.per_unit.items() if position not in stepwise}
        question = self._question(lifted, prices=prices, permitted=permitted, per_unit=per_unit)
        return self._planner.about(question, start._replace(step_costs=own | self._locked(lifted)))

    def fewest(self, lifted: Collection[Limit]) -> set[Limit] | None:
        """``lifted``, and the fewest limits on direct moves that must go with them."""
        moves, start = self._planner.question.moves, self._planner.start
        prices = [np.zeros_like(table) for table in moves.prices]
        permitted = [np.ones_like(table) for table in moves.permitted]
        for position, limit in self._on_input.items():
            if limit not in self.others:
                prices[position][self._blocked[position]] = 1
            elif limit not in lifted:
                prices[position][self._blocked[position]] = math.inf
                permitted[position] = moves.limits(position, start.step_costs.get(position))
        free = [action._replace(cost=0 if action.cost < math.inf else math.inf) for action in moves.actions]
        question = self._question(lifted, prices=prices, permitted=permitted, actions=free, per_unit={})
        own = {mention: 0 if cost < math.inf else cost for mention, cost in start.action_costs.items()}
        priced = self._planner.about(question, start._replace(step_costs=self._locked(lifted), action_costs=own))
        plan = priced.cheapest()
        if plan is None:
            return None
        rows = ((position, priced.options.row(position, plan.shifts.get(position))) for position in plan.moves)
        paid = (position for position, row in rows if priced.options.weighing.cost(row[plan.moves[position]]))
        return {*lifted, *(self._on_input[position] for position in paid)}

    def _locked(self, lifted: Collection[Limit]) -> dict[int, float]:
        """The locks on aggregates that stay, as prices of the alternative's own."""
        return {p: math.inf for lock, positions in self._locks.items() if lock not in lifted for p in positions}

    def _question(self, lifted: Collection[Limit], **alterations: object) -> Question:
        question = self._planner.question
        moves, scenario = question.moves, question.scenario
        scenario = replace(
            scenario,
            keep=[name for name in scenario.keep if ("keep", name) not in lifted],
            require={name: value for name, value in scenario.require.items() if ("require", name) not in lifted},
        )
        moves = moves.altered(
            forbidden=[each for n, each in enumerate(moves.forbidden, 1) if ("forbid", str(n)) not in lifted],
            max_changes=None if ("max_changes", str(moves.max_changes)) in lifted else moves.max_changes,
            **alterations,
        )
        return Question(question.model, scenario, target=question.target, moves=moves)
