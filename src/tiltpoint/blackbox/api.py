"""Searching a black box for the cheapest change to one alternative, or to each row of a frame."""

from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import fields
from typing import Any, TypeVar, Unpack

from tiltpoint.base.errors import InputError
from tiltpoint.base.progress import Progress
from tiltpoint.base.settings import setting
from tiltpoint.base.text import FilePath
from tiltpoint.blackbox.boxes.frame import OneHot
from tiltpoint.blackbox.boxes.model import model_question, model_tasks
from tiltpoint.blackbox.boxes.python import python_tasks
from tiltpoint.blackbox.inputs import ScaleSource, is_missing
from tiltpoint.blackbox.search import Search
from tiltpoint.blackbox.settings import SearchSettings
from tiltpoint.blackbox.task import Box, Rule, Task
from tiltpoint.blackbox.wanted import Accept, BoxOutcome, one_target
from tiltpoint.blackbox.wording import found_columns
from tiltpoint.model.alternatives import Alternatives
from tiltpoint.model.given import read_alternative
from tiltpoint.model.mapping import MappingSource, load_mapping
from tiltpoint.model.model import Model
from tiltpoint.model.reader import Reader
from tiltpoint.plans.advice import Advice
from tiltpoint.plans.keywords import ScenarioSource, read_scenario
from tiltpoint.plans.wording.phrases import Wording
from tiltpoint.problem.scenario import Scenario, ScenarioKeys
from tiltpoint.tables.frames import column_names, is_frame, take_rows, with_columns
from tiltpoint.tables.table import Column

_Frame = TypeVar("_Frame")
_OF_BOXES = "outcomes", "probability", "steps", "one_hot"


class SearchKeywords(ScenarioKeys, total=False):
    """The keywords of ``search`` and ``search_all``, beside the keys of a scenario."""

    at_least: float | None
    at_most: float | None
    probability: float | None
    outcomes: Collection[BoxOutcome] | None
    steps: Mapping[Any, float] | None
    one_hot: OneHot | None
    valid: Rule | None
    budget: int | None
    seed: int
    method: str
    trees: int
    plans: int | None
    batch: int | None
    workers: int | None
    executor: Executor | None
    time_limit: float | None
    log: FilePath | None
    progress: Progress | None
    scenario: ScenarioSource
    mapping: MappingSource


def search(
    predict: Any,
    scales: Mapping[Any, ScaleSource] | Any = None,
    start: Mapping[Any, Any] | Any = None,
    accept: Accept | None = None,
    **options: Unpack[SearchKeywords],
) -> Advice:
    """The cheapest changes to ``start`` that ``predict`` accepts, of those found within ``budget`` calls.

    **The box.** ``predict`` maps a list of alternatives (dicts) to one outcome for each. It may also be a fitted
    estimator with scikit-learn's methods, or a ``Model``, which brings its own scales and may take ``to`` in place of
    ``accept``. Entries of ``start`` that have no scale go to the box unchanged.

    **What is wanted.** ``accept`` is the wanted outcomes, or a test of one. ``at_least`` and ``at_most`` give a range
    of numbers instead. A classifier takes a list of classes, whose chances together must reach ``probability`` if
    that is given. ``outcomes`` lists all that make sense, so that any other stops the search.

    **Scales.** ``scales`` gives each input's values: a list in order, a set if they have none, a ``Scale``, or a range
    as ``(low, high)``. A range holds whole numbers if its ends and the start are integers, and a quarter of its width
    counts as a step. A frame gives its categories, and each column of numbers as a range whose step is the column's
    standard deviation. ``steps`` instead cuts a column into steps that pass through the start. ``one_hot`` names each
    group of 0/1 columns that is one input. By default the groups are found, and ``{}`` says that there are none.

    **Gaps.** With a frame, an empty cell of ``start`` goes to the box as it is and never changes. With listed scales
    it is unknown, as is a set of possible values with either. A plan must then work in every case, as in ``reach``.

    **Limits.** Costs, limits and actions are those of a ``scenario``, or its keys. ``valid`` is a test of a whole
    alternative, for rules across inputs.

    **Effort.** ``budget`` is 300 by default. ``method`` is "guided", or "bayes" for that of Gjoreski, Kuzmanovski and
    Bohanec (2020), with a forest of ``trees`` and a budget of 5,000. The same ``seed`` and answers give the same
    calls. The ``plans`` cheapest are listed; by default, all that tie with the cheapest found.

    **Running.** Each ``batch`` of alternatives is split among ``workers`` threads, or calls of ``executor``. None is
    started after ``time_limit`` seconds. ``progress`` gets the calls made and the budget. Answers are appended to
    ``log``, from which the same search resumes. If the box fails, ``BoxError.advice`` holds what was found.

    **Promises.** The box accepted every plan. It never sees an alternative twice, nor one that the limits forbid, with
    two exceptions that are not counted as calls: it is asked again about plans from a log, and an estimator first
    judges up to 2,000 rows of the frame. "optimal" and "impossible" mean that everything cheaper was tried. Where
    numbers were cut to a grid, that holds for the grid only, and ``reason`` says so.
    """
    if is_frame(start) and len(start) == 1:
        (start,) = _rows(start)
    if is_frame(start) or not hasattr(start, "items"):
        raise InputError(
            "The start is one alternative: a dict of inputs and values, or one row of a frame. "
            "For a frame of several rows, use search_all."
        )
    _, _, (advice,) = _search(predict, scales, dict(start.items()), accept, dict(options))
    return advice


def search_all(
    predict: Any,
    scales: Mapping[Any, ScaleSource] | Any = None,
    starts: _Frame | None = None,
    accept: Accept | None = None,
    *,
    applied: bool = False,
    language: str = "en",
    **options: Unpack[SearchKeywords],
) -> _Frame:
    """``search`` for each row of the polars or pandas frame ``starts``, added to it as columns in ``language``.

    They are those of ``reach_all``, and ``calls``. With ``applied``, each input that some plan changes also comes as
    it is after the plan, under its own name, and the original becomes "NAME (input)".

    The rows go to the box together, share its answers, and teach one learner. So each needs fewer calls: by
    default it stops, within 300, once little more can be saved. With a ``budget`` or several ``plans``, each row goes
    on until its budget is spent or its answer is proven. ``time_limit`` is for the whole table. If the box fails,
    ``BoxError.answers`` holds each row's ``Advice``.
    """
    column_names(starts)
    words = Wording(language)
    frame, scenario, answers = _search(predict, scales, starts, accept, dict(options))
    words.currency, most = scenario.currency, options.get("plans") or 1
    rows, columns = found_columns(words, answers, most, actions=bool(scenario.action))
    frame = take_rows(frame, rows) if most > 1 else frame
    return with_columns(frame, [*(_applied(frame, answers, most) if applied else ()), *columns])  # type: ignore[no-any-return]


def _search(
    predict: Any, scales: Any, starts: Any, accept: Accept | None, options: dict[str, Any]
) -> tuple[Any, Scenario, list[Advice]]:
    """``starts`` is a frame, or one alternative. A model's frame comes back without any row of totals."""
    own = {key: options.pop(key, None) for key in SearchKeywords.__annotations__.keys() - ScenarioKeys.__annotations__}
    names = [field.name for field in fields(SearchSettings)]
    settings = SearchSettings(**{name: own[name] for name in names if own.get(name) is not None})
    scenario, accept = read_scenario(own["scenario"], options), one_target(accept, own["at_least"], own["at_most"])
    if own["valid"] is not None and not callable(own["valid"]):
        raise InputError(f"{setting('valid')} takes a function that says whether an alternative is allowed.")
    box: Box
    tasks: Sequence[Task]
    if not isinstance(predict, Model):
        if own["mapping"] is not None:
            raise InputError("A mapping translates a start into a model's inputs. Leave it out for any other box.")
        if not (rows := _rows(starts) if is_frame(starts) else [starts]):
            return starts, scenario, []
        given = {key: own[key] for key in _OF_BOXES}
        box, tasks = python_tasks(predict, scales, rows, scenario, accept=accept, valid=own["valid"], **given)
    elif scales is None and all(own[key] is None for key in _OF_BOXES):
        question = model_question(predict, scenario, accept)
        if is_frame(starts):
            reader = Reader(predict, question.inputs, load_mapping(own["mapping"], predict))
            starts, alternatives = reader.read_frame_rows(starts)
        else:
            named = {str(name): value for name, value in starts.items()}
            alternatives = Alternatives.of(predict, [read_alternative(predict, named, question.inputs, own["mapping"])])
        box, tasks = model_tasks(question, alternatives, accept, own["valid"])
    else:
        raise InputError("A model brings its own scales and outcomes. Give it just a start and a target.")
    return starts, scenario, Search(box, tasks, settings).finish(executor=own["executor"], progress=own["progress"])


def _rows(frame: Any) -> list[dict[Any, Any]]:
    if len(set(names := column_names(frame))) < len(names):
        raise InputError("Two columns of the frame have the same name. Rename one.")
    columns = (frame[name].to_list() for name in frame.columns)
    return [dict(zip(frame.columns, row, strict=True)) for row in zip(*columns, strict=True)]


def _applied(frame: Any, answers: Sequence[Advice], most: int) -> list[Column]:
    """The columns that some plan changes. The ``frame`` has a row for each plan."""
    plans = [plan for advice in answers for plan in advice.plans[:most] or [None]]
    before = _rows(frame)
    after = [row if plan is None else plan.apply(row) for row, plan in zip(before, plans, strict=True)]

    def cell(value: Any) -> Any:
        return None if is_missing(value) else ";".join(map(str, value)) if isinstance(value, tuple) else value

    changed = (
        name for name in frame.columns if any(a[name] is not b[name] for a, b in zip(after, before, strict=True))
    )
    return [Column.of(str(name), [cell(row[name]) for row in after]) for name in changed]
