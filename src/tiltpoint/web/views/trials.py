"""The Trials view. ``terms`` are the keywords of ``Campaign``, which ``plan`` shares but for those of cutting.

The page's list of trials, ``handed``, starts as the file's outstanding ones, and from then on stands in for them.
``corrected`` has the results of the file that were typed again, or null for those deleted, by their place in it.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NotRequired, TypedDict

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import without_accents
from tiltpoint.present.document import Document
from tiltpoint.tables.files import table_bytes
from tiltpoint.trials.beliefs.sample import Successes, Unfinished
from tiltpoint.trials.files.campaign_table import campaign_table, handed_out, resume, with_corrections
from tiltpoint.trials.files.observations import Observed, OutcomeCell
from tiltpoint.trials.planning.plan import plan as find_plan
from tiltpoint.trials.wording.advice import Display, campaign_document, plan_document
from tiltpoint.web.contents import File
from tiltpoint.web.session import Call

_MOST_AT_ONCE = 200
_ROWS = 100


class Handed(TypedDict):
    """A trial on the page's list. Without an outcome it is outstanding."""

    alternative: str
    instance: str | None
    outcome: float | None
    limit: NotRequired[float | None]
    stopped: NotRequired[bool]
    """Whether the run was stopped before it had finished."""


Corrected = Mapping[str, float | None]


def contents(call: Call) -> dict[str, Any]:
    observed = call.observations
    return {
        "names": observed.names,
        "outcome": observed.outcome,
        "results": len(observed.observations),
        "beliefs": bool(observed.beliefs),
        "notes": observed.notes,
        "outstanding": list(map(_outstanding, observed.outstanding)),
    }


def results(call: Call, *, text: str, start: int, size: int) -> dict[str, Any]:
    """A page of those results in the file that hold the ``text``."""
    wanted = without_accents(text)
    found = [
        {"place": place, "alternative": cell.alternative, "instance": cell.instance, **_shown(cell.outcome)}
        for place, cell in enumerate(call.observations.cells)
        if not cell.empty
        and (not wanted or wanted in without_accents(f"{cell.alternative} {cell.instance or ''} {cell.outcome}"))
    ]
    return {"total": len(found), "rows": found[start : start + size]}


def plan(
    call: Call, *, terms: Mapping[str, Any], handed: Sequence[Handed], corrected: Corrected | None = None
) -> Document:
    observed = _observed(call, corrected).with_trials(_cells(handed))
    terms = {name: value for name, value in terms.items() if name not in ("time_limit", "cut")}
    found = find_plan(observed.observations, alternatives=observed.names, beliefs=observed.beliefs, **terms)
    # The page has no other place that lists the trials to buy.
    rows = max(_ROWS, sum(map(bool, found.trials.values())))
    return plan_document(found, Display(observed.outcome, rows=rows, charts=True, ranked=True))


def campaign(
    call: Call, *, terms: Mapping[str, Any], handed: Sequence[Handed], corrected: Corrected | None = None
) -> dict[str, Any]:
    resumed = resume(_observed(call, corrected).with_trials(_cells(handed)), **terms)
    display = Display(call.observations.outcome, rows=_ROWS, charts=True, ranked=True)
    return {"document": list(campaign_document(resumed, display)), "more": resumed.stop is None}


def hand_out(
    call: Call, *, terms: Mapping[str, Any], handed: Sequence[Handed], count: int, corrected: Corrected | None = None
) -> list[Handed]:
    if not 1 <= count <= _MOST_AT_ONCE:
        raise InputError(f"Ask for 1 to {_MOST_AT_ONCE} trials at once, not {count}.")
    resumed = resume(_observed(call, corrected).with_trials(_cells(handed)), **terms)
    return [_outstanding(handed_out(trial)) for trial in islice(iter(resumed.ask, None), count)]


def file(call: Call, *, handed: Sequence[Handed], format: str, corrected: Corrected | None = None) -> File:
    table = campaign_table(_observed(call, corrected), _cells(handed))
    separator = ";" if call.observations.table.separator == ";" else ","
    return File(f"campaign.{format}", table_bytes(table, format, separator=separator))


def _observed(call: Call, corrected: Corrected | None) -> Observed:
    return with_corrections(call.observations, {int(place): value for place, value in (corrected or {}).items()})


def _shown(outcome: float) -> dict[str, Any]:
    """The number to edit, and the words around it."""
    if isinstance(outcome, Successes):
        return {"outcome": outcome.successes, "of": outcome.trials}
    return {"outcome": float(outcome)} | ({"stopped": True} if isinstance(outcome, Unfinished) else {})


def _outstanding(cell: OutcomeCell) -> Handed:
    trial: Handed = {"alternative": cell.alternative, "instance": cell.instance, "outcome": None}
    return trial if cell.limit is None else {**trial, "limit": cell.limit}


def _cells(handed: Sequence[Handed]) -> Iterator[OutcomeCell]:
    for trial in handed:
        outcome = math.nan if trial["outcome"] is None else trial["outcome"]
        outcome = Unfinished(outcome) if trial.get("stopped") else outcome
        yield OutcomeCell(trial["alternative"], trial["instance"], outcome, bought=True, limit=trial.get("limit"))
