"""Evaluating alternatives, by look-up where all is known and by weights where it is not."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError
from tiltpoint.base.progress import Progress
from tiltpoint.engine.lookup import lookup
from tiltpoint.engine.propagate import Method, Spread, propagate, used_twice
from tiltpoint.model.alternatives import Alternative, Alternatives
from tiltpoint.model.attribute import Node
from tiltpoint.model.model import Model
from tiltpoint.model.rules import VAGUE
from tiltpoint.model.scale import Scale

METHODS: tuple[Method, ...] = get_args(Method)
_BLOCK_CELLS = 1_000_000

Outcome = str | float | tuple[str, ...] | dict[str, float] | None
"""A value's name, a continuous input's number, the possible names, names with weights, or ``None`` if unfinished."""


def outcome(scale: Scale, weights: Sequence[float], *, weighted: bool) -> Outcome:
    """Weights in words. Twelve digits hide the noise of floating point and keep every possible value."""
    if not weighted:
        names = tuple(name for name, weight in zip(scale.values, weights, strict=True) if weight)
        return names[0] if len(names) == 1 else names
    named: dict[str, float] = {}
    for name, weight in zip(scale.values, weights, strict=True):
        if weight:
            named[name] = named.get(name, 0) + (weight if weight == 1 else float(f"{weight:.12g}"))
    return next(iter(named)) if list(named.values()) == [1] else named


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
        self._certain = {node.index: np.eye(len(node.scale))[:, :, None] for node in self._cone}
        self._shared = [] if like_dexi else used_twice(self._cone)

    def one(self, alternative: Alternative) -> dict[str, Outcome]:
        """Each wanted attribute's outcome, by name."""
        values = self._lookup.one(alternative.values)
        doubtful = [node for node in self._cone if values[node.index] == VAGUE]
        spreads = self._weigh_one(alternative, values, doubtful) if doubtful else {}
        found: dict[str, Outcome] = {}
        for node in self.wanted:
            if (value := values[node.index]) != VAGUE:
                found[node.name] = node.scale.values[value]
            elif node.index in spreads:
                found[node.name] = self._outcome(node, spreads[node.index][:, 0].tolist())
            else:
                found[node.name] = None
        for position, number in alternative.numbers.items():
            if (name := self.model.inputs[position].name) in found and self.model.inputs[position].scale.thresholds:
                found[name] = number
        return found

    def many(self, alternatives: Alternatives, progress: Progress | None = None) -> list[Evaluated]:
        """Each wanted attribute's outcomes, as ``one`` would give them row by row."""
        values = dict(zip(self._cone, self._lookup.many(alternatives.values, self._cone), strict=True))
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
        return outcome(node.scale, weights, weighted=self.method != "set")

    def _weigh_one(self, alternative: Alternative, values: Sequence[int], doubtful: list[Node]) -> dict[int, Spread]:
        given = {}
        for node in doubtful:
            if node.is_input:
                weights = alternative.vague.get(self.model.position[node.index]) or (1.0,) * len(node.scale)
                given[node.index] = np.array(weights, np.float64)[:, None]
        known = {
            index: self._certain[index][values[index]]
            for node in doubtful
            for index in node.arguments
            if values[index] != VAGUE
        }
        return self._weigh(doubtful, given, known, lambda _: alternative, lambda _: None)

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

        def weigh(begin: int) -> dict[int, Spread]:
            block = rows[begin : begin + size]

            def certain(node: Node) -> Spread:
                return np.equal.outer(np.arange(len(node.scale)), values[node][block]).astype(np.float64)

            def report(done: int) -> None:
                if progress is not None:
                    progress(begin + done, len(rows))

            given = {
                node.index: np.where(values[node][block] == VAGUE, table[:, places[block]], certain(node))
                for node, (table, places) in listed.items()
            }
            known = {node.index: certain(node) for node in read}
            spreads = self._weigh(doubtful, given, known, lambda row: alternatives[block[row]], report)
            report(len(block))
            return spreads

        return map(weigh, range(0, len(rows), size))

    def _listed_weights(self, alternatives: Alternatives, node: Node) -> tuple[Spread, NDArray[np.integer]]:
        """An input's distinct weights, and each row's place among them. One that was not given is unknown."""
        absent = ([()], np.zeros(len(alternatives), np.intp))
        listed, places = alternatives.vague.get(self.model.position[node.index], absent)
        unknown = (1.0,) * len(node.scale)
        return np.array([weights or unknown for weights in listed], np.float64).T, places

    def _weigh(
        self,
        doubtful: list[Node],
        given: Mapping[int, Spread],
        known: Mapping[int, Spread],
        alternative: Callable[[int], Alternative],
        report: Callable[[int], None],
    ) -> dict[int, Spread]:
        """Propagate, then work out anew the rows in which an attribute that is used twice is uncertain."""
        steps = [node for node in doubtful if node.children]
        spreads = propagate(steps, given, known, self.method, self._like_dexi)
        if self._like_dexi and self.method == "prob":
            self._unshare_discretised(steps, spreads)
        shared = [index for index in self._shared if index in spreads and index not in known]
        if not shared:
            return spreads
        from tiltpoint.engine.exact import marginals

        uncertain = np.array([np.count_nonzero(spreads[index], axis=0) > 1 for index in shared])
        for row in np.flatnonzero(uncertain.any(axis=0)).tolist():
            causes = 0
            for index, flag in zip(shared, uncertain[:, row].tolist(), strict=True):
                causes |= flag << index
            # Independence gives too many possible values, never too few: one that is certain stays so.
            nodes = [
                node
                for node in self._finished
                if self._meeting[node.index] & causes
                and (self.method == "fuzzy" or np.count_nonzero(spreads[node.index][:, row]) > 1)
            ]
            if nodes:
                for node, weights in zip(
                    nodes, marginals(self.model, alternative(row), nodes, self.method), strict=True
                ):
                    spreads[node.index][:, row] = weights
            report(row + 1)
        return spreads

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
        shared = set(self._shared)
        below: dict[int, int] = {}
        meeting: dict[int, int] = {}
        for node in self._cone:
            reached = twice = 0
            for index in node.arguments:
                twice |= meeting[index] | reached & below[index]
                reached |= below[index]
            below[node.index] = reached | (node.index in shared) << node.index
            meeting[node.index] = twice
        return meeting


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
