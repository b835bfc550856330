"""Edits, comparing versions, the checks and ranking.

    python -m benchmarks.analyses.editing

Times are processor time. Edits are the random ones of the tests, each followed by evaluating 1,000 rows. A first
ranking includes placing every rule of the model; later ones reuse that.
"""

import random
import statistics
import time
from contextlib import suppress

import numpy as np
import polars as pl

import tiltpoint
from benchmarks.common import duration, load, print_rows, times
from tests.editing import random_edit
from tiltpoint.analyses import qq2
from tiltpoint.engine.evaluate.evaluator import evaluator_of_all
from tiltpoint.model.alternatives import Alternatives

NAMES = ("car", "masc2", "dexifruits", "ipsim_pv", "agrifood_full")


def once(work, *args, **options):
    started = time.process_time()
    work(*args, **options)
    return time.process_time() - started


def codes(model, count):
    sizes = np.array([len(node.declared_scale or "-") for node in model.inputs])
    return np.random.default_rng(0).integers(sizes[:, None], size=(len(sizes), count), dtype=np.uint8)


def frame(model, count, gaps=0.0):
    rng, columns = np.random.default_rng(1), zip(model.inputs, codes(model, count), strict=True)
    return pl.DataFrame(
        pl.Series(node.name, [*node.scale.values, None]).gather(
            np.where(rng.random(count) < gaps, len(node.scale), own)
        )
        for node, own in columns
    )


def edits(name):
    model, rng, spent = load(name), random.Random(0), []

    def redraw(edit):
        new = model.edited(edit)
        evaluator_of_all(new, None, "set", True).many(Alternatives(codes(new, 1000)))

    while len(spent) < 60:
        with suppress(tiltpoint.InputError):
            spent.append(once(redraw, random_edit(rng, model)))
    node = model.nodes[model.goal().arguments[0]]
    new, table = model.with_rules(node.name, [node.scale.values[-1]], rows=[0]), frame(model, 1000)
    rows = min(once(tiltpoint.diff, model, new, table, shares=False) for _ in range(3))
    started, found = time.process_time(), tiltpoint.diff(model, new)
    share = duration(time.process_time() - started) + " (sampled)" * bool(found.error)
    return *map(duration, (statistics.median(spent), max(spent), rows)), share, duration(once(tiltpoint.check, model))


def ranks(name, count, gaps):
    model = load(name)
    table = frame(model, count, gaps)
    qq2._offsets.cache_clear()
    first, *later = (once(tiltpoint.rank, model, table) for _ in range(3))
    plain = min(once(tiltpoint.evaluate_all, model, table) for _ in range(2))
    return duration(plain), times(first / plain), times(min(later) / plain)


def main():
    header = ["Model", "Edit, median", "Slowest", "`diff` of 1,000 rows", "`diff`'s share", "`check`"]
    print_rows(header, ((f"`{name}`", *edits(name)) for name in NAMES))
    cases = [(name, count, 0) for name in NAMES[:4] for count in (100_000, 1_000_000)] + [("masc2", 100_000, 0.02)]
    print_rows(
        ["Model", "Rows", "Empty cells", "`evaluate_all`", "First `rank`", "Later"],
        ((f"`{name}`", f"{count:,}", f"{gaps:.0%}", *ranks(name, count, gaps)) for name, count, gaps in cases),
    )


if __name__ == "__main__":
    main()
