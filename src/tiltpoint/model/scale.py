"""The values that an attribute can take."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import NameIndex
from tiltpoint.model.thresholds import Cut, Thresholds

MAX_VALUES = 200


class Order(StrEnum):
    """Which end of a scale is better. Wherever one is asked for, its text will do."""

    ASCENDING = "ascending"
    """The first value is the worst."""
    DESCENDING = "descending"
    """The first value is the best."""
    UNORDERED = "unordered"
    """No value is better than another."""


class ScaleLabel(NamedTuple):
    """What a DEXiWin file says of a scale itself. Attributes link only if this agrees too."""

    name: str = ""
    description: str = ""
    unit: str = ""
    bounds: tuple[float | None, float | None] = (None, None)
    """Where a number's bad and good values begin."""


UNLABELLED = ScaleLabel()


@dataclass(frozen=True, init=False)
class Scale:
    """Named values, worst first unless ``order`` says otherwise."""

    values: Sequence[str]
    order: Order
    descriptions: Sequence[str]
    """A text for each value, which reports and the workbench show."""
    groups: Sequence[str]
    """For each value "bad", "good" or "" (neutral)."""
    thresholds: Thresholds | None
    """Present where the values are the intervals of a continuous input."""
    label: ScaleLabel = field(repr=False)

    def __init__(
        self,
        values: Sequence[str],
        order: Order = Order.ASCENDING,
        *,
        descriptions: Sequence[str] = (),
        groups: Sequence[str] = (),
        thresholds: Thresholds | None = None,
        label: ScaleLabel = UNLABELLED,
    ) -> None:
        if isinstance(values, str) or not all(map(str.__instancecheck__, values)):
            raise InputError(f"A scale is a list of names, not {values!r}.")
        if not 0 < (size := len(values)) <= MAX_VALUES:
            raise InputError(f"A scale has 1 to {MAX_VALUES} values, not {size}.")
        if not isinstance(order, Order):
            if order not in tuple(Order):
                raise InputError(f'A scale\'s order is one of {", ".join(Order)}, not "{order}".')
            order = Order(order)
        descriptions, groups = tuple(descriptions) or ("",) * size, tuple(groups) or ("",) * size
        if not len(descriptions) == len(groups) == size:
            raise InputError(f"A scale of {size} values needs {size} descriptions and groups, or none.")
        vars(self).update(
            values=tuple(values),
            order=order,
            descriptions=descriptions,
            groups=groups,
            thresholds=thresholds,
            label=label,
        )

    def __len__(self) -> int:
        return len(self.values)

    @property
    def ordered(self) -> bool:
        """Whether one end of the scale is better than the other."""
        return self.order is not Order.UNORDERED

    @cached_property
    def ranks(self) -> tuple[int, ...]:
        """Each value's rank, 0 for the worst. On an unordered scale all are 0."""
        rising = range(len(self))
        if not self.ordered:
            return (0,) * len(self)
        return tuple(rising if self.order is Order.ASCENDING else reversed(rising))

    @cached_property
    def worst_first(self) -> tuple[int, ...]:
        """The values' indices from worst to best; as written if the scale is unordered."""
        return tuple(sorted(range(len(self)), key=self.ranks.__getitem__))

    @cached_property
    def names(self) -> NameIndex:
        return NameIndex(self.values)

    def index(self, name: str) -> int:
        """The position of the value that ``name`` means."""
        return self.names.find(name, problem="is not on this scale", choices="values")


def same_values(old: Sequence[str], new: Sequence[str]) -> dict[str, str]:
    """For each ``new`` name, the ``old`` one that it stands for, if any.

    Names that are left over count as renamed only where as many lie between the same neighbours as before. So a
    value that is added at one end is never taken for one that was deleted at the other.
    """
    kept = set(old) & set(new)

    def gaps(names: Sequence[str]) -> dict[tuple[str | None, str | None], Sequence[str]]:
        marks = [(-1, None), *((at, name) for at, name in enumerate(names) if name in kept), (len(names), None)]
        return {(before, after): names[start + 1 : end] for (start, before), (end, after) in pairwise(marks)}

    found, earlier = {name: name for name in kept}, gaps(old)
    for neighbours, names in gaps(new).items():
        if len(gone := earlier.get(neighbours, ())) == len(names):
            found.update(zip(names, gone, strict=True))
    return found


@dataclass(frozen=True)
class Continuous:
    """The scale of an input that is a number. Its parent's rules cut it into intervals."""

    order: Order = Order.ASCENDING
    unit: str = ""
    label: ScaleLabel = field(default=UNLABELLED, repr=False, kw_only=True)

    def intervals(self, cuts: Sequence[Cut]) -> Scale:
        """The scale whose values are the intervals between ``cuts``."""
        thresholds = Thresholds(cuts, range(len(cuts) + 1), self.unit)
        return Scale([thresholds.describe(i) for i in thresholds.values], self.order, thresholds=thresholds)
