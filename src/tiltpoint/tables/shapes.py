"""Readers for what TOML, JSON or a caller gives. Each checks one shape, and returns the value in an immutable form.

They are not a validation library's, because a message must name the entry at fault, where msgspec says
``$.cost[...]``, and because a question that takes 200 microseconds reads its keywords with them.
"""

from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from typing import Any, NoReturn, TypeVar

from tiltpoint.base.errors import InputError, at
from tiltpoint.base.names import choose
from tiltpoint.base.numbers import number_text

_T = TypeVar("_T")
Read = Callable[[object], _T]


class FrozenDict(dict[str, _T]):
    """Answers are cached by what was asked, so editing that in place would silently get the old ones."""

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("This cannot be edited in place. Make a copy, as with scenario.amended(...).")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[object, ...]:
        return FrozenDict, (dict(self),)


def name(value: object) -> str:
    """Text, or a number written where a name is meant."""
    if type(value) is str:
        return value
    if isinstance(value, bool) or not isinstance(value, str | Real):
        raise InputError(f"{value!r} is not a name. Write the name in quotes.")
    return str(value) if isinstance(value, str | int) else number_text(float(value))


def names(value: object) -> tuple[str, ...]:
    """One name or several."""
    if isinstance(value, set | frozenset):
        return tuple(sorted(map(name, value)))
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping):
        return tuple(map(name, value))
    return (name(value),)


def flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{value!r} is not true or false.")
    return value


def whole(value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, Real) or value % 1 or value // 10**9 not in (0, -1):
        raise InputError(f"{value!r} is not a whole number below a billion.")
    return int(float(value))


def pairs(value: object) -> Iterable[tuple[Any, Any]]:
    """A table's names and values, unread."""
    if not isinstance(value, Mapping):
        raise InputError(f"{value!r} is not a table of names and values.")
    return value.items()


def optional(read: Read[_T]) -> Read[_T | None]:
    return lambda value: None if value is None else read(value)


def entries(read: Read[_T]) -> Read[tuple[_T, ...]]:
    """A list."""

    def read_all(value: object) -> tuple[_T, ...]:
        if not isinstance(value, list | tuple):
            raise InputError("A list is needed here. In TOML, head each entry with double brackets.")
        found = []
        for number, entry in enumerate(value, 1):
            with at(f"entry {number}"):
                found.append(read(entry))
        return tuple(found)

    return read_all


def by_name(read: Read[_T]) -> Read[dict[str, _T]]:
    """A table under the user's own names."""

    def read_all(value: object) -> dict[str, _T]:
        found = {}
        for written, entry in pairs(value):
            with at(f'"{written}"'):
                found[name(written)] = read(entry)
        return FrozenDict(found)

    return read_all


def record(required: Mapping[str, Read[Any]], **others: Read[Any]) -> Read[dict[str, Any]]:
    """A table with known keys, in any letter case."""
    readers = {**required, **others}

    def read_all(value: object) -> dict[str, Any]:
        found = {}
        for written, entry in pairs(value):
            if (key := choose(name(written), readers, "key")) in found:
                raise InputError(f'"{key}" is given twice. Keep one.')
            with at(key):
                found[key] = readers[key](entry)
        if missing := [key for key in required if key not in found]:
            raise InputError(f'"{missing[0]}" is missing. Give: {", ".join(required)}.')
        return FrozenDict(found)

    return read_all
