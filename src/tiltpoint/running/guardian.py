"""Ending process trees on Unix, also after the process that started them has been killed.

A killed process clears nothing up, so its programs would run on past their time limit, and beside their
own repeats when the run resumes. Run as a script, this module prevents that. It reads ``+PID`` and
``-PID`` lines as programs start and end, and ends those that remain when its input closes.
"""

import atexit
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from typing import IO

import psutil


def end_tree(pid: int) -> None:
    """End a running process and its descendants, even those that have left its group."""
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        root.suspend()  # So that it starts nothing more while its family is listed.
        for member in [*root.children(recursive=True), root]:
            with suppress(psutil.Error):
                member.kill()


def end_group(pid: int) -> None:
    """End what remains of the group that ``pid`` led: those whose parent has gone."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)


class Guardian:
    """This process's line to the script."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._line: IO[bytes] | None = None

    def start(self) -> None:
        """Start the script unless it runs, and wait for it, so that its start-up slows no timed program."""
        with self._lock:
            if self._line is None:
                script = subprocess.Popen(
                    [sys.executable, "-P", __file__],
                    bufsize=0,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    start_new_session=True,
                )
                assert script.stdout is not None
                script.stdout.readline()
                atexit.register(script.communicate)
                self._line = script.stdin

    def watch(self, pid: int) -> None:
        """Have this program ended if we die."""
        self._send(pid)

    def release(self, pid: int) -> None:
        """Forget a program that has ended, as its number may be given to another."""
        self._send(-pid)

    def _send(self, number: int) -> None:
        # Losing the guardian is no reason to stop the work.
        with self._lock, suppress(OSError, ValueError):
            if self._line is not None:
                self._line.write(b"%+d\n" % number)


def _guard() -> None:
    print(flush=True)
    running = set()
    for number in map(int, sys.stdin):
        if number > 0:
            running.add(number)
        else:
            running.discard(-number)
    for pid in running:
        end_tree(pid)
        end_group(pid)


if __name__ == "__main__":
    _guard()
