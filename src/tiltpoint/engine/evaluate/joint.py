"""Exact evaluation of one alternative whose inputs, or interval rules, can turn out in several ways.

Several *worlds* can be followed together, such as before and after a plan: an interval rule gives the same result
in each world that fires it. Uncertain attributes are held in groups of jointly possible values. Groups merge only
where a rule needs them together, and rows that differ only in what no later rule reads collapse into one.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltpoint.engine.circuit.joins import Indices, TooLargeError, renumber
from tiltpoint.engine.circuit.passes import SUM_PRODUCT, Arithmetic, Values
from tiltpoint.engine.evaluate.lookup import lookup
from tiltpoint.model.attribute import Node
from tiltpoint.model.model import Model
from tiltpoint.model.rules import VAGUE, Rules

MAX_GROUP_CELLS = 30_000_000


class Spread(NamedTuple):
    """The ways that one attribute can turn out."""

    values: NDArray[np.uint8]
    """Worlds by ways."""
    weights: Values


@dataclass(eq=False)
class _Group:
    indices: list[int]
    values: NDArray[np.uint8]
    """Attributes by worlds by rows. Those that nothing reads any more keep one example for each row."""
    weights: Values
    live: set[int]


class Joint:
    """Evaluates ``tops`` and all below them. Raises ``TooLargeError`` where too much is uncertain at once.

    ``worlds`` hold the inputs' values by position, and ``uncertain`` overrides them.
    """

    def __init__(
        self,
        model: Model,
        tops: Sequence[Node],
        worlds: Sequence[Sequence[int]],
        uncertain: Mapping[int, Spread],
        arithmetic: Arithmetic = SUM_PRODUCT,
    ) -> None:
        self._arithmetic = arithmetic
        self._worlds = len(worlds)
        self._certain = _looked_up(model, tops, worlds, uncertain, arithmetic)
        self._spreads: dict[int, Spread] = {}
        self._group_of: dict[int, _Group] = {}
        self._groups: dict[_Group, None] = {}
        order, readers = model.memo(("depth first", tuple(tops)), lambda: _depth_first(model, tops))
        self._readers = dict(readers)
        for node in order:
            if node.index in self._certain:
                continue
            if node.rules is not None:
                self._apply(node, node.rules)
                continue
            position = model.position[node.index]
            if spread := uncertain.get(position):
                self._spreads[node.index] = spread
                self._register(_Group([node.index], spread.values[None], spread.weights, {node.index}))
            else:
                self._certain[node.index] = [world[position] for world in worlds]
        self._last = self._merged(self._groups)

    @property
    def weights(self) -> Values:
        """The weight of each jointly possible way for the tops to turn out."""
        return self._last.weights

    def values(self, node: Node) -> NDArray[np.uint8]:
        """Worlds by the ways of ``weights``. Below the tops, these are the values in one example of each way."""
        return self._column(self._last, node.index)

    def spread(self, node: Node) -> Spread:
        """One attribute on its own. A value may come more than once."""
        if node.index in self._spreads:
            return self._spreads[node.index]
        return Spread(np.array(self._certain[node.index], np.uint8)[:, None], np.ones(1))

    def ways(self, node: Node) -> Collection[tuple[int, ...]]:
        """The distinct ways that one attribute can turn out: its value in each world."""
        if node.index in self._certain:
            return [tuple(self._certain[node.index])]
        return set(zip(*self._spreads[node.index].values.tolist(), strict=True))

    def _column(self, group: _Group, index: int) -> NDArray[np.uint8]:
        if index in self._certain:
            return np.array(self._certain[index], np.uint8)[:, None].repeat(len(group.weights), axis=1)
        column: NDArray[np.uint8] = group.values[group.indices.index(index)]
        return column

    def _register(self, group: _Group) -> None:
        self._groups[group] = None
        self._group_of.update(dict.fromkeys(group.live, group))

    def _merged(self, parts: Iterable[_Group]) -> _Group:
        groups = list(parts)
        for group in groups:
            del self._groups[group]
        if len(groups) == 1:
            return groups[0]
        indices = [index for group in groups for index in group.indices]
        rows = math.prod(len(group.weights) for group in groups)
        if rows * (len(indices) + 8) * self._worlds > MAX_GROUP_CELLS:
            raise TooLargeError
        values, weights = [np.empty((0, self._worlds, rows), np.uint8)], np.ones(rows)
        stride = rows
        for group in groups:
            stride //= len(group.weights)
            picks = np.arange(rows) // stride % len(group.weights)
            values.append(group.values.take(picks, axis=2))
            weights = self._arithmetic.times(weights, group.weights[picks])
        return _Group(indices, np.concatenate(values), weights, set().union(*(group.live for group in groups)))

    def _apply(self, node: Node, rules: Rules) -> None:
        certain = self._certain
        for argument in node.arguments:
            self._readers[argument] -= 1
        doubtful = [argument for argument in node.arguments if argument not in certain]
        if not doubtful:
            fired = [0] * self._worlds
            for argument, size in zip(node.arguments, rules.shape, strict=True):
                fired = [row * size + value for row, value in zip(fired, certain[argument], strict=True)]
            if rules.plain:
                certain[node.index] = [rules.results.item(row) for row in fired]
                return
        group = self._merged(dict.fromkeys(self._group_of[argument] for argument in doubtful))
        rows = np.zeros((self._worlds, len(group.weights)), np.intp)
        for argument, size in zip(node.arguments, rules.shape, strict=True):
            rows = rows * size + self._column(group, argument)
        results = rules.results[rows]
        if not rules.plain:
            results = self._branch(group, rules, rows, results)
        group.indices.append(node.index)
        group.values = np.concatenate([group.values, results[None]])
        group.live = {index for index in group.live if self._readers[index]}
        if (results == results[:, :1]).all():
            certain[node.index] = results[:, 0].tolist()
        else:
            group.live.add(node.index)
        self._spreads[node.index] = Spread(results, group.weights)
        self._collapse(group)
        self._register(group)

    def _branch(self, group: _Group, rules: Rules, rows: Indices, results: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """Give each result of each rule that fires a row of its own."""
        table = rules.chances if self._arithmetic is SUM_PRODUCT else rules.weights
        for world in range(self._worlds):
            weights = table[rows[world]]
            for earlier in range(world):
                same = rows[earlier] == rows[world]
                weights[same] = np.eye(table.shape[1])[results[earlier, same]]
            picks, result = np.nonzero(weights)
            if len(picks) * len(group.indices) * self._worlds > MAX_GROUP_CELLS:
                raise TooLargeError
            group.values, rows, results = group.values.take(picks, axis=2), rows[:, picks], results[:, picks]
            group.weights = self._arithmetic.times(group.weights[picks], weights[picks, result])
            results[world] = result
        return results

    def _collapse(self, group: _Group) -> None:
        keys, span = np.zeros(len(group.weights), np.intp), 1
        for index in sorted(group.live):
            for column in group.values[group.indices.index(index)]:
                size = int(column.max()) + 1
                keys, span = keys * size + column, span * size
                if span > 1 << 50:
                    keys, span = renumber(keys)[0], len(keys)
        ranks, examples = renumber(keys)
        weights = np.zeros(len(examples))
        self._arithmetic.plus.at(weights, ranks, group.weights)
        group.values, group.weights = group.values.take(examples, axis=2), weights


def _looked_up(
    model: Model,
    tops: Sequence[Node],
    worlds: Sequence[Sequence[int]],
    uncertain: Collection[int],
    arithmetic: Arithmetic,
) -> dict[int, Sequence[int]]:
    """The values in each world of what nothing uncertain reaches, which is most of a large model."""
    evaluator = lookup(model, *tops)
    # A look-up would drop the membership of a rule's lone result.
    if arithmetic is not SUM_PRODUCT and not evaluator.plain:
        return {}
    found = []
    for world in map(list, worlds):
        for position in uncertain:
            world[position] = VAGUE
        found.append(evaluator.one(world))
    return {index: values for index, values in enumerate(zip(*found, strict=True)) if VAGUE not in values}


def _depth_first(model: Model, tops: Sequence[Node]) -> tuple[list[Node], Counter[int]]:
    """An order that finishes one branch before the next, keeping groups narrow; and each node's readers."""
    done: dict[int, Node] = {}
    pending = list(tops)
    while pending:
        node = pending[-1]
        if waiting := [model.nodes[argument] for argument in node.arguments if argument not in done]:
            pending += reversed(waiting)
        else:
            done[node.index] = pending.pop()
    readers = Counter(argument for node in done.values() for argument in node.arguments)
    readers.update(top.index for top in tops)
    return list(done.values()), readers
