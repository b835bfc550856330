"""Actions, unknown inputs, side conditions and tables: ``search`` against ``reach``, and their logs."""

import math
import random
from itertools import product

import numpy as np
import pandas as pd
import pytest

import tiltpoint
from benchmarks.models import VALUES, generate
from tests.blackbox.boxes import SCALE, SCALES, START, Spy, farm, level
from tiltpoint import BoxError, InputError, Status
from tiltpoint.blackbox.course import follow
from tiltpoint.blackbox.wording import course_document
from tiltpoint.plans.wording.phrases import Wording
from tiltpoint.present.terminal import show


def random_question(seed):
    rng, model = random.Random(seed), generate(4, depth=3, seed=seed)
    names = [node.name for node in model.inputs]
    start = {name: rng.choice(["low"] * 5 + ["medium"] * 2 + ["high", None, ("low", "medium")]) for name in names}
    actions = []
    for number in range(rng.choice([0, 2, 3])):
        first, second = rng.sample(names, 2)
        action = {
            "name": f"a{number}",
            "cost": rng.choice([-1, 0.5, 1, 2]),
            "steps": {first: rng.choice([-1, 1, 1, 2])},
        }
        action |= {"set": {second: rng.choice(VALUES)}} if rng.random() < 0.5 else {}
        action |= {"when": {second: ["low", "medium"]}} if rng.random() < 0.2 else {}
        action |= {"excludes": ["a0"]} if number and rng.random() < 0.3 else {}
        actions.append(action)
    limits = {
        "action": actions,
        "cost": {name: rng.choice([0.5, 3, {"worse": math.inf}]) for name in names if rng.random() < 0.4},
        "max_changes": rng.choice([None, None, 2]),
        "forbid": [{name: rng.choice(VALUES) for name in rng.sample(names, 2)}] * (rng.random() < 0.3),
    }
    return model, start, limits, rng


@pytest.mark.parametrize("seeds", [range(first, first + 20) for first in range(0, 60, 20)])
def test_a_search_that_may_try_everything_agrees_with_reach(seeds):
    statuses = set()
    for seed in seeds:
        model, start, limits, rng = random_question(seed)
        limits |= rng.choice([{}, {"to": "high"}, {"keep": ["a1.1"]}, {"require": {"a1.2": "medium"}}, {"to": "worse"}])
        exact, found = (
            tiltpoint.reach(model, start, **limits),
            tiltpoint.search(model, start=start, budget=500, **limits),
        )
        assert (found.status, found.cost, found.unknown) == (exact.status, exact.cost, exact.unknown), seed
        statuses.add(found.status)
    assert Status.OPTIMAL in statuses


def test_a_function_takes_actions_and_unknowns_as_its_model_does():
    for seed in range(60, 85):
        model, start, limits, _ = random_question(seed)
        spy = Spy(lambda rows, model=model: [tiltpoint.evaluate(model, row)["goal"] for row in rows])
        found = tiltpoint.search(spy, dict.fromkeys(start, VALUES), start, {"high"}, budget=500, **limits)
        exact = tiltpoint.reach(model, start, to="high", **limits)
        assert (found.status, found.cost) == (exact.status, exact.cost), seed
        assert len(set(spy.seen)) == len(spy.seen) == found.calls
        for plan in found.plans:
            assert tiltpoint.evaluate(model, plan.apply(start))["goal"] == "high"


def test_a_plan_is_sure_in_every_case_though_the_budget_is_small():
    start = START | {"x0": None, "x6": ("low", "high")}
    for budget in (11, 20, 45, 150):
        advice = tiltpoint.search(farm, SCALES, start, {"good"}, budget=budget, fix=["x0"])
        assert advice.calls <= budget and advice.unknown == ("x0", "x6")
        for plan, x0, x6 in product(advice.plans, SCALES["x0"], start["x6"]):
            assert farm([plan.apply(START | {"x0": x0, "x6": x6})]) == ["good"]
    assert advice.cost == 4


def test_an_unknown_number_is_brought_to_at_least_a_value():
    def box(rows):
        return [row["dose"] >= 20 for row in rows]

    advice = tiltpoint.search(box, {"dose": [0, 20, 40]}, {"dose": None}, {True}, cost={"dose": {"worse": math.inf}})
    (change,) = advice.plans[0].changes
    assert (advice.outcome, change.before, change.after, change.bound) == ((False, True), (0, 20, 40), 20, "at least")


def test_a_price_per_unit_counts_from_the_rows_own_number():
    def box(rows):
        return [row["dose"] + 25 * row["drip"] for row in rows]

    for doses, best in (range(0, 101, 20), 40), ((0, 100), 35):
        scales, start = {"dose": doses, "drip": [False, True]}, {"dose": 12, "drip": False}
        advice = tiltpoint.search(box, scales, start, at_least=60, per_unit={"dose": 1.5}, cost={"drip": 9})
        assert (advice.cost, advice.plans[0].apply(start)) == (9 + 1.5 * (best - 12), {"dose": best, "drip": True})


def test_the_examples_catalogue_costs_what_reach_says():
    model = tiltpoint.load(tiltpoint.example_path("farm.dxi"))
    frame, prices = (
        pd.read_csv(tiltpoint.example_path("farms.csv")).drop(columns="Region").iloc[:4],
        tiltpoint.example_path("measures.toml"),
    )
    exact, found = (
        tiltpoint.reach_all(model, frame, scenario=prices),
        tiltpoint.search_all(model, None, frame, scenario=prices),
    )
    assert list(found.columns.drop("calls")) == list(exact.columns)
    assert not (found["cost"] < exact["cost"]).any()
    assert (found["cost"] == exact["cost"]).sum() >= exact["cost"].count() - 1


def table(rows):
    rng = random.Random(0)
    return pd.DataFrame([{name: rng.choice(["low", "low", "medium"]) for name in SCALES} for _ in range(rows)])


def test_rows_learn_from_each_other():
    starts, spy = table(40), Spy(farm)
    found = tiltpoint.search_all(spy, SCALES, starts, {"good"}, budget=30)
    steps = starts.map(SCALES["x0"].index)
    least = (2 - steps["x0"] - steps["x1"]) + pd.concat([2 - steps["x5"], 2 - steps["x6"] - steps["x7"]], axis=1).min(
        axis=1
    )
    assert list(found["cost"].fillna(0)) == list(least)
    assert len(set(spy.seen)) == len(spy.seen) == found["calls"].sum() and len(spy.batches) < 20


def test_rows_that_differ_in_a_constant_share_no_answer():
    starts = pd.DataFrame({"dose": [0, 0, 0], "bar": [2, 4, 2]}, index=[7, 7, 9])
    found = tiltpoint.search_all(lambda rows: [r["dose"] >= r["bar"] for r in rows], {"dose": range(6)}, starts, {True})
    assert (list(found["cost"]), list(found.index)) == ([2, 4, 2], [7, 7, 9])


def test_a_bad_row_is_named():
    with pytest.raises(InputError, match=r'^Row 2: Input "x3": "hihg"'):
        tiltpoint.search_all(farm, SCALES, pd.DataFrame([START, START | {"x3": "hihg"}]), {"good"})


def test_a_table_resumes_as_if_unbroken(tmp_path):
    def ask(box, **options):
        return tiltpoint.search_all(box, SCALES, table(9), {"good"}, budget=24, plans=2, **options)

    expected, log = ask(farm), tmp_path / "log"
    with pytest.raises(BoxError) as failure:
        ask(Spy(farm, most=100), log=log)
    assert len(failure.value.answers) == 9
    assert ask(farm, log=log).equals(expected)
    course = follow(log.read_bytes())
    assert (course.rows, sum(course.costs)) == (9, expected.groupby(level=0)["cost"].min().sum())


@pytest.mark.parametrize("labels", [False, True])
def test_rows_that_may_stop_early_lose_no_further_plan_and_keep_no_idle_change(labels):
    rng, scales = np.random.default_rng(1), {f"x{number}": SCALE for number in range(8)}
    weights = dict(zip(scales, [*rng.integers(1, 6, 8).tolist()[:6], 0, 0], strict=True))

    def box(alternatives):
        scores = [sum(weight * level(a, name) for name, weight in weights.items()) for a in alternatives]
        return ["good" if score >= 18 else "poor" for score in scores] if labels else scores

    starts = pd.DataFrame(rng.choice(SCALE, (100, 8), p=[0.6, 0.3, 0.1]), columns=list(scales))
    wanted = {"accept": {"good"}} if labels else {"at_least": 18}
    found = tiltpoint.search_all(box, scales, starts, cost={"x0": 0, "x6": 0, "x7": 0}, **wanted)
    assert not found["changes"].str.contains("x6|x7").any()
    found, whole = (tiltpoint.search_all(box, scales, starts[:10], plans=3, budget=b, **wanted) for b in (None, 300))
    assert found["cost"].equals(whole["cost"])


def test_a_tables_course_leaves_out_the_rows_that_need_no_plan(tmp_path, capsys):
    starts = pd.DataFrame([START, dict.fromkeys(START, "high")])
    found = tiltpoint.search_all(farm, SCALES, starts, {"good"}, budget=24, log=tmp_path / "log")
    course = follow((tmp_path / "log").read_bytes())
    assert min(row["cost"] for row in course.chart["data"]["values"]) == found["cost"][0]
    show(course_document(Wording(), course))
    assert "1 / 1" in capsys.readouterr().out


@pytest.mark.parametrize("seed", [0, 1])
def test_a_log_with_actions_unknowns_and_ranges_resumes_and_is_followed(tmp_path, capsys, seed):
    def box(rows):
        return [row["dose"] + 20 * row["soil"] + 30 * row["drip"] for row in rows]

    def ask(box, **options):
        scales = {"dose": (0.0, 200.0), "soil": [0, 1, 2], "drip": [False, True]}
        action = [{"name": "Lay pipes", "cost": 12, "set": {"drip": "True"}}]
        prices = {"action": action, "per_unit": {"dose": 1}, "fix": ["soil"], "currency": "EUR"}
        start = {"dose": 10.0, "soil": None, "drip": False}
        return tiltpoint.search(box, scales, start, at_least=77.7, log=tmp_path / "log", **prices, **options)

    first = ask(box)
    assert first.cost == 12 + 37.7
    assert ask(Spy(box, most=4), seed=seed).plans == first.plans
    course = follow((tmp_path / "log").read_bytes())
    assert (course.best, course.outcome, course.ended) == (first.plans[0], first.outcome, True)
    show(course_document(Wording(currency=course.currency), course))
    assert "49.70 EUR" in capsys.readouterr().out and "(EUR)" in course.chart["encoding"]["y"]["title"]


def test_a_plan_from_a_log_is_asked_about_again(tmp_path):
    def ask(bar):
        def box(rows):
            return ["good" if row["dose"] >= bar else "poor" for row in rows]

        return tiltpoint.search(box, {"dose": range(9)}, {"dose": 0}, {"good"}, log=tmp_path / "log")

    assert ask(3).status is Status.OPTIMAL
    before = (tmp_path / "log").read_bytes()
    with pytest.raises(InputError, match=r'the box has changed.* with dose = 3, it answers "poor".* says "good"'):
        ask(5)
    assert (tmp_path / "log").read_bytes() == before


def test_a_plan_that_could_not_be_asked_about_again_is_not_given(tmp_path):
    tiltpoint.search(farm, SCALES, START, {"good"}, budget=20, log=tmp_path / "log")
    with pytest.raises(BoxError) as failure:
        tiltpoint.search(Spy(farm, most=0), SCALES, START, {"good"}, budget=20, log=tmp_path / "log")
    assert (failure.value.advice.status, failure.value.advice.plans) == (Status.UNDECIDED, ())
