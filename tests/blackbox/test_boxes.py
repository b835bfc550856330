"""The kinds of box, their failures, logs and bad input."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tiltpoint
from tests.blackbox.boxes import SCALES, START, Spy, farm
from tiltpoint import BoxError, InputError, Status
from tiltpoint.blackbox.course import follow
from tiltpoint.plans.advice import Cause
from tiltpoint.plans.wording.phrases import Wording


def search(box=farm, **options):
    return tiltpoint.search(box, **{"scales": SCALES, "start": START, "accept": {"good"}, "budget": 120, **options})


@pytest.mark.parametrize("options", [{}, {"workers": 3}, {"method": "bayes", "trees": 2}])
def test_a_broken_run_resumes_as_if_unbroken(tmp_path, options):
    whole, first, second, log = Spy(farm), Spy(farm, most=45), Spy(farm), tmp_path / "log.jsonl"
    expected = search(whole, **options)
    with pytest.raises(BoxError, match="licence has run out") as failure:
        search(first, log=log, **options)
    assert failure.value.advice.calls == len(first.seen)
    assert farm([failure.value.advice.plans[0].apply(START)]) == ["good"]
    assert isinstance(failure.value.__cause__, RuntimeError)
    with log.open("ab") as stream:
        stream.write(b'{"changes": {"x1": "hi')

    assert search(second, log=log, **options) == expected
    assert {*first.seen, *second.seen} == set(whole.seen)
    assert 1 <= len(first.seen + second.seen) - len(whole.seen) <= 1 + len(expected.plans)
    assert search(Spy(farm, most=1 + len(expected.plans)), log=log, **options) == expected


def test_another_seed_or_budget_reuses_every_call(tmp_path):
    first, second = Spy(farm), Spy(farm)
    search(first, budget=50, log=tmp_path / "log")
    advice = search(second, budget=90, seed=1, log=tmp_path / "log")
    assert len(set(first.seen + second.seen)) == advice.calls == 90
    assert len(first.seen + second.seen) <= 91 + len(advice.plans)
    assert search(Spy(farm, most=1 + len(advice.plans)), budget=10, seed=2, log=tmp_path / "log").plans == advice.plans


def test_a_log_that_holds_a_proof_needs_only_its_plans_confirmed(tmp_path):
    options = {"fix": ["x2", "x3", "x4", "x8", "x9", "x10", "x11"], "budget": 300, "log": tmp_path / "log"}
    proven = search(**options)
    assert proven.status is Status.OPTIMAL
    assert search(Spy(farm, most=len(proven.plans)), seed=1, **options) == proven


@pytest.mark.parametrize("other", [{"start": {**START, "x3": "high"}}, {"accept": {"fair"}}, {"fix": ["x0"]}])
def test_the_log_of_another_question_is_refused(tmp_path, other):
    search(budget=5, log=tmp_path / "log")
    before = (tmp_path / "log").read_bytes()
    with pytest.raises(InputError, match="different run"):
        search(log=tmp_path / "log", **other)
    assert (tmp_path / "log").read_bytes() == before


@pytest.mark.parametrize("changes", [{"x0": "huge"}, {"y": "low"}, {"x1": "high"}, {"x0": ["high"]}, 7])
def test_a_record_that_does_not_fit_is_refused(tmp_path, changes):
    search(budget=5, fix=["x1"], log=tmp_path / "log")
    with (tmp_path / "log").open("a") as stream:
        print(json.dumps({"changes": changes, "outcome": "good", "accepted": True, "cost": 1}), file=stream)
    with pytest.raises(InputError, match="not a call of this search"):
        search(fix=["x1"], log=tmp_path / "log")


@pytest.mark.parametrize("fault", [{"outcome": None}, {"accepted": 1}, {"cost": "1"}, {"cost": float("nan")}])
def test_a_record_of_the_wrong_shape_is_not_followed(tmp_path, fault):
    search(budget=1, log=tmp_path / "log")
    record = {"changes": {"x0": "high"}, "outcome": "good", "accepted": True, "cost": 2}
    data = (tmp_path / "log").read_bytes()
    assert follow(data + json.dumps(record).encode()).best.cost == 2
    with pytest.raises(InputError, match="not a call of this search"):
        follow(data + json.dumps(record | fault).encode())


def test_following_a_log(tmp_path):
    advice = search(log=tmp_path / "log", cost={"x2": float("inf")})
    data = (tmp_path / "log").read_bytes()
    course = follow(data)
    assert (course.calls, course.outcome, course.best.cost) == (advice.calls, "bad", advice.plans[0].cost)
    assert farm([course.best.apply(START)]) == ["good"]
    costs = [row["cost"] for row in course.chart["data"]["values"]]
    assert costs == sorted(costs, reverse=True) and costs[0] == 22
    assert follow(data[:-5]).calls == advice.calls - 1
    assert follow(data.splitlines(keepends=True)[0]).best is None
    with pytest.raises(InputError, match=r"^farms\.csv: this is not"):
        follow(b"a,b\n1,2\n", "farms.csv")


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda rows: None, "Return a list"),
        (lambda rows: "bad", "Return a list"),
        (lambda rows: [], "0 outcomes for a list of 1"),
        (lambda rows: iter(lambda: "bad", None), "more outcomes"),
        (lambda rows: [None], "None is no outcome"),
        (lambda rows: [""], "is no outcome"),
        (lambda rows: np.array([np.nan]), "nan is no outcome"),
        (lambda rows: np.array([[0.2, 0.8]]), "is no outcome"),
        (lambda rows: [0.7], "written otherwise"),
        (lambda rows: ["Good "], "written otherwise.* with outcomes="),
    ],
)
def test_nonsense_is_not_taken_for_a_rejection(answer, message):
    with pytest.raises(BoxError, match=message):
        search(answer)


def test_the_good_answers_of_a_batch_with_nonsense_are_kept():
    def box(alternatives):
        return ["ERROR", *farm(alternatives)[1:]] if len(alternatives) == 3 else farm(alternatives)

    spy = Spy(box)
    with pytest.raises(BoxError, match='"ERROR" is not among the outcomes') as failure:
        search(spy, outcomes=["bad", "fair", "good"])
    assert failure.value.advice.calls == len(spy.seen) - 1


def test_an_executor_splits_batches_and_changes_no_answer():
    spy = Spy(farm)
    with ThreadPoolExecutor(4) as executor:
        assert search(spy, executor=executor, workers=4, batch=6) == search(batch=6)
    assert max(map(len, spy.batches)) <= 2


def test_the_time_limit_leaves_a_box_that_hangs():
    release = threading.Event()

    def hanging(alternatives):
        if len(alternatives) > 1:
            release.wait()
        return farm(alternatives)

    with ThreadPoolExecutor(1) as executor:
        advice = search(hanging, executor=executor, workers=1, time_limit=1)
        release.set()
    assert (advice.cause, advice.status) == (Cause.TIME_LIMIT, Status.BEST_FOUND)


def test_progress_counts_calls():
    reports = []
    advice = search(progress=lambda *report: reports.append(report))
    assert reports[0] == (1, 120) and reports[-1] == (advice.calls, 120)


def test_numbers_flags_and_constants_reach_the_box_as_they_are():
    def box(alternatives):
        return [a["dose"] * a["area"] * (2 if a["irrigated"] is True else 1) for a in alternatives]

    start = {"dose": 12.5, "irrigated": False, "area": 3}
    scales = {"dose": range(0, 60, 10), "irrigated": [False, True]}
    advice = tiltpoint.search(box, scales, start, lambda harvest: harvest >= 200, cost={"irrigated": 0.5})
    assert (advice.status, advice.outcome, advice.plans[0].cost) == (Status.OPTIMAL, 37.5, 3.5)
    assert advice.plans[0].apply(start) == {"dose": 40, "irrigated": True, "area": 3}
    assert "irrigated: False → True" in Wording().changes(advice.plans[0])


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_pipeline_over_a_frame(library):
    import pandas as pd
    import polars as pl
    from sklearn.compose import make_column_transformer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder
    from sklearn.tree import DecisionTreeClassifier

    rows = [
        {"age": age, "job": job, "income": income, "loan": int(income >= 40 and job == "nurse")}
        for age in (30, 50)
        for job in ("clerk", "nurse", "cook")
        for income in range(10, 70)
    ]
    table = pd.DataFrame(rows).astype({"job": "category"})
    encoder = make_column_transformer((OneHotEncoder(), ["job"]), remainder="passthrough")
    pipeline = make_pipeline(encoder, DecisionTreeClassifier(random_state=0)).fit(table.iloc[:, :3], table["loan"])
    frame, start = (table, table.iloc[12]) if library == "pandas" else (pl.DataFrame(rows), pl.DataFrame(rows)[12])

    advice = tiltpoint.search(pipeline, frame, start, {1}, steps={"income": 5}, fix=["age"])
    assert (advice.status, advice.plans[0].cost) == (Status.OPTIMAL, 5)
    assert [change[:3] for change in advice.plans[0].changes] == [("job", "clerk", "nurse"), ("income", 22, 42)]
    free = tiltpoint.search(pipeline, frame, start, {1})
    assert [change[:3] for change in free.plans[0].changes] == [("job", "clerk", "nurse"), ("income", 22, 40)]


@pytest.mark.parametrize("options", [{}, {"to": "worse", "one_sided": True}, {"to": "best", "fix": ["PRICE"]}])
def test_a_model_as_a_box_agrees_with_reach(shared, options):
    model = tiltpoint.load(shared / "dex" / "models" / "car.dxi")
    rng = np.random.default_rng(0)
    for _ in range(8):
        start = {node.name: str(rng.choice(node.scale.values)) for node in model.inputs}
        found = tiltpoint.search(model, start=start, budget=1000, **options)
        exact = tiltpoint.reach(model, start, **options)
        assert (found.status, found.outcome) == (exact.status, exact.outcome)
        assert [plan.cost for plan in found.plans[:1]] == [plan.cost for plan in exact.plans]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"budget": 0}, "^budget= takes a whole number from 1 to 1,000,000, not 0"),
        ({"budget": 2.5}, "whole number"),
        ({"seed": -1}, "^seed= takes .* not -1"),
        ({"method": "bays"}, 'Did you mean "bayes"'),
        ({"time_limit": -1}, "^time_limit= takes"),
        ({"accept": None}, r"^Say which outcomes are wanted, as in accept='good'\..* at_least= and at_most="),
        ({"accept": set()}, "^accept= takes one or more"),
        ({"outcomes": ["bad", "god"]}, '"good" is accepted, but'),
        ({"scales": {}}, "scales must"),
        ({"scales": {"x0": "low"}}, "list of values"),
        ({"scales": {"x0": ["low", "low"]}}, "twice"),
        ({"scales": {"x0": ["low", 2]}}, "mixes"),
        ({"scales": {"x0": range(10**9)}}, "1 to 200 values"),
        ({"scales": {"y": ["low"]}}, "no value in the start"),
        ({"scales": {str(n): [0, 1] for n in range(1001)}, "start": dict.fromkeys(range(1001), 0)}, "1,000 inputs"),
        ({"start": {**START, "x1": "hihg"}}, 'Input "x1".*Did you mean "high"'),
        ({"start": dict.fromkeys(START)}, "can turn out in 531,441 ways"),
        ({"start": START | dict.fromkeys(["x0", "x1", "x2", "x3"])}, "81 ways.* Raise budget="),
        ({"scales": {"x0": (7, 2)}}, "must rise"),
        ({"scales": {"x0": (0, 100)}, "start": {"x0": None}}, "None is not a number"),
        ({"at_least": 3}, "not both"),
        ({"probability": 0.8}, "^probability= needs a fitted classifier"),
        ({"valid": True}, "^valid= takes a function"),
        ({"per_unit": {"x0": 2}}, '"x0" is no number'),
        ({"cost": {"x0": 50, "x1": 70}}, "Say what it costs with default_cost="),
        ({"bugdet": 3}, '"bugdet" is not an option'),
        ({"start": [START]}, "one alternative"),
        ({"steps": {"x0": 1}}, "^steps= and one_hot= describe a frame"),
        ({"fix": ["x99"]}, "is not an input"),
        ({"keep": ["x0"]}, '"keep" is about a model.s aggregates'),
        ({"to": "best"}, '"to" is about a model.* with accept='),
        ({"action": [{"name": "a", "cost": 1, "set": {"x0": "huge"}}]}, '"huge" is not on this scale'),
    ],
)
def test_bad_input_is_refused_before_any_call(options, message):
    with pytest.raises(InputError, match=message) as failure:
        search(Spy(farm, most=0), **options)
    assert not isinstance(failure.value, BoxError)


def test_a_models_outcomes_are_matched_as_other_names_are():
    tillage = tiltpoint.Attribute("Tillage", SCALES["x0"])
    model = tiltpoint.Model(tiltpoint.Attribute("Erosion", ["bad", "good"], [tillage], ["bad", "bad", "good"]))
    assert tiltpoint.search(model, start={"Tillage": "low"}, accept="Good").plans[0].cost == 2
    with pytest.raises(InputError, match='Did you mean "good"'):
        tiltpoint.search(model, start={"Tillage": "low"}, accept={"god"})


def test_a_forbidden_combination_may_name_an_input_outside_the_goal():
    tillage, soil = tiltpoint.Attribute("Tillage", SCALES["x0"]), tiltpoint.Attribute("Soil", ["sand", "clay"])
    erosion = tiltpoint.Attribute("Erosion", ["bad", "good"], [tillage], ["bad", "good", "good"])
    model = tiltpoint.Model(tiltpoint.Attribute("Farm", ["bad", "good"], [erosion, soil], lambda first, _: first))
    limits = {"goal": "Erosion", "forbid": [{"Tillage": "medium", "Soil": "clay"}], "fix": ["Soil"]}
    assert tiltpoint.search(model, start={"Tillage": "low", "Soil": "clay"}, **limits).plans[0].cost == 2
    assert tiltpoint.search(model, start={"Tillage": "low", "Soil": None}, **limits).plans[0].cost == 2


def test_a_starts_own_locks_and_costs_are_never_passed_over():
    tillage, cover = tiltpoint.Attribute("Tillage", SCALES["x0"]), tiltpoint.Attribute("Cover", SCALES["x0"])
    rules = ["bad", "bad", "good"] + ["good"] * 6
    model = tiltpoint.Model(tiltpoint.Attribute("Erosion", ["bad", "good"], [tillage, cover], rules))
    start = {"Tillage": "low", "Cover": "low", "fix": "Tillage", "cost: Cover": 3}
    (plan,) = tiltpoint.search(model, start=start).plans
    assert (plan.cost, [change[:3] for change in plan.changes]) == (6, [("Cover", "low", "high")])
    with pytest.raises(InputError, match=r'The start has "fix".* with fix= and cost=,'):
        search(Spy(farm, most=0), start={**START, "fix": "x0"})


def test_a_log_outlives_the_addresses_of_objects(tmp_path):
    class Estimator:
        asked = 0

        def predict(self, frame):
            self.asked += len(frame)
            return farm(frame.to_dict("records"))

    runs = [(Estimator(), {**START, "weather": object()}) for _ in range(2)]
    calls = [search(box, start=start, budget=20, log=tmp_path / "log").calls for box, start in runs]
    assert calls == [20, 20]
    assert runs[0][0].asked == 20 and 1 <= runs[1][0].asked <= 3
    assert follow((tmp_path / "log").read_bytes()).calls == 20


def test_a_log_is_refused_once_its_answers_are_judged_otherwise(tmp_path):
    search(accept=lambda outcome: outcome == "good", log=tmp_path / "log")
    with pytest.raises(InputError, match=r'different run.*"fair" was rejected'):
        search(accept=lambda outcome: outcome != "bad", log=tmp_path / "log")


def test_answers_that_come_after_the_time_limit_are_kept():
    def slow(alternatives):
        time.sleep(0.4)
        return farm(alternatives)

    spy = Spy(slow)
    advice = search(spy, workers=2, time_limit=0.3)
    assert advice.cause is Cause.TIME_LIMIT
    assert advice.calls == len(spy.seen) > 0


@pytest.mark.parametrize("seed", range(8))
def test_a_log_gives_the_searchs_own_plan_among_ties_and_tells_its_end(tmp_path, seed):
    def any_two(alternatives):
        return ["good" if sum(each[name] != START[name] for name in START) > 1 else "bad" for each in alternatives]

    advice = search(any_two, log=tmp_path / "log", seed=seed, budget=40, cost={"x1": 0.5, "x3": 0.5})
    data = (tmp_path / "log").read_bytes()
    assert follow(data).best.apply(START) == advice.plans[0].apply(START)
    assert (follow(data).ended, follow(data[:-5]).ended) == (True, False)
