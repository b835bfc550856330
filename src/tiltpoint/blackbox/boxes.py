"""Estimators and models as boxes. A box maps a list of alternatives to their outcomes."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tiltpoint.base.errors import InputError, require_extra
from tiltpoint.engine.evaluate.lookup import lookup
from tiltpoint.model.attribute import Node
from tiltpoint.model.model import Model

Batch = list[dict[str, Any]]
Box = Callable[[Batch], Any]


class OutOfTimeError(Exception):
    """The search's time limit ended a call."""


class EstimatorBox:
    """Anything with a ``predict`` method that takes a pandas frame, such as a scikit-learn pipeline.

    ``categories`` gives the types of the columns that were categorical when it was fitted.
    """

    def __init__(self, estimator: Any, names: Sequence[str], categories: Mapping[str, Any]) -> None:
        require_extra("learn", "Searching an estimator", "pandas")
        self._estimator, self._categories = estimator, dict(categories)
        # scikit-learn warns when an estimator that was fitted to an array gets a frame.
        self._unnamed = hasattr(estimator, "n_features_in_") and not hasattr(estimator, "feature_names_in_")
        self._names = list(getattr(estimator, "feature_names_in_", names))

    def __call__(self, alternatives: Batch) -> Any:
        import pandas as pd

        frame = pd.DataFrame({name: [row[name] for row in alternatives] for name in self._names})
        frame = frame.astype({name: kind for name, kind in self._categories.items() if name in frame})
        return self._estimator.predict(frame.to_numpy() if self._unnamed else frame)


class ModelBox:
    """A DEX model, of which only the goal's value is seen."""

    def __init__(self, model: Model, goal: Node) -> None:
        self._lookup, self._goal, self._inputs = lookup(model, goal), goal, model.inputs
        if not self._lookup.crisp:
            raise InputError(
                f'Some rules under "{goal.name}" have several results, and a box must give one. '
                'Use "reach", which allows for them.'
            )
        needed = model.inputs_of(goal)
        self._indices = [{v: i for i, v in enumerate(n.scale.values)} if n in needed else None for n in model.inputs]
        for node in (*needed, goal):
            if len(set(node.scale.values)) < len(node.scale):
                raise InputError(f'Two values of "{node.name}" have the same name. Rename one in DEXi.')

    def __call__(self, alternatives: Batch) -> list[str]:
        outcomes = []
        for row in alternatives:
            values = [index[row[n.name]] if index else 0 for n, index in zip(self._inputs, self._indices, strict=True)]
            outcomes.append(self._goal.scale.values[self._lookup.one(values)[self._goal.index]])
        return outcomes
