"""Tiltpoint's planners on a replay.

``campaigns`` drives the public ``Campaign``. Where no run is cut, ``sequential`` is much quicker: it runs the same
beliefs and rules on all replicates at once. The tests check that both buy the same trials.
"""

import numpy as np

from benchmarks.trials.aslib import DRAWS, FREE
from tiltpoint.trials import Campaign
from tiltpoint.trials.beliefs.matrix import Matrix, with_roots
from tiltpoint.trials.beliefs.posterior import posterior
from tiltpoint.trials.beliefs.sample import Sample
from tiltpoint.trials.campaigns import rules
from tiltpoint.trials.planning.plan import allocate, believe, utility_of
from tiltpoint.trials.terms import Terms

_CHUNK = 1200
"""So many solvers are replayed at once, which keeps their outcomes in the processor's cache."""


def sample_of(replay, setting, replicate, trials=None):
    """One replicate's free observations and those of ``trials``, which do jobs in the solvers' order."""
    size = len(replay.times)
    counts = FREE + (np.zeros(size, int) if trials is None else trials)
    who = np.repeat(np.arange(size), counts)
    draw = np.concatenate([np.arange(count) for count in counts])
    if setting.trials_count:
        draw[draw >= FREE] = FREE + np.arange(counts.sum() - FREE * size)
    cells = np.ones(len(who)), np.zeros(len(who), bool)
    return Sample(tuple(map(str, range(size))), who, draw, replay.run(who, draw, replicate), *cells)


def rows_of(replay, setting, replicate, trials=None):
    """The same as observations."""
    sample = sample_of(replay, setting, replicate, trials)
    return list(zip(map(str, sample.who), sample.where.tolist(), sample.outcome.tolist(), strict=True))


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


def finished_campaign(replay, setting, replicate):
    """One replicate's campaign once it has stopped, and the time that its runs took."""
    campaign = Campaign(
        rows_of(replay, setting, replicate),
        uses=setting.uses,
        lower_is_better=True,
        trials_count=setting.trials_count,
        cost=None if setting.trials_count else "outcome",
        instances=range(DRAWS),
        time_limit=replay.limit if setting.cut else None,
    )
    times, spent = replay.times[:, replay.draws[:, replicate]], 0.0
    while trial := campaign.ask():
        time, limit = float(times[int(trial.alternative), trial.instance]), trial.limit or np.inf
        campaign.tell(trial, min(time, limit), finished=time < limit)
        spent += min(time, limit)
    return campaign, spent


def campaigns(replay, setting):
    """The time that a campaign spends in each replicate, and its choice."""
    ends = (finished_campaign(replay, setting, replicate) for replicate in range(replay.shape[1]))
    spent, chosen = zip(*((spent, int(campaign.choice())) for campaign, spent in ends), strict=True)
    return np.array(spent), np.array(chosen)


def sequential(replay, setting):
    """The trials that a campaign without a time limit buys in each replicate, and its choice."""
    size, replicates = replay.shape
    trials, chosen = np.zeros(replay.shape, int), np.zeros(replicates, int)
    play = _jobs if setting.trials_count else _paid
    for chunk in np.array_split(np.arange(replicates), 1 + replicates * size // _CHUNK):
        play(replay, setting, chunk, trials, chosen)
    return trials, chosen


def _jobs(replay, setting, replicates, trials, chosen):
    free, at = replay.free()[:, :, replicates].swapaxes(0, 1), np.arange(len(replicates))
    alone, mean, scatter = np.zeros(free.shape[1:]), *np.zeros((2, 2, *free.shape[1:]))
    least, most = free.min(axis=0), free.max(axis=0)
    matrix = Matrix(np.ones(free.shape), with_roots(free), alone, mean, scatter, least, most, (at,))
    for job in range(setting.uses):
        beliefs = posterior(matrix, -1, 0, timed=True)
        who = rules.next_job(beliefs, beliefs.counts, setting.uses - job - 1)
        outcome = replay.run(who, FREE + job, replicates)
        alone[who, at] += 1
        step = with_roots(outcome) - mean[:, who, at]
        mean[:, who, at] += step / alone[who, at]
        scatter[:, who, at] += step**2 * (1 - 1 / alone[who, at])
        least[who, at], most[who, at] = np.minimum(least[who, at], outcome), np.maximum(most[who, at], outcome)
    trials[:, replicates], chosen[replicates] = alone, posterior(matrix, -1, 0, timed=True).leader


def _paid(replay, setting, replicates, trials, chosen):
    times = with_roots(replay.times).swapaxes(1, 2)
    while len(replicates):
        counts, at = FREE + trials[:, replicates], np.arange(len(replicates))
        values = np.ascontiguousarray(times[:, replay.draws[: counts.max(), replicates]].swapaxes(2, 3))
        # Each solver has run the first so many draws, so only the one with most can have any alone.
        draws = np.arange(counts.max())[:, None, None]
        seen, shared = draws < counts, draws < np.minimum(counts, np.partition(counts, -2, axis=0)[-2])
        apart = seen & ~shared
        alone = apart.sum(axis=0)
        mean = (values * apart).sum(axis=1) / np.maximum(alone, 1)
        scatter = ((values - mean[:, None]) ** 2 * apart).sum(axis=1)
        matrix = Matrix(1.0 * shared, values, alone, mean, scatter, *_extremes(values[0], seen), (at,))

        beliefs = posterior(matrix, -1, 0, timed=True)
        merits = rules.paired_returns(beliefs, beliefs.counts, beliefs.run_time, setting.uses)
        settled = ~rules.shows_tail(*_extremes(values[0], shared))
        merits = np.maximum(merits, rules.insurance(beliefs, beliefs.counts, setting.uses) * settled)
        challenger = merits.argmax(axis=0)
        who = np.where(rules.behind(beliefs, counts)[challenger, at], challenger, beliefs.leader)
        chosen[replicates] = beliefs.leader
        going = (merits.max(axis=0) > 1) & (counts[who, at] < DRAWS)
        replicates = replicates[going]
        trials[who[going], replicates] += 1


def _extremes(outcomes, among):
    return outcomes.min(axis=0, where=among, initial=np.inf), outcomes.max(axis=0, where=among, initial=-np.inf)
