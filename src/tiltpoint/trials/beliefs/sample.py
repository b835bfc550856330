"""Observations and stated beliefs: names at the boundary, arrays inside."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from operator import itemgetter
from typing import NamedTuple, Self

import numpy as np

from tiltpoint.base.errors import InputError
from tiltpoint.trials.beliefs.normal import Floats, Ints
from tiltpoint.trials.terms import LARGEST, number, whole

MAX_ALTERNATIVES = 200_000
MAX_OBSERVATIONS = 2_000_000
"""In one table."""


class Unfinished(float):
    """The outcome of a run that was stopped after so long. Its whole run time is longer."""

    def __repr__(self) -> str:
        return f"Unfinished({float(self)!r})"


class Successes(float):
    """The outcome of so many trials that each pass or fail. As a number, it is the share that passed."""

    successes: int
    trials: int

    def __new__(cls, successes: float, trials: float) -> Self:
        passed, tried = whole(successes, "The number of successes"), whole(trials, "The number of trials")
        if passed > tried or not tried:
            raise InputError(
                f"There are {passed:,} successes in {tried:,} trials. Give at least 1 trial, and no fewer."
            )
        share = super().__new__(cls, passed / tried)
        share.successes, share.trials = passed, tried
        return share

    def __getnewargs__(self) -> tuple[int, int]:  # type: ignore[override]
        return self.successes, self.trials

    def __repr__(self) -> str:
        return f"Successes({self.successes}, {self.trials})"


class Observation(NamedTuple):
    """One result. Those on the same ``instance`` (plot, batch, input file) are paired; None pairs nothing."""

    alternative: str
    instance: Hashable
    outcome: float


@dataclass(frozen=True, slots=True)
class Belief:
    """What is believed of an alternative before any observation: the paper's ζ, τ and σ."""

    mean: float
    sd: float
    """The uncertainty about the mean; infinite to leave the mean to the observations."""
    sigma: float
    """The noise of one trial."""

    def __post_init__(self) -> None:
        number(self.mean, "A belief's mean")
        number(self.sigma, "A belief's sigma", least=0)
        if self.sd != math.inf:
            number(self.sd, "A belief's sd", least=0)


Row = tuple[str, Hashable, float]
Observations = Iterable[Row] | Mapping[str, Iterable[float]]
Evidence = Observations | Mapping[str, Belief]


def checked(row: Row) -> Observation:
    """``row`` as an observation with a finite outcome."""
    try:
        name, instance, outcome = row
    except (TypeError, ValueError):
        raise InputError(f"{row!r} is not an observation. Give (alternative, instance, outcome).") from None
    if type(outcome) not in (float, Unfinished, Successes) or not abs(outcome) <= LARGEST:
        outcome = number(outcome, f'An outcome of "{name}"')
    return Observation(name, instance, outcome)


def split(evidence: Evidence) -> tuple[list[str], list[Row], dict[str, Belief]]:
    """The names, in order of appearance, the checked observations and the beliefs in ``evidence``."""
    if not isinstance(evidence, Mapping):
        rows = [row if _is_plain(row) else checked(row) for row in evidence]
        return list(dict.fromkeys(map(itemgetter(0), rows))), rows, {}
    rows, beliefs = [], {}
    for name, known in evidence.items():
        if isinstance(known, Belief):
            beliefs[name] = known
        elif isinstance(known, Iterable):
            rows += [checked((name, None, outcome)) for outcome in known]
        else:
            raise InputError(f'"{name}" has {known!r}. Give a list of its outcomes, or a Belief.')
    return list(evidence), rows, beliefs


def _is_plain(row: object) -> bool:
    """Whether ``row`` can be kept as it is, which is much quicker than making an Observation of it."""
    return isinstance(row, tuple) and len(row) == 3 and isinstance(row[2], float) and -LARGEST <= row[2] <= LARGEST


def distinct_names(names: Iterable[str]) -> tuple[str, ...]:
    """Each name once, provided that there are neither none nor too many."""
    result = tuple(dict.fromkeys(names))
    if not result:
        raise InputError("There are no alternatives. Give observations, or name the alternatives.")
    if len(result) > MAX_ALTERNATIVES:
        raise InputError(f"There are {len(result):,} alternatives; the limit is {MAX_ALTERNATIVES:,}. Drop the worst.")
    return result


@dataclass(frozen=True)
class Sample:
    """Observations as parallel arrays, with at most one for each alternative on each instance."""

    names: tuple[str, ...]
    who: Ints
    where: Ints
    outcome: Floats

    @classmethod
    def of(cls, names: tuple[str, ...], rows: Sequence[Row]) -> Self:
        """Repeats on one instance are averaged: they say nothing new about other instances."""
        position = {name: at for at, name in enumerate(names)}
        instances: dict[Hashable, int] = defaultdict(count(1).__next__, {None: 0})
        who = np.fromiter(map(position.__getitem__, map(itemgetter(0), rows)), np.int64, len(rows))
        where = np.fromiter(map(instances.__getitem__, map(itemgetter(1), rows)), np.int64, len(rows))
        where[where == 0] = len(instances) + np.arange(np.count_nonzero(where == 0))
        distinct, cell = np.unique(where * len(names) + who, return_inverse=True)
        means = np.bincount(cell, np.fromiter(map(itemgetter(2), rows), float, len(rows))) / np.bincount(cell)
        return cls(names, distinct % len(names), distinct // len(names), means)

    def total(self, values: Floats) -> Floats:
        """The sum of one value for each observation, by alternative."""
        return np.bincount(self.who, values, len(self.names)).astype(float)

    @cached_property
    def counts(self) -> Floats:
        """Each alternative's number of observations."""
        return self.total(np.ones(len(self.who)))

    @cached_property
    def means(self) -> Floats:
        """Each alternative's sample mean, or 0 without observations."""
        # Measured from one of its own outcomes, a constant alternative has no rounding error.
        origin = np.zeros(len(self.names))
        origin[self.who] = self.outcome
        return origin + self.total(self.outcome - origin[self.who]) / np.maximum(self.counts, 1)

    @cached_property
    def scatter(self) -> Floats:
        """Each alternative's sum of squared deviations from its sample mean."""
        return self.total((self.outcome - self.means[self.who]) ** 2)
