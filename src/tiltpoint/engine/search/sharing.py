"""A bound on the plans that may take any of some open actions.

Each action's weight is shared out among the inputs that it moves, and each input may then buy its part alone. That
makes the inputs independent, so one pass over the circuit gives the lightest such plan, and no real plan is lighter.
Any shares will do. Moving them towards the parts that were bought raises the bound (a Lagrangian decomposition).
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tiltpoint.base.clock import Clock
from tiltpoint.engine.circuit.accept import accepted
from tiltpoint.engine.circuit.cheapest import lightest_terms
from tiltpoint.engine.circuit.joins import Indices
from tiltpoint.engine.circuit.loose import loosened
from tiltpoint.engine.circuit.passes import Circuit
from tiltpoint.engine.search.batches import Cases, places
from tiltpoint.engine.search.passes import changes_only
from tiltpoint.problem.menu import Menu
from tiltpoint.problem.moves import Mask
from tiltpoint.problem.price_list import EXACTLY, STAY, WAYS, Whole
from tiltpoint.problem.question import Question
from tiltpoint.problem.weighing import Numbers

_LARGE = 20_000
"""Past this many rows, a pass costs more than its tighter bound saves."""
_SCANT = 0.002
"""The first share of a part that seems of no use."""


class _Slot(NamedTuple):
    """Parts that move different inputs by steps: the leaves that each can reach, and from where."""

    leaves: Indices
    parts: Indices
    sources: list[Indices]


class Sharing:
    """A *part* is what one action does to one input. Arrays of parts, actions or leaves have nodes along the end."""

    def __init__(self, question: Question, circuit: Circuit, menu: Menu, clock: Clock) -> None:
        self._question, self._menu, self._clock = question, menu, clock
        setting, values, steps = menu.moves.effects
        self.actions, self._positions = ((setting != 0) | (steps != 0)).T.nonzero()
        """For each part."""
        at = self._positions, self.actions
        self._steps, self._values = steps[at].astype(np.intp), np.where(setting[at], values[at], -1).astype(np.intp)
        self._leaves, price_list = circuit.leaves, menu.price_list
        self._first = np.zeros(len(menu.kinds), np.intp)
        self._first[circuit.leaves.positions] = np.arange(len(circuit.leaves.values)) - circuit.leaves.values
        weights = abs(menu.action_weights[menu.action_weights < math.inf])
        self._least = self._direct_weights()
        heaviest = max(weights.max(initial=1), self._least.max(where=self._least < math.inf, initial=1))
        self.number = np.float32 if heaviest < 1000 * weights.min(initial=math.inf) else np.float64
        """Precise enough to notice the lightest action."""
        self._least = self._least.astype(self.number)
        self._owning = (self.actions == np.arange(len(menu.moves.actions))[:, None]).astype(self.number)
        self.direct = bool((self._least[~np.eye(len(price_list.values), dtype=bool)] < math.inf).any())
        """Whether any input can move on its own account."""
        self._limited = bool((menu.starts.costs == math.inf).any()) or not all(
            menu.moves.permitted[p].all() for p in menu.moves.driven
        )
        """Whether actions may leave some input where it must not be."""
        self._circuit, self._paths = circuit, None
        if len(circuit) > _LARGE and not self.direct:
            key = "loose", question.kept, question.extra
            self._circuit, paths = question.model.memo(
                key, lambda: loosened(question.model, question.kept, circuit.leaves)
            )
            self._paths = paths[:, None].astype(self.number)
        self._slots = list(self._laid_out())

    def _direct_weights(self) -> Numbers:
        """From by to by kinds of start: the least that the direct move, or staying, can weigh."""
        menu, size = self._menu, len(self._menu.price_list.values)
        starts, shifts, kinds = menu.from_anywhere(menu.starts)
        weights, here = menu.weights(starts, shifts), shifts[:, 0]
        moves = weights[:, EXACTLY : STAY : len(WAYS)].copy()
        moves[moves < math.inf] -= moves[moves < math.inf] % menu.weighing.overshoot_span
        moves[np.arange(len(here)), here] = weights[:, STAY]
        least = np.full((size, len(menu.counts), size), math.inf)
        np.minimum.at(least, (here, kinds), moves)
        return np.ascontiguousarray(least.transpose(0, 2, 1))

    def _laid_out(self) -> Iterator[_Slot]:
        """Steps stop at the scale's end, and others may undo some. So a part may also go less than all its way."""
        last, beyond = self._menu.price_list.last, len(self._leaves.values)
        stepping = np.flatnonzero(self._steps)
        stepping = stepping[np.lexsort((-abs(self._steps[stepping]), self._positions[stepping]))]
        slots = places(self._positions[stepping])
        for slot in range(slots.max(initial=-1) + 1):
            own = stepping[slots == slot]
            part, value = np.nonzero(self._menu.price_list.values <= last[self._positions[own], None])
            steps, top, first = (
                each[part] for each in (self._steps[own], last[self._positions[own]], self._first[self._positions[own]])
            )
            sources = []
            for length in range(1, min(abs(steps).max(), top.max()) + 1):
                source = value - length * np.sign(steps)
                sources.append(
                    np.where((length <= abs(steps)) & (source >= 0) & (source <= top), first + source, beyond)
                )
            if sources:
                reached = sources[0] != beyond
                yield _Slot((first + value)[reached], own[part][reached], [source[reached] for source in sources])

    def first_shares(self, inputs: Indices) -> Numbers:
        """Parts by entries, for inputs by entries: even among the parts that move their input the wanted way."""
        price_list, start, positions = self._menu.price_list, inputs[self._positions], self._positions[:, None]
        end = np.where(self._values[:, None] < 0, start + self._steps[:, None], self._values[:, None])
        end = end.clip(0, price_list.last[positions])
        gain = price_list.ranks[positions, end] - price_list.ranks[positions, start]
        useful = np.where(
            price_list.ordered[positions], gain * (-1) ** self._question.target.downward > 0, end != start
        )
        return self.evened(np.where(useful, 1, _SCANT).astype(self.number))

    def evened(self, shares: Numbers) -> Numbers:
        """Scaled so that each action's add up to 1."""
        evened: Numbers = shares / self.by_action(shares).take(self.actions, 0)
        return evened

    def by_action(self, amounts: Numbers) -> Numbers:
        totals: Numbers = self._owning @ amounts
        return totals

    def bound(
        self, rows: Indices, cases: Cases, taken: Mask, prices: Numbers, *, changes: bool = False
    ) -> tuple[Numbers, Mask]:
        """The least weight beyond the actions ``taken``, given the parts' ``prices``; and which parts that buys.

        With ``changes``, each direct move weighs 1.
        """
        menu, (positions, values, _), count = self._menu, self._leaves, len(rows)
        last, shifts = menu.price_list.last[:, None].astype(np.int16), menu.shifts(taken)
        here = shifts.applied(cases.inputs.T, last)
        reached = np.full((len(values) + 1, count), math.inf, self.number)
        np.copyto(reached[:-1], 0, where=here.take(positions, 0) == values[:, None].astype(np.int16))
        setters = np.flatnonzero(self._values >= 0)
        set_to = self._values[setters, None] + shifts.steps[self._positions[setters]]
        set_to = set_to.clip(0, last[self._positions[setters]])
        cells = (self._first[self._positions[setters], None] + set_to) * count + np.arange(count)
        np.minimum.at(reached.ravel(), cells.ravel(), prices[setters].ravel())
        for slot in self._slots:
            best = reached.take(slot.sources[0], 0)
            for source in slot.sources[1:]:
                np.minimum(best, reached.take(source, 0), out=best)
            best += prices.take(slot.parts, 0)
            reached[slot.leaves] = np.minimum(best, reached.take(slot.leaves, 0), out=best)

        kinds = menu.kinds.take(rows, 1)
        least = changes_only(self._least).astype(self.number) if changes else self._least
        leaves = reached[:-1]
        if self.direct or self._limited:
            cells = kinds.take(positions, 0) + values[:, None] * least.shape[2]
        if self.direct:
            sources = np.minimum(self._first[positions] + menu.price_list.values[:, None], len(values))
            leaves = np.full((len(values), count), math.inf, self.number)
            for source, table in zip(sources, least, strict=True):
                np.minimum(leaves, reached.take(source, 0) + table.take(cells), out=leaves)
        elif self._limited:
            leaves = leaves + least.diagonal().T.take(cells)
        if self._paths is not None:
            leaves = leaves / self._paths
        if rules := self._circuit.leaves.rules:
            leaves = np.concatenate([leaves, np.zeros((len(rules), count), self.number)])
        roots = accepted(self._question, self._circuit, cases.today.T, 0)
        terms = lightest_terms(self._circuit, leaves, roots.T, math.inf, self._clock)

        node, position, value = terms.alternatives, positions[terms.leaves], values[terms.leaves]
        if self.direct:
            ways = reached[sources[:, terms.leaves], node] + least[:, value, kinds[position, node]]
            value = ways.argmin(axis=0)
        goes = here.copy()
        goes[position, node] = value
        return terms.weights.astype(np.float64), self._bought(reached, here, goes, prices, setters, set_to)

    def _bought(
        self, reached: Numbers, here: Whole, goes: Whole, prices: Numbers, setters: Indices, set_to: Indices
    ) -> Mask:
        """The parts that are cheap enough to be among those that took each input where it ``goes``."""
        count, first = here.shape[1], self._first[:, None]
        way = np.sign(goes - here)
        spent = reached.take((first + goes) * count + np.arange(count)) * self.number(1.0001)
        before = reached.take((first + goes - way) * count + np.arange(count))
        last_step = np.subtract(spent, before, out=spent.copy(), where=before < spent)
        long = abs(self._steps) > 1
        room = np.concatenate([last_step, spent]).take(self._positions + long * len(here), 0)
        bought: Mask = (prices <= room) & (
            way.take(self._positions, 0) * np.sign(self._steps)[:, None].astype(np.int16) > 0
        )
        own = self._positions[setters]
        bought[setters] = (prices[setters] <= spent[own]) & (way[own] * (set_to - here[own]) > 0)
        return bought
