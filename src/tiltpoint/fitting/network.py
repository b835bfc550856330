"""A model as one array of settings, and what each change of one would do to each case.

A *knob* is a rule or a threshold. Its *setting* is the rule's result (-1 for an interval rule), or the threshold's
place among the candidate cuts.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltpoint.fitting.cases import Completions, Floats, Ints, candidate_cuts
from tiltpoint.fitting.observations import Observations
from tiltpoint.model.attribute import Node
from tiltpoint.model.rules import VAGUE, Rules
from tiltpoint.model.thresholds import Cut

Losses = NDArray[np.float32]
_FURTHER = 1 / 16
"""A wrong class loses 1, and this much for each further class that it is off."""


@dataclass(frozen=True, eq=False)
class Aggregate:
    """One aggregate. Over a number, its ``rules`` are those between its own thresholds."""

    node: Node
    rules: Rules
    knobs: slice
    cuts: slice | None
    """The knobs of its thresholds."""
    strides: tuple[int, ...]
    low: Ints
    high: Ints
    """The ends of each rule's results in the given model."""

    @property
    def size(self) -> int:
        return len(self.node.scale)


class Run(NamedTuple):
    """By node index, each case's value and the rule that it fires."""

    values: dict[int, NDArray[np.integer]]
    fired: dict[int, Ints]


class Network:
    """All that the observed aggregates depend on."""

    def __init__(self, data: Observations) -> None:
        self.model = data.model
        cone = self.model.cone(*data.seen)
        self.grids: dict[int, list[Cut]] = {n.index: candidate_cuts(data, n) for n in cone if n.continuous}
        self.steps: list[Aggregate] = []
        settings: list[int] = []
        widths: list[int] = []
        for node in cone:
            if node.rules is None:
                continue
            cuts, rules = node.bands or ((), node.rules)
            begin, count, size = len(settings), len(rules.weights), len(node.scale)
            settings += np.where(rules.results == VAGUE, -1, rules.results.astype(int)).tolist()
            settings += [self.grids[node.arguments[0]].index(cut) for cut in cuts]
            widths += [size] * count + [len(self.grids[node.arguments[0]]) for _ in cuts]
            strides = tuple(math.prod(rules.shape[axis + 1 :]) for axis in range(len(rules.shape)))
            ends = rules.allowed.argmax(1), size - 1 - rules.allowed[:, ::-1].argmax(1)
            moving = slice(begin + count, len(settings)) if node.bands else None
            self.steps.append(Aggregate(node, rules, slice(begin, begin + count), moving, strides, *ends))
        self.given = np.array(settings, np.intp)
        self.firsts = np.cumsum([0, *widths])
        """Edits are numbered: setting ``knob`` to ``value`` is ``firsts[knob] + value``."""
        self.knob_of = np.repeat(np.arange(len(widths)), widths)
        self.value_of = np.arange(self.firsts[-1]) - self.firsts[self.knob_of]
        self._uses = Counter(index for step in self.steps for index in step.node.arguments)
        self._parent = {i: (step, axis) for step in self.steps for axis, i in enumerate(step.node.arguments)}
        self._losses = {node.index: _loss_table(node) for node in data.seen}

    def step_of(self, knob: int) -> Aggregate:
        """The aggregate that a knob belongs to."""
        return next(step for step in reversed(self.steps) if step.knobs.start <= knob)

    def shared(self, step: Aggregate) -> bool:
        """Whether an aggregate is an argument more than once."""
        return self._uses[step.node.index] > 1

    def settings(self, edits: Iterable[int]) -> Ints:
        """The given ones, after these edits."""
        settings, chosen = self.given.copy(), np.fromiter(edits, np.intp)
        settings[self.knob_of[chosen]] = self.value_of[chosen]
        return settings

    def run(self, settings: Ints, cases: Completions) -> Run:
        """Evaluate the cases."""
        found = Run(dict(cases.inputs), {})
        for step in self.steps:
            self.update(step, settings, cases, found)
        return found

    def update(self, step: Aggregate, settings: Ints, cases: Completions, found: Run) -> None:
        """Evaluate one aggregate from its arguments."""
        arguments = step.node.arguments
        rule: Ints = found.values[arguments[0]].astype(np.intp, copy=False)
        if step.cuts is not None:
            rule = settings[step.cuts].searchsorted(rule)
        for index, size in zip(arguments[1:], step.rules.shape[1:], strict=True):
            rule = rule * size + found.values[index]
        found.fired[step.node.index] = rule
        found.values[step.node.index] = self._results(step, settings, cases, rule)

    def _results(self, step: Aggregate, settings: Ints, cases: Completions, rule: Ints) -> Ints:
        results = settings[step.knobs].take(rule)
        if not step.rules.crisp and settings[step.knobs].min() < 0:
            draws = cases.draws * (2 * step.node.index + 1) % 1_000_003
            results = np.where(results < 0, step.low[rule] + draws % (step.high - step.low + 1)[rule], results)
        if cases.own is not None:
            results = np.where(rule == cases.own[0] - step.knobs.start, cases.own[1], results)
        return results

    def losses(self, cases: Completions, found: Run) -> Floats:
        """Each case's loss, over all that was observed."""
        each = (own[found.values[index], cases.seen[index]] for index, own in self._losses.items())
        return sum(each, np.zeros(len(cases.rows)))

    def forced(self, settings: Ints, cases: Completions, found: Run) -> Iterator[tuple[Aggregate, Losses]]:
        """For each aggregate, from the top: values by cases, how the loss would change if it had that value."""
        known: dict[int, Losses] = {}
        for step in reversed(self.steps):
            known[step.node.index] = self.forced_one(step, settings, cases, found, known)
            yield step, known[step.node.index]

    def forced_one(
        self, step: Aggregate, settings: Ints, cases: Completions, found: Run, known: dict[int, Losses]
    ) -> Losses:
        """One of ``forced``, given those that are ``known`` of the aggregates above it."""
        index, count = step.node.index, len(cases.rows)
        each = np.arange(step.size)[:, None]
        tried = Run({index: each}, {})
        if self._uses[index] == 1:
            # It acts only through its parent, whose changes of loss are known.
            parent, axis = self._parent[index]
            stride = parent.strides[axis]
            rule = (found.fired[parent.node.index] - stride * found.values[index]) + stride * each
            places = self._results(parent, settings, cases, rule)
            places *= count
            places += np.arange(count)
            change = known[parent.node.index].take(places)
        else:
            change, above = np.zeros((step.size, count), np.float32), Run(found.values | tried.values, {})
            for other in self.steps if self._uses[index] else ():
                if not tried.values.keys().isdisjoint(other.node.arguments):
                    self.update(other, settings, cases, above)
                    tried.values[other.node.index] = above.values[other.node.index]
        for own in tried.values.keys() & self._losses.keys():
            table, seen = self._losses[own], cases.seen[own]
            change += table[tried.values[own], seen] - table[found.values[own], seen]
        return change


def _loss_table(node: Node) -> Losses:
    """The model's values by observed ones. What was not observed loses nothing."""
    size = len(node.scale)
    steps = np.abs(np.subtract.outer(np.arange(size), np.arange(size)))
    table = np.zeros((size, VAGUE + 1), np.float32)
    table[:, :size] = np.where(steps > 0, 1 + _FURTHER * (steps - 1) * node.scale.ordered, 0)
    return table
