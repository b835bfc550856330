"""The least change that would lose the present outcome."""

from dataclasses import replace

from tiltpoint.model.model import Model
from tiltpoint.problem.question import Question
from tiltpoint.problem.scenario import Scenario
from tiltpoint.problem.target import beyond, different


def margin_question(model: Model, scenario: Scenario) -> Question:
    """Towards a worse value or, on an unordered scale, any other.

    The scenario's costs and its limits on inputs apply. What it wants of plans does not: its target, ``keep``,
    ``require`` and ``max_changes``.
    """
    scale = model.goal(scenario.goal).scale
    target = beyond(scale, downward=True) if scale.ordered else different(scale)
    bare = replace(scenario, keep=(), require={}, max_changes=None)
    return model.memo(("margin", bare.key), lambda: Question(model, bare, target=target))
