"""Counting the plans that tie, where free steps can pad a plan without making it dearer."""

import math

import numpy as np

from tiltpoint.engine.circuit.accept import accepted
from tiltpoint.engine.circuit.cheapest import Lightest
from tiltpoint.engine.circuit.compile import counted
from tiltpoint.engine.circuit.passes import Circuit
from tiltpoint.engine.search.batches import distinct
from tiltpoint.problem.menu import Menu, Values
from tiltpoint.problem.price_list import WAYS
from tiltpoint.problem.question import Question

MAX_LISTED = 20_000
"""The most plans, padded ones included, that are listed to be counted."""


def listed_ties(question: Question, circuit: Circuit, menu: Menu, row: int, today: Values, weight: float) -> int:
    """How many plans of a complete row match ``weight`` in cost and changes, with nothing to spare; 0 if too many."""
    span, (positions, values, _), kinds = menu.weighing.overshoot_span, circuit.leaves, menu.kinds[:, row]
    starts = menu.starts.chances[kinds].argmax(axis=1)
    weights = menu.table[kinds[positions], values * len(WAYS)]
    moved = np.floor(weights / span)
    unmoved = np.where(starts[positions] == values, 0, math.inf)
    lightest = Lightest(
        circuit, np.minimum(moved, unmoved), circuit.roots[accepted(question, circuit, today, 0)].tolist()
    )
    if lightest.weight != weight // span:
        capped = counted(circuit, question.moves.max_changes)
        assert capped is not None
        lightest = Lightest(
            capped, np.append(moved, unmoved), capped.roots[accepted(question, capped, today, 0)].tolist()
        )
    if lightest.count() > MAX_LISTED:
        return 0
    # Plans that differ only in how far their moves go, each at one price, may hold one another.
    plans = np.sort(lightest.terms(), axis=1)
    steps = values - starts[positions]
    ways = np.where(menu.price_list.ordered[positions], steps > 0, values)
    alike = distinct(positions, ways, np.unique(moved, return_inverse=True)[1])[0]
    groups = distinct(alike[plans])[0]
    lengths, count = abs(steps)[plans], 0
    order = np.lexsort((lengths.sum(axis=1), groups))
    for left in np.split(lengths[order], np.flatnonzero(np.diff(groups[order])) + 1):
        while len(left):
            left, count = left[(left < left[0]).any(axis=1)], count + 1
    return count
