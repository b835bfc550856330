"""A model's tree as people read it, with what is unfinished or suspect in it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tiltpoint.model.attribute import Node
from tiltpoint.model.model import Model
from tiltpoint.model.scale import Order, Scale


@dataclass(frozen=True, slots=True)
class ScaleValue:
    """One value on a scale."""

    name: str
    description: str
    group: str
    """One of "bad", "good" and "" (neutral)."""


@dataclass(frozen=True, slots=True)
class Place:
    """One line of the tree. A linked attribute has several."""

    attribute: str
    depth: int
    parent: int | None
    """The position of the parent's line."""
    kind: str
    """One of "input", "aggregate" and "link"."""
    description: str
    values: tuple[ScaleValue, ...]
    """Empty where there is no scale; the intervals of a continuous input."""
    order: Order | None
    continuous: bool
    unit: str
    rules: int
    """The number of its rules."""
    evaluable: bool
    """False if this attribute, or one below it, lacks a scale or rules."""


@dataclass(frozen=True, slots=True)
class Finding:
    """Something about an attribute that its author should know."""

    attribute: str
    kind: str
    """One of "no scale", "no rules", "missing rules", "interval rules" and "not monotone"; or from ``check``,
    "never fires", "never reached", "never matters" and "not checked"."""
    message: str
    rules: tuple[int, ...] = ()
    """The rules that never fire, counted from 0."""


@dataclass(frozen=True, slots=True)
class Description:
    """A model's tree and faults, with the numbers of its inputs, aggregates and links."""

    name: str
    description: str
    goal: str | None
    """The default goal, if one root depends on every input in use."""
    inputs: int
    aggregates: int
    links: int
    alternatives: tuple[str, ...]
    """The names of the stored alternatives."""
    attributes: tuple[Place, ...]
    """In file order, parents before children."""
    findings: tuple[Finding, ...]


def describe(model: Model, *, attribute: str | None = None) -> Description:
    """The model's tree with its scales and faults; with ``attribute``, only that part of the tree.

    These faults are among the ``findings``:

    | Kind | Meaning |
    | --- | --- |
    | "no scale", "no rules" | What depends on this attribute cannot be evaluated. The rest of the model works. |
    | "missing rules" | Some rules allow every value. |
    | "interval rules" | Some rules allow several values. |
    | "not monotone" | A better argument surely gives a worse result somewhere. It may be meant, or a slip. |
    """
    nodes = model.nodes if attribute is None else _subtree(model, model.find(attribute))
    return Description(
        name=model.name,
        description=model.description,
        goal=model.default_goal.name if model.default_goal else None,
        inputs=len(model.inputs),
        aggregates=len(model.order) - len(model.inputs),
        links=len(model.nodes) - len(model.order),
        alternatives=tuple(name for name, _ in model.alternatives),
        attributes=tuple(_place(model, node, nodes[0]) for node in nodes),
        findings=tuple(finding for node in nodes if node.link is None for finding in _findings(model, node)),
    )


def _subtree(model: Model, top: Node) -> tuple[Node, ...]:
    """``top`` and the places below it in file order. Links are not followed."""
    last = top
    while last.children:
        last = model.nodes[last.children[-1]]
    return model.nodes[top.index : last.index + 1]


class Line(NamedTuple):
    """A place in a goal's tree, with a link replaced by its target."""

    node: Node
    depth: int
    parent: int | None
    """The position of the parent's line."""
    axis: int
    """Which of the parent's arguments this is."""


def outline(model: Model, top: Node) -> tuple[Line, ...]:
    """The tree of all that ``top`` depends on, parents first.

    A linked aggregate's own arguments are listed once: where the model defines it or, if that is outside
    this tree, at the first link to it.
    """

    def build() -> tuple[Line, ...]:
        defined_here = {child for node in model.cone(top) for child in node.children}
        lines: list[Line] = []
        opened = set()
        pending = [(top, Line(top, 0, None, 0))]
        while pending:
            place, line = pending.pop()
            node = line.node
            if node.index not in opened and (place is node or node.index not in defined_here):
                opened.add(node.index)
                for axis in reversed(range(len(node.children))):
                    below = Line(model.nodes[node.arguments[axis]], line.depth + 1, len(lines), axis)
                    pending.append((model.nodes[node.children[axis]], below))
            lines.append(line)
        return tuple(lines)

    return model.memo(("outline", top), build)


def _place(model: Model, node: Node, top: Node) -> Place:
    scale = node.declared_scale
    values = map(ScaleValue, scale.values, scale.descriptions, scale.groups) if scale else ()
    thresholds = scale.thresholds if scale else None
    return Place(
        attribute=node.name,
        depth=node.depth - top.depth,
        parent=None if node.parent is None or node is top else node.parent - top.index,
        kind="input" if node.is_input else "aggregate" if node.children else "link",
        description=node.description,
        values=tuple(values),
        order=scale.order if scale else None,
        continuous=thresholds is not None,
        unit=thresholds.unit if thresholds else "",
        rules=len(node.rules.weights) if node.rules else 0,
        evaluable=(node.index if node.link is None else node.link) not in model.faults,
    )


def _findings(model: Model, node: Node) -> list[Finding]:
    if node.declared_scale is None:
        return [Finding(node.name, "no scale", "It has no scale, so nothing that depends on it can be evaluated.")]
    if node.rules is None:
        message = "It has no usable rules, so nothing that depends on it can be evaluated."
        return [Finding(node.name, "no rules", message)] if node.children else []
    findings = []
    widths = node.rules.allowed.sum(axis=1)
    missing = int(((widths > 1) & (widths == len(node.scale))).sum())
    if missing:
        findings.append(Finding(node.name, "missing rules", f"Undecided in {missing} of its {len(widths)} rules."))
    if intervals := int((widths > 1).sum()) - missing:
        message = f"Several results in {intervals} of its {len(widths)} rules."
        findings.append(Finding(node.name, "interval rules", message))
    arguments = [model.nodes[index] for index in node.arguments]
    for axis, argument in enumerate(arguments):
        if node.scale.ordered and argument.scale.ordered and (rows := _reversal(node, axis, argument.scale)):
            before, after = (argument.scale.values[int(np.unravel_index(row, node.rules.shape)[axis])] for row in rows)
            message = (
                f'A better "{argument.name}" can make it worse, '
                f'as from "{before}" to "{after}" in rules {rows[0] + 1} and {rows[1] + 1}.'
            )
            findings.append(Finding(node.name, "not monotone", message))
    return findings


def _reversal(node: Node, axis: int, argument: Scale) -> tuple[int, int] | None:
    """Two rules that differ only in one argument, where the better argument surely gives a worse result."""
    assert node.rules is not None
    ranks = np.array(node.scale.ranks)
    # Each line holds the rules that differ only in this argument, from its worst value to its best.
    lines = np.moveaxis(np.arange(len(node.rules.weights)).reshape(node.rules.shape), axis, -1)
    lines = lines.reshape(-1, len(argument))[:, np.argsort(argument.ranks)]
    lowest = np.where(node.rules.allowed, ranks, len(ranks)).min(axis=1)[lines]
    highest = np.where(node.rules.allowed, ranks, -1).max(axis=1)[lines]
    falls = np.argwhere(highest < np.maximum.accumulate(lowest, axis=1))
    if not len(falls):
        return None
    line, step = falls[0]
    return int(lines[line, lowest[line, :step].argmax()]), int(lines[line, step])
