"""A run as the log records it. Stored logs must stay readable: add fields, and change none."""

import math
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from tiltpoint.base.errors import InputError
from tiltpoint.running.log import Record
from tiltpoint.running.process import Finished
from tiltpoint.trials.runs.inputs import Job


class Attempt(NamedTuple):
    """What is known of a run without judging it."""

    command: str
    job: Job
    finished: Finished
    output: str
    """The folder of its output, within the run's output folder."""
    digest: str | None
    """The hash of the instance's file after the run."""


History = dict[Job, dict[str, Attempt]]


def run_record(attempt: Attempt) -> Record:
    """The log's line for a run."""
    return {
        "event": "run",
        "instance": attempt.job.instance,
        "repeat": attempt.job.repeat,
        "command": attempt.command,
        "exit": attempt.finished.exit_code,
        "seconds": attempt.finished.seconds,
        "output": attempt.output,
        "digest": attempt.digest,
    }


def forget_record(job: Job) -> Record:
    """The log's line that voids a job's earlier runs."""
    return {"event": "forget", "instance": job.instance, "repeat": job.repeat}


def read_attempt(record: object) -> Attempt | None:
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
            return Attempt(command, Job(instance, repeat), Finished(code, seconds), output, digest)
    return None


def read_history(records: Iterable[Record], commands: Collection[str], *, source: Path) -> History:
    """The runs that still count, by job and command."""
    history: History = {}
    for line, record in enumerate(records, start=2):
        match record:
            case {"event": "forget", "instance": str(instance), "repeat": int(repeat)}:
                history.pop(Job(instance, repeat), None)
            case _ if (attempt := read_attempt(record)) and attempt.command in commands:
                history.setdefault(attempt.job, {})[attempt.command] = attempt
            case _:
                raise InputError(
                    f"{source}, line {line}: this is no record of a run. "
                    "Delete the line, and the work that it recorded is done again."
                )
    return history
