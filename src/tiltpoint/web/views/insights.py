"""The Alternative view: the analyses under its plans."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from tiltpoint.analyses import alternatives as analyses
from tiltpoint.analyses.alternatives_wording import differences_document, plus_minus_document, points_document
from tiltpoint.model.alternatives import Alternative
from tiltpoint.plans.advice import Plan
from tiltpoint.plans.choices import choices as find_choices
from tiltpoint.plans.fired import fired_rules
from tiltpoint.plans.measure import measure as find_measurements
from tiltpoint.plans.settled import settled_by
from tiltpoint.plans.wording import questions
from tiltpoint.present.document import Document
from tiltpoint.problem.moves import Change
from tiltpoint.web.questions import Edited, edited, planner_for, title
from tiltpoint.web.scenarios import Keys
from tiltpoint.web.session import Call

_SETTLING_SECONDS = 20
"""Settling takes a tenth of this."""


def rules(call: Call, *, alternative: Edited, scenario: Keys, plan: Mapping[str, Any]) -> Document:
    """``plan`` is one that the page was given."""

    def known(value: Any) -> Any:
        return tuple(value) if isinstance(value, list) else value

    def changes(records: Sequence[Mapping[str, Any]]) -> tuple[Change, ...]:
        return tuple(
            Change(record["attribute"], known(record["from"]), known(record.get("remaining", record["to"])))
            for record in records
        )

    shown = Plan(plan["cost"], changes(plan["changes"]), effects=changes(plan.get("effects", ())))
    words, planner = planner_for(call, alternative, scenario)
    return questions.rules_document(words, fired_rules(planner, shown))


def settled(call: Call, *, alternative: Edited, goal: str) -> Document:
    words, planner = planner_for(call, alternative, {"goal": goal}, margin=True, time_limit=_SETTLING_SECONDS)
    return questions.settled_document(words, settled_by(planner))


def choices(call: Call, *, alternative: Edited, scenario: Keys, budget: float | None) -> Document:
    words, planner = planner_for(call, alternative, scenario)
    return questions.choices_document(words, find_choices(planner, budget, with_levels=False), brief=False)


def measure(call: Call, *, alternative: Edited, scenario: Keys) -> Document:
    words, planner = planner_for(call, alternative, scenario)
    return questions.measurements_document(words, find_measurements(planner))


def plus_minus(call: Call, *, alternative: Edited, goal: str, everything: bool = False) -> Document:
    """The changes that help come first. The page has a heading of its own, here and for ``points``."""
    found = analyses.plus_minus(call.workspace.model, _under(call, alternative, goal), goal=goal)
    found = replace(found, variations=tuple(sorted(found.variations, key=lambda each: each.effect != "better")))
    return list(plus_minus_document(found, everything=everything))[1:]


def points(call: Call, *, alternative: Edited, goal: str) -> Document:
    found = analyses.selective_explanation(call.workspace.model, _under(call, alternative, goal), goal=goal)
    return list(points_document(found))[1:]


def compare(call: Call, *, base: Edited, alternative: Edited, goal: str) -> Document:
    first, second = _under(call, base, goal), _under(call, alternative, goal)
    found = analyses.compare(call.workspace.model, first, [second], goal=goal)
    return differences_document(found, [title(base), title(alternative)])


def _under(call: Call, alternative: Edited, goal: str) -> Alternative:
    model = call.workspace.model
    return edited(call, alternative, model.inputs_of(model.goal(goal)))
