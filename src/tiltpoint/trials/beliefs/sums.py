"""Running sums, from which beliefs follow in a time that does not depend on the number of observations.

Here and in the modules that read these sums, arrays may have one more axis, at the end, for independent campaigns.
That is how the benchmarks replay thousands at once.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from tiltpoint.trials.beliefs.normal import Floats
from tiltpoint.trials.beliefs.sample import Sample

MAX_PAIRED = 100
"""Beyond so many alternatives, shared instances are ignored, which keeps time and memory linear."""
ROOT = 0.1
"""A low power of a skewed outcome varies far less, and so ranks alternatives sooner than the mean does."""

COUNT, OUTCOME, ROOTED, SQUARE, ROOTED_SQUARE, PRODUCT, ROOTED_PRODUCT = range(7)
FIRST_MOMENTS = slice(OUTCOME, ROOTED + 1)
SECOND_MOMENTS = slice(SQUARE, ROOTED_SQUARE + 1)
PRODUCTS = slice(PRODUCT, ROOTED_PRODUCT + 1)

Index = Any
"""An alternative's position, or an array with one for each campaign."""


@dataclass(eq=False)
class Pairing:
    """Sums over shared instances."""

    pairs: Floats
    """``pairs[j, i]``: i's terms, and its products with j, on the instances that it shares with j."""
    block: Floats
    """The first three terms of each alternative, on the instances that all share."""
    products: Floats
    """The products of every two alternatives on those instances."""


@dataclass(eq=False)
class Sums:
    """Outcomes are measured from ``origin``, so that large ones lose no precision when squared."""

    origin: Any
    lowest: Any
    own: Floats
    """``own[term, i]``: a term summed over all of i's observations."""
    pairing: Pairing | None
    campaigns: tuple[Any, ...] = ()
    """The index of the last axis, if there is one for campaigns."""
    timed: bool = True
    """Whether the outcomes are run times, where even an instance that is hard for all is a sign of skew."""

    @classmethod
    def of(cls, sample: Sample, *, paired: bool = True, timed: bool = True) -> Self:
        """The sums of one campaign."""
        size, outcome = len(sample.names), sample.outcome
        origin = float(outcome[0]) if len(outcome) else 0.0
        terms = _terms(outcome, origin)
        own = np.array([sample.total(term) for term in terms])
        lowest = outcome.min(initial=np.inf)
        if not paired or size > MAX_PAIRED:
            return cls(origin, lowest, own, None)

        shared = np.bincount(sample.where)[sample.where] > 1
        instances, row = np.unique(sample.where[shared], return_inverse=True)
        grid = np.zeros((len(terms), len(instances), size))
        grid[:, row, sample.who[shared]] = terms[:, shared]
        pairs = np.stack([*(grid[COUNT].T @ grid), *(each.T @ each for each in grid[FIRST_MOMENTS])], axis=-1)
        pairs[np.diag_indices(size)] = 0
        block = grid[: ROOTED + 1, grid[COUNT].all(axis=1)]
        return cls(
            origin, lowest, own, Pairing(pairs, block.sum(axis=1), block[OUTCOME].T @ block[OUTCOME]), timed=timed
        )

    def averages(self) -> Floats:
        """Each alternative's sample mean."""
        averages: Floats = self.origin + self.own[OUTCOME] / np.maximum(self.own[COUNT], 1)
        return averages

    def add(self, who: Index, outcome: Any, others: tuple[Floats, Floats] | None = None) -> None:
        """Add one outcome. ``others`` says, by 1 or 0, who was run on its instance before, and their outcomes."""
        terms = _terms(outcome, self.origin)
        self.own[:, who, *self.campaigns] += terms
        self.lowest = np.minimum(self.lowest, outcome)
        if others is None or self.pairing is None:
            return
        present, outcomes = others
        theirs = _terms(outcomes, self.origin) * present
        ours = terms[:, None] * present
        product = theirs[FIRST_MOMENTS] * terms[FIRST_MOMENTS, None]
        self.pairing.pairs[who, :, :, *self.campaigns] += np.concatenate([theirs, product]).T
        added = np.concatenate([ours, product])
        self.pairing.pairs.swapaxes(0, 1)[who, :, :, *self.campaigns] += added.T

        complete = present.sum(axis=0) == len(present) - 1
        if complete.any():
            theirs[:, who, *self.campaigns] = terms
            row = theirs[: ROOTED + 1] * complete
            self.pairing.block += row
            self.pairing.products += row[OUTCOME, :, None] * row[OUTCOME]


def _terms(outcome: Any, origin: Any) -> Floats:
    moved, rooted = outcome - origin, abs(outcome) ** ROOT - abs(origin) ** ROOT
    return np.array([moved * 0 + 1, moved, rooted, moved * moved, rooted * rooted])
