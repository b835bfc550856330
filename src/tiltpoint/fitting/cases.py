"""Rows as complete cases. One with gaps becomes several, which share its weight."""

from dataclasses import dataclass, replace
from itertools import pairwise
from math import floor, log10

import numpy as np
from numpy.typing import NDArray

from tiltpoint.engine.evaluate.evaluator import given_weights
from tiltpoint.engine.evaluate.lookup import lookup
from tiltpoint.fitting.observations import Observations
from tiltpoint.model.attribute import Node
from tiltpoint.model.rules import VAGUE
from tiltpoint.model.thresholds import Cut

Ints = NDArray[np.intp]
Floats = NDArray[np.float64]
COPIES = 12
"""The cases of a row with gaps. Two, three, four or six values can share them equally."""
_MOST_CASES = 600_000
_MOST_CUTS = 500


@dataclass(frozen=True, eq=False)
class Completions:
    """Each array has an entry for each case."""

    rows: Ints
    """The row that it completes. A row's cases are equally likely."""
    inputs: dict[int, NDArray[np.int16]]
    """By node index. For a number, its interval among the cuts of ``candidate_cuts``."""
    seen: dict[int, NDArray[np.uint8]]
    draws: Ints
    """Random numbers, to pick among the results of an interval rule."""
    own: tuple[Ints, Ints] | None = None
    """A rule that has another result for this case alone, and that result."""

    def take(self, chosen: Ints) -> "Completions":
        inputs, seen = ({i: own[chosen] for i, own in self.inputs.items()}), self.seen.items()
        return replace(
            self,
            rows=self.rows[chosen],
            inputs=inputs,
            seen={i: own[chosen] for i, own in seen},
            draws=self.draws[chosen],
        )


def candidate_cuts(data: Observations, node: Node) -> list[Cut]:
    """A number's thresholds, and the places between the rows' numbers to which they might move."""
    assert node.scale.thresholds is not None
    numbers = data.alternatives.numbers.get(data.model.position[node.index], np.empty(0))
    distinct = np.unique(numbers[np.isfinite(numbers)])
    gaps = list(pairwise(distinct.tolist()))[:: 1 + len(distinct) // _MOST_CUTS]
    present = node.scale.thresholds.cuts
    found = {_roundest(low, high) for low, high in gaps if not any(low <= cut.at <= high for cut in present)}
    # A threshold on a number that rows have leaves a gap beside it that is worth moving to.
    found |= {_roundest(low, high) for low, high in gaps if (low, False) in present or (high, True) in present}
    return sorted({*present, *(Cut(at) for at in found - {cut.at for cut in present})})


def _roundest(low: float, high: float) -> float:
    middle, digits = (low + high) / 2, -floor(log10(high - low))
    return next((at for more in (-1, 0, 1) if low < (at := round(middle, digits + more)) < high), middle)


def complete(
    data: Observations, grids: dict[int, list[Cut]], rng: np.random.Generator, *, rules: bool = True
) -> Completions:
    """Fill each gap with values that it allows, about as often as the other rows have them.

    If the model's ``rules`` count, an interval rule is a gap too.
    """
    model, alternatives = data.model, data.alternatives
    counted = np.any([seen != VAGUE for seen in data.seen.values()], axis=0)
    open_rows = rules & counted & (lookup(model, *data.seen).many(alternatives.values, list(data.seen)) == VAGUE).any(0)
    given = {node: _known(data, node, grids.get(node.index)) for node in model.inputs_of(*data.seen)}
    open_rows |= counted & np.any([known < 0 for known in given.values()], axis=0)
    copies = int(np.clip(_MOST_CASES // max(1, open_rows.sum()), 4, COPIES))
    rows = np.repeat(np.arange(len(data)), np.where(open_rows, copies, counted))
    inputs = {}
    for node, known in given.items():
        inputs[node.index] = values = known[rows]
        if len(gaps := np.flatnonzero(values < 0)):
            listed, places = given_weights(model, alternatives, node)
            if node.index in grids:
                assert node.scale.thresholds is not None
                listed = listed[np.cumsum([0, *(cut in node.scale.thresholds.cuts for cut in grids[node.index])])]
            usual = np.bincount(known[known >= 0], minlength=len(listed)) + 1.0
            # Weights that the user wrote stand as they are.
            chances = np.where(np.isin(listed, (0, 1)).all(0), listed * usual[:, None], listed).cumsum(0)
            # One draw from each equal part of the range covers the values more evenly than free draws.
            parts = rng.permuted(np.tile(np.arange(copies), (len(gaps) // copies, 1)), axis=1).ravel()
            draws, kinds = (parts + rng.random(len(gaps))) / copies, places[rows[gaps]]
            for kind in np.unique(kinds):
                values[gaps[kinds == kind]] = chances[:, kind].searchsorted(
                    draws[kinds == kind] * chances[-1, kind], "right"
                )
    seen = {node.index: own[rows] for node, own in data.seen.items()}
    return Completions(rows, inputs, seen, rng.integers(1 << 30, size=len(rows)))


def _known(data: Observations, node: Node, grid: list[Cut] | None) -> NDArray[np.int16]:
    """Each row's value, or -1."""
    position = data.model.position[node.index]
    if grid is None:
        values = data.alternatives.values[position].astype(np.int16)
        return np.where(values == VAGUE, np.int16(-1), values)
    numbers = data.alternatives.numbers.get(position, np.full(len(data), np.nan))
    passed = np.searchsorted([cut.at for cut in grid if cut.closes_below], numbers, "left")
    passed += np.searchsorted([cut.at for cut in grid if not cut.closes_below], numbers, "right")
    return np.where(np.isnan(numbers), -1, passed).astype(np.int16)
