"""Parquet files, through polars."""

import errno
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import polars as pl

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import unique_names
from tiltpoint.tables.frames import from_frame, polars_series
from tiltpoint.tables.layout import Reading, check_size
from tiltpoint.tables.table import Table


def read(stream: BinaryIO, reading: Reading) -> Iterator[Table]:
    """The table in a Parquet file, whole or in chunks."""
    source = reading.source
    try:
        scan = pl.scan_parquet(stream)
        total = scan.select(pl.len()).collect().item()
        step = reading.chunk_rows or max(total, 1)
        check_size(min(step, total), len(scan.collect_schema()), source)
        for begin in range(0, max(total, 1), step):
            table = from_frame(scan.slice(begin, step).collect())
            lines = range(begin + 1, begin + 1 + len(table))
            yield Table(table.columns, source, lines)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"{source}: this Parquet file is damaged ({error}). Write it again.") from None


def write(chunks: Iterable[Table], stream: BinaryIO, separator: str) -> None:
    """Write chunks as one file. A column's type is known only after the last, so they wait on disk."""
    with tempfile.TemporaryDirectory() as folder, _writing():
        parts = []
        for number, table in enumerate(chunks):
            names = unique_names(table.header)
            frame = pl.DataFrame(dict(zip(names, map(polars_series, table.columns), strict=True)))
            frame.write_parquet(part := Path(folder, f"{number}.parquet"))
            parts.append(pl.scan_parquet(part, glob=False))
        pl.concat(parts, how="vertical_relaxed", parallel=False).sink_parquet(stream)


@contextmanager
def _writing() -> Iterator[None]:
    """polars reports a full disk as a fault in the format."""
    try:
        yield
    except pl.exceptions.ComputeError as error:
        raise OSError(errno.EIO, f"is the disk full? {error}") from error
