"""Wide classifiers of synthetic data, and two greedy methods to search them with.

A plan moves each column by whole steps of a twentieth of its range, and costs the number of steps.
"""

import warnings
from typing import NamedTuple

import numpy as np

WANTED, CLASSES, STEPS = 1, 10, 20


class Forest:
    """A random forest, without the milliseconds that scikit-learn spends on each call."""

    def __init__(self, values, labels, seed):
        from sklearn.ensemble import RandomForestClassifier

        self._trees = [tree.tree_ for tree in RandomForestClassifier(30, random_state=seed).fit(values, labels)]

    def __call__(self, rows):
        rows = np.ascontiguousarray(rows, np.float32)
        return sum(tree.predict(rows) for tree in self._trees) / len(self._trees)


def boosted(values, labels, seed):
    from lightgbm import LGBMClassifier

    fitted = LGBMClassifier(n_estimators=40, num_leaves=8, max_bin=63, random_state=seed, n_jobs=1, verbose=-1)
    booster = fitted.fit(values, labels).booster_
    return lambda rows: booster.predict(rows, num_threads=1)


def network(values, labels, seed):
    from sklearn.neural_network import MLPClassifier

    mean, spread = values.mean(axis=0), values.std(axis=0)
    with warnings.catch_warnings(action="ignore"):
        fitted = MLPClassifier([64], max_iter=100, random_state=seed).fit((values - mean) / spread, labels)
    return lambda rows: fitted.predict_proba((rows - mean) / spread)


KINDS = {"random forest": Forest, "LightGBM": boosted, "neural network": network}


class Wide(NamedTuple):
    values: np.ndarray
    chances: object
    """From rows to each class's probability."""

    @classmethod
    def of(cls, kind, seed, columns=75):
        from sklearn.datasets import make_classification

        shape = {"n_informative": 20, "n_redundant": 10, "n_classes": CLASSES, "n_clusters_per_class": 1}
        values, labels = make_classification(1000, columns, class_sep=3, random_state=seed, **shape)
        return cls(values, KINDS[kind](values, labels, seed))

    @property
    def step(self):
        return np.ptp(self.values, axis=0) / STEPS

    def starts(self, count):
        return self.values[self.chances(self.values).argmax(axis=1) != WANTED][:count]

    def bounds(self, start):
        """The most steps down and up."""
        low, high = self.values.min(axis=0), self.values.max(axis=0)
        return np.ceil((low - start) / self.step - 1e-9), np.floor((high - start) / self.step + 1e-9)


def retreat(wide, start, calls, seed, *, leads=False):
    """Draw points until one has the wanted label. Then move one input at a time back towards the start.

    With ``leads``, it first tries the rows of the data that have that label, nearest first, and finds them for free.
    """
    rng, (least, most) = np.random.default_rng(seed), wide.bounds(start)
    rows = wide.values[wide.chances(wide.values).argmax(axis=1) == WANTED] if leads else wide.values[:0]
    first = sorted(np.rint((rows - start) / wide.step).clip(least, most), key=lambda moves: abs(moves).sum())

    def accepted(moves):
        nonlocal calls
        calls -= 1
        return wide.chances((start + wide.step * moves)[None])[0].argmax() == WANTED

    while not accepted(moves := first.pop(0) if first else rng.integers(least, most + 1)):
        if not calls:
            return np.inf
    for share in (0, 0.5, 0, 0.5, 0.75, 0.9):
        for column in np.argsort(-abs(moves), kind="stable"):
            if moves[column] and calls:
                shorter = moves.copy()
                shorter[column] = int(moves[column] * share)
                moves = shorter if accepted(shorter) else moves
    return float(abs(moves).sum())


def climb(wide, start, calls, bar, jumps, taken, *, trims=True):
    """Try each input at each of the ``jumps``, and make the ``taken`` moves that gain most log-odds for their cost.

    Once past the ``bar``, one that ``trims`` takes back single steps for as long as that holds, the least useful first.
    """
    (least, most), eye = wide.bounds(start), np.eye(len(start))

    def odds(plans):
        nonlocal calls
        calls -= len(plans)
        chances = wide.chances(start + wide.step * plans)[:, WANTED]
        return np.log(chances + 0.02) - np.log(1.02 - chances), chances >= bar

    moves, options = 0 * start, np.vstack([way * jump * eye for jump in jumps for way in (1, -1)])
    (now,), (done,) = odds(moves[None])
    while not done:
        plans = (moves + options).clip(least, most)
        plans = plans[(plans != moves).any(axis=1)]
        if len(plans) >= calls:
            return np.inf
        scores, passed = odds(plans)
        costs = abs(plans).sum(axis=1)
        if passed.any():
            moves = plans[passed][costs[passed].argmin()]
            break
        order = np.argsort(-(scores - now) / (costs - abs(moves).sum()).clip(0.5), kind="stable")
        columns = (plans != moves).argmax(axis=1)
        for column in list(dict.fromkeys(columns[order].tolist()))[:taken]:
            moves[column] = plans[order[columns[order] == column][0], column]
        (now,), (done,) = odds(moves[None])
    while trims and 0 < len(plans := (moves - eye * np.sign(moves))[moves != 0]) <= calls:
        scores, passed = odds(plans)
        if not passed.any():
            break
        moves = plans[scores.argmax()]
    return float(abs(moves).sum())
