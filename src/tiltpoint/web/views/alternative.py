"""The Alternative view: its tree and its plans."""

from collections.abc import Sequence
from typing import Any

from tiltpoint.analyses.saving import model_bytes
from tiltpoint.base.names import without_accents
from tiltpoint.engine.evaluate.evaluator import evaluator_of_all
from tiltpoint.model.alternatives import Alternatives
from tiltpoint.plans import choices
from tiltpoint.plans.obstacles import why_not
from tiltpoint.plans.report.file_names import file_name
from tiltpoint.plans.solve import solve_one
from tiltpoint.plans.wording.questions import obstacles_document
from tiltpoint.plans.wording.workbench import levels_listing, plans_document
from tiltpoint.present.document import Document, Section
from tiltpoint.tables.files import table_bytes
from tiltpoint.web.contents import File
from tiltpoint.web.questions import Edited, edited, planner_for, question_of, reporter_for, title
from tiltpoint.web.scenarios import Keys
from tiltpoint.web.session import Call
from tiltpoint.web.workspace import SCRATCH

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
    return {
        "name": name,
        "now": evaluator.one(edited(call, alternative, evaluator.needed)),
        "original": evaluator.one(original),
        "own_costs": {workspace.model.inputs[position].name: cost for position, cost in original.step_costs.items()},
        **neighbours(call, name=name),
    }


def neighbours(call: Call, *, name: str) -> dict[str, str | None]:
    names, row = ((), -1) if name == SCRATCH else (call.workspace.rows().names, call.workspace.row(name))
    return {"previous": names[row - 1] if row > 0 else None, "next": names[row + 1] if row + 1 < len(names) else None}


def plans(call: Call, *, alternative: Edited, scenario: Keys, count: int, margin: bool = False) -> dict[str, Any]:
    words, planner = planner_for(call, alternative, scenario, margin=margin, plans=count, varied=True)
    advice = solve_one(planner.question, planner.start, planner.effort)
    return {"standing": advice.standing, "document": plans_document(words, planner, advice)}


def levels(call: Call, *, alternative: Edited, scenario: Keys) -> dict[str, Any]:
    words, planner = planner_for(call, alternative, scenario)
    return {"levels": levels_listing(words, choices.levels(planner)), "downward": planner.question.target.downward}


def obstacles(call: Call, *, alternative: Edited, scenario: Keys) -> Document:
    words, planner = planner_for(call, alternative, scenario)
    yield Section(words.say("blocked.title"), list(obstacles_document(words, why_not(planner))))


def report(call: Call, *, alternative: Edited, scenario: Keys, language: str) -> File:
    question, name = question_of(call, scenario), title(alternative)
    one = Alternatives.of(question.model, [edited(call, alternative, question.inputs)], [name])
    return File(file_name(name), reporter_for(call, question, language).html([one]).encode())


def file(call: Call, *, alternatives: Sequence[Edited], format: str) -> File:
    """The changed alternatives as a table, or added to a copy of the model."""
    model = call.workspace.model
    names = [title(alternative) for alternative in alternatives]
    changed = Alternatives.of(model, [edited(call, alternative, ()) for alternative in alternatives], names)
    if format == "dxi":
        return File(f"{model.name} (changed).dxi", model_bytes(model, changed))
    table = call.workspace.with_own_columns(changed, [alternative["name"] for alternative in alternatives])
    return File("changed alternatives.xlsx", table_bytes(table, "xlsx"))
