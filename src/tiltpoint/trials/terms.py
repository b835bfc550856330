"""What trials cost and what a better choice is worth, checked once."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Literal

import numpy as np

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import NameIndex, listing
from tiltpoint.base.settings import setting
from tiltpoint.trials.beliefs.normal import Floats

PerAlternative = float | Mapping[str, float]
Cost = PerAlternative | Literal["outcome"]
CostModel = Callable[[str, int], float]
"""The whole cost of so many trials of the named alternative, for set-up fees and bulk prices."""

LARGEST = 1e50
"""Products of several such numbers still fit a float."""


def number(value: object, what: str, *, least: float = -LARGEST, positive: bool = False) -> float:
    """``value`` as a finite float, or an error that names ``what``."""
    if not isinstance(value, float | int | Real | Decimal | np.bool_) or not abs(float(value)) <= LARGEST:
        raise InputError(f"{what} is {value!r}. Give a number between -1e50 and 1e50.")
    result = float(value)
    if result < least or (positive and result <= 0):
        raise InputError(f"{what} is {result:g}. Give {'more than 0' if positive else f'{least:g} or more'}.")
    return result


def check_positive(**settings: float | None) -> None:
    """Refuse any of these settings that is given, and is no number above 0."""
    for name, value in settings.items():
        if value is not None:
            number(value, setting(name), positive=True)


def whole(value: object, what: str) -> int:
    """``value`` as a count, or an error that names ``what``."""
    result = number(value, what, least=0)
    if not result.is_integer():
        raise InputError(f"{what} is {result:g}. Give a whole number.")
    return int(result)


def per_alternative(
    given: PerAlternative, names: Sequence[str], what: str, *, least: float = 0, default: float | None = None
) -> Floats:
    """One number for each of ``names``. Without a ``default``, a mapping must name them all."""
    if not isinstance(given, Mapping):
        return np.full(len(names), number(given, f"The {what}", least=least))
    index = NameIndex([str(name) for name in names] if given else ())
    values = np.full(len(names), math.nan)
    for name, value in given.items():
        at = index.find(str(name), problem=f"has a {what} but is not an alternative", choices="alternatives")
        if not math.isnan(values[at]):
            raise InputError(f'"{names[at]}" has more than one {what}. Keep one.')
        values[at] = number(value, f'The {what} of "{name}"', least=least)
    missing = np.isnan(values)
    if default is None and missing.any():
        lacking = listing(names[at] for at in np.flatnonzero(missing).tolist())
        raise InputError(f"No {what} is given for: {lacking}. Give one for every alternative.")
    values[missing] = default
    return values


@dataclass(frozen=True, kw_only=True)
class Ranking:
    """What makes one alternative better than another."""

    lower_is_better: bool
    value: float = 1.0
    """The money that one unit of outcome is worth, in one use."""
    price: PerAlternative = 0.0
    """The money that one use of an alternative costs."""

    def __post_init__(self) -> None:
        if not isinstance(self.lower_is_better, bool | np.bool_):
            raise InputError(f"Say which outcomes are better. Set {setting('lower_is_better')} to True or False.")
        number(self.value, setting("value"), positive=True)

    @property
    def sign(self) -> float:
        """The factor that makes larger outcomes better."""
        return -1.0 if self.lower_is_better else 1.0

    @property
    def timed(self) -> bool:
        """Whether the outcomes are known to be run times."""
        return False

    def handicaps(self, names: Sequence[str]) -> Floats:
        """Each alternative's price per use, in units of outcome."""
        return per_alternative(self.price, names, "price", least=-LARGEST) / self.value

    def merits(self, names: Sequence[str], means: Floats) -> Floats:
        """What one use of each alternative is worth, in units of outcome; larger is better."""
        return self.sign * means - self.handicaps(names)


@dataclass(frozen=True, kw_only=True)
class Terms(Ranking):
    """The economics of a choice. ``plan`` describes each field."""

    uses: float | None = None
    time: float | None = None
    cost: Cost | CostModel | None = None
    trials_count: bool = False
    budget: float | None = None
    max_trials: int | None = None
    discount: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.uses is None and self.time is None:
            raise InputError(f"Say with {setting('uses')} how many times the chosen alternative will be used.")
        if self.uses is not None and self.time is not None:
            raise InputError(f"Give either {setting('uses')} or {setting('time')}, and not both.")
        check_positive(uses=self.uses, time=self.time)
        if self.time is not None and (not self.lower_is_better or self.price != 0):
            raise InputError(
                f"With {setting('time')}, outcomes are run times: lower is better and uses have no price. "
                f"Otherwise give {setting('uses')}."
            )
        if number(self.discount, setting("discount"), positive=True) > 1:
            raise InputError(f"{setting('discount')} is {self.discount:g}. Give a factor of at most 1, such as 0.99.")
        if self.max_trials is not None:
            whole(self.max_trials, setting("max_trials"))
        if self.budget is not None:
            number(self.budget, setting("budget"), least=0)
        self._check_cost()

    def _check_cost(self) -> None:
        if self.cost is None and not self.trials_are_work:
            raise InputError(
                f"Give the price of a trial with {setting('cost')}. "
                f"Or use {setting('trials_count')} if each trial is one of the uses."
            )
        if self.cost is None and self.budget is not None:
            raise InputError(
                f"A budget needs {setting('cost')}. Give it, or limit trials with {setting('max_trials')}."
            )
        if isinstance(self.cost, str):
            if self.cost != "outcome":
                raise InputError(f'The cost is "{self.cost}". Give a number, or "outcome" for run times.')
            if self.trials_are_work:
                raise InputError("Trials that count as uses already pay their outcome. Leave the cost out.")
            if not self.lower_is_better:
                raise InputError("A trial can cost its outcome only if lower is better. Give a number.")

    @property
    def trials_are_work(self) -> bool:
        """Whether a trial does one of the jobs that the choice is for."""
        return self.trials_count or self.time is not None

    @property
    def timed(self) -> bool:
        return bool(self.lower_is_better) and (self.cost == "outcome" or self.trials_are_work)

    def refuse_free_trials(self, names: Sequence[str], costs: Floats) -> None:
        """Trials that cost nothing, with nothing else to limit them, would never end."""
        limited = self.trials_are_work or self.max_trials is not None or self.discount < 1
        if not limited and len(names) > 1 and not costs.all():
            raise InputError(
                f'Trials of "{names[int(costs.argmin())]}" cost nothing, so more are always better. '
                f"Give a cost above 0, or limit them with {setting('max_trials')}."
            )
