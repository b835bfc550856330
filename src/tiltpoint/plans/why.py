"""Why an alternative has its outcome, and why its plan works or none does."""

from dataclasses import dataclass

from tiltpoint.plans.advice import Advice, Standing
from tiltpoint.plans.advise import advise
from tiltpoint.plans.fired import FiredRule, fired_rules
from tiltpoint.plans.obstacles import Obstacles, why_not
from tiltpoint.plans.planner import Planner
from tiltpoint.plans.settled import Settled, settled_by


@dataclass(frozen=True, slots=True)
class Explanation:
    settled: Settled
    advice: Advice
    rules: tuple[FiredRule, ...]
    """Of the cheapest plan."""
    obstacles: Obstacles | None
    """Where the target is blocked."""


def why(planner: Planner) -> Explanation:
    advice = advise(planner)
    rules = fired_rules(planner, advice.plans[0]) if advice.plans else ()
    obstacles = why_not(planner) if advice.standing is Standing.BLOCKED else None
    return Explanation(settled_by(planner), advice, rules, obstacles)
