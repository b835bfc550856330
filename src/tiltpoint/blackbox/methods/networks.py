"""Small neural networks that learn how near an alternative is to being accepted."""

import numpy as np
from numpy.typing import NDArray

from tiltpoint.blackbox.methods.lessons import GRADES, Lessons
from tiltpoint.blackbox.space import Numbers, Points, Space
from tiltpoint.problem.moves import Mask

Singles = NDArray[np.float32]

MEMBERS, _TRUSTING = 8, 7
"""Where one corner was accepted, so many of the members take the box to be monotone."""
_UNITS, _MORE_UNITS, _TABLE_UNITS = 10, 10, 20
_RATE, _TRUSTING_RATE, _GAP_RATE = 0.1, 0.04, 0.06
_SPARSITY, _FLATNESS = 0.025, 0.0003
"""The pulls towards units that have few inputs and, for each input, towards values that make no difference."""
_SHAKE, _FORGETTING = 1.7, 0.03
"""Each lesson first shakes all, and draws the worths back to their first guess. What no answer pins down stays open."""
_FOCUS = 4
"""Heights count for less from about this far from the edge."""


class Networks:
    """An ensemble whose members give each input's values a worth, and score an alternative by a sum of ``tanh`` units.

    A unit stands for a group of inputs that can make up for each other until the group has done all it can. A grade's
    log-odds against acceptance are ``offset - gap * score``, so the order of the labels is learnt too.
    """

    def __init__(self, lessons: Lessons, corner: int, rng: np.random.Generator) -> None:
        self.lessons, self.corner, self._rng, self._steps = lessons, corner, rng, 0
        spaces = [row.task.space for row in lessons.rows]
        sizes = 1 + np.vstack([lessons.cells, *(space.cells.T for space in spaces)]).max(axis=0)
        inputs, size, units = len(sizes), int(sizes.max()), _UNITS if len(spaces) == 1 else _TABLE_UNITS
        units += min(_MORE_UNITS, len(lessons) // 10) * bool(corner and len(spaces) == 1)
        # Worths count from the middle of the starts.
        origin = np.median([space.cells[space.inputs, space.start] for space in spaces], axis=0).astype(np.intp)
        self._ordered, self._above = spaces[0].ordered[:, None], np.arange(size) > origin[:, None]
        self._firsts, self._origin = np.arange(inputs) * size, np.arange(inputs) * size + origin
        self._shapes = [(inputs, size), (inputs, units), (1, units), (GRADES, 1), (GRADES, 1)]
        # All parameters share one array, so that a step of Adam takes few calls of NumPy.
        count = MEMBERS * sum(rows * columns for rows, columns in self._shapes)
        initial = np.array([0, _RATE, 0, 0, -np.inf, np.inf], np.float32)[:, None].repeat(count, axis=1)
        self._values, self._rates, self._momentum, self._power, self._floors, self._ceilings = initial
        self._rises, self.weights, self.biases, self._gaps, self._offsets = self._split(self._values)
        self.trusting: Mask = np.arange(MEMBERS) < _TRUSTING * abs(corner)

        # The many steps of a fine scale should together weigh no more than the few of a coarse one.
        step, shape = np.where(self._ordered, 3 / np.maximum(sizes[:, None] - 1, 3), 1), self._rises.shape
        monotone = np.broadcast_to(self.trusting[:, None, None] & self._ordered, shape)
        slopes = (corner or _correlations(lessons)) * self._ordered * rng.gamma(3, 0.23, shape)
        self._guess = self._rises[:] = step * (slopes + ~monotone * rng.normal(0, 0.25, shape))
        # A unit starts out listening to half of the inputs, but to no more than about 15.
        listening = rng.random(self.weights.shape) < min(0.5, 15 / inputs)
        self.weights[:] = rng.exponential(0.45, listening.shape) * listening
        self.biases[:] = -0.6 * abs(corner) * self.weights.sum(axis=1, keepdims=True)
        # The gap of grade 1 is fixed, and sets the unit of the score.
        self._gaps[:, 1], self._gaps[:, 2:] = 1, rng.normal(0.8, 0 if corner else 0.5, (MEMBERS, GRADES - 2, 1))
        rises, _, _, gaps, _ = self._split(self._rates)
        rises[:], gaps[:, :2], gaps[:, 2:] = np.where(monotone, _TRUSTING_RATE, _RATE) * step, 0, _GAP_RATE
        self._split(self._floors)[1][:] = 0
        self._split(self._floors if corner > 0 else self._ceilings)[0][monotone] = 0
        self._settle()
        self.band = self._band()

    def worths_in(self, space: Space) -> Singles:
        """Members by inputs by values."""
        return self._worths.take(space.cells + self._firsts[:, None], axis=1)

    def scores(self, space: Space, points: Points) -> Singles:
        """Members by points."""
        worths = self._worths.take(space.cells[space.inputs, points] + self._firsts, axis=1)
        return np.asarray(np.tanh(worths @ self.weights + self.biases).sum(axis=2))

    def _band(self) -> tuple[Singles, Singles]:
        """For each member, the scores between which acceptance is the likeliest grade."""
        rivals = np.unique(np.append(self.lessons.grades, 1).clip(1))
        gaps, offsets = self._gaps[:, rivals, 0], self._offsets[:, rivals, 0] - self._offsets[:, 0]
        crossings = offsets / np.where(np.abs(gaps) > 0.1, gaps, np.nan)
        return np.where(gaps > 0.1, crossings, -99).max(axis=1), np.where(gaps < -0.1, crossings, 99).min(axis=1)

    def train(self, samples: NDArray[np.intp]) -> None:
        """Take a step down the gradient for each row of ``samples``, which are places among the lessons."""
        lessons, gradient = self.lessons, np.zeros_like(self._values)
        by_rise, by_weight, by_bias, by_gap, by_offset = self._split(gradient)
        self._values += _SHAKE * self._rates * self._rng.standard_normal(len(gradient), np.float32)
        self._rises += _FORGETTING * (self._guess - self._rises)
        self._settle()
        grades, share = int(lessons.grades.max(initial=1)) + 1, samples.shape[1] / len(lessons)
        gaps, offsets = self._gaps[:, :grades], self._offsets[:, :grades]
        unseen = np.float32(-30) * (np.bincount(lessons.grades, minlength=grades) == 0)[:, None]
        truths = lessons.grades[samples][:, None] == np.arange(grades)[:, None]
        firsts = np.arange(MEMBERS)[:, None, None] * self._rises[0].size + self._firsts
        truths = truths if lessons.graded else lessons.heights()[samples].astype(np.float32)
        flatness = 0 if self.corner else _FLATNESS * len(self._origin) * share
        for sample, truth in zip(samples, truths, strict=True):
            places = lessons.cells[sample] + firsts
            worths = self._worths.take(places)
            units = np.tanh(worths @ self.weights + self.biases)
            scores = units.sum(axis=2)[:, None]
            if lessons.graded:
                logits = offsets + unseen - gaps * scores
                odds = np.exp(logits - logits.max(axis=1, keepdims=True))
                errors = odds / odds.sum(axis=1, keepdims=True) - truth
                by_score = -errors.mT @ gaps
                # Centred scores keep the gaps from fighting the offsets.
                by_gap[:, :grades] = errors @ (scores.mean(axis=2, keepdims=True) - scores).mT
                by_offset[:, :grades] = errors.sum(axis=2, keepdims=True)
            else:
                by_score = ((scores + offsets[:, :1] - truth).clip(-1, 1) * 0.3 / (1 + (truth / _FOCUS) ** 2)).mT
                by_offset[:, :1] = by_score.sum(axis=1, keepdims=True)
            by_sum = (1 - units * units) * by_score
            by_weight[:] = worths.mT @ by_sum + _SPARSITY * share / (self.weights + 0.3)
            by_bias[:] = by_sum.sum(axis=1, keepdims=True)
            by_worth = np.bincount(places.ravel(), (by_sum @ self.weights.mT).ravel(), by_rise.size)
            by_rise[:] = by_worth.reshape(by_rise.shape)
            # A rise counts for the cells from it upwards or, below the origin, against those beneath it.
            upto = by_rise.cumsum(axis=2)
            by_rise += self._ordered * (self._above * upto[:, :, -1:] - upto) + flatness * np.sign(self._rises)
            self._descend(gradient)
        self.band = self._band()

    def _descend(self, gradient: Singles) -> None:
        """One step of Adam."""
        self._steps += 1
        self._momentum += 0.5 * (gradient - self._momentum)
        self._power += max(0.02, 1 / self._steps) * (gradient * gradient - self._power)
        self._values -= self._rates * self._momentum / (np.sqrt(self._power) + 1e-3)
        self._settle()

    def _settle(self) -> None:
        self._values.clip(self._floors, self._ceilings, out=self._values)
        worths = np.where(self._ordered, self._rises.cumsum(axis=2), self._rises)
        self._worths: Singles = (worths - worths.reshape(MEMBERS, -1, 1)[:, self._origin]).reshape(MEMBERS, -1)

    def _split(self, flat: Singles) -> list[Singles]:
        """Views, by members first, of the rises in worth, the weights, the biases, the gaps and the offsets."""
        parts = np.split(flat, np.cumsum([MEMBERS * rows * columns for rows, columns in self._shapes[:-1]]))
        return [part.reshape(MEMBERS, *shape) for part, shape in zip(parts, self._shapes, strict=True)]


def _correlations(lessons: Lessons) -> Numbers:
    """A column of how each input goes with being accepted, relative to the one that does so most."""
    merits = lessons.grades == 0 if lessons.graded else lessons.heights()
    slopes = (merits - merits.mean()) @ lessons.cells / (lessons.cells.std(axis=0) + 1e-9)
    return np.asarray(slopes / (np.abs(slopes).max() + 1e-9))[:, None]
