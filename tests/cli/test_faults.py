"""Oversized input and failing surroundings give one message, and leave old files whole."""

import shutil
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import psutil
import pytest

import tiltpoint
from benchmarks.models import generate

resource = pytest.importorskip("resource", reason="these tests cap a process as POSIX does")

COMMAND = [sys.executable, "-m", "tiltpoint"]
SCALE = "<SCALE><SCALEVALUE><NAME>a</NAME></SCALEVALUE><SCALEVALUE><NAME>b</NAME></SCALEVALUE></SCALE>"
LEAF = f"<ATTRIBUTE><NAME>x</NAME>{SCALE}</ATTRIBUTE>"


@pytest.fixture(autouse=True)
def example(tmp_path, monkeypatch):
    shutil.copytree(tiltpoint.example_path("farm.dxi").parent, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")


def run_capped(words, caps, **streams):
    def cap():
        for kind, most in caps.items():
            resource.setrlimit(kind, (most, most))

    return subprocess.run([*COMMAND, *words], preexec_fn=cap, stderr=subprocess.PIPE, text=True, check=False, **streams)


def assert_one_message(ran, said, status=2):
    assert ran.returncode == status, ran.stderr
    assert said in ran.stderr
    assert "Traceback" not in ran.stderr
    assert "Exception" not in ran.stderr


def huge(name):
    with Path(name).open("wb") as stream:
        stream.write(b"a" * 1000)
        stream.truncate(5_000_000_000)


def zip_bomb(name):
    book = zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with book, book.open("xl/worksheets/sheet1.xml", "w") as sheet:
        for _ in range(60):
            sheet.write(b" " * 10_000_000)


def model_of(body):
    return lambda name: Path(name).write_text(f"<DEXi>{body}</DEXi>")


def text_of(text):
    return lambda name: Path(name).write_text(text)


@pytest.mark.parametrize(
    ("words", "write", "said"),
    [
        (["show", "big.dxi"], huge, "50 MB at most"),
        (["show", "deep.dxi"], model_of("<ATTRIBUTE>" * 230 + "</ATTRIBUTE>" * 230), "200 levels"),
        (["show", "deeper.dxi"], model_of("<ATTRIBUTE>" * 100_000 + "</ATTRIBUTE>" * 100_000), "200 levels"),
        (["show", "many.dxi"], model_of("<ATTRIBUTE/>" * 2_000_000), "100,000 attributes"),
        (
            ["show", "wide.dxi"],
            model_of(f"<ATTRIBUTE>{SCALE}<FUNCTION><LOW>0</LOW></FUNCTION>{LEAF * 60}</ATTRIBUTE>"),
            "1,000,000 rows",
        ),
        (["show", "stored.dxi"], model_of("<OPTION/>" * 100_000 + LEAF * 1000), "too many alternatives"),
        (["reach", "farm.dxi", "wide.csv"], text_of(",".join(map(str, range(100_000))) + "\n1"), "20,000"),
        (["reach", "farm.dxi", "line.csv"], text_of("a" * 20_000_000), "line.csv"),
        (["reach", "farm.dxi", "big.json"], huge, "big.json"),
        (["reach", "farm.dxi", "bomb.xlsx"], zip_bomb, "500 MB"),
        (["reach", "farm.dxi", "--scenario", "big.toml"], huge, "MB at most"),
        (["reach", "farm.dxi", "--scenario", "deep.toml"], text_of("fix = " + "[" * 100_000), "not valid TOML"),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_what_is_past_a_limit_is_refused_within_a_gigabyte_and_ten_seconds(words, write, said):
    write(words[-1])
    assert_one_message(run_capped(words, {resource.RLIMIT_AS: 10**9, resource.RLIMIT_CPU: 10}), said)


@pytest.mark.parametrize("kind", ["csv", "xlsx", "json", "dxi", "parquet", "html"])
def test_a_full_disk_leaves_the_old_file(kind):
    old = Path(f"old.{kind}")
    old.write_text("kept")
    before = set(Path().iterdir())
    ran = run_capped(["reach", "farm.dxi", "farms.csv", "--output", old], {resource.RLIMIT_FSIZE: 1000})
    assert_one_message(ran, "cannot be written")
    assert old.read_text() == "kept"
    assert set(Path().iterdir()) == before


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no device that is always full")
def test_a_full_standard_output(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    with Path("/dev/full").open("w") as full:
        assert_one_message(run_capped(["reach", "farm.dxi"], {}, stdout=full), "No space left")


def test_ctrl_c_stops_the_solver_and_leaves_the_old_file():
    model = generate(300, links=200)
    tiltpoint.save(model, "hard.dxi")
    Path("start.csv").write_text(",".join(node.name for node in model.inputs) + "\n" + ",".join(["low"] * 300))
    Path("old.csv").write_text("kept")
    words = ["reach", "hard.dxi", "start.csv", "--to=best", "--engine=solver", "--time-limit=600", "--output=old.csv"]
    heed = "import signal, tiltpoint.cli as c; signal.signal(signal.SIGINT, signal.default_int_handler); exit(c.main())"
    with psutil.Popen([sys.executable, "-c", heed, *words], stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and process.cpu_times().user < 4:
            time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=60)[1], process.returncode) == ("Interrupted.\n", 130)
    assert Path("old.csv").read_text() == "kept"
    assert not list(Path().glob(".*.tmp"))
