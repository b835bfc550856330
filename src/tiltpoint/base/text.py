"""From files to bytes, and from bytes to text."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

from tiltpoint.base.errors import InputError

FilePath = str | os.PathLike[str]
_BLOCK = 4096


def open_input(path: FilePath) -> BinaryIO:
    """A file's bytes, as a stream."""
    try:
        return Path(path).open("rb")
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check its name and folder.") from error


def read_limited(stream: BinaryIO, source: str, limit: int, kind: str) -> bytes:
    """All of ``stream``, unless it is larger than a file of this ``kind`` may be."""
    data = stream.read(limit + 1)
    if len(data) > limit:
        raise InputError(f"{source}: {kind} may take {limit // 10**6} MB at most. Split it, or check the file's name.")
    return data


@contextmanager
def as_text(stream: BinaryIO, source: str) -> Iterator[io.TextIOWrapper]:
    """A seekable stream as text, in the encoding that it was saved with."""
    import chardet

    detector = chardet.UniversalDetector(encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True)
    for block in iter(partial(stream.read, _BLOCK), b""):
        # chardet tells code pages apart by the first 16 kB that it is fed, and plain ASCII fits them all.
        # Nulls and escapes are signs of UTF-16, or of no text at all.
        if not block.isascii() or b"\0" in block or b"\x1b" in block:
            detector.feed(block)
    if (encoding := detector.close()["encoding"]) is None:
        raise InputError(f"{source}: this is not a text file. Check the file's name.")
    stream.seek(0)
    try:
        yield io.TextIOWrapper(stream, encoding, newline="")
    except UnicodeError:
        raise InputError(f"{source}: this text is damaged or mixes encodings. Save it again as UTF-8.") from None


def decode(data: bytes, source: str) -> str:
    """The text of a whole file."""
    with as_text(io.BytesIO(data), source) as text:
        return text.read()
