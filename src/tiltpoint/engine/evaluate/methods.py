"""Sets, probabilities and fuzzy memberships: all that differs between them is in this table."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltpoint.engine.circuit.passes import MAX_MIN, SUM_PRODUCT, Arithmetic, Values
from tiltpoint.model.attribute import Node
from tiltpoint.model.rules import Rules

Method = Literal["set", "prob", "fuzzy", "fuzzynorm"]
Spread = NDArray[np.float64]
"""An attribute's weights: scale values by rows."""


class Logic(NamedTuple):
    """How one method treats weights."""

    arithmetic: Arithmetic
    """``times`` weighs things that happen together, and ``plus`` different ways to the same end."""
    weighted: bool = True
    """If not, every weight is 0 or 1."""
    normalised: bool = True
    """Whether an attribute's weights are scaled to come to 1 under ``plus``."""

    def table(self, rules: Rules) -> Values:
        """The weight of each result of each rule."""
        if self.arithmetic is SUM_PRODUCT:
            return rules.chances
        return rules.weights if self.weighted else np.sign(rules.weights)

    def scaled(self, spread: Spread) -> Spread:
        """Weights on the method's own scale."""
        if not self.weighted:
            return np.sign(spread)
        return spread / self.arithmetic.plus.reduce(spread) if self.normalised else spread

    def faint(self, nodes: Sequence[Node]) -> bool:
        """Whether one of their rules has no result of full membership, so that even a lone result is not certain."""
        tables = (node.rules for node in nodes if node.rules is not None and not node.rules.plain)
        return self.arithmetic is MAX_MIN and any((rules.weights.max(axis=1) < 1).any() for rules in tables)


METHODS: dict[Method, Logic] = {
    "set": Logic(Arithmetic(np.maximum, np.multiply, 1), weighted=False),
    "prob": Logic(SUM_PRODUCT),
    "fuzzy": Logic(MAX_MIN, normalised=False),
    "fuzzynorm": Logic(MAX_MIN),
}
