"""The append-only log from which a killed run resumes.

A log is UTF-8 text with one JSON object a line. The first says what the log belongs to::

    {"format": "tiltpoint log", "version": 1, "kind": "search", "run": {...}}

Each further line is a record, whose fields the ``kind`` defines. Readers ignore fields that they do
not know, so a kind's version rises only when old readers would go wrong. An older log is read as it is, and takes
the new version with its next record. A last line that a kill cut short is no record; damage anywhere else is refused.
"""

import json
import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from tiltpoint.base.atomic import atomic_write, naming
from tiltpoint.base.errors import InputError
from tiltpoint.base.names import listing

Record = dict[str, Any]

_FORMAT = "tiltpoint log"
_SYNC_SECONDS = 1.0


class LogContents(NamedTuple):
    run: Record
    """What the log belongs to."""
    records: list[Record]
    size: int
    """The number of bytes that they take, without a last line that is cut short."""


def read_log(stream: BinaryIO, source: str, *, kind: str, version: int = 1) -> LogContents:
    """What a log of this ``version``, or an earlier one, holds so far. Another process may still be writing it."""
    first = stream.readline()
    header, records, size = _decode(first) or {}, [], len(first)
    if header.get("format") != _FORMAT or header.get("kind") != kind or not isinstance(header.get("run"), dict):
        raise InputError(f'{source}: this is not a Tiltpoint "{kind}" log. Choose another file.')
    if header.get("version") not in range(1, version + 1):
        raise InputError(f"{source}: a later release wrote this log. Upgrade Tiltpoint to read it.")
    for number, line in enumerate(stream, 2):
        if (record := _decode(line)) is not None:
            records.append(record)
        elif not line.endswith(b"\n"):
            break
        elif line.strip():
            raise InputError(
                f"{source}, line {number}: this line is damaged. "
                "Delete it, and the work that it recorded is done again."
            )
        size += len(line)
    return LogContents(header["run"], records, size)


class Log:
    """A log open for appending; see :func:`open_log`."""

    def __init__(self, stream: BinaryIO, held: LogContents, version: int, *, fresh: bool) -> None:
        self.fresh = fresh
        """Whether it was started just now."""
        self.run = held.run
        """What it belongs to, as the release that started it put that."""
        self.earlier = tuple(held.records)
        """The records that it held when opened."""
        self._stream = stream
        self._version: int | None = version
        self._markable = False
        self._synced = time.monotonic()

    def append(self, *records: Mapping[str, Any]) -> None:
        """Add records. On return they survive a kill; a power cut can take the last few."""
        if records and self._version is not None:
            self._set_version(self._version)
            self._version = None
        # A write that fails may leave half a line, which must not be marked.
        markable, self._markable = self._markable or bool(records), False
        self._stream.write(b"".join(map(_encode, records)))
        self._stream.flush()
        self._markable = markable
        # Waiting for the disk each time would cost more than a quick call does.
        if time.monotonic() - self._synced > _SYNC_SECONDS:
            os.fsync(self._stream.fileno())
            self._synced = time.monotonic()

    def mark(self, field: str) -> None:
        """Set a field of the last record to true, if this run wrote it. Readers that count lines are unaffected."""
        if self._markable:
            self._markable = False
            self._stream.seek(-len(b"}\n"), os.SEEK_END)
            self._stream.write(b", " + _encode({field: True})[1:])

    def _set_version(self, version: int) -> None:
        self._stream.seek(0)
        if digit := re.search(rb'"version":\s*(\d)', self._stream.readline()):
            self._stream.seek(digit.start(1))
            self._stream.write(b"%d" % version)
        self._stream.seek(0, os.SEEK_END)


@contextmanager
def open_log(path: Path, *, kind: str, run: Mapping[str, Any], version: int = 1) -> Iterator[Log]:
    """Start a log, or continue it, as its only writer.

    ``run`` holds, as JSON values under names that users understand, all that must stay the same for old
    records to stay true. Any file but this run's log, or one without records, is refused and left as it is.
    """
    from filelock import FileLock, Timeout

    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        # The system lifts this lock when its holder dies, so a kill leaves nothing to clear up.
        lock = FileLock(f"{path.resolve()}.lock").acquire(blocking=False)
    except Timeout as error:
        raise InputError(f"{path}: another run is writing this log. Wait for it, or choose another.") from error
    with lock:
        if fresh := not path.exists() or not path.stat().st_size or _is_unused(path, kind, run):
            with atomic_write(path) as stream:
                stream.write(_encode({"format": _FORMAT, "version": version, "kind": kind, "run": run}))
        with path.open("r+b") as stream:
            held = read_log(stream, str(path), kind=kind, version=version)
            _check_same_run(path, held.run, json.loads(_encode(run)))
            stream.truncate(held.size)
            stream.seek(held.size - 1)
            if stream.read(1) != b"\n":
                stream.write(b"\n")
            try:
                yield Log(stream, held, version, fresh=fresh)
            finally:
                # What an append could not write is still in the buffer, and fails again here.
                with naming(path), stream:
                    stream.flush()
                    os.fsync(stream.fileno())


def _is_unused(path: Path, kind: str, run: Mapping[str, Any]) -> bool:
    """Whether another run started this log and recorded nothing, as when a mistake stopped it at once."""
    with path.open("rb") as stream:
        header, rest = _decode(stream.readline()) or {}, stream.read(1)
    ours = header.get("format") == _FORMAT and header.get("kind") == kind
    return ours and not rest and header.get("run") != json.loads(_encode(run))


def _check_same_run(path: Path, logged: Record, wanted: Record) -> None:
    changes = [
        f"{name} (was {'none' if logged.get(name) is None else json.dumps(logged[name], ensure_ascii=False)[:200]})"
        for name, value in wanted.items()
        if logged.get(name) != value
    ]
    if changes:
        raise InputError(
            f"{path}: this log belongs to a different run. What differs: {listing(changes)}.\n"
            "Go back to those settings to resume it, or name another log to start afresh."
        )


def _encode(record: Mapping[str, Any]) -> bytes:
    # A file name need not be valid Unicode; the backslash escape of such a character is valid JSON.
    return json.dumps(record, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"


def _decode(line: bytes) -> Record | None:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None
