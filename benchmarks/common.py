"""What the benchmarks share: where things are, random starts, timing and result tables."""

import compileall
import os
import random
import statistics
import subprocess
import sys
import time
import timeit
from contextlib import suppress
from pathlib import Path

import psutil

import tiltpoint

SHARED = Path(os.environ.get("TILTPOINT_SHARED", Path(__file__).parents[2] / "shared"))
MODELS = SHARED / "dex" / "models"
OUT = Path(__file__).parent / "out"
COMMAND = str(Path(sys.executable).with_name("tiltpoint"))


def load(name):
    return tiltpoint.load(MODELS / f"{name}.dxi")


def random_starts(model, count, seed):
    """Alternatives by name, each value equally likely."""
    rng = random.Random(seed)
    columns = {node.name: rng.choices(node.scale.values, k=count) for node in model.inputs if not node.fault}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def catalogue(model, count, seed):
    """Each action costs 20 to 300, and moves 1 to 4 inputs by +1, sometimes +2 or -1."""
    rng = random.Random(seed)
    inputs = [node.name for node in model.inputs_of(model.goal()) if node.scale.ordered]
    return [
        {
            "name": f"Action {number}",
            "cost": rng.randint(20, 300),
            "steps": {name: rng.choice([1, 1, 1, 1, 2, -1]) for name in rng.sample(inputs, rng.randint(1, 4))},
        }
        for number in range(count)
    ]


def timed(work, *args, **options):
    """The seconds that one call takes, and its result."""
    started = time.perf_counter()
    result = work(*args, **options)
    return time.perf_counter() - started, result


def median_seconds(repeats, work, *args, **options):
    return statistics.median(timed(work, *args, **options)[0] for _ in range(repeats))


def best_seconds(work):
    """One call's processor time: the best of five rounds of at least 30 ms, after a call to warm up."""
    timer = timeit.Timer(work, timer=time.process_time)
    work()
    calls = max(1, round(0.03 / max(timer.timeit(1), 1e-6)))
    return min(timer.repeat(5, calls)) / calls


def processor_time():
    """The seconds that this process and its finished children have worked."""
    spent = os.times()
    return time.process_time() + spent.children_user + spent.children_system


def compile_package():
    """An installed package has its bytecode; a checkout may not."""
    compileall.compile_dir(Path(tiltpoint.__file__).parent, quiet=1)


def run_measured(*words, output=subprocess.DEVNULL, clock=time.perf_counter):
    """A program's seconds and its peak memory in MB, which is sampled every 10 ms."""
    started, peak = clock(), 0
    with subprocess.Popen(list(map(str, words)), stdout=output, stderr=subprocess.PIPE) as process:
        watched, messages = psutil.Process(process.pid), None
        while messages is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, watched.memory_info().rss)
            with suppress(subprocess.TimeoutExpired):
                _, messages = process.communicate(timeout=0.01)
    seconds = clock() - started
    if process.returncode:
        raise RuntimeError(messages.decode())
    return seconds, peak / 1e6


def duration(seconds):
    unit, size = ("s", 1) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6)
    return f"{float(f'{seconds / size:.3g}'):g} {unit}"


def times(ratio):
    return f"{float(f'{ratio:.3g}' if ratio >= 100 else f'{ratio:.2g}'):,g}×"


def print_rows(headers, rows):
    """A Markdown table, printed as its rows come."""
    print(f"\n| {' | '.join(headers)} |\n|{' --- |' * len(headers)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
