"""The further questions about one alternative. All take the keywords of ``reach``."""

from collections.abc import Callable, Mapping
from typing import Any, Unpack

from tiltpoint.model.cells import Value
from tiltpoint.model.given import read_alternative
from tiltpoint.model.mapping import MappingSource
from tiltpoint.model.model import Model
from tiltpoint.plans import choices, fired, obstacles, settled
from tiltpoint.plans import measure as measuring
from tiltpoint.plans.advice import Plan
from tiltpoint.plans.keywords import Keywords, read_keywords
from tiltpoint.plans.planner import Planner
from tiltpoint.plans.priced import labelled
from tiltpoint.problem.question import Question, resolve
from tiltpoint.problem.scenario import Scenario

_Values = Mapping[str, Value]


def levels(
    model: Model, alternative: _Values, *, mapping: MappingSource = None, **options: Unpack[Keywords]
) -> tuple[choices.Level, ...]:
    """The cheapest way to each value of the goal (or better), worst first."""
    planner = _planner(model, alternative, mapping, options)
    return labelled(choices.levels(planner), planner.question.scenario.currency)


def best_within(
    model: Model, alternative: _Values, *, budget: float, mapping: MappingSource = None, **options: Unpack[Keywords]
) -> choices.Affordable:
    """The best outcome that ``budget`` is sure to buy, and the cheapest plan for it."""
    planner = _planner(model, alternative, mapping, options)
    return labelled(choices.best_within(planner, budget), planner.question.scenario.currency)


def trade_off(
    model: Model, alternative: _Values, *, mapping: MappingSource = None, **options: Unpack[Keywords]
) -> choices.TradeOff:
    """Cost against the number of changes: the cheapest plan, then dearer ones with ever fewer changes.

    An action counts as one change.
    """
    planner = _planner(model, alternative, mapping, options)
    return labelled(choices.trade_off(planner), planner.question.scenario.currency)


def shared_changes(
    model: Model, alternative: _Values, *, mapping: MappingSource = None, **options: Unpack[Keywords]
) -> choices.SharedChanges:
    """The changes and actions that every plan of the least cost includes. Each plan goes at least that far."""
    planner = _planner(model, alternative, mapping, options)
    return labelled(choices.shared_changes(planner), planner.question.scenario.currency)


def fired_rules(
    model: Model, alternative: _Values, plan: Plan, *, mapping: MappingSource = None, **options: Unpack[Keywords]
) -> tuple[fired.FiredRule, ...]:
    """The rules that ``plan`` fires on its way to the goal. Give the keywords that the plan was found with."""
    return fired.fired_rules(_planner(model, alternative, mapping, options), plan)


def settled_by(
    model: Model, alternative: _Values, *, mapping: MappingSource = None, **options: Unpack[Keywords]
) -> settled.Settled:
    """A smallest set of inputs that settles today's outcome, whatever the others are.

    The set always does settle the outcome. On models with links, proving that none is smaller can be hard, so the proof
    stops after a tenth of the time limit, and the result has a lower bound on the size.
    """
    return settled.settled_by(_planner(model, alternative, mapping, options, settled.today_question))


def why_not(
    model: Model, alternative: _Values, *, mapping: MappingSource = None, **options: Unpack[Keywords]
) -> obstacles.Obstacles:
    """A smallest set of limits that block the target, and the plan that lifting them opens.

    Each of these counts as one limit: all the limits on one input, a fixed aggregate, an entry of ``keep``, ``require``
    or ``forbid``, and ``max_changes``. A lifted move that had no price costs 1 a step.
    """
    planner = _planner(model, alternative, mapping, options)
    return labelled(obstacles.why_not(planner), planner.question.scenario.currency)


def measure(
    model: Model, alternative: _Values, *, mapping: MappingSource = None, **options: Unpack[Keywords]
) -> measuring.Measurements:
    """The unknown inputs, ranked by what knowing each is worth for its price, and those that cannot matter.

    It looks one measurement ahead. Inputs are ranked by the chance of opening a sure plan where there is none, then by
    the expected fall in the cost of the cheapest sure plan, then by the share of the doubt (entropy) about today's
    outcome that goes. Each of the three is divided by the input's price under the scenario's key ``measure``.

    An input cannot matter if, however the other unknowns turn out, knowing it changes neither today's outcome nor the
    least cost. This is checked for up to 256 cases of the others; past that, the input stays in the ranking.

    If time runs out there is no result, and ``InputError`` is raised. The command says so for that alternative, and
    goes on.
    """
    planner = _planner(model, alternative, mapping, options)
    return labelled(measuring.measure(planner), planner.question.scenario.currency)


def _planner(
    model: Model,
    alternative: _Values,
    mapping: MappingSource,
    options: Mapping[str, Any],
    question_of: Callable[[Model, Scenario], Question] = resolve,
) -> Planner:
    question, effort = read_keywords(model, options, question_of)
    return Planner(question, read_alternative(model, alternative, question.inputs, mapping), effort)
