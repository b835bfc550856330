"""How long planning takes: ``python -m benchmarks.trials.speed``. Figures are medians of wall-clock time."""

import statistics
import time
from functools import partial

import numpy as np

from tiltpoint import trials

TERMS = {"uses": 10_000, "cost": 1, "lower_is_better": False}


def observations(size, rng):
    """Five results of each alternative on shared instances; the noise is five times the spread of the means."""
    outcomes = rng.normal(size=(size, 1)) + rng.normal(0, 3, 5) + rng.normal(0, 4, (size, 5))
    return [(f"a{who}", where, x) for who, row in enumerate(outcomes.tolist()) for where, x in enumerate(row)]


def median_seconds(work, repeats=5):
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def planners(size, rng):
    rows = observations(size, rng)
    beliefs = {f"a{who}": trials.Belief(mean, 1, 5) for who, mean in enumerate(rng.normal(size=size).tolist())}
    return {
        "Robust plan, from beliefs": partial(trials.plan, beliefs, **TERMS),
        "Robust plan, from 5 results each": partial(trials.plan, rows, **TERMS),
        "EURIKA, from beliefs": partial(trials.plan, beliefs, method="eurika", **TERMS),
        "EURIKA, from 5 results each": partial(trials.plan, rows, method="eurika", **TERMS),
        "New campaign and its first trial": lambda: trials.Campaign(rows, **TERMS).ask(),
    }


def ask_and_tell(rng, **terms):
    campaign = trials.Campaign(observations(20, rng), lower_is_better=False, **terms)
    return median_seconds(lambda: campaign.tell(campaign.ask(), rng.normal(0, 5)), 300)


def main():
    rng = np.random.default_rng(0)
    sizes = (100, 1_000, 10_000, 100_000)
    columns = [{name: median_seconds(work, 3) for name, work in planners(size, rng).items()} for size in sizes]
    print(f"{'Alternatives':34}" + "".join(f"{size:>10,}" for size in sizes))
    for name in columns[0]:
        print(f"{name:34}" + "".join(f"{column[name]:9.3f}s" for column in columns))
    print(f"Ask and tell, 20 alternatives, paid: {1e3 * ask_and_tell(rng, uses=10**7, cost=1):.3f} ms")
    print(f"Ask and tell, 20 alternatives, jobs: {1e3 * ask_and_tell(rng, uses=300, trials_count=True):.3f} ms")


if __name__ == "__main__":
    main()
