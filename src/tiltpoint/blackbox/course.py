"""A search's course, as its log tells it: the least cost found against the calls made."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from tiltpoint.base.errors import InputError
from tiltpoint.blackbox.history import plan_rank
from tiltpoint.blackbox.log import LoggedCall, parse_log
from tiltpoint.blackbox.task import either
from tiltpoint.model.scale import Order
from tiltpoint.plans.advice import Plan
from tiltpoint.plans.texts import texts
from tiltpoint.present.charts import Chart, chart
from tiltpoint.problem.moves import Change, Known
from tiltpoint.running.log import Record

Finding = tuple[int, int, float]
"""The number of calls until a plan was found, its row and its cost."""


class Course(NamedTuple):
    """How far a search has come."""

    calls: int
    accepted: int
    outcome: Known | None
    """The start's, once it has been called."""
    best: Plan | None
    """It has no changes if the start is accepted. A table has none."""
    costs: Sequence[float]
    """The least of each row that needs a plan and has one."""
    rows: int
    reached: int
    """How many rows of a table are accepted as they are."""
    currency: str | None
    chart: Chart
    ended: bool


def follow(data: bytes, source: str = "log") -> Course:
    """The course of the search whose log holds these bytes. It may still be running."""
    run, calls, plans, ended = parse_log(data, source)
    try:
        currency, rows = run.get("scenario", {}).get("currency"), int(run.get("rows", {"count": 1})["count"])
        currency = None if currency is None else str(currency)
        reached = {own.row for own in plans if rows > 1 and not own.plan["changes"] and not own.plan.get("actions")}
        if "rows" in run:
            found = [(own.calls, own.row, own.plan["cost"]) for own in plans if own.row not in reached]
            best = _plan(plans[-1].plan) if plans and rows == 1 else None
            outcome = either([call.outcome for call in calls if call.point == calls[0].point and call.cost == 0])
        else:
            found = [(number, 0, call.cost) for number, call in enumerate(calls, 1) if call.accepted]
            best = _best_call(run, calls)
            outcome = next((call.outcome for call in calls if not call.changes), None)
    except (AttributeError, KeyError, TypeError, ValueError):
        raise InputError(f"{source}: its calls do not fit its first line. Choose another log.") from None
    costs = list({row: cost for _, row, cost in sorted(found, key=lambda finding: -finding[2])}.values())
    drawn = cost_chart(found, len(calls), currency=currency, table=rows > 1)
    accepted = sum(call.accepted for call in calls)
    return Course(len(calls), accepted, outcome, best, costs, rows, len(reached), currency, drawn, ended)


def _plan(record: Record) -> Plan:
    """From its JSON."""

    def known(value: Any) -> Any:
        return tuple(value) if isinstance(value, list) else value

    def change(own: Record) -> Change:
        more = {key: known(own[key]) for key in ("worsens", "actions", "direct", "bound", "remaining") if key in own}
        return Change(str(own["attribute"]), known(own["from"]), known(own["to"]), **more)

    changes = tuple(map(change, record["changes"]))
    return Plan(record["cost"], changes, tuple(map(str, record.get("actions", ()))), known(record.get("outcome")))


def _best_call(run: Record, calls: Sequence[LoggedCall]) -> Plan | None:
    """The accepted call that the search itself puts first, ties included."""

    def rank(call: LoggedCall) -> tuple[float, int, int, bytes]:
        point, steps = [], []
        for name, scale in run["scales"].items():
            before = scale["values"].index(None if None in scale["values"] else run["start"][name])
            point.append(after := scale["values"].index(call.changes[name]) if name in call.changes else before)
            steps.append(after != before if scale["order"] == Order.UNORDERED else after - before)
        return plan_rank(call.cost, np.array(steps, np.int64), np.array(point, np.uint8))

    accepted = [call for call in calls if call.accepted]
    least = min((call.cost for call in accepted), default=None)
    if (best := min((call for call in accepted if call.cost == least), key=rank, default=None)) is None:
        return None
    changes = tuple(Change(name, run["start"].get(name), after) for name, after in best.changes.items())
    return Plan(best.cost, changes, outcome=best.outcome)


def cost_chart(
    found: Iterable[Finding], calls: int, language: str = "en", currency: str | None = None, *, table: bool = False
) -> Chart:
    """A staircase with a dot at each improvement, drawn on to the last call. A ``table``'s is of its rows' mean."""
    say = texts(language)
    least: dict[int, float] = {}
    steps: dict[int, float] = {}
    total = 0.0
    for number, row, cost in found:
        if cost < least.get(row, np.inf):
            total, least[row] = total + cost - least.get(row, 0), cost
            steps[number] = total / len(least) if table else cost
    rows: list[dict[str, Any]] = [{"calls": number, "cost": cost, "improved": True} for number, cost in steps.items()]
    if rows and rows[-1]["calls"] < calls:
        rows.append({"calls": calls, "cost": rows[-1]["cost"], "improved": False})
    title = say("search.mean_cost" if table else "search.cost")
    encoding = {
        "x": {
            "field": "calls",
            "type": "quantitative",
            "title": say("column.calls").capitalize(),
            "scale": {"domain": [0, max(calls, 1)]},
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
