"""Agreement with observations, checked against scikit-learn and SciPy."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.stats import binomtest
from sklearn.metrics import cohen_kappa_score, confusion_matrix

import tiltpoint
from tests.fitting.simulate import classes, labelled
from tiltpoint import Attribute, InputError, InputWarning, Model
from tiltpoint.fitting.agreement import kappa, share


def test_the_figures_are_those_of_other_libraries(farm, survey):
    found, order = tiltpoint.validate(farm, survey, observed="Assessed"), list(farm.goal().scale.values)
    seen, given = survey["Assessed"].to_list(), classes(farm, survey.drop("Assessed"))
    assert (found.confusion == confusion_matrix(seen, given, labels=order)).all()
    assert found.kappa == pytest.approx(cohen_kappa_score(seen, given, labels=order, weights="quadratic"))
    wilson = binomtest(336, 400).proportion_ci(method="wilson")
    assert found.figures["accuracy"] == pytest.approx((0.84, *wilson, seen.count("weak") / 400))
    assert found.within_one == np.mean(
        [abs(order.index(a) - order.index(b)) < 2 for a, b in zip(seen, given, strict=True)]
    )
    assert found.rows("fair", "poor") == [row for row in range(400) if (seen[row], given[row]) == ("fair", "poor")]
    assert (
        tiltpoint.validate(farm, pd.DataFrame(survey.to_dict(as_series=False)), observed="Assessed").kappa
        == found.kappa
    )


def test_the_planted_fault_is_the_first_suspect(farm, survey):
    first = tiltpoint.validate(farm, survey, observed="Assessed").suspects[0]
    assert (first.attribute, first.when) == ("Soil health", {"Erosion risk": "high", "Organic matter": "stable"})


@pytest.mark.parametrize("sites", [None, 8])
def test_intervals_hold_the_truth_about_95_times_in_100(sites):
    rng, held = np.random.default_rng(0), np.zeros(2)
    groups = sites and np.arange(160) % sites
    for seed in range(80):
        right = rng.random(160) < (rng.uniform(0.45, 0.95, sites)[groups] if sites else 0.7)
        seen = rng.integers(2, size=160)
        figures = share(right, groups, 0), kappa(2 * seen + (seen == right), 2, True, groups, seed)
        held += [own.low <= truth <= own.high for own, truth in zip(figures, (0.7, 0.4), strict=True)]
    assert (held >= 71).all()


def test_gaps_never_count_against_a_true_model(farm):
    found = tiltpoint.validate(farm, labelled(farm, 200, gaps=0.1), observed="seen")
    assert found.accuracy == 1
    assert found.compatible == found.undecided == 200 - found.confusion.sum() > 0


def test_aggregates_and_numbers_may_be_observed(farm):
    frame = tiltpoint.evaluate_all(farm, (rows := labelled(farm, 60)).drop("seen"))
    scores = frame["Soil health"].replace_strict({"poor": 1.5, "fair": 4.0, "good": 9.0}).scatter(0, -999)
    rows = rows.with_columns(frame["Economy"], score=scores)
    mapping = {"thresholds": {"Soil health": {"< 3": "poor", "<= 6": "fair", "> 6": "good"}}, "missing": [-999]}
    with pytest.warns(InputWarning, match="without one observed class.* 1 of 60"):
        found = tiltpoint.validate(farm, rows, observed=["Soil health=score", "Economy", "seen"], mapping=mapping)
    assert found.attribute == "Sustainability"
    assert {name: int(own.confusion.trace()) for name, own in found.others.items()} == {
        "Economy": 60,
        "Soil health": 59,
    }


@pytest.mark.filterwarnings("error")
def test_a_class_called_average_is_no_total_and_an_unordered_goal_has_no_near_miss():
    scale = tiltpoint.Scale(["total", "average"], "unordered")
    model = Model(Attribute("G", scale, [Attribute("X", ["a", "b"])], ["total", "average"]))
    found = tiltpoint.validate(model, labelled(model, 30), observed="seen")
    assert (found.confusion.trace(), found.within_one, found.kappa) == (30, None, 1)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda f: f.with_columns(f["Assessed"].clone().scatter(3, "fiar")), {}, r'row 4, column "Assessed".*"fair"'),
        (lambda f: f, {"observed": "Asessed"}, r'(?s)"Asessed" is not a column.*"Assessed"'),
        (lambda f: f, {"observed": "Slope"}, "is an input"),
        (lambda f: f, {"group": "Year"}, '"Year" is not a column'),
        (lambda f: f.with_columns(Site=pl.lit("A")), {"group": "Site"}, "in one group"),
        (lambda f: f.with_columns(Assessed=None), {}, "nothing is observed"),
        (lambda f: f.head(3), {}, "too few rows"),
        (lambda f: f.drop("Slope"), {}, 'no column for "Slope"'),
    ],
)
@pytest.mark.parametrize("work", [tiltpoint.validate, tiltpoint.calibrate])
def test_bad_input_gets_a_clear_message(farm, survey, work, change, options, message):
    with pytest.raises(InputError, match=message):
        work(farm, change(survey), **{"observed": "Assessed"} | options)


def test_the_command_writes_figures_rows_and_the_chart(cli, example):
    words = ("validate", "farm.dxi", "survey.csv", "--observed", "Assessed")
    assert json.loads(cli(*words, "--format", "json").out)["accuracy"]["value"] == 0.84
    assert [cli(*words, "--output", name).status for name in ("rows.csv", "chart.svg")] == [0, 0]
    assert (pl.read_csv("rows.csv")["Sustainability (agrees)"] == "yes").sum() == 336
    assert ">139<" in (example / "chart.svg").read_text()
