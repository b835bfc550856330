"""Where each rule stands within its class, by the method QQ2 that DEXiWin ranks with.

The rules of one class form a graph by dominance. They get levels that keep the graph's edges as short and as even
as they can be, with each at least as long as the number of arguments that it changes.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError
from tiltpoint.base.progress import checkpoint
from tiltpoint.engine.circuit.passes import Values
from tiltpoint.model.attribute import Node
from tiltpoint.model.model import Model

MAX_GROUP = 3_000
_TOP_WEIGHT = 0.01
_STIFFNESS = 1e3
_DENSE = 500
"""Up to this many levels, a sparse solver would not repay its import."""
_Numbers = NDArray[np.intp]


class Offsets(NamedTuple):
    """Rules by classes: a result's offset is ``base`` plus ``slope`` times the sum of its ordered arguments'."""

    base: Values
    slope: Values


def offsets(model: Model, node: Node) -> Offsets:
    """The offsets of a finished aggregate."""
    assert node.rules is not None
    scales = [model.nodes[index].scale for index in node.arguments]
    if node.bands is not None:
        return Offsets(*np.zeros((2, *node.rules.weights.shape)))
    try:
        return _offsets(node.rules.allowed.tobytes(), tuple((scale.ordered, scale.ranks) for scale in scales))
    except InputError as error:
        raise InputError(f'"{node.name}" {error.text}') from None


@lru_cache(maxsize=1024)
def _offsets(table: bytes, scales: tuple[tuple[bool, tuple[int, ...]], ...]) -> Offsets:
    """Keyed by content, as tables repeat within a model and outlast its edits."""
    places = np.indices([len(ranks) for _, ranks in scales]).reshape(len(scales), -1)
    allowed = np.frombuffer(table, bool).reshape(places.shape[1], -1)
    ranks = np.array([np.take(own, place) for (ordered, own), place in zip(scales, places, strict=True) if ordered])
    groups = np.zeros(len(allowed), np.intp)
    for (ordered, own), place in zip(scales, places, strict=True):
        groups = groups if ordered else groups * len(own) + place
    found = Offsets(*np.zeros((2, *allowed.shape)))
    for value in range(allowed.shape[1] if len(ranks) else 0):
        for group in np.unique(groups[allowed[:, value]]):
            rows = np.flatnonzero(allowed[:, value] & (groups == group))
            found.base[rows, value], found.slope[rows, value] = _placed(ranks[:, rows])
    return found


def _placed(ranks: _Numbers) -> tuple[Values, Values]:
    """``Offsets`` for the rules of one group, given as arguments by rules."""
    arguments, count = ranks.shape
    if count == 1:
        return np.zeros(1), np.full(1, 1 / arguments)
    if count > MAX_GROUP:
        raise InputError(f"has over {MAX_GROUP:,} rules with one result, too many to rank. Group its children.")
    below = ~np.eye(count, dtype=bool)
    for own in ranks:
        below &= own[:, None] <= own
    as_numbers = below.astype(np.float32)
    lower, upper = np.nonzero(below & (as_numbers @ as_numbers == 0))
    steps = ranks[:, upper] - ranks[:, lower]
    least, greatest = np.flatnonzero(~below.any(axis=0)), np.flatnonzero(~below.any(axis=1))
    top, bottom = count, count + 1
    levels = spread_levels(
        np.concatenate([lower, np.full(len(least), bottom), greatest]),
        np.concatenate([upper, least, np.full(len(greatest), top)]),
        np.concatenate([np.count_nonzero(steps, axis=0), np.full(len(least) + len(greatest), arguments)]),
    )
    base = (levels[:count] - arguments / 2) / (levels[top] - arguments) - 0.5
    room, next_to = 0.5 - abs(base), steps.sum(axis=0) == 1
    for ends in (lower, upper):
        np.minimum.at(room, ends[next_to], arguments * (base[upper] - base[lower])[next_to] / 2)
    return base, 2 * room / arguments


def _solved(cells: tuple[_Numbers, _Numbers], entries: Values, load: NDArray[Any]) -> Values:
    """Solves the symmetric system that has the sums of ``entries`` in its ``cells``, less its last row and column."""
    size = len(load)
    if size <= _DENSE:
        system = np.bincount(cells[0] * size + cells[1], entries, size**2).reshape(size, size)
        return np.asarray(np.linalg.solve(system[:-1, :-1], load[:-1]), float)
    from scipy.sparse import csc_array
    from scipy.sparse.linalg import splu

    sparse = csc_array((entries, cells), (size, size))[:-1, :-1]
    factors = splu(sparse, "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
    return np.asarray(factors.solve(load[:-1]), float)


def spread_levels(lower: _Numbers, upper: _Numbers, lengths: _Numbers) -> Values:
    """The levels that minimise the edges' squares and a little of the top's, with no edge below its length.

    The last node is the bottom, at 0, and the one before it the top. This is the method of multipliers with Newton
    steps, each of which solves one Laplacian system: far quicker here than general solvers.
    """
    size = int(lower.max()) + 1
    cells = (
        np.concatenate([lower, upper, lower, upper, [size - 2]]),
        np.concatenate([lower, upper, upper, lower, [size - 2]]),
    )
    levels, forces = np.zeros(size), np.zeros(len(lower))

    def cost(levels: Values, wanted: Values) -> float:
        gaps = levels[upper] - levels[lower]
        short = np.maximum(wanted - gaps, 0)
        return float(gaps @ gaps + _TOP_WEIGHT * levels[-2] ** 2 + _STIFFNESS * (short @ short))

    def newton(taut: NDArray[np.bool_], wanted: Values) -> Values:
        springs, pulls = 1 + _STIFFNESS * taut, _STIFFNESS * taut * wanted
        load = np.bincount(upper, pulls, size) - np.bincount(lower, pulls, size)
        return np.append(_solved(cells, np.concatenate([springs, springs, -springs, -springs, [_TOP_WEIGHT]]), load), 0)

    for _ in range(10_000):
        checkpoint()
        wanted = lengths + forces
        taut = levels[upper] - levels[lower] < wanted
        trial = newton(taut, wanted)
        short = wanted - (trial[upper] - trial[lower])
        if (np.where(taut, -short, short) < 1e-11).all():
            levels, before, forces = trial, forces, np.maximum(short, 0)
            if abs(forces - before).max() < 1e-10:
                return levels
            continue
        step, present = trial - levels, cost(levels, wanted)
        while cost(levels + step, wanted) > present * (1 + 1e-14):
            step /= 2
        levels = levels + step
    raise ArithmeticError("The levels of a class did not settle.")
