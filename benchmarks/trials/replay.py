"""Regret on real run times, beside the paper's model and tuned peers: ``python -m benchmarks.trials.replay``.

Each stage saves its regrets in benchmarks/out/trials/, and the report reads all that are there.
"""

import argparse
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.trials import ours, peers
from benchmarks.trials.aslib import SETTINGS, TUNING_SEED, replays, scenarios
from tiltpoint.questions.trials.tuning import TUNED

OUT = Path(__file__).parents[1] / "out" / "trials"
MAIN = ("MT", "paid")
HELD_OUT = ", held out"
_CANDIDATES = 40


def regrets(policy, setting, replicates, first_seed=0):
    """Regret by scenario and replicate. ``policy`` may be a list, with one for each scenario."""
    each = replays(replicates, first_seed).values()
    policies = policy if isinstance(policy, list) else [policy] * len(each)
    pairs = zip(policies, each, strict=True)
    return np.array([replay.regret(SETTINGS[setting], *play(replay, SETTINGS[setting])) for play, replay in pairs])


def held_out_best(scores):
    """For each scenario, the configuration (row) with the least regret on the other scenarios."""
    return (scores.sum(axis=1, keepdims=True) - scores).argmin(axis=0)


def _replicates(setting, replicates):
    """Long campaigns are slow to replay, and vary less."""
    return replicates // 4 if SETTINGS[setting].uses > 3000 else replicates


def paper_stage(replicates):
    for setting in MAIN:
        yield "EURIKA", setting, regrets(partial(ours.one_shot, method="eurika"), setting, replicates)
    for setting in SETTINGS:
        for name, method in (("Prior-best", "prior-best"), ("FNE", "fne")):
            policy = partial(ours.one_shot, method=method)
            yield name, setting, regrets(policy, setting, _replicates(setting, replicates))


def peers_stage(replicates):
    """Unlike ours, each peer is tuned anew for each setting."""
    for setting in SETTINGS:
        count = _replicates(setting, replicates)
        for name, (peer, grid) in peers.grids(SETTINGS[setting]).items():
            policies = [partial(peer, **options) for options in grid]
            scores = np.array([regrets(policy, setting, count // 2, TUNING_SEED).mean(axis=1) for policy in policies])
            best = scores.sum(axis=1).argmin()
            print(f"{name}, {setting}: {grid[best]}")
            yield name, setting, regrets(policies[best], setting, count)
            if setting in MAIN:
                yield name + HELD_OUT, setting, regrets([policies[at] for at in held_out_best(scores)], setting, count)


def ours_stage(replicates):
    for setting in SETTINGS:
        yield "Sequential", setting, regrets(ours.sequential, setting, _replicates(setting, replicates))
        yield "One-shot", setting, regrets(ours.one_shot, setting, _replicates(setting, replicates))


def random_tuning(seed):
    """Every constant that affects regret, times a factor between a third and three (less, where that is absurd)."""
    rng = np.random.default_rng(seed)
    changed = {}
    for name, value in vars(TUNED).items():
        widest = 1.5 if name in ("optimism", "root_scale", "reach") else 2 if name == "correlation" else 3
        factor = widest ** rng.uniform(-1, 1)
        changed[name] = (value[0], value[1] * factor) if isinstance(value, tuple) else value * factor
    return replace(TUNED, **changed)


def held_out_stage(replicates):
    """The shipped constants saw all scenarios, so they are not among the candidates."""
    candidates = [random_tuning(seed) for seed in range(_CANDIDATES)]
    scores = sum(
        np.array(
            [
                regrets(partial(ours.sequential, tuning=tuning), setting, replicates // 10, TUNING_SEED).mean(axis=1)
                for tuning in candidates
            ]
        )
        for setting in MAIN
    )
    best = held_out_best(scores)
    print("Candidates chosen:", best)
    for setting in MAIN:
        for name, policy in (("Sequential", ours.sequential), ("One-shot", ours.one_shot)):
            policies = [partial(policy, tuning=candidates[at]) for at in best]
            yield name + HELD_OUT, setting, regrets(policies, setting, replicates)


STAGES = {"paper": paper_stage, "peers": peers_stage, "ours": ours_stage, "held-out": held_out_stage}


def _mean(values):
    """The mean over scenarios and replicates, and its standard error over replicates."""
    by_replicate = np.atleast_2d(values).mean(axis=0)
    return f"{by_replicate.mean():.1f} ± {by_replicate.std(ddof=1) / np.sqrt(len(by_replicate)):.1f}"


def _ratio(top, bottom):
    """A ratio of means on the same replicates, with its standard error by the delta method."""
    top, bottom = top.mean(axis=0), bottom.mean(axis=0)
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
    args = parser.parse_args()
    OUT.mkdir(parents=True, exist_ok=True)
    for stage in [stage for stage in args.stage or STAGES if stage in STAGES]:
        results = {}
        for name, setting, values in STAGES[stage](args.replicates):
            print(f"{name}, {setting}: {_mean(values)}", flush=True)
            results[f"{name}|{setting}"] = values
        np.savez(OUT / f"{stage}.npz", **results)
    saved = [np.load(path) for stage in STAGES if (path := OUT / f"{stage}.npz").exists()]
    print("\n".join(report({tuple(key.split("|")): part[key] for part in saved for key in part})))


if __name__ == "__main__":
    main()
