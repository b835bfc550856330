"""Evaluating alternatives, by look-up where all is known and by weights where it is not."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError
from tiltpoint.base.progress import Progress
from tiltpoint.engine.evaluate.lookup import lookup
from tiltpoint.engine.evaluate.propagate import Method, Spread, propagate, used_twice
from tiltpoint.engine.evaluate.sparse import Possible, Sparse, possible
from tiltpoint.model.alternatives import Alternative, Alternatives
from tiltpoint.model.attribute import Node
from tiltpoint.model.model import Model
from tiltpoint.model.rules import VAGUE

METHODS: tuple[Method, ...] = get_args(Method)
_BLOCK_CELLS = 1_000_000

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
        self.model, self.wanted, self.method, self._like_dexi = model, wanted, method, like_dexi
        self._finished = [node for node in wanted if node.index not in model.faults]
        self.needed = model.inputs_of(*(node for node in self._finished if node.children))
        """The inputs that each alternative must give."""
        self._cone = model.cone(*self._finished)
        self._lookup = lookup(model, *self._finished)
        self._shared = set() if like_dexi else used_twice(self._cone)
        # A look-up would take a rule's lone result as certain, even where its membership is below 1.
        faint = any(node.rules and (node.rules.weights.max(axis=1) < 1).any() for node in self._cone)
        graded = faint and method.startswith("fuzzy") and not like_dexi
        self._graded = [node for node in self._cone if node.children and graded]
        self._sparse = Sparse(self._cone, method)
        self._names = [(node.name, node.index, node.scale.values if node.declared_scale else ()) for node in wanted]

    def one(self, alternative: Alternative) -> dict[str, Outcome]:
        """Each wanted attribute's outcome, by name."""
        values = self._lookup.one(alternative.values)
        weights: dict[int, Possible] = {}
        if VAGUE in alternative.values or not self._lookup.crisp or self._graded:
            if self._like_dexi:
                columns = self.many(Alternatives.of(self.model, [alternative]))
                return {column.node.name: column.outcomes[column.codes[0]] for column in columns}
            weights = self._weigh_one(alternative, values)
        weighted = self.method != "set"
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
        values = dict(zip(self._cone, self._lookup.many(alternatives.values, self._cone), strict=True))
        for node in self._graded:
            values[node][:] = VAGUE
        doubtful = [node for node, column in values.items() if column.max(initial=0) == VAGUE]
        rows = np.flatnonzero(np.any([values[node] == VAGUE for node in doubtful], axis=0)) if doubtful else None
        parts: dict[Node, list[Spread]] = {node: [] for node in set(doubtful).intersection(self._finished)}
        if rows is not None:
            for spreads in self._weigh_rows(alternatives, values, doubtful, rows, progress):
                for node, found in parts.items():
                    found.append(spreads[node.index])
        columns = []
        for node in self.wanted:
            if node not in values:
                columns.append(Evaluated(node, [None], np.zeros(len(alternatives), np.uint8)))
                continue
            column = Evaluated(node, node.scale.values, values[node])
            if rows is not None and node in parts:
                distinct, codes = _distinct(np.concatenate(parts[node], axis=1))
                column = _amended(column, rows, [self._outcome(node, weights) for weights in distinct], codes)
            numbers = alternatives.numbers.get(self.model.position.get(node.index, -1))
            if numbers is not None and node.scale.thresholds is not None:
                given = np.flatnonzero(~np.isnan(numbers))
                column = _amended(column, given, numbers[given].tolist(), np.arange(len(given)))
            columns.append(column)
        return columns

    def _outcome(self, node: Node, weights: Sequence[float]) -> Outcome:
        # What is like DEXi has been normalised where DEXi would, and nowhere else.
        scaled = possible(weights, "fuzzy" if self._like_dexi else self.method)
        return outcome(node.scale.values, scaled, self.method != "set")

    def _weigh_one(self, alternative: Alternative, values: list[int]) -> dict[int, Possible]:
        """The weights of what is uncertain. Aggregates that prove to be certain get their place in ``values``."""
        found = {}
        for index, position in self._lookup.inputs:
            if values[index] == VAGUE:
                given = alternative.vague.get(position) or (1.0,) * len(self.model.nodes[index].scale)
                found[index] = possible(given, self.method)
        for node in self._graded:
            values[node.index] = VAGUE
        self._sparse.fill(values, found)
        if self._shared:
            uncertain = {index for index, weights in found.items() if len(weights) > 1}
            for node, exact in self._across_links(alternative, uncertain):
                found[node.index], values[node.index] = possible(exact.tolist(), self.method), VAGUE
        if self.method == "fuzzynorm":
            for index, weights in found.items():
                if (peak := max(weights.values())) != 1:
                    found[index] = {value: weight / peak for value, weight in weights.items()}
        return found

    def _weigh_rows(
        self,
        alternatives: Alternatives,
        values: Mapping[Node, NDArray[np.uint8]],
        doubtful: list[Node],
        rows: NDArray[np.intp],
        progress: Progress | None,
    ) -> Iterator[dict[int, Spread]]:
        """The weights of the ``doubtful`` attributes in ``rows``, a block of rows at a time."""
        listed = {node: self._listed_weights(alternatives, node) for node in doubtful if node.is_input}
        read = {self.model.nodes[index] for node in doubtful for index in node.arguments}.difference(doubtful)
        widest = max(node.rules.weights.size if node.rules else 1 for node in doubtful)
        size = max(1, _BLOCK_CELLS // max(widest, len(self._cone)))

        steps = [node for node in doubtful if node.children]
        for begin in range(0, len(rows), size):
            block = rows[begin : begin + size]
            given = {}
            for node, (table, places) in listed.items():
                column = values[node][block]
                given[node.index] = np.where(column == VAGUE, table[:, places[block]], _certain(node, column))
            known = {node.index: _certain(node, values[node][block]) for node in read}
            spreads = propagate(steps, given, known, self.method, self._like_dexi)
            if self._like_dexi and self.method == "prob":
                self._unshare_discretised(steps, spreads)
            linked = self._rows_with_uncertain_links(spreads)
            for row in self._list_cases(alternatives.values[:, block], spreads, linked).tolist():
                uncertain = {index for index, spread in spreads.items() if np.count_nonzero(spread[:, row]) > 1}
                for node, exact in self._across_links(alternatives[block[row]], uncertain):
                    spreads[node.index][:, row] = exact
                if progress is not None:
                    progress(begin + row, len(rows))
            if progress is not None:
                progress(begin + len(block), len(rows))
            yield spreads

    def _listed_weights(self, alternatives: Alternatives, node: Node) -> tuple[Spread, NDArray[np.integer]]:
        """An input's distinct weights, and each row's place among them. One that was not given is unknown."""
        absent = ([()], np.zeros(len(alternatives), np.intp))
        listed, places = alternatives.vague.get(self.model.position[node.index], absent)
        unknown = (1.0,) * len(node.scale)
        return np.array([weights or unknown for weights in listed], np.float64).T, places

    def _rows_with_uncertain_links(self, spreads: Mapping[int, Spread]) -> NDArray[np.intp]:
        """The rows in which an attribute that is used twice is uncertain."""
        uncertain = [np.count_nonzero(spreads[index], axis=0) > 1 for index in self._shared.intersection(spreads)]
        return np.flatnonzero(np.any(uncertain, axis=0))

    def _list_cases(
        self, values: NDArray[np.uint8], spreads: Mapping[int, Spread], rows: NDArray[np.intp]
    ) -> NDArray[np.intp]:
        """Make ``spreads`` exact in those of ``rows`` that have few cases. Returns the other rows."""
        if not len(rows) or not self._lookup.plain:
            return rows
        from tiltpoint.engine.circuit.passes import MAX_MIN, SUM_PRODUCT
        from tiltpoint.engine.evaluate.listing import weigh_cases

        inputs = {position: spreads[index] for index, position in self._lookup.inputs if index in spreads}
        fit = rows
        if self.method == "fuzzy":
            # A membership that peaks below 1 would cap attributes that do not depend on it.
            fit = rows[np.all([spread[:, rows].max(axis=0) == 1 for spread in inputs.values()], axis=0)]
        nodes = [node for node in self._finished if self._meeting[node.index] and node.index in spreads]
        uncertain = {position: spread[:, fit] for position, spread in inputs.items()}
        arithmetic = SUM_PRODUCT if self.method == "prob" else MAX_MIN
        for listed, found in weigh_cases(self._lookup, values[:, fit], uncertain, nodes, arithmetic):
            for node, exact in zip(nodes, found, strict=True):
                spreads[node.index][:, fit[listed]] = exact
            rows = np.setdiff1d(rows, fit[listed])
        return rows

    def _across_links(self, alternative: Alternative, uncertain: set[int]) -> Iterable[tuple[Node, Spread]]:
        """Exact weights for the attributes whose arguments are not independent.

        Independence gives too many possible values, never too few, so what it finds certain is so. A lone fuzzy
        value is the exception: its membership can still be too high.
        """
        causes = sum(1 << index for index in uncertain & self._shared)
        nodes = [
            node
            for node in (self._finished if causes else ())
            if self._meeting[node.index] & causes and (node.index in uncertain or self.method == "fuzzy")
        ]
        if not nodes:
            return ()
        from tiltpoint.engine.evaluate.exact import marginals

        return zip(nodes, marginals(self.model, alternative, nodes, self.method), strict=True)

    def _unshare_discretised(self, steps: Sequence[Node], spreads: Mapping[int, Spread]) -> None:
        """Where a number falls in an interval that has several values, DEXiLibrary reports them as a set."""
        for node in steps:
            if node.rules is not None and self.model.nodes[node.arguments[0]].scale.thresholds is not None:
                interval = spreads[node.arguments[0]]
                known = np.count_nonzero(interval, axis=0) == 1
                spreads[node.index][:, known] = node.rules.weights.T @ interval[:, known]

    @cached_property
    def _meeting(self) -> dict[int, int]:
        """For each attribute, the shared ones that reach it along two paths, as bits by node index."""
        below: dict[int, int] = {}
        meeting: dict[int, int] = {}
        for node in self._cone:
            reached = twice = 0
            for index in node.arguments:
                twice |= meeting[index] | reached & below[index]
                reached |= below[index]
            below[node.index] = reached | (node.index in self._shared) << node.index
            meeting[node.index] = twice
        return meeting


def _certain(node: Node, values: NDArray[np.uint8]) -> Spread:
    return np.equal.outer(np.arange(len(node.scale)), values).astype(np.float64)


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
