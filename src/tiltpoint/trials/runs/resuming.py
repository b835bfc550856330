"""What ties a log to its run and to its output, and which of its runs still count."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

from tiltpoint.running.command import Template, file_digest
from tiltpoint.running.log import Log, Record
from tiltpoint.trials.runs.bench import left_behind
from tiltpoint.trials.runs.inputs import Job
from tiltpoint.trials.runs.judge import RunJudge
from tiltpoint.trials.runs.records import read_history, read_run, run_record
from tiltpoint.trials.runs.scoreboard import Scoreboard

_JUDGED = "judged by"
"""Only logs begun in version 2 or later have this in their header."""


def identity(
    templates: Mapping[str, Template],
    log: Path,
    *,
    choosing: bool,
    time_limit: float | None,
    judge: RunJudge,
    prepare: Template | None,
    warmup: int,
) -> Record:
    """All that must stay the same for logged runs to stay true. A default is null, as older logs lack it."""
    here, home = Path.cwd(), log.resolve().parent
    same: Record = {
        "purpose": "choose a command" if choosing else "do every job",
        "commands": {name: template.words for name, template in templates.items()},
        "time limit": time_limit,
        # Relative, so that a project can move together with its log.
        "working folder": Path(os.path.relpath(here, home) if here.drive == home.drive else here).as_posix(),
        _JUDGED: None if judge.measure == "time" else judge.measure,
    }
    if choosing:
        # A job stays done when a program is rebuilt, but its times no longer describe it.
        same["contents of the programs"] = {name: template.digests() for name, template in templates.items()}
        same |= {"preparing command": prepare and prepare.words, "warm-up runs": warmup or None}
    return same


def output_folder(log: Path, header: Collection[str] = (_JUDGED,)) -> Path:
    """Where a log's runs keep their output. No two new logs have the same; an older one keeps its own."""
    by_stem = log.suffix == ".jsonl" or _JUDGED not in header
    return log.with_name(f"{log.stem}-output" if by_stem else f"{log.name}.output")


def is_gone(folder: Path) -> bool:
    """Whether a run's folder is missing or empty."""
    return not (folder.is_dir() and any(folder.iterdir()))


def salvage(journal: Log, output: Path, log: Path) -> Sequence[Record]:
    """The log's records, after adding the runs that ended too late for a stopped sitting to log them."""
    logged = set(map(read_run, journal.earlier))
    late = [run_record(run) for run in left_behind(output, log) if run not in logged]
    journal.append(*late)
    return [*journal.earlier, *late]


def resume(
    board: Scoreboard,
    records: Sequence[Record],
    jobs: Collection[Job],
    *,
    source: Path,
    retry_failed: bool,
    redo_missing: bool,
    notify: Callable[[str], None],
) -> set[Job]:
    """Enter the logged runs that still count, and return the jobs that start afresh."""
    history = read_history(records, board.commands, source=source)
    listed = [run for run in history if run.job in jobs]
    digests = {instance: file_digest(Path(instance)) for instance in {run.job.instance for run in listed}}
    latest = {record["instance"]: record["digest"] for record in records if record["event"] == "run"}
    changed = {instance for instance, digest in digests.items() if digest not in (None, latest[instance])}
    # Repeats that are not wanted today are as stale as the rest.
    dropped = {run.job for run in history if run.job.instance in changed}
    missing = set()
    # A command's own number is read from its output.
    if redo_missing or board.judge.unit is None:
        missing = {run.job for run in listed if run.exit_code in board.ok_exit and is_gone(board.output / run.output)}
    dropped |= missing
    if retry_failed:
        ended = [run for run in listed if not run.cut and run.job not in dropped]
        dropped |= {run.job for run in ended} - {run.job for run in ended if board.outcome(run) is not None}
    for run in listed:
        if run.job not in dropped:
            board.add(run)
    if history:
        notify(f"Resuming from {source}. Runs that still count: {len(board):,}.")
    if changed:
        notify(f"Instances that have changed since they ran, and start afresh: {len(changed):,}.")
    if missing:
        notify(f"Jobs whose output is gone from {board.output}, and which start afresh: {len(missing):,}.")
    return dropped
