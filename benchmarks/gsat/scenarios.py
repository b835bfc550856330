"""One replicate of the paper's two scenarios, replayed on stored flip counts."""

from typing import NamedTuple

import numpy as np

from benchmarks.gsat.flips import HEURISTICS, MAX_FLIPS
from tiltpoint import trials

NAMES = list(HEURISTICS)
PRIOR_RUNS = 5
JOBS = 300
ONE_SHOT = {"Prior-best": "prior-best", "FNE": "fne", "EURIKA": "eurika", "Robust one-shot": "robust"}
SEQUENTIAL = "Sequential"
ORACLE = "Knowing the best"


class Replicate(NamedTuple):
    """What is known beforehand, and the flips that each heuristic would need on each formula to come."""

    prior: list[trials.Observation]
    flips: np.ndarray


class Outcome(NamedTuple):
    """A policy's score, the heuristic that it ended with, and its extra trials of each heuristic."""

    score: float
    choice: int
    extra: np.ndarray


def draw(table, seed, *, shared_prior=True):
    """Different formulas for the past and the future; the heuristics share the past ones, or do not."""
    rows = np.random.default_rng(seed).permutation(len(table))
    past, future = np.split(rows, [PRIOR_RUNS * len(NAMES)])
    past = past.reshape(len(NAMES), PRIOR_RUNS)
    prior = [
        trials.Observation(name, f"past {row}", table[row, column])
        for column, name in enumerate(NAMES)
        for row in past[0 if shared_prior else column]
    ]
    return Replicate(prior, table[future])


def flips_per_formula(flips):
    """The minimal-time score, given the flips spent on each formula in turn."""
    return flips[:JOBS].mean()


def formulas_solved(flips, time):
    """The maximal-formulas score. A search that gives up uses its flips and solves nothing."""
    return np.sum((flips.cumsum() <= time) & (flips < MAX_FLIPS))


def play(policy, replicate, *, best, time=None):
    """Follow a policy through minimal time or, given ``time``, maximal formulas."""
    if policy == ORACLE:
        opening, choice = [], best
    elif policy == SEQUENTIAL:
        opening, choice = _sequential(replicate, time)
    else:
        opening, choice = _one_shot(ONE_SHOT[policy], replicate, time)
    used = np.full(len(replicate.flips), choice)
    used[: len(opening)] = opening
    flips = replicate.flips[np.arange(len(used)), used]
    score = flips_per_formula(flips) if time is None else formulas_solved(flips, time)
    extra = np.bincount(used[: len(opening)], minlength=len(NAMES))
    return Outcome(float(score), choice, extra)


def _one_shot(method, replicate, time):
    terms = {"uses": JOBS, "trials_count": True} if time is None else {"time": time}
    plan = trials.plan(replicate.prior, lower_is_better=True, method=method, **terms)
    # The most promising go first, in case the flips run out during the trials.
    order = sorted(NAMES, key=plan.trials.get, reverse=True)
    opening = [NAMES.index(name) for name in order for _ in range(plan.trials[name])]
    results = [(NAMES[column], job, replicate.flips[job, column]) for job, column in enumerate(opening)]
    choice = trials.choose([*replicate.prior, *results], lower_is_better=True, method=method)
    return opening, NAMES.index(choice)


def _sequential(replicate, time):
    jobs = JOBS
    if time is not None:
        # A campaign counts jobs, so it is told how many the leader would finish in the time.
        means = [np.mean([row.outcome for row in replicate.prior if row.alternative == name]) for name in NAMES]
        jobs = int(np.clip(time / min(means), 1, len(replicate.flips)))
    campaign = trials.Campaign(
        replicate.prior, uses=jobs, lower_is_better=True, trials_count=True, instances=range(jobs)
    )
    used, spent = [], 0
    while (time is None or spent < time) and (trial := campaign.ask()) is not None:
        used.append(NAMES.index(trial.alternative))
        flips = replicate.flips[trial.instance, used[-1]]
        spent += flips
        campaign.tell(trial, flips)
    return used, NAMES.index(campaign.choice())
