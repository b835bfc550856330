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
    """The question to ask of each alternative. The fields are the keys of a scenario file.

    Costs are in any one unit, from 0 to 1e15, and only an action may cost less than 0. They add up as decimals, so 0.1
    + 0.2 ties with 0.3. Costs with too many digits for that, such as 1/3, are rounded by at most a millionth of
    themselves. Costs too far apart even for this, such as 1e15 beside 0.001, are refused: write ``inf`` for a change
    that is ruled out.

    On an unordered scale every change is one step, and "better", "worse" and ``steps`` do not apply. The values of a
    continuous input are its intervals, as ``tiltpoint show`` names them.

    Examples:
        >>> scenario = tiltpoint.load_scenario("scenario.toml").amended(fix=["Manure"], max_changes=4)
        >>> tiltpoint.save_scenario(scenario, "stricter.toml")
    """

    # To add a key, declare it here and list it in ``ScenarioKeys``. One that is given for each attribute, or as a
    # list, also needs columns in ``scenario_sheets.FORMS``.
    goal: Annotated[
        str | None, Key(optional(name), "aggregate", "The aggregate to improve. Empty: the model's own goal.")
    ] = None
    """The aggregate in question. The default is the one root that depends on every input in use."""
    to: Annotated[
        str, Key(name, "target", "better, best, worse, worst, or a value, meaning that value or better. Empty: better.")
    ] = "better"
    """"better", "worse", "best", "worst", or a value's name, which means that value or better.

    On an unordered scale only a name makes sense, and it means exactly that value. If the goal has a value called
    "better" (or "worse", or a "best" that is not the best), write "value:better" for the value and "better than now"
    for the comparison.
    """
    or_worse: Annotated[bool, Key(flag, "flag", "yes: a value under 'to' means that value or worse.")] = False
    """Whether the name in ``to`` means that value or worse."""
    one_sided: Annotated[bool, Key(flag, "flag", "yes: steps against the wanted direction are free.")] = False
    """Whether steps against the wanted direction are free, as in Gjoreski, Kuzmanovski and Bohanec (2020)."""
    fix: Annotated[Sequence[str], Key(names)] = ()
    """Inputs that stay, or aggregates whose inputs all stay."""
    keep: Annotated[Sequence[str], Key(names)] = ()
    """Aggregates that must not get worse."""
    max_changes: Annotated[
        int | None, Key(optional(_count), "number", "The most changes that a plan may make. Empty: no limit.")
    ] = None
    """The most changes in a plan. An action counts as one."""
    default_cost: Annotated[
        float | None,
        Key(optional(_price), "number", "The cost of a step that has no price. inf: it is not taken. Empty: 1."),
    ] = None
    """The cost of each step that ``cost`` and ``move`` leave out, except of inputs that actions move.

    With ``inf``, only priced inputs move. If it is not given, it is 1. But where there are two or more prices, all 10
    or more, and an unpriced input can move, that would mix money with steps: questions about plans then name those
    inputs and ask for it.
    """
    currency: Annotated[str | None, Key(optional(name), "name", "What costs are counted in, such as EUR.")] = None
    """A label for costs. It follows them in sentences and charts, and is a column in tables and a key in JSON."""
    require: Annotated[Mapping[str, str], Key(by_name(name))] = _EMPTY
    """Further goals: this value or better."""
    cost: Annotated[Mapping[str, float | Mapping[str, float]], Key(by_name(_step_cost))] = _EMPTY
    """An input's cost per step, or its costs per step ``better`` and ``worse``. Infinity forbids."""
    per_unit: Annotated[Mapping[str, float], Key(by_name(_price))] = _EMPTY
    """The cost for each unit moved of a continuous input, or of one that a mapping gives thresholds.

    A move costs the price times the distance from the alternative's own number to the nearest threshold of the new
    value, to four decimals. Where the number is not known, as when the cell names a class or an action has moved the
    input, it is taken to be the dearest in its class. If that class has no end, the move has no price and is not made.
    For such an input, a table's column ``cost: INPUT`` is the row's price for each unit.
    """
    move: Annotated[Sequence[Mapping[str, Any]], Key(entries(_move))] = ()
    """Prices of particular moves, each with the keys ``input``, ``from``, ``to`` and ``cost``.

    Each replaces the sum of the steps for that pair of values alone.
    """
    only: Annotated[Mapping[str, str], Key(by_name(_direction))] = _EMPTY
    """One-way inputs, which may only get "better" or only "worse"."""
    allow: Annotated[Mapping[str, Sequence[str]], Key(by_name(names))] = _EMPTY
    """The values that an input may move to."""
    forbid: Annotated[Sequence[Mapping[str, str | Sequence[str]]], Key(entries(by_name(names)))] = ()
    """Combinations of input values that no plan may end in."""
    action: Annotated[Sequence[Mapping[str, Any]], Key(entries(_action))] = ()
    """Each has a ``name`` and a ``cost``, and inputs to ``set`` to values or to move by ``steps`` (up is better).

    A plan with an action has all the actions that it ``needs``, and none that it ``excludes``. Actions that need each
    other go together, and those that set one input to different values exclude each other. An action is on offer only
    if each input under ``when`` has one of the listed values today, in every case. Steps add up, and then stop at the
    end of the scale. A scenario may have 1,000 actions.

    A negative cost is a saving. A ``fixed_cost`` is paid once, whatever the size that multiplies the ``cost``; without
    sizes the two add up. A table's column ``cost: ACTION`` replaces only the ``cost``. If an attribute has the action's
    name, that column means the attribute.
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
