"""The knapsack, when groups of rows must each spend between a least and a most.

A group whose limits bind becomes one row, whose options are its totals that fall short of the relaxation by at most
some width. Once the answer itself falls short by no more than that width, no total that was left out could matter.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from tiltpoint.base.clock import Clock
from tiltpoint.plans.programme.knapsack import Allocation, Core, Knapsack, Numbers, Whole, undominated

_MOST_TOTALS = 150_000
_MOST_OPTIONS = 40_000
_MOST_GUESSES = 2
"""Further widths to try, once lists are too long to keep whole."""
_MOST_WORK = 1_500_000
"""Totals formed for one list, where freeing a row counts as ``_ROW_WORK`` more."""
_ROW_WORK = 1000


class UnmetError(Exception):
    """The limits of these ``groups`` were not met. If ``proven``, they cannot be."""

    def __init__(self, groups: Sequence[int], proven: bool = True) -> None:
        self.groups, self.proven = groups, proven


class _Listed(NamedTuple):
    costs: Whole
    gains: Whole
    core: Core
    shortfall: float
    """The least of them."""


class Shares:
    """Row ``r`` of the ``knapsack`` is in the group ``groups[r]``."""

    def __init__(self, knapsack: Knapsack, groups: Whole) -> None:
        self._whole, self._groups = knapsack, groups
        owners = groups[knapsack.rows]
        self._options = np.split(np.argsort(owners, kind="stable"), np.cumsum(np.bincount(owners))[:-1])
        self._parts = [self._of(options) for options in self._options]
        self.dearest = np.array([np.maximum.reduceat(part.costs, part.firsts).sum() for part in self._parts])
        """The most that each group can spend."""

    def _of(self, options: Whole, more: Sequence[_Listed] = ()) -> Knapsack:
        whole = self._whole
        rows = np.cumsum(np.diff(whole.rows[options], prepend=-1) != 0) - 1
        added = np.repeat(rows.max(initial=-1) + 1 + np.arange(len(more)), [len(each.costs) for each in more])
        costs = np.concatenate([whole.costs[options], *(each.costs for each in more)])
        gains = np.concatenate([whole.gains[options], *(each.gains for each in more)])
        return Knapsack(np.append(rows, added), costs, gains, whole.step)

    def most_gain(self, budget: int, least: Numbers, most: Numbers, free: Allocation, clock: Clock) -> Allocation:
        """``free`` is the choice without limits. A group without one has an infinite one."""
        if not self._outside(free.options, least, most).any():
            return free
        cheapest = np.array([part.spent[0] for part in self._parts])
        low, high = np.maximum(least, cheapest), np.minimum(most, self.dearest)
        if (low > high).any():
            raise UnmetError(np.flatnonzero(low > high).tolist())
        if low.sum() > budget:
            raise UnmetError(np.flatnonzero(least > cheapest).tolist())
        rate, aims, rates = self._relaxation(budget, low, high)
        ceiling = rate * (budget - aims.sum()) + sum(map(Knapsack.relaxed, self._parts, aims))
        step, noise = self._whole.step, self._whole.noise
        widest = sum(p.widest * len(p.firsts) for p in self._parts) + max(rate, *rates) * (budget - cheapest.sum())

        @cache
        def listed(group: int, width: float) -> _Listed:
            return self._listed(group, low[group], high[group], aims[group], rates[group], rate, width, clock)

        @cache
        def unavoidable(group: int) -> float:
            """How far the group falls short of the relaxation, at least, as plans come whole."""
            known, width = 0.0, float(step)
            while (each := listed(group, width)).core.whole and not len(each.costs):
                if width > widest:
                    raise UnmetError([group])
                known, width = width, 2 * width
            return each.shortfall if each.core.whole else known

        listing, width, best, guesses = rates != rate, float(step), None, 0
        while True:
            groups = np.flatnonzero(listing).tolist()
            lists = {group: listed(group, unavoidable(group) + width) for group in groups}
            found = self._joined(budget, lists, clock)
            if found is not None and (outside := self._outside(found.options, least, most)).any():
                listing |= outside
                continue
            whole = all(each.core.whole for each in lists.values()) and (found is None or found.proven)
            best = max(filter(None, (best, found)), key=lambda each: (each.gain, -each.cost), default=None)
            if best is None:
                if width > widest:
                    raise UnmetError(groups, whole)
                width *= 4
                continue
            bound = ceiling - sum(map(unavoidable, groups))
            short = bound - best.gain
            tight = short + noise < min(step, rate * (budget - best.cost + self._whole.cost_step(rate)))
            equal = free.proven and (best.gain, best.cost) == (free.gain, free.cost)
            if tight or equal or (whole and short <= width):
                return best._replace(proven=True, bound=best.gain)
            guesses += not whole
            if short <= width or guesses > _MOST_GUESSES:
                return best._replace(proven=False, bound=max(min(bound, free.bound), best.gain))
            width = min(short, 4 * width)

    def _outside(self, options: Whole, least: Numbers, most: Numbers) -> np.ndarray:
        spent = np.bincount(self._groups, self._whole.costs[options])
        return np.asarray((spent < least) | (spent > most))

    def _relaxation(self, budget: int, low: Numbers, high: Numbers) -> tuple[float, Numbers, Numbers]:
        """What one more unit of budget would gain, what each group spends, and what one more unit would gain there."""
        falling = [-part.rates[:-1] for part in self._parts]

        def spending(rate: float, ties: bool) -> Numbers:
            counts = (np.searchsorted(each, -rate, "right" if ties else "left") for each in falling)
            return np.array([part.spent[count] for part, count in zip(self._parts, counts, strict=True)], float)

        rates = np.unique(self._whole.rates)
        first, last = 0, len(rates) - 1
        while first < last:
            middle = (first + last) // 2
            fits = spending(rates[middle], False).clip(low, high).sum() <= budget
            first, last = (first, middle) if fits else (middle + 1, last)
        rate = float(rates[first])
        without, tied = spending(rate, False), spending(rate, True)
        aims, room = without.clip(low, high), tied.clip(low, high) - without.clip(low, high)
        aims += room * min(1, (budget - aims.sum()) / max(room.sum(), 1))
        own = [part.rates[part.affordable(aim)] for part, aim in zip(self._parts, aims, strict=True)]
        return rate, aims, np.where((without > high) | (tied < low), own, rate)

    def _listed(
        self, group: int, low: float, high: float, aim: float, own: float, rate: float, width: float, clock: Clock
    ) -> _Listed:
        part = self._parts[group]
        count = part.affordable(aim)
        reach = min(width / abs(own - rate), high - low) if own != rate else high - low
        # Where the least share is out of reach, a total that gains more for less is simply better.
        capped = own > rate and reach < high - low
        floor = low > part.spent[0] and not capped
        spent = int(part.spent[count])
        low, high, aim = low - spent, high - spent, aim - spent
        # Changes that cancel can be left out, which limits how many rows need to change.
        alike, away = (part.costs, abs(aim) + reach) if floor else (part.gains, own * (abs(aim) + reach) + width)
        core = Core(part, part.upgraded(count), own, width, alike, away + 2 * part.spread(alike))

        def complete() -> bool:
            """Whether every gain within reach of the cap is already had at the relaxation's own cost."""
            first, last = own * (high - reach) - part.noise, own * high + part.noise
            ideal = (own * core.costs - core.gains <= part.noise / 1000) & (first <= core.gains) & (core.costs <= high)
            return int(ideal.sum()) > math.floor(last) - math.ceil(first)

        def shortfall(steepness: float, down: int = 0, up: int = 0) -> Numbers:
            """At least. The spending ends as near to the relaxation's as is free or as the limits ask, or at it."""
            nearest = np.clip(aim, core.costs + down, core.costs + up).clip(low, high)
            moving = [
                steepness * abs(end - np.clip(end, core.costs + down, core.costs + up)) + (own - rate) * (aim - end)
                for end in (nearest, np.array(aim))
            ]
            return np.asarray(own * core.costs - core.gains + np.minimum(*moving))

        def promise() -> Numbers:
            return -shortfall(0) - abs(core.costs - aim) * max(own, rate) / 1000

        work, whole = 0, False
        for steepness in core.freed(clock, promise, dominance=not floor):
            core.keep(shortfall(steepness, *core.lossless) <= width + part.noise)
            if whole := capped and complete():
                break
            core.narrow(_MOST_TOTALS, promise)
            if (work := work + len(core.costs) + _ROW_WORK) > _MOST_WORK:
                core.whole = False
                break
        core.whole |= whole
        core.keep((low <= core.costs) & (core.costs <= high) & (shortfall(1e100) <= width + part.noise))
        if len(core.costs):
            core.keep(undominated(core.costs, core.gains))
        core.narrow(_MOST_OPTIONS, promise)
        return _Listed(core.costs + spent, core.gains + part.gained[count], core, shortfall(1e100).min(initial=width))

    def _joined(self, budget: int, lists: dict[int, _Listed], clock: Clock) -> Allocation | None:
        if not all(len(each.costs) for each in lists.values()):
            return None
        rest = np.flatnonzero(~np.isin(self._groups, list(lists))[self._whole.rows])
        knapsack = self._of(rest, list(lists.values()))
        if knapsack.spent[0] > budget:
            return None
        found = knapsack.most_gain(budget, clock)
        pooled = len(found.options) - len(lists)
        chosen = [rest[found.options[:pooled]]]
        for (group, each), total in zip(lists.items(), (found.options - knapsack.firsts)[pooled:], strict=True):
            chosen.append(self._options[group][each.core.options(each.core.mark(total))])
        return found._replace(options=np.sort(np.concatenate(chosen)))
