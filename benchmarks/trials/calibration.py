"""How often a stated chance of being best comes true: ``python -m benchmarks.trials.calibration``."""

import argparse
from collections import defaultdict

import numpy as np

from benchmarks.trials import ours
from benchmarks.trials.aslib import DRAWS, FREE, SETTINGS, Replay, replays
from tiltpoint import trials

BANDS = ((0.45, 0.55), (0.65, 0.75), (0.85, 0.95), (0.95, 1.0))
PAID = {"uses": 3000, "cost": "outcome", "lower_is_better": True}


def rows_of(replay, replicate, counts=None):
    sample = ours.sample_of(replay, SETTINGS["paid"], replicate, counts)
    return list(zip(map(str, sample.who), sample.where.tolist(), sample.outcome.tolist(), strict=True))


def stated(replay):
    """Pairs of an occasion and the estimates given on it."""
    bought = ours.sequential(replay, SETTINGS["paid"])[0]
    for replicate in range(replay.shape[1]):
        free = rows_of(replay, replicate)
        yield "EURIKA, 5 results each", trials.plan(free, method="eurika", trials={}, **PAID).estimates
        yield "Plan, 5 results each", trials.plan(free, trials={}, **PAID).estimates
        yield "Campaign, 5 results each", trials.Campaign(free, **PAID).estimates()
        final = rows_of(replay, replicate, bought[:, replicate])
        yield "Campaign, paid, when it stops", trials.Campaign(final, **PAID).estimates()
        if replicate % 10 == 0:
            campaign = trials.Campaign(free, uses=300, trials_count=True, lower_is_better=True)
            while trial := campaign.ask():
                campaign.tell(trial, replay.run(int(trial.alternative), trial.instance, replicate))
                if (trial.instance - FREE + 1) % 30 == 0:
                    yield "Campaign, jobs, after every 30", campaign.estimates()


def normal_replays(count, rng):
    """Well-behaved outcomes: 2 to 6 alternatives with unequal noise, on instances that matter little or much."""
    for _ in range(count):
        size = rng.integers(2, 7)
        noise = rng.lognormal(0, 0.3, (size, 1)) * rng.normal(size=(size, DRAWS))
        times = (
            100 + rng.normal(0, rng.choice([0.3, 1]), (size, 1)) + rng.normal(0, rng.choice([0, 1, 5]), DRAWS) + noise
        )
        yield Replay(times, rng.integers(DRAWS, size=(DRAWS, 5)))


def show(title, each):
    found = defaultdict(list)
    for replay in each:
        best = str(replay.truth.argmin())
        for occasion, estimates in stated(replay):
            found[occasion] += [(estimate.chance, estimate.name == best) for estimate in estimates]
    print(f"| {title} | " + " | ".join(f"Stated {low:.0%} to {high:.0%}" for low, high in BANDS) + " |")
    print("| --- " * (len(BANDS) + 1) + "|")
    for occasion, pairs in found.items():
        chance, true = np.array(pairs).T
        within = [true[(low < chance) & (chance <= high)] for low, high in BANDS]
        cells = [f"{part.mean():.0%} of {len(part)}" if len(part) else "" for part in within]
        print(f"| {occasion} | " + " | ".join(cells) + " |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replicates", type=int, default=400)
    args = parser.parse_args()
    show("Came true on run times", replays(args.replicates).values())
    print()
    show("Came true on normal outcomes", normal_replays(args.replicates // 2, np.random.default_rng(0)))


if __name__ == "__main__":
    main()
