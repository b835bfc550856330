"""The Alternative view: its tree and its plans."""

from collections.abc import Sequence
from typing import Any

from tiltpoint.analyses.saving import model_bytes
from tiltpoint.base.names import without_accents
from tiltpoint.engine.evaluate.evaluator import evaluator_of_all
from tiltpoint.model.alternatives import Alternatives
from tiltpoint.model.reader import alternatives_table
from tiltpoint.plans.advise import advise
from tiltpoint.plans.choices import levels
from tiltpoint.plans.obstacles import why_not
from tiltpoint.plans.portfolio import standing
from tiltpoint.plans.reasons import limit_text
from tiltpoint.tables.files import table_bytes
from tiltpoint.web.inquiries import Edited, edited, inquire, title
from tiltpoint.web.scenarios import Keys
from tiltpoint.web.session import Call
from tiltpoint.web.workspace import SCRATCH, File

_FOUND = 50


def find(call: Call, *, text: str) -> dict[str, Any]:
    wanted, names = without_accents(text), call.workspace.rows().names
    found = [name for name in names if wanted in without_accents(name)] if wanted else names
    return {"names": found[:_FOUND], "total": len(found)}


def values(call: Call, *, alternative: Edited, goal: str) -> dict[str, Any]:
    """Every value under the goal, with and without the edits, and what else the view shows of the row."""
    workspace, name = call.workspace, alternative["name"]
    evaluator = evaluator_of_all(workspace.model, goal, "set", False)
    original = workspace.alternative(name, evaluator.needed)
    names, row = ((), -1) if name == SCRATCH else (workspace.rows().names, workspace.row(name))
    return {
        "name": name,
        "now": evaluator.one(edited(call, alternative, evaluator.needed)),
        "original": evaluator.one(original),
        "own_costs": {workspace.model.inputs[position].name: cost for position, cost in original.step_costs.items()},
        "previous": names[row - 1] if row > 0 else None,
        "next": names[row + 1] if row + 1 < len(names) else None,
    }


def plans(call: Call, *, alternative: Edited, scenario: Keys, count: int) -> dict[str, Any]:
    planner = inquire(call, alternative, scenario)
    advice, question = advise(planner, plans=count, varied=True), planner.question
    return {
        "advice": advice,
        "standing": standing(advice),
        "target": question.target.words,
        "priced": question.scenario.priced or bool(planner.start.step_costs),
    }


def level_costs(call: Call, *, alternative: Edited, scenario: Keys) -> list[dict[str, Any]]:
    found = levels(inquire(call, alternative, scenario))
    return [
        {"value": level.value, "status": level.advice.status, "cost": level.cost if level.advice.plans else None}
        for level in found
    ]


def obstacles(call: Call, *, alternative: Edited, scenario: Keys) -> dict[str, Any]:
    found = why_not(inquire(call, alternative, scenario))
    return {"limits": [limit_text(limit) for limit in found.limits], "advice": found.advice, "proven": found.proven}


def changed_file(call: Call, *, alternatives: Sequence[Edited], format: str) -> File:
    """The changed alternatives as a table, or added to a copy of the model."""
    model = call.workspace.model
    names = [title(alternative) for alternative in alternatives]
    changed = Alternatives.of(model, [edited(call, alternative, ()) for alternative in alternatives], names)
    if format == "dxi":
        return File(f"{model.name} (changed).dxi", model_bytes(model, changed))
    return File("changed alternatives.xlsx", table_bytes(alternatives_table(model, changed), "xlsx"))
