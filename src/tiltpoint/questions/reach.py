"""The cheapest changes that reach a target."""

import copy
import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

import numpy as np

from tiltpoint.base.errors import InputError
from tiltpoint.engine.clock import Clock, OutOfTimeError
from tiltpoint.engine.planner import Planner
from tiltpoint.problem.advice import ALREADY_BEST, ALREADY_WORST, Advice, Plan, Status
from tiltpoint.problem.options import Choice
from tiltpoint.problem.question import Question
from tiltpoint.questions.gamble import gamble
from tiltpoint.questions.inquiry import NOTHING, Inquiry

MAX_PLANS = 1000
_SPARE_TIME = 0.25
BLOCKED = "no change within the limits reaches the target"
NOT_SURE = "no change within the limits is sure to reach the target"


def advise(inquiry: Inquiry, *, plans: int = 1, varied: bool = False, might: bool = True) -> Advice:
    """Up to ``plans`` plans, cheapest first, none of which still works with changes dropped or shortened.

    They are the cheapest or, if ``varied``, plans that differ in substance: each is the cheapest when what the
    earlier ones use costs double, and leaves out something from each. ``might`` also looks for a plan that
    only might work.
    """
    check_count(plans)
    question, options = inquiry.question, inquiry.options
    outcome = inquiry.outcome()
    unknown = tuple([question.moves.names[position] for position in inquiry.unknown])
    found: list[Choice] = []
    described: list[Plan] = []
    planner, ties, reason, bound = None, None, None, 0.0
    try:
        if inquiry.at_end():
            return Advice(Status.IMPOSSIBLE, (), outcome, already(question), math.inf, None, unknown)
        if inquiry.works(NOTHING):
            return Advice(Status.REACHED, (), outcome, None, 0, None, unknown)
        planner = inquiry.planner()
        first = planner.lightest()
        bound = planner.bound
        if first is not None:
            found.append(first)
            described.append(inquiry.plan(first))
            ties = planner.ties()
            for choice in _others(inquiry, planner, first, varied) if plans > 1 else ():
                found.append(choice)
                described.append(inquiry.plan(choice))
                if len(found) == plans:
                    break
    except OutOfTimeError:
        reason = _out_of_time(inquiry)
        if planner is not None and not found:
            bound = planner.bound
            found, described = _in_spare_time(inquiry)

    if found:
        least = options.weight(found[0])
        status = Status.OPTIMAL if least <= bound else Status.BEST_FOUND
        reason = reason if status is Status.OPTIMAL else _out_of_time(inquiry)
        if ties is None and plans > 1 and not varied and not reason and options.weighing.exact:
            span = options.weighing.overshoot_span
            tied = sum(options.weight(choice) // span == least // span for choice in found)
            ties = tied if tied < plans else None
        if varied:
            described.sort(key=dict(zip(described, map(options.weight, found), strict=True)).__getitem__)
    else:
        status = Status.UNDECIDED if reason else Status.IMPOSSIBLE
    uncertain = bool(unknown) or not inquiry.checker.lookup.crisp
    risky = gamble(inquiry, described[0].cost if found else math.inf) if might and uncertain else None
    if status is Status.IMPOSSIBLE:
        reason = NOT_SURE if uncertain else BLOCKED
    lower_bound = options.weighing.cost(bound) if bound < math.inf else bound
    return Advice(status, tuple(described), outcome, reason, lower_bound, ties, unknown, risky)


def check_count(plans: int) -> None:
    if plans not in range(1, MAX_PLANS + 1):
        raise InputError(f"Ask for 1 to {MAX_PLANS} plans, not {plans!r}.")


def already(question: Question) -> str:
    """Why nothing is beyond the end of the scale."""
    return ALREADY_WORST if question.target.downward else ALREADY_BEST


def _others(inquiry: Inquiry, planner: Planner, first: Choice, varied: bool) -> Iterator[Choice]:
    earlier = [first]
    while True:
        if varied:
            planner = inquiry.planner(stale=earlier)
            for choice in earlier:
                planner.exclude(inquiry.options.resembling(choice))
        else:
            planner.exclude(inquiry.options.containing(earlier[-1]))
        while (following := planner.proven()) is not None and _has_spare_actions(inquiry, following):
            planner.exclude(inquiry.options.containing(following))
        if following is None:
            return
        earlier.append(following)
        yield following


def _has_spare_actions(inquiry: Inquiry, choice: Choice) -> bool:
    """Whether its direct moves, to the same values, work as well with fewer actions and for no more.

    Patterns cannot tell, since an action changes where the direct move that follows it starts, and so its price.
    """
    if choice.shifts.keys().isdisjoint(choice.moves):
        return False
    weight = inquiry.options.weight(choice)
    for size in range(len(choice.actions)):
        for actions in combinations(choice.actions, size):
            inquiry.clock.left()
            fewer = Choice(actions, inquiry.question.moves.shifts(actions) or {})
            moves = {p: end for p, end in choice.moves.items() if set(inquiry.ends(fewer, p)) != {end}}
            fewer = fewer._replace(moves=moves)
            if inquiry.options.weight(fewer) < weight and inquiry.works(fewer):
                return True
    return False


def _in_spare_time(inquiry: Inquiry) -> tuple[list[Choice], list[Plan]]:
    """Comparing case by case is what is hard. A plan that aims high enough for every case is sure, and quick."""
    question = inquiry.question
    spare = Inquiry(question, inquiry.start, inquiry.effort, Clock(inquiry.clock.seconds * _SPARE_TIME))
    firm = copy.copy(question)
    firm.conditions = {
        node: np.tile(accepts[spare.checker.possible(node, NOTHING) or slice(None)].all(axis=0), (len(accepts), 1))
        for node, accepts in question.conditions.items()
    }
    with suppress(OutOfTimeError):
        if (choice := spare.about(firm).planner().lightest()) is not None:
            choice = spare.planner().trimmed(choice)
            return [choice], [spare.plan(choice)]
    return [], []


def _out_of_time(inquiry: Inquiry) -> str:
    return f"the time limit of {inquiry.clock.seconds:g} s passed"
