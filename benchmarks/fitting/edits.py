"""Calibration's errors, time and growth: python benchmarks/fitting/edits.py [errors|speed|growth ...]"""

import math
import sys
import time
import tracemalloc
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))
from common import duration, load, print_rows, times
from planted import frame_of, noisy, outcomes, plant, random_rows, tables_of

import tiltpoint

MODELS = ("masc2", "nursery", "ipsim_pv", "agrifood_env_production", "pd_medchange", "dexifruits")
SEEDS = range(100, 110)


def observed(model, truth, count, rng):
    rows = random_rows(model, count, rng)
    return frame_of(model, rows, noisy(model, outcomes(model, rows, truth), 0.1, rng))


def trial(model, least, seed):
    """The errors on fresh rows before and after. Without ``least``, nothing is planted."""
    rng = np.random.default_rng(seed)
    truth = tables_of(model) if least is None else plant(model, 6, least, rng)
    found = tiltpoint.calibrate(model, observed(model, truth, 1000, rng), observed="seen")
    fresh = random_rows(model, 20_000, rng)
    return [np.mean(outcomes(own, fresh) != outcomes(model, fresh, truth)) for own in (model, found.model)]


def errors():
    def row(name):
        model, cells = load(name), []
        for least in (0.01, 0):
            before, after = np.array([trial(model, least, seed) for seed in SEEDS]).T
            left = f"{before.mean():.1%} → {after.mean():.2%} ({after.sum() / max(before.sum(), 1e-9):.3f})"
            cells.append(left if before.any() else "There are none")
        changed = np.array([trial(model, None, seed)[1] for seed in SEEDS])
        return name, *cells, f"{changed.mean():.3%}, at most {changed.max():.2%}"

    print_rows(["Model", "Six edits of 1% or more", "Six of any size", "None: changed"], map(row, MODELS))


def seconds(work):
    started = time.process_time()
    work()
    return time.process_time() - started


def speed():
    model, ours, pairs = load("masc2"), [], []
    tables = tables_of(model)
    edits = [
        (index, rule, value)
        for index, results in tables.items()
        for rule, result in enumerate(results)
        for value in range(len(model.nodes[index].scale))
        if value != result
    ]
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        frame, rows = observed(model, plant(model, 6, 0.01, rng), 1000, rng), random_rows(model, 1000, rng)
        labels, sample = outcomes(model, rows), rng.integers(len(edits), size=(200, 2)).tolist()

        def enumerate_sample(sample=sample, rows=rows, labels=labels):
            for pair in sample:
                tried = dict(tables)
                for index, rule, value in map(edits.__getitem__, pair):
                    tried[index] = tried[index].copy()
                    tried[index][rule] = value
                np.count_nonzero(outcomes(model, rows, tried) != labels)

        ours.append(seconds(lambda frame=frame: tiltpoint.calibrate(model, frame, observed="seen")))
        pairs.append(seconds(enumerate_sample) / len(sample) * math.comb(len(edits), 2))
    ours, pairs = np.median(ours), np.median(pairs)
    header = ["calibrate", f"All {math.comb(len(edits), 2):,} pairs", "Ratio"]
    print_rows(header, [[duration(ours), duration(pairs), times(pairs / ours)]])


def growth():
    model, rng = load("masc2"), np.random.default_rng(SEEDS[0])
    truth = plant(model, 6, 0.01, rng)

    def row(count):
        frame = observed(model, truth, count, rng)
        checked = seconds(lambda: tiltpoint.validate(model, frame, observed="seen"))
        tracemalloc.start()
        tiltpoint.calibrate(model, frame, observed="seen")
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        fitted = seconds(lambda: tiltpoint.calibrate(model, frame, observed="seen"))
        return f"{count:,}", duration(checked), duration(fitted), f"{peak / 1e6:.0f} MB"

    print_rows(["Rows", "validate", "calibrate", "Its peak memory"], map(row, (1000, 10_000, 100_000)))


if __name__ == "__main__":
    for part in sys.argv[1:] or ("errors", "speed", "growth"):
        {"errors": errors, "speed": speed, "growth": growth}[part]()
