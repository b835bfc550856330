"""Numbers as people read them."""

import math


def figure(value: float, like: float | None = None) -> str:
    """``value`` to three significant digits, or to the second digit of the uncertainty ``like``."""
    size, digits = (like, 2) if like else (abs(value), 3)
    if not size:
        return "0"
    places = digits - 1 - math.floor(math.log10(size))
    if not -12 < places < 12:
        return f"{value:.{3 if like is None else 12}g}"
    text = f"{value:,.{max(places, 0)}f}"
    return text.rstrip("0").rstrip(".") if "." in text and not like else text


def chance_text(chance: float) -> str:
    """A percentage that never claims certainty."""
    return ">99%" if chance > 0.99 else "<1%" if chance < 0.01 else f"{chance:.0%}"


def duration(seconds: float) -> str:
    """In the unit that suits its size."""
    for unit, size, below in (("ms", 0.001, 999), ("s", 1, 600), ("min", 60, 600)):
        if abs(seconds) < size * below:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds / 3600:,.1f} h"


def counted(number: int, noun: str) -> str:
    """Such as "1 trial" or "1,200 trials"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
