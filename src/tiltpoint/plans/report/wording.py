"""A question's targets, values, changes and limits, in a report's language and the model's own words."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tiltpoint.model.alternatives import Alternative
from tiltpoint.model.attribute import Node
from tiltpoint.plans.advice import Advice, Cause, Plan, Status
from tiltpoint.plans.obstacles import Limit
from tiltpoint.plans.portfolio import BLOCKED, standing
from tiltpoint.present.language import Language
from tiltpoint.problem.moves import Change, Known
from tiltpoint.problem.question import Question
from tiltpoint.problem.target import Target, at_least


class Worded(NamedTuple):
    """A change, ready to show."""

    attribute: str
    about: str
    """The attribute's description."""
    before: str
    after: str
    meaning: str
    """The description of the new value."""
    remarks: list[str]
    """The numbers to get to, and the actions that do it."""
    warning: str
    """That this is, or may be, a step down. Empty where that is the aim."""


class Wording:
    def __init__(self, question: Question, say: Language) -> None:
        self.question, self.say, self.model = question, say, question.model
        target = question.target
        self._elsewhere = not target.accepts.diagonal().any()
        self.losing = self._elsewhere or target.downward
        """Whether plans lose today's outcome, and so must not read as advice."""

    @property
    def target(self) -> str:
        target = self.question.target
        if target.end is not None:
            return self.say("target.worse" if target.downward else "target.better")
        return self.say("target.different") if self._elsewhere else self._named(self.question.goal, target)

    def _named(self, node: Node, target: Target) -> str:
        wanted = sorted(target.accepts[0].nonzero()[0].tolist(), key=node.scale.ranks.__getitem__)
        kind = "exactly" if len(wanted) == 1 else "or_worse" if target.downward else "or_better"
        return self.say(f"target.{kind}", value=node.scale.values[wanted[-1 if target.downward else 0]].strip())

    def required(self, name: str) -> str:
        """What the scenario requires of an aggregate."""
        node = self.model.find(name)
        return self._named(node, at_least(node.scale, node.scale.index(self.question.scenario.require[name])))

    def value(self, name: str, value: str) -> str:
        """A value as the scenario spells it, in the model's spelling."""
        scale = self.model.find(name).scale
        return self.say.value(scale.values[scale.index(value)], scale)

    def present_value(self, node: Node, value: Known | None) -> str:
        """An attribute's value today, which is "unknown" if it could be anything."""
        anything = isinstance(value, tuple) and len(value) == len(node.scale)
        return self.say.value(None if anything else value, node.scale)

    def values(self, name: str, values: Sequence[str]) -> str:
        either = self.say.either(self.value(name, value) for value in values)
        return self.say("word.pair", name=self.model.find(name).name, value=either)

    def combination(self, entry: Mapping[str, str | Sequence[str]]) -> str:
        return " + ".join(self.values(name, values) for name, values in entry.items())

    def limit(self, limit: Limit) -> str:
        if limit.kind == "max_changes":
            return self.say("blocked.max_changes", count=int(limit.subject))
        if limit.kind == "forbid":
            entry = self.question.scenario.forbid[int(limit.subject) - 1]
            return self.say("blocked.forbid", combination=self.combination(entry))
        value = self.required(limit.subject) if limit.kind == "require" else ""
        return self.say(f"blocked.{limit.kind}", name=self.model.find(limit.subject).name, value=value)

    def change(self, change: Change, start: Alternative) -> Worded:
        say, node = self.say, self.model.find(change.attribute)
        scale = node.scale
        own = start.thresholds.get(self.model.position[node.index]) if node.is_input else None
        before = self.present_value(node, change.before)
        if own is not None and isinstance(change.before, float):
            name = scale.values[own.values[own.interval(change.before)]]
            before = f"{say.value(name)} ({say.quantity(change.before, own)})"
        after = scale.values.index(change.after) if isinstance(change.after, str) else None
        remarks = [say.numbers_for(own, after)] if own is not None and after is not None else []
        if change.actions:
            actions = " + ".join(self._quoted(action) for action in change.actions)
            remarks.append(say("plan.directly_after" if change.direct else "plan.by", actions=actions))
        step = "perhaps_down" if isinstance(change.before, tuple) or after is None else "step_down"
        return Worded(
            node.name,
            about(node),
            before,
            say.value(change.after, scale),
            "" if after is None else scale.descriptions[after].strip(),
            [remark for remark in remarks if remark],
            say(f"plan.{step}") if change.worsens and not self.losing else "",
        )

    @staticmethod
    def size(plan: Plan) -> int:
        """The number of changes as limits count them: an action is one, whatever it moves."""
        return len(plan.actions) + sum(change.direct for change in plan.changes)

    def today(self, advice: Advice) -> str:
        """A sentence on today's outcome."""
        if isinstance(advice.outcome, tuple):
            return self.say("page.outcomes", values=self._quoted(advice.outcome))
        if advice.outcome is None:
            return self.say("page.no_outcome")
        return self.say("page.outcome", value=self.say.value(advice.outcome))

    def verdict(self, advice: Advice) -> str:
        """A sentence on what the first plan does, or on why there is none."""
        if advice.plans:
            plan = advice.plans[0]
            if plan.outcome is None:
                return self.say("page.plan_unsaid", count=self.size(plan), cost=plan.cost)
            return self.say("page.plan", count=self.size(plan), cost=plan.cost, values=self._quoted(plan.outcome))
        unsure = standing(advice) == BLOCKED and advice.cause is Cause.NOT_SURE
        return self.say("page.not_sure" if unsure else f"page.{standing(advice)}")

    def caveats(self, advice: Advice) -> list[str]:
        """What a list of alternatives must say beside a row's plan."""
        said = [self.say("portfolio.unproven")] if advice.status is Status.BEST_FOUND else []
        if advice.unknown:
            said.append(self.say("portfolio.unknown", count=len(advice.unknown)))
        if advice.might is not None:
            said.append(self.say("portfolio.might", chance=self.say.percent(advice.might.chance or 0)))
        return said

    def _quoted(self, value: Known) -> str:
        names = value if isinstance(value, tuple) else (value,)
        return self.say.either(self.say("target.exactly", value=self.say.value(name)) for name in names)


def about(node: Node) -> str:
    """An attribute's description, unless it only repeats the name."""
    text = node.description.strip()
    return "" if text.casefold() == node.written_name.strip().casefold() else text
