"""The lightest plans of many alternatives at once, where every input is known and every rule gives one value."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltpoint.engine.circuit.accept import accepted
from tiltpoint.engine.circuit.cheapest import MAX_COUNT, block_size, lightest_many
from tiltpoint.engine.circuit.compile import counted
from tiltpoint.engine.circuit.joins import Indices
from tiltpoint.engine.circuit.passes import Circuit
from tiltpoint.model.alternatives import Alternatives
from tiltpoint.problem.moves import Mask
from tiltpoint.problem.price_list import STAY, ActionSet, counting_only
from tiltpoint.problem.question import Question
from tiltpoint.problem.weighing import Numbers

_Reweigh = Callable[[Numbers], Numbers] | None


class _Found(NamedTuple):
    weights: Numbers
    rows: Indices
    leaves: Indices


class Batch:
    """Gives each of ``rows`` the plan that branching would, except for those that it marks as ``open``.

    ``today`` holds the kept attributes' values. ``progress`` is told how many rows have had their first pass.
    """

    def __init__(
        self,
        question: Question,
        circuit: Circuit,
        alternatives: Alternatives,
        today: NDArray[np.uint8],
        rows: Indices,
        progress: Callable[[int], None],
        *,
        ties: bool,
    ) -> None:
        self._question, self._circuit, self._alternatives, self._today = question, circuit, alternatives, today
        self._progress, self._done = progress, 0
        self.price_list = question.price_list.with_costs(alternatives.step_costs)
        self.weights = np.full(len(alternatives), math.inf)
        self.action_sets = np.zeros(len(alternatives), np.intp)
        """Each plan's actions, as a place in the price_list's list."""
        self.open: Mask = np.zeros(len(alternatives), bool)
        self.ends = alternatives.values.copy()
        """Inputs by rows, after the plans."""
        self.direct = np.zeros(self.ends.shape, bool)
        """Inputs by rows: whether the plan moves the input on its own account."""
        self.ties = np.zeros(len(alternatives), np.intp)
        """If asked for, how many plans weigh as little; 0 where that is not counted."""
        self._counts_ties = ties and not question.moves.actions and not question.moves.forbidden
        tried = []
        for number, action_set in enumerate(self.price_list.action_sets.listed):
            rows = rows[(self.weights[rows] > action_set.weight) & ~self.open[rows]]
            if not len(rows):
                break
            found = self._within_cap(action_set, rows)
            lighter = found.weights + action_set.weight < self.weights[rows]
            self.weights[rows[lighter]], self.action_sets[rows[lighter]] = (
                found.weights[lighter] + action_set.weight,
                number,
            )
            if lighter.any():
                tried.append((number, action_set, found))
        self.open[rows[self.weights[rows] > self.price_list.action_sets.beyond]] = True
        for number, action_set, found in tried:
            chosen = np.flatnonzero(self.action_sets == number)
            for position, shift in action_set.shifts.items():
                self.ends[position, chosen] = np.array(shift)[self.ends[position, chosen]]
            won = self.action_sets[found.rows] == number
            leaves = found.leaves[won]
            cells = circuit.leaves.positions[leaves] * len(alternatives) + found.rows[won]
            self.ends.ravel()[cells], self.direct.ravel()[cells] = circuit.leaves.values[leaves], True
        planned = np.flatnonzero(self.weights < math.inf)
        if question.moves.forbidden:
            self.open[planned[question.moves.forbids(self.ends[:, planned])]] = True

        if self._counts_ties and len(planned):
            self._confirm_ties(planned)

    def _confirm_ties(self, rows: Indices) -> None:
        """Take back the counts that branching would not give. Where that is not plain, leave the row to it."""
        weighing, self._counts_ties = self.price_list.weighing, False
        self.open[rows[self.ties[rows] >= MAX_COUNT]] = True
        if not weighing.exact:
            # A row's own costs may be exact on their own.
            self.open[rows] |= bool(self._alternatives.step_costs)
            self.ties[rows] = 0
        elif weighing.overshoot_span > 1:
            overshooting = self._within_cap(self.price_list.action_sets.listed[0], rows, weighing.favouring_overshoot)
            self.ties[rows[overshooting.weights != self.weights[rows]]] = 0

    def _within_cap(self, action_set: ActionSet, rows: Indices, reweigh: _Reweigh = None) -> _Found:
        """Changes are counted only for the rows whose lightest plan has too many, and some other plan has not."""
        found = self._pass(self._circuit, action_set, rows, reweigh)
        most = self._question.moves.max_changes
        if most is None:
            return found
        over = np.bincount(found.rows, minlength=len(self.weights)) + len(action_set.actions) > most
        again = np.flatnonzero(over[rows])
        found.weights[again] = math.inf
        fine = ~over[found.rows]
        found = _Found(found.weights, found.rows[fine], found.leaves[fine])
        if len(again):
            again = again[
                self._pass(self._circuit, action_set, rows[again], counting_only).weights + len(action_set.actions)
                <= most
            ]
        if not len(again):
            return found
        circuit = counted(self._circuit, most)
        if circuit is None:
            self.open[rows[again]] = True
            return found
        recounted = self._pass(circuit, action_set, rows[again], reweigh)
        found.weights[again] = recounted.weights
        return _Found(found.weights, np.append(found.rows, recounted.rows), np.append(found.leaves, recounted.leaves))

    def _pass(self, circuit: Circuit, action_set: ActionSet, rows: Indices, reweigh: _Reweigh) -> _Found:
        """``reweigh`` changes the weights of the options."""
        counting = circuit is not self._circuit
        tables = [self._leaf_table(position, action_set, counting, reweigh) for position in self._question.positions]
        ceiling = 1 + int(sum(table.max(initial=0, where=table < math.inf) for table, _ in tables))
        width = np.min_scalar_type(2 * ceiling)
        narrow = [(np.minimum(table, ceiling).astype(width), codes) for table, codes in tables]
        parts, ties = [], self._counts_ties and reweigh is None
        size = math.ceil(len(rows) / math.ceil(len(rows) / block_size(circuit, np.dtype(float) if ties else width)))
        for begin in range(0, len(rows), size):
            block = rows[begin : begin + size]
            leaves = np.concatenate([table.take(codes.take(block), 2) for table, codes in narrow], axis=1)
            roots = accepted(self._question, circuit, self._today.take(block, 1), len(action_set.actions))
            terms = lightest_many(circuit, leaves.reshape(-1, len(block)), roots.T, ceiling, counting=ties)
            weights = np.where(terms.weights < ceiling, terms.weights, math.inf)
            parts.append((weights, block[terms.alternatives], terms.leaves))
            if terms.counts is not None:
                self.ties[block] = np.minimum(terms.counts, MAX_COUNT)
            self._done += 0 if counting or reweigh or action_set.actions else len(block)
            self._progress(self._done)
        return _Found(*(np.concatenate(part) for part in zip(*parts, strict=True)))

    def _leaf_table(
        self, position: int, action_set: ActionSet, counting: bool, reweigh: _Reweigh
    ) -> tuple[Numbers, NDArray[np.integer]]:
        """One input's leaves (moved and unmoved apart if ``counting``) by kinds of start, and each row's kind."""
        shift = action_set.shifts.get(position)
        options, codes = self.price_list.by_kind(position, shift, self._alternatives)
        if reweigh is not None:
            options = reweigh(options)
        size = len(self._question.moves.scales[position])
        known = np.eye(size, dtype=bool)
        here = np.tile(known if shift is None else known[list(shift)], (len(options) // size, 1))
        moved, unmoved = options[:, :size].T, np.where(here.T, options[:, STAY], math.inf)
        return np.array([moved, unmoved] if counting else [np.minimum(moved, unmoved)]), codes
