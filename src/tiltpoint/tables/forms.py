"""What scenario and mapping files share: each is TOML, or a sheet with one setting in each row."""

import io
import re
from collections.abc import Collection
from datetime import date, time, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from tiltpoint.base.errors import InputError, at
from tiltpoint.base.names import choose, fold, listing
from tiltpoint.base.notes import note
from tiltpoint.base.text import FilePath, decode, open_input, read_limited
from tiltpoint.tables.cells import cell_text, decimal_mark, read_number, require_results
from tiltpoint.tables.files import is_workbook
from tiltpoint.tables.table import Cell, Table

MAX_TOML_BYTES = 2_000_000
MAX_DOCUMENT_BYTES = 100_000_000
"""A workbook may hold the alternatives too."""
NOTES = re.compile(r"|scale|help|(note|remar|comment|descri|source|opomb|opis).*")


def read_document(path: FilePath) -> bytes:
    """The bytes of a scenario or mapping file."""
    with open_input(path) as stream:
        return read_limited(stream, str(path), MAX_DOCUMENT_BYTES, "this kind of file")


def read_workbook(path: FilePath) -> bytes:
    """The bytes of a table's file if it is a workbook, which may hold more than the table; else none."""
    if not Path(path).is_file():
        return b""
    with open_input(path) as stream:
        start = stream.read(8)
    return read_document(path) if is_workbook(start) else b""


def is_sheet(data: bytes, source: str) -> bool:
    """Whether a file holds rows rather than TOML."""
    return is_workbook(data) or source.lower().endswith((".csv", ".tsv"))


def parse_toml(data: bytes, source: str) -> dict[str, Any]:
    """The contents of a TOML file."""
    import tomllib

    text = decode(read_limited(io.BytesIO(data), source, MAX_TOML_BYTES, "a TOML file"), source)
    if not text.strip():
        note(f"{source} is empty, so it changes nothing.")
    try:
        return tomllib.loads(re.sub("\r\n?", "\n", text).replace("\xa0", " "))
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{source}: this is not valid TOML: {error}. Put straight quotes around text, and around names with "
            'spaces or accents, and write decimals with a point: "Soil type" = 2.5'
        ) from None


class FormRow(NamedTuple):
    """One row of a sheet of settings."""

    place: str
    cells: dict[str, Cell]
    decimal: str

    def text(self, column: str) -> str:
        """A cell's text, which may be empty."""
        return cell_text(self.cells.get(column))

    def name(self, column: str) -> str:
        """The text of a cell that must be filled."""
        with at(self.place, f'column "{column}"'):
            if isinstance(self.cells.get(column), date | time | timedelta):
                raise InputError("Excel turned this into a date. Format the cell as text and type it again.")
            if not self.text(column):
                raise InputError("This cell is empty. Fill it in, or remove the row.")
        return self.text(column)

    def number(self, column: str) -> float:
        """The number in a cell that must be filled."""
        self.name(column)
        with at(self.place, f'column "{column}"'):
            return read_number(self.cells[column], self.decimal)


def sheet_rows(table: Table, columns: Collection[str], required: Collection[str]) -> list[FormRow]:
    """A sheet's rows under the names of ``columns``. Apart from those, only columns of notes may be there."""
    found: dict[str, list[Cell]] = {}
    read = []
    with at(table.source):
        for column in table.columns:
            if not NOTES.fullmatch(fold(column.name)):
                if (name := choose(column.name, (*columns, "note"), "column")) in found:
                    raise InputError(f'The column "{name}" is there twice. Keep one.')
                found[name] = column.values()
                read.append(column)
        if missing := [f'"{name}"' for name in required if name not in found]:
            raise InputError(f"There is no column {listing(missing)}. The columns are: {listing(columns)}.")
    require_results(table, read)
    decimal = decimal_mark(table, (cell for cells in found.values() for cell in cells))
    rows = (
        FormRow(f"{table.source}, row {line}", {name: cells[row] for name, cells in found.items()}, decimal)
        for row, line in enumerate(table.numbers)
    )
    return [row for row in rows if any(map(row.text, found))]
