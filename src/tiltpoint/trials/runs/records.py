"""A run as the log records it. Stored logs must stay readable: add fields, and change none."""

import math
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from tiltpoint.base.errors import InputError
from tiltpoint.running.log import Record
from tiltpoint.trials.runs.inputs import Job


class LoggedRun(NamedTuple):
    """What is known of a run without judging it."""

    command: str
    job: Job
    exit_code: int | None
    """``None`` if it timed out."""
    seconds: float
    output: str
    """The folder of its output, within the run's output folder."""
    digest: str | None
    """The hash of the instance's file after the run."""


History = dict[Job, dict[str, LoggedRun]]


def run_record(run: LoggedRun) -> Record:
    """The log's line for a run."""
    return {
        "event": "run",
        "instance": run.job.instance,
        "repeat": run.job.repeat,
        "command": run.command,
        "exit": run.exit_code,
        "seconds": run.seconds,
        "output": run.output,
        "digest": run.digest,
    }


def forget_record(job: Job) -> Record:
    """The log's line that voids a job's earlier runs."""
    return {"event": "forget", "instance": job.instance, "repeat": job.repeat}


def read_run(record: object) -> LoggedRun | None:
    """The run that ``record`` describes, if it describes one."""
    match record:
        case {
            "event": "run",
            "instance": str(instance),
            "repeat": int(repeat),
            "command": str(command),
            "exit": int() | None as code,
            "seconds": int() | float() as seconds,
            "output": str(output),
            "digest": str() | None as digest,
        } if 0 <= seconds < math.inf:
            return LoggedRun(command, Job(instance, repeat), code, seconds, output, digest)
    return None


def read_history(records: Iterable[Record], commands: Collection[str], *, source: Path) -> History:
    """The runs that still count, by job and command."""
    history: History = {}
    for line, record in enumerate(records, start=2):
        match record:
            case {"event": "forget", "instance": str(instance), "repeat": int(repeat)}:
                history.pop(Job(instance, repeat), None)
            case _ if (run := read_run(record)) and run.command in commands:
                history.setdefault(run.job, {})[run.command] = run
            case _:
                raise InputError(
                    f"{source}, line {line}: this is no record of a run. "
                    "Delete the line, and the work that it recorded is done again."
                )
    return history
