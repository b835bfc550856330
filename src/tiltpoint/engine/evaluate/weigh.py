"""The weights of attributes' values in many rows: by the pass or, where its groups outgrow memory, by a circuit."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError
from tiltpoint.base.settings import setting
from tiltpoint.engine.circuit.compile import compiled
from tiltpoint.engine.circuit.joins import TooLargeError
from tiltpoint.engine.circuit.passes import MAX_MIN, SUM_PRODUCT, Leaves, Values
from tiltpoint.engine.evaluate import joint
from tiltpoint.engine.evaluate.joint import Certainties, Group, Joint
from tiltpoint.engine.evaluate.methods import Logic, Spread
from tiltpoint.model.attribute import Node
from tiltpoint.model.model import Model
from tiltpoint.model.rules import VAGUE

_PARTS = 8
"""Rows that are too much for one pass are cut into this many blocks. A block gets this fraction of the room that
a lone row does, so that little is spent on attempts that fail."""


def weigh(
    model: Model, nodes: Sequence[Node], known: Certainties, inputs: Mapping[int, Spread], logic: Logic, like_dexi: bool
) -> dict[int, Spread]:
    """By node index, the weights of ``nodes``: aggregates that are ``VAGUE`` in some row, in evaluation order.

    ``known`` has one world, and ``inputs`` the scaled weights of each input that is ``VAGUE`` in some row.
    """
    rows = known.shape[2]
    room = joint.MAX_GROUP_CELLS / (_PARTS if rows > 1 else 1)
    try:
        if like_dexi:
            return _without_links(model, nodes, known, inputs, logic, room if rows > 1 else math.inf)
        found = _with_links(model, nodes, known, inputs, logic, room)
        return {node.index: logic.scaled(found[node.index]) for node in nodes}
    except TooLargeError:
        size = math.ceil(rows / _PARTS)
    parts = []
    for block in (slice(begin, begin + size) for begin in range(0, rows, size)):
        own = {index: spread[:, block] for index, spread in inputs.items()}
        parts.append(weigh(model, nodes, known[:, :, block], own, logic, like_dexi))
    return {node.index: np.hstack([part[node.index] for part in parts]) for node in nodes}


def certain(node: Node, values: NDArray[np.uint8]) -> Spread:
    """The weights of known values."""
    return np.equal.outer(np.arange(len(node.scale)), values).astype(np.float64)


def used_twice(nodes: Sequence[Node]) -> set[int]:
    """The indices of the attributes that are arguments more than once among ``nodes``."""
    uses = Counter(argument for node in nodes for argument in node.arguments)
    return {index for index, count in uses.items() if count > 1}


def leaf_weights(model: Model, inputs: Mapping[Node, Values], logic: Logic, leaves: Leaves) -> Values:
    """A circuit's leaves, given the weights of each input's values."""
    by_position = {model.position[node.index]: weights.tolist() for node, weights in inputs.items()}
    values = [by_position[p][v] for p, v in zip(leaves.positions.tolist(), leaves.values.tolist(), strict=True)]
    tables = {node.index: logic.table(node.rules) for node in model.order if leaves.rules and node.rules}
    return np.array(values + [tables[index][row, result] for index, row, result in leaves.rules])


def _with_links(
    model: Model, nodes: Sequence[Node], known: Certainties, inputs: Mapping[int, Spread], logic: Logic, room: float
) -> dict[int, Spread]:
    """Exact weights, in which a linked attribute has one value."""
    groups = {index: Group.of(index, spread) for index, spread in inputs.items()}
    capped = logic.arithmetic is MAX_MIN and (
        logic.faint(model.order) or any(spread.max(axis=0).min() < 1 for spread in inputs.values())
    )
    found: dict[int, Spread] = {}

    def follow(tops: Sequence[Node], room: float) -> None:
        wanted = {top.index for top in tops}
        passing = Joint(model, known.copy(), groups, logic.arithmetic, logic.table, room)
        try:
            for node, group in passing.follow(tops, capped=capped):
                if node.index in wanted:
                    found[node.index] = group.totals(len(node.scale), logic.arithmetic)
        except TooLargeError:
            if known.shape[2] > 1:
                raise

    # A membership that peaks below 1 caps all that shares its group, so then each attribute needs a pass of its own.
    if not capped or not used_twice(model.cone(*nodes)):
        follow(nodes, room)
    outgrown: set[int] = set()
    for node in (node for node in nodes if node.index not in found):
        if known[node.index].max() != VAGUE:
            found[node.index] = certain(node, known[node.index, 0])
        elif outgrown.isdisjoint(node.arguments):
            # Without links, no group is larger than a rule table.
            follow([node], room if known.shape[2] > 1 or used_twice(model.cone(node)) else math.inf)
        if node.index not in found:
            outgrown.add(node.index)
            found[node.index] = _by_circuit(model, node, known, inputs, logic)
    return found


def _by_circuit(model: Model, node: Node, known: Certainties, inputs: Mapping[int, Spread], logic: Logic) -> Spread:
    """One row's weights. Compiling takes long, but finds a far better order than the pass's."""
    circuit = compiled(model, [node])
    if circuit is None:
        raise InputError(
            f'"{node.name}" has too many links among unknown inputs to evaluate exactly. '
            f"Fill in more inputs. Or use {setting('like_dexi')}, which treats linked copies as independent."
        )
    given = {leaf: inputs.get(leaf.index, certain(leaf, known[leaf.index, 0]))[:, 0] for leaf in model.inputs_of(node)}
    states, _ = circuit.sweep(leaf_weights(model, given, logic, circuit.leaves), logic.arithmetic)
    totals = np.zeros(len(node.scale))
    logic.arithmetic.plus.at(totals, circuit.outcomes[0], states[circuit.roots])
    return totals[:, None]


def _without_links(
    model: Model, nodes: Sequence[Node], known: Certainties, inputs: Mapping[int, Spread], logic: Logic, room: float
) -> dict[int, Spread]:
    """DEXiLibrary's weights, in which each link is an independent copy. ``nodes`` lack no uncertain aggregate.

    Its habits are kept too. Every result is normalised. Before that, each result of an interval rule gets the rule's
    whole probability, and a fuzzy result with one possible value becomes certain. Where a number falls in an
    interval that has several values, they are reported as a set.
    """
    passing = Joint(model, known, {}, logic.arithmetic, attrgetter("weights"), room)
    spreads, reported = dict(inputs), {}
    for node in nodes:
        places = list(zip(node.children, node.arguments, strict=True))
        copies = [Group.of(child, spreads[index]) for child, index in places if index in spreads]
        arguments = [child if index in spreads else index for child, index in places]
        raw = passing.fired(node, arguments, copies).totals(len(node.scale), logic.arithmetic)
        if not logic.normalised:
            raw = np.where(np.count_nonzero(raw, axis=0) == 1, np.sign(raw), raw)
        reported[node.index] = spreads[node.index] = logic.scaled(raw)
        if logic.arithmetic is SUM_PRODUCT and model.nodes[node.arguments[0]].scale.thresholds is not None:
            placed = np.bincount(copies[0].rows) == 1 if copies else True
            reported[node.index] = np.where(placed, raw, spreads[node.index])
    return reported
