"""Which of a box's answers make sense, and which are accepted."""

import math
from collections.abc import Callable, Collection, Set
from typing import Any, NamedTuple

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import NameIndex, listing
from tiltpoint.blackbox.inputs import plain
from tiltpoint.blackbox.ledger import Outcome
from tiltpoint.blackbox.search import outcome_text

Accept = Outcome | Collection[Outcome] | Callable[[Any], bool]


class Between(NamedTuple):
    """Accepts the numbers from ``low`` to ``high``, both included."""

    low: float = -math.inf
    high: float = math.inf

    def __call__(self, outcome: float) -> bool:
        return self.low <= outcome <= self.high

    def __str__(self) -> str:
        bounds = (("at least", self.low), ("at most", self.high))
        return " and ".join(f"{words} {outcome_text(bound)}" for words, bound in bounds if math.isfinite(bound))


class Wanted:
    """Judges answers by ``accept``. If ``outcomes`` lists all that the box may answer, any other is nonsense."""

    def __init__(self, accept: Accept, outcomes: Collection[Outcome] | None = None) -> None:
        self._outcomes = None if outcomes is None else _listed(outcomes, "outcomes")
        self._accept = accept if callable(accept) else _listed(accept, "accept")
        self._names = NameIndex([] if callable(self._accept) else [o for o in self._accept if isinstance(o, str)])
        if self._outcomes is not None and not callable(self._accept):
            strays = [outcome for outcome in self._accept if outcome not in self._outcomes]
            if strays:
                raise InputError(f"{_text(strays)} is accepted, but the outcomes are {_text(self._outcomes)}.")

    def __str__(self) -> str:
        if callable(self._accept):
            return str(self._accept) if isinstance(self._accept, Between) else "what a function accepts"
        return " or ".join(map(outcome_text, self._accept))

    def judge(self, answer: object) -> tuple[Outcome, bool]:
        """The outcome, and whether it is accepted. A nonsensical answer is never taken for a rejection."""
        outcome = plain(answer)
        if not isinstance(outcome, str | int | float) or outcome != outcome or outcome in ("", math.inf, -math.inf):
            raise InputError(f"{outcome!r:.100} is no outcome. Answer with a name, a finite number, true or false.")
        if self._outcomes is not None and outcome not in self._outcomes:
            raise InputError(f"{outcome_text(outcome)} is not among the outcomes: {_text(self._outcomes)}.")
        if callable(self._accept):
            try:
                return outcome, bool(self._accept(outcome))
            except Exception as error:
                raise InputError(f"accept failed on {outcome_text(outcome)}: {error!r}.") from error
        if outcome not in self._accept and self._outcomes is None:
            named = isinstance(outcome, str)
            if all(isinstance(wanted, str) != named for wanted in self._accept) or self._names.matches(str(outcome)):
                raise InputError(
                    f"{outcome_text(outcome)} is written otherwise than the accepted {self}. "
                    "Write them alike or, if it is another outcome, list all the outcomes."
                )
        return outcome, outcome in self._accept


def _listed(given: object, name: str) -> list[Outcome]:
    items = list(map(plain, given if isinstance(given, Collection) and not isinstance(given, str) else [given]))
    if not items or not all(isinstance(item, str | int | float) for item in items):
        raise InputError(f'{name} is {given!r:.100}. Give one or more of the box\'s outcomes, such as {{"good"}}.')
    # A set has no order that would last from one run to the next.
    return sorted(items, key=outcome_text) if isinstance(given, Set) else items


def _text(outcomes: list[Outcome]) -> str:
    return listing(map(outcome_text, outcomes))
