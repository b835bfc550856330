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


_MET = Status.REACHED, Status.ALREADY_BEST, Status.ALREADY_WORST


class Cause(StrEnum):
    """Why there is no plan, or why the work stopped short of a proof."""

    ALREADY_BEST = "already best"
    ALREADY_WORST = "already worst"
    BLOCKED = "blocked"
    NOT_SURE = "not sure"
    """No plan works whatever the unknown inputs and interval rules turn out to be."""
    TIME_LIMIT = "time limit"
    NONE_ACCEPTED = "none accepted"
    """From here on, they are a search's."""
    BUDGET_SPENT = "budget spent"
    METHOD_STOPPED = "method stopped"
    BOX_FAILED = "box failed"
    INTERRUPTED = "interrupted"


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
    changes: tuple[Change, ...]
    actions: tuple[str, ...] = ()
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
        changed = dict(alternative)
        keys = NameIndex([str(key) for key in changed])
        for change in self.changes:
            found = keys.matches(change.attribute)
            key = keys.names[found[0]] if found else change.attribute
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
    plans: tuple[Plan, ...] = ()
    outcome: Known | None = None
    """The goal's value today."""
    reason: Reason | None = None
    """Why there is no plan, or why the work stopped short of a proof."""
    lower_bound: float = 0
    """No plan costs less than this."""
    ties: int | None = None
    """How many plans match the first in cost and number of changes; ``None`` where not counted exactly."""
    unknown: tuple[str, ...] = ()
    """The inputs whose values are not known."""
    might: Plan | None = None
    """A plan that only might work, where none is sure or this one is far cheaper and likely."""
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
