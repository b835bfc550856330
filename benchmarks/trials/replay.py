"""Regret on real run times, beside the paper's model and tuned peers: ``python -m benchmarks.trials.replay``.

Each stage saves its regrets in benchmarks/out/trials/, and the report reads all that are there.
"""

import argparse
from collections import defaultdict
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.trials import ours, peers
from benchmarks.trials.aslib import SETTINGS, TUNING_SEED, replays, scenarios
from tiltpoint.trials.beliefs import tuning

OUT = Path(__file__).parents[1] / "out" / "trials"
MAIN = ("MT", "paid")
HELD_OUT = ", held out"
_CANDIDATES = 30
_BLOCK = 100


def regrets(policy, setting, replicates, first_seed=0):
    """Regret by scenario and replicate. ``policy`` may be a list, with one for each scenario."""
    each = replays(replicates, first_seed).values()
    policies = policy if isinstance(policy, list) else [policy] * len(each)
    pairs = zip(policies, each, strict=True)
    return np.array([replay.regret(SETTINGS[setting], *play(replay, SETTINGS[setting])) for play, replay in pairs])


def held_out_best(scores):
    """For each scenario, the configuration (row) with the least regret on the other scenarios."""
    return (scores.sum(axis=1, keepdims=True) - scores).argmin(axis=0)


def paper_stage(tuning_replicates):
    for setting in MAIN:
        yield "EURIKA", setting, partial(ours.one_shot, method="eurika")
        yield "FNE", setting, partial(ours.one_shot, method="fne")


def peers_stage(tuning_replicates):
    """Unlike ours, each peer is tuned anew for each setting."""
    for setting in SETTINGS:
        yield "Prior-best", setting, peers.prior_best
        count = tuning_replicates if setting in MAIN else tuning_replicates // 3
        for name, (peer, grid) in peers.grids(SETTINGS[setting]).items():
            policies = [partial(peer, **options) for options in grid]
            scores = np.array([regrets(policy, setting, count, TUNING_SEED).mean(axis=1) for policy in policies])
            best = scores.sum(axis=1).argmin()
            print(f"{name}, {setting}: {grid[best]}", flush=True)
            yield name, setting, policies[best]
            if setting in MAIN:
                yield name + HELD_OUT, setting, [policies[at] for at in held_out_best(scores)]


def sequential_stage(tuning_replicates):
    for setting in SETTINGS:
        yield "Sequential", setting, ours.sequential


def one_shot_stage(tuning_replicates):
    for setting in (*MAIN, "paid 300"):
        yield "One-shot", setting, ours.one_shot


def random_tuning(seed):
    """Every constant that affects regret, times a factor between a third and three (less, where that is absurd)."""
    rng = np.random.default_rng(seed)
    changed = {}
    for name, value in vars(tuning).items():
        if not name.isupper():
            continue
        widest = 1.5 if name in ("OPTIMISM", "ROOT_SCALE", "REACH") else 2 if name.endswith("CORRELATION") else 3
        factor = widest ** rng.uniform(-1, 1)
        changed[name] = (value[0], value[1] * factor) if isinstance(value, tuple) else value * factor
    return changed


def tuned(policy, constants):
    """``policy`` with these constants in place of the shipped ones."""
    return patch.multiple(tuning, **constants)(policy)


def held_out_stage(tuning_replicates):
    """The shipped constants saw all scenarios, so they are not among the candidates."""
    candidates = [random_tuning(seed) for seed in range(_CANDIDATES)]
    scores = np.zeros((len(candidates), len(scenarios())))
    for row, constants in zip(scores, candidates, strict=True):
        for setting in MAIN:
            policy = tuned(ours.sequential, constants)
            row += regrets(policy, setting, tuning_replicates // 5, TUNING_SEED).mean(axis=1)
    best = held_out_best(scores)
    print("Candidates chosen:", best, flush=True)
    for setting in MAIN:
        for name, policy in (("Sequential", ours.sequential), ("One-shot", ours.one_shot)):
            yield name + HELD_OUT, setting, [tuned(policy, candidates[at]) for at in best]


STAGES = {
    "sequential": sequential_stage,
    "one-shot": one_shot_stage,
    "paper": paper_stage,
    "peers": peers_stage,
    "held-out": held_out_stage,
}


def run_stage(stage, replicates, tuning_replicates, resume):
    """Saves after each block of replicates, so that a run cut short can still be reported."""
    policies = list(STAGES[stage](tuning_replicates))
    path, blocks, done = OUT / f"{stage}.npz", defaultdict(list), 0
    if resume and path.exists():
        for key, values in np.load(path).items():
            blocks[key], done = [values], values.shape[1]
    for first in range(done, replicates, _BLOCK):
        for name, setting, policy in policies:
            blocks[f"{name}|{setting}"].append(regrets(policy, setting, min(_BLOCK, replicates - first), first))
        np.savez(path, **{key: np.hstack(parts) for key, parts in blocks.items()})
        print(f"{stage}: {min(first + _BLOCK, replicates)} replicates", flush=True)


def _mean(values):
    """The mean over scenarios and replicates, and its standard error over replicates."""
    by_replicate = np.atleast_2d(values).mean(axis=0)
    return f"{by_replicate.mean():.1f} ± {by_replicate.std(ddof=1) / np.sqrt(len(by_replicate)):.1f}"


def _ratio(top, bottom):
    """A ratio of means on the same replicates, with its standard error by the delta method."""
    shared = min(top.shape[1], bottom.shape[1])
    top, bottom = top.mean(axis=0)[:shared], bottom.mean(axis=0)[:shared]
    ratio = top.mean() / bottom.mean()
    return f"{ratio:.3f} ± {(top - ratio * bottom).std(ddof=1) / np.sqrt(len(top)) / bottom.mean():.3f}"


def _table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(line) + " |" for line in lines) + "\n"


def report(found):
    """Markdown tables of what the stages have ``found``, by (policy, setting)."""
    names = list(dict.fromkeys(name for name, _ in found))
    rows = [[name, *(_mean(found[name, s]) if (name, s) in found else "" for s in SETTINGS)] for name in names]
    yield _table(["Regret, %", *SETTINGS], rows)
    for suffix in ("", HELD_OUT):
        for setting in MAIN:
            rivals = [(name + suffix, setting) for name in peers.grids(SETTINGS[setting])]
            needed = [("Sequential" + suffix, setting), ("One-shot" + suffix, setting), ("EURIKA", setting)]
            if not all(key in found for key in needed + rivals):
                continue
            best = min(rivals, key=lambda key: found[key].mean())
            sequential, one_shot, eurika, peer = (found[key] for key in [*needed, best])
            columns = zip(scenarios(), sequential, one_shot, eurika, peer, strict=True)
            rows = [[scenario, *map(_mean, values)] for scenario, *values in columns]
            rows.append(["Over EURIKA's", _ratio(sequential, eurika), _ratio(one_shot, eurika), "", ""])
            rows.append(["Over the best peer's", _ratio(sequential, peer), "", "", ""])
            yield _table([setting + suffix, "Sequential", "One-shot", "EURIKA", best[0].removesuffix(suffix)], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stage", action="append", choices=[*STAGES, "report"], help="default: all")
    parser.add_argument("--replicates", type=int, default=1000)
    parser.add_argument("--tuning-replicates", type=int, default=250)
    parser.add_argument("--resume", action="store_true", help="add to the saved replicates")
    args = parser.parse_args()
    OUT.mkdir(parents=True, exist_ok=True)
    for stage in [stage for stage in args.stage or STAGES if stage in STAGES]:
        run_stage(stage, args.replicates, args.tuning_replicates, args.resume)
    saved = [np.load(path) for stage in STAGES if (path := OUT / f"{stage}.npz").exists()]
    print("\n".join(report({tuple(key.split("|")): part[key] for part in saved for key in part})))


if __name__ == "__main__":
    main()
