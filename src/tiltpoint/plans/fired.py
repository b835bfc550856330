"""Carrying plans out, and the rules that they fire on their way to the goal."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from tiltpoint.model.alternatives import Alternative, Alternatives
from tiltpoint.model.attribute import Node
from tiltpoint.model.cells import read_value
from tiltpoint.model.model import Model
from tiltpoint.plans.advice import Plan
from tiltpoint.plans.answers import Answers
from tiltpoint.plans.planner import NOTHING, Planner
from tiltpoint.present.language import Language
from tiltpoint.problem.moves import Change, Known, known


@dataclass(frozen=True, slots=True)
class FiredRule:
    """The rule that gives an aggregate its new value."""

    attribute: str
    number: int | None
    """Its place in the table, from 1; ``None`` where an unknown leaves several."""
    when: tuple[Change, ...]
    """Each argument, today and afterwards."""
    before: Known
    after: Known


def carried_out(model: Model, start: Alternative, changes: tuple[Change, ...]) -> Alternative:
    """``start`` after a plan's ``changes``."""
    nodes = [model.find(change.attribute) for change in changes]
    pairs = zip(nodes, changes, strict=True)
    return start.having({model.position[node.index]: read_value(node.scale, change.result) for node, change in pairs})


def with_plans(answered: Iterable[Answers], say: Language, *, originals: bool) -> Alternatives:
    """Each alternative as it would be after each of its plans, following the ``originals`` if wanted."""
    named = []
    for answers in answered:
        model = answers.question.model
        for row, advice in enumerate(answers):
            name, start = answers.alternatives.name(row), answers.alternatives[row]
            named += [(name, start)] * originals
            for number, plan in enumerate(advice.plans, 1):
                named.append((f"{name}, {say('column.plan')} {number}", carried_out(model, start, plan.changes)))
    return Alternatives.of(model, [row for _, row in named], [name for name, _ in named])


def fired_rules(planner: Planner, plan: Plan) -> tuple[FiredRule, ...]:
    """One for each aggregate that moves, from the inputs up."""
    model = planner.question.model
    afterwards = planner.about(start=carried_out(model, planner.start, plan.changes))

    def possible(when: Planner, node: Node) -> list[int]:
        if node.is_input:
            return when.start.possible(model.position[node.index])
        return when.checker.possible(node, NOTHING) or list(range(len(node.scale)))

    fired = []
    for effect in plan.effects:
        node = model.find(effect.attribute)
        arguments = [model.nodes[argument] for argument in node.arguments]
        values = [possible(afterwards, argument) for argument in arguments]
        number = None
        if node.rules is not None and all(len(each) == 1 for each in values):
            number = 1 + np.ravel_multi_index(values, node.rules.shape).item()
        when = tuple(
            Change(argument.name, known(argument.scale, possible(planner, argument)), known(argument.scale, after))
            for argument, after in zip(arguments, values, strict=True)
        )
        fired.append(FiredRule(node.name, number, when, effect.before, effect.after))
    return tuple(fired)
