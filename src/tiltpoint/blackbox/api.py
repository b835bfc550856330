"""Searching a black box for the cheapest change."""

from collections.abc import Collection, Mapping
from concurrent.futures import Executor
from typing import Any, Unpack

from tiltpoint.base.errors import InputError
from tiltpoint.base.progress import Progress
from tiltpoint.base.text import FilePath
from tiltpoint.blackbox.boxes.model import model_task, needed_inputs
from tiltpoint.blackbox.boxes.python import python_task
from tiltpoint.blackbox.inputs import ScaleSource
from tiltpoint.blackbox.methods.bayes import TREES
from tiltpoint.blackbox.search import Search
from tiltpoint.blackbox.settings import SearchSettings
from tiltpoint.blackbox.task import Box
from tiltpoint.blackbox.wanted import Accept, BoxOutcome, Wanted
from tiltpoint.model.given import read_alternative
from tiltpoint.model.mapping import MappingSource
from tiltpoint.model.model import Model
from tiltpoint.plans.advice import Advice
from tiltpoint.plans.keywords import ScenarioSource, read_scenario
from tiltpoint.problem.scenario import ScenarioKeys
from tiltpoint.tables.frames import column_names, is_frame


def search(
    predict: Box | Model | Any,
    scales: Mapping[str, ScaleSource] | Any = None,
    start: Mapping[str, Any] | Any = None,
    accept: Accept | None = None,
    *,
    outcomes: Collection[BoxOutcome] | None = None,
    steps: Mapping[str, float] | None = None,
    budget: int | None = None,
    seed: int = 0,
    method: str = "guided",
    trees: int = TREES,
    plans: int | None = None,
    batch: int | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    time_limit: float | None = None,
    log: FilePath | None = None,
    progress: Progress | None = None,
    scenario: ScenarioSource = None,
    mapping: MappingSource = None,
    **keys: Unpack[ScenarioKeys],
) -> Advice:
    """The cheapest changes to ``start`` that ``predict`` accepts, of those found within ``budget`` alternatives.

    ``predict`` maps a list of alternatives (dicts) to one outcome for each. It may also be a fitted scikit-learn
    estimator, or a ``Model``, which brings its own scales and takes ``to`` in place of ``accept``.

    ``scales`` gives each input's values: a list in order, a set if they have none, or a ``Scale``. A frame gives
    its categories, and its numbers cut into ``steps``. ``accept`` is the wanted outcomes, or a test of one.
    ``outcomes`` lists all that make sense. Costs and limits are those of a scenario, as for ``reach``.

    ``method`` is "guided", or "bayes" for that of Gjoreski, Kuzmanovski and Bohanec (2020), with a forest of
    ``trees``. The ``plans`` cheapest are listed; by default, all that tie with the cheapest found.

    Each ``batch`` of alternatives is split among ``workers`` threads, or calls of ``executor``. None is started
    after ``time_limit`` seconds. Answers are appended to ``log``, from which the same search resumes.

    The box accepted every plan. It never sees an alternative twice, nor one that the limits forbid. "optimal" and
    "impossible" mean that every cheaper alternative was tried. If the box fails, ``BoxError.advice`` holds what
    was found.
    """
    settings = SearchSettings(
        method=method,
        budget=budget,
        batch=batch,
        workers=workers,
        plans=plans,
        seed=seed,
        trees=trees,
        time_limit=time_limit,
        log=log,
    )
    asked, start = read_scenario(scenario, keys), _read_start(start)
    if not isinstance(predict, Model):
        if mapping is not None:
            raise InputError("A mapping translates a start into a model's inputs. Leave it out for any other box.")
        task = python_task(predict, scales, steps, start, Wanted(accept, outcomes), asked)
    elif scales is None and steps is None and outcomes is None:
        task = model_task(
            predict, read_alternative(predict, start, needed_inputs(predict, asked), mapping), asked, accept
        )
    else:
        raise InputError("A model brings its own scales and outcomes. Give it just a start and a target.")
    return Search(task, settings).finish(executor=executor, progress=progress)


def _read_start(start: Any) -> dict[str, Any]:
    if is_frame(start) and len(start) == 1:
        return dict(zip(column_names(start), (start[name].to_list()[0] for name in start.columns), strict=True))
    if is_frame(start) or not hasattr(start, "items"):
        raise InputError("The start is one alternative: a dict of inputs and values, or one row of a frame.")
    return {str(name): value for name, value in start.items()}
