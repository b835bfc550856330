"""One alternative's advice, arranged for a page that already shows its name, its outcome and the limits."""

import math
from collections.abc import Iterator, Sequence

from tiltpoint.plans.advice import Advice, Status
from tiltpoint.plans.choices import Level
from tiltpoint.plans.planner import Planner
from tiltpoint.plans.wording.advice import advice_document, costs_text, target_text, ties_text
from tiltpoint.plans.wording.charts import level_text
from tiltpoint.plans.wording.phrases import Wording
from tiltpoint.present.document import Block, Card, Entry, Listing, Section, Text


def plans_document(words: Wording, planner: Planner, advice: Advice) -> Iterator[Block]:
    """What must be known first, then the plans side by side, then their terms."""
    say, question = words.say, planner.question
    if question.margin:
        yield Section(say("plan.title_down"), [Text(say("assumed.slips"), "quiet")])
    elif advice.status is Status.REACHED:
        yield Text(say("plan.met"), "good")
    blocks = list(advice_document(words, advice))
    yield from (block for block in blocks if not isinstance(block, Card))
    if cards := [block for block in blocks if isinstance(block, Card)]:
        yield Text(say("assumed.sure") if advice.unknown else "", "quiet")
        yield from cards
        own_costs = any(map(math.isfinite, (*planner.start.step_costs.values(), *planner.start.action_costs.values())))
        ties = ties_text(words, advice)
        terms = [
            target_text(words, question).text,
            costs_text(words, question.scenario, own_costs=own_costs).text,
            ties and f"{ties}.",
        ]
        yield Text(" ".join(filter(None, terms)), "quiet")


def levels_listing(words: Wording, levels: Sequence[Level]) -> Listing:
    """What each value of the goal would cost, named as on its scale."""

    def caption(level: Level) -> str:
        advice = level.advice
        perhaps_today = isinstance(advice.outcome, tuple) and level.value in advice.outcome
        if not advice.plans:
            return "" if perhaps_today or advice.status is Status.REACHED else level_text(words, level)
        cost = level_text(words, level)
        return words.say("plan.sure_for", cost=cost) if advice.unknown else f"{words.say('column.cost')} {cost}"

    return Listing("", [Entry(caption(level), name=level.value) for level in levels], "steps")
