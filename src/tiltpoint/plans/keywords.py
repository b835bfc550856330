"""The keywords that all the public questions about plans share: a scenario and a limit on effort."""

import os
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from tiltpoint.base.errors import InputError
from tiltpoint.engine.search.one import Engine
from tiltpoint.model.given import require_model
from tiltpoint.model.model import Model
from tiltpoint.plans.planner import Effort
from tiltpoint.problem.question import Question, resolve
from tiltpoint.problem.scenario import Scenario, ScenarioKeys

ScenarioSource = Scenario | Mapping[str, Any] | str | os.PathLike[str] | None
_PLAIN = Scenario()


class Keywords(ScenarioKeys, total=False):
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


def read_keywords(
    model: Model, keywords: Mapping[str, Any], question_of: Callable[[Model, Scenario], Question] = resolve, **more: Any
) -> tuple[Question, Effort]:
    """``more`` are further fields of the ``Effort``."""
    require_model(model)
    keys = dict(keywords)
    limits = {key: value for key in ("engine", "time_limit") if (value := keys.pop(key, None)) is not None}
    return question_of(model, read_scenario(keys.pop("scenario", None), keys)), Effort(**limits, **more)
