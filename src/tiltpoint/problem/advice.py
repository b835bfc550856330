"""The answer to "what is the least that must change?"."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from tiltpoint.base.names import NameIndex

Known = str | float | tuple[str, ...]
"""A value's name, the number it was read from, or the several values that are possible."""

ALREADY_BEST = "already best"
ALREADY_WORST = "already worst"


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


class Change(NamedTuple):
    """An attribute's move from one value to another."""

    attribute: str
    before: Known
    after: Known
    worsens: bool = False
    """Whether this is, or may be, a step down its scale. Rules that are not monotone can reward that."""
    threshold: str | None = None
    """The numbers to get to, such as "below 120 kg N/ha"."""
    actions: tuple[str, ...] = ()
    """The plan's actions that move this input."""
    direct: bool = True
    """Whether the input is moved on its own account, after any actions. That can undo their side effect."""


@dataclass(frozen=True, slots=True)
class Plan:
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

    def apply(self, alternative: Mapping[str, Any]) -> dict[str, Any]:
        """A copy of ``alternative`` with the changes made."""
        changed = dict(alternative)
        keys = NameIndex([str(key) for key in changed])
        for change in self.changes:
            found = keys.matches(change.attribute)
            changed[keys.names[found[0]] if found else change.attribute] = change.after
        return changed


@dataclass(frozen=True, slots=True)
class Advice:
    """Ways to reach a target, cheapest first. Every plan in ``plans`` is sure to work."""

    status: Status
    plans: tuple[Plan, ...] = ()
    outcome: Known | None = None
    """The goal's value today."""
    reason: str | None = None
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
