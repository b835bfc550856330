"""Which command runs which job next: a campaign's advice, with retries and a watch on failures."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import cast

from tiltpoint.trials.beliefs.estimates import Estimate
from tiltpoint.trials.campaigns.campaign import Campaign, Stop, Trial
from tiltpoint.trials.runs.inputs import Job
from tiltpoint.trials.runs.records import LoggedRun
from tiltpoint.trials.runs.scoreboard import RunStatus, Scoreboard

STRIKES = 3
"""A command that has completed nothing is set aside after failing this many jobs that others completed."""

CONFIRMATIONS = 10
"""A command is chosen only after completing this many runs, or a tenth of its later uses if that is fewer."""

_REBUILD_GROWTH = 1.05


@dataclass(eq=False)
class Dispatcher:
    """Hands out each pair of a command and a job at most once. It runs nothing itself.

    With ``uses``, the runs are trials, paid for by their own time, before that many later uses of the best
    command. Without, every job is to be done once, and each run both does a job and teaches.
    """

    board: Scoreboard
    jobs: Sequence[Job]
    _: KW_ONLY
    uses: float | None
    budget: float | None
    max_trials: int | None

    def __post_init__(self) -> None:
        self._running: dict[Job, set[str]] = {}
        self._retries = dict.fromkeys(filter(self._needs_retry, self.board.history))
        self._rebuild()

    def ask(self) -> tuple[str, Job] | None:
        """The next run, or ``None`` if there is none before more results are in."""
        if self._limit() is not None:
            return None
        # Rebuilding at every change would take quadratic time on a list with many broken instances.
        if self._stale and self.board.count >= _REBUILD_GROWTH * self._built_at:
            self._rebuild()
        run = self._retry() or self._advice()
        if run is None and self._stale:
            self._rebuild()
            run = self._advice()
        if run is not None:
            self._running.setdefault(run[1], set()).add(run[0])
        return run

    def tell(self, run: LoggedRun) -> None:
        """Take the result of a run that ``ask`` gave."""
        board, job = self.board, run.job
        self._running[job].remove(run.command)
        if not self._running[job]:
            del self._running[job]
        longest = board.longest
        board.add(run)
        self._teach(run)
        self._stale |= (
            (self._charged_failure and board.longest > longest)
            or board.is_void(job)
            or self._contenders() != self._taught
        )
        if job not in self._running and self._needs_retry(job):
            self._retries[job] = None

    def stop(self) -> Stop | None:
        """Why the choosing ended, once ``ask`` gives nothing and nothing runs. A job list has no reason."""
        return None if self.uses is None else self._limit() or self._campaign.stop

    def progress(self) -> tuple[int, int | None]:
        """Jobs begun out of all or, while choosing, trials run out of the most allowed."""
        if self.uses is None:
            return len(self.board.history), len(self.jobs)
        return self.board.count, self.max_trials

    def ranking(self) -> list[str]:
        """All commands, best first. One that has completed a run is ahead of all that have not."""
        aside = [command for command in self.board.commands if command not in self._taught]
        return sorted([*self._campaign.ranking(), *aside], key=lambda command: not self.board.done[command])

    def estimates(self) -> dict[str, Estimate]:
        """What is believed about each command that has been observed and not set aside."""
        if self._stale:
            self._rebuild()
        return {estimate.name: estimate for estimate in self._campaign.estimates() if estimate.observations}

    def _limit(self) -> Stop | None:
        # Counted here, as the campaign knows only charges, and no runs of the commands set aside.
        if self.budget is not None and self.board.seconds >= self.budget:
            return Stop.BUDGET
        started = self.board.count + sum(map(len, self._running.values()))
        return Stop.MAX_TRIALS if self.max_trials is not None and started >= self.max_trials else None

    def _needs_retry(self, job: Job) -> bool:
        statuses = self.board.statuses(job)
        # A trial that times out has served its purpose; one that fails may have met a broken instance.
        wanted = self.uses is None or RunStatus.FAILED in statuses
        return wanted and RunStatus.DONE not in statuses and bool(self.board.untried(job))

    def _retry(self) -> tuple[str, Job] | None:
        while self._retries:
            job, _ = self._retries.popitem()
            if job not in self._running and self._needs_retry(job):
                command = min(self.board.untried(job), key=self.ranking().index)
                self._announce(command, job)
                return command, job
        return None

    def _advice(self) -> tuple[str, Job] | None:
        trial = self._campaign.ask()
        return self._confirmation() if trial is None else (trial.alternative, cast(Job, trial.instance))

    def _confirmation(self) -> tuple[str, Job] | None:
        """Another run of the leader. Three runs can show that it is fast, but not that it seldom fails."""
        if self.uses is None or self._running:
            return None
        leader = self.ranking()[0]
        if 0 < self.board.done[leader] < min(CONFIRMATIONS, self.uses // 10):
            for job in self.jobs:
                if leader in self.board.untried(job):
                    return leader, job
        return None

    def _announce(self, command: str, job: Job) -> None:
        """Keep the campaign from asking for a run that is under way without its knowledge."""
        if command in self._taught:
            self._campaign.start(Trial(command, job))

    def _contenders(self) -> list[str]:
        # The charges of a command that never works would drown the differences between the others.
        board = self.board
        return [name for name in board.commands if board.done[name] or board.outdone[name] < STRIKES]

    def _teach(self, run: LoggedRun) -> None:
        if run.command in self._taught:
            self._campaign.tell(Trial(run.command, run.job), self.board.charge(run))
            self._charged_failure |= self.board.status(run) is RunStatus.FAILED

    def _rebuild(self) -> None:
        """Start the campaign again, as charges, contenders or void jobs have changed since it was told."""
        board = self.board
        void = set(filter(board.is_void, board.history))
        closed = void if self.uses is not None else {*board.history, *self._running}
        self._taught = self._contenders()
        self._campaign = Campaign(
            alternatives=self._taught,
            instances=[job for job in self.jobs if job not in closed],
            lower_is_better=True,
            uses=max(1, len(self.jobs) - len(void)) if self.uses is None else self.uses,
            trials_count=self.uses is None,
            cost=None if self.uses is None else "outcome",
        )
        self._stale = self._charged_failure = False
        self._built_at = board.count
        for run in board:
            if run.job not in void:
                self._teach(run)
        for job, commands in self._running.items():
            for command in commands:
                self._announce(command, job)
