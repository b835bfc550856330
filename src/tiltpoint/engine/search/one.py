"""Plans for one alternative, lightest first: from the search or, where no circuit fits, from the solver."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

import numpy as np

from tiltpoint.base.clock import Clock, OutOfTimeError
from tiltpoint.engine.check import Checker
from tiltpoint.engine.circuit.accept import circuit_of
from tiltpoint.engine.search.branching import Branching
from tiltpoint.engine.search.checks import Checks
from tiltpoint.problem.case import Case
from tiltpoint.problem.options import Choice, Options, Pattern
from tiltpoint.problem.question import Question

if TYPE_CHECKING:
    from tiltpoint.engine.solver.program import Solver

Engine = Literal["auto", "solver"]


class PlanSearch:
    """Finds plans that work in every case or, given ``only``, in that case. May raise ``OutOfTimeError``."""

    def __init__(
        self,
        question: Question,
        options: Options,
        checker: Checker,
        clock: Clock,
        engine: Engine,
        only: Case | None = None,
        *,
        ties: bool = False,
    ) -> None:
        self._question, self.options, self._checker, self._clock, self._only = question, options, checker, clock, only
        self._patterns: list[Pattern] = []
        self._search: Branching | None = None
        self._solver: Solver | None = None
        self.bound = options.floor
        """No plan that is left weighs less."""
        if engine == "auto" and only is None and (circuit := circuit_of(question)) is not None:
            checks, row = Checks(question, options.menu, clock, checker), np.zeros(1, np.intp)
            self._search = Branching(checks, circuit, row, further=True, ties=ties)

    def exclude(self, pattern: Pattern) -> None:
        self._patterns.append(pattern)
        if proposer := self._search or self._solver:
            proposer.exclude(pattern)

    def lightest(self) -> Choice | None:
        """The lightest plan that is not excluded; ``None`` proves that there is none.

        One that weighs more than ``bound`` is the best that was found in time.
        """
        found = None
        try:
            if (search := self._search) is not None:
                try:
                    search.run()
                finally:
                    weights, plans = search.found()
                    self.bound = search.bounds().item()
                    found = plans.choice(self._question.moves, 0) if weights.item() < math.inf else None
                if not search.given_up.item():
                    if found is not None and self._failing(found):
                        raise AssertionError("The search proposed a plan that does not work.")
                    return found
                self._search = None
            solved = self._solved()
            return min(solved, found, key=self.options.weight) if solved and found else solved
        except OutOfTimeError:
            if found is None:
                raise
            return self.trimmed(found)

    def _solved(self) -> Choice | None:
        from tiltpoint.engine.solver.program import Solver

        question = self._question
        if (solver := self._solver) is None:
            solver = self._solver = Solver(question, self.options, self._checker.lookup, self._clock, self.bound)
            # The unluckiest case often settles the matter alone.
            start = self._checker.start
            solver.learn(self._only or Case.extreme(question.model, start, high=question.target.downward))
            for pattern in (*self.options.forbidden, *self._patterns):
                solver.exclude(pattern)
        while True:
            plan = solver.lightest()
            self.bound = solver.bound
            if plan is None or self._only:
                return plan
            if (case := self._failing(plan)) is None:
                return plan if self.options.weight(plan) <= self.bound else self.trimmed(plan)
            solver.learn(case)

    def proven(self) -> Choice | None:
        """``lightest``, but out of time unless it is proven."""
        plan = self.lightest()
        if plan is not None and self.options.weight(plan) > self.bound:
            raise OutOfTimeError
        return plan

    def ties(self) -> int | None:
        """How many plans match the first, where one pass over the circuit has counted them all."""
        return (self._search and self._search.ties(np.array([self.bound])).item()) or None

    def _failing(self, plan: Choice) -> Case | None:
        return self._checker.failing(plan, self._question.conditions, downward=self._question.target.downward)

    def trimmed(self, plan: Choice) -> Choice:
        """Drop or shorten one change at a time, for as long as the plan still works."""
        while True:
            weight = self.options.weight(plan)
            lighter = (smaller for smaller in self._smaller(plan) if self.options.weight(smaller) < weight)
            working = next((smaller for smaller in lighter if not self._failing(smaller)), None)
            if working is None:
                return plan
            plan = working

    def _smaller(self, plan: Choice) -> Iterator[Choice]:
        for action in plan.actions:
            fewer = tuple(other for other in plan.actions if other != action)
            if (shifts := self._question.moves.shifts(fewer)) is not None:
                yield Choice(fewer, shifts, plan.moves)
        for position in plan.moves:
            yield plan._replace(moves={other: option for other, option in plan.moves.items() if other != position})
            for option in self.options.within(plan, position):
                yield plan._replace(moves={**plan.moves, position: option})
