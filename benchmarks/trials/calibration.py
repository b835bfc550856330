"""How often a finished campaign's choice is the best, by the chance that it states.

``python -m benchmarks.trials.calibration`` replays the real run times, and draws other kinds of outcomes. A chance is
a statement about many problems: on one fixed problem with a wide gap the choice is right more often than it says.
"""

import argparse

import numpy as np

from benchmarks.trials import ours
from benchmarks.trials.aslib import SETTINGS, replays
from tiltpoint import trials

BANDS = (0, 0.5, 0.7, 0.9, 1)
TIMED = {"uses": 1000, "cost": "outcome", "lower_is_better": True}


def near_ties(rng):
    """Two to four alternatives whose means differ by about a tenth of the noise."""
    means = 10 + rng.normal(0, 0.1, rng.integers(2, 5))
    return means, lambda: rng.normal(means, 1), TIMED | ({"cost": 0.2} if rng.random() < 0.5 else {})


def any_gaps(rng):
    """The same with gaps from a twentieth of the noise to twice it, on instances that matter little or much."""
    means, shared = 100 + rng.normal(0, 0.05 * 40 ** rng.random(), rng.integers(2, 5)), rng.choice([0, 1, 5])
    return means, lambda: rng.normal(means + rng.normal(0, shared), 1), TIMED | {"cost": 1}


def heavy_tails(rng):
    """Two solvers, whose order on easy instances says nothing of their order on the rare hard ones."""
    easy, hard, share = rng.lognormal(0, 0.3, 2), 40 * rng.lognormal(0, 0.8, 2), rng.uniform(0.05, 0.2)
    means = (1 - share) * easy + share * hard
    return means, lambda: (hard if rng.random() < share else easy) * rng.normal(1, 0.03, 2), TIMED


def rates(rng):
    """Two or three rates of failure, rare or common, close or apart."""
    logits = rng.uniform(-3, 0) + rng.normal(0, 0.1 * 10 ** rng.random(), rng.integers(2, 4))
    means = 1 / (1 + np.exp(-logits))
    return means, lambda: 1.0 * (rng.random(len(means)) < means), TIMED | {"cost": 0.2}


def drawn(kind, seed):
    """A finished campaign on a problem of this kind, and the best alternative."""
    means, draw, terms = kind(np.random.default_rng(seed))
    campaign, instances = trials.Campaign(alternatives=map(str, range(len(means))), **terms), {}
    while trial := campaign.ask():
        if trial.instance not in instances:
            instances[trial.instance] = draw()
        campaign.tell(trial, instances[trial.instance][int(trial.alternative)])
    return campaign, str(means.argmin())


def replayed(name, replicates, first_seed=0):
    """The same for each replicate of each scenario."""
    setting = SETTINGS[name]
    for replay in replays(replicates, first_seed).values():
        bought = None if setting.cut or setting.trials_count else ours.sequential(replay, setting)[0]
        for at in range(replicates):
            if bought is None:
                campaign = ours.finished_campaign(replay, setting, at)[0]
            else:
                campaign = trials.Campaign(ours.rows_of(replay, setting, at, bought[:, at]), **TIMED)
            yield campaign, str(replay.truth.argmin())


def verdicts(ends):
    """The chance stated for each campaign's choice, and whether that choice was the best."""
    choices = ((campaign, campaign.choice(), best) for campaign, best in ends)
    return np.array([(c.estimates()[int(choice)].chance, choice == best) for c, choice, best in choices]).T


def row(label, stated, right):
    band = np.searchsorted(BANDS, stated) - 1
    parts = [band == at for at in range(len(BANDS) - 1)]
    cells = [f"{stated[at].mean():.0%}, {right[at].mean():.0%} ({at.sum()})" if at.any() else "" for at in parts]
    return "| " + " | ".join([label, *cells]) + " |"


def main():
    kinds = {kind.__name__.replace("_", " "): kind for kind in (near_ties, any_gaps, heavy_tails, rates)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kind", action="append", choices=[*kinds, *SETTINGS])
    parser.add_argument("--campaigns", type=int, default=240, help="of each kind")
    parser.add_argument("--first-seed", type=int, default=0, help="the chances were adjusted on seeds below 200")
    args = parser.parse_args()
    print("| Stated, right (campaigns) | " + " | ".join(f"To {high:.0%}" for high in BANDS[1:]) + " |")
    print("| --- " * len(BANDS) + "|")
    for name in args.kind or [*kinds, "paid", "paid, cut", "jobs, cut"]:
        seeds, real = range(args.first_seed, args.first_seed + args.campaigns), (args.campaigns // 8, args.first_seed)
        ends = (drawn(kinds[name], seed) for seed in seeds) if name in kinds else replayed(name, *real)
        print(row(name, *verdicts(ends)), flush=True)


if __name__ == "__main__":
    main()
