"""Laying out the choices: what each outcome costs, what a budget buys, and what the cheapest plans share."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import NamedTuple

from tiltpoint.base.clock import OutOfTimeError
from tiltpoint.base.errors import InputError
from tiltpoint.plans.advice import Advice, Plan, Status
from tiltpoint.plans.advise import advise
from tiltpoint.plans.planner import Planner
from tiltpoint.plans.priced import Priced
from tiltpoint.problem.moves import Change
from tiltpoint.problem.options import Choice, Pattern
from tiltpoint.problem.question import level_questions, resolve
from tiltpoint.problem.target import require_order


@dataclass(frozen=True, slots=True)
class Level(Priced):
    """The way to one value of the goal, or better."""

    value: str
    """The value of the goal."""
    advice: Advice
    """What ``reach`` says of that target."""

    @property
    def cost(self) -> float:
        """0 if it is reached; infinite if there is no plan."""
        return self.advice.cost


@dataclass(frozen=True, slots=True)
class Affordable(Priced):
    """The best that a budget is sure to buy."""

    budget: float
    """The budget that was given."""
    level: Level | None
    """``None`` if the budget does not even meet the scenario's requirements."""
    proven: bool
    """Whether everything better is proven to cost more than the budget."""


class Compromise(NamedTuple):
    """The cheapest plan that makes no more than so many changes."""

    changes: int
    """The number of changes, where an action counts as one."""
    plan: Plan


@dataclass(frozen=True, slots=True)
class TradeOff(Priced):
    """The cheapest plan for each number of changes that is worth having: each has fewer, and costs more."""

    points: tuple[Compromise, ...]
    """From the cheapest plan to the one with the fewest changes."""
    proven: bool
    """False if time ran out before the list was complete."""


@dataclass(frozen=True, slots=True)
class SharedChanges(Priced):
    """What every plan of the least cost does. Each moves these inputs at least this far."""

    changes: tuple[Change, ...]
    """The direct moves that they share."""
    actions: tuple[str, ...]
    """The names of the actions that they share."""
    proven: bool
    """False if time ran out before the list was complete."""


@dataclass(frozen=True, slots=True)
class Choices:
    """All of the above for one alternative."""

    levels: tuple[Level, ...]
    affordable: Affordable | None
    trade_off: TradeOff
    shared: SharedChanges


def choices(planner: Planner, budget: float | None, *, with_levels: bool = True) -> Choices:
    affordable = None if budget is None else best_within(planner, budget)
    return Choices(levels(planner) if with_levels else (), affordable, trade_off(planner), shared_changes(planner))


def levels(planner: Planner) -> tuple[Level, ...]:
    """Each value of the goal, in the wanted direction."""
    each = level_questions(planner.question)
    return tuple(Level(value, advise(planner.about(towards), might=False)) for value, towards in each)


def best_within(planner: Planner, budget: float) -> Affordable:
    if not isinstance(budget, Real) or not budget >= 0:
        raise InputError(f"The budget must be 0 or more, not {budget!r}.")
    require_order(planner.question.goal, "Look at the cost of each value instead.")
    proven, most = True, budget + planner.options.weighing.rounding
    for level in reversed(levels(planner)):
        if level.cost <= most and level.cost < math.inf:
            return Affordable(budget, level, proven)
        proven &= level.advice.status is Status.IMPOSSIBLE or level.advice.lower_bound > most
    return Affordable(budget, None, proven)


def trade_off(planner: Planner) -> TradeOff:
    model, scenario = planner.question.model, planner.question.scenario
    points: list[Compromise] = []
    try:
        choice = planner.cheapest()
        while choice is not None and choice.size:
            points.append(Compromise(choice.size, planner.plan(choice)))
            choice = planner.about(resolve(model, replace(scenario, max_changes=choice.size - 1))).cheapest()
    except OutOfTimeError:
        return TradeOff(tuple(points), False)
    return TradeOff(tuple(points), True)


def shared_changes(planner: Planner) -> SharedChanges:
    """A change is shared if the cheapest plan without it costs more."""
    moves, options = planner.question.moves, planner.options
    changes: list[Change] = []
    actions: list[str] = []
    try:
        first = planner.cheapest()
        if first is None:
            return SharedChanges((), (), True)
        needed = partial(_needed, planner, options.cost(first))
        actions.extend(moves.actions[action].name for action in first.actions if needed(Pattern([action], {})))
        for position in first.moves:
            if (option := _furthest_shared(planner, first, position, needed)) is not None:
                changes.append(Choice(moves={position: option}).change(moves, planner.start, position))
    except OutOfTimeError:
        return SharedChanges(tuple(changes), tuple(actions), False)
    return SharedChanges(tuple(changes), tuple(actions), True)


def _needed(planner: Planner, cost: float, pattern: Pattern) -> bool:
    other = planner.cheapest(pattern)
    return other is None or planner.options.cost(other) > cost


def _furthest_shared(planner: Planner, plan: Choice, position: int, needed: Callable[[Pattern], bool]) -> int | None:
    for option in planner.options.within(plan, position):
        moved = planner.ends(Choice(moves={position: option}), position) != planner.start.possible(position)
        if moved and needed(Pattern((), {position: partial(planner.options.passing, position, option)})):
            return option
    return None
