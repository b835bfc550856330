import pytest
from lxml import etree

import tiltpoint
from tests.samples import farm as sample
from tiltpoint import Attribute, InputError, Model
from tiltpoint.present.charts import to_svg


def texts(chart):
    return {text for text in etree.fromstring(to_svg(chart).encode()).itertext() if text.strip()}


def test_bars_run_from_the_sure_value_to_the_possible_one(farm, farms):
    chart = tiltpoint.bar_chart(farm, farms)
    rows = {row["name"]: (row["sure"], row["most"]) for row in chart["data"]["values"]}
    assert (rows["Dove Meadow"], rows["Kiln Lane"], len(rows)) == ((5, 5), (2, 4), 12)
    assert texts(chart) >= {*rows, *farm.goal().scale.values}


def test_every_alternative_is_in_the_scatter_and_the_radar(farm, farms):
    rows = tiltpoint.scatter_chart(farm, farms)["data"]["values"]
    assert sum(row.get("count", 0) for row in rows) == 12
    assert {"x": 3, "y": 4, "text": "Dove Meadow"}.items() <= rows[-1].items()
    assert texts(tiltpoint.radar_chart(farm)) >= {*dict(farm.alternatives), "Economy", "Environment", "Social"}
    with pytest.raises(InputError, match="1 to 6 alternatives, not 12"):
        tiltpoint.radar_chart(farm, farms)


def test_a_heat_map_has_each_rule_in_its_cell_with_the_best_at_the_top_right():
    model = sample()
    chart = tiltpoint.rules_chart(model, "Size")
    cells = {(row["y"], row["x"]): row["text"] for row in chart["data"]["values"]}
    assert cells == {(rule.when[0][0], rule.when[1][0]): rule.then for rule in tiltpoint.rules(model, "Size").rules}
    assert chart["layer"][0]["encoding"]["y"]["scale"]["domain"] == ["1-5", "6-10", "more"]
    assert texts(tiltpoint.rules_chart(model, "Load")) >= {"at most 80 kg/ha", "high"}


def test_names_stay_text():
    odd = ['"]+é', "<b>\\"]
    model = Model(Attribute("g", odd, [Attribute(name, odd) for name in "abc"], min))
    row = dict.fromkeys("abc", odd[1])
    charts = tiltpoint.bar_chart, tiltpoint.scatter_chart, tiltpoint.radar_chart
    assert all(
        texts(chart) >= set(odd) for chart in (*(draw(model, row) for draw in charts), tiltpoint.rules_chart(model))
    )


def test_a_report_holds_all_four(farm, farms, tmp_path):
    tiltpoint.report(farm, farms, output=tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert all(words in page for words in ("A longer bar", "to the right and up", "first 6 of 12", "Darker is better"))
