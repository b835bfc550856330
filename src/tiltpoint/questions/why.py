"""Why an alternative has its outcome, and why its plan works or none does."""

from dataclasses import dataclass

from tiltpoint.problem.advice import Advice
from tiltpoint.questions.fired import FiredRule, fired_rules
from tiltpoint.questions.inquiry import Inquiry
from tiltpoint.questions.obstacles import Obstacles, why_not
from tiltpoint.questions.portfolio import BLOCKED, standing
from tiltpoint.questions.reach import advise
from tiltpoint.questions.settled import Settled, settled_by


@dataclass(frozen=True, slots=True)
class Reasons:
    settled: Settled
    advice: Advice
    rules: tuple[FiredRule, ...]
    """Of the cheapest plan."""
    obstacles: Obstacles | None
    """Where the target is blocked."""


def why(inquiry: Inquiry) -> Reasons:
    advice = advise(inquiry)
    rules = fired_rules(inquiry, advice.plans[0]) if advice.plans else ()
    obstacles = why_not(inquiry) if standing(advice) == BLOCKED else None
    return Reasons(settled_by(inquiry), advice, rules, obstacles)
