"""A search's records in a log of the kind "search".

The header's ``run`` has the keys ``box``, ``scales``, ``start``, ``accept`` and ``scenario``. Each call is a line::

    {"changes": {"Tillage": "none"}, "outcome": "good", "accepted": true, "cost": 2.0}

``changes`` holds the inputs that differ from the start. When a run ends, its last line gains ``"ended": true``.

Version 2 is for searches whose plans do not show in single calls: those of tables, and those with actions, unknown
inputs, ranges or one-hot groups. Its header has ``rows``, and its calls say which ``row``, ``point`` and ``case`` they
were for. Whenever a row gets a cheaper plan, a line ``{"row": 0, "calls": 12, "plan": {...}}`` gives it as JSON does.
"""

import hashlib
import io
import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from tiltpoint.base.errors import InputError
from tiltpoint.blackbox.inputs import is_number, plain
from tiltpoint.blackbox.row import Request, Row
from tiltpoint.blackbox.space import OptionSpace
from tiltpoint.blackbox.task import Box, Task
from tiltpoint.blackbox.wanted import Answer, outcome_text
from tiltpoint.plans.wording.records import plan_record
from tiltpoint.running.log import Log, Record, open_log, read_log

_T = TypeVar("_T")
_KIND, _ENDED, _VERSION = "search", "ended", 2
_CONTENTS = "contents of the box"
Value = str | bool | int | float


@dataclass(frozen=True)
class LoggedCall:
    changes: dict[str, Value]
    outcome: Value
    accepted: bool
    cost: float
    lead: float = math.nan
    also: tuple[str, ...] = ()
    row: int = 0
    point: str = ""
    case: int = 0


@dataclass(frozen=True)
class LoggedPlan:
    row: int
    calls: int
    """For all the rows, until then."""
    plan: dict[str, Any] = field(default_factory=dict)


class SearchLog:
    """A log that is open for these ``rows``; see ``open_search_log``."""

    def __init__(self, log: Log, rows: Sequence[Row], source: str) -> None:
        self._log, self._rows, self._source, self._plain = log, rows, source, _is_plain(rows)
        self.earlier = [self._recall(record) for record in log.earlier if "plan" not in record]
        """The calls that it held, judged afresh."""
        self._least = {own.row: own.plan["cost"] for own in _plans(log.earlier, source)}

    def append(self, answers: Iterable[tuple[Request, Answer]]) -> None:
        self._log.append(*(self._record(*answered) for answered in answers))

    def note_plans(self, rows: Iterable[Row], calls: int) -> None:
        """Record the plans of ``rows`` that are cheaper than any before."""
        for row in () if self._plain else rows:
            refined = [call for call in row.history.refined if call.accepted]
            found = row.reached() or min(filter(None, [row.history.best, *refined]), key=lambda c: c.cost, default=None)
            if found is not None and found.cost < self._least.get(row.number, math.inf):
                self._least[row.number] = found.cost
                self._log.append(_as_json(vars(LoggedPlan(row.number, calls, plan_record(row.plan(found))))))

    def _record(self, request: Request, answer: Answer) -> Record:
        task, accepted = request.row.task, request.row.task.accepts(answer, request.case)
        record: Record = {"changes": task.changes(request.key), "outcome": answer.outcome, "accepted": accepted}
        record["cost"] = task.cost(request.point, request.numbers)
        record |= {"lead": answer.lead} if math.isfinite(answer.lead) else {}
        record |= {"also": answer.also} if answer.also else {}
        if not self._plain:
            record |= {"row": request.row.number, "point": request.point.tobytes().hex(), "case": request.case}
        return record

    def _recall(self, record: Record) -> tuple[Request, Answer]:
        """The call in a record. It must fit the task, and be judged as it was."""
        call = _read_call(record, self._source)
        try:
            request, answer = self._request(call), Answer(call.outcome, call.lead, call.also)
            accepted = request.row.task.accepts(answer, call.case)
        except (LookupError, TypeError, ValueError):
            raise _damaged(record, self._source) from None
        if accepted != call.accepted:
            raise InputError(
                f"{self._source}: this log belongs to a different run, in which {outcome_text(call.outcome)} was "
                f"{'accepted' if call.accepted else 'rejected'}. Go back to that target, or name another log."
            )
        return request, answer

    def _request(self, call: LoggedCall) -> Request:
        row = self._rows[call.row]
        task, space = row.task, row.task.space
        changes = {space.moves.names.index(name): value for name, value in call.changes.items()}
        point = np.frombuffer(bytes.fromhex(call.point), np.uint8) if call.point else space.start.copy()
        for position, value in () if call.point else changes.items():
            point[position] = task.values[position].index(value)
        numbers = {p: value for p, value in changes.items() if p in task.rates and value not in task.values[p]}
        request = Request(task.keys(point[None], call.case, numbers)[0], row, point, numbers, call.case)  # type: ignore[arg-type]
        if task.changes(request.key) != call.changes or not space.admits(point[None])[0]:
            raise ValueError
        return request


@contextmanager
def open_search_log(path: Path, box: Box, rows: Sequence[Row]) -> Iterator[SearchLog]:
    """Start a log, or continue it if it is this search's."""
    run = _describe_run(box, rows)
    with suppress(OSError, InputError), path.open("rb") as stream:
        # The first release did not record the contents. Only asking again guards its logs.
        if _CONTENTS not in read_log(io.BytesIO(stream.readline()), "", kind=_KIND, version=_VERSION).run:
            run.pop(_CONTENTS, None)
    with open_log(path, kind=_KIND, run=run, version=1 if _is_plain(rows) else _VERSION) as log:
        opened = SearchLog(log, rows, str(path))
        try:
            yield opened
        finally:
            log.mark(_ENDED)


def _is_plain(rows: Sequence[Row]) -> bool:
    """Whether version 1 will do, in which each call is a plan."""
    task = rows[0].task
    return len(rows) == 1 and not (isinstance(task.space, OptionSpace) or task.rates or task.column_map.one_hot)


def _describe_run(box: Box, rows: Sequence[Row]) -> Record:
    """All that must stay the same for old records to stay true. The budget, the seed and the method may change."""

    def own(task: Task) -> Record:
        inputs = zip(task.space.moves.names, task.values, task.space.moves.scales, strict=True)
        scales = {name: {"values": values, "order": scale.order} for name, values, scale in inputs}
        return {"scales": scales, "start": {name: plain(value) for name, value in task.start.items()}}

    first = rows[0].task
    run = {"box": box.identity, **own(first), "accept": str(first.wanted)}
    run |= {"scenario": first.space.moves.scenario.to_mapping()} | ({_CONTENTS: box.contents} if box.contents else {})
    if not _is_plain(rows):
        digest = hashlib.sha256()
        for row in rows:
            digest.update(json.dumps(_as_json(own(row.task))).encode() + row.task.space.prices.tobytes())
        run["rows"] = {"count": len(rows), "digest": digest.hexdigest()[:16]}
    return _as_json(run)


def _as_json(record: Record) -> Record:
    """JSON has no infinity, and a box or a constant may be any object."""
    described: Record = json.loads(json.dumps(record, default=_lasting_repr), parse_constant=str)
    return described


def _lasting_repr(value: object) -> str:
    """Functions and plain objects show their address, which differs in the run that resumes."""
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))


def _read(record: Record, kind: type[_T], source: str) -> _T:
    import msgspec

    try:
        return msgspec.convert(record, kind)
    except msgspec.ValidationError:
        raise _damaged(record, source) from None


def _read_call(record: Record, source: str) -> LoggedCall:
    if not is_number((call := _read(record, LoggedCall, source)).cost):
        raise _damaged(record, source)
    return call


def _plans(records: Iterable[Record], source: str) -> Iterator[LoggedPlan]:
    for record in (record for record in records if "plan" in record):
        if not is_number((own := _read(record, LoggedPlan, source)).plan.get("cost")):
            raise _damaged(record, source)
        yield own


def _damaged(record: Record, source: str) -> InputError:
    line = json.dumps(record, ensure_ascii=False)
    return InputError(f"{source}: this record is not a call of this search: {line:.200}. Delete its line.")


def parse_log(data: bytes, source: str) -> tuple[Record, list[LoggedCall], list[LoggedPlan], bool]:
    """The run, its calls, its plans and whether it has ended. The log may be cut off within its last line."""
    run, records, _ = read_log(io.BytesIO(data), source, kind=_KIND, version=_VERSION)
    if not isinstance(run.get("start"), dict):
        raise InputError(f'{source}: this is not a Tiltpoint "{_KIND}" log. Choose another file.')
    calls = [_read_call(record, source) for record in records if "plan" not in record]
    return run, calls, list(_plans(records, source)), bool(records and records[-1].get(_ENDED))
