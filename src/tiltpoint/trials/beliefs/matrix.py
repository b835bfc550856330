"""Observations laid out by instance and alternative.

Here and in the modules that read a matrix, arrays may have one more axis, at the end, for independent campaigns.
That is how the benchmarks replay thousands at once.
"""

from typing import Any, NamedTuple, Self

import numpy as np

from tiltpoint.trials.beliefs.normal import Floats
from tiltpoint.trials.beliefs.sample import Sample

MAX_PAIRED = 100
"""Beyond so many alternatives, shared instances are ignored, which keeps time and memory linear."""

Index = Any
"""An alternative's position, or an array with one for each campaign."""


def with_roots(outcome: Floats) -> Floats:
    """Outcomes and their tenth roots, which vary far less if they are skewed, along a new first axis."""
    return np.array([outcome, abs(outcome) ** 0.1])


class Matrix(NamedTuple):
    """A table for the instances that alternatives share, and a summary of each alternative's other outcomes."""

    weight: Floats
    """``weight[instance, alternative]``: how many observations that cell counts as; 0 where it is empty."""
    shared: Floats
    """Those cells' outcomes, ``with_roots``."""
    alone: Floats
    """How many other observations each alternative has."""
    alone_mean: Floats
    alone_scatter: Floats
    """Their sum of squared deviations. This and their mean are ``with_roots``."""
    least: Floats
    most: Floats
    """The extremes of all of each alternative's outcomes."""
    campaigns: tuple[Any, ...] = ()
    """The index of the last axis, if there is one for campaigns."""

    @classmethod
    def of(cls, sample: Sample, *, paired: bool = True) -> Self:
        """The matrix of one campaign."""
        size, values = len(sample.names), with_roots(sample.outcome)
        together = sample.shared & (paired and size <= MAX_PAIRED)
        instances, row = np.unique(sample.where[together], return_inverse=True)
        table = np.zeros((3, len(instances), size))
        table[:, row, sample.who[together]] = np.vstack([sample.weight, values])[:, together]

        weight = sample.weight * ~together
        alone = sample.total(weight)
        means = np.array([sample.total(weight * each) for each in values]) / np.maximum(alone, 1)
        scatter = np.array([sample.total(weight * each**2) for each in values - means[:, sample.who]])
        return cls(table[0], table[1:], alone, means, scatter, *sample.extremes)

    def averages(self) -> tuple[Floats, Floats]:
        """Each alternative's number of observations, and its sample means ``with_roots``."""
        counts = self.weight.sum(axis=0) + self.alone
        totals = (self.shared * self.weight).sum(axis=1) + self.alone * self.alone_mean
        return counts, totals / np.maximum(counts, 1)
