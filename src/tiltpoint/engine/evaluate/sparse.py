"""``propagate`` for one alternative, in plain Python.

One alternative fires few rules, and visiting just those takes less time than NumPy needs to start on an array.
"""

import operator
from collections.abc import Callable, Sequence
from itertools import accumulate

from tiltpoint.engine.evaluate.propagate import Method
from tiltpoint.model.attribute import Node
from tiltpoint.model.rules import VAGUE

Possible = dict[int, float]
"""The values that an attribute may have, with their weights."""

_Combine = Callable[[float, float], float]


def possible(weights: Sequence[float], method: Method) -> Possible:
    """``weights`` without their zeros, on the method's own scale."""
    if method == "set":
        return {value: 1.0 for value, weight in enumerate(weights) if weight}
    whole = 1.0 if method == "fuzzy" else sum(weights) if method == "prob" else max(weights)
    return {value: weight / whole for value, weight in enumerate(weights) if weight}


class Sparse:
    """Evaluates the aggregates among ``nodes``, which are finished and in evaluation order."""

    def __init__(self, nodes: Sequence[Node], method: Method) -> None:
        self._both: _Combine = min if method.startswith("fuzzy") else operator.mul
        self._either: _Combine = operator.add if method == "prob" else max
        self._steps = []
        for node in nodes:
            if (rules := node.rules) is not None:
                strides = accumulate(reversed(rules.shape[1:]), operator.mul, initial=1)
                arguments = tuple(zip(reversed(node.arguments), strides, strict=True))
                table = None if rules.plain else rules.chances if method == "prob" else rules.weights
                self._steps.append((node.index, arguments, rules.results.tobytes(), table))

    def fill(self, values: list[int], found: dict[int, Possible]) -> None:
        """Give each ``VAGUE`` aggregate its value if that is certain, and else its weights in ``found``.

        ``found`` starts with the uncertain inputs. Both are by node index.
        """
        both, either = self._both, self._either
        for index, arguments, results, table in self._steps:
            if values[index] != VAGUE:
                continue
            base = 0
            fired: list[tuple[int, float]] = []
            for argument, stride in arguments:
                if (value := values[argument]) != VAGUE:
                    base += value * stride
                elif not fired:
                    for value, weight in found[argument].items():
                        fired.append((value * stride, weight))
                else:
                    own = found[argument].items()
                    fired = [(row + v * stride, both(weight, w)) for row, weight in fired for v, w in own]
            fired = fired or [(0, 1.0)]
            result: Possible = {}
            if table is None:
                for row, weight in fired:
                    value = results[base + row]
                    result[value] = either(result[value], weight) if value in result else weight
            else:
                for row, weight in fired:
                    for value, share in enumerate(table[base + row].tolist()):
                        if share:
                            result[value] = either(result.get(value, 0.0), both(weight, share))
            if len(result) == 1 and (both is operator.mul or 1 in result.values()):
                (values[index],) = result
            else:
                found[index] = result
