"""Which trials are worth buying before choosing one of several alternatives."""

from tiltpoint.present import notebook
from tiltpoint.questions.trials import Belief, Campaign, Estimate, Observation, Plan, Stop, Trial, choose, plan
from tiltpoint.runners.trials.report import RunReport
from tiltpoint.runners.trials.session import run

notebook.register()

__all__ = [
    "Belief",
    "Campaign",
    "Estimate",
    "Observation",
    "Plan",
    "RunReport",
    "Stop",
    "Trial",
    "choose",
    "plan",
    "run",
]
