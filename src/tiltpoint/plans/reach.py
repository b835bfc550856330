"""The cheapest changes to one alternative, or to each row of a frame."""

from collections.abc import Mapping
from typing import Any, TypeVar, Unpack

from tiltpoint.base.progress import Progress
from tiltpoint.model.cells import Value
from tiltpoint.model.given import read_alternative
from tiltpoint.model.mapping import MappingSource, load_mapping
from tiltpoint.model.model import Model
from tiltpoint.model.reader import Reader
from tiltpoint.plans.advice import Advice
from tiltpoint.plans.answers import Answers
from tiltpoint.plans.keywords import Keywords, read_keywords
from tiltpoint.plans.planner import Effort
from tiltpoint.plans.portfolio import Portfolio, Tally
from tiltpoint.plans.priced import labelled
from tiltpoint.plans.solve import solve, solve_one
from tiltpoint.plans.wording.columns import answer_columns
from tiltpoint.plans.wording.phrases import Wording
from tiltpoint.problem.margin import margin_question
from tiltpoint.problem.question import Question
from tiltpoint.tables.frames import take_rows, with_columns

_Frame = TypeVar("_Frame")


def reach(
    model: Model,
    alternative: Mapping[str, Value],
    *,
    plans: int = 1,
    varied: bool = False,
    mapping: MappingSource = None,
    **options: Unpack[Keywords],
) -> Advice:
    """The cheapest changes to ``alternative`` that reach a target: by default, a better value of the model's goal.

    Gives the ``plans`` cheapest or, if ``varied``, the cheapest and others that differ from it in substance.
    Each works whatever unknown inputs and interval rules turn out to be, and has no change to spare.
    """
    return _solve_one(alternative, mapping, *read_keywords(model, options, plans=plans, varied=varied))


def margin(
    model: Model,
    alternative: Mapping[str, Value],
    *,
    plans: int = 1,
    varied: bool = False,
    mapping: MappingSource = None,
    **options: Unpack[Keywords],
) -> Advice:
    """The least change that would lose the present outcome, at the scenario's costs, leaving what it fixes."""
    return _solve_one(alternative, mapping, *read_keywords(model, options, margin_question, plans=plans, varied=varied))


def advise_all(
    model: Model,
    frame: Any,
    *,
    plans: int = 1,
    varied: bool = False,
    mapping: MappingSource = None,
    progress: Progress | None = None,
    **options: Unpack[Keywords],
) -> Answers:
    """``reach`` for each row of a polars or pandas frame, as columns and with each row's ``Advice`` on demand."""
    question, effort = read_keywords(model, options, plans=plans, varied=varied, ties=True)
    return _solve_frame(frame, mapping, progress, question, effort)[1]


def reach_all(
    model: Model,
    frame: _Frame,
    *,
    plans: int = 1,
    varied: bool = False,
    mapping: MappingSource = None,
    language: str = "en",
    progress: Progress | None = None,
    **options: Unpack[Keywords],
) -> _Frame:
    """``reach`` for each row of a polars or pandas frame, added to it as columns in ``language``.

    They are ``status``, ``cost``, ``changes``, ``outcome before``, ``outcome after`` and ``note``. With several
    ``plans``, each has a row of its own, numbered in the column ``plan``.
    """
    frame, answers = _solve_frame(frame, mapping, progress, *read_keywords(model, options, plans=plans, varied=varied))
    rows, columns = answer_columns(answers, Wording.of(answers, language), numbered=plans > 1)
    return with_columns(frame if rows is None else take_rows(frame, rows), columns)


def portfolio(
    model: Model,
    frame: Any,
    *,
    size: str | None = None,
    by: str | None = None,
    mapping: MappingSource = None,
    progress: Progress | None = None,
    **options: Unpack[Keywords],
) -> Portfolio:
    """For a polars or pandas frame: outcomes before and after, how many are blocked, and the levers.

    The column ``size`` multiplies the total cost, and ``by`` parts the rows into ``groups``.
    """
    question, effort = read_keywords(model, options, levers=True)
    if uses := [str(name) for name in (size, by) if name is not None]:
        from tiltpoint.plans.programme.groups import grouped_portfolio
        from tiltpoint.tables.groups import frame_grouping

        frame, rows = Reader(model, question.inputs, load_mapping(mapping, model), uses=uses).read_frame_rows(frame)
        return grouped_portfolio(question, rows, frame_grouping(frame, size, by), effort, progress)
    return Tally(question, [_solve_frame(frame, mapping, progress, question, effort)[1]]).portfolio()


def _solve_one(alternative: Mapping[str, Value], mapping: MappingSource, question: Question, effort: Effort) -> Advice:
    start = read_alternative(question.model, alternative, question.inputs, mapping)
    return labelled(solve_one(question, start, effort), question.scenario.currency)


def _solve_frame(
    frame: _Frame, mapping: MappingSource, progress: Progress | None, question: Question, effort: Effort
) -> tuple[_Frame, Answers]:
    reader = Reader(question.model, question.inputs, load_mapping(mapping, question.model))
    frame, alternatives = reader.read_frame_rows(frame)
    return frame, solve(question, alternatives, effort, progress)
