"""Shortening the plans' moves to numbers between those of their grids, by bisection."""

import math
from collections.abc import Iterator

import numpy as np

from tiltpoint.blackbox.history import BoxCall
from tiltpoint.blackbox.inputs import multiple
from tiltpoint.blackbox.row import Proposal, Row

_PLANS = 8
"""The cheapest plan on the grid need not be the cheapest once refined, so this many get the chance."""
_CALLS = 16
"""About what one input of the best plan takes, with its rivals."""
_LEAST_GAP = 0.005
"""A thrifty row leaves a bracket that spans less than this share of the plan's cost."""


def reserve(row: Row) -> int:
    """The calls to keep for refining."""
    if not row.task.rates or (best := row.history.best) is None:
        return 0
    moved = len(row.task.rates.keys() & row.task.space.moved(best.point))
    return min(row.budget // 4, _CALLS * moved * len(row.task.space.cases))


def refinements(row: Row, size: int) -> Iterator[Proposal]:
    """Batches of up to ``size``, each chosen once the history has the answers to the last.

    What may save most goes first, since the budget can end at any time.
    """
    plans = [_Brackets(row, call) for call in row.history.plans(max(row.plans or 0, _PLANS))]
    while True:
        bar = [*sorted(plan.call.cost for plan in plans)[(row.plans or 1) - 1 :], math.inf][0]
        trifle = row.trifle(_LEAST_GAP)
        hopes = {plan: hope for plan in plans if (hope := plan.hope(bar)) > trifle * abs(plan.call.cost)}
        if not (chosen := sorted(hopes, key=hopes.__getitem__, reverse=True)[:size]):
            return
        probes = [(plan.call.point, numbers) for plan in chosen for numbers in plan.probe(size // len(chosen))]
        told = len(row.history.refined)
        if allowed := [(point, numbers) for point, numbers in probes if row.task.obey(point[None], numbers)[0]]:
            yield Proposal(np.array([point for point, _ in allowed]), [numbers for _, numbers in allowed])
        for plan in chosen:
            plan.narrow([call for call in row.history.refined[told:] if call.accepted])


class _Brackets:
    """An accepted plan and, for each of its numbers that may still be shortened, one that falls short."""

    def __init__(self, row: Row, call: BoxCall) -> None:
        self._task, self.call = row.task, call
        self._short: dict[int, float] = {}
        self._probes: list[tuple[int, dict[int, float]]] = []
        for position in sorted(row.task.rates.keys() & row.task.space.moved(call.point)):
            value, start = int(call.point[position]), row.task.space.start[position]
            self._short[position] = row.task.number(position, value - (1 if value > start else -1))

    def hope(self, bar: float) -> float:
        """What its widest bracket could save, discounted by how much it must save to get below the ``bar``."""
        gaps = self._gaps().values()
        return max(gaps) * min(1, max(0, 1 - (self.call.cost - bar) / sum(gaps))) ** 2 if gaps else 0

    def probe(self, count: int) -> list[dict[int, float]]:
        """The plan with evenly spaced numbers in its widest bracket, the shortest first."""
        position = max(gaps := self._gaps(), key=gaps.__getitem__)
        short, enough, unit = self._short[position], self._enough(position), self._task.axes[position].unit
        low, high = math.floor(min(short, enough) / unit + 1e-6), math.ceil(max(short, enough) / unit - 1e-6)
        marks = {round(low + (high - low) * part / (count + 1)) for part in range(1, count + 1)} - {low, high}
        if not marks:
            del self._short[position]
        numbers = (multiple(mark, unit) for mark in sorted(marks, reverse=enough < short))
        self._probes = [(position, {**self.call.numbers, position: number}) for number in numbers]
        return [numbers for _, numbers in self._probes]

    def narrow(self, accepted: list[BoxCall]) -> None:
        """Take in which of the last probes were ``accepted``."""
        for position, numbers in self._probes:
            for call in accepted:
                if call.numbers == numbers and np.array_equal(call.point, self.call.point):
                    self.call = call
                    return
            self._short[position] = numbers[position]

    def _gaps(self) -> dict[int, float]:
        """What each bracket spans in cost. Free moves get a token price, so that they too are shortened."""
        spans = {position: self._enough(position) - short for position, short in self._short.items()}
        return {p: abs(span) * self._task.rates[p][span > 0] + 1e-12 for p, span in spans.items()}

    def _enough(self, position: int) -> float:
        return self.call.numbers.get(position, self._task.number(position, self.call.point[position]))
