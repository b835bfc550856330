"""Results that remember what their costs are counted in, for the charts and views that are made from them alone."""

from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any, TypeVar

_T = TypeVar("_T")


@dataclass(frozen=True, slots=True)
class Priced:
    currency: str | None = field(default=None, kw_only=True, compare=False, repr=False)
    """The scenario's label for costs."""


def labelled(result: _T, currency: str | None) -> _T:
    """``result``, with the ``currency`` on it and on each result inside it."""
    if currency is None:
        return result
    given: Any = result
    if is_dataclass(result):
        parts: dict[str, Any] = {each.name: labelled(getattr(result, each.name), currency) for each in fields(result)}
        given = replace(given, **parts | ({"currency": currency} if isinstance(result, Priced) else {}))
    elif isinstance(result, tuple):
        given = getattr(given, "_make", tuple)([labelled(part, currency) for part in result])
    marked: _T = given
    return marked


def currency_of(result: object) -> str | None:
    """Of a result, or of a sequence of them."""
    if isinstance(result, tuple | list):
        return next(map(currency_of, result), None)
    return result.currency if isinstance(result, Priced) else None
