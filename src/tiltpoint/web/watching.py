"""The files named on the command line, which are the only ones of the user's that the server reads or writes."""

import os
from contextlib import suppress
from pathlib import Path

from tiltpoint.base.atomic import atomic_write
from tiltpoint.base.errors import InputError
from tiltpoint.base.text import open_input, read_limited
from tiltpoint.web.contents import File, Ref, digest_of
from tiltpoint.web.shelf import Shelf

MAX_UPLOAD_BYTES = 200_000_000


def read_file(path: Path) -> File:
    with open_input(path) as stream:
        return File(path.name, read_limited(stream, str(path), MAX_UPLOAD_BYTES, "a file for the workbench"))


class Watched:
    """A file as it was last saved. If it may come ``later``, it is empty until then."""

    def __init__(self, path: Path, shelf: Shelf, *, later: bool = False) -> None:
        self._path, self._shelf = path, shelf
        # The same in the next run, so that resumed work catches up with the file. It does not give the path away.
        self.origin = digest_of(os.fsencode(path.resolve()))[:16]
        self._stamp = self._stamped()
        self._take(File(path.name, b"") if later and not path.exists() else read_file(path))

    def look(self) -> Ref:
        # A file that is being saved may be missing or locked for a moment.
        with suppress(InputError):
            if (now := self._stamped()) != self._stamp:
                self._take(read_file(self._path))
                self._stamp = now
        # The work may take it up at any time, also after the shelf has let go of it.
        ref, file = self._latest
        self._shelf.hold(ref["digest"], file.data)
        return ref

    def overwrite(self, over: str, data: bytes) -> None:
        """Replace the file, unless its digest is no longer ``over``. That is looked at last of all."""
        if self._path.exists() and not os.access(self._path, os.W_OK):
            raise InputError(f"{self._path.name} is read-only. Save a copy instead.")

        def unchanged() -> None:
            if self._path.exists() and digest_of(read_file(self._path).data) != over:
                raise InputError(
                    f"{self._path.name} was changed elsewhere since you opened it, so it was left as it is. "
                    "Save a copy instead."
                )

        with atomic_write(self._path, ready=unchanged) as stream:
            stream.write(data)

    def _take(self, file: File) -> None:
        ref: Ref = {"name": file.name, "digest": digest_of(file.data), "origin": self.origin}
        self._latest = ref, file

    def _stamped(self) -> object:
        try:
            status = self._path.stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size
