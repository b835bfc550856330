"""What the user wants, what changes cost and what is ruled out, all by name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from numbers import Real
from typing import Annotated, Any, NamedTuple, Self, TypedDict

from tiltpoint.base.errors import InputError, at
from tiltpoint.base.names import NameIndex, choose
from tiltpoint.base.numbers import checked_cost
from tiltpoint.tables.shapes import FrozenDict, Read, by_name, entries, flag, name, names, optional, record, whole

MAX_ACTIONS = 1000
_EMPTY: FrozenDict[Any] = FrozenDict()
_NUMBER = float, int, Real
"""The usual kinds first, as the test for ``Real`` is slow."""


class Key(NamedTuple):
    """How a field of ``Scenario`` is read. With a ``kind`` of cell, it has a row in the workbook's first sheet."""

    read: Read[Any]
    kind: str = ""
    help: str = ""


def _price(value: Any, *, signed: bool = False) -> float:
    if isinstance(value, bool) or not isinstance(value, _NUMBER) or value != value:
        raise InputError(f"{value!r} is not a cost. Write a number, or inf to forbid.")
    return checked_cost(value, signed=signed)  # type: ignore[arg-type]


def _count(value: object) -> int:
    if (count := whole(value)) < 0:
        raise InputError(f"{count} is negative. Write the most changes that a plan may make.")
    return count


def _direction(value: object) -> str:
    return choose(name(value), ("better", "worse"), "direction")


def _step_cost(value: object) -> float | dict[str, float]:
    return _by_direction(value) if hasattr(value, "keys") else _price(value)


_by_direction = record({}, better=_price, worse=_price)
_move = record({"input": name, "from": name, "to": name, "cost": _price})
_action = record(
    {"name": name, "cost": partial(_price, signed=True)},
    fixed_cost=_price,
    set=by_name(name),
    steps=by_name(whole),
    needs=names,
    excludes=names,
    when=by_name(names),
)


@dataclass(frozen=True, kw_only=True)
class Scenario:
    """The question to ask of each alternative. The fields are the keys of a scenario file."""

    # To add a key, declare it here and list it in ``ScenarioKeys``. One that is given for each attribute, or as a
    # list, also needs columns in ``scenario_sheets.FORMS``.
    goal: Annotated[
        str | None, Key(optional(name), "aggregate", "The aggregate to improve. Empty: the model's own goal.")
    ] = None
    to: Annotated[
        str, Key(name, "target", "better, best, worse, worst, or a value, meaning that value or better. Empty: better.")
    ] = "better"
    or_worse: Annotated[bool, Key(flag, "flag", "yes: a value under 'to' means that value or worse.")] = False
    one_sided: Annotated[bool, Key(flag, "flag", "yes: steps against the wanted direction are free.")] = False
    """As in Gjoreski, Kuzmanovski and Bohanec (2020)."""
    fix: Annotated[Sequence[str], Key(names)] = ()
    """Inputs that stay, or aggregates whose inputs all stay."""
    keep: Annotated[Sequence[str], Key(names)] = ()
    """Aggregates that must not get worse."""
    max_changes: Annotated[
        int | None, Key(optional(_count), "number", "The most changes that a plan may make. Empty: no limit.")
    ] = None
    default_cost: Annotated[
        float | None,
        Key(optional(_price), "number", "The cost of a step that has no price. inf: it is not taken. Empty: 1."),
    ] = None
    currency: Annotated[str | None, Key(optional(name), "name", "What costs are counted in, such as EUR.")] = None
    require: Annotated[Mapping[str, str], Key(by_name(name))] = _EMPTY
    """Further goals: this value or better."""
    cost: Annotated[Mapping[str, float | Mapping[str, float]], Key(by_name(_step_cost))] = _EMPTY
    """An input's cost per step, or its costs per step ``better`` and ``worse``. Infinity forbids."""
    per_unit: Annotated[Mapping[str, float], Key(by_name(_price))] = _EMPTY
    """A numeric input's cost for each unit moved, from the alternative's own number to the threshold."""
    move: Annotated[Sequence[Mapping[str, Any]], Key(entries(_move))] = ()
    """Prices of particular moves, each with the keys ``input``, ``from``, ``to`` and ``cost``."""
    only: Annotated[Mapping[str, str], Key(by_name(_direction))] = _EMPTY
    """One-way inputs, which may only get "better" or only "worse"."""
    allow: Annotated[Mapping[str, Sequence[str]], Key(by_name(names))] = _EMPTY
    """The values that an input may move to."""
    forbid: Annotated[Sequence[Mapping[str, str | Sequence[str]]], Key(entries(by_name(names)))] = ()
    """Combinations of input values that no plan may end in."""
    action: Annotated[Sequence[Mapping[str, Any]], Key(entries(_action))] = ()
    """Each has a ``name`` and a ``cost``, and inputs to ``set`` to values or to move by ``steps`` (up is better).

    It may list other actions that it ``needs`` or ``excludes``, and the values of inputs ``when`` it applies.
    A negative cost is a saving. A ``fixed_cost`` is paid once, whatever the size that multiplies the ``cost``.
    """
    measure: Annotated[Mapping[str, float], Key(by_name(_price))] = _EMPTY
    """What finding out an unknown input costs; 1 where not given."""
    source: str = field(default="scenario", compare=False)
    """The file that this came from, for messages."""

    def __post_init__(self) -> None:
        given = vars(self)
        for key, default in _DEFAULTS.items():
            if given[key] is not default:
                with at(self.source, key):
                    given[key] = KEYS[key].read(given[key])

    @classmethod
    def from_mapping(cls, data: Mapping[str, Any], source: str = "scenario") -> Self:
        """A scenario from the contents of a TOML file."""
        with at(source):
            known = _known_keys(data)
        return cls(**known, source=source)

    def to_mapping(self) -> dict[str, Any]:
        """The keys that differ from their defaults, ready to write as TOML or JSON."""
        return {key: getattr(self, key) for key in KEYS if getattr(self, key) != _DEFAULTS[key]}

    def amended(self, **options: Any) -> Self:
        """A copy with those ``options`` that are not ``None``. Limits and costs add to those already there."""
        given = {key: value for key, value in options.items() if value is not None}
        for key, value in given.items():
            if key not in KEYS:
                NameIndex(list(KEYS)).find(key, problem="is not an option", choices="scenario's keys")
            if (earlier := getattr(self, key)) and isinstance(earlier, dict | tuple):
                with at(key):
                    added = KEYS[key].read(value)
                given[key] = earlier | added if isinstance(earlier, dict) else earlier + added
        if "to" in given:
            given.setdefault("or_worse", False)
        return replace(self, **given) if given else self

    @property
    def priced(self) -> bool:
        """Whether costs are the user's own rather than plain steps."""
        return bool(self.cost or self.per_unit or self.move or self.action) or self.default_cost is not None

    @cached_property
    def key(self) -> str:
        """Equal for scenarios that ask the same."""
        return repr([vars(self)[key] for key in KEYS])

    def at(self, *path: str) -> at:
        """Name this place in the scenario in any message raised inside."""
        return at(self.source, *path)


KEYS: dict[str, Key] = {key: hint.__metadata__[0] for key, hint in Scenario.__annotations__.items() if key != "source"}
_DEFAULTS = {key: getattr(Scenario, key) for key in KEYS}
_known_keys = record({}, **dict.fromkeys(KEYS, lambda value: value))


class ScenarioKeys(TypedDict, total=False):
    """The fields of ``Scenario``, for functions that also take them as keywords."""

    goal: str | None
    to: str | None
    or_worse: bool | None
    one_sided: bool | None
    fix: Sequence[str] | None
    keep: Sequence[str] | None
    max_changes: int | None
    default_cost: float | None
    currency: str | None
    per_unit: Mapping[str, float] | None
    require: Mapping[str, str] | None
    cost: Mapping[str, float | Mapping[str, float]] | None
    move: Sequence[Mapping[str, Any]] | None
    only: Mapping[str, str] | None
    allow: Mapping[str, Sequence[str]] | None
    forbid: Sequence[Mapping[str, str | Sequence[str]]] | None
    action: Sequence[Mapping[str, Any]] | None
    measure: Mapping[str, float] | None
