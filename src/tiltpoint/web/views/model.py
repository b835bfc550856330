"""The Model view. Its ``goal`` is ``None`` where none can be evaluated."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tiltpoint.analyses import charts, tree
from tiltpoint.analyses.model_wording import attribute_document, overview_document
from tiltpoint.analyses.rules import rules as rule_table
from tiltpoint.analyses.weights import weights
from tiltpoint.base.errors import InputError
from tiltpoint.present.document import Document, Picture, Text
from tiltpoint.web.questions import description_of
from tiltpoint.web.session import Call

_BARS, _OUTLINES = 40, 3


def rules(call: Call, *, attribute: str, start: int, size: int) -> dict[str, Any]:
    """Merged where they agree."""
    model = call.workspace.model
    table = model.memo(("rule table", attribute), lambda: rule_table(model, attribute, merged=True))
    return {"arguments": table.arguments, "rules": table.rules[start : start + size], "total": len(table.rules)}


def overview(call: Call, *, goal: str | None) -> Document:
    model = call.workspace.model
    return overview_document(description_of(model), weights(model, goal=goal) if goal else ())


def attribute(call: Call, *, name: str, goal: str | None) -> Document:
    model = call.workspace.model
    node = model.find(name)
    in_itself = weights(model, goal=name) if node.children and node.index not in model.faults else ()
    return attribute_document(name, weights(model, goal=goal) if goal else (), in_itself)


def chart(call: Call, *, kind: str, attributes: Sequence[str], names: Sequence[str]) -> Document:
    """Of the alternatives with these ``names``, or else of as many as it has room for, from the first on."""
    workspace = call.workspace
    model = workspace.model
    if kind == "Rules":
        return [Picture(charts.rules_chart(model, attributes[0]))]
    rows = workspace.rows(model.inputs_of(*map(model.find, attributes)))
    if not (count := len(rows.names)):
        raise InputError("This chart shows alternatives, and the model stores none. Open a table of them.")
    room = {"Bars": _BARS, "Radar": _OUTLINES}.get(kind, count)
    chosen = rows.alternatives.take(np.array([*map(workspace.row, names)] or range(min(room, count))))
    if kind == "Bars":
        drawn = charts.bar_chart(model, chosen, attribute=attributes[0])
    elif kind == "Scatter":
        drawn = charts.scatter_chart(model, chosen, x=attributes[0], y=attributes[1])
    else:
        drawn = charts.radar_chart(model, chosen, attributes=attributes)
    left = "" if names or count <= room else f"These are the first {room} of {count:,} alternatives."
    return [Picture(drawn), Text(left, "quiet")]


def outline(call: Call, *, goal: str) -> list[dict[str, Any]]:
    lines = tree.outline(call.workspace.model, call.workspace.model.goal(goal))
    return [{"attribute": line.node.name, "depth": line.depth, "parent": line.parent} for line in lines]
