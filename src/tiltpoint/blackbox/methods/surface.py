"""What some lessons say of a box's score everywhere: a Gaussian process.

The score is the box's number or, behind labels, one that is above 0 where they are accepted. Labels are fitted by
expectation propagation, as in section 3.6 of Rasmussen and Williams, Gaussian Processes for Machine Learning.
"""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.lapack import dpotrf, dtrtri
from scipy.special import log_ndtr, ndtr

from tiltpoint.blackbox.methods.basis import Basis, Singles
from tiltpoint.blackbox.methods.lessons import Band, Lessons
from tiltpoint.blackbox.space import Numbers

_TREND, _LINES, _JUMPS, _TOGETHER, _LEVEL = 0.4, 1.2, 1.35, 0.5, 0.63
"""The standard deviation of each part of the score, and of its level."""
_NOISE, _FAR = 0.04, 0.3
"""A score is fitted to within this. A number also gets such a share of its distance from the edge, to matter less."""
_SCATTER = 0.65
"""The variance of a label's scores, until the calls show it."""


class Surface:
    """The score is a sum of four parts: a multiple of the ``trend``, a line along each input, a jump at each step, and
    what the inputs do only together. That last is alike for vectors whose squared distance is within ``reach``.

    A label stands in as a number with a precision. ``guesses`` has a row of their products and one of the precisions,
    from an earlier fit or else 0. It is updated, so that the next fit takes few passes.
    """

    def __init__(
        self, basis: Basis, lessons: Lessons, reach: float, trend: Numbers | None = None, guesses: Numbers | None = None
    ) -> None:
        trend = np.zeros(len(basis.sizes)) if trend is None else trend
        self._basis, self._rate, self.vectors = basis, 2 / reach, basis.vectors(lessons.cells)
        self._centre, self._top = self.vectors.mean(axis=0), float(basis.sizes @ basis.sizes) / 4
        self._unit, self.band, self._spread = 1.0, Band(), 1.0
        if lessons.numbers is not None:
            # Scores count from the number that is nearest to the edge, in a unit that suits the first and the rest.
            zero = lessons.numbers[np.abs(lessons.band.miss(lessons.numbers)).argmin()]
            scores, expected = lessons.numbers - zero, (self.vectors - self._centre) @ trend
            self._unit = 2 * float(max(abs(scores[0]), np.abs(scores).mean(), np.abs(expected).mean())) or 1
            self.band = Band(*np.clip((np.array(lessons.band) - zero) / self._unit, -1e3, 1e6))
        self._trend = (trend / self._unit).astype(np.float32)
        self._expected, self._lines = self._parts(self.vectors)
        self._prior, self._near = self._kernel(self.vectors, self._lines)
        if lessons.numbers is not None:
            scores = scores / self._unit
            self._fit(scores, _NOISE**2 + (_FAR * scores) ** 2)
            self._spread = math.sqrt(((scores - self._expected) @ self._weights + 0.1) / (len(scores) + 1))
            return
        guesses = np.zeros((2, len(self.vectors))) if guesses is None else guesses
        for left in range(3 if np.mean(guesses[1] == 0) > 0.3 else 1, -1, -1):
            noise = 1 / (guesses[1] + 1e-3)
            self._fit(guesses[0] * noise, noise)
            if left:
                self._propagate(lessons, guesses)

    def chances(self, vectors: Singles) -> Numbers:
        """That each is accepted."""
        expected, lines = self._parts(vectors)
        links = self._kernel(vectors, lines)[0]
        own = _JUMPS**2 * self._top + _TOGETHER**2 + (lines**2).sum(axis=1) + _LEVEL**2
        deviations = self._spread * np.sqrt((own - ((links @ self._whitener.T) ** 2).sum(axis=1)).clip(1e-6))
        low, high = ndtr((np.array(self.band)[:, None] - expected - links @ self._weights) / deviations)
        return np.asarray(high - low)

    def slopes(self, vectors: Singles) -> Numbers:
        """Those of the mean at each of ``vectors``, in the box's own unit."""
        near = self._kernel(vectors, self._parts(vectors)[1])[1]
        return np.asarray(np.float64(self._unit) * (self._trend + self._pull(self._weights[None], near)))

    def draw(self, anchors: NDArray[np.intp], daring: Numbers, rng: np.random.Generator) -> tuple[Singles, Numbers]:
        """Scores that fit the lessons, each as its slopes and its height at one of them.

        Each is a draw from the prior, less what the lessons say against it. A ``daring`` of 0 gives the mean.
        """
        count, spreads = len(anchors), (self._spread * daring[:, None]).astype(np.float32)
        wild = self._along(spreads * rng.standard_normal((count, self._lines.shape[1]), np.float32))
        wild += _JUMPS * spreads * rng.standard_normal(wild.shape, np.float32)
        scores = wild @ self.vectors.T - (wild @ self._centre)[:, None]
        noise = spreads * np.sqrt(self._noise + 0.01) * rng.standard_normal(scores.shape)
        weights = self._weights - (scores + noise) @ self._whitener.T @ self._whitener
        heights = (self._expected + scores)[np.arange(count), anchors] + (weights * self._prior[anchors]).sum(axis=1)
        return self._trend + wild + self._pull(weights, self._near[anchors]), heights

    def _parts(self, vectors: Singles) -> tuple[Singles, Singles]:
        """The trend's scores, and the positions along the lines. The trend is the last line."""
        expected = vectors @ self._trend - self._centre @ self._trend
        positions = self._basis.by_input((vectors - self._centre) * self._basis.line)
        return expected, np.column_stack([_LINES * positions, _TREND * expected])

    def _along(self, rises: Singles) -> Singles:
        """The slopes that rise by so much along each line."""
        lines = rises.take(self._basis.owners, axis=1) * (_LINES * self._basis.line)
        return lines + _TREND * rises[:, -1:] * self._trend

    def _kernel(self, vectors: Singles, lines: Singles) -> tuple[Singles, Singles]:
        """The covariances with the lessons, and the part of them that comes from nearness."""
        products = vectors @ self.vectors.T
        near = _TOGETHER**2 * np.exp(((products - self._top) * self._rate).clip(-40, 0))
        return _JUMPS**2 * products + near + lines @ self._lines.T + _LEVEL**2, near

    def _pull(self, weights: Numbers, near: Singles) -> Singles:
        """The slopes that the lessons, with these ``weights``, add at points that are so ``near`` them."""
        singles = weights.astype(np.float32)
        return (singles * (_JUMPS**2 + near * self._rate)) @ self.vectors + self._along(singles @ self._lines)

    def _fit(self, scores: Numbers, noise: Numbers) -> None:
        # The covariances have single precision, and its errors must not outweigh the noise.
        self._scores, self._noise = scores, noise + 3e-5 * self._prior.max()
        root = dpotrf(self._prior + np.diag(self._noise), lower=True, overwrite_a=True)[0]
        self._whitener: Numbers = dtrtri(root, lower=True, overwrite_c=True)[0]
        self._weights: Numbers = self._whitener.T @ (self._whitener @ (scores - self._expected))

    def _propagate(self, lessons: Lessons, guesses: Numbers) -> None:
        """Choose each label's number and precision so that they add what it says to what all the others say."""
        grades, own, new = lessons.grades, np.einsum("ij,ij->j", self._whitener, self._whitener), guesses[1] == 0
        means, variances = self._scores - self._weights / own, (1 / own - self._noise).clip(1e-4)

        # The scores of a rejected label lie as close together as they have so far. So labels that have an order show
        # how far off they are, though nobody tells the order.
        fitted, counts = self._scores - self._weights * self._noise, np.bincount(grades).clip(1)
        fitted[new] = fitted[new].clip(max=0)
        centres = (np.bincount(grades, fitted) / counts)[grades]
        scatter = (fitted - centres) ** 2 + (self._noise - own * self._noise**2).clip(0, 2)
        trust = max(1, len(np.unique(grades[grades > 0])) / 2) if lessons.ranked else 0.1
        pull = trust * (grades > 0) * (counts / (np.bincount(grades, scatter) + _SCATTER))[grades]
        means, variances = (means + variances * pull * centres) / (1 + variances * pull), 1 / (1 / variances + pull)

        sides, widths = np.where(grades == 0, 1, -1), np.sqrt(variances + _NOISE**2)
        leads = (sides * means / widths).clip(-30, 30)
        push = np.exp(-(leads**2) / 2 - log_ndtr(leads)) / math.sqrt(2 * math.pi)
        bend = (push * (leads + push)).clip(1e-5, 1 - 1e-6) / widths**2
        gained = bend / (1 - variances * bend)
        found = gained * (means + sides * push / widths / bend) + pull * centres, gained + pull
        guesses += np.where(new, 1, 0.7) * (np.array(found) - guesses)
