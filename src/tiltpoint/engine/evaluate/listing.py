"""Exact weights for many alternatives with few unknown inputs, by looking up every case.

A look-up takes so little time in bulk that some hundreds of cases cost less than reasoning about one alternative.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from tiltpoint.engine.circuit.joins import Indices, spread
from tiltpoint.engine.circuit.passes import Arithmetic, Values
from tiltpoint.engine.evaluate.lookup import Lookup
from tiltpoint.model.attribute import Node
from tiltpoint.model.rules import VAGUE

MAX_CASES = 2048
_BLOCK_CASES = 50_000


def weigh_cases(
    lookup: Lookup,
    values: NDArray[np.uint8],
    uncertain: Mapping[int, Values],
    nodes: Sequence[Node],
    arithmetic: Arithmetic,
) -> Iterator[tuple[Indices, list[Values]]]:
    """Blocks of rows, and for each of ``nodes`` its weights in them. Rows past ``MAX_CASES`` are left out.

    ``values`` are inputs by rows. For each position that is ``VAGUE`` in some row, ``uncertain`` has weights
    (values by rows) that add up to 1 in ``arithmetic``. Every rule must give one value.
    """
    cases = np.ones(values.shape[1], np.intp)
    for weights in uncertain.values():
        cases = np.minimum(cases * np.count_nonzero(weights, axis=0), MAX_CASES + 1)
    listed = np.flatnonzero(cases <= MAX_CASES)
    starts = np.flatnonzero(np.diff(np.cumsum(cases[listed]) // _BLOCK_CASES)) + 1
    for rows in np.split(listed, starts) if len(listed) else ():
        own = {position: weights[:, rows] for position, weights in uncertain.items()}
        inputs, shares = _listed(values[:, rows], own, cases[rows], arithmetic)
        owners = np.repeat(np.arange(len(rows)), cases[rows])
        found = []
        for node, results in zip(nodes, lookup.many(inputs, nodes), strict=True):
            totals = np.zeros(len(node.scale) * len(rows))
            arithmetic.plus.at(totals, results.astype(np.intp) * len(rows) + owners, shares)
            found.append(totals.reshape(-1, len(rows)))
        yield rows, found


def _listed(
    values: NDArray[np.uint8], uncertain: Mapping[int, Values], cases: Indices, arithmetic: Arithmetic
) -> tuple[NDArray[np.uint8], Values]:
    """The inputs by cases, one row's after another's, and each case's weight.

    A row's cases are numbered, and each of its unknown inputs is one digit of that number.
    """
    begins, strides = np.cumsum(cases) - cases, np.ones_like(cases)
    inputs, shares = values.repeat(cases, axis=1), np.ones(cases.sum())
    for position, weights in uncertain.items():
        counts = np.count_nonzero(weights, axis=0)
        rows = np.flatnonzero(values[position] == VAGUE)
        places, owners = spread(begins[rows], cases[rows]), rows.repeat(cases[rows])
        digits = (places - begins[owners]) // strides[owners] % counts[owners]
        inputs[position, places] = chosen = np.argsort(weights == 0, axis=0, kind="stable")[digits, owners]
        shares[places] = arithmetic.times(shares[places], weights[chosen, owners])
        strides *= counts
    return inputs, shares
