"""Reading numbers, bounds and ranges against an input's thresholds."""

import math
import re
from numbers import Real
from typing import NamedTuple

from tiltpoint.base.errors import InputError
from tiltpoint.base.numbers import looks_like_code, number_text, parse_number
from tiltpoint.model.thresholds import Thresholds

_BOUND = re.compile(r"([<>])(=?)(.+)")
_RANGE = re.compile(r"(.*?[0-9][^0-9]*?)(?:\s*(?::|\.\.|(?<![eE])[-–—])|\s+(?:to|à|do)\s)\s*(.+)")
_FAR = 3


class Valid(NamedTuple):
    """The numbers that a mapping declares possible."""

    min: float = -math.inf
    max: float = math.inf


class Ruler(NamedTuple):
    """Turns the numbers in cells into values of a scale. ``decimal`` is for ``parse_number``."""

    thresholds: Thresholds
    decimal: str = ""
    valid: Valid = Valid()

    def number(self, value: object) -> float | None:
        """The number in ``value``, which may end in the thresholds' unit; ``None`` if it holds none."""
        if not isinstance(value, str):
            return float(value) if isinstance(value, Real) and not isinstance(value, bool) and value == value else None
        text = value.strip().removesuffix(self.thresholds.unit)
        if not text.endswith("%"):
            return parse_number(text, self.decimal)
        if "%" in self.thresholds.unit:
            return parse_number(text[:-1], self.decimal)
        number = parse_number(text, self.decimal)
        if number is not None and self.beyond_one:
            raise InputError(
                f'"{text}" could mean {number_text(number)} or {number_text(100 * number)}. Leave out the %, '
                'or give the thresholds the unit "%".'
            )
        return number

    @property
    def beyond_one(self) -> bool:
        """Whether the thresholds cannot be fractions of 1."""
        return any(abs(cut.at) > 1 for cut in self.thresholds.cuts)

    def value(self, number: float) -> int:
        """The value whose band holds ``number``."""
        return self.thresholds.values[self.thresholds.interval(number)]

    def values(self, text: str) -> list[int]:
        """Those that a number, a bound such as "<5" or a range such as "10:30" allows; none for other text."""
        text = text.replace("≤", "<=").replace("≥", ">=")
        low = high = self.number(text)
        if bound := _BOUND.fullmatch(text):
            if (at := self.number(bound[3])) is not None:
                far = math.inf if bound[1] == ">" else -math.inf
                low, high = sorted((at if bound[2] else math.nextafter(at, far), far))
        elif low is None and len(text) < 200 and (ends := _RANGE.fullmatch(text)):
            low, high = self.number(ends[1]), self.number(ends[2])
        if low is None or high is None or low > high:
            return []
        if low > self.valid.max or high < self.valid.min:
            raise self._outside(text)
        first, last = map(self.thresholds.interval, (max(low, self.valid.min), min(high, self.valid.max)))
        return list(self.thresholds.values[first : last + 1])

    def check(self, number: float, name: str) -> None:
        """Refuse a number outside the valid range or, on a side that has no limit, one that looks like a code."""
        if not self.valid.min <= number <= self.valid.max:
            raise self._outside(number_text(number), name)
        side = "min" if number < 0 else "max"
        if math.isinf(getattr(self.valid, side)) and self._is_code(number):
            text = number_text(number)
            raise InputError(
                f"{text} looks like a code for a missing value. If so, empty the cell, or declare it unknown in a "
                f'mapping: missing = [{text}] under [thresholds."{name}"]. If it is real, give a {side} there.'
            )

    def _is_surprising(self, number: float) -> bool:
        """Whether ``number`` is negative, though no threshold or minimum suggests that it can be."""
        return number < 0 and math.isinf(self.valid.min) and all(cut.at > 0 for cut in self.thresholds.cuts)

    def is_doubtful(self, number: float) -> bool:
        """Whether ``number`` passes ``check``, and yet may be a code."""
        limit = self.valid.min if number < 0 else self.valid.max
        return self._is_surprising(number) or (math.isinf(limit) and looks_like_code(number))

    def _is_code(self, number: float) -> bool:
        if number in (-1, -9):
            return "%" in self.thresholds.unit and self._is_surprising(number)
        cuts = [cut.at for cut in self.thresholds.cuts] or [0]
        return looks_like_code(number) and not _FAR * min(*cuts, 0) <= number <= _FAR * max(*cuts, 0)

    def _outside(self, text: str, name: str = "") -> InputError:
        limits = (f"{side} {number_text(at)}" for side, at in self.valid._asdict().items() if math.isfinite(at))
        code = f' If it means unknown, add it to "missing" under [thresholds."{name}"].' if name else ""
        return InputError(f"{text} is outside the mapping's valid range: {', '.join(limits)}. Correct it.{code}")
