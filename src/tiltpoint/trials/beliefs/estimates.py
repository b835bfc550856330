"""What is believed of each alternative, and its chance of being best."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from tiltpoint.trials.beliefs.independent import Beliefs
from tiltpoint.trials.beliefs.normal import Floats
from tiltpoint.trials.terms import Ranking

_TAIL = 6.0


class Estimate(NamedTuple):
    """The belief about one alternative, in the units of its outcomes."""

    name: str
    observations: int
    mean: float
    sd: float
    """The uncertainty about the mean."""
    sigma: float
    """The noise of one trial."""
    chance: float
    """The chance that it is the best, its price included."""
    average: float | None = None
    """The plain average of its observations. ``mean`` also allows for luck and for easy or hard instances."""


def estimates(beliefs: Beliefs, ranking: Ranking) -> tuple[Estimate, ...]:
    """One estimate for each alternative."""
    chance = chances(ranking.merits(beliefs.names, beliefs.mean), beliefs.doubt * np.sqrt(beliefs.variance))
    averages = np.where(beliefs.counts > 0, beliefs.average, np.array(None))
    columns = (beliefs.counts.astype(int), beliefs.mean, beliefs.sd, np.sqrt(beliefs.noise), chance, averages)
    return tuple(map(Estimate, beliefs.names, *(column.tolist() for column in columns)))


def chances(merit: Floats, sd: Floats) -> Floats:
    """The chance that each of these independent normal values is the largest. Exact ties share it."""
    gap = merit - merit.max()
    low = (gap - _TAIL * sd).max()
    contending = gap + _TAIL * sd >= low
    gap, sd = gap[contending, None], sd[contending, None]
    span = max((gap + _TAIL * sd).max() - low, 1e-100)
    # Narrow beliefs can only matter just above the lower limit, so the cells are finest there.
    cells = 400 if len(gap) <= 500 else 60
    edges = low + span * np.append(-1e-9, 1e-9 + np.linspace(0, 1, cells) ** 2)
    logs = np.log(np.maximum(ndtr((edges - gap) / np.maximum(sd, 1e-12 * span)), 1e-300))
    # The chance that the largest lies in a cell is shared by how fast each distribution rises there.
    rise = np.diff(logs)
    mass = np.diff(np.exp(logs.sum(axis=0)))
    result = np.zeros(len(merit))
    result[contending] = rise @ (mass / np.maximum(rise.sum(axis=0), 1e-300))
    return result / float(result.sum())
