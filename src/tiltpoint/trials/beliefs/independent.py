"""Independent normal beliefs about the alternatives' means, for plans made in advance and for chances."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import listing
from tiltpoint.base.settings import setting
from tiltpoint.trials.beliefs.matrix import Matrix
from tiltpoint.trials.beliefs.normal import Floats
from tiltpoint.trials.beliefs.posterior import VAGUE, Posterior, posterior
from tiltpoint.trials.beliefs.rates import rate_posterior
from tiltpoint.trials.beliefs.sample import Belief, Sample
from tiltpoint.trials.terms import Ranking


@dataclass(frozen=True)
class Beliefs:
    """Posterior beliefs, in the user's units."""

    names: tuple[str, ...]
    counts: Floats
    average: Floats
    mean: Floats
    sd: Floats
    variance: Floats
    """The part of sd² that is not shared with the leader, and so can change the choice."""
    noise: Floats
    """The variance of one trial."""
    run_time: Floats
    """What a trial is expected to take, where outcomes are run times."""
    pair_noise: Floats | None = None
    """The part of ``noise`` that is not shared with the leader, if further trials are to be paired."""
    joint: Posterior | None = None
    """The beliefs that these stand for, unless they follow the paper's formulas."""


def paper_beliefs(sample: Sample, stated: Mapping[str, Belief], sigma: Floats) -> Beliefs:
    """The paper's beliefs. ``sigma`` is NaN where it is not known.

    Where none is stated, ζ and τ are the mean and deviation of all observations together, and σ is the
    alternative's own sample deviation.
    """
    _require_evidence(sample, stated, sigma)
    repeats = np.maximum(sample.counts - 1, 0)
    between = sample.counts @ (sample.means - sample.level) ** 2
    spread = (sample.scatter.sum() + between) / max(sample.counts.sum() - 1, 1)
    own = np.where(repeats > 0, sample.scatter / np.maximum(repeats, 1), sample.scatter.sum() / max(repeats.sum(), 1))
    # Outcomes that are equal by luck must not make an alternative certain.
    noise = np.where(np.isnan(sigma), np.maximum(own, 1e-6 * spread), sigma**2)
    return _updated(sample, stated, max(spread, np.nanmax(sigma, initial=0) ** 2), noise)


def robust_beliefs(
    sample: Sample, stated: Mapping[str, Belief], sigma: Floats, ranking: Ranking, *, paired: bool
) -> Beliefs:
    """The beliefs of ``posterior``. Further trials are taken as ``paired`` only if some observations were.

    A stated belief or sigma describes independent trials, so with either the paper's formulas apply, and pooling
    only fills in what is not stated.
    """
    _require_evidence(sample, stated, sigma)
    shared = bool(np.isnan(sigma).all() and sample.shared.any())
    handicaps = ranking.handicaps(sample.names)
    if sample.rates:
        learnt = rate_posterior(sample, ranking.sign, handicaps)
    else:
        matrix = Matrix.of(sample, paired=shared)
        learnt = posterior(matrix, ranking.sign, handicaps, timed=ranking.timed, in_advance=True)
    if np.isnan(sigma).all():
        return independent(sample.names, sample.means, learnt, paired=paired and shared)
    noise = np.where(np.isnan(sigma), learnt.noise * learnt.varies, sigma**2)
    spread = sample.means[sample.counts > 0].var() if len(sample.outcome) else 0.0
    return _updated(sample, stated, spread + VAGUE * noise.mean(), noise)


def independent(names: tuple[str, ...], average: Floats, joint: Posterior, *, paired: bool) -> Beliefs:
    """Independent beliefs under which each difference from the leader is as uncertain as it is in ``joint``."""
    leader = joint.leader
    variance = _apportioned(joint.gap_variance, joint.variance, leader)
    # Repeats that never differ are exact, whatever small number keeps the arithmetic finite.
    uncertain = bool(joint.varies or joint.counts.max() < 2) | (joint.counts == 0)
    return Beliefs(
        names=names,
        counts=joint.counts,
        average=average,
        mean=joint.mean,
        sd=np.sqrt(joint.variance) * uncertain,
        variance=variance * uncertain,
        noise=joint.noise * uncertain,
        pair_noise=_apportioned(joint.pair_noise, joint.noise, leader) if paired else None,
        run_time=joint.run_time,
        joint=joint,
    )


def _apportioned(differences: Floats, variances: Floats, leader: int) -> Floats:
    """Variances such that the leader's and each other's add up to ``differences``."""
    shares = differences * (variances[leader] / (variances + variances[leader]))
    leaders = np.delete(shares, leader).min(initial=variances[leader])
    result: Floats = differences - leaders
    result[leader] = leaders
    return result


def _require_evidence(sample: Sample, stated: Mapping[str, Belief], sigma: Floats) -> None:
    if sample.cut.any():
        raise InputError(
            f'A run of "{sample.names[sample.who[sample.cut.argmax()]]}" was cut short, so its time is not known. '
            "Write what it should count for, or go on with a campaign that has a time limit."
        )
    unseen = [sample.names[at] for at in np.flatnonzero(sample.counts == 0).tolist()]
    if unknown := [str(name) for name in unseen if name not in stated or stated[name].sd == np.inf]:
        raise InputError(
            f"Nothing is known of: {listing(unknown)}. Give observations or a belief with a finite sd for each, "
            "or let a campaign, which buys one step at a time, start from nothing."
        )
    if len(sample.names) > 1 and sample.counts.max() < 2 and not sample.rates and np.isnan(sigma).any():
        raise InputError(
            "With one observation of each alternative, the noise of a trial cannot be told from real differences. "
            "Run one more trial of each, on a new instance (repeats on one count as one). "
            f"Or give that noise with {setting('sigma')}."
        )


def _updated(sample: Sample, stated: Mapping[str, Belief], spread: float, noise: Floats) -> Beliefs:
    """Bayes' rule. Without a stated belief, the prior has the mean of all observations and the variance ``spread``."""
    level = sample.level
    priors = [stated.get(name) for name in sample.names]
    mean = np.array([level if prior is None else prior.mean for prior in priors], float)
    variance = np.array([spread if prior is None else min(prior.sd, 1e100) ** 2 for prior in priors], float)
    error = noise / np.maximum(sample.counts, 1)
    total = np.maximum(variance + error, 1e-300)
    seen = sample.counts > 0
    mean = np.where(seen, sample.means + error / total * (mean - sample.means), mean)
    variance = np.where(seen, error * (variance / total), variance)
    run_time = np.maximum(mean, level / 4)
    return Beliefs(sample.names, sample.counts, sample.means, mean, np.sqrt(variance), variance, noise, run_time)
