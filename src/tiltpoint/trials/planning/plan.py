"""Plans made once, in advance: how many trials of each alternative to buy."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

import numpy as np

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import NameIndex
from tiltpoint.trials.beliefs.estimates import Estimate, estimates
from tiltpoint.trials.beliefs.independent import Beliefs, paper_beliefs, robust_beliefs
from tiltpoint.trials.beliefs.normal import Floats, Ints
from tiltpoint.trials.beliefs.sample import Belief, Evidence, Sample, distinct_names, split
from tiltpoint.trials.planning.allocation import best_allocation, gain_curve
from tiltpoint.trials.planning.benefit import ExactBenefit
from tiltpoint.trials.planning.eurika import PaperBenefit
from tiltpoint.trials.planning.utility import Outlay, Utility
from tiltpoint.trials.terms import Cost, CostModel, PerAlternative, Ranking, Terms, per_alternative, whole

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
    paired: bool
    """Whether the trials are meant to share instances, as the observations did."""
    estimates: tuple[Estimate, ...]
    method: Method
    searched: bool
    """Whether these are the best trials found, rather than a baseline's or the caller's own."""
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
            "paired": self.paired,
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
    trials: Mapping[str, float] | None = None,
    alternatives: Iterable[str] = (),
) -> Plan:
    """Decide how many trials of each alternative are worth buying before one is chosen.

    Args:
        evidence: Observations as (alternative, instance, outcome), or each alternative's outcomes or Belief.
            Outcomes that are all 0 or 1, or ``Successes``, are rates.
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
        alternatives: Names that must be among those compared, in the order for the results.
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
    known, score = believe(
        *_gathered(evidence, beliefs, sigma, alternatives, timed=cost == "outcome" or time is not None),
        terms,
        method,
        paired=not terms.trials_are_work,
    )
    utility = utility_of(known, score, terms, method)
    counts = allocate(utility, method) if trials is None else _given(trials, known.names, utility)
    outlay = utility.outlay(counts)
    return Plan(
        trials=dict(zip(known.names, counts.tolist(), strict=True)),
        gain=float(utility.gains(counts[None])[0]) if counts.any() else 0.0,
        cost=float(outlay.cost),
        forgone=float(outlay.forgone),
        choice=known.names[score.argmax()],
        paired=known.pair_noise is not None,
        estimates=estimates(known, terms),
        method=method,
        searched=trials is None and method in ("robust", "eurika"),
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
    known, score = believe(*_gathered(evidence, beliefs, sigma, ()), ranking, method, paired=False)
    return known.names[score.argmax()]


def believe(
    sample: Sample, stated: Mapping[str, Belief], sigma: Floats, ranking: Ranking, method: Method, *, paired: bool
) -> tuple[Beliefs, Floats]:
    """The method's beliefs, and the score that its decision goes by."""
    if method not in METHODS:
        raise InputError(f'"{method}" is not a method. The methods are: {", ".join(METHODS)}.')
    if method == "robust":
        known = robust_beliefs(sample, stated, sigma, ranking, paired=paired)
        merit = ranking.merits(known.names, known.mean)
        # Rounding must not decide a tie.
        return known, np.where(
            merit >= merit.max() - 1e-9 * known.sd.min() - 1e-15 * abs(merit.max()), merit.max(), merit
        )
    known = paper_beliefs(sample, stated, sigma)
    # The paper decides by sample means. An alternative that has none goes by its belief.
    return known, ranking.merits(known.names, np.where(sample.counts > 0, sample.means, known.mean))


def utility_of(known: Beliefs, score: Floats, terms: Terms, method: Method) -> Utility:
    """What the method takes allocations to be worth."""
    gap = score - score.max()
    if method == "robust":
        shared = np.maximum(known.sd**2 - known.variance, 0)
        benefit = ExactBenefit(gap, known.variance, known.noise, shared, known.pair_noise)
        utility = Utility.of(known, benefit, score, terms)
        # A few skewed run times promise more than they give, so the benefit is marked down.
        skew = float(known.joint.skew) if known.joint is not None and terms.cost == "outcome" else 0.0
        return replace(utility, worth=utility.worth / (1 + skew / 2))
    mean = terms.merits(known.names, known.mean) - score.max()
    weight = np.where(known.counts > 0, known.counts, known.noise / np.maximum(known.variance, 1e-100))
    return Utility.of(known, PaperBenefit(mean, known.variance, known.noise, gap, weight), score, terms)


def allocate(utility: Utility, method: Method) -> Ints:
    """The method's number of trials for each alternative."""
    if method == "prior-best":
        return np.zeros(len(utility.score), np.int64)
    return _fixed_number(utility) if method == "fne" else best_allocation(utility)


def _gathered(
    evidence: Evidence,
    beliefs: Mapping[str, Belief] | None,
    sigma: PerAlternative | None,
    alternatives: Iterable[str],
    *,
    timed: bool = False,
) -> tuple[Sample, dict[str, Belief], Floats]:
    """The observations, the stated beliefs, and each alternative's sigma or NaN."""
    names, rows, stated = split(evidence)
    index = NameIndex([str(name) for name in names] if beliefs else ())
    for name, belief in (beliefs or {}).items():
        found = index.matches(str(name))
        stated[names[found[0]] if len(found) == 1 else name] = belief
    sample = Sample.of(distinct_names([*alternatives, *names, *stated]), rows, timed=timed)
    sigmas = per_alternative({} if sigma is None else sigma, sample.names, "sigma", default=np.nan)
    if stated:
        sigmas = np.where(np.isnan(sigmas), [stated[n].sigma if n in stated else np.nan for n in sample.names], sigmas)
    return sample, stated, sigmas


def _fixed_number(utility: Utility) -> Ints:
    """FNE's allocation, for as many of the leading ranks as the limits allow."""
    order = np.argsort(-utility.score, kind="stable")
    by_rank = np.array(_FNE_BY_RANK)[np.minimum(np.arange(len(order)), len(_FNE_BY_RANK) - 1)]
    counts = np.zeros(len(order), np.int64)
    if len(order) > 1:
        counts[order] = by_rank * utility.allows(Outlay(*utility.parts(order, by_rank).cumsum(axis=1)))
    return counts


def _given(trials: Mapping[str, float], names: tuple[str, ...], utility: Utility) -> Ints:
    for name, count in trials.items():
        if whole(count, f'The number of trials of "{name}"') > utility.max_trials:
            raise InputError(f'{count} trials of "{name}" are more than the limit. Give fewer.')
    counts = per_alternative(trials, names, "number of trials", default=0).astype(np.int64)
    if not utility.allows(utility.outlay(counts)):
        raise InputError("These trials pass the budget, the uses or the largest number. Give fewer.")
    return counts
