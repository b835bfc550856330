"""Cheap plans for scores that are sums over the inputs."""

import numpy as np

from tiltpoint.blackbox.methods.basis import Singles
from tiltpoint.blackbox.space import Numbers, Points, Space

_HALVINGS, _MENDS = 6, 2


def cheapest(space: Space, worths: Singles, needs: Numbers, room: float, bars: Numbers) -> Points:
    """For each table of ``worths``: a cheap plan that gains its need, and no more than ``room`` beyond that.

    Where that would cost its bar or more, one that gains much for less. The plans are good, and not always the best.
    """
    paid = space.open & (space.prices != 0)
    step = np.median(np.abs(space.prices[paid]) / np.abs(space.steps[paid]).clip(1)) if paid.any() else 1
    # Prices count in usual steps. Free steps get a token price, so that plans shed them.
    prices = np.where(space.prices == 0, 1e-3 * np.abs(space.steps), space.prices / step).clip(-1e9, 1e9)
    prices, needs, bars = (np.asarray(own, "f4") for own in (prices, needs[:, None], bars[:, None] / step - 1e-4))
    tables = np.arange(len(worths))[:, None]

    # Find the score to ask for a step, such that the moves which give that much are just enough.
    rates = (worths / prices.clip(0.3)).max(axis=(1, 2))[:, None, None].clip(1e-9) / 30
    for halving in range(1, _HALVINGS + 2):
        points = space.favourites(worths - rates * prices)
        gains, costs = worths[tables, space.inputs, points], prices[space.inputs, points]
        enough = (gains.sum(axis=1, keepdims=True) >= needs) | (costs.sum(axis=1, keepdims=True) >= bars)
        rates *= 30 ** (np.where(enough, 1, -1)[:, None] / 2**halving)

    # Then make the one change that mends most.
    for _ in range(_MENDS):
        gains, costs = worths[tables, space.inputs, points], prices[space.inputs, points]
        short = (needs - gains.sum(axis=1, keepdims=True) + gains)[:, :, None] - worths
        short = np.maximum(short, -short - np.float32(room)) / rates
        costs = (costs.sum(axis=1, keepdims=True) - costs)[:, :, None] + prices
        faults = costs + 0.01 * short + (short > 0) * (3 * short + 0.5)
        faults += (costs > bars[:, None]) * (1e4 + 50 * np.abs(costs))
        if (cap := space.moves.max_changes) is not None:
            moved = points != space.start
            faults[(moved.sum(axis=1, keepdims=True) - moved)[:, :, None] + (space.steps != 0) > cap] = np.inf
        inputs, values = np.divmod(faults.reshape(len(worths), -1).argmin(axis=1), worths.shape[2])
        points[tables[:, 0], inputs] = values
    return points
