"""Which document shows each result about plans in a notebook."""

from collections.abc import Callable, Sequence
from typing import Any

from tiltpoint.plans.advice import Advice, Plan
from tiltpoint.plans.choices import Affordable, Level, SharedChanges, TradeOff
from tiltpoint.plans.fired import FiredRule
from tiltpoint.plans.measure import Measurements
from tiltpoint.plans.obstacles import Obstacles
from tiltpoint.plans.portfolio import Portfolio
from tiltpoint.plans.priced import currency_of
from tiltpoint.plans.settled import Settled
from tiltpoint.plans.wording import advice, questions
from tiltpoint.plans.wording.phrases import Wording
from tiltpoint.present.document import Document, Text
from tiltpoint.present.notebook import shows


def _portfolio(words: Wording, portfolio: Portfolio) -> Document:
    yield Text(words.say("target.question", goal=portfolio.goal, target=portfolio.target), "strong")
    yield from advice.portfolio_document(words, portfolio)


def _plans(words: Wording, plans: Sequence[Plan]) -> Document:
    return (advice.numbered_card(words, plan, number) for number, plan in enumerate(plans, 1))


def _show(kind: type, document: Callable[[Wording, Any], Document], *, several: bool = False) -> None:
    shows(kind, several=several)(lambda result: document(Wording(currency=currency_of(result)), result))


_show(Advice, lambda words, found: [advice.advice_section(words, found)])
_show(Plan, lambda words, plan: _plans(words, [plan]))
_show(Plan, _plans, several=True)
_show(Portfolio, _portfolio)
_show(Level, lambda words, level: questions.levels_document(words, [level]))
_show(Level, questions.levels_document, several=True)
_show(Affordable, questions.budget_document)
_show(TradeOff, questions.trade_off_document)
_show(SharedChanges, questions.shared_document)
_show(FiredRule, questions.rules_document, several=True)
_show(Obstacles, questions.obstacles_document)
_show(Settled, questions.settled_document)
_show(Measurements, questions.measurements_document)
