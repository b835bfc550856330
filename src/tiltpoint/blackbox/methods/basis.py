"""Alternatives as vectors: which steps of each input's axis they have passed."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tiltpoint.blackbox.methods.lessons import Lessons
from tiltpoint.blackbox.space import Cells, Numbers, Space
from tiltpoint.blackbox.task import Task

Singles = NDArray[np.float32]


class Basis:
    """A feature for each step of an ordered input, and for each value of any other. It is plus or minus half its size.

    The sizes say how much each is likely to matter. Over the inputs that can move, their squares add up to 2.
    """

    def __init__(self, tasks: Sequence[Task], examples: Lessons) -> None:
        spaces = [task.space for task in tasks]
        highest = np.vstack([examples.cells, *(space.cells.max(axis=1) for space in spaces)]).max(axis=0)
        counts = np.ceil(highest).astype(np.intp) + 1
        self.owners, self._firsts = np.repeat(np.arange(len(counts)), counts), np.cumsum(counts) - counts
        self._ranks = (np.arange(len(self.owners)) - self._firsts[self.owners]).astype(np.float32)
        self._ordered = spaces[0].ordered[self.owners]
        self._movable = np.any([space.open.sum(axis=1) > 1 for space in spaces], axis=0)[self.owners]
        self._widths = (self._ordered & (self._ranks < counts[self.owners] - 1)).astype(np.float32)
        # The many steps of a fine scale together weigh no more than the few of a coarse one.
        self._shares = np.where(self._ordered, self._widths, 0.5) / np.maximum(counts - 1, 3)[self.owners]
        for axis, first, count in zip(tasks[0].axes, self._firsts, counts, strict=False):
            if axis.spread and count == len(axis.values):
                self._widths[first : first + count - 1] = np.diff(np.array(axis.values, float)) / axis.spread
        if len(examples.cells):
            self._shares *= self._relevance(examples)
        self.resize()

    def resize(self, slopes: Numbers | None = None) -> None:
        """Size the features as at first, and partly by the ``slopes`` that a score was found to have."""
        shares = self._shares / (self._shares.sum() or 1)
        if slopes is not None:
            power = ((slopes * self.sizes) ** 2).mean(axis=0)
            shares = 0.4 * shares + 0.6 * power / (power.sum() or 1)
        self.sizes: Singles = np.sqrt(2 * shares / (shares @ self._movable or 1)).astype(np.float32)
        stretch = np.sqrt(self.by_input(self.sizes**2)) / self.by_input(self._widths).clip(1e-9)
        self.line: Singles = self._widths * stretch[self.owners] / self.sizes.clip(1e-9)
        """The slopes under which a score rises evenly along every ordered axis."""

    def vectors(self, cells: Cells) -> Singles:
        return (self._passed(cells) - np.float32(0.5)) * self.sizes

    def worths(self, slopes: Singles, space: Space) -> Singles:
        """For each row of ``slopes``, a table of what the values add to the start's score."""
        rises, whole, ordered = slopes * self.sizes, space.cells.astype(np.intp), space.ordered[:, None]
        places, parts = whole + self._firsts[:, None], np.where(ordered, space.cells - whole - 1, 1).astype(np.float32)
        worths = rises.cumsum(axis=1).take(places, axis=1) * ordered + rises.take(places, axis=1) * parts
        return np.asarray(worths - worths[:, space.inputs, space.start, None])

    def by_input(self, values: Singles) -> Singles:
        return np.add.reduceat(values, self._firsts, axis=-1)

    def _passed(self, cells: Cells) -> Singles:
        passed = cells.astype(np.float32).take(self.owners, axis=1)
        passed -= self._ranks
        passed[:, ~self._ordered] = passed[:, ~self._ordered] == 0
        return np.clip(passed, 0, 1, out=passed)

    def _relevance(self, examples: Lessons) -> Singles:
        """How well each input tells the better examples from the worse, shared among its features by the same test."""
        merits = examples.grades == 0 if examples.numbers is None else examples.numbers
        passed = self._passed(examples.cells)
        passed -= passed.mean(axis=0)
        merits = ((merits - merits.mean()) / (merits.std() or 1)).astype(np.float32)
        links = (merits @ passed) ** 2 / ((passed**2).sum(axis=0) + 1) + 1e-3
        best = np.maximum.reduceat(links, self._firsts)[self.owners]
        parts = (links / best) ** 1.5 + 0.01
        weights = best * parts / (self.by_input(parts) / np.bincount(self.owners))[self.owners]
        return np.asarray(weights / weights.mean() + 0.1)
