"""Charts draw the results' own numbers, to scale."""

import re

import pytest
from lxml import etree

import tiltpoint
from tests.plans.report.reading import counting


def drawn(chart, folder):
    """The texts of a chart, and the widths of its bars."""
    chart.save(folder / "chart.svg")
    tree = etree.parse(folder / "chart.svg")
    bars = tree.xpath("//*[contains(@class, 'mark-rect')]/*/@d")
    across = [[float(x) for x in re.findall(r"[ML]([\d.e-]+),", path)] or [0] for path in bars]
    return ["".join(text.itertext()) for text in tree.iter("{*}text")], [max(each) for each in across]


def test_outcomes_count_every_alternative(tmp_path, farm, farms):
    portfolio = tiltpoint.portfolio(farm, farms)
    texts, _ = drawn(tiltpoint.outcomes_chart(portfolio), tmp_path)
    for when in ("today", "after"):
        assert sum(int(text.split()[0]) for text in texts if re.fullmatch(rf"\d+ {when}", text)) == len(farms)
    assert "Not certain" in texts


def test_levers_say_how_many_are_left_out(tmp_path, farm, farms):
    portfolio = tiltpoint.portfolio(farm, farms)
    texts, widths = drawn(tiltpoint.levers_chart(portfolio, most=3), tmp_path)
    assert f"The first 3 of {len(portfolio.levers)}" in " ".join(texts)
    lifts = [lever.lifts for lever in portfolio.levers[:3]]
    assert [width / widths[0] for width in widths] == pytest.approx([count / lifts[0] for count in lifts], abs=0.02)


def test_levels_tell_today_from_out_of_reach():
    model, start = counting(3)
    chart = tiltpoint.levels_chart(tiltpoint.levels(model, start, fix=["X0"], cost={"X1": 2.5}))
    assert chart["description"].endswith("V3: out of reach; V2: 3.5; V1: 1; V0: today’s outcome")


def test_trade_off():
    model, start = counting(2)
    options = {
        "to": "best",
        "cost": {"X0": 1, "X1": 1},
        "action": [{"name": "A", "cost": 4.5, "steps": {"X0": 1, "X1": 1}}],
    }
    chart = tiltpoint.trade_off_chart(tiltpoint.trade_off(model, start, **options), language="sl")
    assert chart["description"].endswith("2 spremembi: 2; 1 sprememba: 4,5")


def test_an_empty_chart_says_why(tmp_path):
    model, start = counting(1)
    texts, widths = drawn(tiltpoint.trade_off_chart(tiltpoint.trade_off(model, start, fix=["X0"])), tmp_path)
    assert "There is no plan to compare." in texts
    assert not widths


def test_other_extensions_are_refused(tmp_path, farm, farms):
    with pytest.raises(tiltpoint.InputError, match=r"\.svg or \.png"):
        tiltpoint.outcomes_chart(tiltpoint.portfolio(farm, farms)).save(tmp_path / "chart.jpg")
