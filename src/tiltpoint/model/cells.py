"""Reading what users write for one input.

Besides a value's name, text may use the notation of DEXi's data files: ``low;high`` (a set), ``low:high``
(an interval), ``>=medium``, and ``low/0.25;high/0.75`` (a distribution). A name always wins over notation.
"""

import math
import re
from collections.abc import Callable, Collection, Mapping
from datetime import date, time, timedelta
from numbers import Real

import numpy as np

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import fold, listing
from tiltpoint.base.numbers import number_text, parse_number, readings
from tiltpoint.base.settings import setting
from tiltpoint.model.ruler import Ruler
from tiltpoint.model.scale import Order, Scale

Weights = tuple[float, ...]
"""One weight for each value of a scale. A set has weight 1 on its members."""

Value = str | float | Collection[str] | Mapping[str, float] | None
"""A value's name, a number, several possible names, names with weights, or ``None`` or "*" for unknown."""

UNKNOWN = ("", "*", "?", "na", "n/a", "n.a.", "nan", "<undefined>")
TRUTHS = {True: ("true", "vrai", "yes", "oui", "da"), False: ("false", "faux", "no", "non", "ne")}
_EXCEL_TRUTHS = {"true": True, "vrai": True, "false": False, "faux": False}
_LONGEST = 10_000
_MEMBER = r"""(?:"[^"]*"|'[^']*'(?=\s*(?:[;:/]|$))|[^;])+"""
_DATE = r"\d{1,4}([-/.]) ?\d{1,2}\1 ?\d{1,4}( [\d:]+)?|\d{1,2}[-.][^\W\d]{3,5}\.?|[^\W\d]{3,5}\.?-\d{2}"


def read_value(scale: Scale, value: object, *, ruler: Ruler | None = None) -> int | Weights:
    """The index of the one value meant, or else a weight for each value.

    Numbers are read by the ``ruler``, or else by the scale's own thresholds.
    """
    if ruler is None and scale.thresholds is not None:
        ruler = Ruler(scale.thresholds)
    if isinstance(value, str):
        return _read_text(scale, value, ruler)
    if isinstance(value, (tuple, list, set, dict)):
        return _read_members(scale, value, ruler)
    if isinstance(value, bool | np.bool_):
        return _read_truth(scale, bool(value))
    if value is None or (isinstance(value, Real) and value != value):
        return settle((1.0,) * len(scale))
    if isinstance(value, int):
        return _read_text(scale, str(value), ruler)
    if isinstance(value, Real):
        if ruler is not None:
            return ruler.value(float(value))
        return _named_by_number(scale, float(value), number_text(float(value)))
    if isinstance(value, date | time | timedelta):
        raise _converted(scale, str(value).removesuffix(" 00:00:00"))
    if isinstance(value, Collection):
        return _read_members(scale, value, ruler)
    raise InputError(f"{value!r} is not a value. Write one of: {listing(scale.values)}.")


def read_position(scale: Scale, text: str, base: int) -> int | Weights:
    """Like ``read_value``, where a whole number is a place on the scale, counted from ``base``."""

    def index(word: str) -> int:
        if not re.fullmatch(r"[0-9]{1,9}", word.strip()):
            return _member(scale, word)
        if not base <= int(word) < base + len(scale):
            raise InputError(
                f"{word.strip()} is not a position from {base} to {base + len(scale) - 1}. "
                f"Say how the table counts with {setting('values', 'from-0')}, from-1 or names."
            )
        return int(word) - base

    if text.strip().isdecimal():
        return index(text)
    if scale.names.matches(text) or fold(text) in UNKNOWN:
        return read_value(scale, text)
    if re.fullmatch(r"<[0-9]+:[0-9.:;eE-]+>", text.strip()):  # A distribution, as under DEXiWin's DEXISTRINGS.
        text = text.strip("<> ").replace(":", "/")
    return _read_notation(scale, text.strip(), index, by_position=True)


def is_unknown(text: str) -> bool:
    """Whether a cell's text says that the value is not known."""
    return fold(text) in UNKNOWN


def write_value(scale: Scale, value: int | Weights, *, base: int | None = None) -> str:
    """The text that reads back as ``value``: by names, or by positions counted from ``base``."""

    def word(index: int) -> str:
        return quoted(scale.values[index]) if base is None else str(index + base)

    if not isinstance(value, tuple):
        return scale.values[value] if base is None else word(value)
    if set(value) <= {1}:
        return "*"
    if set(value) <= {0, 1}:
        return ";".join(word(index) for index, weight in enumerate(value) if weight)
    return ";".join(f"{word(index)}/{number_text(weight)}" for index, weight in enumerate(value) if weight)


def quoted(name: str) -> str:
    """A value's name, in quotes if it could be taken for notation or for a formula."""
    quote = '"' if "'" in name else "'"
    return f"{quote}{name}{quote}" if re.search(r"[;:/]|^[<>{\[=+@-]", name) else name


def settle(weights: Weights) -> int | Weights:
    """Checked ``weights``, or the value's index where they only say that it is certain."""
    if not all(isinstance(weight, (float, Real)) and 0 <= weight < 1e100 for weight in weights) or not any(weights):
        raise InputError("Weights must be numbers from 0 up, and at least one above 0.")
    return weights.index(1) if weights.count(0) == len(weights) - 1 and 1 in weights else weights


def _read_members(scale: Scale, members: Collection[object], ruler: Ruler | None) -> int | Weights:
    """Several possible names, or names with weights."""
    weights = [0.0] * len(scale)
    shares = members.values() if isinstance(members, Mapping) else [1.0] * len(members)
    for name, share in zip(members, shares, strict=True):
        measured = ruler.values(str(name)) if ruler and not scale.names.matches(str(name)) else []
        for value in measured or [_member(scale, name, ruler)]:
            weights[value] = weights[value] + share if measured and isinstance(members, Mapping) else share
    return settle(tuple(weights))


def _read_text(scale: Scale, text: str, ruler: Ruler | None) -> int | Weights:
    if scale.names.matches(text):
        return scale.index(text)
    text = text.strip()
    if fold(text) in UNKNOWN:
        return read_value(scale, None)
    if ruler is not None and (number := ruler.number(text)) is not None:
        return ruler.value(number)
    if readings(text) or fold(text) in _EXCEL_TRUTHS:
        return _member(scale, text)
    if re.fullmatch(_DATE, text) and not (ruler and ruler.values(text)):
        raise _converted(scale, text)
    if text.startswith(("[", '{"')) and (parsed := _from_json(text)) is not None:
        return read_value(scale, parsed, ruler=ruler)
    return _read_notation(scale, text, lambda word: _member(scale, word, ruler), by_position=False, ruler=ruler)


def _from_json(text: str) -> object:
    import json

    try:
        return json.loads(text[:_LONGEST], parse_int=float)
    except (ValueError, RecursionError):
        return None


def _member(scale: Scale, name: object, ruler: Ruler | None = None) -> int:
    """The one value that a name, or what Excel made of it, stands for."""
    text = str(name)
    if found := scale.names.matches(text):
        return found[0] if len(found) == 1 else scale.index(text)
    text = text.strip()
    if len(text) > 2 and text[0] == text[-1] and text[0] in "'\"":
        return scale.index(text[1:-1])
    if scale.thresholds is not None:
        raise InputError(f'"{text[:200]}" is not a number. Write one such as 2.5 or 2,5, or <5, or 10:30.')
    if ruler is not None and re.search(r"\d", text):
        raise InputError(
            f'"{text[:200]}" is not a number. Write one such as 2.5, <5 or 10:30, or: {listing(scale.values)}.'
        )
    if fold(text) in _EXCEL_TRUTHS:
        return _read_truth(scale, _EXCEL_TRUTHS[fold(text)])
    if (number := parse_number(text, ",.")) is not None:
        return _named_by_number(scale, number, text)
    return scale.index(text)


def _named_by_number(scale: Scale, number: float, written: str) -> int:
    """Excel stores the names "2", "0,5" and "50%" as numbers."""
    found = [
        index
        for index, name in enumerate(scale.values)
        if any(math.isclose(number, reading, rel_tol=1e-12) for reading in readings(name).values())
    ]
    if len(found) > 1:
        options = " or ".join(f'"{scale.values[index]}"' for index in found)
        raise InputError(f"The number {written} could mean {options}. Format the cell as text and type it again.")
    if not found:
        raise InputError(
            f'"{written}" is not on this scale. The values are: {listing(scale.values)}. '
            f"Numbers need thresholds in a mapping. "
            f"To count along the scale, positions need {setting('values', 'from-0')} or from-1."
        )
    return found[0]


def _read_truth(scale: Scale, truth: bool) -> int:
    for word in TRUTHS[truth]:
        if scale.names.matches(word):
            return scale.index(word)
    raise InputError(f"{str(truth).upper()} is not on this scale. The values are: {listing(scale.values)}.")


def _converted(scale: Scale, text: str) -> InputError:
    wanted = "the number" if scale.thresholds is not None else f"one of: {listing(scale.values)}"
    return InputError(
        f'"{text}" is a date or a time: Excel converts entries such as 3-4 or 1.5. '
        f"Format the column as text, and type {wanted}."
    )


def _read_notation(
    scale: Scale, text: str, index: Callable[[str], int], *, by_position: bool, ruler: Ruler | None = None
) -> int | Weights:
    inner = text[1:-1] if text.startswith("{") and text.endswith("}") else text
    members = re.findall(_MEMBER, inner) if len(text) < _LONGEST else []
    weights = [0.0] * len(scale)
    for member in [member.strip() for member in members if member.strip()] or [text]:
        if ruler and not scale.names.matches(member.strip("'\"")) and (measured := _read_measured(ruler, member)):
            values, weight = measured
            # The weights of numbers in one band add up.
            for value in values:
                weights[value] = 1.0 if weight is None else weights[value] + weight
            continue
        values, weight = _read_member(scale, member, index, by_position=by_position)
        for value in values:
            if weights[value] not in (0, weight):
                raise InputError(f'"{text}" gives "{scale.values[value]}" two weights. Keep one.')
            weights[value] = weight
    return settle(tuple(weights))


def _read_measured(ruler: Ruler, text: str) -> tuple[Collection[int], float | None] | None:
    """The values that a number, a bound or a range covers, and its weight if it has one."""
    if values := ruler.values(text):
        return values, None
    number, _, share = text.rpartition("/")
    weight = parse_number(share, ",")
    return (values, weight) if weight is not None and weight <= 1 and len(values := ruler.values(number)) == 1 else None


def _read_member(
    scale: Scale, text: str, index: Callable[[str], int], *, by_position: bool
) -> tuple[Collection[int], float]:
    """The values that one part of a set or distribution covers, and their weight."""

    def known(word: str) -> bool:
        return (by_position and word.strip().isdecimal()) or bool(scale.names.matches(word.strip().strip("'\"")))

    if known(text):
        return [index(text)], 1.0
    name, _, share = text.rpartition("/")
    if known(name) and (weight := parse_number(share, ",")) is not None:
        if weight > 1 and not by_position:
            raise InputError(f'"{text}" has a weight above 1. Write it as in low/0.25;high/0.75.')
        return [index(name)], weight
    first, _, last = text.partition(":")
    if known(first) and known(last) and (scale.ordered or by_position):
        low, high = sorted((index(first), index(last)))
        return range(low, high + 1), 1.0
    if (bound := re.fullmatch(r"([<>])(=?)(.+)", text)) and known(bound[3]):
        if not by_position and (scale.order is not Order.ASCENDING or re.search(r"\d", bound[3])):
            raise InputError(f'"{text}" could run either way on this scale. List the values, with ; between them.')
        at, strict = index(bound[3]), not bound[2]
        values = range(at + 1 - strict) if bound[1] == "<" else range(at + strict, len(scale))
        if values:
            return values, 1.0
    return [index(text)], 1.0
