"""Plans for one alternative, lightest first: an engine proposes, and the checker accepts or names a failing case."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from tiltpoint.base.clock import Clock, OutOfTimeError
from tiltpoint.engine.check import Checker
from tiltpoint.engine.circuit.accept import circuit_of
from tiltpoint.engine.circuit.branching import Branching
from tiltpoint.engine.circuit.joins import TooLargeError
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
    ) -> None:
        self._question, self.options, self._checker, self._clock, self._only = question, options, checker, clock, only
        self._patterns = options.forbidden()
        # The unluckiest case often settles the matter alone.
        self._case = only or Case.extreme(question.model, options.start, high=question.target.downward)
        circuit = circuit_of(question) if engine == "auto" else None
        self._proposer: Branching | Solver
        if circuit is None:
            self._proposer = self._solver(0)
        else:
            self._proposer = Branching(question, options, circuit, checker.today, self._case, clock)
            for pattern in self._patterns:
                self._proposer.exclude(pattern)

    @property
    def bound(self) -> float:
        """No plan that is left weighs less."""
        return self._proposer.bound

    def exclude(self, pattern: Pattern) -> None:
        self._patterns.append(pattern)
        self._proposer.exclude(pattern)

    def lightest(self) -> Choice | None:
        """The lightest plan that is not excluded; ``None`` proves that there is none.

        One that weighs more than ``bound`` is the best that was found in time.
        """
        while True:
            try:
                plan = self._proposer.lightest()
                if plan is None:
                    return None
                case = None if self._only else self._failing(plan)
                if case is None:
                    return plan if self._only or self.options.weight(plan) <= self.bound else self.trimmed(plan)
                self._proposer.learn(case)
            except TooLargeError:
                self._proposer = self._solver(self.bound)

    def proven(self) -> Choice | None:
        """``lightest``, but out of time unless it is proven."""
        plan = self.lightest()
        if plan is not None and self.options.weight(plan) > self.bound:
            raise OutOfTimeError
        return plan

    def ties(self) -> int | None:
        """How many plans weigh as little as the first, where one pass over the circuit has counted them all."""
        proposer, moves, weighing = self._proposer, self._question.moves, self.options.weighing
        if not isinstance(proposer, Branching) or moves.actions or moves.forbidden or not weighing.exact:
            return None
        if not self._checker.lookup.crisp or any(p in self.options.start.vague for p in self._question.positions):
            return None
        return proposer.count_first()

    def _failing(self, plan: Choice) -> Case | None:
        return self._checker.failing(plan, self._question.conditions, downward=self._question.target.downward)

    def _solver(self, bound: float) -> "Solver":
        from tiltpoint.engine.solver.program import Solver

        solver = Solver(self._question, self.options, self._checker.lookup, self._clock, bound)
        solver.learn(self._case)
        for pattern in self._patterns:
            solver.exclude(pattern)
        return solver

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
            yield Choice(fewer, self._question.moves.shifts(fewer) or {}, plan.moves)
        for position, end in plan.moves.items():
            yield plan._replace(moves={other: value for other, value in plan.moves.items() if other != position})
            for value in range(len(self._question.moves.scales[position])):
                if value != end and self.options.passing(position, value, plan.shifts.get(position))[end]:
                    yield plan._replace(moves={**plan.moves, position: value})
