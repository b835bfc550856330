"""Other ways to buy trials, written from their published rules, each with the ranges in which it is tuned.

None was run against its authors' code. Those that need variances may pool them as Tiltpoint does (``pooling``),
and those that need a trial's price estimate it as Tiltpoint does.
"""

from dataclasses import replace
from functools import partial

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
    for n in range(FREE, min(FREE + round(rounds), DRAWS)):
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


def with_cap(peer, replay, setting, cap, penalty, **options):
    """A paid ``peer`` whose runs are cut at the share ``cap`` of the limit, and then count as the share ``penalty``."""
    cap, penalty = cap * replay.limit, max(cap, penalty) * replay.limit
    trials, chosen = peer(
        replace(replay, times=np.where(replay.times < cap, replay.times, penalty)), setting, **options
    )
    spent = np.zeros(len(chosen))
    for times, counts in zip(np.minimum(replay.times, cap), trials, strict=True):
        draws = replay.draws[FREE : FREE + counts.max()]
        spent += times[draws].sum(axis=0, where=np.arange(len(draws))[:, None] < counts)
    return spent, chosen


def halving_jobs(replay, setting, cap, kept, period, trust):
    """Successive halving with a cap, on a job list.

    Each job gets a cut run of every solver still in the race, by their share of wins, and then a whole run of the
    best on the jobs that came so far. After each ``period`` of jobs the worse half drops out, until ``kept`` are left.
    ``trust`` is how many runs the average solver's whole runs count as.
    """
    (size, replicates), limit = replay.shape, replay.limit
    free, cap, everyone = replay.free(), cap * limit, np.arange(replicates)
    wins, tried = (free < cap).sum(axis=1) / FREE, np.ones(replay.shape)
    totals, counts = np.where(free < cap, 0, free).sum(axis=1), (free >= cap).sum(axis=1)
    spent, alive, racing = np.zeros(replicates), np.ones(replay.shape, bool), size
    for job in range(setting.uses):
        order = np.argsort(-np.where(alive, (wins + 0.5) / (tried + 1), -1), axis=0, kind="stable")
        if job and job % round(period) == 0:
            racing = max(-(-racing // 2), min(round(kept), size))
            alive &= order.argsort(axis=0) < racing
        going = np.ones(replicates, bool)
        for who in order[:racing]:
            time = replay.run(who, FREE + job, everyone)
            spent += np.minimum(time, cap) * going
            tried[who, everyone] += going
            wins[who, everyone] += going & (time < cap)
            going &= time >= cap
        usual = (totals.sum(axis=0) + limit / 2) / (counts.sum(axis=0) + 1)
        who = ((totals + trust * usual) / (counts + trust) * (1 - wins / (tried + 1))).argmin(axis=0)
        time = replay.run(who, FREE + job, everyone) * going
        spent += time
        totals[who, everyone] += time
        counts[who, everyone] += going
    return spent, who


def spaces(setting):
    """Each peer that applies to ``setting``, and what its options may be: a range to draw from, or a list."""
    if setting.cut and setting.trials_count:
        space = {"cap": (0.002, 0.02), "kept": (3, 10), "period": (20, 150), "trust": (1, 30)}
        return {"Halving with a cap": (halving_jobs, space)}
    scale = 1 if setting.trials_count else (setting.uses / 3000) ** 0.6 * (4 if setting.cut else 1)
    budget, pooling = (3 * scale, 16 * scale), (10, 160)
    halves = {"budget": budget, "factor": [2, 3], "first_cut": [0, 1]}
    races = {"alpha": (0.02, 0.25), "rounds": (20 * scale, 120 * scale)}
    if setting.cut:
        caps = {"cap": (0.03, 0.2), "penalty": (0.3, 1)}
        return {
            "Halving with a cap": (partial(with_cap, halving), halves | caps),
            "Race with a cap": (partial(with_cap, race), races | caps),
        }
    peers = {
        "OCBA": (ocba, {"budget": budget, "pooling": pooling}),
        "Successive halving": (halving, halves),
        "Paired race": (race, races),
        "Knowledge gradient": (knowledge_gradient, {"weight": (0.12, 1), "pooling": pooling}),
    }
    if not setting.trials_count:
        peers["Chick and Frazier"] = (chick_frazier, {"weight": (0.03, 0.5), "pooling": pooling})
    return peers
