"""A search's course: the least cost found against the calls made."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from tiltpoint.blackbox.history import BoxCall
from tiltpoint.blackbox.log import LoggedCall, best_call, parse_log
from tiltpoint.blackbox.wanted import BoxOutcome
from tiltpoint.plans.advice import Plan
from tiltpoint.plans.texts import texts
from tiltpoint.present.charts import Chart, chart
from tiltpoint.problem.moves import Change


class Course(NamedTuple):
    """How far a search has come."""

    calls: int
    accepted: int
    outcome: BoxOutcome | None
    """The start's, once it has been called."""
    best: Plan | None
    """It has no changes if the start is accepted."""
    chart: Chart
    ended: bool


def follow(data: bytes, source: str = "log") -> Course:
    """The course of the search whose log holds these bytes. It may still be running."""
    run, calls, ended = parse_log(data, source)
    plan = None
    if best := best_call(run, calls, source):
        changes = tuple(Change(name, run["start"].get(name), after) for name, after in best.changes.items())
        plan = Plan(best.cost, changes, outcome=best.outcome)
    outcome = next((call.outcome for call in calls if not call.changes), None)
    return Course(len(calls), sum(call.accepted for call in calls), outcome, plan, cost_chart(calls), ended)


def cost_chart(calls: Sequence[BoxCall | LoggedCall], language: str = "en", currency: str | None = None) -> Chart:
    """A staircase with a dot at each improvement, drawn on to the last call."""
    say = texts(language)
    rows: list[dict[str, Any]] = []
    for number, call in enumerate(calls, 1):
        if call.accepted and (not rows or call.cost < rows[-1]["cost"]):
            rows.append({"calls": number, "cost": call.cost, "improved": True})
    if rows and rows[-1]["calls"] < len(calls):
        rows.append({"calls": len(calls), "cost": rows[-1]["cost"], "improved": False})
    title = say("search.cost")
    encoding = {
        "x": {
            "field": "calls",
            "type": "quantitative",
            "title": say("column.calls").capitalize(),
            "scale": {"domain": [0, max(len(calls), 1)]},
            "axis": {"tickMinStep": 1},
        },
        "y": {"field": "cost", "type": "quantitative", "title": f"{title} ({currency})" if currency else title},
        "tooltip": [{"field": "calls", "title": "Call"}, {"field": "cost", "title": "Cost"}],
    }
    layers = [
        {"mark": {"type": "line", "interpolate": "step-after", "color": "#0072b2"}},
        {
            "transform": [{"filter": {"field": "improved", "equal": True}}],
            "mark": {"type": "point", "filled": True, "opacity": 1, "color": "#0072b2"},
        },
    ]
    return chart(say("search.chart" if rows else "search.no_plan"), rows, encoding=encoding, layer=layers)
