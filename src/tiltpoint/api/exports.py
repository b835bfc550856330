"""The names that ``import tiltpoint`` offers."""

from tiltpoint.api.advising import (
    best_within,
    fired_rules,
    levels,
    margin,
    measure,
    portfolio,
    settled_by,
    shared_changes,
    trade_off,
    why_not,
)
from tiltpoint.api.analyses import (
    best_worst,
    compare,
    distribution,
    plus_minus,
    selective_explanation,
    sensitivity,
    worst_best,
)
from tiltpoint.api.evaluate import evaluate, evaluate_all
from tiltpoint.api.reach import reach, reach_all
from tiltpoint.api.reports import report
from tiltpoint.api.search import search
from tiltpoint.base.errors import InputError
from tiltpoint.files.dxi import load
from tiltpoint.files.dxi_writing import save
from tiltpoint.files.examples import example_path
from tiltpoint.files.scenario import load_scenario, save_scenario
from tiltpoint.model.attribute import Attribute
from tiltpoint.model.model import Model
from tiltpoint.model.rules import Discretise
from tiltpoint.model.scale import Continuous, Order, Scale
from tiltpoint.model.thresholds import Cut
from tiltpoint.present import notebook
from tiltpoint.present.charts import Chart
from tiltpoint.present.charts.plans import levels_chart, levers_chart, outcomes_chart, trade_off_chart
from tiltpoint.problem.advice import Advice, Change, Plan, Status
from tiltpoint.problem.scenario import Scenario
from tiltpoint.questions.analyses.rules import rules
from tiltpoint.questions.analyses.tree import describe
from tiltpoint.questions.analyses.weights import weights
from tiltpoint.runners.searching import BoxError

notebook.register()

__all__ = [
    "Advice",
    "Attribute",
    "BoxError",
    "Change",
    "Chart",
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
    "best_within",
    "best_worst",
    "compare",
    "describe",
    "distribution",
    "evaluate",
    "evaluate_all",
    "example_path",
    "fired_rules",
    "levels",
    "levels_chart",
    "levers_chart",
    "load",
    "load_scenario",
    "margin",
    "measure",
    "outcomes_chart",
    "plus_minus",
    "portfolio",
    "reach",
    "reach_all",
    "report",
    "rules",
    "save",
    "save_scenario",
    "search",
    "selective_explanation",
    "sensitivity",
    "settled_by",
    "shared_changes",
    "trade_off",
    "trade_off_chart",
    "weights",
    "why_not",
    "worst_best",
]
