"""Proposing alternatives from what networks have learnt of the box."""

import numpy as np

from tiltpoint.blackbox.ledger import Call, Ledger, Outcome, grade
from tiltpoint.blackbox.methods.networks import MEMBERS, Networks
from tiltpoint.blackbox.methods.options import Choices, Directions, Options
from tiltpoint.blackbox.methods.walk import walk
from tiltpoint.blackbox.space import Points
from tiltpoint.problem.moves import Mask

_MEMORY = 1024
"""The learner keeps this many of the latest calls, and the best, so that its time for a call stops growing."""
_PICKS = 2
"""A walk gives up to this many alternatives. Second choices count only once every member has had its first."""


class Learner:
    """Learns from the calls, and proposes where its networks see a cheap way to be accepted.

    Given ``directions``, it takes the box to be monotone in them, and proposes nothing whose answer would then
    follow from an earlier call. Without, it assumes nothing. Either way, it only ever proposes.
    """

    def __init__(self, ledger: Ledger, directions: Directions | None, rng: np.random.Generator) -> None:
        self._ledger, self._rng = ledger, rng
        self.options = Options(ledger.space, directions)
        self._networks: Networks | None = None
        self._read = 0
        self._calls: list[Call] = []
        self._choices: Choices = np.empty((0, len(self.options.movers)), np.intp)
        self._features = self.options.features(self._choices)
        self._accepted: Mask = np.empty(0, bool)
        self._over: Mask = np.empty(0, bool)
        """Whether the call extends an accepted one."""
        self._under: Mask = np.empty(0, bool)
        """Whether the call lies within an accepted one."""

    def propose(self, count: int) -> Points:
        """Up to ``count`` untried alternatives. The ledger's best plan must be made of this learner's options."""
        self._catch_up()
        overshot = self._overshot()
        if self._networks is None:
            self._networks = Networks(self.options, self._rng)
        enough = (self._accepted | overshot).tolist()
        outcomes = [None if far else call.outcome for call, far in zip(self._calls, enough, strict=True)]
        self._networks.train(self._features, grade(outcomes))

        chosen: dict[bytes, Points] = {}
        for _ in range(0, count, MEMBERS * _PICKS):
            visits, likings = walk(
                self.options, self._networks, self._choices[self._accepted], self._step_price(), self._rng
            )
            flat = visits.reshape(likings.size, -1)
            points = self.options.points(flat).reshape(*likings.shape, -1)
            open_question = ~self._implied(flat, overshot).reshape(likings.shape)
            favourites = [
                iter(points[member, turns[open_question[member, turns]]])
                for member, turns in enumerate(np.argsort(-likings))
            ]
            for remaining in favourites * _PICKS:
                for point in remaining:
                    if (key := point.tobytes()) not in chosen and key not in self._ledger.tried:
                        chosen[key] = point
                        break
        return np.array(list(chosen.values()), np.uint8).reshape(-1, len(self._ledger.space.inputs))[:count]

    def undecided(self, points: Points) -> Points:
        """Those of ``points`` whose answer does not follow from the calls. All must be made of the options."""
        self._catch_up()
        return points[~self._implied(self.options.choices(points), self._overshot())]

    def _catch_up(self) -> None:
        ledger = self._ledger
        news, self._read = ledger.calls[self._read :], len(ledger.calls)
        if len(news) > _MEMORY and ledger.best is not None:
            news = [ledger.best, *news[-_MEMORY:]]
        if not news:
            return
        points = np.array([call.point for call in news])
        inside = self.options.holds(points)
        news = [call for call, held in zip(news, inside, strict=True) if held]
        choices = self.options.choices(points[inside])
        features, accepted = self.options.features(choices), np.array([call.accepted for call in news], bool)
        self._calls += news
        self._choices = np.concatenate([self._choices, choices])
        self._features = np.concatenate([self._features, features])
        self._accepted = np.concatenate([self._accepted, accepted])

        within, extends = self.options.compare(features, self._features)
        self._over = np.concatenate([self._over, extends[:, self._accepted].any(axis=1)]) | within[accepted].any(axis=0)
        self._under = np.concatenate([self._under, within[:, self._accepted].any(axis=1)])
        self._under |= extends[accepted].any(axis=0)

        if len(self._calls) > _MEMORY * 1.25:
            first_kept = len(self._calls) - _MEMORY
            kept = [row for row, call in enumerate(self._calls) if row >= first_kept or call is ledger.best]
            self._calls = [self._calls[row] for row in kept]
            self._choices, self._features = self._choices[kept], self._features[kept]
            self._accepted, self._over, self._under = self._accepted[kept], self._over[kept], self._under[kept]

    def _overshot(self) -> Mask:
        """The calls that were rejected for going too far, as "high" is where only "medium" is accepted.

        They extend an accepted call, or share an outcome that has been seen only beyond accepted calls.
        """
        overshot: Mask = self._over & ~self._accepted
        if not overshot.any():
            return overshot

        def outcomes(rows: Mask) -> set[Outcome]:
            return {self._calls[row].outcome for row in np.flatnonzero(rows)}

        beyond = outcomes(overshot) - outcomes(self._under)
        return overshot | np.array([call.outcome in beyond for call in self._calls], np.bool_)

    def _implied(self, choices: Choices, overshot: Mask) -> Mask:
        within, extends = self.options.compare(self.options.features(choices), self._features)
        enough = self._accepted | overshot
        return np.asarray(((within & ~enough) | (extends & enough)).any(axis=1))

    def _step_price(self) -> float:
        """What a step costs on average in the best plan, leaving out free ones."""
        space, best = self._ledger.space, self._ledger.best
        if best is None or best.cost == 0:
            return 1
        paid = space.prices[space.inputs, best.point] > 0
        return best.cost / int(np.abs(space.taken(best.point))[paid].sum())
