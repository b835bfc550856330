"""A script that runs a program on Unix and reports its peak memory: ``meter.py DESCRIPTOR PROGRAM [ARGUMENT ...]``.

Linux counts a program's peak from the size of the process that started it. Started by Tiltpoint, every program would
seem to take 100 MB; started from here, about 6. The report is the exit code, the CPU seconds and the bytes.
"""

import os
import signal
import sys


def _measure(report: int, arguments: list[str]) -> None:
    os.set_inheritable(report, False)
    # posix_spawn would lend the program all of this process's pages; fork copies only the private ones.
    if (pid := os.fork()) == 0:
        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        try:
            os.execv(arguments[0], arguments)
        except OSError as error:
            print(f"Could not start: {error}", file=sys.stderr, flush=True)
            os._exit(127)
    _, status, usage = os.wait4(pid, 0)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    os.write(report, f"{os.waitstatus_to_exitcode(status)} {usage.ru_utime + usage.ru_stime} {peak}".encode())


if __name__ == "__main__":
    _measure(int(sys.argv[1]), sys.argv[2:])
