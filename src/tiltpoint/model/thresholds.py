"""Cutting the number line into the values of a scale."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from tiltpoint.base.errors import InputError


class Cut(NamedTuple):
    """A bound between two intervals."""

    at: float
    closes_below: bool = True
    """Whether the bound itself belongs to the interval below."""


@dataclass(frozen=True)
class Thresholds:
    """Intervals of numbers, lowest first, and the index of the scale value that each stands for."""

    cuts: Sequence[Cut]
    values: Sequence[int]
    unit: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "cuts", tuple(self.cuts))
        object.__setattr__(self, "values", tuple(self.values))
        check_cuts(self.cuts, len(self.values))

    def interval(self, number: float) -> int:
        """The position of the interval that holds ``number``."""
        return bisect_right(self.cuts, (number, False))

    def describe(self, interval: int) -> str:
        """An interval in words, such as "above 80 and below 120 kg"."""
        words = []
        if interval > 0:
            at, closes_below = self.cuts[interval - 1]
            words.append(f"{'above' if closes_below else 'at least'} {at:.15g}")
        if interval < len(self.cuts):
            at, closes_below = self.cuts[interval]
            words.append(f"{'at most' if closes_below else 'below'} {at:.15g}")
        return f"{' and '.join(words)} {self.unit}".strip() if words else "any number"

    def crossing(self, value: int) -> str | None:
        """The numbers that give ``value``, in words; ``None`` if no number does."""
        return ", or ".join(self.describe(i) for i, held in enumerate(self.values) if held == value) or None


def check_cuts(cuts: Sequence[Cut], intervals: int) -> None:
    """Refuse bounds that do not separate this many intervals."""
    if len(cuts) + 1 != intervals:
        raise InputError(f"{len(cuts)} thresholds need {len(cuts) + 1} values, not {intervals}.")
    if not all(math.isfinite(cut.at) for cut in cuts) or any(a >= b for a, b in pairwise(cuts)):
        raise InputError("The thresholds must be finite numbers in rising order.")
