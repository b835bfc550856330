"""Tables of real data: ``search_all`` against one row at a time, and both against DiCE.

python -m benchmarks.search.tables dice       # about 5 minutes; needs the "bench" group
python -m benchmarks.search.tables sharing    # about 15 minutes

A number costs its change in standard deviations, and a category costs 1. Seconds are processor time on one thread.
No method was tuned on these data, which come with scikit-learn and scikit-lego.
"""

import argparse
import contextlib
import io
import random
import time
import warnings
from functools import partial

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import tiltpoint
from benchmarks.search import questions as suites
from benchmarks.search.report import print_markdown

SEED = suites.FRESH[1]


def cancer():
    frame, malignant = load_breast_cancer(return_X_y=True, as_frame=True)
    return frame, malignant, RandomForestClassifier(random_state=SEED)


def diabetes():
    frame, progression = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    frame = frame.assign(sex=frame["sex"].map({1: "first", 2: "second"}))
    return frame, (progression < progression.median()).astype(int), LogisticRegression()


def abalone():
    from sklego.datasets import load_abalone

    frame = load_abalone(as_frame=True)
    return (
        frame.drop(columns="rings"),
        (frame["rings"] > 9).astype(int),
        HistGradientBoostingClassifier(random_state=SEED),
    )


DATA = {"Breast cancer, random forest": cancer, "Diabetes, logistic regression": diabetes, "Abalone, boosting": abalone}


def question(load, rows):
    """The frame, a pipeline that was fitted to it, and some of the rows that this gives the class 0."""
    frame, labels, classifier = load()
    frame = frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number"), object))
    encoder = make_column_transformer(
        (OneHotEncoder(), make_column_selector(dtype_exclude="number")), remainder=StandardScaler()
    )
    model = make_pipeline(encoder, classifier).fit(frame, labels)
    return frame, model, frame[model.predict(frame) == 0].sample(rows, random_state=SEED)


def cost_of(frame, model, start, rows):
    """Of the cheapest of ``rows`` that the model accepts."""
    numbers = frame.select_dtypes("number").columns
    rows = rows[frame.columns].astype(dict.fromkeys(numbers, float))
    costs = ((rows[numbers] - start[numbers]).abs() / frame[numbers].std(ddof=0)).sum(axis=1)
    costs += (rows.drop(columns=numbers) != start.drop(numbers)).sum(axis=1)
    return min(costs[model.predict(rows) == 1], default=np.inf)


def dice(frame, model, starts, method, count):
    """For each start, the ``count`` counterfactuals of one of DiCE's methods."""
    import dice_ml

    random.seed(SEED)
    np.random.seed(SEED)
    numbers = list(frame.select_dtypes("number"))
    data = dice_ml.Data(dataframe=frame.assign(y=model.predict(frame)), continuous_features=numbers, outcome_name="y")
    explainer = dice_ml.Dice(data, dice_ml.Model(model=model, backend="sklearn"), method=method)
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        found = explainer.generate_counterfactuals(starts, count, desired_class=1).cf_examples_list
    return [
        pd.concat([own.final_cfs_df, own.final_cfs_df_sparse]) if own.final_cfs_df is not None else None
        for own in found
    ]


def together(frame, model, starts, **options):
    found = tiltpoint.search_all(model, frame, starts, {1}, applied=True, **options)
    return [found.iloc[[row]] for row in range(len(found))]


def singly(frame, model, starts, **options):
    found = ((tiltpoint.search(model, frame, start, {1}, **options), start) for _, start in starts.iterrows())
    return [pd.DataFrame([advice.plans[0].apply(start)]) if advice.plans else None for advice, start in found]


def against_dice(rows):
    """Every method is judged on the same first ``rows``. Those that take a table get 100."""
    lines = []
    for name, load in DATA.items():
        frame, model, starts = question(load, 100)
        methods = {
            f"DiCE {method}, {count}": (partial(dice, method=method, count=count), rows)
            for method, count in (("random", 1), ("random", 10), ("genetic", 1), ("kdtree", 1))
        }
        methods |= {"search": (singly, rows), "search_all": (together, 100)}
        methods |= {f"search_all, {calls} calls": (partial(together, budget=calls), 100) for calls in (12, 24)}
        for method, (run, count) in methods.items():
            began = time.process_time()
            found = run(frame, model, starts.iloc[:count])
            seconds = (time.process_time() - began) / count
            costs = np.array(
                [
                    np.inf if own is None else cost_of(frame, model, starts.iloc[n], own)
                    for n, own in enumerate(found[:rows])
                ]
            )
            plans = np.isfinite(costs)
            lines.append([name, method, f"{plans.sum()} of {rows}", f"{costs[plans].mean():.2f}", f"{seconds:.4f}"])
    print_markdown(["Data", "Method", "Plans", "Mean cost", "Seconds a row"], lines)


def sharing(every):
    """200 rows go through ``search_all``, and one in ``every`` through ``search``, also with as few calls."""
    lines = []

    def compare(name, predict, scales, starts, accept):
        def alone(**options):
            rows = starts.iloc[::every].iterrows()
            answers = (tiltpoint.search(predict, scales, start, accept, **options) for _, start in rows)
            return np.array([(advice.calls, advice.cost) for advice in answers]).T

        found = tiltpoint.search_all(predict, scales, starts, accept)
        own_calls, own = found["calls"].mean(), found["cost"].fillna(np.inf).iloc[::every].to_numpy()
        (calls, costs), (_, hurried) = alone(), alone(budget=round(own_calls))
        error = (own - costs).std() / np.sqrt(len(own)) / costs.mean()
        means = (f"{mean:.3f}" for mean in (costs.mean(), own.mean(), hurried.mean()))
        ratios = f"{own_calls / calls.mean():.2f}", f"{own.mean() / costs.mean():.3f} ± {error:.3f}"
        lines.append([name, f"{calls.mean():.0f}", f"{own_calls:.0f}", *means, *ratios])

    for name, load in DATA.items():
        frame, model, starts = question(load, 200)
        compare(name, model, frame, starts, {1})
    masc = suites.real("masc2", 200, SEED)
    starts = pd.DataFrame([own.alternative() for own in masc])
    compare("MASC 2.0", tiltpoint.load(suites.SHARED / "dex" / "models" / "masc2.dxi"), None, starts, masc[0].accept)
    costs = "Mean cost, alone", "Together", "Alone, with as few calls"
    print_markdown(["Box", "Calls a row, alone", "Together", *costs, "Ratio of calls", "Of costs"], lines)


def main():
    from threadpoolctl import threadpool_limits

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=["dice", "sharing"])
    parser.add_argument("--rows", type=int, help="how many go through the slow methods (default: 20 and 200)")
    args = parser.parse_args()
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        against_dice(args.rows or 20) if args.part == "dice" else sharing(200 // (args.rows or 200))


if __name__ == "__main__":
    main()
