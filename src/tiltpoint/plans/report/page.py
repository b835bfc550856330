"""What a report says of one alternative."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from tiltpoint.analyses.alternatives import selective_explanation
from tiltpoint.analyses.weights import weights
from tiltpoint.base.errors import InputError
from tiltpoint.engine.evaluate.evaluator import Outcome, evaluator_of_all
from tiltpoint.model.alternatives import Alternative
from tiltpoint.model.attribute import Node
from tiltpoint.plans.advice import Advice, Plan
from tiltpoint.plans.advise import advise
from tiltpoint.plans.charts import levels_chart, trade_off_chart
from tiltpoint.plans.choices import levels, trade_off
from tiltpoint.plans.obstacles import Obstacles, why_not
from tiltpoint.plans.planner import Effort, Planner
from tiltpoint.plans.portfolio import BLOCKED, standing
from tiltpoint.plans.report.assumptions import is_proven
from tiltpoint.plans.report.wording import Wording, about
from tiltpoint.present.charts import Chart
from tiltpoint.problem.moves import Known


class Rung(NamedTuple):
    """A value of the goal, with labels if it is today's or the first plan's."""

    value: str
    today: str
    planned: str


class Part(NamedTuple):
    """An attribute near the goal, with its value today."""

    name: str
    value: str
    pips: list[str]
    """From the worst value up: "on" as far as it surely gets, "maybe" as far as it may, then "off"."""
    below: list["Part"]


class Weak(NamedTuple):
    name: str
    about: str
    value: str
    is_input: bool
    certain: bool
    fixed: bool


class Comparison(NamedTuple):
    """A chart, and the plans behind its bars with their labels."""

    chart: Chart
    plans: list[tuple[str, Plan]]


@dataclass(frozen=True)
class Page:
    title: str
    start: Alternative
    advice: Advice
    ladder: list[Rung]
    parts: list[Part]
    weak: list[Weak] | None
    """The weightiest first; ``None`` where too much is unknown to tell."""
    obstacles: Obstacles | None
    choices: list[Comparison]
    own_costs: list[str]

    @property
    def proven(self) -> bool:
        return is_proven(self.advice)


class Pages:
    """Asks the questions that a page needs. Each of them gets the whole time limit."""

    def __init__(self, words: Wording, effort: Effort, *, plans: int, varied: bool) -> None:
        self._words, self._effort, self._plans, self._varied = words, effort, plans, varied
        self._say, self._question, self._model = words.say, words.question, words.model
        self._weights = {w.attribute: w.total_weight for w in weights(self._model, goal=self._question.goal.name)}

    def page(self, name: str, start: Alternative) -> Page:
        say, goal = self._say, self._question.goal
        advice = advise(self._planner(start), plans=self._plans, varied=self._varied)
        blocked = standing(advice) == BLOCKED and not self._words.losing
        parts, weak = [], None
        # Exact evaluation refuses an alternative with too many linked unknowns. Its plans still stand.
        with suppress(InputError):
            values = evaluator_of_all(self._model, goal.name, "set", False).one(start)
            parts, weak = self._parts(goal, values, depth=2), self._weak(start)
        return Page(
            say("word.alternative", name=name) if name.isdecimal() or not name.strip() else name,
            start,
            advice,
            self._ladder(advice),
            parts,
            weak,
            why_not(self._planner(start)) if blocked else None,
            list(self._choices(start, advice)),
            list(self._own_costs(start)),
        )

    def _planner(self, start: Alternative) -> Planner:
        return Planner(self._question, start, self._effort)

    def _ladder(self, advice: Advice) -> list[Rung]:
        scale = self._question.goal.scale
        after = advice.plans[0].outcome if advice.plans else None

        def label(value: str, outcome: Known | None, key: str) -> str:
            if isinstance(outcome, tuple):
                return self._say(f"page.perhaps_{key}") if value in outcome else ""
            return self._say(f"page.{key}") if value == outcome else ""

        planned = "with_case" if self._words.losing else "with_plan"
        values = (scale.values[index] for index in sorted(range(len(scale)), key=scale.ranks.__getitem__))
        return [Rung(v.strip(), label(v, advice.outcome, "today"), label(v, after, planned)) for v in values]

    def _parts(self, node: Node, values: Mapping[str, Outcome], *, depth: int) -> list[Part]:
        parts = []
        for argument in (self._model.nodes[index] for index in node.arguments if depth):
            scale, value = argument.scale, values[argument.name]
            pips = []
            if scale.ordered and isinstance(value, str | tuple):
                ranks = [
                    scale.ranks[scale.values.index(name)] for name in ([value] if isinstance(value, str) else value)
                ]
                pips = ["on" if r <= min(ranks) else "maybe" if r <= max(ranks) else "off" for r in range(len(scale))]
            below = self._parts(argument, values, depth=depth - 1)
            parts.append(Part(argument.name, self._value(argument, value), pips, below))
        return parts

    def _weak(self, start: Alternative) -> list[Weak]:
        model, goal = self._model, self._question.goal
        points = selective_explanation(model, start, goal=goal.name).weak
        distinct = {point.attribute: point for point in points if point.attribute != goal.name}
        found = []
        for point in sorted(distinct.values(), key=lambda point: (not point.certain, -self._weights[point.attribute])):
            node = model.find(point.attribute)
            fixed = node.is_input and self._fixed(model.position[node.index], start)
            value = self._value(node, point.value)
            found.append(Weak(node.name, about(node), value, node.is_input, point.certain, fixed))
        return found

    def _fixed(self, position: int, start: Alternative) -> bool:
        permitted = self._question.moves.limits(position, start.step_costs.get(position))
        return bool(permitted.sum() == len(permitted))

    def _value(self, node: Node, value: Outcome) -> str:
        return self._words.present_value(node, tuple(value) if isinstance(value, dict) else value)

    def _choices(self, start: Alternative, advice: Advice) -> Iterator[Comparison]:
        """Only those that add to the page's plans."""
        say = self._say
        each = levels(self._planner(start))
        # Of levels that cost the same, only the furthest needs its plan listed.
        furthest = {level.cost: level for level in each if level.advice.plans}
        plans = [(say.value(level.value), level.advice.plans[0]) for level in reversed(furthest.values())]
        if any(plan not in advice.plans for _, plan in plans):
            yield Comparison(levels_chart(each, language=say.code), plans)
        if advice.plans and len((sizes := trade_off(self._planner(start))).points) > 1:
            plans = [(say("word.changes", count=size), plan) for size, plan in sizes.points]
            yield Comparison(trade_off_chart(sizes, language=say.code), plans)

    def _own_costs(self, start: Alternative) -> Iterator[str]:
        for position, cost in sorted(start.step_costs.items()):
            if position in self._question.positions:
                value = self._say("weak.fixed") if cost == math.inf else cost
                yield self._say("word.pair", name=self._question.moves.names[position], value=value)
