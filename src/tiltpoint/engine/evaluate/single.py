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
    np.maximum: max,
    np.minimum: min,
}


class Single:
    """Evaluates the aggregates among ``nodes``, which are finished and in evaluation order. No rule is faint."""

    def __init__(self, nodes: Sequence[Node], logic: Logic) -> None:
        self._logic, self._shared = logic, used_twice(nodes)
        self._plus, self._times = _ON_FLOATS[logic.arithmetic.plus], _ON_FLOATS[logic.arithmetic.times]
        self._steps = []
        for node in nodes:
            if (rules := node.rules) is not None:
                strides = accumulate(reversed(rules.shape[1:]), operator.mul, initial=1)
                arguments = tuple(zip(reversed(node.arguments), strides, strict=True))
                table = None if rules.plain else logic.table(rules)
                self._steps.append((node, node.index, arguments, rules.results.tobytes(), table))

    def scaled(self, weights: Sequence[float]) -> Possible:
        """``Logic.scaled``, without the zeros."""
        if not self._logic.weighted:
            return {value: 1.0 for value, weight in enumerate(weights) if weight}
        whole = 1.0 if not self._logic.normalised else max(weights) if self._plus is max else sum(weights)
        return {value: weight / whole for value, weight in enumerate(weights) if weight}

    def fill(self, values: list[int], found: dict[int, Possible]) -> list[Node]:
        """Give each ``VAGUE`` aggregate its value if that is certain, and else its weights in ``found``.

        ``found`` starts with the uncertain inputs. Both are by node index. Arguments are taken to be independent,
        which gives too many possible values, never too few. So what is found certain is so; the other aggregates
        for which it is untrue are returned.
        """
        plus, times = self._plus, self._times
        uncertain = []
        for node, index, arguments, results, table in self._steps:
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
            if len(result) == 1 and (times is not min or 1 in result.values()):
                (values[index],) = result
            else:
                found[index] = result
                uncertain.append(node)
        return [] if self._shared.isdisjoint(found) else self._tangled(uncertain, found)

    def _tangled(self, uncertain: Sequence[Node], found: dict[int, Possible]) -> list[Node]:
        """Those that something uncertain reaches along two paths, and those above them."""
        sources = {index: {index} for index in self._shared.intersection(found)}
        tangled: dict[int, Node] = {}
        for node in uncertain:
            reached = sources.setdefault(node.index, set())
            for index in node.arguments:
                if index in tangled or not reached.isdisjoint(sources.get(index, ())):
                    tangled[node.index] = node
                reached.update(sources.get(index, ()))
        return list(tangled.values())
