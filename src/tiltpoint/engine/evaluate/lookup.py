"""Crisp evaluation: one table look-up for each aggregate."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from tiltpoint.model.attribute import Node
from tiltpoint.model.model import Model
from tiltpoint.model.rules import VAGUE

_BLOCK = 65_536
Columns = dict[int, NDArray[np.uint8]]
"""Each node's values in many rows, by its index."""


class Lookup:
    """Evaluates ``tops`` and all below them, which must be finished.

    An attribute is ``VAGUE`` where an argument is, or where its rule has several results.
    """

    def __init__(self, model: Model, tops: Sequence[Node]) -> None:
        cone = model.cone(*tops)
        self.inputs = [(node.index, model.position[node.index]) for node in cone if node.is_input]
        """The node index and position of each input that is read."""
        self.aggregates = [node for node in cone if node.children]
        self._size = len(model.nodes)
        self._steps = [(node, node.rules) for node in cone if node.rules is not None]
        self.crisp = all(rules.crisp for _, rules in self._steps)
        """Whether known inputs always give known values."""
        self._tables = [
            (node.index, tuple(zip(node.arguments, rules.shape, strict=True)), rules.results.tobytes())
            for node, rules in self._steps
        ]

    def one(self, inputs: Sequence[int], settle: Callable[[int, int], int] | None = None) -> list[int]:
        """Every node's value, by index, for one alternative's input values.

        ``settle`` gives the result of an interval rule, from its node's index and its row.
        """
        values = [VAGUE] * self._size
        for index, position in self.inputs:
            values[index] = inputs[position]
        for index, arguments, results in self._tables:
            row = 0
            for argument, size in arguments:
                value = values[argument]
                if value == VAGUE:
                    break
                row = row * size + value
            else:
                value = results[row]
                values[index] = settle(index, row) if value == VAGUE and settle else value
        return values

    def many(self, inputs: NDArray[np.uint8], wanted: Sequence[Node]) -> NDArray[np.uint8]:
        """The values of the ``wanted`` nodes (by rows), for input values by rows."""
        found = np.empty((len(wanted), inputs.shape[1]), np.uint8)
        for begin in range(0, inputs.shape[1], _BLOCK):
            values = self.columns(inputs[:, begin : begin + _BLOCK])
            for place, node in enumerate(wanted):
                found[place, begin : begin + _BLOCK] = values[node.index]
        return found

    def columns(self, inputs: NDArray[np.uint8]) -> Columns:
        """Every node's values, for input values by rows."""
        return self.amended({}, {index: inputs[position] for index, position in self.inputs})

    def amended(self, before: Columns, inputs: Mapping[int, NDArray[np.uint8]]) -> Columns:
        """``before`` with other ``inputs``, by node index. Only what depends on them is looked up again.

        Nothing in ``before`` may be ``VAGUE``.
        """
        values, changed = {**before, **inputs}, set(inputs)
        doubtful = {index for index, column in inputs.items() if column.max() == VAGUE}
        # Row numbers are summed in the very bytes that are then translated, which saves two copies of each.
        scratch = bytearray(len(next(iter(values.values()))))
        narrow = np.frombuffer(scratch, np.uint8)
        for (node, rules), (_, arguments, results) in zip(self._steps, self._tables, strict=True):
            if changed.isdisjoint(node.arguments):
                continue
            changed.add(node.index)
            small = len(results) < 256
            row = narrow if small else np.empty(len(narrow), np.min_scalar_type(len(results)))
            so_far = values[node.arguments[0]]
            for argument, size in arguments[1:]:
                so_far = np.multiply(so_far, size, row, dtype=row.dtype)
                so_far += values[argument]
            if so_far is not row:
                row[:] = so_far
            if small:
                result = np.frombuffer(scratch.translate(results.ljust(256)), np.uint8)
            else:
                result = rules.results.take(row, mode="clip")
            for argument in doubtful.intersection(node.arguments):
                result[values[argument] == VAGUE] = VAGUE
            if not rules.crisp or not doubtful.isdisjoint(node.arguments):
                doubtful.add(node.index)
            values[node.index] = result
        return values


def lookup(model: Model, *tops: Node) -> Lookup:
    """The model's evaluator for ``tops``."""
    return model.memo(("lookup", tops), lambda: Lookup(model, tops))
