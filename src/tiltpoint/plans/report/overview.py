"""What a report keeps of a table: counts of all its rows, and the first ones in full."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tiltpoint.model.alternatives import Alternative, Alternatives
from tiltpoint.plans.advice import Advice
from tiltpoint.plans.answers import Answers
from tiltpoint.plans.chunks import Answered
from tiltpoint.plans.portfolio import Tally, standing
from tiltpoint.plans.report.assumptions import Doubts, is_proven
from tiltpoint.problem.question import Question

LISTED = 1000
"""The most alternatives that a report lists by name."""


class Row(NamedTuple):
    name: str
    start: Alternative
    advice: Advice

    @property
    def standing(self) -> str:
        return standing(self.advice)


class Overview:
    """Adds up a table chunk by chunk, in constant memory."""

    def __init__(self, question: Question) -> None:
        self._positions = question.positions
        self.tally = Tally()
        self.rows: list[Row] = []
        self.doubts = Doubts(0, 0, False)

    def add(self, chunk: Alternatives, answered: Answered) -> None:
        answers = answered.answers
        self.tally.add(answered.tally)
        for row in range(min(len(chunk), LISTED - len(self.rows))):
            self.rows.append(Row(chunk.name(row), chunk[row], _advice(answers, row)))
        kinds = list(zip(answers.kinds, np.bincount(answers.kind).tolist(), strict=True))
        own = any(not np.isnan(chunk.step_costs[p]).all() for p in self._positions if p in chunk.step_costs)
        self.doubts = Doubts(
            self.doubts.unknown + sum(count for advice, count in kinds if advice.unknown),
            self.doubts.unproven + sum(count for advice, count in kinds if not is_proven(advice)),
            self.doubts.own_costs or own,
        )


def _advice(answers: Answers, row: int) -> Advice:
    """A row's advice, with the changes that rows answered together keep apart from it."""
    advice: Advice = answers.kinds[answers.kind[row]]
    begin, end = np.searchsorted(answers.owners, [row, row + 1])
    if begin == end:
        return advice
    changes = tuple(answers.changes[piece] for piece in answers.pieces[begin:end].tolist())
    return replace(advice, plans=(replace(advice.plans[0], changes=changes),))
