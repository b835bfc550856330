"""One run of one command, on whichever machine the executor picks, and the folders that keep its output."""

import itertools
import os
import re
import shutil
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import NamedTuple

from tiltpoint.base.errors import InputError
from tiltpoint.runners.process import Finished, Template, run_process
from tiltpoint.runners.trials.inputs import Job, file_digest, text_digest

_CANNOT_START = 127  # As shells report it.


class Attempt(NamedTuple):
    """What is known of a run without judging it; one line of the log."""

    command: str
    job: Job
    finished: Finished
    output: str
    """The folder of its output, within the run's output folder."""
    digest: str | None
    """The hash of the instance's file after the run."""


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

    def attempt(self, command: str, template: Template, job: Job) -> Attempt:
        """Run a command. Its output appears only once it has ended, and replaces no other."""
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
        return Attempt(command, job, finished, kept, file_digest(self.cwd / job.instance))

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


@contextmanager
def open_bench(output: Path, *, time_limit: float | None) -> Iterator[Bench]:
    """A bench for the holder of the log. Whatever a killed run left unfinished is stopped and cleared."""
    unfinished = output.resolve() / ".unfinished"
    shutil.rmtree(unfinished, ignore_errors=True)
    bench = Bench(Path.cwd(), unfinished.parent, unfinished / os.urandom(4).hex(), time_limit)
    bench.scratch.mkdir(parents=True)
    bench.lease.touch()
    try:
        yield bench
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)


def _slug(name: str) -> str:
    return re.sub(r"[^\w+-]+", "_", name)[:40].lstrip("-") or "run"
