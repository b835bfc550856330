"""What is too large is refused at once, and a failing computer leaves neither litter nor a riddle."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tiltpoint import InputError
from tiltpoint.tables.files import parse_table

pytestmark = pytest.mark.usefixtures("files")
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits and signals")
COMMAND = [sys.executable, "-m", "tiltpoint"]
TWO = "alternative,Debt,Soil|A,high,good|B,low,poor"


def limited(limit, *words):
    command = ["bash", "-c", f'ulimit {limit}; exec "$@"', "-", *COMMAND, *words]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_json_of_countless_objects_is_not_parsed(monkeypatch):
    monkeypatch.setattr("json.loads", None)
    with pytest.raises(InputError, match="2,000,000 objects"):
        parse_table(b"[" + b"{}," * 2_000_001 + b"{}]", "t.json")


def test_too_many_rows_for_dexi_are_refused_before_any_is_planned(cli, files, monkeypatch):
    monkeypatch.setattr("tiltpoint.analyses.saving.MAX_STORED_VALUES", 3)
    monkeypatch.setattr("tiltpoint.cli._plans.solve_chunks", None)
    assert "may hold 1 alternatives" in cli("reach", "tiny.dxi", files(TWO), "--output", "x.dxi").err


@linux
def test_a_terminated_run_leaves_nothing():
    os.mkfifo("slow")
    Path("waits.py").write_text(
        "import tiltpoint.cli, tiltpoint.tables.delimited as csv\n"
        "csv.write = lambda *_: open('slow').read()\n"
        "raise SystemExit(tiltpoint.cli.main(['evaluate', 'tiny.dxi', 'french_mac.csv', '-o', 'out.csv']))"
    )
    before = set(Path().iterdir())
    with subprocess.Popen([sys.executable, "waits.py"]) as run, Path("slow").open("w"):
        assert set(Path().iterdir()) > before
        run.terminate()
        assert run.wait() == 128 + signal.SIGTERM
    assert set(Path().iterdir()) == before


@linux
@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.parquet"])
def test_a_full_disk_names_the_file(files, name):
    ran = limited("-f 0", "evaluate", "tiny.dxi", files(TWO), "--output", name)
    assert (ran.returncode, ran.stderr.split(" (")[0]) == (2, f"{name}: cannot be written")


@linux
def test_a_full_disk_names_the_log(example):
    ran = limited("-f 4", "search", "farm.dxi", "farms.csv", "--alternative", "Birch Hollow", "--log", "calls.jsonl")
    assert ran.returncode == 2
    assert "calls.jsonl: cannot be written" in ran.stderr


@linux
def test_a_report_is_written_where_charts_cannot_be_drawn(files):
    ran = limited("-v 6000000", "portfolio", "tiny.dxi", files(TWO), "--output", "out.html")
    assert ran.returncode == 0
    page = Path("out.html").read_text("utf-8")
    assert "2 alternatives" in page
    assert ran.stderr.count("written without it") == ('class="chart"' not in page)
