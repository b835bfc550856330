"""Beliefs about the alternatives' means, from one model: an outcome is a mean, plus its instance's effect, plus noise.

- Variances are pooled, as five results say little about their own spread.
- Generalised least squares joins shared and unshared instances, and draws the means towards their common level.
- Skewed outcomes are trusted less, and on shared instances are also compared by their roots. That may move a mean by
  half a standard error at most, and fades as observations grow, so the mean decides in the end: it is what is paid for.
"""

from typing import Any, NamedTuple, Self

import numpy as np

from tiltpoint.trials.beliefs import tuning
from tiltpoint.trials.beliefs.matrix import Index, Matrix
from tiltpoint.trials.beliefs.normal import TINY, Floats

_FEW = 4.0
"""How many observations, or alternatives, a weak prior counts as."""
VAGUE = 2.0
"""The variance expected among the true means, over that of one trial. It matters little beside a few results."""
_FAR = 5.0
"""Run times that differ by this factor are not compared on one scale."""
_ODDS_AGAINST_LUCK = 200.0
"""Over n pairs, luck makes a variance look smaller by this to the power 2/n about once in so many times."""
_ROUNDING = 1e-9
"""Relative differences below this are rounding error."""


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
    gap_variance: Floats
    """Of the difference between each mean and the leader's."""
    noise: Floats
    """The variance of one trial."""
    pair_noise: Floats
    """The variance of the difference from the leader on one instance."""
    run_time: Floats
    """What a trial is expected to take, where outcomes are run times."""
    skew: Any
    """From 0 for well-behaved outcomes to 1 for positive ones that vary about as much as their size."""
    freedom: Any
    """The degrees of freedom of the variances."""
    varies: Any
    """Whether outcomes are known to vary."""
    campaigns: tuple[Any, ...] = ()

    def of_leader(self, values: Floats) -> Any:
        """The leader's entry."""
        return values[self.leader, *self.campaigns]

    def led_by(self, leader: int) -> Self:
        """The same beliefs of one campaign, against another leader."""
        swapped = np.arange(len(self.mean))
        swapped[[leader, self.leader]] = self.leader, leader
        covariance = np.minimum(self.covariance[swapped], self.variance[leader])
        covariance[leader] = self.variance[leader]
        gap_variance, pair_noise = self.gap_variance[swapped], self.pair_noise[swapped]
        return self._replace(leader=leader, covariance=covariance, gap_variance=gap_variance, pair_noise=pair_noise)


class Fit(NamedTuple):
    """The means, as found by ``least_squares``."""

    means: Floats
    variance: Floats
    covariances: Floats | None
    """None where the means are independent."""

    def against(self, leader: Index, at: tuple[Any, ...] = ()) -> tuple[Floats, Floats]:
        """Each mean's covariance with the leader's, and the variance of their difference."""
        covariance = np.zeros_like(self.variance) if self.covariances is None else self.covariances[:, leader, *at]
        covariance[leader, *at] = self.variance[leader, *at]
        return covariance, np.maximum(self.variance + self.variance[leader, *at] - 2 * covariance, 0)


def posterior(
    matrix: Matrix, sign: float, handicaps: Floats | float, *, timed: bool, in_advance: bool = False
) -> Posterior:
    """The beliefs that follow from ``matrix``. An alternative without observations is taken as average.

    Where outcomes are ``timed``, even an instance that is hard for all is a sign of skew. A plan made ``in_advance``
    cannot make up later for a gap that was luck, so it expects skewed alternatives to be alike.
    """
    at, (counts, averages) = matrix.campaigns, matrix.averages()
    seen, freedom = counts > 0, np.maximum(counts - 1, 0).sum(axis=0) + TINY
    positive, varies = matrix.least.min(axis=0) >= 0, (matrix.most > matrix.least).any(axis=0)
    # One whose quickest run far outlasts another's slowest is scaled down, or its noise would drown the close rivals.
    bar = np.where(seen, matrix.most, np.inf).min(axis=0)
    scaled = seen & positive & (bar > 0) & timed
    scaled &= matrix.least > _FAR * bar
    size = np.where(scaled, matrix.least, 1) / np.where(scaled, bar, 1)
    sizes = np.array([size, size**0.1])
    level = (averages / sizes).sum(axis=1) / (seen.sum(axis=0) + TINY)
    deviations = (matrix.shared - averages[:, None]) * (matrix.weight / sizes[:, None])
    alone = matrix.alone_scatter + matrix.alone * (matrix.alone_mean - averages) ** 2
    scatter = ((deviations**2).sum(axis=1) + alone / sizes**2) * varies
    apart = (averages - level[:, None]) * seen
    # Without any repeat, all the spread may be noise. With repeats that never differ, hardly any is.
    stand_in = (apart**2).mean(axis=1) * np.where(freedom < 1, 4, _ROUNDING**2 * ~varies) + TINY
    stand_in += (np.where(varies, 1e-14, 1e-5) * level) ** 2
    # The variance is itself an estimate, which widens what can be expected, as in Student's t.
    scale = np.sqrt(scatter.sum(axis=1) / freedom * (1 + 2 / freedom) + stand_in)
    deviations *= varies / scale[:, None, None]

    pivot = np.where(counts == counts.max(axis=0), sign * averages[0] - handicaps, -np.inf).argmax(axis=0)
    pairs, differing, total = _against(deviations, matrix.weight, pivot, at)
    left = np.minimum((differing.sum(axis=1) + _ROUNDING**2) / (total.sum(axis=1) + _ROUNDING**2), 1)
    # Outcomes that cannot be negative must be skewed if they vary by half their mean.
    own = 1.0 if timed else np.maximum(left[0], _ROUNDING)
    skew = np.clip((scale[0] * own**0.5 / (abs(level[0]) + TINY) - 0.2) / 0.3, 0, 1) * positive
    wary = skew * tuning.WARINESS
    prior = np.maximum(_FEW, wary * tuning.WARINESS) / np.maximum(left[0], np.maximum(skew * timed, _ROUNDING))
    sd = np.sqrt((prior + scatter[0] / scale[0] ** 2) / (prior + counts - seen))
    sd = np.maximum(sd, scaled * size / scale[0] * np.sqrt(scatter[0] / np.maximum(counts - 1, 1)))
    unshared = _unshared(pairs, left, total[0].sum(axis=0) / 2, skew)

    surplus = ((apart[0] / scale[0]) ** 2 - unshared * sd**2 / np.maximum(counts, 1) * seen).sum(axis=0)
    expected = VAGUE + ((3 * tuning.LIKENESS) ** 2 - VAGUE) * skew * in_advance
    pull = (len(counts) - 2 + _FEW) / (np.maximum(surplus, 0) + (_FEW - 1) * expected) / size**4
    standard = matrix._replace(
        shared=(matrix.shared - level[:, None, None]) / scale[:, None, None],
        alone_mean=(matrix.alone_mean - level[:, None]) / scale[:, None],
    )
    fit = least_squares(standard, sd, unshared, pull)

    hint, most = tuning.ROOTS * fit.means[1] - fit.means[0], sd / np.sqrt(4 * np.maximum(counts, 1))
    most /= 1 + 4 * pull * most**2
    hint -= (hint / size**2).sum(axis=0) / (size**-2).sum(axis=0)
    hint *= wary / (tuning.WARINESS + counts) * (1 - matrix.alone / np.maximum(counts, 1))
    mean = level[0] + scale[0] * (fit.means[0] + np.clip(hint, -most, most))
    mean = np.where(positive, np.maximum(mean, lowest_mean(counts, averages[0])), mean)
    merit = sign * mean - handicaps
    leader = first_best(merit, scale[0])

    # Some pairs differ more from instance to instance than others do.
    usual = (sd - sd[leader, *at]) ** 2 + 2 * unshared * sd * sd[leader, *at]
    pairs, differing, _ = _against(deviations[:1] * size, matrix.weight, leader, at)
    weight = np.maximum(_FEW, wary)
    pair_noise = (differing[0] + weight * usual) / (pairs + weight)
    paired = pairs / np.maximum(np.minimum(counts, counts[leader, *at]) - 1, 1)
    covariance, gap_variance = fit.against(leader, at)
    gap_variance *= 1 + paired * (pair_noise / usual - 1)

    # A few quick runs do not make an alternative cheap.
    run_time = (counts * np.maximum(mean, 0) + (wary + TINY) * level[0] * size) / (counts + wary + TINY)
    unit = scale[0] ** 2
    spreads = unit * fit.variance, unit * covariance, unit * gap_variance, unit * sd**2, unit * pair_noise
    freedom = np.maximum(freedom - np.maximum(matrix.weight.any(axis=1).sum(axis=0) - 1, 0), 1) + wary
    return Posterior(counts, mean, merit, leader, *spreads, run_time, skew, freedom, varies, at)


def least_squares(matrix: Matrix, sd: Floats, unshared: Any, pull: Floats) -> Fit:
    """The means, where noise has the deviation ``sd`` and all but its ``unshared`` part is common to an instance.

    ``pull`` is the precision of a prior that holds each mean to the others, around 0.
    """
    weight, diagonal = matrix.weight, np.arange(len(sd))
    evidence = matrix.alone * matrix.alone_mean / sd
    if not len(weight):
        variance = 1 / (matrix.alone + pull * sd**2 + TINY)
        return Fit(evidence * variance * sd, variance * sd**2, None)
    # Each mean is measured in its own deviations, which keeps the system well conditioned.
    cells = matrix.shared * (weight / sd)
    common = weight * ((1 - unshared) / (unshared + (1 - unshared) * weight.sum(axis=1)))[:, None]
    evidence += (cells - common * cells.sum(axis=2)[:, :, None]).sum(axis=1) / unshared
    precision = -(common.T @ weight.T.swapaxes(-1, -2)).T / unshared
    precision -= (pull * sd)[:, None] * (pull * sd / (pull.sum(axis=0) + TINY))
    precision[diagonal, diagonal] += matrix.alone + weight.sum(axis=0) / unshared + pull * sd**2 + _ROUNDING**2
    inverse = np.linalg.inv(precision.T)
    covariances = inverse.T * (sd[:, None] * sd)
    return Fit((inverse @ evidence.T).T * sd, covariances[diagonal, diagonal], covariances)


def lowest_mean(counts: Floats, averages: Floats) -> Floats:
    """The least mean to believe of positive outcomes: as if each lacking instance, and as many again, gave 0."""
    lowest: Floats = averages * counts / (2 * counts.max(axis=0) + TINY)
    return lowest


def first_best(merit: Floats, scale: Any) -> Index:
    """Rounding must not decide a tie, or the choice would depend on the order of the results."""
    return (merit >= merit.max(axis=0) - _ROUNDING * scale).argmax(axis=0)


def _against(deviations: Floats, weight: Floats, other: Index, at: tuple[Any, ...]) -> tuple[Floats, Floats, Floats]:
    """On the instances that each shares with ``other``: how many less one, the scatter of their differences, and
    the sum of their own two scatters."""
    both = weight * weight[:, other, *at][:, None]
    both[:, other, *at] = 0
    shared = np.maximum(both.sum(axis=0), 1)
    own, theirs = deviations * both, deviations[:, :, other, *at][:, :, None] * both

    def scatter(values: Floats) -> Floats:
        squares: Floats = np.einsum("ij...,ij...->i...", values, values)
        squares -= values.sum(axis=1) ** 2 / shared
        return np.maximum(squares, 0)

    return shared - 1, scatter(own - theirs), scatter(own) + scatter(theirs)


def _unshared(pairs: Floats, left: Floats, evidence: Any, skew: Any) -> Any:
    """The share of the noise that pairing leaves, given the shares ``left`` among the outcomes and their roots."""
    # A few skewed outcomes hardly show their correlation, but their roots do.
    instances = (pairs.max(axis=0) + 1) * skew
    guess = (instances * left[1] + tuning.WARINESS) / (instances + tuning.WARINESS)
    prior = np.maximum(_FEW / 2, skew * tuning.WARINESS**2)
    expected = (evidence * left[0] + prior * guess) / (evidence + prior)
    # Where instances plainly explain nearly everything, that gives way to a bound on what they leave. Rare outcomes
    # take time to show, so two skewed pairs are taken to have differed fully.
    luck = np.maximum(_ODDS_AGAINST_LUCK ** (2 / (pairs.sum(axis=0) + 0.1)), skew * tuning.WARINESS)
    return np.minimum(expected, np.maximum(left[0], skew * left[1]) * luck + 2 * skew / (1 + evidence)) + _ROUNDING
