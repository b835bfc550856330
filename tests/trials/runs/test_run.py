"""``tiltpoint trials run`` with real processes."""

import csv
import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.running.waiting import is_gone, lines, wait_until
from tiltpoint import trials

LOG, STARTS = Path("trials-run.jsonl"), Path("starts")
JOBS = [str(Path("jobs", f"{number}.cnf")) for number in range(8)]


@pytest.fixture
def run(cli):
    def run(*words, status=0):
        ran = cli("trials", "run", *words, "--format", "json")
        assert ran.status == status, ran.err
        return json.loads(ran.out)

    return run


def done(report):
    return sorted(row["instance"] for row in report["runs"] if row["status"] == "done")


def test_every_job_is_done_once_and_failures_go_to_another_command(run, solver):
    report = run(*solver("crash", "good"), "jobs")
    assert done(report) == JOBS
    assert report["choice"] == "good"
    assert {row["status"] for row in report["runs"] if row["command"] == "crash"} == {"failed"}
    for row in report["runs"]:
        folder = Path(row["output"])
        if row["status"] == "done":
            assert lines(folder / "stdout.txt") == [ascii(row["instance"])]
            assert (folder / "output").read_text() == "answer"
        else:
            assert lines(folder / "stderr.txt") == ["no licence"]


def test_a_choice_is_explained(cli, solver):
    ran = cli("trials", "run", *solver("crash", "good"), "jobs", "--uses", 1000)
    assert ran.status == 0
    assert ran.out.startswith("Use good.")
    assert "lower is better" in ran.out
    assert "crash failed" in ran.err


def test_one_run_of_each_claims_no_chance(cli, solver):
    ran = cli("trials", "run", *solver("good", "fine"), JOBS[0], "--uses", 1000)
    assert "one run of each cannot tell" in ran.out
    assert "--repeats" in ran.out
    assert "%" not in ran.out


def test_a_job_that_times_out_everywhere_is_reported(cli, solver):
    ran = cli("trials", "run", *solver("hang"), JOBS[0], "--time-limit", "0,2")
    assert ran.status == 1
    assert "Done: 0 of 1 job." in ran.out
    assert "limit of 0.2 s" in ran.out
    assert f"No command completed: {JOBS[0]}" in ran.err


def test_awkward_file_names_stay_whole_and_apart(run, solver):
    names = ["-rf", "l'été & co; x", "{output}", "a b.cnf", "a_b.cnf", "[1].cnf"]
    for name in names:
        Path(name).touch()
    report = run(*solver("good"), *(f"./{name}" for name in names))
    assert sorted(Path(name).name for name in done(report)) == sorted(names)
    for row in report["runs"]:
        assert lines(Path(row["output"], "stdout.txt")) == [ascii(row["instance"])]
        assert not row["instance"].startswith("-")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_instances_can_be_any_text_in_a_list(run, solver, encoding):
    Path("list.txt").write_bytes("seed 1\r\n\r\nčrna prst, été\r\n".encode(encoding))
    assert done(run(*solver("good"), "--instances-from", "list.txt")) == ["seed 1", "črna prst, été"]


def test_an_instance_that_cannot_be_an_argument_is_refused(solver):
    with pytest.raises(ValueError, match="holds a NUL"):
        trials.run([[sys.executable, "{instance}"]], ["a\0"])


def test_putting_ok_exit_right_costs_no_run(cli, run, solver):
    ran = cli("trials", "run", *solver("sat"), "jobs")
    assert ran.status == 1
    assert "exiting with 10; if that means success, give it with --ok-exit" in ran.err
    assert done(run(*solver("sat"), "jobs", "--ok-exit", "10,20")) == JOBS
    assert len(lines(STARTS)) == 8


def test_a_hopeless_set_up_stops_early_and_can_be_retried(cli, run, solver):
    words = [*solver("good"), "jobs", "--repeats", 2]
    Path("outage").touch()
    ran = cli("trials", "run", *words)
    assert (ran.status, len(lines(STARTS))) == (2, 11)
    assert "--retry-failed" in ran.err
    Path("outage").unlink()
    assert len(run(*words, status=1)["undone"]) == 11
    assert done(run(*words, "--retry-failed")) == sorted(2 * JOBS)
    assert len(run(*words)["runs"]) == 16


def test_a_moved_project_does_only_its_new_and_changed_jobs(run, solver, tmp_path_factory, monkeypatch):
    first = run(*solver("good"), "jobs")
    moved = tmp_path_factory.mktemp("moved") / "project"
    monkeypatch.chdir(shutil.copytree(Path.cwd(), moved, copy_function=shutil.copy))
    STARTS.unlink()
    Path(JOBS[3]).write_text("edited")
    Path("jobs/8.cnf").touch()
    for _ in range(2):
        assert len(run(*solver("good"), Path("jobs/*.cnf").resolve())["runs"]) == 9
    assert sorted(line[-5:] for line in lines(STARTS)) == ["3.cnf", "8.cnf"]
    assert all(Path(row["output"], "output").exists() for row in first["runs"])


def test_a_log_among_the_instances_is_no_instance(run, solver):
    for _ in range(2):
        assert done(run(*solver("good"), "jobs/**", "--log", "jobs/log.jsonl")) == JOBS


@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize("blow", ["kill", "Ctrl-C"])
def test_a_stopped_run_resumes_with_nothing_lost_or_counted_twice(run, solver, blow, workers):
    if blow == "Ctrl-C" and sys.platform == "win32":
        pytest.skip("Windows sends Ctrl-C only to a whole console")
    words = [*solver("good", "fine"), "jobs", "--workers", str(workers)]
    Path("hold").touch()
    # A test run in the background would hand down its habit of ignoring Ctrl-C.
    start = (
        "import signal, sys, tiltpoint.cli; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "sys.exit(tiltpoint.cli.main())"
    )
    with subprocess.Popen([sys.executable, "-c", start, "trials", "run", *words]) as process:
        wait_until(lambda: len(lines(STARTS)) == 3 + workers and len(lines(LOG)) == 1 + 3)
        process.kill() if blow == "kill" else process.send_signal(signal.SIGINT)
    assert blow == "kill" or process.returncode == 130
    wait_until(lambda: all(is_gone(line.split()[0]) for line in lines(STARTS)))
    logged = {json.loads(line)["instance"] for line in lines(LOG)[1:]}
    Path("hold").unlink()
    STARTS.unlink()

    report = run(*words)
    assert done(report) == JOBS
    assert sorted(line.split()[2] for line in lines(STARTS)) == sorted(set(JOBS) - logged)
    assert len(list(Path("trials-run-output").glob("**/stdout.txt"))) == 8


@pytest.mark.parametrize(("log_kept", "starts"), [(True, 8), (False, 3 + 8)])
def test_a_run_that_ended_but_missed_the_log_is_salvaged(run, solver, log_kept, starts):
    def interrupt(done, total):
        if done == 3:
            raise KeyboardInterrupt

    command = solver("good")[0].split("=", 2)[2]
    with pytest.raises(KeyboardInterrupt):
        trials.run({"good": command}, Path("jobs"), progress=interrupt)
    LOG.write_bytes(LOG.read_bytes()[:-20])
    if not log_kept:
        LOG.unlink()
    assert done(run(*solver("good"), "jobs")) == JOBS
    assert (len(lines(STARTS)), len(lines(LOG))) == (starts, 1 + 8)


def test_a_log_of_version_1_resumes(solver):
    words = [sys.executable, "{instance}"]
    identity = {"purpose": "do every job", "commands": {"x": words}, "time limit": 5, "working folder": "."}
    job = {"instance": "a", "repeat": 1}
    ran = {"event": "run", **job, "command": "x", "output": "a/x-1", "digest": None}
    records = [
        {"format": "tiltpoint log", "version": 1, "kind": "trials run", "run": identity},
        {**ran, "exit": None, "seconds": 5.0},
        {"event": "forget", **job},
        {**ran, "exit": 0, "seconds": 1.5, "a later field": 1},
    ]
    LOG.write_text("".join(json.dumps(record) + "\n" for record in records))
    report = trials.run({"x": words}, ["a"], time_limit=5)
    assert [(run.status, run.seconds) for run in report.runs] == [("done", 1.5)]


def test_old_times_are_not_taken_for_those_of_an_edited_script(solver):
    def compare():
        return trials.run([[sys.executable, "-S", "a.py"], [sys.executable, "-Sc", ""]], uses=50, max_trials=4)

    Path("a.py").write_text("")
    assert len(compare().runs) == 4
    Path("a.py").write_text("pass")
    with pytest.raises(ValueError, match="contents of the programs"):
        compare()


def test_a_program_that_cannot_start_is_a_failure_like_any_other(run, solver):
    Path("junk.exe").write_text("junk")
    Path("junk.exe").chmod(0o755)
    report = run("-c", "./junk.exe {instance}", *solver("good"), "jobs")
    assert done(report) == JOBS
    failed = next(row for row in report["runs"] if row["command"] == "junk")
    assert "Could not start" in Path(failed["output"], "stderr.txt").read_text()


def test_the_table_has_a_row_for_each_run(cli, solver):
    ran = cli("trials", "run", *solver("crash", "good"), *JOBS[:2], "--format", "csv")
    rows = list(csv.DictReader(ran.out.splitlines()))
    assert len(rows) == len(lines(STARTS))
    longest = max(float(row["seconds"]) for row in rows)
    charges = [float(row["charged"]) for row in rows if row["command"] == "crash"]
    assert set(charges) == {10 * longest}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "no instances"),
        (["--uses", 9], "no instances to put for {instance}"),
        (["job"], "job: no files are there"),
        (["jobs", "-c", "no-such-program {instance}"], "was not found"),
        (["jobs", "-c", "good=other {instance}"], 'Two commands are called "good"'),
        (["jobs", "--time-limit", "0"], "--time-limit is 0"),
        (["jobs", "--uses", 0], "--uses is 0"),
        (["jobs", "--uses", 9], "nothing to choose"),
        (["jobs", "--log", "."], "is a folder"),
        (["jobs", "--budget", 5], "Give --uses too"),
        (["jobs", "--ok-exit", "ten"], "such as 10,20"),
        (["jobs", "--repeats", 10**9], "Split the list"),
        (["jobs", "--log", JOBS[0]], "not a Tiltpoint"),
        (["jobs", "--log", "a.json", "--output", "a.json"], "is the log"),
        (["*.csv", "--output", "data.csv"], "one of the inputs"),
    ],
)
def test_bad_input_is_explained_before_anything_runs(cli, solver, words, message):
    Path("data.csv").touch()
    ran = cli("trials", "run", *solver("good"), *words)
    assert ran.status == 2
    assert message in ran.err
    assert not STARTS.exists()
    assert not LOG.exists()


@pytest.mark.parametrize("change", [["--time-limit", 60], ["--uses", 10]])
def test_a_different_run_does_not_take_over_the_log(cli, run, solver, change):
    run(*solver("good", "fine"), JOBS[0])
    before = LOG.read_bytes()
    ran = cli("trials", "run", *solver("good", "fine"), JOBS[0], *change)
    assert (ran.status, LOG.read_bytes()) == (2, before)
    assert "different run" in ran.err


@pytest.mark.parametrize("name", ["runs.csv", "runs.json"])
def test_the_table_of_runs_is_read_with_its_charges(cli, run, solver, name):
    words = [*solver("crash", "good"), *JOBS[:2]]
    cli("trials", "run", *words, "--output", name)
    charges = [(row["command"], row["instance"], row["charged"]) for row in run(*words)["runs"]]
    assert trials.read_observations(name) == charges
    assert "this is a log" in cli("trials", "plan", LOG, "--uses", 9, "--cost", 1, "--lower-is-better").err
