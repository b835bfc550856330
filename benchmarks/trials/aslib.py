"""Real solver run times from ASlib (Bischl et al., 2016), and the rules by which they are replayed.

A replicate draws instances with replacement. The first five are everyone's free observations. Regret is the time
spent beyond using the best solver throughout, as a share of that solver's time; every run is charged its solver's
true mean. Where runs are cut, each is charged the time that it took, and a job list is set against the best single
solver on the same jobs, so its regret can be negative.
"""

import csv
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

FREE = 5
DRAWS = 1000
DESIGN_SEED = 1_000_000
"""The methods were designed on the replicates from here on; reported figures use those from 0."""


class Setting(NamedTuple):
    """With ``trials_count``, job t has draw 5 + t. Otherwise each solver's jth run has draw j, and is paid for."""

    uses: int
    trials_count: bool = False
    cut: bool = False
    """Whether runs may be cut. A policy then returns the time that it spent, in place of its trials."""


SETTINGS = {
    "jobs, cut": Setting(300, True, cut=True),
    "paid, cut": Setting(3000, cut=True),
    "jobs": Setting(300, True),
    "paid": Setting(3000),
    "paid 300": Setting(300),
    "paid 30,000": Setting(30_000),
}


@dataclass(frozen=True)
class Replay:
    """Replicates of one scenario. Arrays have solvers on the first axis and replicates on the last."""

    times: np.ndarray
    draws: np.ndarray

    @property
    def truth(self):
        return self.times.mean(axis=1)

    @property
    def shape(self):
        return len(self.times), self.draws.shape[1]

    @property
    def limit(self):
        """The scenario's cut-off, at which its unsolved runs are recorded."""
        return float(self.times.max())

    def free(self):
        """The free observations: solver, draw, replicate."""
        return self.times[:, self.draws[:FREE]]

    def run(self, who, draw, replicates):
        return self.times[who, self.draws[draw, replicates]]

    def regret(self, setting, trials, chosen):
        """Each replicate's regret, in percent, when ``trials`` are run and then ``chosen`` is used."""
        best = self.truth.min()
        excess = self.truth - best
        if setting.cut and setting.trials_count:
            jobs = self.draws[FREE : FREE + setting.uses]
            return 100 * (trials / self.times[self.truth.argmin(), jobs].sum(axis=0) - 1)
        if setting.cut:
            lost = trials + setting.uses * excess[chosen]
        elif setting.trials_count:
            lost = excess @ trials + (setting.uses - trials.sum(axis=0)) * excess[chosen]
        else:
            lost = self.truth @ trials + setting.uses * excess[chosen]
        return 100 * lost / (setting.uses * best)


@cache
def scenarios():
    """Each scenario's run times by solver and instance. An unsolved run has the cut-off time."""
    folder = Path(os.environ.get("TILTPOINT_SHARED", Path(__file__).parents[3] / "shared")) / "trials" / "aslib"
    found = {}
    for path in sorted(folder.glob("*.csv")):
        with path.open(encoding="utf-8", newline="") as stream:
            rows = list(csv.DictReader(stream))
        solver = np.unique([row["alternative"] for row in rows], return_inverse=True)[1]
        instance = np.array([int(row["instance"]) for row in rows])
        found[path.stem] = np.zeros((solver.max() + 1, instance.max() + 1))
        found[path.stem][solver, instance] = [float(row["seconds"]) for row in rows]
    if not found:
        raise SystemExit(f"No run times in {folder}. Set TILTPOINT_SHARED to the folder that holds trials/aslib.")
    return found


@cache
def replays(replicates, first_seed=0):
    """A replay of each scenario."""

    def draws(times):
        seeds = range(first_seed, first_seed + replicates)
        return np.array([np.random.default_rng(seed).integers(times.shape[1], size=DRAWS) for seed in seeds]).T

    return {name: Replay(times, draws(times)) for name, times in scenarios().items()}
