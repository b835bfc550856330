"""Which trials are worth buying before choosing one of several alternatives."""

from tiltpoint.questions.trials import Belief, Campaign, Estimate, Observation, Plan, Stop, Trial, choose, plan

__all__ = ["Belief", "Campaign", "Estimate", "Observation", "Plan", "Stop", "Trial", "choose", "plan"]
