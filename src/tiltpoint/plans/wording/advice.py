"""The documents of a question, of one alternative's advice, and of a whole table's portfolio."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from tiltpoint.base.names import listing
from tiltpoint.base.settings import setting
from tiltpoint.model.alternatives import Alternative
from tiltpoint.plans.advice import Advice, Plan, Standing, Status
from tiltpoint.plans.portfolio import Portfolio, worst_first
from tiltpoint.plans.wording.charts import draw_levers, draw_outcomes
from tiltpoint.plans.wording.phrases import Wording, capitalised
from tiltpoint.present.document import Block, Card, Entry, Grid, Listing, Picture, Section, Text
from tiltpoint.problem.question import Question
from tiltpoint.problem.scenario import Scenario

LEVERS = 10
_AT_END = Standing.ALREADY_BEST, Standing.ALREADY_WORST


def question_document(words: Wording, question: Question, *, own_costs: bool) -> Iterator[Block]:
    """What is asked, and on what terms."""
    yield target_text(words, question)
    yield costs_text(words, question.scenario, own_costs=own_costs)
    yield Text(" ".join(limit_sentences(words, question)))


def target_text(words: Wording, question: Question) -> Text:
    target = words.target(question.goal, question.target)
    return Text(words.say("target.question", goal=question.goal.name, target=target), "strong")


def costs_text(words: Wording, scenario: Scenario, *, own_costs: bool) -> Text:
    """Where the costs come from."""
    say = words.say
    sources = [say("costs.scenario")] * scenario.priced + [say("costs.table")] * own_costs
    said = [say("costs.plain", cost=setting("cost"), scenario=setting("scenario"))]
    if sources:
        default = 1 if scenario.default_cost is None else scenario.default_cost
        key = "costs.only" if default == math.inf else "costs.given"
        said = [say(key, sources=say("word.and").join(sources), default=words.cost(default))]
    said += [say("costs.net")] * any(action["cost"] < 0 for action in scenario.action)
    return Text(" ".join(said + [say("costs.one_sided")] * scenario.one_sided))


def limit_sentences(words: Wording, question: Question) -> list[str]:
    scenario, moves = question.scenario, question.moves
    unpriced = [p for p in sorted(moves.driven) if not np.isfinite(moves.prices[p][moves.gains[p] != 0]).any()]
    inputs = zip(moves.names, moves.permitted, strict=True)
    limits = {
        "fix": [question.model.find(name).name for name in scenario.fix],
        "keep": [question.model.find(name).name for name in scenario.keep],
        "require": [words.required(question, name) for name in scenario.require],
        "max_changes": [] if scenario.max_changes is None else [str(scenario.max_changes)],
        "restricted": [name for name, permitted in inputs if len(permitted) < permitted.sum() < permitted.size],
        "unpriced": [moves.names[p] for p in unpriced if moves.permitted[p].sum() > len(moves.scales[p])],
        "forbidden": [str(len(moves.forbidden))] if moves.forbidden else [],
    }
    return [f"{words.pair(words.say(f'limits.{key}'), ', '.join(names))}." for key, names in limits.items() if names]


def own_terms_text(words: Wording, question: Question, start: Alternative) -> Text:
    """The locks and costs that an alternative's own row gives."""
    own = [(question.moves.names[position], cost) for position, cost in sorted(start.step_costs.items())]
    moves = question.moves
    actions = [(moves.actions[n].name, cost) for m, cost in start.action_costs.items() for n in moves.mentioned(m)]
    terms = {
        "limits.own_fix": [name for name, cost in own if cost == math.inf],
        "limits.own_costs": [f"{name} {words.cost(cost)}" for name, cost in own if cost < math.inf],
        "limits.own_barred": [name for name, cost in actions if cost == math.inf],
        "limits.own_actions": [f"{name} {words.cost(cost)}" for name, cost in actions if cost < math.inf],
    }
    said = [f"{words.pair(words.say(key), listing(items))}." for key, items in terms.items() if items]
    return Text(" ".join(said + [words.say("costs.net")] * any(cost < 0 for _, cost in actions)))


def plan_card(words: Wording, plan: Plan, title: str, *, tag: str = "", caveat: str = "", brief: bool = False) -> Card:
    """A ``brief`` one leaves out the descriptions, and the aggregates that move."""
    say = words.say
    figures = [(say("column.cost"), words.cost(plan.cost))]
    figures += [] if plan.outcome is None else [(say("plan.gives"), words.value(plan.outcome))]
    effects = [words.change(effect, effect=True) for effect in plan.effects if not brief]
    blocks: list[Block] = [
        Text(caveat, "warning"),
        Listing("", words.steps(plan.actions, plan.changes), "lines" if brief else "changes"),
        Listing(say("plan.moves"), effects, "effects", words.between),
    ]
    size = say("word.changes", count=plan.size)
    return Card(title, figures, blocks, detail=size * (size != title), tag=tag, doubtful=bool(caveat), subject=plan)


def numbered_card(words: Wording, plan: Plan, number: int, tag: str = "") -> Card:
    """A plan that only might work has its chance in place of a number."""
    say = words.say
    if plan.chance is not None:
        return plan_card(
            words, plan, say("plan.might", chance=words.chance(plan.chance)), caveat=say("plan.might_note")
        )
    return plan_card(words, plan, say("plan.name_down" if words.losing else "plan.name", number=number), tag=tag)


def advice_section(words: Wording, advice: Advice, name: str = "", *more: Block) -> Section:
    """``advice_document`` and ``more``, headed by the outcome before and after, and by how much is proven."""
    say, after = words.say, advice.plans[0].outcome if advice.plans else None
    outcomes = " → ".join(words.value(outcome) for outcome in (advice.outcome, after) if outcome is not None)
    tag, at_end = words.status(advice), advice.standing in _AT_END
    if at_end:
        tag = say(f"standing.{advice.standing}")
    elif advice.plans or advice.status is Status.REACHED:
        tag = words.pair(tag, say(f"verdict.{advice.status}"))
    tag = words.between.join(filter(None, [tag, ties_text(words, advice)]))
    blocks = [*advice_document(words, advice, reason=not at_end), *more]
    return Section(words.pair(name, outcomes) if name and outcomes else name or outcomes, blocks, tag=tag)


def advice_document(words: Wording, advice: Advice, *, reason: bool = True) -> Iterator[Block]:
    """The plans, what is in doubt, and a plan that only might work. ``reason`` says why there is no plan or proof."""
    say = words.say
    for number, plan in enumerate(advice.plans, 1):
        card = numbered_card(words, plan, number, say(f"verdict.{advice.status}") * (number == 1))
        yield replace(card, tone="good" if advice.proven else "warning")
    yield Text(words.reason(advice) * reason, "good" if advice.standing is Standing.ALREADY_BEST else "warning")
    yield Text(" ".join(words.doubts(advice)))
    if advice.might is not None:
        yield numbered_card(words, advice.might, 0)
    if advice.calls is not None:
        yield Text(say("note.calls", count=advice.calls))


def ties_text(words: Wording, advice: Advice) -> str:
    return words.say("plan.ties", count=advice.ties) if advice.ties and advice.ties > 1 else ""


def counts_listing(words: Wording, portfolio: Portfolio) -> Listing:
    say, entries = words.say, []
    for standing, count in portfolio.counts.items():
        name, number, share = say(f"standing.{standing}"), say.number(count), count / (portfolio.total or 1)
        text = say("portfolio.count", count=number, standing=name)
        entries.append(Entry(text, name=capitalised(name), value=number, meaning=words.chance(share)))
    return Listing(words.label("word.alternatives", count=portfolio.total), entries, "tiles")


def portfolio_document(words: Wording, portfolio: Portfolio, levers: int = LEVERS) -> Iterator[Block]:
    """The counts, the outcomes before and after, and the first ``levers``."""
    say = words.say
    yield Section(
        "", [counts_listing(words, portfolio), Text(say("portfolio.total_cost", cost=words.cost(portfolio.cost)))]
    )
    values = [outcome for outcome in portfolio.before if isinstance(outcome, str)]
    outcomes = sorted({**portfolio.before, **portfolio.after}, key=partial(worst_first, values))
    counts = [
        [words.value(outcome), *(say.number(side.get(outcome, 0)) for side in (portfolio.before, portfolio.after))]
        for outcome in outcomes
    ]
    lifts = [[words.lever(x), say.number(x.lifts), words.mean(x.cost, x.lifts)] for x in portfolio.levers[:levers]]
    pictures = [
        Picture(draw_outcomes(words, portfolio), Grid(header(words, "outcome", "today", "after the plans"), counts)),
        Picture(
            draw_levers(words, portfolio, levers),
            Grid(header(words, "change", "lifts", "mean cost"), lifts, say("chart.levers")),
        ),
    ]
    yield Section("", pictures, layout="columns")
    yield Text("" if portfolio.levers else say("chart.no_levers"))


def header(words: Wording, *columns: str) -> list[str]:
    return [capitalised(words.say(f"column.{column}")) for column in columns]
