"""Ordering alternatives within their classes, as DEXiWin does."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from numpy.typing import NDArray

from tiltpoint.analyses.qq2 import offsets
from tiltpoint.base.errors import InputError
from tiltpoint.base.progress import Progress, stopped_by
from tiltpoint.base.settings import setting
from tiltpoint.engine.circuit.passes import Values
from tiltpoint.engine.evaluate.evaluator import evaluator, given_weights
from tiltpoint.engine.evaluate.lookup import Columns, lookup
from tiltpoint.engine.evaluate.weigh import used_twice
from tiltpoint.model.alternatives import Alternatives
from tiltpoint.model.attribute import Node
from tiltpoint.model.given import require_model
from tiltpoint.model.model import Model
from tiltpoint.model.rules import VAGUE

if TYPE_CHECKING:
    from tiltpoint.model.mapping import MappingSource

_Frame = TypeVar("_Frame")
_BLOCK_ROWS = 32_768
_BLOCK_CELLS = 200_000


@dataclass(frozen=True, eq=False)
class Ranked:
    """Each array has an entry for each alternative."""

    goal: Node
    scores: Values
    """The class, counted from 0 as the scale is listed, plus an offset within ±1/2. NaN if the class is uncertain."""
    ranks: NDArray[np.intp]
    """1 for the best, and equal for ties. 0 if the class is uncertain."""
    merits: Values
    """To sort by: higher is better on any scale. An uncertain class counts as the worst that it can be."""


def rank(model: Model, frame: _Frame, *, goal: str | None = None, mapping: "MappingSource" = None) -> _Frame:
    """A polars or pandas ``frame``, in its order, with each row's "score" and "rank" by DEXiWin's method QQ2.

    The score is the class, counted from 0, plus an offset between -1/2 and 1/2 that is higher for better rows. Rank 1
    is the best. A row whose gaps leave its class uncertain has neither.

    The scores equal DEXiWin's to 7 decimals. Classes count as the scale is listed, so on a descending goal sort by
    "rank". Equal scores share a rank.

    Scores come from the rules alone: a number counts only through its interval, and a distribution as the set of its
    values. They break ties within a class, and are no measure of distance. Where rules are not monotone, and in rare
    cases where they are, a better input can lower the score. A table may have 3,000 rules with one result.
    """
    from tiltpoint.model.mapping import load_mapping
    from tiltpoint.model.reader import Reader
    from tiltpoint.tables.frames import with_numbers

    require_model(model)
    top = model.goal(goal)
    frame, alternatives = Reader(model, model.inputs_of(top), load_mapping(mapping, model)).read_frame_rows(frame)
    found = ranking(model, alternatives, top)
    return with_numbers(frame, {"score": found.scores, "rank": found.ranks}, missing=found.ranks == 0)


def ranking(model: Model, alternatives: Alternatives, goal: Node, progress: Progress | None = None) -> Ranked:
    """``rank``, for alternatives that are already read. ``progress`` counts the tables, which take longest."""
    if not goal.scale.ordered:
        raise InputError(f'"{goal.name}" has no order to rank by. Choose another aggregate with {setting("goal")}.')
    if progress is not None:
        tables = [node for node in model.cone(goal) if node.rules]
        for done, node in enumerate(tables):
            with stopped_by(partial(progress, done, len(tables))):
                offsets(model, node)
    count, order = len(alternatives), np.array(goal.scale.ranks)
    classes, shifts, sure = np.empty(count, np.uint8), np.empty(count), np.ones(count, bool)
    for begin in range(0, count, _BLOCK_ROWS):
        block = slice(begin, begin + _BLOCK_ROWS)
        vague = {position: (listed, at[block]) for position, (listed, at) in alternatives.vague.items()}
        part = Alternatives(alternatives.values[:, block], vague=vague)
        values = lookup(model, goal).columns(part.values)
        classes[block] = values[goal.index]
        shifts[block], each = _shifts(model, goal, part, values)
        if each is not None:
            rows = begin + np.flatnonzero(values[goal.index] == VAGUE)
            possible = ~np.isnan(each)
            doubtful = possible.sum(axis=1) > 1
            if doubtful.any() and used_twice(model.cone(goal)):
                # QQ2 takes a link for an independent copy, and so finds classes that cannot occur.
                exact = evaluator(model, [goal]).weigh_many(alternatives.take(rows[doubtful]))[1]
                possible[doubtful] &= exact[goal].T > 0
            worst = np.where(possible, order, len(order)).argmin(axis=1)
            classes[rows], shifts[rows], sure[rows] = (
                worst,
                each[np.arange(len(rows)), worst],
                possible.sum(axis=1) == 1,
            )
    # Rounding lets equal scores tie, whatever order their terms were added in.
    merits = (order.take(classes) + shifts).round(9)
    return Ranked(goal, np.where(sure, (classes + shifts).round(9), np.nan), _places(merits, sure), merits)


def _places(merits: Values, sure: NDArray[np.bool_]) -> NDArray[np.intp]:
    distinct, counts = np.unique(merits[sure], return_counts=True)
    places = np.append(1 + counts.sum() - counts.cumsum(), 0)
    return np.where(sure, places.take(distinct.searchsorted(merits)), 0)


def _shifts(model: Model, goal: Node, rows: Alternatives, values: Columns) -> tuple[Values, Values | None]:
    """The goal's offset in each row; and for the rows where it is ``VAGUE``, one for each class, or NaN."""
    shifts: dict[int, Values] = {}
    spreads: dict[int, Values] = {}
    for node in model.cone(goal):
        vague = values[node.index] == VAGUE
        if node.rules is None:
            if vague.any():
                listed, places = given_weights(model, rows, node)
                spreads[node.index] = np.where(listed.T[places[vague]] > 0, 0.0, np.nan)
            continue
        rule = np.zeros(len(vague), np.min_scalar_type(len(node.rules.weights)))
        for index, size in zip(node.arguments, node.rules.shape, strict=True):
            rule *= size
            rule += values[index]
        base, slope = (
            table[np.arange(len(table)), node.rules.allowed.argmax(axis=1)] for table in offsets(model, node)
        )
        wide = rule.astype(np.intp)
        shifts[node.index] = shift = base.take(wide, mode="clip")
        if below := [shifts[index] for index in node.arguments if index in shifts and model.nodes[index].scale.ordered]:
            shift += slope.take(wide, mode="clip") * sum(below[1:], below[0])
        if vague.any():
            arguments = [
                _spread(model.nodes[i], vague, values[i], shifts.get(i), spreads.get(i)) for i in node.arguments
            ]
            spreads[node.index] = _mean_shifts(model, node, arguments)
    return shifts[goal.index], spreads.get(goal.index)


def _spread(
    node: Node, rows: NDArray[np.bool_], values: NDArray[np.uint8], shifts: Values | None, vague: Values | None
) -> Values:
    """An argument's offset for each of its values in these ``rows``, or NaN where it cannot have the value."""
    own = values[rows, None] == np.arange(len(node.scale))
    spread = np.where(own, 0.0 if shifts is None else shifts[rows, None], np.nan)
    if vague is not None:
        spread[values[rows] == VAGUE] = vague
    return spread if node.scale.ordered else spread * 0


def _mean_shifts(model: Model, node: Node, arguments: list[Values]) -> Values:
    """Each class takes the plain mean over the combinations that reach it."""
    assert node.rules is not None
    base, slope = offsets(model, node)
    rows = np.arange(len(arguments[0]))
    found = []
    for part in np.array_split(rows, min(len(rows), 1 + len(rows) * len(base) // _BLOCK_CELLS)):
        # Only the combinations that are possible are listed, and most rows have few.
        owners, rules, sums = np.arange(len(part)), np.zeros(len(part), np.intp), np.zeros(len(part))
        for spread in arguments:
            own = spread[part[owners]]
            kept, value = np.nonzero(own == own)
            owners, rules, sums = owners[kept], rules[kept] * own.shape[1] + value, sums[kept] + own[kept, value]
        kept, result = np.nonzero(node.rules.allowed[rules])
        cells, size = owners[kept] * base.shape[1] + result, len(part) * base.shape[1]
        total = np.bincount(cells, base[rules[kept], result] + slope[rules[kept], result] * sums[kept], size)
        with np.errstate(invalid="ignore"):
            found.append((total / np.bincount(cells, minlength=size)).reshape(len(part), -1))
    return np.concatenate(found)
