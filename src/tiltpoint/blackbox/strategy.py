"""Which alternatives to try next, and when to stop."""

import math
from collections.abc import Iterator

import numpy as np

from tiltpoint.base.errors import InputError
from tiltpoint.blackbox.history import CallHistory
from tiltpoint.blackbox.methods.bayes import CANDIDATES, Bayes
from tiltpoint.blackbox.methods.guided import Guided
from tiltpoint.blackbox.methods.networks import MEMBERS
from tiltpoint.blackbox.settings import SearchSettings
from tiltpoint.blackbox.space import Points

MAX_INPUTS, MAX_VALUES = 1000, 5000
_IDLE = 10
"""After so many empty batches in a row, the cheapest untried alternatives are all that is left to try."""


class Strategy:
    """Asks about alternatives that keep to the limits, each once, in batches that keep ``workers`` busy.

    Add the answers to ``history`` before asking for the next batch. Equal settings and answers give equal batches.
    """

    def __init__(self, history: CallHistory, settings: SearchSettings, workers: int = 1) -> None:
        if len(history.space.inputs) > MAX_INPUTS or history.space.open.sum() > MAX_VALUES:
            raise InputError(
                f"A search may have {MAX_INPUTS:,} inputs with {MAX_VALUES:,} values in all. "
                "Leave some out, or take wider steps."
            )
        self._history, self._space = history, history.space
        self._plans, self._budget = settings.plans, settings.most_calls
        rng = np.random.default_rng(settings.seed)
        self.method: Guided | Bayes
        if settings.method == "bayes":
            self.batch = settings.batch or max(CANDIDATES, workers)
            self.method = Bayes(history, budget=self._budget, batch=self.batch, trees=settings.trees, rng=rng)
        else:
            self.batch = settings.batch or max(MEMBERS, workers)
            self.method = Guided(history, budget=self._budget, batch=max(self.batch, MEMBERS), rng=rng)
        self._batches = self._all_batches()

    def ask(self) -> Points | None:
        """The next batch, or ``None`` once the answer is proven, the budget is spent or the method stops."""
        while self.room():
            if (points := next(self._batches, None)) is None:
                break
            if len(points := self._history.fresh(points)):
                return points[: self._budget - len(self._history.calls)]
        return None

    def room(self) -> int:
        """How many more answers it can use: what is left of the budget, or none once the answer is proven."""
        left = self._budget - len(self._history.calls)
        return left if left > 0 and not self._settled() else 0

    def _all_batches(self) -> Iterator[Points]:
        history, idle = self._history, 0
        yield self._space.start[None]
        for points in self.method:
            before = len(history.calls)
            for first in range(0, len(points), self.batch):
                yield points[first : first + self.batch]
            # The default method leaves it to the sweep to fill its gaps, and to prove any further plans.
            proven = history.lower_bound() >= history.least_cost
            if isinstance(self.method, Guided) and (proven or len(history.calls) == before):
                yield history.cheapest_untried(self.batch, below=math.inf if idle >= _IDLE else self._bar())
            idle = idle + 1 if len(history.calls) == before else 0
            if idle > 2 * _IDLE:
                return

    def _settled(self) -> bool:
        """Whether the start is accepted or, for the default method, the plans are proven and have nothing to spare."""
        history, best = self._history, self._history.best
        if best is not None and np.array_equal(best.point, self._space.start):
            return True
        bound = history.lower_bound()
        if best is None or isinstance(self.method, Bayes) or bound == math.inf:
            return bound == math.inf
        proven = bound >= best.cost and bound >= self._bar()
        return proven and not len(history.fresh(self._space.shortenings(best.point)))

    def _bar(self) -> float:
        """The cost that an alternative must beat to change the list of plans."""
        if self._plans is None:
            return self._history.least_cost
        listed = self._history.plans(self._plans)
        return listed[-1].cost if len(listed) == self._plans else math.inf
