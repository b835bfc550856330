"""From each row's plans to the choice among them."""

import copy
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from tiltpoint.base.clock import Clock
from tiltpoint.base.errors import InputError
from tiltpoint.base.names import listing
from tiltpoint.plans.advice import Status
from tiltpoint.plans.planner import Effort
from tiltpoint.plans.programme.knapsack import Allocation, Knapsack, Numbers, Whole
from tiltpoint.plans.programme.levels import Asked, LevelPlans
from tiltpoint.plans.programme.shares import Shares, UnmetError
from tiltpoint.plans.programme.terms import Provisions, percent
from tiltpoint.plans.programme.units import Units, exact
from tiltpoint.tables.groups import Grouping

_RESOLUTION = 10**6
"""Sizes with more digits than this leaves are told apart only to this part of the largest."""
_MET = Status.REACHED, Status.ALREADY_BEST, Status.ALREADY_WORST


class OutOfReachError(InputError):
    """No programme meets the terms."""


class Candidates:
    """Each row's options: nothing, or its cheapest plan for some gain, if that is within the ``cap``.

    If ``hopeful``, plans that are not proven cheapest cost the least that they could.
    """

    def __init__(
        self,
        asked: Asked,
        levels: Sequence[LevelPlans],
        grouping: Grouping,
        cap: float | None,
        *,
        hopeful: bool = False,
    ) -> None:
        self.asked, self.levels, self.grouping, self._cap = asked, levels, grouping, cap
        self.costs = np.full((len(asked.sizes), len(levels) + 1), math.inf)
        """Rows by gains for each unit of size, from 0."""
        self.costs[:, 0] = 0
        for gain, level in enumerate(levels, 1):
            self.costs[level.rows, gain] = level.bounds if hopeful else level.costs
        self.exact = hopeful or all(level.proven for level in levels)
        rows, gains = (self.costs < math.inf).nonzero()
        self.money, self.size = Units.of(self.costs[rows, gains]), Units.of(asked.sizes)
        # A plan that is sure to gain more than its level is on offer only under its true gain.
        kept = np.append((np.diff(rows) != 0) | (np.diff(self.money.counts) > 0) | (gains[:-1] == 0), True)
        if cap is not None:
            kept &= self.money.counts <= self.money.within(cap)
        self.gains: Whole = gains[kept]
        step = max(1, int(self.size.counts.max()) // _RESOLUTION)
        self.knapsack = Knapsack(rows[kept], self.money.counts[kept], (gains * self.size.counts[rows])[kept], step)

    @cached_property
    def met(self) -> np.ndarray:
        """Whether each row is at the target, or the end of the scale, as it is."""
        answers, question = self.levels[0].answers, self.asked.question
        end = None if question.target.end is None else question.goal.scale.values[question.target.end]
        met = [a.outcome == end if self.asked.classes else a.status in _MET for a in answers.kinds]
        return np.asarray(np.array(met)[answers.kind])

    @property
    def enough(self) -> float:
        """The budget past which more buys nothing."""
        return max(self.money.amount(int(self.knapsack.spent[-1])), 0)

    @cached_property
    def optimistic(self) -> "Candidates":
        return self if self.exact else Candidates(self.asked, self.levels, self.grouping, self._cap, hopeful=True)

    @cached_property
    def _shares(self) -> Shares:
        return Shares(self.knapsack, self.grouping.codes)

    def with_effort(self, effort: Effort) -> Self:
        """The same plans, for work that is limited or cancelled otherwise."""
        other = copy.copy(self)
        other.asked = replace(self.asked, effort=effort)
        return other

    def clock(self) -> Clock:
        return Clock(self.asked.effort.time_limit, self.asked.effort.check)

    def free(self, terms: Provisions) -> Allocation:
        """The best choice, whatever each group gets."""
        if terms.budget is not None:
            return self.knapsack.most_gain(self.money.within(terms.budget), self.clock())
        everything, already = int(self.size.counts.sum()), int(self.size.counts[self.met].sum())
        # Two thirds, written as a float, must not ask for a third row.
        needed = math.ceil(exact(terms.share or 0) * everything * (1 - exact(1e-14))) - already
        if needed > (most := int(self.knapsack.gained[-1])):
            raise OutOfReachError(
                f"At most {percent(math.floor((already + most) / everything * 1e4) / 1e4)} can be brought to the "
                f"target{'' if self.exact else ' by the plans found in time'}, not {percent(terms.share or 0)}. "
                "Ask for less, or lift some limits."
            )
        return self.knapsack.least_cost(needed, self.clock())

    def fair(self, terms: Provisions, free: Allocation) -> Allocation:
        """The best choice that gives each group its share."""
        if terms.budget is None or not terms.limits_groups:
            return free
        (least, most), budget, names = terms.shares(self.grouping), exact(terms.budget), self.grouping.names
        low: Numbers = np.full(len(names), -math.inf)
        high = -low
        low[list(least)] = [-self.money.within(-share * budget) for share in least.values()]
        high[list(most)] = [self.money.within(share * budget) for share in most.values()]
        try:
            within = min(self.money.within(budget), int(self._shares.dearest.sum()))
            return self._shares.most_gain(within, low, high, free, self.clock())
        except UnmetError as unmet:

            def limit(group: int) -> str:
                sides = (("at least", least), ("at most", most))
                said = [f"{w} {percent(s[group])} ({float(s[group] * budget):,.15g})" for w, s in sides if group in s]
                if low[group] > (dearest := int(self._shares.dearest[group])):
                    said[-1] += f", though its plans cost only {self.money.amount(dearest):,.15g} in all"
                return f'"{names[group]}" {" and ".join(said)}'

            verdict = "meets" if unmet.proven and self.exact else "was found that meets"
            raise OutOfReachError(
                f"No programme of whole plans {verdict} these shares of the budget: "
                f"{listing(map(limit, unmet.groups))}. Widen them, or change the budget."
            ) from None

    def usage(self, choice: Allocation) -> Numbers:
        """For each action, the gain of the chosen plans that take it."""
        chosen = self.gains[choice.options]
        uses = ((chosen[level.rows] == gain, gain, level) for gain, level in enumerate(self.levels, 1))
        each = [gain * self.asked.sizes[level.rows[on]] @ level.taken[on] for on, gain, level in uses]
        return np.asarray(np.sum(each, axis=0))
