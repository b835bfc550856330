"""The lightest plan that is not yet ruled out, from CP-SAT: for questions that are too large for a circuit.

The program holds one copy of the rules for each case in which some plan has failed.
"""

import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from ortools.sat.python import cp_model

from tiltpoint.base.clock import Clock, OutOfTimeError
from tiltpoint.engine.evaluate.lookup import Lookup
from tiltpoint.engine.solver.encoding import Encoding, Literal, OneOf
from tiltpoint.problem.case import Case
from tiltpoint.problem.moves import Shift
from tiltpoint.problem.options import Choice, Options, Pattern
from tiltpoint.problem.price_list import STAY
from tiltpoint.problem.question import Question


class _Option(NamedTuple):
    shift: Shift | None
    option: int
    weight: int
    literal: Literal


class Solver:
    """No plan weighs less than ``bound``. A plan offered at the time limit may weigh more than the lightest."""

    def __init__(self, question: Question, options: Options, lookup: Lookup, clock: Clock, bound: float) -> None:
        self._question, self._options, self._lookup, self._clock = question, options, lookup, clock
        self.bound = bound
        self._encoding = Encoding(question.model)
        program = self._program = self._encoding.program
        weights = options.action_weights
        self._actions = [program.new_int_var(0, int(weight < math.inf), "") for weight in weights]
        for action, other in np.argwhere(question.moves.needs).tolist():
            program.add_implication(self._actions[action], self._actions[other])
        for action, other in np.argwhere(np.triu(question.moves.clashes)).tolist():
            program.add_bool_or([~self._actions[action], ~self._actions[other]])
        self._choices = {position: list(self._choose(position)) for position in question.positions}
        changes = [(option.literal, option.weight) for own in self._choices.values() for option in own if option.weight]
        changes += [(action, int(w)) for action, w in zip(self._actions, weights, strict=True) if w < math.inf]
        literals = [literal for literal, _ in changes]
        program.minimize(cp_model.LinearExpr.weighted_sum(literals, [weight for _, weight in changes]))
        if question.moves.max_changes is not None:
            program.add(cp_model.LinearExpr.sum(literals) <= question.moves.max_changes)

    def lightest(self) -> Choice | None:
        """The next plan to check; ``None`` proves that there is none."""
        status, solver = self._encoding.solve(self._clock)
        if status == cp_model.INFEASIBLE:
            self.bound = math.inf
            return None
        if status == cp_model.UNKNOWN:
            raise OutOfTimeError
        actions = tuple(number for number, literal in enumerate(self._actions) if solver.boolean_value(literal))
        shifts = self._question.moves.shifts(actions)
        assert shifts is not None
        moves = {
            position: option.option
            for position, own in self._choices.items()
            for option in own
            if option.option != STAY and solver.boolean_value(option.literal)
        }
        plan = Choice(actions, shifts, moves)
        proven = self._options.weight(plan) if status == cp_model.OPTIMAL else solver.best_objective_bound
        self.bound = max(self.bound, proven)
        return plan

    def exclude(self, pattern: Pattern) -> None:
        matching = [self._actions[action] for action in pattern.actions]
        for position, mask in pattern.masks.items():
            own = self._choices[position]
            matching.append(
                self._encoding.union([option.literal for option in own if mask(option.shift)[option.option]])
            )
        self._program.add_bool_or([~literal for literal in matching])

    def learn(self, case: Case) -> None:
        """Plans must work in ``case``."""

        def ends(position: int) -> OneOf:
            start = case.inputs[position]
            return self._encoding.grouped(
                (self._options.price_list.ends.item(option, start if shift is None else shift[start]), literal)
                for shift, option, _, literal in self._choices[position]
            )

        def settle(index: int, row: int) -> OneOf:
            return {case.result(index, row): self._encoding.true}

        today = case.values(self._lookup)
        after = self._encoding.copy(self._question.kept, ends, settle)
        for node, accepts in self._question.conditions.items():
            wanted = accepts[today[node.index]]
            self._program.add_bool_and([~literal for value, literal in after[node.index].items() if not wanted[value]])

    def _choose(self, position: int) -> Iterator[_Option]:
        for shift, given in self._shifts(position):
            row = self._options.row(position, shift).tolist()
            open_options = [option for option in (*range(len(row) - 1), STAY) if row[option] < math.inf]
            for option, literal in self._encoding.one_of(open_options, given).items():
                yield _Option(shift, option, int(row[option]), literal)

    def _shifts(self, position: int) -> Iterator[tuple[Shift | None, Literal]]:
        """Each thing that the actions together can do to an input, with the literal for "they do"."""
        moves, program, encoding = self._question.moves, self._program, self._encoding
        if position not in moves.driven:
            yield None, encoding.true
            return
        pairs = list(zip(moves.actions, self._actions, strict=True))
        setters = [(action.sets[position], literal) for action, literal in pairs if position in action.sets]
        sets = encoding.one_of(sorted({STAY, *(value for value, _ in setters)}))
        for value, literal in setters:
            program.add_implication(literal, sets[value])
        for value in sets.keys() - {STAY}:
            program.add_bool_or([~sets[value], *(literal for other, literal in setters if other == value)])

        steppers = [(action.steps[position], literal) for action, literal in pairs if position in action.steps]
        total = cp_model.LinearExpr.weighted_sum([literal for _, literal in steppers], [steps for steps, _ in steppers])
        farthest = len(moves.scales[position]) - 1
        low = max(sum(min(steps, 0) for steps, _ in steppers), -farthest)
        high = min(sum(max(steps, 0) for steps, _ in steppers), farthest)
        effects = list(product(sets, range(low, high + 1)))
        for number, literal in encoding.one_of(range(len(effects))).items():
            value, steps = effects[number]
            program.add_implication(literal, sets[value])
            # Beyond the length of the scale, more steps change nothing.
            least, most = cp_model.INT_MIN if steps == low else steps, cp_model.INT_MAX if steps == high else steps
            program.add_linear_constraint(total, least, most).only_enforce_if(literal)
            yield moves.shift(position, None if value == STAY else value, steps), literal
