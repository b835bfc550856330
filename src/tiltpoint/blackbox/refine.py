"""Shortening a plan's moves to numbers between those of their grids, by bisection."""

import math
from collections.abc import Iterator

import numpy as np

from tiltpoint.blackbox.history import BoxCall
from tiltpoint.blackbox.inputs import multiple
from tiltpoint.blackbox.row import Proposal, Row

_PLANS = 4
"""The cheapest plan on the grid need not be the cheapest once refined, so this many get the chance."""
_PROBES = 3
"""Each batch cuts an interval in four."""
_CALLS = 12
"""About what one input takes."""


def reserve(row: Row) -> int:
    """The calls to keep for refining the best plan."""
    if not row.task.rates or (best := row.history.best) is None:
        return 0
    moved = len(row.task.rates.keys() & row.task.space.moved(best.point))
    return min(row.budget // 5, _CALLS * moved * len(row.task.space.cases))


def refinements(row: Row) -> Iterator[Proposal]:
    """Batches, each chosen once the history has the answers to the last."""
    for plan in row.history.plans(max(row.plans or 0, _PLANS)):
        yield from _refine(row, plan)


def _refine(row: Row, plan: BoxCall) -> Iterator[Proposal]:
    """Narrow the dearest interval between a number that is enough and one that is not, for as long as that can pay."""
    task, point, start = row.task, plan.point, row.task.space.start
    enough, short = {}, {}
    for position in task.rates.keys() & task.space.moved(point):
        before = int(point[position]) - (1 if point[position] > start[position] else -1)
        enough[position], short[position] = task.number(position, point[position]), task.number(position, before)
    while True:
        gaps = {p: abs(enough[p] - short[p]) * task.rates[p][enough[p] > short[p]] for p in sorted(short)}
        listed = row.listed()
        if not gaps or (len(listed) >= (row.plans or 1) and plan.cost - sum(gaps.values()) >= listed[-1].cost):
            return
        position = max(gaps, key=gaps.__getitem__)
        between = _between(short[position], enough[position], task.axes[position].unit)
        if not between:
            del short[position]
            continue
        probes = [{**plan.numbers, position: number} for number in between]
        allowed = [numbers for numbers in probes if task.obey(point[None], numbers)[0]]
        told = len(row.history.refined)
        if allowed:
            yield Proposal(np.tile(point, (len(allowed), 1)), allowed)
        accepted = [call for call in row.history.refined[told:] if call.accepted and call.numbers in allowed]
        plan = min(accepted, key=lambda call: probes.index(dict(call.numbers)), default=plan)
        enough[position] = plan.numbers.get(position, enough[position])
        failed = between[: between.index(enough[position])] if accepted else between
        short[position] = failed[-1] if failed else short[position]


def _between(short: float, enough: float, unit: float) -> list[float]:
    """Evenly spaced multiples of ``unit`` strictly between the two, in that order."""
    low, high = math.floor(min(short, enough) / unit + 1e-6), math.ceil(max(short, enough) / unit - 1e-6)
    counts = {round(low + (high - low) * part / (_PROBES + 1)) for part in range(1, _PROBES + 1)} - {low, high}
    return [multiple(count, unit) for count in sorted(counts, reverse=enough < short)]
