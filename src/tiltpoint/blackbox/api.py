"""Searching a black box for the cheapest change."""

import hashlib
import os
from collections.abc import Collection, Mapping
from concurrent.futures import Executor
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from tiltpoint.base.errors import InputError, at
from tiltpoint.base.names import NameIndex, listing
from tiltpoint.base.progress import Progress
from tiltpoint.blackbox.boxes import Box, EstimatorBox, ModelBox
from tiltpoint.blackbox.inputs import Input, Inputs, ScaleSource, cut, is_number, plain
from tiltpoint.blackbox.ledger import Outcome
from tiltpoint.blackbox.methods.bayes import TREES
from tiltpoint.blackbox.search import Search, Settings
from tiltpoint.blackbox.searching import Run, Task
from tiltpoint.blackbox.space import Space
from tiltpoint.blackbox.wanted import Accept, Wanted
from tiltpoint.model.alternatives import Alternative
from tiltpoint.model.attribute import Node
from tiltpoint.model.given import locks_or_prices, read_alternative
from tiltpoint.model.model import Model
from tiltpoint.model.rules import VAGUE
from tiltpoint.plans.advice import Advice, Status, already
from tiltpoint.plans.keywords import ScenarioSource, read_scenario
from tiltpoint.problem.moves import Moves
from tiltpoint.problem.question import resolve_moves
from tiltpoint.problem.scenario import Scenario, ScenarioKeys
from tiltpoint.problem.target import read_target
from tiltpoint.running.executor import open_executor
from tiltpoint.tables.cells import cell_text, plain_cell
from tiltpoint.tables.frames import column_names, is_frame


def search(
    predict: Box | Model | Any,
    scales: Mapping[str, ScaleSource] | Any = None,
    start: Mapping[str, Any] | Any = None,
    accept: Accept | None = None,
    *,
    outcomes: Collection[Outcome] | None = None,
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
    log: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
    scenario: ScenarioSource = None,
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
    settings = Settings(method=method, budget=budget, batch=batch, workers=workers, plans=plans, seed=seed, trees=trees)
    check_time_limit(time_limit)
    asked, start = read_scenario(scenario, keys), _read_start(start)
    if isinstance(predict, Model):
        if scales is not None or steps is not None or outcomes is not None:
            raise InputError("A model brings its own scales and outcomes. Give it just a start and a target.")
        goal = predict.goal(asked.goal)
        origin = read_alternative(predict, start, needed_inputs(predict, goal, asked))
        task = model_task(predict, goal, origin, asked, accept)
        if isinstance(task, Advice):
            return task
    elif accept is None:
        raise InputError('Say which outcomes are wanted, such as accept={"good"}.')
    else:
        task = _python_task(predict, scales, steps, start, Wanted(accept, outcomes), asked)
    searching = Search(task.space, settings)
    with ExitStack() as stack:
        if executor is None:
            # Threads of our own must be waited for in any case, so their answers are worth keeping.
            run = Run(task, searching, *stack.enter_context(open_executor(workers=workers)), patient=True)
        else:
            run = Run(task, searching, executor, workers or searching.batch)
        return run.finish(log=None if log is None else Path(log), time_limit=time_limit, progress=progress)


def check_time_limit(seconds: float | None) -> None:
    if seconds is not None and not (is_number(plain(seconds)) and 0 < seconds < 1e9):
        raise InputError(f"The time limit is {seconds!r}. Give a number of seconds above 0, or none.")


def box_task(box: Box, inputs: Inputs, wanted: Wanted, scenario: Scenario, identity: object = None) -> Task:
    """The task of searching a box that has no model behind it."""
    _refuse_keys(scenario, ("goal", "to", "or_worse"), 'is about a model\'s goal. Name the outcomes with "accept".')
    _refuse_unsupported(scenario)
    for name, value in inputs.constants.items():
        if locks_or_prices(name) and cell_text(plain_cell(value)):
            raise InputError(
                f'The start has "{name}", which is read only for a DEX model. '
                'Remove it, and give locks and costs with the options "fix" and "cost", or in a scenario.'
            )
    entries = inputs.by_name.values()
    moves = Moves(list(inputs.by_name), [entry.scale for entry in entries], scenario)
    return Task(box, inputs, Space(moves, Alternative([entry.start for entry in entries])), wanted, identity)


def needed_inputs(model: Model, goal: Node, scenario: Scenario) -> tuple[Node, ...]:
    """The inputs that the goal or a forbidden combination depends on."""
    with scenario.at("forbid"):
        return model.inputs_of(goal, *(model.find(name) for combination in scenario.forbid for name in combination))


def model_task(
    model: Model, goal: Node, start: Alternative, scenario: Scenario, accept: Accept | None = None
) -> Task | Advice:
    """The task of searching a model as if its rules were hidden, or the answer where the goal is at its end."""
    _refuse_unsupported(scenario)
    box = ModelBox(model, goal)
    needed = {model.position[node.index] for node in needed_inputs(model, goal, scenario)}
    if unknown := [f'"{model.inputs[p].name}"' for p in sorted(needed) if start.values[p] == VAGUE]:
        raise InputError(f'A box needs one value for {listing(unknown)}. Give it, or use "reach" for unknowns.')
    # The other inputs cannot matter, so any value will do for them, and it stays.
    idle = [position for position in range(len(model.inputs)) if position not in needed]
    own_costs = {**start.step_costs, **dict.fromkeys(idle, np.inf)}
    start = start.having(dict.fromkeys(idle, 0))._replace(step_costs=own_costs)
    target = read_target(goal, scenario.to, or_worse=scenario.or_worse) if accept is None else None
    moves = resolve_moves(model, scenario, downward=target is not None and target.downward)
    entries = zip(moves.names, moves.scales, start.values, strict=True)
    inputs = Inputs({name: Input(scale, scale.values, value) for name, scale, value in entries}, {})

    if target is not None:
        (outcome,) = box([inputs.start])
        today = goal.scale.values.index(outcome)
        if today == target.end:
            reason = already(downward=target.downward)
            return Advice(Status.IMPOSSIBLE, outcome=outcome, reason=reason, lower_bound=np.inf, calls=1)
        accept = [goal.scale.values[value] for value in np.flatnonzero(target.accepts[today]).tolist()]
    else:
        _refuse_keys(scenario, ("to", "or_worse"), 'and "accept" both name the target. Keep one.')
    rules = hashlib.sha256()
    for node in model.cone(goal):
        rules.update(b"" if node.rules is None else repr(node.arguments).encode() + node.rules.results.tobytes())
    identity = {"goal": goal.name, "rules": rules.hexdigest()[:16], "own costs": dict(start.step_costs)}
    space = Space(moves, start, downward=target is not None and target.downward)
    return Task(box, inputs, space, Wanted(accept or (), goal.scale.values), identity)


def _python_task(
    predict: Any, scales: Any, steps: Mapping[str, float] | None, start: dict[str, Any], wanted: Wanted, asked: Scenario
) -> Task:
    features = [str(name) for name in getattr(predict, "feature_names_in_", ())]
    categories = {}
    if is_frame(scales):
        columns = dict(zip(column_names(scales), (scales[name] for name in scales.columns), strict=True))
        columns = {name: column for name, column in columns.items() if name in (features or columns)}
        categories = {name: column.dtype for name, column in columns.items() if str(column.dtype) == "category"}
        scales = _column_scales(columns, steps or {}, start, asked)
    elif steps is not None:
        raise InputError("steps cuts the numbers of a frame. Give a frame as the scales, or list the numbers.")
    inputs = Inputs.read(scales, start)
    if not hasattr(predict, "predict"):
        if not callable(predict):
            raise InputError(f"The box is a {type(predict).__name__}. Give a function, an estimator or a model.")
        return box_task(predict, inputs, wanted, asked)
    if missing := [f'"{name}"' for name in features if name not in inputs.start and name not in inputs.constants]:
        raise InputError(f"The estimator needs {listing(missing)}. Add a value to the start.")
    return box_task(EstimatorBox(predict, list(inputs.start), categories), inputs, wanted, asked, predict)


def _column_scales(
    columns: Mapping[str, Any], steps: Mapping[str, float], start: Mapping[str, Any], scenario: Scenario
) -> dict[str, ScaleSource]:
    """A scale for each column: its categories, or its range cut into steps that pass through the start."""
    names, keys = NameIndex(list(columns)), NameIndex(list(start))
    with at("steps"):
        steps = {names.names[names.find(n, problem="is no input", choices="inputs")]: s for n, s in steps.items()}
    fixed = {names.names[place] for name in scenario.fix for place in names.matches(name)}
    scales: dict[str, ScaleSource] = {}
    for name, column in columns.items():
        with at(f'Input "{name}"'):
            today = plain(start[keys.names[keys.find(name, problem="has no value in the start", choices="names")]])
            seen = {cell for cell in map(plain, column.to_list()) if isinstance(cell, str | bool) or is_number(cell)}
            if name in steps:
                if not seen or not all(map(is_number, seen)):
                    raise InputError("It has a step, but its column holds no numbers. Remove the step.")
                scales[name] = cut(min(seen), max(seen), plain(steps[name]), through=today)
            elif name in fixed:
                scales[name] = [today]
            elif str(column.dtype) == "category":
                scales[name] = list(column.cat.categories) if column.cat.ordered else set(column.cat.categories)
            elif any(map(is_number, seen)) and not seen <= {0, 1}:
                raise InputError(f'Its column holds numbers. Give it a step, as in steps={{"{name}": 5}}, or fix it.')
            else:
                scales[name] = seen
    return scales


def _read_start(start: Any) -> dict[str, Any]:
    if is_frame(start) and len(start) == 1:
        return dict(zip(column_names(start), (start[name].to_list()[0] for name in start.columns), strict=True))
    if is_frame(start) or not hasattr(start, "items"):
        raise InputError("The start is one alternative: a dict of inputs and values, or one row of a frame.")
    return {str(name): value for name, value in start.items()}


def _refuse_unsupported(scenario: Scenario) -> None:
    _refuse_keys(scenario, ("keep", "require"), 'is about aggregates, which a box hides. Remove it, or use "reach".')
    _refuse_keys(scenario, ("action",), 'is not supported by a search. Price the inputs one by one, or use "reach".')


def _refuse_keys(scenario: Scenario, keys: Collection[str], problem: str) -> None:
    for key in scenario.to_mapping():
        if key in keys:
            raise InputError(f'{scenario.source}: "{key}" {problem}')
