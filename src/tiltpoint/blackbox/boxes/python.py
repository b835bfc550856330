"""A Python function or a fitted estimator as a box, with its scales given outright or by a frame."""

from collections.abc import Mapping, Sequence
from typing import Any

from tiltpoint.base.errors import InputError, at, require_extra
from tiltpoint.base.names import NameIndex, choose, listing
from tiltpoint.base.settings import setting
from tiltpoint.blackbox.inputs import ScaleSource, cut, is_number, match_start, plain, read_inputs
from tiltpoint.blackbox.task import Task, box_task
from tiltpoint.blackbox.wanted import Wanted
from tiltpoint.problem.scenario import Scenario
from tiltpoint.tables.frames import column_names, is_frame


def python_task(
    predict: Any, scales: Any, steps: Mapping[str, float] | None, start: dict[str, Any], wanted: Wanted, asked: Scenario
) -> Task:
    features = [str(name) for name in getattr(predict, "feature_names_in_", ())]
    categories = {}
    if is_frame(scales):
        columns = dict(zip(column_names(scales), (scales[name] for name in scales.columns), strict=True))
        columns = {name: column for name, column in columns.items() if name in (features or columns)}
        categories = {name: column.dtype for name, column in columns.items() if str(column.dtype) == "category"}
        scales = _column_scales(columns, steps or {}, match_start(start, columns), asked)
    elif steps is not None:
        raise InputError(
            f"{setting('steps')} cuts the numbers of a frame. Give one as the scales, or list the numbers."
        )
    if not isinstance(scales, Mapping) or not scales:
        raise InputError('The scales must give each input its values, such as {"Tillage": ["deep", "none"]}.')
    start = match_start(start, scales)
    inputs = read_inputs(scales, start)
    if not hasattr(predict, "predict"):
        if not callable(predict):
            raise InputError(f"The box is a {type(predict).__name__}. Give a function, an estimator or a model.")
        return box_task(predict, inputs, start, wanted, asked, None)
    if missing := [f'"{name}"' for name in features if name not in start]:
        raise InputError(f"The estimator needs {listing(missing)}. Add a value to the start.")
    return box_task(EstimatorBox(predict, list(inputs), categories), inputs, start, wanted, asked, predict)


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

    def __call__(self, alternatives: list[dict[str, Any]]) -> Any:
        import pandas as pd

        frame = pd.DataFrame({name: [row[name] for row in alternatives] for name in self._names})
        frame = frame.astype({name: kind for name, kind in self._categories.items() if name in frame})
        return self._estimator.predict(frame.to_numpy() if self._unnamed else frame)


def _column_scales(
    columns: Mapping[str, Any], steps: Mapping[str, float], start: Mapping[str, Any], scenario: Scenario
) -> dict[str, ScaleSource]:
    """A scale for each column: its categories, or its range cut into steps that pass through the start."""
    names = NameIndex(list(columns))
    with at(setting("steps")):
        steps = {choose(name, columns, "input"): step for name, step in steps.items()}
    fixed = {names.names[place] for name in scenario.fix for place in names.matches(name)}
    scales: dict[str, ScaleSource] = {}
    for name, column in columns.items():
        with at(f'Input "{name}"'):
            seen = {cell for cell in map(plain, column.to_list()) if isinstance(cell, str | bool) or is_number(cell)}
            if name in steps:
                if not seen or not all(map(is_number, seen)):
                    raise InputError("It has a step, but its column holds no numbers. Remove the step.")
                scales[name] = cut(min(seen), max(seen), plain(steps[name]), through=start[name])
            elif name in fixed:
                scales[name] = [start[name]]
            elif str(column.dtype) == "category":
                scales[name] = list(column.cat.categories) if column.cat.ordered else set(column.cat.categories)
            elif any(map(is_number, seen)) and not seen <= {0, 1}:
                raise InputError(f"Its column holds numbers. Give it a step with {setting('steps')}, or fix it.")
            else:
                scales[name] = seen
    return scales
