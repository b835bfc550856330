"""A programme: who gets what, why the others do not, and what it adds up to."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from tiltpoint.base.progress import Progress
from tiltpoint.plans.advice import Cause, Plan, Status
from tiltpoint.plans.programme.choosing import Candidates, OutOfReachError
from tiltpoint.plans.programme.knapsack import Allocation, Numbers, Whole
from tiltpoint.plans.programme.offer import Offering, best_offer
from tiltpoint.plans.programme.terms import Provisions
from tiltpoint.plans.programme.units import exact, total

_POINTS = 16


class Decision(StrEnum):
    """That a row gets a plan, or why it does not."""

    FUNDED = "funded"
    """It gets a plan."""
    MET = "met"
    """It needs no plan."""
    BLOCKED = "blocked"
    """No plan on offer gains anything."""
    NOT_SURE = "not sure"
    """No gain is sure, given what is unknown."""
    UNDECIDED = "undecided"
    """No plan was found in time."""
    OVER_CAP = "over cap"
    """Its cheapest plan is over the cap."""
    OVER_BUDGET = "over budget"
    """Its cheapest plan is over the whole budget."""
    GROUP_SHARE = "group share"
    """It was left out to meet the groups' shares."""
    OUTBID = "outbid"
    """The money gains at least as much elsewhere."""
    NOT_NEEDED = "not needed"
    """The share is reached without it."""


class Total(NamedTuple):
    """Over the alternatives that get a plan. A plan's gain counts under each of its actions."""

    name: str | None
    """The group or action; ``None`` for changes that are no action's."""
    alternatives: int
    size: float
    cost: float
    gain: float


class Point(NamedTuple):
    """The best programme at one budget."""

    budget: float
    cost: float
    gain: float
    alternatives: int
    """How many get a plan."""
    proven: bool


@dataclass(frozen=True, eq=False, repr=False)
class Programme:
    """At most one plan for each alternative. Arrays have an entry for each row."""

    candidates: Candidates
    terms: Provisions
    choice: Allocation
    free: Allocation
    """Without the groups' limits."""
    offer: Offering | None = None
    tabulate: Callable[["Programme"], Any] = field(default=lambda _: None)

    @classmethod
    def chosen(cls, candidates: Candidates, terms: Provisions, progress: Progress | None = None) -> Self:
        """``candidates`` have every action on offer."""

        def offering(actions: frozenset[int]) -> Candidates:
            return Candidates(candidates.asked, candidates.asked.levels(actions), candidates.grouping, terms.cap)

        if terms.offer is None:
            return cls.among(candidates, terms)
        offer = best_offer(candidates, terms, offering, progress)
        return replace(cls.among(offering(offer.actions), terms), offer=offer)

    @classmethod
    def among(cls, candidates: Candidates, terms: Provisions) -> Self:
        free = candidates.free(terms)
        return cls(candidates, terms, candidates.fair(terms, free), free)

    def __repr__(self) -> str:
        return f"<Programme: {self.funded:,} plans gain {self.gain:,.15g} for {self.cost:,.15g}, {self.status}>"

    @cached_property
    def rises(self) -> Whole:
        """Each row's gain for a unit of its size; 0 without a plan."""
        return self.candidates.gains[self.choice.options]

    @cached_property
    def gains(self) -> Numbers:
        """Each row's gain, for its whole size."""
        return self.rises * self.candidates.asked.sizes

    @cached_property
    def costs(self) -> Numbers:
        """What is spent on each row, for its whole size."""
        return self.candidates.costs[np.arange(len(self.rises)), self.rises]

    @property
    def gain(self) -> float:
        """The gain of all rows together."""
        return total(self.gains)

    @property
    def cost(self) -> float:
        """What is spent in all, less any savings."""
        return min(total(self.costs), self.candidates.money.amount(self.choice.cost))

    @property
    def budget(self) -> float:
        """The one given or, for a share, the least that is enough."""
        return max(self.cost, 0) if self.terms.budget is None else self.terms.budget

    @property
    def funded(self) -> int:
        """How many alternatives get a plan."""
        return int(np.count_nonzero(self.rises))

    @property
    def share(self) -> float:
        """Of the alternatives, or of their size: those that get a plan or need none."""
        sizes = self.candidates.asked.sizes
        return total(sizes[(self.rises > 0) | self.candidates.met]) / total(sizes)

    @property
    def proven(self) -> bool:
        """Whether no programme on these terms does better."""
        return self.choice.proven and self.candidates.exact and (self.offer is None or self.offer.proven)

    @property
    def status(self) -> Status:
        """It is "optimal" if it is ``proven``, and otherwise "best found"."""
        return Status.OPTIMAL if self.proven else Status.BEST_FOUND

    @cached_property
    def bound(self) -> float:
        """No programme gains more or, for a share, costs less."""
        if self.proven:
            return self.gain if self.terms.share is None else self.cost
        if self.offer is not None:
            return self.offer.bound
        hoped = self.candidates.optimistic
        bound = (self.choice if hoped is self.candidates else hoped.free(self.terms)).bound
        return hoped.size.amount(math.floor(bound + 1e-6)) if self.terms.share is None else hoped.money.amount(bound)

    @property
    def fairness_cost(self) -> float:
        """The gain that the groups' limits give up."""
        return self.candidates.size.amount(max(self.free.gain - self.choice.gain, 0))

    @cached_property
    def cap_cost(self) -> float:
        """The gain that the cap gives up, before any limits on groups."""
        if self.terms.cap is None or self.terms.budget is None:
            return 0
        own = self.candidates
        uncapped = Candidates(own.asked, own.levels, own.grouping, None).free(self.terms)
        return own.size.amount(max(uncapped.gain - self.free.gain, 0))

    @property
    def offered(self) -> tuple[str, ...] | None:
        """The actions to offer, if only some may be."""
        actions = self.candidates.asked.question.moves.actions
        return None if self.offer is None else tuple(actions[number].name for number in sorted(self.offer.actions))

    @cached_property
    def table(self) -> Any:
        """The frame that was given, with each row's decision and plan."""
        return self.tabulate(self)

    def plan(self, row: int) -> Plan | None:
        """The row's plan, at its cost for the whole size."""
        if not self.rises[row]:
            return None
        level = self.candidates.levels[self.rises[row] - 1]
        plan: Plan = level.answers[int(np.searchsorted(level.rows, row % len(self.rises)))].plans[0]
        return replace(plan, cost=total(self.costs[[row]]))

    @cached_property
    def decisions(self) -> list[Decision]:
        """For each row, that it gets a plan, or why it does not."""
        own, terms = self.candidates, self.terms
        answers, cheapest = own.levels[0].answers, own.costs[:, 1]
        facts = np.array([(not each.proven, each.cause is Cause.NOT_SURE) for each in answers.kinds])
        (undecided, unsure), none = facts[answers.kind].T, cheapest == math.inf
        reasons = {
            Decision.FUNDED: self.rises > 0,
            Decision.MET: own.met,
            Decision.UNDECIDED: none & undecided,
            Decision.NOT_SURE: none & unsure,
            Decision.BLOCKED: none,
            Decision.OVER_CAP: np.bincount(own.knapsack.rows) == 1,
            Decision.NOT_NEEDED: np.full(len(none), terms.share is not None),
            Decision.GROUP_SHARE: own.gains[self.free.options] > 0,
            Decision.OVER_BUDGET: cheapest > self.budget - own.money.amount(int(own.knapsack.spent[0])),
            Decision.OUTBID: np.ones(len(none), bool),
        }
        listed = list(reasons)
        return [listed[first] for first in np.argmax(list(reasons.values()), axis=0).tolist()]

    @cached_property
    def by_group(self) -> tuple[Total, ...]:
        """The totals of each group in the column ``by``."""
        grouping = self.candidates.grouping
        names = enumerate(grouping.names if grouping.by else ())
        return tuple(
            self._total(name, (grouping.codes == group) & (self.rises > 0), self.costs) for group, name in names
        )

    @cached_property
    def by_action(self) -> tuple[Total, ...]:
        """The totals of each action, dearest first. The costs add up to the programme's."""
        asked, rest = self.candidates.asked, self.costs.copy()
        taken = np.zeros(asked.prices.shape, bool)
        for gain, level in enumerate(self.candidates.levels, 1):
            chosen = self.rises[level.rows] == gain
            taken[:, level.rows[chosen]] = level.taken[chosen].T
        totals = []
        for number in np.flatnonzero(taken.any(axis=1)).tolist():
            costs = np.where(taken[number], asked.prices[number] * asked.sizes + asked.fixed[number], 0)
            totals.append(self._total(asked.question.moves.actions[number].name, taken[number], costs))
            rest -= costs
        direct = (rest.round(6) != 0) | ((self.rises > 0) & ~taken.any(axis=0))
        totals += [self._total(None, direct, rest.round(6))] * bool(direct.any())
        return tuple(sorted(totals, key=lambda each: -each.cost))

    def _total(self, name: str | None, rows: np.ndarray, costs: Numbers) -> Total:
        sums = (total(part[rows]) for part in (self.candidates.asked.sizes, costs, self.gains))
        return Total(name, int(rows.sum()), *sums)

    @cached_property
    def curve(self) -> tuple[Point, ...]:
        """The best programme at round budgets up to three times this one, or until more buys nothing, and at this one.

        With ``offer`` it keeps the actions chosen for this budget. Budgets at which the groups' shares cannot be met
        are left out.
        """
        enough = self.candidates.enough
        return curve(self.candidates, self.terms, [*round_budgets(min(enough, 3 * self.budget or enough)), self.budget])


def round_budgets(last: float) -> list[float]:
    """From 0, in even steps, to ``last`` or just past it."""
    if last <= 0:
        return [0]
    power = exact(10.0 ** math.floor(math.log10(last / _POINTS)))
    step = next(step * power for step in (1, 2, 5, 10) if step * power * _POINTS >= last)
    return [float(step * number) for number in range(math.ceil(exact(last) / step) + 1)]


def curve(candidates: Candidates, terms: Provisions, budgets: Sequence[float]) -> tuple[Point, ...]:
    """Budgets at which the groups' limits cannot be met are left out."""
    points = []
    for budget in sorted(set(budgets)):
        try:
            found = Programme.among(candidates, replace(terms, budget=budget, share=None))
        except OutOfReachError:
            continue
        points.append(Point(budget, found.cost, found.gain, found.funded, found.proven))
    return tuple(points)
