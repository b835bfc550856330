"""A box's inputs in the user's own values: names, numbers or flags."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError, at
from tiltpoint.base.names import NameIndex
from tiltpoint.base.numbers import number_text
from tiltpoint.base.settings import setting
from tiltpoint.model.cells import Weights, read_value
from tiltpoint.model.scale import MAX_VALUES, Order, Scale

BoxValue = str | float
"""A value as the box gets it."""
ScaleSource = Scale | Collection[BoxValue]
"""A ``Scale``, a sequence in order with the worst first, a set, which is unordered, or a range as ``(low, high)``."""

_MARKS = 13
"""A range's grid has this many quantiles, and as many evenly spaced numbers."""
_FINEST = 300
"""Numbers are refined to the first power of ten below this part of their spread."""


class Input(NamedTuple):
    """One input of one row."""

    scale: Scale
    values: Sequence[BoxValue | None]
    """What the box gets for each value of the scale. ``None`` is a value that is missing, and stays so."""
    start: int | Weights
    cells: Sequence[float]
    """Each value's place on the axis."""


@dataclass(frozen=True, eq=False)
class Axis:
    """The values of one input, for all the rows of a table. A row's own number is added to them."""

    values: Sequence[BoxValue]
    order: Order = Order.ASCENDING
    span: tuple[float, float, float] | None = None
    """The lowest number, the highest and the step, if the steps pass through each row's own number."""
    spread: float = 0
    """For a range: the change that counts as one step."""
    unit: float = 0
    """For a range whose ``values`` leave numbers out: plans are refined to whole multiples of this."""
    named: Collection[float] = ()
    """The numbers of a range that the scenario names. If there are any, plans keep to the grid."""
    fixed: bool = False
    gaps: bool = False
    """Whether an empty cell goes to the box as it is. Otherwise it is unknown."""

    @cached_property
    def numeric(self) -> bool:
        return self.order is not Order.UNORDERED and bool(self.values) and all(map(is_number, self.values))

    @cached_property
    def _scale(self) -> Scale:
        return Scale(list(map(_name, self.values)), self.order)

    @cached_property
    def _marks(self) -> NDArray[np.float64]:
        return np.array(self.values, float)

    def cells(self, values: Sequence[Any]) -> list[float]:
        """Where ``values`` lie on this axis. Those that it cannot place get the middle."""
        middle = len(self.values) // 2
        if not self.numeric:
            places = {value: place for place, value in enumerate(self.values)}
            return [places.get(value, middle) for value in values]
        numbers = np.array([value if isinstance(value, int | float) else math.nan for value in values], float)
        order = self._marks.argsort()
        cells: list[float] = np.where(
            np.isfinite(numbers), np.interp(numbers, self._marks[order], order), middle
        ).tolist()
        return cells

    def from_start(self, start: Any) -> Input:
        several = isinstance(start, tuple | list | set | frozenset | dict)
        if self.gaps and is_missing(start):
            names, held = [*map(_name, self.values), "(missing)"], [*self.values, None]
            return Input(Scale(names, self.order), held, len(self.values), self.cells(held))
        if self.fixed and not several:
            return Input(Scale([_name(start)]), [start], 0, self.cells([start]))
        if several and self.numeric and not self.unit and all(map(is_number, start)):
            values = self._with(start)
        elif is_number(start) and self.numeric:
            values = self._with([start])
        elif self.unit:
            raise InputError(
                f"{start!r:.100} is not a number. Give one or, if it is unknown, list the input's values or give it "
                f"{setting('steps')}."
            )
        else:
            values = self.values
        scale = self._scale if values is self.values else Scale(list(map(_name, values)), self.order)
        cells = range(len(values)) if values is self.values else self.cells(values)
        if not several and start in values:
            return Input(scale, values, values.index(start), cells)
        members = [_name(plain(value)) for value in start] if several and not isinstance(start, dict) else start
        return Input(scale, values, read_value(scale, None if is_missing(start) else members), cells)

    def _with(self, starts: Collection[float]) -> Sequence[Any]:
        """A start between two steps is a value of its own: the box must see it as it is."""
        values: Sequence[Any] = self.values if self.span is None else cut(*self.span, through=min(starts))
        for start in starts:
            if start in values:
                continue
            if self.spread or self.span:
                apart = (value for value in values if abs(value - start) >= self.unit / 2 or value in self.named)
                values = sorted([*apart, start])
            elif places := [n for n, pair in enumerate(pairwise(values), 1) if min(pair) < start < max(pair)]:
                values = [*values[: places[0]], start, *values[places[0] :]]
        return values


def listed_axis(source: ScaleSource, starts: Sequence[Any] = (), named: Collection[float] = ()) -> Axis:
    """From a scale that the user wrote. A range holds whole numbers if its ends and the ``starts`` are integers."""
    if isinstance(source, str | bytes | Mapping) or not isinstance(source, Scale | Collection):
        raise InputError(f"A scale is a list of values, not {source!r}.")
    if not 0 < (size := len(source)) <= MAX_VALUES:
        raise InputError(f"A scale has 1 to {MAX_VALUES} values, not {size:,}.")
    values = list(map(plain, source.values if isinstance(source, Scale) else source))
    if isinstance(source, tuple) and size == 2 and all(map(is_number, values)):
        low, high = values
        whole = isinstance(low + high, int) and all(start == int(start) for start in starts if is_number(start))
        if low >= high:
            raise InputError(f"The range {source} must rise. For just these two values, write them as a list.")
        if not whole or high - low > 1:
            return range_axis(np.linspace(low, high, _MARKS), (high - low) / 4, 1 if whole else 0, named)
    order = source.order if isinstance(source, Scale) else Order.ASCENDING
    if isinstance(source, set | frozenset):
        values, order = sorted(values, key=_name), Order.UNORDERED
    if len(set(map(_name, values))) < size or len(set(values)) < size:
        raise InputError("A value is listed twice. Keep one.")
    if len({isinstance(value, str) for value in values}) > 1:
        raise InputError("Its scale mixes names and numbers. Write all its values as one or the other.")
    return Axis(values, order)


def range_axis(numbers: NDArray[np.float64], spread: float, precision: float, named: Collection[float] = ()) -> Axis:
    """A grid over ``numbers`` that holds the ``named`` ones too. None has digits finer than ``precision``."""
    low, high = float(numbers.min()), float(numbers.max())
    unit = max(precision, 10.0 ** math.floor(math.log10(spread / _FINEST)))
    least, most = math.ceil(low / unit - 1e-6), math.floor(high / unit + 1e-6)
    if complete := most - least < 2 * _MARKS and unit == precision:
        counts = np.arange(least, most + 1.0)
    else:
        marks = np.append(np.quantile(numbers, np.linspace(0, 1, _MARKS)), np.linspace(low, high, _MARKS + 1))
        counts = np.rint(marks / unit).clip(least, most)
    values = sorted({*(multiple(count, unit) for count in counts.tolist()), *named})
    return Axis(values, spread=spread, unit=0 if complete else unit, named=named)


def multiple(count: float, unit: float) -> float:
    """So many times a power of ten, without stray digits. Whole units give an ``int``."""
    return round(count) * round(unit) if unit >= 1 else round(count) / round(1 / unit)


def match_start(start: Mapping[str, Any], names: Collection[str]) -> dict[str, Any]:
    """The start's values under the inputs' own ``names``, and then its other entries."""
    keys, matched, others = NameIndex(list(start)), {}, dict(start)
    for name in names:
        with at(f'Input "{name}"'):
            key = keys.names[keys.find(name, problem="has no value in the start", choices="names in the start")]
        matched[name] = plain(start[key])
        others.pop(key, None)
    return matched | others


def plain(value: object) -> Any:
    """A NumPy scalar as Python's own."""
    return value.item() if isinstance(value, np.generic) else value


def is_number(value: object) -> bool:
    """Whether ``value`` is a finite number, and not a flag."""
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e308


def is_missing(value: object) -> bool:
    """Whether ``value`` is ``None``, NaN, or one of pandas' marks for an empty cell."""
    return (
        value is None or type(value).__name__ in ("NAType", "NaTType") or (isinstance(value, float) and value != value)
    )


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
    if isinstance(value, str):
        return value
    if isinstance(value, int):
        return str(value)
    if not isinstance(value, float) or not math.isfinite(value):
        raise InputError(f"{value!r} is not a value. A search needs each to be a name, a number, true or false.")
    return _number_name(value)


_number_name = lru_cache(maxsize=8192)(number_text)
"""The rows of a table repeat their grids' numbers."""
