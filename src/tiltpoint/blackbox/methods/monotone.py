"""What follows if steps towards one corner of the scales never do harm, as in most DEX models."""

import numpy as np

from tiltpoint.blackbox.space import Points, Space
from tiltpoint.problem.moves import Mask

_SLOPE, _POOL, _SUCCESS = 1.2, 5.5, 0.3
"""The slope to expect. Plans get so many steps added while no call succeeds, and none once this share does."""


class Corner:
    """``way`` is 1 for the corner that the steps lead to, and -1 for the other."""

    def __init__(self, space: Space, way: int) -> None:
        self._space, self.steps = space, way * space.steps * space.ordered[:, None]
        self.slopes = _SLOPE * np.sign((self.steps * (space.cells - space.cells_of(space.start)[:, None])).sum(axis=1))

    def learn(self, calls: Points, accepted: Mask) -> bool:
        """Take in all the calls that count, and say whether they fit."""
        self._accepted, self._rejected, self._rate = calls[accepted], calls[~accepted], accepted[-16:].mean()
        return not self._beyond(self._rejected, self._accepted).any()

    def implied(self, plans: Points) -> Mask:
        """Which of ``plans`` the calls already decide."""
        return np.asarray(self._beyond(plans, self._accepted).any(1) | self._beyond(self._rejected, plans).any(0))

    def pooled(self, plans: Points, best: Points, rng: np.random.Generator, *, test: float) -> Points:
        """``plans`` with little-tried steps added, so that a rejection rules out many at once.

        With the chance ``test``, the ``best`` plan comes first, with many added. The box should accept that.
        """
        space, testing = self._space, int(rng.random() < test)
        counts = rng.poisson(_POOL * max(0, 1 - self._rate / _SUCCESS), len(plans)) * (rng.random(len(plans)) < 0.6)
        plans, counts = np.vstack([best] * testing + [plans]), np.append([len(best) // 2] * testing, counts)
        ahead, tests = (
            space.open * (self.steps - self.steps[space.inputs, plans, None]),
            np.arange(len(plans)) < testing,
        )
        tries = (self.steps[space.inputs, self._rejected, None] >= self.steps).sum(axis=0)
        further = np.where(tests[:, None, None], ahead > 0, ahead == 1)
        appeal = np.where(further, rng.gumbel(size=ahead.shape) - 2 * np.log1p(tries), -np.inf)
        chosen = further.any(axis=2) & ((-appeal.max(axis=2)).argsort(axis=1).argsort(axis=1) < counts[:, None])
        pooled = np.where(chosen, appeal.argmax(axis=2), plans).astype(np.uint8)
        return np.where((space.admits(pooled) & (tests | ~self.implied(pooled)))[:, None], pooled, plans)

    def _beyond(self, points: Points, others: Points) -> Mask:
        """Points by others: whether it is as near the corner in every ordered input, and the same in the rest."""
        ordered, inputs = self._space.ordered, self._space.inputs
        own, theirs = (
            np.hstack([self.steps[inputs, some], some[:, ~ordered], ~some[:, ~ordered]], dtype=np.int16)
            for some in (points, others)
        )
        return np.asarray((own[:, None] >= theirs).all(axis=2))
