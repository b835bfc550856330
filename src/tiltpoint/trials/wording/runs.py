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
from tiltpoint.trials.wording.numbers import chance_text, counted, duration, figure

_REASONS = {
    Stop.NO_INSTANCES: f"{Stop.NO_INSTANCES} To use each again, raise {setting('repeats')}.",
    Stop.ONE_ALTERNATIVE: "The other commands only failed.",
}
_LEAST_MEGABYTES = 7
"""A peak is counted from the size of ``running.meter``."""
_MEASURES = {
    "time": ("Time a run", "mean on the clock"),
    "cpu": ("CPU time a run", "mean of user and system time"),
    "memory": ("Peak memory", "mean peak of a run's largest process"),
    "printed": ("Outcome", "mean of the number printed"),
    "written": ("Outcome", "mean of the number written"),
}


@shows(RunReport)
def report_document(report: RunReport) -> Document:
    """The answer, each command's standing, and how to read them."""
    spent = f"{counted(len(report.runs), 'run')} took {duration(report.seconds)}"
    if report.stop is None:
        done = f"{report.jobs - len(report.undone):,} of {counted(report.jobs, 'job')}"
        yield Text(
            f"{_gone(report)} The log has {done} as done." if report.missing else f"Done: {done}. {spent}.", "strong"
        )
    elif report.choice is None:
        yield Text(f"No choice: no command completed a run. {spent}.", "strong")
    else:
        yield Text(_verdict(report.standings), "strong")
        yield Text(f"{spent}. {_REASONS.get(report.stop, report.stop)}")
    cutting = any(standing.cut for standing in report.standings)
    heading, meaning = _MEASURES[report.judge]
    header = ["Command", "Done", *["Cut"] * cutting, "Failed", "Timed out", "Time spent", heading, "Chance best"]
    yield Grid(header, [_row(standing, report.unit, cutting=cutting) for standing in report.standings])
    better = "lower" if report.lower_is_better else "higher"
    yield Text(f"{heading} is the estimated {meaning}, ± its uncertainty; {better} is better.")
    if report.judge == "memory" and any(0 < (run.outcome or 0) < _LEAST_MEGABYTES for run in report.runs):
        yield Text(f"On Unix, peaks under {_LEAST_MEGABYTES} MB cannot be told apart.")
    if cutting:
        yield Text(f"A cut run was stopped early to save time, and is no failure. {setting('no_cut')} turns that off.")
    yield from map(Text, _charges(report))
    yield Text(f"Log: {report.log}")
    if not report.missing:
        yield Text(f"Output of each run: {report.output}")
    elif report.stop is not None:
        yield Text(_gone(report))


def problems(report: RunReport) -> Iterator[str]:
    """Lines that say what failed, and where to look."""
    for standing in report.standings:
        failed = [r for r in report.runs if r.command == standing.command and r.status is RunStatus.FAILED]
        if silent := [run for run in failed if run.exit_code in report.ok_exit]:
            yield f"{standing.command} gave no number in {counted(len(silent), 'run')}, counted as failed."
            yield f"  See {silent[0].output}"
        if failed := [run for run in failed if run.exit_code not in report.ok_exit]:
            codes = listing(str(code) for code, _ in Counter(run.exit_code for run in failed).most_common())
            hint = "" if standing.done else f"; if that means success, give it with {setting('ok_exit')}"
            yield f"{standing.command} failed {counted(len(failed), 'time')}, exiting with {codes}{hint}."
            yield f"  See {failed[0].output / 'stderr.txt'}"
    if undone := [instance for instance in dict.fromkeys(report.undone) if instance]:
        yield f"No command completed: {listing(undone)}. To try again, add {setting('retry_failed')}."
    if report.missing and report.stop is None:
        gone = listing(dict.fromkeys(run.instance for run in report.missing))
        yield f"The output is gone for: {gone}. To run these again, add {setting('redo_missing')}."


def _gone(report: RunReport) -> str:
    return f"The output of {counted(len(report.missing), 'run')} is gone from {report.output}."


def _charges(report: RunReport) -> Iterator[str]:
    charges = {run.status: run.charged for run in report.runs if run.charged is not None}
    if report.judge == "time" and RunStatus.TIMED_OUT in charges:
        yield (
            f"A run that timed out counts as {TIMEOUT_FACTOR} times the limit of {report.time_limit:g} s; "
            "another limit may favour another command."
        )
    if report.judge == "time" and RunStatus.FAILED in charges:
        least = "" if report.time_limit is None else ", and at least the time limit"
        yield f"A run that failed counts as {FAILURE_FACTOR} times the longest run{least}."
    if report.judge != "time" and (penalty := charges.get(RunStatus.FAILED, charges.get(RunStatus.TIMED_OUT))):
        yield f"A run that failed or timed out counts as {_amount(penalty, report.unit)}, far worse than any other."


def _row(standing: CommandStanding, unit: str | None, *, cutting: bool) -> list[str]:
    counts = (standing.done, *[standing.cut] * cutting, standing.failed, standing.timed_out)
    start = [standing.command, *(f"{count:,}" for count in counts), duration(standing.seconds)]
    if standing.mean is None:
        return [*start, "left out" if standing.failed else "not run", ""]
    if standing.sd is None or standing.chance is None:
        return [*start, _amount(standing.mean, unit), ""]
    mean, sd = (_amount(value, unit, standing.sd) for value in (standing.mean, standing.sd))
    return [*start, f"{mean} ± {sd}", chance_text(standing.chance)]


def _amount(value: float, unit: str | None, like: float | None = None) -> str:
    return duration(value) if unit == "seconds" else f"{figure(value, like)} {unit or ''}".strip()


def _verdict(standings: Sequence[CommandStanding]) -> str:
    best = standings[0]
    if unrun := [s.command for s in standings if not s.done + s.failed + s.timed_out + s.cut]:
        return f"{best.command} leads, but these have not run yet: {listing(unrun)}."
    if best.chance is None:
        return f"{best.command} leads, but one run of each cannot tell how surely."
    return f"Use {best.command}. The chance that it is best is {chance_text(best.chance)}."
