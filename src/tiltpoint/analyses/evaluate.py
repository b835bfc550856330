"""Evaluating one alternative, or a frame of them."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, TypeVar

from tiltpoint.base.progress import Progress
from tiltpoint.engine.evaluate.evaluator import Outcome, evaluator_of_all
from tiltpoint.engine.evaluate.methods import Method
from tiltpoint.model.cells import Value
from tiltpoint.model.given import read_values, require_model
from tiltpoint.model.model import Model

if TYPE_CHECKING:
    from tiltpoint.model.mapping import MappingSource

_Frame = TypeVar("_Frame")


def evaluate(
    model: Model,
    alternative: Mapping[str, Value],
    *,
    goal: str | None = None,
    method: Method = "set",
    like_dexi: bool = False,
    mapping: "MappingSource" = None,
) -> dict[str, Outcome]:
    """The value of every attribute, or of ``goal`` and all that it depends on, by name.

    A certain value is its name. An uncertain one is a tuple of the possible names under "set", and a dict of
    weights under "prob", "fuzzy" and "fuzzynorm". What depends on an unfinished part of the model is ``None``.
    A linked attribute has one value, unless ``like_dexi`` asks for DEXiLibrary's independent copies.
    ``mapping`` translates the alternative's own keys, words and numbers.
    """
    require_model(model)
    evaluator = evaluator_of_all(model, goal, method, like_dexi)
    return evaluator.one(read_values(model, alternative, evaluator.needed, mapping))


def evaluate_all(
    model: Model,
    frame: _Frame,
    *,
    goal: str | None = None,
    method: Method = "set",
    like_dexi: bool = False,
    mapping: "MappingSource" = None,
    progress: Progress | None = None,
) -> _Frame:
    """A polars or pandas ``frame`` with a column added for each aggregate. See ``evaluate``.

    Uncertain values are text such as "low;high" or "low/0.25;high/0.75". Under a method with weights, each value
    of the top aggregate also gets a column of numbers. ``mapping`` translates the frame's own columns and words.
    """
    from tiltpoint.analyses.evaluation_wording import result_columns
    from tiltpoint.model.mapping import load_mapping
    from tiltpoint.model.reader import Reader
    from tiltpoint.tables.frames import with_columns

    require_model(model)
    evaluator = evaluator_of_all(model, goal, method, like_dexi)
    frame, alternatives = Reader(model, evaluator.needed, load_mapping(mapping, model)).read_frame_rows(frame)
    return with_columns(frame, result_columns(evaluator, alternatives, evaluator.many(alternatives, progress)))
