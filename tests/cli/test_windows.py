"""What Windows does differently. Other systems play its part where they can."""

import os
import stat
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

import tiltpoint
from tiltpoint.base import atomic, windows
from tiltpoint.cli import _portable

COMMAND = [sys.executable, "-m", "tiltpoint"]


@contextmanager
def open_in_excel(name):
    """Others may read the file, but neither write nor replace it."""
    if sys.platform == "win32":
        import _winapi

        handle = _winapi.CreateFile(name, _winapi.GENERIC_READ | _winapi.GENERIC_WRITE, 1, 0, 3, 0, 0)
        try:
            yield
        finally:
            _winapi.CloseHandle(handle)
        return
    opening, replacing = Path.open, Path.replace

    def refuse(path):
        if Path(path).name == name:
            raise PermissionError(13, "Permission denied")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "replace", lambda path, target: refuse(target) or replacing(path, target))
        patch.setattr(
            Path, "open", lambda path, mode="r", **more: ("+" in mode and refuse(path)) or opening(path, mode, **more)
        )
        yield


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(atomic, "_PAUSES", (0, 0))


@pytest.mark.parametrize(
    "line",
    [
        "reach farm.dxi farms.csv --output old.xlsx",
        "reach farm.dxi farms.csv --output old.html",
        "evaluate farm.dxi farms.csv --output old.csv",
        "calibrate farm.dxi survey.csv --observed Assessed --output old.dxi",
        "trials next suppliers.csv --uses 500 --cost 60 --value 4 --lower-is-better --overwrite --save old.xlsx",
    ],
)
def test_a_file_that_excel_holds_is_refused_in_one_line(cli, example, line):
    old = Path(line.split()[-1])
    old.write_text("kept")
    before = set(example.iterdir())
    with open_in_excel(old.name):
        ran = cli(*line.split())
    assert (ran.status, ran.err.count("\n")) == (2, 1)
    assert ran.err.startswith(f"{old}: cannot be written. If it is open in Excel")
    assert (old.read_text(), set(example.iterdir())) == ("kept", before)


def test_a_result_is_kept_when_excel_opens_its_file_meanwhile(example):
    for name in ("plans.csv", "plans (2).csv"):
        Path(name).write_text("kept")
    with (
        ExitStack() as excel,
        pytest.raises(tiltpoint.InputError, match=r"open in Excel.* The result is in .*plans \(3\)\.csv instead"),
        atomic.atomic_write(Path("plans.csv"), rescue=True) as stream,
    ):
        excel.enter_context(open_in_excel("plans.csv"))
        stream.write(b"new")
    assert [Path(f"plans{end}.csv").read_text() for end in ("", " (2)", " (3)")] == ["kept", "kept", "new"]
    assert not list(example.glob(".*"))


def test_a_file_that_is_held_for_a_moment_is_replaced(example, monkeypatch):
    with ExitStack() as scanner:
        scanner.enter_context(open_in_excel("farms.csv"))
        monkeypatch.setattr(atomic.time, "sleep", lambda seconds: scanner.close())
        with atomic.atomic_write(Path("farms.csv")) as stream:
            stream.write(b"new")
    assert Path("farms.csv").read_text() == "new"


def test_a_table_that_excel_holds_is_read(cli, example):
    with open_in_excel("farms.csv"):
        assert "Cold Harbour" in cli("evaluate", "farm.dxi", "farms.csv").out


def test_a_read_only_file_stays(cli, example, monkeypatch):
    Path("old.csv").write_text("kept")
    Path("old.csv").chmod(stat.S_IREAD)
    monkeypatch.setattr(os, "access", lambda path, mode: Path(path).stat().st_mode & stat.S_IWRITE)  # even for root
    ran = cli("reach", "farm.dxi", "--output", "old.csv")
    assert (ran.status, ran.err) == (2, "old.csv is read-only. Choose another name.\n")
    assert Path("old.csv").read_text() == "kept"


@pytest.mark.parametrize(
    ("name", "said"), [("aux.csv", '"aux" for a device'), ("12:30.csv", "allows no :"), ("why?.xlsx", "allows no ?")]
)
def test_a_name_that_windows_cannot_store_is_refused(cli, example, monkeypatch, name, said):
    monkeypatch.setattr(windows, "WINDOWS", True)
    ran = cli("reach", "farm.dxi", "--output", name)
    assert (ran.status, said in ran.err) == (2, True)


def test_a_long_path_that_fails_is_blamed(cli, example, monkeypatch):
    monkeypatch.setattr(windows, "WINDOWS", True)
    assert "259 characters" in cli("show", Path(*["a" * 90] * 3, "farm.dxi")).err
    assert "259 characters" not in cli("show", "other.dxi").err


def test_the_longest_name_can_be_written(cli, example):
    name = "a" * (255 - len(".csv") - (len(str(example)) if sys.platform == "win32" else 0)) + ".csv"
    assert cli("evaluate", "farm.dxi", "--output", name).status == 0


@pytest.mark.parametrize("words", [["reach", "farm.dxi"], ["show", "farm.dxi"], ["reach", "farm.dxi", "--format=csv"]])
def test_a_closed_pipe_ends_quietly(example, words, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    reading, writing = os.pipe()
    os.close(reading)
    ran = subprocess.run([*COMMAND, *words], stdout=writing, stderr=subprocess.PIPE, check=False)
    os.close(writing)
    assert (ran.returncode, ran.stderr) == (141, b"")


@pytest.mark.parametrize(
    ("words", "meant"),
    [
        ([], ["serve"]),
        (
            ["farms.csv", "scenario.toml", "farm.dxi"],
            ["serve", "{}farm.dxi", "{}farms.csv", "--scenario={}scenario.toml"],
        ),
        (["{}GONE.DXI"], ["serve", "{}GONE.DXI"]),
        (["reach", "farm.dxi"], None),
        (["--help"], None),
        (["raech"], None),
    ],
)
def test_the_zips_program_tells_dropped_files_from_a_command(example, monkeypatch, words, meant):
    calls, folder = [], f"{example}{os.sep}"
    monkeypatch.setattr(sys, "argv", ["tiltpoint.exe", *(word.format(folder) for word in words)])
    monkeypatch.setattr(_portable.cli, "main", lambda words=None: calls.append(words) or 0)
    assert _portable.main() == 0
    assert calls == [meant and [word.format(folder) for word in meant]]


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (["farms.csv"], "Drop one .dxi"),
        (["farm.dxi", "farms.csv", "survey.csv"], "Drop one .dxi"),
        (["bad.dxi"], "bad.dxi"),
    ],
)
def test_the_zips_window_stays_open_on_a_message(example, monkeypatch, capsys, files, said):
    class Keyboard:
        pressed = False

        def isatty(self):
            return True

        def readline(self):
            self.pressed = True

    Path("bad.dxi").write_text("not a model")
    monkeypatch.setattr(sys, "argv", ["tiltpoint.exe", *files])
    monkeypatch.setattr(sys, "stdin", Keyboard())
    assert (_portable.main(), sys.stdin.pressed) == (2, True)
    assert said in capsys.readouterr().err
