"""Stated chances, positive estimates and rates."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import betainc

from benchmarks.trials import calibration
from tiltpoint import trials
from tiltpoint.base.errors import InputError
from tiltpoint.trials import Campaign, Successes

pytestmark = pytest.mark.filterwarnings("error")

TIMED = {"uses": 1000, "cost": "outcome", "lower_is_better": True}
RATES = {"uses": 100_000, "cost": 1, "lower_is_better": False}


def paired(**results):
    return [(name, at, outcome) for name, outcomes in results.items() for at, outcome in enumerate(outcomes)]


def both(rows, terms):
    return trials.plan(rows, **terms).estimates, Campaign(rows, **terms).estimates()


@pytest.mark.parametrize("terms", [TIMED, RATES])
@pytest.mark.parametrize("slow", [[1.5, 1.55, 1.47], [900, 900.1, 900.2], [2, 2, 2]])
def test_three_pairs_are_never_near_certain(terms, slow):
    for estimates in both(paired(A=slow, B=[1.0, 1.02, 0.99]), terms):
        assert 0.6 < max(each.chance for each in estimates) < 0.95
        assert sum(each.chance for each in estimates) == pytest.approx(1)


def test_an_easy_start_does_not_end_a_campaign_and_a_late_hard_instance_decides_it():
    campaign = Campaign(paired(A=[1.5, 1.55, 1.47], B=[1.0, 1.02, 0.99]), **TIMED)
    while trial := campaign.ask():
        times = {"A": 20, "B": 100} if trial.instance % 12 == 11 else {"A": 1.5, "B": 1}
        campaign.tell(trial, times[trial.alternative])
    assert campaign.choice() == "A"


@pytest.mark.parametrize("kind", [calibration.near_ties, calibration.heavy_tails])
def test_a_finished_campaign_is_right_as_often_as_it_says(kind):
    stated, right = calibration.verdicts(calibration.drawn(kind, seed) for seed in range(30))
    assert abs(stated.mean() - right.mean()) < 2 * np.sqrt((stated * (1 - stated)).sum()) / len(stated)


def test_a_quick_alternative_beside_a_slow_one_has_a_fair_estimate():
    for _, quick in both(paired(A=[100, 1000], B=[2, 10]), TIMED):
        assert 2 < quick.mean < 12


@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.none() | st.integers(0, 5), st.floats(1e-6, 1e6)), min_size=1),
    st.sampled_from([TIMED, RATES, {**TIMED, "time_limit": 1e4}]),
)
def test_estimates_of_positive_outcomes_are_positive(rows, terms):
    estimates = Campaign(rows, **terms).estimates()
    assert all(each.mean > 0 and each.sd >= 0 and 0 <= each.chance <= 1 for each in estimates)
    assert sum(each.chance for each in estimates) == pytest.approx(1)


@pytest.mark.parametrize("level", [10, -10])
def test_a_clear_winner_of_a_job_list_is_stated_as_one(level):
    campaign, rng = (
        Campaign(alternatives="ab", uses=150, trials_count=True, lower_is_better=True),
        np.random.default_rng(0),
    )
    while trial := campaign.ask():
        campaign.tell(trial, rng.normal(level + 3 * (trial.alternative == "b"), 0.3))
    assert 0.95 < campaign.estimates()[0].chance < 1


def test_a_far_slower_alternative_does_not_blur_the_close_ones():
    noise = np.random.default_rng(0).normal(1, 0.02, (3, 12))
    close = {"a": noise[0] * 0.1, "b": noise[1] * 0.11}
    without, beside = (Campaign(paired(**close, **far), **TIMED).estimates()[0] for far in ({}, {"c": noise[2] * 50}))
    assert beside.sd == pytest.approx(without.sd, rel=0.3)
    assert beside.chance > 0.75


def test_counts_are_weighed_by_their_trials():
    for a, b in both([("A", None, Successes(30, 100)), ("B", None, Successes(50, 1000))], RATES):
        assert (a.observations, a.average, b.average) == (100, 0.3, 0.05)
        assert (a.mean, a.sd) == pytest.approx((0.3, (0.3 * 0.7 / 100) ** 0.5), rel=0.06)
        assert a.chance > 0.99


@pytest.mark.parametrize("method", ["robust", "eurika"])
def test_counts_are_the_passes_and_fails_that_they_sum_up(method):
    counted = {"a": [Successes(12, 30)], "b": [Successes(11, 20)]}
    listed = {"a": [True] * 12 + [False] * 18, "b": [1] * 11 + [0] * 9}
    first, second = (trials.plan(each, method=method, **RATES) for each in (counted, listed))
    assert first.trials == second.trials
    assert first.gain == pytest.approx(second.gain) and first.gain > 0


@pytest.mark.parametrize(
    "counts", [(0, 1000, 3, 1000), (5, 5, 3, 5), (40, 100, 52, 100), (0, 10, 0, 200), (1, 1, 0, 1)]
)
def test_a_chance_for_rates_is_no_bolder_than_the_exact_one_from_flat_priors(counts):
    a, n, b, m = counts
    edges = np.linspace(0, 1, 20_001)
    exact = np.diff(betainc(a + 1, n - a + 1, edges)) @ betainc(b + 1, m - b + 1, edges[1:])
    first, second = trials.plan({"a": [Successes(a, n)], "b": [Successes(b, m)]}, **RATES).estimates
    assert 0 < first.mean < 1 and 0 < second.mean < 1
    assert (first.chance - 0.5) * (exact - 0.5) > 0
    assert abs(first.chance - 0.5) <= abs(exact - 0.5)


def test_rates_are_compared_within_sites():
    """A is better at both sites, but was mostly tried at the hard one."""
    rows = paired(A=[Successes(81, 87), Successes(192, 263)], B=[Successes(234, 270), Successes(55, 80)])
    assert trials.choose(rows, lower_is_better=False) == "A"
    assert trials.choose({"A": [Successes(273, 350)], "B": [Successes(289, 350)]}, lower_is_better=False) == "B"


def test_counts_that_disagree_are_worth_fewer_trials():
    calm, wild = ({"a": [Successes(k, 100) for k in ks], "b": [Successes(160, 400)]} for ks in ([50] * 4, [10, 90] * 2))
    assert trials.plan(wild, **RATES).estimates[0].sd > 4 * trials.plan(calm, **RATES).estimates[0].sd


def test_a_campaign_pays_for_each_trial_of_a_count_and_refuses_other_numbers():
    campaign = Campaign(alternatives="ab", **RATES)
    campaign.tell(campaign.ask(), Successes(3, 10))
    assert campaign.spent == 10
    trial = campaign.ask()
    with pytest.raises(InputError, match="one kind of outcome"):
        campaign.tell(trial, 0.5)
    assert campaign.outstanding == (trial,)
    with pytest.raises(InputError, match="one kind of outcome"):
        trials.plan({"a": [Successes(1, 2)], "b": [0.4, 3]}, **RATES)
    with pytest.raises(InputError, match="5 successes in 3 trials"):
        Successes(5, 3)
