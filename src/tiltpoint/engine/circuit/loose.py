"""A small circuit that bounds a large one from below, by letting each reader of a linked attribute have its own value.

An input then counts once for each path to the top, so its weights are divided by their number.
"""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from operator import mul
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltpoint.engine.circuit.joins import Indices
from tiltpoint.engine.circuit.passes import ONE, Builder, Circuit, Leaves, Values
from tiltpoint.model.attribute import Node
from tiltpoint.model.model import Model

_MAX_ROOTS = 256


class Loose(NamedTuple):
    circuit: Circuit
    paths: Values
    """For each leaf."""


def loosened(model: Model, kept: Sequence[Node], leaves: Leaves) -> Loose:
    """Its roots combine as many of the first ``kept`` as is cheap. An interval rule may give any of its results."""
    sizes = accumulate((len(node.scale) for node in kept), mul)
    kept = [node for node, size in zip(kept, sizes, strict=True) if size <= _MAX_ROOTS]
    builder, states = Builder(Leaves(leaves.positions, leaves.values, ())), {}
    cone = model.cone(*kept)
    for node in cone:
        if node.rules is None:
            states[node.index] = 1 + np.flatnonzero(leaves.positions == model.position[node.index])
        else:
            states[node.index] = _table(builder, [states[index] for index in node.arguments], node.rules.allowed)
    shape = [len(node.scale) for node in kept]
    roots = _table(builder, [states[node.index] for node in kept], np.eye(math.prod(shape), dtype=bool))
    paths = Counter(node.index for node in kept)
    for node in reversed(cone):
        for argument in node.arguments:
            paths[argument] += paths[node.index]
    outcomes = np.array(np.unravel_index(np.flatnonzero(roots >= 0), shape), np.uint8)
    each = [paths[model.inputs[position].index] or 1 for position in leaves.positions.tolist()]
    return Loose(builder.finish(roots[roots >= 0], outcomes), np.array(each, float))


def _table(builder: Builder, arguments: Sequence[Indices], allowed: NDArray[np.bool_]) -> Indices:
    """The state of each result, or -1. Beginnings of rules that go on alike share a state."""
    states, rests = np.array([ONE]), allowed.reshape(1, -1)
    for argument in arguments:
        left, value = np.nonzero(np.tile(argument >= 0, (len(states), 1)))
        rests, out = np.unique(rests.reshape(len(states), len(argument), -1)[left, value], axis=0, return_inverse=True)
        states = builder.add(states[left], argument[value], out.ravel())
    last, result = rests.nonzero()
    found = builder.add(states[last], last * ONE, result)
    return np.pad(found, (0, allowed.shape[1] - len(found)), constant_values=-1)
