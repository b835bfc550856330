"""Reading ``.dxi`` files, as classic DEXi and DEXiWin write them."""

import math
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

import numpy as np
from lxml import etree
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError
from tiltpoint.base.frozen import quick
from tiltpoint.base.text import FilePath, open_input, read_up_to
from tiltpoint.model.assemble import MAX_ATTRIBUTES, TOO_LARGE
from tiltpoint.model.attribute import Attribute
from tiltpoint.model.cells import Value
from tiltpoint.model.dexi.notation import read_intervals, read_number, read_stored, read_weights
from tiltpoint.model.dexi.source import DataSettings, ModelFile
from tiltpoint.model.model import Model
from tiltpoint.model.rules import Discretise, Filling, Rules, count_rules, quick_rules, read_only
from tiltpoint.model.scale import UNLABELLED, Continuous, Order, Scale, ScaleLabel
from tiltpoint.model.thresholds import Cut

MAX_MODEL_BYTES = 50_000_000
MAX_RULE_WEIGHTS = 30_000_000
OWN_MARKS = "TILTPOINT"
"""The element for marks that DEXi would misread. It skips what it does not know."""
_ORDERS = {"": Order.ASCENDING, "ASC": Order.ASCENDING, "DESC": Order.DESCENDING, "NONE": Order.UNORDERED}
_GROUPS = {"BAD": "bad", "GOOD": "good"}
_TRUE = ("TRUE", "1", "T", "YES")
_attribute = quick(Attribute)

Element = etree._Element
_Texts = dict[object, str]
_STORED = ("OPTION", "ALTERNATIVE")


def data_settings(model: Model) -> DataSettings:
    """The model's own settings for data files, or DEXi's defaults."""
    return model.file.settings if model.file else DataSettings()


def load(path: FilePath) -> Model:
    """Read a model, with its stored alternatives, from a ``.dxi`` file."""
    with open_input(path) as stream:
        return parse_model(read_up_to(stream, MAX_MODEL_BYTES + 1), str(path))


def parse_model(data: bytes, source: str) -> Model:
    """Read a model from the bytes of the file called ``source``."""
    document = parse_document(data, source)
    try:
        texts, parts, roots, stored = _sorted(document)
        settings = _texts(parts["SETTINGS"]) if "SETTINGS" in parts else {}
        reader = _AttributeReader()
        model = Model(
            [reader.read(element) for element in roots],
            name=texts.get("NAME", "").strip() or os.path.splitext(os.path.basename(source))[0],  # noqa: PTH119, PTH122
            description=texts.get("DESCRIPTION", ""),
            linking=(settings.get("LINKING") or texts.get("LINKING", "")).upper() in _TRUE,
        )
        if stored:
            model.alternatives = _alternatives(stored, reader.stored, model)
        model.file = ModelFile(data, source, _settings(settings) if settings else DataSettings())
    except InputError as error:
        raise InputError(f"{source}: {error.text}") from None
    return model


def parse_document(data: bytes, source: str, *, comments: bool = False) -> Element:
    """The root element of a model file. Entities are never expanded, and nothing is fetched."""
    if len(data) > MAX_MODEL_BYTES:
        raise InputError(f"{source}: a model may take {MAX_MODEL_BYTES // 10**6} MB at most. Is this one?")
    way_out = "Give a .dxi file saved by DEXi or DEXiWin."
    try:
        document = etree.fromstring(data.lstrip(b" \t\r\n"), _parser(comments))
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


@cache
def _parser(comments: bool) -> "etree.XMLParser[Element]":
    """lxml lets threads take turns with one parser."""
    return etree.XMLParser(
        resolve_entities=False,
        no_network=True,
        remove_comments=not comments,
        remove_pis=not comments,
        remove_blank_text=not comments,
    )


def attribute_elements(parent: Element) -> Iterator[Element]:
    """The attributes below ``parent`` in file order, which is the order of ``Model.nodes``."""
    for element in parent.iterchildren("ATTRIBUTE"):
        yield element
        yield from attribute_elements(element)


def stored_elements(parent: Element) -> list[Element]:
    """An attribute's stored values, or under the root the alternatives' names."""
    return list(parent.iterchildren(*_STORED))


def _text(element: Element) -> str:
    """A description's lines come joined."""
    if len(element) and (lines := "\n".join([line.text or "" for line in element if line.tag == "LINE"]).strip()):
        return lines
    return (element.text or "").strip()


def _texts(element: Element) -> _Texts:
    """The text of the first child with each tag. One pass over the children takes less time than one ``find``."""
    texts: _Texts = {}
    for child in element[::-1]:
        texts[child.tag] = _text(child) if len(child) else (child.text or "").strip()
    return texts


def _sorted(element: Element) -> tuple[_Texts, dict[object, Element], list[Element], list[Element]]:
    """What the root or an attribute holds: its texts, other parts, attributes and stored values."""
    texts: _Texts = {}
    parts: dict[object, Element] = {}
    attributes, stored = [], []
    for child in element[:]:  # A slice is made in one go, which is quicker than iterating.
        if (tag := child.tag) in _STORED:
            stored.append(child)
        elif tag == "ATTRIBUTE":
            attributes.append(child)
        elif tag == "NAME":
            texts.setdefault(tag, child.text or "")
        elif tag in ("DESCRIPTION", "LINKING"):
            texts.setdefault(tag, _text(child))
        else:
            parts.setdefault(tag, child)
    return texts, parts, attributes, stored


def _settings(texts: _Texts) -> DataSettings:
    def setting(name: str, default: str) -> str:
        return (texts.get(f"ALT{name}") or texts.get(f"OPT{name}") or default).upper()

    strings = texts.get("DEXISTRINGS", "").upper() in _TRUE
    return DataSettings(
        0 if strings else {"ZERO": 0, "TEXT": None}.get(setting("DATATYPE", "One"), 1),
        setting("DATAALL", "True") in _TRUE,
        setting("LEVELS", "True") in _TRUE,
        setting("TRANSPOSE", "False") in _TRUE,
        strings,
    )


def _placed(element: Element, error: InputError) -> InputError:
    return InputError(f'line {element.sourceline}, attribute "{_texts(element).get("NAME", "")}": {error.text}')


class _AttributeReader:
    """Reads the attributes of one file, within the limits on its size."""

    def __init__(self) -> None:
        self.stored: list[tuple[Element, list[Element]]] = []
        """The attributes read so far, in file order, each with its stored values."""
        self._weights = 0
        self._scales: dict[bytes, Scale | Continuous | None] = {}

    def read(self, element: Element) -> Attribute:
        texts, parts, below, stored = _sorted(element)
        if (origin := len(self.stored)) >= MAX_ATTRIBUTES:
            raise _too_large()
        self.stored.append((element, stored))
        children = list(map(self.read, below))
        try:
            scale = self._scale(parts["SCALE"]) if "SCALE" in parts else None
            rules = self._rules(parts, scale) if children and isinstance(scale, Scale) else None
        except InputError as error:
            raise _placed(element, error) from None
        name, description = texts.get("NAME", ""), texts.get("DESCRIPTION", "")
        return _attribute(
            name=name, scale=scale, children=children, rules=rules, description=description, link=None, origin=origin
        )

    def _scale(self, element: Element) -> Scale | Continuous | None:
        """Most scales repeat, and writing one out takes a fraction of the time that reading it does."""
        key = etree.tostring(element, with_tail=False)
        if key not in self._scales:
            self._scales[key] = _scale(element)
        return self._scales[key]

    def _rules(self, parts: dict[object, Element], scale: Scale) -> Rules | Discretise | None:
        size = len(scale.values)
        if "FUNCTION" in parts and (texts := _texts(parts["FUNCTION"])).get("LOW"):
            self._count(len(texts["LOW"]), size)
            return _marked(
                read_intervals(texts["LOW"], texts.get("HIGH", ""), size),
                texts.get("ENTERED", ""),
                texts,
                parts["FUNCTION"],
            )
        if (table := parts.get("TABLE", parts.get("DISCRETIZE"))) is None:
            return None
        found = list(table.iterchildren("RULE" if "TABLE" in parts else "VALUE"))
        self._count(len(found), size)
        written = [rule.text or "" for rule in found]
        meant = {text: read_weights(text, size) for text in dict.fromkeys(written)}
        weights = np.array([meant[text] for text in written]).reshape(-1, size)
        marks = "".join(["+" if rule.get("Entered", "True").upper() in _TRUE else "-" for rule in found])
        rules = _marked(weights, marks, _texts(table) if len(table) > len(found) else {}, table)
        if "TABLE" in parts:
            return rules
        cuts = [
            Cut(read_number(bound.text or ""), bound.get("Associate", "").lower() != "up")
            for bound in table.iterchildren("BOUND")
        ]
        return Discretise(cuts, rules)

    def _count(self, rules: int, values: int) -> None:
        """A rule takes one character in the file, but a weight for each of its attribute's values in memory."""
        self._weights += rules * values
        if self._weights > MAX_RULE_WEIGHTS:
            raise _too_large()
        count_rules([rules])


def _too_large() -> InputError:
    return InputError(
        f"A model may have {MAX_ATTRIBUTES:,} attributes, and {MAX_RULE_WEIGHTS:,} rules times values. Split this one."
    )


def _scale(element: Element) -> Scale | Continuous | None:
    names, descriptions, groups = [], [], []
    texts: _Texts = {}
    bounds = None
    for child in element[:]:
        if (tag := child.tag) == "SCALEVALUE":
            name = description = group = ""
            for part in child[::-1]:
                if (tag := part.tag) == "NAME":
                    name = (part.text or "").strip()
                elif tag == "GROUP":
                    group = _GROUPS.get((part.text or "").strip().upper(), "")
                elif tag == "DESCRIPTION":
                    description = _text(part)
            names.append(name)
            descriptions.append(description)
            groups.append(group)
        elif tag == "CONTINUOUS" and bounds is None:
            bounds = _texts(child)
        else:
            texts.setdefault(tag, _text(child))
    order, label = _ORDERS.get(texts.get("ORDER", "").upper()), UNLABELLED
    if order is None:
        raise InputError(f'The order "{texts["ORDER"]}" is not ASC, DESC or NONE. Set it in DEXi.')
    if texts:
        label = ScaleLabel(texts.get("NAME", ""), texts.get("DESCRIPTION", ""), texts.get("UNIT", ""))
    if bounds is not None:
        low, high = (read_number(bounds[tag]) if bounds.get(tag) else None for tag in ("LOW", "HIGH"))
        return Continuous(order, label.unit, label=ScaleLabel(label.name, label.description, "", (low, high)))
    return Scale(_told_apart(names), order, descriptions=descriptions, groups=groups, label=label) if names else None


def _told_apart(names: list[str]) -> list[str]:
    """DEXi lets values share a name, or have none. Tables and plans cannot, so those get their position."""
    if len({"", *names}) > len(names):
        return names
    counts = Counter(names)
    return [name if name and counts[name] == 1 else f"{name} #{number}".strip() for number, name in enumerate(names, 1)]


def _marked(weights: NDArray[np.float64], marks: str, texts: _Texts, table: Element) -> Rules:
    """Rules with their author's marks. Those only guide editing, so any that make no sense are passed over."""
    dominance, held = texts.get("CONSIST") or "T", True
    shares: tuple[float, ...] = ()
    if OWN_MARKS in texts and (ours := next(table.iterchildren(OWN_MARKS))).get("Version") == "1":
        marks, dominance, held = ours.get("Entered", ""), ours.get("Consist", "T"), ours.get("Held") == "True"
    if "WEIGHTS" in texts:
        with suppress(ValueError):
            given = tuple(map(float, texts["WEIGHTS"].replace(",", ".").split(";")))
            shares = given if 0 < sum(given) < math.inf and min(given) >= 0 else ()
    filling = Filling(dominance.upper() in _TRUE, shares, -1 if texts.get("ROUNDING", "")[:1] == "-" else 1, held)
    fits = "-" in marks and len(marks) == len(weights) and marks.isascii()
    return quick_rules(shape=(len(weights),), weights=read_only(weights), marks=marks if fits else "", filling=filling)


def _alternatives(
    named: list[Element], stored: list[tuple[Element, list[Element]]], model: Model
) -> tuple[tuple[str, dict[str, Value]], ...]:
    """Only inputs are read: the stored values of aggregates and links may be out of date."""
    names = [_texts(each).get("NAME", "") if each.tag == "ALTERNATIVE" else _text(each) for each in named]
    if len(names) * len(model.inputs) > MAX_MODEL_BYTES // 5:
        raise InputError("This model stores too many alternatives. Keep them in a table instead.")
    rows: list[dict[str, Value]] = [{} for _ in names]
    for node in model.inputs:
        if (scale := node.declared_scale) is None:
            continue
        attribute, values = stored[node.index]
        try:
            for row, value in zip(rows, values, strict=False):
                row[node.name] = read_stored((value.text or "").strip(), scale, classic=value.tag == "OPTION")
            for row in rows[len(values) :]:
                row[node.name] = None
        except InputError as error:
            raise _placed(attribute, error) from None
    return tuple(zip(names, rows, strict=True))
