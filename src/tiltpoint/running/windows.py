"""A program and its descendants on Windows: a job, which the system itself ends if this process is killed."""

import ctypes
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from ctypes import c_int64, c_size_t, c_uint32, c_void_p
from functools import cache
from typing import Any

import psutil

_SUSPENDED, _OWN_GROUP = 0x4, 0x200
_KILL_ON_CLOSE = 0x2000
_TICKS_A_SECOND = 10**7
_ENDING_SECONDS = 5
_SAMPLING_SECONDS = 0.01


class _Accounts(ctypes.Structure):
    """JOBOBJECT_BASIC_ACCOUNTING_INFORMATION."""

    kind = 1
    _fields_ = (
        *((name, c_int64) for name in ("user", "kernel", "user_this_period", "kernel_this_period")),
        *((name, c_uint32) for name in ("page_faults", "processes", "active", "terminated")),
    )


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION."""

    kind = 9
    _fields_ = (
        ("times", c_int64 * 2),
        ("flags", c_uint32),
        ("working_set", c_size_t * 2),
        ("processes", c_uint32),
        ("affinity", c_size_t),
        ("classes", c_uint32 * 2),
        ("transfers", c_int64 * 6),
        ("memory", c_size_t * 2),
        ("peak_of_a_process", c_size_t),
        ("peak_of_the_job", c_size_t),
    )


@cache
def _kernel() -> Any:
    kernel = ctypes.WinDLL("kernel32", use_last_error=True)  # type: ignore[attr-defined]
    kernel.CreateJobObjectW.restype = c_void_p
    return kernel


def _call(function: str, *arguments: object) -> int:
    if not (result := getattr(_kernel(), function)(*arguments)):
        raise ctypes.WinError(ctypes.get_last_error())  # type: ignore[attr-defined]
    return int(result)


class JobObject:
    """Starts a program. ``options`` are those of ``Popen``."""

    def __init__(self, arguments: Sequence[str], *, measure: str, **options: Any) -> None:
        self.cpu: float | None = None
        self.memory: int | None = None
        self._measuring = measure in ("cpu", "memory")
        # It waits until it is in the job, so that it can start nothing outside. In a group of its own it misses
        # our Ctrl-C, which would pass for a failure of its own.
        self._process = subprocess.Popen(arguments, creationflags=_SUSPENDED | _OWN_GROUP, **options)
        handle = c_void_p(int(self._process._handle))  # type: ignore[attr-defined]
        try:
            self._job = c_void_p(_call("CreateJobObjectW", None, None))
            limits = _Limits(flags=_KILL_ON_CLOSE)
            _call("SetInformationJobObject", self._job, limits.kind, ctypes.byref(limits), ctypes.sizeof(limits))
            _call("AssignProcessToJobObject", self._job, handle)
            waiting = psutil.Process(self._process.pid)
            self.started = time.perf_counter()
            waiting.resume()
        except BaseException:
            self._process.kill()
            raise

    def wait(self) -> int:
        """The program's exit code, once it has ended. That sets ``cpu`` and ``memory``."""
        # Wine's jobs keep no accounts.
        if self._measuring and not self._ask(_Limits()).peak_of_a_process:
            self._sample()
        code: int = self._process.wait()
        if peak := self._ask(_Limits()).peak_of_a_process:
            accounts = self._ask(_Accounts())
            self.cpu, self.memory = (accounts.user + accounts.kernel) / _TICKS_A_SECOND, peak
        return code

    def _sample(self) -> None:
        """Watch the program to its end. What it takes in its last moments is missed."""
        threads: dict[tuple[int, int], float] = {}
        while self._process.poll() is None:
            with suppress(psutil.Error, OSError):
                root = psutil.Process(self._process.pid)
                for member in (root, *root.children(recursive=True)):
                    self.memory = max(self.memory or 0, member.memory_info().peak_wset)  # type: ignore[attr-defined]
                    for number, user, system in member.threads():
                        threads[member.pid, number] = max(threads.get((member.pid, number), 0), user + system)
                    self.cpu = sum(threads.values())
            time.sleep(_SAMPLING_SECONDS)

    def end(self) -> None:
        """End all that still runs, and wait for it, as its files cannot be moved until then."""
        _call("TerminateJobObject", self._job, 1)
        self._process.wait()
        deadline = time.monotonic() + _ENDING_SECONDS
        while self._ask(_Accounts()).active and time.monotonic() < deadline:
            time.sleep(0.002)
        _call("CloseHandle", self._job)

    def _ask(self, facts: _Accounts | _Limits) -> Any:
        _call("QueryInformationJobObject", self._job, facts.kind, ctypes.byref(facts), ctypes.sizeof(facts), None)
        return facts
