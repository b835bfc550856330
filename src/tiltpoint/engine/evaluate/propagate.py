"""Evaluation of sets and distributions, each aggregate taking its arguments to be independent.

That is how DEXiLibrary works. It is exact unless an attribute that is used twice is itself uncertain.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from tiltpoint.model.attribute import Node
from tiltpoint.model.rules import Rules

Method = Literal["set", "prob", "fuzzy", "fuzzynorm"]
Spread = NDArray[np.float64]
"""An attribute's weights: scale values by rows."""


def propagate(
    steps: Sequence[Node], given: Mapping[int, Spread], known: Mapping[int, Spread], method: Method, like_dexi: bool
) -> dict[int, Spread]:
    """The weights of ``steps``, which are aggregates in evaluation order, and of all that they read, by node index.

    ``given`` holds uncertain inputs as the user wrote them, and ``known`` the other arguments, as ones and zeros.
    ``like_dexi`` copies two habits of DEXiLibrary: each result of an interval rule gets the rule's whole
    probability before normalising, and a fuzzy result with one possible value becomes certain. It also
    normalises every result; otherwise that is left to the caller.
    """
    found = {index: normalised(spread, method) for index, spread in given.items()}
    found.update(known)
    for node in steps:
        assert node.rules is not None
        arguments = [found[argument] for argument in node.arguments]
        if method == "set":
            result = np.sign(node.rules.weights.T @ _joint(arguments, np.multiply))
        elif method == "prob":
            table = node.rules.weights if like_dexi else node.rules.chances
            result = table.T @ _joint(arguments, np.multiply)
        else:
            result = _strongest(node.rules, _joint(arguments, np.minimum))
        if like_dexi and method == "fuzzy":
            result = np.where(np.count_nonzero(result, axis=0) == 1, np.sign(result), result)
        found[node.index] = normalised(result, method) if like_dexi else result
    return found


def normalised(spread: Spread, method: Method) -> Spread:
    """Weights on the method's own scale: ones for a set, a sum of 1, or a maximum of 1."""
    if method == "set":
        return np.sign(spread)
    if method == "fuzzy":
        return spread
    scaled: Spread = spread / (np.add if method == "prob" else np.maximum).reduce(spread)
    return scaled


def used_twice(nodes: Sequence[Node]) -> set[int]:
    """The indices of the attributes that are arguments more than once among ``nodes``."""
    uses = Counter(argument for node in nodes for argument in node.arguments)
    return {index for index, count in uses.items() if count > 1}


def _joint(arguments: Sequence[Spread], both: np.ufunc) -> Spread:
    """How strongly each rule fires: rules by rows."""
    joint = arguments[0]
    for spread in arguments[1:]:
        joint = both(joint[:, None], spread).reshape(-1, spread.shape[1])
    return joint


def _strongest(rules: Rules, fired: Spread) -> Spread:
    strongest: Spread = np.minimum(rules.weights[:, :, None], fired[:, None]).max(axis=0)
    return strongest
