"""The names that ``import tiltpoint`` offers."""

from tiltpoint.analyses import alternatives_wording, difference_wording, model_wording  # noqa: F401 (for notebooks)
from tiltpoint.analyses.alternatives import compare, plus_minus, selective_explanation
from tiltpoint.analyses.charts import bar_chart, radar_chart, rules_chart, scatter_chart
from tiltpoint.analyses.checks import check
from tiltpoint.analyses.difference import Difference, diff
from tiltpoint.analyses.evaluate import evaluate, evaluate_all
from tiltpoint.analyses.ranking import rank
from tiltpoint.analyses.rules import rules
from tiltpoint.analyses.saving import save
from tiltpoint.analyses.sensitivity import distribution, sensitivity
from tiltpoint.analyses.tree import describe
from tiltpoint.analyses.weights import weights
from tiltpoint.base.errors import InputError
from tiltpoint.base.examples import example_path
from tiltpoint.base.notes import InputWarning
from tiltpoint.blackbox.api import search, search_all
from tiltpoint.blackbox.search import BoxError
from tiltpoint.fitting import wording as _fitting_in_notebooks  # noqa: F401
from tiltpoint.fitting.calibration import calibrate
from tiltpoint.fitting.results import Calibration
from tiltpoint.fitting.validation import Validation, validate
from tiltpoint.model.attribute import Attribute
from tiltpoint.model.dexi.reading import load
from tiltpoint.model.model import Model
from tiltpoint.model.rules import Discretise
from tiltpoint.model.scale import Continuous, Order, Scale
from tiltpoint.model.thresholds import Cut
from tiltpoint.plans.advice import Advice, Cause, Plan, Status
from tiltpoint.plans.answers import Answers
from tiltpoint.plans.extremes import best_worst, worst_best
from tiltpoint.plans.programme.api import programme
from tiltpoint.plans.programme.files import programme_report
from tiltpoint.plans.programme.result import Programme
from tiltpoint.plans.programme.wording import curve_chart
from tiltpoint.plans.questions import (
    best_within,
    fired_rules,
    levels,
    measure,
    settled_by,
    shared_changes,
    trade_off,
    why_not,
)
from tiltpoint.plans.reach import advise_all, margin, portfolio, reach, reach_all
from tiltpoint.plans.report.write import report
from tiltpoint.plans.wording import notebook as _plans_in_notebooks  # noqa: F401
from tiltpoint.plans.wording.charts import levels_chart, levers_chart, outcomes_chart, trade_off_chart
from tiltpoint.present import notebook
from tiltpoint.present.charts import Chart
from tiltpoint.problem.moves import Change
from tiltpoint.problem.scenario import Scenario
from tiltpoint.problem.scenario_files import load_scenario, save_scenario

notebook.register()

__all__ = [
    "Advice",
    "Answers",
    "Attribute",
    "BoxError",
    "Calibration",
    "Cause",
    "Change",
    "Chart",
    "Continuous",
    "Cut",
    "Difference",
    "Discretise",
    "InputError",
    "InputWarning",
    "Model",
    "Order",
    "Plan",
    "Programme",
    "Scale",
    "Scenario",
    "Status",
    "Validation",
    "advise_all",
    "bar_chart",
    "best_within",
    "best_worst",
    "calibrate",
    "check",
    "compare",
    "curve_chart",
    "describe",
    "diff",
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
    "programme",
    "programme_report",
    "radar_chart",
    "rank",
    "reach",
    "reach_all",
    "report",
    "rules",
    "rules_chart",
    "save",
    "save_scenario",
    "scatter_chart",
    "search",
    "search_all",
    "selective_explanation",
    "sensitivity",
    "settled_by",
    "shared_changes",
    "trade_off",
    "trade_off_chart",
    "validate",
    "weights",
    "why_not",
    "worst_best",
]
