"""The names that ``import tiltpoint`` offers."""

from tiltpoint.base.errors import InputError
from tiltpoint.files.dxi import load
from tiltpoint.files.examples import example_path
from tiltpoint.files.dxi_writing import save
from tiltpoint.files.scenario import load_scenario, save_scenario
from tiltpoint.model.attribute import Attribute
from tiltpoint.model.model import Model
from tiltpoint.model.rules import Discretise
from tiltpoint.model.scale import Continuous, Order, Scale
from tiltpoint.model.thresholds import Cut
from tiltpoint.problem.advice import Advice, Change, Plan, Status
from tiltpoint.problem.scenario import Scenario

__all__ = [
    "Advice",
    "Attribute",
    "Change",
    "Continuous",
    "Cut",
    "Discretise",
    "InputError",
    "Model",
    "Order",
    "Plan",
    "Scale",
    "Scenario",
    "Status",
    "example_path",
    "load",
    "load_scenario",
    "save",
    "save_scenario",
]
