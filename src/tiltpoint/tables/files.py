"""Tables in files: CSV, TSV, Excel, JSON and Parquet.

Readers tell the format from the bytes. ``expected`` names some of the columns, which helps to find the right
sheet, the header under a title, and tables that lie on their side. Writers tell it from the extension.
"""

import io
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from tiltpoint.base.atomic import atomic_write
from tiltpoint.base.errors import InputError, require_extra
from tiltpoint.base.text import FilePath, open_input, read_limited
from tiltpoint.tables.delimited import read_delimited, write_delimited
from tiltpoint.tables.layout import matcher
from tiltpoint.tables.table import Table

FORMATS = ("csv", "tsv", "xlsx", "json", "parquet")
CHUNK_ROWS = 50_000
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_table(path: FilePath, *, sheet: str | None = None, expected: Collection[str] = ()) -> Table:
    """The whole table in a file."""
    (table,) = read_chunks(path, sheet=sheet, expected=expected, rows=None)
    return table


def parse_table(data: bytes, name: str, *, sheet: str | None = None, expected: Collection[str] = ()) -> Table:
    """The whole table in the bytes of the file called ``name``."""
    (table,) = _read(io.BytesIO(data), name, sheet, expected, None)
    return table


def read_chunks(
    path: FilePath, *, sheet: str | None = None, expected: Collection[str] = (), rows: int | None = CHUNK_ROWS
) -> Iterator[Table]:
    """The table in one or more chunks with the same columns. They pickle, and know their rows' numbers.

    CSV, TSV and Parquet are read in constant memory. Workbooks and JSON come as one chunk.
    """
    with open_input(path) as stream:
        yield from _read(stream if stream.seekable() else io.BytesIO(stream.read()), str(path), sheet, expected, rows)


def is_workbook(start: bytes) -> bool:
    """Whether a file that starts with these bytes is a workbook."""
    return start.startswith(_WORKBOOK_STARTS)


def _read(
    stream: BinaryIO, source: str, sheet: str | None, expected: Collection[str], rows: int | None
) -> Iterable[Table]:
    start = stream.read(200)
    stream.seek(0)
    if is_workbook(start):
        from tiltpoint.tables.workbook import MAX_WORKBOOK_BYTES, Workbook

        book = Workbook(read_limited(stream, source, MAX_WORKBOOK_BYTES, "a workbook"), source)
        return [book.table(sheet, matcher(expected))]
    if sheet is not None:
        raise InputError(f'{source}: this is not a workbook, so it has no sheet "{sheet}". Leave the sheet out.')
    if start.startswith(b"PAR1\x15"):
        require_extra("parquet", "Reading Parquet", "polars")
        from tiltpoint.tables.parquet import read_parquet

        return read_parquet(stream, source, rows)
    if source.lower().endswith(".json") or b"".join(start.split()).startswith(b'[{"'):
        from tiltpoint.tables.records import MAX_JSON_BYTES, read_json

        return [read_json(read_limited(stream, source, MAX_JSON_BYTES, "a JSON table"), source)]
    if b"<DEXi" in start:
        raise InputError(f"{source}: this is a model, not a table. Give a CSV, TSV, Excel, JSON or Parquet file.")
    return read_delimited(stream, source, matcher(expected), rows)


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
    if format in ("csv", "tsv"):
        # Excel takes a file for UTF-8 only if it starts with this mark.
        stream.write("\ufeff".encode())
        write_delimited(chunks, stream, separator if format == "csv" else "\t")
    elif format == "xlsx":
        from tiltpoint.tables.workbook import write_workbook

        write_workbook(chunks, stream)
    elif format == "json":
        from tiltpoint.tables.records import to_records, write_json

        write_json((record for chunk in chunks for record in to_records(chunk)), stream)
    elif format == "parquet":
        require_extra("parquet", "Writing Parquet", "polars")
        from tiltpoint.tables.parquet import write_parquet

        write_parquet(chunks, stream)
    else:
        raise InputError(f'A table cannot be written as ".{format}". Use one of: .{", .".join(FORMATS)}.')
