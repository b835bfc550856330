"""A Python function or a fitted estimator as a box, with its scales given outright or by a frame."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import listing
from tiltpoint.base.settings import setting
from tiltpoint.blackbox.boxes.estimator import EstimatorBox, aim_of, features_of
from tiltpoint.blackbox.boxes.frame import Data, OneHot
from tiltpoint.blackbox.boxes.tasks import box_tasks, listed_axes
from tiltpoint.blackbox.history import BoxCall
from tiltpoint.blackbox.inputs import is_missing, match_start
from tiltpoint.blackbox.task import Box, ColumnMap, Examples, Rule, Task
from tiltpoint.blackbox.wanted import Accept, Answer, BoxOutcome, Wanted
from tiltpoint.problem.scenario import Scenario
from tiltpoint.tables.frames import column_names, is_frame

_ESTIMATORS_BATCH = 16
"""An estimator takes about as long for one row as for hundreds. But bare labels tell too little for large rounds."""


def python_tasks(
    predict: Any,
    scales: Any,
    starts: Sequence[Mapping[Any, Any]],
    asked: Scenario,
    *,
    accept: Accept | None,
    outcomes: Collection[BoxOutcome] | None,
    probability: float | None,
    steps: Mapping[Any, float] | None,
    one_hot: OneHot | None,
    valid: Rule | None,
) -> tuple[Box, list[Task]]:
    fitted = hasattr(predict, "predict")
    if not fitted and not callable(predict):
        raise InputError(f"The box is a {type(predict).__name__}. Give a function, an estimator or a model.")
    wanted, classes, by_chance = aim_of(predict, accept, outcomes, probability)
    given = _named_scales(scales, steps is not None or one_hot is not None)
    keys = [*(scales.columns if is_frame(scales) else scales), *(key for start in starts[:1] for key in start)]
    labels = {str(key): key for key in reversed(keys)}
    features = features_of(predict, labels) if fitted else []
    if is_frame(scales) and features:
        given = {name: column for name, column in given.items() if name in features}
    rows = [match_start({str(key): value for key, value in start.items()}, given) for start in starts]
    if missing := [f'"{name}"' for name in features if not given or any(name not in row for row in rows[:1])]:
        raise InputError(f"The estimator needs {listing(missing)}. Add a value to the start.")
    if fitted and valid is None and len(rows) > 1:
        # Entries that the estimator never sees must not keep rows from sharing its answers.
        rows = [{name: value for name, value in row.items() if name in given or name in features} for row in rows]

    data = Data(given, one_hot) if is_frame(scales) else None
    axes = listed_axes(given, rows, asked) if data is None else data.axes(steps or {}, asked)
    if not axes:
        raise InputError("The frame has no column of text, numbers or flags. Give one that has.")
    rows = rows if data is None else [match_start(data.grouped(row), axes) for row in rows]
    column_map = ColumnMap() if data is None else data.column_map
    column_map = column_map._replace(labels={name: key for name, key in labels.items() if not isinstance(key, str)})
    tasks = box_tasks(axes, rows, wanted, asked, column_map=column_map, valid=valid)

    sample = [] if data is None else data.sample()
    examples = None
    if data is not None:
        grouped = [data.grouped(row) for row in sample]
        cells = np.column_stack([axis.cells([row[name] for row in grouped]) for name, axis in axes.items()])
        examples = Examples(np.pad(cells, ((0, 0), (0, len(asked.action)))))
    if not fitted:
        return Box(predict, examples=examples), tasks

    columns = [labels.get(name, name) for name in features or given]
    if getattr(predict, "n_features_in_", len(columns)) != len(columns):
        raise InputError(
            f"The estimator was fitted to {predict.n_features_in_} columns without names, and there are "
            f"{len(columns)} inputs. Give just those, in their order."
        )
    categories = {labels[n]: c.dtype for n, c in given.items() if data is not None and str(c.dtype) == "category"}
    as_array = hasattr(predict, "n_features_in_") and not features and not categories
    box = EstimatorBox(predict, columns, as_array, categories, classes, by_chance)
    contents = None
    if examples is not None and tasks:
        constants = {name: value for name, value in rows[0].items() if name not in axes}
        own = [{labels.get(name, name): cell for name, cell in (constants | row).items()} for row in sample]
        examples = _answered(box, own, examples, wanted)
        if len(given) == len(columns):
            contents = hashlib.sha256(bytes(call.accepted for call in examples.calls)).hexdigest()[:16]
    measures = wanted.tested or hasattr(predict, "predict_proba") or hasattr(predict, "decision_function")
    return Box(box, predict, contents, examples, _ESTIMATORS_BATCH if measures else 1), tasks


def _named_scales(scales: Any, needs_frame: bool) -> dict[str, Any]:
    """The user's scales, or the frame's columns, under names that are text."""
    if is_frame(scales):
        if len(set(names := column_names(scales))) < len(names) or 0 in scales.shape:
            raise InputError("The frame that gives the scales needs rows, and columns whose names differ.")
        return dict(zip(names, (scales[name] for name in scales.columns), strict=True))
    if needs_frame:
        raise InputError(
            f"{setting('steps')} and {setting('one_hot')} describe a frame. Give one as the scales, or list the values."
        )
    if not isinstance(scales, Mapping) or not scales:
        raise InputError(
            'The scales must be a frame, or give each input its values, as in {"Tillage": ["deep", "none"]}.'
        )
    return {str(name): source for name, source in scales.items()}


def _answered(box: EstimatorBox, rows: list[dict[Any, Any]], examples: Examples, wanted: Wanted) -> Examples:
    """The examples with the estimator's answers. They only guide, so those that it cannot take are done without."""

    def answering(places: list[int]) -> Examples:
        answers = (own if isinstance(own, Answer) else Answer(own) for own in box([rows[place] for place in places]))
        calls = [BoxCall(nowhere, *wanted.judge(answer.outcome), 0, answer.lead) for answer in answers]
        return Examples(examples.cells[places], calls)

    nowhere = np.zeros(0, np.uint8)
    with suppress(Exception):
        return answering(list(range(len(rows))))
    with suppress(Exception):
        return answering([place for place, row in enumerate(rows) if not any(map(is_missing, row.values()))])
    return examples
