"""The Model view. Its ``goal`` is ``None`` where none can be evaluated."""

from typing import Any

from tiltpoint.analyses import tree
from tiltpoint.analyses.model_wording import attribute_document, overview_document
from tiltpoint.analyses.rules import rules as rule_table
from tiltpoint.analyses.weights import weights
from tiltpoint.present.document import Document
from tiltpoint.web.questions import description_of
from tiltpoint.web.session import Call


def rules(call: Call, *, attribute: str, merged: bool, start: int, size: int) -> dict[str, Any]:
    model = call.workspace.model
    table = model.memo(("rule table", attribute, merged), lambda: rule_table(model, attribute, merged=merged))
    return {"arguments": table.arguments, "rules": table.rules[start : start + size], "total": len(table.rules)}


def overview(call: Call, *, goal: str | None) -> Document:
    model = call.workspace.model
    return overview_document(description_of(model), weights(model, goal=goal) if goal else ())


def attribute(call: Call, *, name: str, goal: str | None) -> Document:
    model = call.workspace.model
    node = model.find(name)
    in_itself = weights(model, goal=name) if node.children and node.index not in model.faults else ()
    return attribute_document(name, weights(model, goal=goal) if goal else (), in_itself)


def outline(call: Call, *, goal: str) -> list[dict[str, Any]]:
    lines = tree.outline(call.workspace.model, call.workspace.model.goal(goal))
    return [{"attribute": line.node.name, "depth": line.depth, "parent": line.parent} for line in lines]
