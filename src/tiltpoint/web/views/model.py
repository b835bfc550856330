"""The Model view."""

from typing import Any

from tiltpoint.analyses.rules import rules
from tiltpoint.analyses.tree import outline
from tiltpoint.analyses.weights import Weight, weights
from tiltpoint.web.session import Call


def rule_page(call: Call, *, attribute: str, merged: bool, start: int, size: int) -> dict[str, Any]:
    model = call.workspace.model
    table = model.memo(("rule table", attribute, merged), lambda: rules(model, attribute, merged=merged))
    return {"arguments": table.arguments, "rules": table.rules[start : start + size], "total": len(table.rules)}


def goal_weights(call: Call, *, goal: str) -> tuple[Weight, ...]:
    return weights(call.workspace.model, goal=goal)


def goal_outline(call: Call, *, goal: str) -> list[dict[str, Any]]:
    model = call.workspace.model
    lines = outline(model, model.goal(goal))
    return [{"attribute": line.node.name, "depth": line.depth, "parent": line.parent} for line in lines]
