"""From files to bytes, and from bytes to text."""

import codecs
import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from tiltpoint.base.errors import InputError
from tiltpoint.base.notes import note
from tiltpoint.base.settings import setting
from tiltpoint.base.windows import IN_USE, length_fault

FilePath = str | os.PathLike[str]
_BLOCK = 1 << 16
_SAMPLE = 200_000
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "mac-roman", "cp932", "cp949", "gb18030"),
)
"""Each further Latin code page would make the guess worse for French and Slovenian."""
_PLAIN_WORDS = re.compile(rb"[\t\n\r -/:-@][\t\n\r -~]+[\t\n\r -/:-@]")


def open_input(path: FilePath) -> BinaryIO:
    """A file's bytes, as a stream."""
    try:
        return open(path, "rb")  # noqa: PTH123 (making a Path takes a tenth of a small model's load)
    except OSError as error:
        held = isinstance(error, PermissionError) and not os.path.isdir(path)  # noqa: PTH112 (Path.is_dir may raise)
        way = f"{IN_USE}." if held else length_fault(path) or "Check its name and folder."
        raise InputError(f"{path}: cannot be read ({error.strerror}). {way}") from error


def read_up_to(stream: BinaryIO, size: int) -> bytes:
    """``stream.read(size)``, without setting that much memory aside for a small file."""
    start = stream.read(min(size, _BLOCK))
    return start + stream.read(size - _BLOCK) if len(start) == _BLOCK else start


def read_limited(stream: BinaryIO, source: str, limit: int, kind: str) -> bytes:
    """All of ``stream``, unless it is larger than a file of this ``kind`` may be."""
    if len(data := read_up_to(stream, limit + 1)) > limit:
        raise InputError(f"{source}: {kind} may take {limit // 10**6} MB at most. Split it, or check the file's name.")
    return data


@contextmanager
def as_text(
    stream: BinaryIO, source: str, encoding: str | None = None, *, settable: bool = False
) -> Iterator[io.TextIOWrapper]:
    """A seekable stream as text, in ``encoding`` or else the one that chardet infers.

    ``settable`` says that the user has a setting for it, which messages then name.
    """
    name = _known(encoding or _inferred(stream, source))
    way = f" Or name its encoding with {setting('encoding')}, such as cp1250, cp1252 or mac-roman." * settable
    if encoding is None and not name.startswith("utf"):
        note(
            f"{source} is not Unicode, and its encoding is a guess: {name}. "
            f"If accents look wrong, save it as UTF-8.{way}"
        )
    try:
        yield io.TextIOWrapper(stream, name, newline="")
    except UnicodeError:
        problem = f"is not {encoding}" if encoding else "is damaged or mixes encodings"
        raise InputError(f"{source}: this text {problem}. Save it again as UTF-8.{way}") from None


def decode(data: bytes, source: str, encoding: str | None = None) -> str:
    """The text of a whole file."""
    with as_text(io.BytesIO(data), source, encoding) as text:
        return text.read()


def _known(encoding: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
    except (LookupError, ValueError):
        raise InputError(f'"{encoding}" is not an encoding. Name one such as utf-8, cp1250 or mac-roman.') from None
    name = codecs.lookup(encoding).name
    return "utf-8-sig" if name in ("utf-8", "ascii") else name


def _inferred(stream: BinaryIO, source: str) -> str:
    if not (sample := _telling_words(stream)):
        return "utf-8"
    import chardet

    if (encoding := chardet.detect(sample, max_bytes=_SAMPLE, include_encodings=_ENCODINGS)["encoding"]) is None:
        raise InputError(f"{source}: this is not a text file. Check the file's name.")
    return encoding


def _telling_words(stream: BinaryIO) -> bytearray:
    """The text without its words in plain ASCII, which fit every encoding and would outweigh the few that tell.

    UTF-16 has no such words, since its letters come with nulls. Escapes are kept as a sign of no text at all.
    """
    sample = bytearray()
    while len(sample) <= _SAMPLE and (block := stream.read(_BLOCK)):
        if not block.isascii() or b"\0" in block or b"\x1b" in block:
            sample += _PLAIN_WORDS.sub(b" ", block)
    stream.seek(0)
    return sample
