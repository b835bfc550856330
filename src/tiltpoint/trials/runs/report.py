"""What a run found, as a result and as plain values."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from tiltpoint.tables.table import Table
from tiltpoint.trials.beliefs.estimates import Estimate
from tiltpoint.trials.campaigns.campaign import Stop
from tiltpoint.trials.runs.dispatch import Dispatcher
from tiltpoint.trials.runs.resuming import is_gone
from tiltpoint.trials.runs.scoreboard import RunStatus


@dataclass(frozen=True, slots=True)
class JudgedRun:
    """One run of one command."""

    instance: str
    repeat: int
    command: str
    status: RunStatus
    exit_code: int | None
    seconds: float
    charged: float | None
    """What it counts for in the comparison; ``None`` if it was cut, or every command failed on its instance."""
    output: Path
    """The folder with its ``stdout.txt``, its ``stderr.txt`` and what it wrote to ``{output}``.

    A run that was cut keeps only ``stderr.txt``.
    """
    outcome: float | None
    """What it is judged by, in the report's ``unit``; ``None`` unless it is done."""


@dataclass(frozen=True, slots=True)
class CommandStanding:
    """How one command has fared. One that never ran, or was set aside for failing, has no estimates."""

    command: str
    done: int
    failed: int
    timed_out: int
    cut: int
    seconds: float
    """The time really spent on it."""
    mean: float | None
    """The estimated outcome of a run, charges included."""
    sd: float | None
    """The uncertainty about ``mean``; unknown, like ``chance``, until some command has run twice."""
    chance: float | None
    """The chance that its mean is the best."""


@dataclass(frozen=True, slots=True)
class RunReport:
    """The state of a run at its end, including what earlier sittings did."""

    choice: str | None
    """The command to use; ``None`` if none completed a run."""
    standings: tuple[CommandStanding, ...]
    """Best first."""
    runs: tuple[JudgedRun, ...]
    jobs: int
    """How many jobs there were to do, or to draw trials from."""
    undone: tuple[str, ...]
    """The instances of the jobs that every command tried and none completed."""
    stop: Stop | None
    """Why the choosing ended; ``None`` for a job list."""
    time_limit: float | None
    ok_exit: frozenset[int]
    log: Path
    output: Path
    missing: tuple[JudgedRun, ...]
    """The runs that are done, but whose output is gone."""
    judge: str
    """What the runs are compared by."""
    unit: str | None
    """That of the outcomes: "seconds", "MB", or ``None`` for a command's own number."""
    lower_is_better: bool

    @property
    def seconds(self) -> float:
        """The time of all runs together."""
        return sum(standing.seconds for standing in self.standings)

    @property
    def succeeded(self) -> bool:
        """Whether every job is done or, when choosing, there is a choice."""
        return not self.undone if self.stop is None else self.choice is not None


def build_report(dispatcher: Dispatcher, log: Path) -> RunReport:
    """Sum up a run in which nothing is left to hand out."""
    board = dispatcher.board
    runs = tuple(
        JudgedRun(
            *run.job,
            run.command,
            board.status(run),
            run.exit_code,
            run.seconds,
            None if run.cut or board.is_void(run.job) else board.charge(run),
            board.output / run.output,
            board.outcomes.get(run),
        )
        for run in board
    )
    estimates = dispatcher.estimates()
    spread_known = any(estimate.observations > 1 for estimate in estimates.values())
    standings = tuple(
        _standing(name, runs, estimates.get(name), spread_known=spread_known) for name in dispatcher.ranking()
    )
    return RunReport(
        choice=standings[0].command if standings[0].done else None,
        standings=standings,
        runs=runs,
        jobs=len(dispatcher.jobs),
        undone=tuple(job.instance for job in board.history if not board.is_done(job) and not board.untried(job)),
        stop=dispatcher.stop(),
        time_limit=board.time_limit,
        ok_exit=board.ok_exit,
        log=log,
        output=board.output,
        missing=tuple(run for run in runs if run.status is RunStatus.DONE and is_gone(run.output)),
        judge=board.judge.measure,
        unit=board.judge.unit,
        lower_is_better=board.judge.lower_is_better,
    )


def runs_table(report: RunReport) -> Table:
    """A row for each run."""
    records = list(map(_record, report.runs))
    return Table.of({field.name: [record[field.name] for record in records] for field in fields(JudgedRun)})


def report_json(report: RunReport) -> dict[str, Any]:
    """The whole report as plain values."""
    return {
        "choice": report.choice,
        "stop": report.stop and report.stop.value,
        "judge": report.judge,
        "lower_is_better": report.lower_is_better,
        "unit": report.unit,
        "time_limit": report.time_limit,
        "seconds": report.seconds,
        "jobs": report.jobs,
        "undone": report.undone,
        "missing": [str(run.output) for run in report.missing],
        "standings": list(map(asdict, report.standings)),
        "runs": list(map(_record, report.runs)),
    }


def _record(run: JudgedRun) -> dict[str, Any]:
    return {**asdict(run), "status": run.status.value, "output": str(run.output)}


def _standing(
    command: str, runs: Iterable[JudgedRun], estimate: Estimate | None, *, spread_known: bool
) -> CommandStanding:
    own = [run for run in runs if run.command == command]
    ends = Counter(run.status for run in own)
    sd, chance = (estimate.sd, estimate.chance) if estimate is not None and spread_known else (None, None)
    return CommandStanding(
        command,
        ends[RunStatus.DONE],
        ends[RunStatus.FAILED],
        ends[RunStatus.TIMED_OUT],
        ends[RunStatus.CUT],
        sum(run.seconds for run in own),
        None if estimate is None else estimate.mean,
        sd,
        chance,
    )
