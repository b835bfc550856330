"""What a programme may spend, and on whom."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from numbers import Integral, Real

from tiltpoint.base.errors import InputError, at
from tiltpoint.base.names import NameIndex
from tiltpoint.base.numbers import MAX_COST
from tiltpoint.base.settings import setting
from tiltpoint.plans.programme.units import exact
from tiltpoint.tables.groups import Grouping

GroupShares = float | Mapping[str, float] | None
"""One share of the budget for every group, or shares by group."""


@dataclass(frozen=True, kw_only=True)
class Provisions:
    """See ``programme``."""

    budget: float | None = None
    share: float | None = None
    cap: float | None = None
    min_share: GroupShares = None
    max_share: GroupShares = None
    offer: int | None = None

    def __post_init__(self) -> None:
        if (self.budget is None) == (self.share is None):
            raise InputError(
                f"Give either a budget, with {setting('budget')}, or the share to bring to the target, "
                f"with {setting('share')}."
            )
        for name, amount in (("budget", self.budget), ("cap", self.cap)):
            if amount is not None and not (_is_number(amount) and 0 <= amount <= MAX_COST):
                raise InputError(f"The {name} must be a number from 0 to {MAX_COST:g}, not {amount!r}.")
        if self.share is not None:
            _share(self.share)
            if self.limits_groups:
                raise InputError(f"Groups' shares are shares of a budget. Give one with {setting('budget')}.")
        if self.offer is not None and not (isinstance(self.offer, Integral) and self.offer >= 1):
            raise InputError(f"Offer 1 or more actions, not {self.offer!r}.")

    @property
    def limits_groups(self) -> bool:
        return self.min_share is not None or self.max_share is not None

    def shares(self, grouping: Grouping) -> tuple[dict[int, Fraction], dict[int, Fraction]]:
        """The least and the greatest shares, by group."""
        if self.limits_groups and grouping.by is None:
            raise InputError(f"Shares of the budget are for groups. Name their column with {setting('by')}.")
        least, most = (_by_group(shares, grouping) for shares in (self.min_share, self.max_share))
        least = {group: share for group, share in least.items() if share}
        for group in least.keys() & most.keys():
            if least[group] > most[group]:
                raise InputError(
                    f'"{grouping.names[group]}" must get at least {percent(least[group])} of the budget, '
                    f"and at most {percent(most[group])}. Change one."
                )
        if sum(least.values()) > 1 + 1e-12:
            each = ", ".join(f'"{grouping.names[group]}" {percent(share)}' for group, share in least.items())
            raise InputError(f"The least shares add up to {percent(sum(least.values()))} ({each}). Lower some.")
        return least, most


def percent(share: float | Fraction) -> str:
    return f"{float(100 * share):.6g}%"


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def _share(share: float) -> Fraction:
    if not (_is_number(share) and 0 <= share <= 1):
        raise InputError(f"A share is from 0 to 1, such as 0.25 for 25%, not {share!r}.")
    return exact(share)


def _by_group(shares: GroupShares, grouping: Grouping) -> dict[int, Fraction]:
    if not isinstance(shares, Mapping):
        return {} if shares is None else dict.fromkeys(range(len(grouping.names)), _share(shares))
    index = NameIndex(grouping.names)
    with at(f'Column "{grouping.by}"'):
        found = {
            index.find(str(name), problem="is not a group", choices="groups"): _share(share)
            for name, share in shares.items()
            if name != EVERY
        }
    return _by_group(shares.get(EVERY), grouping) | found


EVERY = "*"
"""Stands for the groups that are not named."""
