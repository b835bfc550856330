"""CSV and TSV files."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from types import SimpleNamespace
from typing import BinaryIO, TextIO

import numpy as np

from tiltpoint.base.errors import InputError
from tiltpoint.base.text import as_text
from tiltpoint.tables.formulas import inert
from tiltpoint.tables.layout import MAX_COLUMNS, Matcher, Reading, arrange, find_layout
from tiltpoint.tables.table import Cell, Table

MAX_LINE = 2_000_000
_SEPARATORS = "\t;,|"
_DECLARED = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_XML = re.compile(r"\s*<(\?xml |\w+>\s*(<|$))")
_SPECIAL = re.compile(r'[-=+@\t\r\n",;|]|^ ')
"""Text without these needs neither quotes nor an apostrophe."""
_TRIED_LINES = 50
_WRITTEN_CELLS = 200_000


def read(stream: BinaryIO, reading: Reading) -> Iterator[Table]:
    """The table in a text file, whatever its encoding and separator."""
    source, match = reading.source, reading.match
    with as_text(stream, source, reading.encoding, settable=True) as text:
        lines = _lines(text, source)
        head = list(islice(lines, _TRIED_LINES))
        if head and _XML.match(head[0]):
            raise InputError(f"{source}: this is XML, such as a model, not a table. Check the file's name.")
        if head and (declared := _DECLARED.fullmatch(head[0])) and declared[1] in _SEPARATORS:
            separator, head[0] = declared[1], "\n"
        else:
            separator = max(_SEPARATORS, key=partial(_fit, head, match))
        rows = _rows(chain(head, lines), separator, source)
        yield from arrange(rows, source, match, separator=separator, chunk_rows=reading.chunk_rows)


def _lines(text: TextIO, source: str) -> Iterator[str]:
    while line := text.readline(MAX_LINE):
        if len(line) == MAX_LINE:
            raise InputError(f"{source}: a line may have {MAX_LINE:,} characters at most. Is this a table?")
        yield line


def _rows(lines: Iterator[str], separator: str, source: str) -> Iterator[list[str]]:
    read = 0
    try:
        for read, row in enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), 1):  # noqa: B007
            yield row
    except csv.Error as error:
        raise InputError(
            f"{source}, row {read + 1}: this is not valid CSV ({error}). Look for a quotation mark that is not closed."
        ) from None


def _fit(head: list[str], match: Matcher, separator: str) -> tuple[int, int, int]:
    """How well ``separator`` explains the first lines: the names found, the rows of one width, and that width."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(row[:MAX_COLUMNS] for row in csv.reader(head, delimiter=separator, skipinitialspace=True))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    agreeing, width = max(((times, width) for width, times in widths.items()), default=(0, separator == ","))
    return find_layout(rows, match).matches, agreeing, width


def write(chunks: Iterable[Table], stream: BinaryIO, separator: str) -> None:
    """Write a file for Excel, which takes it for UTF-8 only if it starts with a byte order mark."""
    stream.write("\ufeff".encode())
    write_delimited(chunks, stream, separator)


def write_delimited(chunks: Iterable[Table], stream: BinaryIO, separator: str) -> None:
    """Write UTF-8 in which no text can become a formula. Semicolons come with decimal commas."""
    # Each distinct cell is quoted once, five times quicker than row by row. These writers return their line.
    echo = SimpleNamespace(write=str)
    usual, quoted = (csv.writer(echo, delimiter=separator, quoting=way) for way in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL))

    def written(cell: Cell) -> str:
        if isinstance(cell, str):
            if not _SPECIAL.search(cell):
                return cell
            cell = inert(cell)
            # Readers skip the spaces that open a cell without quotes.
            return cell and (quoted if cell[0] == " " else usual).writerow([cell]).removesuffix("\r\n")
        if cell is None or cell != cell:
            return ""
        if isinstance(cell, float):
            text = repr(float(cell)).removesuffix(".0")
            return text.replace(".", ",") if separator == ";" else text
        return str(cell) if isinstance(cell, int) else written(str(cell))

    def write_rows(rows: Iterable[Iterable[str]]) -> None:
        stream.write("\r\n".join([*map(separator.join, rows), ""]).encode("utf-8", "replace"))

    for number, table in enumerate(chunks):
        if number == 0:
            write_rows([[written(column.name) for column in table.columns]])
        columns = [column.compact() for column in table.columns]
        texts = [np.array([written(cell) for cell in column.cells], object) for column in columns]
        step = _WRITTEN_CELLS // (len(texts) or 1) + 1
        for begin in range(0, len(table), step):
            codes = (column.codes[begin : begin + step] for column in columns)
            write_rows(zip(*(text[at].tolist() for text, at in zip(texts, codes, strict=True)), strict=True))
