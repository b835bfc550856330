"""The sequential rules: which alternative deserves the next trial, and whether any does.

``given`` counts each alternative's observations and outstanding trials. The latter are taken to have narrowed the
beliefs already, so that trials handed out together spread over the alternatives.
"""

import math
from typing import Any

import numpy as np

from tiltpoint.trials.beliefs import tuning
from tiltpoint.trials.beliefs.normal import Floats, excess, shift
from tiltpoint.trials.beliefs.posterior import Posterior, between
from tiltpoint.trials.beliefs.sums import Index

# One trial is often worth nothing where many are worth much, so each is judged as the first of a batch.
_BATCHES = 3 ** np.arange(7, dtype=np.float64)
USUAL_STAKE = 3000
"""The uses, times the noise of a trial over its run time."""
USUAL_SIZE = 8


def next_job(beliefs: Posterior, given: Floats, later_uses: float) -> Index:
    """The alternative to do the next job with, when trials count as uses.

    An upper confidence bound whose width shrinks to nothing as the uses run out, after Lai (1987).
    """
    # The uncertainty that an alternative shares with the leader cannot change their order.
    doubt = np.maximum(beliefs.variance - beliefs.covariance, 0.05 * beliefs.variance)
    doubt[beliefs.leader, *beliefs.campaigns] = beliefs.of_leader(beliefs.variance)
    doubt /= 1 + (given - beliefs.counts) * doubt / beliefs.noise
    # The more alternatives, the likelier that a good one is known already.
    optimism = tuning.OPTIMISM * math.pow(len(given) / USUAL_SIZE, -tuning.CROWDING)
    bonus = np.sqrt(doubt * np.log1p(tuning.HORIZON * later_uses * doubt / beliefs.noise))
    return (beliefs.merit + optimism * bonus).argmax(axis=0)


def paired_returns(beliefs: Posterior, given: Floats, prices: Floats, uses: float) -> Floats:
    """For each challenger, what comparing it further with the leader returns for each unit spent.

    The knowledge gradient of the best batch (Frazier and Powell, 2010), for a difference on shared instances.
    ``prices`` are in units of outcome.
    """
    batches = _BATCHES.reshape(-1, *[1] * given.ndim)
    leaders, noise = beliefs.of_leader(given), beliefs.pair_noise
    shared = np.minimum(given, leaders)
    doubt = np.maximum(beliefs.variance - 2 * beliefs.covariance + beliefs.of_leader(beliefs.variance), 1e-300)
    doubt /= 1 + (shared - np.minimum(beliefs.counts, beliefs.of_leader(beliefs.counts))) * doubt / noise
    target = shared + batches
    costs = prices * np.maximum(target - given, 0)
    costs += between(tuning.LEADER_SHARE, beliefs.skew) * beliefs.of_leader(prices) * np.maximum(target - leaders, 0)
    return _returns(
        beliefs, shift(doubt * (beliefs.doubt**2 * between(tuning.REACH, beliefs.skew)), noise, batches), costs, uses
    )


def single_returns(beliefs: Posterior, given: Floats, prices: Floats, uses: float) -> Floats:
    """For each alternative of one campaign, what trying it alone returns. This matters where prices differ much."""
    batches = _BATCHES[:, None]
    doubt = beliefs.variance / (1 + (given - beliefs.counts) * beliefs.variance / beliefs.noise)
    moves, leader = shift(doubt, beliefs.noise, batches), beliefs.leader
    own, leaders = (abs(1 - beliefs.covariance / variance) for variance in (beliefs.variance, beliefs.variance[leader]))
    returns = _returns(beliefs, moves * own, batches * prices, uses)
    returns[leader] = _returns(beliefs, moves[:, [leader]] * leaders, batches * prices[leader], uses).max()
    return returns


def hurdle(skew: Any, sigma: Any, run_times: Floats | None, uses: float) -> Any:
    """The return that makes a trial worth buying: 1 for well-behaved outcomes.

    Skewed ones promise more than they give. Where a trial costs its ``run_times``, it also tends to take longer than
    the first few did, which matters most when there is little to win and many alternatives to try.
    """
    if run_times is None:
        return 1 + skew
    stake = uses * sigma * len(run_times) / (run_times.sum(axis=0) + 1e-100)
    caution = tuning.CAUTION * math.pow(len(run_times) / USUAL_SIZE, tuning.CAUTION_BY_SIZE)
    return 1 + skew * caution * (stake / USUAL_STAKE + 1e-100) ** -tuning.CAUTION_BY_STAKE


def behind(beliefs: Posterior, given: Floats) -> Any:
    """For each challenger, whether it rather than the leader is to be tried next."""
    return given <= beliefs.of_leader(given)


def _returns(beliefs: Posterior, moves: Floats, costs: Floats, uses: float) -> Floats:
    moves = moves + 1e-100
    gains = moves * excess((beliefs.merit - beliefs.of_leader(beliefs.merit)) / moves)
    returns: Floats = (gains / (costs + 1e-100)).max(axis=0) * uses
    returns[beliefs.leader, *beliefs.campaigns] = 0
    return returns
