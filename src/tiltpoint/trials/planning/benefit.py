"""The exact benefit of trials: how much better the best posterior mean is expected to get.

Larger is better here. With s_i the deviation of the move in mean a_i, and the best mean at 0,

    B = ∫_0^∞ (1 − F) dx − ∫_−∞^0 F dx,    F(x) = Π_i Φ((x − a_i) / s_i).
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, Self

import numpy as np
from scipy.special import ndtr

from tiltpoint.trials.beliefs.normal import TINY, Floats, Ints, excess, shift

_TAIL = 7.0
# A narrow distribution can matter only just above the lower limit, so the panels are finest there.
_PANELS = np.array([0, 1 / 256, 1 / 64, 1 / 16, 3 / 16, 0.4, 0.6, 0.78, 1])
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(7)
_CELLS = 48


class Benefit(Protocol):
    """The expected improvement, in one use, that allocations of trials bring."""

    def among(self, kept: Ints) -> Self:
        """The same for some of the alternatives, which must include the best of those left unsampled."""

    def of(self, plans: Ints) -> Floats:
        """The benefit of each row of ``plans``."""

    def of_changes(self, plan: Ints, who: Ints, counts: Ints) -> Floats:
        """Roughly, the benefits of the plans that differ from ``plan`` in giving ``who`` ``counts``."""


@dataclass(frozen=True)
class ExactBenefit:
    """The benefit when the best posterior mean is chosen, in time linear in the number of alternatives."""

    gap: Floats
    """Each mean less the best."""
    variance: Floats
    noise: Floats
    """The variance of a trial on an instance of its own."""
    shared_variance: Floats
    """The doubt about the common level, which blurs what such trials say of the gap."""
    pair_noise: Floats | None
    """The variance of a trial whose instance another alternative is tried on too, if trials are paired."""

    def among(self, kept: Ints) -> Self:
        pair_noise = None if self.pair_noise is None else self.pair_noise[kept]
        return type(self)(self.gap[kept], self.variance[kept], self.noise[kept], self.shared_variance[kept], pair_noise)

    def of(self, plans: Ints) -> Floats:
        moves = self._moves(np.arange(plans.shape[1]), plans, _most_of_others(plans))
        low = (self.gap - _TAIL * moves).max(axis=1, keepdims=True)
        high = (self.gap + _TAIL * moves).max(axis=1, keepdims=True)
        edges = np.sort(np.hstack([low + (high - low) * _PANELS, np.zeros_like(low)]))
        half = np.diff(edges)[:, :, None] / 2
        x = (edges[:, :-1, None] + half * (1 + _NODES)).reshape(len(plans), -1)

        # Unsampled alternatives only raise the lower limit, so the product leaves them out.
        sampled = np.argsort(plans == 0, axis=1, kind="stable")[:, : np.count_nonzero(plans, axis=1).max()]
        moves = np.maximum(np.take_along_axis(moves, sampled, axis=1), TINY)
        below = ndtr((x[:, None] - self.gap[sampled, None]) / moves[:, :, None]).prod(axis=1)
        result: Floats = (((x > 0) - below) * (half * _WEIGHTS).reshape(x.shape)).sum(axis=1)
        return np.maximum(result, 0)

    def of_changes(self, plan: Ints, who: Ints, counts: Ints) -> Floats:
        partners = _most_of_others(plan[None])[0]
        logs = np.log(np.maximum(self._cell_means(np.arange(len(plan)), plan, partners), TINY))
        others = np.exp(logs.sum(axis=0) - logs) * np.diff(self._edges)
        below: Floats = np.einsum("ij,ij->i", self._cell_means(who, counts, partners[who]), others[who])
        return float(self._edges[-1]) - below

    def _moves(self, who: Ints, counts: Ints, partners: Ints) -> Floats:
        """The deviation of the move in each mean, when up to ``partners`` of its trials can be paired."""
        precision = np.zeros(counts.shape)
        if self.pair_noise is not None:
            precision += np.minimum(counts, partners) / (self.pair_noise[who] + TINY)
            counts = np.maximum(counts - partners, 0)
        precision += counts / (self.noise[who] + counts * self.shared_variance[who] + TINY)
        return shift(self.variance[who], np.ones(1), precision)

    @cached_property
    def _edges(self) -> Floats:
        """Cells that hold the best posterior mean under any plan, finest around the present best."""
        reach = 5 * np.sqrt(self.variance)
        low, high = (self.gap - reach).max(), (self.gap + reach).max()
        fine = max(high - low, TINY) / 60
        ends = np.arcsinh(np.array([low, high]) / fine)
        edges: Floats = fine * np.sinh(np.linspace(ends[0], ends[1], _CELLS + 1))
        return edges

    def _cell_means(self, who: Ints, counts: Ints, partners: Ints) -> Floats:
        """Distribution functions averaged over each cell, which stays accurate for steps."""
        moves = np.maximum(self._moves(who, counts, partners), TINY)[:, None]
        integral = moves * excess((self._edges - self.gap[who, None]) / moves)
        return np.diff(integral) / np.maximum(np.diff(self._edges), TINY)


def _most_of_others(plans: Ints) -> Ints:
    """For each count, the largest of the others in its plan."""
    top = np.sort(plans, axis=1)[:, -2:]
    return np.where(plans == top[:, -1:], top[:, :1], top[:, -1:])
