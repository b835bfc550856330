"""The report of a run as a document."""

from collections import Counter
from collections.abc import Iterator, Sequence

from tiltpoint.base.names import listing
from tiltpoint.base.settings import setting
from tiltpoint.present.document import Document, Grid, Text
from tiltpoint.present.notebook import shows
from tiltpoint.trials.campaigns.campaign import Stop
from tiltpoint.trials.runs.report import CommandStanding, RunReport
from tiltpoint.trials.runs.scoreboard import FAILURE_FACTOR, TIMEOUT_FACTOR, RunStatus
from tiltpoint.trials.wording.numbers import chance_text, counted, duration

_REASONS = {
    Stop.NO_INSTANCES: f"{Stop.NO_INSTANCES} To use each again, raise {setting('repeats')}.",
    Stop.ONE_ALTERNATIVE: "The other commands only failed.",
}


@shows(RunReport)
def report_document(report: RunReport) -> Document:
    """The answer, each command's standing, and how to read them."""
    spent = f"{counted(len(report.runs), 'run')} took {duration(report.seconds)}"
    if report.stop is None:
        yield Text(f"Done: {report.jobs - len(report.undone):,} of {counted(report.jobs, 'job')}. {spent}.", "strong")
    elif report.choice is None:
        yield Text(f"No choice: no command completed a run. {spent}.", "strong")
    else:
        yield Text(_verdict(report.standings), "strong")
        yield Text(f"{spent}. {_REASONS.get(report.stop, report.stop)}")
    header = ["Command", "Done", "Failed", "Timed out", "Time spent", "Time a run", "Chance best"]
    yield Grid(header, list(map(_row, report.standings)))
    yield Text("Time a run is the estimated mean on the clock, ± its uncertainty; lower is better.")
    if any(standing.timed_out for standing in report.standings):
        yield Text(
            f"A run that timed out counts as {TIMEOUT_FACTOR} times the limit of {report.time_limit:g} s; "
            "another limit may favour another command."
        )
    if any(standing.failed for standing in report.standings):
        yield Text(f"A run that failed counts as {FAILURE_FACTOR} times the longest run.")
    yield Text(f"Log: {report.log}")
    yield Text(f"Output of each run: {report.output}")


def problems(report: RunReport) -> Iterator[str]:
    """Lines that say what failed, and where to look."""
    for standing in report.standings:
        failed = [r for r in report.runs if r.command == standing.command and r.status is RunStatus.FAILED]
        if failed:
            codes = listing(str(code) for code, _ in Counter(run.exit_code for run in failed).most_common())
            hint = "" if standing.done else f"; if that means success, give it with {setting('ok_exit')}"
            yield f"{standing.command} failed {counted(len(failed), 'time')}, exiting with {codes}{hint}."
            yield f"  See {failed[0].output / 'stderr.txt'}"
    if undone := [instance for instance in dict.fromkeys(report.undone) if instance]:
        yield f"No command completed: {listing(undone)}. To try again, add {setting('retry_failed')}."


def _row(standing: CommandStanding) -> list[str]:
    counts = [f"{count:,}" for count in (standing.done, standing.failed, standing.timed_out)]
    start = [standing.command, *counts, duration(standing.seconds)]
    if standing.mean is None:
        return [*start, "left out" if standing.failed else "not run", ""]
    if standing.sd is None or standing.chance is None:
        return [*start, duration(standing.mean), ""]
    return [*start, f"{duration(standing.mean)} ± {duration(standing.sd)}", chance_text(standing.chance)]


def _verdict(standings: Sequence[CommandStanding]) -> str:
    best = standings[0]
    if unrun := [s.command for s in standings if not s.done + s.failed + s.timed_out]:
        return f"{best.command} leads, but these have not run yet: {listing(unrun)}."
    if best.chance is None:
        return f"{best.command} leads, but one run of each cannot tell how surely."
    return f"Use {best.command}. The chance that it is best is {chance_text(best.chance)}."
