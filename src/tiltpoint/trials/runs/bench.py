"""One run of one command, on whichever machine the executor picks, and the folders that keep its output."""

import itertools
import json
import os
import re
import shutil
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath

from tiltpoint.base.errors import InputError
from tiltpoint.running.command import Template, file_digest
from tiltpoint.running.process import Finished, run_process
from tiltpoint.trials.runs.inputs import Job, text_digest
from tiltpoint.trials.runs.records import LoggedRun, read_run, run_record

_UNFINISHED = ".unfinished"
_CANNOT_START = 127  # As shells report it.


@dataclass(frozen=True)
class Bench:
    """Where and how commands run. It is sent to the workers with each task."""

    cwd: Path
    output: Path
    scratch: Path
    time_limit: float | None

    @property
    def lease(self) -> Path:
        """Commands run only while this file exists: no executor can stop a task that has started."""
        return self.scratch / "lease"

    def run(self, command: str, template: Template, job: Job) -> LoggedRun:
        """Run a command. Its output appears only once it has ended, and replaces no other.

        It leaves a receipt, so that the run is not repeated if its result is lost on the way to the log:
        Dask redoes even the finished tasks of a worker that dies.
        """
        receipt = self.scratch / f"{text_digest(repr((command, job)))}.json"
        if run := _read_receipt(receipt):
            return run
        if not self.lease.exists():
            raise InputError(
                f"The worker on {socket.gethostname()} cannot see {self.output}. "
                "Run in a folder that all machines share under the same path."
            )
        folder = self.scratch / os.urandom(8).hex()
        folder.mkdir()
        try:
            finished = run_process(
                template.fill({"instance": job.instance, "output": folder / "output"}),
                stdout=folder / "stdout.txt",
                stderr=folder / "stderr.txt",
                cwd=self.cwd,
                time_limit=self.time_limit,
                cancelled=lambda: not self.lease.exists(),
            )
        except OSError as error:
            (folder / "stderr.txt").write_text(f"Could not start: {error}\n", encoding="utf-8")
            finished = Finished(_CANNOT_START, 0.0)
        kept = self._keep(folder, command, job).relative_to(self.output).as_posix()
        run = LoggedRun(command, job, finished.exit_code, finished.seconds, kept, file_digest(self.cwd / job.instance))
        receipt.write_text(json.dumps(run_record(run)), encoding="ascii")
        return run

    def _keep(self, folder: Path, command: str, job: Job) -> Path:
        parent = self.output / f"{_slug(PurePath(job.instance).name)}-{text_digest(job.instance)[:8]}"
        parent.mkdir(exist_ok=True)
        names = (parent / f"{_slug(command)}-{number}" for number in itertools.count(job.repeat))
        while True:
            name = next(names)
            try:
                return folder.rename(name)
            except OSError:
                if not name.exists():
                    raise


def left_behind(output: Path) -> list[LoggedRun]:
    """The runs completed on a bench that was killed or interrupted, oldest first."""
    receipts = sorted(output.glob(f"{_UNFINISHED}/*/*.json"), key=lambda receipt: receipt.stat().st_mtime_ns)
    return list(filter(None, map(_read_receipt, receipts)))


@contextmanager
def open_bench(output: Path, *, time_limit: float | None) -> Iterator[Bench]:
    """A bench for the holder of the log, which replaces any other and so ends that one's commands.

    Leaving ends its own, on every machine. Its receipts stay if it is left by an exception.
    """
    unfinished = output.resolve() / _UNFINISHED
    shutil.rmtree(unfinished, ignore_errors=True)
    bench = Bench(Path.cwd(), unfinished.parent, unfinished / os.urandom(4).hex(), time_limit)
    bench.scratch.mkdir(parents=True)
    bench.lease.touch()
    try:
        yield bench
    finally:
        bench.lease.unlink(missing_ok=True)
    shutil.rmtree(unfinished, ignore_errors=True)


def _read_receipt(path: Path) -> LoggedRun | None:
    try:
        return read_run(json.loads(path.read_bytes()))
    except (OSError, ValueError):
        return None


def _slug(name: str) -> str:
    return re.sub(r"[^\w+-]+", "_", name)[:40].lstrip("-") or "run"
