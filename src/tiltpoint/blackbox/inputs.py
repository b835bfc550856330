"""A box's inputs in the user's own values: names, numbers or flags."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import NameIndex
from tiltpoint.base.numbers import number_text
from tiltpoint.blackbox.space import Points
from tiltpoint.model.scale import MAX_VALUES, Order, Scale
from tiltpoint.plans.advice import Advice
from tiltpoint.problem.moves import Change

Setting = str | float
"""A value as the box gets it."""
ScaleSource = Scale | Collection[Setting]
"""A ``Scale``, a sequence in order with the worst first, or a set, which is unordered."""


class Input(NamedTuple):
    scale: Scale
    settings: Sequence[Setting]
    """What the box gets for each value of the scale."""
    start: int


class Inputs:
    """Translates between points and the alternatives that the box sees, which also hold the ``constants``."""

    def __init__(self, inputs: Mapping[str, Input], constants: Mapping[str, Any]) -> None:
        self.by_name, self.constants = dict(inputs), dict(constants)
        self._positions = {name: position for position, name in enumerate(inputs)}
        self.start = {name: entry.settings[entry.start] for name, entry in inputs.items()}
        self._origin: Points = np.array([entry.start for entry in inputs.values()], np.uint8)
        self._entries = list(inputs.items())

    @classmethod
    def read(cls, scales: Mapping[str, ScaleSource], start: Mapping[str, Any]) -> Self:
        """From the user's scales and start. Entries of ``start`` that have no scale become constants."""
        if not isinstance(scales, Mapping) or not scales:
            raise InputError('The scales must give each input its values, such as {"Tillage": ["deep", "none"]}.')
        keys, constants, inputs = NameIndex(list(start)), dict(start), {}
        for name, source in scales.items():
            if not isinstance(name, str):
                raise InputError(f"The input {name!r} needs a name that is text.")
            try:
                key = keys.names[keys.find(name, problem="has no value in the start", choices="names in the start")]
                inputs[name] = _read_input(source, plain(start[key]))
            except InputError as error:
                raise InputError(f'Input "{name}": {error.text}') from None
            constants.pop(key, None)
        return cls(inputs, constants)

    def changes(self, point: Points) -> dict[str, Setting]:
        """The inputs in which ``point`` differs from the start."""
        moved = ((self._entries[position], point[position]) for position in (point != self._origin).nonzero()[0])
        return {name: entry.settings[value] for (name, entry), value in moved}

    def alternative(self, point: Points) -> dict[str, Any]:
        return {**self.start, **self.changes(point), **self.constants}

    def point(self, changes: Mapping[str, Setting]) -> Points:
        """The way back from ``changes``. Raises ``KeyError`` or ``ValueError`` for those that do not fit."""
        point = self._origin.copy()
        for name, setting in changes.items():
            point[self._positions[name]] = self.by_name[name].settings.index(setting)
        return point

    def restate(self, advice: Advice) -> Advice:
        """``advice`` with numbers and flags in place of their names. Of those, none is better or worse."""

        def restated(change: Change) -> Change:
            entry = self.by_name[change.attribute]
            if isinstance(self.start[change.attribute], str):
                return change
            after = entry.settings[entry.scale.values.index(change.after)]
            return Change(change.attribute, self.start[change.attribute], after)

        plans = (replace(plan, changes=tuple(map(restated, plan.changes))) for plan in advice.plans)
        return replace(advice, plans=tuple(plans))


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


def _name(setting: object) -> str:
    if setting is None or setting != setting:
        raise InputError("A value is missing. A search needs one for every input.")
    if isinstance(setting, str):
        return setting
    if isinstance(setting, int):
        return str(setting)
    if not isinstance(setting, float) or not math.isfinite(setting):
        raise InputError(f"{setting!r} is not a value. A search needs each to be a name, a number, true or false.")
    return number_text(setting)


def _read_input(source: ScaleSource, start: Any) -> Input:
    if isinstance(source, str | bytes | Mapping) or not isinstance(source, Scale | Collection):
        raise InputError(f"A scale is a list of values, not {source!r}.")
    size = len(source)
    if not 0 < size <= MAX_VALUES:
        raise InputError(f"A scale has 1 to {MAX_VALUES} values, not {size:,}.")
    settings = list(map(plain, source.values if isinstance(source, Scale) else source))
    order = source.order if isinstance(source, Scale) else Order.ASCENDING
    if isinstance(source, set | frozenset):
        settings, order = sorted(settings, key=_name), Order.UNORDERED
    names, name = list(map(_name, settings)), _name(start)
    if len(set(names)) < size or len(set(settings)) < size:
        raise InputError("A value is listed twice. Keep one.")
    if len({isinstance(setting, str) for setting in settings}) > 1:
        raise InputError("Its scale mixes names and numbers. Write all its values as one or the other.")
    if order is not Order.UNORDERED and name not in names and all(map(is_number, (start, *settings))):
        # A start between two steps is a value of its own: the box must see it as it is.
        for place, pair in enumerate(pairwise(settings), 1):
            if min(pair) < start < max(pair):
                settings, names = [*settings[:place], start, *settings[place:]], [*names[:place], name, *names[place:]]
                break
    scale = Scale(names, order)
    return Input(scale, settings, settings.index(start) if start in settings else scale.index(name))
