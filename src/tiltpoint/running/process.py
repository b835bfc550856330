"""Running other people's programs: what they take, and limits that end the whole process tree."""

import errno
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from tiltpoint.base.errors import InputError
from tiltpoint.running.command import find_program

if sys.platform == "win32":
    from tiltpoint.running.windows import JobObject as Family
else:
    from tiltpoint.running.unix import ProcessGroup as Family

_POLL_SECONDS = 0.1
_ABSENT_SECONDS = 0.5
"""Waking later than this is no scheduler's delay: the process was stopped, or the machine slept."""


@dataclass(frozen=True)
class Finished:
    """How a process ended, and after how many seconds on the clock."""

    exit_code: int | None
    """``None`` if the time limit ended it; negative if a signal did."""
    seconds: float
    cpu: float | None = None
    """The seconds of processor time that it and its descendants took, if it ended by itself and that is known."""
    memory: int | None = None
    """The most bytes that any one of them held, likewise."""
    absent: float = 0.0
    """How many seconds of its run passed while this process was stopped, as by Ctrl-Z, or the machine slept."""

    @property
    def timed_out(self) -> bool:
        return self.exit_code is None


class FloodError(InputError):
    """A program wrote more to a file than it may."""


def run_process(
    arguments: Sequence[str],
    *,
    stdin: Path | None = None,
    stdout: Path | None = None,
    stderr: Path | None = None,
    cwd: Path | None = None,
    time_limit: float | None = None,
    size_limits: Mapping[Path, int] | None = None,
    measure: str = "time",
    cancelled: Callable[[], bool] = lambda: False,
) -> Finished:
    """Run a program with its streams tied to files, or to nothing, so that its output takes no memory here.

    Its process tree ends with it: at the time limit, on Ctrl-C, when this process is killed, once
    ``cancelled()`` is true, which raises ``CancelledError``, or when a file outgrows its bytes in ``size_limits``,
    which raises ``FloodError``. A program that cannot start raises ``OSError``. ``measure`` may ask for its "cpu"
    time, or for its "memory" too, which on Unix adds the start of a small Python to its time.
    """
    if (program := find_program(arguments[0], cwd)) is None:
        raise FileNotFoundError(errno.ENOENT, "No such program, or it may not be run", arguments[0])
    with ExitStack() as files:
        source, out, err = (
            subprocess.DEVNULL if path is None else files.enter_context(path.open(mode))
            for path, mode in ((stdin, "rb"), (stdout, "wb"), (stderr, "wb"))
        )
        family = Family([program, *arguments[1:]], measure=measure, stdin=source, stdout=out, stderr=err, cwd=cwd)

    def check() -> None:
        if cancelled():
            raise CancelledError
        for path, limit in (size_limits or {}).items():
            if path.exists() and path.stat().st_size > limit:
                raise FloodError(f"{arguments[0]} wrote more than {limit / 10**6:,.3g} MB. Check what it writes.")

    try:
        return _watch(family, float("inf") if time_limit is None else time_limit, check)
    finally:
        family.end()


def _watch(family: Family, time_limit: float, check: Callable[[], None]) -> Finished:
    ending: Future[tuple[int, float]] = Future()

    def wait() -> None:
        # Waiting with a timeout polls, which would blur the time by up to 50 ms.
        try:
            ending.set_result((family.wait(), time.perf_counter() - family.started))
        except OSError as error:
            ending.set_exception(error)

    threading.Thread(target=wait, daemon=True).start()
    seen, absent = (0.0, time.time() - time.perf_counter() + family.started), 0.0
    while True:
        try:
            code, seconds = ending.result(min(_POLL_SECONDS, time_limit - (time.perf_counter() - family.started)))
        except TimeoutError:
            code, seconds = None, time.perf_counter() - family.started
        # On Linux and macOS, only the time of day goes on during sleep.
        now = seconds, time.time()
        if (late := max(now[0] - seen[0], now[1] - seen[1]) - _POLL_SECONDS) > _ABSENT_SECONDS:
            absent += late
        seen = now
        check()
        if code is not None:
            return Finished(code, seconds, family.cpu, family.memory, absent)
        if seconds >= time_limit:
            return Finished(None, seconds, absent=absent)


def tail(path: Path, size: int) -> bytes:
    """The last ``size`` bytes of a file that may be huge."""
    with path.open("rb") as stream:
        stream.seek(max(0, stream.seek(0, os.SEEK_END) - size))
        return stream.read(size)
