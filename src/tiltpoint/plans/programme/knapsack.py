"""One option for each row, for the most gain within a budget: a multiple-choice knapsack in whole numbers.

The relaxation is a sort. From its solution, rows are freed one at a time, the most doubtful first, and the totals
that could still win are kept: the expanding core of Pisinger (1995), "A minimal algorithm for the multiple-choice
knapsack problem".
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.clock import Clock, OutOfTimeError

Whole = NDArray[np.int64]
Numbers = NDArray[np.float64]

_MOST_SUMS = 4_000_000
"""Formed in one step. Past it the least promising totals are dropped, and with them the proof."""
_MOST_REMEMBERED = 40_000_000
_FEW_TIES = 80
"""So few tied rows may all have to be freed. The largest then go first, as the rest can undo less."""
_NOISE = 1e-11
"""Of bounds, which are floats, as a share of the greatest gain of a row. It only ever keeps more totals."""


class Allocation(NamedTuple):
    options: Whole
    """One for each row."""
    gain: int
    cost: int
    proven: bool
    bound: float
    """No choice gains more or, where a gain is needed, costs less."""


class Core:
    """The totals that come from changing the option of more and more rows, as differences from those of ``start``.

    At ``rate``, in gain for a unit of cost, no change pays. Those that lose more than ``loss`` are not tried.
    Of those that move ``alike``, the options' gains or costs, by the same amount, only the best ``enough`` are.
    """

    def __init__(
        self, knapsack: "Knapsack", start: Whole, rate: float, loss: float, alike: Whole, enough: float
    ) -> None:
        self.start, self._rows, self.whole = start, knapsack.rows, True
        self._costs = knapsack.costs - knapsack.costs[start][knapsack.rows]
        self._gains = knapsack.gains - knapsack.gains[start][knapsack.rows]
        losses = rate * self._costs - self._gains
        losses[losses < knapsack.noise / 1000] = 0
        changes = np.flatnonzero((losses <= loss + knapsack.noise) & ((self._costs != 0) | (self._gains != 0)))
        moves = alike[changes] - alike[start[knapsack.rows[changes]]]
        order = np.lexsort((losses[changes], moves))
        changes = np.sort(changes[order[np.arange(len(order)) - np.searchsorted(moves[order], moves[order]) <= enough]])
        with np.errstate(divide="ignore"):
            self._steepness = losses[changes] / abs(self._costs[changes])
        self._changes, self._losses = changes, losses[changes]
        self.loss = loss + knapsack.noise
        """May be lowered as the search goes on."""
        self.costs, self.gains = np.zeros(1, np.int64), np.zeros(1, np.int64)
        self.lossless = np.zeros(2, np.int64)
        """How far down and up the rows that are not yet free can move the cost without any loss."""
        self._places = np.zeros(1, np.int64)
        self._trail: list[tuple[Whole, Whole, int]] = []

    def freed(self, clock: Clock, promise: Callable[[], Numbers], *, dominance: bool = True) -> Iterator[float]:
        """Free each row in turn, giving the least that later rows lose for a unit of cost moved past ``lossless``."""
        changes, remembered = self._changes, 0
        if not len(changes):
            return
        begins = np.flatnonzero(np.diff(self._rows[changes], prepend=-1))
        steepness, ends = np.minimum.reduceat(self._steepness, begins), np.append(begins[1:], len(changes))
        # Rows that tie go up and down by turns, which keeps the totals near the budget.
        up = np.add.reduceat(self._costs[changes] * (self._steepness == steepness.repeat(ends - begins)), begins) > 0
        tied = steepness == 0
        order = np.lexsort((np.where(up, np.cumsum(up & tied), np.cumsum(~up & tied)), steepness))
        lossless = self._costs[changes] * (self._steepness == 0)
        ways = np.column_stack(
            [np.minimum.reduceat(lossless, begins).clip(None, 0), np.maximum.reduceat(lossless, begins).clip(0, None)]
        )
        if (count := int(tied.sum())) <= _FEW_TIES:
            order[:count] = order[np.argsort(-np.ptp(ways[order[:count]], axis=1), kind="stable")]
        self.lossless, gentlest = ways.sum(axis=0), self._steepness[self._steepness > 0].min(initial=math.inf)
        least = np.minimum.reduceat(self._losses, begins)
        while len(order := order[least[order] <= self.loss]):
            row, order = order[0], order[1:]
            later = max(steepness[order[0]], gentlest) if len(order) else math.inf
            self.lossless -= ways[row]
            options = np.append(self.start[self._rows[changes[begins[row]]]], changes[begins[row] : ends[row]])
            try:
                clock.left()
            except OutOfTimeError:
                remembered = _MOST_REMEMBERED
            if (remembered := remembered + len(self.costs)) > _MOST_REMEMBERED:
                self.whole = False
                return
            self.narrow(_MOST_SUMS // len(options), promise)
            self._trail.append((options, self._places, len(self.costs)))
            self.costs = (self._costs[options, None] + self.costs).ravel()
            self.gains = (self._gains[options, None] + self.gains).ravel()
            self._places = np.arange(len(self.costs))
            self.keep(undominated(self.costs, self.gains) if dominance else _distinct(self.costs, self.gains))
            yield min(float(later), 1e100)
            if not len(self.costs):
                return

    def keep(self, totals: NDArray[np.bool_] | Whole) -> None:
        self.costs, self.gains, self._places = self.costs[totals], self.gains[totals], self._places[totals]

    def narrow(self, most: int, promise: Callable[[], Numbers]) -> None:
        """Keep at most so many totals, those of greatest ``promise``."""
        if len(self.costs) > most:
            self.whole = False
            self.keep(np.sort(np.argpartition(-promise(), most)[:most]))

    def mark(self, total: int) -> tuple[int, int]:
        """What ``options`` needs to find the way to one of today's totals."""
        return len(self._trail), int(self._places[total])

    def options(self, mark: tuple[int, int]) -> Whole:
        chosen, (depth, place) = self.start.copy(), mark
        for options, places, count in reversed(self._trail[:depth]):
            option, before = divmod(place, count)
            chosen[self._rows[options[option]]], place = options[option], int(places[before])
        return chosen


class Knapsack:
    """Option ``i`` belongs to row ``rows[i]``, which never falls and skips none.

    A gain counts as greater only by ``step`` or more.
    """

    def __init__(self, rows: Whole, costs: Whole, gains: Whole, step: int = 1) -> None:
        self.rows, self.costs, self.gains, self.step = rows, costs, gains, step
        self.firsts = np.flatnonzero(np.diff(rows, prepend=-1))
        self.widest = self.spread(gains)
        self.noise = _NOISE * max(self.widest, 1)
        hull = self._hull()
        rising = np.diff(rows[hull], prepend=-1) == 0
        self._cheapest, upper, lower = hull[~rising], hull[rising], hull[np.flatnonzero(rising) - 1]
        dearer, better = costs[upper] - costs[lower], gains[upper] - gains[lower]
        order = np.argsort(-(better / dearer), kind="stable")
        self._upgrades = upper[order]
        self.rates = np.append((better / dearer)[order], 0.0)
        """The relaxation takes upgrades in this order of gain for a unit of cost."""
        self.spent = np.cumsum(np.append(costs[self._cheapest].sum(), dearer[order]))
        self.gained = np.cumsum(np.append(gains[self._cheapest].sum(), better[order]))
        """After each number of upgrades, from none."""

    def spread(self, amounts: Whole) -> int:
        """The most that two options of one row differ by."""
        return int((np.maximum.reduceat(amounts, self.firsts) - np.minimum.reduceat(amounts, self.firsts)).max())

    def _hull(self) -> Whole:
        """Each row's options that no mixture of its others beats, cheapest first."""
        rows, costs, gains = self.rows, self.costs, self.gains
        hull = np.arange(len(rows))
        same = np.diff(rows) == 0
        if (same & (np.diff(costs) < 0)).any():
            hull = np.lexsort((costs, rows))
        while True:
            same, dearer, better = np.diff(rows[hull]) == 0, np.diff(costs[hull]), np.diff(gains[hull])
            beaten = np.append(False, same & (better <= 0)) | np.append(same & (dearer == 0) & (better > 0), False)
            if not beaten.any():
                rates = better / np.where(same, dearer, 1)
                beaten[1:-1] = same[:-1] & same[1:] & (rates[:-1] < rates[1:])
            if not beaten.any():
                return hull
            hull = hull[~beaten]

    def upgraded(self, count: int) -> Whole:
        """Each row's option after the relaxation's first upgrades."""
        chosen, taken = self._cheapest.copy(), self._upgrades[:count]
        # Where a row comes several times, the last assignment stands.
        chosen[self.rows[taken]] = taken
        return np.asarray(chosen)

    def affordable(self, budget: float) -> int:
        """How many upgrades the relaxation takes whole."""
        return max(int(np.searchsorted(self.spent, budget, "right")) - 1, 0)

    def relaxed(self, budget: float) -> float:
        """The gain if plans could be taken in part."""
        count = self.affordable(budget)
        return float(self.gained[count] + self.rates[count] * (budget - self.spent[count]))

    def cost_step(self, rate: float) -> int:
        """The least saving that counts."""
        return max(1, int(self.step / rate)) if self.step > 1 and rate else 1

    def most_gain(self, budget: int, clock: Clock) -> Allocation:
        """Ties go to the least cost. The cheapest options must be within ``budget``."""
        budget = min(budget, int(self.spent[-1]))
        count = self.affordable(budget)
        room, saving = budget - int(self.spent[count]), self.cost_step(self.rates[count])

        def best(core: Core) -> int:
            return int(np.searchsorted(core.costs, room, "right")) - 1

        def better(gain: int, cost: int) -> list[tuple[int, int]]:
            return [(gain + self.step, room), (gain, cost - saving)]

        found = self._searched(count, count, best, better, lambda gain, cost: (gain, -cost), clock)
        return found._replace(bound=found.gain if found.proven else self.relaxed(budget))

    def least_cost(self, needed: int, clock: Clock) -> Allocation:
        """Ties go to the most gain. The ``needed`` gain must be possible."""
        enough = int(np.searchsorted(self.gained, needed))
        if not enough:
            return self.most_gain(int(self.spent[0]), clock)._replace(bound=self.spent[0])
        short, rate = needed - int(self.gained[enough - 1]), self.rates[enough - 1]

        def best(core: Core) -> int:
            return int(place) if (place := np.searchsorted(core.gains, short)) < len(core.gains) else -1

        def better(gain: int, cost: int) -> list[tuple[int, int]]:
            return [(short, cost - self.cost_step(rate)), (gain + self.step, cost)]

        found = self._searched(enough - 1, enough, best, better, lambda gain, cost: (-cost, gain), clock)
        return found._replace(bound=found.cost if found.proven else self.spent[enough - 1] + short / rate)

    def _searched(
        self,
        count: int,
        feasible: int,
        best: Callable[[Core], int],
        better: Callable[[int, int], list[tuple[int, int]]],
        merit: Callable[[int, int], tuple[int, int]],
        clock: Clock,
    ) -> Allocation:
        """From ``count`` upgrades. ``better`` gives the pairs of least gain and most cost that would beat a total."""
        rate, mark = float(self.rates[count]), None
        held = int(self.gained[feasible] - self.gained[count]), int(self.spent[feasible] - self.spent[count])

        def allowance() -> float:
            return max(rate * cost - gain for gain, cost in better(*held)) + self.noise

        def promise() -> Numbers:
            return -abs(core.costs - better(*held)[0][1]).astype(float)

        # Changes whose gains cancel can be left out, so with gains up to G at most 2 G rows need to change.
        core = Core(self, self.upgraded(count), rate, allowance() if rate else -1, self.gains, 2 * self.widest)
        for steepness in core.freed(clock, promise):
            if (place := best(core)) >= 0:
                total = int(core.gains[place]), int(core.costs[place])
                if merit(*total) > merit(*held):
                    held, mark = total, core.mark(place)
                    core.loss = allowance()
            hopeful = np.zeros(len(core.costs), bool)
            for gain, cost in better(*held):
                left = cost - core.costs
                far = left - left.clip(*core.lossless)
                lost = np.maximum(far * min(rate, steepness), far * -steepness)
                hopeful |= core.gains + left * rate - lost >= gain - self.noise
            core.keep(hopeful)
        options = self.upgraded(feasible) if mark is None else core.options(mark)
        totals = int(self.gains[options].sum()), int(self.costs[options].sum())
        return Allocation(options, *totals, core.whole or allowance() < 0, math.nan)


def undominated(costs: Whole, gains: Whole) -> Whole:
    """The places of those that gain more than any that costs no more, cheapest first."""
    order = np.argsort(costs, kind="stable")
    ranked = gains[order]
    order = order[np.append(True, ranked[1:] > np.maximum.accumulate(ranked)[:-1])]
    return np.compress(np.append(np.diff(costs[order]) != 0, True), order)


def _distinct(costs: Whole, gains: Whole) -> Whole:
    """The place of the greatest gain at each cost, cheapest first."""
    order = np.lexsort((gains, costs))
    return np.compress(np.append(np.diff(costs[order]) != 0, True), order)
