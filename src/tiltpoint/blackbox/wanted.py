"""Which of a box's answers make sense, and which are accepted."""

import math
from collections.abc import Callable, Collection, Sequence, Set
from typing import Any, NamedTuple

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import NameIndex, listing
from tiltpoint.base.numbers import number_text, parse_number
from tiltpoint.base.settings import setting
from tiltpoint.blackbox.inputs import plain
from tiltpoint.plans.texts import texts
from tiltpoint.present.language import Language

BoxOutcome = str | float
Accept = BoxOutcome | Collection[BoxOutcome] | Callable[[Any], bool]
_BOUNDS = f"{setting('at_least')} and {setting('at_most')}"


class Answer(NamedTuple):
    """What a box says of one alternative. Only our own boxes say more than the outcome."""

    outcome: BoxOutcome
    lead: float = math.nan
    """How far a classifier's wanted classes are ahead, in log-odds."""
    also: tuple[str, ...] = ()
    """The values of a model's aggregates that are to be kept or required."""


class Between(NamedTuple):
    """Accepts the numbers from ``low`` to ``high``, both included."""

    low: float = -math.inf
    high: float = math.inf

    def __call__(self, outcome: float) -> bool:
        return self.low <= outcome <= self.high

    def worded(self, say: Language) -> str:
        bounds = (("word.at_least", self.low), ("word.at_most", self.high))
        return say("word.and").join(say(key, number=outcome_text(at)) for key, at in bounds if math.isfinite(at))


class Wanted:
    """Judges answers by ``accept``. If ``outcomes`` lists all that the box may answer, any other is nonsense.

    Given ``classes``, the outcome is the chance that a classifier gives them.
    """

    def __init__(
        self, accept: Accept | None, outcomes: Collection[BoxOutcome] | None = None, classes: Sequence[BoxOutcome] = ()
    ) -> None:
        self._classes = classes
        self.range = accept if isinstance(accept, Between) else None
        self.tested = callable(accept)
        """Whether outcomes pass a test, rather than being listed."""
        if accept is None:
            raise InputError(
                f"Say which outcomes are wanted, as in {setting('accept', 'good')}. "
                f"For a range of numbers, use {_BOUNDS} instead."
            )
        self._outcomes = None if outcomes is None else listed(outcomes, "outcomes")
        self._accept = accept if callable(accept) else listed(accept, "accept")
        self._names = NameIndex([] if callable(self._accept) else [o for o in self._accept if isinstance(o, str)])
        if self._outcomes is not None and not callable(self._accept):
            strays = [outcome for outcome in self._accept if outcome not in self._outcomes]
            if strays:
                raise InputError(f"{_text(strays)} is accepted, but the outcomes are {_text(self._outcomes)}.")

    def __str__(self) -> str:
        return self.worded(texts())

    def worded(self, say: Language) -> str:
        if callable(self._accept):
            test = say("search.function") if self.range is None else self.range.worded(say)
            classes = say("word.or").join(map(outcome_text, self._classes))
            return say("search.chance", classes=classes, bounds=test) if classes else test
        return say("word.or").join(map(outcome_text, self._accept))

    @property
    def numeric(self) -> bool:
        """Whether a box that answers in text is to be read as numbers."""
        return callable(self._accept) or not self._names.names

    def judge(self, answer: object) -> tuple[BoxOutcome, bool]:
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
                raise InputError(f"{setting('accept')} failed on {outcome_text(outcome)}: {error!r}.") from error
        if outcome not in self._accept and self._outcomes is None:
            named = isinstance(outcome, str)
            if all(isinstance(wanted, str) != named for wanted in self._accept) or self._names.matches(str(outcome)):
                raise InputError(
                    f"{outcome_text(outcome)} is written otherwise than the accepted {self}. "
                    f"Write them alike or, if it is another outcome, list them all with {setting('outcomes')}."
                )
        return outcome, outcome in self._accept


def parse_wanted(
    accept: Sequence[str], outcomes: Sequence[str], at_least: float | None, at_most: float | None
) -> Wanted:
    """From text. The outcomes are numbers if all that are named can be read so."""
    numbers = {text: parse_number(text, ".") for text in (*accept, *outcomes)}
    numeric = None not in numbers.values()

    def read(texts: Sequence[str]) -> list[BoxOutcome] | None:
        return [(numbers[text] or 0) if numeric else text for text in texts] or None

    if not numeric and not accept and (at_least, at_most) != (None, None):
        raise InputError(f"{_BOUNDS} need outcomes that are numbers.")
    return Wanted(one_target(read(accept), at_least, at_most), read(outcomes))


def one_target(accept: Accept | None, at_least: float | None, at_most: float | None) -> Accept | None:
    """``accept``, or the range that is given in its place."""
    if at_least is None and at_most is None:
        return accept
    if accept is not None:
        raise InputError(f"Say which outcomes are wanted either with {setting('accept')} or with {_BOUNDS}, not both.")
    low, high = -math.inf if at_least is None else plain(at_least), math.inf if at_most is None else plain(at_most)
    if not (isinstance(low, int | float) and isinstance(high, int | float) and low <= high):
        raise InputError(f"{_BOUNDS} take numbers, and the first may not be higher.")
    return Between(low, high)


def outcome_text(outcome: BoxOutcome) -> str:
    """An outcome for a message: a name in quotes, or a number."""
    if isinstance(outcome, str):
        return f'"{outcome[:100]}"'
    return str(outcome) if isinstance(outcome, bool) else number_text(outcome)


def listed(given: object, name: str) -> list[BoxOutcome]:
    """The one or more outcomes in the setting ``name``."""
    items = list(map(plain, given if isinstance(given, Collection) and not isinstance(given, str) else [given]))
    if not items or not all(isinstance(item, str | int | float) for item in items):
        raise InputError(f"{setting(name)} takes one or more of the box's outcomes, not {given!r:.100}.")
    # A set has no order that would last from one run to the next.
    return sorted(items, key=outcome_text) if isinstance(given, Set) else items


def _text(outcomes: list[BoxOutcome]) -> str:
    return listing(map(outcome_text, outcomes))
