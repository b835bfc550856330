"""Each method behind the same meter, which counts distinct alternatives and notes each cheaper accepted one."""

import contextlib
import io
import math
import random
import warnings
from typing import NamedTuple

import numpy as np

import tiltpoint

DICE_CALLS = 10_000


class Trace(NamedTuple):
    improvements: list
    """Pairs of a call's number and its cost."""
    calls: int
    optimum: float

    def cost_after(self, calls):
        return min((cost for number, cost in self.improvements if number <= calls), default=math.inf)

    def calls_to(self, wanted):
        return min((number for number, cost in self.improvements if cost <= wanted), default=math.inf)


class _Done(BaseException):
    """Ends a method from inside the box, past any handler of its own."""


class Meter:
    """Ends a run at ``most`` calls or, to save time, at the optimum, after which its cost could not change."""

    def __init__(self, question, most, *, stop_at_optimum=True):
        self.question, self._most, self._stop = question, most, stop_at_optimum
        self._seen, self._improvements = set(), []
        self._indices = [{value: i for i, value in enumerate(values)} for values in question.scales.values()]
        self._prices = np.array([question.limits.get("cost", {}).get(name, 1) for name in question.scales])

    def rows(self, rows):
        question, rows = self.question, np.asarray(rows, np.int64)
        outcomes, steps = question.evaluate(rows), np.abs(rows - question.start)
        costs = (steps.clip(max=1) if question.about.get("unordered") else steps) @ self._prices
        for row, outcome, cost in zip(rows, outcomes, costs.tolist(), strict=True):
            if len(self._seen) >= self._most:
                raise _Done
            self._seen.add(row.tobytes())
            if outcome in question.accept and (not self._improvements or cost < self._improvements[-1][1]):
                self._improvements.append((len(self._seen), cost))
                if self._stop and cost <= question.optimum:
                    raise _Done
        return outcomes

    def __call__(self, alternatives):
        return self.rows(
            [[index[v] for index, v in zip(self._indices, row.values(), strict=True)] for row in alternatives]
        )

    def run(self, method):
        with contextlib.suppress(_Done):
            method()
        return Trace(self._improvements, len(self._seen), self.question.optimum)


def ours(question, seed, budget, **options):
    """``tiltpoint.search``, told neither the order of the outcomes nor whether the way is up or down."""
    meter, scales = Meter(question, budget), question.scales
    if question.about.get("unordered"):
        scales = {name: set(values) for name, values in scales.items()}
    options |= {"budget": budget, "seed": seed, **question.limits}
    return meter.run(lambda: tiltpoint.search(meter, scales, question.alternative(), question.accept, **options))


def random_search(question, seed, budget):
    """Each call changes a random number of random inputs to random values."""
    meter, rng = Meter(question, budget), np.random.default_rng(seed)
    sizes = [len(values) for values in question.scales.values()]
    moved = rng.random((3 * budget, len(sizes))) < rng.random((3 * budget, 1))
    return meter.run(lambda: meter.rows(np.where(moved, rng.integers(sizes, size=moved.shape), question.start)))


def dice(question, seed, method):
    """DiCE with its defaults, asked for 5 counterfactuals, on inputs that are whole numbers of steps.

    Its training table is 300 random alternatives, whose labels are free. It is credited with the cheapest
    accepted alternative that it ever evaluated, whether or not it returned it.
    """
    import dice_ml
    import pandas as pd

    meter, rng = Meter(question, DICE_CALLS, stop_at_optimum=False), np.random.default_rng(seed)
    sizes = np.array([len(values) for values in question.scales.values()])
    names = [f"x{number}" for number in range(len(sizes))]
    rows = np.vstack([rng.integers(sizes, size=(298, len(sizes))), 0 * sizes, sizes - 1])
    table = pd.DataFrame(rows, columns=names).assign(y=[int(o in question.accept) for o in question.evaluate(rows)])

    class Classifier:
        classes_ = np.array([0, 1])

        def predict(self, frame):
            outcomes = meter.rows(np.asarray(frame, float).round().clip(0, sizes - 1))
            return np.array([outcome in question.accept for outcome in outcomes], int)

        def predict_proba(self, frame):
            return np.eye(2)[self.predict(frame)]

    def explain():
        random.seed(seed)
        np.random.seed(seed)
        data = dice_ml.Data(dataframe=table, continuous_features=names, outcome_name="y")
        explainer = dice_ml.Dice(data, dice_ml.Model(model=Classifier(), backend="sklearn"), method=method)
        with contextlib.suppress(dice_ml.explainer_interfaces.explainer_base.UserConfigValidationException):
            explainer.generate_counterfactuals(pd.DataFrame([question.start], columns=names), 5, desired_class=1)

    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):  # noqa: SIM117
        with contextlib.redirect_stderr(io.StringIO()):
            return meter.run(explain)
