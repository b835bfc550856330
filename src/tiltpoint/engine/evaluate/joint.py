"""The pass under uncertainty, which follows every way that unknown inputs and interval rules can turn out.

Uncertain attributes are held in groups. A group lists the combinations of values that are possible together, each
with a weight, and different groups are independent. The pass climbs the model, and at each aggregate it

1. *joins* the groups that hold its arguments,
2. *fires* the rule that each way meets, and
3. *merges* the ways that differ only in what no later rule reads.

A linked attribute stays in its group until its last reader, so it has one value everywhere. In a tree, each group
is one attribute. Many alternatives pass together, each way belonging to one *row*. So can several *worlds*, such as
before and after a plan: an interval rule gives the same result in each world that fires it.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tiltpoint.engine.circuit.joins import Indices, TooLargeError, renumber, spread
from tiltpoint.engine.circuit.passes import Arithmetic, Values
from tiltpoint.engine.evaluate.methods import Spread
from tiltpoint.model.attribute import Node
from tiltpoint.model.model import Model
from tiltpoint.model.rules import VAGUE, Rules

MAX_GROUP_CELLS = 30_000_000
_WEIGHT_CELLS = 8

Certainties = NDArray[np.uint8]
"""Nodes by worlds by rows: each value that is certain, and else ``VAGUE``."""


@dataclass(eq=False, slots=True)
class Group:
    """The ways that some attributes can turn out together. They go row by row, and no row is without one."""

    indices: list[int]
    values: NDArray[np.uint8]
    """Attributes by worlds by ways."""
    weights: Values
    rows: Indices

    @classmethod
    def of(cls, index: int, weights: Spread) -> Self:
        """One attribute, in one world."""
        rows, values = weights.T.nonzero()
        return cls([index], values.astype(np.uint8)[None, None], weights[values, rows], rows)

    def totals(self, size: int, arithmetic: Arithmetic) -> Spread:
        """The weights of the last attribute's ``size`` values, in the first world."""
        totals = np.zeros((self.rows[-1] + 1, size))
        arithmetic.plus.at(totals.ravel(), self.rows * size + self.values[-1, 0], self.weights)
        return np.ascontiguousarray(totals.T)


class Joint:
    """One pass. ``inputs`` has a group for each uncertain input, by node index; ``known`` is filled in on the way.

    ``table`` weighs the rules' results. ``TooLargeError`` is raised before a group would pass ``room`` cells.
    """

    def __init__(
        self,
        model: Model,
        known: Certainties,
        inputs: Mapping[int, Group],
        arithmetic: Arithmetic,
        table: Callable[[Rules], Values],
        room: float,
    ) -> None:
        self._nodes, self._known, self._inputs = model.nodes, known, inputs
        self._arithmetic, self._table, self._room = arithmetic, table, room
        self._group_of: dict[int, Group] = {}
        self._closed: list[Group] = []

    def follow(
        self, tops: Sequence[Node], *, capped: bool = False, together: bool = False, examples: bool = False
    ) -> Iterator[tuple[Node, Group]]:
        """Each uncertain aggregate up to ``tops``, as the last attribute of a group.

        One that proves certain leaves its group, so that less is joined; but not if memberships are ``capped``
        below 1, which it must hand on. The tops can be kept for ``together``. With ``examples`` they are,
        and whatever is merged away leaves one value in each way, for ``example``.
        """
        steps = self._depth_first(tops)
        last_read = {index: step for step, node in enumerate(steps) for index in node.arguments}
        last_read.update((top.index, len(steps)) for top in tops if together or examples)
        group_of = self._group_of = {index: group for index, group in self._inputs.items() if index in last_read}
        for step, node in enumerate(steps):
            parts = list(dict.fromkeys([group_of[index] for index in node.arguments if index in group_of]))
            group = self.fired(node, node.arguments, parts)
            held = [index for index in group.indices if group_of.pop(index, None)]
            live = [index for index in held if last_read.get(index, step) > step]
            if len(live) < len(held):
                group = self._merged(group, [*live, node.index], examples)
            yield node, group
            if capped or not self._settle(group):
                live.append(node.index)
            group_of.update(dict.fromkeys(live, group))
            if examples and not live:
                self._closed.append(group)

    def together(self, tops: Sequence[Node]) -> Group:
        """After ``follow`` has kept them: the ways that the ``tops`` can turn out."""
        return self._joined(list(dict.fromkeys(self._group_of[t.index] for t in tops if t.index in self._group_of)))

    def example(self, group: Group, way: int) -> NDArray[np.uint8]:
        """Nodes by worlds: every value in one case that leads to this way of ``together``. For one row only."""
        values = self._known[:, :, 0].copy()
        for closed in self._closed:
            values[closed.indices] = closed.values[:, :, 0]
        values[group.indices] = group.values[:, :, way]
        return values

    def column(self, group: Group, index: int) -> NDArray[np.uint8]:
        """Worlds by ways: the values of an attribute that is in ``group``, or is certain."""
        if index in group.indices:
            column: NDArray[np.uint8] = group.values[group.indices.index(index)]
        else:
            column = self._known[index].take(group.rows, 1)
        return column

    def fired(self, node: Node, arguments: Sequence[int], parts: Sequence[Group]) -> Group:
        """The ``parts``, which hold those ``arguments`` that are uncertain, joined and with ``node`` added."""
        rules = node.rules
        assert rules is not None
        group = self._joined(parts)
        numbers = self.column(group, arguments[0]).astype(np.intp)
        for index, size in zip(arguments[1:], rules.shape[1:], strict=True):
            numbers *= size
            numbers += self.column(group, index)
        results = rules.results.take(numbers)
        if not rules.plain:
            group, results = self._branched(group, self._table(rules), numbers, results)
        values = np.concatenate([group.values, results[None]])
        return Group([*group.indices, node.index], values, group.weights, group.rows)

    def _depth_first(self, tops: Sequence[Node]) -> list[Node]:
        """The uncertain aggregates, in an order that finishes one branch before the next, keeping groups narrow."""
        waiting = set((self._known.max(axis=(1, 2)) == VAGUE).nonzero()[0].tolist()).difference(self._inputs)
        steps, pending = [], [(top.index, False) for top in tops]
        while pending:
            index, ready = pending.pop()
            if ready:
                steps.append(self._nodes[index])
            elif index in waiting:
                waiting.remove(index)
                pending.append((index, True))
                pending += [(argument, False) for argument in reversed(self._nodes[index].arguments)]
        return steps

    def _require_room(self, ways: int, attributes: int) -> None:
        if ways * (attributes + _WEIGHT_CELLS) * self._known.shape[1] > self._room:
            raise TooLargeError

    def _joined(self, parts: Sequence[Group]) -> Group:
        """Each way of each part with each of the others' in the same row."""
        if not parts:
            _, worlds, rows = self._known.shape
            return Group([], np.empty((0, worlds, rows), np.uint8), np.ones(rows), np.arange(rows))
        # Joining the smallest first keeps the steps in between small.
        group, *others = sorted(parts, key=lambda part: len(part.rows))
        for part in others:
            indices = group.indices + part.indices
            partners: int | Indices = len(part.rows)
            if self._known.shape[2] == 1:
                self._require_room(len(group.rows) * len(part.rows), len(indices))
                picks = np.arange(len(group.rows) * len(part.rows)) % partners
            else:
                counts = np.bincount(part.rows)
                partners = counts[group.rows]
                self._require_room(int(partners.sum()), len(indices))
                picks = spread((counts.cumsum() - counts)[group.rows], partners)
            values = np.concatenate([group.values.repeat(partners, 2), part.values.take(picks, 2)])
            weights = self._arithmetic.times(group.weights.repeat(partners), part.weights[picks])
            group = Group(indices, values, weights, part.rows[picks])
        return group

    def _branched(
        self, group: Group, table: Values, numbers: Indices, results: NDArray[np.uint8]
    ) -> tuple[Group, NDArray[np.uint8]]:
        """Give each result of each rule that fires a way of its own."""
        for world in range(len(numbers)):
            shares = table.take(numbers[world], 0)
            for earlier in range(world):
                same = numbers[earlier] == numbers[world]
                shares[same] = np.eye(table.shape[1])[results[earlier, same]]
            picks, result = shares.nonzero()
            self._require_room(len(picks), len(group.indices) - _WEIGHT_CELLS)
            weights = self._arithmetic.times(group.weights[picks], shares[picks, result])
            group = Group(group.indices, group.values.take(picks, 2), weights, group.rows[picks])
            numbers, results = numbers.take(picks, 1), results.take(picks, 1)
            results[world] = result
        return group, results

    def _settle(self, group: Group) -> bool:
        """Note the last attribute in ``known``, if each row's ways agree on it."""
        results = group.values[-1]
        some = np.empty(self._known.shape[1:], np.uint8)
        some[:, group.rows] = results
        if some.take(group.rows, 1).tobytes() != results.tobytes():
            return False
        self._known[group.indices[-1]] = some
        return True

    def _merged(self, group: Group, live: list[int], examples: bool) -> Group:
        """One way for each combination of the ``live`` attributes in each row."""
        places = [group.indices.index(index) for index in live]
        keys, span = group.rows, self._known.shape[2]
        for index, place in zip(live, places, strict=True):
            size = len(self._nodes[index].scale)
            for column in group.values[place]:
                keys, span = keys * size + column, span * size
                if span > 1 << 50:
                    keys, span = renumber(keys)[0], len(keys)
        ranks, kept = renumber(keys)
        weights = np.zeros(len(kept))
        self._arithmetic.plus.at(weights, ranks, group.weights)
        indices, values = (group.indices, group.values) if examples else (live, group.values.take(places, 0))
        return Group(indices, values.take(kept, 2), weights, group.rows[kept])
