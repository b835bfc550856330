"""Which instances each alternative has been given, and which it should get next."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from itertools import count
from numbers import Integral

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError

_NUMBERED = re.compile(r"(.*?)([0-9]{1,15})", re.DOTALL)


class Schedule:
    """Hands out the instances ``offered``, in order; without a list, those seen so far and then new ones."""

    def __init__(self, alternatives: int, offered: Iterable[Hashable] | None) -> None:
        self._instances = list(offered or ())
        self._position = {instance: at for at, instance in enumerate(self._instances)}
        if None in self._position or len(self._position) < len(self._instances):
            faulty = next(name for name, times in Counter(self._instances).items() if name is None or times > 1)
            raise InputError(f"The instance {faulty!r} is empty or repeated. Name each instance once.")
        self._open = offered is None
        self._taken: dict[int, set[int]] = defaultdict(set)
        self._sizes = [0] * alternatives
        self._users: Counter[int] = Counter()
        # Every position before these is taken.
        self._cursors: Counter[int] = Counter()
        self._first_unused = 0

    def take(self, alternatives: Iterable[int], instance: Hashable) -> None:
        """Note that these alternatives were given ``instance``."""
        if self._open and instance is not None and instance not in self._position:
            self._position[instance] = len(self._instances)
            self._instances.append(instance)
        if (at := self._position.get(instance)) is not None:
            takers = [who for who in alternatives if at not in self._taken[who]]
            for who in takers:
                self._taken[who].add(at)
                self._sizes[who] += 1
            self._users[at] += len(takers)

    def release(self, who: int, instance: Hashable) -> None:
        """Offer ``instance`` to ``who`` again."""
        if (at := self._position.get(instance)) is not None:
            self._taken[who].remove(at)
            self._sizes[who] -= 1
            self._users[at] -= 1
            self._cursors[who] = min(self._cursors[who], at)
            self._first_unused = min(self._first_unused, at)

    def unused(self) -> Hashable:
        """An instance that no alternative was given, or None if those on offer have run out."""
        while self._users[self._first_unused]:
            self._first_unused += 1
        return self._at(self._first_unused)

    def next_for(self, who: int, partner: int) -> Hashable:
        """An instance that ``who`` lacks, if possible one that ``partner`` has; None if there is none."""
        while self._cursors[who] in self._taken[who]:
            self._cursors[who] += 1
        first = self._cursors[who]
        if first not in self._taken[partner]:
            first = min(self._taken[partner] - self._taken[who], default=first)
        return self._at(first)

    def available(self, who: NDArray[np.int64]) -> NDArray[np.bool_] | np.bool_:
        """Whether there is an instance left for each of these alternatives."""
        return np.True_ if self._open else np.array(self._sizes)[who] < len(self._instances)

    def _at(self, position: int) -> Hashable:
        if position < len(self._instances):
            return self._instances[position]
        return self._invented() if self._open else None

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
