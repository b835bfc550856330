"""The lightest plan that is not yet ruled out, by best-first branching over circuit passes.

A branch is a set of actions and, for some inputs, a subset of their options. One pass gives its lightest plan in
one case, which bounds every plan of the branch that works in all cases. A plan is ruled out by splitting its
branch into parts that together hold everything else (Lawler, 1972). Most questions never leave the first branch.
"""

import heapq
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from tiltpoint.base.clock import Clock
from tiltpoint.engine.circuit.accept import accepted
from tiltpoint.engine.circuit.cheapest import Lightest
from tiltpoint.engine.circuit.compile import counted
from tiltpoint.engine.circuit.joins import TooLargeError
from tiltpoint.engine.circuit.passes import Circuit
from tiltpoint.problem.case import Case
from tiltpoint.problem.moves import Mask
from tiltpoint.problem.options import Choice, Options, Pattern
from tiltpoint.problem.price_list import STAY, ActionSet, counting_only
from tiltpoint.problem.question import Question
from tiltpoint.problem.weighing import Numbers

MAX_WORK = 150_000_000
"""Circuit rows to pass over for one plan, before the solver is the better bet."""
_ROWS_PER_PASS = 40_000
"""What a pass costs beyond its rows."""


@dataclass(eq=False, slots=True)
class _Branch:
    action_set: int
    limits: Mapping[int, Mask]
    bound: float
    case: Case
    plan: Choice | None = None
    tried: list[Case] = field(default_factory=list)


class Branching:
    """Raises ``TooLargeError`` where the question is one for the solver."""

    def __init__(
        self,
        question: Question,
        options: Options,
        circuit: Circuit,
        today: Callable[[Case], Sequence[int]],
        case: Case,
        clock: Clock,
    ) -> None:
        self._question, self._options, self._circuit, self._values_in = question, options, circuit, today
        self._first_case, self._clock = case, clock
        self._action_sets = options.action_sets.listed
        self._opened = 0
        self._patterns: list[Pattern] = []
        self._queue: list[tuple[float, int, bool, int, _Branch]] = []
        self._serial = count()
        self._work = 0
        self._today: dict[Case, list[int]] = {}
        self._first_pass: Lightest | None = None
        self.bound: float = 0
        """No plan that is left weighs less."""

    def lightest(self) -> Choice | None:
        """The next plan to check; ``None`` proves that there is none."""
        queue, action_sets = self._queue, self._action_sets
        while True:
            self.bound = queue[0][0] if queue else math.inf
            if self._opened < len(action_sets) and action_sets[self._opened].weight < self.bound:
                self._push(_Branch(self._opened, {}, action_sets[self._opened].weight, self._first_case))
                self._opened += 1
                continue
            if self._options.action_sets.beyond < self.bound:
                self.bound = self._options.action_sets.beyond
                raise TooLargeError
            if not queue:
                return None
            branch = queue[0][-1]
            if branch.plan is None:
                weight, plan = self._solve(branch, branch.case)
                heapq.heappop(queue)
                branch.bound, branch.plan = max(branch.bound, weight), plan
                self._push(branch)
                continue
            for pattern in self._patterns:
                if self._options.matches(pattern, branch.plan):
                    shifts = action_sets[branch.action_set].shifts
                    self._split({position: mask(shifts.get(position)) for position, mask in pattern.masks.items()})
                    break
            else:
                return branch.plan

    def exclude(self, pattern: Pattern) -> None:
        self._patterns.append(pattern)
        self._work = 0

    def learn(self, case: Case) -> None:
        """The plan just offered fails in ``case``."""
        branch = self._queue[0][-1]
        assert branch.plan is not None
        if case not in branch.tried:
            weight, plan = self._solve(branch, case)
            if weight >= branch.bound:
                heapq.heappop(self._queue)
                branch.bound, branch.plan, branch.case = weight, plan, case
                self._push(branch)
                return
        # What keeps all these moves must add another to work in this case, so that part's bound rises.
        options = np.arange(self._options.price_list.width)
        rest = self._split({position: options == value for position, value in branch.plan.moves.items()})
        self._push(_Branch(branch.action_set, rest, branch.bound, case))

    def count_first(self) -> int | None:
        """How many plans of the first pass are as cheap as its lightest, with as few changes.

        ``None`` where some of them overshoot, since those may only be padded copies of the others.
        """
        first, weighing = self._first_pass, self._options.weighing
        assert first is not None
        if weighing.overshoot_span > 1:
            weights = weighing.favouring_overshoot(self._options.matrix({}))
            if self._within_cap(self._action_sets[0], weights, self._first_case)[0].weight != first.weight:
                return None
        return first.count()

    def _split(self, masks: Mapping[int, Mask]) -> dict[int, Mask]:
        """Replace the first branch by its parts outside ``masks``, and return the limits of the part inside."""
        branch = heapq.heappop(self._queue)[-1]
        inside = dict(branch.limits)
        for position, mask in masks.items():
            current = inside.get(position, True)
            if (outside := current & ~mask).any():
                self._push(_Branch(branch.action_set, {**inside, position: outside}, branch.bound, branch.case))
            inside[position] = current & mask
        return inside

    def _push(self, branch: _Branch) -> None:
        if branch.bound < math.inf:
            heapq.heappush(
                self._queue, (branch.bound, branch.action_set, branch.plan is None, -next(self._serial), branch)
            )

    def _solve(self, branch: _Branch, case: Case) -> tuple[float, Choice | None]:
        if self._work > MAX_WORK:
            raise TooLargeError
        self._clock.left()
        branch.tried.append(case)
        action_set = self._action_sets[branch.action_set]
        weights = self._options.matrix(action_set.shifts)
        for position, mask in branch.limits.items():
            weights[position, ~mask] = math.inf
        lightest, plan = self._within_cap(action_set, weights, case)
        if self._first_pass is None:
            self._first_pass = lightest
        return math.inf if plan is None else action_set.weight + lightest.weight, plan

    def _within_cap(self, action_set: ActionSet, weights: Numbers, case: Case) -> tuple[Lightest, Choice | None]:
        """Changes are counted only where the lightest plan has too many, and some other plan has not."""
        lightest, plan = self._pass(self._circuit, action_set, weights, case)
        most = self._question.moves.max_changes
        if plan is None or most is None or plan.size <= most:
            return lightest, plan
        fewest, _ = self._pass(self._circuit, action_set, counting_only(weights), case)
        if fewest.weight + len(action_set.actions) > most:
            return fewest, None
        circuit = counted(self._circuit, most)
        if circuit is None:
            raise TooLargeError
        return self._pass(circuit, action_set, weights, case)

    def _pass(
        self, circuit: Circuit, action_set: ActionSet, weights: Numbers, case: Case
    ) -> tuple[Lightest, Choice | None]:
        self._work += len(circuit) + _ROWS_PER_PASS
        if case not in self._today:
            values = self._values_in(case)
            self._today[case] = [values[node.index] for node in self._question.kept]
        positions, values_of, rules = self._circuit.leaves
        here = np.array(
            Choice(action_set.actions, action_set.shifts).applied(case.inputs) if action_set.shifts else case.inputs
        )
        moved = weights[positions, values_of]
        unmoved = np.where(here[positions] == values_of, weights[:, STAY][positions], math.inf)
        parts = [np.minimum(moved, unmoved)] if circuit is self._circuit else [moved, unmoved]
        if rules:
            parts.append(
                np.array([0 if case.result(index, row) == result else math.inf for index, row, result in rules])
            )
        roots = accepted(self._question, circuit, self._today[case], len(action_set.actions))
        lightest = Lightest(circuit, parts[0] if len(parts) == 1 else np.concatenate(parts), roots)
        if lightest.weight == math.inf:
            return lightest, None
        moves = {positions.item(leaf): values_of.item(leaf) for leaf in sorted(lightest.leaves())}
        return lightest, Choice(action_set.actions, action_set.shifts, moves)
