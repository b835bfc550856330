"""The edits that are allowed: none of a frozen rule, and none that leaves a monotone table out of order."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError
from tiltpoint.base.settings import setting
from tiltpoint.fitting.cases import Ints
from tiltpoint.fitting.network import Aggregate, Network
from tiltpoint.model.edits.conditions import Condition, covered
from tiltpoint.model.edits.draft import Draft
from tiltpoint.model.model import Model
from tiltpoint.model.scale import Order

Marks = NDArray[np.bool_]
Freeze = str | Sequence[str | tuple[str, Condition]] | Mapping[str, Condition]
"""Attributes, or some of their rules: "ATTRIBUTE: CONDITION", or a pair of the two."""
MOST_RULES = 4096
WIDEST = 6
"""The most rules that one move changes: an edit, and those that it pushes along to keep the order."""
_SIGNS = {Order.ASCENDING: 1, Order.DESCENDING: -1, Order.UNORDERED: 0}


def frozen_knobs(network: Network, freeze: Freeze) -> Marks:
    """For each knob, whether the user keeps it. Freezing a number keeps its thresholds."""
    model, frozen = network.model, np.zeros(len(network.given), bool)
    entries = [freeze] if isinstance(freeze, str) else freeze.items() if isinstance(freeze, Mapping) else freeze
    for entry in entries:
        name, when = _split(model, entry) if isinstance(entry, str) else entry
        node = model.find(name)
        if not node.children and not node.continuous:
            raise InputError(f'"{node.name}" is an input, and has no rules to freeze. Name an aggregate.')
        for step in network.steps:
            if step.cuts is not None and when == "*" and node.index in (step.node.index, *step.node.arguments):
                frozen[step.cuts] = True
            if step.node is node:
                draft = Draft(model)
                frozen[step.knobs] |= covered(draft, draft.find(node.name), when).ravel()
    for step in network.steps:
        if len(step.low) > MOST_RULES and not frozen[step.knobs].all():
            raise InputError(
                f'"{step.node.name}" has {len(step.low):,} rules, and at most {MOST_RULES:,} in one table can be '
                f"fitted. Group its children under aggregates. Or keep it with {setting('freeze', step.node.name)}."
            )
    return frozen


def _split(model: Model, text: str) -> tuple[str, str]:
    """Names and conditions may both hold colons."""
    ends = [len(text), *(place for place, sign in enumerate(text) if sign == ":")]
    end = next((end for end in ends if model.matches(text[:end])), ends[min(1, len(ends) - 1)])
    return text[:end], text[end + 1 :].strip() or "*"


def natural_directions(model: Model, step: Aggregate) -> list[int]:
    """For each argument: 1 or -1 if the result, as listed, should rise or fall along it; 0 if either has no order."""
    return [_SIGNS[step.node.scale.order] * _SIGNS[model.nodes[i].scale.order] for i in step.node.arguments]


def kept_directions(model: Model, step: Aggregate) -> list[int]:
    """The directions that the given table does keep. One that always falls where it should rise keeps falling."""
    low, high = step.low.reshape(step.rules.shape), step.high.reshape(step.rules.shape)

    def holds(axis: int, sign: int) -> bool:
        turned = () if sign > 0 else (axis,)
        return bool((np.maximum.accumulate(np.flip(low, turned), axis) <= np.flip(high, turned)).all())

    signs = enumerate(natural_directions(model, step))
    return [next((own for own in (sign, -sign) if own and holds(axis, own)), 0) for axis, sign in signs]


class AllowedMoves:
    """Lists each table's moves as rows of edits, padded with -1."""

    def __init__(self, network: Network, frozen: Marks) -> None:
        self._network, self._frozen = network, frozen
        self._steps = [step for step in network.steps if not frozen[step.knobs].all()]
        self._above = {step: _dominance(step, kept_directions(network.model, step)) for step in self._steps}
        self._known: dict[tuple[Aggregate, bytes], Ints] = {}

    def of(self, settings: Ints) -> Ints:
        """All moves from these settings."""
        found = [np.empty((0, WIDEST), np.intp)]
        for step in self._steps:
            key = (step, settings[step.knobs].tobytes())
            if key not in self._known:
                self._known[key] = self._of_rules(step, settings[step.knobs])
            found.append(self._known[key])
        found += (self._of_cuts(step, settings) for step in self._network.steps if step.cuts is not None)
        return np.concatenate(found)

    def pushed(self, step: Aggregate, results: Ints, rules: Ints, value: int) -> Marks:
        """``rules`` by all rules: those that must become ``value`` too, if each does. That includes itself."""
        low, high = np.where(results < 0, step.low, results), np.where(results < 0, step.high, results)
        above = self._above[step]
        pushed = (above[rules] & (high < value)) | (above.T[rules] & (low > value))
        pushed[np.arange(len(rules)), rules] = True
        return pushed

    def in_order(self, settings: Ints, knob: int) -> bool:
        """Whether a knob's setting is in order with the others."""
        step = self._network.step_of(knob)
        if step.cuts is not None and knob >= step.cuts.start:
            return bool((np.diff(settings[step.cuts]) > 0).all())
        rule = np.array([knob - step.knobs.start])
        return bool(settings[knob] < 0 or self.pushed(step, settings[step.knobs], rule, settings[knob]).sum() == 1)

    def _of_rules(self, step: Aggregate, results: Ints) -> Ints:
        frozen, found = self._frozen[step.knobs], []
        for value in range(step.size):
            pushed = self.pushed(step, results, np.flatnonzero(results != value), value)
            pushed = pushed[(pushed.sum(1) <= WIDEST) & ~pushed[:, frozen].any(1)]
            moves, rules = np.nonzero(pushed)
            own = np.full((len(pushed), WIDEST), -1)
            own[moves, np.arange(len(moves)) - moves.searchsorted(moves)] = (
                self._network.firsts[step.knobs.start + rules] + value
            )
            found.append(own)
        return np.concatenate(found)

    def _of_cuts(self, step: Aggregate, settings: Ints) -> Ints:
        assert step.cuts is not None
        grid, edits = self._network.grids[step.node.arguments[0]], []
        bounds = [-1, *settings[step.cuts].tolist(), len(grid)]
        for place, knob in enumerate(range(step.cuts.start, step.cuts.stop)):
            if not self._frozen[knob]:
                places = np.arange(bounds[place] + 1, bounds[place + 2])
                edits += (self._network.firsts[knob] + places[places != settings[knob]]).tolist()
        moves = np.full((len(edits), WIDEST), -1)
        moves[:, 0] = edits
        return moves


def _dominance(step: Aggregate, directions: Sequence[int]) -> Marks:
    """Rules by rules: whether the second's result must be listed no earlier than the first's."""
    above = np.ones((1, 1), bool)
    for size, sign in zip(step.rules.shape, directions, strict=True):
        own = (
            np.eye(size, dtype=bool)
            if not sign
            else np.tri(size, dtype=bool).T
            if sign > 0
            else np.tri(size, dtype=bool)
        )
        above = (above[:, None, :, None] & own[None, :, None, :]).reshape(len(above) * size, -1)
    return above
