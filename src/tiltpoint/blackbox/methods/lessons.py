"""What the calls and the examples teach: grades where the outcomes are labels, and otherwise numbers."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltpoint.blackbox.history import BoxCall
from tiltpoint.blackbox.row import Row
from tiltpoint.blackbox.space import Cells, Numbers
from tiltpoint.blackbox.task import Examples
from tiltpoint.blackbox.wanted import BoxOutcome

_GRADES = 12
"""Outcomes that are numbers count as labels only if no more than this many differ."""


class Band(NamedTuple):
    low: float = 0
    high: float = math.inf

    def miss(self, scores: Numbers) -> Numbers:
        """How far ``scores`` lie outside or, with a minus, inside."""
        return np.maximum(self.low - scores, scores - self.high)


class Lessons(NamedTuple):
    """Alternatives with their answers. Each label has a grade, which is 0 if it is accepted."""

    cells: Cells
    grades: NDArray[np.intp]
    numbers: Numbers | None
    band: Band
    """The numbers that are accepted."""
    ranked: bool
    """Whether the labels are likely to have an order, as those of a monotone box do."""


class Notebook:
    """The answers to the examples and to the ``rows``, which accept the same."""

    def __init__(self, rows: Sequence[Row], examples: Examples | None) -> None:
        self._wanted, self._band = rows[0].task.wanted, Band()
        self._grade_of: dict[BoxOutcome | None, int] = {None: 0}
        self._cells: list[Cells] = []
        self._grades, self._numbers = np.zeros(0, np.intp), np.zeros(0)
        self.places: dict[Row, list[int]] = {row: [] for row in rows}
        self._led = self.measured = self.hopeful = False
        """Whether a classifier says how far ahead a class is, whether numbers guide, and whether the way is known."""
        self.leads = np.zeros((0, len(rows[0].task.space.inputs))) if examples is None else examples.cells
        if examples is not None and examples.calls:
            self._add(examples.cells, examples.calls)
            self.leads = examples.cells[self._grades == 0]
        self.free = len(self)

    def __len__(self) -> int:
        return len(self._cells)

    def catch_up(self) -> None:
        news: list[tuple[Row, BoxCall]] = []
        for row, places in self.places.items():
            own = row.history.calls[len(places) :]
            places += range(len(self) + len(news), len(self) + len(news) + len(own))
            news += [(row, call) for call in own]
        if news:
            self._add((row.task.space.cells_of(call.point) for row, call in news), [call for _, call in news])

    def lessons(self, places: NDArray[np.intp], *, ranked: bool = False) -> Lessons:
        cells = np.reshape([self._cells[place] for place in places.tolist()], (len(places), self.leads.shape[1]))
        return Lessons(
            cells, self._grades[places], self._numbers[places] if self.measured else None, self._band, ranked
        )

    def _add(self, cells: Iterable[Cells], calls: Sequence[BoxCall]) -> None:
        outcomes = (None if call.accepted else call.outcome for call in calls)
        self._grades = np.append(self._grades, [self._grade_of.setdefault(o, len(self._grade_of)) for o in outcomes])
        self._led = self._led or any(call.lead == call.lead for call in calls)
        numbers = [call.lead if self._led or isinstance(call.outcome, str) else call.outcome for call in calls]
        self._numbers = np.append(self._numbers, np.array(numbers, float).clip(-1e100, 1e100))
        self._cells.extend(cells)
        numeric = self._led or self._wanted.tested or len(self._grade_of) > _GRADES
        self.measured = numeric and bool(np.isfinite(self._numbers).all())
        self.hopeful = 0 in self._grades or (self.measured and (self._led or self._wanted.range is not None))
        self._band = self._accepted_numbers() if self.measured else Band()

    def _accepted_numbers(self) -> Band:
        """As the user says, or else as far as the answers show."""
        numbers, accepted = self._numbers, self._numbers[self._grades == 0]
        if self._wanted.range is not None and not self._led:
            return Band(*self._wanted.range)
        if not len(accepted):
            return Band(numbers.max() + numbers.std())
        below, above = numbers[numbers < accepted.min()], numbers[(numbers > accepted.max()) & (not self._led)]
        low = (accepted.min() + below.max()) / 2 if len(below) else -math.inf if len(above) else accepted.min()
        return Band(low, (accepted.max() + above.min(initial=math.inf)) / 2)
