"""A DEX model as a box: searched as if its rules were hidden."""

import hashlib
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from tiltpoint.base.errors import InputError
from tiltpoint.base.settings import setting
from tiltpoint.blackbox.boxes.tasks import refuse_keys, require_size
from tiltpoint.blackbox.space import OptionSpace, Space
from tiltpoint.blackbox.task import Box, Rule, Task, either
from tiltpoint.blackbox.wanted import Accept, Answer, Wanted, listed
from tiltpoint.engine.evaluate.lookup import lookup
from tiltpoint.model.alternatives import Alternative, Alternatives
from tiltpoint.model.attribute import Node
from tiltpoint.model.model import Model
from tiltpoint.model.scale import Scale
from tiltpoint.plans.advice import already
from tiltpoint.problem.check import meets
from tiltpoint.problem.menu import Menu
from tiltpoint.problem.options import Options
from tiltpoint.problem.price_list import PriceList
from tiltpoint.problem.question import Question
from tiltpoint.problem.scenario import Scenario
from tiltpoint.problem.target import Target


def model_question(model: Model, scenario: Scenario, accept: Accept | None) -> Question:
    """The question of ``reach``. The target is ``accept`` or, without it, the scenario's."""
    if accept is None:
        return Question(model, scenario)
    refuse_keys(scenario, ("to", "or_worse"), f"and {setting('accept')} both name the target. Keep one.")
    scale = model.goal(scenario.goal).scale
    wanted = Wanted(_spelled(scale, accept))
    accepts = [wanted.judge(value)[1] for value in scale.values]
    return Question(model, scenario, target=Target(np.tile(accepts, (len(scale), 1)), str(wanted)))


def model_tasks(
    question: Question, starts: Alternatives, accept: Accept | None, valid: Rule | None = None
) -> tuple[Box, list[Task]]:
    model = question.model
    require_size([len(question.moves.scales[position]) for position in question.positions], len(starts))
    box, prices = ModelBox(model, question.kept), PriceList(question.moves, range(len(model.inputs)))
    # The other inputs cannot matter, so any value will do for them, and it stays.
    idle = [position for position in range(len(model.inputs)) if position not in question.positions]
    origins = [
        origin.having(dict.fromkeys(idle, 0))._replace(step_costs={**origin.step_costs, **dict.fromkeys(idle, np.inf)})
        for origin in map(starts.__getitem__, range(len(starts)))
    ]
    rules = hashlib.sha256()
    for node in dict.fromkeys(node for kept in question.kept for node in model.cone(kept)):
        rules.update(b"" if node.rules is None else repr(node.arguments).encode() + node.rules.results.tobytes())
    own_costs = origins[0].step_costs if origins else {}
    identity = {"goal": question.goal.name, "rules": rules.hexdigest()[:16], "own costs": own_costs}
    return Box(box, identity), [_task(question, box, prices, origin, accept, valid) for origin in origins]


def _spelled(scale: Scale, accept: Accept) -> Accept:
    return accept if callable(accept) else [scale.values[scale.index(str(name))] for name in listed(accept, "accept")]


def _task(
    question: Question,
    box: "ModelBox",
    prices: PriceList,
    origin: Alternative,
    accept: Accept | None,
    valid: Rule | None,
) -> Task:
    moves, goal, target = question.moves, question.goal, question.target
    if origin.vague or moves.actions or moves.per_unit:
        options = Options(Menu(prices, Alternatives.of(question.model, [origin])))
        space: Space = OptionSpace(options, origin, downward=target.downward)
    else:
        space = Space(moves, origin, downward=target.downward)
    values, outcomes = [scale.values for scale in moves.scales], goal.scale.values
    start = {name: either([values[p][case[p]] for case in space.cases]) for p, name in enumerate(moves.names)}
    today = [box.values(case) for case in space.cases]
    now = sorted({own[goal.index] for own in today})
    if accept is None:
        accept = [outcomes[value] for value in np.flatnonzero(target.accepts[now].any(axis=0)).tolist()]
    answer = None
    fine = all(meets(question.conditions, own, own) for own in today) and space.admits(space.start[None])[0]
    if now == [target.end] and fine and valid is None:
        unknown = tuple(moves.names[position] for position in sorted(origin.vague))
        answer = already(outcomes[now[0]], downward=target.downward, unknown=unknown, calls=len(today))
    kind = b"".join(accepts[today[0][node.index]].tobytes() for node, accepts in question.conditions.items())
    wanted = Wanted(_spelled(goal.scale, accept), outcomes)
    return Task(
        space, values, start, wanted, valid=valid, meets=partial(_meets, question, today), kind=kind, answer=answer
    )


def _meets(question: Question, today: Sequence[Sequence[int]], case: int, answer: Answer) -> bool:
    names = zip(question.kept, (answer.outcome, *answer.also), strict=True)
    after: Any = {node.index: node.scale.values.index(name) for node, name in names}
    return bool(meets(question.conditions, today[case], after))


class ModelBox:
    """A DEX model, of which only the aggregates that are ``shown`` are seen. The first is the goal."""

    def __init__(self, model: Model, shown: Sequence[Node]) -> None:
        self._lookup, self._shown, self._inputs = lookup(model, *shown), shown, model.inputs
        if not self._lookup.crisp:
            raise InputError(
                f'Some rules under "{shown[0].name}" have several results, and a box must give one. '
                'Use "reach", which allows for them.'
            )
        needed = model.inputs_of(*shown)
        self._indices = [{v: i for i, v in enumerate(n.scale.values)} if n in needed else None for n in model.inputs]
        for node in (*needed, *shown):
            if len(set(node.scale.values)) < len(node.scale):
                raise InputError(f'Two values of "{node.name}" have the same name. Rename one.')

    def values(self, inputs: Sequence[int]) -> list[int]:
        """Every node's value, by index."""
        return self._lookup.one(list(inputs))

    def __call__(self, alternatives: list[dict[str, Any]]) -> list[Answer]:
        answers = []
        for row in alternatives:
            inputs = [index[row[n.name]] if index else 0 for n, index in zip(self._inputs, self._indices, strict=True)]
            values = self.values(inputs)
            outcome, *also = (node.scale.values[values[node.index]] for node in self._shown)
            answers.append(Answer(outcome, also=tuple(also)))
        return answers
