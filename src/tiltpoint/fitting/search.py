"""The edits that save more loss than they cost: add the best, undo or swap those that later ones outdo, repeat."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from tiltpoint.fitting.cases import Floats
from tiltpoint.fitting.pairs import promising_pairs
from tiltpoint.fitting.scores import Edits, Landscape

_SWAPPED = 12
"""Each swap takes a pass, so with more edits than this only the weakest are tried."""


@dataclass
class Descent:
    """One fit, to rows of these ``weights``."""

    landscape: Landscape
    weights: Floats
    most: int
    pairs: bool = True
    """Whether to look for edits that help only together."""
    price: float = math.inf
    """What an edit must save, in rows. It falls to ``least_price`` as the fit improves, unless it starts lower."""
    trail: dict[Edits, float] = field(default_factory=dict)
    """The loss of each model on the way."""
    paired: bool = False
    """Whether a pair was taken."""

    def run(self) -> "Descent":
        edits: Edits | None = frozenset()
        while edits is not None:
            self.trail[edits] = self._loss(edits)
            self.price = min(self.price, self.least_price(edits))
            bar = self._cost(edits) - 1e-9
            edits = next((new for new in self._proposals(edits) if self._cost(new) < bar), None)
        return self

    def best(self, markup: float = 1.0) -> Edits:
        """The best model on the way, if edits cost ``markup`` times as much."""
        return min(self.trail, key=lambda edits: self.trail[edits] + markup * self.price * len(edits))

    def least_price(self, edits: Edits) -> float:
        """What noise alone would seldom give the luckiest edit.

        If the rows that are wrong now are noise, each row mended makes an edit right/(wrong/2) times as likely.
        That must make up for the number of edits that had a chance.
        """
        point, total = self.landscape.at(edits), float(self.weights @ self.landscape.observed)
        wrong = min(float(self.weights @ point.losses) + 1, total)
        chances = np.count_nonzero(point.moves[1] < 0) + 2
        return math.log(chances) / max(1.0, math.log(2 * (total + 1 - wrong) / max(wrong, 1)))

    def _loss(self, edits: Edits) -> float:
        return float(self.weights @ self.landscape.at(edits).losses)

    def _cost(self, edits: Edits) -> float:
        return self._loss(edits) + self.price * len(edits) if len(edits) <= self.most else math.inf

    def _proposals(self, edits: Edits) -> Iterator[Edits]:
        """The cheapest to find come first."""
        yield from self._moved(edits, 0.0)
        loss = self._loss(edits)
        fewer = [edits - {edit} for edit in self._weakest(edits)]
        for rest in filter(lambda rest: self._in_order(edits, rest), fewer):
            yield rest
            yield from self._moved(rest, self._loss(rest) - loss - self.price)
        if not self.pairs:
            return
        starts = [edits]
        if len(edits) + 2 > self.most:
            # At the limit, a pair must take the place of others.
            dropped = combinations(self._weakest(edits)[:5], len(edits) + 2 - self.most)
            starts = [rest for rest in map(edits.difference, dropped) if self._in_order(edits, rest)]
        for rest in starts:
            least = self._cost(rest) + 2 * self.price - self._cost(edits)
            found = promising_pairs(self.landscape.at(rest), self.weights, least)
            if found and self._cost(best := min(found, key=self._cost)) < self._cost(edits) - 1e-9:
                self.paired = True
                yield best

    def _moved(self, edits: Edits, least: float) -> Iterator[Edits]:
        """After the best move, if that is worth more than ``least``."""
        point = self.landscape.at(edits)
        worth = point.gains(self.weights)[point.moves].sum(0) - self.price * point.move_growth
        worth[point.move_growth > self.most - len(edits) + 0.5] = -np.inf
        if len(worth) and worth[best := worth.argmax()] > least + 1e-4:
            yield self.landscape.after(edits, point.moves[:, best])

    def _weakest(self, edits: Edits) -> list[int]:
        network, listed = self.landscape.network, sorted(edits)
        knobs = network.knob_of[listed]
        undoing = self.landscape.at(edits).gains(self.weights)[network.firsts[knobs] + network.given[knobs].clip(0)]
        return [listed[place] for place in np.argsort(-undoing, kind="stable")[:_SWAPPED]]

    def _in_order(self, edits: Edits, rest: Edits) -> bool:
        network = self.landscape.network
        return all(self.landscape.at(rest).in_order(int(network.knob_of[edit])) for edit in edits - rest)
