"""The charts of DEXi: bars for one attribute, a scatter for two, a radar for more, and a table of rules.

They hold no words but the model's and the table's, so they serve in any language. Better is always right, up or out.
"""

import json
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tiltpoint.analyses.named import named_alternatives
from tiltpoint.base.errors import InputError
from tiltpoint.base.names import printable, unique_names
from tiltpoint.engine.evaluate.evaluator import evaluator
from tiltpoint.model.attribute import Node
from tiltpoint.model.given import require_model
from tiltpoint.model.model import Model
from tiltpoint.present.charts import Chart, chart

if TYPE_CHECKING:
    from tiltpoint.model.mapping import MappingSource

MAX_BARS, MAX_OUTLINES, MAX_SPOKES, MAX_CELLS = 200, 6, 24, 2_500
_COLOURS = {"bad": "#d55e00", "good": "#009e73", "": "#0072b2"}
_RADIUS, _LETTER = 130, 6.5
"""In pixels."""


class _Plotted(NamedTuple):
    node: Node
    labels: list[str]
    """The scale, worst first."""
    places: list[list[int]]
    """For each alternative, the places among ``labels`` that it can have."""

    def text(self, row: int) -> str:
        return " / ".join(self.labels[place] for place in self.places[row])


def bar_chart(
    model: Model, alternatives: Any = None, *, attribute: str | None = None, mapping: "MappingSource" = None
) -> Chart:
    """A bar for each alternative's value of the goal or another ``attribute``. It is pale where that is uncertain.

    ``alternatives`` are a frame, a dict of them by name, or by default those stored in the model.

    It takes up to 200 alternatives.

    Examples:
        >>> tiltpoint.bar_chart(model, farms, attribute="Economy").save("bars.svg")
        >>> tiltpoint.scatter_chart(model, farms, x="Economy", y="Environment").save("scatter.png")
        >>> tiltpoint.radar_chart(model, farms[:3], attributes=["Profit", "Resilience", "Social"]).save("radar.svg")
        >>> tiltpoint.rules_chart(model, "Economy").save("rules.svg")
    """
    require_model(model)
    names, (own,) = _plotted(model, alternatives, [attribute or model.goal().name], mapping, MAX_BARS)
    groups = [own.node.scale.groups[index] for index in own.node.scale.worst_first]
    rows = [
        {"name": name, "sure": at[0] + 1, "most": at[-1] + 1, "colour": _COLOURS.get(groups[at[0]], _COLOURS[""])}
        for name, at in zip(names, own.places, strict=True)
    ]
    y = {"field": "name", "type": "nominal", "sort": None, "title": None, "axis": {"ticks": False, "labelLimit": 220}}
    colour = {"field": "colour", "type": "nominal", "scale": None}
    layers = [
        {"mark": {"type": "bar", "opacity": opacity}, "encoding": {"x": _axis(end, own, 0), "y": y, "color": colour}}
        for end, opacity in (("most", 0.25), ("sure", 1))
    ]
    said = [f"{name}: {own.text(row)}" for row, name in enumerate(names)]
    return _chart(own.node.name, rows, said, layer=layers, width=420, height={"step": 22})


def scatter_chart(
    model: Model,
    alternatives: Any = None,
    *,
    x: str | None = None,
    y: str | None = None,
    mapping: "MappingSource" = None,
) -> Chart:
    """Alternatives by two attributes, by default the goal's first two children. See ``bar_chart``.

    Those with the same values share a point. An uncertain one stands at its worst, with a line to its best.
    """
    require_model(model)
    chosen = [name for name in (x, y) if name is not None]
    spare = [name for name in _children(model) if name not in chosen] if len(chosen) < 2 else []
    if len(chosen) + len(spare) < 2:
        raise InputError("A scatter chart needs two attributes. Name them.")
    names, (across, up) = _plotted(model, alternatives, [x or spare.pop(0), y or spare.pop(0)], mapping, math.inf)
    points = defaultdict(list)
    for name, first, second in zip(names, across.places, up.places, strict=True):
        points[first[0] + 1, second[0] + 1].append((name, first[-1] + 1, second[-1] + 1))
    rows: list[dict[str, Any]] = []
    for (left, low), held in sorted(points.items()):
        shown = [name for name, _, _ in held]
        shown = shown if len(shown) <= 3 else [*shown[:2], f"+{len(shown) - 2}"]
        rows.append({"part": "point", "x": left, "y": low, "count": len(held)})
        rows += ({"part": "name", "x": left, "y": low, "text": name, "line": n} for n, name in enumerate(shown))
        ends = sorted({(right, high) for _, right, high in held} - {(left, low)})
        rows += ({"part": "range", "x": left, "y": low, "x2": right, "y2": high} for right, high in ends)
    place = {"x": _axis("x", across, 0.5), "y": _axis("y", up, 0.5)}
    size = {"field": "count", "type": "quantitative", "legend": None, "scale": {"range": [60, 380], "domainMin": 0}}
    width, height = max(420, 95 * len(across.labels)), max(260, min(110 * len(up.labels), 660))
    label = {
        "type": "text",
        "baseline": "top",
        "dy": {"expr": "11 + 13 * datum.line"},
        "fontSize": 11,
        "limit": width / len(across.labels) - 6,
    }
    layers = [
        _layer(
            "range",
            {"type": "rule", "color": "#7fb8d8", "strokeDash": [4, 3]},
            **place,
            x2={"field": "x2"},
            y2={"field": "y2"},
        ),
        _layer("point", {"type": "circle", "color": _COLOURS[""], "opacity": 1}, **place, size=size),
        _layer("name", label, **place, text={"field": "text"}),
    ]
    said = [f"{across.labels[a - 1]}, {up.labels[b - 1]}: {len(held)}" for (a, b), held in sorted(points.items())]
    return _chart(f"{across.node.name} × {up.node.name}", rows, said, layer=layers, width=width, height=height)


def radar_chart(
    model: Model, alternatives: Any = None, *, attributes: Sequence[str] | None = None, mapping: "MappingSource" = None
) -> Chart:
    """An outline for each of up to six alternatives over three or more ``attributes``. See ``bar_chart``.

    The default is the first level under the goal that has three. An uncertain value is drawn at its worst,
    with a dashed line to its best.
    """
    require_model(model)
    chosen = radar_attributes(model, model.goal()) if attributes is None else attributes
    if isinstance(chosen, str) or not 3 <= len(chosen) <= MAX_SPOKES:
        raise InputError(f"A radar chart needs 3 to {MAX_SPOKES} attributes. Name them.")
    names, spokes = _plotted(model, alternatives, chosen, mapping, MAX_OUTLINES)
    rows: list[dict[str, Any]] = []

    def at(spoke: int, place: float, suffix: str = "", beyond: float = 0) -> dict[str, float]:
        angle, length = 2 * math.pi * spoke / len(spokes), _RADIUS * (place + 1) / len(spokes[spoke].labels) + beyond
        return {
            f"x{suffix}": round(_RADIUS + length * math.sin(angle), 1),
            f"y{suffix}": round(_RADIUS - length * math.cos(angle), 1),
        }

    for number, own in enumerate(spokes):
        last, following = len(own.labels) - 1, (number + 1) % len(spokes)
        rows.append({"part": "web", **at(number, -1), **at(number, last, "2")})
        rows.append({"part": "web", **at(number, last), **at(following, len(spokes[following].labels) - 1, "2")})
        end = at(number, last, beyond=16)
        side = "center" if abs(end["x"] - _RADIUS) < 10 else "left" if end["x"] > _RADIUS else "right"
        lower = 14 * (end["y"] > 1.3 * _RADIUS)  # Clear of the last value's name.
        rows.append(
            {"part": "spoke", "x": end["x"], "y": end["y"] + lower, "text": printable(own.node.name), "side": side}
        )
        for place, label in enumerate(own.labels):
            used = any(place in (each[0], each[-1]) for each in own.places)
            rows.append({"part": "tick", **at(number, place), "text": label * (used or len(spokes) <= 6)})
        for row, (name, places) in enumerate(zip(names, own.places, strict=True)):
            apart = 3.5 * ((len(names) - 1) / 2 - row)  # So that equal outlines all show.
            rows.append(
                {
                    "part": "outline",
                    "name": name,
                    "order": number,
                    **at(number, places[0], "", apart),
                    **at(number, places[-1], "2", apart),
                }
            )
    x, y = ({"field": field, "type": "quantitative", "scale": None} for field in "xy")
    ends, text = {"x2": {"field": "x2"}, "y2": {"field": "y2"}}, {"text": {"field": "text"}}
    legend = {"title": None, "orient": "bottom", "columns": 3, "offset": 16} if any(names) else None
    colour = {"field": "name", "type": "nominal", "scale": {"domain": names}, "legend": legend}
    outline = {"type": "line", "interpolate": "linear-closed", "strokeWidth": 2}
    layers = [
        _layer("web", {"type": "rule", "color": "#c3cbd1"}, x=x, y=y, **ends),
        _layer("tick", {"type": "circle", "size": 14, "color": "#8a969e"}, x=x, y=y),
        _layer("outline", outline, x=x, y=y, color=colour, order={"field": "order"}),
        _layer("outline", {"type": "rule", "strokeDash": [3, 3], "strokeWidth": 3}, x=x, y=y, color=colour, **ends),
        _layer(
            "tick",
            {"type": "text", "align": "left", "dx": 5, "dy": 7, "fontSize": 9, "color": "#52606a", "limit": 70},
            x=x,
            y=y,
            **text,
        ),
        _layer(
            "spoke", {"type": "text", "align": {"expr": "datum.side"}, "fontSize": 12, "limit": 170}, x=x, y=y, **text
        ),
    ]
    said = [
        f"{name}: {', '.join(f'{own.node.name} {own.text(row)}' for own in spokes)}" for row, name in enumerate(names)
    ]
    return _chart(model.name or ", ".join(chosen), rows, said, layer=layers, width=2 * _RADIUS, height=2 * _RADIUS)


def rules_chart(model: Model, attribute: str | None = None) -> Chart:
    """A heat map of the rules of the goal or another ``attribute``: darker is better, and grey is not one value.

    It takes up to 2,500 rules.
    """
    require_model(model)
    node = model.goal() if attribute is None else model.find(attribute)
    if node.rules is None:
        raise InputError(f'"{node.name}" {node.fault or "is an input"}. Name an aggregate that has rules.')
    if len(node.rules.weights) > MAX_CELLS:
        raise InputError(f'"{node.name}" has over {MAX_CELLS:,} rules, too many to draw. List them merged instead.')
    arguments, scale = [model.nodes[index] for index in node.arguments], node.scale
    down, across = arguments[: (len(arguments) + 1) // 2], arguments[(len(arguments) + 1) // 2 :]
    if len(arguments) == 1:
        down, across = across, down

    def lines(nodes: Sequence[Node]) -> dict[tuple[int, ...], str]:
        places = list(product(*(each.scale.worst_first for each in nodes)))
        labels = (printable(", ".join(n.scale.values[i] for n, i in zip(nodes, own, strict=True))) for own in places)
        return dict(zip(places, unique_names(labels), strict=True))

    ys, xs, allowed = lines(down), lines(across), node.rules.allowed.reshape(*node.rules.shape, -1)
    rows = []
    for (first, y), (second, x) in product(ys.items(), xs.items()):
        names = [printable(scale.values[index]) for index in scale.worst_first if allowed[(*first, *second, index)]]
        place = scale.worst_first.index(int(allowed[(*first, *second)].argmax()))
        dark = len(names) == 1 and scale.ordered and place + 1 > 0.6 * (len(scale) + 1)
        text = "*" if len(names) == len(scale) > 1 else " / ".join(names)
        rows.append(
            {
                "x": x,
                "y": y,
                "text": text,
                "result": names[0] if len(names) == 1 else None,
                "ink": "white" if dark else "#1c2830",
            }
        )
    step = min(max(44, _LETTER * max(len(row["text"] or "") for row in rows) + 10), max(16, 640 / len(xs)), 130)
    turned = step < _LETTER * max(map(len, xs.values()))

    def axis(field: str, nodes: Sequence[Node], labels: list[str], **options: Any) -> dict[str, Any]:
        title = printable(", ".join(each.name for each in nodes))
        style = {"ticks": False, "domain": False, "labelLimit": 260, "labelPadding": 5, **options}
        return {"field": field, "type": "ordinal", "scale": {"domain": labels}, "title": title, "axis": style}

    where = {
        "x": axis("x", across, list(xs.values()), labelAngle=-45 * turned),
        "y": axis("y", down, list(ys.values())[::-1]),
    }
    values = {
        "domain": [printable(scale.values[index]) for index in scale.worst_first],
        "scheme": "blues" if scale.ordered else "set3",
    }
    undecided = {"test": "datum.result === null", "value": "#e8e8e3"}
    colour = {"field": "result", "type": "ordinal", "scale": values, "title": None, "condition": undecided}
    layers: list[dict[str, Any]] = [{"mark": {"type": "rect", "stroke": "white"}, "encoding": where | {"fill": colour}}]
    if step >= 40:
        ink = {"text": {"field": "text"}, "color": {"field": "ink", "type": "nominal", "scale": None}}
        layers.append({"mark": {"type": "text", "fontSize": 11, "limit": step - 4}, "encoding": where | ink})
    said = [f"{name}: {np.count_nonzero(allowed[..., index])}" for index, name in enumerate(scale.values)]
    return _chart(node.name, rows, said, layer=layers, width={"step": step}, height={"step": 22})


def radar_attributes(model: Model, goal: Node) -> list[str]:
    """The first level under ``goal`` that has three attributes, or the deepest."""
    level = list(dict.fromkeys(goal.arguments))
    while len(level) < 3 and any(model.nodes[index].arguments for index in level):
        level = list(dict.fromkeys(below for index in level for below in model.nodes[index].arguments or [index]))
    return [model.nodes[index].name for index in level]


def _children(model: Model) -> list[str]:
    return list(dict.fromkeys(model.nodes[index].name for index in model.goal().arguments))


def _plotted(
    model: Model, given: Any, attributes: Sequence[str], mapping: "MappingSource", most: float
) -> tuple[list[str], list[_Plotted]]:
    nodes = [model.find(name) for name in attributes]
    for node in nodes:
        model.require_complete(node)
    alternatives = named_alternatives(model, given, model.inputs_of(*nodes), mapping)
    if not 0 < len(alternatives) <= most:
        room = "1 or more" if most == math.inf else f"1 to {most}"
        raise InputError(f"This chart shows {room} alternatives, not {len(alternatives):,}. Choose some.")
    found = []
    for column in evaluator(model, nodes).many(replace(alternatives, numbers={})):
        labels = [column.node.scale.values[index] for index in column.node.scale.worst_first]
        places = [sorted(map(labels.index, own if isinstance(own, tuple) else [str(own)])) for own in column.outcomes]
        found.append(_Plotted(column.node, [*map(printable, labels)], [places[code] for code in column.codes.tolist()]))
    return unique_names(printable(alternatives.name(row)) for row in range(len(alternatives))), found


def _axis(field: str, own: _Plotted, margin: float) -> dict[str, Any]:
    """Values stand at 1, 2 and so on. Their names reach Vega's expression as JSON, which keeps them text."""
    count = len(own.labels)
    axis = {
        "values": list(range(1, count + 1)),
        "labelExpr": f"{json.dumps(own.labels)}[datum.value - 1]",
        "labelFlush": False,
        "labelOverlap": False,
        "labelLimit": 160 if field == "y" else max(420 / count, 90) - 6,
    }
    scale = {"domain": [margin, count + margin], "nice": False, "zero": False}
    title = printable(own.node.name) if margin else None
    return {"field": field, "type": "quantitative", "scale": scale, "axis": axis, "title": title, "stack": None}


def _layer(part: str, mark: dict[str, Any], **encoding: Any) -> dict[str, Any]:
    return {"transform": [{"filter": {"field": "part", "equal": part}}], "mark": mark, "encoding": encoding}


def _chart(title: str, rows: list[dict[str, Any]], said: Sequence[str], **specification: Any) -> Chart:
    made = chart(printable(title), rows, description=printable(f"{title}. {'; '.join(said)}"), **specification)
    # Vega's own labels for screen readers are in English. The description serves instead.
    made["config"]["aria"] = False
    return made
