"""A circuit of sums and products, and the pass that every question makes over it.

Each state is the sum, over its rows, of the product of two earlier states. State 0 is the constant one, and the
leaves follow it. Every way to give the inputs values, and the interval rules results, is one term of one root.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltpoint.engine.circuit.joins import Indices, spread

ONE = 0
Values = NDArray[np.float64]


class Arithmetic(NamedTuple):
    plus: np.ufunc
    times: np.ufunc
    one: float


MIN_PLUS = Arithmetic(np.minimum, np.add, 0)
SUM_PRODUCT = Arithmetic(np.add, np.multiply, 1)
MAX_MIN = Arithmetic(np.maximum, np.minimum, np.inf)
"""Fuzzy evaluation; on zeros and ones, what is possible."""


class Leaves(NamedTuple):
    """What the leaves stand for: first "this input has this value", then "this interval rule gives this result"."""

    positions: Indices
    values: Indices
    rules: Sequence[tuple[int, int, int]]
    """Node index, row and result."""

    @property
    def size(self) -> int:
        return len(self.positions) + len(self.rules)


@dataclass(frozen=True, eq=False)
class Circuit:
    leaves: Leaves
    left: Indices
    right: Indices
    begins: Indices
    """The rows of state ``s`` are ``begins[s]:begins[s + 1]``."""
    levels: Sequence[int]
    """The states from each of these numbers to the next use only earlier states."""
    roots: Indices
    outcomes: NDArray[np.uint8]
    """The kept attributes' values, by roots. Combinations that cannot occur have no root."""

    def __len__(self) -> int:
        return len(self.left)

    @cached_property
    def _steps(self) -> list[tuple[slice, slice, Indices, Indices, Indices]]:
        steps = []
        for first, end in pairwise(self.levels):
            rows = slice(self.begins[first], self.begins[end])
            steps.append(
                (slice(first, end), rows, self.left[rows], self.right[rows], self.begins[first:end] - rows.start)
            )
        return steps

    def sweep(self, leaves: Values, arithmetic: Arithmetic) -> tuple[Values, Values]:
        """The value of each state and of each row. ``leaves`` may have a second axis, of alternatives."""
        plus, times, one = arithmetic
        states = np.empty((self.levels[-1], *leaves.shape[1:]))
        rows = np.empty((len(self), *leaves.shape[1:]))
        states[ONE] = one
        states[1 : self.levels[0]] = leaves
        take, add_up = states.take, plus.reduceat
        for own_states, own_rows, left, right, begins in self._steps:
            products = times(take(left, 0), take(right, 0), out=rows[own_rows])
            add_up(products, begins, 0, None, states[own_states])
        return states, rows

    def gradient(self, states: Values, seeds: Values) -> Values:
        """After a sum-product sweep of one alternative: how the roots, weighted by ``seeds``, grow with each leaf."""
        slopes = np.bincount(self.roots, seeds, len(states)).astype(np.float64)
        counts = np.diff(self.begins)
        for own_states, _, left, right, _ in reversed(self._steps):
            above = np.repeat(slopes[own_states], counts[own_states])
            np.add.at(slopes, left, above * states[right])
            np.add.at(slopes, right, above * states[left])
        return slopes[1 : self.levels[0]]


class Builder:
    """Gathers sums of products, then lays them out level by level."""

    def __init__(self, leaves: Leaves) -> None:
        self._leaves = leaves
        self._depths = np.zeros(1 + leaves.size, np.intp)
        self._size = len(self._depths)
        self._rows: list[tuple[Indices, Indices, Indices]] = []

    def add(self, left: Indices, right: Indices, out: Indices) -> Indices:
        """The state for each number in ``out``, which sums the products in its rows; -1 where it has none."""
        counts = np.bincount(out)
        states = np.full(len(counts), -1)
        # A lone product with the constant one is just its other operand.
        plain = (counts[out] == 1) & ((left == ONE) | (right == ONE))
        states[out[plain]] = left[plain] + right[plain]
        new = np.flatnonzero((counts > 0) & (states < 0))
        if len(new):
            left, right, out = left[~plain], right[~plain], out[~plain]
            first, self._size = self._size, self._size + len(new)
            if self._size > len(self._depths):
                self._depths = np.resize(self._depths, 2 * self._size)
            self._depths[first : self._size] = 1 + max(self._depths[left].max(), self._depths[right].max())
            states[new] = np.arange(first, self._size)
            self._rows.append((left, right, states[out]))
        return states

    def finish(self, roots: Indices, outcomes: NDArray[np.uint8]) -> Circuit:
        """Within a level, states go by their number of rows, so that equal ones form rectangles."""
        none = np.zeros(0, np.intp)
        left, right, out = (np.concatenate(part) for part in zip((none, none, none), *self._rows, strict=True))
        depths = self._depths[: self._size]
        counts = np.bincount(out, minlength=self._size)
        by_level = np.lexsort((counts, depths))
        number = np.argsort(by_level)
        rows = np.argsort(out, kind="stable")[spread((np.cumsum(counts) - counts)[by_level], counts[by_level])]
        return Circuit(
            self._leaves,
            number[left[rows]],
            number[right[rows]],
            np.concatenate([[0], np.cumsum(counts[by_level])]),
            np.cumsum(np.bincount(depths)).tolist(),
            number[roots],
            outcomes,
        )
