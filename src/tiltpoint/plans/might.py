"""A plan that only might work, for when none is sure or the sure one is dear."""

import math
import random
from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from tiltpoint.base.clock import OutOfTimeError
from tiltpoint.plans.advice import Plan
from tiltpoint.plans.planner import Planner
from tiltpoint.problem.case import Case
from tiltpoint.problem.options import Choice

LIKELY = 0.75
FAR_CHEAPER = 0.5
_CASES = 16


def might_work(planner: Planner, sure_cost: float) -> Plan | None:
    """The likeliest of the plans that are cheapest in some case, with its exact chance.

    Beside a sure plan, it must be ``LIKELY`` and ``FAR_CHEAPER``. Past a few cases, a sample of them is tried.
    """
    options = planner.options
    if sure_cost < math.inf and (
        not sure_cost or options.weighing.cost(options.lightest_change()) > sure_cost * FAR_CHEAPER
    ):
        return None
    best: tuple[float, float, Choice] | None = None
    seen: list[Choice] = []
    with suppress(OutOfTimeError):
        for case in _cases(planner):
            choice = planner.search(only=case).lightest()
            if choice is None or not choice.touched or choice in seen:
                continue
            seen.append(choice)
            if options.cost(choice) > sure_cost * FAR_CHEAPER:
                continue
            chance = round(planner.checker.chance(choice, planner.question.conditions) or 0, 12)
            if chance > 0 and (chance >= LIKELY or sure_cost == math.inf):
                found = chance, -options.weight(choice), choice
                best = found if best is None or found[:2] > best[:2] else best
    return None if best is None else planner.plan(best[2], best[0])


def _cases(planner: Planner) -> Iterator[Case]:
    model, start = planner.question.model, planner.start
    possible = [start.possible(position) for position in planner.unknown]
    lowest, highest = (Case.extreme(model, start, high=high) for high in (False, True))
    if math.prod(map(len, possible)) <= _CASES:
        drawn = list(product(*possible))
    else:
        yield from (lowest, highest)
        rng = random.Random(0)
        weights = [start.vague[position] for position in planner.unknown]
        drawn = list(zip(*(rng.choices(range(len(each)), each, k=_CASES) for each in weights), strict=True))
    for values in dict.fromkeys(drawn):
        inputs = Choice(moves=dict(zip(planner.unknown, values, strict=True))).applied(lowest.inputs)
        for high in (False,) if planner.checker.lookup.crisp else (False, True):
            yield Case(model, inputs, {}, high)
