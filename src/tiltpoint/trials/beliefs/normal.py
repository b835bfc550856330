"""The normal distribution, as the planners use it."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

TINY = 1e-100
"""Keeps a divisor from being 0."""
_PEAK = 1 / math.sqrt(2 * math.pi)


def pdf(z: Floats) -> Floats:
    """φ(z)."""
    return _PEAK * np.exp(-0.5 * z * z)


def excess(z: Floats) -> Floats:
    """Ψ(z) = zΦ(z) + φ(z), the mean of max(z + Z, 0) for a standard normal Z."""
    return z * ndtr(z) + pdf(z)


def shift(variance: Floats, noise: Floats, trials: Floats | Ints) -> Floats:
    """The standard deviation of the move that ``trials`` cause in a belief's mean.

    ``variance`` is the belief's and ``noise`` the variance of one trial.
    """
    learnt = trials * variance
    return np.sqrt(variance * (learnt / np.maximum(noise + learnt, 1e-300)))
