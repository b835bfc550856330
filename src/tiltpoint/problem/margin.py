"""The least change that would lose the present outcome."""

import math
from collections.abc import Mapping

from tiltpoint.model.model import Model
from tiltpoint.problem.question import Question
from tiltpoint.problem.scenario import Scenario
from tiltpoint.problem.target import beyond, different


def margin_question(model: Model, scenario: Scenario) -> Question:
    """Towards a worse value or, on an unordered scale, any other.

    A slip is not a choice, so only what cannot change at all is held still, and only finite costs count. The rest of
    the scenario says what a plan should do, and would make the margin look wider than it is.
    """
    scale = model.goal(scenario.goal).scale
    target = beyond(scale, downward=True) if scale.ordered else different(scale)
    # Slips that the scenario gives no price count in steps, which are not money.
    unpriced = scenario.default_cost == math.inf
    bare = Scenario(
        goal=scenario.goal,
        one_sided=scenario.one_sided,
        fix=scenario.fix,
        cost={
            name: {way: price for way, price in cost.items() if price < math.inf} if isinstance(cost, Mapping) else cost
            for name, cost in scenario.cost.items()
        },
        default_cost=None if unpriced else scenario.default_cost,
        currency=None if unpriced else scenario.currency,
        per_unit=scenario.per_unit,
        move=[move for move in scenario.move if move["cost"] < math.inf],
        source=scenario.source,
    )
    return model.memo(("margin", bare.key), lambda: Question(model, bare, target=target, margin=True))
