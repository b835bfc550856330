"""Money and sizes as whole numbers, so that sums are exact and rounding never exceeds a budget."""

import math
from fractions import Fraction
from typing import NamedTuple, Self

import numpy as np

from tiltpoint.plans.programme.knapsack import Numbers, Whole

_EXACT_UP_TO = 2**50
_NOISE = 1e-15


def exact(number: float) -> Fraction:
    """The decimal that was typed, rather than the float nearest to it."""
    return Fraction(f"{number:.15g}")


class Units(NamedTuple):
    unit: Fraction
    counts: Whole

    @classmethod
    def of(cls, amounts: Numbers) -> Self:
        """The coarsest unit that measures all ``amounts``. If their sum leaves too few digits, they are rounded up."""
        finest = min(math.floor(math.log10(_EXACT_UP_TO / (abs(amounts).sum() or 1))), 300)
        for decimals in range(min(0, finest), finest + 1):
            scaled = amounts * 10.0**decimals
            if (abs(scaled - np.rint(scaled)) <= _NOISE * abs(scaled)).all():
                break
        counts = np.ceil(scaled - _NOISE * abs(scaled)).astype(np.int64)
        common = int(np.gcd.reduce(counts)) or 1
        return cls(common / Fraction(10) ** decimals, counts // common)

    def within(self, amount: float | Fraction) -> int:
        """The most units that do not exceed ``amount``."""
        return math.floor((amount if isinstance(amount, Fraction) else exact(amount)) / self.unit)

    def amount(self, count: float) -> float:
        return float(Fraction(count) * self.unit)


def total(amounts: Numbers) -> float:
    """A sum without the noise of binary fractions."""
    return float(f"{math.fsum(amounts.tolist()):.14g}")
