"""Writing ``.dxi`` files: a model built in Python, or a copy of a file with more alternatives.

Classic DEXi's elements are used wherever they suffice, so that both it and DEXiWin open the result.
"""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
from lxml import etree
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import unique_names
from tiltpoint.model.alternatives import Alternatives, encode_stored
from tiltpoint.model.attribute import Node
from tiltpoint.model.dexi.reading import (
    MAX_MODEL_BYTES,
    Element,
    SavedModel,
    attribute_elements,
    parse_document,
    stored_elements,
)
from tiltpoint.model.model import Model
from tiltpoint.model.rules import VAGUE, Rules
from tiltpoint.model.scale import Order, Scale
from tiltpoint.model.thresholds import Thresholds

_CLASSIC_VALUES = 75
"""Beyond this many values, the characters that classic DEXi counts with stop being printable."""
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

Evaluate = Callable[[Model, Alternatives], Mapping[int, NDArray[np.float64]]]
"""DEXi's files hold results too. This gives the weights to store (values by rows), by node index."""


def write_model(model: Model, alternatives: Alternatives | None, evaluate: Evaluate) -> bytes:
    """A model's file, with ``alternatives`` after those that it stores. A name in use gets a number."""
    if isinstance(model, SavedModel):
        document = parse_document(model.data, model.name, comments=True)
    else:
        document = _document(model)
        if model.alternatives:
            _append(document, model, encode_stored(model), evaluate)
    if alternatives is not None:
        _append(document, model, alternatives, evaluate)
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
        for value, number in zip(alternatives.values[position].tolist(), numbers, strict=True)
    ]


def _inside(thresholds: Thresholds, interval: int) -> float:
    bounds = [cut.at for cut in thresholds.cuts[max(interval - 1, 0) : interval + 1]] or [0.0]
    step = 10.0 ** (math.floor(math.log10(abs(bounds[0]) or 1)) - 1)
    options = (*bounds, sum(bounds) / len(bounds), bounds[0] + step, bounds[0] - step)
    rounded = (float(f"{number:.15g}") for number in options)
    return next((number for number in (*rounded, *options) if thresholds.interval(number) == interval), bounds[0])


def _add(parent: Element, tag: str, text: str = "", **attributes: str) -> Element:
    element = etree.SubElement(parent, tag, attributes)
    element.text = _NOT_XML.sub(" ", text) or None
    return element


def _describe(parent: Element, name: str, description: str) -> None:
    _add(parent, "NAME", name)
    if "\n" in description:
        lines = _add(parent, "DESCRIPTION")
        for line in description.splitlines():
            _add(lines, "LINE", line)
    elif description:
        _add(parent, "DESCRIPTION", description)


def _document(model: Model) -> Element:
    document = etree.Element("DEXi")
    _describe(document, model.name, model.description)
    linking = any(node.link is not None for node in model.nodes)
    _add(_add(document, "SETTINGS"), "LINKING", str(linking))
    elements: dict[int | None, Element] = {None: document}
    for node in model.nodes:
        elements[node.index] = element = _add(elements[node.parent], "ATTRIBUTE")
        # DEXi links by name, so namesakes that are not linked must go by their longer names.
        _describe(element, node.name if linking else node.written_name, node.description)
        if node.declared_scale is not None:
            _write_scale(_add(element, "SCALE"), node.scale)
        if node.rules is not None:
            _write_rules(element, node, node.rules, [model.nodes[argument].scale for argument in node.arguments])
    etree.indent(document)
    return document


def _write_scale(element: Element, scale: Scale) -> None:
    if scale.order is not Order.ASCENDING:
        _add(element, "ORDER", "DESC" if scale.ordered else "NONE")
    if scale.thresholds is not None:
        _add(element, "UNIT", scale.thresholds.unit)
        _add(element, "CONTINUOUS")
        return
    for name, description, group in zip(scale.values, scale.descriptions, scale.groups, strict=True):
        value = _add(element, "SCALEVALUE")
        _describe(value, name, description)
        if group:
            _add(value, "GROUP", group.upper())


def _write_rules(element: Element, node: Node, rules: Rules, arguments: Sequence[Scale]) -> None:
    low, high = rules.allowed.argmax(axis=1), len(node.scale) - 1 - rules.allowed[:, ::-1].argmax(axis=1)
    intervals = (rules.weights.sum(axis=1) == high - low + 1).all() and np.isin(rules.weights, (0, 1)).all()
    if thresholds := next((scale.thresholds for scale in arguments if scale.thresholds is not None), None):
        if len(arguments) > 1:
            raise InputError(f'DEXi needs the continuous child of "{node.name}" to be its only one. Use Discretise.')
        table = _add(element, "DISCRETIZE")
        for number, weights in enumerate(rules.weights.tolist()):
            _add(table, "VALUE", _value_string(weights), Entered="True")
            for cut in thresholds.cuts[number : number + 1]:
                _add(table, "BOUND", _number(cut.at), Associate="Down" if cut.closes_below else "Up")
    elif intervals and len(node.scale) <= _CLASSIC_VALUES:
        function = _add(element, "FUNCTION")
        _add(function, "LOW", _characters(low.tolist()))
        if not rules.crisp:
            _add(function, "HIGH", _characters(high.tolist()))
    else:
        table = _add(element, "TABLE")
        for weights in rules.weights.tolist():
            _add(table, "RULE", _value_string(weights))


def _characters(indices: Iterable[int]) -> str:
    return "".join(chr(ord("0") + index) for index in indices)


def _number(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


def _value_string(weights: Sequence[float]) -> str:
    members = [index for index, weight in enumerate(weights) if weight]
    if not set(weights) <= {0, 1}:
        return f"<{';'.join(f'{index}:{_number(weights[index])}' for index in members)}>"
    return str(members[0]) if len(members) == 1 else f"{{{';'.join(map(str, members))}}}"


def _append(document: Element, model: Model, alternatives: Alternatives, evaluate: Evaluate) -> None:
    found = evaluate(model, alternatives)
    taken = [name for name, _ in model.alternatives][: len(stored_elements(document))]
    names = unique_names(map(alternatives.name, range(len(alternatives))), taken)
    _extend(document, len(taken), [("OPTION", name) for name in names])
    for element, node in zip(attribute_elements(document), model.nodes, strict=True):
        target = node if node.link is None else model.nodes[node.link]
        _extend(element, len(taken), _stored(model, target, alternatives, found))


def _stored(
    model: Model, node: Node, alternatives: Alternatives, found: Mapping[int, NDArray[np.float64]]
) -> list[tuple[str, str]]:
    """The tag and text of an attribute's value in each row."""

    def discrete(weights: list[float]) -> tuple[str, str]:
        if set(weights) == {1} and len(weights) > 1:
            return "OPTION", "*"
        if set(weights) <= {0, 1} and len(weights) <= _CLASSIC_VALUES:
            return "OPTION", _characters(index for index, weight in enumerate(weights) if weight)
        return "ALTERNATIVE", _value_string(weights)

    if node.index not in found:
        return [("OPTION", "")] * len(alternatives)
    if node.scale.thresholds is None:
        return [discrete(weights) for weights in found[node.index].T.tolist()]
    numbers = continuous_values(node.scale.thresholds, alternatives, model.position[node.index])
    return [("OPTION", "") if number is None else ("ALTERNATIVE", _number(number)) for number in numbers]


def _extend(parent: Element, count: int, values: list[tuple[str, str]]) -> None:
    """Add values after the first ``count``. Real files have too few or too many, which would shift the new ones."""
    stored = stored_elements(parent)
    for surplus in stored[count:]:
        parent.remove(surplus)
    following = (
        stored[:count][-1].getnext() if stored[:count] else next(parent.iterchildren("SETTINGS", "ATTRIBUTE"), None)
    )
    for tag, text in [("OPTION", "")] * (count - len(stored)) + values:
        element = _add(parent, tag, text)
        if following is not None:
            following.addprevious(element)
        if (previous := element.getprevious()) is not None:
            element.tail, previous.tail = previous.tail, parent.text
