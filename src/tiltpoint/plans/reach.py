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

    Gives the ``plans`` cheapest, up to 1,000. With ``varied`` it gives the cheapest and then others that differ from it
    in substance: each leaves out something from every earlier one, and is the cheapest such plan when what they use
    costs double, savings aside. The costs shown are the true ones.

    Each plan works whatever unknown inputs and interval rules turn out to be, and has no change to spare: it no longer
    works, at no extra cost, with some of its changes dropped or shortened. In a "best found" plan, that is known only
    of single changes. Plans come cheapest first, then fewest changes first, in the same order on every run.

    The ``options`` are the ``Keywords`` that all questions about plans share: ``goal``, ``to``, ``fix``, ``cost``,
    ``scenario`` and so on.

    Examples:
        >>> advice = tiltpoint.reach(model, farm, to="good", fix=["Soil type", "Climate"], cost={"Manure": 0.5})
        >>> print(advice.status, advice.outcome, advice.plans[0].cost)
        optimal weak 3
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
    """The least change that is sure to lose the present outcome. On an unordered goal, any other value is a loss.

    From the scenario it takes only the costs, and what cannot change at all: ``fix``, a row's own locks, and an input
    whose whole cost is ``inf``. A slip is not a choice, so a direction or a move that plans may not take still counts.
    It is priced at the ``default_cost`` or, if that is ``inf``, at 1 a step, and costs then have no currency.
    """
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
    """``reach`` for each row of a polars or pandas frame, as columns and with each row's ``Advice`` on demand.

    Examples:
        >>> answers = tiltpoint.advise_all(model, farms)
        >>> print(answers, answers.cost[:4], answers[3].cause)
        <Answers: 11 optimal, 1 already best> [2. 1. 4. 0.] already best
    """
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

    They are ``status``, ``cost``, ``changes``, ``outcome before``, ``outcome after`` and ``note``, with ``currency``
    and ``actions`` if the scenario has them. With several ``plans``, each has a row of its own, numbered in the column
    ``plan``.

    Rows share their work, so this is far quicker than calling ``reach`` in a loop.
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

    A lever is a single change or action that takes an alternative to the target on its own, within its limits. Each
    alternative goes towards the lever's value only as far as it must, and is charged for that. A value is listed only
    if some alternative must go all the way.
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
