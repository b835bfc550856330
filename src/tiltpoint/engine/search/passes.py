"""The lightest direct moves of many branches, each with its own actions, case and limits on options."""

import math
from collections.abc import Callable, Iterable, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltpoint.engine.circuit.accept import accepted
from tiltpoint.engine.circuit.cheapest import lightest_terms
from tiltpoint.engine.circuit.compile import counted
from tiltpoint.engine.circuit.joins import Indices
from tiltpoint.engine.circuit.passes import Circuit
from tiltpoint.engine.search.batches import Cases, Plans, distinct
from tiltpoint.engine.search.checks import Checks
from tiltpoint.problem.menu import columns
from tiltpoint.problem.moves import Mask
from tiltpoint.problem.price_list import DOWN, EXACTLY, STAY, UP, WAYS, Whole
from tiltpoint.problem.weighing import Numbers

_MANY = 200

Limits = Mapping[int, Mask] | None
"""For some inputs, the options that are left."""


class Solved(NamedTuple):
    weights: Numbers
    """Of the direct moves. Infinite where there is no plan, and NaN where no circuit that counts changes fits."""
    options: NDArray[np.int16]
    counts: Numbers
    """If asked for, how many plans weigh as little."""


class _Cells(NamedTuple):
    """The states that inputs are in: their options' weights, and where each input is if it stays."""

    weights: Numbers
    here: Indices
    positions: Whole


class Passes:
    def __init__(self, checks: Checks, circuit: Circuit) -> None:
        self._checks, self._circuit, menu = checks, circuit, checks.menu
        self._question, self._menu, self._clock = checks.question, menu, checks.clock
        self._plain = _Cells(menu.table, menu.starts.chances.argmax(axis=1), menu.starts.positions)

    def solve(
        self,
        plans: Plans,
        cases: Cases,
        limits: Iterable[Limits] = (),
        *,
        reweigh: Callable[[Numbers], Numbers] | None = None,
        counting: bool = False,
    ) -> Solved:
        """Changes are counted only where the lightest plan has too many, and some other plan has not."""
        cells, states = self._cells(plans, cases, limits)
        if reweigh is not None:
            cells = cells._replace(weights=reweigh(cells.weights))
        most = self._question.moves.max_changes
        if self._checks.crisp and cells.weights[:, :STAY].min() == math.inf:
            solved = self._without_moves(cells, states, cases)
        else:
            solved = self._pass(self._circuit, cells, states, cases, 0, counting)
        if most is None:
            return solved
        spent = plans.actions.sum(axis=1)
        over = np.flatnonzero((solved.options != STAY).sum(axis=1) + spent > most)
        if len(over):
            solved.weights[over] = math.inf
            ones = cells._replace(weights=changes_only(cells.weights))
            over = over[self._pass(self._circuit, ones, states[:, over], cases[over], 0).weights + spent[over] <= most]
        if len(over) and (circuit := counted(self._circuit, most)) is not None:
            again = self._pass(circuit, cells, states[:, over], cases[over], spent[over, None], counting)
            solved.weights[over], solved.options[over], solved.counts[over] = again
        else:
            solved.weights[over] = math.nan
        return solved

    def _without_moves(self, cells: _Cells, states: Whole, cases: Cases) -> Solved:
        """Where only actions move inputs, the rules tell at once whether they are enough."""
        after = self._checks.kept(cells.here.astype(np.uint8).take(states))
        weights = np.where(
            self._checks.met(cases.today.T, after), cells.weights[:, STAY].take(states).max(axis=0), math.inf
        )
        return Solved(weights, np.full(states.shape[::-1], STAY, np.int16), np.ones(len(cases)))

    def _cells(self, plans: Plans, cases: Cases, limits: Iterable[Limits]) -> tuple[_Cells, Whole]:
        """The cells, and inputs by branches of places among them. Those that are not plain are worked out once."""
        menu, cells = self._menu, self._plain
        states, acting = columns(menu.kinds, plans.rows), plans.actions.any()
        if acting or menu.unknowns:
            shifts = menu.shifts(plans.actions) if acting else None
            special = menu.counts.take(states) > 1
            if shifts is not None:
                special |= (shifts.values >= 0) | (shifts.steps != 0)
            position, branch = special.nonzero()
            kinds, here = states[position, branch], cases.inputs[branch, position].astype(np.intp)
            if shifts is None:
                codes, examples = distinct(kinds, here)
                weights, here = menu.table[kinds[examples]], here[examples]
            else:
                values, own = menu.price_list.values, shifts.at(position, branch)
                codes, examples = distinct(kinds, here, own.values + 1, own.steps + len(values))
                moved = own.at(examples, None).applied(values, menu.price_list.last[position[examples], None])
                weights = menu.weights(menu.starts.take(kinds[examples]), moved)
                here = moved[np.arange(len(examples)), here[examples]]
            states[position, branch] = len(cells.here) + codes
            cells = _more(cells, _Cells(weights, here, position[examples]))
        if limited := [(p, branch, mask) for branch, own in enumerate(limits) if own for p, mask in own.items()]:
            position, branch, masks = map(np.array, zip(*limited, strict=True))
            old = states[position, branch]
            states[position, branch] = len(cells.here) + np.arange(len(old))
            cells = _more(cells, _Cells(np.where(masks, cells.weights[old], math.inf), cells.here[old], position))
        return cells, states

    def _pass(
        self,
        circuit: Circuit,
        cells: _Cells,
        states: Whole,
        cases: Cases,
        spent: int | Indices,
        counting: bool = False,
    ) -> Solved:
        price_list, (positions, values, rules) = self._menu.price_list, self._circuit.leaves
        moved, options = self._moves(cells)
        unmoved = np.where(price_list.values[:, None] == cells.here, cells.weights[:, STAY], math.inf)
        tables = np.array([np.minimum(moved, unmoved)] if circuit is self._circuit else [moved, unmoved])
        heaviest = np.zeros(len(states))
        np.maximum.at(heaviest, cells.positions, np.where(moved < math.inf, moved, 0).max(axis=0))
        ceiling = 1 + int(heaviest.sum())
        tables = np.minimum(tables, ceiling).astype(np.min_scalar_type(2 * ceiling))
        leaves = _leaves(tables, states, positions, values)
        if rules:
            barred = [[case.result(index, row) != result for case in cases.rules] for index, row, result in rules]
            leaves = np.concatenate([leaves, np.multiply(barred, ceiling).astype(leaves.dtype)])
        roots = accepted(self._question, circuit, cases.today.T, spent)
        terms = lightest_terms(circuit, leaves, roots.T, ceiling, self._clock, counting=counting)
        found = np.full((len(cases), len(states)), STAY, np.int16)
        who, where = terms.alternatives, positions[terms.leaves]
        if self._menu.unknowns:
            found[who, where] = options[values[terms.leaves], states[where, who]]
        else:
            found.put(who * len(states) + where, (values * len(WAYS) + EXACTLY).take(terms.leaves))
        return Solved(np.where(terms.weights < ceiling, terms.weights, math.inf), found, terms.counts)

    def _moves(self, cells: _Cells) -> tuple[Numbers, Indices]:
        """Values by cells: the lightest direct move that ends there, and its option."""
        price_list, each = self._menu.price_list, np.arange(len(cells.here))
        values, weights = price_list.values[:, None], cells.weights
        options = np.repeat(values * len(WAYS) + EXACTLY, len(each), axis=1)
        if self._menu.unknowns:
            partial = values * len(WAYS) + np.where(values > cells.here, UP, DOWN)
            options = np.where(weights[each, partial] < weights[each, options], partial, options)
            idle = price_list.ends.T[cells.here, :STAY] == cells.here[:, None]
            best = np.where(idle, weights[:, :STAY], math.inf).argmin(axis=1)
            options[cells.here, each] = np.where(idle[each, best], best, cells.here * len(WAYS))
            return weights[each, options], options
        return weights[:, EXACTLY : STAY : len(WAYS)].T, options


def changes_only(weights: Numbers) -> Numbers:
    """The same options, with every change weighing 1."""
    return np.where(weights < math.inf, weights != 0, weights)


def _leaves(tables: Whole, states: Whole, positions: Indices, values: Indices) -> Whole:
    """Leaves by branches, from tables of values by cells. Many branches go input by input, to be copied only once."""
    if states.shape[1] < _MANY:
        return tables[:, values[:, None], states[positions]].reshape(-1, states.shape[1])
    leaves = np.empty((len(tables), len(values), states.shape[1]), tables.dtype)
    for begin, end in pairwise([*np.flatnonzero(values == 0).tolist(), len(values)]):
        for table, own in zip(tables, leaves, strict=True):
            table[: end - begin].take(states[positions[begin]], 1, own[begin:end], "clip")
    return leaves.reshape(-1, states.shape[1])


def _more(cells: _Cells, added: _Cells) -> _Cells:
    return _Cells._make(map(np.concatenate, zip(cells, added, strict=True)))
