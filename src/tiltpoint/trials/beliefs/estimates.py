"""What is believed of each alternative, and its chance of being best."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri, stdtr

from tiltpoint.trials.beliefs import tuning
from tiltpoint.trials.beliefs.independent import Beliefs
from tiltpoint.trials.beliefs.normal import TINY, Floats
from tiltpoint.trials.beliefs.posterior import Posterior
from tiltpoint.trials.terms import Ranking

_TAIL = 6.0
_FLAT = 5.0
_RIVALS = 500
"""Only so many of the closest rivals are taken as possible near ties."""
_SPREADS = 2.0 ** np.arange(-4, 16)[:, None]
"""Deviations of a true gap, as multiples of the expected one."""
_SPREAD_PRIOR = _SPREADS / (1 + _SPREADS**2)
"""Half of Cauchy's distribution: rivals are usually close, but may be any way apart."""


class Estimate(NamedTuple):
    """The belief about one alternative, in the units of its outcomes."""

    name: str
    observations: int
    mean: float
    sd: float
    """The uncertainty about the mean."""
    sigma: float
    """The noise of one trial."""
    chance: float
    """The chance that it is the best, its price included."""
    average: float | None = None
    """The plain average of its observations. ``mean`` also allows for luck and for easy or hard instances."""


def estimates(beliefs: Beliefs, ranking: Ranking) -> tuple[Estimate, ...]:
    """One estimate for each alternative."""
    sd = np.sqrt(beliefs.variance)
    if beliefs.joint is None or len(sd) == 1:
        chance = chances(ranking.merits(beliefs.names, beliefs.mean), sd)
    else:
        chance = _wary_chances(beliefs.joint, sd, timed=ranking.timed)
    averages = np.where(beliefs.counts > 0, beliefs.average, np.array(None))
    columns = (beliefs.counts.astype(int), beliefs.mean, beliefs.sd, np.sqrt(beliefs.noise), chance, averages)
    return tuple(map(Estimate, beliefs.names, *(column.tolist() for column in columns)))


def _wary_chances(beliefs: Posterior, sd: Floats, *, timed: bool) -> Floats:
    """Chances that allow for near ties, for variances being estimates, and for instances of a kind not yet seen."""
    leader, gap = beliefs.leader, beliefs.merit - beliefs.merit[beliefs.leader]
    error = np.sqrt(beliefs.gap_variance) + TINY
    rivals = np.argsort(-gap / error, kind="stable")
    rivals = rivals[rivals != leader][:_RIVALS]
    # In standard errors, the true gap has one of several spreads, each weighed by how well it explains the one seen.
    seen, freedom = np.minimum(gap / error, 0)[rivals].clip(-1e9), beliefs.freedom
    # The second closest rival is expected to be twice as far, and so on. The variances of skewed outcomes are so wary
    # already that these need no such prior.
    expected = tuning.LIKENESS * np.arange(1, len(rivals) + 1) + _FLAT * beliefs.skew
    true = (_SPREADS * expected * np.sqrt(beliefs.pair_noise[rivals] / 2) / error[rivals]).clip(0, 1e9) ** 2
    luckiest = (np.arange(len(rivals)) == 0) & (len(rivals) > 1)
    seen *= 1 + beliefs.skew * np.where(luckiest, -tuning.LUCK, tuning.LUCK / 2)
    misfit = seen**2 / (1 + true)
    logs = -(freedom + 1) / 2 * np.log1p(misfit / freedom) - np.log1p(true) / 2
    weight = _SPREAD_PRIOR * np.exp(logs - logs.max(axis=0))
    better = stdtr(freedom + 1, seen * np.sqrt(true / (1 + true) * (freedom + 1) / (freedom + misfit)))
    better = np.maximum((weight * better).sum(axis=0) / weight.sum(axis=0), TINY)
    gap[rivals] = ndtri(better) * error[rivals] * (gap[rivals] < -1e-6 * error[rivals])
    chance = chances(gap, sd)

    # However clear n results are, the next may differ: half of all values lie beyond them by a chance of 2^-(n+1).
    rival, count = rivals[0], beliefs.counts[leader]
    unseen = 0.5 ** (min(count, 2 * beliefs.counts[rival]) + 1)
    if timed:
        # The leader's run times may hide a tail that they do not show: a kind of instance as common as 4 in n can be
        # missed. The further behind the rival is, the harder such instances would have to be.
        time = abs(beliefs.mean[leader])
        reach = time / max(abs(beliefs.mean[rival] - beliefs.mean[leader]), time, TINY)
        unseen = max(unseen, 4 / (count + 8) * reach**2 * (1 - beliefs.skew))
    lacking = chance[leader] - 1 + unseen
    if lacking > 0:
        chance[leader] -= lacking
        chance[rivals] += lacking * better / better.sum()
    return chance


def chances(merit: Floats, sd: Floats) -> Floats:
    """The chance that each of these independent normal values is the largest. Exact ties share it."""
    gap = merit - merit.max()
    low = (gap - _TAIL * sd).max()
    contending = gap + _TAIL * sd >= low
    gap, sd = gap[contending, None], sd[contending, None]
    span = max((gap + _TAIL * sd).max() - low, 1e-100)
    # Narrow beliefs can only matter just above the lower limit, so the cells are finest there.
    cells = 400 if len(gap) <= 500 else 60
    edges = low + span * np.append(-1e-9, 1e-9 + np.linspace(0, 1, cells) ** 2)
    logs = np.log(np.maximum(ndtr((edges - gap) / np.maximum(sd, 1e-12 * span)), 1e-300))
    # The chance that the largest lies in a cell is shared by how fast each distribution rises there.
    rise = np.diff(logs)
    mass = np.diff(np.exp(logs.sum(axis=0)))
    result = np.zeros(len(merit))
    result[contending] = rise @ (mass / np.maximum(rise.sum(axis=0), 1e-300))
    return result / float(result.sum())
