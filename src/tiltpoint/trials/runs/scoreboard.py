"""What has been run, and how each run is judged."""

from collections.abc import Collection, Iterator
from enum import StrEnum

from tiltpoint.trials.runs.inputs import Job
from tiltpoint.trials.runs.records import History, LoggedRun

TIMEOUT_FACTOR = 2
"""A run that is cut off counts this many time limits: its own, and one for the work that remains."""
FAILURE_FACTOR = 10
"""A run that fails counts this many times the longest run, so that failing early never pays."""


class RunStatus(StrEnum):
    DONE = "done"
    FAILED = "failed"
    TIMED_OUT = "timed out"


class Scoreboard:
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

    def add(self, run: LoggedRun) -> None:
        """Enter a run."""
        was_done = self.is_done(run.job)
        runs = self.history.setdefault(run.job, {})
        runs[run.command] = run
        self.count += 1
        self.seconds += run.seconds
        self.longest = max(self.longest, run.seconds)
        self.only_failures &= self.status(run) is RunStatus.FAILED
        self.done[run.command] += self.status(run) is RunStatus.DONE
        if self.is_done(run.job):
            for each in [run] if was_done else runs.values():
                self.outdone[each.command] += self.status(each) is RunStatus.FAILED

    def __iter__(self) -> Iterator[LoggedRun]:
        return (run for runs in self.history.values() for run in runs.values())

    def status(self, run: LoggedRun) -> RunStatus:
        """Judged by today's ``ok_exit``, so that putting that right costs no run."""
        if run.exit_code is None:
            return RunStatus.TIMED_OUT
        return RunStatus.DONE if run.exit_code in self.ok_exit else RunStatus.FAILED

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

    def charge(self, run: LoggedRun) -> float:
        """The seconds that a run counts for when commands are compared."""
        match self.status(run):
            case RunStatus.DONE:
                return run.seconds
            case RunStatus.TIMED_OUT:
                return TIMEOUT_FACTOR * run.seconds
            case RunStatus.FAILED:
                return FAILURE_FACTOR * self.longest
