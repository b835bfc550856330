"""EURIKA's benefit of trials (Reches, Talman and Kraus, AAMAS 2007, equations 1 and 3).

Larger is better here, and L is the leader. The paper's benefit is

    B = E_μ Σ_{i≠L} (μ_i − μ_L) Π_{j≠i} Fchange(j→i),

where Fchange(j→i) is the chance that i's decision statistic ends above j's. With μ_i fixed, every other
mean integrates out in closed form, which leaves one integral for each i.

The paper reaches linear time with a power series that it does not give. In its place, the logarithm of
the product is fitted once by a Chebyshev polynomial when many alternatives are sampled.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import NDArray
from scipy.special import log_ndtr

from tiltpoint.questions.trials.normal import Floats, Ints, cdf, pdf

# Evenly spaced nodes resolve the near-steps that many trials make better than Gauss-Hermite's do.
_NODES = np.linspace(-5.5, 5.5, 33)
_WEIGHTS = pdf(_NODES) / pdf(_NODES).sum()
_DIRECT_UP_TO = 200
_DEGREES = (32, 10)
_TINY = 1e-100


class _Statistic(NamedTuple):
    """Decision statistics after the trials. The last axis is for the nodes of an integral over μ."""

    who: Ints
    true_mean: Floats
    """μ at each node."""
    given: Floats
    """The statistic's mean, given μ."""
    error: Floats
    """Its variance, given μ."""
    centre: Floats
    """Its mean over all μ."""
    spread: Floats
    """Its variance over all μ."""
    pull: Floats
    """Its covariance with μ."""


@dataclass(frozen=True)
class PaperBenefit:
    """The paper's benefit. Means and statistics are measured from the leader's statistic."""

    mean: Floats
    variance: Floats
    noise: Floats
    statistic: Floats
    """What the decision goes by now; ties go to the first."""
    weight: Floats
    """The number of trials that the statistic is worth."""

    @property
    def _leader(self) -> int:
        return int(self.statistic.argmax())

    def among(self, kept: Ints) -> Self:
        fields = (self.mean, self.variance, self.noise, self.statistic, self.weight)
        return type(self)(*(field[kept] for field in fields))

    def of(self, plans: Ints) -> Floats:
        who = self._deciding(plans, unsampled=1)
        counts = np.take_along_axis(plans, who, axis=1)
        if who.shape[1] > _DIRECT_UP_TO:
            return np.array([self._fitted(*row) for row in zip(who, counts, strict=True)])
        # The leader comes first, and has no term of its own.
        rising = self._after(who[:, 1:, None], counts[:, 1:, None])
        factors = self._factors(rising, self._after(who[:, None], counts[:, None]))
        result: Floats = factors.prod(axis=2).sum(axis=1) @ _WEIGHTS
        return result

    def of_changes(self, plan: Ints, who: Ints, counts: Ints) -> Floats:
        members = self._deciding(plan[None], unsampled=2)[0]
        rising = self._after(members[1:, None], plan[members[1:], None])
        factors = self._factors(rising, self._after(members[None], plan[members][None]))
        # without[i, j] is the product of i's factors but the jth; the extra column leaves none out.
        ones = np.ones((len(factors), 1, len(_NODES)))
        before = np.hstack([ones, factors.cumprod(axis=1)])
        without = before * np.hstack([factors[:, ::-1].cumprod(axis=1)[:, -2::-1], ones, ones])
        column = np.full(len(plan), len(members))
        column[members] = np.arange(len(members))

        others = without[:, column[who]] * self._factors(rising, self._after(who[None], counts[None]))
        others[members[1:, None] == who] = 0
        changed = self._after(who[:, None], counts[:, None])
        own = self._factors(changed, self._after(members[None], plan[members][None])).prod(axis=1)
        own[who == self._leader] = 0
        result: Floats = (others.sum(axis=0) + own) @ _WEIGHTS
        return result

    def _deciding(self, plans: Ints, *, unsampled: int) -> Ints:
        """The leader, the sampled and the best of the unsampled: no other can be chosen."""
        by_rank = np.argsort(-self.statistic, kind="stable")
        idle = plans[:, by_rank] == 0
        idle[:, 0] = False
        width = np.count_nonzero(~idle, axis=1).max() + unsampled
        return by_rank[np.argsort(idle, axis=1, kind="stable")[:, :width]]

    def _after(self, who: Ints, counts: Ints) -> _Statistic:
        who, counts = who[..., None], counts[..., None]
        share = counts / np.maximum(self.weight[who] + counts, _TINY)
        error = share**2 * self.noise[who] / np.maximum(counts, 1)
        mean, variance = self.mean[who], self.variance[who]
        true_mean = mean + np.sqrt(variance) * _NODES
        kept = (1 - share) * self.statistic[who]
        spread = error + share**2 * variance
        given, centre = kept + share * true_mean, kept + share * mean
        return _Statistic(who, true_mean, given, error, centre, spread, share * variance)

    def _factors(self, i: _Statistic, j: _Statistic) -> Floats:
        """E[Fchange(j→i)] given μ_i; for the leader, E[(μ_i − μ_L) Fchange(L→i)]; 1 where j is i."""
        deviation = np.sqrt(i.error + j.spread + _TINY**2)
        z = (i.given - j.centre) / deviation
        steps = i.error + j.spread == 0
        if steps.any():
            z = np.where(steps & (z == 0), np.where(i.who < j.who, np.inf, -np.inf), z)
        factors = cdf(z)
        leads: NDArray[np.bool_] = np.broadcast_to(j.who == self._leader, deviation.shape)[..., 0]
        gain = np.broadcast_to(i.true_mean - self.mean[self._leader], z.shape)[leads]
        density = pdf(np.clip(z[leads], -40, 40))
        factors[leads] = gain * factors[leads] + (j.pull / deviation)[leads] * density
        factors[(i.who == j.who)[..., 0]] = 1
        return factors

    def _fitted(self, who: Ints, counts: Ints) -> float:
        """The benefit of one plan in linear time."""
        leader, rest = self._after(who[:1], counts[:1]), self._after(who[1:], counts[1:])
        moving = rest.spread[:, 0] > 0
        centre, spread = rest.centre[moving, 0], rest.spread[moving, 0]
        deviation = np.sqrt(rest.error)

        # Σ_j log Fchange(j→i) depends on i only through its statistic's mean and deviation given μ_i.
        widest = max(deviation.max(), _TINY)
        low = max(rest.given.min(), (centre - 7 * np.sqrt(spread + widest**2)).max(initial=-np.inf))
        span = max(rest.given.max() - low, _TINY)
        u, v = (chebyshev.chebpts1(degree) for degree in _DEGREES)
        table = np.empty((len(u), len(v)))
        for column, error in enumerate((widest * (v + 1) / 2) ** 2):
            z = (low + span * (u[:, None] + 1) / 2 - centre) / np.sqrt(error + spread)
            table[:, column] = np.log(np.maximum(-log_ndtr(z).sum(axis=1), 1e-300))
        by_mean = chebyshev.chebfit(u, table, len(u) - 1)
        coefficients = chebyshev.chebfit(v, by_mean.T, len(v) - 1)
        series = chebyshev.chebvander(2 * deviation[:, 0] / widest - 1, len(v) - 1) @ coefficients
        at = np.maximum(2 * (rest.given - low) / span - 1, -1)
        logs = -np.exp(chebyshev.chebval(at, series.T[:, :, None], tensor=False))
        logs[moving] -= log_ndtr((rest.given - rest.centre)[moving] / np.sqrt(rest.error + rest.spread)[moving])

        product = np.exp(np.minimum(logs, 0)) * (rest.given >= low) * self._factors(rest, leader)
        if not moving.all():
            fixed = np.flatnonzero(~moving)
            best = fixed[[rest.centre[fixed, 0].argmax()]] + 1
            product *= self._factors(rest, self._after(who[best], counts[best]))
        return float(product.sum(axis=0) @ _WEIGHTS)
