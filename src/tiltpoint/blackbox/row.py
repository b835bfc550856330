"""One row's search: from the box's answers to verdicts on plans, and from those to advice."""

import math
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np

from tiltpoint.base.names import listing
from tiltpoint.blackbox.history import BoxCall, CallHistory
from tiltpoint.blackbox.space import Points
from tiltpoint.blackbox.task import Key, Task, either
from tiltpoint.blackbox.wanted import Answer, outcome_text
from tiltpoint.plans.advice import Advice, Cause, Plan, Reason, Status

_FIRST_CASES = 3
"""So many cases are tried before all the others, since a plan that fails mostly fails in the hardest."""
_SEASONED = 110
"""Until it has tried so many plans, a thrifty row goes on for far smaller savings, as early hopes run low."""


class Proposal(NamedTuple):
    """Plans to try. Each may have ``numbers`` of its own, as a ``BoxCall`` does."""

    points: Points
    numbers: Sequence[Mapping[int, float]] = ()


class Request(NamedTuple):
    """An alternative to ask the box about, and the row's plan and case that lead to it."""

    key: Key
    row: "Row"
    point: Points
    numbers: Mapping[int, float]
    case: int


class Row:
    """``answers`` are those of the whole table. ``plans`` is how many to list; by default, those that tie."""

    def __init__(self, number: int, task: Task, answers: Mapping[Key, Answer], *, budget: int, plans: int | None):
        self.number, self.task, self.budget, self.plans = number, task, budget, plans
        self.history = CallHistory(task.space)
        self.thrifty = False
        """Whether it forgoes small savings, to end well within its budget."""
        self._answers = answers
        self._cases = list(range(len(task.space.cases)))
        """Those that last rejected a plan come first."""

    def trifle(self, share: float) -> float:
        """The share of its cost that is not worth more calls: up to ``share`` if it is thrifty, and otherwise 0."""
        tried = len(self.history.calls) + len(self.history.refined)
        return self.thrifty * share * min(1, tried / _SEASONED) ** 6

    def requests(self, batch: Proposal) -> Iterator[list[Request]]:
        """What to ask in order to judge the ``batch``, in waves. The next wave needs the answers to the last."""
        task, history, hardest = self.task, self.history, self._cases[0]
        if batch.numbers:
            keys = [task.keys(point[None], hardest, numbers)[0] for point, numbers in zip(*batch, strict=True)]
        else:
            keys = task.keys(batch.points, hardest)
        first = list(map(Request, keys, repeat(self), batch.points, batch.numbers or repeat({}), repeat(hardest)))
        yield first
        if len(self._cases) == 1:
            for request in first:
                self.take(request)
            return
        for request in sorted(first, key=lambda request: task.cost(request.point, request.numbers)):
            if (call := self._verdict(request)) is None:
                continue
            today = np.array_equal(request.point, task.space.start)
            if today or (call.accepted and (call.numbers or self._would_be_listed(call))):
                keys = task.all_keys(request.point, request.numbers)
                for cases in (self._cases[:_FIRST_CASES], self._cases[_FIRST_CASES:]):
                    if today or ((call := self._verdict(request)) and call.accepted):
                        yield [request._replace(key=keys[case], case=case) for case in cases]
                self.take(request)
            else:
                history.add(call)

    def take(self, request: Request) -> None:
        """Add a plan to the history, if the answers decide it."""
        known = not request.numbers and request.point.tobytes() in self.history.tried
        if not known and (call := self._verdict(request)) is not None and call.sure:
            self.history.add(call)

    def _would_be_listed(self, call: BoxCall) -> bool:
        history = self.history
        return (
            history.best is None
            or call.cost < history.bar(self.plans)
            or history.rank(call) < history.rank(history.best)
        )

    def _verdict(self, request: Request) -> BoxCall | None:
        task, point, numbers = self.task, request.point, request.numbers
        keys = task.all_keys(point, numbers) if len(self._cases) > 1 else [request.key]
        answered = [(case, self._answers[keys[case]]) for case in self._cases if keys[case] in self._answers]
        for case, answer in answered:
            if not task.accepts(answer, case):
                self._cases.insert(0, self._cases.pop(self._cases.index(case)))
                return BoxCall(point, answer.outcome, False, task.cost(point, numbers), answer.lead, numbers)
        if not answered:
            return None
        answer = answered[0][1]
        return BoxCall(
            point, answer.outcome, True, task.cost(point, numbers), answer.lead, numbers, len(answered) == len(keys)
        )

    def listed(self) -> list[BoxCall]:
        """The plans to report, each as far as it was refined."""
        found = {call.point.tobytes(): call for call in self.history.plans(self.plans)}
        refined = sorted((call for call in self.history.refined if call.accepted), key=lambda call: -call.cost)
        ranked = sorted((found | {call.point.tobytes(): call for call in refined}).values(), key=lambda call: call.cost)
        return ranked[: self.plans] if self.plans else [call for call in ranked if call.cost == ranked[0].cost]

    def relied_on(self) -> list[Request]:
        """The answers without which the plans that are listed would not be sure."""
        calls = [start] if (start := self.reached()) else self.listed()
        return [
            Request(key, self, call.point, call.numbers, case)
            for call in calls
            for case, key in enumerate(self.task.all_keys(call.point, call.numbers))
        ]

    def plan(self, call: BoxCall) -> Plan:
        return self.task.plan(
            call, [self._answers[key].outcome for key in self.task.all_keys(call.point, call.numbers)]
        )

    def advice(self, stopped: Reason | None, doubted: Container[Key]) -> Advice:
        """What the answers prove, less the ``doubted`` ones. ``stopped`` is why the search ended early, if it did."""
        task, history, space = self.task, self.history, self.task.space
        if task.answer is not None:
            return task.answer
        today = task.all_keys(space.start)
        outcome = (
            either([self._answers[key].outcome for key in today])
            if all(map(self._answers.__contains__, today))
            else None
        )
        unknown = tuple(space.moves.names[position] for position in sorted(space.origin.vague))
        reached = self.reached()
        calls = [reached] if reached else self.listed()
        calls = [call for call in calls if not any(key in doubted for key in task.all_keys(call.point, call.numbers))]
        if reached and calls:
            return Advice(Status.REACHED, outcome=outcome, unknown=unknown, calls=history.spent)
        history.cheapest_untried(1, below=history.least_cost)
        bound = min(history.lower_bound(), history.least_cost)
        gridded = any(
            (axis.unit or axis.span) and space.open[position].sum() > 1 for position, axis in enumerate(task.axes)
        )
        # Off a range's grid, nothing is proven.
        refinable = any(space.open[position].sum() > 1 for position in task.rates)
        reason: Reason | None
        if calls and calls[0].cost <= bound == history.least_cost:
            status, reason = Status.OPTIMAL, Reason(Cause.GRID) if gridded else None
        elif bound == math.inf:
            status = Status.UNDECIDED if refinable else Status.IMPOSSIBLE
            reason = Reason(Cause.GRID_REJECTED if gridded else Cause.NOT_SURE if unknown else Cause.NONE_ACCEPTED)
        else:
            status = Status.BEST_FOUND if calls else Status.UNDECIDED
            reason = Reason(Cause.METHOD_STOPPED, count=history.spent)
            reason = stopped or (
                Reason(Cause.BUDGET_SPENT, count=self.budget) if history.spent >= self.budget else reason
            )
        if reason is not None and not calls and history.calls:
            seen = dict.fromkeys(call.outcome for call in history.calls)
            reason = Reason(reason.cause, **reason.fields, answered=_summary(list(seen)))
        bound = min(bound, space.floor) if refinable else bound
        plans = tuple(map(self.plan, calls))
        return Advice(status, plans, outcome, reason, bound, unknown=unknown, calls=history.spent)

    def reached(self) -> BoxCall | None:
        """The start, if it is accepted."""
        start = self.history.tried.get(self.task.space.start.tobytes())
        return start if start is not None and start.accepted else None


def _summary(outcomes: list[str | float]) -> str:
    """Many numbers are told by their range, which shows how near the search came."""
    if len(outcomes) > 3 and not any(isinstance(outcome, str | bool) for outcome in outcomes):
        return f"{min(outcomes):.6g} … {max(outcomes):.6g}"
    return listing(map(outcome_text, outcomes))
