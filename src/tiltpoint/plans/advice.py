"""The answer to "what is the least that must change?"."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self

from tiltpoint.base.names import NameIndex
from tiltpoint.plans.priced import Priced
from tiltpoint.plans.texts import texts
from tiltpoint.present.language import Language
from tiltpoint.problem.moves import Change, Known


class Status(StrEnum):
    """How much is proven."""

    OPTIMAL = "optimal"
    """No plan is cheaper than the first."""
    REACHED = "reached"
    """The alternative meets the target as it is."""
    IMPOSSIBLE = "impossible"
    """No plan within the limits is sure to meet the target."""
    BEST_FOUND = "best found"
    """The plans work, but a cheaper one may exist."""
    UNDECIDED = "undecided"
    """No plan was found, and none was ruled out."""
    ALREADY_BEST = "already best"
    """A better value was asked for, there is none, and every other condition is met."""
    ALREADY_WORST = "already worst"
    """A worse value was asked for, there is none, and every other condition is met."""


_MET = Status.REACHED, Status.ALREADY_BEST, Status.ALREADY_WORST


class Cause(StrEnum):
    """Why there is no plan, or why the work stopped short of a proof."""

    ALREADY_BEST = "already best"
    """There is no better value."""
    ALREADY_WORST = "already worst"
    """There is no worse value."""
    BLOCKED = "blocked"
    """No plan within the limits reaches the target."""
    NOT_SURE = "not sure"
    """No plan works whatever the unknown inputs and interval rules turn out to be."""
    TIME_LIMIT = "time limit"
    """Time ran out."""
    NONE_ACCEPTED = "none accepted"
    """A black box accepted none of the alternatives that it was asked about."""
    BUDGET_SPENT = "budget spent"
    """A search used up its budget of calls."""
    METHOD_STOPPED = "method stopped"
    """A search's method had nothing more that was worth trying."""
    BOX_FAILED = "box failed"
    """A black box failed, or answered nonsense."""
    INTERRUPTED = "interrupted"
    GRID = "grid"
    """What is proven holds for the numbers on the inputs' grids, and not for those between them."""
    GRID_REJECTED = "grid rejected"
    """A search was interrupted."""


class Reason(str):
    """A cause in English words, which remembers how to say itself in other languages.

    ``fields`` fill in the cause's text. ``answered`` lists the outcomes that a box gave, where none was wanted.
    """

    cause: Cause
    fields: dict[str, str | float]

    def __new__(cls, cause: Cause, **fields: str | float) -> Self:
        reason = super().__new__(cls, _reason_text(texts(), cause, fields))
        reason.cause, reason.fields = cause, fields
        return reason

    def __getnewargs_ex__(self) -> tuple[tuple[Cause], dict[str, str | float]]:
        return (self.cause,), self.fields

    def worded(self, say: Language) -> str:
        return _reason_text(say, self.cause, self.fields)


def _reason_text(say: Language, cause: Cause, fields: Mapping[str, str | float]) -> str:
    text = say("cause.time" if cause is Cause.TIME_LIMIT and "seconds" not in fields else f"cause.{cause}", **fields)
    return say("cause.answered", reason=text, answered=fields["answered"]) if "answered" in fields else text


class Standing(StrEnum):
    """Which of a table's counts an alternative belongs to."""

    ALREADY_BEST = "already best"
    ALREADY_WORST = "already worst"
    REACHED = "reached"
    REACHABLE = "reachable"
    BLOCKED = "blocked"
    UNDECIDED = "undecided"


@dataclass(frozen=True, slots=True)
class Plan(Priced):
    """Changes that together reach the target."""

    cost: float
    """The cost of all its changes and actions, less any savings."""
    changes: tuple[Change, ...]
    """The inputs that move, directly or through an action."""
    actions: tuple[str, ...] = ()
    """The names of the actions that it takes."""
    outcome: Known | None = None
    """The goal's value afterwards."""
    effects: tuple[Change, ...] = ()
    """The aggregates that move, from the inputs up to the goal."""
    chance: float | None = None
    """Set only on a plan that might work: the probability that it does."""

    @property
    def size(self) -> int:
        """The number of changes, as limits count them: an action is one, whatever it moves."""
        return len(self.actions) + sum(change.direct for change in self.changes)

    def apply(self, alternative: Mapping[str, Any]) -> dict[str, Any]:
        """A copy of ``alternative`` with the changes made. "At least" leaves alone a value that is enough."""
        changed, own = dict(alternative), list(dict(alternative))
        keys = NameIndex([str(key) for key in own])
        for change in self.changes:
            found = keys.matches(change.attribute)
            key = own[found[0]] if found else change.attribute
            now = changed.get(key)
            if change.bound and not change.actions and isinstance(change.before, tuple) and now in change.before:
                changed[key] = now if now in change.remaining else change.after
            else:
                changed[key] = change.result
        return changed


@dataclass(frozen=True, slots=True)
class Advice(Priced):
    """Ways to reach a target, cheapest first. Every plan in ``plans`` is sure to work."""

    status: Status
    """How much is proven. It equals its own text, as in ``advice.status == "optimal"``."""
    plans: tuple[Plan, ...] = ()
    """Cheapest first. There are none if the target is met already, or if no plan was found."""
    outcome: Known | None = None
    """The goal's value today."""
    reason: Reason | None = None
    """Why there is no plan, or why the work stopped short of a proof."""
    lower_bound: float = 0
    """No plan costs less than this."""
    ties: int | None = None
    """How many plans match the first in cost and number of changes; ``None`` where not counted exactly.

    They are counted where all inputs are known and the scenario has no actions or forbidden combinations, or where the
    plans listed go past the last of them. With free steps, only plans with nothing to spare count, and at most 20,000
    are sifted.
    """
    unknown: tuple[str, ...] = ()
    """The inputs whose values are not known."""
    might: Plan | None = None
    """A plan that only might work, with its exact ``chance``.

    It is offered where no plan is sure, or where it costs at most half as much as the sure one and has a chance of 75%
    or more. It is the likeliest of the plans that are cheapest in some case; past 16 cases, in the two extreme ones and
    a sample of 16. Values are equally likely unless the cell gives weights, inputs are independent, and an interval
    rule shares its chance evenly.
    """
    calls: int | None = None
    """How many alternatives a black box was asked about."""

    @property
    def cause(self) -> Cause | None:
        """``reason`` as a code."""
        return None if self.reason is None else self.reason.cause

    @property
    def cost(self) -> float:
        """Of the cheapest plan: 0 if none is needed, and infinite if there is none."""
        return self.plans[0].cost if self.plans else 0 if self.status in _MET else math.inf

    @property
    def proven(self) -> bool:
        """Whether the status is a proof, as all are but "best found" and "undecided"."""
        return self.status not in (Status.BEST_FOUND, Status.UNDECIDED)

    @property
    def standing(self) -> Standing:
        if self.status in _MET:
            return Standing(self.status.value)
        return Standing.REACHABLE if self.plans else Standing.BLOCKED if self.proven else Standing.UNDECIDED


def already(
    outcome: Known | None, *, downward: bool, unknown: tuple[str, ...] = (), calls: int | None = None
) -> Advice:
    """Nothing lies beyond the end of the scale."""
    status = Status.ALREADY_WORST if downward else Status.ALREADY_BEST
    return Advice(status, (), outcome, Reason(Cause(status.value)), unknown=unknown, calls=calls)
