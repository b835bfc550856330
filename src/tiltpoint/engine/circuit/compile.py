"""Compiling a model into a circuit, by eliminating its attributes one by one."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from tiltpoint.base.progress import checkpoint
from tiltpoint.engine.circuit.joins import (
    Factor,
    Indices,
    TooLargeError,
    join_all,
    merge_down,
    merge_up,
    renumber,
    spread,
)
from tiltpoint.engine.circuit.ordering import JoinOrder, adapted, orders
from tiltpoint.engine.circuit.passes import ONE, Builder, Circuit, Leaves, Values
from tiltpoint.model.attribute import Node
from tiltpoint.model.model import Model
from tiltpoint.model.rules import VAGUE

MAX_ROWS = 10_000_000
"""The most rows that a circuit may have, before merging. Past this, questions go to the solver."""
_WORTH_A_SECOND_TRY = 100_000


def compiled(model: Model, kept: Sequence[Node], extra: Sequence[Node] = ()) -> Circuit | None:
    """The circuit whose roots are the combinations of the ``kept`` attributes' values; ``None`` if too large.

    Its leaves cover the inputs below ``kept``, and the ``extra`` ones.
    """
    kept, extra = tuple(kept), tuple(extra)
    return model.memo(("circuit", kept, extra), lambda: [_compile(model, kept, extra)])[0]


def _compile(model: Model, kept: Sequence[Node], extra: Sequence[Node]) -> Circuit | None:
    cone = model.cone(*kept, *extra)
    sizes = {node.index: len(node.scale) for node in cone}
    factors, leaves, leaf_states = _factors(model, cone)
    indices = [node.index for node in kept]

    def build(order: JoinOrder) -> Circuit:
        checkpoint()
        joins, last = join_all(factors, order, sizes, indices, MAX_ROWS)
        classes = [renumber(states) for states in leaf_states]
        root_classes = merge_up(joins, len(factors), {number: ranks for number, (ranks, _) in enumerate(classes)})
        merged = merge_down(joins, len(factors), np.arange(root_classes.max() + 1))
        builder = Builder(leaves)
        states = []
        for number, (_, examples) in enumerate(classes):
            alive = np.flatnonzero(merged[number] >= 0)
            states.append(builder.add(leaf_states[number][examples[alive]], alive * ONE, merged[number][alive]))
        for join in joins:
            left, right = (states[source][side] for source, side in zip(join.sources, join.sides, strict=True))
            states.append(builder.add(left, right, join.out))
        return builder.finish(states[-1][root_classes], np.array([last.columns[index] for index in indices]))

    circuits: list[Circuit] = []
    for order in orders([list(factor.columns) for factor in factors], sizes, indices):
        try:
            circuits.append(build(order))
        except TooLargeError:
            continue
        if len(circuits) == 2 or len(circuits[0]) < _WORTH_A_SECOND_TRY:
            break
    return min(circuits, key=len, default=None)


def good_order(model: Model, goal: Node) -> JoinOrder:
    """An order of joins for ``chances_once``."""
    cone = model.cone(goal)
    scopes = [list(factor.columns) for factor in _factors(model, cone)[0]]
    return orders(scopes, {node.index: len(node.scale) for node in cone}, [goal.index])[0]


def chances_once(model: Model, goal: Node, weigh: Callable[[Leaves], Values], like: JoinOrder) -> Values | None:
    """The chance of each of the goal's values, given the leaves' chances; ``None`` if too large.

    One sum does not repay merging states or searching long for an order. So no circuit is made, and the order
    starts from ``like``, that of a model with the same attributes and links, whatever its scales.
    """
    cone = model.cone(goal)
    sizes = {node.index: len(node.scale) for node in cone}
    factors, leaves, leaf_states = _factors(model, cone)
    order = adapted(like, [list(factor.columns) for factor in factors], sizes, [goal.index])
    try:
        joins, last = join_all(factors, order, sizes, [goal.index], MAX_ROWS)
    except TooLargeError:
        return None
    weights = np.concatenate([[1], weigh(leaves)])
    chances = [weights[states] for states in leaf_states]
    for join in joins:
        left, right = (chances[source][side] for source, side in zip(join.sources, join.sides, strict=True))
        chances.append(np.bincount(join.out, left * right))
    return np.bincount(last.columns[goal.index], chances[-1], len(goal.scale)).astype(np.float64)


def _factors(model: Model, cone: Sequence[Node]) -> tuple[list[Factor], Leaves, list[Indices]]:
    """A factor for each attribute, and the circuit state that each of its states starts as."""
    positions: list[int] = []
    values: list[int] = []
    choices: list[tuple[int, int, int]] = []
    factors, states = [], []
    for node in sorted(cone, key=lambda node: (not node.is_input, node.index)):
        first = 1 + len(positions) + len(choices)
        if node.rules is None:
            size = len(node.scale)
            positions += [model.position[node.index]] * size
            values += range(size)
            factors.append(Factor(size, {node.index: np.arange(size, dtype=np.uint8)}))
            states.append(first + np.arange(size))
            continue
        rows, results = np.nonzero(node.rules.allowed)
        columns = {node.index: results}
        # One attribute may be linked in twice; it then has one value in both places.
        agree = np.ones(len(rows), bool)
        for argument, column in zip(node.arguments, np.unravel_index(rows, node.rules.shape), strict=True):
            agree &= columns.setdefault(argument, column) == column
        rows, results = rows[agree], results[agree]
        vague = node.rules.results[rows] == VAGUE
        choices += [(node.index, *pair) for pair in zip(rows[vague].tolist(), results[vague].tolist(), strict=True)]
        factors.append(Factor(len(rows), {index: column[agree].astype(np.uint8) for index, column in columns.items()}))
        states.append(np.where(vague, first + np.cumsum(vague) - 1, ONE))
    return factors, Leaves(np.array(positions), np.array(values), choices), states


@lru_cache(maxsize=4)
def counted(circuit: Circuit, most: int) -> Circuit | None:
    """A circuit that also tells how many inputs moved, up to ``most``; ``None`` if too large.

    Each input leaf comes twice, first all as moved and then all as unmoved. The count is the last of the outcomes.
    """
    if most >= VAGUE:
        return None
    positions, values, rules = circuit.leaves
    inputs = len(positions)
    builder = Builder(Leaves(np.tile(positions, 2), np.tile(values, 2), rules))
    # For each old state and count, the new state. The counts that exist run from 0 without gaps.
    states = np.full((circuit.levels[-1], most + 2), -1)
    states[ONE, 0] = ONE
    states[1 : circuit.levels[0], 0] = 1 + inputs + np.arange(circuit.leaves.size)
    states[1 : 1 + inputs, 1] = 1 + np.arange(inputs)
    room = MAX_ROWS
    for first, end in pairwise(circuit.levels):
        own = slice(circuit.begins[first], circuit.begins[end])
        left, right = circuit.left[own], circuit.right[own]
        out = np.repeat(np.arange(end - first), np.diff(circuit.begins[first : end + 1]))
        spans = np.minimum((states[:first] >= 0).sum(axis=1), most + 1)
        row, on_left = np.repeat(np.arange(len(left)), spans[left]), spread(left * 0, spans[left])
        partners = np.minimum(spans[right[row]], most + 1 - on_left)
        room -= partners.sum()
        if room < 0:
            return None
        row, on_left, on_right = np.repeat(row, partners), np.repeat(on_left, partners), spread(row * 0, partners)
        cell = out[row] * states.shape[1] + on_left + on_right
        made = builder.add(states[left[row], on_left], states[right[row], on_right], cell)
        states[first:end].flat[: len(made)] = made
    root, count = np.nonzero(states[circuit.roots, : most + 1] >= 0)
    outcomes = np.vstack([circuit.outcomes[:, root], count.astype(np.uint8)])
    return builder.finish(states[circuit.roots[root], count], outcomes)
