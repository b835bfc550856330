"""What a run found."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tiltpoint.trials.campaign import Stop
from tiltpoint.trials.estimates import Estimate
from tiltpoint.trials.runs.dispatch import Dispatcher
from tiltpoint.trials.runs.ledger import RunStatus


@dataclass(frozen=True, slots=True)
class Run:
    """One run of one command."""

    instance: str
    repeat: int
    command: str
    status: RunStatus
    exit_code: int | None
    seconds: float
    charged: float | None
    """The seconds that it counts for in the comparison; ``None`` if every command failed on its instance."""
    output: Path
    """The folder with its ``stdout.txt``, its ``stderr.txt`` and what it wrote to ``{output}``."""


@dataclass(frozen=True, slots=True)
class Standing:
    """How one command has fared. One that never ran, or was set aside for failing, has no estimates."""

    command: str
    done: int
    failed: int
    timed_out: int
    seconds: float
    """The time really spent on it."""
    mean: float | None
    """The estimated seconds a run, charges included."""
    sd: float | None
    """The uncertainty about ``mean``; unknown, like ``chance``, until some command has run twice."""
    chance: float | None
    """The chance that its mean is the lowest."""


@dataclass(frozen=True, slots=True)
class RunReport:
    """The state of a run at its end, including what earlier sittings did."""

    choice: str | None
    """The command to use; ``None`` if none completed a run."""
    standings: tuple[Standing, ...]
    """Best first."""
    runs: tuple[Run, ...]
    jobs: int
    """How many jobs there were to do, or to draw trials from."""
    undone: tuple[str, ...]
    """The instances of the jobs that every command tried and none completed."""
    stop: Stop | None
    """Why the choosing ended; ``None`` for a job list."""
    time_limit: float | None
    log: Path
    output: Path

    @property
    def seconds(self) -> float:
        """The time of all runs together."""
        return sum(standing.seconds for standing in self.standings)

    @property
    def succeeded(self) -> bool:
        """Whether every job is done or, when choosing, there is a choice."""
        return not self.undone if self.stop is None else self.choice is not None


def build_report(dispatcher: Dispatcher, *, time_limit: float | None, log: Path, output: Path) -> RunReport:
    """Sum up a run in which nothing is left to hand out."""
    ledger = dispatcher.ledger
    runs = tuple(
        Run(
            *attempt.job,
            attempt.command,
            ledger.status(attempt),
            attempt.finished.exit_code,
            attempt.finished.seconds,
            None if ledger.is_void(attempt.job) else ledger.charge(attempt),
            output / attempt.output,
        )
        for attempt in ledger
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
        undone=tuple(job.instance for job in ledger.history if not ledger.is_done(job) and not ledger.untried(job)),
        stop=dispatcher.stop(),
        time_limit=time_limit,
        log=log,
        output=output,
    )


def _standing(command: str, runs: Iterable[Run], estimate: Estimate | None, *, spread_known: bool) -> Standing:
    own = [run for run in runs if run.command == command]
    ends = Counter(run.status for run in own)
    sd, chance = (estimate.sd, estimate.chance) if estimate is not None and spread_known else (None, None)
    return Standing(
        command,
        ends[RunStatus.DONE],
        ends[RunStatus.FAILED],
        ends[RunStatus.TIMED_OUT],
        sum(run.seconds for run in own),
        None if estimate is None else estimate.mean,
        sd,
        chance,
    )
