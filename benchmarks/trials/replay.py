"""Regret on real run times, beside the paper's model and tuned peers: ``python -m benchmarks.trials.replay``.

Every policy is tuned by the same routine and with the same effort. So many ``--candidates`` are drawn from its
ranges and replayed on every scenario. Each scenario is then reported, on other replicates, with the candidate that
did best on the other seven. Tiltpoint's ranges are its constants, halved to doubled. Its design, like the peers'
ranges, was chosen with all eight scenarios in view, so other data may do worse.

Regrets are kept in benchmarks/out/trials/, so a run can be stopped and go on later. Delete them after a change.
"""

import argparse
import hashlib
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.trials import ours, peers
from benchmarks.trials.aslib import DESIGN_SEED, SETTINGS, replays, scenarios
from tiltpoint.trials.beliefs import tuning

OUT = Path(__file__).parents[1] / "out" / "trials"
CONSTANTS = {
    "jobs, cut": ("FRAILTY", "SMOOTHING", "FOCUS", "CURIOSITY"),
    "paid, cut": ("WARINESS", "SHORT_RUN", "PERSISTENCE"),
    "jobs": ("WARINESS", "OPTIMISM", "HORIZON"),
    "paid": ("WARINESS",),
}
"""Those that bear on the regret of a campaign, in the settings that are tuned."""


def with_constants(policy, replay, setting, **constants):
    """``policy`` with these constants in place of the shipped ones."""
    with patch.dict(vars(tuning), constants):
        return policy(replay, setting)


def policies(name):
    """Each policy for the setting of this name, and its ranges."""
    setting = SETTINGS[name]
    campaign = partial(with_constants, ours.campaigns if setting.cut else ours.sequential)
    ranges = {key: (getattr(tuning, key) / 2, getattr(tuning, key) * 2) for key in CONSTANTS.get(name, ())}
    if "SMOOTHING" in ranges:
        ranges["SMOOTHING"] = (0.5, 0.9)
    found = {"Campaign": (campaign, ranges), "Campaign, as shipped": (campaign, {}), **peers.spaces(setting)}
    if not setting.cut:
        found["One-shot plan"] = ours.one_shot, {}
        found["EURIKA"] = partial(ours.one_shot, method="eurika"), {}
        found["FNE"] = partial(ours.one_shot, method="fne"), {}
        found["Prior-best"] = peers.prior_best, {}
    return found


def candidates(ranges, count):
    """A Latin hypercube: each range is cut into ``count`` equal steps of its logarithm, and each step is used once."""
    rng, columns = np.random.default_rng(0), {}
    for name, given in ranges.items():
        shares = (rng.permutation(count) + 0.5) / count
        if isinstance(given, list):
            columns[name] = [given[int(share * len(given))] for share in shares]
        else:
            columns[name] = [float(f"{given[0] * (given[1] / given[0]) ** share:.3g}") for share in shares]
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)] or [{}]


def regrets(label, policy, options, name, scenario, replicates, first_seed=0):
    """The regret of each replicate. Only those that are not saved yet are replayed."""
    key = hashlib.sha256(repr((label, options, name, scenario, first_seed)).encode()).hexdigest()[:16]
    path = OUT / f"{key}.npy"
    saved = np.load(path) if path.exists() else np.zeros(0)
    if len(saved) < replicates:
        replay, setting = replays(replicates - len(saved), first_seed + len(saved))[scenario], SETTINGS[name]
        saved = np.append(saved, replay.regret(setting, *policy(replay, setting, **options)))
        np.save(path, saved)
    return saved[:replicates]


def held_out_best(scores):
    """For each scenario (column), the candidate (row) with the least regret on the other scenarios."""
    return (scores.sum(axis=1, keepdims=True) - scores).argmin(axis=0)


def held_out(label, policy, ranges, name, args):
    """The regret by scenario and replicate, each scenario with options that were chosen without it."""
    run, drawn = partial(regrets, label, policy), candidates(ranges, args.candidates)
    best = [0] * len(scenarios())
    if ranges:
        tuning_runs = args.tuning_replicates, DESIGN_SEED
        scores = [[run(options, name, each, *tuning_runs).mean() for each in scenarios()] for options in drawn]
        best = held_out_best(np.array(scores))
    return np.array([run(drawn[at], name, each, args.replicates) for at, each in zip(best, scenarios(), strict=True)])


def row(label, values):
    """The mean over scenarios, its standard error over replicates, and each scenario's mean."""
    error = values.mean(axis=0).std(ddof=1) / np.sqrt(values.shape[1])
    cells = [label, f"{values.mean():.2f} ± {error:.2f}", *(f"{each:.1f}" for each in values.mean(axis=1))]
    return "| " + " | ".join(cells) + " |"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--setting", action="append", choices=SETTINGS, help="default: the two that cut runs")
    parser.add_argument("--policy", action="append", help="default: all")
    parser.add_argument("--replicates", type=int, default=10)
    parser.add_argument("--candidates", type=int, default=6)
    parser.add_argument("--tuning-replicates", type=int, default=8)
    args = parser.parse_args()
    OUT.mkdir(parents=True, exist_ok=True)
    for name in args.setting or list(SETTINGS)[:2]:
        print(f"\n| Regret, %: {name} | All | {' | '.join(scenarios())} |\n" + "| --- " * (len(scenarios()) + 2) + "|")
        for label, (policy, ranges) in policies(name).items():
            if label in (args.policy or [label]):
                print(row(label, held_out(label, policy, ranges, name, args)), flush=True)


if __name__ == "__main__":
    main()
