"""The min-plus pass, and the walk back down that recovers a plan.

Leaves hold whole-number weights, or infinity. One alternative and many break ties alike: the first root, then the
first row. The walk skips states that weigh nothing, since nothing below them changes.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from tiltpoint.engine.circuit import MIN_PLUS, Circuit, Values
from tiltpoint.engine.joins import Indices, spread

Weights = NDArray[np.unsignedinteger[Any]]

_BLOCK_BYTES = 8192
_STATE_BYTES = 48_000_000
_CACHE_BYTES = 200_000
"""Two arrays of this size stay in a core's own cache."""


class Lightest:
    """The lightest term among the ``accepted`` roots, for one alternative."""

    def __init__(self, circuit: Circuit, leaves: Values, accepted: NDArray[np.bool_]) -> None:
        self._circuit = circuit
        states, rows = circuit.sweep(leaves, MIN_PLUS)
        self._states, self._rows = states.data, rows.data
        roots = circuit.roots[accepted].tolist()
        self.weight: float = min((self._states[root] for root in roots), default=np.inf)
        self._roots = [root for root in roots if self._states[root] == self.weight]

    def leaves(self) -> list[int]:
        """The term's leaves that weigh anything."""
        circuit, states, rows = self._circuit, self._states, self._rows
        begins, left, right, inner = circuit.begins.data, circuit.left.data, circuit.right.data, circuit.levels[0]
        visited = self._roots[:1]
        found = []
        for state in visited:
            if not (weight := states[state]):
                continue
            if state < inner:
                found.append(state - 1)
            else:
                row = begins[state]
                row += rows[row : begins[state + 1]].tolist().index(weight)
                visited += left[row], right[row]
        return found

    def count(self) -> int:
        """How many terms are as light, given that a state that weighs nothing holds one such term."""
        circuit, states, rows = self._circuit, self._states, self._rows
        begins, left, right, inner = circuit.begins.data, circuit.left.data, circuit.right.data, circuit.levels[0]
        tight: dict[int, list[tuple[int, int]]] = {}
        visited = list(self._roots)
        for state in visited:
            if state >= inner and state not in tight and (weight := states[state]):
                first = begins[state]
                own = rows[first : begins[state + 1]].tolist()
                pairs = tight[state] = []
                at = -1
                for _ in range(own.count(weight)):
                    at = own.index(weight, at + 1)
                    pairs.append(pair := (left[first + at], right[first + at]))
                    visited += pair
        counts: dict[int, int] = {}
        for state in sorted(tight):
            total = 0
            for one, other in tight[state]:
                total += counts.get(one, 1) * counts.get(other, 1)
            counts[state] = total
        return sum(counts.get(root, 1) for root in self._roots)


class Terms(NamedTuple):
    """The lightest terms of many alternatives."""

    weights: Weights
    alternatives: Indices
    leaves: Indices
    """Pairs up with ``alternatives``: the leaves that weigh anything."""


def block_size(circuit: Circuit, width: np.dtype[Any]) -> int:
    """How many alternatives to pass together."""
    return max(16, min(_BLOCK_BYTES, _STATE_BYTES // circuit.levels[-1]) // width.itemsize)


def lightest_many(circuit: Circuit, leaves: Weights, accepted: NDArray[np.bool_], ceiling: int) -> Terms:
    """``Lightest`` for leaves by alternatives, and accepted roots by alternatives.

    Weights saturate at ``ceiling``, which stands for infinity. Twice it must fit the type of ``leaves``.
    """
    count = leaves.shape[1]
    states = np.empty((circuit.levels[-1], count), leaves.dtype)
    states[0] = 0
    states[1 : circuit.levels[0]] = leaves
    room = max(1, _CACHE_BYTES // (count * leaves.itemsize))
    top = np.full(count, ceiling, leaves.dtype)
    for first, left, right in _rectangles(circuit, 1 << room.bit_length() - 1):
        sums = states.take(left, 0, None, "wrap")
        sums += states.take(right, 0, None, "wrap")
        np.minimum(sums[0] if len(sums) == 1 else sums.min(axis=0), top, out=states[first : first + left.shape[1]])

    at_roots = np.where(accepted, states[circuit.roots], top)
    weights = at_roots.min(axis=0)
    who = np.flatnonzero((weights > 0) & (weights < ceiling))
    state, weight = circuit.roots[at_roots.argmin(axis=0)[who]], weights[who]
    flat, lengths = states.ravel(), np.diff(circuit.begins)
    found = [(who[:0], who[:0])]
    while len(who):
        at_leaf = state < circuit.levels[0]
        found.append((who[at_leaf], state[at_leaf] - 1))
        who, state, weight = who[~at_leaf], state[~at_leaf], weight[~at_leaf]
        sizes = lengths[state]
        rows, owner = spread(circuit.begins[state], sizes), np.repeat(np.arange(len(who)), sizes)
        each = who[owner]
        on_left = flat[circuit.left[rows] * count + each]
        tight = np.flatnonzero(on_left + flat[circuit.right[rows] * count + each] == weight[owner])
        chosen = tight[np.flatnonzero(np.diff(owner[tight], prepend=-1))]
        rows, on_left = rows[chosen], on_left[chosen]
        weight = np.concatenate([on_left, weight - on_left])
        heavy = np.flatnonzero(weight)
        state = np.concatenate([circuit.left[rows], circuit.right[rows]])[heavy]
        who, weight = np.tile(who, 2)[heavy], weight[heavy]
    alternatives, used = (np.concatenate(part) for part in zip(*found, strict=True))
    return Terms(weights, alternatives, used)


_Rectangle = tuple[int, Indices, Indices]
_RECTANGLES: WeakKeyDictionary[Circuit, dict[int, list[_Rectangle]]] = WeakKeyDictionary()


def _rectangles(circuit: Circuit, room: int) -> list[_Rectangle]:
    """Runs of states with equally many rows, about ``room`` rows each: the first state, and operands by states."""

    def cut() -> Iterator[_Rectangle]:
        lengths = np.diff(circuit.begins)
        edges = np.union1d(circuit.levels, np.flatnonzero(np.diff(lengths)) + 1).tolist()
        for first, end in pairwise(edges):
            step = max(1, room // lengths[first])
            for state in range(first, end, step):
                rows = slice(circuit.begins[state], circuit.begins[min(state + step, end)])
                left, right = (
                    side[rows].reshape(-1, lengths[first]).T.copy() for side in (circuit.left, circuit.right)
                )
                yield state, left, right

    known = _RECTANGLES.setdefault(circuit, {})
    if room not in known:
        known.clear()
        known[room] = list(cut())
    return known[room]
