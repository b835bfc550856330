"""Which command runs which job next: a campaign's advice, with retries and a watch on failures."""

from collections.abc import Sequence
from typing import cast

from tiltpoint.trials.campaign import Campaign, Stop, Trial
from tiltpoint.trials.estimates import Estimate
from tiltpoint.trials.runs.inputs import Job
from tiltpoint.trials.runs.ledger import Ledger, RunStatus
from tiltpoint.trials.runs.records import Attempt

STRIKES = 3
"""A command that has completed nothing is set aside after failing this many jobs that others completed."""

CONFIRMATIONS = 10
"""A command is chosen only after completing this many runs, or a tenth of its later uses if that is fewer."""

_REBUILD_GROWTH = 1.05


class Dispatcher:
    """Hands out each pair of a command and a job at most once. It runs nothing itself.

    With ``uses``, the runs are trials, paid for by their own time, before that many later uses of the best
    command. Without, every job is to be done once, and each run both does a job and teaches.
    """

    def __init__(
        self,
        ledger: Ledger,
        jobs: Sequence[Job],
        *,
        uses: float | None,
        budget: float | None,
        max_trials: int | None,
    ) -> None:
        self.ledger = ledger
        self.jobs = jobs
        self._uses = uses
        self._budget = budget
        self._max_trials = max_trials
        self._running: dict[Job, set[str]] = {}
        self._retries = dict.fromkeys(filter(self._needs_retry, ledger.history))
        self._rebuild()

    def ask(self) -> tuple[str, Job] | None:
        """The next run, or ``None`` if there is none before more results are in."""
        if self._limit() is not None:
            return None
        # Rebuilding at every change would take quadratic time on a list with many broken instances.
        if self._stale and self.ledger.count >= _REBUILD_GROWTH * self._built_at:
            self._rebuild()
        run = self._retry() or self._advice()
        if run is None and self._stale:
            self._rebuild()
            run = self._advice()
        if run is not None:
            self._running.setdefault(run[1], set()).add(run[0])
        return run

    def tell(self, attempt: Attempt) -> None:
        """Take the result of a run that ``ask`` gave."""
        ledger, job = self.ledger, attempt.job
        self._running[job].remove(attempt.command)
        if not self._running[job]:
            del self._running[job]
        longest = ledger.longest
        ledger.add(attempt)
        self._teach(attempt)
        self._stale |= (
            (self._charged_failure and ledger.longest > longest)
            or ledger.is_void(job)
            or self._contenders() != self._taught
        )
        if job not in self._running and self._needs_retry(job):
            self._retries[job] = None

    def stop(self) -> Stop | None:
        """Why the choosing ended, once ``ask`` gives nothing and nothing runs. A job list has no reason."""
        return None if self._uses is None else self._limit() or self._campaign.stop

    def progress(self) -> tuple[int, int | None]:
        """Jobs begun out of all or, while choosing, trials run out of the most allowed."""
        if self._uses is None:
            return len(self.ledger.history), len(self.jobs)
        return self.ledger.count, self._max_trials

    def ranking(self) -> list[str]:
        """All commands, best first. One that has completed a run is ahead of all that have not."""
        aside = [command for command in self.ledger.commands if command not in self._taught]
        return sorted([*self._campaign.ranking(), *aside], key=lambda command: not self.ledger.done[command])

    def estimates(self) -> dict[str, Estimate]:
        """What is believed about each command that has been observed and not set aside."""
        if self._stale:
            self._rebuild()
        return {estimate.name: estimate for estimate in self._campaign.estimates() if estimate.observations}

    def _limit(self) -> Stop | None:
        # Counted here, as the campaign knows only charges, and no runs of the commands set aside.
        if self._budget is not None and self.ledger.seconds >= self._budget:
            return Stop.BUDGET
        started = self.ledger.count + sum(map(len, self._running.values()))
        return Stop.MAX_TRIALS if self._max_trials is not None and started >= self._max_trials else None

    def _needs_retry(self, job: Job) -> bool:
        statuses = self.ledger.statuses(job)
        # A trial that times out has served its purpose; one that fails may have met a broken instance.
        wanted = self._uses is None or RunStatus.FAILED in statuses
        return wanted and RunStatus.DONE not in statuses and bool(self.ledger.untried(job))

    def _retry(self) -> tuple[str, Job] | None:
        while self._retries:
            job, _ = self._retries.popitem()
            if job not in self._running and self._needs_retry(job):
                command = min(self.ledger.untried(job), key=self.ranking().index)
                self._announce(command, job)
                return command, job
        return None

    def _advice(self) -> tuple[str, Job] | None:
        trial = self._campaign.ask()
        return self._confirmation() if trial is None else (trial.alternative, cast(Job, trial.instance))

    def _confirmation(self) -> tuple[str, Job] | None:
        """Another run of the leader. Three runs can show that it is fast, but not that it seldom fails."""
        if self._uses is None or self._running:
            return None
        leader = self.ranking()[0]
        if 0 < self.ledger.done[leader] < min(CONFIRMATIONS, self._uses // 10):
            for job in self.jobs:
                if leader in self.ledger.untried(job):
                    return leader, job
        return None

    def _announce(self, command: str, job: Job) -> None:
        """Keep the campaign from asking for a run that is under way without its knowledge."""
        if command in self._taught:
            self._campaign.start(Trial(command, job))

    def _contenders(self) -> list[str]:
        # The charges of a command that never works would drown the differences between the others.
        ledger = self.ledger
        return [name for name in ledger.commands if ledger.done[name] or ledger.outdone[name] < STRIKES]

    def _teach(self, attempt: Attempt) -> None:
        if attempt.command in self._taught:
            self._campaign.tell(Trial(attempt.command, attempt.job), self.ledger.charge(attempt))
            self._charged_failure |= self.ledger.status(attempt) is RunStatus.FAILED

    def _rebuild(self) -> None:
        """Start the campaign again, as charges, contenders or void jobs have changed since it was told."""
        ledger = self.ledger
        void = set(filter(ledger.is_void, ledger.history))
        closed = void if self._uses is not None else {*ledger.history, *self._running}
        self._taught = self._contenders()
        self._campaign = Campaign(
            alternatives=self._taught,
            instances=[job for job in self.jobs if job not in closed],
            lower_is_better=True,
            uses=max(1, len(self.jobs) - len(void)) if self._uses is None else self._uses,
            trials_count=self._uses is None,
            cost=None if self._uses is None else "outcome",
        )
        self._stale = self._charged_failure = False
        self._built_at = ledger.count
        for attempt in ledger:
            if attempt.job not in void:
                self._teach(attempt)
        for job, commands in self._running.items():
            for command in commands:
                self._announce(command, job)
