"""Which plans to try next for each row, and when to stop."""

import math
import threading
from collections.abc import Hashable, Iterator, Sequence

import numpy as np
from threadpoolctl import ThreadpoolController

from tiltpoint.blackbox.history import BoxCall
from tiltpoint.blackbox.methods.bayes import CANDIDATES, Bayes
from tiltpoint.blackbox.methods.guided import Guided, round_size
from tiltpoint.blackbox.refine import refinements, reserve
from tiltpoint.blackbox.row import Proposal, Row
from tiltpoint.blackbox.settings import SearchSettings
from tiltpoint.blackbox.space import Points
from tiltpoint.blackbox.task import Box

_IDLE = 10
"""After so many empty batches in a row, the cheapest untried plans are all that is left to try."""
_BLAS, _BLAS_LOCK = ThreadpoolController().select(user_api="blas"), threading.RLock()
"""The method's matrices are small. One thread is several times quicker with them, and always rounds alike."""


class Strategy:
    """Asks about plans that keep to the limits, each once, in batches that keep ``workers`` busy.

    Add the answers to the rows' histories before asking again. Equal settings and answers give equal batches.
    """

    def __init__(self, box: Box, rows: Sequence[Row], settings: SearchSettings, workers: int = 1) -> None:
        self._rng, self._paper = np.random.default_rng(settings.seed), settings.method == "bayes"
        rows = [row for row in rows if row.task.answer is None]
        count, budget = max(1, len(rows)), settings.most_calls()
        asked = settings.batch or math.ceil(workers / count)
        least = max(asked, CANDIDATES if self._paper else max(3 if count == 1 else 6, math.ceil(box.batch / count)))
        self.batch = settings.batch or (least if self._paper else round_size(least, budget, budget))
        """The most for each row."""
        self.papers = {
            row: Bayes(row.history, budget=row.budget, batch=self.batch, trees=settings.trees, rng=self._rng)
            for row in (rows if self._paper else ())
        }
        kinds: dict[Hashable, list[Row]] = {}
        for row in () if self._paper else rows:
            kinds.setdefault(row.task.kind, []).append(row)
        for own in kinds.values():
            for row in own:
                # The method's hopes are for the best plan alone, and say nothing of further ones.
                row.thrifty = len(own) > 1 and not settings.budget and (settings.plans or 1) == 1
        self._guides = [Guided(own, box.examples, least, self._rng) for own in kinds.values()]
        # One probe at a time halves a bracket for the fewest calls. A table's rows fill a batch between them.
        self._probes = math.ceil(4 / count)
        self._proposed: dict[Row, Points | None] = {}
        self._waiting: set[Row] = set()
        self._courses = {row: self._course(row) for row in rows}

    def ask(self) -> dict[Row, Proposal]:
        """A batch for each row whose answer is not proven, whose budget is not spent and whose method goes on."""
        batches: dict[Row, Proposal] = {}
        while self._courses and not batches:
            self._advance([row for row in self._courses if row not in self._waiting], batches)
            waiting, self._waiting = self._waiting, set()
            with _BLAS_LOCK, _BLAS.limit(limits=1):
                for guide in self._guides:
                    self._proposed |= guide.propose([row for row in guide.rows if row in waiting])
            self._advance([row for row in self._courses if row in waiting], batches)
        return batches

    def room(self, row: Row) -> int:
        """How many more answers a row can use: what is left of its budget, or none once its answer is proven."""
        left = row.budget - row.history.spent
        return left if left > 0 and not self._settled(row) else 0

    def _advance(self, rows: list[Row], batches: dict[Row, Proposal]) -> None:
        """Put the next of each row's course in ``batches``, unless it must wait for the default method."""
        for row in rows:
            try:
                batch = next(self._courses[row])
            except StopIteration:
                del self._courses[row]
                continue
            if batch is None:
                self._waiting.add(row)
            else:
                batches[row] = batch

    def _course(self, row: Row) -> Iterator[Proposal | None]:
        """A row's batches: the method's, and towards the end those that refine its plans. ``None`` asks the method."""
        history, proposals = row.history, self._proposals(row)
        refined: BoxCall | None = None
        ended = False
        while (room := 0 if ended else self.room(row)) or history.best is not refined:
            kept = reserve(row) if history.best is not refined else 0
            if room <= kept:
                refined = history.best
                for batch in refinements(row, self._probes) if row.task.rates and not row.reached() else ():
                    if history.spent >= row.budget:
                        return
                    yield batch
            elif (points := next(proposals, False)) is None:
                yield None
            elif isinstance(points, bool):
                ended = True
            elif len(points := history.fresh(points)):
                yield Proposal(points[: room - kept])

    def _proposals(self, row: Row) -> Iterator[Points | None]:
        history, idle = row.history, 0
        paper = iter(self.papers[row]) if self._paper else None
        yield history.space.start[None]
        while idle <= 2 * _IDLE:
            before = len(history.calls)
            if paper is None:
                yield None
            if (points := self._proposed.pop(row) if paper is None else next(paper, None)) is None:
                return
            for first in range(0, len(points), self.batch):
                yield points[first : first + self.batch]
            # The default method leaves it to the sweep to fill its gaps, and to prove any further plans.
            if paper is None and (history.lower_bound() >= history.least_cost or len(history.calls) == before):
                yield history.cheapest_untried(self.batch, below=math.inf if idle >= _IDLE else history.bar(row.plans))
            idle = idle + 1 if len(history.calls) == before else 0

    def _settled(self, row: Row) -> bool:
        """Whether the start is accepted or, for the default method, the plans are proven and have nothing to spare."""
        history, best = row.history, row.history.best
        if row.reached():
            return True
        bound = history.lower_bound()
        if best is None or self._paper or bound == math.inf:
            return bound == math.inf
        proven = bound >= best.cost and bound >= history.bar(row.plans)
        return proven and not len(history.fresh(history.space.shortenings(best.point)))
