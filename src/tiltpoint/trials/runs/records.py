"""A run as the log records it. Stored logs must stay readable: add fields, and change none.

Each line after the header is one of these, by its ``event``:

- ``run``: ``instance``, ``repeat``, ``command``, ``exit`` (null if it was stopped), ``seconds``, ``output`` and
  ``digest``. Version 2 adds ``cut``, ``cpu`` and ``memory``. A command has one run of a job that is not cut.
- ``forget``: ``instance`` and ``repeat``. That job's earlier runs no longer count.
"""

import math
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from tiltpoint.base.errors import InputError
from tiltpoint.running.log import Record
from tiltpoint.trials.runs.inputs import Job

VERSION = 2
"""Readers of version 1 would take a cut run for a time-out."""


class LoggedRun(NamedTuple):
    """What is known of a run without judging it."""

    command: str
    job: Job
    exit_code: int | None
    """``None`` if it was stopped at a limit."""
    seconds: float
    output: str
    """The folder of its output, within the run's output folder."""
    digest: str | None
    """The hash of the instance's file after the run."""
    cut: bool = False
    """Whether it was stopped before the time limit."""
    cpu: float | None = None
    memory: int | None = None
    """In bytes."""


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
        "cut": run.cut,
        "cpu": run.cpu,
        "memory": run.memory,
    }


def forget_record(job: Job) -> Record:
    """The log's line that voids a job's earlier runs."""
    return {"event": "forget", "instance": job.instance, "repeat": job.repeat}


def read_run(record: object) -> LoggedRun | None:
    """The run that ``record`` describes, if it describes one."""
    match isinstance(record, dict) and {"cut": False, "cpu": None, "memory": None, **record}:
        case {
            "event": "run",
            "instance": str(instance),
            "repeat": int(repeat),
            "command": str(command),
            "exit": int() | None as code,
            "seconds": int() | float() as seconds,
            "output": str(output),
            "digest": str() | None as digest,
            "cut": bool(cut),
            "cpu": int() | float() | None as cpu,
            "memory": int() | None as memory,
        } if all(0 <= (amount or 0) < math.inf for amount in (seconds, cpu, memory)):
            return LoggedRun(command, Job(instance, repeat), code, seconds, output, digest, cut, cpu, memory)
    return None


def read_history(records: Iterable[Record], commands: Collection[str], *, source: Path) -> list[LoggedRun]:
    """The runs that still count, oldest first."""
    runs: dict[int, LoggedRun] = {}
    forgotten: dict[Job, int] = {}
    for line, record in enumerate(records, start=2):
        match record:
            case {"event": "forget", "instance": str(instance), "repeat": int(repeat)}:
                forgotten[Job(instance, repeat)] = line
            case _ if (run := read_run(record)) and run.command in commands:
                runs[line] = run
            case _:
                raise InputError(
                    f"{source}, line {line}: this is no record of a run. "
                    "Delete the line, and the work that it recorded is done again."
                )
    return list(dict.fromkeys(run for line, run in runs.items() if line > forgotten.get(run.job, 0)))
