"""Evaluating alternatives, by look-up where all is known and by weights where it is not."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError
from tiltpoint.base.progress import Progress
from tiltpoint.engine.circuit.passes import Values
from tiltpoint.engine.evaluate.lookup import lookup
from tiltpoint.engine.evaluate.methods import METHODS, Method, Spread
from tiltpoint.engine.evaluate.single import Possible, Single
from tiltpoint.engine.evaluate.weigh import weigh
from tiltpoint.model.alternatives import Alternative, Alternatives
from tiltpoint.model.attribute import Node
from tiltpoint.model.model import Model
from tiltpoint.model.rules import VAGUE

_BLOCK_ROWS = 4096

Outcome = str | float | tuple[str, ...] | dict[str, float] | None
"""A value's name, a continuous input's number, the possible names, names with weights, or ``None`` if unfinished."""


def outcome(names: Sequence[str], weights: Possible, weighted: bool) -> Outcome:
    """Weights in words, in the scale's order. Twelve places hide the noise of floating point."""
    if len(weights) == 1:
        ((value, weight),) = weights.items()
        if not weighted or abs(weight - 1) < 1e-12:
            return names[value]
    if not weighted:
        return tuple(map(names.__getitem__, sorted(weights)))
    named: dict[str, float] = {}
    for value in sorted(weights):
        # Rounding would make a very rare value look impossible.
        weight = weights[value] + named.get(names[value], 0.0)
        named[names[value]] = int(weight * 1e12 + 0.5) / 1e12 if weight > 1e-6 else weight
    return named


def possible(weights: Sequence[float]) -> Possible:
    """``weights`` without their zeros."""
    return {value: weight for value, weight in enumerate(weights) if weight}


@dataclass(frozen=True, eq=False)
class Evaluated:
    """One attribute's outcome for many alternatives: row ``r`` has ``outcomes[codes[r]]``."""

    node: Node
    outcomes: Sequence[Outcome]
    codes: NDArray[np.integer]


class Evaluator:
    """Evaluates the ``wanted`` attributes, which are not links. Unfinished ones come out as ``None``."""

    def __init__(self, model: Model, wanted: Sequence[Node], method: Method, like_dexi: bool) -> None:
        if method not in METHODS:
            raise InputError(f'"{method}" is not an evaluation method. Choose one of: {", ".join(METHODS)}.')
        self.model, self.wanted, self.method = model, wanted, method
        self._logic, self._like_dexi = METHODS[method], like_dexi
        self._finished = [node for node in wanted if node.index not in model.faults]
        self.needed = model.inputs_of(*(node for node in self._finished if node.children))
        """The inputs that each alternative must give."""
        self._cone = model.cone(*self._finished)
        self._lookup = lookup(model, *self._finished)
        # A look-up would take a rule's lone result as certain, even where its membership is below 1.
        self._faint = self._lookup.aggregates if self._logic.faint(self._cone) and not like_dexi else []
        self._single = Single(self._cone, self._logic)
        self._names = [(node.name, node.index, node.scale.values if node.declared_scale else ()) for node in wanted]

    def one(self, alternative: Alternative) -> dict[str, Outcome]:
        """Each wanted attribute's outcome, by name."""
        values, weights = self.weigh_one(alternative)
        weighted = self._logic.weighted
        found: dict[str, Outcome] = {}
        for name, index, names in self._names:
            if (value := values[index]) != VAGUE:
                found[name] = names[value]
            else:
                found[name] = outcome(names, weights[index], weighted) if index in weights else None
        for position, number in alternative.numbers.items():
            if (name := self.model.inputs[position].name) in found and self.model.inputs[position].scale.thresholds:
                found[name] = number
        return found

    def many(self, alternatives: Alternatives, progress: Progress | None = None) -> list[Evaluated]:
        """Each wanted attribute's outcomes, as ``one`` would give them row by row."""
        values, weights = self.weigh_many(alternatives, progress)
        columns = []
        for node in self.wanted:
            if node not in values:
                columns.append(Evaluated(node, [None], np.zeros(len(alternatives), np.uint8)))
                continue
            column = Evaluated(node, node.scale.values, values[node])
            if node in weights:
                distinct, codes = _distinct(weights[node])
                outcomes = [outcome(node.scale.values, possible(each), self._logic.weighted) for each in distinct]
                column = _amended(column, np.flatnonzero(values[node] == VAGUE), outcomes, codes)
            numbers = alternatives.numbers.get(self.model.position.get(node.index, -1))
            if numbers is not None and node.scale.thresholds is not None:
                given = np.flatnonzero(~np.isnan(numbers))
                column = _amended(column, given, numbers[given].tolist(), np.arange(len(given)))
            columns.append(column)
        return columns

    def weigh_one(self, alternative: Alternative) -> tuple[list[int], dict[int, Possible]]:
        """By node index: the values, and the weights of the wanted attributes whose value is ``VAGUE``."""
        values = self._lookup.one(alternative.values)
        found: dict[int, Possible] = {}
        if VAGUE not in alternative.values and self._lookup.crisp and not self._faint:
            return values, found
        given, vague, scaled = {}, alternative.vague, self._single.scaled
        for index, position in self._lookup.inputs:
            if values[index] == VAGUE:
                given[index] = weights = vague.get(position) or (1.0,) * len(self.model.nodes[index].scale)
                found[index] = scaled(weights)
        if self._faint or self._like_dexi:
            left = self._faint or [node for node in self._lookup.aggregates if values[node.index] == VAGUE]
        else:
            left = self._single.fill(values, found)
        if left:
            known = np.frombuffer(bytearray(values), np.uint8).reshape(-1, 1, 1)
            known[[node.index for node in left]] = VAGUE
            inputs = {index: self._logic.scaled(np.array(weights)[:, None]) for index, weights in given.items()}
            for index, spread in weigh(self.model, left, known, inputs, self._logic, self._like_dexi).items():
                values[index], found[index] = VAGUE, possible(spread.ravel().tolist())
        return values, found

    def weigh_many(
        self, alternatives: Alternatives, progress: Progress | None = None
    ) -> tuple[dict[Node, NDArray[np.uint8]], dict[Node, Spread]]:
        """Each attribute's values, and each wanted one's weights in the rows where it is ``VAGUE``, if any."""
        values = dict(zip(self._cone, self._lookup.many(alternatives.values, self._cone), strict=True))
        for node in self._faint:
            values[node][:] = VAGUE
        doubtful = [node for node, column in values.items() if column.max(initial=0) == VAGUE]
        if not doubtful:
            return values, {}
        parts: dict[Node, list[Spread]] = {node: [] for node in set(doubtful).intersection(self._finished)}
        steps = [node for node in doubtful if node.children and (node in parts or self._like_dexi)]
        rows = np.flatnonzero(np.any([values[node] == VAGUE for node in doubtful], axis=0))
        given = {node.index: given_weights(self.model, alternatives, node) for node in doubtful if node.is_input}
        for begin in range(0, len(rows), _BLOCK_ROWS):
            block = rows[begin : begin + _BLOCK_ROWS]
            known = np.zeros((len(self.model.nodes), 1, len(block)), np.uint8)
            for node, column in values.items():
                known[node.index, 0] = column[block]
            inputs = {index: self._logic.scaled(table.take(at[block], 1)) for index, (table, at) in given.items()}
            spreads = inputs | weigh(self.model, steps, known, inputs, self._logic, self._like_dexi)
            for node, found in parts.items():
                found.append(spreads[node.index][:, known[node.index, 0] == VAGUE])
            if progress is not None:
                progress(begin + len(block), len(rows))
        return values, {node: np.hstack(found) for node, found in parts.items()}


def given_weights(model: Model, alternatives: Alternatives, node: Node) -> tuple[Spread, NDArray[np.integer]]:
    """The weights that an input is given, as written, and each row's place among them. Not given is unknown."""
    position, size = model.position[node.index], len(node.scale)
    values = alternatives.values[position]
    listed, places = alternatives.vague.get(position, ([()], np.zeros(1, np.intp)))
    weights = np.concatenate([np.eye(size), [each or (1.0,) * size for each in listed or [()]]])
    return weights.T, np.where(values == VAGUE, places + np.int32(size), values)


def marginals(model: Model, alternative: Alternative, nodes: Sequence[Node], method: Method) -> list[Values]:
    """A weight for each value of each of ``nodes``, which are finished."""
    values, weights = evaluator(model, nodes, method).weigh_one(alternative)
    found = [weights.get(node.index) or {values[node.index]: 1.0} for node in nodes]
    return [np.array([own.get(v, 0.0) for v in range(len(node.scale))]) for node, own in zip(nodes, found, strict=True)]


def _distinct(spread: Spread) -> tuple[list[list[float]], NDArray[np.intp]]:
    rows = np.ascontiguousarray(spread.T)
    _, first, codes = np.unique(rows.view(f"V{rows[0].nbytes}").ravel(), return_index=True, return_inverse=True)
    return rows[first].tolist(), codes


def _amended(
    column: Evaluated, rows: NDArray[np.intp], outcomes: Sequence[Outcome], codes: NDArray[np.intp]
) -> Evaluated:
    amended = column.codes.astype(np.intp)
    amended[rows] = len(column.outcomes) + codes
    return Evaluated(column.node, [*column.outcomes, *outcomes], amended)


def evaluator(model: Model, wanted: Sequence[Node], method: Method = "set", like_dexi: bool = False) -> Evaluator:
    """The model's evaluator for just these attributes."""
    key = ("evaluator", tuple(wanted), method, like_dexi)
    return model.memo(key, lambda: Evaluator(model, wanted, method, like_dexi))


def evaluator_of_all(model: Model, goal: str | None, method: Method, like_dexi: bool) -> Evaluator:
    """The evaluator of every attribute in file order, or of ``goal`` and all that it depends on."""

    def build() -> Evaluator:
        nodes = model.order if goal is None else model.cone(model.goal(goal))
        return Evaluator(model, sorted(nodes, key=lambda node: node.index), method, like_dexi)

    return model.memo(("evaluator of all", goal, method, like_dexi), build)
