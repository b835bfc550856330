"""The cheapest changes to one alternative, or to each row of a frame."""

from collections.abc import Mapping
from typing import TypeVar, Unpack

from tiltpoint.base.progress import Progress
from tiltpoint.model.cells import Value
from tiltpoint.model.mapping import MappingSource, load_mapping
from tiltpoint.model.model import Model
from tiltpoint.model.reader import Reader
from tiltpoint.plans.advice import Advice
from tiltpoint.plans.advise import advise
from tiltpoint.plans.answers import advise_all
from tiltpoint.plans.columns import answer_columns
from tiltpoint.plans.keywords import Asking, inquire, read_asking
from tiltpoint.tables.frames import take_rows, with_columns

_Frame = TypeVar("_Frame")


def reach(
    model: Model, alternative: Mapping[str, Value], *, plans: int = 1, varied: bool = False, **options: Unpack[Asking]
) -> Advice:
    """The cheapest changes to ``alternative`` that reach a target: by default, a better value of the model's goal.

    Gives the ``plans`` cheapest or, if ``varied``, the cheapest and others that differ from it in substance.
    Each works whatever unknown inputs and interval rules turn out to be, and has no change to spare.
    """
    return advise(inquire(model, alternative, options), plans=plans, varied=varied)


def reach_all(
    model: Model,
    frame: _Frame,
    *,
    plans: int = 1,
    varied: bool = False,
    mapping: MappingSource = None,
    progress: Progress | None = None,
    **options: Unpack[Asking],
) -> _Frame:
    """``reach`` for each row of a polars or pandas frame, added to it as columns.

    They are ``status``, ``cost``, ``changes``, ``outcome before``, ``outcome after`` and ``note``. With several
    ``plans``, each has a row of its own, numbered in the column ``plan``.
    """
    question, effort = read_asking(model, options)
    alternatives = Reader(model, question.inputs, load_mapping(mapping, model)).read_frame(frame)
    answers = advise_all(question, alternatives, plans=plans, varied=varied, effort=effort, progress=progress)
    rows, columns = answer_columns(answers, numbered=plans > 1, actions=bool(question.moves.actions))
    return with_columns(frame if rows is None else take_rows(frame, rows), columns)
