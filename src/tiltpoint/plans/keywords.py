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
    """The keywords of every question about plans.

    Beside those below, each field of ``Scenario`` is a keyword. Limits and costs add to those of ``scenario``, and
    single values such as ``goal`` and ``to`` replace its own.
    """

    scenario: ScenarioSource
    """A ``Scenario``, a dict of its keys, or the path of a TOML file or a workbook."""
    time_limit: float
    """Seconds for each alternative; 60 by default. Compiling the model does not count.

    If the limit passes without a plan, up to a quarter as long again goes to finding a sure one that may be dearer.
    """
    engine: Engine
    """"solver" never compiles the model, and leaves all the work to CP-SAT. The default is "auto"."""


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
