"""The Alternative view: the analyses under its plans."""

from collections.abc import Mapping, Sequence
from typing import Any

from tiltpoint.analyses import alternatives as analyses
from tiltpoint.model.alternatives import Alternative
from tiltpoint.plans.advice import Plan
from tiltpoint.plans.choices import choices
from tiltpoint.plans.fired import fired_rules
from tiltpoint.plans.measure import measure
from tiltpoint.plans.settled import settled_by
from tiltpoint.plans.wording import questions
from tiltpoint.present.document import Document
from tiltpoint.problem.moves import Change
from tiltpoint.web.questions import Edited, edited, planner_for, wording
from tiltpoint.web.scenarios import Keys
from tiltpoint.web.session import Call

_SETTLING_SECONDS = 20
"""Settling takes a tenth of this."""


def rules(call: Call, *, alternative: Edited, scenario: Keys, plan: Mapping[str, Any]) -> Document:
    """``plan`` is one that the page was given."""

    def changes(records: Sequence[Mapping[str, Any]]) -> tuple[Change, ...]:
        return tuple(Change(record["attribute"], record["from"], record["to"]) for record in records)

    shown = Plan(plan["cost"], changes(plan["changes"]), effects=changes(plan.get("effects", ())))
    planner = planner_for(call, alternative, scenario)
    return list(questions.rules_document(wording(planner), fired_rules(planner, shown)))


def settled(call: Call, *, alternative: Edited, goal: str) -> Document:
    planner = planner_for(call, alternative, {"goal": goal}, margin=True, time_limit=_SETTLING_SECONDS)
    return list(questions.settled_document(wording(planner), settled_by(planner)))


def further_choices(call: Call, *, alternative: Edited, scenario: Keys, budget: float | None) -> Document:
    planner = planner_for(call, alternative, scenario)
    return list(questions.choices_document(wording(planner), choices(planner, budget)))


def measurements(call: Call, *, alternative: Edited, scenario: Keys) -> Document:
    planner = planner_for(call, alternative, scenario)
    return list(questions.measurements_document(wording(planner), measure(planner)))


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
