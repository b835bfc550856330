"""JSON: a list with one object for each row."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, time, timedelta
from typing import Any, BinaryIO

import msgspec
import numpy as np

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import unique_names
from tiltpoint.base.settings import setting
from tiltpoint.base.text import decode, read_limited
from tiltpoint.tables.cells import plain_cell
from tiltpoint.tables.layout import Reading, check_size, distinct
from tiltpoint.tables.table import Cell, Table

MAX_JSON_BYTES = 200_000_000
_MAX_JSON_CELLS = 20_000_000
_MAX_JSON_OBJECTS = 2_000_000
_TIMES = date, time, timedelta


def read(stream: BinaryIO, reading: Reading) -> list[Table]:
    """The table in a JSON file. A key that an object lacks is an empty cell."""
    source = reading.source
    data = read_limited(stream, source, MAX_JSON_BYTES, "a JSON table")
    # Parsed, "{}," takes 25 times its size, so the size alone does not bound the memory.
    if data.count(b"{") + data.count(b"[") > _MAX_JSON_OBJECTS or data.count(b",") > _MAX_JSON_CELLS:
        raise InputError(
            f"{source}: a JSON table may have {_MAX_JSON_OBJECTS:,} objects and lists, and {_MAX_JSON_CELLS:,} "
            "cells. Split it, or use CSV."
        )
    text = decode(data, source, reading.encoding)
    if text.startswith('{"format": "tiltpoint log"'):
        raise InputError(
            f"{source}: this is a log, not a table. Repeat its command with {setting('output')} to write one."
        )

    def checked(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(record := dict(pairs)) < len(pairs):
            name = Counter(key for key, _ in pairs).most_common(1)[0][0]
            raise InputError(f'{source}: an object has the key "{name}" twice. Keep one.')
        return record

    try:
        # msgspec's own parser would pass over a key that is there twice, and refuse the NaN that Python writes.
        parsed = json.loads(text, object_pairs_hook=checked)
        records = msgspec.convert([parsed] if isinstance(parsed, dict) else parsed, list[dict[str, Any]])
    except InputError:
        raise
    except msgspec.ValidationError as error:
        raise InputError(f"{source}: this is not a list of objects ({error}). Give one object for each row.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}: this is not valid JSON ({error}). Give a list of objects.") from None
    return [from_records(records, source)]


def from_records(records: Sequence[Mapping[str, Any]], source: str = "table") -> Table:
    """A table from one mapping for each row."""
    names = dict.fromkeys(name for record in records for name in record)
    check_size(len(records), len(names), source, _MAX_JSON_CELLS)
    columns = (distinct(str(name), (plain_cell(record.get(name)) for record in records)) for name in names)
    return Table(tuple(columns), source)


def write(chunks: Iterable[Table], stream: BinaryIO, separator: str) -> None:
    """Write one object for each row."""
    write_json((record for chunk in chunks for record in to_records(chunk)), stream)


def write_json(items: Iterable[Any], stream: BinaryIO) -> None:
    """Write a list with one item on each line, in constant memory. An item in ``bytes`` is JSON already."""
    opening = b"[\n"
    for item in items:
        stream.write(opening + json_bytes(item))
        opening = b",\n"
    stream.write(b"[]\n" if opening == b"[\n" else b"\n]\n")


def json_bytes(value: Any, indent: int | None = None) -> bytes:
    """Strict JSON in UTF-8. Numbers that are not finite become null.

    ``bytes`` are taken to be JSON already, as is a ``msgspec.Raw`` at any depth.
    """
    try:
        data = value if isinstance(value, bytes) else _encode(value)
    except UnicodeEncodeError:
        # A file's name need not be valid Unicode.
        data = _encode(json.loads(json.dumps(value, ensure_ascii=False, default=_plain).encode("utf-8", "replace")))
    return data if indent is None else msgspec.json.format(data, indent=indent)


def _plain(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    return dict(value) if isinstance(value, Mapping) else str(value)


_encode = msgspec.json.Encoder(enc_hook=_plain).encode


def to_records(table: Table) -> Iterable[dict[str, Cell]]:
    """One mapping for each row, with dates and times as text."""
    names = unique_names(table.header)
    values = ([str(cell) if isinstance(cell, _TIMES) else cell for cell in column.values()] for column in table.columns)
    rows = zip(*values, strict=True)
    return (dict(zip(names, row, strict=True)) for row in rows)
