"""Independent normal beliefs about the alternatives' means, for plans made in advance."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import listing
from tiltpoint.questions.trials.normal import Floats
from tiltpoint.questions.trials.sample import Belief, Sample


@dataclass(frozen=True)
class Beliefs:
    """Posterior beliefs, in the user's units."""

    names: tuple[str, ...]
    counts: Floats
    mean: Floats
    variance: Floats
    noise: Floats
    """The variance of one further trial."""
    run_time: Floats
    """What a trial is expected to take, where outcomes are run times."""


def paper_beliefs(sample: Sample, stated: Mapping[str, Belief], sigma: Floats) -> Beliefs:
    """The paper's beliefs. ``sigma`` is NaN where it is not known.

    Where none is stated, ζ and τ are the mean and deviation of all observations together, and σ is the
    alternative's own sample deviation (Reches, Gal and Kraus, 2013).
    """
    _require_evidence(sample, stated, sigma)
    level, spread = (sample.outcome.mean(), sample.outcome.var()) if len(sample.outcome) else (0.0, 0.0)
    own = np.where(sample.counts > 1, sample.scatter / np.maximum(sample.counts - 1, 1), _pooled(sample))
    # Equal outcomes by luck must not make an alternative certain.
    noise = np.where(np.isnan(sigma), np.maximum(own, 1e-6 * spread), sigma**2)
    spread = max(spread * len(sample.outcome) / max(len(sample.outcome) - 1, 1), np.nanmax(sigma, initial=0) ** 2)
    prior = np.full((2, len(sample.names)), [[level], [spread]])
    return _updated(sample, stated, prior, noise)


def robust_beliefs(sample: Sample, stated: Mapping[str, Belief], sigma: Floats) -> Beliefs:
    """Pooled."""
    _require_evidence(sample, stated, sigma)
    pooled = _pooled(sample)
    noise = np.where(np.isnan(sigma), (10 * pooled + sample.scatter) / (9 + sample.counts), sigma**2)
    level = sample.outcome.mean() if len(sample.outcome) else 0.0
    prior = np.full((2, len(sample.names)), [[level], [noise.mean() + sample.means.var()]])
    return _updated(sample, stated, prior, noise)


def _pooled(sample: Sample) -> float:
    return float(sample.scatter.sum() / max(np.maximum(sample.counts - 1, 0).sum(), 1))


def _require_evidence(sample: Sample, stated: Mapping[str, Belief], sigma: Floats) -> None:
    free = np.array([name not in stated or stated[name].sd == np.inf for name in sample.names])
    unseen = np.flatnonzero(free & (sample.counts == 0))
    if len(unseen):
        raise InputError(
            f"Nothing is known of: {listing(sample.names[at] for at in unseen)}. "
            "Give observations or a belief with a finite sd, or leave them out."
        )
    if len(sample.names) > 1 and sample.counts.max() < 2 and np.isnan(sigma).any():
        raise InputError(
            "With one observation of each alternative, the noise of a trial cannot be told from real "
            "differences. Run one more trial of each, or give that noise as sigma."
        )


def _updated(sample: Sample, stated: Mapping[str, Belief], prior: Floats, noise: Floats) -> Beliefs:
    """Bayes' rule from ``prior`` means and variances, which stated beliefs replace."""
    mean, variance = prior
    for at, name in enumerate(sample.names):
        if belief := stated.get(name):
            mean[at], variance[at] = belief.mean, min(belief.sd, 1e100) ** 2
    error = noise / np.maximum(sample.counts, 1)
    total = np.maximum(variance + error, 1e-300)
    seen = sample.counts > 0
    mean = np.where(seen, sample.means + error / total * (mean - sample.means), mean)
    variance = np.where(seen, error * (variance / total), variance)
    typical = sample.outcome.mean() if len(sample.outcome) else 0.0
    return Beliefs(sample.names, sample.counts, mean, variance, noise, np.maximum(mean, typical / 4))
