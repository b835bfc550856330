"""Attribute weights: the slopes of the plane that best fits each rule table, as in DEXi."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from tiltpoint.analyses.tree import outline
from tiltpoint.model.attribute import Node
from tiltpoint.model.model import Model


@dataclass(frozen=True, slots=True)
class Weight:
    """One argument of one aggregate. Weights are percentages."""

    attribute: str
    parent: str
    depth: int
    local_weight: float
    """Its share among the parent's arguments."""
    global_weight: float
    """Its share of the goal through this parent."""
    total_weight: float
    """Its share of the goal through all its parents, which is more where it is linked."""


def weights(model: Model, *, goal: str | None = None, normalised: bool = False) -> tuple[Weight, ...]:
    """The weight of everything below the goal, in tree order.

    A plain weight measures the effect of one step; a ``normalised`` one, of crossing the whole scale. Only the size of
    an effect counts, not its sign. Weights are a linear summary of rules that need not be linear, and they take an
    unordered scale in the order written: ``sensitivity`` does neither.

    A plane is fitted to each table of rules by least squares, on the values' positions. The sizes of its slopes, scaled
    to sum to 100, are the local weights. Normalising multiplies each slope by its scale's number of steps. An interval
    rule counts at its middle.

    The weights equal those stored by DEXi in the tested files whose rules were all entered. They can differ in two
    cases. Where DEXi filled rules in, the finished table is fitted here, since that is the one that is evaluated. And a
    file from DEXi 5.04 was normalised by the number of values, where those from 5.05 count steps.
    """
    top = model.goal(goal)
    aggregates = [node for node in model.cone(top) if node.children]
    shares = {node.index: _shares(node, normalised) for node in aggregates}
    totals = defaultdict(float, {top.index: 100.0})
    for node in reversed(aggregates):
        for argument, share in zip(node.arguments, shares[node.index], strict=True):
            totals[argument] += totals[node.index] * share

    lines = outline(model, top)
    found = []
    for node, depth, above, axis in lines:
        if above is not None:
            parent = lines[above].node
            share = shares[parent.index][axis]
            through = totals[parent.index] * share
            found.append(Weight(node.name, parent.name, depth, 100 * share, through, totals[node.index]))
    return tuple(found)


def _shares(node: Node, normalised: bool) -> list[float]:
    """A table holds every combination, so each least-squares slope can be found on its own."""
    assert node.rules is not None
    results = (node.rules.chances @ np.arange(len(node.scale))).reshape(node.rules.shape)
    slopes = []
    for axis, size in enumerate(results.shape):
        offsets = np.arange(size) - (size - 1) / 2
        means = np.moveaxis(results, axis, 0).reshape(size, -1).mean(axis=1)
        # Rounding keeps noise from being shared out as weight in a table that has no slope.
        slope = round(abs(float(means @ offsets / (offsets @ offsets))), 12) if size > 1 else 0.0
        slopes.append(slope * (size - 1) if normalised else slope)
    total = sum(slopes)
    return [slope / total if total else 0.0 for slope in slopes]
