import json
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import CancelledError

import psutil
import pytest

from tests.running.waiting import is_gone, lines, wait_until
from tiltpoint.base.errors import InputError
from tiltpoint.running.command import Template
from tiltpoint.running.process import FloodError, run_process, tail

PYTHON = [sys.executable, "-S", "-c"]
FAMILY = """
import os, subprocess, sys, time
child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(300)"], start_new_session={})
print(os.getpid(), child.pid, sep="\\n", flush=True)
time.sleep({})
"""


def parse(command):
    return Template.parse(command, required=["instance"], optional=["output"])


@pytest.mark.parametrize("name", ["two words", 'l\'été "x"', "a; b | c $(d) *", "{output}", r"\1\g<0>"])
def test_a_value_reaches_the_program_as_one_argument(name, tmp_path):
    show = "import json, sys; print(json.dumps(sys.argv[1:]))"
    arguments = parse([*PYTHON, show, "{instance}", "--in={instance}"]).fill({"instance": name, "output": "o"})
    assert run_process(arguments, stdout=tmp_path / "out").exit_code == 0
    assert json.loads((tmp_path / "out").read_bytes()) == [name, f"--in={name}"]


def test_quotes_group_words_and_other_braces_stay():
    template = parse("""awk '{print} # a | b' ">" {instance}""")
    assert template.fill({"instance": "f"}) == ["awk", "{print} # a | b", ">", "f"]


def test_windows_paths_keep_their_backslashes(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    words = parse(r'"C:\Program Files\s.exe" \\server\new {instance}').words
    assert words == (r"C:\Program Files\s.exe", r"\\server\new", "{instance}")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (" ", "empty"),
        ("solve", "lacks {instance}"),
        ("solve {instanse}", "Did you mean {instance}"),
        ("solve 'a {instance}", "quote is not closed"),
        ("solve {instance} > out", "> needs a shell"),
        ("bash -ec 'solve {instance}'", "part of its script"),
    ],
)
def test_mistaken_commands_are_explained(command, message):
    with pytest.raises(InputError, match=message):
        parse(command)


def test_a_batch_file_gets_no_name_that_its_shell_would_obey():
    template = parse("solve.BAT {instance}")
    assert template.fill({"instance": "plain name"}) == ["solve.BAT", "plain name"]
    with pytest.raises(InputError, match="the &"):
        template.fill({"instance": "R&D.cnf"})


def test_streams_and_exit_code_are_kept(tmp_path):
    source, out, err = (tmp_path / name for name in "ioe")
    source.write_text("word")
    code = "import sys; print(input() * 2); print('oh', file=sys.stderr); sys.exit(20)"
    finished = run_process([*PYTHON, code], stdin=source, stdout=out, stderr=err)
    assert (finished.exit_code, lines(out), lines(err)) == (20, ["wordword"], ["oh"])


def test_the_time_limit_ends_the_whole_tree(tmp_path):
    pids = tmp_path / "pids"
    for limit in (0.5, 3, 30):  # A busy machine may need longer to start the child.
        finished = run_process([*PYTHON, FAMILY.format(True, 300)], stdout=pids, time_limit=limit)
        if lines(pids):
            break
    assert finished.timed_out
    assert finished.seconds >= limit
    assert len(lines(pids)) == 2
    wait_until(lambda: all(map(is_gone, lines(pids))))


def test_cancelling_ends_the_whole_tree(tmp_path):
    pids = tmp_path / "pids"
    with pytest.raises(CancelledError):
        run_process([*PYTHON, FAMILY.format(True, 300)], stdout=pids, cancelled=lambda: len(lines(pids)) == 2)
    wait_until(lambda: all(map(is_gone, lines(pids))))


def test_a_program_leaves_nothing_running(tmp_path):
    assert run_process([*PYTHON, FAMILY.format(False, 0)], stdout=tmp_path / "pids").exit_code == 0
    wait_until(lambda: is_gone(lines(tmp_path / "pids")[1]))


def test_programs_end_when_their_runner_is_killed(tmp_path):
    pids = tmp_path / "pids"
    runner = (
        "import pathlib, sys; from tiltpoint.running.process import run_process;"
        "run_process(sys.argv[2:], stdout=pathlib.Path(sys.argv[1]))"
    )
    with subprocess.Popen([sys.executable, "-c", runner, pids, *PYTHON, FAMILY.format(True, 300)]) as process:
        wait_until(lambda: len(lines(pids)) == 2)
        process.kill()
    wait_until(lambda: all(map(is_gone, lines(pids))))


def test_a_flood_ends_the_program_and_only_its_end_is_read(tmp_path):
    out = tmp_path / "out"
    endless = "import time\nwhile True: print('x' * 10**5, 'end', flush=True); time.sleep(0.001)"
    with pytest.raises(FloodError, match="more than 1 MB"):
        run_process([*PYTHON, endless], stdout=out, size_limits={out: 10**6})
    with pytest.raises(FloodError):
        run_process([*PYTHON, "print('a brief end', end='')"], stdout=out, size_limits={out: 5})
    assert (tail(out, 3), tail(out, 99)) == (b"end", b"a brief end")


def test_cpu_time_counts_descendants_and_no_waiting():
    burn = "import time\nwhile time.process_time() < 0.3: pass"
    parent = f"import subprocess, time; subprocess.run({[*PYTHON, burn]!r}); time.sleep(0.5)"
    finished = run_process([*PYTHON, parent], measure="cpu")
    assert 0.2 < finished.cpu < finished.seconds - 0.4


def test_peak_memory_is_the_programs_and_not_that_of_its_runner():
    ballast = b"x" * 150_000_000
    codes = ["raise SystemExit(3)", "import time; data = b'x' * 80_000_000; time.sleep(0.3)"]
    small, large = (run_process([*PYTHON, code], measure="memory") for code in codes)
    assert (small.exit_code, large.exit_code) == (3, 0)
    assert 10**6 < small.memory < 60_000_000 < 80_000_000 < large.memory < len(ballast)


def test_time_that_passes_while_the_runner_is_stopped_is_known(tmp_path):
    out, go = tmp_path / "out", tmp_path / "go"
    program = f"import os, time; print(flush=True)\nwhile not os.path.exists({str(go)!r}): time.sleep(0.01)"
    runner = (
        "import pathlib, sys; from tiltpoint.running.process import run_process;"
        "print(run_process(sys.argv[2:], stdout=pathlib.Path(sys.argv[1])).absent)"
    )
    with subprocess.Popen([sys.executable, "-c", runner, out, *PYTHON, program], stdout=subprocess.PIPE) as process:
        wait_until(lambda: lines(out))
        psutil.Process(process.pid).suspend()
        go.touch()
        time.sleep(0.9)
        psutil.Process(process.pid).resume()
        assert float(process.stdout.read()) > 0.7


def test_the_program_that_is_checked_is_the_one_that_runs(tmp_path, monkeypatch):
    """Windows would start the python.exe beside the running one, whatever PATH says."""
    windows = sys.platform == "win32"
    program = tmp_path / ("python.bat" if windows else "python")
    program.write_text("@exit 7" if windows else "#!/bin/sh\nexit 7")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    assert program.samefile(shutil.which("python"))
    assert run_process(["python", "-V"]).exit_code == 7
    assert run_process([f".{os.sep}{program.name}"], cwd=tmp_path).exit_code == 7
    before = Template(("python",)).digests()
    program.write_text("edited")
    assert Template(("python",)).digests() != before
