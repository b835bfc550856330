"""The flips that each heuristic needs on each formula, worked out once and kept in ``benchmarks/out``."""

from pathlib import Path

import numpy as np

OUT = Path(__file__).parents[1] / "out"

HEURISTICS = {"GSAT": 0.0, "40% walk": 0.4, "60% walk": 0.6, "80% walk": 0.8}
FORMULAS = 1_000
MAX_FLIPS = 100_000


def flip_counts(*, restart):
    """A row for each formula and a column for each heuristic. A search that gave up counts ``MAX_FLIPS``."""
    cache = OUT / f"gsat-flips-{FORMULAS}-{MAX_FLIPS}-{restart}.csv"
    if not cache.exists():
        from benchmarks.gsat.formulas import satisfiable_formulas
        from benchmarks.gsat.search import gsat

        seeds = np.random.default_rng(restart).integers(2**31, size=(FORMULAS, len(HEURISTICS)))
        counts = [
            [
                gsat(formula, walk, MAX_FLIPS, restart, seed)[0]
                for walk, seed in zip(HEURISTICS.values(), row, strict=True)
            ]
            for formula, row in zip(satisfiable_formulas(FORMULAS, seed=2007), seeds, strict=True)
        ]
        OUT.mkdir(exist_ok=True)
        np.savetxt(cache, counts, fmt="%d", delimiter=",", header=",".join(HEURISTICS))
    return np.loadtxt(cache, delimiter=",")
