"""A fitted estimator as a box: anything with scikit-learn's ``predict``, such as a pipeline, LightGBM or XGBoost."""

import math
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError, require_extra
from tiltpoint.base.names import listing
from tiltpoint.base.settings import setting
from tiltpoint.blackbox.inputs import is_missing, is_number, plain
from tiltpoint.blackbox.wanted import Accept, Answer, Between, BoxOutcome, Wanted, listed, outcome_text

_FLOOR = 0.02
"""Added to a probability before its logarithm is taken, as forests often give exactly 0."""
_CHANCES = [1e-9, *(percent / 100 for percent in range(1, 100)), 1 - 1e-9]
"""A test that tells some of these from others is about probabilities, and not about labels."""


def features_of(estimator: Any, names: Collection[str]) -> list[str]:
    """Which of ``names`` it was fitted to, in its order; none if it was fitted to an array.

    LightGBM writes ``_`` for a space, and calls an array's columns Column_0 and so on.
    """
    fitted = [str(name) for name in getattr(estimator, "feature_names_in_", ())]
    spelled = {name.replace(" ", "_"): name for name in names} | {name: name for name in names}
    if fitted == [f"Column_{place}" for place in range(len(fitted))] and not set(fitted) <= set(names):
        return []
    return [spelled.get(name, name) for name in fitted]


@dataclass(frozen=True)
class EstimatorBox:
    """Gives the estimator a pandas frame of the ``columns``, in which the ``categories`` have their types."""

    estimator: Any
    columns: Sequence[Hashable]
    as_array: bool
    """scikit-learn warns when an estimator that was fitted to an array gets a frame."""
    categories: Mapping[Hashable, Any] = field(default_factory=dict)
    wanted: NDArray[np.bool_] | None = None
    """For a classifier: which of its classes are."""
    by_chance: int = 0
    """1 or -1 if the outcome is the probability of those classes, and a high or a low one is wanted."""

    def __post_init__(self) -> None:
        require_extra("learn", "Searching an estimator", "pandas")

    def __call__(self, alternatives: list[dict[Any, Any]]) -> Any:
        import pandas as pd

        cells = {name: [row[name] for row in alternatives] for name in self.columns}
        for name, column in cells.items():
            if name in self.categories:
                cells[name] = pd.Categorical(column, dtype=self.categories[name])  # type: ignore[assignment]
            elif (array := np.array(column)).dtype.kind in "biuf":
                cells[name] = array  # type: ignore[assignment]
            else:
                cells[name] = [math.nan if is_missing(cell) else cell for cell in column]
        rows: Any = pd.DataFrame(cells)
        rows = rows.to_numpy() if self.as_array else rows
        if self.wanted is None:
            outcomes = np.asarray(self.estimator.predict(rows))
            return outcomes[:, 0] if outcomes.shape[1:] == (1,) else outcomes
        if self.by_chance:
            chances = np.asarray(self.estimator.predict_proba(rows), float)[:, self.wanted].sum(axis=1)
            return list(map(Answer, chances.tolist(), (self.by_chance * _odds(chances, 1 - chances)).tolist()))
        # The likeliest class need not be the label: a threshold may have been tuned.
        labels = np.asarray(self.estimator.predict(rows)).ravel().tolist()
        return list(map(Answer, labels, self._leads(rows, self.wanted).tolist()))

    def _leads(self, rows: Any, wanted: NDArray[np.bool_]) -> NDArray[np.float64]:
        if hasattr(self.estimator, "predict_proba"):
            chances = np.asarray(self.estimator.predict_proba(rows), float)
            return _odds(chances[:, wanted].max(axis=1), chances[:, ~wanted].max(axis=1, initial=0))
        if hasattr(self.estimator, "decision_function") and not wanted.all():
            scores = np.asarray(self.estimator.decision_function(rows), float)
            scores = np.column_stack([0 * scores, scores]) if scores.ndim == 1 else scores
            if scores.shape[1] == len(wanted):
                return np.asarray(scores[:, wanted].max(axis=1) - scores[:, ~wanted].max(axis=1))
        return np.full(len(rows), math.nan)


def _odds(chances: Any, against: Any) -> NDArray[np.float64]:
    return np.asarray(np.log(chances + _FLOOR) - np.log(against + _FLOOR))


class Aim(NamedTuple):
    """What is wanted of an estimator, with the fields of ``EstimatorBox`` that follow from it."""

    wanted: Wanted
    classes: NDArray[np.bool_] | None = None
    by_chance: int = 0


def aim_of(estimator: Any, accept: Accept | None, outcomes: Collection[BoxOutcome] | None, probability: Any) -> Aim:
    labels, likely = getattr(estimator, "classes_", None), hasattr(estimator, "predict_proba")
    if probability is not None and (labels is None or not likely):
        raise InputError(
            f"{setting('probability')} needs a fitted classifier that has predict_proba. "
            f"If the box answers with a number, ask for that with {setting('at_least')}."
        )
    if labels is None or accept is None:
        return Aim(Wanted(_as_range(accept) if _is_regressor(estimator) else accept, outcomes))
    classes = list(map(plain, labels))
    if not all(isinstance(label, str | int | float) for label in classes):
        raise InputError("This classifier has several outputs. Search a function that gives the one in question.")
    way_out = (
        f"List the wanted ones with {setting('accept')}, out of {listing(map(outcome_text, classes))}, "
        f"and say how likely they must be with {setting('probability')}."
    )
    if callable(accept) and (len(set(passes := _passes(accept, _CHANCES))) > 1 or isinstance(accept, Between)):
        # Only with the classes 0 and 1 is it plain whose probability is meant.
        if classes != [0, 1] or not likely or probability is not None or passes[0] == passes[-1]:
            raise InputError(f"A classifier's classes are labels, so a test of numbers does not apply. {way_out}")
        return Aim(Wanted(accept, None, classes[1:]), np.array([False, True]), 1 if passes[-1] else -1)
    if not callable(accept) and (strays := [name for name in listed(accept, "accept") if name not in classes]):
        raise InputError(f"{outcome_text(strays[0])} is not one of the classifier's classes. {way_out}")
    wanted = np.array(_passes(accept if callable(accept) else listed(accept, "accept").__contains__, classes))
    if not wanted.any():
        raise InputError(f"The test accepts none of the classifier's classes. {way_out}")
    if probability is None:
        return Aim(Wanted(accept, outcomes), wanted)
    if not is_number(bar := plain(probability)) or not 0 < bar <= 1:
        raise InputError(f"{setting('probability')} takes a number above 0 and at most 1, not {probability!r}.")
    return Aim(Wanted(Between(bar), None, list(compress(classes, wanted))), wanted, 1)


def _passes(test: Callable[[Any], object], values: Iterable[BoxOutcome]) -> list[bool]:
    """A test of names may raise an error on a number, and the other way round."""

    def passes(value: BoxOutcome) -> bool:
        with suppress(Exception):
            return bool(test(value))
        return False

    return list(map(passes, values))


def _is_regressor(estimator: Any) -> bool:
    """Tags came with scikit-learn 1.6. Before it, LightGBM has the method, but refuses a call."""
    if (kind := getattr(estimator, "_estimator_type", None)) is None and hasattr(estimator, "__sklearn_tags__"):
        kind = estimator.__sklearn_tags__().estimator_type
    return bool(kind == "regressor")


def _as_range(accept: Accept | None) -> Accept | None:
    """A regressor would never hit a listed number exactly."""
    if accept is None or callable(accept):
        return accept
    ends: list[Any] = listed(accept, "accept")
    if isinstance(accept, tuple | list) and len(ends) == 2 and str not in map(type, ends) and ends[0] < ends[1]:
        return Between(*ends)
    raise InputError(f"A regressor needs a range. Give it with {setting('at_least')} or {setting('at_most')}.")
