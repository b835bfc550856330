import json
import math

import numpy as np
import pytest

from benchmarks.trials.optimality import shortfall
from tiltpoint import trials
from tiltpoint.base.errors import InputError
from tiltpoint.trials import Belief
from tiltpoint.trials.planning import allocation
from tiltpoint.trials.planning.plan import METHODS

TWO = {"a": Belief(0, 1, 5), "b": Belief(-1, 1, 5)}
RESULTS = {"a": [10, 14, 9, 12, 11], "b": [12, 9, 13, 15, 10], "c": [19, 22, 18, 23, 20]}
PAID = {"uses": 1000, "cost": 1, "lower_is_better": False}


def paired(results):
    return [(name, at, outcome) for name, outcomes in results.items() for at, outcome in enumerate(outcomes)]


@pytest.mark.parametrize(("method", "cases"), [("robust", 80), ("eurika", 24)])
def test_no_allocation_beats_the_plan(method, cases):
    found = [shortfall(seed, method) for seed in range(5000, 5000 + cases)]
    assert max(short for short in found if short is not None) < 0.001


@pytest.mark.parametrize("method", ["robust", "eurika"])
def test_trials_that_only_pay_together_are_found(method):
    plan = trials.plan(TWO, method=method, **PAID)
    assert plan.trials == {"a": 30, "b": 30}
    assert plan.gain == pytest.approx(34.307, abs=1e-3)
    assert trials.plan(TWO, method=method, trials={"b": 1}, **PAID).gain < 0


def test_the_closed_form_of_test_and_roll():
    """Feit and Berman (2019), for two like alternatives whose trials count as uses."""
    uses, ratio = 10_000, 10**2
    expected = math.sqrt(uses / 4 * ratio + (0.75 * ratio) ** 2) - 0.75 * ratio
    plan = trials.plan(dict.fromkeys("ab", Belief(0, 1, 10)), uses=uses, trials_count=True, lower_is_better=False)
    assert plan.trials == dict.fromkeys("ab", round(expected))


@pytest.mark.parametrize("limits", [{}, {"max_trials": 150}, {"budget": 200}])
@pytest.mark.parametrize("seed", range(3))
def test_a_shortlist_and_one_climb_lose_nothing_that_matters(monkeypatch, seed, limits):
    rng = np.random.default_rng(seed)
    beliefs = {str(at): Belief(rng.normal(), rng.lognormal(0, 0.3), rng.lognormal(1.5, 0.5)) for at in range(150)}
    terms = {**PAID, "uses": 5000, "cost": {name: rng.lognormal(0, 0.7) for name in beliefs}, **limits}
    quick = trials.plan(beliefs, **terms)
    monkeypatch.setattr(allocation, "_SHORTLIST", 1000)
    monkeypatch.setattr(allocation, "_FEW", 1000)
    assert quick.gain >= 0.995 * trials.plan(beliefs, **terms).gain > 0


def test_the_shortlist_grows_when_many_alternatives_deserve_trials():
    beliefs = {str(at): Belief(0, 1, 2) for at in range(300)}
    plan = trials.plan(beliefs, uses=10**6, cost=1, lower_is_better=False)
    assert all(plan.trials.values())
    for share in (0.8, 1.25):
        other = dict.fromkeys(beliefs, round(share * plan.total / 300))
        assert plan.gain >= trials.plan(beliefs, uses=10**6, cost=1, lower_is_better=False, trials=other).gain


def test_stated_beliefs_and_observations_meet_by_bayes_rule():
    plan = trials.plan(
        paired({"a": [4, 6, 8], "b": [5]}), beliefs={"a": Belief(3, 2, 3), "b": Belief(0, math.inf, 2)}, **PAID
    )
    variance = 1 / (1 / 4 + 3 / 9)
    a, b = plan.estimates
    assert (a.mean, a.sd, a.sigma) == pytest.approx((variance * (3 / 4 + 18 / 9), variance**0.5, 3))
    assert (b.mean, b.sd) == pytest.approx((5, 2))


@pytest.mark.parametrize("method", ["robust", "eurika"])
def test_direction_and_units_change_nothing_else(method):
    rows = [(name, at, outcome + 100) for name, at, outcome in paired(RESULTS)]
    plan = trials.plan(rows, uses=1000, cost=2, value=3, lower_is_better=True, method=method)
    mirrored = [(name, at, -1000 * outcome - 1e9) for name, at, outcome in paired(RESULTS)]
    other = trials.plan(mirrored, uses=1000, cost=2, value=0.003, lower_is_better=False, method=method)
    assert plan.total > 0
    assert (other.trials, other.choice) == (plan.trials, "a")
    assert other.gain == pytest.approx(plan.gain, rel=1e-5)


def test_a_price_per_use_counts_like_a_worse_outcome():
    priced = trials.plan(TWO, price={"a": 6, "b": 2}, value=2, **PAID)
    shifted = trials.plan({"a": Belief(-3, 1, 5), "b": Belief(-2, 1, 5)}, value=2, **PAID)
    assert priced.total > 0
    assert (priced.choice, priced.trials) == ("b", shifted.trials)
    assert priced.estimates[1].chance == pytest.approx(shifted.estimates[1].chance)


@pytest.mark.parametrize("method", ["robust", "eurika", "fne"])
@pytest.mark.parametrize(("limit", "most", "measure"), [("budget", 0.9, "cost"), ("max_trials", 7, "total")])
def test_limits_cut_a_plan_down(method, limit, most, measure):
    terms = {"uses": 10**5, "cost": {"a": 0.1, "b": 0.2, "c": 0.1}, "lower_is_better": True, "method": method}
    free, limited, none = (
        getattr(trials.plan(RESULTS, **terms, **{limit: given}), measure) for given in (None, most, 0)
    )
    assert 0 == none < limited <= most + 1e-9 < free


@pytest.mark.parametrize("method", METHODS)
def test_trials_that_count_stay_within_the_uses(method):
    terms = {"trials_count": True, "lower_is_better": True, "method": method}
    assert trials.plan(RESULTS, uses=7, **terms).total <= 7
    assert (trials.plan(RESULTS, uses=7000, **terms).total > 7) == (method != "prior-best")


def test_a_set_up_fee_drops_an_alternative():
    terms = {"uses": 5000, "lower_is_better": False}
    assert trials.plan(TWO, cost=lambda name, count: count, **terms).trials == trials.plan(TWO, cost=1, **terms).trials
    plan = trials.plan(TWO, cost=lambda name, count: count + 5000 * (name == "a"), **terms)
    assert plan.trials["a"] == 0 < plan.trials["b"]


def test_the_baselines():
    results = {**RESULTS, "d": [30, 31], "e": [5, 6]}
    terms = {"uses": 300, "trials_count": True, "lower_is_better": True}
    assert trials.plan(results, method="fne", **terms).trials == {"e": 6, "a": 4, "b": 3, "c": 2, "d": 2}
    plan = trials.plan(results, method="prior-best", **terms)
    assert (plan.total, plan.gain, plan.choice) == (0, 0, "e")


def test_shared_instances_settle_what_unpaired_results_cannot():
    results = {"a": [100, 131, 85, 117, 96], "b": [102.1, 132.9, 87.2, 119, 97.8]}
    terms = {"uses": 500, "cost": 5, "lower_is_better": True}
    unpaired, plan = trials.plan(results, **terms), trials.plan(paired(results), **terms)
    assert unpaired.total > 0
    assert unpaired.estimates[0].chance < 0.7
    assert (plan.total, plan.choice) == (0, "a")
    assert plan.estimates[0].chance > 0.95


def test_an_alternative_tried_only_on_easy_instances_does_not_win():
    results = {"a": [10, 14, 8, 12, 11, 30, 32, 31], "b": [12, 16.2, 9.9, 14, 13.1]}
    assert trials.choose(results, lower_is_better=True) == "b"
    assert trials.choose(paired(results), lower_is_better=True) == "a"
    far_from_zero = {name: [1000 + x for x in xs] for name, xs in results.items()}
    assert trials.choose(paired(far_from_zero), lower_is_better=True) == "a"


@pytest.mark.parametrize("repeats", [2, 10])
def test_rare_large_outcomes_count_in_full(repeats):
    """The median and the mean logarithm both favour the alternative that costs twice as much."""
    results = {"spiky": [1, 1, 1, 1, 50] * repeats, "steady": [5, 5.2, 4.8, 5.1, 4.9] * repeats}
    assert trials.choose(paired(results), lower_is_better=True) == "steady"
    assert trials.Campaign(paired(results), uses=9, cost=1, lower_is_better=True).choice() == "steady"


@pytest.mark.parametrize("limits", [{}, {"max_trials": 9}, {"cost": 1e6}])
def test_the_curve_peaks_at_the_plan(limits):
    plan = trials.plan(paired(RESULTS), **{"uses": 500, "cost": 2, "lower_is_better": True, **limits})
    curve = dict(plan.curve())
    assert len(curve) > 8
    assert max(curve) <= limits.get("max_trials", math.inf)
    assert curve[plan.total] == pytest.approx(plan.gain) == max(curve.values())


def test_the_curve_is_near_the_best_for_each_number_of_trials():
    """Trials at one price cost the same however they are shared, so a capped plan of free ones gives the best."""
    beliefs = {str(rank): Belief(-0.25 * rank, 1, 4) for rank in range(20)}
    plan = trials.plan(beliefs, uses=1000, cost=2, lower_is_better=False)
    for total, gain in plan.curve()[5::5]:
        best = trials.plan(beliefs, uses=1000, cost=0, max_trials=total, lower_is_better=False)
        assert gain == pytest.approx(best.gain - 2 * total, abs=0.01 * plan.gain)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", ["robust", "eurika"])
@pytest.mark.parametrize("arrange", [dict, paired])
@pytest.mark.parametrize(
    ("results", "choice", "buys", "chance"),
    [
        ({"a": [3]}, "a", False, 1),
        ({"a": [3, 5, 4]}, "a", False, 1),
        ({"a": [0.7] * 5, "b": [0.1] * 5}, "b", False, None),
        ({"a": [0.1] * 3, "b": [0.1] * 7}, "a", False, 0.5),
        ({"a": [2, 2], "b": [2, 2]}, "a", False, 0.5),
        ({"a": [1, 2, 3], "b": [3, 1, 2]}, "a", True, 0.5),
        ({"a": [5, 5, 5], "b": [3, 6, 8]}, "a", True, None),
        ({"a": [7], "b": [3, 6, 8, 4, 9, 5, 6]}, "b", True, None),
        ({"a": [1e-9, 3e-9, 2e-9], "b": [1e12, 2e12, 1.5e12]}, "a", None, None),
    ],
)
def test_awkward_results(results, choice, buys, chance, arrange, method):
    plan = trials.plan(arrange(results), uses=1000, cost=1, lower_is_better=True, method=method)
    assert plan.choice == choice
    assert buys is None or (plan.total > 0) == (plan.gain > 0) == buys
    assert chance is None or plan.estimates[0].chance == pytest.approx(chance, abs=0.01)
    assert sum(estimate.chance for estimate in plan.estimates) == pytest.approx(1)
    json.dumps([plan.record(), plan.curve()], allow_nan=False)


def test_one_observation_each_needs_the_noise():
    with pytest.raises(InputError, match="one more trial of each"):
        trials.plan({"a": [1], "b": [2]}, **PAID)
    assert trials.plan({"a": [1], "b": [2]}, sigma=2, **PAID).total > 0


@pytest.mark.parametrize(
    ("evidence", "changes", "message"),
    [
        ([], {}, "no alternatives"),
        ({"a": [1, 2], "b": []}, {}, "Nothing is known of: b"),
        ({"a": [1, "2"]}, {}, "An outcome of \"a\" is '2'"),
        ([("a", 1, math.nan)], {}, 'An outcome of "a" is nan'),
        ([("a", 1)], {}, "not an observation"),
        (TWO, {"uses": 0}, "uses= is 0"),
        (TWO, {"cost": None}, "Give the price of a trial with cost="),
        (TWO, {"cost": -1}, "Give 0 or more"),
        (TWO, {"cost": 0}, "cost nothing"),
        (TWO, {"cost": {"a": 1}}, "No cost is given for: b"),
        (TWO, {"cost": {"a": 1, "bb": 1}}, 'Did you mean "b"'),
        (TWO, {"cost": "outcome"}, "only if lower is better"),
        (TWO, {"cost": "outcome", "lower_is_better": True}, "not positive"),
        (TWO, {"lower_is_better": None}, "which outcomes are better"),
        (TWO, {"discount": 1.5}, "at most 1"),
        (TWO, {"max_trials": 2.5}, "whole number"),
        (TWO, {"time": 5}, "not both"),
        (TWO, {"method": "best"}, "not a method"),
        (TWO, {"trials": {"a": 9}, "budget": 5}, "pass the budget"),
    ],
)
def test_bad_input_is_named(evidence, changes, message):
    with pytest.raises(InputError, match=message):
        trials.plan(evidence, **{**PAID, **changes})


def test_a_batch_that_is_high_for_all_does_not_make_the_outcomes_look_skewed():
    def planned(by):
        results = {name: [100 + x + by * (batch == 2) for batch, x in enumerate(xs)] for name, xs in RESULTS.items()}
        return trials.plan(paired(results), uses=500, cost=60, value=4, lower_is_better=True)

    mild, extreme = planned(30), planned(1000)
    assert mild.total > 0
    assert extreme.trials == mild.trials
    assert extreme.gain == pytest.approx(mild.gain, rel=0.2)
