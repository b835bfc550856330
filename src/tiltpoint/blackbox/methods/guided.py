"""The default method: find any accepted plan, and let what all the calls teach lead to cheaper ones.

The constants of its modules were tuned on the seeds that ``benchmarks.search`` sets aside for that.
"""

import math
from collections.abc import Sequence
from itertools import chain, zip_longest

import numpy as np

from tiltpoint.blackbox.methods.basis import Basis
from tiltpoint.blackbox.methods.learner import MEMORY, Learner
from tiltpoint.blackbox.methods.lessons import Notebook
from tiltpoint.blackbox.methods.monotone import Corner
from tiltpoint.blackbox.methods.surface import Surface
from tiltpoint.blackbox.row import Row
from tiltpoint.blackbox.space import Points, Space
from tiltpoint.blackbox.task import Examples

_OVERVIEW = 1000
"""The most lessons in the surface that all rows share."""
_LEAST_HOPE = 0.025
"""A thrifty row is given up when two rounds should save less than this share of its cost; with numbers, twice this."""


def round_size(least: int, budget: int, calls: int) -> int:
    """How many plans a row tries after so many ``calls``. Small rounds need fewer calls, and take more time."""
    return max(least, min(budget // 100, calls // 25))


class Guided:
    """Proposes ``size`` or more plans at a time for ``rows`` that accept the same answers, and learns from all of them.

    It only ever proposes: what it learns decides the order of the calls, and never a status.
    """

    def __init__(self, rows: Sequence[Row], examples: Examples | None, size: int, rng: np.random.Generator) -> None:
        self.rows, self._size, self._rng = rows, size, rng
        self._notebook = notebook = Notebook(rows, examples)
        self._basis = Basis([row.task for row in rows], notebook.lessons(np.arange(notebook.free)))
        self._learners = {row: Learner(row, notebook, self._basis, rng) for row in rows}
        self._overview: Surface | None = None
        self._surveyed, self._round, self._ranked = 0, 0, False

    def propose(self, rows: Sequence[Row]) -> dict[Row, Points | None]:
        """Plans for some of the rows, or ``None`` for one that is given up. They may be forbidden, tried or none."""
        self._round += bool(rows)
        if not rows or (self._round == 1 and not self._notebook.free):
            return {row: self._corners(row.task.space) for row in rows}
        self._notebook.catch_up()
        blind = not self._notebook.free and not self._notebook.measured
        if self._round == 2 and blind and (way := self._accepted_corner()):
            self._ranked = True
            for row, learner in self._learners.items():
                learner.corner = Corner(row.task.space, way)
        self._survey(rows)
        return {row: self._plans(row) for row in rows}

    def _corners(self, space: Space) -> Points:
        """Every input at one end of its scale, and at the other. Limits and unordered scales make for many such."""
        noise, ways = self._rng.random((4, *space.steps.shape)), np.array([1, -1, 1, -1])[:, None, None]
        ends = np.sign(ways * space.steps) * (1 + np.abs(space.steps) / 100) * noise[:, :, :1]
        return space.favourites(np.where(space.ordered[:, None], ends, noise))

    def _accepted_corner(self) -> int:
        """1 or -1 if most rows had that corner accepted and not the other, as happens where a box is monotone."""
        votes = []
        for history in (row.history for row in self.rows if not row.reached()):
            ways = {np.sign(history.space.taken(call.point) @ history.space.ordered) for call in history.accepted}
            votes.append(int(sum(ways)))
        return round(sum(votes) / max(1, len(votes)))

    def _survey(self, rows: Sequence[Row]) -> None:
        """Fit one surface to what no row remembers, whenever that has grown by half. It gives each row its trend."""
        notebook, basis = self._notebook, self._basis
        more = notebook.free or len(notebook) > (MEMORY if len(self.rows) == 1 else 32)
        if more and notebook.hopeful and len(notebook) > 1.5 * self._surveyed:
            if self._overview is not None:
                basis.resize(self._overview.slopes(self._overview.vectors[:64]))
            places, self._surveyed = self._rng.permutation(len(notebook))[:_OVERVIEW], len(notebook)
            self._overview = Surface(basis, notebook.lessons(places, ranked=self._ranked), reach=0.5)
        if self._overview is None:
            return
        for first in range(0, len(rows), 256):
            some = [row.history for row in rows[first : first + 256]]
            ends = np.vstack([own.space.cells_of(np.array([own.space.start, own.leader])) for own in some])
            trends = self._overview.slopes(basis.vectors(ends)).reshape(len(some), 2, -1).mean(axis=1)
            for row, trend in zip(rows[first:], trends, strict=False):
                # Labels leave the scale of a score open, and a steeper trend is trusted more.
                self._learners[row].trend = trend * (1 if notebook.measured else 1.6)

    def _plans(self, row: Row) -> Points | None:
        history, learner, left = row.history, self._learners[row], row.budget - row.history.spent
        size = round_size(self._size, row.budget, len(history.calls))
        stalled = len(history.calls) - history.improved_at > max(16, history.improved_at)
        affordable = min(left // len(history.space.cases), 4 * len(history.calls) + 64)
        # Where few cheaper plans are left, trying them all closes a proof.
        if history.has_fewer_untried(affordable + 1, below=history.least_cost):
            cheaper = history.cheapest_untried(affordable, below=history.least_cost)
            if len(cheaper) and (stalled or not size < len(cheaper) <= left - size):
                return cheaper[:size]
        if history.best is None:
            return self._find_any(row, size)
        # Now and then, a round allows for a box that only seems monotone.
        before, plans = learner.hope, learner.promising(size, trusting=self._round < 24 or self._round % 12 > 0)
        if before + learner.hope < row.trifle(_LEAST_HOPE * (1 + self._notebook.measured)):
            # Free changes save nothing when they go, but a plan must not keep those that it can do without.
            shorter = history.fresh(history.space.shortenings(history.leader))
            shorter = shorter[history.space.sums(shorter) == history.space.sums(history.leader)]
            return shorter[:size] if len(shorter) else None
        # Calls for which there is no better use raise the lower bound.
        spare = history.cheapest_untried(max(0, size // 2 - len(plans)), below=history.least_cost)
        return np.vstack([plans[:size], spare])

    def _find_any(self, row: Row, size: int) -> Points:
        """Take turns among the nearest leads, plans that the lessons point to, random ones and the cheapest."""
        history, space, notebook, learner = row.history, row.task.space, self._notebook, self._learners[row]
        leads = space.nearest(notebook.leads)
        leads = leads[np.argsort(space.sums(leads))] if notebook.free else self._rng.permutation(leads)
        # Middling values are the likeliest, as in data.
        places = (np.cumsum(space.open, axis=1) - 0.5) / space.open.sum(axis=1, keepdims=True)
        spreads = self._rng.uniform(0.1, 0.33, (2, size, 1, 1))
        nearness = -np.abs(places - self._rng.normal(0.5, spreads, (2, size, len(space.inputs), 1)))
        nearness = np.where(space.ordered[:, None], nearness, self._rng.random(nearness.shape) / 2)
        kinds = [history.cheapest_untried(size * (self._round % 12 == 0), below=math.inf)]
        kinds.append(history.fresh(leads[: len(history.calls) + size]))
        if history.calls and notebook.hopeful:
            kinds += [(plans := learner.promising(size, trusting=False))[::2], plans[1::2]]
        elif history.calls:
            kinds.append(space.favourites(learner.leanings(size) + nearness[0]))
        turns = chain(*zip_longest(*kinds, space.favourites(nearness[1])))
        return history.fresh(np.array([point for point in turns if point is not None]))[:size]
