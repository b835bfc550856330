"""Judging plans. Whichever engine proposes one, it is checked here, in every case, before anyone sees it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltpoint.model.alternatives import Alternative
from tiltpoint.model.model import Model
from tiltpoint.problem.case import Case, CrispEvaluator
from tiltpoint.problem.options import Choice
from tiltpoint.problem.question import Conditions

ByNode = Sequence[int] | Mapping[int, NDArray[np.uint8]]
"""By node index, one value or a column of them."""


def meets(conditions: Conditions, today: ByNode, after: ByNode) -> Any:
    """Whether every condition accepts the step from ``today`` to ``after``; for columns, a column of answers."""
    met = None
    for node, accepts in conditions.items():
        own = accepts[today[node.index], after[node.index]]
        met = own if met is None else met & own
    return met


class Futures(NamedTuple):
    """Every way that the attributes in the conditions can turn out, before and after a plan."""

    today: ByNode
    after: ByNode
    chances: NDArray[np.float64] | None = None
    """Of each way. ``None`` where there is only one, and the values are not columns."""
    example: Callable[[int], Case] | None = None
    """A case that leads to the way of this number."""


class Judge(ABC):
    """Says whether plans for ``start`` meet conditions. The engine supplies the evaluation."""

    def __init__(self, model: Model, start: Alternative, lookup: CrispEvaluator, read: Sequence[int]) -> None:
        self.model, self.start, self._crisp = model, start, lookup
        self._unknown = [position for position in read if position in start.vague]
        self.cases: list[Case] = []
        """The cases in which some plan has failed. They are the likeliest to fail the next."""

    @abstractmethod
    def _futures(self, choice: Choice) -> Futures | None:
        """``None`` where they are too many to list."""

    @abstractmethod
    def _refute(self, choice: Choice, conditions: Conditions) -> Case | None:
        """As ``failing``, without listing the futures."""

    def failing(self, choice: Choice, conditions: Conditions, *, downward: bool = False) -> Case | None:
        """A case in which ``choice`` breaks one of the ``conditions``; ``None`` proves that there is none."""
        for case in reversed(self.cases):
            if not self._holds(case, choice, conditions):
                return case
        futures = self._futures(choice)
        if futures is None:
            found = self._refute(choice, conditions)
        else:
            met = meets(conditions, futures.today, futures.after)
            if futures.example is None:
                return None if met else Case.extreme(self.model, self.start, high=False)
            found = None if met.all() else futures.example(int(met.argmin()))
        if found is not None:
            self._harden(found, choice, conditions, downward)
            self.cases.append(found)
        return found

    def chance(self, choice: Choice, conditions: Conditions) -> float | None:
        """The probability that ``choice`` meets the ``conditions``; ``None`` where too much is unknown to tell."""
        futures = self._futures(choice)
        if futures is None:
            return None
        met = meets(conditions, futures.today, futures.after)
        return float(met if futures.chances is None else futures.chances[met].sum())

    def _harden(self, case: Case, choice: Choice, conditions: Conditions, downward: bool) -> None:
        """Push each unknown input against the wanted direction while the plan still fails, so that more plans do."""
        for position in self._unknown:
            ranks, held = self.model.inputs[position].scale.ranks, case.inputs[position]
            for value in sorted(self.start.possible(position), key=ranks.__getitem__, reverse=downward):
                case.inputs[position] = value
                if value == held or not self._holds(case, choice, conditions):
                    break

    def _holds(self, case: Case, choice: Choice, conditions: Conditions) -> bool:
        return bool(meets(conditions, case.values(self._crisp), case.values(self._crisp, choice)))
