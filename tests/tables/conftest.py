import csv
import io
import shutil
from pathlib import Path

import pytest


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Work in a copy of the small files beside these tests. Gives a function that writes a table, with | for lines."""
    shutil.copytree(Path(__file__).with_name("files"), tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)

    def write(text, name="t.csv"):
        Path(name).write_text(text.replace("|", "\n") + "\n", "utf-8")
        return name

    return write


@pytest.fixture
def results(cli):
    """Runs a command, and gives its results by column, and what it noted."""

    def run(*words):
        ran = cli(*words, "--format", "csv")
        assert ran.status == 0, ran.err
        return {name: cells for name, *cells in zip(*csv.reader(io.StringIO(ran.out)), strict=True)}, ran.err

    return run
