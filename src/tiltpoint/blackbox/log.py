"""A search's records in a log of the kind "search".

The header's ``run`` has the keys ``box``, ``scales``, ``start``, ``accept`` and ``scenario``. Each call is a line::

    {"changes": {"Tillage": "none"}, "outcome": "good", "accepted": true, "cost": 2.0}

``changes`` holds the inputs that differ from the start. When a run ends, its last call gains ``"ended": true``.
"""

import io
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from tiltpoint.base.errors import InputError
from tiltpoint.blackbox.history import BoxCall, plan_rank
from tiltpoint.blackbox.inputs import is_number, plain
from tiltpoint.blackbox.task import Task
from tiltpoint.blackbox.wanted import outcome_text
from tiltpoint.model.scale import Order
from tiltpoint.running.log import Record, read_log

KIND = "search"
ENDED = "ended"


@dataclass(frozen=True)
class LoggedCall:
    changes: dict[str, str | bool | int | float]
    outcome: str | bool | int | float
    accepted: bool
    cost: float


def describe_run(task: Task) -> Record:
    """All that must stay the same for old records to stay true. The budget, the seed and the method may change."""
    moves = task.space.moves
    inputs = zip(moves.names, task.values, moves.scales, strict=True)
    run = {
        "box": task.identity,
        "scales": {name: {"values": values, "order": scale.order} for name, values, scale in inputs},
        "start": {name: plain(value) for name, value in task.start.items()},
        "accept": str(task.wanted),
        "scenario": moves.scenario.to_mapping(),
    }
    # JSON has no infinity, and a box or a constant may be any object.
    described: Record = json.loads(json.dumps(run, default=_lasting_repr), parse_constant=str)
    return described


def _lasting_repr(value: object) -> str:
    """Functions and plain objects show their address, which differs in the run that resumes."""
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))


def record_of(call: BoxCall, task: Task) -> Record:
    return vars(LoggedCall(task.changes(call.point), call.outcome, call.accepted, call.cost))


def recall(record: Record, task: Task, source: str) -> BoxCall:
    """The call in a record, judged afresh. It must fit the task, and be judged as it was."""
    logged = _read_call(record, source)
    try:
        call = task.judge(task.point(logged.changes), logged.outcome)
    except (KeyError, ValueError):
        raise _damaged(record, source) from None
    if not task.space.admits(call.point[None])[0]:
        raise _damaged(record, source)
    if call.accepted != logged.accepted:
        raise InputError(
            f"{source}: this log belongs to a different run, in which {outcome_text(logged.outcome)} was "
            f"{'accepted' if logged.accepted else 'rejected'}. Go back to that target, or name another log."
        )
    return call


def _read_call(record: Record, source: str) -> LoggedCall:
    import msgspec

    with suppress(msgspec.ValidationError):
        if is_number((call := msgspec.convert(record, LoggedCall)).cost):
            return call
    raise _damaged(record, source)


def _damaged(record: Record, source: str) -> InputError:
    line = json.dumps(record, ensure_ascii=False)
    return InputError(f"{source}: this record is not a call of this search: {line:.200}. Delete its line.")


def parse_log(data: bytes, source: str) -> tuple[Record, list[LoggedCall], bool]:
    """The run, its calls and whether it has ended. The log may be cut off in the middle of its last line."""
    run, records, _ = read_log(io.BytesIO(data), source, kind=KIND)
    if not isinstance(run.get("start"), dict):
        raise InputError(f'{source}: this is not a Tiltpoint "{KIND}" log. Choose another file.')
    return run, [_read_call(record, source) for record in records], bool(records and records[-1].get(ENDED))


def best_call(run: Record, calls: Sequence[LoggedCall], source: str) -> LoggedCall | None:
    """The accepted call that the search itself puts first, ties included."""

    def rank(call: LoggedCall) -> tuple[float, int, int, bytes]:
        point, steps = [], []
        for name, scale in run["scales"].items():
            before = scale["values"].index(run["start"][name])
            point.append(after := scale["values"].index(call.changes[name]) if name in call.changes else before)
            steps.append(after != before if scale["order"] == Order.UNORDERED else after - before)
        return plan_rank(call.cost, np.array(steps, np.int64), np.array(point, np.uint8))

    accepted = [call for call in calls if call.accepted]
    least = min((call.cost for call in accepted), default=None)
    try:
        return min((call for call in accepted if call.cost == least), key=rank, default=None)
    except (AttributeError, KeyError, TypeError, ValueError):
        raise InputError(f"{source}: its calls do not fit the scales in its first line. Choose another log.") from None
