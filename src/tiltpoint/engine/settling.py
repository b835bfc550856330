"""A smallest set of inputs that keeps an aggregate within some values, whatever the other inputs are."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np

from tiltpoint.base.clock import Clock, OutOfTimeError
from tiltpoint.engine.check import Checker
from tiltpoint.engine.circuit.cheapest import Lightest
from tiltpoint.engine.circuit.compile import compiled
from tiltpoint.engine.evaluate.weigh import used_twice
from tiltpoint.model.alternatives import Alternative
from tiltpoint.model.attribute import Node
from tiltpoint.model.model import Model
from tiltpoint.problem.case import Case
from tiltpoint.problem.moves import Mask
from tiltpoint.problem.options import Choice

if TYPE_CHECKING:
    from tiltpoint.engine.solver.encoding import Encoding, Literal, OneOf

_MAX_TREE_WORK = 100_000


class Settling(NamedTuple):
    positions: frozenset[int]
    lower_bound: int
    """No smaller set does it."""


def settle(model: Model, goal: Node, start: Alternative, inside: Mask, clock: Clock) -> Settling:
    """``inside`` marks the goal's values to keep to, which ``start`` as a whole must do."""
    cone = model.cone(goal)
    found = None if used_twice(cone) else _on_tree(model, cone, start, inside)
    return _by_hitting(model, goal, start, inside, clock) if found is None else Settling(found, len(found))


def _on_tree(model: Model, cone: Iterable[Node], start: Alternative, inside: Mask) -> frozenset[int] | None:
    """Branches are independent, so keep the fewest inputs for each set of values that a branch can be held to."""
    held: dict[int, list[tuple[Mask, frozenset[int]]]] = {}
    for node in cone:
        if node.rules is None:
            position, values = model.position[node.index], np.arange(len(node.scale))
            free = values >= 0, frozenset[int]()
            held[node.index] = [free, (np.isin(values, start.possible(position)), frozenset([position]))]
            continue
        tables = [(node.rules.allowed.reshape(*node.rules.shape, -1), frozenset[int]())]
        for argument in node.arguments:
            if len(tables) * len(held[argument]) > _MAX_TREE_WORK:
                return None
            best: dict[bytes, tuple[Mask, frozenset[int]]] = {}
            for table, inputs in tables:
                for mask, more in held[argument]:
                    rest = np.asarray(table[mask].any(axis=0))
                    if (key := rest.tobytes()) not in best or len(inputs) + len(more) < len(best[key][1]):
                        best[key] = rest, inputs | more
            tables = list(best.values())
        held[node.index] = tables
    return min((inputs for mask, inputs in tables if inside[mask].all()), key=len)


class _Escapes:
    """Finds inputs outside a set that, changed together, can take the goal outside its values."""

    def __init__(self, model: Model, goal: Node, start: Alternative, inside: Mask, clock: Clock) -> None:
        self._model, self._goal, self._start, self._inside, self._clock = model, goal, start, inside, clock
        self.positions = [model.position[node.index] for node in model.inputs_of(goal)]
        self._circuit = compiled(model, [goal])
        if self._circuit is not None:
            leaves = zip(self._circuit.leaves.positions.tolist(), self._circuit.leaves.values.tolist(), strict=True)
            self._moved = np.array([value not in start.possible(position) for position, value in leaves])

    def find(self, held: Collection[int]) -> frozenset[int] | None:
        self._clock.left()
        circuit, model, start = self._circuit, self._model, self._start
        if circuit is None:
            free = {p: (1.0,) * len(model.inputs[p].scale) for p in self.positions if p not in held}
            within = {self._goal: np.tile(self._inside, (len(self._inside), 1))}
            case = Checker(model, [self._goal], start.having(free), self._clock).failing(Choice(), within)
            return None if case is None else frozenset(p for p in free if case.inputs[p] not in start.possible(p))
        prices = np.ones(len(model.inputs))
        prices[list(held)] = math.inf
        leaves = np.append(np.where(self._moved, prices[circuit.leaves.positions], 0), [0] * len(circuit.leaves.rules))
        lightest = Lightest(circuit, leaves, circuit.roots[~self._inside[circuit.outcomes[0]]].tolist())
        return None if lightest.weight == math.inf else frozenset(circuit.leaves.positions[lightest.leaves()].tolist())


def _require_extreme(
    encoding: "Encoding",
    holds: Mapping[int, "Literal"],
    model: Model,
    goal: Node,
    start: Alternative,
    inside: Mask,
    high: bool,
) -> None:
    case = Case.extreme(model, start, high=high)

    def value(position: int) -> "OneOf":
        held, free = holds[position], model.inputs[position].scale.worst_first[-1 if high else 0]
        return encoding.grouped([(case.inputs[position], held), (free, cast("Literal", ~held))])

    outcome = encoding.copy([goal], value, lambda index, row: {case.result(index, row): encoding.true})[goal.index]
    encoding.program.add_bool_and([~literal for own, literal in outcome.items() if not inside[own]])


def _by_hitting(model: Model, goal: Node, start: Alternative, inside: Mask, clock: Clock) -> Settling:
    """Every settling set meets every escape, so the smallest that meets those known is a lower bound.

    Where it does not settle, it reveals more escapes (implicit hitting sets; Ignatiev and others, 2019). It must also
    hold with all other inputs at their worst, and at their best, which under monotone rules leaves no escape.
    """
    from ortools.sat.python import cp_model

    from tiltpoint.engine.solver.encoding import Encoding

    escapes = _Escapes(model, goal, start, inside, clock)
    encoding = Encoding(model)
    holds = {position: encoding.program.new_bool_var("") for position in escapes.positions}
    encoding.program.minimize(sum(holds.values()))
    for high in (False, True):
        _require_extreme(encoding, holds, model, goal, start, inside, high)
    best, bound = set(escapes.positions), 0
    met: Counter[int] = Counter()

    def escape_from(held: Collection[int]) -> frozenset[int] | None:
        if (escape := escapes.find(held)) is not None:
            encoding.program.add_bool_or([holds[position] for position in escape])
            met.update(escape)
        return escape

    with suppress(OutOfTimeError):
        trial: set[int] = set()
        while bound < len(best):
            while (escape := escape_from(trial)) is not None:
                trial.add(max(sorted(escape), key=met.__getitem__))
            if len(trial) <= len(best) + 1:
                for position in sorted(trial, key=lambda position: (met[position], position)):
                    if escape_from(trial - {position}) is None:
                        trial.remove(position)
                best = min(best, trial, key=len)
            status, solver = encoding.solve(clock)
            if status != cp_model.OPTIMAL:
                break
            trial = {position for position, literal in holds.items() if solver.boolean_value(literal)}
            bound = len(trial)
    return Settling(frozenset(best), bound)
