"""Asking the solver for a case in which a plan fails, where there are too many to follow."""

from functools import cache

from ortools.sat.python import cp_model

from tiltpoint.base.clock import Clock, OutOfTimeError
from tiltpoint.engine.solver.encoding import Encoding, OneOf, chosen
from tiltpoint.model.alternatives import Alternative
from tiltpoint.model.model import Model
from tiltpoint.problem.case import Case
from tiltpoint.problem.options import Choice
from tiltpoint.problem.question import Conditions


def refute(model: Model, start: Alternative, choice: Choice, conditions: Conditions, clock: Clock) -> Case | None:
    """A case in which ``choice`` breaks one of the ``conditions``; ``None`` proves that there is none."""
    encoding = Encoding(model)
    inputs: dict[int, OneOf] = {}
    results: dict[tuple[int, int], OneOf] = {}

    def before(position: int) -> OneOf:
        inputs[position] = encoding.one_of(start.possible(position))
        return inputs[position]

    def after(position: int) -> OneOf:
        return encoding.grouped((choice.end(position, value), literal) for value, literal in inputs[position].items())

    @cache
    def settle(index: int, row: int) -> OneOf:
        rules = model.nodes[index].rules
        assert rules is not None
        results[index, row] = encoding.one_of(rules.allowed[row].nonzero()[0].tolist())
        return results[index, row]

    today, afterwards = (encoding.copy(list(conditions), world, settle) for world in (before, after))
    failures = []
    for node, accepts in conditions.items():
        for now, literal in today[node.index].items():
            failures.append(failure := encoding.program.new_bool_var(""))
            fine = [~other for value, other in afterwards[node.index].items() if accepts[now, value]]
            encoding.program.add_bool_and([literal, *fine]).only_enforce_if(failure)
    encoding.program.add_bool_or(failures)

    status, solver = encoding.solve(clock)
    if status == cp_model.INFEASIBLE:
        return None
    if status == cp_model.UNKNOWN:
        raise OutOfTimeError
    values = list(Case.extreme(model, start, high=False).inputs)
    for position, literals in inputs.items():
        values[position] = chosen(solver, literals)
    return Case(model, values, {rule: chosen(solver, literals) for rule, literals in results.items()}, False)
