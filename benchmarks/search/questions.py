"""The questions that searches are measured on, each with its true optimum.

The default method was tuned with the seeds 7 and 100 to 111: on the paper's models, MASC, the wines and synthetic data.
Its figures come from the ``FRESH`` seeds, on which nothing may be tuned.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

import tiltpoint
from benchmarks.models import VALUES, paper_models
from tiltpoint.engine.evaluate.lookup import lookup

SEED, FRESH = 1, (3001, 3002, 3003, 3004, 3005)
OUT = Path(__file__).parents[1] / "out" / "search"
SHARED = Path(os.environ.get("TILTPOINT_SHARED", Path(__file__).parents[3] / "shared"))


@dataclass(frozen=True)
class Question:
    """Alternatives are rows of value indices, and a step costs 1 unless ``limits`` say otherwise."""

    scales: dict
    start: np.ndarray
    evaluate: Callable
    """From rows to their outcomes."""
    accept: frozenset
    optimum: float
    solve: Callable | None = None
    """``reach``, given further keys of a scenario."""
    limits: dict = field(default_factory=dict)
    about: dict = field(default_factory=dict)

    def alternative(self):
        return {name: values[index] for (name, values), index in zip(self.scales.items(), self.start, strict=True)}


def _evaluator(model):
    goal = model.goal()
    names, look = np.array(goal.scale.values, object), lookup(model, goal)
    return lambda rows: names[look.many(np.ascontiguousarray(np.asarray(rows, np.uint8).T), [goal])[0]].tolist()


def _random_start(model, rng, outcomes):
    while True:
        start = rng.integers([len(node.scale) for node in model.inputs])
        if _evaluator(model)([start])[0] in outcomes:
            return start


def _ask(model, start, accept, about=(), **target):
    scales = {node.name: list(node.scale.values) for node in model.inputs}
    question = Question(scales, start, _evaluator(model), frozenset(accept), 0, about=dict(about))
    solve = partial(tiltpoint.reach, model, question.alternative(), **target)
    return replace(question, solve=solve, optimum=solve().plans[0].cost)


def paper(seed=SEED):
    """The paper's 756: for each model, three starts of each outcome, each asked for both others."""
    rng, questions = np.random.default_rng(seed), []
    for depth, weights, _, model in paper_models(seed):
        for today in np.repeat(range(3), 3):
            start = _random_start(model, rng, [VALUES[today]])
            for wanted in sorted({0, 1, 2} - {today}):
                down = bool(wanted < today)
                accept = VALUES[: wanted + 1] if down else VALUES[wanted:]
                about = {"depth": depth, "weights": weights, "downward": down}
                questions.append(_ask(model, start, accept, about, to=VALUES[wanted], or_worse=down))
    return questions


def paper_sample(questions, each, seed=SEED):
    """So many of each model's 18 questions, at random. A larger sample begins with the smaller ones."""
    rng = np.random.default_rng(seed)
    numbers = rng.permuted(np.arange(len(questions)).reshape(-1, 18), axis=1)
    return [questions[number] for number in numbers[:, :each].T.flat]


def real(name, count, seed=SEED):
    """Uniformly random starts on a published model, to its best outcome."""
    model, rng = tiltpoint.load(SHARED / "dex" / "models" / f"{name}.dxi"), np.random.default_rng(seed)
    *others, best = model.goal().scale.values
    return [_ask(model, _random_start(model, rng, others), [best], to="best") for _ in range(count)]


def wine(count, seed=SEED):
    """Scikit-learn's wines, from one cultivar to another."""
    from sklearn.datasets import load_wine

    return _classified(load_wine(), count, seed)


def tumours(count, seed=SEED):
    """The ten means of scikit-learn's breast cancer data, from one diagnosis to the other."""
    from sklearn.datasets import load_breast_cancer

    data = load_breast_cancer()
    data.update(data=data.data[:, :10], feature_names=data.feature_names[:10].tolist())
    return _classified(data, count, seed)


def _classified(data, count, seed):
    """Rows of ``data``, each of which wants another label from a support vector classifier.

    A step is 1.5 standard deviations. The optimum comes from trying every alternative, in rings of growing cost.
    """
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    rng = np.random.default_rng(seed)
    classifier, step = make_pipeline(StandardScaler(), SVC()).fit(data.data, data.target), 1.5 * data.data.std(axis=0)
    questions = []
    for row in rng.permutation(data.data)[:count]:
        below = ((row - data.data.min(axis=0)) // step).astype(int)
        sizes = below + 1 + ((data.data.max(axis=0) - row) // step).astype(int)

        def evaluate(rows, row=row, below=below):
            return data.target_names[classifier.predict(row + (np.asarray(rows) - below) * step)].tolist()

        wanted = str(rng.choice(sorted(set(data.target_names.tolist()) - set(evaluate([below])))))
        numbers = (row[i] + (np.arange(size) - below[i]) * step[i] for i, size in enumerate(sizes))
        scales = {name: values.tolist() for name, values in zip(data.feature_names, numbers, strict=True)}
        questions.append(Question(scales, below, evaluate, frozenset([wanted]), _rings(evaluate, below, sizes, wanted)))
    return questions


def _rings(evaluate, start, sizes, wanted):
    ring, cost = start[None].astype(np.int8), 0
    steps = np.vstack([np.eye(len(start)), -np.eye(len(start))]).astype(np.int8)
    while wanted not in evaluate(ring):
        cost += 1
        ring = (ring[:, None] + steps).reshape(-1, len(start))
        ring = ring[(ring >= 0).all(axis=1) & (ring < sizes).all(axis=1) & (np.abs(ring - start).sum(axis=1) == cost)]
        ring = ring[np.unique(np.ravel_multi_index(ring.T, sizes), return_index=True)[1]]
    return cost


def _limited(question, **limits):
    plans = question.solve(**limits).plans
    return replace(question, limits=limits, optimum=plans[0].cost if plans else np.inf)


def reversed_scales(question, rng):
    """Half of the scales run from best to worst, so neither corner is of any use."""
    return _rearranged(question, [np.arange(len(v))[:: rng.choice([1, -1])] for v in question.scales.values()])


def shuffled_scales(question, rng):
    """Each scale is in a random order, along which steps are counted, so the box is not monotone."""
    shuffled = _rearranged(question, [rng.permutation(len(values)) for values in question.scales.values()])
    return replace(shuffled, optimum=question.solve(move=_moves(shuffled, abs)).plans[0].cost)


def unordered_scales(question, rng):
    """Any change costs 1, and no order is told."""
    shuffled = shuffled_scales(question, rng)
    optimum = question.solve(move=_moves(shuffled, lambda steps: 1)).plans[0].cost
    return replace(shuffled, optimum=optimum, about={"unordered": True})


def priced(question, rng):
    """Each input's step costs from 1 to 9."""
    return _limited(question, cost={name: int(rng.integers(1, 10)) for name in question.scales})


def restricted(question, rng):
    """A quarter of the inputs are fixed, three changes are the most, and five pairs of values are forbidden."""
    names = rng.permutation(list(question.scales)).tolist()
    today = question.alternative()

    def other_value(name):
        return str(rng.choice([value for value in question.scales[name] if value != today[name]]))

    forbid = [{name: other_value(name) for name in rng.choice(names, 2, replace=False).tolist()} for _ in range(5)]
    return _limited(question, fix=names[: len(names) // 4], max_changes=3, forbid=forbid)


def _rearranged(question, orders):
    scales = {
        name: [values[i] for i in order] for (name, values), order in zip(question.scales.items(), orders, strict=True)
    }
    start = np.array([order.tolist().index(index) for order, index in zip(orders, question.start, strict=True)])

    def evaluate(rows):
        return question.evaluate([[order[index] for order, index in zip(orders, row, strict=True)] for row in rows])

    return replace(question, scales=scales, start=start, evaluate=evaluate)


def _moves(question, price):
    return [
        {"input": name, "from": values[today], "to": value, "cost": price(index - int(today))}
        for (name, values), today in zip(question.scales.items(), question.start, strict=True)
        for index, value in enumerate(values)
        if index != today
    ]
