"""Which trials are worth buying before choosing one of several alternatives."""

from tiltpoint.questions.trials.campaign import Campaign, Stop, Trial
from tiltpoint.questions.trials.estimates import Estimate
from tiltpoint.questions.trials.planning import METHODS, Method, Plan, choose, plan
from tiltpoint.questions.trials.sample import Belief, Observation

__all__ = [
    "METHODS",
    "Belief",
    "Campaign",
    "Estimate",
    "Method",
    "Observation",
    "Plan",
    "Stop",
    "Trial",
    "choose",
    "plan",
]
