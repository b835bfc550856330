"""Proposing alternatives from what networks have learnt of the box."""

import numpy as np

from tiltpoint.blackbox.history import BoxCall, CallHistory, grade
from tiltpoint.blackbox.methods.networks import MEMBERS, Networks
from tiltpoint.blackbox.methods.region import Directions, Picks, Region
from tiltpoint.blackbox.methods.walk import walk
from tiltpoint.blackbox.space import Points
from tiltpoint.blackbox.wanted import BoxOutcome
from tiltpoint.problem.moves import Mask

_MEMORY = 1024
"""The learner keeps this many of the latest calls, and the best, so that its time for a call stops growing."""
_OFFERS = 2
"""A walk gives up to this many alternatives. Second picks count only once every member has had its first."""


class Learner:
    """Learns from the calls, and proposes where its networks see a cheap way to be accepted.

    Given ``directions``, it takes the box to be monotone in them, and proposes nothing whose answer would then
    follow from an earlier call. Without, it assumes nothing. Either way, it only ever proposes.
    """

    def __init__(self, history: CallHistory, directions: Directions | None, rng: np.random.Generator) -> None:
        self._history, self._rng = history, rng
        self.region = Region(history.space, directions)
        self._networks: Networks | None = None
        self._read = 0
        self._calls: list[BoxCall] = []
        self._picks: Picks = np.empty((0, len(self.region.movers)), np.intp)
        self._features = self.region.features(self._picks)
        self._accepted: Mask = np.empty(0, bool)
        self._over: Mask = np.empty(0, bool)
        """Whether the call extends an accepted one."""
        self._under: Mask = np.empty(0, bool)
        """Whether the call lies within an accepted one."""

    def propose(self, count: int) -> Points:
        """Up to ``count`` untried alternatives. The history's best plan must lie in this learner's region."""
        self._catch_up()
        overshot = self._overshot()
        if self._networks is None:
            self._networks = Networks(self.region, self._rng)
        enough = (self._accepted | overshot).tolist()
        outcomes = [None if far else call.outcome for call, far in zip(self._calls, enough, strict=True)]
        self._networks.train(self._features, grade(outcomes))

        chosen: dict[bytes, Points] = {}
        for _ in range(0, count, MEMBERS * _OFFERS):
            visits, likings = walk(
                self.region, self._networks, self._picks[self._accepted], self._step_price(), self._rng
            )
            flat = visits.reshape(likings.size, -1)
            points = self.region.points(flat).reshape(*likings.shape, -1)
            open_question = ~self._implied(flat, overshot).reshape(likings.shape)
            favourites = [
                iter(points[member, turns[open_question[member, turns]]])
                for member, turns in enumerate(np.argsort(-likings))
            ]
            for remaining in favourites * _OFFERS:
                for point in remaining:
                    if (key := point.tobytes()) not in chosen and key not in self._history.tried:
                        chosen[key] = point
                        break
        return np.array(list(chosen.values()), np.uint8).reshape(-1, len(self._history.space.inputs))[:count]

    def undecided(self, points: Points) -> Points:
        """Those of ``points`` whose answer does not follow from the calls. All must lie in the region."""
        self._catch_up()
        return points[~self._implied(self.region.picks(points), self._overshot())]

    def _catch_up(self) -> None:
        history = self._history
        news, self._read = history.calls[self._read :], len(history.calls)
        if len(news) > _MEMORY and history.best is not None:
            news = [history.best, *news[-_MEMORY:]]
        if not news:
            return
        points = np.array([call.point for call in news])
        inside = self.region.holds(points)
        news = [call for call, held in zip(news, inside, strict=True) if held]
        picks = self.region.picks(points[inside])
        features, accepted = self.region.features(picks), np.array([call.accepted for call in news], bool)
        self._calls += news
        self._picks = np.concatenate([self._picks, picks])
        self._features = np.concatenate([self._features, features])
        self._accepted = np.concatenate([self._accepted, accepted])

        within, extends = self.region.compare(features, self._features)
        self._over = np.concatenate([self._over, extends[:, self._accepted].any(axis=1)]) | within[accepted].any(axis=0)
        self._under = np.concatenate([self._under, within[:, self._accepted].any(axis=1)])
        self._under |= extends[accepted].any(axis=0)

        if len(self._calls) > _MEMORY * 1.25:
            first_kept = len(self._calls) - _MEMORY
            kept = [row for row, call in enumerate(self._calls) if row >= first_kept or call is history.best]
            self._calls = [self._calls[row] for row in kept]
            self._picks, self._features = self._picks[kept], self._features[kept]
            self._accepted, self._over, self._under = self._accepted[kept], self._over[kept], self._under[kept]

    def _overshot(self) -> Mask:
        """The calls that were rejected for going too far, as "high" is where only "medium" is accepted.

        They extend an accepted call, or share an outcome that has been seen only beyond accepted calls.
        """
        overshot: Mask = self._over & ~self._accepted
        if not overshot.any():
            return overshot

        def outcomes(rows: Mask) -> set[BoxOutcome]:
            return {self._calls[row].outcome for row in np.flatnonzero(rows)}

        beyond = outcomes(overshot) - outcomes(self._under)
        return overshot | np.array([call.outcome in beyond for call in self._calls], np.bool_)

    def _implied(self, picks: Picks, overshot: Mask) -> Mask:
        within, extends = self.region.compare(self.region.features(picks), self._features)
        enough = self._accepted | overshot
        return np.asarray(((within & ~enough) | (extends & enough)).any(axis=1))

    def _step_price(self) -> float:
        """What a step costs on average in the best plan, leaving out free ones."""
        space, best = self._history.space, self._history.best
        if best is None or best.cost == 0:
            return 1
        paid = space.prices[space.inputs, best.point] > 0
        return best.cost / int(np.abs(space.taken(best.point))[paid].sum())
