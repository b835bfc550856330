"""Decision rules: what an aggregate is for each combination of its arguments."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError
from tiltpoint.base.frozen import quick
from tiltpoint.model.cells import Value, read_value
from tiltpoint.model.scale import Scale
from tiltpoint.model.thresholds import Cut

MAX_RULES = 1_000_000
VAGUE = 255
"""Stands for a value that is not one known value. No scale is this long."""

RuleSource = Callable[..., Value] | Mapping[tuple[str, ...], Value] | Sequence[Value] | NDArray[np.float64]


_Array = TypeVar("_Array", bound=NDArray[Any])


def read_only(array: _Array) -> _Array:
    """Models share their arrays, and keep what they derive from them, so none may change."""
    array.setflags(write=False)
    return array


class Filling(NamedTuple):
    """How the rules that were not entered are derived."""

    dominance: bool = True
    weights: tuple[float, ...] = ()
    """Percentages, one for each argument, or none."""
    rounding: int = -1
    """Below 0, a result halfway between two values is the worse."""
    held: bool = False
    """Whether derived rules that have one result keep it when others are entered, as those from DEXi's files do."""


@dataclass(frozen=True)
class Discretise:
    """The rules of an aggregate whose only child is continuous: one result for each interval.

    ``results`` go from the lowest interval to the highest. A bound in ``cuts`` belongs to the interval below, unless
    its ``Cut`` says otherwise.
    """

    cuts: Sequence[Cut | float]
    results: "Sequence[Value] | NDArray[np.float64] | Rules"


@dataclass(frozen=True, eq=False)
class Rules:
    """A table with one row for each combination of arguments, the last varying fastest."""

    shape: tuple[int, ...]
    weights: NDArray[np.float64]
    """Rows by result values. An interval rule has weight 1 on several; an undecided one, on all."""
    marks: str = ""
    """For each row "+" if its author entered it, and "-" if it was derived. Empty if all were entered."""
    filling: Filling = Filling()  # noqa: RUF009 (it is a tuple)

    def __post_init__(self) -> None:
        read_only(self.weights)

    def __reduce__(self) -> tuple[Any, ...]:
        return Rules, (self.shape, self.weights, self.marks, self.filling)

    @cached_property
    def entered(self) -> NDArray[np.bool_]:
        """``marks``, by rows."""
        return read_only(
            np.not_equal(np.frombuffer(self.marks.ljust(len(self.weights), "+").encode(), np.uint8), ord("-"))
        )

    @cached_property
    def allowed(self) -> NDArray[np.bool_]:
        """Rows by result values: whether the row can give the value."""
        return read_only(self.weights > 0)

    @cached_property
    def results(self) -> NDArray[np.uint8]:
        """Each row's result, or ``VAGUE`` where it has several."""
        return read_only(np.where(self.allowed.sum(axis=1) == 1, self.allowed.argmax(axis=1), VAGUE).astype(np.uint8))

    @cached_property
    def crisp(self) -> bool:
        """Whether every row gives one value."""
        return bool((self.results != VAGUE).all())

    @cached_property
    def plain(self) -> bool:
        """Whether every row gives one value, with weight 1."""
        return self.crisp and bool((self.weights.max(axis=1) == 1).all())

    @cached_property
    def chances(self) -> NDArray[np.float64]:
        """``weights`` with each row's probability shared among its results."""
        shared: NDArray[np.float64] = self.weights / self.weights.sum(axis=1, keepdims=True)
        return read_only(shared)


quick_rules = quick(Rules)
"""For weights that are read-only already."""


def marks_of(entered: NDArray[np.bool_]) -> str:
    """``Rules.marks`` for these rows."""
    return "" if entered.all() else np.where(entered, ord("+"), ord("-")).astype(np.uint8).tobytes().decode()


def count_rules(arguments: Sequence[int]) -> int:
    """The number of rows over arguments of these sizes, within the limit."""
    rows = math.prod(arguments)
    if rows > MAX_RULES:
        raise InputError(f"Its rule table would pass {MAX_RULES:,} rows. Group its children under aggregates.")
    return rows


def tabulate(source: RuleSource | Rules, arguments: Sequence[Scale], result: Scale) -> Rules:
    """Rules from a function of value names, a mapping from their tuples, or the results in row order."""
    shape = tuple([len(scale.values) for scale in arguments])
    count_rules(shape)
    if isinstance(source, Rules):
        _check_count(len(source.weights), shape)
        fits = len(source.filling.weights) in (0, len(shape))
        filling = source.filling if fits else source.filling._replace(weights=())
        return quick_rules(shape=shape, weights=source.weights, marks=source.marks, filling=filling)
    combinations, marks = product(*(scale.values for scale in arguments)), ""
    if callable(source):
        source = [source(*names) for names in combinations]
    elif isinstance(source, Mapping):
        known = list(combinations)
        if strays := source.keys() - set(known):
            raise InputError(f"The rule for {strays.pop()!r} does not name one value of each child, in order.")
        marks = marks_of(np.array([names in source for names in known]))
        source = [source.get(names) for names in known]
    _check_count(len(source), shape)
    if isinstance(source, np.ndarray) and source.ndim == 2:
        weights = source.astype(np.float64)
    else:
        certain = np.eye(len(result))
        read = (read_value(result, value) for value in source)
        weights = np.array([certain[value] if isinstance(value, int) else value for value in read])
    return Rules(shape, weights, marks)


def _check_count(given: int, shape: Sequence[int]) -> None:
    if given != math.prod(shape):
        raise InputError(
            f"Its table has {given} rules, but its children's scales need {math.prod(shape)} "
            f"({' × '.join(map(str, shape))}). Give one rule for each combination."
        )
