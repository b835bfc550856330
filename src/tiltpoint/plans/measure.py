"""Which unknown input is most worth finding out."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import product

import numpy as np

from tiltpoint.base.clock import OutOfTimeError
from tiltpoint.base.errors import TimeLimitError
from tiltpoint.base.settings import setting
from tiltpoint.engine.evaluate.evaluator import marginals
from tiltpoint.plans.planner import Planner
from tiltpoint.plans.priced import Priced
from tiltpoint.plans.texts import texts
from tiltpoint.problem.moves import Known

MAX_CASES = 256
"""With more cases of the other unknowns than this, no input is said not to matter on their account."""


@dataclass(frozen=True, slots=True)
class Measurement:
    """What finding out one input is worth, before the result is known."""

    attribute: str
    price: float
    """What finding it out costs."""
    opens: float
    """Where no plan is sure today: the chance that one is afterwards, or that none is needed."""
    saving: float
    """How much less the cheapest sure plan is expected to cost."""
    clarity: float
    """The share of the doubt about today's outcome (its entropy) that is expected to go."""
    costs: Mapping[str, float]
    """The cheapest sure plan's cost for each result; infinite where there is none."""


@dataclass(frozen=True, slots=True)
class Measurements(Priced):
    """What ``measure`` says of one alternative's unknown inputs."""

    outcome: Known | None
    """The goal's value today, or the values that are possible."""
    cost: float
    """Of the cheapest sure plan today; 0 where none is needed and infinite where there is none."""
    ranked: tuple[Measurement, ...]
    """By ``opens``, then ``saving``, then ``clarity``, each for its price."""
    irrelevant: tuple[str, ...]
    """However the other unknowns turn out, knowing these changes neither today's outcome nor the least cost."""


def measure(planner: Planner) -> Measurements:
    try:
        cost = _least_cost(planner)
        worth = {position: _worth(planner, position, cost) for position in planner.unknown}
    except OutOfTimeError:
        raise TimeLimitError(
            texts()("note.time_limit", seconds=planner.clock.seconds, setting=setting("time_limit"))
        ) from None
    start, names = planner.start, planner.question.moves.names
    idle = {position for position in start.vague if position not in worth and len(start.possible(position)) > 1}
    with suppress(OutOfTimeError):
        for position, found in worth.items():
            if not (found.opens or found.saving or found.clarity) and _cannot_matter(planner, position):
                idle.add(position)

    def value_for_money(found: Measurement) -> list[float]:
        gains = found.opens, found.saving, found.clarity
        return [-gain / found.price if found.price else -math.inf if gain else 0 for gain in gains]

    ranked = sorted((found for position, found in worth.items() if position not in idle), key=value_for_money)
    return Measurements(planner.outcome(), cost, tuple(ranked), tuple(names[position] for position in sorted(idle)))


def _least_cost(planner: Planner) -> float:
    choice = planner.cheapest()
    return math.inf if choice is None else planner.options.cost(choice)


def _doubt(planner: Planner) -> float:
    (chances,) = marginals(planner.question.model, planner.start, [planner.question.goal], "prob")
    return float(-(chances[chances > 0] * np.log(chances[chances > 0])).sum())


def _knowing(planner: Planner, values: Mapping[int, int]) -> Planner:
    return planner.about(start=planner.start.having(values))


def _worth(planner: Planner, position: int, cost: float) -> Measurement:
    moves, weights = planner.question.moves, planner.start.vague[position]
    doubt = _doubt(planner)
    opens = saving = clarity = 0.0
    costs = {}
    for value in planner.start.possible(position):
        chance, informed = weights[value] / sum(weights), _knowing(planner, {position: value})
        then = costs[moves.scales[position].values[value]] = _least_cost(informed)
        if cost < math.inf:
            saving += chance * max(cost - then, 0)
        elif then < math.inf:
            opens += chance
        if doubt > 1e-12:
            clarity += chance * (1 - _doubt(informed) / doubt)
    opens, saving, clarity = (round(gain, 10) + 0.0 for gain in (opens, saving, clarity))
    return Measurement(moves.names[position], moves.measuring.get(position, 1), opens, saving, clarity, costs)


def _cannot_matter(planner: Planner, position: int) -> bool:
    others = {other: planner.start.possible(other) for other in planner.unknown if other != position}
    if math.prod(map(len, others.values())) > MAX_CASES:
        return False
    for values in product(*others.values()):
        without = _knowing(planner, dict(zip(others, values, strict=True)))
        answer = without.outcome(), _least_cost(without)
        for value in planner.start.possible(position):
            informed = _knowing(without, {position: value})
            if (informed.outcome(), _least_cost(informed)) != answer:
                return False
    return True
