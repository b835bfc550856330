"""An aggregate's rules as their author works on them: entered, derived, in conflict, and which to enter next."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tiltpoint.model.edits.draft import Draft
from tiltpoint.model.edits.rules import table_of
from tiltpoint.model.filling import conflicts, most_telling
from tiltpoint.model.model import Model
from tiltpoint.model.rules import Filling
from tiltpoint.model.scale import Scale
from tiltpoint.model.thresholds import Cut


@dataclass(frozen=True, slots=True)
class SheetRow:
    when: Sequence[str]
    then: Sequence[str]
    """Its possible results, worst first."""
    entered: bool
    conflict: int | None
    """An entered rule that it is out of order with."""


@dataclass(frozen=True, slots=True)
class RuleSheet:
    """Rules are counted from 0. An aggregate that has none yet is a table of undecided ones."""

    arguments: Sequence[str]
    start: int
    rows: Sequence[SheetRow]
    total: int
    entered: int
    undecided: int
    """The derived rules that have several results."""
    conflicts: Sequence[int]
    telling: int | None
    """The undecided rule whose result settles most of the others."""
    filling: Filling
    ends: tuple[int, int] | None
    """The rules for the worst and the best arguments, where all scales are ordered. Only then can weights fill."""
    cuts: Sequence[Cut] | None
    """Its thresholds, if its child is a number."""


def rule_sheet(model: Model, attribute: str, around: int | None, size: int) -> RuleSheet:
    """The page of ``size`` rules that holds the rule ``around``, or else the most telling one."""
    part, grid = table_of(Draft(model), attribute)
    rules, scales, result = grid.rules(), part.arguments(), part.values
    clashes, telling = conflicts(rules, scales, result), most_telling(rules, scales, result)
    total = len(rules.weights)
    start = min((telling or 0) if around is None else around, total - 1) // size * size

    def row(number: int) -> SheetRow:
        places = np.unravel_index(number, rules.shape)
        when = [scale.values[int(at)] for scale, at in zip(scales, places, strict=True)]
        then = [result.values[value] for value in result.worst_first if rules.allowed[number, value]]
        return SheetRow(when, then, bool(rules.entered[number]), clashes.get(number))

    return RuleSheet(
        arguments=[model.nodes[index].name for index in model.find(attribute).arguments],
        start=start,
        rows=[row(number) for number in range(start, min(start + size, total))],
        total=total,
        entered=int(grid.entered.sum()),
        undecided=int((grid.undecided & ~grid.entered).sum()),
        conflicts=list(clashes),
        telling=telling,
        filling=grid.filling,
        ends=(_end(scales, 0), _end(scales, -1)) if all(scale.ordered for scale in (result, *scales)) else None,
        cuts=part.cuts if part.banded else None,
    )


def _end(scales: Sequence[Scale], end: int) -> int:
    return int(np.ravel_multi_index([scale.worst_first[end] for scale in scales], [*map(len, scales)]))
