import json
import subprocess
import sys
from concurrent.futures import CancelledError

import pytest

from tests.running.waiting import is_gone, lines, wait_until
from tiltpoint.base.errors import InputError
from tiltpoint.running.process import Template, run_process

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


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no process groups to end")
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
