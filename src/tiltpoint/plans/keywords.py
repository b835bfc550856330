"""What the questions about plans have in common: a scenario, one alternative and a limit on effort."""

import os
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from tiltpoint.base.errors import InputError
from tiltpoint.engine.plan_search import Engine
from tiltpoint.model.cells import Value
from tiltpoint.model.given import read_alternative, require_model
from tiltpoint.model.model import Model
from tiltpoint.plans.planner import USUAL_EFFORT, Effort, Planner
from tiltpoint.problem.question import Pose, Question, resolve
from tiltpoint.problem.scenario import Scenario, ScenarioKeys

ScenarioSource = Scenario | Mapping[str, Any] | str | os.PathLike[str] | None
_PLAIN = Scenario()


class Asking(ScenarioKeys, total=False):
    """The keywords of every question about plans. Those of a scenario add to ``scenario``, or override it."""

    scenario: ScenarioSource
    time_limit: float
    """Seconds for each alternative; compiling the model does not count."""
    engine: Engine


def read_scenario(source: ScenarioSource, keys: Mapping[str, Any]) -> Scenario:
    """A scenario, its contents or its file, amended by ``keys``."""
    if source is None:
        if all(type(value) is str for value in keys.values()):
            return _worded(**keys)
        source = _PLAIN
    elif isinstance(source, Mapping):
        source = Scenario.from_mapping(source)
    elif isinstance(source, str | os.PathLike):
        from tiltpoint.problem.scenario_files import load_scenario

        source = load_scenario(source)
    elif not isinstance(source, Scenario):
        raise InputError(f"A scenario is a Scenario, a dict of its keys or a file's path, not {source!r}.")
    return source.amended(**keys)


@lru_cache
def _worded(**keys: str) -> Scenario:
    """A goal and a target alone, the usual case, are read only once."""
    return _PLAIN.amended(**keys)


def read_asking(model: Model, options: Mapping[str, Any], pose: Pose = resolve) -> tuple[Question, Effort]:
    require_model(model)
    keys = dict(options)
    limits = {key: value for key in ("engine", "time_limit") if (value := keys.pop(key, None)) is not None}
    scenario = read_scenario(keys.pop("scenario", None), keys)
    return pose(model, scenario), Effort(**limits) if limits else USUAL_EFFORT


def inquire(
    model: Model, alternative: Mapping[str, Value], options: Mapping[str, Any], pose: Pose = resolve
) -> Planner:
    question, effort = read_asking(model, options, pose)
    return Planner(question, read_alternative(model, alternative, question.inputs), effort)
