"""Beliefs about rates of success, where each trial passes or fails.

Each rate has a beta prior at the pooled rate, worth half a trial of the rarer result, so that no run of passes makes
a rate certain. Its noise is binomial. Counts that vary more than that from row to row count as fewer trials, and
what alternatives share on an instance is taken out, by the least squares of ``posterior``.
"""

from dataclasses import replace

import numpy as np

from tiltpoint.trials.beliefs import tuning
from tiltpoint.trials.beliefs.matrix import MAX_PAIRED, Matrix
from tiltpoint.trials.beliefs.normal import Floats
from tiltpoint.trials.beliefs.posterior import Posterior, first_best, least_squares, lowest_mean
from tiltpoint.trials.beliefs.sample import Sample


def rate_posterior(sample: Sample, sign: float, handicaps: Floats) -> Posterior:
    """The beliefs that follow from a sample of rates. An alternative without observations is taken as average."""
    counts = sample.counts
    say = counts / (counts + tuning.WARINESS)
    pooled = (sample.means @ say / say.sum() * counts.sum() + 0.5) / (counts.sum() + 1)
    prior = 0.5 / min(pooled, 1 - pooled)
    rate = (sample.means * counts + prior * pooled) / (counts + prior)
    sd = np.sqrt(rate * (1 - rate))

    spread, common = _between_instances(sample, sd)
    unexplained = np.where(sample.shared, max(spread - common, 0), spread)
    matrix = Matrix.of(replace(sample, weight=sample.weight / (1 + (sample.weight - 1) * unexplained)))
    alone = matrix.alone + prior
    matrix = matrix._replace(alone=alone, alone_mean=(matrix.alone * matrix.alone_mean + prior * pooled) / alone)
    fit = least_squares(matrix, sd, 1 - common, 0 * sd)

    mean = np.clip(fit.means[0], lowest_mean(counts + prior, rate), 1 - lowest_mean(counts + prior, 1 - rate))
    merit = sign * mean - handicaps
    leader = first_best(merit, sd.min())
    pair_noise = sd**2 + sd[leader] ** 2 - 2 * common * sd * sd[leader]
    spreads = fit.variance, *fit.against(leader), sd**2, pair_noise
    return Posterior(counts, mean, merit, leader, *spreads, run_time=mean, skew=0.0, freedom=1e9, varies=True)


def _between_instances(sample: Sample, sd: Floats) -> tuple[float, float]:
    """The correlation of two trials on one instance: of one alternative, and of two. Both are moment estimates."""
    who, weight = sample.who, sample.weight
    residual = (sample.outcome - sample.means[who]) / sd[who]
    free = 1 - weight / sample.counts[who]
    spread = ((weight * residual**2).sum() - free.sum()) / (((weight - 1) * free).sum() + 1)
    common = 0.0
    if len(sample.names) <= MAX_PAIRED:

        def crossed(values: Floats) -> float:
            """The sum of the products of every two values on one instance."""
            return float((np.bincount(sample.where, values) ** 2).sum() - values @ values) / 2

        root = np.sqrt(weight)
        common = crossed(root * residual) / (crossed(root * np.sqrt(free)) + tuning.WARINESS)
    return float(np.clip(spread, 0, 1)), float(np.clip(common, 0, 0.99))
