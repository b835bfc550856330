"""The documents of the further questions about one alternative: its choices, its reasons and what to measure."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tiltpoint.plans.advice import Status
from tiltpoint.plans.choices import Affordable, Choices, Level, SharedChanges, TradeOff
from tiltpoint.plans.fired import FiredRule
from tiltpoint.plans.measure import Measurements
from tiltpoint.plans.obstacles import Obstacles
from tiltpoint.plans.settled import Settled
from tiltpoint.plans.why import Explanation
from tiltpoint.plans.wording.advice import advice_section, header, plan_card
from tiltpoint.plans.wording.phrases import Wording
from tiltpoint.present.document import Block, Entry, Grid, Listing, Section, Styled, Text, inline
from tiltpoint.problem.moves import Known


def choices_section(words: Wording, choices: Choices, name: str) -> Section:
    blocks = [*levels_document(words, choices.levels), *choices_document(words, choices)]
    return Section(words.pair(name, words.value(choices.levels[0].advice.outcome)), blocks)


def choices_document(words: Wording, choices: Choices, *, brief: bool = True) -> Iterator[Block]:
    """All but the levels."""
    if choices.affordable is not None:
        yield from budget_document(words, choices.affordable, brief=brief)
    yield from trade_off_document(words, choices.trade_off, brief=brief)
    if choices.trade_off.points:
        yield from shared_document(words, choices.shared)


def levels_document(words: Wording, levels: Sequence[Level]) -> Iterator[Block]:
    def row(level: Level) -> list[str]:
        plans = level.advice.plans
        cheapest = [words.cost(level.cost), words.changes(plans[0])] if plans else ["", ""]
        return [words.value(level.value), words.status(level.advice), *cheapest]

    yield Grid(header(words, "outcome", "status", "cost", "cheapest plan"), [row(level) for level in levels])


def budget_document(words: Wording, affordable: Affordable, *, brief: bool = True) -> Iterator[Block]:
    yield Text(budget_text(words, affordable))
    if (level := affordable.level) is not None:
        yield from (plan_card(words, plan, words.value(level.value), brief=brief) for plan in level.advice.plans)


def budget_text(words: Wording, affordable: Affordable) -> str:
    say, level = words.say, affordable.level
    if level is None:
        text = say("budget.short", budget=words.cost(affordable.budget))
    else:
        key = "budget.buys" if level.advice.plans else "budget.nothing"
        text = say(
            key, budget=words.cost(affordable.budget), value=words.value(level.value), cost=words.cost(level.cost)
        )
    return f"{text} {unfinished(words, affordable.proven)}".rstrip()


def trade_off_document(words: Wording, trade_off: TradeOff, *, brief: bool = True) -> Iterator[Block]:
    say, points = words.say, trade_off.points
    cards = [plan_card(words, plan, say("word.changes", count=size), brief=brief) for size, plan in points]
    alone = len(points) == 1 and trade_off.proven
    yield (
        Section(say("choices.fewest" if alone else "choices.fewer"), cards)
        if cards
        else Text(say("chart.no_trade_off"))
    )
    yield Text(unfinished(words, trade_off.proven), "warning")


def shared_document(words: Wording, shared: SharedChanges) -> Iterator[Block]:
    entries = words.steps(shared.actions, shared.changes)
    if entries or shared.proven:
        yield Listing(words.label("choices.shared"), entries) if entries else Text(words.say("choices.none_shared"))
    yield Text(unfinished(words, shared.proven), "warning")


def unfinished(words: Wording, proven: bool) -> str:
    return "" if proven else words.say("chart.unfinished")


def explanation_section(words: Wording, found: Explanation, name: str) -> Section:
    blocked = () if found.obstacles is None else obstacles_document(words, found.obstacles)
    more = [*rules_document(words, found.rules), *blocked, *settled_document(words, found.settled)]
    return advice_section(words, found.advice, name, *more)


def rules_document(words: Wording, rules: Sequence[FiredRule]) -> Iterator[Block]:
    yield Listing(words.label("why.rules"), [rule_entry(words, rule) for rule in rules])


def rule_text(words: Wording, rule: FiredRule) -> str:
    return rule_entry(words, rule).text


def rule_entry(words: Wording, rule: FiredRule) -> Entry:
    """Such as "Profit, rule 7: if Yield is high (was medium) and Costs is low, then high (was medium)"."""
    say = words.say

    def clause(name: str, before: Known, after: Known) -> Entry:
        was, now = words.value(before, name) * (before != after), words.value(after, name)
        return Entry(say("why.was", value=now, before=was) if was else now, name=name, before=was, value=now)

    parts, then = [clause(*change[:3]) for change in rule.when], clause(rule.attribute, rule.before, rule.after)
    when = say("word.and").join(say("why.is", name=part.name, value=part.text) for part in parts)
    number = [] if rule.number is None else [say("why.number", number=str(rule.number))]
    text = words.pair(", ".join([rule.attribute, *number]), say("why.rule", when=when, then=then.text))
    return replace(then, text=text, remarks=number, parts=parts)


def obstacles_document(words: Wording, obstacles: Obstacles) -> Iterator[Block]:
    say, advice = words.say, obstacles.advice
    if not obstacles.limits and (advice.plans or advice.status is Status.REACHED):
        yield Text(say("blocked.open"))
        return
    yield Text(obstacles_text(words, obstacles))
    yield from (plan_card(words, plan, say("blocked.opens"), caveat=say("blocked.opens_note")) for plan in advice.plans)
    yield Text(say("blocked.nothing") if advice.status is Status.REACHED else "")


def obstacles_text(words: Wording, obstacles: Obstacles) -> str:
    if not obstacles.limits:
        return words.say("blocked.rules" if obstacles.proven else "chart.unfinished")
    limits = words.between.join(map(words.limit, obstacles.limits))
    return words.say("blocked.fewest" if obstacles.proven else "blocked.some", limits=limits)


def settled_document(words: Wording, settled: Settled) -> Iterator[Block]:
    say = words.say
    if not settled.inputs:
        yield Text(say("why.always", value=words.value(settled.outcome)))
    size = say("why.smallest") if settled.proven else say("why.at_least", count=settled.lower_bound)
    yield Listing(words.label("why.settled", size=size), settled_entries(words, settled))


def settled_entries(words: Wording, settled: Settled) -> list[Entry]:
    values = {name: words.value(value, name) for name, value in settled.inputs.items()}
    return [Entry(words.pair(name, value), name=name, value=value) for name, value in values.items()]


def measurements_section(words: Wording, found: Measurements, name: str) -> Section:
    return Section(words.pair(name, words.value(found.outcome)), list(measurements_document(words, found)))


def measurements_document(words: Wording, found: Measurements) -> Iterator[Block]:
    say, sure = words.say, found.cost < math.inf

    def cost(value: str, attribute: str, then: float) -> str:
        return words.pair(
            words.value(value, attribute), words.cost(then) if then < math.inf else say("measure.no_plan")
        )

    if found.ranked:
        yield Text(say("measure.sure", cost=words.cost(found.cost)) if sure else say("measure.not_sure"))
    elif not found.irrelevant:
        yield Text(say("measure.all_known"))
    rows: list[list[str | Styled]] = [
        [
            each.attribute,
            words.cost(each.price),
            words.mean(each.saving) if sure else words.chance(each.opens),
            Styled(words.chance(each.clarity), share=each.clarity),
            ", ".join(cost(value, each.attribute, then) for value, then in each.costs.items()),
        ]
        for each in found.ranked
    ]
    gain = "expected saving" if sure else "opens a plan"
    yield Grid(header(words, "find out", "price", gain, "doubt removed", "cost if it is"), rows)
    yield inline(words.label("measure.irrelevant"), found.irrelevant)
