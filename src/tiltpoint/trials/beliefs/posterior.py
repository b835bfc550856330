"""Robust beliefs about the alternatives' means, which borrow strength wherever it can be found.

- Variances are pooled: five results say little about their own spread.
- Outcomes on one instance are correlated. Instances that all alternatives share give a full covariance; on the
  others, each alternative is regressed on the one with most observations. Generalised least squares joins these.
- The means are drawn towards their common level, by as much as their spread warrants.
- Skewed outcomes on shared instances are also compared by their roots. That may move a mean by half a standard
  error at most, and fades as observations grow, so the decision always ends up with the mean: what is paid for.

Inside, outcomes are measured from their common level, in pooled standard deviations.
"""

from typing import Any, NamedTuple

import numpy as np

from tiltpoint.trials.beliefs import tuning
from tiltpoint.trials.beliefs.normal import TINY, Floats
from tiltpoint.trials.beliefs.sums import COUNT, FIRST_MOMENTS, OUTCOME, PRODUCTS, SECOND_MOMENTS, Index, Pairing, Sums

_ROUNDING = 1e-13
"""A variance this far below the mean square is rounding error."""
_ODDS_AGAINST_LUCK = 200.0
"""Over n pairs, luck makes a variance look smaller by this to the power 2/n about once in so many times."""
_LEAST_UNSHARED = 1e-9
"""The part of a variance that pairing never removes, so that no precision is infinite."""


class Posterior(NamedTuple):
    """Beliefs as the decision needs them: each alternative by itself, and against the leader."""

    counts: Floats
    mean: Floats
    merit: Floats
    """The mean, signed so that larger is better, less the handicap."""
    leader: Index
    variance: Floats
    covariance: Floats
    """Of each mean with the leader's."""
    noise: Floats
    """The variance of one trial."""
    pair_noise: Floats
    """The variance of the difference from the leader on one instance."""
    level: Any
    """The average of the sample means."""
    scale: Any
    """The pooled standard deviation of one trial."""
    skew: Any
    """From 0 for well-behaved outcomes to 1 for positive ones that vary about as much as their size."""
    doubt: Any
    """The factor on deviations that allows for their being estimates themselves."""
    varies: Any
    """Whether any alternative has given two different outcomes."""
    campaigns: tuple[Any, ...]

    def of_leader(self, values: Floats) -> Any:
        """The leader's entry."""
        return values[self.leader, *self.campaigns]

    def run_times(self) -> Floats:
        """What a trial is expected to take. A few quick runs do not make an alternative cheap."""
        own = self.counts * np.maximum(self.mean, 0)
        times: Floats = (own + tuning.PRICE_PRIOR * self.level) / (self.counts + tuning.PRICE_PRIOR)
        return times


class _Pooled(NamedTuple):
    """Fields with a first axis of two are for the outcomes and for their roots."""

    counts: Floats
    level: Floats
    scale: Floats
    means: Floats
    noise: Floats
    skew: Any
    doubt: Any
    varies: Any


class _Links(NamedTuple):
    """Each alternative's regression on the pivot, and the correlation common to all."""

    pivot: Index
    slope: Floats
    residual: Floats
    correlation: Any
    unseen: Any
    """Further variance of all but the pivot, for rare outcomes that the pairs have not shown."""
    theirs: Floats
    """Each alternative's sums on the instances that it shares with the pivot."""
    pivots: Floats
    """The pivot's sums on those instances."""


def between(pair: tuple[float, float], skew: Any) -> Any:
    """The value of a tuned constant for outcomes of this skew."""
    return pair[0] + (pair[1] - pair[0]) * skew


def posterior(sums: Sums, sign: float, handicaps: Floats | float, *, in_advance: bool = False) -> Posterior:
    """The beliefs that follow from ``sums``. An alternative without observations is taken as average.

    Plans made ``in_advance`` have priors of their own.
    """
    pooled, at = _pool(sums), sums.campaigns
    counts, noise, size = pooled.counts, pooled.noise, len(pooled.counts)
    error = noise / np.maximum(counts, 1)
    # The pivot has most observations, and among those the best average.
    pivot = np.where(counts == counts.max(axis=0), sign * pooled.scale[0] * pooled.means[0] - handicaps, -np.inf)
    links = None if sums.pairing is None else _link(sums.pairing, pooled, pivot.argmax(axis=0), at)

    unshared = 1 if links is None else 1 - links.correlation
    surplus = (pooled.means[0] ** 2).sum(axis=0) - error.sum(axis=0) * unshared * (1 - 1 / size)
    expected = between(tuning.PLAN_SPREAD if in_advance else tuning.SPREAD, pooled.skew)
    pull = (size - 1 + tuning.SPREAD_PRIOR) / (np.maximum(surplus, 0) + tuning.SPREAD_PRIOR * expected)
    if links is None or sums.pairing is None:
        variance = 1 / (counts / noise + pull)
        means, covariances = pooled.means * (counts / noise * variance), None
    else:
        prior = between(tuning.PLAN_BLOCK_PRIOR if in_advance else tuning.BLOCK_PRIOR, pooled.skew)
        means, covariances = _least_squares(sums.own, sums.pairing, pooled, links, pull, prior, at)
        variance = covariances.diagonal().T

    level, scale = sums.origin + pooled.level[0], pooled.scale[0]
    most = 0.5 * np.sqrt(error) / (1 + pull * error)
    mean = level + scale * (means[0] if links is None else _nudged(means, most, pooled, links, at))
    merit = sign * mean - handicaps
    leader = _first_best(merit, scale)

    if links is None or covariances is None:
        covariance, pair_noise = np.zeros_like(variance), noise + noise[leader, *at]
        covariance[leader, *at] = variance[leader, *at]
    else:
        covariance = covariances[leader, :, *at].T
        along = (links.slope - links.slope[leader, *at]) ** 2 * noise[links.pivot, *at]
        pair_noise = links.residual + links.residual[leader, *at] + along
    unit = scale * scale
    spreads = (unit * variance, unit * covariance, unit * noise, unit * pair_noise)
    return Posterior(counts, mean, merit, leader, *spreads, level, scale, pooled.skew, pooled.doubt, pooled.varies, at)


def _nudged(means: Floats, most: Floats, pooled: _Pooled, links: _Links, at: tuple[Any, ...]) -> Any:
    """The outcomes' means, moved towards what their roots say. Roots only help on shared instances."""
    shared = links.theirs[COUNT].copy()
    shared[links.pivot, *at] = shared.max(axis=0)
    weight = shared * (pooled.skew * tuning.ROOT_PRIOR) / ((tuning.ROOT_PRIOR + pooled.counts) * pooled.counts + TINY)
    apart = tuning.ROOT_SCALE * means[1] - means[0]
    return means[0] + np.minimum(np.maximum(weight * (apart - apart.sum(axis=0) / len(apart)), -most), most)


def _first_best(merit: Floats, scale: Any) -> Index:
    """Rounding must not decide a tie, or the choice would depend on the order of the sums."""
    return (merit >= merit.max(axis=0) - 1e-9 * scale).argmax(axis=0)


def _pool(sums: Sums) -> _Pooled:
    counts, totals, squares = sums.own[COUNT].copy(), sums.own[FIRST_MOMENTS], sums.own[SECOND_MOMENTS]
    seen = np.minimum(counts, 1)
    means = totals / np.maximum(counts, 1)
    scatter = np.maximum(squares * (1 - _ROUNDING) - means * totals, 0)
    alternatives, observations = seen.sum(axis=0), counts.sum(axis=0)
    freedom = observations - alternatives + TINY
    level = means.sum(axis=1) / (alternatives + TINY)
    means = (means - level[:, None]) * seen

    variance = scatter.sum(axis=1) / freedom
    varies = variance[0] > 0
    # Without any repeat, all the spread may be noise. With repeats that never differ, hardly any is.
    stand_in = squares.sum(axis=1) * ((freedom < 1) + _ROUNDING) / (observations + TINY) + TINY
    # The variance is itself an estimate, which widens what can be expected, as in Student's t.
    variance = variance * (1 + 2 / freedom) + stand_in
    scale = np.sqrt(variance)

    # What all share on an instance is no sign of skew, nor of one alternative being noisier than another.
    own = 1.0 if sums.timed or sums.pairing is None else max(_left_by_instances(sums.pairing), _LEAST_UNSHARED)
    # Outcomes that cannot be negative must be skewed if they vary by half their mean.
    variation = scale[0] * own**0.5 / (abs(sums.origin + level[0]) + TINY)
    skew = np.minimum(np.maximum((variation - 0.2) / 0.3, 0), 1) * (sums.lowest >= 0)
    prior = between(tuning.NOISE_PRIOR, skew) / own
    noise = (prior + scatter[0] / variance[0]) / (prior + counts - seen)
    doubt = 1 + between(tuning.DOUBT, skew) / (freedom + (freedom < 1)) ** 0.5
    return _Pooled(counts, level, scale, means / scale[:, None], noise, skew, doubt, varies)


def _left_by_instances(pairing: Pairing) -> float:
    """In one campaign, the share of the variance that is left once each plot's or batch's own level is taken out."""
    totals, complete = pairing.block[OUTCOME], pairing.block[COUNT, 0]
    if len(totals) < 2 or complete < 2:
        return 1.0
    scatter = pairing.products - np.outer(totals, totals) / complete
    whole = scatter.trace() + TINY
    return float(np.clip((len(totals) * whole - scatter.sum()) / ((len(totals) - 1) * whole), 0, 1))


def _link(pairing: Pairing, pooled: _Pooled, pivot: Index, at: tuple[Any, ...]) -> _Links:
    noise = pooled.noise
    theirs, pivots = pairing.pairs[pivot, :, :, *at].T, pairing.pairs.swapaxes(0, 1)[pivot, :, :, *at].T
    shared, unit = np.maximum(theirs[COUNT], 1), pooled.scale[:, None] ** -2
    their_means = theirs[FIRST_MOMENTS] / shared
    # Scatter on the shared instances, of outcomes and of roots: x is each alternative and y the pivot.
    xx = (theirs[SECOND_MOMENTS] - theirs[FIRST_MOMENTS] * their_means) * unit
    xy = (theirs[PRODUCTS] - pivots[FIRST_MOMENTS] * their_means) * unit
    yy = (pivots[SECOND_MOMENTS] - pivots[FIRST_MOMENTS] ** 2 / shared) * unit
    (together, roots_together), (total, roots_total) = xy.sum(axis=1), (xx + yy).sum(axis=1) / 2
    xx, xy, yy = xx[0], xy[0], yy[0]

    # A few skewed outcomes hardly show their correlation, but their roots do.
    hint = (roots_together - roots_total / 2) / (abs(roots_total) + 1e-6) * (tuning.ROOT_CORRELATION * pooled.skew)
    guess = np.minimum(np.maximum(tuning.CORRELATION + hint, 0), 0.9)
    prior = between(tuning.CORRELATION_PRIOR, pooled.skew)
    expected = np.minimum(1 - (together + prior * guess) / (total + prior), 1)
    # Where instances plainly explain nearly everything, the prior gives way to a bound on what they leave.
    luck = _ODDS_AGAINST_LUCK ** (2 / (shared.sum(axis=0) - len(shared) + 0.1))
    margin = np.maximum(luck, between(tuning.MARGIN, pooled.skew))
    unshared = np.minimum(expected, (abs(total - together) + _ROUNDING) / (abs(total) + _ROUNDING) * margin)
    unseen = 2 * np.minimum(expected - unshared, tuning.LEAST_UNSHARED * pooled.skew / (1 + total))
    # Outcomes that never vary show a correlation that is only rounding.
    unseen += _LEAST_UNSHARED + ~pooled.varies

    weight, pivot_noise = tuning.PAIR_PRIOR, noise[pivot, *at]
    xy = xy + np.sqrt(noise * pivot_noise) * (weight * (1 - unshared))
    slope = xy / (yy + weight * pivot_noise)
    residual = (np.maximum(xx + weight * noise - slope * xy, 0) + weight * unseen) / (shared + (weight - 1))
    slope[pivot, *at], residual[pivot, *at] = 1, _LEAST_UNSHARED
    return _Links(pivot, slope, residual, 1 - unshared, unseen, theirs, pivots)


def _least_squares(
    own: Floats, pairing: Pairing, pooled: _Pooled, links: _Links, pull: Any, prior: Any, at: tuple[Any, ...]
) -> tuple[Floats, Floats]:
    """The means of the outcomes and of their roots, and the covariance of the former."""
    size, pivot, slope, noise = len(pooled.counts), links.pivot, links.slope, pooled.noise
    level, scale = pooled.level[:, None], pooled.scale[:, None]
    block, complete = pairing.block, pairing.block[COUNT, 0]
    diagonal = np.arange(size)

    # Observations outside the block: linked to one of the pivot's, or alone.
    theirs = links.theirs[: len(block)] - block
    theirs[:, pivot, *at] = 0
    linked = theirs[COUNT]
    pivots = (links.pivots[FIRST_MOMENTS] - block[FIRST_MOMENTS, pivot, *at][:, None]) * (linked > 0)
    alone = own[: len(block)] - block - theirs
    by_link = (theirs[FIRST_MOMENTS] - slope * pivots - level * (linked * (1 - slope))) / links.residual
    evidence = by_link + (alone[FIRST_MOMENTS] - level * alone[COUNT]) / noise
    evidence[:, pivot, *at] -= (by_link * slope).sum(axis=1)

    strength = linked / links.residual
    across = strength * slope
    precision = np.empty_like(pairing.products)
    precision[:] = -pull / size
    precision[diagonal, diagonal] += alone[COUNT] / noise + strength + (pull + _ROUNDING)
    precision[pivot, :, *at] -= across.T
    precision.swapaxes(0, 1)[pivot, :, *at] -= across.T
    precision[pivot, pivot, *at] += (across * slope).sum(axis=0)

    # The block's covariance C.
    sd, totals = np.sqrt(noise), block[OUTCOME]
    scatter = pairing.products - totals[:, None] * (totals / np.maximum(complete, 1))
    weight = prior / (prior + np.maximum(complete - 1, 0))
    within = sd[:, None] * (sd * (weight * links.correlation))
    within += scatter * (weight / (prior * pooled.scale[0] ** 2))
    within[diagonal, diagonal] += noise * (weight * (1 - links.correlation + links.unseen))
    within[pivot, pivot, *at] -= noise[pivot, *at] * (weight * links.unseen)

    # The whole precision is n C⁻¹ + the rest. Multiplying through by C saves inverting it.
    within = np.ascontiguousarray(within.T)
    system = within @ np.ascontiguousarray(precision.T)
    system.T[diagonal, diagonal] += complete
    known = within @ (evidence / scale).T + ((block[FIRST_MOMENTS] - level * complete) / scale).T
    solved = np.linalg.solve(system, np.concatenate([known, within], axis=-1)).T
    return solved[:2], solved[2:]
