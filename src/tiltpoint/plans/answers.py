"""The answers for a table, in columns, with what its rows share stored once."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import ClassVar, Generic, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.clock import Clock
from tiltpoint.engine.check import Checker
from tiltpoint.engine.circuit.joins import Indices, renumber
from tiltpoint.engine.evaluate.lookup import lookup
from tiltpoint.engine.search.batches import Plans
from tiltpoint.model.alternatives import Alternative, Alternatives
from tiltpoint.plans.advice import Advice, Plan, Status
from tiltpoint.plans.priced import labelled
from tiltpoint.problem.moves import Change, Mask, moved
from tiltpoint.problem.question import Question

_T = TypeVar("_T")
_U = TypeVar("_U")
_NONE = np.zeros(0, np.intp)


class ByRow(NamedTuple, Generic[_T]):
    """Row ``owners[i]`` has ``distinct[codes[i]]``. ``owners`` never falls."""

    distinct: Sequence[_T] = ()
    owners: Indices = _NONE
    codes: Indices = _NONE

    def of(self, row: int) -> tuple[_T, ...]:
        begin, end = np.searchsorted(self.owners, [row, row + 1])
        return tuple(self.distinct[code] for code in self.codes[begin:end].tolist())

    def each(self, rows: int, convert: Callable[[_T], _U]) -> Iterator[list[_U]]:
        """What each of the first ``rows`` has, converting each distinct one only once."""
        converted = [convert(entry) for entry in self.distinct]
        flat = [converted[code] for code in self.codes.tolist()]
        return (flat[begin:end] for begin, end in pairwise(np.searchsorted(self.owners, np.arange(rows + 1)).tolist()))


class Lift(NamedTuple):
    """How a lever takes one row to the target."""

    name: str
    value: str | None
    cost: float
    whole: bool
    """Whether the row must go all the way to ``value``."""


class Doubtful(NamedTuple):
    """The plans of some rows that were answered together. Where inputs are unknown, effects are found on demand."""

    first: int
    unknown: Mask
    sure: Plans
    might: Plans


@dataclass(frozen=True, eq=False, repr=False)
class Answers:
    """What ``reach`` says of each row of a table: ``answers[row]`` is that row's ``Advice``.

    ``status``, ``cost`` and ``plans`` give whole columns.
    """

    STATUSES: ClassVar[tuple[Status, ...]] = tuple(Status)
    """Every ``Status``, in the order that ``status`` counts them."""

    question: Question
    alternatives: Alternatives
    kinds: Sequence[Advice]
    kind: Indices
    """Row ``r`` has the advice ``kinds[kind[r]]``, less the changes, effects and unknowns that are kept apart."""
    changes: ByRow[Change] = ByRow()  # noqa: RUF009
    """Of the rows that were answered together, each of which has one plan."""
    ends: NDArray[np.uint8] | None = None
    """Inputs by rows, after those plans."""
    lifts: Counter[Lift] | None = None
    """If levers were asked for: how many rows each lifts."""
    unknown: ByRow[str] = ByRow()  # noqa: RUF009
    """The unknown inputs of the rows that were answered together."""
    doubtful: Sequence[Doubtful] = ()

    @classmethod
    def of_one(cls, question: Question, start: Alternative, advice: Advice) -> Self:
        return cls(question, Alternatives.of(question.model, [start]), [advice], np.zeros(1, np.intp))

    def __len__(self) -> int:
        return len(self.kind)

    def __repr__(self) -> str:
        counts = Counter(self.STATUSES[code].value for code in self.status.tolist())
        return f"<Answers: {', '.join(f'{count:,} {status}' for status, count in counts.items()) or 'no rows'}>"

    def __iter__(self) -> Iterator[Advice]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, row: int) -> Advice:
        return labelled(self._advice(row), self.question.scenario.currency)

    def _advice(self, row: int) -> Advice:
        advice: Advice = self.kinds[self.kind[row]]
        row %= len(self)
        if self.changes.distinct and (changes := self.changes.of(row)):
            advice = replace(advice, plans=(replace(advice.plans[0], changes=changes, effects=self.effects.of(row)),))
        for first, unknown, sure, might in self.doubtful:
            if first <= row < first + len(unknown) and unknown[row - first]:
                checker = Checker(self.question.model, self.question.kept, self.alternatives[row], Clock(math.inf))
                plans = tuple(self._with_effects(plan, checker, sure, row - first) for plan in advice.plans)
                likely = advice.might and self._with_effects(advice.might, checker, might, row - first)
                return replace(advice, plans=plans, might=likely, unknown=self.unknown.of(row))
        return advice

    def _with_effects(self, plan: Plan, checker: Checker, plans: Plans, row: int) -> Plan:
        choice = plans.choice(self.question.moves, int(np.searchsorted(plans.rows, row)))
        return replace(plan, effects=tuple(moved(node, pairs) for node, pairs in checker.motions(choice)))

    @property
    def status(self) -> NDArray[np.uint8]:
        """Each row's status, as its place in ``STATUSES``."""
        return np.array([self.STATUSES.index(advice.status) for advice in self.kinds], np.uint8).take(self.kind)

    @property
    def cost(self) -> NDArray[np.float64]:
        """The cost of each row's cheapest plan: 0 where none is needed, and infinite where there is none."""
        return np.array([advice.cost for advice in self.kinds], np.float64).take(self.kind)

    @property
    def plans(self) -> list[tuple[Plan, ...]]:
        """Each row's plans, cheapest first."""
        return [advice.plans for advice in self]

    def counted(self) -> Iterator[tuple[Advice, int]]:
        """Each of ``kinds``, and how many rows have it."""
        return zip(self.kinds, np.bincount(self.kind).tolist(), strict=True)

    @cached_property
    def effects(self) -> ByRow[Change]:
        """The aggregates that ``changes`` move. Tables of results leave them out, so they are looked up on demand."""
        if self.ends is None:
            return ByRow()
        evaluator = lookup(self.question.model, *self.question.kept)
        nodes = evaluator.aggregates
        today, after = (evaluator.many(inputs, nodes) for inputs in (self.alternatives.values, self.ends))
        owners, places = np.nonzero((today != after).T)
        before, then = today[places, owners], after[places, owners]
        codes, examples = renumber(np.ravel_multi_index((places, before, then), (len(nodes), 256, 256)))
        moves = zip(*(part[examples].tolist() for part in (places, before, then)), strict=True)
        return ByRow([moved(nodes[place], [(old, new)]) for place, old, new in moves], owners, codes)
