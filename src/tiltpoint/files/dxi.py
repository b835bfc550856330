"""Reading ``.dxi`` files, as classic DEXi and DEXiWin write them."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from lxml import etree
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError
from tiltpoint.files.text import FilePath, open_input
from tiltpoint.model.assemble import MAX_ATTRIBUTES
from tiltpoint.model.attribute import Attribute, Node
from tiltpoint.model.cells import Value
from tiltpoint.model.model import Model
from tiltpoint.model.rules import Discretise, count_rules
from tiltpoint.model.scale import Continuous, Order, Scale
from tiltpoint.model.thresholds import Cut

MAX_MODEL_BYTES = 50_000_000
MAX_RULE_WEIGHTS = 30_000_000
_ORDERS = {"": Order.ASCENDING, "ASC": Order.ASCENDING, "DESC": Order.DESCENDING, "NONE": Order.UNORDERED}
_TRUE = ("TRUE", "1", "T", "YES")
_ZERO = ord("0")
_T = TypeVar("_T")

Element = etree._Element


class DataSettings(NamedTuple):
    """How DEXi lays out a model's data files."""

    base: int | None = 1
    """The number of a scale's first value, or ``None`` where values go by name."""
    aggregates: bool = True
    indented: bool = True
    transposed: bool = False
    """Whether alternatives are rows, not columns."""


class SavedModel(Model):
    """A model that remembers its file, so that a copy can keep what ``Model`` has no place for."""

    data: bytes
    settings: DataSettings


def data_settings(model: Model) -> DataSettings:
    """The model's own settings for data files, or DEXi's defaults."""
    return model.settings if isinstance(model, SavedModel) else DataSettings()


def load(path: FilePath) -> Model:
    """Read a model, with its stored alternatives, from a ``.dxi`` file."""
    with open_input(path) as stream:
        return parse_model(stream.read(MAX_MODEL_BYTES + 1), str(path))


def parse_model(data: bytes, source: str) -> Model:
    """Read a model from the bytes of the file called ``source``."""
    document = parse_document(data, source)
    try:
        _check_size(document)
        linking = _text(document, "SETTINGS/LINKING") or _text(document, "LINKING")
        model = SavedModel(
            [_attribute(element) for element in document.iterchildren("ATTRIBUTE")],
            name=_text(document, "NAME") or Path(source).stem,
            description=_description(document),
            linking=linking.upper() in _TRUE,
        )
        model.alternatives = _alternatives(document, model)
        model.data, model.settings = data, _settings(document)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    return model


def parse_document(data: bytes, source: str, *, comments: bool = False) -> Element:
    """The root element of a model file. Entities are never expanded, and nothing is fetched."""
    if len(data) > MAX_MODEL_BYTES:
        raise InputError(f"{source}: a model may take {MAX_MODEL_BYTES // 10**6} MB at most. Is this one?")
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=not comments, remove_pis=not comments
    )
    way_out = "Give a .dxi file saved by DEXi or DEXiWin."
    try:
        document = etree.fromstring(data.lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        problem = "is cut short or damaged" if b"<DEXi" in data else "is not a DEX model"
        raise InputError(f"{source}: this file {problem} ({error.msg}). {way_out}") from None
    if document.getroottree().docinfo.doctype:
        raise InputError(f"{source}: this file has a DOCTYPE or XML entities, which no model needs. {way_out}")
    if document.tag != "DEXi":
        raise InputError(f"{source}: this file is not a DEX model (its root is <{document.tag!s}>). {way_out}")
    return document


def attribute_elements(parent: Element) -> Iterator[Element]:
    """The attributes below ``parent`` in file order, which is the order of ``Model.nodes``."""
    for element in parent.iterchildren("ATTRIBUTE"):
        yield element
        yield from attribute_elements(element)


def stored_elements(parent: Element) -> list[Element]:
    """An attribute's stored values, or under the root the alternatives' names."""
    return list(parent.iterchildren("OPTION", "ALTERNATIVE"))


def _check_size(document: Element) -> None:
    """A rule takes one character in the file, but a weight for each of its attribute's values in memory."""
    weights = 0
    for count, element in enumerate(attribute_elements(document)):
        rules = len(element.findtext("FUNCTION/LOW", "")) + sum(map(len, element.iterchildren("TABLE", "DISCRETIZE")))
        weights += rules and rules * len(element.findall("SCALE/SCALEVALUE"))
        if weights > MAX_RULE_WEIGHTS or count >= MAX_ATTRIBUTES:
            raise InputError(
                f"A model may have {MAX_ATTRIBUTES:,} attributes, and {MAX_RULE_WEIGHTS:,} rules times values. "
                "Split this one."
            )


def _text(element: Element, path: str) -> str:
    return (element.findtext(path) or "").strip()


def _description(element: Element) -> str:
    lines = [line.text or "" for line in element.iterfind("DESCRIPTION/LINE")]
    return "\n".join(lines).strip() or element.findtext("DESCRIPTION", "").strip()


def _settings(document: Element) -> DataSettings:
    def setting(name: str, default: str) -> str:
        return (_text(document, f"SETTINGS/ALT{name}") or _text(document, f"SETTINGS/OPT{name}") or default).upper()

    return DataSettings(
        {"ZERO": 0, "TEXT": None}.get(setting("DATATYPE", "One"), 1),
        setting("DATAALL", "True") in _TRUE,
        setting("LEVELS", "True") in _TRUE,
        setting("TRANSPOSE", "False") in _TRUE,
    )


def _placed(element: Element, read: Callable[[], _T]) -> _T:
    try:
        return read()
    except InputError as error:
        raise InputError(f'line {element.sourceline}, attribute "{_text(element, "NAME")}": {error}') from None


def _attribute(element: Element) -> Attribute:
    children = [_attribute(child) for child in element.iterchildren("ATTRIBUTE")]
    scale = _placed(element, lambda: _scale(element.find("SCALE")))
    rules = _placed(element, lambda: _rules(element, scale)) if children and isinstance(scale, Scale) else None
    return Attribute(element.findtext("NAME", ""), scale, children, rules, description=_description(element))


def _scale(element: Element | None) -> Scale | Continuous | None:
    if element is None:
        return None
    order = _ORDERS.get(_text(element, "ORDER").upper())
    if order is None:
        raise InputError(f'The order "{_text(element, "ORDER")}" is not ASC, DESC or NONE. Set it in DEXi.')
    if element.find("CONTINUOUS") is not None:
        return Continuous(order, _text(element, "UNIT"))
    values = element.findall("SCALEVALUE")
    if not values:
        return None
    return Scale(
        _told_apart([value.findtext("NAME", "") for value in values]),
        order,
        descriptions=[_description(value) for value in values],
        groups=[group if (group := _text(value, "GROUP").lower()) in ("bad", "good") else "" for value in values],
    )


def _told_apart(names: list[str]) -> list[str]:
    """DEXi lets values share a name, or have none. Tables and plans cannot, so those get their position."""
    counts = Counter(name.strip() for name in names)
    return [
        name if name.strip() and counts[name.strip()] == 1 else f"{name.strip()} #{number}".strip()
        for number, name in enumerate(names, 1)
    ]


def _rules(element: Element, scale: Scale) -> NDArray[np.float64] | Discretise | None:
    def rows(parent: Element, tag: str) -> NDArray[np.float64]:
        found = parent.findall(tag)
        count_rules([len(found)])
        return np.array([_weights(rule.text or "", len(scale)) for rule in found]).reshape(-1, len(scale))

    if (function := element.find("FUNCTION")) is not None and (low_text := _text(function, "LOW")):
        count_rules([len(low_text)])
        low, high = (_indices(text, len(scale)) for text in (low_text, _text(function, "HIGH") or low_text))
        if len(low) != len(high) or (low > high).any():
            raise InputError("The low and high ends of its rules do not match. Save the model again in DEXi.")
        values = np.arange(len(scale))
        return ((low[:, None] <= values) & (values <= high[:, None])).astype(np.float64)
    if (table := element.find("TABLE")) is not None:
        return rows(table, "RULE")
    if (discretise := element.find("DISCRETIZE")) is not None:
        cuts = [
            Cut(_number(bound.text or ""), bound.get("Associate", "").lower() != "up")
            for bound in discretise.iterchildren("BOUND")
        ]
        return Discretise(cuts, rows(discretise, "VALUE"))
    return None


def _indices(text: str, size: int) -> NDArray[np.intp]:
    """Classic DEXi writes each index as one character, counted from "0"."""
    indices = np.array([ord(character) for character in "".join(text.split())], np.intp) - _ZERO
    for index in indices[(indices < 0) | (indices >= size)][:1].tolist():
        raise _outside(chr(index + _ZERO), size)
    return indices


def _outside(text: str, size: int) -> InputError:
    return InputError(f'"{text[:40]}" is not one of its {size} values. Save the model again in DEXi.')


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f'"{text[:40]}" is not a number. Save the model again in DEXi.') from None


def _undefined(text: str) -> bool:
    return text.strip() in ("", "?", "*") or "undef" in text.lower()


def _weights(text: str, size: int) -> list[float]:
    """Read DEXiWin's ``2``, ``0:2``, ``{0;2}`` or ``<0:0.4;2:0.6>``. What is undefined may be any value."""

    def index(word: str) -> int:
        number = _number(word)
        if number not in range(size):
            raise _outside(word, size)
        return int(number)

    weights = [0.0] * size
    text = text.strip()
    for part in [] if _undefined(text) else filter(None, text.strip("{}<>").split(";")):
        first, _, second = part.partition(":")
        if text.startswith("<"):
            weights[index(first)] = _number(second)
        else:
            for value in range(index(first), index(second or first) + 1):
                weights[value] = 1.0
    if not all(0 <= weight < math.inf for weight in weights):
        raise InputError(f'"{text[:40]}" has a weight that is negative or not finite. Correct it in DEXi.')
    return weights if any(weights) else [1.0] * size


def _stored_value(element: Element, node: Node) -> Value:
    text, scale = (element.text or "").strip(), node.scale
    if scale.thresholds is not None:
        return None if element.tag == "OPTION" or _undefined(text) else _number(text)
    if text in ("", "*"):
        return None
    if element.tag == "OPTION":
        named = {scale.values[index]: 1.0 for index in _indices(text, len(scale)).tolist()}
    else:
        named = {name: weight for name, weight in zip(scale.values, _weights(text, len(scale)), strict=True) if weight}
    if set(named.values()) != {1.0}:
        return named
    return next(iter(named)) if len(named) == 1 else tuple(named)


def _alternatives(document: Element, model: Model) -> tuple[tuple[str, dict[str, Value]], ...]:
    """Only inputs are read: the stored values of aggregates and links may be out of date."""
    names = [
        _text(element, "NAME") if element.tag == "ALTERNATIVE" else (element.text or "").strip()
        for element in stored_elements(document)
    ]
    if len(names) * len(model.inputs) > MAX_MODEL_BYTES // 5:
        raise InputError("This model stores too many alternatives. Keep them in a table instead.")
    rows: list[dict[str, Value]] = [{} for _ in names]

    def read(element: Element, node: Node) -> None:
        stored = stored_elements(element)
        for number, row in enumerate(rows):
            row[node.name] = _stored_value(stored[number], node) if number < len(stored) else None

    for element, node in zip(attribute_elements(document), model.nodes, strict=True):
        if node.is_input and node.declared_scale is not None:
            _placed(element, partial(read, element, node))
    return tuple(zip(names, rows, strict=True))
