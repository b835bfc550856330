"""How DEXi's files spell values: a character for each in classic DEXi, and numbers, sets and weights in DEXiWin."""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError
from tiltpoint.model.cells import Value
from tiltpoint.model.dexi.source import StoredRange
from tiltpoint.model.scale import Scale

_ZERO = ord("0")
_DIGITS = "".join(map(chr, range(_ZERO, 256)))
_FROM_ZERO = bytes((code - _ZERO) % 256 for code in range(256))


def read_intervals(low_text: str, high_text: str, size: int) -> NDArray[np.float64]:
    """The weights of classic DEXi's rules."""
    low = _indices(low_text, size)
    if not high_text:
        return _certain(size).take(np.frombuffer(low, np.uint8), 0)
    high = _indices(high_text, size)
    if len(low) != len(high) or any(map(operator.gt, low, high)):
        raise InputError("The low and high ends of its rules do not match. Save the model again in DEXi.")
    values = np.arange(size)
    first, last = (np.frombuffer(ends, np.uint8)[:, None] for ends in (low, high))
    return ((first <= values) & (values <= last)).astype(np.float64)


@cache
def _certain(size: int) -> NDArray[np.float64]:
    return np.eye(size)


def _indices(text: str, size: int) -> bytes:
    """Classic DEXi writes each index as one character, counted from "0"."""
    characters = "".join(text.split())
    if characters.strip(_DIGITS[:size]):
        raise _outside(next(each for each in characters if not 0 <= ord(each) - _ZERO < size), size)
    return characters.encode("latin-1").translate(_FROM_ZERO)


def _outside(text: str, size: int) -> InputError:
    return InputError(f'"{text[:40]}" is not one of its {size} values. Save the model again in DEXi.')


def read_number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f'"{text[:40]}" is not a number. Save the model again in DEXi.') from None


def _undefined(text: str) -> bool:
    return text.strip() in ("", "?", "*") or "undef" in text.lower()


def read_weights(text: str, size: int) -> list[float]:
    """Read DEXiWin's ``2``, ``0:2``, ``{0;2}`` or ``<0:0.4;2:0.6>``. What is undefined may be any value."""

    def index(word: str) -> int:
        number = read_number(word)
        if not (0 <= number < size and number.is_integer()):
            raise _outside(word, size)
        return int(number)

    weights = [0.0] * size
    text = text.strip()
    if text.isdecimal():
        weights[index(text)] = 1.0
        return weights
    for part in [] if _undefined(text) else filter(None, text.strip("{}<>").split(";")):
        first, _, second = part.partition(":")
        if text.startswith("<"):
            weights[index(first)] = read_number(second)
        else:
            for value in range(index(first), index(second or first) + 1):
                weights[value] = 1.0
    if not all(0 <= weight < math.inf for weight in weights):
        raise InputError(f'"{text[:40]}" has a weight that is negative or not finite. Correct it in DEXi.')
    return weights if any(weights) else [1.0] * size


def _stored_number(text: str, scale: Scale) -> Value:
    """A number, or an interval, a set or a distribution of them."""
    if not any(mark in text for mark in ":;{<"):
        return read_number(text)
    pairs = [part.partition(":")[::2] for part in text.strip("{}<>").split(";") if part.strip()]
    numbers = [(read_number(first), read_number(second or first)) for first, second in pairs]
    if not text.startswith("<"):
        return StoredRange.on(scale, [(min(pair), max(pair)) for pair in numbers]) or None
    weights: dict[str, float] = {}
    for number, weight in numbers:
        (name,) = StoredRange.on(scale, [(number, number)])
        weights[name] = weights.get(name, 0) + weight
    return weights or None


def read_stored(text: str, scale: Scale, *, classic: bool) -> Value:
    """An alternative's value, as DEXiWin or ``classic`` DEXi stores it."""
    if scale.thresholds is not None:
        return None if classic or _undefined(text) else _stored_number(text, scale)
    if len(text) == 1 and 0 <= (index := ord(text) - _ZERO) < min(len(scale.values), 10):
        return scale.values[index]
    if text in ("", "*"):
        return None
    if classic:
        named = {scale.values[index]: 1.0 for index in _indices(text, len(scale))}
    else:
        named = {
            name: weight for name, weight in zip(scale.values, read_weights(text, len(scale)), strict=True) if weight
        }
        if set(named.values()) != {1.0}:
            return named
    return next(iter(named)) if len(named) == 1 else tuple(named)


def characters(indices: Iterable[int]) -> str:
    return "".join(chr(_ZERO + index) for index in indices)


def number_string(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


def value_string(weights: Sequence[float], word: Callable[[int], str] = str) -> str:
    """DEXiWin's ``2``, ``{0;2}`` or ``<0:0.4;2:0.6>``."""
    members = {word(index): weight for index, weight in enumerate(weights) if weight}
    if not set(weights) <= {0, 1}:
        return f"<{';'.join(f'{member}:{number_string(weight)}' for member, weight in members.items())}>"
    return next(iter(members)) if len(members) == 1 else f"{{{';'.join(members)}}}"
