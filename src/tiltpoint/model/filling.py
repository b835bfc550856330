"""Deriving rules from those that were entered, by dominance and by weights, as DEXi does.

All work is done with every ordered scale running from worst to best, so descending ones need no special case.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tiltpoint.model.rules import Filling, Rules
from tiltpoint.model.scale import Order, Scale

_Ranks = NDArray[np.intp]
Marks = NDArray[np.bool_]


def derived(rules: Rules, known: Marks, arguments: Sequence[Scale], result: Scale) -> NDArray[np.float64]:
    """For every row, the results that the ``known`` rows leave it. Where they contradict each other, all."""
    top, filling = len(result) - 1, rules.filling
    if not result.ordered or not known.any():
        return np.ones(rules.weights.shape)
    low, high = _ends(rules, result)
    floor, ceiling = np.zeros_like(low), np.full_like(high, top)
    if filling.dominance:
        floor = _running(np.maximum, np.where(known, low, 0), arguments, upwards=True)
        ceiling = -_running(np.maximum, np.where(known, -high, -top), arguments, upwards=False)
    torn = floor > ceiling
    floor[torn], ceiling[torn] = 0, top
    if (line := _line((low + high) / 2, known, filling, arguments)) is not None:
        floor = ceiling = line.clip(floor, ceiling)
    ranks = np.array(result.ranks)
    return ((floor[:, None] <= ranks) & (ranks <= ceiling[:, None])).astype(np.float64)


def conflicts(rules: Rules, arguments: Sequence[Scale], result: Scale) -> dict[int, int]:
    """For each entered row that is out of order with another, one such other.

    Two rows conflict if one is at least as good in every argument, yet has a worse result.
    """
    if not result.ordered:
        return {}
    count, found = len(rules.weights), dict[int, int]()
    for ends in _ends(rules, result):
        for upwards in (True, False):
            own = ends if upwards else len(result) - 1 - ends
            # The row's number rides in the low digits, so that the greatest also tells whose it is.
            rival, row = np.divmod(
                _running(
                    np.maximum, np.where(rules.entered, own * count + np.arange(count), 0), arguments, upwards=upwards
                ),
                count,
            )
            beaten = np.flatnonzero(rules.entered & (rival > own))
            found.update(zip(beaten.tolist(), row[beaten].tolist(), strict=True))
    return dict(sorted(found.items()))


def most_telling(rules: Rules, arguments: Sequence[Scale], result: Scale) -> int | None:
    """The undecided row whose result, by dominance, rules out most results of the others, even at worst."""
    undecided = ~rules.entered & (rules.allowed.sum(axis=1) > 1)
    if not undecided.any():
        return None
    if not (result.ordered and rules.filling.dominance):
        return int(undecided.argmax())
    low, high = _ends(rules, result)
    least = np.full(len(low), np.iinfo(np.intp).max)
    for value in range(len(result)):
        raised = _running(np.add, (value - low).clip(0) * undecided, arguments, upwards=False)
        lowered = _running(np.add, (high - value).clip(0) * undecided, arguments, upwards=True)
        least = np.where((low <= value) & (value <= high), np.minimum(least, raised + lowered), least)
    return int(np.where(undecided, least, -1).argmax())


def _ends(rules: Rules, result: Scale) -> tuple[_Ranks, _Ranks]:
    allowed = rules.allowed[:, result.worst_first]
    return allowed.argmax(axis=1), len(result) - 1 - allowed[:, ::-1].argmax(axis=1)


def _running(join: np.ufunc, values: _Ranks, arguments: Sequence[Scale], *, upwards: bool) -> _Ranks:
    """For each row, the ``join`` of the values of all rows that are no better or, unless ``upwards``, no worse."""
    table = values.reshape([len(scale) for scale in arguments])
    for axis, scale in enumerate(arguments):
        if scale.ordered:
            turned = () if (scale.order is Order.ASCENDING) == upwards else (axis,)
            table = np.flip(join.accumulate(np.flip(table, turned), axis), turned)
    return table.flatten()


def _line(results: NDArray[np.float64], known: Marks, filling: Filling, arguments: Sequence[Scale]) -> _Ranks | None:
    """Each row's rank on the straight line from its weighted sum, if the known rows fix such a line."""
    if not filling.weights or not all(scale.ordered for scale in arguments):
        return None
    sums = np.zeros(1)
    for weight, scale in zip(filling.weights, arguments, strict=True):
        sums = np.add.outer(sums, weight * np.array(scale.ranks)).ravel()
    sums -= sums[known].mean()
    if np.ptp(sums[known]) < 1e-9:
        return None
    slope = sums[known] @ results[known] / (sums[known] @ sums[known])
    nudge = -1e-9 if filling.rounding < 0 else 1e-9
    ranks: _Ranks = np.floor(slope * sums + results[known].mean() + 0.5 + nudge).astype(np.intp)
    return ranks
