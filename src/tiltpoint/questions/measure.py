"""Which unknown input is most worth finding out."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import product

import numpy as np

from tiltpoint.base.errors import TimeLimitError
from tiltpoint.engine.clock import OutOfTimeError
from tiltpoint.engine.exact import marginals
from tiltpoint.problem.advice import Known
from tiltpoint.questions.inquiry import Inquiry

MAX_CASES = 256
"""With more cases of the other unknowns than this, no input is said not to matter on their account."""


@dataclass(frozen=True, slots=True)
class Measurement:
    """What finding out one input is worth, before the result is known."""

    attribute: str
    price: float
    opens: float
    """Where no plan is sure today: the chance that one is afterwards, or that none is needed."""
    saving: float
    """How much less the cheapest sure plan is expected to cost."""
    clarity: float
    """The share of the doubt about today's outcome (its entropy) that is expected to go."""
    costs: Mapping[str, float]
    """The cheapest sure plan's cost for each result; infinite where there is none."""


@dataclass(frozen=True, slots=True)
class Measurements:
    outcome: Known | None
    cost: float
    """Of the cheapest sure plan today; 0 where none is needed and infinite where there is none."""
    ranked: tuple[Measurement, ...]
    """By ``opens``, then ``saving``, then ``clarity``, each for its price."""
    irrelevant: tuple[str, ...]
    """However the other unknowns turn out, knowing these changes neither today's outcome nor the least cost."""


def measure(inquiry: Inquiry) -> Measurements:
    try:
        cost = _least_cost(inquiry)
        worth = {position: _worth(inquiry, position, cost) for position in inquiry.unknown}
    except OutOfTimeError:
        raise TimeLimitError(f"This needs more than the time limit of {inquiry.clock.seconds:g} s.") from None
    start, names = inquiry.start, inquiry.question.moves.names
    idle = {position for position in start.vague if position not in worth and len(start.possible(position)) > 1}
    with suppress(OutOfTimeError):
        for position, found in worth.items():
            if not (found.opens or found.saving or found.clarity) and _cannot_matter(inquiry, position):
                idle.add(position)

    def value_for_money(found: Measurement) -> list[float]:
        gains = found.opens, found.saving, found.clarity
        return [-gain / found.price if found.price else -math.inf if gain else 0 for gain in gains]

    ranked = sorted((found for position, found in worth.items() if position not in idle), key=value_for_money)
    return Measurements(inquiry.outcome(), cost, tuple(ranked), tuple(names[position] for position in sorted(idle)))


def _least_cost(inquiry: Inquiry) -> float:
    if inquiry.at_end():
        return 0
    choice = inquiry.cheapest()
    return math.inf if choice is None else inquiry.options.cost(choice)


def _doubt(inquiry: Inquiry) -> float:
    (chances,) = marginals(inquiry.question.model, inquiry.start, [inquiry.question.goal], "prob")
    return float(-(chances[chances > 0] * np.log(chances[chances > 0])).sum())


def _knowing(inquiry: Inquiry, values: Mapping[int, int]) -> Inquiry:
    return inquiry.about(start=inquiry.start.having(values))


def _worth(inquiry: Inquiry, position: int, cost: float) -> Measurement:
    moves, weights = inquiry.question.moves, inquiry.start.vague[position]
    doubt = _doubt(inquiry)
    opens = saving = clarity = 0.0
    costs = {}
    for value in inquiry.start.possible(position):
        chance, informed = weights[value] / sum(weights), _knowing(inquiry, {position: value})
        then = costs[moves.scales[position].values[value]] = _least_cost(informed)
        if cost < math.inf:
            saving += chance * (cost - then)
        elif then < math.inf:
            opens += chance
        if doubt > 1e-12:
            clarity += chance * (1 - _doubt(informed) / doubt)
    opens, saving, clarity = (round(gain, 10) + 0.0 for gain in (opens, saving, clarity))
    return Measurement(moves.names[position], moves.measuring.get(position, 1), opens, saving, clarity, costs)


def _cannot_matter(inquiry: Inquiry, position: int) -> bool:
    others = {other: inquiry.start.possible(other) for other in inquiry.unknown if other != position}
    if math.prod(map(len, others.values())) > MAX_CASES:
        return False
    for values in product(*others.values()):
        without = _knowing(inquiry, dict(zip(others, values, strict=True)))
        answer = without.outcome(), _least_cost(without)
        for value in inquiry.start.possible(position):
            informed = _knowing(without, {position: value})
            if (informed.outcome(), _least_cost(informed)) != answer:
                return False
    return True
