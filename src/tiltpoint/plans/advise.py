"""One row's advice: its plans, and how much is proven."""

import copy
import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

import numpy as np

from tiltpoint.base.clock import Clock, OutOfTimeError
from tiltpoint.engine.search.one import PlanSearch
from tiltpoint.plans.advice import Advice, Cause, Plan, Reason, Status, already
from tiltpoint.plans.might import might_work
from tiltpoint.plans.planner import NOTHING, Planner
from tiltpoint.problem.options import Choice

_SPARE_TIME = 0.25


def advise(planner: Planner, *, plans: int = 1, varied: bool = False, might: bool = True) -> Advice:
    """Up to ``plans`` plans, cheapest first, none of which still works with changes dropped or shortened.

    They are the cheapest or, if ``varied``, plans that differ in substance: each is the cheapest when what the
    earlier ones use costs double, and leaves out something from each. ``might`` also looks for a plan that
    only might work.
    """
    question, options = planner.question, planner.options
    outcome = planner.outcome()
    unknown = tuple([question.moves.names[position] for position in planner.unknown])
    found: list[Choice] = []
    described: list[Plan] = []
    search, ties, reason, bound = None, None, None, options.floor
    try:
        if planner.at_end():
            return already(outcome, downward=question.target.downward, unknown=unknown)
        if planner.works(NOTHING):
            return Advice(Status.REACHED, (), outcome, None, 0, None, unknown)
        search = planner.search(ties=True)
        first = search.lightest()
        bound = search.bound
        if first is not None:
            found.append(first)
            described.append(planner.plan(first))
            ties = search.ties()
            for choice in _others(planner, search, first, varied) if plans > 1 else ():
                found.append(choice)
                described.append(planner.plan(choice))
                if len(found) == plans:
                    break
    except OutOfTimeError:
        reason = _out_of_time(planner)
        if search is not None and not found:
            bound = search.bound
            found, described = _in_spare_time(planner)

    if found:
        least = options.weight(found[0])
        status = Status.OPTIMAL if least <= bound else Status.BEST_FOUND
        reason = reason if status is Status.OPTIMAL else _out_of_time(planner)
        if ties is None and plans > 1 and not varied and not reason and options.weighing.exact:
            span = options.weighing.overshoot_span
            tied = sum(options.weight(choice) // span == least // span for choice in found)
            ties = tied if tied < plans else None
        if varied:
            described.sort(key=dict(zip(described, map(options.weight, found), strict=True)).__getitem__)
    else:
        status = Status.UNDECIDED if reason else Status.IMPOSSIBLE
    risky = might_work(planner, described[0].cost if found else math.inf) if might and planner.uncertain else None
    if status is Status.IMPOSSIBLE:
        reason = Reason(Cause.NOT_SURE if planner.uncertain else Cause.BLOCKED)
    lower_bound = options.weighing.cost(bound) if bound < math.inf else bound
    return Advice(status, tuple(described), outcome, reason, lower_bound, ties, unknown, risky)


def _others(planner: Planner, search: PlanSearch, first: Choice, varied: bool) -> Iterator[Choice]:
    earlier = [first]
    while True:
        if varied:
            search = planner.search(stale=earlier)
            for choice in earlier:
                search.exclude(planner.options.resembling(choice))
        else:
            search.exclude(planner.options.containing(earlier[-1]))
        while (following := search.proven()) is not None and _has_spare_actions(planner, following):
            search.exclude(planner.options.containing(following))
        if following is None:
            return
        earlier.append(following)
        yield following


def _has_spare_actions(planner: Planner, choice: Choice) -> bool:
    """Whether its direct moves, to the same values, work as well with fewer actions and for no more.

    Patterns cannot tell, since an action changes where the direct move that follows it starts, and so its price.
    """
    if choice.shifts.keys().isdisjoint(choice.moves):
        return False
    weight = planner.options.weight(choice)
    for size in range(len(choice.actions)):
        for actions in combinations(choice.actions, size):
            planner.clock.left()
            if (shifts := planner.question.moves.shifts(actions)) is None:
                continue
            bare, fewer = Choice(actions, shifts), Choice(actions, shifts, choice.moves)
            moves = {p: o for p, o in choice.moves.items() if planner.ends(bare, p) != planner.ends(fewer, p)}
            fewer = fewer._replace(moves=moves)
            if planner.options.weight(fewer) < weight and planner.works(fewer):
                return True
    return False


def _in_spare_time(planner: Planner) -> tuple[list[Choice], list[Plan]]:
    """Comparing case by case is what is hard. A plan that aims high enough for every case is sure, and quick."""
    question = planner.question
    spare = Planner(
        question, planner.start, planner.effort, Clock(planner.clock.seconds * _SPARE_TIME, planner.effort.check)
    )
    firm = copy.copy(question)
    firm.conditions = {
        node: np.tile(accepts[spare.checker.possible(node, NOTHING) or slice(None)].all(axis=0), (len(accepts), 1))
        for node, accepts in question.conditions.items()
    }
    with suppress(OutOfTimeError):
        if (choice := spare.about(firm).search().lightest()) is not None:
            choice = spare.search().trimmed(choice)
            return [choice], [spare.plan(choice)]
    return [], []


def _out_of_time(planner: Planner) -> Reason:
    return Reason(Cause.TIME_LIMIT, seconds=planner.clock.seconds)
