"""Writing a file whole or not at all."""

import errno
import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

from tiltpoint.base.errors import InputError
from tiltpoint.base.windows import IN_USE, length_fault, name_fault

FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_PAUSES = (0.01, 0.03, 0.1, 0.3, 0.6)
"""Windows replaces no file that is open, and a virus scanner or another reader may hold one for a moment."""


def unwritable(path: object, error: OSError) -> InputError:
    """The message for a failed write. The system's own does not name the file."""
    if isinstance(error, PermissionError):
        return InputError(f"{path}: cannot be written. {IN_USE}; otherwise choose another place.")
    way = "Free some space, or choose another place." if error.errno in FULL else "Choose another place."
    return InputError(
        f"{path}: cannot be written ({error.strerror}). {length_fault(error.filename or str(path)) or way}"
    )


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Report a failure inside as one to write ``path``."""
    try:
        yield
    except OSError as error:
        raise unwritable(path, error) from error


def require_writable(path: Path) -> None:
    """Refuse now, before any work is done, a file that ``atomic_write`` would refuse."""
    with naming(path):
        _require_allowed(path)
        if path.is_file():
            _patiently(lambda: path.open("r+b").close())


@contextmanager
def atomic_write(path: Path, *, ready: Callable[[], None] = lambda: None, rescue: bool = False) -> Iterator[BinaryIO]:
    """A stream whose bytes replace ``path`` once all are on disk. On any failure the old file stays.

    ``ready`` is called at the last moment, and may still refuse. With ``rescue``, bytes that cannot replace a file
    in use are kept beside it, under the name that the error gives: the caller has no other copy of them.
    """
    with naming(path):
        _require_allowed(path)
    target = path.resolve()
    draft = target.with_name(f".{os.urandom(4).hex()}.tmp")

    def replace() -> None:
        ready()
        draft.replace(target)

    try:
        with naming(path):
            with draft.open("xb") as stream:
                if target.exists():
                    shutil.copymode(target, draft)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            try:
                _patiently(replace)
            except PermissionError as error:
                if not rescue:
                    raise
                spare = draft.rename(_free_name(target))
                raise InputError(
                    f"{path}: cannot be replaced, most likely as it is open in Excel or another program. "
                    f"The result is in {spare} instead."
                ) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _require_allowed(path: Path) -> None:
    if fault := name_fault(path.name):
        raise InputError(f"{path}: cannot be written. {fault}")
    if path.is_file() and not os.access(path, os.W_OK):
        raise InputError(f"{path} is read-only. Choose another name.")


def _patiently(act: Callable[[], None]) -> None:
    for pause in _PAUSES:
        with suppress(PermissionError):
            return act()
        time.sleep(pause)
    return act()


def _free_name(path: Path) -> Path:
    return next(other for number in count(2) if not (other := path.with_stem(f"{path.stem} ({number})")).exists())
