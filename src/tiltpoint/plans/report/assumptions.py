"""What a report's answers rest on: costs, limits, unknowns, and how much is proven."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from tiltpoint.engine.evaluate.lookup import lookup
from tiltpoint.plans.planner import Effort
from tiltpoint.plans.portfolio import Tally
from tiltpoint.plans.wording.advice import costs_text, limit_sentences
from tiltpoint.plans.wording.phrases import Wording
from tiltpoint.present.document import Block, Section, Text, inline
from tiltpoint.problem.question import Question


def assumptions(words: Wording, question: Question, effort: Effort, tally: Tally) -> Section:
    say, intervals = words.say, not lookup(question.model, *question.kept).crisp
    vague = [say("assumed.some_unknown", count=tally.unknown) if tally.unknown else say("assumed.all_known")]
    vague += [say("assumed.intervals")] * intervals + [say("assumed.sure")] * bool(intervals or tally.unknown)
    proof = say(
        "assumed.unproven" if tally.unproven else "assumed.proven", count=tally.unproven, seconds=effort.time_limit
    )
    topics = [
        *scenario_topics(words, question, own_costs=tally.own_costs, own_terms=tally.own_terms),
        Section(say("assumed.unknowns"), [Text(" ".join(vague))]),
        Section(say("assumed.proof"), [Text(f"{proof} {say('assumed.model')}")]),
    ]
    return Section(say("assumed.title"), topics, layout="columns")


def scenario_topics(words: Wording, question: Question, *, own_costs: bool, own_terms: bool) -> list[Section]:
    """The costs and the limits. Rows may have costs of their own, or terms, which include locks."""
    return [
        Section(words.say("assumed.costs"), list(_costs(words, question, own_costs, own_terms))),
        Section(words.say("assumed.limits"), list(_limits(words, question))),
    ]


def _costs(words: Wording, question: Question, own_costs: bool, own_terms: bool) -> Iterator[Block]:
    say, scenario = words.say, question.scenario
    usual = 1 if scenario.default_cost is None else scenario.default_cost

    def price(cost: float) -> str:
        return say("assumed.ruled_out") if cost == math.inf else words.cost(cost)

    def per_step(name: str, cost: float | Mapping[str, float]) -> str:
        if not isinstance(cost, Mapping):
            return words.pair(question.model.find(name).name, price(cost))
        both = say("assumed.two_ways", better=price(cost.get("better", usual)), worse=price(cost.get("worse", usual)))
        return words.pair(question.model.find(name).name, both)

    def move(entry: Mapping[str, Any]) -> str:
        scale = question.model.find(entry["input"]).scale
        after = words.value(scale.values[scale.index(entry["to"])], entry["input"])
        return f"{words.values(question, entry['input'], [entry['from']])} → {after} ({price(entry['cost'])})"

    def action(entry: Mapping[str, Any]) -> str:
        effects = [words.values(question, name, [value]) for name, value in entry.get("set", {}).items()]
        for name, steps in entry.get("steps", {}).items():
            way = say("assumed.steps_down" if steps < 0 else "assumed.steps_up", count=abs(steps))
            effects.append(words.pair(question.model.find(name).name, way))
        cost = price(math.inf) if entry["cost"] == math.inf else f"{say('column.cost')} {price(entry['cost'])}"
        if entry.get("fixed_cost"):
            cost = say("programme.fixed", cost=cost, fixed=price(entry["fixed_cost"]))
        moves = question.moves
        terms = {
            key: [moves.actions[moves.find_action(name)].name for name in entry.get(key, ())]
            for key in ("needs", "excludes")
        }
        terms["when"] = [words.values(question, name, values) for name, values in entry.get("when", {}).items()]
        said = [words.pair(say(f"assumed.{key}"), ", ".join(names)) for key, names in terms.items() if names]
        return ". ".join([f"{entry['name']} ({cost})", words.between.join(effects), *said])

    yield costs_text(words, scenario, own_costs=own_costs)
    yield Text(" ".join([say("assumed.own")] * own_terms + [say("assumed.driven")] * bool(scenario.action)))
    yield inline(words.label("assumed.per_step"), (per_step(name, cost) for name, cost in scenario.cost.items()))
    yield inline(words.label("assumed.per_unit"), (per_step(name, cost) for name, cost in scenario.per_unit.items()))
    yield inline(words.label("assumed.moves"), map(move, scenario.move))
    yield inline(words.label("assumed.actions"), map(action, scenario.action))


def _limits(words: Wording, question: Question) -> Iterator[Block]:
    """What the terminal says of them, and then the particulars."""
    say, scenario = words.say, question.scenario
    sentences = limit_sentences(words, question) + [say("assumed.slips")] * question.margin
    yield Text(" ".join(sentences) or say("assumed.no_limits"))
    for way in ("better", "worse"):
        names = (question.model.find(name).name for name, only in scenario.only.items() if only == way)
        yield inline(words.label(f"assumed.only_{way}"), names)
    allowed = (words.values(question, name, values) for name, values in scenario.allow.items())
    yield inline(words.label("assumed.allow"), allowed)
    forbidden = (words.combination(question, number) for number in range(1, len(scenario.forbid) + 1))
    yield inline(words.label("assumed.forbid"), forbidden)
