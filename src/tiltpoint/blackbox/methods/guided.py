"""The default method: find any accepted plan, cut it down, and let what all the calls teach lead to cheaper ones.

The constants of its modules were tuned on the seeds that ``benchmarks.search`` sets aside for that.
"""

import math
from collections.abc import Sequence
from itertools import chain, zip_longest

import numpy as np

from tiltpoint.blackbox.history import CallHistory
from tiltpoint.blackbox.methods.lessons import Lessons
from tiltpoint.blackbox.methods.networks import MEMBERS, Networks
from tiltpoint.blackbox.methods.walk import favourites, set_out, walk
from tiltpoint.blackbox.row import Row
from tiltpoint.blackbox.space import Points
from tiltpoint.blackbox.task import Examples

_STEPS, _FIRST_STEPS = 10, 100
"""The steps of training after a round of eight calls or fewer, and on the examples."""
_CUT_SUCCESS, _LEAST_CUT = 0.35, 6
"""Cuts grow or shrink until this share of them are accepted. Those of fewer steps are left to the walks."""
_RENEWAL, _SETTLED = 10, 100
"""After so many calls, one row's networks of labels start afresh every few rounds, to group the inputs anew."""
_STALL = 16
"""A row has stalled once it has gone as long without a cheaper plan as it took to find the last, and this long."""


def round_size(rows: int, budget: int, least: int) -> int:
    """How many plans each row tries between two lessons. Small rounds need fewer calls, and take more time."""
    return max(3 if rows == 1 else 4, budget // 100, math.ceil(least / max(rows, 1)))


class Guided:
    """Proposes ``size`` plans at a time for ``rows`` that accept the same answers, and learns from all of them.

    It only ever proposes: what it learns decides the order of the calls, and never a status.
    """

    def __init__(self, rows: Sequence[Row], examples: Examples | None, size: int, rng: np.random.Generator) -> None:
        self.rows, self._size, self._rng = rows, size, rng
        self._lessons = Lessons(rows, examples)
        self._networks: Networks | None = None
        self._cuts: dict[Row, tuple[float, list[bytes]]] = {}
        self._round, self._stage = 0, (False, False, 0)

    def propose(self, rows: Sequence[Row]) -> dict[Row, Points]:
        """Plans for some of the rows. They may be forbidden or tried, and there may be none."""
        self._round += bool(rows)
        if not rows or (self._round == 1 and not self._lessons.free):
            return {row: self._corners(row.history) for row in rows}
        networks = self._train()
        proposed = {row: self._without_walks(row, networks) for row in rows}
        walking = [row for row in rows if len(proposed[row]) < self._size and row.history.calls]
        # Those who doubt that the box is monotone get one round in 16, and all get the rounds where none trusts.
        members = np.flatnonzero(networks.trusting == bool(networks.corner and self._round % 16))
        for first in range(0, len(walking), 32):
            some = walking[first : first + 32]
            counts = [min(self._size - len(proposed[row]), 2 * MEMBERS) for row in some]
            picked = [np.resize(self._rng.permutation(members), count) for count in counts]
            parts = [set_out(*pair, networks, self._rng) for pair in zip(some, picked, strict=True)]
            for row, met in zip(some, walk(parts, networks, self._rng), strict=True):
                liked = favourites(row, met, networks, trusting=bool(self._round % 16))[: 4 * self._size]
                proposed[row] = row.history.fresh(np.vstack([proposed[row], liked]))[: self._size]
        return proposed

    def _train(self) -> Networks:
        lessons, news = self._lessons, self._lessons.catch_up()
        stage = lessons.graded, lessons.hopeful, self._corner() if self._round == 2 else self._stage[2]
        # A best plan that lasts, and goes against the corner, shows that the box is not monotone.
        lasting = (row.history for row in self.rows if len(row.history.calls) > row.history.improved_at + _STALL)
        bests = ((history.space, history.best.point) for history in lasting if history.best and stage[2])
        if sum(min(stage[2] * space.taken(best) * space.ordered) < 0 for space, best in bests) > len(self.rows) / 4:
            stage = *stage[:2], 0
        afresh, self._stage = self._networks is None or stage != self._stage, stage
        if lessons.graded and len(self.rows) == 1 and len(lessons) > _SETTLED and not lessons.ample:
            afresh |= self._round % _RENEWAL == 0
        lessons.take_stock(afresh=afresh)
        steps = round(_STEPS * math.sqrt(max(1, news / 8)))
        if afresh or self._networks is None:
            self._networks = Networks(lessons, stage[2], self._rng)
            steps = max(2 * steps, min(_FIRST_STEPS, len(lessons) // 2))
        if len(lessons):
            self._networks.train(lessons.samples(steps, news, self._rng, afresh=afresh))
        return self._networks

    def _corner(self) -> int:
        """1 or -1 if most rows had that corner accepted and not the other, as happens where a box is monotone."""
        votes = []
        for history in (row.history for row in self.rows if not row.reached() and not self._lessons.free):
            ways = {np.sign(history.space.taken(call.point) @ history.space.ordered) for call in history.accepted}
            votes.append(int(sum(ways)))
        return round(sum(votes) / max(1, len(votes)))

    def _corners(self, history: CallHistory) -> Points:
        """Every input at one end of its scale, and at the other. Limits and unordered scales make for many such."""
        space = history.space
        noise, ways = self._rng.random((4, *space.steps.shape)), np.array([1, -1, 1, -1])[:, None, None]
        ends = np.sign(ways * space.steps) * (1 + np.abs(space.steps) / 100) * noise[:, :, :1]
        return space.favourites(np.where(space.ordered[:, None], ends, noise))

    def _without_walks(self, row: Row, networks: Networks) -> Points:
        """The plans that close a proof, find a first plan, cut a large one down, or trim the best."""
        history, best, left = row.history, row.history.best, row.budget - row.history.spent
        stalled = len(history.calls) - history.improved_at > max(_STALL, history.improved_at)
        affordable = min(left // len(history.space.cases), 4 * len(history.calls) + 64)
        if history.has_fewer_untried(affordable + 1, below=history.least_cost):
            cheaper = history.cheapest_untried(affordable, below=history.least_cost)
            if len(cheaper) and (stalled or not self._size < len(cheaper) <= left - self._size):
                return cheaper[: self._size]
        if best is None:
            return self._find_any(history, networks)
        if len(cuts := self._cut(row, best.point)) or not (stalled or left <= 8):
            return cuts
        shorter = history.fresh(history.space.shortenings(best.point))
        return shorter[np.argsort(-networks.scores(history.space, shorter).mean(axis=0))[: (self._size + 1) // 2]]

    def _find_any(self, history: CallHistory, networks: Networks) -> Points:
        """Take turns among the nearest leads, plans that the networks lean to, random ones and the cheapest."""
        space, lessons, rng, size = history.space, self._lessons, self._rng, self._size
        # Middling values are the likeliest, as in data.
        places = (np.cumsum(space.open, axis=1) - 0.5) / space.open.sum(axis=1, keepdims=True)
        nearness = -np.abs(places - rng.beta(2, 2, (2, size, len(space.inputs), 1)))
        nearness = np.where(space.ordered[:, None], nearness, rng.random(nearness.shape) / 2)
        moved = rng.random((size, len(space.inputs), 1)) < rng.uniform(0.7, 1.8, (size, 1, 1))
        worths = networks.worths_in(space)[rng.integers(MEMBERS, size=size)] * (len(set(lessons.grades.tolist())) > 1)
        # Until something is accepted, it is not known which end of the scores is the wanted one.
        tilts = rng.choice(np.geomspace(0.01, 0.6), (size, 1, 1)) * rng.choice(
            [1, 2 * lessons.hopeful - 1], (size, 1, 1)
        )
        leads = space.nearest(lessons.leads)
        leads = (
            leads[np.argsort(space.prices[space.inputs, leads].sum(axis=1))] if lessons.free else rng.permutation(leads)
        )
        kinds = (
            history.cheapest_untried(size * (self._round % 12 == 0), below=math.inf),
            history.fresh(leads[: len(history.calls) + size]),
            space.favourites(tilts * worths / (worths.std() + 1e-9) + nearness[0]),
            space.favourites(nearness[1] * moved),
        )
        mixed = np.array([point for point in chain(*zip_longest(*kinds)) if point is not None])
        # Numbers show the way even before anything is accepted, so walks get half of the round.
        return history.fresh(mixed)[: size if lessons.graded else (size + 1) // 2]

    def _cut(self, row: Row, best: Points) -> Points:
        """Drop or shorten many changes at once: half of a plan at first, and less once that fails."""
        history, space, rng = row.history, row.task.space, self._rng
        share, last = self._cuts.get(row, (0.5, []))
        successes = [float(key in history.tried and history.tried[key].accepted) for key in last] or [_CUT_SUCCESS]
        share = min(0.6, share * math.exp(1.5 * (np.mean(successes) - _CUT_SUCCESS)))
        count = max(1, self._size // 4) if self._lessons.ample else self._size
        count *= share * np.abs(space.taken(best)).sum() >= _LEAST_CUT
        draws, amounts = rng.random((2, count, len(best))), share * rng.uniform(0.5, 1.5, (count, 1))
        kept = np.where(rng.random((count, 1)) < 0.5, draws[0] > amounts, np.maximum(draws[0] > 2 * amounts, draws[1]))
        misses = np.abs(space.steps - (space.taken(best) * kept)[:, :, None])
        points = np.where(space.within(best), misses, np.inf).argmin(axis=2).astype(np.uint8)
        self._cuts[row] = share, list(map(bytes, points))
        return history.fresh(points)
