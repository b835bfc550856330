"""A short tabu search over each network, for alternatives that are cheap and may be accepted."""

import numpy as np

from tiltpoint.blackbox.methods.networks import MEMBERS, Networks
from tiltpoint.blackbox.methods.region import Picks, Region
from tiltpoint.blackbox.space import Numbers

_TURNS = 16
_THRIFTY = 3
"""So many members seek to beat the best plan. The rest map the cheap edge of what is accepted, which teaches more."""
_STEP_WORTH = 0.03, 0.8
"""The range of the score that those others give up to save a step. Low ones roam to other parts of the edge."""
_FROM_START = 0.25
_BARRING = 0.2
"""The chance that a walk must do without one change of the best plan, so that it looks elsewhere."""
_WHIM, _JITTER = 0.3, 0.2
"""Noise in the score: of each feature for a whole walk, and of each option at each turn."""


def walk(
    region: Region, networks: Networks, accepted: Picks, step_price: float, rng: np.random.Generator
) -> tuple[Picks, Numbers]:
    """Members by turns: the alternatives met, and the member's liking for each.

    A walk begins at the start or at one of the cheaper ``accepted`` alternatives. Each turn moves one input,
    which then rests for a few turns. Costs are counted in units of ``step_price``.
    """
    members, numbers = np.arange(MEMBERS), np.arange(len(region.owner))
    # Free steps get a token price, so that plans shed them.
    prices = np.where(region.prices > 0, region.prices / step_price, 1e-3 * np.abs(region.steps))
    costs = prices[accepted].sum(axis=1)
    best, least = accepted[costs.argmin()], costs.min()
    here = accepted[(costs + rng.gumbel(size=(MEMBERS, len(costs)))).argmin(axis=1)]
    here[rng.random(MEMBERS) < _FROM_START] = region.picks(region.space.start)
    held = here[:, region.owner]

    whims = _whims(region, best, rng)
    effects = networks.weights[:, :, :-1] @ region.switches.T
    # Each unit's input here, and what taking each option would add to it and to the member's whim.
    sums = networks.weights @ region.features(here)[:, :, None]
    shifts = effects - np.take_along_axis(effects, held[:, None], axis=2)
    offsets = np.take_along_axis(whims, here, axis=1).sum(axis=1, keepdims=True) - networks.thresholds()
    swings = whims - np.take_along_axis(whims, held, axis=1)
    cost = prices[here].sum(axis=1, keepdims=True)

    worth = np.exp(rng.uniform(np.log(_STEP_WORTH[0]), np.log(_STEP_WORTH[1]), (MEMBERS, 1)))
    # A member that minds cost little would otherwise drift deep into what is surely accepted.
    beyond = np.where(worth > 0.2, 0.1, -0.3)
    thrifty = (rng.permutation(MEMBERS) < _THRIFTY)[:, None]
    jitter = _JITTER * rng.standard_normal((_TURNS, *held.shape), np.float32)
    rests = rng.integers(1, 4, (_TURNS, MEMBERS, 1))
    resting = np.zeros(held.shape, int)
    visits, likings = np.empty((MEMBERS, _TURNS, here.shape[1]), np.intp), np.empty((MEMBERS, _TURNS))
    for turn in range(_TURNS):
        margins = np.tanh(sums + shifts).sum(axis=1) + offsets + swings
        after = cost + prices - prices[held]
        excess = np.where(after > least - 1e-6, after - least + 1, 0)
        on_edge = np.where(margins < 0, 0.8, beyond) * margins - worth * after
        # Easing the penalty by turns lets a thrifty walk add steps first and drop others later.
        pull = np.where(thrifty, margins - (3 if turn % 4 > 1 else 0.6) * excess, on_edge) + jitter[turn]
        pull[(resting > turn) | (held == numbers) | region.breaks_limits(here, held)] = -np.inf
        move = pull.argmax(axis=1)

        moved = region.owner == region.owner[move][:, None]
        shift, swing = shifts[members, :, move][:, :, None], swings[members, move][:, None]
        sums += shift
        shifts -= shift * moved[:, None]
        offsets += swing
        swings -= swing * moved
        cost = after[members, move][:, None]
        here[members, region.owner[move]] = move
        held = here[:, region.owner]
        resting = np.where(moved, turn + 1 + rests[turn], resting)
        visits[:, turn] = here
        likings[:, turn] = np.where(thrifty, margins - 30 * excess, on_edge)[members, move]
    return visits, likings


def _whims(region: Region, best: Picks, rng: np.random.Generator) -> Numbers:
    """Members by options: what a member adds to its network's score on this walk."""
    whims: Numbers = _WHIM * rng.normal(size=(MEMBERS, len(region.free))) @ region.switches.T
    changes = best[region.is_move[best]]
    if len(changes):
        features = np.cumsum(region.is_move)[rng.choice(changes, MEMBERS)] - 1
        whims -= 10 * region.switches.T[features] * (rng.random((MEMBERS, 1)) < _BARRING)
    return whims
