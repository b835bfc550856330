"""A smallest set of inputs that already settles today's outcome."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from tiltpoint.base.clock import Clock
from tiltpoint.engine.evaluate.evaluator import marginals
from tiltpoint.engine.settling import settle
from tiltpoint.model.model import Model
from tiltpoint.plans.planner import Planner
from tiltpoint.problem.margin import margin_question
from tiltpoint.problem.moves import Known, known
from tiltpoint.problem.question import Question
from tiltpoint.problem.scenario import Scenario

_SHARE_OF_TIME = 0.1
"""With links, a good set comes early, but proving it smallest can outlast any limit."""


@dataclass(frozen=True, slots=True)
class Settled:
    """While these inputs have these values, the goal has this outcome, whatever all the others are."""

    outcome: Known
    inputs: Mapping[str, Known]
    proven: bool
    """Whether no smaller set does it. That this one does is always proven."""
    lower_bound: int
    """No set with fewer inputs than this settles the outcome."""


def today_question(model: Model, scenario: Scenario) -> Question:
    """A question that needs only the goal, since today's outcome does not depend on what is wanted."""
    return margin_question(model, Scenario(goal=scenario.goal))


def settled_by(planner: Planner) -> Settled:
    model, goal, start = planner.question.model, planner.question.goal, planner.start
    inside = marginals(model, start, [goal], "set")[0] > 0
    positions, bound = settle(
        model, goal, start, inside, Clock(planner.clock.seconds * _SHARE_OF_TIME, planner.effort.check)
    )
    inputs = {model.inputs[p].name: known(model.inputs[p].scale, start.possible(p)) for p in sorted(positions)}
    return Settled(known(goal.scale, np.flatnonzero(inside).tolist()), inputs, bound >= len(inputs), bound)
