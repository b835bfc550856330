"""The net gain of an allocation of trials, and the limits on it.

One formula covers paid trials (the paper's equation 3), minimal time (4) and maximal formulas:

    gain = (uses − Σ m_i·takes_i) · δ^Σm · worth · B(m) − Σ m_i·forgone_i − cost(m)
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError
from tiltpoint.trials.beliefs.independent import Beliefs
from tiltpoint.trials.beliefs.normal import Floats, Ints, excess
from tiltpoint.trials.planning.benefit import Benefit
from tiltpoint.trials.terms import CostModel, Terms, number, per_alternative

MAX_TRIALS = 10**9
_SLACK = 1 + 1e-12  # Three trials at 0.1 fit a budget of 0.3.


class Outlay(NamedTuple):
    """What trials use up. Each field adds up over the alternatives."""

    trials: Floats
    uses: Floats
    forgone: Floats
    cost: Floats


@dataclass(frozen=True)
class Utility:
    """Values allocations in money."""

    benefit: Benefit
    score: Floats
    """What the decision goes by before any trial; the largest leads."""
    potential: Floats
    """Roughly, what perfect knowledge of an alternative and of its best rival is worth in one use."""
    worth: float
    uses: float
    takes: Floats
    """How many of the uses a trial takes."""
    forgone: Floats
    """What a trial loses by doing a job with another alternative than the leader."""
    cost: Callable[[Ints, Ints], Floats]
    """The costs of giving these alternatives so many trials."""
    discount: float
    budget: float
    max_trials: float

    @classmethod
    def of(cls, beliefs: Beliefs, benefit: Benefit, score: Floats, terms: Terms) -> Self:
        """The utility under ``terms``, for a decision that now goes by ``score``."""
        names, leader = beliefs.names, int(score.argmax())
        merit = terms.merits(names, beliefs.mean)
        behind = merit[leader] - merit
        worth, takes = terms.value, np.full(len(names), float(terms.trials_are_work))
        if terms.time is None:
            uses = float(terms.uses or 0)
        else:
            # The paper's 1/μ has no mean under a normal belief, so it is linearised at the leader's time.
            times = _run_times(beliefs)
            uses, worth, takes = terms.time / times[leader], worth / times[leader], times / times[leader]
        doubt = np.sqrt(beliefs.variance + beliefs.variance[leader]) + 1e-100
        return cls(
            benefit=benefit,
            score=score,
            potential=doubt * excess(-behind / doubt),
            worth=worth,
            uses=uses,
            takes=takes,
            forgone=worth * behind * terms.trials_are_work,
            cost=_cost(beliefs, terms),
            discount=terms.discount,
            budget=np.inf if terms.budget is None else terms.budget,
            max_trials=MAX_TRIALS if terms.max_trials is None else min(terms.max_trials, MAX_TRIALS),
        )

    def among(self, kept: Ints) -> Self:
        """The same for some of the alternatives, which must include the best of those left unsampled."""
        return replace(
            self,
            benefit=self.benefit.among(kept),
            score=self.score[kept],
            potential=self.potential[kept],
            takes=self.takes[kept],
            forgone=self.forgone[kept],
            cost=lambda who, counts: self.cost(kept[who], counts),
        )

    def parts(self, who: Ints, counts: Ints) -> Floats:
        """The fields of ``Outlay``, along a new first axis, for each of these counts."""
        return np.array([counts, counts * self.takes[who], counts * self.forgone[who], self.cost(who, counts)])

    def outlay(self, plans: Ints) -> Outlay:
        """What each row of ``plans`` uses up."""
        return Outlay(*self.parts(np.arange(plans.shape[-1]), plans).sum(axis=-1))

    def allows(self, outlay: Outlay) -> NDArray[np.bool_]:
        """Whether the cap, the uses and the budget all hold."""
        within = (outlay.uses <= self.uses * _SLACK) & (outlay.cost <= self.budget * _SLACK)
        return within & (outlay.trials <= self.max_trials)

    def net(self, benefit: Floats, outlay: Outlay) -> Floats:
        """The gain over choosing now, whatever the limits."""
        later = (self.uses - outlay.uses) * self.discount**outlay.trials
        return later * self.worth * benefit - outlay.forgone - outlay.cost

    def gains(self, plans: Ints) -> Floats:
        """The gain of each row of ``plans``, or −∞ where it breaks a limit."""
        outlay = self.outlay(plans)
        allowed = self.allows(outlay)
        benefit = np.zeros(len(plans))
        if allowed.any():
            benefit[allowed] = self.benefit.of(plans[allowed])
        return np.where(allowed, self.net(benefit, outlay), -np.inf)


def _run_times(beliefs: Beliefs) -> Floats:
    if not (beliefs.run_time > 0).all():
        raise InputError("The outcomes are taken as run times, but they are not positive. Check them.")
    return beliefs.run_time


def _cost(beliefs: Beliefs, terms: Terms) -> Callable[[Ints, Ints], Floats]:
    if callable(terms.cost):
        return _modelled(terms.cost, beliefs.names)
    if isinstance(terms.cost, str):
        each = terms.value * _run_times(beliefs)
    else:
        each = per_alternative(0 if terms.cost is None else terms.cost, beliefs.names, "cost")
        terms.refuse_free_trials(beliefs.names, each)
    return lambda who, counts: each[who] * counts


def _modelled(model: CostModel, names: tuple[str, ...]) -> Callable[[Ints, Ints], Floats]:
    @cache
    def cost(who: int, count: int) -> float:
        what = f'The cost of {count} trials of "{names[who]}"'
        return number(model(names[who], count), what, least=0) if count else 0.0

    return np.vectorize(cost, otypes=[float])
