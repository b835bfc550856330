"""File names made from the names of alternatives."""

import unicodedata
from collections.abc import Iterable, Iterator

from tiltpoint.base.names import unique_names
from tiltpoint.base.windows import DEVICE, FORBIDDEN

_MAX_BYTES = 120


def file_name(name: str) -> str:
    """A report's file name that is valid on Windows, macOS and Linux, and names no folder."""
    return f"{_stem(name)}.html"


def distinct_file_names(names: Iterable[str]) -> Iterator[str]:
    """``file_name`` of each, numbered where they would clash on a system that ignores case. The others never change."""
    return (f"{stem}.html" for stem in unique_names(map(_stem, names), key=lambda stem: stem.upper().casefold()))


def _stem(name: str) -> str:
    words = " ".join(unicodedata.normalize("NFC", name).split())
    allowed = "".join(c if c.isprintable() and c not in FORBIDDEN else "_" for c in words)
    stem = allowed.encode()[:_MAX_BYTES].decode(errors="ignore").strip(". ")
    return f"_{stem}" if not stem or DEVICE.fullmatch(stem) else stem
