"""What a report's answers rest on: costs, limits, unknowns, and how much is proven."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from tiltpoint.engine.evaluate.lookup import lookup
from tiltpoint.plans.advice import Advice, Status
from tiltpoint.plans.margin import MarginQuestion
from tiltpoint.plans.planner import Effort
from tiltpoint.plans.report.wording import Wording


class Doubts(NamedTuple):
    """What the alternatives of a report add to its assumptions."""

    unknown: int
    """How many have unknown inputs."""
    unproven: int
    own_costs: bool


class Topic(NamedTuple):
    title: str
    sentences: list[str]
    lists: Mapping[str, list[str]] = {}
    """Items under their labels. An empty list is not shown."""


def is_proven(advice: Advice) -> bool:
    return advice.status not in (Status.BEST_FOUND, Status.UNDECIDED)


def assumptions(words: Wording, effort: Effort, doubts: Doubts, *, alone: bool) -> list[Topic]:
    """``alone`` says that the report is on one alternative."""
    say, question = words.say, words.question
    unknown = "all_known" if not doubts.unknown else "not_all_known" if alone else "some_unknown"
    vague = [say(f"assumed.{unknown}", count=doubts.unknown)]
    if intervals := not lookup(question.model, *question.kept).crisp:
        vague.append(say("assumed.intervals"))
    if intervals or doubts.unknown:
        vague.append(say("assumed.sure"))
    proof = say("assumed.proven")
    if doubts.unproven:
        proof = say("assumed.unproven", count=doubts.unproven, seconds=effort.time_limit)
    return [
        _costs(words, doubts.own_costs),
        _limits(words),
        Topic(say("assumed.unknowns"), vague),
        Topic(say("assumed.proof"), [proof, say("assumed.model")]),
    ]


def _costs(words: Wording, own_costs: bool) -> Topic:
    say, scenario = words.say, words.question.scenario

    def price(cost: float) -> str:
        return say("assumed.ruled_out") if cost == math.inf else say.number(cost)

    def pair(name: str, value: str) -> str:
        return say("word.pair", name=words.model.find(name).name, value=value)

    def per_step(cost: float | Mapping[str, float]) -> str:
        if not isinstance(cost, Mapping):
            return price(cost)
        return say("assumed.two_ways", better=price(cost.get("better", 1)), worse=price(cost.get("worse", 1)))

    def move(entry: Mapping[str, Any]) -> str:
        before, after = (words.value(entry["input"], entry[end]) for end in ("from", "to"))
        return pair(entry["input"], f"{before} → {after} ({price(entry['cost'])})")

    def action(entry: Mapping[str, Any]) -> str:
        effects = [words.values(name, [value]) for name, value in entry.get("set", {}).items()]
        for name, steps in entry.get("steps", {}).items():
            effects.append(pair(name, say("assumed.steps_down" if steps < 0 else "assumed.steps_up", count=abs(steps))))
        cost = price(math.inf) if entry["cost"] == math.inf else say("word.cost", cost=entry["cost"])
        return f"{entry['name']} ({cost}). {say('word.separator').join(effects)}"

    applies = {
        "priced" if scenario.priced or own_costs else "plain": True,
        "own": own_costs,
        "one_sided": scenario.one_sided,
        "driven": bool(scenario.action),
    }
    lists = {
        say("assumed.per_step"): [pair(name, per_step(cost)) for name, cost in scenario.cost.items()],
        say("assumed.moves"): [move(entry) for entry in scenario.move],
        say("assumed.actions"): [action(entry) for entry in scenario.action],
    }
    return Topic(say("assumed.costs"), [say(f"assumed.{key}") for key, true in applies.items() if true], lists)


def _limits(words: Wording) -> Topic:
    say, scenario = words.say, words.question.scenario

    def named(name: str) -> str:
        return words.model.find(name).name

    lists = {
        "fix": [named(name) for name in scenario.fix],
        "keep": [named(name) for name in scenario.keep],
        "require": [say("word.pair", name=named(name), value=words.required(name)) for name in scenario.require],
        "only_better": [named(name) for name, way in scenario.only.items() if way == "better"],
        "only_worse": [named(name) for name, way in scenario.only.items() if way == "worse"],
        "allow": [words.values(name, values) for name, values in scenario.allow.items()],
        "forbid": [words.combination(entry) for entry in scenario.forbid],
    }
    sentences = [] if scenario.max_changes is None else [say("blocked.max_changes", count=scenario.max_changes)]
    if isinstance(words.question, MarginQuestion):
        sentences.append(say("assumed.slips"))
    if not sentences and not any(lists.values()):
        sentences.append(say("assumed.no_limits"))
    return Topic(say("assumed.limits"), sentences, {say(f"assumed.{key}"): items for key, items in lists.items()})
