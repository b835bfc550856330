"""Beliefs about how long each alternative would take on each past job, though most runs were cut or never made.

A run's age is split into bands, each twice as long as the last. In each band each alternative finishes at a rate of
its own, times the job's ease, which has a gamma distribution (the shared frailty model of survival analysis). Rates
borrow from the neighbouring bands and from the other alternatives. The model only fills gaps: what was seen of a job
is kept as it was, so it cannot hide that two alternatives fail on the same jobs.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from tiltpoint.trials.beliefs import tuning
from tiltpoint.trials.beliefs.normal import TINY, Floats
from tiltpoint.trials.beliefs.posterior import Posterior, first_best

MAX_JOBS = 2000
"""Only so many of the latest jobs are learnt from, which bounds the time and memory of a fit."""
_MAX_BANDS = 24
_SWEEPS = 4
_PRIOR_FINISHES = 1.5
"""How many finished runs the usual rate counts as, in an alternative's own."""
_PRIOR_RATE = 0.2
"""The rate expected in a band of which nothing is known."""


class Stint(NamedTuple):
    """What one run showed: that an alternative's time on a job passes ``since``, and reaches or is ``until``."""

    who: int
    job: int
    since: float
    """Where an earlier run of the same alternative on this job was cut."""
    until: float
    finished: bool


class Prospects(NamedTuple):
    """What runs would do on cases that stand for the jobs. Times are shares of the time limit."""

    weight: Floats
    """Of each case."""
    survival: Floats
    """``survival[band, alternative, case]``: the chance that a run outlasts the band."""
    cost: Floats
    """The time that it takes if cut at the end of the band."""
    whole: Floats
    """``whole[alternative, case]``: the same for a run that is not cut, with any penalty for a time-out."""


@dataclass(frozen=True)
class Hazards:
    """The fitted model. Times are shares of the time limit."""

    edges: Floats
    rate: Floats
    """``rate[band, alternative]``: the hazard over the whole band, on a job of ease 1."""
    finishes: Floats
    """How many finished runs each rate rests on."""
    ease: tuple[Floats, Floats]
    """The shape and the rate of the belief about each job's ease."""
    reached: Floats
    """``reached[alternative, job]``: the longest time seen."""
    finished: Any
    penalty: float
    """What a time-out counts for, beyond the limit."""

    @classmethod
    def of(cls, stints: Sequence[Stint], size: int, time_limit: float) -> Self:
        """The fit to ``stints``, given in the order in which they ran, for ``size`` alternatives."""
        table = np.array(stints, float)
        table = table[table[:, 1] > table[:, 1].max() - MAX_JOBS]
        table = table[np.argsort(table[:, 1], kind="stable")]
        who, finished = table[:, 0].astype(int), table[:, 4] > 0
        _, first, job = np.unique(table[:, 1], return_index=True, return_inverse=True)
        since, told = table[:, 2] / time_limit, table[:, 3] / time_limit
        until = np.minimum(told, 1)
        edges = _edges(until, finished)
        exposure = _covered(edges, until).T - _covered(edges, since).T
        bands = np.arange(len(edges) - 1)
        events = (bands == np.searchsorted(edges[1:], until)[:, None]) * finished[:, None]

        kernel, by_alternative = tuning.SMOOTHING ** abs(bands - bands[:, None]), np.eye(size)[who]
        shape, ease, weight = 1 / tuning.FRAILTY + np.bincount(job, finished), np.ones(len(first)), np.ones(len(who))
        for _ in range(_SWEEPS):
            seen, risked = (events.T * weight) @ by_alternative, (exposure.T * (weight * ease[job])) @ by_alternative
            usual = kernel @ seen.sum(axis=1, keepdims=True) + _PRIOR_FINISHES * _PRIOR_RATE
            usual /= kernel @ risked.sum(axis=1, keepdims=True) + _PRIOR_FINISHES
            finishes = _PRIOR_FINISHES + kernel @ seen
            rate = usual * finishes / (_PRIOR_FINISHES + kernel @ (risked * usual))
            endured = (exposure * rate.T[who]).sum(axis=1)
            hardness = 1 / tuning.FRAILTY + np.bincount(job, endured)
            ease = shape / hardness / (shape / hardness).mean()
            # The time goes on hard jobs. A run's weight depends only on what came before it, so it adds no bias.
            failed = endured * (~finished & (until < 1))
            before = failed.cumsum() - failed
            weight = np.minimum((1 + tuning.FOCUS * (before - before[first][job])) / (1 + tuning.FOCUS), 1)

        reached, ended = np.zeros((size, len(first))), np.zeros((size, len(first)), bool)
        reached[who, job], ended[who, job] = until, finished
        penalty = float((told - until).sum() / max(np.count_nonzero(told >= 1), 1))
        return cls(edges, rate, finishes, (shape.astype(float), hardness.astype(float)), reached, ended, penalty)

    def prospects(self, optimism: float = 0.0) -> Prospects:
        """With each rate raised by so many standard deviations. A job is two cases, the nodes of Gauss's rule."""
        shape, hardness = self.ease
        spread = np.sqrt(shape + 1)
        ease = (np.array([shape + 1 - spread, shape + 1 + spread]) / hardness).astype(np.float32)
        weight = np.concatenate([spread + 1, spread - 1]) / np.tile(2 * spread * len(shape), 2)

        rate = (self.rate * np.exp(optimism / np.sqrt(self.finishes))).astype(np.float32)
        seen = _covered(self.edges, self.reached).astype(np.float32)[:, :, None]
        going = ~(self.finished & (self.reached <= self.edges[1:, None, None]))[:, :, None]
        survival, cost = np.empty((2, *rate.shape, *ease.shape), np.float32)
        alive, spent = np.float32(1), np.float32(0)
        for band, width in enumerate(np.diff(self.edges).tolist()):
            unseen = (1 - seen[band]) * going[band]
            survival[band] = alive * going[band] * np.exp(-(rate[band, :, None, None] * unseen) * ease)
            cost[band] = spent + alive * (width * (seen[band] + unseen / 2)) + survival[band] * (width / 2 * unseen)
            alive, spent = survival[band], cost[band]
        survival, cost = survival.reshape(*rate.shape, -1), cost.reshape(*rate.shape, -1)
        return Prospects(weight.astype(np.float32), survival, cost, cost[-1] + self.penalty * survival[-1])

    def beliefs(self, counts: Floats, time_limit: float, handicaps: Floats) -> Posterior:
        """The mean time of each alternative on all jobs, had it been given the whole limit."""
        likely, hopeful = self.prospects(), self.prospects(1)
        weight, whole = likely.weight.astype(float), likely.whole.astype(float) * time_limit
        mean, jobs = whole @ weight + TINY, len(weight) / 2
        merit = -mean - handicaps
        leader = first_best(merit, mean.min())
        unseen = (mean - hopeful.whole @ weight * time_limit) ** 2
        deviations = whole - mean[:, None]
        noise, pair_noise = deviations**2 @ weight + TINY, (deviations - deviations[leader]) ** 2 @ weight + TINY
        others, variance = np.arange(len(mean)) != leader, noise / jobs + unseen
        spreads = (
            variance,
            variance * ~others,
            (pair_noise / jobs + unseen + unseen[leader]) * others,
            noise,
            pair_noise,
        )
        # These deviations are not the wary ones of skewed outcomes, and what is filled in favours the incumbent.
        return Posterior(counts, mean, merit, leader, *spreads, run_time=mean, skew=0.0, freedom=jobs, varies=True)


def _edges(times: Floats, finished: Any) -> Floats:
    """Halvings of the limit, down to where few runs finish or the time no longer matters."""
    quick = float(np.quantile(times[finished], 0.1)) if finished.any() else 0.0
    bands = min(max(1 - math.ceil(math.log2(max(quick, times.mean() / 500, TINY))), 2), _MAX_BANDS)
    return np.append(0, 0.5 ** np.arange(bands)[::-1])


def _covered(edges: Floats, times: Floats) -> Floats:
    """How much of each band, along a new first axis, lies below these times."""
    edges = edges.reshape(-1, *[1] * times.ndim)
    return np.clip((times - edges[:-1]) / np.diff(edges, axis=0), 0, 1)
