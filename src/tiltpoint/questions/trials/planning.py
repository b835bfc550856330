"""Plans made once, in advance: how many trials of each alternative to buy."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

import numpy as np

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import NameIndex
from tiltpoint.questions.trials.allocation import best_allocation, gain_curve
from tiltpoint.questions.trials.beliefs import Beliefs, paper_beliefs, robust_beliefs
from tiltpoint.questions.trials.benefit import Benefit, ExactBenefit
from tiltpoint.questions.trials.estimates import Estimate, chances, estimates
from tiltpoint.questions.trials.eurika import PaperBenefit
from tiltpoint.questions.trials.normal import Floats, Ints
from tiltpoint.questions.trials.sample import Belief, Evidence, Sample, distinct_names, split
from tiltpoint.questions.trials.terms import (
    Cost,
    CostModel,
    PerAlternative,
    Ranking,
    Terms,
    per_alternative,
    whole,
)
from tiltpoint.questions.trials.utility import Outlay, Utility

Method = Literal["robust", "eurika", "fne", "prior-best"]
METHODS: tuple[Method, ...] = get_args(Method)

_FNE_BY_RANK = (6, 4, 3, 2)
"""FNE's trials by prior rank (Reches, Gal and Kraus, 2013). Lower ranks get the last."""


@dataclass(frozen=True)
class Plan:
    """What to buy before choosing. Money is in the units of ``cost`` and ``value``."""

    trials: dict[str, int]
    """How many trials of each alternative; all 0 when it is best to buy nothing."""
    gain: float
    """The expected gain over choosing now, after all costs."""
    cost: float
    """The price of the trials."""
    forgone: float
    """What trials that count as uses are expected to lose by not using the present choice."""
    choice: str
    """The alternative to choose on what is known now."""
    estimates: tuple[Estimate, ...]
    method: Method
    terms: Terms
    _utility: Utility = field(repr=False, compare=False)

    @property
    def total(self) -> int:
        """The number of trials."""
        return sum(self.trials.values())

    def curve(self) -> list[tuple[int, float]]:
        """Pairs of a number of trials and the best gain found with that many, within the limits."""
        return gain_curve(self._utility, np.array(list(self.trials.values())))

    def record(self) -> dict[str, Any]:
        """The plan as plain values, ready for JSON."""
        return {
            "method": self.method,
            "lower_is_better": bool(self.terms.lower_is_better),
            "choice": self.choice,
            "trials": dict(self.trials),
            "cost": self.cost,
            "forgone": self.forgone,
            "gain": self.gain,
            "estimates": [estimate._asdict() for estimate in self.estimates],
        }


def plan(
    evidence: Evidence,
    *,
    lower_is_better: bool,
    uses: float | None = None,
    cost: Cost | CostModel | None = None,
    value: float = 1.0,
    price: PerAlternative = 0.0,
    trials_count: bool = False,
    time: float | None = None,
    budget: float | None = None,
    max_trials: int | None = None,
    discount: float = 1.0,
    beliefs: Mapping[str, Belief] | None = None,
    sigma: PerAlternative | None = None,
    method: Method = "robust",
    trials: Mapping[str, int] | None = None,
) -> Plan:
    """Decide how many trials of each alternative are worth buying before one is chosen.

    Args:
        evidence: Observations as (alternative, instance, outcome), or each alternative's outcomes or Belief.
        lower_is_better: Whether outcomes are costs rather than rewards.
        uses: How often the chosen alternative will be used.
        cost: The price of a trial: a number, one for each alternative, "outcome" for its own run time,
            or a function of an alternative's name and its number of trials.
        value: The money that one unit of outcome is worth, in one use.
        price: The money that one use of each alternative costs.
        trials_count: Each trial is one of the uses: the paper's minimal time.
        time: Instead of ``uses``, the time in which to finish as many jobs as possible: the paper's
            maximal formulas. Outcomes are run times, and ``value`` is the worth of a job.
        budget: The most that the trials may cost.
        max_trials: The most trials in all.
        discount: The paper's δ: each trial's delay multiplies the benefit by this.
        beliefs: What was believed before the observations, of some alternatives or all.
        sigma: The noise of one trial, where it is known.
        method: "robust" pools the observations and maximises the exact gain. "eurika" is the paper's
            model, and "fne" and "prior-best" are its baselines, whose gain is the paper's too.
        trials: An allocation of your own, to be valued instead of searching for the best.
    """
    terms = Terms(
        lower_is_better=lower_is_better,
        value=value,
        price=price,
        uses=uses,
        time=time,
        cost=cost,
        trials_count=trials_count,
        budget=budget,
        max_trials=max_trials,
        discount=discount,
    )
    known, benefit, score = _model(evidence, beliefs or {}, sigma, terms, method)
    utility = Utility.of(known, benefit, score, terms)
    if trials is not None:
        counts = _given(trials, known.names, utility)
    elif method == "fne":
        counts = _fixed_number(utility)
    elif method == "prior-best":
        counts = np.zeros(len(score), np.int64)
    else:
        counts = best_allocation(utility)

    outlay, sd = utility.outlay(counts), np.sqrt(known.variance)
    merit = terms.sign * known.mean - terms.handicaps(known.names)
    return Plan(
        trials=dict(zip(known.names, counts.tolist(), strict=True)),
        gain=float(utility.gains(counts[None])[0]) if counts.any() else 0.0,
        cost=float(outlay.cost),
        forgone=float(outlay.forgone),
        choice=known.names[score.argmax()],
        estimates=estimates(known.names, known.counts, known.mean, sd, np.sqrt(known.noise), chances(merit, sd)),
        method=method,
        terms=terms,
        _utility=utility,
    )


def choose(
    evidence: Evidence,
    *,
    lower_is_better: bool,
    value: float = 1.0,
    price: PerAlternative = 0.0,
    beliefs: Mapping[str, Belief] | None = None,
    sigma: PerAlternative | None = None,
    method: Method = "robust",
) -> str:
    """The alternative to choose once the trials are in, by the method's own rule. Ties go to the first."""
    ranking = Ranking(lower_is_better=lower_is_better, value=value, price=price)
    known, _, score = _model(evidence, beliefs or {}, sigma, ranking, method)
    return known.names[score.argmax()]


def _model(
    evidence: Evidence,
    beliefs: Mapping[str, Belief],
    sigma: PerAlternative | None,
    ranking: Ranking,
    method: Method,
) -> tuple[Beliefs, Benefit, Floats]:
    """The beliefs, the benefit of trials, and the score that the decision goes by now."""
    if method not in METHODS:
        raise InputError(f'"{method}" is not a method. The methods are: {", ".join(METHODS)}.')
    names, rows, stated = split(evidence)
    index = NameIndex(names if beliefs else ())
    for name, belief in beliefs.items():
        found = index.matches(str(name))
        stated[names[found[0]] if len(found) == 1 else name] = belief
    sample = Sample.of(distinct_names([*names, *stated]), rows)
    sigmas = per_alternative({} if sigma is None else sigma, sample.names, "sigma", default=np.nan)
    for at, name in enumerate(sample.names):
        if name in stated:
            sigmas[at] = stated[name].sigma

    known = (robust_beliefs if method == "robust" else paper_beliefs)(sample, stated, sigmas)
    handicaps = ranking.handicaps(sample.names)
    merit = ranking.sign * known.mean - handicaps
    if method == "robust":
        return known, ExactBenefit(merit - merit.max(), known.variance, known.noise), merit
    # The paper decides by sample means. An alternative that has none goes by its belief.
    seen = sample.counts > 0
    score = np.where(seen, ranking.sign * sample.means - handicaps, merit)
    weight = np.where(seen, sample.counts, known.noise / np.maximum(known.variance, 1e-100))
    top = score.max()
    return known, PaperBenefit(merit - top, known.variance, known.noise, score - top, weight), score


def _fixed_number(utility: Utility) -> Ints:
    """FNE's allocation, for as many of the leading ranks as the limits allow."""
    order = np.argsort(-utility.score, kind="stable")
    by_rank = np.array(_FNE_BY_RANK)[np.minimum(np.arange(len(order)), len(_FNE_BY_RANK) - 1)]
    counts = np.zeros(len(order), np.int64)
    if len(order) > 1:
        counts[order] = by_rank * utility.allows(Outlay(*utility.parts(order, by_rank).cumsum(axis=1)))
    return counts


def _given(trials: Mapping[str, int], names: tuple[str, ...], utility: Utility) -> Ints:
    for name, count in trials.items():
        if whole(count, f'The number of trials of "{name}"') > utility.max_trials:
            raise InputError(f'{count} trials of "{name}" are more than the limit. Give fewer.')
    counts = per_alternative(trials, names, "number of trials", default=0).astype(np.int64)
    if not utility.allows(utility.outlay(counts)):
        raise InputError("These trials pass the budget, the uses or the largest number. Give fewer.")
    return counts
