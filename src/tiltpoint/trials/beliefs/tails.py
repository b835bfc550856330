"""Beliefs about mean run times, from paid trials most of which are cut at one ``cap``.

A run that outlasts the cap counts as the mean of all such runs, and ``posterior`` compares the alternatives on that.
Each is then corrected by its own runs that went on past the cap. The rarer these are, the more it is taken to be like
the others; the doubt that remains is part of every stated chance, and can be bought off with whole runs.
"""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from tiltpoint.trials.beliefs import tuning
from tiltpoint.trials.beliefs.matrix import Matrix
from tiltpoint.trials.beliefs.normal import TINY, Floats
from tiltpoint.trials.beliefs.posterior import Posterior, first_best, lowest_mean, posterior
from tiltpoint.trials.beliefs.sample import Sample

_FEW = 3
SLACK = 1.5
"""A run that was cut within this factor of a limit is not worth repeating with that limit."""


class Tails(NamedTuple):
    """What is believed of the runs that outlast the cap."""

    cap: float
    variance: Floats
    """What they add to the variance of each mean."""
    noise: Floats
    """The variance of one such run, on the scale of the mean."""
    run_time: Floats
    """What such a run takes."""


def capped(sample: Sample, time_limit: float, handicaps: Floats, *, cutting: bool) -> tuple[Posterior, Tails]:
    """The beliefs, without the doubt about the tails, and the tails."""
    cap = _cap(sample, time_limit) if cutting else time_limit
    times, counts = sample.outcome, np.maximum(sample.counts, 1)
    long = times >= np.where(sample.cut, cap / SLACK, cap)
    known = long & ~sample.cut
    # The prior is one run from Pareto's law: half of those that reach any age reach twice that age.
    pooled = (times[known].sum() + cap * (1 + math.log(time_limit / cap))) / (known.sum() + 1)
    # One that was cut well before the cap is repeated if it matters, so it may be flattered.
    filled = np.where(long, pooled, np.where(sample.cut, np.minimum(2 * times, pooled), times))
    if cap >= time_limit:
        filled, long, known = np.where(sample.cut, filled, times), long & False, known & False
    head = posterior(Matrix.of(replace(sample, outcome=filled)), -1, handicaps, timed=True)

    share = sample.total(long.astype(float)) / counts
    own, variance, noise = _own_tails(sample, long, pooled, float(times.max(initial=time_limit)))
    mean = np.maximum(head.mean + share * (own - pooled), lowest_mean(sample.counts, sample.means))
    merit = -mean - handicaps

    spent, wary = sample.total(np.minimum(times, cap)), head.skew * tuning.WARINESS + TINY
    run_time = (spent + wary * (spent / counts).mean()) / (sample.counts + wary)
    beliefs = head._replace(mean=mean, merit=merit, run_time=run_time).led_by(first_best(merit, mean.min()))
    return beliefs, Tails(cap, share**2 * variance, share**2 * noise, own)


def with_tails(beliefs: Posterior, tails: Tails) -> Posterior:
    """``beliefs`` with the doubt about the tails."""
    own = tuning.TAIL_DOUBT * tails.variance
    added = own + own[beliefs.leader]
    added[beliefs.leader] = 0
    return beliefs._replace(variance=beliefs.variance + own, gap_variance=beliefs.gap_variance + added)


def _own_tails(sample: Sample, long: Any, pooled: float, longest: float) -> tuple[Floats, Floats, float]:
    """The mean of each alternative's ``long`` runs, the variance of that belief, and the variance of one such run."""
    known, times = 1.0 * (long & ~sample.cut), sample.outcome
    reached, seen, usual = sample.total(1.0 * long), sample.total(known), longest**2 / 10
    averages, tried = sample.total(times * known) / np.maximum(seen, 1), int(np.count_nonzero(seen))
    noise = (known @ (times - averages[sample.who]) ** 2 + _FEW * usual) / (seen.sum() - tried + _FEW)
    # Tails are taken to be alike only once several have been seen, and only until they plainly differ.
    alike = tuning.WARINESS * np.clip((tried - 1) / _FEW, 0, 1) * (sample.counts - reached + 0.5) / (reached + 0.5)
    plain = max(seen @ (averages - pooled) ** 2 - _FEW * max(tried - 1, 1) * noise, 0) / (seen.sum() + 1)
    prior = noise / (usual / (1 + alike) + plain)
    return (seen * averages + prior * pooled) / (seen + prior), noise / (seen + prior), noise


def _cap(sample: Sample, time_limit: float) -> float:
    """A fixed share of the limit, doubled until most of the runs that finish do so well within it."""
    cap, finished = tuning.SHORT_RUN * time_limit, sample.outcome[~sample.cut & (sample.outcome < time_limit)]
    if not len(finished):
        return time_limit if sample.cut.any() else cap
    return min(cap * 2.0 ** math.ceil(math.log2(max(2 * float(np.median(finished)) / cap, 1))), time_limit)
