"""The further questions about plans. All take the keywords of ``reach``."""

from collections.abc import Mapping
from typing import Any, Unpack

from tiltpoint.base.progress import Progress
from tiltpoint.model.cells import Value
from tiltpoint.model.mapping import MappingSource, load_mapping
from tiltpoint.model.model import Model
from tiltpoint.model.reader import Reader
from tiltpoint.plans import choices, fired, obstacles, settled
from tiltpoint.plans import measure as measuring
from tiltpoint.plans.advice import Advice, Plan
from tiltpoint.plans.advise import advise
from tiltpoint.plans.answers import advise_all
from tiltpoint.plans.keywords import Asking, inquire, read_asking
from tiltpoint.plans.margin import margin_question
from tiltpoint.plans.portfolio import Portfolio, tally_levers

_Values = Mapping[str, Value]


def levels(model: Model, alternative: _Values, **options: Unpack[Asking]) -> tuple[choices.Level, ...]:
    """The cheapest way to each value of the goal (or better), worst first."""
    return choices.levels(inquire(model, alternative, options))


def best_within(model: Model, alternative: _Values, *, budget: float, **options: Unpack[Asking]) -> choices.Affordable:
    """The best outcome that ``budget`` is sure to buy, and the cheapest plan for it."""
    return choices.best_within(inquire(model, alternative, options), budget)


def trade_off(model: Model, alternative: _Values, **options: Unpack[Asking]) -> choices.TradeOff:
    """Cost against the number of changes: the cheapest plan, then dearer ones with ever fewer changes."""
    return choices.trade_off(inquire(model, alternative, options))


def shared_changes(model: Model, alternative: _Values, **options: Unpack[Asking]) -> choices.SharedChanges:
    """The changes and actions that every plan of the least cost includes."""
    return choices.shared_changes(inquire(model, alternative, options))


def fired_rules(
    model: Model, alternative: _Values, plan: Plan, **options: Unpack[Asking]
) -> tuple[fired.FiredRule, ...]:
    """The rules that ``plan`` fires on its way to the goal. Give the keywords that the plan was found with."""
    return fired.fired_rules(inquire(model, alternative, options), plan)


def settled_by(model: Model, alternative: _Values, **options: Unpack[Asking]) -> settled.Settled:
    """A smallest set of inputs that settles today's outcome, whatever the others are."""
    return settled.settled_by(inquire(model, alternative, options, settled.today_question))


def why_not(model: Model, alternative: _Values, **options: Unpack[Asking]) -> obstacles.Obstacles:
    """A smallest set of limits that block the target, and the plan that lifting them opens."""
    return obstacles.why_not(inquire(model, alternative, options))


def margin(
    model: Model, alternative: _Values, *, plans: int = 1, varied: bool = False, **options: Unpack[Asking]
) -> Advice:
    """The least change that would lose the present outcome, at the scenario's costs, leaving what it fixes."""
    return advise(inquire(model, alternative, options, margin_question), plans=plans, varied=varied)


def measure(model: Model, alternative: _Values, **options: Unpack[Asking]) -> measuring.Measurements:
    """The unknown inputs, ranked by what knowing each is worth for its price, and those that cannot matter."""
    return measuring.measure(inquire(model, alternative, options))


def portfolio(
    model: Model,
    frame: Any,
    *,
    mapping: MappingSource = None,
    progress: Progress | None = None,
    **options: Unpack[Asking],
) -> Portfolio:
    """For a polars or pandas frame: outcomes before and after, how many are blocked, and the levers."""
    question, effort = read_asking(model, options)
    alternatives = Reader(model, question.inputs, load_mapping(mapping, model)).read_frame(frame)
    answers = advise_all(question, alternatives, effort=effort, progress=progress)
    return tally_levers(question, alternatives, answers, effort, progress).portfolio(question)
