"""What scenario and mapping files share: each is TOML, or a sheet with one setting in each row."""

import io
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import NameIndex, listing
from tiltpoint.base.table import Cell, Table
from tiltpoint.files.cells import cell_text
from tiltpoint.files.tables import is_workbook, parse_table
from tiltpoint.files.text import FilePath, decode, open_input, read_limited

MAX_TOML_BYTES = 2_000_000
MAX_DOCUMENT_BYTES = 100_000_000
"""A workbook may hold the alternatives too."""


def read_document(path: FilePath) -> bytes:
    """The bytes of a scenario or mapping file."""
    with open_input(path) as stream:
        return read_limited(stream, str(path), MAX_DOCUMENT_BYTES, "this kind of file")


def is_sheet(data: bytes, source: str) -> bool:
    """Whether a file holds rows rather than TOML."""
    return is_workbook(data) or source.lower().endswith((".csv", ".tsv"))


def parse_toml(data: bytes, source: str) -> dict[str, Any]:
    """The contents of a TOML file."""
    import tomllib

    text = decode(read_limited(io.BytesIO(data), source, MAX_TOML_BYTES, "a TOML file"), source)
    try:
        return tomllib.loads("\n".join(text.splitlines()) if "\n" not in text else text)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{source}: this is not valid TOML: {error}. Put straight quotes around text, and around names with "
            'spaces or accents, and write decimals with a point: "Soil type" = 2.5'
        ) from None


class Entry(NamedTuple):
    """One row of a sheet of settings."""

    place: str
    cells: dict[str, Cell]

    def text(self, column: str) -> str:
        return cell_text(self.cells.get(column))

    def needed(self, column: str) -> str:
        """The text of a cell that must be filled."""
        if not self.text(column):
            raise InputError(f'The column "{column}" is empty. Fill it in, or remove the row.')
        return self.text(column)


def entries(table: Table, columns: Collection[str], required: Collection[str]) -> list[Entry]:
    """A sheet's rows under the names of ``columns``. Other columns are notes, unless they look misspelt."""
    index = NameIndex(list(columns))
    found: dict[str, list[Cell]] = {}
    strays = []
    for column in table.columns:
        if not (matches := index.matches(column.name)):
            strays.append(column.name)
        elif (name := index.names[matches[0]]) in found:
            raise InputError(f'{table.source}: the column "{name}" is there twice. Keep one.')
        else:
            found[name] = column.values()
    for stray in strays:
        if (near := index.nearest(stray)) and near not in found:
            raise InputError(f'{table.source}: the column "{stray}" is not known. Did you mean "{near}"?')
    if missing := [f'"{name}"' for name in required if name not in found]:
        raise InputError(f"{table.source}: there is no column {listing(missing)}. The columns are: {listing(columns)}.")
    lines = table.lines or range(1, len(table) + 1)
    rows = (
        Entry(f"{table.source}, row {line}", {n: c[row] for n, c in found.items()}) for row, line in enumerate(lines)
    )
    return [entry for entry in rows if any(map(entry.text, found))]


def parse_entries(data: bytes, source: str, columns: Collection[str], required: Collection[str]) -> list[Entry]:
    """The rows of the one sheet that has these ``columns``."""
    return entries(parse_table(data, source, expected=columns), columns, required)


@contextmanager
def at(*place: str) -> Iterator[None]:
    """Name this place in any message raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{', '.join(place)}: {error}") from None


def choose(text: str, words: Collection[str], kind: str) -> str:
    """The one of ``words`` that ``text`` means."""
    index = NameIndex(list(words))
    return index.names[index.find(text, problem=f"is not a known {kind}", choices=f"{kind}s")]
