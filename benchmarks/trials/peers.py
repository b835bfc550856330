"""Other ways to buy trials, written from their published rules, each with the grid on which it is tuned.

None was run against its authors' code. Those that need variances may pool them as Tiltpoint does (``pooling``),
and those that need a trial's price estimate it as Tiltpoint does.
"""

from itertools import product

import numpy as np
from scipy.special import stdtrit

from benchmarks.trials.aslib import DRAWS, FREE
from tiltpoint.trials.beliefs.normal import excess, shift


class Tally:
    """Every replicate's counts and sums."""

    def __init__(self, replay, setting):
        self.replay, self.setting = replay, setting
        free = replay.free()
        self.counts = np.full(replay.shape, FREE)
        self.sums, self.squares = free.sum(axis=1), (free**2).sum(axis=1)
        self.everyone = np.arange(replay.shape[1])

    def run(self, who, replicates):
        """One more trial in these replicates, where draws or jobs are left. Returns those replicates."""
        who = np.broadcast_to(who, replicates.shape)
        if self.setting.trials_count:
            draw, end = FREE + self.trials()[:, replicates].sum(axis=0), FREE + self.setting.uses
        else:
            draw, end = self.counts[who, replicates], DRAWS
        who, replicates, draw = who[draw < end], replicates[draw < end], draw[draw < end]
        outcome = self.replay.run(who, draw, replicates)
        self.counts[who, replicates] += 1
        self.sums[who, replicates] += outcome
        self.squares[who, replicates] += outcome**2
        return replicates

    def run_all(self, alive):
        for who, wanted in enumerate(alive):
            self.run(who, np.flatnonzero(wanted))

    def trials(self):
        return self.counts - FREE

    def means(self):
        return self.sums / self.counts

    def view(self, replicates, pooling):
        """Counts, means, variances and each mean's distance from the best of the others."""
        counts, sums = self.counts[:, replicates], self.sums[:, replicates]
        means = sums / counts
        scatter = np.maximum(self.squares[:, replicates] - sums * means, 0)
        pooled = scatter.sum(axis=0) / (counts - 1).sum(axis=0)
        variances = np.maximum((scatter + pooling * pooled) / (counts - 1 + pooling), 1e-6 * pooled + 1e-12)
        best, second = np.partition(means, 1, axis=0)[:2]
        return counts, means, variances, np.where(means == best, second - best, means - best)

    def result(self, alive=True):
        return self.trials(), np.where(alive, self.means(), np.inf).argmin(axis=0)


def _prices(counts, means):
    return (counts * means + 10 * means.mean(axis=0)) / (counts + 10) + 1e-9


def prior_best(replay, setting):
    """Buy nothing, and take the best sample mean."""
    return Tally(replay, setting).result()


def ocba(replay, setting, budget, pooling):
    """Optimal computing budget allocation (Chen et al., 2000), one trial at a time; ``budget`` is per solver."""
    tally = Tally(replay, setting)
    for _ in range(round(budget * len(replay.times))):
        counts, means, variances, gaps = tally.view(tally.everyone, pooling)
        leader = means.argmin(axis=0), tally.everyone
        shares = variances / np.maximum(gaps**2, 1e-9 * variances.mean(axis=0))
        shares[leader] = 0
        shares[leader] = np.sqrt(variances[leader] * (shares**2 / variances).sum(axis=0))
        wanted = shares / shares.sum(axis=0) * (counts.sum(axis=0) + 1)
        tally.run((wanted - counts).argmax(axis=0), tally.everyone)
    return tally.result()


def halving(replay, setting, budget, factor, first_cut):
    """Successive halving (Karnin et al., 2013). With ``first_cut``, the free observations are the first round."""
    tally, size = Tally(replay, setting), len(replay.times)
    survivors = [size]
    while survivors[-1] > 2:
        survivors.append(max(2, -(-survivors[-1] // factor)))
    survivors = survivors[first_cut:] or [2]
    alive = np.ones(replay.shape, bool)
    for kept in survivors:
        alive &= np.where(alive, tally.means(), np.inf).argsort(axis=0, kind="stable").argsort(axis=0) < kept
        for _ in range(round(budget * size / len(survivors) / kept)):
            tally.run_all(alive)
    return tally.result(alive)


def race(replay, setting, alpha, rounds):
    """A race by paired t tests against the leader, as in irace. Jobs cannot be shared, so there it pairs by round."""
    tally, size = Tally(replay, setting), len(replay.times)
    free = replay.free()
    products = np.einsum("idr,jdr->ijr", free, free)
    alive = np.ones(replay.shape, bool)
    for n in range(FREE, FREE + rounds):
        leader = tally.result(alive)[1]
        total = tally.sums - tally.sums[leader, tally.everyone]
        squares = tally.squares + tally.squares[leader, tally.everyone] - 2 * products[leader, :, tally.everyone].T
        error = np.sqrt(np.maximum(squares - total**2 / n, 0) / (n - 1) / n)
        alive &= total / n <= stdtrit(n - 1, 1 - alpha) * error
        racing = alive & (alive.sum(axis=0) > 1)
        if not racing.any():
            break
        before = tally.sums.copy()
        tally.run_all(racing)
        outcomes = (tally.sums - before).reshape(size, -1)
        products += outcomes[:, None] * outcomes
    return tally.result(alive)


def knowledge_gradient(replay, setting, weight, pooling):
    """For jobs, the online knowledge gradient (Ryzhov et al., 2012); paid, KG* (Frazier and Powell, 2010).

    ``weight`` multiplies the value of information. For jobs, 0 always takes the lowest running mean.
    """
    tally = Tally(replay, setting)
    going, batches = tally.everyone, 2.0 ** np.arange(1 if setting.trials_count else 9)[:, None, None]
    for done in range(setting.uses if setting.trials_count else DRAWS * len(replay.times)):
        counts, means, variances, gaps = tally.view(going, pooling)
        moves = shift(variances / counts, variances, batches)
        value = weight * (moves * excess(-gaps / moves) / batches).max(axis=0)
        if setting.trials_count:
            tally.run((means - (setting.uses - done - 1) * value).argmin(axis=0), going)
            continue
        returns = setting.uses * value / _prices(counts, means)
        worth = returns.max(axis=0) > 1
        if not len(going := tally.run(returns.argmax(axis=0)[worth], going[worth])):
            break
    return tally.result()


def chick_frazier(replay, setting, weight, pooling):
    """ESP (Chick and Frazier, 2012): sample the solver furthest inside its optimal stopping boundary, while any is."""
    tally = Tally(replay, setting)
    going = tally.everyone
    while len(going):
        counts, means, variances, gaps = tally.view(going, pooling)
        cost = _prices(counts, means) / (weight * setting.uses)
        inside = _boundary(np.cbrt(variances / cost**2) / counts) - gaps / np.cbrt(cost * variances)
        worth = inside.max(axis=0) > 0
        going = tally.run(inside.argmax(axis=0)[worth], going[worth])
    return tally.result()


def _boundary(s):
    """Their approximation of the standardised boundary.

    Up to s = 40 it agrees with Chick's CFApproxBoundW.m (github.com/sechick/pdestop), which has a later form beyond.
    """
    late = np.maximum(s, 3)
    pieces = [
        0.233 * s**2,
        0.00537 * s**4 - 0.06906 * s**3 + 0.3167 * s**2 - 0.02326 * s,
        0.705 * np.sqrt(s) * np.log(s),
        0.642 * np.sqrt(late * (2 * np.log(late)) ** 1.4 - np.log(32 * np.pi)),
    ]
    return np.select([s <= 1, s <= 3, s <= 40, True], pieces)


def _grid(**values):
    return [dict(zip(values, chosen, strict=True)) for chosen in product(*values.values())]


def grids(setting):
    """Each peer that applies to ``setting``, and the configurations to try."""
    scale = 1 if setting.trials_count else (setting.uses / 3000) ** 0.6
    budgets = [round(scale * budget, 1) for budget in (1.5, 3, 5, 7, 10, 14, 20, 28)]
    rounds = [round(scale * count) for count in (10, 20, 35, 60, 100, 160)]
    weights = (0, 0.12, 0.25, 0.5, 0.7, 1, 2) if setting.trials_count else (0.03, 0.06, 0.12, 0.25, 0.5, 1, 2)
    poolings = (0, 3, 10, 40, 160)
    peers = {
        "OCBA": (ocba, _grid(budget=budgets, pooling=poolings)),
        "Successive halving": (halving, _grid(budget=budgets, factor=(2, 3), first_cut=(0, 1))),
        "Paired race": (race, _grid(alpha=(0.005, 0.02, 0.05, 0.1, 0.15, 0.25, 0.4, 0.45), rounds=rounds)),
        "Knowledge gradient": (knowledge_gradient, _grid(weight=weights, pooling=poolings)),
    }
    if not setting.trials_count:
        peers["Chick and Frazier"] = (chick_frazier, _grid(weight=(0.015, *weights[:-1]), pooling=poolings))
    return peers
