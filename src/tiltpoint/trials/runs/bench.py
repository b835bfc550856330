"""One run of one command, on whichever machine the executor picks, and the folders that keep its output."""

import itertools
import json
import os
import re
import shutil
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import KW_ONLY, dataclass
from pathlib import Path, PurePath

from tiltpoint.base.errors import InputError
from tiltpoint.running.command import Template, file_digest
from tiltpoint.running.process import Finished, run_process, tail
from tiltpoint.trials.runs.dispatch import RunOrder
from tiltpoint.trials.runs.inputs import text_digest
from tiltpoint.trials.runs.records import LoggedRun, read_run, run_record

_UNFINISHED = ".unfinished"
_CANNOT_START = 127  # As shells report it.
_ATTEMPTS = 3
_DISTURBED = 0.05
"""A run is repeated if Ctrl-Z or a sleeping machine took more than this share of its time."""
_CACHED_MEGABYTES = 1_000
_RENAME_SECONDS = 2


@dataclass(frozen=True)
class Bench:
    """Where and how commands run. It is sent to the workers with each task."""

    cwd: Path
    output: Path
    scratch: Path
    _: KW_ONLY
    time_limit: float | None = None
    prepare: Template | None = None
    measure: str = "time"

    @property
    def lease(self) -> Path:
        """Commands run only while this file exists: no executor can stop a task that has started."""
        return self.scratch / "lease"

    def run(self, ticket: int, order: RunOrder, template: Template, warmup: int = 0) -> LoggedRun:
        """Run a command, after ``warmup`` runs that do not count. Its output appears only once it has ended.

        It leaves a receipt under its ``ticket``, so that the run is not repeated if its result is lost on the way
        to the log: Dask redoes even the finished tasks of a worker that dies.
        """
        receipt = self.scratch / f"{ticket}.json"
        if run := _read_receipt(receipt):
            return run
        if not self.lease.exists():
            raise InputError(
                f"The worker on {socket.gethostname()} cannot see {self.output}. "
                "Run in a folder that all machines share under the same path."
            )
        instance = self.cwd / order.job.instance
        _fill_cache(instance)
        for _ in range(warmup):
            shutil.rmtree(self._attempt(order, template)[0], ignore_errors=True)
        folder, ended = self._attempt(order, template)
        for _ in range(_ATTEMPTS - 1):
            if ended.absent > _DISTURBED * ended.seconds:
                shutil.rmtree(folder, ignore_errors=True)
                folder, ended = self._attempt(order, template)
        cut = ended.timed_out and ended.seconds < (self.time_limit or 0)
        if cut:
            folder = self._only_errors(folder)
        kept = self._keep(folder, order, "-cut" if cut else "-timed-out" * ended.timed_out)
        how = ended.exit_code, ended.seconds, kept.relative_to(self.output).as_posix(), file_digest(instance)
        run = LoggedRun(order.command, order.job, *how, cut, ended.cpu, ended.memory)
        receipt.write_text(json.dumps(run_record(run)), encoding="ascii")
        return run

    def _attempt(self, order: RunOrder, template: Template) -> tuple[Path, Finished]:
        folder = self._new_folder()
        if self.prepare is not None:
            ended = self._start(self.prepare, order._replace(limit=None), folder)
            if ended.exit_code:
                words = tail(folder / "stderr.txt", 600).decode(errors="replace")
                raise InputError(
                    f"The preparing command, {self.prepare}, exited with {ended.exit_code}. "
                    f"Mend it, and repeat the command to resume.\n{words}".strip()
                )
        return folder, self._start(template, order, folder)

    def _start(self, template: Template, order: RunOrder, folder: Path) -> Finished:
        try:
            return run_process(
                template.fill({"instance": order.job.instance, "output": folder / "output"}),
                stdout=folder / "stdout.txt",
                stderr=folder / "stderr.txt",
                cwd=self.cwd,
                time_limit=order.limit,
                measure=self.measure,
                cancelled=lambda: not self.lease.exists(),
            )
        except OSError as error:
            (folder / "stderr.txt").write_text(f"Could not start: {error}\n", encoding="utf-8")
            return Finished(_CANNOT_START, 0.0)

    def _new_folder(self) -> Path:
        folder = self.scratch / os.urandom(8).hex()
        folder.mkdir()
        return folder

    def _only_errors(self, folder: Path) -> Path:
        """A folder with nothing that could pass for a result, even if the old one cannot be cleared just now."""
        fresh = self._new_folder()
        shutil.copyfile(folder / "stderr.txt", fresh / "stderr.txt")
        shutil.rmtree(folder, ignore_errors=True)
        return fresh

    def _keep(self, folder: Path, order: RunOrder, ending: str) -> Path:
        instance = order.job.instance
        parent = self.output / f"{_slug(PurePath(instance).name)}-{text_digest(instance)[:8]}"
        parent.mkdir(exist_ok=True)
        names = (parent / f"{_slug(order.command)}-{number}{ending}" for number in itertools.count(order.job.repeat))
        return next(name for name in names if _move(folder, name))


def _move(folder: Path, name: Path) -> bool:
    """Give a folder this name, unless that is taken.

    Windows renames no folder while a file in it is open, as it is for a moment in a virus scanner.
    """
    deadline = time.monotonic() + _RENAME_SECONDS
    while not name.exists():
        try:
            if time.monotonic() < deadline:
                folder.rename(name)
            else:
                shutil.copytree(folder, name, copy_function=shutil.copy)
        except PermissionError:
            if time.monotonic() > deadline + _RENAME_SECONDS:
                raise
            time.sleep(0.02)
        except OSError as error:
            if isinstance(error, shutil.Error) or not name.exists():
                raise
        else:
            return True
    return False


def _fill_cache(instance: Path) -> None:
    """Read an instance's file, so that the first command to run on it waits no longer for the disk than the rest."""
    with suppress(OSError):
        if instance.is_file():
            with instance.open("rb", buffering=0) as stream:
                for _ in range(_CACHED_MEGABYTES):
                    if not stream.read(10**6):
                        return


def left_behind(output: Path, log: Path) -> list[LoggedRun]:
    """The runs completed on a bench that was killed or interrupted, oldest first."""
    receipts = [receipt for scratch in _scratches(output, log) for receipt in scratch.glob("*.json")]
    return list(filter(None, map(_read_receipt, sorted(receipts, key=lambda receipt: receipt.stat().st_mtime_ns))))


@contextmanager
def open_bench(
    output: Path, log: Path, *, time_limit: float | None = None, prepare: Template | None = None, measure: str = "time"
) -> Iterator[Bench]:
    """A bench for the holder of the log, which replaces any other of that log and so ends that one's commands.

    Leaving ends its own, on every machine. Its receipts stay if it is left by an exception.
    """
    output = output.resolve()
    for old in _scratches(output, log):
        shutil.rmtree(old, ignore_errors=True)
    scratch = output / _UNFINISHED / f"{os.urandom(4).hex()}.{_mark(log)}"
    bench = Bench(Path.cwd(), output, scratch, time_limit=time_limit, prepare=prepare, measure=measure)
    scratch.mkdir(parents=True)
    bench.lease.touch()
    try:
        yield bench
    except Exception as error:
        if bench.lease.exists():
            raise
        raise InputError(f"{output} was moved or deleted during the run. Repeat the command to resume.") from error
    finally:
        with suppress(OSError):
            bench.lease.unlink()
    shutil.rmtree(scratch, ignore_errors=True)
    with suppress(OSError):
        scratch.parent.rmdir()


def _scratches(output: Path, log: Path) -> list[Path]:
    """Logs of version 1 may share a folder, and left no mark on their own scratch folders."""
    return [scratch for scratch in output.glob(f"{_UNFINISHED}/*") if scratch.suffix[1:] in ("", _mark(log))]


def _mark(log: Path) -> str:
    return text_digest(log.name)[:6]


def _read_receipt(path: Path) -> LoggedRun | None:
    try:
        return read_run(json.loads(path.read_bytes()))
    except (OSError, ValueError):
        return None


def _slug(name: str) -> str:
    return re.sub(r"[^\w+-]+", "_", name)[:40].lstrip("-") or "run"
