"""The commands about plans, as users call them."""

import csv
import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from distributed import LocalCluster

import tiltpoint
from tiltpoint.cli import _inputs

ASK = "farm.dxi", "farms.csv", "--scenario", "scenario.toml"


@pytest.fixture(autouse=True)
def example(tmp_path, monkeypatch):
    shutil.copytree(tiltpoint.example_path("farm.dxi").parent, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def rows_of(ran):
    assert ran.status == 0, ran.err
    return list(csv.DictReader(io.StringIO(ran.out)))


def test_the_terminal_shows_outcomes_three_plans_what_they_move_and_the_kind_of_cost(cli):
    ran = cli("reach", "farm.dxi", "farms.csv")
    assert "Costs are plain steps" in ran.out
    assert "Ashby Grange: weak → fair" in ran.out
    assert "Plan 3:" in ran.out
    assert "Plan 4:" not in ran.out
    assert "This moves" in ran.out
    assert "Dove Meadow: excellent  [already best]" in ran.out
    assert "12 alternatives: 1 already best, 11 reachable, 0 blocked." in ran.out
    assert "plain steps" not in cli("reach", *ASK).out


def test_json_and_csv_agree_and_extra_columns_pass_through(cli):
    records = json.loads(cli("reach", *ASK, "--format", "json").out)
    rows = rows_of(cli("reach", *ASK, "--format", "csv"))
    assert rows[0]["Region"] == "North"
    for record, row in zip(records, rows, strict=True):
        assert (record["alternative"], record["status"]) == (row["alternative"], row["status"])
        assert [plan["cost"] for plan in record["plans"]] == ([float(row["cost"])] if row["cost"] else [])
        for change in (change for plan in record["plans"] for change in plan["changes"]):
            assert f"{change['attribute']}: " in row["changes"]
            assert f"→ {change['to']}" in row["changes"]
    assert records[3]["reason"] == "already best"
    assert records[8]["unknown"] == ["Cover crops", "Buffer strips", "Time off"]


def test_options_add_to_the_scenario(cli):
    def changed(*options):
        (record,) = json.loads(cli("reach", *ASK, "--alternative", "Ashby Grange", "--format", "json", *options).out)
        return [change["attribute"] for change in record["plans"][0]["changes"]]

    assert changed() == ["Cover crops"]
    assert changed("--fix", "cover CROPS") == changed("--cost", "Cover crops=1,5") == ["Manure", "Nitrogen rate"]
    assert changed("--cost", "Cover crops=inf") == ["Manure", "Nitrogen rate"]


def test_the_terminal_states_the_limits_that_costs_and_actions_imply(cli):
    said = " ".join(cli("reach", *ASK, "--alternative", "Ashby Grange", "--cost", "Debt=inf").out.split())
    assert "Some moves ruled out: Irrigation." in said
    assert "only by actions" not in said
    Path("own.toml").write_text(
        '[[action]]\nname = "A"\ncost = 1\nsteps = { Advice = 1 }\n[[forbid]]\nTillage = "deep"'
    )
    said = cli("reach", "farm.dxi", "--scenario", "own.toml").out
    assert "Moved only by actions: Advice. Forbidden combinations: 1." in said


def test_a_portfolio_shows_at_least_one_lever(cli):
    assert cli("portfolio", *ASK, "--levers", "-1").status == 2


def test_a_misspelt_option_is_not_blamed_on_the_scenario_file_alone(cli):
    assert cli("reach", *ASK, "--fix", "Slop").err.startswith('scenario.toml or options, fix: "Slop"')


def test_the_terminal_repeats_a_rows_own_locks_and_costs(cli):
    pl.read_csv("farms.csv").head(1).with_columns(fix=pl.lit("Slope; Tillage"), **{"cost: Manure": 0.5}).write_csv(
        "own.csv"
    )
    said = "Fixed in its row: Slope, Tillage. Costs per step in its row: Manure 0.5."
    assert said in cli("reach", "farm.dxi", "own.csv").out


def test_a_workbook_brings_its_own_scenario_unless_another_is_given(cli, tmp_path):
    assert cli("template", *ASK, "--output", "all.xlsx").status == 0
    (tmp_path / "plain.toml").write_text("to = 'better'")

    def costs(*words):
        return [row["cost"] for row in rows_of(cli("reach", "farm.dxi", *words, "--format", "csv"))]

    assert costs("all.xlsx") == costs(*ASK[1:]) != costs("farms.csv") == costs("all.xlsx", "--scenario", "plain.toml")


def test_one_alternative_running_out_of_time_does_not_stop_the_table(cli):
    records = json.loads(cli("measure", *ASK, "--time-limit", "1e-9", "--format", "json").out)
    assert len(records) == 12
    assert "Raise --time-limit" in records[8]["note"]


def test_a_margin_counts_slips_that_plans_may_not_make(cli, tmp_path):
    inputs = [node.name for node in tiltpoint.load("farm.dxi").inputs if node.scale.ordered]
    (tmp_path / "up.toml").write_text("[only]\n" + "".join(f'"{name}" = "better"\n' for name in inputs))
    plain = cli("margin", "farm.dxi", "--format", "json").out
    assert cli("margin", "farm.dxi", "--scenario", "up.toml", "--format", "json").out == plain


def test_plans_written_into_the_model_evaluate_to_their_outcome(cli):
    assert cli("reach", "farm.dxi", "--to", "best", "--plans", "2", "--output", "plans.dxi").status == 0
    stored = tiltpoint.load("farm.dxi").alternatives
    model = tiltpoint.load("plans.dxi")
    assert model.alternatives[: len(stored)] == stored
    added = model.alternatives[len(stored) :]
    assert [name for name, _ in added[:2]] == ["Ashby Grange, plan 1", "Ashby Grange, plan 2"]
    assert {tiltpoint.evaluate(model, values)["Sustainability"] for _, values in added} == {"excellent"}


def test_chunks_and_a_cluster_give_what_the_whole_table_gives(cli, monkeypatch, tmp_path):
    pl.read_csv("farms.csv").write_parquet("farms.parquet")
    asks = [(command, *ASK, "--format", kind) for command, kind in (("reach", "csv"), ("portfolio", "json"))]
    whole = [cli(*ask).out for ask in asks]
    assert cli("reach", *ASK, "--output", "whole.parquet").status == 0
    # With one row to a chunk, some chunks have no plan at all.
    monkeypatch.setitem(_inputs.Inputs.chunks.__kwdefaults__, "rows", 1)
    assert [cli(*ask).out for ask in asks] == whole
    assert cli("reach", "farm.dxi", "farms.parquet", *ASK[2:], "--output", "chunked.parquet").status == 0
    results = ["status", "cost", "changes", "note"]
    assert pl.read_parquet("chunked.parquet")[results].equals(pl.read_parquet("whole.parquet")[results])
    with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None, local_directory=tmp_path) as cluster:
        assert [cli(*ask, "--scheduler", cluster.scheduler_address).out for ask in asks] == whole


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["options", "--budget", "4"], "A budget of 4 buys good, for 4."),
        (["why", "--to", "best", "--fix", "Environment"], "A smallest set of limits to lift:"),
        (["why"], "The rules that it fires:"),
        (["measure"], "Find out"),
        (["margin"], "Ashby Grange: weak → poor"),
        (["portfolio"], "Cover crops → most"),
    ],
)
def test_each_question_answers_in_every_format(cli, words, said):
    command, *options = words
    assert said in cli(command, *ASK, *options).out
    assert json.loads(cli(command, *ASK, *options, "--format", "json").out)
    assert rows_of(cli(command, *ASK, *options, "--format", "csv"))


@pytest.mark.parametrize(
    ("scenario", "said"),
    [
        ("fixx = []", 'Did you mean "fix"?'),
        ('fix = ["Tilage"]', 'bad.toml, fix: "Tilage" is not an attribute of this model. Did you mean "Tillage"?'),
        ("[cost]\nTillage = -1", 'bad.toml, cost: "Tillage": The cost -1 is negative'),
        ("[cost]\nTillage = nan", "is not a cost"),
        ("[cost]\nProfit = 1", 'bad.toml, cost, "Profit": "Profit" is an aggregate'),
        ("[cost]\nClimate = { better = 1 }", "Its scale is unordered"),
        ("[cost]\nTillage = 1\ntillage = 2", "is given twice"),
        ("[cost]\nTillage = 1e15\nManure = 0.001", "too many digits"),
        ('to = "exelent"', 'Did you mean "excellent"?'),
        ('to = "worse"\nkeep = ["Sustainability"]', 'bad.toml, keep, "Sustainability": This contradicts the target'),
        ('to = "worst"\n[require]\nSustainability = "fair"', "This contradicts the target"),
        ('[only]\nTillage = "better"\n[cost]\nTillage = { better = inf }', "which its cost forbids"),
        ('[require]\nProfit = "hihg"', 'bad.toml, require, "Profit": "hihg" is not on this scale'),
        ("[allow]\nTillage = []", "No value is allowed"),
        ('[[forbid]]\nMachinery = ["owned", "shared"]', "This forbids every alternative"),
        ('[[action]]\nname = "A"\ncost = 1', 'action "A": It moves nothing'),
        ('[[action]]\nname = "A"', '"cost" is missing'),
        ("[[forbid]]\nMachinery = []", "this forbids nothing"),
        ("max_changes = 1.5", "is not a whole number"),
        ('keep = ["Tillage"]', "is an input"),
    ],
)
def test_a_bad_scenario_gets_one_message_that_names_the_place(cli, tmp_path, scenario, said):
    (tmp_path / "bad.toml").write_text(scenario)
    ran = cli("reach", "farm.dxi", "--scenario", "bad.toml")
    assert (ran.status, ran.out) == (2, "")
    assert said in ran.err


@pytest.mark.parametrize("words", [["--plans", "0"], ["--time-limit", "0"], ["--cost", "Tillage"], ["--or-worse"]])
def test_bad_options_are_refused_before_any_output(cli, words):
    ran = cli("reach", "farm.dxi", *words)
    assert (ran.status, ran.out) == (2, "")


def test_a_console_without_arrows_still_reads_well(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    ran = subprocess.run([sys.executable, "-m", "tiltpoint", "reach", "farm.dxi"], capture_output=True, check=True)
    assert b"weak -> fair" in ran.stdout
