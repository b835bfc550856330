"""Trials bought one after another, each chosen in the light of the results so far."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import listing
from tiltpoint.base.settings import setting
from tiltpoint.trials.beliefs import tuning
from tiltpoint.trials.beliefs.estimates import Estimate, estimates
from tiltpoint.trials.beliefs.independent import independent
from tiltpoint.trials.beliefs.normal import Floats
from tiltpoint.trials.beliefs.posterior import Posterior
from tiltpoint.trials.beliefs.sample import Observations, Successes, Unfinished, checked, distinct_names, split
from tiltpoint.trials.beliefs.tails import SLACK
from tiltpoint.trials.campaigns import rules
from tiltpoint.trials.campaigns.history import History
from tiltpoint.trials.campaigns.knowledge import Knowledge
from tiltpoint.trials.campaigns.schedule import Schedule
from tiltpoint.trials.campaigns.trial import Stop, Trial
from tiltpoint.trials.terms import Cost, PerAlternative, Terms, check_positive, per_alternative

__all__ = ["Campaign", "Stop", "Trial"]

_ROUNDS_UNSEEN = 3
"""How many trials of each alternative are handed out before any result is in."""
_EXACT = 30
"""For so many trials, each is chosen on a fit to all the results."""


class Campaign:
    """Ask for a trial, run it and tell its outcome, until ``ask`` returns None; then take the ``choice``.

    Several trials may be outstanding, and be told in any order. The observations and the outstanding trials are
    its whole state, so a campaign can be rebuilt from a table at any time. (A long one refits its model only as
    the results grow by a few percent, so its rebuilt twin may be better informed.)

    With a ``time_limit``, stop each run after ``trial.limit``. Paid trials are then mostly short. Where trials count
    as uses, a job's instance comes again until a run finishes it or has had the whole time limit.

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
        time_limit: The longest that a run may last, in the outcomes' unit. Outcomes must then be run times.
            An observation at the limit or above did not finish; give one that was cut earlier as ``Unfinished``.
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
        if time_limit is not None and not lower_is_better:
            raise InputError(f"With {setting('time_limit')}, outcomes are run times, so lower must be better.")
        self.time_limit = None if time_limit is None else float(time_limit)
        self._cutting = cut and time_limit is not None and self.terms.timed
        names, rows, stated = split(observations)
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
        self._history = History(self.alternatives, self.time_limit, timed=self._costs is None)
        takers = defaultdict(list)
        for row in rows:
            self._history.add(self._position[row[0]], row)
            takers[row[1]].append(self._position[row[0]])
        for instance, each in takers.items():
            self._schedule.take(dict.fromkeys(each), instance)
        self._knowledge: Knowledge | None = None
        self._open: dict[Hashable, None] = {}
        """The jobs that were cut and are not running."""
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

        For a run that was stopped, give the time that it ran and ``finished=False``. If it had the whole time limit,
        it counts for that limit or for ``outcome``, whichever is more; so a failure can be given a penalty.
        """
        name, instance, outcome = checked((*trial, outcome))
        who, spent = self._who(name), outcome
        handed = next((each for each in self._outstanding if each == (name, instance)), None)
        if not finished or isinstance(outcome, Unfinished):
            outcome = Unfinished(max(outcome, getattr(trial, "limit", None) or getattr(handed, "limit", None) or 0))
        self._history.check(name, spent)
        self._history.add(who, (name, instance, outcome))
        if handed is None:
            self.start(trial)
        self._outstanding.remove(trial)
        self._waiting[who] -= 1
        trials = outcome.trials if isinstance(outcome, Successes) else 1
        self._bought += trials - 1
        if trials > 1:
            self._jobs[None] += trials - 1
        self._spent += self.terms.value * spent if self._costs is None else trials * float(self._costs[who])
        self._reopen(instance)

    def cancel(self, trial: Trial) -> None:
        """Give back a trial that was not run. It costs nothing, and may be handed out again."""
        if trial not in self._outstanding:
            raise InputError(f"{trial!r} is not outstanding, so it cannot be given back.")
        who, instance = self._who(trial[0]), trial[1]
        self._outstanding.remove(trial)
        if not self._history.has(who, instance) and trial not in self._outstanding:
            self._schedule.release(who, instance)
        self._waiting[who] -= 1
        self._jobs -= Counter([instance])
        self._bought -= 1
        self._reopen(instance)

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
        beliefs = independent(self.alternatives, self._known().sample.means, self._posterior(), paired=False)
        return estimates(beliefs, self.terms)

    def record(self) -> dict[str, Any]:
        """The state as plain values, ready for JSON if the instances are."""
        stop, known = self.stop, self._posterior().counts.any()
        return {
            "lower_is_better": bool(self.terms.lower_is_better),
            "choice": self.choice() if known else None,
            "outstanding": [
                trial._asdict() | ({} if trial.limit is None else {"limit": trial.limit}) for trial in self._outstanding
            ],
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

    def _reopen(self, job: Hashable) -> None:
        running = any(trial.instance == job for trial in self._outstanding)
        if self.terms.trials_count and job in self._jobs and self._history.is_open(job) and not running:
            self._open[job] = None

    def _known(self, *, roughly: bool = False) -> Knowledge:
        """What the results show. Quick runs cannot wait for a fit after each, so ``roughly`` lets it lag a little."""
        known, size = self._knowledge, len(self._history.rows)
        if known is None or size > known.size * (1 + known.lag * (roughly and self._bought > _EXACT)):
            known = self._knowledge = Knowledge(self._history, self.terms, self._handicaps, cutting=self._cutting)
        return known

    def _posterior(self) -> Posterior:
        return self._known().beliefs

    def _decide(self) -> Trial | Stop:
        if self.terms.trials_count and not self._open and self._uses_left() < 1:
            return Stop.USES_DONE
        if self.terms.max_trials is not None and self._bought >= self.terms.max_trials:
            return Stop.MAX_TRIALS
        if self.terms.trials_count:
            return self._next_job(self._known(roughly=True))
        if len(self.alternatives) == 1:
            return Stop.ONE_ALTERNATIVE
        decision = self._next_paid(self._known(roughly=True))
        return self._next_paid(self._known()) if isinstance(decision, Stop) else decision

    def _uses_left(self) -> float:
        """A job that is tried again is still one use; each trial without an instance is one."""
        return self._uses - len(self._jobs) - max(self._jobs[None] - 1, 0)

    def _given(self, known: Knowledge) -> Floats:
        """Each alternative's observations, with the trials that are outstanding or not yet learnt from."""
        given: Floats = known.sample.counts + (np.array(self._history.counts) - known.counts) + self._waiting
        return given

    def _next_job(self, known: Knowledge) -> Trial | Stop:
        job = next(iter(self._open)) if self._open else self._schedule.unused()
        if job is None:
            return Stop.NO_INSTANCES
        left = max(self._uses_left() - 1, 0)
        if slices := known.slices(left / self._uses):
            due = (each for each in slices if self._history.reached(each[0], job) * SLACK < each[1])
            who, limit = next(due, slices[-1])
            return Trial(self.alternatives[who], job, limit)
        beliefs, given = known.beliefs, self._given(known)
        if self._open:
            return Trial(self.ranking()[0], job, self.time_limit)
        if not beliefs.counts.all() or (known.warming_up and given.min() < _ROUNDS_UNSEEN + self._uses / 50):
            who = int(given.argmin())
        else:
            who = int(rules.next_job(beliefs, given, left))
        return Trial(self.alternatives[who], job, known.limit(who))

    def _next_paid(self, known: Knowledge) -> Trial | Stop:
        if self._costs is None and known.sample.extremes[0].min() < 0:
            raise InputError("The outcomes are taken as run times, but some are negative. Check them.")
        costs = self.terms.value * known.head.run_time if self._costs is None else self._costs
        merits, who, partners = self._candidates(known, costs / self.terms.value)
        wanted = merits > 1
        possible = wanted & self._schedule.available(who)
        left = np.inf if self.terms.budget is None else self.terms.budget * (1 + 1e-12) - self._spent
        left -= float(costs @ self._waiting)
        affordable = possible & (costs[who] <= left) & (left > 0 or self._costs is not None)
        best = (merits * affordable).argmax()
        chosen = int(who[best]) if affordable[best] else None
        if repeat := self._repeat(known, chosen, max(merits[best] * affordable[best], 1), left):
            return repeat
        if chosen is not None:
            instance = self._schedule.next_for(chosen, int(partners[best]))
            return Trial(self.alternatives[chosen], instance, known.limit(chosen))
        if self._outstanding:
            return Stop.WAITING
        return Stop.BUDGET if possible.any() else Stop.NO_INSTANCES if wanted.any() else Stop.NOT_WORTH_IT

    def _candidates(self, known: Knowledge, prices: Floats) -> tuple[Floats, Any, Any]:
        """The merit of each possible trial (over 1 is worth buying), its alternative, and the one to pair it with."""
        beliefs, given = known.head, self._given(known)
        everyone = np.arange(len(given))
        if known.warming_up:
            # Even a wild guess at the noise settles the matter when one trial costs more than all the uses.
            hopeless = (
                beliefs.varies and beliefs.counts.all() and prices.min() > 10 * self._uses * beliefs.noise.max() ** 0.5
            )
            wanted = (given < _ROUNDS_UNSEEN) | (given <= beliefs.counts.min())
            return (1 + 1 / (1 + given)) * (wanted & (not hopeless)), everyone, np.full_like(everyone, given.argmax())
        persistence = 1 + tuning.PERSISTENCE / np.minimum(given, given[beliefs.leader]) * known.cuts_paid_trials
        merits = rules.paired_returns(beliefs, given, prices, self._uses, persistence)
        if self._costs is None and not known.shows_tail:
            merits = np.maximum(merits, rules.insurance(beliefs, given, self._uses))
        who = np.where(rules.behind(beliefs, given), everyone, beliefs.leader)
        partners = everyone + beliefs.leader - who
        if not self._uneven:
            return merits, who, partners
        alone = rules.single_returns(beliefs, given, prices, self._uses)
        return np.append(merits, alone), np.append(who, everyone), np.append(partners, partners * 0 + beliefs.leader)

    def _repeat(self, known: Knowledge, chosen: int | None, merit: float, left: float) -> Trial | None:
        """A cut run to make again with a longer limit, in place of a new trial of ``chosen`` of this ``merit``."""
        if known.tails is None or self.time_limit is None or not self._history.cuts or known.warming_up or left <= 0:
            return None
        # A run that was cut well before today's limit flatters its alternative.
        who = int(known.head.leader) if chosen is None else chosen
        wanted = [(who, known.limit(who) or self.time_limit)]
        rerun = np.array(self._history.repeats) - known.repeats
        for trial in self._outstanding:
            rerun[self._position[trial.alternative]] += self._history.has(self._position[trial[0]], trial[1])
        returns = rules.tail_returns(known.head, known.tails, rerun, self._uses)
        returns *= self.terms.value * known.tails.run_time <= left
        wanted += [(int(at), self.time_limit) for at in np.argsort(-returns)[: np.count_nonzero(returns > merit)]]
        for who, limit in wanted:
            for instance in self._history.cut_before(who, limit / SLACK):
                if (trial := Trial(self.alternatives[who], instance, limit)) not in self._outstanding:
                    return trial
        return None
