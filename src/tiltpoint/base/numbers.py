"""Numbers as people type them: 2.5, 2,5, 1 234,5, 1,234.5, 1e-3, −4 or 15 %."""

import math
import re

from tiltpoint.base.errors import InputError

MAX_COST = 1e15
_LONGEST = 400
_NUMBER = {
    mark: re.compile(
        rf"(?P<sign>[+-]?)(?P<whole>[0-9]*|[1-9][0-9]{{0,2}}(?P<gap>[{other} '])[0-9]{{3}}(?:(?P=gap)[0-9]{{3}})*)"
        rf"(?:[{mark}](?P<fraction>[0-9]*))?(?:[eE](?P<exponent>[+-]?[0-9]{{1,4}}))?(?P<percent> ?%)?"
    )
    for mark, other in (".,", ",.")
}
_CODE = re.compile(r"(?:-9{2,}|9{3,})(?:\.9+)?|-9{3,}00|-9+[78]|9{3,}[78]|-(?:7{3,}|8{3,})|-32768")
_LOOKALIKES = str.maketrans("−–’\xa0\u202f\u2009", "--'   ") | {0xFEE0 + code: code for code in range(0x21, 0x7F)}
"""Dashes, narrow spaces and full-width forms. Unicode's NFKC would also turn 10² into 102."""


def readings(text: str) -> dict[str, float]:
    """The number that ``text`` is under each decimal mark, "." or ",", that makes it one."""
    if len(text) > _LONGEST:
        return {}
    plain = text.translate(_LOOKALIKES).strip()
    found = {}
    for mark, pattern in _NUMBER.items():
        if (parts := pattern.fullmatch(plain)) and (parts["whole"] or parts["fraction"]):
            whole = parts["whole"].replace(parts["gap"] or " ", "")
            exponent = int(parts["exponent"] or 0) - (2 if parts["percent"] else 0)
            number = float(f"{parts['sign']}{whole}.{parts['fraction'] or 0}e{exponent}")
            if math.isfinite(number):
                found[mark] = number
    return found


def parse_number(text: str, decimal: str = "") -> float | None:
    """The number in ``text``, or ``None`` if it is not one. 15% is 0.15.

    "1,234" and "1.234" have two readings, and are refused unless ``decimal`` settles them: "" takes the point
    for a decimal mark, ",?" the comma, and ",." neither. "." and "," also make the other a thousands separator.
    """
    found = readings(text)
    if len(set(found.values())) < 2:
        return next(iter(found.values()), None)
    if decimal in found:
        return found[decimal]
    if (mark := {"": ".", ",?": ","}.get(decimal)) and mark in text:
        return found[mark]
    small, large = sorted(found.values(), key=abs)
    raise InputError(
        f'"{text}" could mean {small:.15g} or {large:.15g}. Leave out the thousands separator, or add a final 0.'
    )


def looks_like_code(number: float) -> bool:
    """Whether a number is of those that surveys and loggers write for a missing value: -99, 999, -9999.9, -888."""
    return abs(number) >= 98 and bool(_CODE.fullmatch(number_text(number)))


def number_text(number: float) -> str:
    """A number without needless digits: 2 for 2.0, and 0.3 for 0.1 + 0.2."""
    return f"{number:.15g}"


def checked_cost(cost: float, *, signed: bool = False) -> float:
    """``cost`` as a float, if it is from 0 to ``MAX_COST``, infinite or NaN. A ``signed`` one may be a saving."""
    if cost < -MAX_COST and signed:
        raise InputError(f"A saving may be {MAX_COST:g} at most.")
    if cost < 0 and not signed:
        raise InputError(f"The cost {cost} is negative. Write 0 for a change that is free.")
    if MAX_COST < cost < math.inf:
        raise InputError(f"A cost may be {MAX_COST:g} at most. Write inf to forbid a change.")
    return float(cost)
