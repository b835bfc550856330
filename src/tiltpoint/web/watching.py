"""The files named on the command line, which are the only ones of the user's that the server ever reads."""

import os
from contextlib import suppress
from pathlib import Path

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
        self._origin = digest_of(os.fsencode(path.resolve()))[:16]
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

    def _take(self, file: File) -> None:
        ref: Ref = {"name": file.name, "digest": digest_of(file.data), "origin": self._origin}
        self._latest = ref, file

    def _stamped(self) -> object:
        try:
            status = self._path.stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size
