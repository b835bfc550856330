"""The default method: find any accepted alternative, then let what the calls teach lead to cheaper ones."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import count
from statistics import fmean

import numpy as np
from numpy.typing import ArrayLike

from tiltpoint.blackbox.history import BoxCall, CallHistory
from tiltpoint.blackbox.methods.learner import Learner
from tiltpoint.blackbox.methods.region import Directions
from tiltpoint.blackbox.methods.trend import Trend
from tiltpoint.blackbox.space import Points

_PROBES = 4
"""The size of the first batches, each of which is aimed by the last."""
_RECENT = 48
"""So many calls of each kind decide whether the trend or chance is the better guide."""
_WIELDY = 24
"""A plan with more changes than this shrinks faster by halves than by the learner's walks."""
_DOUBT, _DOUBT_WHEN_SHAKEN, _DOUBT_PER_STALL, _MOST_DOUBT = 0.06, 0.3, 0.15, 0.6
"""The share of batches that do not take the box to be monotone."""
_TURNED = 4
"""The number of inputs that must seem to help the other way before it pays to learn afresh."""


class Guided:
    """Iterating gives batches, each chosen once the history has the answers to the last.

    A batch may hold alternatives that are forbidden or were tried, or none at all. The batches never end.
    """

    def __init__(self, history: CallHistory, *, budget: int, batch: int, rng: np.random.Generator) -> None:
        self._history, self._space = history, history.space
        self._budget, self._batch, self._rng = budget, batch, rng
        self._corner = 0
        """The direction of the corner that was accepted, if one was."""

    def __iter__(self) -> Iterator[Points]:
        yield from self._find_any()
        directions = self._directions()
        trusting = Learner(self._history, directions, self._rng)
        yield from self._scatter(trusting, directions)
        yield from self._halve()
        yield from self._improve(trusting, directions)

    def _find_any(self) -> Iterator[Points]:
        """Try the two corners, then random alternatives, those that the trend favours, and at times the cheapest.

        An outcome not yet seen is likeliest where rare ones turn up, so whichever kind brings those gets more turns.
        """
        history, space, rng, batch = self._history, self._space, self._rng, self._batch
        for direction in (1, -1):
            if history.best is None:
                # Limits and unordered scales make for many corners.
                yield self._towards(direction, 1, batch)
                self._corner = direction if history.best is not None else 0
        by_trend: list[BoxCall] = []
        by_chance: list[BoxCall] = []
        for turn in count():
            if history.best is not None:
                return
            before = len(history.calls)
            if len(closing := self._closing(stalled=False)):
                yield closing
            elif turn % 16 == 1:
                # A corner may have overshot.
                yield self._towards(np.resize([1, -1], (batch, 1)), rng.uniform(0.1, 0.8, (batch, 1)), batch)
            elif turn % 8 == 2:
                yield history.cheapest_untried(batch, below=math.inf)
            elif turn > 4 and rng.random() < _trend_share(by_trend, by_chance):
                yield space.favourites(Trend(history).guesses(batch, rng))
                by_trend += history.calls[before:]
            else:
                yield self._at_random(batch)
                by_chance += history.calls[before:]

    def _scatter(self, learner: Learner, directions: Directions) -> Iterator[Points]:
        """Give the learner a first spread of calls, thinned until about half are accepted."""
        share = 0.5
        for _ in range(2):
            drawn = learner.undecided(self._towards(directions, share, 4 * _PROBES))
            points = self._history.fresh(drawn)[:_PROBES]
            before = len(self._history.accepted)
            yield points
            accepted = len(self._history.accepted) - before
            share = 1 - (1 - share * 0.8**accepted) * 0.8 ** (len(points) - accepted)

    def _halve(self) -> Iterator[Points]:
        """Drop random changes from an unwieldy plan: half at first, and fewer once that fails."""
        share, start = 0.5, self._space.start
        while (best := self._history.best) is not None:
            changes = np.count_nonzero(best.point != start)
            if changes <= _WIELDY or share * changes < 3:
                return
            yield np.where(self._rng.random((_PROBES, len(start))) < share, start, best.point)
            if self._history.best is best:
                share /= 1.5

    def _improve(self, trusting: Learner, directions: Directions) -> Iterator[Points]:
        """Share the calls between a learner that trusts the directions and one that doubts them."""
        history = self._history
        doubting = Learner(history, None, self._rng)
        shaken, doubt = not self._corner, 0.0
        while (best := history.best) is not None:
            if not trusting.region.holds(best.point):
                shaken, directions = True, self._directions(doubted=True)
                trusting = Learner(history, directions, self._rng)
            stall = (len(history.calls) - history.improved_at) / (history.improved_at + 4 * len(doubting.region.movers))
            if len(closing := self._closing(stalled=stall > 0.5)):
                yield closing
                continue
            doubt += min(_MOST_DOUBT, (_DOUBT_WHEN_SHAKEN if shaken else _DOUBT) + _DOUBT_PER_STALL * stall)
            # Once progress has stalled, the networks change too little to need training after every batch.
            size = self._batch * (2 if stall > 0.75 else 1)
            if doubt < 1:
                yield trusting.propose(size)
                continue
            doubt -= 1
            before = len(history.accepted)
            yield doubting.propose(size)
            shaken = shaken or self._contradict(history.accepted[before:], directions)
            if shaken and np.count_nonzero((turned := self._directions(doubted=True)) != directions) >= _TURNED:
                directions, trusting = turned, Learner(history, turned, self._rng)

    def _contradict(self, accepted: list[BoxCall], directions: Directions) -> bool:
        """Whether a recent call was rejected though, going by ``directions``, it was no worse than one of these."""
        space = self._space
        rejected = np.array([space.start, *(call.point for call in self._history.calls[-300:] if not call.accepted)])
        heights = directions * space.taken(rejected)
        for call in accepted:
            higher = heights >= directions * space.taken(call.point)
            if np.where(space.ordered, higher, rejected == call.point).all(axis=1).any():
                return True
        return False

    def _closing(self, *, stalled: bool) -> Points:
        """The calls that prove the answer if they are few and it is time, else those that trim the best plan."""
        history, batch = self._history, self._batch
        left = self._budget - len(history.calls)
        affordable = min(left, 4 * len(history.calls) + 64)
        if history.has_fewer_untried(affordable + 1, below=history.least_cost):
            cheaper = history.cheapest_untried(affordable, below=history.least_cost)
            if len(cheaper) and (stalled or not batch < len(cheaper) <= left - batch):
                return cheaper[:batch]
        if history.best is not None and (stalled or left <= batch):
            return history.fresh(self._space.shortenings(history.best.point))[:batch]
        return history.cheapest_untried(0, below=0)

    def _directions(self, *, doubted: bool = False) -> Directions:
        """The way that the best plan moves each input; else the accepted corner's, unless the trend outweighs it."""
        leaning = np.full(len(self._space.inputs), float(self._corner))
        if doubted or not self._corner:
            leaning += Trend(self._history).slopes()
        if self._history.best is not None:
            taken = self._space.taken(self._history.best.point)
            leaning = np.where(taken != 0, taken, leaning)
        return np.where(leaning >= 0, 1, -1)

    def _at_random(self, size: int) -> Points:
        """Half of the points move every input, and the rest fewer. Middling values are the likeliest, as in data."""
        space, rng = self._space, self._rng
        places = (np.cumsum(space.open, axis=1) - 0.5) / space.open.sum(axis=1, keepdims=True)
        nearness = -np.abs(places - rng.beta(2, 2, (size, len(space.inputs), 1)))
        moved = rng.random((size, len(space.inputs), 1)) < rng.uniform(0.2, 1.8, (size, 1, 1))
        return space.favourites(np.where(space.ordered[:, None], nearness, rng.random(nearness.shape)) * moved)

    def _towards(self, directions: ArrayLike, share: ArrayLike, size: int) -> Points:
        """Points that take a random ``share`` of the inputs to the end of their scales, or to any unordered value."""
        space = self._space
        noise = self._rng.random((size, *space.steps.shape))
        steps = np.asarray(directions)[..., None] * space.steps
        # The noise decides which moves stay under a cap on changes.
        ends = np.sign(steps) * (1 + np.abs(steps) / 100) * noise[:, :, :1]
        moved = self._rng.random((size, len(space.inputs))) < np.asarray(share)
        return space.favourites(np.where(space.ordered[:, None], ends, noise) * moved[:, :, None])


def _trend_share(by_trend: list[BoxCall], by_chance: list[BoxCall]) -> float:
    """The share of turns that the trend deserves, going by how rare the outcomes of its latest calls were."""
    by_trend, by_chance = by_trend[-_RECENT:], by_chance[-_RECENT:]
    seen = Counter(call.outcome for call in by_trend + by_chance)
    if len(seen) < 2:
        return 0
    if not by_trend or not by_chance:
        return 0.5
    trend, chance = (fmean(1 / seen[call.outcome] for call in calls) ** 3 for calls in (by_trend, by_chance))
    return float(np.clip(trend / (trend + chance), 0.1, 0.9))
