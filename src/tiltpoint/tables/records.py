"""JSON: a list with one object for each row."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, BinaryIO

from tiltpoint.base.errors import InputError
from tiltpoint.base.text import decode
from tiltpoint.tables.cells import plain_cell
from tiltpoint.tables.layout import check_size, distinct, unique_names
from tiltpoint.tables.table import Cell, Table

MAX_JSON_BYTES = 200_000_000
_MAX_JSON_CELLS = 20_000_000


def read_json(data: bytes, source: str) -> Table:
    """The table in a JSON file. A key that an object lacks is an empty cell."""

    def checked(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(record := dict(pairs)) < len(pairs):
            name = Counter(key for key, _ in pairs).most_common(1)[0][0]
            raise InputError(f'{source}: an object has the key "{name}" twice. Keep one.')
        return record

    try:
        records = json.loads(decode(data, source), object_pairs_hook=checked)
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}: this is not valid JSON ({error}). Give a list of objects.") from None
    return from_records([records] if isinstance(records, dict) else records, source)


def from_records(records: Sequence[Mapping[str, Any]], source: str = "table") -> Table:
    """A table from one mapping for each row."""
    if not isinstance(records, Sequence) or not all(isinstance(record, Mapping) for record in records):
        raise InputError(f"{source}: this is not a list of objects. Give one object for each row.")
    names = dict.fromkeys(name for record in records for name in record)
    check_size(len(records), len(names), source, _MAX_JSON_CELLS)
    columns = (distinct(str(name), (plain_cell(record.get(name)) for record in records)) for name in names)
    return Table(tuple(columns), source)


def write_json(items: Iterable[Any], stream: BinaryIO) -> None:
    """Write a list with one item on each line, in constant memory."""
    opening = b"[\n"
    for item in items:
        stream.write(opening + json_bytes(item))
        opening = b",\n"
    stream.write(b"[]\n" if opening == b"[\n" else b"\n]\n")


def json_bytes(value: Any, indent: int | None = None) -> bytes:
    """Strict JSON in UTF-8. Numbers that are not finite become null."""
    return json.dumps(_finite(value), ensure_ascii=False, indent=indent, default=str).encode("utf-8", "replace")


def _finite(value: Any) -> Any:
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {key: _finite(entry) for key, entry in value.items()}
    return [_finite(entry) for entry in value] if isinstance(value, list | tuple) else value


def to_records(table: Table) -> Iterable[dict[str, Cell]]:
    """One mapping for each row."""
    names = unique_names(column.name for column in table.columns)
    rows = zip(*(column.values() for column in table.columns), strict=True)
    return (dict(zip(names, row, strict=True)) for row in rows)
