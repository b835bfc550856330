"""A search's records in a log of the kind "search".

The header's ``run`` has the keys ``box``, ``scales``, ``start``, ``accept`` and ``scenario``. Each call is a line::

    {"changes": {"Tillage": "none"}, "outcome": "good", "accepted": true, "cost": 2.0}

``changes`` holds the inputs that differ from the start.
"""

import io
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from tiltpoint.base.errors import InputError
from tiltpoint.blackbox.inputs import Inputs, Setting, is_number, plain
from tiltpoint.blackbox.ledger import Outcome
from tiltpoint.problem.scenario import Scenario
from tiltpoint.running.log import LogReader, Record

KIND = "search"


class Logged(NamedTuple):
    """One call."""

    changes: dict[str, Setting]
    outcome: Outcome
    accepted: bool
    cost: float


def describe_run(box: object, inputs: Inputs, accept: str, scenario: Scenario) -> Record:
    """All that must stay the same for old records to stay true. The budget, the seed and the method may change."""
    run = {
        "box": box,
        "scales": {name: {"values": each.settings, "order": each.scale.order} for name, each in inputs.by_name.items()},
        "start": {**inputs.start, **{name: plain(value) for name, value in inputs.constants.items()}},
        "accept": accept,
        "scenario": scenario.to_mapping(),
    }
    # JSON has no infinity, and a box or a constant may be any object.
    described: Record = json.loads(json.dumps(run, default=_lasting_repr), parse_constant=str)
    return described


def _lasting_repr(value: object) -> str:
    """Functions and plain objects show their address, which differs in the run that resumes."""
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))


def read_call(record: Mapping[str, Any], source: str) -> Logged:
    changes, outcome, accepted, cost = map(record.get, Logged._fields)
    if not (
        isinstance(changes, dict)
        and all(isinstance(value, str | int | float) for value in changes.values())
        and isinstance(outcome, str | int | float)
        and isinstance(accepted, bool)
        and isinstance(cost, int | float)
        and is_number(cost)
    ):
        raise damaged(record, source)
    return Logged(changes, outcome, accepted, cost)


def damaged(record: Mapping[str, Any], source: str) -> InputError:
    line = json.dumps(record, ensure_ascii=False)
    return InputError(f"{source}: this record is not a call of this search: {line:.200}. Delete its line.")


def parse_log(data: bytes, source: str) -> tuple[Record, list[Logged]]:
    """The run and the calls in the bytes of a log, which may be cut off in the middle of its last line."""
    reader = LogReader(Path(source), kind=KIND)
    calls = [read_call(record, source) for record in reader.read_from(io.BytesIO(data))]
    if reader.run is None or not isinstance(reader.run.get("start"), dict):
        raise InputError(f'{source}: this is not a Tiltpoint "{KIND}" log. Choose another file.')
    return reader.run, calls
