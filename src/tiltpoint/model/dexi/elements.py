"""Writing one part of a ``.dxi`` file over what was there, keeping the elements that we do not know.

Classic DEXi's elements are used wherever they suffice, so that both it and DEXiWin open the result.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from lxml import etree

from tiltpoint.base.errors import InputError
from tiltpoint.model.attribute import Node
from tiltpoint.model.dexi.notation import characters, number_string, value_string
from tiltpoint.model.dexi.reading import OWN_MARKS, Element
from tiltpoint.model.filling import Marks, conflicts, derived
from tiltpoint.model.rules import Rules, marks_of
from tiltpoint.model.scale import Continuous, Order, Scale

CLASSIC_VALUES = 75
"""Beyond this many values, the characters that classic DEXi counts with stop being printable."""
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_TABLES = ("FUNCTION", "TABLE", "DISCRETIZE")
_OF_RULES = (
    "LOW",
    "HIGH",
    "ENTERED",
    "RULE",
    "VALUE",
    "BOUND",
    "CONSIST",
    "WEIGHTS",
    "LOCWEIGHTS",
    "NORMLOCWEIGHTS",
    "ROUNDING",
    OWN_MARKS,
)
_RANKS = {
    "NAME": 0,
    "DESCRIPTION": 1,
    "ORDER": 2,
    "SCALE": 2,
    **dict.fromkeys(_TABLES, 3),
    "OPTION": 4,
    "ALTERNATIVE": 4,
    "SETTINGS": 5,
    "ATTRIBUTE": 6,
}
"""The order in which DEXi writes them. It needs a scale before the values that are stored on it."""


def add(parent: Element, tag: str, text: str = "", **attributes: str) -> Element:
    """A new last child."""
    element = etree.SubElement(parent, tag, attributes)
    element.text = _NOT_XML.sub(" ", text) or None
    return element


def remove(parent: Element, *tags: str) -> list[Element]:
    """Take out the children that have these tags."""
    found = list(parent.iterchildren(*tags))
    for element in found:
        parent.remove(element)
    return found


def insert(parent: Element, elements: Sequence[Element]) -> None:
    """Put ``elements``, which are of one kind, where DEXi has that kind."""
    if not elements:
        return
    rank = _RANKS[str(elements[0].tag)]
    later = [tag for tag, own in _RANKS.items() if own > rank] + [
        "SCALEVALUE",
        "CONTINUOUS",
        "GROUP",
        "REPORTS",
        "CHART",
        "APPDATA",
    ]
    following = next(parent.iterchildren(*later), None)
    for element in elements:
        if following is None:
            parent.append(element)
        else:
            following.addprevious(element)


def put(parent: Element, tag: str, text: str) -> None:
    """Replace a name, a description or an order. An empty one is left out."""
    remove(parent, tag)
    if text:
        lines = text.split("\n") if tag == "DESCRIPTION" and "\n" in text else []
        element = add(parent, tag, "" if lines else text)
        for line in lines:
            add(element, "LINE", line)
        insert(parent, [element])


def write_scale(attribute: Element, scale: Scale | Continuous | None, before: Scale | Continuous | None) -> None:
    """``before`` is what the element holds. A value that is still there, or only renamed, keeps its own element."""
    old = remove(attribute, "SCALE")
    if scale is None:
        return
    insert(attribute, [element := old[0] if old else etree.Element("SCALE")])
    values = remove(element, "SCALEVALUE")
    remove(element, "CONTINUOUS", "UNIT")
    put(element, "NAME", scale.label.name)
    put(element, "DESCRIPTION", scale.label.description)
    put(element, "ORDER", {Order.DESCENDING: "DESC", Order.UNORDERED: "NONE"}.get(scale.order, ""))
    if unit := scale.unit if isinstance(scale, Continuous) else scale.label.unit:
        add(element, "UNIT", unit)
    if isinstance(scale, Continuous):
        bounds = add(element, "CONTINUOUS")
        for tag, bound in zip(("LOW", "HIGH"), scale.label.bounds, strict=True):
            if bound is not None:
                add(bounds, tag, number_string(bound))
        return
    known = dict(zip(before.values, values, strict=True)) if isinstance(before, Scale) else {}
    gone = [value for name, value in known.items() if name not in scale.values and len(known) == len(scale)]
    for name, description, group in zip(scale.values, scale.descriptions, scale.groups, strict=True):
        element.append(value := known[name] if name in known else gone.pop(0) if gone else etree.Element("SCALEVALUE"))
        put(value, "NAME", name)
        put(value, "DESCRIPTION", description)
        remove(value, "GROUP")
        if group:
            add(value, "GROUP", group.upper())


def write_rules(attribute: Element, node: Node, arguments: Sequence[Node]) -> None:
    """The table, with marks from which DEXi would derive the very same rules."""
    old = remove(attribute, *_TABLES)
    if node.rules is None:
        return
    insert(attribute, [table := old[0] if old else etree.Element("FUNCTION")])
    remove(table, *_OF_RULES)
    cuts, rules = node.bands or ((), node.rules)
    scales = [child.continuous.intervals(cuts) if child.continuous else child.scale for child in arguments]
    if node.bands is None and any(child.continuous for child in arguments):
        raise InputError(f'DEXi needs the continuous child of "{node.name}" to be its only one. Use Discretise.')
    if any(first.at == second.at for first, second in pairwise(cuts)):
        raise InputError(f'DEXi cannot hold two thresholds of "{node.name}" at one number. Move one a little.')
    entered = _safely_entered(rules, scales, node.scale) | (node.bands is not None)
    low, high = rules.allowed.argmax(axis=1), len(node.scale) - 1 - rules.allowed[:, ::-1].argmax(axis=1)
    intervals = (rules.weights.sum(axis=1) == high - low + 1).all() and np.isin(rules.weights, (0, 1)).all()
    if node.bands is None and intervals and len(node.scale) <= CLASSIC_VALUES:
        table.tag = "FUNCTION"
        add(table, "LOW", characters(low.tolist()))
        if not rules.crisp:
            add(table, "HIGH", characters(high.tolist()))
        if not entered.all():
            add(table, "ENTERED", marks_of(entered))
    else:
        table.tag, tag = ("DISCRETIZE", "VALUE") if node.bands else ("TABLE", "RULE")
        for row, weights in enumerate(rules.weights.tolist()):
            add(table, tag, value_string(weights), Entered=str(entered[row]))
            for cut in cuts[row : row + 1]:
                add(table, "BOUND", number_string(cut.at), Associate="Down" if cut.closes_below else "Up")
    filling = rules.filling
    dominance = filling.dominance and not (entered.all() and conflicts(rules, scales, node.scale))
    if not dominance:
        add(table, "CONSIST", "False")  # After the weights, it would make DEXiLibrary drop them.
    if filling.weights:
        add(table, "WEIGHTS", ";".join(map(number_string, filling.weights)))
        add(table, "ROUNDING", str(filling.rounding))
    if marks_of(entered) != rules.marks or dominance != filling.dominance or (rules.marks and not filling.held):
        add(table, OWN_MARKS, Version="1", Entered=rules.marks, Consist=str(filling.dominance), Held=str(filling.held))


def _safely_entered(rules: Rules, arguments: Sequence[Scale], result: Scale) -> Marks:
    """DEXi derives the other rules again, wrongly on descending scales. If it would change any, all are entered."""
    flipped = [result, *(arguments if rules.filling.weights else ())]
    if rules.marks and all(scale.order is not Order.DESCENDING for scale in flipped):
        again = derived(rules, rules.entered, arguments, result)
        if (again == rules.weights)[~rules.entered].all() and not conflicts(rules, arguments, result):
            return rules.entered
    return np.ones(len(rules.weights), bool)
