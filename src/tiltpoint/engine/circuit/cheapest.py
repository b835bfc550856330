"""The min-plus pass, and the walk back down that recovers a plan.

Leaves hold whole-number weights, or infinity. One alternative and many break ties alike: the first root, then the
first row. The walk skips states that weigh nothing, since nothing below them changes.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.clock import Clock
from tiltpoint.engine.circuit.joins import Indices, spread
from tiltpoint.engine.circuit.passes import MIN_PLUS, Circuit, Values

Weights = NDArray[Any]

MAX_COUNT = 2.0**53
"""Floats hold every whole number below this."""
_FEW = 8
"""So few alternatives are quicker one by one."""
_BLOCK_BYTES = 8192
_KEPT_ROWS = 3_000_000
_SMALL_CIRCUIT = 5000
_STATE_BYTES = 48_000_000
_CACHE_BYTES = 400_000
"""Two arrays of this size stay in a core's own cache."""


class Lightest:
    """The lightest term among some of the ``roots``, for one alternative."""

    def __init__(self, circuit: Circuit, leaves: Values, roots: Sequence[int]) -> None:
        self._circuit = circuit
        states, rows = circuit.sweep(leaves, MIN_PLUS)
        self._states, self._rows = states.data, rows.data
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
        counts: dict[int, int] = {}
        for state, pairs in self._tight():
            total = 0
            for one, other in pairs:
                total += counts.get(one, 1) * counts.get(other, 1)
            counts[state] = total
        return sum([counts.get(root, 1) for root in self._roots])

    def terms(self) -> list[tuple[int, ...]]:
        """``leaves`` for each of the terms that ``count`` counts."""
        found: dict[int, list[tuple[int, ...]]] = {}

        def of(state: int) -> list[tuple[int, ...]]:
            return found.get(state) or [(state - 1,) if self._states[state] else ()]

        for state, pairs in self._tight():
            found[state] = [first + second for one, other in pairs for first in of(one) for second in of(other)]
        return [term for root in self._roots for term in of(root)]

    def _tight(self) -> list[tuple[int, list[tuple[int, int]]]]:
        """The inner states of those terms, lowest first, each with the operands of its lightest rows."""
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
        return sorted(tight.items())


class LightestTerms(NamedTuple):
    """The lightest terms of many alternatives."""

    weights: Weights
    alternatives: Indices
    leaves: Indices
    """Pairs up with ``alternatives``: the leaves that weigh anything."""
    counts: Values
    """If asked for, how many terms are as light, up to ``MAX_COUNT``."""


def lightest_terms(
    circuit: Circuit,
    leaves: Weights,
    accepted: NDArray[np.bool_],
    ceiling: float,
    clock: Clock,
    *,
    counting: bool = False,
) -> LightestTerms:
    """``Lightest`` for leaves by alternatives, and accepted roots by alternatives.

    Weights saturate at ``ceiling``, which stands for infinity. Twice it must fit the type of ``leaves``.
    """
    count, parts = leaves.shape[1], []
    width = 8 if counting else leaves.itemsize
    blocks = math.ceil(count / max(16, min(_BLOCK_BYTES, _STATE_BYTES // circuit.levels[-1]) // width))
    size = 1 if count <= _FEW else math.ceil(count / blocks)
    for begin in range(0, count, size):
        clock.left()
        block = np.s_[:, begin : begin + size]
        terms = (_one if size == 1 else _many)(circuit, leaves[block], accepted[block], ceiling, counting)
        parts.append(terms._replace(alternatives=terms.alternatives + begin))
    return parts[0] if len(parts) == 1 else LightestTerms._make(map(np.concatenate, zip(*parts, strict=True)))


def _one(
    circuit: Circuit, leaves: Weights, accepted: NDArray[np.bool_], ceiling: float, counting: bool
) -> LightestTerms:
    lightest = Lightest(circuit, leaves[:, 0], circuit.roots[accepted[:, 0]].tolist())
    used = np.array(lightest.leaves() if lightest.weight < ceiling else [], np.intp)
    ways = min(lightest.count(), MAX_COUNT) if counting and lightest.weight < ceiling else 0
    return LightestTerms(np.array([min(lightest.weight, ceiling)]), used * 0, used, np.array([ways], float))


def _many(
    circuit: Circuit, leaves: Weights, accepted: NDArray[np.bool_], ceiling: float, counting: bool
) -> LightestTerms:
    count = leaves.shape[1]
    states = np.empty((circuit.levels[-1], count), leaves.dtype)
    states[0] = 0
    states[1 : circuit.levels[0]] = leaves
    room = max(1, _CACHE_BYTES // (count * leaves.itemsize))
    top = np.full(count, ceiling, leaves.dtype)
    # In a small circuit, noting every state's first lightest row costs less than searching for the few needed.
    small = len(circuit) < _SMALL_CIRCUIT and np.diff(circuit.begins).max() < 256
    from_end = np.ones(states.shape, np.uint8) if small else None
    counts = np.ones(states.shape) if counting else None
    for first, left, right in _rectangles(circuit, 1 << room.bit_length() - 1):
        own = slice(first, first + left.shape[1])
        sums = states.take(left, 0)
        sums += states.take(right, 0)
        least = np.minimum(sums[0], top, out=states[own])
        for other in sums[1:] if len(sums) <= 4 else [sums.min(axis=0)]:
            np.minimum(least, other, out=least)
        if counts is not None:
            ways = counts.take(left, 0) * counts.take(right, 0) * (sums == states[own])
            np.minimum(ways.sum(axis=0), MAX_COUNT, out=counts[own])
        if from_end is not None and len(sums) == 2:
            from_end[own] += (sums[0] == least).view(np.uint8)
        elif from_end is not None and len(sums) > 2:
            tight = (sums == states[own]).view(np.uint8)
            tight *= np.arange(len(sums), 0, -1, dtype=np.uint8)[:, None, None]
            tight.max(axis=0, out=from_end[own])

    at_roots = np.where(accepted, states[circuit.roots], top)
    weights = at_roots.min(axis=0)
    who = np.flatnonzero((weights > 0) & (weights < ceiling))
    state = circuit.roots[at_roots.argmin(axis=0)[who]]
    # Pairs of a state and an alternative go by their place in ``states``.
    places, leaves_end, found = state * count + who, circuit.levels[0] * count, [who[:0]]
    while len(places):
        inner = places >= leaves_end
        found.append(places.compress(~inner))
        places = places.compress(inner)
        state = places // count
        who = places - state * count
        if from_end is None:
            rows = _first_tight(circuit, states, state, who)
        else:
            rows = circuit.begins[1:].take(state) - from_end.take(places)
        places = np.concatenate([circuit.left.take(rows) * count + who, circuit.right.take(rows) * count + who])
        places = places.compress(states.take(places) != 0)
    used, alternatives = np.divmod(np.concatenate(found) - count, count)
    ties = np.zeros(count) if counts is None else (counts[circuit.roots] * (at_roots == weights)).sum(axis=0)
    return LightestTerms(weights, alternatives, used, ties)


def _first_tight(circuit: Circuit, states: Weights, state: Indices, who: Indices) -> Indices:
    """For pairs of a state and an alternative: the state's first row that has its weight."""
    count = states.shape[1]
    sizes = circuit.begins[1:][state] - circuit.begins[state]
    rows, each = spread(circuit.begins[state], sizes), np.repeat(who, sizes)
    sums = states.take(circuit.left[rows] * count + each) + states.take(circuit.right[rows] * count + each)
    tight = np.flatnonzero(sums == np.repeat(states.take(state * count + who), sizes))
    first: Indices = rows[tight[np.searchsorted(tight, np.cumsum(sizes) - sizes)]]
    return first


_Rectangle = tuple[int, Indices, Indices]
_RECTANGLES: WeakKeyDictionary[Circuit, dict[int, list[_Rectangle]]] = WeakKeyDictionary()


def _rectangles(circuit: Circuit, room: int) -> list[_Rectangle]:
    """Runs of states with equally many rows, about ``room`` rows each: the first state, and operands by states."""

    def cut() -> Iterator[_Rectangle]:
        lengths = np.diff(circuit.begins)
        edges = sorted({*circuit.levels, *(np.flatnonzero(np.diff(lengths)) + 1).tolist()})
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
        if len(known) * len(circuit) > _KEPT_ROWS:
            known.clear()
        known[room] = list(cut())
    return known[room]
