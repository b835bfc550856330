"""How well two columns of classes agree, with 95% intervals."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_Z = 1.959964
_RESAMPLES = 1000
_Numbers = NDArray[np.float64]


class Figure(NamedTuple):
    """A measure of agreement, its 95% interval, and what always guessing the commonest class would score."""

    value: float
    low: float
    high: float
    baseline: float


def share(hits: NDArray[np.bool_], groups: NDArray[np.intp] | None, baseline: float) -> Figure:
    """Wilson's interval. With ``groups``, it is for as many independent rows as would be as precise."""
    count, mean, z = float(len(hits)), float(hits.mean()), _Z
    if groups is not None:
        error, z = standard_error(hits.astype(float), groups)
        count = min(count, mean * (1 - mean) / error**2) if error else float(len(np.unique(groups)))
    if math.isinf(z):
        return Figure(mean, 0.0, 1.0, baseline)
    middle = (mean + z**2 / (2 * count)) / (1 + z**2 / count)
    half = z * math.sqrt(mean * (1 - mean) / count + z**2 / (4 * count**2)) / (1 + z**2 / count)
    return Figure(mean, min(mean, max(0.0, middle - half)), max(mean, min(1.0, middle + half)), baseline)


def standard_error(values: _Numbers, groups: NDArray[np.intp] | None) -> tuple[float, float]:
    """That of the mean of ``values``, and how many of them lie either side in a 95% interval."""
    sums = values - values.mean()
    if groups is not None:
        sums = np.bincount(np.unique(groups, return_inverse=True)[1], sums)
    if len(sums) < 2:
        return 0.0, math.inf
    return math.sqrt(sums @ sums * len(sums) / (len(sums) - 1)) / len(values), _student(len(sums) - 1)


def _student(freedom: int) -> float:
    if freedom > 200:  # Within a thousandth, and saves an import that takes longer than a calibration.
        return _Z + (_Z**3 + _Z) / (4 * freedom)
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 0.975))


def kappa(cells: NDArray[np.intp], size: int, ordered: bool, groups: NDArray[np.intp] | None, seed: int) -> Figure:
    """Cohen's kappa (1968) of rows in these ``cells`` of a confusion table, with quadratic weights if ``ordered``.

    The interval comes from resampling rows or groups. It is NaN where chance alone would agree always.
    """
    steps = np.abs(np.subtract.outer(np.arange(size), np.arange(size)))
    weights = steps**2 if ordered else np.sign(steps)
    rng, counts = np.random.default_rng(seed), np.bincount(cells, minlength=size * size).astype(float)

    def of(tables: _Numbers) -> _Numbers:
        tables = tables.reshape(-1, size, size)
        chance = np.einsum("bi,ij,bj->b", tables.sum(2), weights, tables.sum(1)) / tables.sum((1, 2))
        found: _Numbers = 1 - (tables * weights).sum((1, 2)) / np.where(chance > 0, chance, np.nan)
        return found

    if groups is None:
        # One row's worth of doubt over all cells keeps a faultless sample from claiming certainty.
        drawn = rng.gamma(counts + 1 / size**2, size=(_RESAMPLES, len(counts)))
        widen = 1.0
    else:
        places = np.unique(groups, return_inverse=True)[1]
        count = int(places.max()) + 1
        drawn = np.array([np.bincount(cells, rng.exponential(size=count)[places], size**2) for _ in range(_RESAMPLES)])
        drawn += rng.gamma(1 / size**2, size=drawn.shape)
        # Resampling a few groups understates their spread by this much.
        widen = _student(count - 1) / _Z * math.sqrt((count + 1) / (count - 1)) if count > 1 else math.inf
    value = float(of(counts)[0])
    if math.isnan(value) or math.isinf(widen):
        return Figure(value, math.nan, math.nan, 0.0)
    low, high = value + widen * (np.nanquantile(of(drawn), [0.025, 0.975]) - value)
    return Figure(value, max(-1.0, min(value, float(low))), min(1.0, max(value, float(high))), 0.0)
