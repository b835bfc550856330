"""Reading and writing tables of masc2: python -m benchmarks.files.speed"""

import sys
import tempfile
from pathlib import Path

import pandas as pd
import polars as pl

from benchmarks.common import MODELS, duration, load, median_seconds, print_rows, random_starts, run_measured
from tiltpoint.model.reader import Reader
from tiltpoint.tables.files import read_table, write_table

COPY = """
import sys, tiltpoint
from tiltpoint.model.reader import Reader
from tiltpoint.tables.files import read_chunks, write_table
model = tiltpoint.load(sys.argv[1])
reader = Reader(model, model.inputs)
write_table((rows.table for rows in reader.read_chunks(read_chunks(sys.argv[2], rows={rows}))), sys.argv[3])
"""
READ = "import sys; from tiltpoint.tables.files import read_table; read_table(sys.argv[1])"


def measure(folder):
    model = load("masc2")
    reader, frame = Reader(model, model.inputs), pl.DataFrame(random_starts(model, 50_000, seed=0))
    for name, given in (("polars", frame), ("pandas", pd.DataFrame(frame.to_dict(as_series=False)))):
        yield f"Encode 50,000 rows of a {name} frame", duration(median_seconds(9, reader.read_frame, given)), ""

    source, copy = folder / "in.csv", folder / "out.csv"
    pl.concat([frame] * 2).with_row_index("alternative").write_csv(source)
    yield "Read 100,000 rows of CSV", duration(median_seconds(3, read_table, source)), ""
    yield "Write them", duration(median_seconds(3, write_table, read_table(source), copy)), ""
    book = folder / "in.xlsx"
    yield "Write them as a workbook", duration(median_seconds(3, write_table, read_table(source), book)), ""
    seconds, peak = run_measured(sys.executable, "-c", READ, book)
    yield "Read that workbook", duration(seconds), f"{peak:.0f} MB"
    for copies, rows in ((2, 50_000), (20, 50_000), (20, None)):
        pl.concat([frame] * copies).with_row_index("alternative").write_csv(source)
        seconds, peak = run_measured(sys.executable, "-c", COPY.format(rows=rows), MODELS / "masc2.dxi", source, copy)
        task = f"CSV to alternatives to CSV, {copies * len(frame):,} rows, {'in chunks' if rows else 'whole'}"
        yield task, duration(seconds), f"{peak:.0f} MB"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_rows(["Task", "Time", "Peak memory"], measure(Path(scratch)))
