"""A report says what the library found, and no more."""

import zipfile

import polars as pl
import pytest

import tiltpoint
from tests.plans.report.reading import MARKUP, Read, counting, report, text_of
from tiltpoint import InputError
from tiltpoint.model.alternatives import Alternatives, encode
from tiltpoint.plans.planner import Effort
from tiltpoint.plans.report.file_names import file_name
from tiltpoint.plans.report.reporter import LISTED, MAX_FILES, Reporter
from tiltpoint.problem.question import resolve

SCENARIO = tiltpoint.example_path("scenario.toml")


def test_a_page_gives_the_librarys_plans_in_the_models_words(tmp_path, farm, farms):
    ashby = farms.row(0, named=True)
    advice = tiltpoint.reach(farm, ashby, scenario=SCENARIO, plans=3, varied=True)
    read = report(tmp_path, farm, ashby, scenario=SCENARIO)

    assert read.tree.findtext(".//h1") == "Ashby Grange"
    assert read.of_class("today") == [f"{advice.outcome} Today"]
    assert len(advice.plans) == 3
    for plan, card in zip(advice.plans, read.plans, strict=True):
        assert f"cost {plan.cost:g} gives {plan.outcome}" in card
        for change in plan.changes:
            assert f"{change.attribute} {farm.find(change.attribute).description}" in card
            assert f"→ {change.after}" in card
        for effect in plan.effects:
            assert f"{effect.attribute}: {effect.before} → {effect.after}" in card
    assert read.text.count("proven cheapest") == 1


def test_every_weak_point_is_named(tmp_path, farm, farms):
    for row in (2, 8):
        given = farms.row(row, named=True)
        read = report(tmp_path, farm, given)
        (section,) = read.tree.xpath("//section[h2 = 'Weak points']")
        weak = {point.attribute for point in tiltpoint.selective_explanation(farm, given).weak} - {"Sustainability"}
        assert (
            weak == {node.name for node in farm.nodes if node.name in weak and node.name in text_of(section)} != set()
        )


def test_the_list_agrees_with_reach_for_each_row(tmp_path, farm, farms):
    rows = report(tmp_path, farm, farms, scenario=SCENARIO, pages=0).tree.xpath("//tbody/tr")
    for given, row in zip(farms.iter_rows(named=True), rows, strict=True):
        plans = tiltpoint.reach(farm, given, scenario=SCENARIO).plans
        name, _, how, cost, _ = map(text_of, row)
        assert name == given["alternative"]
        assert cost == (f"{plans[0].cost:g}" if plans else "")
        assert how.count("→") == sum(len(plan.changes) for plan in plans)
        assert all(change.attribute in how for plan in plans for change in plan.changes)


def test_a_blocked_target_is_explained(tmp_path):
    model, start = counting(2)
    read = report(tmp_path, model, start, to="best", fix=["X1"])
    assert "No change within the limits reaches the target." in read.text
    assert "A smallest set of limits to lift: X1 is fixed." in read.text
    (card,) = read.plans
    assert "This plan breaks the limits above." in card


def test_a_plan_that_only_might_work_says_so(tmp_path):
    model, start = counting(2)
    read = report(tmp_path, model, start | {"X1": None}, to="best", fix=["X1"])
    assert "No change within the limits is sure to reach the target." in read.text
    assert read.of_class("doubtful")[0].startswith("Might work (chance 50%)")
    assert "Unknown: X1." in read.text
    assert "proven cheapest" not in read.text


def test_nothing_is_called_proven_once_time_has_run_out(tmp_path, farm, farms):
    read = report(tmp_path, farm, farms.row(0, named=True), engine="solver", time_limit=1e-9)
    assert "passed before the answer was proven" in read.text
    assert "proven cheapest" not in read.text
    assert "Every answer is proven" not in read.text


def test_an_action_counts_as_one_change(tmp_path):
    model, start = counting(2)
    action = {"name": "Both", "cost": 1.5, "steps": {"X0": 1, "X1": 1}}
    read = report(tmp_path, model, start, to="best", action=[action])
    assert "With 1 change, at a cost of 1.5, it would be “V2”." in read.text
    assert read.text.count("(by Both)") >= 2
    assert "Both (cost 1.5). X0: 1 step up; X1: 1 step up" in read.text


def test_the_users_thresholds_and_own_costs_are_quoted(tmp_path):
    model, _ = counting(1)
    frame = pl.DataFrame({"X0": [2.5], "cost: X0": [0.25]})
    mapping = {"thresholds": {"X0": {"< 7.5": "0", ">= 7.5": "1", "unit": "kg"}}}
    read = report(tmp_path, model, frame, mapping=mapping, language="fr")
    assert "Aujourd’hui : 0 (2,5 kg) 2,5 → 1 (au moins 7,5 kg)" in read.text
    assert "X0 0,25" in read.text


def test_a_large_table_is_summed_up_whole_and_listed_in_part():
    model, start = counting(2)
    low, high = (encode(model, given, ()) for given in (start, {"X0": "1", "X1": "1"}))
    chunks = [Alternatives.of(model, [low] * 700), Alternatives.of(model, [low] * 700 + [high] * 100)]
    read = Read(Reporter(resolve(model, tiltpoint.Scenario()), Effort()).html(iter(chunks), pages=2))
    assert "Already best 100 7% Reachable 1,400 93%" in read.text
    assert len(read.tree.xpath("//tbody/tr")) == LISTED
    assert len(read.tree.xpath("//article")) == 2
    assert "every row of the table (1,500). This list holds only its first rows (1,000)" in read.text
    assert "Only the first 2 have a page" in read.text


def test_names_stay_text(tmp_path):
    model, start = counting(2, MARKUP)
    frame = pl.DataFrame([{"alternative": f"{MARKUP}\x1b", **start}] * 2)
    action = {"name": MARKUP, "cost": 0.5, "steps": {f"X0{MARKUP}": 1}}
    read = report(tmp_path, model, frame, action=[action])
    assert not read.tree.xpath("//script | //*[@x]")
    assert read.of_class("name") == [f"{MARKUP}?", f"{MARKUP}? #2"]
    assert f"V1{MARKUP}" in text_of(read.tree.xpath("//svg")[0])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Črni vrh", "Črni vrh.html"),
        ("../../etc/x", "_.._etc_x.html"),
        ("C:\\a|b?", "C__a_b_.html"),
        ("nul", "_nul.html"),
        ("COM1.old", "_COM1.old.html"),
        (" . ", "_.html"),
        ("a\nb\u202e", "a b_.html"),
        ("é" * 300, "é" * 60 + ".html"),
    ],
)
def test_file_names_are_safe(name, expected):
    assert file_name(name) == expected


def test_no_report_takes_anothers_file(tmp_path):
    model, start = counting(1)
    names = ["a/b", "a:b", "A_B", "a_b (2)", "é", "e\u0301"]
    tiltpoint.report(model, pl.DataFrame([{"alternative": name, **start} for name in names]), output=tmp_path / "r.zip")
    with zipfile.ZipFile(tmp_path / "r.zip") as archive:
        files = archive.namelist()
        assert [Read(archive.read(file).decode()).tree.findtext(".//h1") for file in files] == names
    assert len({file.lower() for file in files}) == len(names)


def test_too_many_files_are_refused(tmp_path):
    model, start = counting(1)
    with pytest.raises(InputError, match="up to 2,000"):
        tiltpoint.report(model, pl.DataFrame([start] * (MAX_FILES + 1)), output=tmp_path / "r.zip")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["r.html", "r.zip"])
def test_cancelling_leaves_the_old_file(tmp_path, farm, farms, name):
    def cancel(done, total):
        if done:
            raise KeyboardInterrupt

    (tmp_path / name).write_text("old")
    with pytest.raises(KeyboardInterrupt):
        tiltpoint.report(farm, farms, output=tmp_path / name, progress=cancel)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"output": "r.pdf"}, "saved as .html"), ({"language": "de"}, "Choose one of: en"), ({"pages": -1}, "0 to 1,000")],
)
def test_bad_options_are_refused(tmp_path, monkeypatch, farm, farms, options, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        tiltpoint.report(farm, farms, **{"output": "r.html"} | options)
