"""Campaigns with a time limit."""

import pickle
from collections import Counter, defaultdict
from itertools import product

import numpy as np
import pytest

from benchmarks.trials import aslib, ours
from tiltpoint import trials
from tiltpoint.base.errors import InputError
from tiltpoint.trials import Campaign, Stop, Trial, Unfinished
from tiltpoint.trials.beliefs.hazards import Hazards, Stint
from tiltpoint.trials.campaigns.slices import best_slices

pytestmark = pytest.mark.filterwarnings("error")

LIMIT = 100
JOBS = {"trials_count": True, "lower_is_better": True, "time_limit": LIMIT}
PAID = {"cost": "outcome", "lower_is_better": True, "time_limit": LIMIT}


def erratic(*shares, seed=0):
    """Each alternative is quick on its share of the instances, and never finishes the rest."""
    rng = np.random.default_rng(seed)
    return np.array([np.where(rng.random(3000) < share, rng.uniform(0.2, 1, 3000), np.inf) for share in shares])


def steady(*means):
    return np.array(means)[:, None] * np.random.default_rng(0).uniform(0.9, 1.1, (len(means), 3000))


def begin(times, **terms):
    return Campaign(alternatives=map(str, range(len(times))), instances=range(times.shape[1]), **terms)


def run(campaign, times, trial):
    time = float(times[int(trial.alternative), trial.instance])
    campaign.tell(trial, outcome=min(time, trial.limit), finished=time < trial.limit)
    return trial, min(time, trial.limit), time < trial.limit


def play(times, **terms):
    campaign = begin(times, **terms)
    return campaign, [run(campaign, times, trial) for trial in iter(campaign.ask, None)]


def spent(runs):
    return sum(time for _, time, _ in runs)


@pytest.mark.parametrize(
    "times", [erratic(0.7, 0.6, 0.5), erratic(0, 0), steady(1, 2, 300), steady(0, 0), erratic(0.5)]
)
@pytest.mark.parametrize("slots", [1, 5])
def test_every_job_ends_once_and_never_runs_twice_at_a_time(times, slots):
    campaign, running, by_job = begin(times, uses=60, **JOBS), [], defaultdict(list)
    while True:
        while len(running) < slots and (trial := campaign.ask()):
            assert trial.instance not in [each.instance for each in running]
            running.append(trial)
        if not running:
            break
        trial, _, finished = run(campaign, times, running.pop(len(by_job) % len(running)))
        assert 0 < trial.limit <= LIMIT
        by_job[trial.instance].append(finished or trial.limit == LIMIT)
    assert (len(by_job), campaign.stop) == (60, Stop.USES_DONE)
    assert all(ends[-1] and not any(ends[:-1]) for ends in by_job.values())


def test_short_runs_beat_the_best_single_alternative_unless_they_are_turned_off():
    times = erratic(0.7, 0.6, 0.6, 0.5)
    best = np.minimum(times[0, :200], LIMIT).sum()
    assert spent(play(times, uses=200, **JOBS)[1]) < 0.3 * best
    whole = play(times, uses=200, cut=False, **JOBS)[1]
    assert {trial.limit for trial, _, _ in whole} == {LIMIT}
    assert spent(whole) > 0.9 * best


@pytest.mark.parametrize("sizes", [0, 1])
def test_little_is_lost_where_short_runs_cannot_help(sizes):
    times = steady(1.5, 1, 3) * np.random.default_rng(1).lognormal(0, sizes, 3000)
    campaign, runs = play(times, uses=300, **JOBS)
    assert campaign.choice() == "1"
    assert spent(runs) < 1.15 * times[1, :300].sum()


@pytest.mark.parametrize("terms", [{"uses": 100, **JOBS}, {"uses": 1000, **PAID}])
def test_a_hopeless_alternative_is_not_waited_for(terms):
    campaign, runs = play(steady(0.1, 80), **terms)
    assert campaign.choice() == "0"
    assert max(time for _, time, _ in runs) < 0.5


def test_paid_trials_are_short_and_cost_less():
    times = erratic(0.6, 0.8, 0.7)
    (campaign, runs), (_, whole) = (play(times, uses=1000, cut=cut, **PAID) for cut in (True, False))
    assert (campaign.choice(), campaign.stop) == ("1", Stop.NOT_WORTH_IT)
    assert campaign.spent == pytest.approx(spent(runs))
    assert spent(runs) / len(runs) < 0.3 * spent(whole) / len(whole)
    assert campaign.estimates()[1].mean == pytest.approx(0.2 * LIMIT, rel=0.6)


@pytest.mark.parametrize("quick", [0, 0.5])
@pytest.mark.parametrize("seed", range(3))
def test_slow_and_sure_beats_quick_and_erratic(quick, seed):
    """Cut at a tenth of the limit, the better alternative looks far worse."""
    times = np.minimum(erratic(0.7, quick, seed=seed), [[np.inf], [15]])
    assert play(times, uses=3000, **PAID)[0].choice() == "1"


def test_runs_that_all_take_most_of_the_limit_are_not_cut_for_long():
    campaign, runs = play(steady(60, 50), uses=500, **PAID)
    assert campaign.choice() == "1"
    assert Counter(finished for _, _, finished in runs)[False] <= 3
    assert campaign.estimates()[1].mean == pytest.approx(50, rel=0.05)


def test_a_job_list_goes_on_from_its_runs():
    times = erratic(0.6, 0.5, 0.5)
    whole, runs = play(times, uses=40, **JOBS)
    cut = max(at for at, (trial, _, finished) in enumerate(runs) if not finished and trial.limit < LIMIT)
    resumed = begin(times, uses=40, **JOBS)
    for trial, time, finished in runs[: cut + 1]:
        resumed.tell(Trial(*trial), time if finished else Unfinished(time))
    again = resumed.ask()
    assert again.instance == runs[cut][0].instance
    resumed.cancel(again)
    for trial, time, finished in runs[cut + 1 :]:
        assert resumed.stop is None
        resumed.tell(Trial(*trial), time, finished)
    assert (resumed.stop, resumed.estimates()) == (Stop.USES_DONE, whole.estimates())


def test_a_run_that_had_the_whole_limit_ends_its_job_however_soon_it_gave_up():
    campaign = Campaign(alternatives="a", uses=1, **JOBS)
    campaign.tell(campaign.ask(), 0.5, finished=False)
    assert (campaign.ask(), campaign.estimates()[0].average) == (None, LIMIT)


def test_a_trial_is_still_a_pair():
    trial = pickle.loads(pickle.dumps(Trial("a", 1, 2.5)))
    assert (trial, trial.limit, Trial("a", 1).limit) == (("a", 1), 2.5, None)


def test_cut_runs_need_a_time_limit():
    rows = [("a", 1, Unfinished(2)), ("b", 1, 1.0), ("a", 2, 3.0), ("b", 2, 2.0)]
    terms = {"uses": 10, "cost": "outcome", "lower_is_better": True}
    with pytest.raises(InputError, match='A run of "a" was cut short'):
        trials.plan(rows, **terms)
    with pytest.raises(InputError, match="time_limit="):
        Campaign(rows, **terms)
    campaign = Campaign(rows[1:], **terms)
    trial = campaign.ask()
    with pytest.raises(InputError, match="time_limit="):
        campaign.tell(trial, 1, finished=False)
    assert campaign.outstanding == (trial,)
    with pytest.raises(InputError, match="lower must be better"):
        Campaign(rows, uses=10, cost=1, lower_is_better=False, time_limit=9)
    with pytest.raises(InputError, match="time_limit= is 0"):
        Campaign(rows, time_limit=0, **terms)


def taken(times, slices):
    """The mean time of a job under these slices, by running them."""
    total, alive = 0.0, np.ones(times.shape[1], bool)
    for who, limit in slices:
        total += np.minimum(times[who], limit)[alive].sum()
        alive &= times[who] > limit
    return total / times.shape[1]


@pytest.mark.parametrize("seed", range(4))
def test_with_every_time_known_the_slices_are_nearly_the_best_of_all(seed):
    rng = np.random.default_rng(seed)
    times = np.minimum(rng.lognormal(rng.normal(-4, 2, 150) + rng.normal(0, 1, (3, 1)), 2.5), 1)
    stints = [Stint(who, job, 0, time, time < 1) for (who, job), time in np.ndenumerate(times)]
    hazards = Hazards.of(stints, 3, 1)
    assert hazards.beliefs(np.full(3, 150.0), 1, np.zeros(3)).mean == pytest.approx(times.mean(axis=1), rel=1e-4)
    best = min(
        taken(times, [*sorted(enumerate(limits), key=lambda each: each[1]), (last, 1)])
        for limits in product(hazards.edges[:-1], repeat=3)
        for last in range(3)
    )
    assert best <= taken(times, best_slices(hazards.prospects(), hazards.edges[1:])) < 1.1 * best


def test_what_was_cut_is_filled_in_near_the_truth():
    """The second alternative only meets the jobs that the first found hard."""
    rng = np.random.default_rng(0)
    times = rng.exponential([[0.02], [0.01]], (2, 2000)) / rng.gamma(1 / 1.2, 1.2, 2000)
    stints = []
    for job, pair in enumerate(times.T.tolist()):
        order = (1, 0) if job % 5 == 0 else (0, 1)
        for who, limit in zip(order, (1 / 64, 1), strict=True):
            stints.append(Stint(who, job, 0, min(pair[who], limit), pair[who] < limit))
            if pair[who] < limit:
                break
    found = Hazards.of(stints, 2, 1).beliefs(np.ones(2), 1, np.zeros(2))
    assert found.leader == 1
    assert found.mean[1] == pytest.approx(np.minimum(times[1], 1).mean(), rel=0.25)


@pytest.mark.parametrize(("name", "most"), [("jobs, cut", -8), ("paid, cut", 8)])
def test_cutting_pays_on_real_run_times(shared, name, most):
    setting = aslib.SETTINGS[name]
    regrets = [replay.regret(setting, *ours.campaigns(replay, setting)) for replay in aslib.replays(2).values()]
    assert np.mean(regrets) < most
