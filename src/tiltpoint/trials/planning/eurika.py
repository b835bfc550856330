"""EURIKA's benefit of trials (Reches, Talman and Kraus, AAMAS 2007, equations 1 and 3).

Larger is better here, and L is the leader. The paper's benefit is

    B = E_μ Σ_{i≠L} (μ_i − μ_L) Π_{j≠i} Fchange(j→i),

where Fchange(j→i) is the chance that i's decision statistic ends above j's. With μ_i fixed, every other
mean integrates out in closed form, which leaves one integral for each i.

The paper reaches linear time with a power series that it does not give. In its place, the logarithm of
the product is fitted once by a Chebyshev polynomial when many alternatives are sampled.

Fchange, which the paper takes from an earlier one, is derived from its rule: the best pooled sample mean is chosen.
Equation 1 calls μ a cost but treats it as a reward, and equation 4 omits the density; here the user gives the
direction, and every utility is an expectation.
"""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple, Self

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import NDArray
from scipy.special import log_ndtr, ndtr

from tiltpoint.trials.beliefs.normal import TINY, Floats, Ints, pdf

# Evenly spaced nodes resolve the near-steps that many trials make better than Gauss-Hermite's do.
_NODES = np.linspace(-5.5, 5.5, 33)
_WEIGHTS = pdf(_NODES) / pdf(_NODES).sum()
_DIRECT_UP_TO = 100
_GROUPS = 8
_DEGREES = (32, 10)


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
    outsiders: tuple[tuple[float, int], ...] = ()
    """Alternatives left out of a search, in groups: each group's mean statistic, and its size."""

    @cached_property
    def _by_rank(self) -> Ints:
        return np.argsort(-self.statistic, kind="stable")

    def among(self, kept: Ints) -> Self:
        # Every alternative has a factor in the product, even one that cannot win.
        rest = -np.sort(-np.delete(self.statistic, kept))
        groups = np.split(rest, np.unique(np.geomspace(1, len(rest) + 1, _GROUPS).astype(int)))
        fields = (self.mean, self.variance, self.noise, self.statistic, self.weight)
        outsiders = tuple((float(group.mean()), len(group)) for group in groups if len(group))
        mean, variance, noise, statistic, weight = (field[kept] for field in fields)
        return type(self)(mean, variance, noise, statistic, weight, outsiders)

    def of(self, plans: Ints) -> Floats:
        risers = self._risers(plans, unsampled=1)
        if risers.shape[1] > _DIRECT_UP_TO:
            return np.array([self._fitted(plan) for plan in plans])
        everyone = self._after(np.arange(plans.shape[1])[None], plans)
        total = np.zeros((len(plans), len(_NODES)))
        for who in risers.T[:, :, None]:
            total += self._term(self._after(who, np.take_along_axis(plans, who, axis=1)), everyone)
        benefits: Floats = total @ _WEIGHTS
        return benefits

    def of_changes(self, plan: Ints, who: Ints, counts: Ints) -> Floats:
        after_trials = partial(self._after, nodes=_NODES[::2])
        risers = self._risers(plan[None], unsampled=2)[0]
        everyone = after_trials(np.arange(len(plan))[None], plan[None])
        rising = after_trials(risers[:, None], plan[risers, None])
        factors = self._factors(rising, everyone)
        # without[i, j] is the product of all i's factors but the jth.
        before = np.hstack([self._past_outsiders(rising), factors[:, :-1]]).cumprod(axis=1)
        after = np.hstack([np.ones_like(factors[:, :1]), factors[:, :0:-1]]).cumprod(axis=1)[:, ::-1]
        without = before * after

        others = without[:, who] * self._factors(rising, after_trials(who[None], counts[None]))
        others[risers[:, None] == who] = 0
        own = self._term(after_trials(who[:, None], counts[:, None]), everyone)
        own[who == self._by_rank[0]] = 0
        result: Floats = (others.sum(axis=0) + own) @ (2 * _WEIGHTS[::2])
        return result

    def _risers(self, plans: Ints, *, unsampled: int) -> Ints:
        """The sampled challengers and the best of the unsampled: no other can overtake the leader."""
        challengers = self._by_rank[1:]
        idle = plans[:, challengers] == 0
        width = np.count_nonzero(~idle, axis=1).max() + unsampled
        return challengers[np.argsort(idle, axis=1, kind="stable")[:, :width]]

    def _term(self, rising: _Statistic, everyone: _Statistic) -> Floats:
        """One term of the sum, at each node."""
        result: Floats = self._factors(rising, everyone).prod(axis=1) * self._past_outsiders(rising)[:, 0]
        return result

    def _past_outsiders(self, rising: _Statistic) -> Floats:
        logs = np.zeros_like(rising.given)
        for level, size in self.outsiders:
            logs += size * log_ndtr((rising.given - level) / np.sqrt(np.maximum(rising.error, TINY)))
        return np.exp(logs * (rising.error > 0))

    def _after(self, who: Ints, counts: Ints, nodes: Floats = _NODES) -> _Statistic:
        who, counts = who[..., None], counts[..., None]
        share = counts / np.maximum(self.weight[who] + counts, TINY)
        error = share**2 * self.noise[who] / np.maximum(counts, 1)
        mean, variance = self.mean[who], self.variance[who]
        true_mean = mean + np.sqrt(variance) * nodes
        kept = (1 - share) * self.statistic[who]
        spread = error + share**2 * variance
        given, centre = kept + share * true_mean, kept + share * mean
        return _Statistic(who, true_mean, given, error, centre, spread, share * variance)

    def _factors(self, i: _Statistic, j: _Statistic) -> Floats:
        """E[Fchange(j→i)] given μ_i; for the leader, E[(μ_i − μ_L) Fchange(L→i)]; 1 where j is i."""
        deviation = np.sqrt(i.error + j.spread + TINY**2)
        z = (i.given - j.centre) / deviation
        steps = i.error + j.spread == 0
        if steps.any():
            z = np.where(steps & (z == 0), np.where(i.who < j.who, np.inf, -np.inf), z)
        # Most comparisons are foregone conclusions, and Φ is what takes the time.
        factors, close = (z > 0).astype(np.float64), abs(z) < 7
        factors[close] = ndtr(z[close])
        leads: NDArray[np.bool_] = np.broadcast_to(j.who == self._by_rank[0], deviation.shape)[..., 0]
        gain = np.broadcast_to(i.true_mean - self.mean[self._by_rank[0]], z.shape)[leads]
        density = pdf(np.clip(z[leads], -40, 40))
        factors[leads] = gain * factors[leads] + (j.pull / deviation)[leads] * density
        factors[(i.who == j.who)[..., 0]] = 1
        return factors

    def _fitted(self, plan: Ints) -> float:
        """The benefit of one plan, in time linear in the number of alternatives however many are sampled."""
        leader, challengers = self._by_rank[:1], self._by_rank[1:]
        sampled, idle = challengers[plan[challengers] > 0], challengers[plan[challengers] == 0]
        rising, rivals = self._after(sampled, plan[sampled]), self._after(challengers, plan[challengers])
        centre, spread = rivals.centre[:, 0], rivals.spread[:, 0]

        # Σ_j log Fchange(j→i) depends on i only through its statistic's mean and deviation given μ_i.
        deviation = np.sqrt(rising.error[:, 0])
        narrowest, width = deviation.min(), max(np.ptp(deviation), TINY)
        low = (centre - 6 * np.sqrt(spread + deviation.max() ** 2)).max()
        span = max(rising.given.max() - low, TINY)
        u, v = (chebyshev.chebpts1(degree) for degree in _DEGREES)
        table = np.empty((len(u), len(v)))
        for column, error in enumerate((narrowest + width * (v + 1) / 2) ** 2):
            z = (low + span * (u[:, None] + 1) / 2 - centre) / np.sqrt(error + spread + TINY)
            table[:, column] = np.log(np.maximum(-log_ndtr(z).sum(axis=1), 1e-300))
        coefficients = chebyshev.chebfit(v, chebyshev.chebfit(u, table, len(u) - 1).T, len(v) - 1)
        series = chebyshev.chebvander(2 * (deviation - narrowest) / width - 1, len(v) - 1) @ coefficients
        at = np.maximum(2 * (rising.given - low) / span - 1, -1)
        logs = -np.exp(chebyshev.chebval(at, series.T[:, :, None], tensor=False))
        logs -= log_ndtr((rising.given - rising.centre) / np.sqrt(rising.error + rising.spread + TINY))

        terms = np.exp(np.minimum(logs, 0)) * (rising.given >= low) * self._past_outsiders(rising)
        total = (terms * self._factors(rising, self._after(leader, plan[leader]))).sum(axis=0)
        if len(idle):
            everyone = self._after(np.arange(len(plan))[None], plan[None])
            total += self._term(self._after(idle[None, :1], plan[idle[None, :1]]), everyone)[0]
        return float(total @ _WEIGHTS)
