"""Tables in files: CSV, TSV, Excel, JSON and Parquet.

Readers tell the format from the bytes. ``expected`` names some of the columns, which helps to find the right
sheet, the header under a title, and tables that lie on their side. Writers tell it from the extension.
"""

import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from importlib import import_module
from pathlib import Path
from typing import BinaryIO, NamedTuple, Protocol, cast

from tiltpoint.base.atomic import atomic_write
from tiltpoint.base.errors import InputError, require_extra
from tiltpoint.base.text import FilePath, open_input
from tiltpoint.tables.layout import Reading, matcher
from tiltpoint.tables.table import Table

CHUNK_ROWS = 50_000


class FormatModule(Protocol):
    """What the module of a format offers. It is imported only when needed."""

    def read(self, stream: BinaryIO, reading: Reading) -> Iterable[Table]: ...

    def write(self, chunks: Iterable[Table], stream: BinaryIO, separator: str) -> None: ...


class Format(NamedTuple):
    """A kind of file. To add one, write its module in this folder and list it in ``FORMATS``."""

    module: str
    fits: Callable[[bytes, str], object] | None = None
    """Whether a file with these first bytes and this name is of the kind. Those that fit none are read as CSV."""
    separator: str | None = None
    """The one that it is written with, whichever is asked for."""
    extra: tuple[str, str] | None = None
    """The extra to install for it, and a package in that."""


FORMATS = {
    "csv": Format("delimited"),
    "tsv": Format("delimited", separator="\t"),
    "xlsx": Format("workbook", lambda start, _: is_workbook(start)),
    "json": Format("records", lambda start, name: name.lower().endswith(".json") or re.match(rb'[\s[]*{\s*"', start)),
    "parquet": Format("parquet", lambda start, _: start.startswith(b"PAR1\x15"), extra=("parquet", "polars")),
}


def is_workbook(start: bytes) -> bool:
    """Whether a file that starts with these bytes is a workbook."""
    return start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def require_format(format: str, doing: str = "Writing") -> None:
    """Refuse a format that is unknown, or that needs an extra which is not installed."""
    if format not in FORMATS:
        raise InputError(f'A table cannot be written as ".{format}". Use one of: .{", .".join(FORMATS)}.')
    if extra := FORMATS[format].extra:
        require_extra(extra[0], f"{doing} {format.capitalize()}", extra[1])


def _module(format: str, doing: str) -> FormatModule:
    require_format(format, doing)
    return cast(FormatModule, import_module(f"{__package__}.{FORMATS[format].module}"))


def read_table(
    path: FilePath, *, sheet: str | None = None, expected: Collection[str] = (), encoding: str | None = None
) -> Table:
    """The whole table in a file."""
    (table,) = read_chunks(path, sheet=sheet, expected=expected, rows=None, encoding=encoding)
    return table


def parse_table(data: bytes, name: str, *, sheet: str | None = None, expected: Collection[str] = ()) -> Table:
    """The whole table in the bytes of the file called ``name``."""
    (table,) = _read(io.BytesIO(data), Reading(name, matcher(expected), sheet))
    return table


def read_chunks(
    path: FilePath,
    *,
    sheet: str | None = None,
    expected: Collection[str] = (),
    rows: int | None = CHUNK_ROWS,
    encoding: str | None = None,
) -> Iterator[Table]:
    """The table in one or more chunks with the same columns. They pickle, and know their rows' numbers.

    CSV, TSV, Parquet and the sheets of .xlsx files are streamed. JSON comes as one chunk.
    """
    with open_input(path) as stream:
        seekable = stream if stream.seekable() else io.BytesIO(stream.read())
        yield from _read(seekable, Reading(str(path), matcher(expected), sheet, rows, encoding))


def _read(stream: BinaryIO, reading: Reading) -> Iterable[Table]:
    start = stream.read(200)
    stream.seek(0)
    if reading.sheet is not None and not is_workbook(start):
        raise InputError(
            f'{reading.source}: this is not a workbook, so it has no sheet "{reading.sheet}". Leave the sheet out.'
        )
    fitting = (name for name, format in FORMATS.items() if format.fits and format.fits(start, reading.source))
    return _module(next(fitting, "csv"), "Reading").read(stream, reading)


def write_table(table: Table | Iterable[Table], path: FilePath, *, separator: str = ",") -> None:
    """Write a table, or its chunks as they come, whole or not at all. See ``dump_table``."""
    with atomic_write(Path(path)) as stream:
        dump_table(table, stream, Path(path).suffix.lower().removeprefix("."), separator=separator)


def table_bytes(table: Table, format: str, *, separator: str = ",") -> bytes:
    """The contents of a file in one of ``FORMATS``."""
    stream = io.BytesIO()
    dump_table(table, stream, format, separator=separator)
    return stream.getvalue()


def dump_table(table: Table | Iterable[Table], stream: BinaryIO, format: str, *, separator: str = ",") -> None:
    """Write one of ``FORMATS``. CSV with the ``separator`` ";" has decimal commas, as a French Excel expects."""
    chunks = [table] if isinstance(table, Table) else table
    _module(format, "Writing").write(chunks, stream, FORMATS[format].separator or separator)
