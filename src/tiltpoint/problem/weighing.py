"""Turning "cheapest, then fewest changes" into one whole number, so that sums compare exactly."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError

Numbers = NDArray[np.float64]

_EXACT_UP_TO = 2**52
_ROUNDING = 1e-6
"""The largest share of a price that may be rounded away."""


@dataclass(frozen=True)
class Weighing:
    """A weight is ``(cost in units * changes_span + changes) * overshoot_span + overshoot``.

    A move's overshoot counts the shorter moves that cost the same, so that free steps are never taken needlessly.
    """

    decimals: int
    unit: int
    """In the last of ``decimals`` places."""
    changes_span: int
    overshoot_span: int
    exact: bool
    """Whether every price is a whole number of units."""

    @classmethod
    def fit(cls, prices: Numbers, dearest: float, changes: int, overshoot: int) -> Self:
        """The coarsest unit for ``prices``, given the most that a plan can cost, change and overshoot."""
        prices = np.sort(prices[(prices > 0) & (prices < math.inf)])
        if not len(prices):
            return cls(0, 1, changes + 1, overshoot + 1, True)
        room = _EXACT_UP_TO / ((changes + 1) * (overshoot + 1) * 2)
        finest = min(math.floor(math.log10(room) - math.log10(dearest)), 300)
        for decimals in range(min(0, finest), finest + 1):
            scaled = prices * 10.0**decimals
            error = (np.abs(scaled - np.rint(scaled)) / scaled).max()
            if exact := error < 1e-14:
                break
        if error > _ROUNDING:
            raise InputError(
                f"Costs from {prices[0]:g} to {prices[-1]:g} have too many digits between them to add up exactly. "
                "Round the small ones, or write inf for changes that are ruled out."
            )
        unit = int(np.gcd.reduce(np.rint(scaled).astype(np.int64)))
        return cls(decimals, unit, changes + 1, overshoot + 1, bool(exact))

    @property
    def rounding(self) -> float:
        """The most that rounding its prices can add to a plan's cost."""
        return 0 if self.exact else self.changes_span / 2 * 10.0**-self.decimals

    def weigh(self, prices: Numbers, overshoot: Numbers | float = 0) -> Numbers:
        """The weights of changes at these prices."""
        units = np.rint(prices * 10.0**self.decimals) / self.unit
        return (units * self.changes_span + 1) * self.overshoot_span + overshoot

    def doubled(self, weights: Numbers) -> Numbers:
        """The weights of the same changes at twice the price."""
        span = self.changes_span * self.overshoot_span
        costs: Numbers = np.where(weights < math.inf, weights, 0) // span * span
        return weights + costs

    def heaviest(self, costs: Numbers) -> Numbers:
        """The most that a plan can weigh without costing more."""
        units: Numbers = np.floor(costs * 10.0**self.decimals / self.unit + 1e-9)
        return (units + 1) * self.changes_span * self.overshoot_span - 1

    def favouring_overshoot(self, weights: Numbers) -> Numbers:
        """The same weights, except that overshooting makes a move lighter instead of heavier."""
        overshoot: Numbers = np.where(weights < math.inf, weights, 0) % self.overshoot_span
        return weights - 2 * overshoot

    def cost(self, weight: float) -> float:
        """The cost in a plan's weight; a whole cost is an ``int``."""
        scaled = int(weight) // (self.overshoot_span * self.changes_span) * self.unit
        if self.decimals <= 0:
            return int(scaled * 10**-self.decimals)
        whole, rest = divmod(scaled, int(10**self.decimals))
        return float(scaled / 10**self.decimals) if rest else whole
