"""Which rules a condition such as ``Safety <= poor`` covers."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from tiltpoint.base.errors import InputError, at
from tiltpoint.base.names import NameIndex, listing
from tiltpoint.model.cells import Value, read_value
from tiltpoint.model.edits.draft import Draft, Part
from tiltpoint.model.filling import Marks
from tiltpoint.model.scale import Scale

Condition = str | Mapping[str, str | float | Sequence[str] | None]
"""Values by child, or text such as "Safety <= poor and Price = low;medium". A child left out may be anything."""

_SIGN = r"<=|>=|!=|==|[<>=≤≥≠]"
_START = r"^\s*|\s+and\s+|\s*[,&]\s*"
_LONGEST_NAME = 300
_TESTS = {
    "<": np.less,
    "<=": np.less_equal,
    "≤": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "≥": np.greater_equal,
}


def covered(draft: Draft, part: Part, when: Condition) -> Marks:
    """For each of the rules of ``part``, whether it meets the condition."""
    scales = part.arguments()
    inside = np.ones([len(scale) for scale in scales], bool)
    for name, value in _clauses(when, part) if isinstance(when, str) else when.items():
        axes = [axis for axis, seat in enumerate(part.seats) if seat.part.name == name]
        if len({part.seats[axis].part for axis in axes}) != 1:
            child = draft.find(name)
            axes = [axis for axis, seat in enumerate(part.seats) if seat.part is child]
        if not axes:
            children = listing(seat.part.name for seat in part.seats)
            raise InputError(f'"{name}" is not a child of "{part.name}". Its children are: {children}.')
        for axis in axes:
            with at(f'Attribute "{name}"'):
                np.moveaxis(inside, axis, 0)[~meeting(scales[axis], value)] = False
    if not inside.any():
        raise InputError(f'No rule of "{part.name}" meets this condition. Widen it.')
    return inside


def _clauses(text: str, part: Part) -> list[tuple[str, Value]]:
    """Names may hold "and", commas and signs, so clauses are found by the children's names."""
    if text.strip() in ("", "*"):
        return []
    index = NameIndex([seat.part.name for seat in part.seats])
    starts = re.finditer(_START, text, flags=re.IGNORECASE)
    typed = (re.split(_SIGN, text[start.end() : start.end() + _LONGEST_NAME])[0].strip() for start in starts)
    names = "|".join(map(re.escape, sorted({*index.names, *filter(index.matches, typed)}, key=len, reverse=True)))
    first, *rest = re.split(rf"(?:{_START})({names})\s*(?={_SIGN})", text, flags=re.IGNORECASE)
    if first:
        children = listing(seat.part.name for seat in part.seats)
        raise InputError(
            f'"{text}" is not a condition such as "{part.seats[0].part.name} <= VALUE". The children are: {children}.'
        )
    return list(zip(rest[::2], rest[1::2], strict=True))


def meeting(scale: Scale, value: Value) -> Marks:
    """``<`` means worse, whichever way the scale is written."""
    signed = isinstance(value, str) and not scale.names.matches(value) and re.fullmatch(rf"\s*({_SIGN})\s*(.+)", value)
    if not signed:
        read = read_value(scale, value)
        return np.array(read) > 0 if isinstance(read, tuple) else np.arange(len(scale)) == read
    sign, name = signed[1], signed[2].strip()
    if sign not in _TESTS:
        return np.asarray(meeting(scale, name) ^ (sign in ("!=", "≠")))
    if scale.thresholds is not None:
        raise InputError(f"Name one of its intervals, or a number in it. They are: {listing(scale.values)}.")
    if not scale.ordered:
        raise InputError(f'Its scale has no order, so "{sign}" means nothing. List the values.')
    return np.asarray(_TESTS[sign](scale.ranks, scale.ranks[scale.index(name)]))
