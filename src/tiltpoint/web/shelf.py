"""Saved work, in the user's own data folder.

``ID.WRITER.json`` holds one piece of work, and ``files/DIGEST`` the bytes of each file that any work refers to. Each
server writes under a ``WRITER`` of its own, so two that go on from the same work never overwrite each other.
"""

import os
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import platformdirs
from filelock import FileLock

from tiltpoint.base.atomic import atomic_write
from tiltpoint.base.errors import InputError
from tiltpoint.web.contents import File, Ref, digest_of, digests_in
from tiltpoint.web.saved import State, parse_saved, saved_bytes

_MOST_LOOSE = 12
"""How many files stay in memory that no work refers to yet."""


def data_folder() -> Path:
    return Path(os.environ.get("TILTPOINT_DATA") or platformdirs.user_data_path("tiltpoint", appauthor=False))


class Shelved(NamedTuple):
    name: str
    time: float
    work: State


class Shelf:
    """Nothing reaches the disk before some work is saved. Where that fails, files stay in memory."""

    def __init__(self, data: Path) -> None:
        self.folder = data / "work"
        self._files = self.folder / "files"
        self._writer = secrets.token_hex(4)
        self._unwritten: dict[str, bytes] = {}
        self._used: set[str] = set()
        self._lock = threading.RLock()

    def add(self, file: File) -> Ref:
        digest = digest_of(file.data)
        self.hold(digest, file.data)
        return {"name": file.name, "digest": digest}

    def hold(self, digest: str, data: bytes) -> None:
        with self._lock:
            self._unwritten.pop(digest, None)
            self._unwritten[digest] = data

    def read(self, name: str, digest: str) -> File:
        data = self._unwritten.get(digest)
        if data is None and digest.isalnum():
            with suppress(OSError):
                data = (self._files / digest).read_bytes()
                if digest_of(data) != digest:
                    # Opening the file again then mends it.
                    data = None
                    (self._files / digest).unlink()
        if data is None:
            raise InputError(f"{name}: the saved copy of this file is gone or damaged. Open the file again.")
        return File(name, data)

    def save(self, work: State) -> None:
        """The files go first, so work on the disk is always whole. Work with nothing in it takes no place."""
        draft, text = work["draft"], saved_bytes(work)
        path = self.folder / f"{draft['id']}.{self._writer}.json"
        with self._lock:
            before, self._used = self._used, digests_in(text)
            for digest in [digest for digest in self._unwritten if digest not in self._used][:-_MOST_LOOSE]:
                del self._unwritten[digest]
            if not (draft["files"] or draft.get("pasted") or path.exists()):
                return
            with self._locked():
                for digest in self._used & set(self._unwritten):
                    if not (self._files / digest).exists():
                        _write(self._files / digest, self._unwritten[digest])
                    del self._unwritten[digest]
                first = not path.exists()
                _write(path, text)
                if first:
                    self._drop_forerunners(path, work)
                if before - self._used:
                    self._sweep()

    def recent(self) -> list[Shelved]:
        """Newest first. What this release cannot read is left alone."""
        return sorted(self._each("*"), key=lambda shelved: shelved.time, reverse=True)

    def delete(self, name: str) -> None:
        """Delete a piece of work, its steps in the history of others, and the files that only it used."""
        with self._lock, self._locked():
            every = self.recent()
            for gone in (shelved for shelved in every if shelved.name == name):
                (self.folder / gone.name).unlink()
                identity = gone.work["draft"]["id"]
                for other in every:
                    kept = _without(other.work, identity)
                    if other.work["draft"]["id"] != identity and kept != other.work:
                        _write(self.folder / other.name, saved_bytes(kept))
                        os.utime(self.folder / other.name, (other.time, other.time))
            self._sweep()

    def _each(self, identity: str) -> Iterator[Shelved]:
        for path in self.folder.glob(f"{identity}.*.json"):
            with suppress(OSError, InputError):
                yield Shelved(path.name, path.stat().st_mtime, parse_saved(path.read_bytes(), path.name).work)

    def _drop_forerunners(self, path: Path, work: State) -> None:
        """Remove what earlier servers saved of this work, if its history holds that."""
        for other in list(self._each(work["draft"]["id"])):
            if other.name != path.name and other.work["draft"] in (work["draft"], *work["past"], *work["future"]):
                (self.folder / other.name).unlink()

    def _sweep(self) -> None:
        """Remove the files that no work refers to, and whatever a crash left half written."""
        used = set[str]().union(*(digests_in(path.read_bytes()) for path in self.folder.glob("*.json")))
        for path in (*self._files.iterdir(), *self.folder.glob(".*.tmp")):
            if path.name not in used:
                path.unlink()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._files.mkdir(mode=0o700, exist_ok=True)
            with FileLock(self.folder / "lock"):
                yield
        except OSError as error:
            raise InputError(
                f"{self.folder}: cannot be written ({error.strerror}). Set TILTPOINT_DATA to another folder."
            ) from error


def _without(work: State, identity: str) -> State:
    """``work``, with no step of that other work in its history."""
    return work | {side: [draft for draft in work[side] if draft["id"] != identity] for side in ("past", "future")}


def _write(path: Path, data: bytes) -> None:
    with atomic_write(path) as stream:
        stream.write(data)
