"""The changes that many plans make, with each distinct one put in the user's words only once."""

import math
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiltpoint.engine.circuit.joins import Indices
from tiltpoint.engine.search.batches import Plans, distinct
from tiltpoint.model.alternatives import Alternative
from tiltpoint.problem.menu import Menu
from tiltpoint.problem.moves import Change, Mask
from tiltpoint.problem.options import Choice
from tiltpoint.problem.price_list import STAY


class ChangeList:
    """For one question and one table."""

    def __init__(self) -> None:
        self.distinct: list[Change] = []
        self._codes: dict[tuple[object, ...], int] = {}

    def of(self, menu: Menu, plans: Plans, wanted: Mask) -> tuple[Indices, Indices]:
        """For each change of each ``wanted`` plan: the plan, and the change's place in ``distinct``."""
        moves, inputs = menu.moves, len(menu.kinds)
        moving = (moves.effects[0] != 0) | (moves.effects[2] != 0)
        touched = plans.options != STAY
        if moves.actions:
            touched |= plans.actions.astype(np.float32) @ moving.T > 0
        touched[~wanted] = False
        cells = np.flatnonzero(touched)
        owners = cells // inputs
        positions, options = cells - owners * inputs, plans.options.take(cells)
        kinds = menu.kinds.take(positions * len(menu) + plans.rows.take(owners))
        # A row's own costs make no difference to its changes.
        starts = distinct(menu.starts.positions, menu.starts.chances > 0)[0]
        keys: list[NDArray[Any]] = [starts[kinds], options + 1]
        if moves.actions:
            keys.append(plans.actions[owners] & moving[positions])
        numbers = np.full(len(owners), math.nan)
        for position, column in menu.alternatives.numbers.items():
            numbers[positions == position] = column[plans.rows[owners[positions == position]]]
        if menu.alternatives.numbers:
            keys.append(np.unique(numbers, return_inverse=True)[1])
        codes, examples = distinct(*keys)
        movers = plans.actions[owners[examples]] & moving[positions[examples]]
        possible = menu.starts.chances[kinds[examples]] > 0
        parts = positions[examples], possible, options[examples], numbers[examples], movers
        each = zip(*(part.tolist() for part in parts), strict=True)
        codes = np.array([self._code(menu, *example) for example in each], np.intp)[codes]
        return (owners[codes >= 0], codes[codes >= 0]) if moves.actions else (owners, codes)

    def _code(
        self, menu: Menu, position: int, starts: list[bool], option: int, number: float, movers: list[bool]
    ) -> int:
        """-1 where the actions leave the input as it is."""
        possible, actions = tuple(starts), tuple(compress(range(len(movers)), movers))
        key = position, possible, option, str(number), actions
        if key not in self._codes:
            moves, numbers = menu.moves, {} if math.isnan(number) else {position: number}
            start = Alternative((), {position: possible}, {}, numbers, menu.alternatives.thresholds)
            shifts = {position: moves.shift_of(position, actions)} if actions else {}
            choice = Choice(actions, shifts, {} if option == STAY else {position: option})
            self._codes[key] = -1
            if option != STAY or any(choice.end(position, value) != value for value in start.possible(position)):
                self._codes[key] = len(self.distinct)
                self.distinct.append(choice.change(moves, start, position))
        return self._codes[key]
