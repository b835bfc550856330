"""Values, changes, targets and limits, in one language and in the model's own words."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Self

from tiltpoint.model.attribute import Node
from tiltpoint.model.thresholds import Thresholds
from tiltpoint.plans.advice import Advice, Plan
from tiltpoint.plans.answers import Answers
from tiltpoint.plans.obstacles import Limit
from tiltpoint.plans.portfolio import Lever
from tiltpoint.plans.texts import texts
from tiltpoint.present.document import Entry
from tiltpoint.problem.moves import Change, Known
from tiltpoint.problem.question import Question
from tiltpoint.problem.target import Target, at_least


class Wording:
    """Without a ``question``, the model's descriptions are left out and its intervals stay in English.

    ``thresholds`` are the user's own, by the input's position.
    """

    def __init__(
        self,
        language: str = "en",
        question: Question | None = None,
        thresholds: Mapping[int, Thresholds] = {},
        *,
        currency: str | None = None,
    ) -> None:
        self.say, self.question, self._thresholds = texts(language), question, thresholds
        self.model = question and question.model
        self.currency = currency if question is None else question.scenario.currency
        self.between = self.say("word.separator")
        self.losing = question is not None and (question.margin or question.target.downward)
        """Whether plans lose today's outcome, and so must not read as advice."""
        self.change = lru_cache(maxsize=4096)(self._change)
        """A table's rows repeat the same few changes."""

    @classmethod
    def of(cls, answers: Answers, language: str) -> Self:
        return cls(language, answers.question, answers.alternatives.thresholds)

    def pair(self, name: str, value: str | float) -> str:
        return self.say("word.pair", name=name, value=value)

    def label(self, key: str, **fields: str | float) -> str:
        """The text under ``key``, with its colon."""
        return self.pair(self.say(key, **fields), "").rstrip()

    def chance(self, share: float) -> str:
        """A percentage that rounds to neither 0 nor 100 unless it is."""
        if 0 < share < 0.01:
            return self.say("word.under", number=self.chance(0.01))
        if 0.99 < share < 1:
            return self.say("word.over", number=self.chance(0.99))
        return self.say("word.percent", number=round(100 * share))

    def cost(self, cost: float) -> str:
        """With the scenario's currency, if it names one. Cents then come with both their digits."""
        number = self.say.number(cost)
        number += "0" * bool(self.currency and number[-2:-1] in (".", ","))
        return self.say("word.money", number=number, currency=self.currency) if self.currency else number

    def mean(self, total: float, count: int = 1) -> str:
        """A cost that is no price, and so needs few digits."""
        mean = total / count
        return self.cost(round(mean, 2) if abs(mean) >= 1 else float(f"{mean:.2g}"))

    def value(self, value: Known | None, attribute: str | None = None) -> str:
        """A value, a number, or "low or medium". Given its ``attribute``, an interval is translated."""
        if value is None:
            return self.say("word.unknown")
        if isinstance(value, tuple):
            return self.say("word.or").join(self.value(name, attribute) for name in value)
        if not isinstance(value, str | bool):
            return self.say.quantity(value)
        scale = self.model.find(attribute).scale if self.model and attribute else None
        if scale and scale.thresholds:
            return self.numbers_for(scale.thresholds, scale.index(str(value)))
        return str(value).strip()

    def numbers_for(self, thresholds: Thresholds, value: int) -> str:
        """The numbers that give a scale's ``value``, such as "above 80 and below 120 kg"."""
        intervals = (self._interval(thresholds, i) for i, held in enumerate(thresholds.values) if held == value)
        return f",{self.say('word.or')}".join(intervals)

    def _interval(self, thresholds: Thresholds, interval: int) -> str:
        bounds = []
        if interval > 0:
            at, closes_below = thresholds.cuts[interval - 1]
            bounds.append(self.say("word.above" if closes_below else "word.at_least", number=self.value(at)))
        if interval < len(thresholds.cuts):
            at, closes_below = thresholds.cuts[interval]
            bounds.append(self.say("word.at_most" if closes_below else "word.below", number=self.value(at)))
        return f"{self.say('word.and').join(bounds)} {thresholds.unit}".strip() or self.say("word.any_number")

    def _change(self, change: Change, *, effect: bool = False) -> Entry:
        """Such as "Nitrogen: high → low (below 120 kg N/ha)". An ``effect`` is an aggregate's."""
        say, name = self.say, change.attribute
        before, after = self.value(change.before, name), self.value(change.after, name)
        node = self.model.find(name) if self.model else None
        own = self._thresholds.get(self.model.position.get(node.index, -1)) if self.model and node else None
        index = node.scale.values.index(change.after) if node and isinstance(change.after, str) else None
        remarks = []
        if change.bound:
            # "At least" would be misread beside an interval of numbers.
            numeric, least = node is not None and node.scale.thresholds is not None, change.bound == "at least"
            keys = ("target.or_worse", "target.or_better") if numeric else ("word.at_most", "word.at_least")
            after = say(keys[least], number=after, value=after)
        if change.threshold not in (None, change.after):
            remarks.append(self.numbers_for(own, index) if own and index is not None else str(change.threshold))
        sure = not isinstance(change.before, tuple) and not isinstance(change.after, tuple)
        down = say("plan.step_down" if sure else "plan.perhaps_down") if change.worsens else ""
        said = [*remarks, *[down] * bool(down and not (effect and self.losing))]
        if change.actions:
            remarks.append(
                say("plan.directly_after" if change.direct else "plan.by", actions=" + ".join(change.actions))
            )
            said.append(remarks[-1])
        if effect and before == after:
            said.insert(0, say("plan.sometimes"))
        details = [about(node)] if node else []
        if node and own and isinstance(change.before, float):
            today = node.scale.values[own.values[own.interval(change.before)]]
            details.append(self.pair(say("page.today"), f"{self.value(today)} ({before} {own.unit}".rstrip() + ")"))
        return Entry(
            self.pair(name, after if change.bound else f"{before} → {after}")
            + (f" ({', '.join(said)})" if said else ""),
            name=name,
            about=" ".join(details).strip(),
            before=before,
            value=after,
            meaning=node.scale.descriptions[index].strip() if node and index is not None else "",
            remarks=remarks,
            warning="" if self.losing else down,
        )

    def steps(self, actions: Sequence[str], changes: Sequence[Change]) -> list[Entry]:
        """What there is to do."""
        return [*(Entry(self.say("word.action", name=action)) for action in actions), *map(self.change, changes)]

    def changes(self, plan: Plan) -> str:
        """A plan's changes on one line."""
        return self.between.join(self.change(change).text for change in plan.changes)

    def lever(self, lever: Lever) -> str:
        if lever.value is None:
            return self.say("word.action", name=lever.name)
        return f"{lever.name} → {self.value(lever.value, lever.name)}"

    def status(self, advice: Advice) -> str:
        return self.say(f"status.{advice.status}")

    def reason(self, advice: Advice) -> str:
        """Why there is no plan or no proof, as a sentence; empty where there is no need to say."""
        return "" if advice.reason is None else f"{capitalised(advice.reason.worded(self.say))}."

    def doubts(self, advice: Advice) -> list[str]:
        """Sentences on what is proven of the cost, if not all, and on what is unknown."""
        said = []
        if not advice.proven and advice.lower_bound:
            said.append(self.say("plan.bound", cost=self.cost(advice.lower_bound)))
        if advice.unknown:
            said.append(self.say("note.unknown", names=", ".join(advice.unknown)))
        return said

    def note(self, advice: Advice) -> str:
        """All that a row of a table must say beside its plan."""
        said = [self.reason(advice), *self.doubts(advice)]
        if (plan := advice.might) is not None:
            chance = self.chance(plan.chance or 0)
            said.append(self.say("note.might", chance=chance, cost=self.cost(plan.cost), changes=self.changes(plan)))
        return " ".join(filter(None, said))

    def target(self, node: Node, target: Target) -> str:
        if target.end is not None:
            return self.say("target.worse" if target.downward else "target.better")
        if not target.accepts.diagonal().any():
            return self.say("target.different")
        wanted = sorted(target.accepts[0].nonzero()[0].tolist(), key=node.scale.ranks.__getitem__)
        value = self.value(node.scale.values[wanted[-1 if target.downward else 0]])
        return (
            value
            if len(wanted) == 1
            else self.say(f"target.or_{'worse' if target.downward else 'better'}", value=value)
        )

    def required(self, question: Question, name: str) -> str:
        """What the scenario requires of an aggregate."""
        node = question.model.find(name)
        wanted = at_least(node.scale, node.scale.index(question.scenario.require[name]))
        return self.pair(node.name, self.target(node, wanted))

    def values(self, question: Question, name: str, values: Sequence[str]) -> str:
        """An input and some of its values, from the scenario's spelling to the model's."""
        node = question.model.find(name)
        return self.pair(node.name, self.value(tuple(node.scale.values[node.scale.index(v)] for v in values), name))

    def combination(self, question: Question, number: int) -> str:
        entry = question.scenario.forbid[number - 1]
        return " + ".join(self.values(question, name, values) for name, values in entry.items())

    def limit(self, limit: Limit) -> str:
        text, question = self.say(f"limit.{limit.kind}", name=limit.subject), self.question
        if (
            question
            and limit.kind == "unpriced"
            and question.moves.names.index(limit.subject) not in question.moves.driven
        ):
            return self.say("limit.no_price", name=limit.subject)
        if question and limit.kind == "forbid":
            return f"{text} ({self.combination(question, int(limit.subject))})"
        return f"{text} ({self.required(question, limit.subject)})" if question and limit.kind == "require" else text


def about(node: Node) -> str:
    """An attribute's description, unless it only repeats the name."""
    text = node.description.strip()
    return "" if text.casefold() == node.written_name.strip().casefold() else text


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
