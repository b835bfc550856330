"""The charts about plans: outcomes, levers, the cost of each outcome, and cost against changes.

All are bars that carry their own labels, so they need no legend, read without colour and fit a narrow page.
"""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import printable
from tiltpoint.model.model import Model
from tiltpoint.plans.advice import Cause, Status
from tiltpoint.plans.choices import Level, TradeOff
from tiltpoint.plans.portfolio import Lever, Portfolio
from tiltpoint.plans.priced import currency_of
from tiltpoint.plans.wording.phrases import Wording
from tiltpoint.present.charts import Chart, chart
from tiltpoint.present.language import Language
from tiltpoint.problem.moves import Known

_WIDTH = 420
_LINE, _BAR, _GAP = 17, 15, 9
"""Heights in pixels."""
_LETTER = 6.8
"""A generous mean width of a letter, in pixels."""
_STRONG, _PALE, _INK, _MUTED = "#0072b2", "#c3cbd1", "#1c2830", "#52606a"


class _Bar(NamedTuple):
    length: float
    text: str
    colour: str = _STRONG


_Group = tuple[str, Sequence[_Bar]]
"""A label, and the bars under it."""


def outcomes_chart(portfolio: Portfolio, *, language: str = "en") -> Chart:
    """How many alternatives have each outcome, today and if each follows its cheapest plan. The best is on top."""
    return draw_outcomes(Wording(language), portfolio)


def levers_chart(portfolio: Portfolio, *, language: str = "en", most: int = 10, model: Model | None = None) -> Chart:
    """The ``most`` single changes that take the most alternatives to the target.

    Give the ``model`` to have the intervals of its continuous inputs worded in ``language`` too.
    """
    words = Wording(language, currency=portfolio.currency)
    words.model = model
    return draw_levers(words, portfolio, most)


def levels_chart(levels: Sequence[Level], *, language: str = "en") -> Chart:
    """The cost of reaching each value of the goal that is not reached yet. The furthest is on top."""
    return draw_levels(Wording(language, currency=currency_of(levels)), levels)


def trade_off_chart(trade_off: TradeOff, *, language: str = "en") -> Chart:
    """What it costs to reach the target with ever fewer changes."""
    return draw_trade_off(Wording(language, currency=trade_off.currency), trade_off)


def draw_outcomes(words: Wording, portfolio: Portfolio) -> Chart:
    say = words.say

    def group(label: str, before: int, after: int) -> _Group:
        return label, [
            _Bar(before, say("chart.today", count=before), _PALE),
            _Bar(after, say("chart.after", count=after)),
        ]

    def uncertain(counts: Mapping[Known | None, int]) -> int:
        return sum(count for outcome, count in counts.items() if not isinstance(outcome, str))

    values = [outcome for outcome in reversed(list(portfolio.before)) if isinstance(outcome, str)]
    groups = [group(words.value(value), portfolio.before[value], portfolio.after[value]) for value in values]
    if uncertain(portfolio.before) or uncertain(portfolio.after):
        groups.append(group(say("chart.uncertain"), uncertain(portfolio.before), uncertain(portfolio.after)))
    return _bars(say, say("chart.outcomes"), [say("chart.outcomes_about")], groups)


def draw_levers(words: Wording, portfolio: Portfolio, most: int) -> Chart:
    if most < 1:
        raise InputError(f"Ask for 1 or more levers, not {most}.")
    say = words.say

    def group(lever: Lever) -> _Group:
        text = say("chart.lever", count=lever.lifts, cost=words.mean(lever.cost, lever.lifts))
        return words.lever(lever), [_Bar(lever.lifts, text)]

    about = [say("chart.levers_about")]
    if len(portfolio.levers) > most:
        about.append(say("chart.levers_shown", count=most, total=len(portfolio.levers)))
    groups = [group(lever) for lever in portfolio.levers[:most]]
    return _bars(say, say("chart.levers"), about, groups or [(say("chart.no_levers"), [])])


def level_text(words: Wording, level: Level) -> str:
    """The cost of a value that is not reached yet, or why it has none."""
    say, advice = words.say, level.advice
    if not advice.plans:
        return say("chart.not_sure" if advice.cause is Cause.NOT_SURE else f"chart.{advice.status}")
    return words.cost(level.cost) if advice.proven else say("chart.unproven", cost=words.cost(level.cost))


def draw_levels(words: Wording, levels: Sequence[Level]) -> Chart:
    say = words.say

    def group(level: Level) -> _Group:
        label, text = words.value(level.value), level_text(words, level)
        if not level.advice.plans:
            return label, [_Bar(0, text)]
        plan = level.advice.plans[0]
        if isinstance(plan.outcome, str) and plan.outcome != level.value:
            label = say("chart.gives", value=label, outcome=words.value(plan.outcome))
        return label, [_Bar(plan.cost, text)]

    groups = [group(level) for level in reversed(levels) if level.advice.status is not Status.REACHED]
    if len(groups) < len(levels):
        groups.append((words.value(levels[0].advice.outcome), [_Bar(0, say("chart.present"))]))
    return _bars(say, say("chart.levels"), [say("chart.levels_about")], groups)


def draw_trade_off(words: Wording, trade_off: TradeOff) -> Chart:
    say = words.say
    groups: list[_Group] = [
        (say("word.changes", count=size), [_Bar(plan.cost, words.cost(plan.cost))]) for size, plan in trade_off.points
    ]
    about = [say("chart.trade_off_about"), *[say("chart.unfinished")] * (not trade_off.proven)]
    return _bars(say, say("chart.trade_off"), about, groups or [(say("chart.no_trade_off"), [])])


def _bars(say: Language, title: str, about: list[str], groups: Sequence[_Group]) -> Chart:
    """Labels wrap, so the rows are placed here, in pixels, rather than by a scale. A net saving has no bar."""
    groups = [(label, [bar._replace(length=max(bar.length, 0)) for bar in bars]) for label, bars in groups]
    rows: list[dict[str, Any]] = []
    top = 0
    for label, bars in groups:
        for line in textwrap.wrap(printable(label), int(_WIDTH / _LETTER), max_lines=4, placeholder="…"):
            rows.append({"part": "label", "text": line, "middle": top + _LINE / 2})
            top += _LINE
        for bar in bars:
            place = {"top": top + 1, "middle": top + 1 + _BAR / 2, "bottom": top + 1 + _BAR}
            rows.append({"part": "bar", **bar._asdict(), **place})
            top += _BAR + 2
        top += _GAP

    # The scale ends where every bar still has room for its text.
    ends = (bar.length / max(0.3, 1 - _LETTER * len(bar.text) / _WIDTH) for _, bars in groups for bar in bars)
    scale = {"domain": [0, max(ends, default=0) or 1], "nice": False}
    length = {"field": "length", "type": "quantitative", "scale": scale, "axis": None, "stack": None}
    text = {"y": {"field": "middle", "type": "quantitative", "scale": None}, "text": {"field": "text"}}

    def layer(part: str, mark: dict[str, Any], **encoding: Any) -> dict[str, Any]:
        # Vega's own labels for screen readers are in English. The description serves instead.
        only = {"filter": {"field": "part", "equal": part}}
        return {"transform": [only], "mark": {**mark, "aria": False}, "encoding": encoding}

    layers = [
        layer("label", {"type": "text", "align": "left", "fontSize": 13, "color": _INK}, x={"value": 0}, **text),
        layer(
            "bar",
            {"type": "bar", "orient": "horizontal", "cornerRadius": 2},
            x=length,
            x2={"datum": 0},
            y={"field": "top", "type": "quantitative", "scale": None},
            y2={"field": "bottom"},
            color={"field": "colour", "type": "nominal", "scale": None},
        ),
        layer(
            "bar",
            {"type": "text", "align": "left", "dx": {"expr": "datum.length ? 5 : 0"}, "fontSize": 12, "color": _MUTED},
            x=length,
            **text,
        ),
    ]
    said = (
        say("word.pair", name=label, value=", ".join(bar.text for bar in bars)) if bars else label
        for label, bars in groups
    )
    description = printable(f"{title}. {say('word.separator').join(said)}")
    specification = chart(title, rows, width=_WIDTH, height=top - _GAP, layer=layers, description=description)
    specification["title"] = {"text": title, "subtitle": about, "subtitleColor": _MUTED, "offset": 12, "aria": False}
    return specification
