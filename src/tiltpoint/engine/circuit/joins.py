"""Joining factors into rows of (left state, right state, output state), and shrinking the result exactly."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltpoint.engine.circuit.ordering import JoinOrder

Indices = NDArray[np.intp]

_BITS = 21
MAX_JOIN_ROWS = (1 << _BITS) - 1
"""Three state numbers below this fit one 64-bit key."""


class TooLargeError(Exception):
    """A circuit would pass its size limit."""


class Factor(NamedTuple):
    """The combinations of values that are possible together: for each variable, its value in each state."""

    size: int
    columns: Mapping[int, NDArray[np.uint8]]


@dataclass
class Join:
    """Output state ``out[r]`` sums, over its rows ``r``, the product of states ``left[r]`` and ``right[r]``."""

    sources: tuple[int, int]
    sides: list[Indices]
    out: Indices


def join_all(
    factors: Sequence[Factor], order: JoinOrder, sizes: Mapping[int, int], kept: Collection[int], limit: int
) -> tuple[list[Join], Factor]:
    """The joins of ``order`` and their last output, dropping each variable once nothing else uses it."""
    live = dict(enumerate(factors))
    uses = Counter(variable for factor in factors for variable in factor.columns)
    uses.update(kept)
    joins: list[Join] = []
    for sources in order:
        left, right = (live.pop(source) for source in sources)
        shared = [variable for variable in left.columns if variable in right.columns]
        uses.subtract(shared)
        sides = _match(left, right, shared, sizes, min(limit, MAX_JOIN_ROWS))
        limit -= len(sides[0])
        needed = (
            [variable for variable in left.columns if uses[variable] > 1],
            [variable for variable in right.columns if uses[variable] > 1 and variable not in left.columns],
        )
        (keys, _), (more_keys, span) = (
            _keys([factor], variables, sizes) for factor, variables in zip((left, right), needed, strict=True)
        )
        out, examples = renumber(keys[sides[0]] * span + more_keys[sides[1]])
        columns = {}
        for factor, variables, side in zip((left, right), needed, sides, strict=True):
            picked = side[examples]
            columns.update({variable: factor.columns[variable][picked] for variable in variables})
        live[len(factors) + len(joins)] = Factor(len(examples), columns)
        joins.append(Join(sources, sides, out))
    return joins, live.popitem()[1]


def renumber(keys: Indices) -> tuple[Indices, Indices]:
    """Each key's rank among the distinct keys, and for each rank one place that has it."""
    span = int(keys.max(initial=-1)) + 1
    if span > 8 * len(keys) + 1024:
        _, examples, ranks = np.unique(keys, return_index=True, return_inverse=True)
        return ranks, examples
    place = np.empty(span, np.intp)
    place.fill(-1)
    place[keys] = np.arange(len(keys))
    present = (place >= 0).nonzero()[0]
    examples = place[present]
    place[present] = np.arange(len(present))
    return place[keys], examples


def spread(begins: Indices, counts: Indices) -> Indices:
    """The ranges that start at ``begins`` and are ``counts`` long, end to end."""
    ranges: Indices = (begins - counts.cumsum() + counts).repeat(counts)
    ranges += np.arange(len(ranges))
    return ranges


def _keys(factors: Sequence[Factor], variables: Sequence[int], sizes: Mapping[int, int]) -> tuple[Indices, int]:
    """A small number for each state of ``factors``, equal where the states agree on ``variables``; and their span."""
    keys, span = np.zeros(sum(factor.size for factor in factors), np.intp), 1
    for variable in variables:
        keys *= sizes[variable]
        keys += np.concatenate([factor.columns[variable] for factor in factors])
        span *= sizes[variable]
        if span > 1 << 50 or (variable == variables[-1] and span > 4 * len(keys)):
            keys, examples = renumber(keys)
            span = len(examples)
    return keys, span


def _match(left: Factor, right: Factor, shared: Sequence[int], sizes: Mapping[int, int], limit: int) -> list[Indices]:
    keys, span = _keys([left, right], shared, sizes)
    mine, theirs = keys[: left.size], keys[left.size :]
    counts = np.bincount(theirs, minlength=span)
    partners = counts[mine]
    if partners.sum() > limit:
        raise TooLargeError
    begins = (np.cumsum(counts) - counts)[mine]
    return [np.repeat(np.arange(left.size), partners), np.argsort(theirs, kind="stable")[spread(begins, partners)]]


def merge_down(joins: Sequence[Join], leaves: int, classes: Indices) -> dict[int, Indices]:
    """From the top down, drop states that lead nowhere and merge those that are used alike.

    ``classes`` says which of the last states to merge, -1 dropping one. The same is returned for each leaf.
    """
    merged = {leaves + len(joins) - 1: classes}
    for number in reversed(range(len(joins))):
        join = joins[number]
        out = _mapped(merged.pop(leaves + number), join.out)
        alive = out >= 0
        sides, out = [side[alive] for side in join.sides], out[alive]
        for this, source in enumerate(join.sources):
            merged[source], sides[this], sides[1 - this], out = _merge(sides[this], sides[1 - this], out)
        join.sides, join.out = sides, out
    return merged


def merge_up(joins: Sequence[Join], leaves: int, classes: Mapping[int, Indices]) -> Indices:
    """From the bottom up, merge states that always have equal values, as ``classes`` says of the leaves."""
    merged = dict(classes)
    for number, join in enumerate(joins):
        left, right = (merged.pop(source)[side] for source, side in zip(join.sources, join.sides, strict=True))
        merged[leaves + number], join.out, *join.sides = _merge(join.out, left, right)
    return merged.popitem()[1]


def _mapped(classes: Indices, states: Indices) -> Indices:
    return np.append(classes, -1).take(states, mode="clip")


def _merge(states: Indices, first: Indices, second: Indices) -> tuple[Indices, Indices, Indices, Indices]:
    """Merge states whose rows hold the same (first, second) pairs: each state's class, and the rows left.

    A hash only proposes the classes. Each state is then compared with its representative, row by row.
    """
    if not len(states):
        return states, states, first, second
    keys = np.sort((states << _BITS | first) << _BITS | second)
    states, pairs = keys >> 2 * _BITS, keys & (1 << 2 * _BITS) - 1
    counts = np.bincount(states)
    present = np.flatnonzero(counts)
    classes = np.full(len(counts), -1)
    counts = counts[present]
    begins = np.cumsum(counts) - counts
    mixed = (pairs.view(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    mixed ^= mixed >> np.uint64(29)
    mixed *= np.uint64(0xBF58476D1CE4E5B9)
    ranks, examples = renumber((np.add.reduceat(mixed ^ mixed >> np.uint64(32), begins) >> np.uint64(1)).view(np.intp))
    own = np.arange(len(present))
    if len(examples) < len(present):
        model = np.where(counts[examples[ranks]] == counts, examples[ranks], own)
        model = np.where(np.logical_and.reduceat(pairs == pairs[spread(begins[model], counts)], begins), model, own)
        stay = np.repeat(model == own, counts)
        states, pairs, own = states[stay], pairs[stay], renumber(model)[0]
    classes[present] = own
    return classes, classes[states], pairs >> _BITS, pairs & MAX_JOIN_ROWS
