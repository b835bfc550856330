"""A DEX model as a box: searched as if its rules were hidden."""

import hashlib
from typing import Any

import numpy as np

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import listing
from tiltpoint.base.settings import setting
from tiltpoint.blackbox.space import Space
from tiltpoint.blackbox.task import Task, refuse_keys, refuse_unsupported
from tiltpoint.blackbox.wanted import Accept, Wanted, listed
from tiltpoint.engine.evaluate.lookup import lookup
from tiltpoint.model.alternatives import Alternative
from tiltpoint.model.attribute import Node
from tiltpoint.model.model import Model
from tiltpoint.model.rules import VAGUE
from tiltpoint.plans.advice import already
from tiltpoint.problem.question import resolve_moves
from tiltpoint.problem.scenario import Scenario
from tiltpoint.problem.target import read_target


def needed_inputs(model: Model, scenario: Scenario) -> tuple[Node, ...]:
    """The inputs that the goal or a forbidden combination depends on."""
    goal = model.goal(scenario.goal)
    with scenario.at("forbid"):
        return model.inputs_of(goal, *(model.find(name) for combination in scenario.forbid for name in combination))


def model_task(model: Model, origin: Alternative, scenario: Scenario, accept: Accept | None) -> Task:
    """The target is ``accept`` or, without it, the scenario's."""
    refuse_unsupported(scenario)
    goal = model.goal(scenario.goal)
    box, outcomes = ModelBox(model, goal), goal.scale.values
    needed = {model.position[node.index] for node in needed_inputs(model, scenario)}
    if unknown := [f'"{model.inputs[p].name}"' for p in sorted(needed) if origin.values[p] == VAGUE]:
        raise InputError(f'A box needs one value for {listing(unknown)}. Give it, or use "reach" for unknowns.')
    # The other inputs cannot matter, so any value will do for them, and it stays.
    idle = [position for position in range(len(model.inputs)) if position not in needed]
    own_costs = {**origin.step_costs, **dict.fromkeys(idle, np.inf)}
    origin = origin.having(dict.fromkeys(idle, 0))._replace(step_costs=own_costs)
    target = read_target(goal, scenario.to, or_worse=scenario.or_worse) if accept is None else None
    downward = target is not None and target.downward
    moves = resolve_moves(model, scenario, downward=downward)
    values = [scale.values for scale in moves.scales]
    start = {name: values[position][origin.values[position]] for position, name in enumerate(moves.names)}

    answer = None
    if target is None:
        refuse_keys(scenario, ("to", "or_worse"), f"and {setting('accept')} both name the target. Keep one.")
        if not callable(accept):
            accept = [outcomes[goal.scale.index(str(name))] for name in listed(accept, "accept")]
    else:
        today = outcomes.index(box([start])[0])
        accept = [outcomes[value] for value in np.flatnonzero(target.accepts[today]).tolist()]
        if today == target.end and not moves.forbids(np.array(origin.values)[:, None]).item():
            answer = already(outcomes[today], downward=downward, calls=1)
    rules = hashlib.sha256()
    for node in model.cone(goal):
        rules.update(b"" if node.rules is None else repr(node.arguments).encode() + node.rules.results.tobytes())
    identity = {"goal": goal.name, "rules": rules.hexdigest()[:16], "own costs": own_costs}
    return Task(box, Space(moves, origin, downward=downward), values, start, Wanted(accept, outcomes), identity, answer)


class ModelBox:
    """A DEX model, of which only the goal's value is seen."""

    def __init__(self, model: Model, goal: Node) -> None:
        self._lookup, self._goal, self._inputs = lookup(model, goal), goal, model.inputs
        if not self._lookup.crisp:
            raise InputError(
                f'Some rules under "{goal.name}" have several results, and a box must give one. '
                'Use "reach", which allows for them.'
            )
        needed = model.inputs_of(goal)
        self._indices = [{v: i for i, v in enumerate(n.scale.values)} if n in needed else None for n in model.inputs]
        for node in (*needed, goal):
            if len(set(node.scale.values)) < len(node.scale):
                raise InputError(f'Two values of "{node.name}" have the same name. Rename one.')

    def __call__(self, alternatives: list[dict[str, Any]]) -> list[str]:
        outcomes = []
        for row in alternatives:
            values = [index[row[n.name]] if index else 0 for n, index in zip(self._inputs, self._indices, strict=True)]
            outcomes.append(self._goal.scale.values[self._lookup.one(values)[self._goal.index]])
        return outcomes
