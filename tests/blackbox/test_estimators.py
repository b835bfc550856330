"""Fitted estimators and their frames, as people bring them."""

import math

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.optimize import linprog
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

import tiltpoint
from tests.blackbox.boxes import Spy
from tiltpoint import InputError, InputWarning, Status
from tiltpoint.blackbox.course import follow
from tiltpoint.plans.advice import Cause

LINE, LABELS = pd.DataFrame({"x": range(10)}), [0] * 5 + [1] * 5
COLOURS = pd.DataFrame(np.eye(3, dtype=int), columns=["colour_red", "colour_green", "colour_blue"])


@pytest.fixture(scope="module")
def loans():
    """Synthetic applicants, and whether each was given a loan."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "yearly income": rng.lognormal(10.3, 0.4, 400).round().astype(int),
            "debt": rng.beta(2, 4, 400),
            "age": rng.integers(20, 70, 400),
            "job": pd.Categorical(rng.choice(["clerk", "cook", "nurse"], 400)),
        }
    )
    return frame, (frame["yearly income"] / 15_000 - 4 * frame["debt"] + (frame["job"] == "nurse") > 1.5).astype(int)


def after(plan, start, like):
    return pd.DataFrame([plan.apply(start)]).astype(like.dtypes)


def changed(advice):
    return {change.attribute: change.after for change in advice.plans[0].changes}


@pytest.mark.parametrize(
    "target", [{"accept": {1}, "probability": 0.8}, {"accept": lambda p: p >= 0.8}, {"at_least": 0.8}]
)
def test_the_bar_is_on_the_probability(target):
    model = LogisticRegression(C=0.1).fit(LINE, LABELS)
    chances = model.predict_proba(LINE)[:, 1]
    advice = tiltpoint.search(model, LINE, {"x": 0}, steps={"x": 1}, **target)
    assert (advice.status, changed(advice)) == (Status.OPTIMAL, {"x": (chances >= 0.8).argmax()})
    assert (advice.outcome, advice.plans[0].outcome) == pytest.approx(chances[[0, 8]])


def test_a_low_probability_may_be_wanted_and_labels_may_be_tested():
    model = LogisticRegression(C=0.1).fit(LINE, LABELS)
    assert changed(tiltpoint.search(model, LINE, {"x": 9}, at_most=0.2)) == {"x": 1}
    assert changed(tiltpoint.search(model, LINE, {"x": 0}, lambda label: label == 1)) == {"x": 5}


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ([0, 0, 0, 1, 1, 1, 2, 2, 2, 2], {"accept": lambda p: p >= 0.8}, "classes are labels.* with probability="),
        (["no"] * 5 + ["yes"] * 5, {"at_least": 0.8}, 'classes are labels.* out of "no", "yes"'),
        (LABELS, {"accept": lambda percent: percent >= 80}, "accepts none"),
        (LABELS, {"accept": {"1"}}, '"1" is not one of the classifier'),
        (LABELS, {"accept": {1}, "probability": 80}, "at most 1, not 80"),
    ],
)
def test_a_question_that_a_classifier_cannot_answer_is_refused(labels, options, message):
    with pytest.raises(InputError, match=message):
        tiltpoint.search(LogisticRegression().fit(LINE, labels), LINE, {"x": 0}, **options)


def test_the_label_decides_even_where_it_is_not_the_likeliest_class():
    model = FixedThresholdClassifier(LogisticRegression(C=0.1), threshold=0.8).fit(LINE, LABELS)
    assert changed(tiltpoint.search(model, LINE, {"x": 0}, {1})) == {"x": 8}


@pytest.mark.parametrize("start", [0, 9])
@pytest.mark.parametrize("target", [{"at_least": 7, "at_most": 11}, {"accept": (7, 11)}])
def test_a_regressor_takes_a_range(start, target):
    model = LinearRegression().fit(LINE, 2 * LINE["x"])
    assert changed(tiltpoint.search(model, LINE, {"x": start}, **target)) == {"x": 5 if start else 4}
    with pytest.raises(InputError, match="A regressor needs a range"):
        tiltpoint.search(model, LINE, {"x": 0}, {7})


def test_a_range_is_refined_and_its_proof_is_said_to_be_of_the_grid():
    def ask(scale, start, bar):
        return tiltpoint.search(
            lambda rows: [row["age"] >= bar for row in rows], {"age": scale}, {"age": start}, {True}
        )

    whole = ask((20, 70), 25, 30)
    assert (whole.status, whole.cause, whole.lower_bound) == (Status.OPTIMAL, Cause.GRID, 0)
    assert (changed(whole), whole.cost) == ({"age": 30}, 5 / 12.5)
    assert changed(ask((0.0, 10.0), 1, math.pi)) == {"age": 3.142}
    assert (ask((0, 10), 1, 3).cause, ask([20, 70], 25, 30).cost) == (None, 1)
    assert (ask((0.0, 10.0), 1, 11).status, ask((0, 10), 1, 11).status) == (Status.UNDECIDED, Status.IMPOSSIBLE)


def test_a_linear_model_gets_close_to_its_exact_optimum():
    """In standard deviations, the cheapest plan moves the input of greatest effect, for as far as its range goes."""
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.normal(size=(300, 8)) * 10.0 ** rng.integers(-3, 5, 8))
    spreads = frame.std(ddof=0).to_numpy()
    model = LinearRegression().fit(frame, frame @ ([1, -3, 0.5, 2, 0, 0, -1, 1] / spreads))
    start = frame.iloc[int(np.argmax(frame[1]))]
    advice = tiltpoint.search(model, frame, start, at_least=model.predict([start])[0] + 5)
    assert 5 / 3 - 1e-4 <= advice.cost <= 1.05 * 5 / 3
    moved = pd.Series(advice.plans[0].apply(start)) - start
    assert advice.cost == pytest.approx((moved.abs() / spreads).sum(), abs=1e-3)
    assert list(moved.index) == list(range(8))


@pytest.mark.parametrize("names", [COLOURS.columns, ["red", "green", "blue"], [0, 1, 2]])
@pytest.mark.parametrize("kind", [int, bool])
def test_one_hot_columns_are_one_input(names, kind):
    frame = COLOURS.set_axis(names, axis=1).astype(kind)
    model = LogisticRegression(C=100).fit(frame, [0, 0, 1])
    with pytest.warns(InputWarning, match="one-hot"):
        (plan,) = tiltpoint.search(model, frame, frame.iloc[0], {1}).plans
    assert (plan.cost, plan.size, plan.apply(frame.iloc[0])) == (1, 1, frame.iloc[2].to_dict())


def test_a_declared_group_with_a_dropped_column_takes_prices_and_limits():
    frame = COLOURS.iloc[:, 1:].assign(x=[0, 5, 9])
    spy = Spy(lambda rows: [row["x"] >= 7 or row["colour_green"] + row["colour_blue"] == 0 for row in rows])
    options = {"accept": {True}, "one_hot": {"paint": ["colour_green", "colour_blue"]}}
    (plan,) = tiltpoint.search(spy, frame, frame.iloc[1], cost={"paint": 0.25}, **options).plans
    assert (plan.cost, plan.size, plan.apply(frame.iloc[1])) == (0.25, 1, {"colour_green": 0, "colour_blue": 0, "x": 5})
    assert changed(tiltpoint.search(spy, frame, frame.iloc[1], fix=["colour_green"], **options)) == {"x": 7}
    assert all(dict(row)["colour_green"] + dict(row)["colour_blue"] <= 1 for row in spy.seen)
    with pytest.raises(InputError, match='One of the columns of "paint" must be 1'):
        tiltpoint.search(spy, frame, {"colour_green": 1, "colour_blue": 1, "x": 0}, **options)


def test_flags_that_occur_together_stay_apart():
    frame = pd.DataFrame({"has_car": [0, 1, 1, 0], "has_house": [0, 1, 0, 1]})
    advice = tiltpoint.search(lambda rows: [sum(row.values()) for row in rows], frame, frame.iloc[0], {2})
    assert changed(advice) == {"has_car": 1, "has_house": 1}


@pytest.mark.parametrize("options", [{}, {"steps": {"x": 1, "y": 1}}, {"fix": ["y"]}])
@pytest.mark.parametrize("kind", ["float64", "Int64"])
def test_a_missing_value_passes_through(options, kind, tmp_path):
    frame = LINE.assign(y=pd.Series([None, *range(1, 10)], dtype=kind))
    model = HistGradientBoostingClassifier(max_iter=5, min_samples_leaf=1).fit(frame, LABELS)
    advice = tiltpoint.search(model, frame, frame.iloc[:1], {1}, log=tmp_path / "log", **options)
    assert changed(advice) == {"x": 5}
    assert follow((tmp_path / "log").read_bytes()).best.cost == advice.cost


def fitted(kind, frame, labels):
    if kind == "LightGBM":
        from lightgbm import LGBMClassifier

        return LGBMClassifier(n_estimators=30, n_jobs=1, verbose=-1).fit(frame, labels)
    if kind == "XGBoost":
        from xgboost import XGBClassifier

        return XGBClassifier(n_estimators=30, n_jobs=1, enable_categorical=True).fit(frame, labels)
    encoder = make_column_transformer((OneHotEncoder(), ["job"]), remainder=StandardScaler())
    return make_pipeline(encoder, LogisticRegression()).fit(frame, labels)


@pytest.mark.parametrize("kind", ["pipeline", "LightGBM", "XGBoost"])
def test_a_plan_works_and_is_cheaper_than_copying_any_row(loans, kind):
    frame, labels = loans
    model, start = fitted(kind, frame, labels), frame[labels == 0].iloc[0]
    (plan, *_) = tiltpoint.search(model, frame, start, {1}, probability=0.9, fix=["age"], budget=120).plans
    assert model.predict_proba(after(plan, start, frame))[0, 1] >= 0.9
    assert plan.apply(start)["age"] == start["age"]
    rows, numbers = frame[model.predict_proba(frame)[:, 1] >= 0.9], ["yearly income", "debt"]
    copies = ((rows[numbers] - start[numbers]).abs() / frame[numbers].std(ddof=0)).sum(axis=1)
    assert plan.cost <= (copies + (rows["job"] != start["job"])).min()


def test_boosted_regressors_that_were_fitted_to_arrays():
    from lightgbm import LGBMRegressor
    from xgboost import XGBRegressor

    values = np.repeat(np.arange(10), 30)[:, None]
    for model in LGBMRegressor(n_jobs=1, verbose=-1), XGBRegressor(n_jobs=1):
        assert changed(tiltpoint.search(model.fit(values, values[:, 0]), LINE, {"x": 0}, at_least=6.5)) == {"x": 7}
    with pytest.raises(InputError, match="fitted to 1 columns without names, and there are 2"):
        tiltpoint.search(model, LINE.assign(y=LINE["x"]), {"x": 0, "y": 0}, at_least=6.5)


def test_the_frames_rows_lead_to_an_island_that_chance_would_miss():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(np.vstack([rng.uniform(-9, 9, (200, 20)), rng.normal(4, 0.3, (20, 20))]))
    model = SVC(gamma=0.1, C=10).fit(frame, [0] * 200 + [1] * 20)
    advice = tiltpoint.search(model, frame, frame.iloc[0], {1}, budget=10)
    assert advice.calls == 10 and model.predict(pd.DataFrame([advice.plans[0].apply(frame.iloc[0])])) == [1]

    spy = Spy(lambda rows: model.predict(pd.DataFrame(rows)))
    assert tiltpoint.search(spy, frame, frame.iloc[0], {1}, budget=120).plans
    assert len(spy.seen) == 120


def test_rules_across_inputs_bind_every_call_and_every_refinement():
    spy = Spy(lambda rows: [3 * row["loan"] + row["income"] for row in rows])
    scales, start = {"loan": (0.0, 100.0), "income": (0.0, 100.0)}, {"loan": 10.0, "income": 20.0}
    advice = tiltpoint.search(spy, scales, start, at_least=200, valid=lambda row: row["loan"] <= row["income"])
    assert all(dict(row)["loan"] <= dict(row)["income"] for row in spy.seen)
    assert 70 / 25 <= advice.cost <= 1.1 * 70 / 25


@pytest.mark.parametrize("library", [pd, pl])
def test_a_table_gets_a_working_plan_for_each_row_in_few_batches(loans, library, monkeypatch):
    frame, labels = loans
    model, batches = fitted("pipeline", frame, labels), []
    starts = frame.iloc[:24].assign(name=list("abcdefghijklmnopqrstuvwx"))
    today, predict = model.predict(frame.iloc[:24]), model.predict
    monkeypatch.setattr(model, "predict", lambda rows: batches.append(len(rows)) or predict(rows))
    given = library.DataFrame(starts.to_dict("list"))
    found = tiltpoint.search_all(model, frame, given, {1}, applied=True, budget=40, currency="EUR")
    assert isinstance(found, library.DataFrame)
    found = pd.DataFrame({name: found[name].to_list() for name in found.columns})
    assert list(found["name"]) == list(starts["name"]) and list(found["debt (input)"]) == list(starts["debt"])
    assert list(found["status"] == "reached") == list(today == 1)
    assert predict(found[frame.columns]).all()
    assert sum(batches[1:]) == found["calls"].sum() and found["calls"].max() <= 40 and len(batches) < 30


def test_a_tables_rows_stop_early_near_the_optimum_of_a_linear_program():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(300, 6)).round(3))
    model = LogisticRegression().fit(frame, frame @ rng.normal(size=6) + rng.normal(size=300) > 0)
    starts, slopes = frame[~model.predict(frame)].iloc[:30], model.coef_[0]
    rooms = np.where(slopes > 0, frame.max() - starts, starts - frame.min())
    optima = [
        linprog(1 / frame.std(ddof=0), [-abs(slopes)], [score], bounds=[(0, room) for room in own]).fun
        for score, own in zip(model.decision_function(starts), rooms, strict=True)
    ]
    found = tiltpoint.search_all(model, frame, starts, {True})
    assert (found["cost"] / optima).min() > 0.999 and found["cost"].sum() < 1.01 * sum(optima)
    assert found["calls"].mean() < 100
    assert tiltpoint.search_all(model, frame, starts[np.array(optima) > 1], {True}, budget=150)["calls"].min() == 150


def test_a_table_without_rows_gives_the_columns():
    found = tiltpoint.search_all(LogisticRegression().fit(LINE, LABELS), LINE, LINE.iloc[:0], {1})
    assert found.empty and {"x", "status", "cost", "changes", "calls"} <= set(found.columns)


def test_a_log_notices_that_the_estimator_was_fitted_again(tmp_path):
    def ask(labels):
        return tiltpoint.search(LogisticRegression().fit(LINE, labels), LINE, {"x": 0}, {1}, log=tmp_path / "log")

    assert ask(LABELS) == ask(LABELS)
    with pytest.raises(InputError, match="contents of the box"):
        ask([0] * 3 + [1] * 7)
