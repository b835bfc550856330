"""Sets, probabilities and fuzzy memberships that honour links: a linked attribute has one value."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from tiltpoint.base.errors import InputError
from tiltpoint.base.settings import setting
from tiltpoint.engine.circuit.compile import compiled
from tiltpoint.engine.circuit.joins import TooLargeError
from tiltpoint.engine.circuit.passes import MAX_MIN, SUM_PRODUCT, Arithmetic, Leaves, Values
from tiltpoint.engine.evaluate.joint import Joint, Spread
from tiltpoint.model.alternatives import Alternative
from tiltpoint.model.attribute import Node
from tiltpoint.model.model import Model

_SCALINGS: dict[str, Callable[[Values], Values]] = {
    "set": lambda weights: (weights > 0).astype(np.float64),
    "prob": lambda weights: weights / weights.sum(),
    "fuzzy": lambda weights: weights,
    "fuzzynorm": lambda weights: weights / weights.max(),
}


def marginals(model: Model, alternative: Alternative, nodes: Sequence[Node], method: str) -> list[Values]:
    """A weight for each value of each of ``nodes``, every one evaluated over its own descendants."""
    scaled = _SCALINGS[method]
    arithmetic = SUM_PRODUCT if method == "prob" else MAX_MIN
    inputs = {position: scaled(np.array(weights)) for position, weights in alternative.vague.items() if weights}
    # A membership that peaks below 1 caps all that shares its group, related or not.
    capping = method.startswith("fuzzy") and (
        any(weights.max() != 1 for weights in inputs.values())
        or any(
            node.rules is not None and not (node.rules.weights.max(axis=1) == 1).all() for node in model.cone(*nodes)
        )
    )
    found = {} if capping else _together(model, alternative, inputs, nodes, arithmetic)
    for node in nodes:
        if node not in found:
            found.update(_together(model, alternative, inputs, [node], arithmetic, alone=True))
        if node not in found:
            found[node] = _by_circuit(model, alternative, inputs, node, arithmetic)
    return [scaled(found[node]) for node in nodes]


def leaf_weights(
    model: Model, leaves: Leaves, alternative: Alternative, inputs: Mapping[int, Values], arithmetic: Arithmetic
) -> Values:
    """The leaves for an alternative whose uncertain inputs have the weights ``inputs``."""
    positions, values, choices = leaves
    weights = (np.array(alternative.values)[positions] == values).astype(np.float64)
    for position, given in inputs.items():
        own = positions == position
        weights[own] = given[values[own]]
    rules = [
        (table.chances if arithmetic is SUM_PRODUCT else table.weights)[row, result]
        for index, row, result in choices
        if (table := model.nodes[index].rules) is not None
    ]
    return np.concatenate([weights, rules])


def _totals(node: Node, spread: Spread, arithmetic: Arithmetic) -> Values:
    totals = np.zeros(len(node.scale))
    arithmetic.plus.at(totals, spread.values[0], spread.weights)
    return totals


def _together(
    model: Model,
    alternative: Alternative,
    inputs: Mapping[int, Values],
    nodes: Sequence[Node],
    arithmetic: Arithmetic,
    *,
    alone: bool = False,
) -> dict[Node, Values]:
    uncertain = {
        position: Spread(np.flatnonzero(weights).astype(np.uint8)[None], weights[weights > 0])
        for position, weights in inputs.items()
    }
    read = {argument for node in model.cone(*nodes) for argument in node.arguments}
    try:
        joint = Joint(model, [n for n in nodes if n.index not in read], [alternative.values], uncertain, arithmetic)
    except TooLargeError:
        return {}
    return {
        node: _totals(node, Spread(joint.values(node), joint.weights) if alone else joint.spread(node), arithmetic)
        for node in nodes
    }


def _by_circuit(
    model: Model, alternative: Alternative, inputs: Mapping[int, Values], node: Node, arithmetic: Arithmetic
) -> Values:
    circuit = compiled(model, [node])
    if circuit is None:
        raise InputError(
            f'"{node.name}" has too many links among unknown inputs to evaluate exactly. '
            f"Fill in more inputs. Or use {setting('like_dexi')}, which treats linked copies as independent."
        )
    states, _ = circuit.sweep(leaf_weights(model, circuit.leaves, alternative, inputs, arithmetic), arithmetic)
    return _totals(node, Spread(circuit.outcomes, states[circuit.roots]), arithmetic)
