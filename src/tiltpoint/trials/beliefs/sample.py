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
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError
from tiltpoint.trials.beliefs.normal import Floats, Ints
from tiltpoint.trials.terms import LARGEST, number, whole

MAX_ALTERNATIVES = 200_000
MAX_OBSERVATIONS = 2_000_000
"""In one table."""
MIXED_RATES = "Counts of successes cannot be compared with other numbers, or be run times. Give one kind of outcome."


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
    """Observations as parallel arrays, with at most one cell for each alternative on each instance."""

    names: tuple[str, ...]
    who: Ints
    where: Ints
    outcome: Floats
    weight: Floats
    """How many observations each cell holds: 1, unless the outcomes are ``rates``."""
    cut: NDArray[np.bool_]
    """Where the outcome is only how long a run lasted before it was cut."""
    rates: bool = False
    """Whether each trial passes or fails."""

    @classmethod
    def of(cls, names: tuple[str, ...], rows: Sequence[Row], *, timed: bool = False) -> Self:
        """Repeats on one instance are averaged: they say nothing new about other instances. Passes and fails add up.

        Outcomes that are all 0 or 1 are rates, unless they are known to be ``timed``.
        """
        position = {name: at for at, name in enumerate(names)}
        instances: dict[Hashable, int] = defaultdict(count(1).__next__, {None: 0})
        who = np.fromiter(map(position.__getitem__, map(itemgetter(0), rows)), np.int64, len(rows))
        where = np.fromiter(map(instances.__getitem__, map(itemgetter(1), rows)), np.int64, len(rows))
        where[where == 0] = len(instances) + np.arange(np.count_nonzero(where == 0))
        distinct, cell = np.unique(where * len(names) + who, return_inverse=True)

        told = list(map(itemgetter(2), rows))
        kinds, outcome, weight = set(map(type, told)), np.array(told, float), np.ones(len(rows))
        binary = (outcome == 0) | (outcome == 1)
        if Successes in kinds:
            weight = np.array([getattr(each, "trials", 0) for each in told], float)
            if timed or not (binary | (weight > 0)).all():
                raise InputError(MIXED_RATES)
            weight = np.maximum(weight, 1)
        if Unfinished in kinds:
            weight = np.array([type(each) is not Unfinished for each in told], float)
        longest = np.zeros(len(distinct))
        np.maximum.at(longest, cell[weight == 0], outcome[weight == 0])
        held = np.bincount(cell, weight).astype(float)
        means = np.where(held > 0, np.bincount(cell, weight * outcome) / np.maximum(held, 1), longest)
        rates = Successes in kinds or (not timed and bool(rows) and bool(binary.all()))
        weight = held if rates else np.ones(len(held))
        return cls(names, distinct % len(names), distinct // len(names), means, weight, held == 0, rates)

    def total(self, values: Floats) -> Floats:
        """The sum of one value for each cell, by alternative."""
        return np.bincount(self.who, values, len(self.names)).astype(float)

    @cached_property
    def counts(self) -> Floats:
        """Each alternative's number of observations."""
        return self.total(self.weight)

    @cached_property
    def shared(self) -> NDArray[np.bool_]:
        """Whether another alternative has a cell on the same instance."""
        return np.bincount(self.where)[self.where] > 1

    @cached_property
    def extremes(self) -> tuple[Floats, Floats]:
        """Each alternative's least and greatest outcome, or ∞ and −∞."""
        return self.extremes_of(slice(None))

    def extremes_of(self, cells: slice | NDArray[np.bool_]) -> tuple[Floats, Floats]:
        """The same among some of the cells."""
        least, most = np.full(len(self.names), np.inf), np.full(len(self.names), -np.inf)
        np.minimum.at(least, self.who[cells], self.outcome[cells])
        np.maximum.at(most, self.who[cells], self.outcome[cells])
        return least, most

    @cached_property
    def means(self) -> Floats:
        """Each alternative's sample mean, or 0 without observations."""
        # Measured from one of its own outcomes, a constant alternative has no rounding error.
        origin = np.zeros(len(self.names))
        origin[self.who] = self.outcome
        return origin + self.total(self.weight * (self.outcome - origin[self.who])) / np.maximum(self.counts, 1)

    @cached_property
    def scatter(self) -> Floats:
        """Each alternative's sum of squared deviations from its sample mean."""
        within = self.outcome * (1 - self.outcome) if self.rates else 0
        return self.total(self.weight * ((self.outcome - self.means[self.who]) ** 2 + within))

    @cached_property
    def level(self) -> float:
        """The mean of all observations."""
        return float(np.average(self.outcome, weights=self.weight)) if len(self.outcome) else 0.0
