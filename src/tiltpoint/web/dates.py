"""Dates as people type them in a column, for sorting by them."""

import re
from collections.abc import Iterable
from datetime import datetime
from functools import cache

from tiltpoint.base.names import without_accents
from tiltpoint.present.language import LANGUAGES

_PART = r"(\d{1,4}|[a-z]{3,9})(?:er|st|nd|rd|th)?"
_DATE = re.compile(
    rf"{_PART}[-/., ]+{_PART}[-/., ]+(\d{{1,4}})(?:[ t,]+(\d\d?)[:h](\d\d)(?::(\d\d))?[.\d]* ?([ap]m)?)?"
)
_ORDERS = ("dmy", "mdy")
_CENTURY_TURNS = 69
"""As in POSIX."""


def dates_in(texts: Iterable[str]) -> dict[str, datetime]:
    """The date in each of a column's folded ``texts`` that holds one.

    The day comes before the month, unless more of the column can be read the other way.
    """
    found = {text: match for text in texts if (match := _DATE.fullmatch(text))}
    readings = ({text: date for text, match in found.items() if (date := _date(match, order))} for order in _ORDERS)
    return max(readings, key=len)


def _date(match: re.Match[str], order: str) -> datetime | None:
    *parts, hour, minute, second, half = match.groups()
    if parts[0].isdecimal() and len(parts[0]) == 4:
        order = "ymd"
    elif parts[0].isalpha() or parts[1].isalpha():
        order = "mdy" if parts[0].isalpha() else "dmy"
    day, month, year = (parts[order.index(letter)] for letter in "dmy")
    try:
        century = {2: 1900 if int(year) >= _CENTURY_TURNS else 2000, 4: 0}[len(year)]
        hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour or 0)
        number = _months()[month] if month.isalpha() else int(month)
        return datetime(century + int(year), number, int(day), hours, int(minute or 0), int(second or 0))
    except (KeyError, ValueError):
        return None


@cache
def _months() -> dict[str, int]:
    from babel.dates import get_month_names

    return {
        without_accents(name).rstrip("."): number
        for language in LANGUAGES
        for width in ("wide", "abbreviated")
        for number, name in get_month_names(width, locale=language).items()
    }
