"""Exact outcome distributions and Sobol sensitivity indices, with independent inputs and links honoured.

The total index uses Jansen's identity: it is half the mean squared change in the outcome when one input is drawn
again, over the variance. Both draws are followed at once, in a twin model whose values are pairs. Two worlds
of the evaluator's pass would do the same, but on a model with many links only a circuit's order of joins fits.
"""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltpoint.analyses.tree import outline
from tiltpoint.base.errors import InputError
from tiltpoint.base.progress import Progress
from tiltpoint.base.settings import setting
from tiltpoint.engine.circuit.compile import chances_once, compiled, good_order
from tiltpoint.engine.circuit.ordering import JoinOrder
from tiltpoint.engine.circuit.passes import SUM_PRODUCT, Values
from tiltpoint.engine.evaluate.evaluator import evaluator, marginals
from tiltpoint.engine.evaluate.methods import METHODS
from tiltpoint.engine.evaluate.weigh import leaf_weights, used_twice
from tiltpoint.model.alternatives import Alternative, encode
from tiltpoint.model.attribute import Attribute, Node
from tiltpoint.model.cells import Value
from tiltpoint.model.model import Model
from tiltpoint.model.rules import MAX_RULES
from tiltpoint.model.scale import MAX_VALUES

_MAX_TWIN_CELLS = 20_000_000
_MAX_HELD = 2
"""How many linked inputs may be split into cases to make a twin fit."""


@dataclass(frozen=True, slots=True)
class Distribution:
    """How likely each value of one aggregate is."""

    attribute: str
    depth: int
    chances: Mapping[str, float]
    """The probability of each of the scale's values."""


@dataclass(frozen=True, slots=True)
class Influence:
    """An input's shares of the goal's variance."""

    attribute: str
    first_order: float
    """What knowing this input alone would remove."""
    total: float | None
    """What would remain if all else were known. ``None`` if not asked for, or too large to compute exactly."""


@dataclass(frozen=True, slots=True)
class Sensitivity:
    """How the variance of the goal is shared among the inputs."""

    goal: str
    chances: Mapping[str, float]
    """The probability of each of the goal's values."""
    variance: float
    """Of the goal's position on its scale; if that is unordered, half the chance that two draws differ."""
    inputs: tuple[Influence, ...]
    """The inputs that vary, the most influential first."""


def distribution(
    model: Model, *, goal: str | None = None, given: Mapping[str, Value] | None = None
) -> tuple[Distribution, ...]:
    """The exact chance of each value of the goal and of each aggregate below it, in tree order.

    Inputs are independent, with all their values equally likely, except that those in ``given`` have the value, set or
    distribution given there.

    The intervals of a continuous input are equally likely too. This describes the model, not a real population.

    Examples:
        >>> found = tiltpoint.distribution(model, goal="Resilience", given={"Debt": {"low": 0.75, "high": 0.25}})
        >>> found[0].chances["robust"]
        0.5
    """
    lines = outline(model, model.goal(goal))
    # Each aggregate counts at the one place where its arguments are listed.
    depths = {lines[at].node: lines[at].depth for at in sorted({line.parent or 0 for line in lines})}
    outcomes = evaluator(model, list(depths), "prob").one(_open(model, given))
    found = []
    for node, depth in depths.items():
        outcome = outcomes[node.name]
        chances = outcome if isinstance(outcome, dict) else {str(outcome): 1.0}
        found.append(Distribution(node.name, depth, {name: chances.get(name, 0.0) for name in node.scale.values}))
    return tuple(found)


def sensitivity(
    model: Model,
    *,
    goal: str | None = None,
    given: Mapping[str, Value] | None = None,
    total: bool = True,
    progress: Progress | None = None,
) -> Sensitivity:
    """Exact first-order and ``total`` Sobol indices of the goal's position on its scale.

    An input's first-order index is the share of the variance that would go if it alone were known. Its total index is
    the share that would remain if everything else were known, so 0 means that it never matters. Unlike ``weights``, the
    indices need no straight line and no order in the inputs' scales.

    Inputs vary as for ``distribution``, links are honoured, and nothing is sampled. Interval rules add variance of
    their own. Total indices take longer on a model with many links, and one that is too large to compute exactly is
    ``None``.
    """
    top, alternative = model.goal(goal), _open(model, given)
    circuit = compiled(model, [top])
    if circuit is None:
        raise InputError(
            f'"{top.name}" has too many links for exact indices. Choose a lower goal with {setting("goal")}.'
        )
    inputs = {node: _chances(model, alternative, node) for node in model.inputs_of(top)}
    states, _ = circuit.sweep(leaf_weights(model, inputs, METHODS["prob"], circuit.leaves), SUM_PRODUCT)
    size = len(top.scale)
    chances = np.bincount(circuit.outcomes[0], states[circuit.roots], size)
    gaps = np.subtract.outer(range(size), range(size)) ** 2.0 if top.scale.ordered else 1 - np.eye(size)
    variance = float(chances @ gaps @ chances / 2)
    # The circuit is linear in an input's leaves, so the slope at a leaf is the outcome's chance given that value.
    conditional = np.array([circuit.gradient(states, (circuit.outcomes[0] == value) * 1.0) for value in range(size)])
    left = np.einsum("al,ab,bl->l", conditional, gaps, conditional)[: len(circuit.leaves.positions)] / 2

    def share(part: float) -> float:
        return min(max(0.0, round(part / variance, 12)), 1.0) if variance else 0.0

    varying = [node for node, own in inputs.items() if np.count_nonzero(own) > 1]
    twins = _Twins(model, top, alternative, inputs, gaps) if total else None
    found = []
    for done, node in enumerate(varying):
        if progress is not None:
            progress(done, len(varying))
        own = circuit.leaves.positions == model.position[node.index]
        first = variance - float(inputs[node][circuit.leaves.values[own]] @ left[own])
        change = twins.mean_gap(node) if twins else None
        found.append(Influence(node.name, share(first), None if change is None else share(change / 2)))
    found.sort(key=lambda entry: (-(entry.first_order if entry.total is None else entry.total), -entry.first_order))
    named = {name: float(f"{chance:.12g}") for name, chance in zip(top.scale.values, chances, strict=True)}
    return Sensitivity(top.name, named, variance, tuple(found))


def by_input(model: Model, given: Mapping[str, Value] | None) -> dict[str, Value]:
    """``given`` under the inputs' own names. One that is left out varies freely, so a misspelt one is refused."""
    found = {}
    for name, value in (given or {}).items():
        node = model.find(name)
        if not node.is_input:
            raise InputError(f'"{node.name}" is an aggregate. Give values for inputs only.')
        if node.name in found:
            raise InputError(f'"{node.name}" is given twice. Keep one.')
        found[node.name] = value
    return found


def _open(model: Model, given: Mapping[str, Value] | None) -> Alternative:
    return encode(model, dict.fromkeys(node.name for node in model.inputs) | by_input(model, given), ())


def _chances(model: Model, alternative: Alternative, node: Node) -> Values:
    position = model.position[node.index]
    weights = alternative.vague.get(position) or np.arange(len(node.scale)) == alternative.values[position]
    chances: Values = np.divide(weights, np.sum(weights))
    return chances


class _Draws(NamedTuple):
    """An input's values before and after (by cases), and each case's probability."""

    pairs: NDArray[np.intp]
    chances: Values


class _Twins:
    """Builds twin models, in which all that depends on one input has two values: before and after a redraw."""

    def __init__(
        self, model: Model, goal: Node, alternative: Alternative, inputs: Mapping[Node, Values], gaps: Values
    ) -> None:
        self._model, self._goal, self._inputs, self._gaps = model, goal, inputs, gaps
        self._cone = model.cone(goal)
        shared = used_twice(self._cone)
        uses = Counter(index for node in self._cone for index in node.arguments)
        linked = (node for node in inputs if node.index in shared)
        self._most_linked = sorted(linked, key=lambda node: -uses[node.index])
        self._entangled: set[int] = set()
        for node in self._cone:
            if any(index in shared or index in self._entangled for index in node.arguments):
                self._entangled.add(node.index)
        # A branch with no links into it acts on the rest as one input would, so all twins have the same shape.
        steps = [node for node in self._cone if node.children and node.index not in self._entangled]
        branches = {**inputs, **dict(zip(steps, marginals(model, alternative, steps, "prob"), strict=True))}
        self._branches = {node.index: chances for node, chances in branches.items()}
        self._within_branch = {index: node for node in steps for index in node.arguments}
        self._inputs_below = {node.index: 1 for node in inputs}
        for node in steps:
            self._inputs_below[node.index] = sum(self._inputs_below[index] for index in node.arguments)
        self._gap_of_pair = cache(lambda node, *pair: self._gap_in_parts({node: _Draws(np.c_[[*pair]], np.ones(1))}))

    def mean_gap(self, redrawn: Node) -> float | None:
        """The mean gap between the goal's two values; ``None`` if the twin model would be too large."""
        chances = self._inputs[redrawn]
        # Equal draws leave no gap, and the two orders of unequal ones leave the same.
        pairs = np.array(np.nonzero(np.triu(np.outer(chances, chances), 1)))
        node, draws = redrawn, _Draws(pairs, 2 * chances[pairs[0]] * chances[pairs[1]])
        while len(draws.chances) and (parent := self._within_branch.get(node.index)) is not None:
            node, draws = parent, self._passed_up(parent, node, draws)
        if node is self._goal or not len(draws.chances):
            return float(draws.chances @ self._gaps[draws.pairs[0], draws.pairs[1]])
        if self._inputs_below[node.index] <= math.comb(len(node.scale), 2):
            return self._gap_in_parts({node: draws})
        # The gap is linear in the draws, so the many inputs of a large branch share the work on each pair.
        gaps = [self._gap_of_pair(node, *pair) for pair in draws.pairs.T.tolist()]
        return None if None in gaps else float(draws.chances @ np.array(gaps))

    def _passed_up(self, parent: Node, child: Node, draws: _Draws) -> _Draws:
        """The unequal pairs of values that the ``child``'s lead to, within a branch."""
        assert parent.rules is not None
        size, axis = len(parent.scale), parent.arguments.index(child.index)
        table = np.moveaxis(parent.rules.chances.reshape(*parent.rules.shape, size), axis, 0)
        table = table.reshape(len(child.scale), -1, size)
        others = np.ones(1)
        for index in parent.arguments:
            if index != child.index:
                others = np.outer(others, self._branches[index]).ravel()
        drawn = np.zeros((len(table), len(table)))
        drawn[draws.pairs[0], draws.pairs[1]] = draws.chances
        before, after = table * others[:, None], np.tensordot(drawn, table, 1)
        both = before.reshape(-1, size).T @ after.reshape(-1, size)
        both = np.triu(both + both.T, 1)
        return _Draws(np.array(np.nonzero(both)), both[both != 0])

    def _gap_in_parts(self, drawn: Mapping[Node, _Draws]) -> float | None:
        """Where the twin is too large, sum over the cases of one input, whose links then cost nothing."""
        if (whole := self._gap(drawn)) is not None:
            return whole
        node, draws = list(drawn.items())[-1]
        if len(draws.chances) == 1:
            unused = [other for other in self._most_linked if other not in drawn]
            if not unused or len(drawn) > _MAX_HELD:
                return None
            node = unused[0]
            values = np.flatnonzero(self._inputs[node])
            draws = _Draws(np.tile(values, (2, 1)), self._inputs[node][values])
        gap = 0.0
        for case in range(len(draws.chances)):
            part = self._gap_in_parts({**drawn, node: _Draws(draws.pairs[:, [case]], draws.chances[[case]])})
            if part is None:
                return None
            gap += part
        return gap

    def _gap(self, drawn: Mapping[Node, _Draws]) -> float | None:
        """What these draws add to the mean gap."""
        if any(len(draws.chances) > MAX_VALUES for draws in drawn.values()):
            return None
        twin = self._twin(drawn)
        if twin is None:
            return None
        model, inputs, (before, after) = twin
        chances = chances_once(
            model, model.roots[0], partial(leaf_weights, model, inputs, METHODS["prob"]), self._order
        )
        return None if chances is None else float(chances @ self._gaps[before, after])

    @cached_property
    def _order(self) -> JoinOrder:
        plain = self._twin({})
        assert plain is not None
        return good_order(plain[0], plain[0].roots[0])

    def _twin(self, drawn: Mapping[Node, _Draws]) -> tuple[Model, dict[Node, Values], NDArray[np.intp]] | None:
        """The twin model, its inputs' chances, and the pairs that its goal's values stand for."""
        pairs = {node.index: draws.pairs for node, draws in drawn.items()}
        made = {node.index: _attribute(node, len(draws.chances), [], None) for node, draws in drawn.items()}
        weights = {str(node.index): draws.chances for node, draws in drawn.items()}

        def twin(index: int) -> Attribute:
            if index not in made:
                node = self._model.nodes[index]
                if index in self._entangled and node.rules is not None:
                    made[index] = _attribute(node, len(node.scale), [*map(twin, node.arguments)], node.rules.weights)
                else:
                    made[index] = _attribute(node, len(node.scale), [], None)
                    weights[str(index)] = self._branches[index]
            return made[index]

        for node in self._cone:
            if not pairs.keys().isdisjoint(node.arguments):
                paired = _paired_rules(node, pairs)
                if paired is None:
                    return None
                pairs[node.index], table = paired
                made[node.index] = _attribute(node, table.shape[1], [*map(twin, node.arguments)], table)
        model = Model(twin(self._goal.index))
        inputs = {node: weights[node.name] for node in model.inputs}
        return model, inputs, pairs.get(self._goal.index, np.zeros((2, 0), np.intp))


def _attribute(node: Node, size: int, children: list[Attribute], table: Values | None) -> Attribute:
    return Attribute(str(node.index), [str(value) for value in range(size)], children, table)


def _paired_rules(node: Node, pairs: Mapping[int, NDArray[np.intp]]) -> tuple[NDArray[np.intp], Values] | None:
    """The pairs of values that an aggregate can take, and its rules over its arguments' pairs."""
    assert node.rules is not None
    size = len(node.scale)
    sides = [
        pairs[index] if index in pairs else np.tile(np.arange(count), (2, 1))
        for index, count in zip(node.arguments, node.rules.shape, strict=True)
    ]
    if math.prod(side.shape[1] for side in sides) > min(MAX_RULES, _MAX_TWIN_CELLS // size**2):
        return None
    before, after = (
        np.ravel_multi_index(np.ix_(*(side[draw] for side in sides)), node.rules.shape).ravel() for draw in (0, 1)
    )
    table = node.rules.chances[before][:, :, None] * node.rules.chances[after][:, None, :]
    # An interval rule that fires for both draws gives both the same result.
    same = before == after
    table[same] = node.rules.chances[before[same]][:, :, None] * np.eye(size)
    possible = np.array(np.nonzero(table.any(axis=0)))
    return (possible, table[:, possible[0], possible[1]]) if possible.shape[1] <= MAX_VALUES else None
