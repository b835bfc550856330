"""Tiltpoint's planners on a replay.

``sequential`` runs the beliefs and rules behind ``Campaign`` on all replicates at once; the tests check that it buys
the trials that ``Campaign`` buys.
"""

from dataclasses import replace

import numpy as np

from benchmarks.trials.aslib import DRAWS, FREE
from tiltpoint.trials.beliefs.posterior import posterior
from tiltpoint.trials.beliefs.sample import Sample
from tiltpoint.trials.beliefs.sums import COUNT, Pairing, Sums
from tiltpoint.trials.campaigns import rules
from tiltpoint.trials.planning.plan import allocate, believe, utility_of
from tiltpoint.trials.terms import Terms

_CHUNK_CELLS = 40_000
"""So many pairs of solvers are replayed at once, which keeps the sums in the processor's cache."""


def sample_of(replay, setting, replicate, trials=None):
    """One replicate's free observations and those of ``trials``, which do jobs in the solvers' order."""
    size = len(replay.times)
    counts = FREE + (np.zeros(size, int) if trials is None else trials)
    who = np.repeat(np.arange(size), counts)
    draw = np.concatenate([np.arange(count) for count in counts])
    if setting.trials_count:
        draw[draw >= FREE] = FREE + np.arange(counts.sum() - FREE * size)
    return Sample(tuple(map(str, range(size))), who, draw, replay.run(who, draw, replicate))


def one_shot(replay, setting, method="robust"):
    """The trials that a plan buys in each replicate, and the solver chosen after them."""
    size, replicates = replay.shape
    cost = None if setting.trials_count else "outcome"
    terms = Terms(lower_is_better=True, uses=setting.uses, trials_count=setting.trials_count, cost=cost)
    unknown = np.full(size, np.nan)

    def believed(sample):
        return believe(sample, {}, unknown, terms, method, paired=not setting.trials_count)

    trials, chosen = np.zeros(replay.shape, int), np.zeros(replicates, int)
    for replicate in range(replicates):
        utility = utility_of(*believed(sample_of(replay, setting, replicate)), terms, method)
        trials[:, replicate] = np.minimum(allocate(utility, method), DRAWS - FREE)
        chosen[replicate] = believed(sample_of(replay, setting, replicate, trials[:, replicate]))[1].argmax()
    return trials, chosen


def sequential(replay, setting):
    """The trials that a campaign buys in each replicate, and its choice."""
    size, replicates = replay.shape
    trials, chosen = np.zeros(replay.shape, int), np.zeros(replicates, int)
    play = _jobs if setting.trials_count else _paid
    for chunk in np.array_split(np.arange(replicates), 1 + replicates * size**2 // _CHUNK_CELLS):
        sums = _stacked([Sums.of(sample_of(replay, setting, replicate)) for replicate in chunk])
        play(replay, setting, sums, chunk, trials, chosen)
    return trials, chosen


def _jobs(replay, setting, sums, replicates, trials, chosen):
    for job in range(setting.uses):
        beliefs = posterior(sums, -1, 0)
        who = rules.next_job(beliefs, beliefs.counts, setting.uses - job - 1)
        sums.add(who, replay.run(who, FREE + job, replicates))
        trials[who, replicates] += 1
    chosen[replicates] = posterior(sums, -1, 0).leader


def _paid(replay, setting, sums, replicates, trials, chosen):
    going = np.ones(len(replicates), bool)
    while going.any():
        beliefs = posterior(sums, -1, 0)
        counts, at = beliefs.counts, sums.campaigns
        prices = beliefs.run_times()
        returns = rules.paired_returns(beliefs, counts, prices, setting.uses)
        challenger = returns.argmax(axis=0)
        who = np.where(rules.behind(beliefs, counts)[challenger, *at], challenger, beliefs.leader)
        draw = sums.own[COUNT][who, *at].astype(int)
        chosen[replicates[going]] = beliefs.leader[going]
        going &= (returns.max(axis=0) > rules.hurdle(beliefs.skew, beliefs.scale, prices, setting.uses)) & (
            draw < DRAWS
        )

        trials[who[going], replicates[going]] += 1
        outcomes = replay.times[:, replay.draws[np.minimum(draw, DRAWS - 1), replicates]]
        sums.add(who, outcomes[who, *at], (1.0 * (counts > draw), outcomes))
        # Campaigns that have stopped run on unrecorded, until dropping them is worth a copy.
        if going.mean() < 0.8:
            sums, replicates, going = _kept(sums, going), replicates[going], going[going]


def _stacked(campaigns):
    def stack(objects, *fields):
        return (np.stack([getattr(each, field) for each in objects], axis=-1) for field in fields)

    pairing = Pairing(*stack([sums.pairing for sums in campaigns], "pairs", "block", "products"))
    return Sums(*stack(campaigns, "origin", "lowest", "own"), pairing, (np.arange(len(campaigns)),))


def _kept(sums, kept):
    def cut(holder, *fields):
        return {field: getattr(holder, field).compress(kept, axis=-1) for field in fields}

    pairing = Pairing(**cut(sums.pairing, "pairs", "block", "products"))
    return replace(sums, **cut(sums, "origin", "lowest", "own"), pairing=pairing, campaigns=(np.arange(kept.sum()),))
