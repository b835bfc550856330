"""The scenario's currency follows results into whatever is made from them."""

import json

import polars as pl
import pytest

import tiltpoint
from tiltpoint.plans.wording import charts, notebook  # noqa: F401
from tiltpoint.present.notebook import _html

MODEL = tiltpoint.load(tiltpoint.example_path("farm.dxi"))
FARMS = pl.read_csv(tiltpoint.example_path("farms.csv")).drop("Region")
ROW = next(row for row in FARMS.rows(named=True) if row["alternative"] == "Birch Hollow")


def test_charts_name_the_currency():
    for draw, result in (
        (charts.levels_chart, tiltpoint.levels(MODEL, ROW, currency="EUR")),
        (charts.trade_off_chart, tiltpoint.trade_off(MODEL, ROW, currency="EUR")),
        (charts.levers_chart, tiltpoint.portfolio(MODEL, FARMS, currency="EUR")),
    ):
        assert "EUR" in draw(result)._repr_svg_()


def test_notebook_views_name_the_currency():
    advice = tiltpoint.reach(MODEL, ROW, currency="EUR")
    assert advice == tiltpoint.reach(MODEL, ROW)
    for result in (
        advice,
        advice.plans[0],
        next(each for each in tiltpoint.advise_all(MODEL, FARMS, currency="EUR") if each.plans),
        tiltpoint.best_within(MODEL, ROW, budget=5, currency="EUR"),
        tiltpoint.portfolio(MODEL, FARMS, currency="EUR"),
    ):
        assert "EUR" in _html(result)


def test_a_searchs_json_and_chart_name_the_currency(cli, tmp_path):
    files = map(tiltpoint.example_path, ("farm.dxi", "farms.csv"))
    words = "search", *files, "--alternative", "Birch Hollow", "--budget", "40", "--currency", "EUR"
    assert json.loads(cli(*words, "--format", "json").out)[0]["currency"] == "EUR"
    cli(*words, "--output", tmp_path / "cost.svg")
    assert "(EUR)" in (tmp_path / "cost.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(("language", "said"), [("en", "cost 0.50 €"), ("fr", "coût 0,50\xa0€")])
def test_cents_come_with_both_their_digits(example, cli, language, said):
    terms = ["--cost", "Cover crops=0.5", "--currency", "€", "--language", language]
    assert said in cli("reach", "farm.dxi", "--alternative", "Birch Hollow", *terms).out


def test_a_margin_that_is_counted_in_steps_has_no_currency(farm):
    first = FARMS.row(1, named=True)
    assert tiltpoint.margin(farm, first, currency="€", default_cost=float("inf")).currency is None
    assert tiltpoint.margin(farm, first, currency="€", default_cost=5).currency == "€"
