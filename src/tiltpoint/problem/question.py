"""A scenario, resolved against a model."""

import math
from collections.abc import Collection, Iterable, Mapping
from functools import partial

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import listing
from tiltpoint.base.settings import setting
from tiltpoint.model.attribute import Node
from tiltpoint.model.model import Model
from tiltpoint.model.scale import Scale
from tiltpoint.problem.moves import Mask, Moves
from tiltpoint.problem.price_list import PriceList
from tiltpoint.problem.scenario import Scenario
from tiltpoint.problem.target import Target, at_least, no_worse, read_target, require_order

Conditions = Mapping[Node, Mask]
"""For some aggregates: today's value by the value afterwards, true where that is acceptable."""

_NO_SCALE = Scale(["?"])
_MONEY = 10


class Question:
    """What is wanted of an alternative, and what may be done to it.

    ``target`` and ``moves`` replace those that the scenario gives. For a ``margin``, it is only a part of the user's.
    """

    def __init__(
        self,
        model: Model,
        scenario: Scenario,
        *,
        target: Target | None = None,
        moves: Moves | None = None,
        margin: bool = False,
    ) -> None:
        self.model, self.scenario, self.margin = model, scenario, margin
        self.goal = model.goal(scenario.goal)
        self.target = target or read_target(self.goal, scenario.to, or_worse=scenario.or_worse)
        self.moves = moves or resolve_moves(model, scenario, downward=self.target.downward)
        self.conditions = self._conditions(strict=target is None)
        self.kept = tuple(self.conditions)
        below = set(model.inputs_of(*self.kept))
        tied = {position for combination in self.moves.forbidden for position in combination} | self.moves.driven
        tied.update(position for action in self.moves.actions for position in action.when)
        self.extra = tuple(model.inputs[p] for p in sorted(tied) if model.inputs[p] not in below)
        """Inputs that no condition depends on, but that actions or forbidden combinations involve."""
        self.inputs = tuple(sorted((*below, *self.extra), key=lambda node: node.index))
        """The inputs that an alternative must give."""
        self.positions = tuple(model.position[node.index] for node in self.inputs)
        if moves is None and not margin:
            refuse_ambiguous_prices(self.moves, self.positions)
        self.price_list = PriceList(self.moves, self.positions)

    def __reduce__(self) -> tuple[object, ...]:
        """Another process resolves it again, which is less to send."""
        return partial(Question, target=self.target, margin=self.margin), (self.model, self.scenario)

    @property
    def monotone(self) -> bool:
        """Whether each condition is easier to meet the further the wanted way it ends, and the less far it starts."""
        for node, accepts in self.conditions.items():
            order = list(node.scale.worst_first)[:: -1 if self.target.downward else 1]
            ranked = accepts[order][:, order]
            if (ranked[:, :-1] > ranked[:, 1:]).any() or (ranked[1:] > ranked[:-1]).any():
                return False
        return True

    def _conditions(self, *, strict: bool) -> Conditions:
        conditions = {self.goal: self.target.accepts}

        def add(node: Node, accepts: Mask) -> None:
            conditions[node] = both = conditions.get(node, accepts) & accepts
            staying = node is self.goal and self.target.end is not None and both[self.target.end, self.target.end]
            if strict and both.sum() <= staying:
                raise InputError(f"This contradicts the target, {self.target.words}. Drop one of them.")

        for name in self.scenario.keep:
            with self.scenario.at("keep", f'"{name}"'):
                node = self.model.goal(name)
                require_order(node, 'Name its value under "require" instead.')
                add(node, no_worse(node.scale))
        for name, value in self.scenario.require.items():
            with self.scenario.at("require", f'"{name}"'):
                node = self.model.goal(name)
                add(node, at_least(node.scale, node.scale.index(value)).accepts)
        return conditions


def refuse_ambiguous_prices(moves: Moves, positions: Iterable[int]) -> None:
    """Beside prices in money, a step that costs 1 for want of a price would win every time."""
    scenario = moves.scenario
    stated = [entry["cost"] + entry.get("fixed_cost", 0) for entry in (*scenario.move, *scenario.action)]
    for cost in scenario.cost.values():
        stated += cost.values() if isinstance(cost, Mapping) else [cost]
    prices = [abs(price) for price in stated if price < math.inf]
    if scenario.default_cost is not None or len(prices) < 2 or min(prices) < _MONEY:
        return
    if unpriced := [f'"{moves.names[p]}"' for p in positions if moves.unpriced(p)]:
        raise InputError(
            f"{scenario.source}: the prices are all {_MONEY} or more, but there is none for {listing(unpriced)}, "
            f"where a step would cost only 1. Say what it costs with {setting('default_cost')}; "
            "with inf, only priced inputs move."
        )


def resolve(model: Model, scenario: Scenario) -> Question:
    """The scenario's question, resolved once for each model."""
    return model.memo(("question", scenario.key), lambda: Question(model, scenario))


def retargeted(question: Question, target: Target) -> Question:
    """The same costs and limits, towards another target."""
    if question.moves.withheld:
        return Question(question.model, question.scenario, target=target, moves=question.moves)
    key = "question", question.scenario.key, target.words
    return question.model.memo(key, lambda: Question(question.model, question.scenario, target=target))


def resolve_moves(model: Model, scenario: Scenario, *, downward: bool = False) -> Moves:
    """The scenario's costs and limits on the model's inputs."""

    def locate(name: str) -> int:
        node = model.find_input(name)
        model.require_complete(node)
        return model.position[node.index]

    def expand(name: str) -> list[int]:
        return [model.position[node.index] for node in model.inputs_of(model.find(name))]

    return Moves(
        [node.name for node in model.inputs],
        [node.declared_scale or _NO_SCALE for node in model.inputs],
        scenario,
        downward=downward,
        locate=locate,
        expand=expand,
    )


def offering(question: Question, actions: Collection[int]) -> Question:
    """The same question, with only these of its actions on offer. They go by their place in the scenario."""
    moves = question.moves.altered(withheld=frozenset(range(len(question.moves.actions))).difference(actions))
    return Question(question.model, question.scenario, target=question.target, moves=moves)


def level_questions(question: Question) -> list[tuple[str, Question]]:
    """Each value of the goal in the wanted direction, with the question of getting at least that far."""
    scale, downward = question.goal.scale, question.target.downward
    values = sorted(range(len(scale)), key=scale.ranks.__getitem__, reverse=downward)
    return [(scale.values[value], retargeted(question, at_least(scale, value, downward=downward))) for value in values]
