"""An aggregate's rules, one by one or merged as in DEXi's "complex rules"."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError
from tiltpoint.engine.evaluate.evaluator import Outcome, outcome, possible
from tiltpoint.model.filling import conflicts
from tiltpoint.model.model import Model

MAX_MERGED_RULES = 100_000

_Box = tuple[slice, ...]


@dataclass(frozen=True, slots=True)
class Rule:
    """One rule, or several that were merged."""

    when: tuple[tuple[str, ...], ...]
    """For each argument, the values that the rule covers."""
    then: Outcome
    """Its result, or the several results of an interval rule."""


@dataclass(frozen=True, slots=True)
class RuleTable:
    """The rules of one aggregate. ``arguments`` are the names of its children."""

    attribute: str
    arguments: tuple[str, ...]
    rules: tuple[Rule, ...]
    derived: tuple[int, ...] = ()
    """Unless merged: the rules that were not entered, counted from 0."""
    conflicts: tuple[tuple[int, int], ...] = ()
    """Unless merged: each entered rule that is out of order with another, and one such other."""


def rules(model: Model, attribute: str, *, merged: bool = False) -> RuleTable:
    """An aggregate's rules in DEXi's order, or ``merged`` into ranges of values and sorted by result.

    Merged rules cover every combination and may overlap, but only where they agree. None of them can be widened or left
    out.

    A table can be merged in several ways, so the list may differ from DEXi's while saying the same. Tables of up to
    100,000 rules can be merged.
    """
    node = model.find(attribute)
    if node.rules is None:
        raise InputError(f'"{node.name}" {node.fault or "is an input"}. Name an aggregate that has rules.')
    arguments = [model.nodes[index] for index in node.arguments]
    distinct, kinds = np.unique(node.rules.weights, axis=0, return_inverse=True)
    results = [outcome(node.scale.values, possible(row), not set(row) <= {0, 1}) for row in distinct.tolist()]
    if not merged:
        conditions = product(*([(value,) for value in argument.scale.values] for argument in arguments))
        found = [Rule(when, results[kind]) for when, kind in zip(conditions, kinds.ravel().tolist(), strict=True)]
    elif kinds.size > MAX_MERGED_RULES:
        raise InputError(f'"{node.name}" has over {MAX_MERGED_RULES:,} rules, too many to merge. List them unmerged.')
    else:
        centres = distinct @ np.arange(len(node.scale)) / distinct.sum(axis=1)
        found = [
            Rule(tuple(tuple(a.scale.values[side]) for a, side in zip(arguments, box, strict=True)), results[kind])
            for kind in np.argsort(centres, kind="stable").tolist()
            for box in _cover(kinds.reshape(node.rules.shape) == kind)
        ]
    table = RuleTable(node.name, tuple(argument.name for argument in arguments), tuple(found))
    if merged:
        return table
    pairs = conflicts(node.rules, [argument.scale for argument in arguments], node.scale)
    return replace(table, derived=tuple(np.flatnonzero(~node.rules.entered).tolist()), conflicts=tuple(pairs.items()))


def _cover(inside: NDArray[np.bool_]) -> list[_Box]:
    """Boxes whose union is ``inside``: grow one from each cell not yet covered, then drop the needless."""
    covered = np.zeros(inside.shape, np.intp)
    boxes = []
    for cell in np.argwhere(inside).tolist():
        if not covered[tuple(cell)]:
            boxes.append(_grown(inside, cell))
            covered[boxes[-1]] += 1
    needed = []
    for box in boxes:
        if covered[box].min() > 1:
            covered[box] -= 1
        else:
            needed.append(box)
    return needed


def _grown(inside: NDArray[np.bool_], cell: list[int]) -> _Box:
    box = [slice(value, value + 1) for value in cell]
    for axis in reversed(range(len(cell))):
        low, high = cell[axis], cell[axis] + 1
        slab = np.moveaxis(inside[(*box[:axis], slice(None), *box[axis + 1 :])], axis, 0)
        while low > 0 and slab[low - 1].all():
            low -= 1
        while high < len(slab) and slab[high].all():
            high += 1
        box[axis] = slice(low, high)
    return tuple(box)
