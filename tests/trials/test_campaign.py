import json
from collections import Counter
from itertools import islice

import numpy as np
import pytest

from benchmarks.trials import aslib, ours, peers
from benchmarks.trials.ours import rows_of
from benchmarks.trials.replay import candidates, held_out_best, with_constants
from tiltpoint import trials
from tiltpoint.base.errors import InputError
from tiltpoint.trials import Campaign, Stop, Trial
from tiltpoint.trials.beliefs import posterior as model
from tiltpoint.trials.beliefs.matrix import MAX_PAIRED, Matrix
from tiltpoint.trials.beliefs.sample import Sample

pytestmark = pytest.mark.filterwarnings("error")

CLOSE = [(name, at, x) for name, xs in {"a": [9, 14, 8, 12], "b": [13, 9, 12, 10]}.items() for at, x in enumerate(xs)]
PAID = {"uses": 5000, "cost": 1, "lower_is_better": True}


def finish(campaign, outcome):
    ran = []
    while (trial := campaign.ask()) is not None:
        campaign.tell(trial, outcome=outcome(trial))
        ran.append(trial)
        assert len(ran) < 3000
    return ran


def noisy(means, seed=0, sd=2):
    rng = np.random.default_rng(seed)
    return lambda trial: rng.normal(means[trial.alternative], sd)


def skewed_replay(replicates):
    rng = np.random.default_rng(0)
    times = np.minimum(rng.lognormal(rng.normal(0, 1.5, 400) + np.array([[0], [0.2], [0.3], [1]]), 1), 30)
    return aslib.Replay(times, rng.integers(400, size=(aslib.DRAWS, replicates)))


@pytest.mark.parametrize("setting", [aslib.Setting(60, trials_count=True), aslib.Setting(2000)])
def test_the_replay_buys_what_a_campaign_buys(setting):
    replay = skewed_replay(6)
    bought, chosen = ours.sequential(replay, setting)
    assert bought.any()
    for at in range(6):
        terms = {"trials_count": True} if setting.trials_count else {"cost": "outcome"}
        campaign = Campaign(rows_of(replay, setting, at), uses=setting.uses, lower_is_better=True, **terms)
        ran = finish(campaign, lambda trial, at=at: replay.run(int(trial.alternative), trial.instance, at))
        assert np.bincount([int(trial.alternative) for trial in ran], minlength=4).tolist() == bought[:, at].tolist()
        assert campaign.choice() == str(chosen[at])


@pytest.mark.parametrize("method", ["robust", "eurika"])
def test_the_replay_buys_what_a_plan_buys(method):
    replay, setting = skewed_replay(3), aslib.Setting(2000)
    bought, chosen = ours.one_shot(replay, setting, method)
    assert bought.any()
    for at in range(3):
        plan = trials.plan(rows_of(replay, setting, at), uses=2000, cost="outcome", lower_is_better=True, method=method)
        assert list(plan.trials.values()) == bought[:, at].tolist()
        rows = rows_of(replay, setting, at, bought[:, at])
        assert trials.choose(rows, lower_is_better=True, method=method) == str(chosen[at])


@pytest.mark.parametrize("policy", [ours.sequential, ours.one_shot])
def test_the_replay_tries_other_constants_and_puts_the_shipped_ones_back(policy):
    given = skewed_replay(6), aslib.Setting(2000)
    before, other, after = (with_constants(policy, *given, **each)[0].tolist() for each in ({}, {"WARINESS": 1}, {}))
    assert before == after != other


def test_a_scenario_has_no_say_in_its_own_tuning():
    assert held_out_best(np.array([[0, 5, 5], [90, 4, 4]])).tolist() == [1, 0, 0]
    drawn = candidates({"cap": (1, 16), "factor": [2, 3]}, 4)
    assert sorted(each["cap"] for each in drawn) == [1.41, 2.83, 5.66, 11.3]
    assert sorted(each["factor"] for each in drawn) == [2, 2, 3, 3]


def test_on_real_run_times_a_campaign_beats_a_tuned_race(shared):
    setting = aslib.SETTINGS["paid"]
    policies = (ours.sequential, lambda *given: peers.race(*given, alpha=0.1, rounds=60), peers.prior_best)
    campaign, race, nothing = (
        np.mean([replay.regret(setting, *policy(replay, setting)) for replay in aslib.replays(30).values()])
        for policy in policies
    )
    assert campaign < race < nothing
    assert campaign < 0.6 * nothing


@pytest.mark.parametrize("seed", range(6))
def test_the_order_of_results_does_not_matter(seed):
    """Told one by one, gaps, repeats and unpaired results give the beliefs that the whole table gives."""
    rng = np.random.default_rng(seed)
    rows = [(str(rng.integers(4)), [None, *range(9)][rng.integers(10)], rng.lognormal()) for _ in range(45)]
    whole = Campaign(rows, alternatives="0123", **PAID)
    stepwise = Campaign(alternatives="0123", **PAID)
    for at in rng.permutation(len(rows)):
        stepwise.tell(Trial(*rows[at][:2]), rows[at][2])
    assert np.array(stepwise.estimates())[:, 1:].astype(float) == pytest.approx(
        np.array(whole.estimates())[:, 1:].astype(float)
    )


def test_beliefs_are_generalised_least_squares():
    """With so many observations that no prior matters, the estimate and its error are the textbook's."""
    rng = np.random.default_rng(0)
    covariance = np.outer([2, 3, 2], [2, 3, 2]) * (0.5 + 0.5 * np.eye(3))
    outcomes = rng.multivariate_normal([50, 51, 52], covariance, 9000)
    patterns = [[0, 1, 2], [0, 1], [0, 2], [0], [1], [0]] * 1500
    precision, evidence = np.zeros((3, 3)), np.zeros(3)
    for row, seen in zip(outcomes, patterns, strict=True):
        inverse = np.linalg.inv(covariance[np.ix_(seen, seen)])
        precision[np.ix_(seen, seen)] += inverse
        evidence[seen] += inverse @ row[seen]
    rows = [(str(who), at, outcomes[at, who]) for at, seen in enumerate(patterns) for who in seen]
    found = model.posterior(Matrix.of(Sample.of(("0", "1", "2"), rows)), -1, 0, timed=False)
    expected = np.linalg.inv(precision)
    assert found.mean == pytest.approx(expected @ evidence, abs=0.005)
    assert found.variance == pytest.approx(expected.diagonal(), rel=0.06)
    assert found.covariance == pytest.approx(expected[0], rel=0.1)


def test_from_nothing_it_pairs_trials_finds_the_best_and_stops():
    campaign = Campaign(alternatives=["a", "b", "c"], **PAID)
    with pytest.raises(InputError, match="No outcome is known"):
        campaign.choice()
    ran = finish(campaign, noisy({"a": 11, "b": 10, "c": 18}))
    assert ran[:4] == [("a", 1), ("b", 1), ("c", 1), ("a", 2)]
    counts = Counter(trial.alternative for trial in ran)
    assert counts["c"] <= counts["a"] / 2
    assert sum(users == 1 for users in Counter(trial.instance for trial in ran).values()) <= 1
    assert (campaign.choice(), campaign.stop, campaign.spent) == ("b", Stop.NOT_WORTH_IT, len(ran))


def test_trials_that_count_do_every_job_once_and_mostly_with_the_best():
    campaign = Campaign(alternatives="abc", uses=200, trials_count=True, lower_is_better=False)
    ran = finish(campaign, noisy({"a": 10, "b": 12, "c": 5}))
    assert [trial.instance for trial in ran] == list(range(1, 201))
    assert Counter(trial.alternative for trial in ran)["b"] > 170
    assert campaign.stop is Stop.USES_DONE


def test_a_retry_uses_up_no_job_and_jobs_never_wait():
    campaign = Campaign(alternatives="ab", uses=3, trials_count=True, lower_is_better=True, instances="xyz")
    campaign.tell(campaign.ask(), 9)
    campaign.tell(Trial("b", "x"), 4)
    assert [trial.instance for trial in iter(campaign.ask, None)] == ["y", "z"]


def test_several_at_once_spread_out_and_then_wait():
    campaign = Campaign(CLOSE, **PAID)
    batch = list(islice(iter(campaign.ask, None), 1000))
    assert 6 < len(batch) < 1000
    assert len(set(batch)) == len(batch)
    assert Counter(trial.alternative for trial in batch[:6]) == {"a": 3, "b": 3}
    assert (campaign.stop, campaign.outstanding) == (Stop.WAITING, tuple(batch))


def test_a_trial_given_back_is_handed_out_again_and_costs_nothing():
    campaign = Campaign(CLOSE, max_trials=1, **PAID)
    trial = campaign.ask()
    assert campaign.ask() is None
    campaign.cancel(trial)
    assert (campaign.spent, campaign.ask()) == (0, trial)
    with pytest.raises(InputError, match="not outstanding"):
        campaign.cancel(Trial("a", 99))


@pytest.mark.parametrize(
    ("options", "stop", "count"),
    [
        ({"budget": 0.3, "cost": 0.1}, Stop.BUDGET, 3),
        ({"budget": 0}, Stop.BUDGET, 0),
        ({"max_trials": 4}, Stop.MAX_TRIALS, 4),
        ({"instances": [3, "new"]}, Stop.NO_INSTANCES, 2),
        ({"cost": 1e7}, Stop.NOT_WORTH_IT, 0),
    ],
)
def test_it_says_why_it_stops(options, stop, count):
    campaign = Campaign(CLOSE, **{**PAID, **options})
    assert len(finish(campaign, lambda trial: 11)) == count
    assert campaign.stop is stop
    json.dumps(campaign.record(), allow_nan=False)


def test_outstanding_trials_count_against_the_budget():
    assert len(list(iter(Campaign(CLOSE, budget=3, **PAID).ask, None))) == 3


def test_a_cheap_alternative_is_tried_alone_when_its_rival_is_dear():
    ran = finish(Campaign(CLOSE, **{**PAID, "cost": {"a": 1e5, "b": 0.5}}), noisy({"b": 11}))
    assert {trial.alternative for trial in ran} == {"b"}


def test_a_price_per_use_can_decide():
    assert Campaign(CLOSE, price={"a": 100, "b": 0}, value=2, **PAID).record()["choice"] == "b"


@pytest.mark.parametrize(("last", "new"), [(7, 8), ("plot 09", "plot 10"), ("north", "new 1")])
def test_new_instances_are_named_like_the_old(last, new):
    rows = [(name, last if at == 3 else f"old {at}", x) for name, at, x in CLOSE]
    assert Campaign(rows, **PAID).ask().instance == new


@pytest.mark.parametrize(
    ("outcomes", "count", "choice"),
    [
        ({"a": 0.7}, 0, "a"),
        ({"a": 0.7, "b": 0.1}, 10, "b"),
        ({"a": 0.1, "b": 0.1}, 20, "a"),
        ({"a": 2, "b": 2}, 20, "a"),
    ],
)
def test_outcomes_that_never_vary_end_the_campaign(outcomes, count, choice):
    campaign = Campaign(alternatives=outcomes, **PAID)
    assert len(finish(campaign, lambda trial: outcomes[trial.alternative])) == count
    assert campaign.choice() == choice
    json.dumps(campaign.record(), allow_nan=False)


def test_one_observation_each_leads_to_a_second_round():
    campaign = Campaign([("a", 1, 5.0), ("b", 1, 50.0)], **PAID)
    assert [campaign.ask(), campaign.ask()] == [("a", 2), ("b", 2)]
    assert max(estimate.chance for estimate in campaign.estimates()) < 0.85


def test_very_many_alternatives():
    means = {str(at): 20 + at % 7 for at in range(2 * MAX_PAIRED)} | {"best": 17}
    outcome = noisy(means)
    campaign = Campaign([(name, at, outcome(Trial(name, at))) for name in means for at in range(2)], **PAID)
    assert len(finish(campaign, outcome)) < 600
    assert campaign.choice() == "best"


def test_a_refused_outcome_loses_nothing():
    campaign = Campaign(CLOSE, **{**PAID, "cost": "outcome"})
    trial, before = campaign.ask(), campaign.estimates()
    for outcome in (float("nan"), "slow", None, -1):
        with pytest.raises(InputError, match="An outcome of"):
            campaign.tell(trial, outcome)
    with pytest.raises(InputError, match="not an alternative"):
        campaign.tell(Trial("z", 1), 1)
    assert (campaign.outstanding, campaign.estimates()) == ((trial,), before)


def test_an_alternative_beyond_the_budget_does_not_drain_it():
    campaign = Campaign(alternatives="ab", budget=100, **{**PAID, "cost": {"a": 1, "b": 500}})
    assert 0 < len(finish(campaign, noisy({"a": 10}))) <= 3
    assert campaign.stop is Stop.BUDGET
