"""Writing a model as it now is. What has not changed since it was read stays as its file had it."""

import math
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy

import numpy as np
from lxml import etree
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import unique_names
from tiltpoint.model.alternatives import Alternatives, encode_stored
from tiltpoint.model.attribute import Node
from tiltpoint.model.dexi.elements import (
    CLASSIC_VALUES,
    add,
    insert,
    put,
    remove,
    write_rules,
    write_scale,
)
from tiltpoint.model.dexi.notation import characters, number_string, value_string
from tiltpoint.model.dexi.reading import (
    MAX_MODEL_BYTES,
    Element,
    attribute_elements,
    parse_document,
    parse_model,
    stored_elements,
)
from tiltpoint.model.dexi.source import StoredRange
from tiltpoint.model.links import names_to_change
from tiltpoint.model.model import Model
from tiltpoint.model.rules import VAGUE
from tiltpoint.model.thresholds import Thresholds

Evaluate = Callable[[Model, Alternatives], Mapping[int, NDArray[np.float64]]]
"""DEXi's files hold results too. This gives the weights to store (values by rows), by node index."""


def write_model(model: Model, alternatives: Alternatives | None, evaluate: Evaluate) -> bytes:
    """A model's file, with ``alternatives`` after those that it stores. A name in use gets a number."""
    if model.file is None:
        document, before = etree.Element("DEXi"), Model()
        add(add(document, "SETTINGS"), "LINKING", "False")
    else:
        document = parse_document(model.file.data, model.file.source, comments=True)
        before = parse_model(model.file.data, model.file.source)
    _write_heading(document, model, before)
    edited = _write_tree(document, model, before)
    if edited or model.alternatives != before.alternatives:
        _write_stored(document, model, before, evaluate)
    if alternatives is not None:
        taken = [name for name, _ in model.alternatives]
        names = unique_names(map(alternatives.name, range(len(alternatives))), taken)
        _extend(document, len(taken), [("OPTION", name) for name in names])
        _write_values(document, model, len(taken), alternatives, evaluate)
    etree.indent(document)
    data = (
        b'<?xml version="1.0" encoding="UTF-8"?>\n' + etree.tostring(document.getroottree(), encoding="UTF-8") + b"\n"
    )
    if len(data) > MAX_MODEL_BYTES:
        raise InputError(f"This model's file would pass {MAX_MODEL_BYTES // 10**6} MB. Store fewer alternatives in it.")
    return data


def continuous_values(thresholds: Thresholds, alternatives: Alternatives, position: int) -> list[float | None]:
    """An input's number in each row. Where a plan names only an interval, a number inside it stands in."""
    numbers = alternatives.numbers.get(position, np.full(len(alternatives), math.nan)).tolist()
    return [
        None
        if value == VAGUE
        else number
        if not math.isnan(number) and thresholds.interval(number) == value
        else _inside(thresholds, value)
        if thresholds.cuts
        else None
        for value, number in zip(alternatives.values[position].tolist(), numbers, strict=True)
    ]


def _inside(thresholds: Thresholds, interval: int) -> float:
    bounds = [cut.at for cut in thresholds.cuts[max(interval - 1, 0) : interval + 1]] or [0.0]
    step = 10.0 ** (math.floor(math.log10(abs(bounds[0]) or 1)) - 1)
    options = (*bounds, sum(bounds) / len(bounds), bounds[0] + step, bounds[0] - step)
    rounded = (float(f"{number:.15g}") for number in options)
    return next((number for number in (*rounded, *options) if thresholds.interval(number) == interval), bounds[0])


def _write_heading(document: Element, model: Model, before: Model) -> None:
    if model.name != before.name:
        put(document, "NAME", model.name)
    if model.description != before.description:
        put(document, "DESCRIPTION", model.description)
    if model.linking and not before.linking:
        if (settings := document.find("SETTINGS")) is None:
            insert(document, [settings := etree.Element("SETTINGS")])
        remove(document, "LINKING")
        remove(settings, "LINKING")
        add(settings, "LINKING", "True")


def _write_tree(document: Element, model: Model, before: Model) -> bool:
    """Returns whether the stored values or results may be out of date."""
    originals = list(attribute_elements(document))
    for element in (document, *originals):
        remove(element, "ATTRIBUTE")
    edited = [(node.origin, node.parent) for node in model.nodes] != [(old.origin, old.parent) for old in before.nodes]
    if edited:
        # These refer to attributes by their places.
        remove(document, "INPUTORDER")
        for chart in document.iterchildren("CHART"):
            remove(chart, "ATTRIBUTES")
    renamed = names_to_change(model.nodes) if model.linking else {}
    elements: list[Element] = []
    for node in model.nodes:
        old = before.nodes[node.origin] if node.origin is not None and model.file else None
        elements.append(element := deepcopy(originals[old.index]) if old else etree.Element("ATTRIBUTE"))
        if (name := renamed.get(node.target, node.written_name).strip()) != (old and old.written_name.strip()):
            put(element, "NAME", name)
        if node.description != (old and old.description):
            put(element, "DESCRIPTION", node.description)
        scale, old_scale = node.written_scale, old.written_scale if old else None
        if scale != old_scale:
            write_scale(element, scale, old_scale)
        if old is None or _meaning(model, node) != _meaning(before, old):
            write_rules(element, node, [model.nodes[index] for index in node.arguments])
            edited = True
    for parent, children in zip(
        (document, *elements), ([n.index for n in model.roots], *(n.children for n in model.nodes)), strict=True
    ):
        insert(parent, [elements[child] for child in children])
    return edited


def _meaning(model: Model, node: Node) -> object:
    """All that an attribute's table and stored values are written from."""
    cuts, rules = node.bands or ((), node.rules)
    scales = [each.written_scale for each in (node, *(model.nodes[a] for a in node.arguments))]
    return scales, node.link, cuts, rules and (rules.weights.tobytes(), rules.marks, rules.filling)


def _write_stored(document: Element, model: Model, before: Model, evaluate: Evaluate) -> None:
    """The model's own alternatives, with their results as they now are. One whose name stays keeps its description."""
    known: dict[str, list[Element]] = {}
    for (name, _), element in zip(before.alternatives, remove(document, "OPTION", "ALTERNATIVE"), strict=True):
        known.setdefault(name, []).append(element)
    names = [known[name].pop(0) if known.get(name) else add(document, "OPTION", name) for name, _ in model.alternatives]
    insert(document, names)
    for element in attribute_elements(document):
        remove(element, "OPTION", "ALTERNATIVE")
    if not model.alternatives:
        return
    _write_values(document, model, 0, encode_stored(model), evaluate)
    for element, node in zip(attribute_elements(document), model.nodes, strict=True):
        for stored, (_, values) in (
            zip(stored_elements(element), model.alternatives, strict=True) if node.continuous else ()
        ):
            if isinstance(value := values.get(node.name), StoredRange):
                stored.tag, stored.text = "ALTERNATIVE", _spans_string(value.spans)


def _spans_string(spans: Sequence[tuple[float, float]]) -> str:
    parts = [":".join(map(number_string, dict.fromkeys(span))) for span in spans]
    return parts[0] if len(parts) == 1 else f"{{{';'.join(parts)}}}"


def _write_values(document: Element, model: Model, count: int, alternatives: Alternatives, evaluate: Evaluate) -> None:
    found = evaluate(model, alternatives)
    for element, node in zip(attribute_elements(document), model.nodes, strict=True):
        _extend(element, count, _stored(model, model.nodes[node.target], alternatives, found))


def _stored(
    model: Model, node: Node, alternatives: Alternatives, found: Mapping[int, NDArray[np.float64]]
) -> list[tuple[str, str]]:
    """The tag and text of an attribute's value in each row."""

    def discrete(weights: list[float]) -> tuple[str, str]:
        if set(weights) == {1} and len(weights) > 1:
            return "OPTION", "*"
        if set(weights) <= {0, 1} and len(weights) <= CLASSIC_VALUES:
            return "OPTION", characters(index for index, weight in enumerate(weights) if weight)
        return "ALTERNATIVE", value_string(weights)

    def continuous(thresholds: Thresholds, number: float | None, weights: list[float]) -> tuple[str, str]:
        if number is not None:
            return "ALTERNATIVE", number_string(number)
        if set(weights) == {1}:
            return "OPTION", ""
        return "ALTERNATIVE", value_string(weights, lambda interval: number_string(_inside(thresholds, interval)))

    if node.index not in found:
        return [("OPTION", "")] * len(alternatives)
    rows = found[node.index].T.tolist()
    if (thresholds := node.scale.thresholds) is None:
        return [discrete(weights) for weights in rows]
    numbers = continuous_values(thresholds, alternatives, model.position[node.index])
    return [continuous(thresholds, number, weights) for number, weights in zip(numbers, rows, strict=True)]


def _extend(parent: Element, count: int, values: list[tuple[str, str]]) -> None:
    """Add values after the first ``count``. Real files have too few or too many, which would shift the new ones."""
    stored = remove(parent, "OPTION", "ALTERNATIVE")[:count]
    values = [("OPTION", "")] * (count - len(stored)) + values
    insert(parent, stored + [add(parent, tag, text) for tag, text in values])
