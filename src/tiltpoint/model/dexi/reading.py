"""Reading ``.dxi`` files, as classic DEXi and DEXiWin write them."""

import math
import operator
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
from lxml import etree
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError
from tiltpoint.base.text import FilePath, open_input
from tiltpoint.model.assemble import MAX_ATTRIBUTES, TOO_LARGE
from tiltpoint.model.attribute import Attribute, Node
from tiltpoint.model.cells import Value
from tiltpoint.model.dexi.source import DataSettings, ModelFile, StoredRange
from tiltpoint.model.model import Model
from tiltpoint.model.rules import Discretise, Filling, Rules, count_rules
from tiltpoint.model.scale import Continuous, Order, Scale, ScaleLabel
from tiltpoint.model.thresholds import Cut

MAX_MODEL_BYTES = 50_000_000
MAX_RULE_WEIGHTS = 30_000_000
OWN_MARKS = "TILTPOINT"
"""The element for marks that DEXi would misread. It skips what it does not know."""
_ORDERS = {"": Order.ASCENDING, "ASC": Order.ASCENDING, "DESC": Order.DESCENDING, "NONE": Order.UNORDERED}
_TRUE = ("TRUE", "1", "T", "YES")
_ZERO = ord("0")
_FROM_ZERO = bytes((code - _ZERO) % 256 for code in range(256))

Element = etree._Element
_Parts = dict[object, Element]


def data_settings(model: Model) -> DataSettings:
    """The model's own settings for data files, or DEXi's defaults."""
    return model.file.settings if model.file else DataSettings()


def load(path: FilePath) -> Model:
    """Read a model, with its stored alternatives, from a ``.dxi`` file."""
    with open_input(path) as stream:
        return parse_model(stream.read(MAX_MODEL_BYTES + 1), str(path))


def parse_model(data: bytes, source: str) -> Model:
    """Read a model from the bytes of the file called ``source``."""
    document = parse_document(data, source)
    try:
        parts = _parts(document)
        settings = _parts(parts["SETTINGS"]) if "SETTINGS" in parts else {}
        linking = _text(settings, "LINKING") or _text(parts, "LINKING")
        reader = _AttributeReader()
        model = Model(
            [reader.read(element) for element in document.iterchildren("ATTRIBUTE")],
            name=_text(parts, "NAME") or Path(source).stem,
            description=_description(parts),
            linking=linking.upper() in _TRUE,
        )
        model.alternatives = _alternatives(document, reader.elements, model)
        model.file = ModelFile(data, source, _settings(settings))
    except InputError as error:
        raise InputError(f"{source}: {error.text}") from None
    return model


def parse_document(data: bytes, source: str, *, comments: bool = False) -> Element:
    """The root element of a model file. Entities are never expanded, and nothing is fetched."""
    if len(data) > MAX_MODEL_BYTES:
        raise InputError(f"{source}: a model may take {MAX_MODEL_BYTES // 10**6} MB at most. Is this one?")
    parser = etree.XMLParser(
        resolve_entities=False,
        no_network=True,
        remove_comments=not comments,
        remove_pis=not comments,
        remove_blank_text=not comments,
    )
    way_out = "Give a .dxi file saved by DEXi or DEXiWin."
    try:
        document = etree.fromstring(data.lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        if "Excessive depth" in str(error):
            raise InputError(f"{source}: {TOO_LARGE}") from None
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


def _parts(element: Element) -> _Parts:
    """The first child with each tag. One pass over the children takes less time than one ``find``."""
    return {child.tag: child for child in reversed(element)}


def _text(parts: _Parts, tag: str) -> str:
    return (parts[tag].text or "").strip() if tag in parts else ""


def _description(parts: _Parts) -> str:
    if "DESCRIPTION" not in parts:
        return ""
    if not len(parts["DESCRIPTION"]):
        return _text(parts, "DESCRIPTION")
    lines = [line.text or "" for line in parts["DESCRIPTION"] if line.tag == "LINE"]
    return "\n".join(lines).strip() or _text(parts, "DESCRIPTION")


def _settings(parts: _Parts) -> DataSettings:
    def setting(name: str, default: str) -> str:
        return (_text(parts, f"ALT{name}") or _text(parts, f"OPT{name}") or default).upper()

    strings = _text(parts, "DEXISTRINGS").upper() in _TRUE
    return DataSettings(
        0 if strings else {"ZERO": 0, "TEXT": None}.get(setting("DATATYPE", "One"), 1),
        setting("DATAALL", "True") in _TRUE,
        setting("LEVELS", "True") in _TRUE,
        setting("TRANSPOSE", "False") in _TRUE,
        strings,
    )


def _placed(element: Element, error: InputError) -> InputError:
    return InputError(f'line {element.sourceline}, attribute "{_text(_parts(element), "NAME")}": {error.text}')


class _AttributeReader:
    """Reads the attributes of one file, within the limits on its size."""

    def __init__(self) -> None:
        self.elements: list[Element] = []
        """Those read so far, in file order."""
        self._weights = 0
        self._scales: dict[bytes, Scale | Continuous | None] = {}

    def read(self, element: Element) -> Attribute:
        origin = len(self.elements)
        self.elements.append(element)
        self._check_size()
        parts = _parts(element)
        children = [self.read(child) for child in element.iterchildren("ATTRIBUTE")] if "ATTRIBUTE" in parts else []
        try:
            scale = self._scale(parts["SCALE"]) if "SCALE" in parts else None
            rules = None
            if children and isinstance(scale, Scale):
                function = _parts(parts["FUNCTION"]) if "FUNCTION" in parts else {}
                listed = sum(len(parts[tag]) for tag in ("TABLE", "DISCRETIZE") if tag in parts)
                # A rule takes one character in the file, but a weight for each of its attribute's values in memory.
                self._weights += (len(_text(function, "LOW")) + listed) * len(scale)
                self._check_size()
                rules = _rules(parts, function, scale)
        except InputError as error:
            raise _placed(element, error) from None
        name = parts["NAME"].text or "" if "NAME" in parts else ""
        return Attribute(name, scale, children, rules, description=_description(parts), origin=origin)

    def _scale(self, element: Element) -> Scale | Continuous | None:
        """Most scales repeat, and writing one out takes a fraction of the time that reading it does."""
        key = etree.tostring(element, with_tail=False)
        if key not in self._scales:
            self._scales[key] = _scale(element)
        return self._scales[key]

    def _check_size(self) -> None:
        if self._weights > MAX_RULE_WEIGHTS or len(self.elements) > MAX_ATTRIBUTES:
            raise InputError(
                f"A model may have {MAX_ATTRIBUTES:,} attributes, and {MAX_RULE_WEIGHTS:,} rules times values. "
                "Split this one."
            )


def _scale(element: Element) -> Scale | Continuous | None:
    parts = _parts(element)
    order = _ORDERS.get(_text(parts, "ORDER").upper())
    if order is None:
        raise InputError(f'The order "{_text(parts, "ORDER")}" is not ASC, DESC or NONE. Set it in DEXi.')
    label = ScaleLabel(_text(parts, "NAME"), _description(parts), _text(parts, "UNIT"))
    if "CONTINUOUS" in parts:
        low, high = (_text(_parts(parts["CONTINUOUS"]), tag) for tag in ("LOW", "HIGH"))
        bounds = _number(low) if low else None, _number(high) if high else None
        return Continuous(order, label.unit, label=label._replace(unit="", bounds=bounds))
    names, descriptions, groups = [], [], []
    for value in map(_parts, element.iterchildren("SCALEVALUE")):
        names.append(_text(value, "NAME"))
        descriptions.append(_description(value))
        groups.append(group if (group := _text(value, "GROUP").lower()) in ("bad", "good") else "")
    return Scale(_told_apart(names), order, descriptions=descriptions, groups=groups, label=label) if names else None


def _told_apart(names: list[str]) -> list[str]:
    """DEXi lets values share a name, or have none. Tables and plans cannot, so those get their position."""
    if len({"", *names}) > len(names):
        return names
    counts = Counter(names)
    return [name if name and counts[name] == 1 else f"{name} #{number}".strip() for number, name in enumerate(names, 1)]


def _rules(parts: _Parts, function: _Parts, scale: Scale) -> Rules | Discretise | None:
    def rows(parent: Element, tag: str) -> Rules:
        found = parent.findall(tag)
        count_rules([len(found)])
        weights = np.array([_weights(rule.text or "", len(scale)) for rule in found]).reshape(-1, len(scale))
        marks = "".join("+" if rule.get("Entered", "True").upper() in _TRUE else "-" for rule in found)
        return _marked(weights, marks, _parts(parent))

    if low_text := _text(function, "LOW"):
        count_rules([len(low_text)])
        low = _indices(low_text, len(scale))
        if not (high_text := _text(function, "HIGH")):
            return _marked(
                _certain(len(scale)).take(np.frombuffer(low, np.uint8), axis=0), _text(function, "ENTERED"), function
            )
        high = _indices(high_text, len(scale))
        if len(low) != len(high) or any(map(operator.gt, low, high)):
            raise InputError("The low and high ends of its rules do not match. Save the model again in DEXi.")
        values = np.arange(len(scale))
        first, last = (np.frombuffer(ends, np.uint8)[:, None] for ends in (low, high))
        return _marked(((first <= values) & (values <= last)).astype(np.float64), _text(function, "ENTERED"), function)
    if (table := parts.get("TABLE")) is not None:
        return rows(table, "RULE")
    if (discretise := parts.get("DISCRETIZE")) is not None:
        cuts = [
            Cut(_number(bound.text or ""), bound.get("Associate", "").lower() != "up")
            for bound in discretise.iterchildren("BOUND")
        ]
        return Discretise(cuts, rows(discretise, "VALUE"))
    return None


@cache
def _certain(size: int) -> NDArray[np.float64]:
    return np.eye(size)


def _marked(weights: NDArray[np.float64], marks: str, parts: _Parts) -> Rules:
    """Rules with their author's marks. Those only guide editing, so any that make no sense are passed over."""
    dominance, held, shares, rounding = _text(parts, "CONSIST") or "T", True, [], _text(parts, "ROUNDING")
    if (ours := parts.get(OWN_MARKS)) is not None and ours.get("Version") == "1":
        marks, dominance, held = ours.get("Entered", ""), ours.get("Consist", "T"), ours.get("Held") == "True"
    if "WEIGHTS" in parts:
        with suppress(ValueError):
            shares = [float(share) for share in _text(parts, "WEIGHTS").replace(",", ".").split(";")]
    usable = 0 < sum(shares) < math.inf and min(shares) >= 0
    filling = Filling(
        dominance.upper() in _TRUE, tuple(shares) if usable else (), -1 if rounding[:1] == "-" else 1, held
    )
    fits = "-" in marks and len(marks) == len(weights) and marks.isascii()
    return Rules((len(weights),), weights, marks if fits else "", filling)


def _indices(text: str, size: int) -> bytes:
    """Classic DEXi writes each index as one character, counted from "0"."""
    characters = "".join(text.split())
    if strays := [character for character in set(characters) if not 0 <= ord(character) - _ZERO < size]:
        raise _outside(min(strays, key=characters.index), size)
    return characters.encode("latin-1").translate(_FROM_ZERO)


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


def _stored_number(text: str, scale: Scale) -> Value:
    """A number, or an interval, a set or a distribution of them."""
    if not any(mark in text for mark in ":;{<"):
        return _number(text)
    pairs = [part.partition(":")[::2] for part in text.strip("{}<>").split(";") if part.strip()]
    numbers = [(_number(first), _number(second or first)) for first, second in pairs]
    if not text.startswith("<"):
        return StoredRange.on(scale, [(min(pair), max(pair)) for pair in numbers]) or None
    weights: dict[str, float] = {}
    for number, weight in numbers:
        (name,) = StoredRange.on(scale, [(number, number)])
        weights[name] = weights.get(name, 0) + weight
    return weights or None


def _stored_value(element: Element, node: Node) -> Value:
    text, scale = (element.text or "").strip(), node.scale
    if scale.thresholds is not None:
        return None if element.tag == "OPTION" or _undefined(text) else _stored_number(text, scale)
    if len(text) == 1 and text.isdecimal() and int(text) < len(scale):
        return scale.values[int(text)]
    if text in ("", "*"):
        return None
    if element.tag == "OPTION":
        named = {scale.values[index]: 1.0 for index in _indices(text, len(scale))}
    else:
        named = {name: weight for name, weight in zip(scale.values, _weights(text, len(scale)), strict=True) if weight}
        if set(named.values()) != {1.0}:
            return named
    return next(iter(named)) if len(named) == 1 else tuple(named)


def _alternatives(document: Element, elements: list[Element], model: Model) -> tuple[tuple[str, dict[str, Value]], ...]:
    """Only inputs are read: the stored values of aggregates and links may be out of date."""
    names = [
        _text(_parts(element), "NAME") if element.tag == "ALTERNATIVE" else (element.text or "").strip()
        for element in stored_elements(document)
    ]
    if len(names) * len(model.inputs) > MAX_MODEL_BYTES // 5:
        raise InputError("This model stores too many alternatives. Keep them in a table instead.")
    rows: list[dict[str, Value]] = [{} for _ in names]
    for node in model.inputs if rows else ():
        if node.declared_scale is None:
            continue
        stored = stored_elements(elements[node.index])
        try:
            for number, row in enumerate(rows):
                row[node.name] = _stored_value(stored[number], node) if number < len(stored) else None
        except InputError as error:
            raise _placed(elements[node.index], error) from None
    return tuple(zip(names, rows, strict=True))
