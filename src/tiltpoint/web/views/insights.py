"""The Alternative view: the analyses under its plans."""

from collections.abc import Mapping, Sequence
from typing import Any

from tiltpoint.analyses import alternatives as analyses
from tiltpoint.model.alternatives import Alternative
from tiltpoint.plans.advice import Advice, Plan
from tiltpoint.plans.advise import advise
from tiltpoint.plans.choices import best_within, shared_changes, trade_off
from tiltpoint.plans.fired import FiredRule, fired_rules
from tiltpoint.plans.margin import margin_question
from tiltpoint.plans.measure import Measurements, measure
from tiltpoint.plans.planner import Effort
from tiltpoint.plans.settled import Settled, settled_by, today_question
from tiltpoint.problem.moves import Change
from tiltpoint.web.inquiries import Edited, edited, inquire
from tiltpoint.web.scenarios import Keys
from tiltpoint.web.session import Call

_SETTLING = Effort(time_limit=20)
"""Settling takes a tenth of this, and cannot be cancelled."""


def rules(call: Call, *, alternative: Edited, scenario: Keys, plan: Mapping[str, Any]) -> tuple[FiredRule, ...]:
    """``plan`` is one that the page was given."""

    def changes(records: Sequence[Mapping[str, Any]]) -> tuple[Change, ...]:
        return tuple(Change(record["attribute"], record["from"], record["to"]) for record in records)

    shown = Plan(plan["cost"], changes(plan["changes"]), effects=changes(plan.get("effects", ())))
    return fired_rules(inquire(call, alternative, scenario), shown)


def settled(call: Call, *, alternative: Edited, goal: str) -> Settled:
    return settled_by(inquire(call, alternative, {"goal": goal}, today_question, _SETTLING))


def choices(call: Call, *, alternative: Edited, scenario: Keys, budget: float | None) -> dict[str, Any]:
    planner = inquire(call, alternative, scenario)
    return {
        "affordable": None if budget is None else best_within(planner, budget),
        "trade_off": trade_off(planner),
        "shared": shared_changes(planner),
    }


def margin(call: Call, *, alternative: Edited, scenario: Keys, count: int) -> Advice:
    return advise(inquire(call, alternative, scenario, margin_question), plans=count, varied=True)


def measurements(call: Call, *, alternative: Edited, scenario: Keys) -> Measurements:
    return measure(inquire(call, alternative, scenario))


def plus_minus(call: Call, *, alternative: Edited, goal: str) -> analyses.PlusMinus:
    return analyses.plus_minus(call.workspace.model, _under(call, alternative, goal), goal=goal)


def points(call: Call, *, alternative: Edited, goal: str) -> analyses.Points:
    return analyses.selective_explanation(call.workspace.model, _under(call, alternative, goal), goal=goal)


def compare(call: Call, *, base: Edited, alternative: Edited, goal: str) -> tuple[analyses.Compared, ...]:
    return analyses.compare(
        call.workspace.model, _under(call, base, goal), [_under(call, alternative, goal)], goal=goal
    )


def _under(call: Call, alternative: Edited, goal: str) -> Alternative:
    model = call.workspace.model
    return edited(call, alternative, model.inputs_of(model.goal(goal)))
