"""One search: which alternatives to try next, and what the answers so far prove."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, takewhile
from numbers import Integral

import numpy as np

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import NameIndex, listing
from tiltpoint.base.numbers import number_text
from tiltpoint.blackbox.ledger import Call, Ledger, Outcome
from tiltpoint.blackbox.methods.bayes import CANDIDATES, TREES, Bayes
from tiltpoint.blackbox.methods.guided import Guided
from tiltpoint.blackbox.methods.networks import MEMBERS
from tiltpoint.blackbox.space import Points, Space
from tiltpoint.plans.advice import Advice, Cause, Plan, Reason, Status

BUDGETS = {"guided": 300, "bayes": 5000}
"""Each method's default. The paper's method has a stopping rule of its own."""
MAX_BUDGET, MAX_BATCH, MAX_TREES = 1_000_000, 10_000, 10_000
MAX_INPUTS, MAX_VALUES = 1000, 5000
_IDLE = 10
"""After so many empty batches in a row, the cheapest untried alternatives are all that is left to try."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How to search; see ``tiltpoint.search``."""

    method: str = "guided"
    budget: int | None = None
    batch: int | None = None
    workers: int | None = None
    """A batch has at least this many alternatives, unless its size is given."""
    plans: int | None = None
    seed: int = 0
    trees: int = TREES

    def __post_init__(self) -> None:
        methods = NameIndex(list(BUDGETS))
        found = methods.find(str(self.method), problem="is not a method", choices="methods")
        object.__setattr__(self, "method", methods.names[found])
        for name, least, most in (
            ("budget", 1, MAX_BUDGET),
            ("batch", 1, MAX_BATCH),
            ("workers", 1, MAX_BATCH),
            ("plans", 1, MAX_BUDGET),
            ("seed", 0, 2**64),
            ("trees", 1, MAX_TREES),
        ):
            value = getattr(self, name)
            if value is None and name in ("budget", "batch", "workers", "plans"):
                continue
            if not isinstance(value, Integral) or not least <= int(value) <= most:
                raise InputError(f"{name} is {value!r}. Give a whole number from {least} to {most:,}.")


class Search:
    """Asks about alternatives that keep to the limits, each once, and is told the box's answers.

    Tell the answers to one batch before asking for the next. Equal settings and answers give equal batches.
    """

    def __init__(self, space: Space, settings: Settings) -> None:
        if len(space.inputs) > MAX_INPUTS or space.open.sum() > MAX_VALUES:
            raise InputError(
                f"A search may have {MAX_INPUTS:,} inputs with {MAX_VALUES:,} values in all. "
                "Leave some out, or take wider steps."
            )
        self.space, self.settings, self.ledger = space, settings, Ledger(space)
        self.budget = int(settings.budget or BUDGETS[settings.method])
        rng = np.random.default_rng(settings.seed)
        self.method: Guided | Bayes
        if settings.method == "bayes":
            self.batch = settings.batch or max(CANDIDATES, settings.workers or 1)
            self.method = Bayes(self.ledger, budget=self.budget, batch=self.batch, trees=settings.trees, rng=rng)
        else:
            self.batch = settings.batch or max(MEMBERS, settings.workers or 1)
            self.method = Guided(self.ledger, budget=self.budget, batch=max(self.batch, MEMBERS), rng=rng)
        self._batches = self._all_batches()

    def ask(self) -> Points | None:
        """The next batch, or ``None`` once the answer is proven, the budget is spent or the method stops."""
        while self.room():
            if (points := next(self._batches, None)) is None:
                break
            if len(points := self.ledger.fresh(points)):
                return points[: self.budget - len(self.ledger.calls)]
        return None

    def room(self) -> int:
        """How many more answers it can use: what is left of the budget, or none once the answer is proven."""
        left = self.budget - len(self.ledger.calls)
        return left if left > 0 and not self._settled() else 0

    def tell(self, point: Points, outcome: Outcome, accepted: bool) -> None:
        """Take in an answer. One that was not asked for, as from an earlier run, serves and counts like any other."""
        self.ledger.add(point, outcome, accepted)

    def advice(self, stopped: Reason | None = None) -> Advice:
        """What the answers prove. ``stopped`` is why the search ended early, if it did."""
        ledger, calls = self.ledger, len(self.ledger.calls)
        today = ledger.tried.get(self.space.start.tobytes())
        outcome = None if today is None else today.outcome
        if today is not None and today.accepted:
            return Advice(Status.REACHED, outcome=outcome, calls=calls)
        plans, bound = tuple(map(self._plan, self._listed())), min(ledger.lower_bound(), ledger.least_cost)
        if plans and bound == ledger.least_cost:
            return Advice(Status.OPTIMAL, plans, outcome, lower_bound=bound, calls=calls)
        if bound == math.inf:
            reason = Reason(Cause.NONE_ACCEPTED)
        elif stopped is not None:
            reason = stopped
        elif calls >= self.budget:
            reason = Reason(Cause.BUDGET_SPENT, count=self.budget)
        else:
            reason = Reason(Cause.METHOD_STOPPED, count=calls)
        if not plans and calls:
            seen = dict.fromkeys(call.outcome for call in ledger.calls)
            reason = Reason(reason.cause, **reason.fields, answered=listing(map(outcome_text, seen)))
        status = Status.BEST_FOUND if plans else Status.IMPOSSIBLE if bound == math.inf else Status.UNDECIDED
        return Advice(status, plans, outcome, reason, bound, calls=calls)

    def _all_batches(self) -> Iterator[Points]:
        ledger, idle = self.ledger, 0
        yield self.space.start[None]
        for points in self.method:
            before = len(ledger.calls)
            for first in range(0, len(points), self.batch):
                yield points[first : first + self.batch]
            # The default method leaves it to the sweep to fill its gaps, and to prove any further plans.
            proven = ledger.lower_bound() >= ledger.least_cost
            if isinstance(self.method, Guided) and (proven or len(ledger.calls) == before):
                yield ledger.cheapest_untried(self.batch, below=math.inf if idle >= _IDLE else self._bar())
            idle = idle + 1 if len(ledger.calls) == before else 0
            if idle > 2 * _IDLE:
                return

    def _settled(self) -> bool:
        """Whether the start is accepted or, for the default method, the plans are proven and have nothing to spare."""
        ledger, best = self.ledger, self.ledger.best
        if best is not None and np.array_equal(best.point, self.space.start):
            return True
        bound = ledger.lower_bound()
        if best is None or isinstance(self.method, Bayes) or bound == math.inf:
            return bound == math.inf
        return bound >= best.cost and bound >= self._bar() and not len(ledger.fresh(self.space.shortenings(best.point)))

    def _bar(self) -> float:
        """The cost that an alternative must beat to change the list of plans."""
        if self.settings.plans is None:
            return self.ledger.least_cost
        listed = self._listed()
        return listed[-1].cost if len(listed) == self.settings.plans else math.inf

    def _listed(self) -> list[Call]:
        if self.settings.plans is None:
            return list(takewhile(lambda call: call.cost == self.ledger.least_cost, self.ledger.plans()))
        return list(islice(self.ledger.plans(), self.settings.plans))

    def _plan(self, call: Call) -> Plan:
        space = self.space
        moved = np.flatnonzero(call.point != space.start).tolist()
        changes = tuple(space.moves.change(space.origin, position, [int(call.point[position])]) for position in moved)
        return Plan(call.cost, changes, outcome=call.outcome)


def outcome_text(outcome: Outcome) -> str:
    """An outcome for a message: a name in quotes, or a number."""
    if isinstance(outcome, str):
        return f'"{outcome[:100]}"'
    return str(outcome) if isinstance(outcome, bool) else number_text(outcome)
