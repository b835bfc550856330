"""Charts of plans and beliefs."""

from collections.abc import Sequence

from tiltpoint.present.charts import Chart, chart
from tiltpoint.trials.beliefs.estimates import Estimate
from tiltpoint.trials.planning.plan import Plan
from tiltpoint.trials.wording.numbers import chance_text, figure

_BLUE, _ORANGE, _GREY = "#0072b2", "#d55e00", "#777777"
_ROWS = 20


def gain_chart(plan: Plan) -> Chart:
    """The best gain found for each number of trials, with the plan marked."""
    label = f"{plan.total:,} trials, gain {figure(plan.gain)}" if plan.total else "Buy nothing"
    position = {
        "x": {"field": "trials", "type": "quantitative", "title": "Trials in all", "axis": {"tickMinStep": 1}},
        "y": {"field": "gain", "type": "quantitative", "title": "Expected gain, after costs"},
    }
    marked = {"values": [{"trials": plan.total, "gain": plan.gain, "label": label}]}
    text = {"type": "text", "dy": -13, "align": "center" if plan.total else "left", "color": _ORANGE}
    return chart(
        "What trials are worth",
        [{"trials": trials, "gain": gain} for trials, gain in plan.curve()],
        layer=[
            {"mark": {"type": "rule", "color": _GREY}, "data": {"values": [{}]}, "encoding": {"y": {"datum": 0}}},
            {"mark": {"type": "line", "color": _BLUE, "tooltip": True}, "encoding": position},
            {
                "data": marked,
                "mark": {"type": "circle", "size": 90, "opacity": 1, "color": _ORANGE},
                "encoding": position,
            },
            {"data": marked, "mark": text, "encoding": {**position, "text": {"field": "label"}}},
        ],
    )


def beliefs_chart(estimates: Sequence[Estimate], outcome: str) -> Chart:
    """Each mean, two standard deviations either side, and its chance of being best; the likeliest come first."""
    rows = [
        {
            "alternative": str(estimate.name),
            "mean": estimate.mean,
            "low": estimate.mean - 2 * estimate.sd,
            "high": estimate.mean + 2 * estimate.sd,
            "chance": chance_text(estimate.chance),
        }
        for estimate in sorted(estimates, key=lambda estimate: -estimate.chance)[:_ROWS]
    ]
    x = {"type": "quantitative", "scale": {"zero": False}, "title": f"Mean {outcome}, ± 2 standard deviations"}
    return chart(
        "Estimates, and the chance of being best",
        rows,
        height={"step": 28},
        encoding={"y": {"field": "alternative", "type": "nominal", "sort": None, "title": None}},
        layer=[
            {
                "mark": {"type": "rule", "color": _BLUE, "strokeWidth": 2},
                "encoding": {"x": {"field": "low", **x}, "x2": {"field": "high"}},
            },
            {
                "mark": {"type": "circle", "color": _BLUE, "size": 80, "opacity": 1, "tooltip": True},
                "encoding": {"x": {"field": "mean", **x}},
            },
            {
                "mark": {"type": "text", "align": "left", "dx": 10},
                "encoding": {"x": {"value": "width"}, "text": {"field": "chance"}},
            },
        ],
    )
