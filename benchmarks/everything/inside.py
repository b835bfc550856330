"""Times one feature through the library or the web API, in a process of its own, and prints the seconds."""

import statistics
import sys
import time
from functools import partial
from pathlib import Path

from benchmarks.common import processor_time
from benchmarks.everything.features import BY_NAME
from benchmarks.everything.inputs import Files

CLOCKS = {"wall": time.perf_counter, "processor": processor_time}
_ENOUGH = 0.1
_TOO_LONG_TO_REPEAT = 2


def repeated(work, clock):
    """The median of the calls that fit in a tenth of a second, after one that imports and compiles."""

    def once():
        started = clock()
        work()
        return clock() - started

    if (first := once()) > _TOO_LONG_TO_REPEAT:
        return first
    found = []
    while sum(found) < _ENOUGH:
        found.append(once())
    return statistics.median(found)


def seconds(name, interface, folder, clock):
    feature, files = BY_NAME[name], Files(Path(folder))
    if interface == "library":
        return repeated(partial(feature.library, files), CLOCKS[clock])
    from tests.web.serving import serving

    opened = {"model": files.dxi, "table": files.table} if files.dxi.exists() else {"observations": files.table}
    with serving(**opened) as web:
        return repeated(partial(feature.web, files, web), CLOCKS[clock])


if __name__ == "__main__":
    print(seconds(*sys.argv[1:]))
