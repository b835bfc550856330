"""The Trials view. ``terms`` are the keywords that ``plan`` and ``Campaign`` share.

The page's list of trials, ``handed``, starts as the file's outstanding ones, and from then on stands in for them.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, TypedDict

from tiltpoint.base.errors import InputError
from tiltpoint.present.document import Document
from tiltpoint.tables.files import table_bytes
from tiltpoint.trials.files.campaign_table import campaign_table, resume
from tiltpoint.trials.files.observations import OutcomeCell
from tiltpoint.trials.planning.plan import plan as find_plan
from tiltpoint.trials.wording.advice import Display, campaign_document, plan_document
from tiltpoint.web.session import Call
from tiltpoint.web.workspace import File

_MOST_AT_ONCE = 200
_ROWS = 100


class Handed(TypedDict):
    """A trial on the page's list. Without an outcome it is outstanding."""

    alternative: str
    instance: str | None
    outcome: float | None


def contents(call: Call) -> dict[str, Any]:
    observed = call.observations
    return {
        "names": observed.names,
        "outcome": observed.outcome,
        "results": len(observed.observations),
        "beliefs": bool(observed.beliefs),
        "notes": observed.notes,
        "outstanding": [_outstanding(cell.alternative, cell.instance) for cell in observed.outstanding],
    }


def plan(call: Call, *, terms: Mapping[str, Any], handed: Sequence[Handed]) -> Document:
    observed = call.observations.with_trials(_cells(handed))
    found = find_plan(observed.observations, alternatives=observed.names, beliefs=observed.beliefs, **terms)
    # The page has no other place that lists the trials to buy.
    rows = max(_ROWS, sum(map(bool, found.trials.values())))
    return plan_document(found, Display(observed.outcome, rows=rows, charts=True, ranked=True))


def campaign(call: Call, *, terms: Mapping[str, Any], handed: Sequence[Handed]) -> dict[str, Any]:
    resumed = resume(call.observations.with_trials(_cells(handed)), **terms)
    display = Display(call.observations.outcome, rows=_ROWS, charts=True, ranked=True)
    return {"document": list(campaign_document(resumed, display)), "more": resumed.stop is None}


def hand_out(call: Call, *, terms: Mapping[str, Any], handed: Sequence[Handed], count: int) -> list[Handed]:
    if not 1 <= count <= _MOST_AT_ONCE:
        raise InputError(f"Ask for 1 to {_MOST_AT_ONCE} trials at once, not {count}.")
    resumed = resume(call.observations.with_trials(_cells(handed)), **terms)
    return [_outstanding(name, str(instance)) for name, instance in islice(iter(resumed.ask, None), count)]


def file(call: Call, *, handed: Sequence[Handed], format: str) -> File:
    table = campaign_table(call.observations, _cells(handed))
    separator = ";" if call.observations.table.separator == ";" else ","
    return File(f"campaign.{format}", table_bytes(table, format, separator=separator))


def _outstanding(alternative: str, instance: str | None) -> Handed:
    return {"alternative": alternative, "instance": instance, "outcome": None}


def _cells(handed: Sequence[Handed]) -> Iterator[OutcomeCell]:
    for trial in handed:
        outcome = math.nan if trial["outcome"] is None else trial["outcome"]
        yield OutcomeCell(trial["alternative"], trial["instance"], outcome, bought=True)
