"""Small neural networks that learn how near an alternative is to being accepted.

The constants were tuned with the seeds that ``benchmarks.search.questions`` sets aside for that.
"""

import numpy as np
from numpy.typing import NDArray

from tiltpoint.blackbox.history import GRADES
from tiltpoint.blackbox.methods.region import Region, Singles

MEMBERS = 8
_UNITS = 10
_GROUP = 15
"""A unit starts out listening to half of the inputs, but to no more than about this many."""
_FIRST_WEIGHT = 0.3
_FIRST_BIAS = -0.25
"""As a share of the unit's weights."""
_STEPS = 7
_SAMPLE, _LATEST = 72, 20
"""The calls in one step of training, and how many of them are the latest rather than random ones."""
_WEIGHT_RATE, _GAP_RATE, _OFFSET_RATE = 0.13, 0.02, 0.07
_SPARSITY = 0.01
_LEAST_GAP = 0.1


class Networks:
    """An ensemble whose members each score an alternative by a sum of ``tanh`` units.

    A unit stands for a group of inputs that can make up for each other until the group has done all it can.
    Weights stay at 0 or above unless their feature is free. A grade's log-odds against acceptance are
    ``offset - gap * score``, so the order of the grades is learnt too, and a near miss differs from a far one.
    """

    def __init__(self, region: Region, rng: np.random.Generator) -> None:
        self._rng = rng
        owners, inputs = region.feature_owner, len(region.movers)
        # The many steps of a fine scale should together weigh no more than the few of a coarse one.
        size = np.minimum(1, 3 / np.bincount(owners)[owners]).clip(min=~region.space.ordered[region.movers[owners]])
        listening = (rng.random((MEMBERS, _UNITS, inputs)) < min(0.5, _GROUP / inputs))[:, :, owners]
        sign = np.where(region.free, rng.choice([-0.3, 0.3], (MEMBERS, 1, len(owners))), 1)
        first = rng.exponential(_FIRST_WEIGHT, listening.shape) * listening * size * sign

        # All parameters share one array, so that a step of Adam takes few calls of NumPy.
        shape = 5, MEMBERS * (_UNITS * (len(owners) + 1) + 2 * GRADES)
        self._values, self._rates, self._floors, self._momentum, self._power = np.zeros(shape, np.float32)
        self.weights, self._gaps, self._offsets = _split(self._values)
        """Members by units by features, with the biases last."""
        self.weights[:, :, :-1], self.weights[:, :, -1] = first, _FIRST_BIAS * first.sum(axis=2)
        # Grade 1 is the start's as a rule. Its gap is fixed, and sets the unit of the score.
        self._gaps[:, 1], self._gaps[:, 2:] = 1, 0.5
        weights, gaps, offsets = _split(self._rates)
        weights[:], gaps[:, 2:], offsets[:] = _WEIGHT_RATE * np.append(size, 1), _GAP_RATE, _OFFSET_RATE
        weights, gaps, offsets = _split(self._floors)
        weights[:], gaps[:, 1:], offsets[:] = np.where([*region.free, True], -np.inf, 0), _LEAST_GAP, -np.inf
        self._steps = 0
        self._grades = 2

    def train(self, features: Singles, grades: NDArray[np.intp]) -> None:
        """Take a few steps down the gradient; more the first time, to catch up with the calls."""
        count = len(grades)
        known = self._grades = max(2, int(grades.max()) + 1)
        steps = _STEPS * (1 if self._steps else 3 + min(count // 40, 10))
        samples = np.tile(np.arange(max(0, count - _SAMPLE), count), (steps, 1))
        if count > _SAMPLE:
            samples[:, :-_LATEST] = self._rng.integers(count, size=(steps, _SAMPLE - _LATEST))
        truths = grades[samples][:, None] == np.arange(known)[:, None]
        gaps, offsets = self._gaps[:, :known], self._offsets[:, :known]
        gradient = np.zeros_like(self._values)
        by_weight, by_gap, by_offset = _split(gradient)
        for sample, truth in zip(samples, truths, strict=True):
            rows = features[sample]
            units = np.tanh(self.weights.reshape(MEMBERS * _UNITS, -1) @ rows.T).reshape(MEMBERS, _UNITS, -1)
            scores = units.sum(axis=1, keepdims=True)
            logits = offsets - gaps * scores
            odds = np.exp(logits - logits.max(axis=1, keepdims=True))
            errors = odds / odds.sum(axis=1, keepdims=True) - truth
            by_sum = (units * units - 1) * (gaps.mT @ errors)
            np.matmul(by_sum.reshape(MEMBERS * _UNITS, -1), rows, out=by_weight.reshape(MEMBERS * _UNITS, -1))
            by_weight += _SPARSITY * len(sample) / count * np.sign(self.weights)
            # Centred scores keep the gaps from fighting the offsets.
            by_gap[:, :known] = errors @ (scores.sum(axis=2, keepdims=True) / len(sample) - scores).mT
            by_offset[:, :known] = errors.sum(axis=2, keepdims=True)
            self._descend(gradient)

    def thresholds(self) -> Singles:
        """For each member, the score from which acceptance is the likeliest grade."""
        rivals = slice(1, self._grades)
        crossings: Singles = ((self._offsets[:, rivals] - self._offsets[:, :1]) / self._gaps[:, rivals]).max(axis=1)
        return crossings

    def _descend(self, gradient: Singles) -> None:
        """One step of Adam."""
        self._steps += 1
        self._momentum += 0.3 * (gradient - self._momentum)
        self._power += max(0.02, 1 / self._steps) * (gradient * gradient - self._power)
        self._values -= self._rates * self._momentum / (np.sqrt(self._power) + 1e-3)
        np.maximum(self._values, self._floors, out=self._values)


def _split(flat: Singles) -> tuple[Singles, Singles, Singles]:
    """Views of the weights, the gaps and the offsets."""
    gaps, offsets = flat[: 2 * MEMBERS * GRADES].reshape(2, MEMBERS, GRADES, 1)
    return flat[2 * MEMBERS * GRADES :].reshape(MEMBERS, _UNITS, -1), gaps, offsets
