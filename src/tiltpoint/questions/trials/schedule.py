"""Which instances each alternative has been given, and which it should get next."""

import re
from collections.abc import Hashable, Iterable, Sequence
from itertools import count
from numbers import Integral

from tiltpoint.base.errors import InputError

_NUMBERED = re.compile(r"(.*?)(\d{1,15})", re.DOTALL)


class Schedule:
    """Sets of instances are integers, with one bit for each instance in the order of handing out."""

    def __init__(self, alternatives: int, offered: Iterable[Hashable] | None) -> None:
        self._instances: list[Hashable] = []
        self._position: dict[Hashable, int] = {}
        self._taken = [0] * alternatives
        self._used = 0
        self._offered = -1
        if offered is not None:
            for instance in offered:
                if instance is None or instance in self._position:
                    raise InputError(f"The instance {instance!r} is empty or repeated. Name each once.")
                self._enter(instance)
            self._offered = (1 << len(self._instances)) - 1

    def take(self, who: int, instance: Hashable) -> None:
        """Note that ``who`` was given ``instance``."""
        if instance is not None:
            bit = 1 << self._enter(instance)
            self._taken[who] |= bit
            self._used |= bit

    def release(self, who: int, instance: Hashable) -> None:
        """Offer ``instance`` to ``who`` again."""
        bit = 1 << self._position[instance]
        self._taken[who] &= ~bit
        if not any(taken & bit for taken in self._taken):
            self._used &= ~bit

    def unused(self) -> Hashable:
        """An instance that no alternative was given, or None if those on offer have run out."""
        return self._first(~self._used)

    def next_for(self, who: int, partner: int) -> Hashable:
        """An instance that ``who`` lacks, if possible one that ``partner`` has; None if there is none."""
        lacking = ~self._taken[who]
        shared = lacking & self._taken[partner] & self._offered
        return self._first(shared or lacking)

    def exhausted(self) -> Sequence[bool]:
        """Whether each alternative was given every instance on offer."""
        return [taken & self._offered == self._offered for taken in self._taken]

    def _enter(self, instance: Hashable) -> int:
        if instance not in self._position:
            self._position[instance] = len(self._instances)
            self._instances.append(instance)
        return self._position[instance]

    def _first(self, among: int) -> Hashable:
        among &= self._offered
        if not among:
            return None
        at = (among & -among).bit_length() - 1
        return self._instances[at] if at < len(self._instances) else self._invented()

    def _invented(self) -> Hashable:
        """A name in the style of the others: after 5 comes 6, and after "plot 09" comes "plot 10"."""
        last = self._instances[-1] if self._instances else 0
        names: Iterable[Hashable]
        if isinstance(last, Integral):
            names = count(int(last) + 1)
        elif isinstance(last, str) and (match := _NUMBERED.fullmatch(last)):
            names = (match[1] + str(n).zfill(len(match[2])) for n in count(int(match[2]) + 1))
        else:
            names = (f"new {n}" for n in count(1))
        return next(name for name in names if name not in self._position)
