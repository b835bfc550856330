"""One question about one alternative: what all the questions about plans start from."""

import math
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np

from tiltpoint.base.clock import TIME_LIMIT, Clock
from tiltpoint.base.errors import InputError
from tiltpoint.engine.check import Checker
from tiltpoint.engine.evaluate.evaluator import marginals
from tiltpoint.engine.search.one import Engine, PlanSearch
from tiltpoint.model.alternatives import Alternative, Alternatives
from tiltpoint.plans.advice import Plan
from tiltpoint.problem.menu import Menu
from tiltpoint.problem.moves import Known, known, moved
from tiltpoint.problem.options import Choice, Options, Pattern
from tiltpoint.problem.question import Question

NOTHING = Choice()
MAX_PLANS = 1000
FOR_PEOPLE = 3
"""Where people read them, this many varied plans are shown unless they ask otherwise."""


@dataclass(slots=True)
class Effort:
    """How much to find out about each alternative, and how hard to try."""

    engine: Engine = "auto"
    time_limit: float = TIME_LIMIT
    plans: int = 1
    varied: bool = False
    first: int = sys.maxsize
    """Only this many of a table's rows get ``plans``. The others get their cheapest."""
    ties: bool = False
    """Whether rows that share their passes count their ties, as a row on its own always does."""
    levers: bool = False
    check: Callable[[], None] | None = None
    """Called between the steps of long work, which it cancels by raising an exception."""

    def __post_init__(self) -> None:
        if self.engine not in ("auto", "solver"):
            raise InputError(f'The engine is "auto" or "solver", not "{self.engine}".')
        if not isinstance(self.time_limit, float | Real) or not self.time_limit > 0:
            raise InputError(f"The time limit must be above 0 seconds, not {self.time_limit!r}.")
        if self.plans not in range(1, MAX_PLANS + 1):
            raise InputError(f"Ask for 1 to {MAX_PLANS} plans, not {self.plans!r}.")


class Planner:
    """Finds, checks and describes the plans of the alternative ``start``, all within one time limit."""

    def __init__(self, question: Question, start: Alternative, effort: Effort, clock: Clock | None = None) -> None:
        self.question, self.start, self.effort = question, start, effort
        self.clock = clock or Clock(effort.time_limit, effort.check)
        self.checker = Checker(question.model, question.kept, start, self.clock)
        self.options = Options(Menu(question.price_list, Alternatives.of(question.model, [start])))
        self.unknown = [p for p in question.positions if len(start.possible(p)) > 1] if start.vague else []
        """The positions of the unknown inputs that the question involves."""
        self.uncertain = bool(self.unknown) or not self.checker.lookup.crisp

    def about(self, question: Question | None = None, start: Alternative | None = None) -> "Planner":
        """A related planner, within the same time limit."""
        return Planner(question or self.question, start or self.start, self.effort, self.clock)

    def search(self, *, stale: Sequence[Choice] = (), ties: bool = False) -> PlanSearch:
        """The inputs and actions that ``stale`` plans use cost double."""
        options = self.options
        if stale:
            moved = {position for choice in stale for position in choice.moves}
            options = Options(options.menu.doubling(moved, {action for choice in stale for action in choice.actions}))
        return PlanSearch(self.question, options, self.checker, self.clock, self.effort.engine, ties=ties)

    def cheapest(self, *excluded: Pattern) -> Choice | None:
        """The lightest plan outside these patterns, which may be to do nothing. Proven, or ``OutOfTimeError``."""
        if not any(pattern.matches(NOTHING) for pattern in excluded) and self.works(NOTHING):
            return NOTHING
        search = self.search()
        for pattern in excluded:
            search.exclude(pattern)
        return search.proven()

    def at_end(self) -> bool:
        """Whether "better" is asked of what is surely best already, or "worse" of the worst, and all else is met."""
        goal, end = self.question.goal, self.question.target.end
        if end is None or not self.works(NOTHING):
            return False
        if (possible := self.checker.possible(goal, NOTHING)) is not None:
            return possible == [end]
        there = np.tile(np.arange(len(goal.scale)) == end, (len(goal.scale), 1))
        return self.checker.failing(NOTHING, {goal: there}) is None

    def works(self, choice: Choice) -> bool:
        """Whether ``choice`` keeps within the limits and meets the conditions in every case."""
        return self.options.weight(choice) < math.inf and not self.checker.failing(choice, self.question.conditions)

    def outcome(self, choice: Choice = NOTHING) -> Known | None:
        """The goal's value after ``choice``; ``None`` where too much is unknown to tell."""
        goal = self.question.goal
        possible = self.checker.possible(goal, choice)
        if possible is None:
            size = {position: len(self.question.moves.scales[position]) for position in choice.touched}
            after = self.start.having(
                {p: tuple(float(value in self.ends(choice, p)) for value in range(size[p])) for p in choice.touched}
            )
            try:
                possible = np.flatnonzero(marginals(self.question.model, after, [goal], "set")[0]).tolist()
            except InputError:
                return None
        return known(goal.scale, possible)

    def plan(self, choice: Choice, chance: float | None = None) -> Plan:
        """``choice`` in the user's words."""
        moves, start = self.question.moves, self.start
        changes = [
            choice.change(moves, start, position)
            for position in choice.touched
            if position in choice.moves or self.ends(choice, position) != start.possible(position)
        ]
        effects = [moved(node, pairs) for node, pairs in self.checker.motions(choice)]
        actions = tuple([moves.actions[number].name for number in choice.actions])
        return Plan(self.options.cost(choice), tuple(changes), actions, self.outcome(choice), tuple(effects), chance)

    def ends(self, choice: Choice, position: int) -> list[int]:
        """Where ``choice`` takes an input, from each value that it may have today."""
        return [choice.end(position, value) for value in self.start.possible(position)]
