"""What a report says of one alternative."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

from tiltpoint.analyses.alternatives import selective_explanation
from tiltpoint.analyses.weights import weights
from tiltpoint.base.errors import InputError
from tiltpoint.engine.evaluate.evaluator import Outcome, evaluator_of_all
from tiltpoint.model.alternatives import Alternative
from tiltpoint.model.attribute import Node
from tiltpoint.plans.advice import Advice, Standing
from tiltpoint.plans.choices import levels, trade_off
from tiltpoint.plans.obstacles import why_not
from tiltpoint.plans.planner import Effort, Planner
from tiltpoint.plans.wording.advice import advice_document, own_terms_text, plan_card, ties_text
from tiltpoint.plans.wording.charts import draw_levels, draw_trade_off
from tiltpoint.plans.wording.phrases import Wording, about, capitalised
from tiltpoint.plans.wording.questions import obstacles_document
from tiltpoint.present.document import Block, Entry, Listing, Picture, Section, Text, inline
from tiltpoint.problem.moves import Known
from tiltpoint.problem.question import Question

_IN_FULL = 6
"""How many weak aggregates, and how many weak inputs, are described. The others are only named."""


@dataclass(frozen=True)
class Page:
    """Each further question that it asks gets the whole time limit."""

    words: Wording
    question: Question
    effort: Effort
    name: str
    start: Alternative
    advice: Advice

    @property
    def title(self) -> str:
        unnamed = self.name.isdecimal() or not self.name.strip()
        return self.words.say("word.alternative", name=self.name) if unnamed else self.name

    def document(self) -> Iterator[Block]:
        words, say, advice, goal = self.words, self.words.say, self.advice, self.question.goal
        yield Section("", [Text(self._today()), Text(self._verdict(), "strong"), self._ladder()], layout="summary")
        # Exact evaluation refuses an alternative with too many linked unknowns. Its plans still stand.
        with suppress(InputError):
            values = evaluator_of_all(self.question.model, goal.name, "set", False).one(self.start)
            parts = [
                Listing("", [self._gauge(node, values) for node in (part, *self._below(part))], "gauges")
                for part in self._below(goal)
            ]
            yield Section(say("page.parts"), [Text(say("page.pips"), "quiet"), Section("", parts, layout="columns")])
            yield Section(say("weak.title"), list(self._weak_points()))
        down = "_down" * words.losing
        plans = [
            Text(say(f"plan.several{down}") * (len(advice.plans) > 1), "quiet"),
            *advice_document(words, advice, reason=bool(advice.plans)),
            Text(ties_text(words, advice), "quiet"),
            own_terms_text(words, self.question, self.start),
        ]
        yield Section(say(f"plan.title{down}") if advice.plans or advice.might else "", plans)
        if advice.standing is Standing.BLOCKED and not words.losing:
            yield Section(say("blocked.title"), list(obstacles_document(words, why_not(self._planner()))))
        if choices := list(self._choices()):
            yield Section(say("page.choices"), choices)

    def _planner(self) -> Planner:
        return Planner(self.question, self.start, self.effort)

    def _below(self, node: Node) -> list[Node]:
        return [self.question.model.nodes[index] for index in node.arguments]

    def _quoted(self, value: Known) -> str:
        say, names = self.words.say, value if isinstance(value, tuple) else (value,)
        return say("word.or").join(say("word.quoted", value=self.words.value(name)) for name in names)

    def _today(self) -> str:
        say, outcome = self.words.say, self.advice.outcome
        if outcome is None:
            return say("page.no_outcome")
        return say("page.outcomes" if isinstance(outcome, tuple) else "page.outcome", values=self._quoted(outcome))

    def _verdict(self) -> str:
        """What the first plan does, or why there is none."""
        say = self.words.say
        if not self.advice.plans:
            return self.words.reason(self.advice) or f"{capitalised(say('verdict.reached'))}."
        plan = self.advice.plans[0]
        if plan.outcome is None:
            return say("page.plan_unsaid", count=plan.size, cost=self.words.cost(plan.cost))
        return say("page.plan", count=plan.size, cost=self.words.cost(plan.cost), values=self._quoted(plan.outcome))

    def _ladder(self) -> Listing:
        """The goal's scale, with today's value and the first plan's marked."""
        say, scale = self.words.say, self.question.goal.scale
        after = self.advice.plans[0].outcome if self.advice.plans else None
        marked = [
            ("today", "today", self.advice.outcome),
            ("planned", "with_case" if self.words.losing else "with_plan", after),
        ]
        steps = []
        for value in (scale.values[index] for index in scale.worst_first):
            labels = {
                mark: say(f"page.{key}" if value == outcome else f"page.perhaps_{key}")
                for mark, key, outcome in marked
                if value in (outcome if isinstance(outcome, tuple) else [outcome])
            }
            steps.append(Entry(value.strip(), name=value.strip(), remarks=list(labels.values()), marks=list(labels)))
        return Listing(say("page.worst_first" if scale.ordered else "page.scale"), steps, "steps")

    def _value(self, node: Node, value: Outcome) -> str:
        """One that could be anything is "unknown"."""
        known = tuple(value) if isinstance(value, dict) else value
        return self.words.value(
            None if isinstance(known, tuple) and len(known) == len(node.scale) else known, node.name
        )

    def _gauge(self, node: Node, values: Mapping[str, Outcome]) -> Entry:
        scale, value, marks = node.scale, values[node.name], []
        if scale.ordered and isinstance(value, str | tuple):
            ranks = [scale.ranks[scale.values.index(name)] for name in ([value] if isinstance(value, str) else value)]
            marks = ["on" if r <= min(ranks) else "maybe" if r <= max(ranks) else "off" for r in range(len(scale))]
        text = self._value(node, value)
        return Entry(self.words.pair(node.name, text), name=node.name, value=text, marks=marks)

    def _weak_points(self) -> Iterator[Block]:
        """The weightiest first."""
        words, model, goal = self.words, self.question.model, self.question.goal
        weight = model.memo(
            ("weights", goal), lambda: {w.attribute: w.total_weight for w in weights(model, goal=goal.name)}
        )
        found = selective_explanation(model, self.start, goal=goal.name).weak
        points = {point.attribute: point for point in found if point.attribute != goal.name}
        names = sorted(points, key=lambda name: -weight[name])
        others = []
        for key, is_input in (("weak.areas", False), ("weak.inputs", True)):
            nodes = [node for node in map(model.find, names) if points[node.name].certain and node.is_input == is_input]
            yield Listing(words.say(key), [self._point(n, points[n.name].value) for n in nodes[:_IN_FULL]], "points")
            others += [node.name for node in nodes[_IN_FULL:]]
        yield inline(words.label("weak.more", count=len(others)), others)
        yield inline(words.label("weak.perhaps"), (name for name in names if not points[name].certain))
        yield Text("" if points else words.say("weak.none"))

    def _point(self, node: Node, value: Outcome) -> Entry:
        text = self.words.pair(node.name, self._value(node, value))
        if not node.is_input:
            return Entry(text, name=node.name)
        position = self.question.model.position[node.index]
        permitted = self.question.moves.limits(position, self.start.step_costs.get(position))
        fixed = [self.words.say("weak.fixed")] if permitted.sum() == len(permitted) else []
        return Entry(text, name=node.name, about=about(node), remarks=fixed)

    def _choices(self) -> Iterator[Section]:
        """Only those that add to the page's plans: each a chart, and the plans behind its bars."""
        words, plans = self.words, self.advice.plans
        each = levels(self._planner())
        # Of levels that cost the same, only the furthest needs its plan listed.
        furthest = list({level.cost: level for level in each if level.advice.plans}.values())[::-1]
        if any(level.advice.plans[0] not in plans for level in furthest):
            cards = [plan_card(words, x.advice.plans[0], words.value(x.value), brief=True) for x in furthest]
            yield Section("", [Picture(draw_levels(words, each)), Section("", cards)], layout="columns")
        if plans and len((sizes := trade_off(self._planner())).points) > 1:
            cards = [plan_card(words, p, words.say("word.changes", count=size), brief=True) for size, p in sizes.points]
            yield Section("", [Picture(draw_trade_off(words, sizes)), Section("", cards)], layout="columns")
