"""A rough, additive picture of the box: which way each input helps."""

import numpy as np

from tiltpoint.blackbox.history import CallHistory, grade
from tiltpoint.blackbox.space import Numbers

_MEMORY = 100
"""The first and the last so many calls are used. The first are spread widest."""
_NOISE = 0.5
"""The variance that the regression leaves unexplained, relative to that of the outcomes."""
_BEND = 0.3
"""How far an ordered input's values stray from a straight line, relative to its slope."""
_DARING = 0.7
"""Narrows the posterior's draws, which would otherwise explore more than a small budget allows."""


class Trend:
    """A Bayesian ridge regression of the outcomes on each input's slope and, more weakly, on its values.

    Outcomes need no known order: they get the scores that the regression predicts best (optimal scoring).
    """

    def __init__(self, history: CallHistory) -> None:
        space = self._space = history.space
        calls = history.calls[:_MEMORY] + history.calls[_MEMORY:][-_MEMORY:]
        if history.best is not None:
            calls.append(history.best)
        points = np.array([call.point for call in calls])
        steps = np.where(space.open & space.ordered[:, None], space.steps, 0)
        self._line = 2 * steps / np.ptp(steps, axis=1, keepdims=True).clip(min=1)
        self._bend = np.where(space.ordered, _BEND, 1.0)[:, None] * space.open
        positions, values = np.nonzero(space.open)
        held = (points[:, positions] == values) * self._bend[space.open]
        design = np.hstack([self._line[space.inputs, points], held])
        self._design = (design - design.mean(axis=0)) / np.sqrt(len(space.inputs))
        kernel = self._design @ self._design.T
        self._inverse = np.linalg.inv(kernel + _NOISE * np.eye(len(calls)))

        grades = grade([None if call.accepted else call.outcome for call in calls])
        _, grades, counts = np.unique(grades, return_inverse=True, return_counts=True)
        members = np.eye(len(counts))[grades] / np.sqrt(counts)
        _, vectors = np.linalg.eigh(members.T @ kernel @ self._inverse @ members)
        self._scores = (vectors[:, -1] / np.sqrt(counts / len(calls)))[grades]
        if history.best is not None:
            self._upward = float(self._scores[-1] >= self._scores[0])
        else:
            # An outcome not yet seen more likely lies beyond the thin tail of those that were.
            self._upward = float(1 / (1 + np.exp(-np.mean(self._scores**3))))

    def slopes(self) -> Numbers:
        """How much each input's wanted direction leads towards acceptance, relative to the mean size of these."""
        slopes = (self._scores @ self._inverse @ self._design)[: len(self._line)]
        relative: Numbers = slopes * np.sign(self._upward - 0.5) / (np.abs(slopes).mean() + 1e-12)
        return relative

    def guesses(self, count: int, rng: np.random.Generator) -> Numbers:
        """Draws from the posterior, each a table of how much the values lead towards acceptance."""
        space = self._space
        prior = _DARING * rng.normal(size=(count, self._design.shape[1]))
        noise = _DARING * np.sqrt(_NOISE) * rng.normal(size=(count, len(self._scores)))
        signs = np.where(rng.random((count, 1)) < self._upward, 1, -1)
        weights = prior + (signs * self._scores + noise - prior @ self._design.T) @ self._inverse @ self._design
        bends = np.zeros((count, *space.open.shape))
        bends[:, space.open] = weights[:, len(space.inputs) :]
        tables: Numbers = bends * self._bend + weights[:, : len(space.inputs), None] * self._line
        return tables
