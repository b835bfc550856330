"""Timing that favours no command, and output that is what it seems."""

import itertools
import json
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from tests.running.waiting import lines, wait_until
from tiltpoint import trials
from tiltpoint.base.errors import InputError
from tiltpoint.running.command import Template
from tiltpoint.trials.runs import bench
from tiltpoint.trials.runs.dispatch import RunOrder
from tiltpoint.trials.runs.inputs import Job

LOG, STARTS, OUTPUT = Path("trials-run.jsonl"), Path("starts"), Path("trials-run-output")
PYTHON = [sys.executable, "-S", "-c"]


def commands(solver, *names):
    return dict(option.split("=", 2)[1:] for option in solver(*names))


def on_bench(code, limit, time_limit=60):
    with bench.open_bench(OUTPUT, LOG, time_limit=time_limit) as at:
        return at.run(0, RunOrder("a", Job("1"), limit), Template((*PYTHON, code, "{output}")))


def test_a_cut_run_leaves_nothing_that_could_pass_for_a_result(solver):
    half = "import sys, time; open(sys.argv[1], 'w').write('half'); print('half', flush=True); time.sleep(99)"
    cut, late = on_bench(half, 0.3), on_bench(half, 0.1, time_limit=0.1)
    assert (cut.cut, cut.exit_code, late.cut, late.exit_code) == (True, None, False, None)
    assert [path.name for path in (OUTPUT / cut.output).iterdir()] == ["stderr.txt"]
    assert (Path(cut.output).name, Path(late.output).name) == ("a-1-cut", "a-1-timed-out")
    assert not (OUTPUT / ".unfinished").exists()


def test_a_job_that_was_only_cut_is_open_on_resuming_and_no_failure(cli, solver):
    words = ["trials", "run", *solver("good", "fine"), "jobs/0.cnf", "--time-limit", 60]
    assert cli(*words, "--no-cut").status == 0
    header, record = map(json.loads, lines(LOG))
    assert header["version"] == 2
    shutil.rmtree(OUTPUT)
    record |= {"exit": None, "cut": True, "seconds": 20, "output": "x-cut"}
    LOG.write_text(f"{json.dumps(header)}\n{json.dumps(record)}\n")
    ran = cli(*words)
    assert (ran.status, "failed" in ran.err) == (0, False)
    assert ran.out.startswith("Done: 1 of 1 job.") and "--no-cut" in ran.out
    report = json.loads(cli(*words, "--format", "json").out)
    assert (report["runs"][0]["status"], report["runs"][-1]["status"]) == ("cut", "done")
    assert sum(standing["failed"] + standing["timed_out"] for standing in report["standings"]) == 0


def test_warm_up_and_preparing_come_first_and_are_not_logged(solver):
    note = "open('starts', 'a').write('{}')"
    runs = {name: [*PYTHON, note.format(name)] for name in "ab"}
    report = trials.run(runs, uses=1000, max_trials=4, warmup=2, prepare=[*PYTHON, note.format("p")])
    order = "".join(run.command for run in report.runs)
    assert order == "abba"
    assert STARTS.read_text() == "pa" * 3 + "pb" * 3 + "pb" + "pa"


def test_a_preparing_command_that_fails_stops_the_run_and_can_be_mended(solver):
    def compare(code):
        return trials.run(commands(solver, "good", "fine"), Path("jobs"), uses=9, max_trials=2, prepare=[*PYTHON, code])

    with pytest.raises(InputError, match=r"(?s)preparing command.*exited with 1.*not root"):
        compare("raise SystemExit('not root')")
    assert len(compare("").runs) == len(lines(STARTS)) == 2


def test_a_run_during_which_the_runner_was_stopped_is_repeated(solver):
    Path("hold").touch()
    words = ["trials", "run", *solver("good"), *sorted(Path("jobs").iterdir())[:4]]
    with subprocess.Popen([sys.executable, "-m", "tiltpoint", *words]) as process:
        wait_until(lambda: len(lines(STARTS)) == 4)
        psutil.Process(process.pid).suspend()
        Path("hold").unlink()
        time.sleep(1)
        psutil.Process(process.pid).resume()
    instances = [line.split()[2] for line in lines(STARTS)]
    assert (process.returncode, instances[4:]) == (0, instances[3:4])
    assert len(lines(LOG)) == 1 + 4 and len(list(OUTPUT.glob("**/stdout.txt"))) == 4


def test_a_run_during_which_the_machine_slept_is_repeated(solver, monkeypatch):
    looks = itertools.count()
    clocks = SimpleNamespace(perf_counter=time.perf_counter, time=lambda: time.time() + 3600 * bool(next(looks)))
    monkeypatch.setattr("tiltpoint.running.process.time", clocks)
    assert on_bench("open('starts', 'a').write('x')", 60).exit_code == 0
    assert STARTS.read_text() == "xx"


@pytest.mark.parametrize("logs", [("run.1", "run.2"), ("run", "run.jsonl")])
def test_logs_with_like_names_share_nothing(solver, logs):
    def work(log):
        return trials.run(commands(solver, "good"), sorted(Path("jobs").iterdir())[:4], log=log)

    Path("hold").touch()
    with ThreadPoolExecutor(2) as threads:
        first = threads.submit(work, logs[0])
        wait_until(lambda: len(lines(STARTS)) == 4)
        second = threads.submit(work, logs[1])
        wait_until(lambda: len(lines(STARTS)) == 5)
        Path("hold").unlink()
    reports = first.result(), second.result()
    assert all(report.succeeded and len(list(report.output.glob("**/stdout.txt"))) == 4 for report in reports)


def test_older_logs_keep_their_folder_and_do_not_cancel_each_other_in_it(solver):
    def work():
        return trials.run(commands(solver, "good"), Path("jobs/0.cnf"), log="run.1")

    work().output.rename("run-output")
    old = Path("run.1").read_text().replace(', "judged by": null', "").replace('"version": 2', '"version": 1')
    Path("run.1").write_text(old)
    with bench.open_bench(Path("run-output"), Path("run.2")) as other:
        report = work()
        assert other.lease.exists()
    assert (report.output, report.missing, len(lines(STARTS))) == (Path("run-output"), (), 1)


def test_output_that_is_gone_is_reported_and_can_be_made_again(cli, solver):
    words = ["trials", "run", *solver("good"), "jobs/[012].cnf"]
    cli(*words)
    shutil.rmtree(next(OUTPUT.iterdir()))
    assert cli(*words).out.startswith("The output of 1 run is gone")
    shutil.rmtree(OUTPUT)
    ran = cli(*words)
    assert ran.out.startswith("The output of 3 runs is gone") and "--redo-missing" in ran.err
    assert len(lines(STARTS)) == 3
    assert cli(*words, "--redo-missing").out.startswith("Done: 3 of 3 jobs. 3 runs")
    assert len(list(OUTPUT.glob("**/output"))) == 3


def test_output_deleted_during_the_run_is_named(solver):
    def delete(done, total):
        if done == 1:
            shutil.rmtree(OUTPUT)

    with pytest.raises(InputError, match="deleted during the run"):
        trials.run(commands(solver, "good"), Path("jobs"), progress=delete)


@pytest.mark.parametrize("refusals", [2, 10**6])
def test_a_folder_that_cannot_be_renamed_loses_no_run(solver, monkeypatch, refusals):
    """As on Windows, while another program has one of its files open."""
    rename, left = Path.rename, iter(range(refusals))

    def refusing(path, target):
        if next(left, None) is not None:
            raise PermissionError(13, "Access is denied")
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", refusing)
    monkeypatch.setattr(bench, "_RENAME_SECONDS", 0.2)
    assert lines(OUTPUT / on_bench("print('whole')", 60).output / "stdout.txt") == ["whole"]
