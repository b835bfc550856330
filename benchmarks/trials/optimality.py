"""How often a plan is as good as trying every allocation: ``python -m benchmarks.trials.optimality``."""

import argparse
from itertools import combinations

import numpy as np

from tiltpoint import trials

CAPS = {2: 60, 3: 24, 4: 14, 5: 10, 6: 8}
"""The most trials in all, by the number of alternatives."""


def small_case(seed):
    """Random beliefs and terms: paid, paid within a budget, discounted, or with trials as uses."""
    rng = np.random.default_rng(seed)
    size = int(rng.choice(list(CAPS)))
    names = "abcdef"[:size]
    beliefs = {n: trials.Belief(rng.normal(), rng.lognormal(0, 0.6), rng.lognormal(0.8, 0.7)) for n in names}
    terms = {"lower_is_better": False, "uses": int(10 ** rng.uniform(1.5, 3.5)), "max_trials": CAPS[size]}
    if seed % 4 == 0:
        return beliefs, {**terms, "trials_count": True}
    terms["cost"] = {name: rng.lognormal(0, 0.8) for name in names}
    if seed % 4 == 1:
        terms["budget"] = rng.uniform(0.3, 1) * CAPS[size]
    if seed % 4 == 2:
        terms["discount"] = rng.uniform(0.95, 1)
    return beliefs, terms


def allocations(size, cap):
    """Every way to give at most ``cap`` trials to ``size`` alternatives."""
    return np.diff(np.array(list(combinations(range(cap + size), size))), prepend=-1) - 1


def shortfall(seed, method):
    """The share of the best gain that the plan misses, or None where buying nothing is best."""
    beliefs, terms = small_case(seed)
    plan = trials.plan(beliefs, method=method, **terms)
    best = plan._utility.gains(allocations(len(beliefs), terms["max_trials"])).max()
    return 1 - plan.gain / best if best > 1e-6 else None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    for method in ("robust", "eurika"):
        found = {seed: shortfall(seed, method) for seed in range(args.seed, args.seed + args.cases)}
        found = {seed: short for seed, short in found.items() if short is not None}
        missed = {seed: f"{short:.2%}" for seed, short in found.items() if short > 0.001}
        print(f"{method}: {len(found) - len(missed)} of {len(found)} cases worth buying in are within 0.1%", missed)


if __name__ == "__main__":
    main()
