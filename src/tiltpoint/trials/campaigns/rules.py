"""The sequential rules: which alternative deserves the next trial, and whether any does.

``given`` counts each alternative's observations and outstanding trials. The latter are taken to have narrowed the
beliefs already, so that trials handed out together spread over the alternatives.
"""

from typing import Any

import numpy as np

from tiltpoint.trials.beliefs import tuning
from tiltpoint.trials.beliefs.matrix import Index
from tiltpoint.trials.beliefs.normal import TINY, Floats, excess, shift
from tiltpoint.trials.beliefs.posterior import Posterior
from tiltpoint.trials.beliefs.tails import Tails

# One trial is often worth nothing where many are worth much, so each is judged as the first of a batch.
_BATCHES = 3 ** np.arange(9, dtype=np.float64)

TAIL = 10
"""Run times that differ by this factor are of different kinds."""
_ASSURED = 30
"""So many instances show, 19 times in 20, any kind that makes up a tenth of them."""
_PREMIUM = 0.05
"""The most that looking for such a kind may cost, as a share of the time that the uses will take."""


def next_job(beliefs: Posterior, given: Floats, later_uses: float) -> Index:
    """The alternative to do the next job with, when trials count as uses.

    An upper confidence bound whose width shrinks to nothing as the uses run out, after Lai (1987).
    """
    # The uncertainty that an alternative shares with the leader matters less to their order.
    doubt = np.maximum(beliefs.variance - beliefs.covariance, beliefs.variance / 2)
    doubt[beliefs.leader, *beliefs.campaigns] = beliefs.of_leader(beliefs.variance)
    doubt /= 1 + (given - beliefs.counts) * doubt / beliefs.noise
    # The more alternatives, the likelier that a good one is known already. Few results understate the noise.
    optimism = tuning.OPTIMISM * (len(given) / 8) ** -0.25 * (1 + 6 / np.sqrt(given.sum(axis=0) + 1))
    bonus = np.sqrt(doubt * np.log1p(tuning.HORIZON * later_uses * doubt / beliefs.noise))
    return (beliefs.merit + optimism * bonus).argmax(axis=0)


def paired_returns(beliefs: Posterior, given: Floats, prices: Floats, uses: float, persistence: Any = 1) -> Floats:
    """For each challenger, what comparing it further with the leader returns for each unit spent.

    The knowledge gradient of the best batch (Frazier and Powell, 2010), for a difference on shared instances.
    ``prices`` are in units of outcome.
    """
    batches = _BATCHES.reshape(-1, *[1] * given.ndim)
    leaders, noise, doubt = beliefs.of_leader(given), beliefs.pair_noise, beliefs.gap_variance
    shared = np.minimum(given, leaders)
    doubt = doubt / (1 + (shared - np.minimum(beliefs.counts, beliefs.of_leader(beliefs.counts))) * doubt / noise)
    # A variance that rests on few results may be far too small.
    doubt = doubt * persistence * (1 + 2 / beliefs.freedom)
    target = shared + batches
    # A leader's trial serves other challengers too.
    costs = prices * np.maximum(target - given, 0) + beliefs.of_leader(prices) * np.maximum(target - leaders, 0) / 4
    returns = _returns(_gaps(beliefs), shift(doubt, noise, batches), costs, uses)
    returns[beliefs.leader, *beliefs.campaigns] = 0
    return returns


def single_returns(beliefs: Posterior, given: Floats, prices: Floats, uses: float) -> Floats:
    """For each alternative of one campaign, what trying it alone returns. This matters where prices differ much."""
    doubt = beliefs.variance / (1 + (given - beliefs.counts) * beliefs.variance / beliefs.noise)
    moves, leader = shift(doubt, beliefs.noise, _BATCHES[:, None]), beliefs.leader
    own, leaders = (abs(1 - beliefs.covariance / variance) for variance in (beliefs.variance, beliefs.variance[leader]))
    returns = _returns(_gaps(beliefs), moves * own, _BATCHES[:, None] * prices, uses)
    returns[leader] = _returns(
        _gaps(beliefs), moves[:, [leader]] * leaders, _BATCHES[:, None] * prices[leader], uses
    ).max()
    return returns


def tail_returns(beliefs: Posterior, tails: Tails, rerun: Floats, uses: float) -> Floats:
    """For each alternative, what it returns to repeat a cut run in whole, beside the ``rerun`` not yet learnt from."""
    gaps = _gaps(beliefs)
    gaps[beliefs.leader] = np.delete(gaps, beliefs.leader).max()
    doubt = tails.variance / (1 + rerun * tails.variance / (tails.noise + TINY))
    return _returns(gaps, shift(doubt, tails.noise, _BATCHES[:, None]), _BATCHES[:, None] * tails.run_time, uses)


def insurance(beliefs: Posterior, given: Floats, uses: float) -> Floats:
    """For each alternative, over 1 if it is to be tried further though the run times so far look settled.

    A few easy instances say nothing of rare hard ones, which can hold most of the time and reverse the order.
    """
    time, shared = beliefs.of_leader(beliefs.mean), np.minimum(given, beliefs.of_leader(given))
    wanted = (shared < _ASSURED) & (beliefs.mean < TAIL * time)
    wanted &= (given * beliefs.mean).sum(axis=0) < _PREMIUM * uses * time
    # A hard instance that only the challenger has met would count against it alone.
    wanted |= (given == shared + 1) & (shared < _ASSURED)
    merits: Floats = wanted * (1 + 1e-3 * time / (time + shared * beliefs.mean + TINY))
    # However far behind the others are, the leader may yet hang.
    merits[beliefs.leader, *beliefs.campaigns] = (beliefs.of_leader(given) < min(_ASSURED, _PREMIUM * uses / 2)) * (
        1 + 1e-12
    )
    return merits


def shows_tail(least: Floats, most: Floats) -> Any:
    """Whether some alternative's run times, which lie between these, have shown that instances can be hard."""
    return (most > TAIL * np.maximum(least, 0)).any(axis=0)


def behind(beliefs: Posterior, given: Floats) -> Any:
    """For each challenger, whether it rather than the leader is to be tried next."""
    return given <= beliefs.of_leader(given)


def _gaps(beliefs: Posterior) -> Floats:
    gaps: Floats = beliefs.merit - beliefs.of_leader(beliefs.merit)
    return gaps


def _returns(gaps: Floats, moves: Floats, costs: Floats, uses: float) -> Floats:
    moves = moves + TINY
    returns: Floats = (moves * excess(gaps / moves) / (costs + TINY)).max(axis=0) * uses
    return returns
