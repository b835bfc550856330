"""Trials bought one after another, each chosen in the light of the results so far."""

from collections.abc import Hashable, Iterable
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from tiltpoint.questions.trials.estimates import Estimate
from tiltpoint.questions.trials.normal import excess, shift
from tiltpoint.questions.trials.planning import plan
from tiltpoint.questions.trials.sample import Observation, Observations, checked, distinct_names, split
from tiltpoint.questions.trials.schedule import Schedule
from tiltpoint.questions.trials.terms import Cost, PerAlternative, Terms, per_alternative


class Trial(NamedTuple):
    """A trial to run."""

    alternative: str
    instance: Hashable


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
    """Ask for a trial, run it, tell the outcome, until ``ask`` returns None."""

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
        names, self._rows, _ = split(observations)
        self.alternatives = distinct_names([*alternatives, *names])
        self._schedule = Schedule(len(self.alternatives), instances)
        self._given = np.zeros(len(self.alternatives))
        for name, instance, _ in self._rows:
            self._schedule.take(self.alternatives.index(name), instance)
            self._given[self.alternatives.index(name)] += 1
        self._pending: list[Trial] = []
        self._bought: list[Observation] = []

    @property
    def outstanding(self) -> tuple[Trial, ...]:
        return tuple(self._pending)

    @property
    def spent(self) -> float:
        if isinstance(self.terms.cost, str):
            return self.terms.value * sum(row.outcome for row in self._bought)
        each = per_alternative(self.terms.cost or 0, self.alternatives, "cost")  # type: ignore[arg-type]
        return float(sum(each[self.alternatives.index(row.alternative)] for row in self._bought))

    @property
    def stop(self) -> Stop | None:
        decision = self._decide()
        return decision if isinstance(decision, Stop) else None

    def ask(self) -> Trial | None:
        trial = self._decide()
        if isinstance(trial, Stop):
            return None
        self._take(trial)
        return trial

    def _take(self, trial: Trial) -> None:
        self._pending.append(trial)
        self._schedule.take(self.alternatives.index(trial.alternative), trial.instance)
        self._given[self.alternatives.index(trial.alternative)] += 1

    def tell(self, trial: Trial, outcome: float) -> None:
        row = checked((*trial, outcome))
        if trial not in self._pending:
            self._take(trial)
        self._pending.remove(trial)
        self._rows.append(row)
        self._bought.append(row)

    def cancel(self, trial: Trial) -> None:
        self._pending.remove(trial)
        self._schedule.release(self.alternatives.index(trial.alternative), trial.instance)
        self._given[self.alternatives.index(trial.alternative)] -= 1

    def estimates(self) -> tuple[Estimate, ...]:
        terms = self.terms
        seen = {row.alternative for row in self._rows}
        known = (
            plan(
                self._rows,
                lower_is_better=terms.lower_is_better,
                uses=1,
                cost=1,
                value=terms.value,
                method="prior-best",
                sigma=None if len(self._rows) > len(seen) else 1,
            ).estimates
            if seen
            else ()
        )
        found = {estimate.name: estimate for estimate in known}
        return tuple(found.get(name, Estimate(name, 0, 0, 0, 0, 0)) for name in self.alternatives)

    def ranking(self) -> list[str]:
        return [e.name for e in sorted(self.estimates(), key=lambda e: (not e.observations, -self.terms.sign * e.mean))]

    def choice(self) -> str:
        return self.ranking()[0]

    def _decide(self) -> Trial | Stop:
        terms, rows = self.terms, [*self._bought, *self._pending]
        left = (terms.uses or 0) - terms.trials_count * len({row.instance for row in rows})
        if left < 1:
            return Stop.USES_DONE
        if terms.max_trials is not None and len(rows) >= terms.max_trials:
            return Stop.MAX_TRIALS
        if terms.budget is not None and self.spent >= terms.budget:
            return Stop.BUDGET
        if len(self.alternatives) == 1 and not terms.trials_count:
            return Stop.ONE_ALTERNATIVE
        who = partner = int(self._given.argmin())
        counts, mean, sd, sigma, _ = np.array([e[1:] for e in self.estimates()], float).T
        if self._given[who] >= 3 and counts.min() >= 2:
            merit = terms.sign * mean
            partner = int(merit.argmax())
            gap = merit[partner] - merit
            gap[partner] = np.sort(gap)[min(1, len(gap) - 1)]
            steps = np.array([[1.0], [4.0], [16.0]])
            moves = (
                shift(1 / (1 / (sd**2 + 1e-30) + (self._given - counts) / (sigma**2 + 1e-30)), sigma**2, steps) + 1e-30
            )
            worth = (left * moves * excess(-gap / moves) / steps).max(axis=0)
            worth += (
                merit
                if terms.trials_count
                else -(
                    mean
                    if isinstance(terms.cost, str)
                    else per_alternative(terms.cost or 0, self.alternatives, "cost") / terms.value
                )
            )  # type: ignore[arg-type]
            who = int(worth.argmax())
            if not terms.trials_count and worth[who] <= 0:
                return Stop.WAITING if self._pending else Stop.NOT_WORTH_IT
        instance = self._schedule.unused() if terms.trials_count else self._schedule.next_for(who, partner)
        return Stop.NO_INSTANCES if instance is None else Trial(self.alternatives[who], instance)
