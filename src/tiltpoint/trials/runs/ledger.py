"""What has been run, and how each run is judged."""

from collections.abc import Collection, Iterator
from enum import StrEnum

from tiltpoint.trials.runs.inputs import Job
from tiltpoint.trials.runs.records import Attempt, History

TIMEOUT_FACTOR = 2
"""A run that is cut off counts this many time limits: its own, and one for the work that remains."""
FAILURE_FACTOR = 10
"""A run that fails counts this many times the longest run, so that failing early never pays."""


class RunStatus(StrEnum):
    DONE = "done"
    FAILED = "failed"
    TIMED_OUT = "timed out"


class Ledger:
    """At most one run for each command and job."""

    def __init__(self, commands: Collection[str], *, ok_exit: Collection[int]) -> None:
        self.commands = tuple(commands)
        self.ok_exit = frozenset(ok_exit)
        self.history: History = {}
        self.count = 0
        self.seconds = 0.0
        self.longest = 0.0
        self.only_failures = True
        self.done = dict.fromkeys(commands, 0)
        """How many runs each command has completed."""
        self.outdone = dict.fromkeys(commands, 0)
        """How often each command failed on a job that another completed."""

    def add(self, attempt: Attempt) -> None:
        """Enter a run."""
        was_done = self.is_done(attempt.job)
        runs = self.history.setdefault(attempt.job, {})
        runs[attempt.command] = attempt
        self.count += 1
        self.seconds += attempt.finished.seconds
        self.longest = max(self.longest, attempt.finished.seconds)
        self.only_failures &= self.status(attempt) is RunStatus.FAILED
        self.done[attempt.command] += self.status(attempt) is RunStatus.DONE
        if self.is_done(attempt.job):
            for run in [attempt] if was_done else runs.values():
                self.outdone[run.command] += self.status(run) is RunStatus.FAILED

    def __iter__(self) -> Iterator[Attempt]:
        return (attempt for runs in self.history.values() for attempt in runs.values())

    def status(self, attempt: Attempt) -> RunStatus:
        """Judged by today's ``ok_exit``, so that putting that right costs no run."""
        if attempt.finished.timed_out:
            return RunStatus.TIMED_OUT
        return RunStatus.DONE if attempt.finished.exit_code in self.ok_exit else RunStatus.FAILED

    def statuses(self, job: Job) -> set[RunStatus]:
        """How the job's runs have ended."""
        return set(map(self.status, self.history.get(job, {}).values()))

    def is_done(self, job: Job) -> bool:
        return RunStatus.DONE in self.statuses(job)

    def untried(self, job: Job) -> list[str]:
        """The commands that have not run the job."""
        return [command for command in self.commands if command not in self.history.get(job, {})]

    def is_void(self, job: Job) -> bool:
        """Whether every command failed, which says much about the instance and nothing about them."""
        return self.statuses(job) == {RunStatus.FAILED} and not self.untried(job)

    def charge(self, attempt: Attempt) -> float:
        """The seconds that a run counts for when commands are compared."""
        match self.status(attempt):
            case RunStatus.DONE:
                return attempt.finished.seconds
            case RunStatus.TIMED_OUT:
                return TIMEOUT_FACTOR * attempt.finished.seconds
            case RunStatus.FAILED:
                return FAILURE_FACTOR * self.longest
