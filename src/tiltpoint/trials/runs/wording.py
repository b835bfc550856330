"""The report of ``trials run``, for people and for programs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import Any

from tiltpoint.base.names import listing
from tiltpoint.present.terminal import print_table, say
from tiltpoint.tables.table import Table
from tiltpoint.trials.campaign import Stop
from tiltpoint.trials.runs.ledger import FAILURE_FACTOR, TIMEOUT_FACTOR, RunStatus
from tiltpoint.trials.runs.report import Run, RunReport, Standing
from tiltpoint.trials.wording import chance_text

_REASONS = {
    Stop.NO_INSTANCES: "The instances have run out. To use each again, raise --repeats.",
    Stop.ONE_ALTERNATIVE: "The other commands only failed.",
}


def show_report(report: RunReport) -> None:
    """Print the answer, each command's standing, and how to read them."""
    spent = f"{_count(len(report.runs), 'run')} took {_duration(report.seconds)}"
    if report.stop is None:
        say(f"Done: {report.jobs - len(report.undone):,} of {_count(report.jobs, 'job')}. {spent}.", bold=True)
    elif report.choice is None:
        say(f"No choice: no command completed a run. {spent}.", bold=True)
    else:
        say(_verdict(report.standings), bold=True)
        say(f"{spent}. {_REASONS.get(report.stop, report.stop)}")
    say()
    print_table(
        ["Command", "Done", "Failed", "Timed out", "Time spent", "Time a run", "Chance best"],
        map(_row, report.standings),
    )
    say()
    say("Time a run is the estimated mean on the clock, ± its uncertainty; lower is better.")
    if any(standing.timed_out for standing in report.standings):
        say(
            f"A run that timed out counts as {TIMEOUT_FACTOR} times the limit of {report.time_limit:g} s; "
            "another limit may favour another command."
        )
    if any(standing.failed for standing in report.standings):
        say(f"A run that failed counts as {FAILURE_FACTOR} times the longest run.")
    say(f"Log: {report.log}")
    say(f"Output of each run: {report.output}")


def show_problems(report: RunReport) -> None:
    """Say on standard error what failed, and where to look."""
    for standing in report.standings:
        failed = [r for r in report.runs if r.command == standing.command and r.status is RunStatus.FAILED]
        if failed:
            codes = listing(str(code) for code, _ in Counter(run.exit_code for run in failed).most_common())
            hint = "" if standing.done else "; if that means success, give it with --ok-exit"
            say(f"{standing.command} failed {_count(len(failed), 'time')}, exiting with {codes}{hint}.", stderr=True)
            say(f"  See {failed[0].output / 'stderr.txt'}", stderr=True)
    if undone := [instance for instance in dict.fromkeys(report.undone) if instance]:
        say(f"No command completed: {listing(undone)}. To try again, add --retry-failed.", stderr=True)


def runs_table(report: RunReport) -> Table:
    """A row for each run."""
    records = list(map(_record, report.runs))
    return Table.of({field.name: [record[field.name] for record in records] for field in fields(Run)})


def report_json(report: RunReport) -> dict[str, Any]:
    """The whole report as plain values."""
    return {
        "choice": report.choice,
        "stop": report.stop and report.stop.value,
        "lower_is_better": True,
        "unit": "seconds",
        "time_limit": report.time_limit,
        "seconds": report.seconds,
        "jobs": report.jobs,
        "undone": report.undone,
        "standings": list(map(asdict, report.standings)),
        "runs": list(map(_record, report.runs)),
    }


def _record(run: Run) -> dict[str, Any]:
    return {**asdict(run), "status": run.status.value, "output": str(run.output)}


def _row(standing: Standing) -> list[str]:
    counts = [f"{count:,}" for count in (standing.done, standing.failed, standing.timed_out)]
    start = [standing.command, *counts, _duration(standing.seconds)]
    if standing.mean is None:
        return [*start, "left out" if standing.failed else "not run", ""]
    if standing.sd is None or standing.chance is None:
        return [*start, _duration(standing.mean), ""]
    return [*start, f"{_duration(standing.mean)} ± {_duration(standing.sd)}", chance_text(standing.chance)]


def _verdict(standings: Sequence[Standing]) -> str:
    best = standings[0]
    if unrun := [s.command for s in standings if not s.done + s.failed + s.timed_out]:
        return f"{best.command} leads, but these have not run yet: {listing(unrun)}."
    if best.chance is None:
        return f"{best.command} leads, but one run of each cannot tell how surely."
    return f"Use {best.command}. The chance that it is best is {chance_text(best.chance)}."


def _duration(seconds: float) -> str:
    for unit, size, below in (("ms", 0.001, 999), ("s", 1, 600), ("min", 60, 600)):
        if abs(seconds) < size * below:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds / 3600:,.1f} h"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
