"""The command's outputs agree with each other."""

import json
from pathlib import Path

import polars as pl
import pytest

import tiltpoint
from tiltpoint.tables.workbook import Workbook

pytestmark = pytest.mark.usefixtures("example")
TABLE = ["farm.dxi", "district.csv", "--size", "Area", "--by", "Region"]
ASK = ["programme", *TABLE, "--scenario", "measures.toml", "--budget", "50000"]


@pytest.mark.parametrize("language", ["en", "fr", "sl"])
def test_the_workbook_and_the_report_give_the_records_figures(cli, language):
    record = json.loads(cli(*ASK, "--format", "json").out)
    for name in ("out.xlsx", "out.html"):
        assert cli(*ASK, "--language", language, "--output", name).status == 0
    book = Workbook(Path("out.xlsx").read_bytes(), "out.xlsx")
    rows, summary, actions, groups, curve = map(book.rows, book.names.names)
    assert (len(rows), len(curve)) == (13, len(record["curve"]) + 1)
    assert [row[1] for row in summary[1:4]] == [record["budget"], record["cost"], record["gain"]]
    for totals in (actions, groups):
        assert sum(row[3] for row in totals[1:]) == pytest.approx(record["cost"])
    page = Path("out.html").read_text(encoding="utf-8")
    assert "<svg" in page
    assert all(each["alternative"] in page for each in record["alternatives"])
    assert ("Who gets what" in page) == (language == "en")


def test_a_budget_with_two_readings_is_refused(cli):
    ran = cli(*ASK[:-1], "50.000")
    assert (ran.status, "could mean 50 or 50000" in ran.err) == (2, True)


def test_a_fixed_cost_is_kept_in_a_workbook_and_counts_in_reach(cli):
    action = {"name": "Hedge", "cost": 3, "fixed_cost": 40, "steps": {"Hedgerows": 1}}
    scenario = tiltpoint.Scenario(action=[action])
    tiltpoint.save_scenario(scenario, "s.toml")
    assert cli("template", "farm.dxi", "--scenario", "s.toml", "--output", "s.xlsx").status == 0
    assert tiltpoint.load_scenario("s.xlsx").action == scenario.action
    model = tiltpoint.Model(
        tiltpoint.Attribute("g", ["no", "yes"], [tiltpoint.Attribute("Hedgerows", ["few", "many"])], ["no", "yes"])
    )
    assert tiltpoint.reach(model, {"Hedgerows": "few"}, scenario=scenario).cost == 43
    assert tiltpoint.reach(model, {"Hedgerows": "few", "cost: Hedge": 5}, scenario=scenario).cost == 45


def test_a_portfolio_by_group_adds_up_each_rows_plan(cli, farm):
    frame = pl.read_csv("district.csv")
    plans = tiltpoint.reach_all(farm, frame, scenario="measures.toml")
    costs = dict(plans.group_by("Region").agg((pl.col("cost") * pl.col("Area")).sum()).rows())
    found = tiltpoint.portfolio(farm, frame, size="Area", by="Region", scenario="measures.toml")
    assert {group.name: group.cost for group in found.groups} == pytest.approx(costs)
    assert found.cost == pytest.approx(sum(costs.values()))
    ask = ["portfolio", *TABLE, "--scenario", "measures.toml"]
    assert dict(pl.read_csv(cli(*ask, "--format", "csv").out.encode())["Region", "cost"].rows()) == pytest.approx(costs)
    assert sum(json.loads(cli(*ask, "--format", "json").out)["groups"][0]["after"].values()) == 337
    assert [cli(*ask, "--output", name).status for name in ("p.html", "p.xlsx", "p.zip")] == [0, 0, 2]


@pytest.mark.parametrize("method", ["set", "prob"])
def test_evaluate_by_group_accounts_for_every_hectare(cli, method):
    totals = pl.read_csv(cli("evaluate", *TABLE, "--method", method, "--format", "csv").out.encode())
    own, given = (dict(f.group_by("Region").agg(pl.sum("Area")).rows()) for f in (totals, pl.read_csv("district.csv")))
    assert own == pytest.approx(given)
    assert totals.filter(Region="East", outcome="poor")["Area"].to_list() == [130]
