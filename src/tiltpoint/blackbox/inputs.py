"""A box's inputs in the user's own values: names, numbers or flags."""

import math
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from tiltpoint.base.errors import InputError, at
from tiltpoint.base.names import NameIndex
from tiltpoint.base.numbers import number_text
from tiltpoint.model.scale import MAX_VALUES, Order, Scale

BoxValue = str | float
"""A value as the box gets it."""
ScaleSource = Scale | Collection[BoxValue]
"""A ``Scale``, a sequence in order with the worst first, or a set, which is unordered."""


class Input(NamedTuple):
    scale: Scale
    values: Sequence[BoxValue]
    """What the box gets for each value of the scale."""
    start: int


def match_start(start: Mapping[str, Any], names: Collection[str]) -> dict[str, Any]:
    """The start's values under the inputs' own ``names``, and then its other entries."""
    keys, matched, others = NameIndex(list(start)), {}, dict(start)
    for name in names:
        if not isinstance(name, str):
            raise InputError(f"The input {name!r} needs a name that is text.")
        with at(f'Input "{name}"'):
            key = keys.names[keys.find(name, problem="has no value in the start", choices="names in the start")]
        matched[name] = plain(start[key])
        others.pop(key, None)
    return matched | others


def read_inputs(scales: Mapping[str, ScaleSource], start: Mapping[str, Any]) -> dict[str, Input]:
    """From the user's scales, and a start that has been matched to them."""
    inputs = {}
    for name, source in scales.items():
        with at(f'Input "{name}"'):
            inputs[name] = _read_input(source, start[name])
    return inputs


def plain(value: object) -> Any:
    """A NumPy scalar as Python's own."""
    return value.item() if isinstance(value, np.generic) else value


def is_number(value: object) -> bool:
    """Whether ``value`` is a finite number, and not a flag."""
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e308


def cut(low: float, high: float, step: float, *, through: float) -> list[float]:
    """The numbers from ``low`` to ``high`` that are whole steps away from ``through``, and that one itself."""
    if not all(map(is_number, (low, high, step, through))) or step <= 0 or low > high:
        raise InputError("Its range, its step and its start must be numbers, the range rising and the step above 0.")
    low, high = min(low, through), max(high, through)
    if (high - low) / step >= MAX_VALUES:
        raise InputError(f"A step of {step:g} from {low:g} to {high:g} gives over {MAX_VALUES} values. Widen it.")
    counts = range(math.ceil((low - through) / step - 1e-9), math.floor((high - through) / step + 1e-9) + 1)
    if isinstance(through, int) and isinstance(step, int):
        return [through + count * step for count in counts]
    digits = 12 - math.ceil(math.log10(max(abs(low), abs(high), step)))
    return [round(through + count * step, digits) + 0.0 if count else through for count in counts]


def _name(value: object) -> str:
    if value is None or value != value:
        raise InputError("A value is missing. A search needs one for every input.")
    if isinstance(value, str):
        return value
    if isinstance(value, int):
        return str(value)
    if not isinstance(value, float) or not math.isfinite(value):
        raise InputError(f"{value!r} is not a value. A search needs each to be a name, a number, true or false.")
    return number_text(value)


def _read_input(source: ScaleSource, start: Any) -> Input:
    if isinstance(source, str | bytes | Mapping) or not isinstance(source, Scale | Collection):
        raise InputError(f"A scale is a list of values, not {source!r}.")
    size = len(source)
    if not 0 < size <= MAX_VALUES:
        raise InputError(f"A scale has 1 to {MAX_VALUES} values, not {size:,}.")
    values = list(map(plain, source.values if isinstance(source, Scale) else source))
    order = source.order if isinstance(source, Scale) else Order.ASCENDING
    if isinstance(source, set | frozenset):
        values, order = sorted(values, key=_name), Order.UNORDERED
    names, name = list(map(_name, values)), _name(start)
    if len(set(names)) < size or len(set(values)) < size:
        raise InputError("A value is listed twice. Keep one.")
    if len({isinstance(value, str) for value in values}) > 1:
        raise InputError("Its scale mixes names and numbers. Write all its values as one or the other.")
    if order is not Order.UNORDERED and name not in names and all(map(is_number, (start, *values))):
        # A start between two steps is a value of its own: the box must see it as it is.
        for place, pair in enumerate(pairwise(values), 1):
            if min(pair) < start < max(pair):
                values, names = [*values[:place], start, *values[place:]], [*names[:place], name, *names[place:]]
                break
    scale = Scale(names, order)
    return Input(scale, values, values.index(start) if start in values else scale.index(name))
