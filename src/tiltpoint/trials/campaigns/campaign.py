"""Trials bought one after another, each chosen in the light of the results so far."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from enum import StrEnum
from typing import Any, NamedTuple, Self

import numpy as np

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import listing
from tiltpoint.base.settings import setting
from tiltpoint.trials.beliefs.estimates import Estimate, estimates
from tiltpoint.trials.beliefs.independent import independent
from tiltpoint.trials.beliefs.normal import Floats
from tiltpoint.trials.beliefs.posterior import Posterior, posterior
from tiltpoint.trials.beliefs.sample import (
    Observation,
    Observations,
    Sample,
    Unfinished,
    checked,
    distinct_names,
    split,
)
from tiltpoint.trials.beliefs.sums import COUNT, Sums
from tiltpoint.trials.campaigns import rules
from tiltpoint.trials.campaigns.schedule import Schedule
from tiltpoint.trials.terms import Cost, PerAlternative, Terms, check_positive, per_alternative

_REPEATS = 4
"""How many observations beyond each alternative's first are needed to gauge the noise."""
_ROUNDS_UNSEEN = 3
"""How many trials of each alternative are handed out before any result is in."""
_ROUNDS_CONSTANT, _ROUNDS_TIED = 5, 10
"""How long outcomes must stay constant to be taken as exact: rare events take time to show."""


class _Assignment(NamedTuple):
    alternative: str
    instance: Hashable


class Trial(_Assignment):
    """A trial to run: the pair of an ``alternative`` and an ``instance``, which is all that it unpacks to."""

    limit: float | None = None
    """How long it may run. None if the campaign has no time limit."""

    def __new__(cls, alternative: str, instance: Hashable, limit: float | None = None) -> Self:
        trial = super().__new__(cls, alternative, instance)
        trial.limit = limit
        return trial

    def __repr__(self) -> str:
        return super().__repr__() if self.limit is None else f"{super().__repr__()[:-1]}, limit={self.limit!r})"


class Stop(StrEnum):
    """Why a campaign hands out no trial."""

    WAITING = "The next trial depends on results that are still to come."
    NOT_WORTH_IT = "No further trial is expected to repay its cost."
    BUDGET = "The budget does not cover another useful trial."
    MAX_TRIALS = "The largest number of trials has been reached."
    USES_DONE = "All the uses have been handed out."
    NO_INSTANCES = "The instances have run out."
    ONE_ALTERNATIVE = "There is only one alternative, so no trial can change the choice."


class Campaign:
    """Ask for a trial, run it and tell its outcome, until ``ask`` returns None; then take the ``choice``.

    Several trials may be outstanding, and be told in any order. The advice depends only on the observations and
    the outstanding trials, so a campaign can be rebuilt from a table at any time.

    Args:
        observations: What is known already, as for ``plan``. It counts against no limit.
        uses: How often the chosen alternative will be used.
        lower_is_better: Whether outcomes are costs rather than rewards.
        cost: The price of a trial: a number, one for each alternative, or "outcome" for its own run time.
            Paid trials are paired on shared instances.
        trials_count: Instead of a cost, each trial is one of the uses, on an instance of its own. All the uses
            are handed out, more and more of them to the best alternative.
        value: The money that one unit of outcome is worth, in one use.
        price: The money that one use of each alternative costs.
        budget: The most that the trials may cost. A trial that costs its run time can overrun it.
        max_trials: The most trials in all.
        alternatives: Names to include even though they have no observations.
        instances: The only instances to hand out, in this order. By default, those of the observations and then
            new ones, numbered on from the last.
        time_limit: The longest that a run may last, where outcomes are run times. Each trial then has a ``limit``
            of its own. An observation at the time limit or above did not finish.
        cut: Whether a trial's limit may be less than ``time_limit``.
    """

    def __init__(
        self,
        observations: Observations = (),
        *,
        uses: float,
        lower_is_better: bool,
        cost: Cost | None = None,
        trials_count: bool = False,
        value: float = 1.0,
        price: PerAlternative = 0.0,
        budget: float | None = None,
        max_trials: int | None = None,
        alternatives: Iterable[str] = (),
        instances: Iterable[Hashable] | None = None,
        time_limit: float | None = None,
        cut: bool = True,
    ) -> None:
        self.terms = Terms(
            lower_is_better=lower_is_better,
            value=value,
            price=price,
            uses=uses,
            cost=cost,
            trials_count=trials_count,
            budget=budget,
            max_trials=max_trials,
        )
        if trials_count and cost is not None:
            raise InputError(f"Trials that count as uses have no cost of their own. Give {setting('price')} instead.")
        check_positive(time_limit=time_limit)
        self.time_limit, self._cuts = time_limit, cut and time_limit is not None and self.terms.timed
        self._open: dict[Hashable, None] = {}
        names, self._rows, stated = split(observations)
        if stated:
            raise InputError("A campaign starts from observations, not beliefs. Use a plan for stated beliefs.")
        self.alternatives = distinct_names([*alternatives, *names])
        self._position = {name: at for at, name in enumerate(self.alternatives)}
        self._uses = float(uses)
        self._handicaps = self.terms.handicaps(self.alternatives)
        self._costs = None if isinstance(cost, str) else per_alternative(cost or 0, self.alternatives, "cost")
        if self._costs is not None and instances is None:
            self.terms.refuse_free_trials(self.alternatives, self._costs)
        self._uneven = self._costs is not None and bool(self._costs.max() > 2 * self._costs.min())

        self._schedule = Schedule(len(self.alternatives), None if instances is None else list(instances))
        self._results: dict[Hashable, dict[int, float]] = defaultdict(dict)
        for name, instance, outcome in self._rows:
            if instance is not None:
                self._results[instance][self._position[name]] = outcome
        for instance, results in self._results.items():
            self._schedule.take(results, instance)
        self._sums = Sums.of(Sample.of(self.alternatives, self._rows), timed=self.terms.timed)
        self._beliefs: Posterior | None = None
        self._outstanding: list[Trial] = []
        self._waiting = np.zeros(len(self.alternatives))
        self._jobs: Counter[Hashable] = Counter()
        self._bought = 0
        self._spent = 0.0

    @property
    def outstanding(self) -> tuple[Trial, ...]:
        """The trials handed out and not yet told, oldest first."""
        return tuple(self._outstanding)

    @property
    def spent(self) -> float:
        """What the trials told so far have cost."""
        return self._spent

    @property
    def stop(self) -> Stop | None:
        """Why ``ask`` would return None now, or None if it would give a trial."""
        decision = self._decide()
        return decision if isinstance(decision, Stop) else None

    def ask(self) -> Trial | None:
        """The trial to run next, or None, for the reason in ``stop``."""
        decision = self._decide()
        if isinstance(decision, Stop):
            return None
        decision.limit = self.time_limit
        if self.time_limit and self._cuts and decision.instance not in self._open:
            decision.limit = self.time_limit / (30 if self.terms.trials_count else 10)
        self.start(decision)
        return decision

    def start(self, trial: Trial) -> None:
        """Note a trial that is under way, though this object did not hand it out."""
        who, trial = self._who(trial[0]), Trial(trial[0], trial[1], getattr(trial, "limit", None))
        self._open.pop(trial.instance, None)
        self._outstanding.append(trial)
        self._schedule.take([who], trial.instance)
        self._waiting[who] += 1
        self._jobs[trial.instance] += 1
        self._bought += 1

    def tell(self, trial: Trial, outcome: float, finished: bool = True) -> None:
        """Record a trial's outcome. One that was never asked for counts as bought too.

        For a run that was stopped at its limit, give the time that it ran, and ``finished=False``.
        """
        row = checked((*trial, outcome))
        who = self._who(row.alternative)
        finished = finished and not isinstance(outcome, Unfinished)
        if not finished and self.time_limit is None:
            raise InputError(f"A run that did not finish needs the campaign's {setting('time_limit')}. Give it.")
        if self._costs is None and row.outcome < 0:
            raise InputError(f'An outcome of "{row.alternative}" is {row.outcome:g}. A run time cannot be negative.')
        if trial not in self._outstanding:
            self.start(trial)
        self._outstanding.remove(trial)
        self._waiting[who] -= 1
        self._spent += self.terms.value * row.outcome if self._costs is None else float(self._costs[who])
        self._learn(who, row)
        if not finished and self.terms.trials_count and row.outcome < (self.time_limit or 0):
            self._open[trial[1]] = None

    def cancel(self, trial: Trial) -> None:
        """Give back a trial that was not run. It costs nothing, and may be handed out again."""
        if trial not in self._outstanding:
            raise InputError(f"{trial!r} is not outstanding, so it cannot be given back.")
        who, instance = self._who(trial[0]), trial[1]
        self._outstanding.remove(trial)
        if who not in self._results.get(instance, ()) and trial not in self._outstanding:
            self._schedule.release(who, instance)
        self._waiting[who] -= 1
        self._jobs -= Counter([instance])
        self._bought -= 1

    def choice(self) -> str:
        """The best alternative on what is known now, among those that have been observed. Ties go to the first."""
        beliefs = self._posterior()
        if not beliefs.counts.any() and len(self.alternatives) > 1:
            raise InputError("No outcome is known yet, so there is nothing to choose by. Run the first trials.")
        return self.ranking()[0]

    def ranking(self) -> list[str]:
        """All the alternatives, best first; those never observed come last."""
        beliefs = self._posterior()
        others = np.arange(len(self.alternatives)) != beliefs.leader
        order = np.lexsort((-beliefs.merit, others, beliefs.counts == 0))
        return [self.alternatives[at] for at in order.tolist()]

    def estimates(self) -> tuple[Estimate, ...]:
        """What is believed of each alternative. One that was never observed is taken as average."""
        beliefs = independent(self.alternatives, self._sums.averages(), self._posterior(), paired=False)
        return estimates(beliefs, self.terms)

    def record(self) -> dict[str, Any]:
        """The state as plain values, ready for JSON if the instances are."""
        stop, known = self.stop, self._posterior().counts.any()
        return {
            "lower_is_better": bool(self.terms.lower_is_better),
            "choice": self.choice() if known else None,
            "outstanding": [trial._asdict() for trial in self._outstanding],
            "stop": None if stop is None else stop.name.lower().replace("_", " "),
            "reason": None if stop is None else stop.value,
            "spent": self.spent,
            "estimates": [estimate._asdict() for estimate in self.estimates()] if known else [],
        }

    def _who(self, name: str) -> int:
        if name not in self._position:
            raise InputError(
                f'"{name}" is not an alternative. The alternatives are: {listing(map(str, self._position))}.'
            )
        return self._position[name]

    def _learn(self, who: int, row: Observation) -> None:
        self._rows.append(row)
        self._beliefs = None
        results = {} if row.instance is None else self._results[row.instance]
        if who in results or len(self._rows) == 1:
            # A repeat changes an average that is already in the sums, and a first outcome sets their origin.
            self._sums = Sums.of(Sample.of(self.alternatives, self._rows), timed=self.terms.timed)
        elif results and self._sums.pairing is not None:
            present, outcomes = np.zeros((2, len(self.alternatives)))
            others = np.array(list(results))
            present[others], outcomes[others] = 1, list(results.values())
            self._sums.add(who, row.outcome, (present, outcomes))
        else:
            self._sums.add(who, row.outcome)
        results[who] = row.outcome

    def _posterior(self) -> Posterior:
        if self._beliefs is None:
            self._beliefs = posterior(self._sums, self.terms.sign, self._handicaps)
        return self._beliefs

    def _decide(self) -> Trial | Stop:
        if self._open:
            return Trial(self.choice(), next(iter(self._open)))
        if self.terms.trials_count and self._uses_left() < 1:
            return Stop.USES_DONE
        if self.terms.max_trials is not None and self._bought >= self.terms.max_trials:
            return Stop.MAX_TRIALS
        given = self._sums.own[COUNT] + self._waiting
        return self._next_job(given) if self.terms.trials_count else self._next_paid(given)

    def _uses_left(self) -> float:
        """A job that is tried again is still one use; each trial without an instance is one."""
        return self._uses - len(self._jobs) - max(self._jobs[None] - 1, 0)

    def _warming_up(self, beliefs: Posterior) -> bool:
        """Whether too little is known of the noise to weigh a trial against its cost."""
        counts = beliefs.counts
        fewest = counts.min()
        if fewest == 0 or counts.sum() - len(counts) < _REPEATS:
            return True
        if beliefs.varies:
            return False
        close = beliefs.merit >= beliefs.merit.max() - 6 * np.sqrt(beliefs.noise)
        return bool(fewest < (_ROUNDS_TIED if np.count_nonzero(close) > 1 else _ROUNDS_CONSTANT))

    def _next_job(self, given: Floats) -> Trial | Stop:
        instance = self._schedule.unused()
        if instance is None:
            return Stop.NO_INSTANCES
        beliefs = self._posterior()
        if not beliefs.counts.all() or (self._warming_up(beliefs) and given.min() < _ROUNDS_UNSEEN + self._uses / 50):
            who = given.argmin()
        else:
            who = rules.next_job(beliefs, given, self._uses_left() - 1)
        return Trial(self.alternatives[who], instance)

    def _next_paid(self, given: Floats) -> Trial | Stop:
        if len(self.alternatives) == 1:
            return Stop.ONE_ALTERNATIVE
        beliefs = self._posterior()
        costs = self._costs
        if costs is None:
            if self._sums.lowest < 0:
                raise InputError("The outcomes are taken as run times, but some are negative. Check them.")
            costs = self.terms.value * beliefs.run_times()
        merits, who, partners = self._candidates(beliefs, given, costs / self.terms.value)
        wanted = merits > 1
        possible = wanted & self._schedule.available(who)
        affordable = possible
        if self.terms.budget is not None:
            left = self.terms.budget * (1 + 1e-12) - self._spent - costs @ self._waiting
            affordable = possible & (costs[who] <= left) & (left > 0 or self._costs is not None)
        if affordable.any():
            best = (merits * affordable).argmax()
            return Trial(self.alternatives[who[best]], self._schedule.next_for(int(who[best]), int(partners[best])))
        if self._outstanding:
            return Stop.WAITING
        return Stop.BUDGET if possible.any() else Stop.NO_INSTANCES if wanted.any() else Stop.NOT_WORTH_IT

    def _candidates(self, beliefs: Posterior, given: Floats, prices: Floats) -> tuple[Floats, Any, Any]:
        """The merit of each possible trial (over 1 is worth buying), its alternative, and the one to pair it with."""
        everyone = np.arange(len(given))
        if self._warming_up(beliefs):
            # Even a wild guess at the noise settles the matter when one trial costs more than all the uses.
            hopeless = (
                beliefs.varies and beliefs.counts.all() and prices.min() > 10 * self._uses * beliefs.noise.max() ** 0.5
            )
            wanted = (given < _ROUNDS_UNSEEN) | (given <= beliefs.counts.min())
            return (1 + 1 / (1 + given)) * (wanted & (not hopeless)), everyone, np.full_like(everyone, given.argmax())
        hurdle = rules.hurdle(beliefs.skew, beliefs.scale, prices if self._costs is None else None, self._uses)
        merits = rules.paired_returns(beliefs, given, prices, self._uses) / hurdle
        who = np.where(rules.behind(beliefs, given), everyone, beliefs.leader)
        partners = everyone + beliefs.leader - who
        if not self._uneven:
            return merits, who, partners
        alone = rules.single_returns(beliefs, given, prices, self._uses) / hurdle
        return np.append(merits, alone), np.append(who, everyone), np.append(partners, partners * 0 + beliefs.leader)
