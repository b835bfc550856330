"""Keeping rows back from a fit, to judge it by."""

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError
from tiltpoint.fitting.agreement import standard_error
from tiltpoint.fitting.cases import Floats, Ints
from tiltpoint.fitting.observations import Observations
from tiltpoint.fitting.results import Gain
from tiltpoint.model.attribute import Node
from tiltpoint.model.rules import VAGUE

FOLDS = 5
FEWEST_ROWS = 20
FEWEST_GROUPS = 3


def units(data: Observations) -> Ints:
    """For each row, its group or else itself, numbered from 0; -1 if nothing was observed of it."""
    counted = np.any([seen != VAGUE for seen in data.seen.values()], axis=0)
    if counted.sum() < FEWEST_ROWS:
        raise InputError(
            f"{data.table.source}: too few rows with an observed class to both fit and check edits: {counted.sum()}. "
            f"Give at least {FEWEST_ROWS}."
        )
    found = np.full(len(data), -1)
    found[counted] = np.unique(
        (np.arange(len(data)) if data.groups is None else data.groups)[counted], return_inverse=True
    )[1]
    if found.max() + 1 < FEWEST_GROUPS:
        raise InputError(
            f"{data.table.source}: too few groups to both fit and check edits: {found.max() + 1}. "
            f"Group the rows by a column with at least {FEWEST_GROUPS}."
        )
    return found


def split(unit: Ints, rng: np.random.Generator) -> Ints:
    """Each row's fold, or -1. The largest unit goes first, and each to the fold that is smallest so far."""
    sizes, totals = np.bincount(unit[unit >= 0]), [0] * FOLDS
    order, fold = rng.permutation(len(sizes)), np.full(len(sizes) + 1, -1)
    for own in order[np.argsort(-sizes[order], kind="stable")].tolist():
        fold[own] = smallest = totals.index(min(totals))
        totals[smallest] += int(sizes[own])
    return fold[unit]


def gain(data: Observations, node: Node, held: NDArray[np.bool_], before: Floats | None, after: Floats) -> Gain:
    """From how right each row is, over those that were ``held`` back."""
    rows = np.flatnonzero(held & (data.seen[node] != VAGUE))
    if not len(rows):
        return Gain(node.name, 0, None, np.nan, np.nan, np.nan, np.nan)
    seen = data.seen[node][rows]
    guess = (seen == np.bincount(seen).argmax()).astype(float)
    change = after[rows] - (guess if before is None else before[rows])
    error, width = standard_error(change, None if data.groups is None else data.groups[rows])
    low, high = np.clip(change.mean() + np.array([-1, 1]) * (error * width if width < np.inf else 2), -1, 1).tolist()
    was = None if before is None else float(before[rows].mean())
    return Gain(node.name, len(rows), was, float(after[rows].mean()), float(guess.mean()), low, high)
