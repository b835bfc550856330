"""The command's outputs agree with each other."""

import json
from pathlib import Path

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


def test_a_fixed_cost_is_kept_in_a_workbook_and_counts_in_reach(farm):
    action = {"name": "Hedge", "cost": 3, "fixed_cost": 40, "steps": {"Hedgerows": 1}}
    scenario = tiltpoint.Scenario(action=[action])
    tiltpoint.save_scenario(scenario, "s.xlsx", model=farm)
    assert tiltpoint.load_scenario("s.xlsx") == scenario
    model = tiltpoint.Model(
        tiltpoint.Attribute("g", ["no", "yes"], [tiltpoint.Attribute("Hedgerows", ["few", "many"])], ["no", "yes"])
    )
    assert tiltpoint.reach(model, {"Hedgerows": "few"}, scenario=scenario).cost == 43
    assert tiltpoint.reach(model, {"Hedgerows": "few", "cost: Hedge": 5}, scenario=scenario).cost == 45
