"""What the benchmarks share: where things are, random starts, timing and result tables."""

import os
import random
import statistics
import subprocess
import sys
import time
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


def timed(work, *args, **options):
    """The seconds that one call takes, and its result."""
    started = time.perf_counter()
    result = work(*args, **options)
    return time.perf_counter() - started, result


def median_seconds(repeats, work, *args, **options):
    return statistics.median(timed(work, *args, **options)[0] for _ in range(repeats))


def run_measured(*words):
    """A program's seconds and its peak memory in MB, which is sampled every 10 ms."""
    started, peak = time.perf_counter(), 0
    with psutil.Popen(list(map(str, words)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        while process.poll() is None:
            try:
                peak = max(peak, process.memory_info().rss)
                process.wait(0.01)
            except (psutil.TimeoutExpired, psutil.NoSuchProcess):
                continue
        seconds = time.perf_counter() - started
        if process.returncode:
            raise RuntimeError(process.stderr.read().decode())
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
