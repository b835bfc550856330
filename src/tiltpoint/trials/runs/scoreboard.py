"""What has been run, and how each run is judged."""

import math
from collections import Counter
from collections.abc import Collection, Iterator
from enum import StrEnum
from pathlib import Path

from tiltpoint.trials.runs.inputs import Job
from tiltpoint.trials.runs.judge import RunJudge
from tiltpoint.trials.runs.records import LoggedRun

TIMEOUT_FACTOR = 2
"""A run that times out counts this many time limits: its own, and one for the work that remains."""
FAILURE_FACTOR = 10
"""A run that fails counts this many times the worst run, so that failing early never pays."""


class RunStatus(StrEnum):
    """How a run ended."""

    DONE = "done"
    FAILED = "failed"
    TIMED_OUT = "timed out"
    CUT = "cut"
    """Stopped before the time limit, to try something else. It is no failure."""


class Scoreboard:
    """All runs, judged by today's settings, so that putting those right costs no run."""

    def __init__(
        self,
        commands: Collection[str],
        *,
        ok_exit: Collection[int],
        time_limit: float | None = None,
        judge: RunJudge = RunJudge(),  # noqa: B008
        output: Path = Path(),
    ) -> None:
        self.commands = tuple(commands)
        self.ok_exit = frozenset(ok_exit)
        self.time_limit, self.judge, self.output = time_limit, judge, output
        self.history: dict[Job, dict[str, LoggedRun]] = {}
        """For each job begun, each command's one run that was not cut."""
        self.cuts: Counter[tuple[str, Job]] = Counter()
        self.outcomes: dict[LoggedRun, float] = {}
        """Those of the runs that are done."""
        self.seconds = 0.0
        self.only_failures = True
        self.done = dict.fromkeys(commands, 0)
        """How many runs each command has completed."""
        self.outdone = dict.fromkeys(commands, 0)
        """How often each command failed on a job that another completed."""
        self.opened = dict.fromkeys(commands, 0)
        """The number of the last job that each command was the first to run."""
        self._runs: list[LoggedRun] = []
        self._longest = 0.0
        self._lowest, self._highest = math.inf, -math.inf
        self._mean = self._scatter = 0.0

    def add(self, run: LoggedRun) -> None:
        """Enter a run."""
        if (outcome := self.outcome(run)) is not None:
            self._note_outcome(run, outcome)
        self._runs.append(run)
        self.seconds += run.seconds
        self._longest = max(self._longest, run.seconds)
        if run.job not in self.history:
            self.history[run.job] = {}
            self.opened[run.command] = len(self.history)
        if run.cut:
            self.cuts[run.command, run.job] += 1
            return
        was_done, runs = self.is_done(run.job), self.history[run.job]
        runs[run.command] = run
        self.only_failures &= self.status(run) is RunStatus.FAILED
        if self.is_done(run.job):
            for each in [run] if was_done else runs.values():
                self.outdone[each.command] += self.status(each) is RunStatus.FAILED

    def __iter__(self) -> Iterator[LoggedRun]:
        return iter(self._runs)

    def __len__(self) -> int:
        return len(self._runs)

    def outcome(self, run: LoggedRun) -> float | None:
        """What any run achieved; ``None`` unless it is done."""
        return self.judge.outcome(run, self.output / run.output) if run.exit_code in self.ok_exit else None

    def status(self, run: LoggedRun) -> RunStatus:
        """How a run that was entered has ended."""
        if run.exit_code is None:
            return RunStatus.CUT if run.cut else RunStatus.TIMED_OUT
        return RunStatus.DONE if run in self.outcomes else RunStatus.FAILED

    def statuses(self, job: Job) -> set[RunStatus]:
        """How the job's runs have ended, leaving out those that were cut."""
        return set(map(self.status, self.history.get(job, {}).values()))

    def is_done(self, job: Job) -> bool:
        return RunStatus.DONE in self.statuses(job)

    def untried(self, job: Job) -> list[str]:
        """The commands that have not run the job, or only until they were cut."""
        return [command for command in self.commands if command not in self.history.get(job, {})]

    def is_void(self, job: Job) -> bool:
        """Whether every command failed, which says much about the instance and nothing about them."""
        return self.statuses(job) == {RunStatus.FAILED} and not self.untried(job)

    @property
    def by_time(self) -> bool:
        return self.judge.measure == "time"

    @property
    def spread(self) -> float:
        """The standard deviation of all outcomes."""
        return math.sqrt(self._scatter / max(1, len(self.outcomes) - 1))

    @property
    def penalty(self) -> float:
        """What a failed run counts for. It is far worse than any outcome so far, whatever their signs."""
        if self.by_time:
            return max(FAILURE_FACTOR * self._longest, self.time_limit or 0)
        lowest, highest = (self._lowest, self._highest) if self.outcomes else (0.0, 0.0)
        margin = (FAILURE_FACTOR - 1) * (max(highest, 0) - min(lowest, 0) or 1)
        return highest + margin if self.judge.lower_is_better else lowest - margin

    def charge(self, run: LoggedRun) -> float:
        """What a run counts for when commands are compared. A cut one would have taken longer than this."""
        match self.status(run):
            case RunStatus.DONE:
                return self.outcomes[run]
            case RunStatus.CUT:
                return run.seconds
            case RunStatus.TIMED_OUT if self.by_time:
                return TIMEOUT_FACTOR * run.seconds
            case _:
                return self.penalty

    def _note_outcome(self, run: LoggedRun, outcome: float) -> None:
        self.outcomes[run] = outcome
        self.done[run.command] += 1
        self._lowest, self._highest = min(self._lowest, outcome), max(self._highest, outcome)
        step = outcome - self._mean
        self._mean += step / len(self.outcomes)
        self._scatter += step * (outcome - self._mean)
