"""The part of the space that one learner works in, laid out flat for speed."""

import numpy as np
from numpy.typing import NDArray

from tiltpoint.blackbox.space import Points, Space
from tiltpoint.problem.moves import Mask

Singles = NDArray[np.float32]
"""Single precision, which is enough for the networks."""
Picks = NDArray[np.intp]
"""Like ``Points``, but only over the inputs that can move, and holding option numbers."""
Directions = NDArray[np.int64]
"""For each input, 1 if steps in the wanted direction are taken to help, and -1 if the others are."""


class Region:
    """The options, or values that inputs may take, in one sequence. Ordered inputs keep to any ``directions``.

    Every option but the start's is also a feature, which is on when its input is at that value or beyond.
    """

    def __init__(self, space: Space, directions: Directions | None) -> None:
        self.space = space
        self._open = space.open
        if directions is not None:
            self._open = space.open & ((space.steps * directions[:, None] >= 0) | ~space.ordered[:, None])
        self.movers = np.flatnonzero(self._open.sum(axis=1) > 1)
        self.owner, self._value = np.nonzero(self._open[self.movers])
        """Each option's input, as a position in ``movers``."""
        inputs = self.movers[self.owner]
        self._number = np.zeros(self._open.shape, np.intp)
        self._number[inputs, self._value] = np.arange(len(inputs))
        self.prices, self.steps = space.prices[inputs, self._value], space.steps[inputs, self._value]
        self.is_move: Mask = self.steps != 0

        moves, ordered = np.flatnonzero(self.is_move), space.ordered[inputs]
        self.feature_owner = self.owner[moves]
        self.free: Mask = ~ordered[moves] | (directions is None)
        """The features that may help or hurt."""
        self.switches: Singles = np.zeros((len(inputs), len(moves)), np.float32)
        """Options by features: which are on."""
        option, feature = np.nonzero(self.owner[:, None] == self.feature_owner)
        passed = self.steps[option] * self.steps[moves[feature]] >= self.steps[moves[feature]] ** 2
        self.switches[option, feature] = np.where(ordered[option], passed, option == moves[feature])

        self._forbidden = []
        for combination in space.moves.forbidden:
            parts = np.zeros(self._open.shape, bool)
            for position, mask in combination.items():
                parts[position, : len(mask)] = mask
            settled = np.delete(parts[space.inputs, space.start], self.movers).sum()
            self._forbidden.append((parts[inputs, self._value], len(combination) - settled))

    def holds(self, points: Points) -> Mask:
        """Which of ``points`` lie in this region."""
        return np.asarray(self._open[self.space.inputs, points].all(axis=-1))

    def picks(self, points: Points) -> Picks:
        return self._number[self.movers, points[..., self.movers]]

    def points(self, picks: Picks) -> Points:
        points = np.tile(self.space.start, (len(picks), 1))
        points[:, self.movers] = self._value[picks]
        return points

    def features(self, picks: Picks) -> Singles:
        """A row for each of ``picks``, with a last column of ones for the bias."""
        rows = np.ones((len(picks), len(self.free) + 1), np.float32)
        rows[:, :-1] = self.switches[picks[:, self.feature_owner], np.arange(len(self.free))]
        return rows

    def compare(self, some: Singles, others: Singles) -> tuple[Mask, Mask]:
        """From features, some by others: whether it lies within the other, and whether it extends the other.

        Either needs the free features to be equal.
        """
        some, others, free = some[:, :-1], others[:, :-1], self.free.astype(np.float32)
        shared = (some * (1 + free)) @ others.T
        within = shared == some.sum(axis=1)[:, None] + others @ free
        extends = shared == (some @ free)[:, None] + others.sum(axis=1)
        return within, extends

    def breaks_limits(self, here: Picks, held: Picks) -> Mask:
        """Rows by options: whether swapping it for the ``held`` one passes the cap or ends in a forbidden place."""
        breaks = np.zeros(held.shape, bool)
        if (cap := self.space.moves.max_changes) is not None:
            breaks |= (self.is_move[here].sum(axis=1, keepdims=True) >= cap) & ~self.is_move[held]
        for parts, needed in self._forbidden:
            breaks |= parts[here].sum(axis=1, keepdims=True) - parts[held] + parts >= needed
        return breaks
