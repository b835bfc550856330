"""A short cut through the pass for one alternative, in plain Python, for as long as each group is one attribute.

One alternative fires few rules, and visiting just those takes less time than NumPy needs to start on an array.
"""

import operator
from collections.abc import Callable, Sequence
from itertools import accumulate

import numpy as np

from tiltpoint.engine.evaluate.methods import Logic
from tiltpoint.engine.evaluate.weigh import used_twice
from tiltpoint.model.attribute import Node
from tiltpoint.model.rules import VAGUE

Possible = dict[int, float]
"""The values that an attribute may have, with their weights."""

_ON_FLOATS: dict[np.ufunc, Callable[[float, float], float]] = {
    np.add: operator.add,
    np.multiply: operator.mul,
    # The built-in max and min take twice as long.
    np.maximum: lambda first, second: first if first > second else second,
    np.minimum: lambda first, second: first if first < second else second,
}


class Single:
    """Evaluates the aggregates among ``nodes``, which are finished and in evaluation order. No rule is faint."""

    def __init__(self, nodes: Sequence[Node], logic: Logic) -> None:
        self._nodes, self._shared = {node.index: node for node in nodes}, used_twice(nodes)
        self._weighted = logic.weighted
        self._whole = None if not logic.normalised else sum if logic.arithmetic.plus is np.add else max
        self._plus, self._times = _ON_FLOATS[logic.arithmetic.plus], _ON_FLOATS[logic.arithmetic.times]
        self._steps = []
        for node in nodes:
            if (rules := node.rules) is not None:
                strides = accumulate(reversed(rules.shape[1:]), operator.mul, initial=1)
                arguments = tuple(zip(reversed(node.arguments), strides, strict=True))
                table = None if rules.plain else logic.table(rules)
                self._steps.append((node.index, arguments, rules.results.tobytes(), table))

    def scaled(self, weights: Sequence[float]) -> Possible:
        """``Logic.scaled``, without the zeros."""
        if not self._weighted:
            return {value: 1.0 for value, weight in enumerate(weights) if weight}
        whole = self._whole(weights) if self._whole else 1.0
        return {value: weight / whole for value, weight in enumerate(weights) if weight}

    def fill(self, values: list[int], found: dict[int, Possible]) -> list[Node]:
        """Give each ``VAGUE`` aggregate its value if that is certain, and else its weights in ``found``.

        ``found`` starts with the uncertain inputs. Both are by node index. Arguments are taken to be independent,
        which gives too many possible values, never too few. So what is found certain is so; the other aggregates
        for which it is untrue are returned.
        """
        plus, times = self._plus, self._times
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
                    fired = [(row + v * stride, times(weight, w)) for row, weight in fired for v, w in own]
            result: Possible = {}
            if table is None:
                for row, weight in fired or [(0, 1.0)]:
                    value = results[base + row]
                    result[value] = plus(result[value], weight) if value in result else weight
            else:
                for row, weight in fired or [(0, 1.0)]:
                    for value, share in enumerate(table[base + row].tolist()):
                        if share:
                            result[value] = plus(result.get(value, 0.0), times(weight, share))
            if len(result) == 1 and (times is operator.mul or 1 in result.values()):
                (values[index],) = result
            else:
                found[index] = result
        return [] if self._shared.isdisjoint(found) else self._tangled(found)

    def _tangled(self, found: dict[int, Possible]) -> list[Node]:
        """The aggregates that something uncertain reaches along two paths, and those above them."""
        sources: dict[int, set[int]] = {}
        tangled: dict[int, Node] = {}
        for node in map(self._nodes.__getitem__, found):
            reached = sources[node.index] = {node.index} & self._shared
            for index in node.arguments:
                if index in tangled or not reached.isdisjoint(sources.get(index, ())):
                    tangled[node.index] = node
                reached.update(sources.get(index, ()))
        return list(tangled.values())
