"""What each row can gain, and the cheapest plan for each such gain, at the row's own size."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.progress import Progress
from tiltpoint.model.alternatives import Alternatives, Mention
from tiltpoint.plans.answers import Answers
from tiltpoint.plans.planner import Effort
from tiltpoint.plans.programme.knapsack import Numbers, Whole
from tiltpoint.plans.solve import solve
from tiltpoint.problem.moves import Known, gains
from tiltpoint.problem.question import Question, offering, resolve, retargeted
from tiltpoint.problem.target import Target

_DECIMALS = 7
"""Of a fixed cost's share for each unit of size, when plans are compared. What they cost is then worked out anew."""


@dataclass(frozen=True, eq=False)
class LevelPlans:
    """The cheapest plans of some ``rows`` for one gain. Costs are for the whole size, and infinite without a plan."""

    rows: Whole
    answers: Answers
    costs: Numbers
    bounds: Numbers
    """No plan costs less."""
    taken: NDArray[np.bool_]
    """Rows by actions."""
    proven: bool


@dataclass(frozen=True, eq=False)
class Asked:
    """A question about a table. With ``classes`` the gain is the classes risen, and otherwise 1 for the target."""

    question: Question
    alternatives: Alternatives
    sizes: Numbers
    effort: Effort
    classes: bool

    @cached_property
    def fixed(self) -> Numbers:
        return np.array([action.get("fixed_cost", 0) for action in self.question.scenario.action], float)

    @cached_property
    def prices(self) -> Numbers:
        """Actions by rows: the cost for each unit of size, which may be the row's own."""
        listed = np.array([action["cost"] for action in self.question.scenario.action], float)
        prices = np.repeat(listed[:, None], len(self.sizes), axis=1)
        for mention, own in self.alternatives.action_costs.items():
            for action in self.question.moves.mentioned(mention):
                np.copyto(prices[action], own, where=own < math.inf)
        return prices

    @cached_property
    def _spread(self) -> Numbers:
        """``prices``, with the fixed costs spread over each row's size."""
        shared = (self.prices + self.fixed[:, None] / self.sizes).round(_DECIMALS)
        return np.where(self.fixed[:, None] > 0, shared, self.prices)

    @cached_property
    def _per_unit(self) -> tuple[Question, Alternatives]:
        """The same for one unit of size: fixed costs become part of each row's own prices."""
        question, alternatives = self.question, replace(self.alternatives, names=None)
        if not self.fixed.any():
            return question, alternatives
        actions = [{**action, "fixed_cost": 0} for action in question.scenario.action]
        own = {key: np.where(costs == math.inf, costs, math.nan) for key, costs in alternatives.action_costs.items()}
        own |= {Mention(action["name"], ""): costs for action, costs in zip(actions, self._spread, strict=True)}
        return resolve(question.model, replace(question.scenario, action=actions)), replace(
            alternatives, action_costs=own
        )

    def levels(self, offered: Collection[int] | None = None, progress: Progress | None = None) -> list[LevelPlans]:
        """For the gains 1, 2 and so on. The first has every row. Only the ``offered`` actions are used, if given."""
        question, alternatives = self._per_unit
        question = question if offered is None else offering(question, offered)
        rows, scale, downward = np.arange(len(alternatives)), question.goal.scale, question.target.downward
        if not self.classes:
            return [self._level(rows, solve(question, alternatives, self.effort, progress))]
        rises = gains(len(scale), scale.order) * (-1 if downward else 1)
        room = dict(zip(scale.values, rises.max(axis=1).tolist(), strict=True))
        found: list[LevelPlans] = []
        steps = max(len(scale) - 1, 1)
        told = progress and (lambda done, total: progress(len(found) * (total or 0) + done, steps * (total or 0)))
        while len(rows):
            gain = len(found) + 1
            target = Target(rises >= gain, f"{gain} classes {'down' if downward else 'up'} from today", downward)
            some = alternatives.take(rows, named=False) if found else alternatives
            answers = solve(retargeted(question, target), some, self.effort, told)
            found.append(self._level(rows, answers))
            if gain == 1:
                today = [advice.outcome for advice in answers.kinds]
                rooms = {each: min((room[value] for value in named(each)), default=steps) for each in set(today)}
                ahead = np.array([rooms[each] for each in today])[answers.kind]
            rows = rows[(found[-1].bounds < math.inf) & (ahead[rows] > gain)]
        return found

    def _level(self, rows: Whole, answers: Answers) -> LevelPlans:
        numbers = {action.name: number for number, action in enumerate(self.question.moves.actions)}
        marks = np.zeros((len(answers.kinds), len(numbers)), bool)
        for kind, advice in enumerate(answers.kinds if numbers else ()):
            marks[kind, [numbers[name] for plan in advice.plans[:1] for name in plan.actions]] = True
        each = np.array([a.plans[0].cost if a.plans else math.inf for a in answers.kinds], float)[answers.kind]
        bounds = np.array([math.nan if a.proven else a.lower_bound for a in answers.kinds], float)[answers.kind]
        taken, sizes = marks[answers.kind], self.sizes[rows]
        costs = each * sizes
        if self.fixed.any():
            spread, prices = (np.where(taken, part.T[rows], 0).sum(axis=1) for part in (self._spread, self.prices))
            fixed = np.where(taken, self.fixed, 0).sum(axis=1)
            costs = np.where(fixed > 0, ((each - spread).round(_DECIMALS - 2) + prices).round(9) * sizes + fixed, costs)
        return LevelPlans(
            rows, answers, costs, np.where(np.isnan(bounds), costs, bounds * sizes), taken, bool(np.isnan(bounds).all())
        )


def named(outcome: Known | None) -> tuple[str, ...]:
    """The values that an outcome may have."""
    return () if outcome is None else outcome if isinstance(outcome, tuple) else (str(outcome),)
