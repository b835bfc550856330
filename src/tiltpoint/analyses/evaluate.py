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

    A certain value is its name. An uncertain one is a tuple of the possible names under "set", and a dict of weights
    under "prob", "fuzzy" and "fuzzynorm". What depends on an unfinished part of the model is ``None``. A linked
    attribute has one value, unless ``like_dexi`` asks for DEXiLibrary's independent copies. ``mapping`` translates the
    alternative's own keys, words and numbers.

    | ``method`` | An uncertain result is | An unknown input is | An interval rule gives |
    | --- | --- | --- | --- |
    | "set" | the values that can occur | any value | any of its values |
    | "prob" | their probabilities, with inputs independent | each value equally likely | each value an equal share |
    | "fuzzy" | memberships, by maximum and minimum | membership 1 for every value | each value in full |
    | "fuzzynorm" | the same, with inputs and results scaled to peak at 1 | as for "fuzzy" | as for "fuzzy" |

    With every input known and no interval rule in play, all methods give the same single values. Where links are too
    dense for an exact result, ``InputError`` says so.

    The tests compare ``like_dexi`` with DEXiLibrary 1.02, the engine of DEXiWin, on 56 models under all four methods.
    It is quicker on a very large table with many gaps, and follows that engine in these points too:

    - Under "prob", each value of an interval rule gets the rule's whole probability, and the result is then normalised.
      A number that falls in an interval with several values gives each of them weight 1.
    - Under "fuzzy", a result with one possible value becomes certain.
    - Under "fuzzynorm", every aggregate is rescaled before its parent reads it.

    Examples:
        >>> cold = dict(model.alternatives)["Cold Harbour"]
        >>> tiltpoint.evaluate(model, cold | {"Debt": {"low": 0.25, "high": 0.75}}, method="prob")["Resilience"]
        {'fragile': 0.75, 'fair': 0.25}

        DEXi's way pairs the yield of an irrigated farm with the running costs of a dry one:

        >>> tiltpoint.evaluate(model, cold | {"Irrigation": None})["Profit"]
        'low'
        >>> tiltpoint.evaluate(model, cold | {"Irrigation": None}, like_dexi=True)["Profit"]
        ('low', 'medium')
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

    Uncertain values are text such as "low;high" or "low/0.25;high/0.75". Under a method with weights, each value of the
    top aggregate also gets a column of numbers. ``mapping`` translates the frame's own columns and words.

    Each input that takes numbers gains a column such as "Debt (class)".
    """
    from tiltpoint.analyses.evaluation_wording import result_columns
    from tiltpoint.model.mapping import load_mapping
    from tiltpoint.model.reader import Reader
    from tiltpoint.tables.frames import with_columns

    require_model(model)
    evaluator = evaluator_of_all(model, goal, method, like_dexi)
    frame, alternatives = Reader(model, evaluator.needed, load_mapping(mapping, model)).read_frame_rows(frame)
    return with_columns(frame, result_columns(evaluator, alternatives, evaluator.many(alternatives, progress)))
