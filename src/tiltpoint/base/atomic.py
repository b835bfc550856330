"""Writing a file whole or not at all."""

import errno
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from tiltpoint.base.errors import InputError

FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def unwritable(path: object, error: OSError) -> InputError:
    """The message for a failed write. The system's own does not name the file."""
    way = "Free some space, or choose another place." if error.errno in FULL else "Choose another place."
    return InputError(f"{path}: cannot be written ({error.strerror}). {way}")


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Report a failure inside as one to write ``path``."""
    try:
        yield
    except PermissionError as error:
        raise InputError(
            f"{path}: cannot be written. If it is open in Excel, close it; otherwise choose another place."
        ) from error
    except OSError as error:
        raise unwritable(path, error) from error


@contextmanager
def atomic_write(path: Path, *, ready: Callable[[], None] = lambda: None) -> Iterator[BinaryIO]:
    """A stream whose bytes replace ``path`` once all are on disk. On any failure the old file stays.

    ``ready`` is called at the last moment, and may still refuse.
    """
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
    try:
        with naming(path):
            with draft.open("xb") as stream:
                if target.exists():
                    shutil.copymode(target, draft)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            ready()
            draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
