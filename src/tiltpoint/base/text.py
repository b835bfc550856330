"""From files to bytes, and from bytes to text."""

import io
import os
from pathlib import Path
from typing import BinaryIO

from tiltpoint.base.errors import InputError

FilePath = str | os.PathLike[str]
_SAMPLE = 200_000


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


def as_text(stream: BinaryIO, source: str) -> io.TextIOWrapper:
    """A seekable stream as text, in the encoding that it was saved with."""
    import chardet

    # Encodings differ only beyond ASCII, and the first accent may lie deep in a long table.
    sample = block = stream.read(_SAMPLE)
    while block and block.isascii():
        block = stream.read(_SAMPLE) + stream.readline(_SAMPLE)
    stream.seek(0)
    era = chardet.EncodingEra.MODERN_WEB
    encoding = chardet.detect(block or sample, max_bytes=3 * _SAMPLE, encoding_era=era, prefer_superset=True)[
        "encoding"
    ]
    if encoding is None:
        raise InputError(f"{source}: this is not a text file. Check the file's name.")
    return io.TextIOWrapper(stream, encoding, newline="")


def decode(data: bytes, source: str) -> str:
    """The text of a whole file."""
    try:
        return as_text(io.BytesIO(data), source).read()
    except UnicodeError:
        raise mixed_encodings(source) from None


def mixed_encodings(source: str) -> InputError:
    """The error for text that stops making sense part of the way through."""
    return InputError(f"{source}: this text is damaged or mixes encodings. Save it again as UTF-8.")
