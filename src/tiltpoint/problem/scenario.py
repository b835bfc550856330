"""What the user wants, what changes cost and what is ruled out, all by name."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import MISSING, dataclass, field, fields, replace
from functools import cached_property
from numbers import Real
from typing import Any, NoReturn, Self, TypedDict, TypeVar

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import NameIndex

_T = TypeVar("_T")
MAX_COST = 1e15
MAX_ACTIONS = 1000


class _Frozen(dict[str, _T]):
    """Questions are cached by their scenario, so editing one in place would silently get the old answers."""

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("A scenario cannot be edited in place. Make a copy with scenario.amended(...).")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[object, ...]:
        return _Frozen, (dict(self),)


_EMPTY: _Frozen[Any] = _Frozen()


@dataclass(frozen=True, kw_only=True)
class Scenario:
    """The question to ask of each alternative. The fields are the keys of a scenario file."""

    goal: str | None = None
    to: str = "better"
    """"better", "worse", "best", "worst", or a value's name, meaning that value or better."""
    or_worse: bool = False
    """Take a value's name in ``to`` to mean that value or worse."""
    one_sided: bool = False
    """Make steps against the wanted direction free, as in Gjoreski, Kuzmanovski and Bohanec (2020)."""
    fix: Sequence[str] = ()
    """Inputs that stay, or aggregates whose inputs all stay."""
    keep: Sequence[str] = ()
    """Aggregates that must not get worse."""
    max_changes: int | None = None
    require: Mapping[str, str] = field(default_factory=lambda: _EMPTY)
    """Further goals: this value or better."""
    cost: Mapping[str, float | Mapping[str, float]] = field(default_factory=lambda: _EMPTY)
    """An input's cost per step, or its costs per step ``better`` and ``worse``. Infinity forbids."""
    move: Sequence[Mapping[str, Any]] = ()
    """Prices of particular moves, each with the keys ``input``, ``from``, ``to`` and ``cost``."""
    only: Mapping[str, str] = field(default_factory=lambda: _EMPTY)
    """One-way inputs, which may only get "better" or only "worse"."""
    allow: Mapping[str, Sequence[str]] = field(default_factory=lambda: _EMPTY)
    """The values that an input may move to."""
    forbid: Sequence[Mapping[str, str | Sequence[str]]] = ()
    """Combinations of input values that no plan may end in."""
    action: Sequence[Mapping[str, Any]] = ()
    """Each has a ``name`` and a ``cost``, and inputs to ``set`` to values or to move by ``steps`` (up is better)."""
    measure: Mapping[str, float] = field(default_factory=lambda: _EMPTY)
    """What finding out an unknown input costs; 1 where not given."""
    source: str = field(default="scenario", compare=False)
    """The file that this came from, for messages."""

    def __post_init__(self) -> None:
        given = vars(self)
        for key, read in _READERS.items():
            if given[key] is not _DEFAULTS[key]:
                given[key] = _within(f"{self.source}, {key}", read, given[key])

    @classmethod
    def from_mapping(cls, data: Mapping[str, Any], source: str = "scenario") -> Self:
        """A scenario from the contents of a TOML file."""
        with cls(source=source).at():
            known = _record(dict.fromkeys(_READERS, lambda value: value))(data)
        return cls(**known, source=source)

    def to_mapping(self) -> dict[str, Any]:
        """The keys that differ from their defaults, ready to write as TOML or JSON."""
        return {key: getattr(self, key) for key in _READERS if getattr(self, key) != _DEFAULTS[key]}

    def amended(self, **options: Any) -> Self:
        """A copy with those ``options`` that are not ``None``. Limits and costs add to those already there."""
        given = {key: value for key, value in options.items() if value is not None}
        for key, value in given.items():
            if key not in _READERS:
                NameIndex(list(_READERS)).find(key, problem="is not an option", choices="scenario's keys")
            if (earlier := getattr(self, key)) and isinstance(earlier, dict | tuple):
                added = _within(key, _READERS[key], value)
                given[key] = earlier | added if isinstance(earlier, dict) else earlier + added
        if "to" in given:
            given.setdefault("or_worse", False)
        return replace(self, **given) if given else self

    @property
    def priced(self) -> bool:
        """Whether costs are the user's own rather than plain steps."""
        return bool(self.cost or self.move or self.action)

    @cached_property
    def key(self) -> str:
        """Equal for scenarios that ask the same."""
        return repr([vars(self)[key] for key in _READERS])

    @contextmanager
    def at(self, *path: str) -> Iterator[None]:
        """Name this place in any message raised inside."""
        try:
            yield
        except InputError as error:
            raise InputError(f"{', '.join((self.source, *path))}: {error.text}") from None


class ScenarioKeys(TypedDict, total=False):
    """The fields of ``Scenario``, for functions that also take them as keywords."""

    goal: str | None
    to: str | None
    or_worse: bool | None
    one_sided: bool | None
    fix: Sequence[str] | None
    keep: Sequence[str] | None
    max_changes: int | None
    require: Mapping[str, str] | None
    cost: Mapping[str, float | Mapping[str, float]] | None
    move: Sequence[Mapping[str, Any]] | None
    only: Mapping[str, str] | None
    allow: Mapping[str, Sequence[str]] | None
    forbid: Sequence[Mapping[str, str | Sequence[str]]] | None
    action: Sequence[Mapping[str, Any]] | None
    measure: Mapping[str, float] | None


def _name(value: object) -> str:
    if type(value) is str:
        return value
    if isinstance(value, bool) or not isinstance(value, str | Real):
        raise InputError(f"{value!r} is not a name. Write the name in quotes.")
    return str(value) if isinstance(value, str | int) else f"{float(value):.15g}"


def _flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{value!r} is not true or false.")
    return value


def _price(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or value != value:
        raise InputError(f"{value!r} is not a cost. Write a number, or inf to forbid.")
    if value < 0:
        raise InputError(f"The cost {value} is negative. Write 0 for a change that is free.")
    if value != math.inf and not value <= MAX_COST:
        raise InputError(f"A cost may be {MAX_COST:g} at most. Write inf to forbid a change.")
    return float(value)


def _whole(value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, Real) or value % 1 or value // 10**9 not in (0, -1):
        raise InputError(f"{value!r} is not a whole number below a billion.")
    return int(float(value))


def _count(value: object) -> int:
    if (count := _whole(value)) < 0:
        raise InputError(f"{count} is negative. Write the most changes that a plan may make.")
    return count


def _direction(value: object) -> str:
    words = NameIndex(["better", "worse"])
    return words.names[words.find(_name(value), problem="is not a direction", choices="directions")]


def _optional(read: Callable[[object], _T]) -> Callable[[object], _T | None]:
    return lambda value: None if value is None else read(value)


def _within(place: str, read: Callable[[object], _T], value: object) -> _T:
    try:
        return read(value)
    except InputError as error:
        raise InputError(f"{place}: {error.text}") from None


def _names(value: object) -> tuple[str, ...]:
    if isinstance(value, set | frozenset):
        return tuple(sorted(map(_name, value)))
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping):
        return tuple(map(_name, value))
    return (_name(value),)


def _entries(read: Callable[[object], _T]) -> Callable[[object], tuple[_T, ...]]:
    def read_all(value: object) -> tuple[_T, ...]:
        if not isinstance(value, list | tuple):
            raise InputError("A list is needed here. In TOML, head each entry with double brackets.")
        return tuple(_within(f"entry {number}", read, entry) for number, entry in enumerate(value, 1))

    return read_all


def _by_name(read: Callable[[object], _T]) -> Callable[[object], dict[str, _T]]:
    def read_all(value: object) -> dict[str, _T]:
        if not isinstance(value, Mapping):
            raise InputError(f"{value!r} is not a table of names and values.")
        return _Frozen({_name(name): _within(f'"{name}"', read, entry) for name, entry in value.items()})

    return read_all


def _record(readers: Mapping[str, Callable[[Any], Any]], *required: str) -> Callable[[object], dict[str, Any]]:
    keys = NameIndex(list(readers))

    def read_all(value: object) -> dict[str, Any]:
        record = {}
        for written, entry in _by_name(lambda entry: entry)(value).items():
            key = keys.names[keys.find(written, problem="is not a known key", choices="keys")]
            if key in record:
                raise InputError(f'"{key}" is given twice. Keep one.')
            record[key] = _within(key, readers[key], entry)
        for key in required:
            if key not in record:
                raise InputError(f'"{key}" is missing. Give: {", ".join(required)}.')
        return _Frozen(record)

    return read_all


_by_direction = _record({"better": _price, "worse": _price})


def _step_cost(value: object) -> float | dict[str, float]:
    return _by_direction(value) if isinstance(value, Mapping) else _price(value)


_READERS: dict[str, Callable[[object], Any]] = {
    "goal": _optional(_name),
    "to": _name,
    "or_worse": _flag,
    "one_sided": _flag,
    "fix": _names,
    "keep": _names,
    "max_changes": _optional(_count),
    "require": _by_name(_name),
    "cost": _by_name(_step_cost),
    "move": _entries(
        _record({"input": _name, "from": _name, "to": _name, "cost": _price}, "input", "from", "to", "cost")
    ),
    "only": _by_name(_direction),
    "allow": _by_name(_names),
    "forbid": _entries(_by_name(_names)),
    "action": _entries(
        _record({"name": _name, "cost": _price, "set": _by_name(_name), "steps": _by_name(_whole)}, "name", "cost")
    ),
    "measure": _by_name(_price),
}
_DEFAULTS: dict[str, object] = {
    entry.name: _EMPTY if entry.default is MISSING else entry.default for entry in fields(Scenario)
}
