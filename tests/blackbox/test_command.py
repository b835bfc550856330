"""``tiltpoint search``."""

import csv
import json
import sys
import time
import tracemalloc
from concurrent.futures import as_completed
from contextlib import nullcontext
from pathlib import Path

import pytest

import tiltpoint

SCALES = """
[scales]
Tillage = ["-", "=", "+ été"]
Crop = { unordered = ["wheat", "maize", "rye"] }
Dose = { from = 0, to = 40, step = 20 }

[start]
Tillage = "-"
Crop = "wheat"
Dose = 20
"""


@pytest.fixture
def search(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("box.toml").write_text(SCALES, encoding="utf-8")

    def run(mode, *words):
        program = f'"{sys.executable}" -S "{Path(__file__).with_name("program.py")}" {mode}'
        return cli("search", "box.toml", *words, "--program", program)

    return run


@pytest.mark.parametrize(
    ("mode", "words"),
    [
        ("echo {input} {output}", ["--accept", "good"]),
        ("bare", ["--accept", "good", "--workers", "2"]),
        ("indexed", ["--accept", "good"]),
        ("numbers", ["--at-least", "5"]),
        ("numbers", ["--accept", "5", "--accept", "6"]),
    ],
)
def test_an_outside_program(search, mode, words):
    ran = search(mode, *words, "--format", "json", "--cost", "Dose=5")
    (answer,) = json.loads(ran.out)
    assert (answer["status"], answer["plans"][0]["cost"]) == ("optimal", 3)
    assert [change["to"] for change in answer["plans"][0]["changes"]] == ["+ été", "maize"]


def test_three_decimals_are_not_taken_for_thousands(search):
    Path("box.toml").write_text(SCALES.replace("Dose = 20", "Dose = 22.5"), encoding="utf-8")
    assert json.loads(search("numbers", "--at-least", "5", "--format", "json").out)[0]["outcome"] == 1.125


def test_the_start_comes_from_a_table_as_excel_saves_it(search):
    Path("farms.csv").write_text("Ferme;tillage;Crop;Dose\nA;-;rye;0\nB;=;maize;32,5\n", encoding="utf-8-sig")
    both = csv.DictReader(search("echo", "farms.csv", "--accept", "good", "--format", "csv").out.splitlines())
    assert [(row["alternative"], row["status"], float(row["cost"])) for row in both] == [
        ("A", "optimal", 4),
        ("B", "optimal", 1),
    ]
    ran = search("echo", "farms.csv", "--alternative", "B", "--accept", "good", "--fix", "Tillage", "--format", "csv")
    (row,) = csv.DictReader(ran.out.splitlines())
    assert (row["alternative"], row["status"], row["changes"]) == ("B", "optimal", "Dose: 32.5 → 40")


def test_a_rows_own_lock_is_not_passed_over(search):
    Path("farms.csv").write_text("Farm,Tillage,Crop,Dose,Fix\nA,-,rye,0,Crop\nB,=,maize,20,\n", encoding="utf-8")
    locked, free = (search("echo", "farms.csv", "--alternative", name, "--accept", "good") for name in "AB")
    assert locked.status == 2 and 'The start has "Fix"' in locked.err and "with --fix and --cost," in locked.err
    assert "B: poor → good" in free.out


@pytest.mark.parametrize(
    ("mode", "message"),
    [
        ("crash", "exited with status 1.\nno licence"),
        ("silent", "wrote no table"),
        ("short", "1 rows for"),
        ("reversed", "Keep the rows in order"),
        ("numbers", "is not among the outcomes"),
    ],
)
def test_a_failing_program_is_named_and_its_answers_kept(search, mode, message):
    ran = search(mode, "--accept", "good", "--log", "log.jsonl", *["--outcome", "good", "--outcome", "poor"])
    assert ran.status == 2
    assert message in ran.err
    assert "log.jsonl" in ran.err
    kept = len(Path("log.jsonl").read_text(encoding="utf-8").splitlines()) - 1
    assert f"failed after {kept} good calls" in ran.err
    assert (kept > 0) == (mode not in ("silent", "numbers"))


def test_row_numbers_are_not_taken_for_outcomes(search):
    ran = search("forgetful", "--at-least", "5")
    assert ran.status == 2 and "no column but the inputs" in ran.err


@pytest.mark.parametrize("workers", [1, 2])
def test_the_time_limit_ends_a_program_that_hangs(search, workers):
    began = time.monotonic()
    ran = search("hang", "--accept", "good", "--time-limit", "2", "--workers", workers)
    assert ran.status == 0 and "The time limit was reached" in ran.out
    assert time.monotonic() - began < 30


def test_a_model_resumes_and_draws_its_course(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cli("example", ".")
    words = "farm.dxi", "farms.csv", "--alternative", "Cold Harbour", "--to", "best"
    assert "Calls: 40." in cli("search", *words, "--budget", 40, "--log", "log").out
    ran = cli("search", *words, "--log", "log", "--format", "json")
    assert "40 answers came from log" in ran.err
    (found,), (exact,) = json.loads(ran.out), json.loads(cli("reach", *words, "--format", "json").out)
    assert exact["plans"][0]["cost"] <= found["plans"][0]["cost"] <= exact["plans"][0]["cost"] + 2
    assert cli("search", *words, "--log", "log", "-o", "course.svg").status == 0
    assert "Cost against calls" in Path("course.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "words", "message"),
    [
        (SCALES, [], "as in --accept good. For a range of numbers, use --at-least and --at-most instead."),
        (SCALES, ["--accept", "5", "--at-least", "3"], "with --accept or with --at-least and --at-most, not both"),
        (SCALES, ["--accept", "good", "--budget", "0"], "--budget takes a whole number"),
        (SCALES, ["--accept", "good", "--time-limit", "0"], "--time-limit takes a number"),
        (SCALES, ["--accept", "Poor"], "list them all with --outcome."),
        (SCALES, ["--accept", "good", "--outcome-column", "yield"], "name the right one with --outcome-column."),
        (SCALES, ["--accept", "good", "--values", "names"], "--program goes with a TOML file"),
        (SCALES, ["--at-least", "3", "--at-most", "2"], "may not be higher"),
        (SCALES, ["--accept", "good", "--to", "best"], "is about a model's goal. Name the outcomes with --accept."),
        (SCALES, ["--accept", "good", "--log", "a.json", "-o", "a.json"], "both the log and the output"),
        (SCALES.replace("step = 20", "step = 0"), ["--accept", "good"], 'scale "Dose"'),
        (SCALES.replace("step = 20", "step = 1e-9"), ["--accept", "good"], "over 200 values"),
        (SCALES.replace("unordered", "values"), ["--accept", "good"], "Write a list of values"),
        (SCALES.replace("[scales]", "[scale]"), ["--accept", "good"], 'Did you mean "scales"'),
        (SCALES.replace("Dose = 20", "Dose = 50"), ["--accept", "good"], 'Input "Dose": "50" is not on this scale'),
        (SCALES.partition("[start]")[0], ["--accept", "good"], "under [start]"),
    ],
)
def test_bad_input(search, text, words, message):
    Path("box.toml").write_text(text, encoding="utf-8")
    ran = search("echo", *words)
    assert ran.status == 2 and message in ran.err


def test_a_cluster_gives_the_same_answer(search):
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    words = "--accept", "good", "--format", "json"
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=2, processes=False, protocol="tcp", **local
    ) as cluster:
        ran = search("echo", *words, "--scheduler", cluster.scheduler_address)
    assert ran.status == 0
    assert ran.out == search("echo", *words).out


def test_the_command_and_python_make_the_same_calls(cli, tmp_path):
    path = tiltpoint.example_path("farm.dxi")
    model = tiltpoint.load(path)
    words = "--alternative", "Cold Harbour", "--to", "best", "--budget", 60, "--seed", 3, "--workers", 1
    assert cli("search", path, *words, "--log", tmp_path / "command").status == 0
    start = dict(model.alternatives)["Cold Harbour"]
    assert tiltpoint.search(model, start=start, to="best", budget=60, seed=3, log=tmp_path / "python").calls == 60
    assert (tmp_path / "command").read_bytes() == (tmp_path / "python").read_bytes()


def test_ctrl_c_ends_the_programs_that_are_under_way(search, monkeypatch):
    def interrupted(futures, clock):
        if sum(map(len, futures.values())) > 2:
            time.sleep(0.5)
            raise KeyboardInterrupt
        return as_completed(futures)

    monkeypatch.setattr("tiltpoint.blackbox.search._as_completed", interrupted)
    began = time.monotonic()
    assert search("hang", "--accept", "good", "--workers", 2).status == 130
    assert time.monotonic() - began < 30


def test_ctrl_c_prints_the_best_plan_so_far(cli, monkeypatch):
    def interrupt(done, total):
        if done > 20:
            raise KeyboardInterrupt

    monkeypatch.setattr("tiltpoint.cli.search.progress_bar", lambda _: nullcontext(interrupt))
    ran = cli("search", tiltpoint.example_path("farm.dxi"), "--alternative", "Cold Harbour", "--to", "best")
    assert (ran.status, ran.err) == (130, "Interrupted.\n")
    assert "Plan 1: cost" in ran.out


def test_a_log_is_refused_once_the_script_is_edited(cli, search):
    script = Path(__file__).with_name("program.py").read_text(encoding="utf-8")
    words = "search", "box.toml", "--program", f'"{sys.executable}" -S own.py echo', "--accept", "good", "--log", "log"
    Path("own.py").write_text(script, encoding="utf-8")
    assert cli(*words).status == cli(*words).status == 0
    before = Path("log").read_bytes()
    Path("own.py").write_text(script.replace(">= 5", ">= 6"), encoding="utf-8")
    ran = cli(*words)
    assert ran.status == 2 and "What differs: contents of the box" in ran.err
    assert Path("log").read_bytes() == before


@pytest.mark.parametrize(("mode", "message"), [("flood", "wrote more than"), ("noisy", "status 1.\n")])
def test_a_flood_of_output_is_never_read(search, mode, message):
    tracemalloc.start()
    try:
        ran = search(mode, "--accept", "good")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert ran.status == 2 and message in ran.err and len(ran.err) < 1000
    assert peak < 30e6


def test_a_range_an_unknown_and_an_action_reach_a_program(search):
    Path("box.toml").write_text(SCALES.replace("to = 40, step = 20", "to = 100"), encoding="utf-8")
    Path("farms.csv").write_text("Farm,Tillage,Crop,Dose\nA,=,,7\n", encoding="utf-8")
    Path("prices.toml").write_text(
        'currency = "EUR"\ndefault_cost = inf\nper_unit = { Dose = 2 }\n'
        '[[action]]\nname = "Sell the plough"\ncost = 30\nsteps = { Tillage = 1 }\n',
        encoding="utf-8",
    )
    ran = search("echo", "farms.csv", "--accept", "good", "--scenario", "prices.toml", "--format", "json")
    (answer,) = json.loads(ran.out)
    plan = answer["plans"][0]
    assert (answer["unknown"], plan["actions"], plan["cost"]) == (["Crop"], ["Sell the plough"], 30 + 2 * 53)
    assert plan["changes"][-1] == {"attribute": "Dose", "from": 7, "to": 60}
