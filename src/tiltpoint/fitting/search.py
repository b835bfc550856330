"""The edits that save more loss than they cost: add the best, undo or swap those that later ones outdo, repeat."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import combinations

import numpy as np

from tiltpoint.fitting.cases import Floats, Ints
from tiltpoint.fitting.pairs import promising_pairs
from tiltpoint.fitting.scores import Edits, Landscape, Variant

_SWAPPED, _DISPLACED = 12, 4
"""Each try takes a pass, so only this many of the weakest edits may give way to another, or to a pair."""


class Way(IntEnum):
    """Of going on where no single move gains, the cheapest first."""

    SWAP = 0
    PAIR = 1


@dataclass
class Descent:
    """One fit, to rows of these ``weights``."""

    landscape: Landscape
    weights: Floats
    most: int
    ways: Collection[Way] = tuple(Way)
    price: float = math.inf
    """What an edit must save, in rows. It falls to ``least_price`` as the fit improves, unless it starts lower."""
    trail: dict[Edits, float] = field(default_factory=dict)
    """The loss of each model on the way."""
    used: set[Way] = field(default_factory=set)

    def run(self) -> "Descent":
        edits: Edits = frozenset()
        self._visit(edits)
        while (better := self._add(edits)) != edits or (better := self._rearrange(edits)) != edits:
            edits = better
        return self

    def best(self, markup: float = 1.0) -> Edits:
        """The best model on the way, if edits cost ``markup`` times as much."""
        return min(self.trail, key=lambda edits: self.trail[edits] + markup * self.price * len(edits))

    def least_price(self, edits: Edits) -> float:
        """What noise alone would seldom give the luckiest edit.

        If the rows that are wrong now are noise, each row mended makes an edit right/(wrong/2) times as likely.
        That must make up for the number of edits that had a chance.
        """
        total = float(self.weights @ self.landscape.observed)
        wrong = min(float(self.weights @ self.landscape.wrong(edits)) + 1, total)
        chances = self.landscape.singles + 2
        return math.log(chances) / max(1.0, math.log(2 * (total + 1 - wrong) / max(wrong, 1)))

    def _loss(self, edits: Edits) -> float:
        return float(self.weights @ self.landscape.losses(edits))

    def _cost(self, edits: Edits) -> float:
        return self._loss(edits) + self.price * len(edits) if len(edits) <= self.most else math.inf

    def _visit(self, edits: Edits) -> None:
        self.trail[edits] = self._loss(edits)
        self.price = min(self.price, self.least_price(edits))

    def _beats(self, new: Edits, old: Edits) -> bool:
        return self._cost(new) < self._cost(old) - 1e-9

    def _add(self, edits: Edits) -> Edits:
        """Take the best moves in turn, for as long as the scores of one pass still lead to gains.

        Those stay nearly true for the other tables, in the rows whose loss has not changed.
        """
        network, scored = self.landscape.network, self.landscape.at(edits)
        weights, stale = self.weights, np.zeros(len(network.knob_of) + 1, bool)
        while (move := self._best_move(scored, weights, len(edits), 0.0)) is not None and not stale[move[0]]:
            if not self._beats(new := self.landscape.after(edits, move), edits):
                break
            self._visit(edits := new)
            weights = weights * (self.landscape.losses(edits) == scored.losses)
            step = network.step_of(network.knob_of[move[0]])
            stale[network.firsts[step.knobs.start] : network.firsts[(step.cuts or step.knobs).stop]] = True
        return edits

    def _rearrange(self, edits: Edits) -> Edits:
        """A better model that no single move leads to, or else the same."""
        for way in sorted(self.ways):
            for new in self._swaps(edits) if way is Way.SWAP else self._pairs(edits):
                if self._beats(new, edits):
                    self.used.add(way)
                    self._visit(new)
                    return new
        return edits

    def _swaps(self, edits: Edits) -> Iterator[Edits]:
        for rest in self._without(edits, 1, _SWAPPED):
            yield rest
            least = self._cost(rest) - self._cost(edits)
            if (move := self._best_move(self.landscape.at(rest), self.weights, len(rest), least)) is not None:
                yield self.landscape.after(rest, move)

    def _pairs(self, edits: Edits) -> Iterator[Edits]:
        """At the limit, a pair must take the place of others."""
        for rest in self._without(edits, max(0, len(edits) + 2 - self.most), _DISPLACED):
            least = self._cost(rest) + 2 * self.price - self._cost(edits)
            if found := promising_pairs(self.landscape.at(rest), self.weights, least):
                yield min(found, key=self._cost)

    def _best_move(self, point: Variant, weights: Floats, count: int, least: float) -> Ints | None:
        """If it is worth more than ``least``, and there is room for it beside ``count`` edits."""
        worth = point.gains(weights).take(point.moves).sum(0) - self.price * point.move_growth
        worth[point.move_growth > self.most - count + 0.5] = -np.inf
        return point.moves[:, best] if len(worth) and worth[best := worth.argmax()] > least + 1e-4 else None

    def _without(self, edits: Edits, count: int, among: int) -> Iterator[Edits]:
        """Each way to undo ``count`` of the weakest few edits that leaves the tables in order."""
        network, listed = self.landscape.network, sorted(edits)
        knobs = network.knob_of[listed]
        undoing = self.landscape.at(edits).gains(self.weights)[network.firsts[knobs] + network.given[knobs].clip(0)]
        for places in combinations(np.argsort(-undoing, kind="stable")[:among].tolist(), count):
            rest = edits.difference(listed[place] for place in places)
            if all(self.landscape.moves.in_order(network.settings(rest), knobs[place]) for place in places):
                yield rest
