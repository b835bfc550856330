"""The names that ``tiltpoint.trials`` offers."""

from collections.abc import Sequence
from typing import Any

from tiltpoint.base.errors import InputError
from tiltpoint.present import notebook
from tiltpoint.tables import frames
from tiltpoint.tables.files import read_table
from tiltpoint.tables.table import Table
from tiltpoint.trials.beliefs.estimates import Estimate
from tiltpoint.trials.beliefs.sample import Belief, Observation, Successes, Unfinished
from tiltpoint.trials.campaigns.campaign import Campaign, Stop, Trial
from tiltpoint.trials.files import observations
from tiltpoint.trials.files.columns import Columns, expected
from tiltpoint.trials.planning.plan import Plan, choose, plan
from tiltpoint.trials.runs.report import RunReport
from tiltpoint.trials.runs.session import run
from tiltpoint.trials.wording import advice, runs  # noqa: F401  (they say how notebooks show results)

notebook.register()

__all__ = [
    "Belief",
    "Campaign",
    "Estimate",
    "Observation",
    "Plan",
    "RunReport",
    "Stop",
    "Successes",
    "Trial",
    "Unfinished",
    "choose",
    "plan",
    "read_beliefs",
    "read_observations",
    "run",
]


def read_observations(
    source: Any,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    alternative: str | None = None,
    instance: str | Sequence[str] | None = None,
    outcome: str | Sequence[str] | None = None,
) -> list[Observation]:
    """The observations in a file or a polars or pandas frame, long or wide. Empty cells are left out.

    The exports of hyperfine, pytest-benchmark and Google Benchmark are read too. Pass is 1 and fail is 0, a count
    out of so many trials is a ``Successes``, and ">12" is an ``Unfinished``.

    ``alternative``, ``instance`` and ``outcome`` name the columns, where the header does not tell. Several may name
    the instance together, and several outcomes are a column for each alternative. A text file's ``encoding`` is
    inferred unless given. What is left out or assumed is an ``InputWarning``.
    """
    columns = Columns(alternative, instance, outcome)
    observed = observations.read_observed(_table(source, sheet, encoding, columns), columns)
    if observed.beliefs:
        raise InputError(f"{observed.table.source}: this holds means, not each result. Read it with read_beliefs.")
    return observed.observations


def read_beliefs(source: Any, *, sheet: str | None = None, encoding: str | None = None) -> dict[str, Belief]:
    """The beliefs in a file or frame with the columns alternative, mean, sd and sigma.

    Summaries of results do too, with the columns alternative, mean, stddev and runs.
    """
    return observations.read_beliefs(_table(source, sheet, encoding, None))


def _table(source: Any, sheet: str | None, encoding: str | None, columns: Columns | None) -> Table:
    if frames.is_frame(source):
        return frames.from_frame(source)
    return read_table(source, sheet=sheet, expected=expected(columns), encoding=encoding)
