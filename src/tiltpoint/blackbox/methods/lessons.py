"""What the calls and the examples teach: grades where the outcomes are labels, and heights where they are numbers."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tiltpoint.blackbox.history import BoxCall
from tiltpoint.blackbox.row import Row
from tiltpoint.blackbox.space import Cells, Numbers
from tiltpoint.blackbox.task import Examples
from tiltpoint.blackbox.wanted import BoxOutcome
from tiltpoint.problem.moves import Mask

GRADES = 12
"""Labels fall into at most this many grades. Grade 0 is the accepted one, and grade 1 as a rule the start's."""
_SAMPLE, _TABLE_SAMPLE, _AMPLE = 72, 256, 500
_HEIGHT = 5
"""The mean size of the heights, when a network begins to learn them."""


class Lessons:
    """The answers to the examples and then to the ``rows``, each with its alternative's ``cells``."""

    def __init__(self, rows: Sequence[Row], examples: Examples | None) -> None:
        self.rows, self._wanted, self._read = rows, rows[0].task.wanted, dict.fromkeys(rows, 0)
        self._grades: dict[BoxOutcome | None, int] = {None: 0}
        self.cells: Cells = np.zeros((0, len(rows[0].task.space.inputs)), np.intp)
        self.grades: NDArray[np.intp] = np.zeros(0, np.intp)
        self._numbers: Numbers = np.zeros(0)
        self._led, self._scale, self._edge = False, 1.0, 0.0
        self.graded, self.hopeful, self.ample = True, False, False
        """Whether the outcomes are labels, whether one was accepted, and whether the networks have plenty to go on."""
        self.width = math.inf
        """The heights from 0 to this are accepted."""
        self.leads = self.cells if examples is None else examples.cells
        if examples is not None and examples.calls:
            self._add(examples.cells, examples.calls)
            self.leads = examples.cells[self.grades == 0]
        self.free = len(self)

    def __len__(self) -> int:
        return len(self.grades)

    def catch_up(self) -> int:
        """Take in the rows' new calls, and count them."""
        news = [(row.task.space, call) for row in self.rows for call in row.history.calls[self._read[row] :]]
        self._read = {row: len(row.history.calls) for row in self.rows}
        if news:
            self._add(np.array([space.cells[space.inputs, c.point] for space, c in news]), [c for _, c in news])
        return len(news)

    def samples(self, steps: int, news: int, rng: np.random.Generator, *, afresh: bool) -> NDArray[np.intp]:
        """For each step of training: all the calls, or some that favour the ``news``; and some examples."""
        own, size = len(self) - self.free, _SAMPLE if len(self.rows) == 1 else _TABLE_SAMPLE
        calls = np.tile(np.arange(own), (steps, 1)) if own <= size else rng.integers(own, size=(steps, size))
        if own > size:
            calls[:, : size // 4] = rng.integers(own - min(own, max(16, news)), own, (steps, size // 4))
        examples = rng.integers(self.free or 1, size=(steps, bool(self.free) * (size if afresh else size // 4)))
        return np.hstack([calls + self.free, examples])

    def _add(self, cells: Cells, calls: Sequence[BoxCall]) -> None:
        grades = [self._grades.setdefault(None if call.accepted else call.outcome, len(self._grades)) for call in calls]
        self._led = self._led or any(call.lead == call.lead for call in calls)
        self.cells = np.concatenate([self.cells, cells])
        self.grades = np.append(self.grades, np.minimum(grades, GRADES - 1))
        self._numbers = np.append(self._numbers, self._numbers_of(calls))
        measured = self._wanted.tested or len(self._grades) > GRADES
        self.graded = not self._led and not (measured and np.isfinite(self._numbers).all())
        self.hopeful, self.ample = self.hopeful or 0 in grades, len(self) >= _AMPLE

    def heights(self, calls: Sequence[BoxCall] | None = None) -> Numbers:
        """How far ``calls``, or all, have come past the edge of what is accepted."""
        numbers = self._numbers if calls is None else self._numbers_of(calls)
        return np.nan_to_num((numbers - self._edge) * self._scale)

    def take_stock(self, *, afresh: bool) -> None:
        """Find the edge that the starts must cross. Only ``afresh`` may the heights change their scale."""
        if self.graded:
            return
        known = np.isfinite(self._numbers)
        low, high = self._band(self._numbers[known], self.grades[known] == 0)
        if afresh:
            starts = [row.history.calls[0] for row in self.rows if row.history.calls]
            down = low == -math.inf or np.mean([*(self._numbers_of(starts) > high), 0.5]) > 0.5
            edge = high if down and high < math.inf else max(low, self._numbers[known].min())
            self._scale = (-1 if edge == high else 1) * _HEIGHT / (np.abs(self._numbers[known] - edge).mean() or 1)
        edge = low if self._scale > 0 else high
        self._edge = edge if math.isfinite(edge) else self._edge
        self.width = (high - low) * abs(self._scale)

    def _band(self, numbers: Numbers, accepted: Mask) -> tuple[float, float]:
        """The numbers that are accepted: as the user says, or else as far as the answers show."""
        if self._wanted.range is not None and not self._led:
            return self._wanted.range
        if not accepted.any():
            return float(numbers.max()), math.inf
        least, most = numbers[accepted].min(), numbers[accepted].max()
        below, above = numbers[numbers < least], numbers[numbers > most]
        high = math.inf if self._led else (most + above.min(initial=math.inf)) / 2
        return (least + below.max(initial=-math.inf)) / 2, high

    def _numbers_of(self, calls: Sequence[BoxCall]) -> Numbers:
        return np.array([c.lead if self._led or isinstance(c.outcome, str) else c.outcome for c in calls], float)
