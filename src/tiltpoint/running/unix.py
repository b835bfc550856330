"""A program and its descendants on Unix: a process group, which the guardian ends if this process is killed."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tiltpoint.running.guardian import Guardian, end_group, end_tree

_GUARDIAN = Guardian()
_METER = [sys.executable, "-I", "-S", str(Path(__file__).with_name("meter.py"))]


class ProcessGroup:
    """Starts a program. ``options`` are those of ``Popen``."""

    def __init__(self, arguments: Sequence[str], *, measure: str, **options: Any) -> None:
        self.cpu: float | None = None
        self.memory: int | None = None
        self._reading = tempfile.TemporaryFile() if measure == "memory" else None  # noqa: SIM115
        if self._reading is not None:
            arguments = [*_METER, str(self._reading.fileno()), *arguments]
            options["pass_fds"] = [self._reading.fileno()]
        _GUARDIAN.start()
        self.started = time.perf_counter()
        # In a group of its own the program misses our Ctrl-C, which would pass for a failure of its own.
        self._process = subprocess.Popen(arguments, start_new_session=True, **options)
        _GUARDIAN.watch(self._process.pid)

    def wait(self) -> int:
        """The program's exit code, once it has ended. That sets ``cpu`` and ``memory``."""
        _, status, usage = os.wait4(self._process.pid, 0)
        code = self._process.returncode = os.waitstatus_to_exitcode(status)
        self.cpu = usage.ru_utime + usage.ru_stime
        if self._reading is not None:
            with self._reading:
                if words := os.pread(self._reading.fileno(), 100, 0).split():
                    code, self.cpu, self.memory = int(words[0]), float(words[1]), int(words[2])
        return code

    def end(self) -> None:
        """End all that still runs."""
        if self._process.returncode is None:
            end_tree(self._process.pid)
        end_group(self._process.pid)
        _GUARDIAN.release(self._process.pid)
        self._process.wait()
