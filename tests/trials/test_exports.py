"""The files of benchmark programs, as those programs wrote them."""

import csv
import json
import statistics
from pathlib import Path

import pytest

from tiltpoint import trials
from tiltpoint.base.errors import InputError
from tiltpoint.base.notes import noting
from tiltpoint.tables.files import parse_table
from tiltpoint.trials.files.observations import read_observed

HERE = Path(__file__).with_name("exports")
TERMS = ["--uses", 100, "--cost", 10, "--lower-is-better"]
GOOGLE = ["BM_a/64", "BM_a/512", "BM_b", "BM_running_mean"]


def read(path, **columns):
    """Each alternative's outcomes, and the notes."""
    found = {}
    with noting() as notes:
        for name, _, outcome in trials.read_observations(HERE / path, **columns):
            found.setdefault(name, []).append(outcome)
    return found, "\n".join(notes)


def entries(name, key="benchmarks"):
    return json.loads((HERE / name).read_bytes())[key]


def written(tmp_path, **content):
    (tmp_path / "r.json").write_text(json.dumps(content))
    return tmp_path / "r.json"


def test_hyperfines_times_are_the_trials(cli):
    assert read("hyperfine.json") == ({e["command"]: e["times"] for e in entries("hyperfine.json", "results")}, "")
    ran = cli("trials", "plan", HERE / "hyperfine.json", *TERMS)
    assert "Choose sleep 0.01." in ran.out and "Lower time (s) is better" in ran.out
    assert len(read_observed(parse_table((HERE / "hyperfine.json").read_bytes(), "pasted")).observations) == 8


def test_a_command_that_fails_fast_does_not_win():
    found, notes = read("hyperfine_failures.json")
    assert list(found) == ["sleep 0.01", "sleep 0.02"]
    assert "left out, as runs failed or were skipped: false (n = 1) (exit code 1)" in notes


def test_exit_codes_that_all_commands_share_are_success(tmp_path):
    def results(*codes):
        runs = [{"command": name, "times": [1, 2], "exit_codes": own} for name, own in zip(names, codes, strict=True)]
        return written(tmp_path, results=runs)

    names = ["ls -a", "ls -A", "sum"]
    assert list(read(results([10, 20], [20, 10], [10, 20]))[0]) == names
    assert list(read(results([0, 0], [0, None], [0, 0]))[0]) == ["ls -a", "sum"]
    with pytest.raises(InputError, match="every alternative has runs that failed"):
        read(results([10, 10], [1, 1], [10, 10]))


@pytest.mark.parametrize(
    ("name", "alternative", "instance", "cells"),
    [
        ("hyperfine_parameters.json", "parameter_program", "parameter_n", {("true", "1"), ("pwd", "2")}),
        ("google.json", "family", "args", {("BM_a", "64"), ("BM_a", "512"), ("BM_b", None)}),
        ("pytest.json", "function", "param:n", {("test_p", "100"), ("test_fast", None)}),
    ],
)
def test_parameters_can_be_the_instances(name, alternative, instance, cells):
    assert instance in read(name)[1]
    with noting():
        found = trials.read_observations(HERE / name, alternative=alternative, instance=instance)
    assert cells <= {row[:2] for row in found}


def test_hyperfines_csv_needs_the_number_of_runs(cli, tmp_path):
    ran = cli("trials", "plan", HERE / "hyperfine.csv", *TERMS)
    assert (ran.status, '"runs"' in ran.err, "JSON export" in ran.err) == (2, True, True)
    head, *rows = (HERE / "hyperfine.csv").read_text().splitlines()
    (tmp_path / "t.csv").write_text("\n".join([f"{head},runs", *(f"{row},4" for row in rows)]))
    with noting():
        belief = trials.read_beliefs(tmp_path / "t.csv")["sleep 0.01"]
    times = read("hyperfine.json")[0]["sleep 0.01"]
    # Student's 97.5% point for 3 degrees of freedom is 3.182.
    assert 1.96 * belief.sd == pytest.approx(3.182 * statistics.stdev(times) / 2, rel=1e-3)
    assert belief.mean == pytest.approx(statistics.mean(times))
    assert "Choose sleep 0.01." in cli("trials", "plan", tmp_path / "t.csv", *TERMS).out


def test_pytests_rounds_are_the_trials(tmp_path):
    assert read("pytest.json")[0] == {entry["name"]: entry["stats"]["data"] for entry in entries("pytest.json")}
    twins = [{"name": "test", "fullname": f"{module}.py::test", "stats": {"data": [1, 2]}} for module in "ab"]
    assert list(read(written(tmp_path, benchmarks=twins))[0]) == ["a.py::test", "b.py::test"]


def test_a_saved_run_without_its_rounds_gives_beliefs():
    with noting():
        beliefs = trials.read_beliefs(HERE / "pytest_saved.json")
    means = {entry["name"]: entry["stats"]["mean"] for entry in entries("pytest_saved.json")}
    assert {name: belief.mean for name, belief in beliefs.items()} == means
    with pytest.raises(InputError, match="read_beliefs"):
        read("pytest_saved.json")


@pytest.mark.parametrize("outcome", [None, "cpu_time"])
@pytest.mark.parametrize("name", ["google.json", "google.csv"])
def test_googles_repetitions_are_the_trials_in_one_unit(name, outcome):
    lines = (HERE / name).read_text().splitlines()
    rows = entries(name) if name.endswith("json") else list(csv.DictReader(lines[10:]))
    found, notes = read(name, outcome=outcome)
    assert list(found) == GOOGLE
    for benchmark, outcomes in found.items():
        times = [float(row[outcome or "real_time"]) for row in rows if row["name"] == benchmark]
        assert outcomes == pytest.approx([time * (1000 if benchmark == "BM_b" else 1) for time in times])
        assert len(outcomes) == 3
    assert "BM_err (no file)" in notes and "now all in ns" in notes


def test_google_without_its_repetitions_is_refused(tmp_path):
    summaries = [entry for entry in entries("google.json") if entry["run_type"] == "aggregate" or "64" in entry["name"]]
    for path in ("google_aggregates.csv", written(tmp_path, benchmarks=summaries)):
        with pytest.raises(InputError, match=r"only means and the like for .*BM_b.*aggregates_only"):
            read(path)


def test_a_campaign_goes_on_from_an_export(cli, tmp_path):
    words = ["--uses", 10**6, "--cost", 1, "--lower-is-better", "--format", "json"]
    first = json.loads(cli("trials", "next", HERE / "google.json", *words, "--save", tmp_path / "c.csv").out)
    second = json.loads(cli("trials", "next", tmp_path / "c.csv", *words).out)
    assert [(row["alternative"], row["mean"], row["outstanding"]) for row in second] == [
        (row["alternative"], pytest.approx(row["mean"]), row["next"]) for row in first
    ]
    assert "real_time (ns)" in (tmp_path / "c.csv").read_text("utf-8-sig")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"results": []}, "there are no results"),
        ({"results": [{"command": "a", "times": "quick"}]}, "not what hyperfine"),
        ({"results": [{"command": "a", "mean": 1}]}, "missing required field `times`"),
        ({"benchmarks": [{"name": "a", "iterations": 1, "real_time": 1, "time_unit": "h"}]}, "this is no unit"),
    ],
)
def test_a_damaged_export_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(written(tmp_path, **content))


def test_googles_csv_is_known_after_tidying_but_takes_no_total(tmp_path):
    table = tmp_path / "t.csv"
    table.write_text("Name,CPU time,Time unit\na,1,us\na,3,us\na_mean,2,us\na_stddev,1.4,us\nb,9,ns\n")
    assert read(table)[0] == {"a": [1000, 3000], "b": [9]}
    table.write_text(table.read_text() + "Total,16.4,\n")
    with pytest.raises(InputError, match="row 7"):
        read(table)
