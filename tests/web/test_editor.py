"""Building and adapting models on the page, in Chromium."""

import csv
import shutil
import tomllib

import polars
import pytest
from playwright.sync_api import expect

import tiltpoint
from tests.browser import serious_findings
from tests.web.driving import click, downloaded, enter, export, row, saved, saved_scenario, settle, try_value
from tests.web.editing import build, copy_of, paste, pick, results, rule
from tests.web.serving import EXAMPLE

TUTORIAL = "Car: no, maybe, yes\n Price: high, medium, low\n Safety: poor, fair, good"
PICKER = """async (text) => {
  window.chosen = await (await navigator.storage.getDirectory()).getFileHandle("farm.dxi", { create: true });
  window.put = async (text) => { const to = await chosen.createWritable(); await to.write(text); await to.close(); };
  await put(text);
  window.showOpenFilePicker = async () => [chosen];
}"""


def editor(page, attribute="Soil health"):
    click(page, "Model")
    pick(page, attribute)
    return page


def type_rule(page, number, key):
    rule(page, number).click()
    page.keyboard.press(key)
    settle(page)


def small_car(page):
    click(page, "Build a model")
    page.get_by_label("Attributes to add").fill(TUTORIAL)
    click(page, "Add")
    click(page, "Enter the rules of Car")
    expect(page.get_by_role("grid")).to_be_focused()
    return page


def states(page):
    settle(page)
    return page.locator(".sheet tbody td:last-child").all_text_contents()


def test_the_car_model_is_built_from_nothing_with_half_its_rules(visit, shared):
    car, page = tiltpoint.load(shared / "dex" / "models" / "car.dxi"), visit()
    effort = build(page, car)
    assert effort == {"keys for the tree": 228, "keys for the rules": 37, "rules entered": 33, "clicks": 1}
    assert sum(len(node.rules.weights) for node in car.nodes if node.rules) == 66
    found = tiltpoint.diff(car, copy_of(page))
    assert (found.rules, found.share) == ((), 0)


def test_the_tutorial(visit):
    page = small_car(visit())
    enter(page.get_by_label("Condition"), "Safety <= poor")
    expect(page.locator(".tally")).to_contain_text("3 entered")
    type_rule(page, 5, "3")
    assert results(page) == ["no", "any", "any", "no", "yes", "yes", "no", "yes", "yes"]
    page.keyboard.press("Enter")
    for key in "22":
        settle(page)
        page.keyboard.press(key)
    assert results(page)[:3] == ["no", "maybe", "maybe"]
    assert "undecided" not in states(page)
    type_rule(page, 9, "m")
    assert (states(page)[4], states(page)[8]) == ("in conflict with 9", "in conflict with 5")
    assert serious_findings(page) == []
    page.keyboard.press("Control+z")
    expect(rule(page, 9)).to_contain_text("derived")
    assert tiltpoint.evaluate(copy_of(page), {"Price": "low", "Safety": "good"})["Car"] == "yes"


def test_quick_typing_is_all_taken_and_undone_in_order(visit):
    page = small_car(visit())
    page.keyboard.press("Home")
    page.keyboard.type("111122233")
    page.keyboard.press("Control+z")
    expect(rule(page, 9)).to_contain_text("derived")
    assert results(page) == ["no"] * 4 + ["maybe"] * 3 + ["yes"] * 2
    assert states(page) == ["entered"] * 8 + ["derived"]


def test_rules_are_pasted_copied_and_cleared(visit):
    page = small_car(visit())
    paste(page, "Safety\tPrice\tCar\r\n<=poor\t*\tno\r\nfair\tmedium\tyes\r\n")
    expect(page.locator(".tally")).to_contain_text("4 entered")
    before = results(page)
    for key in ("Control+a", "Control+c", "Delete"):
        page.keyboard.press(key)
    assert results(page) == ["any"] * 9
    page.keyboard.press("Control+v")
    expect(page.locator(".tally")).to_contain_text("7 entered")
    assert results(page) == before


def test_a_slider_derives_the_rules_and_is_one_step(visit):
    page = small_car(visit())
    page.get_by_label("Weights", exact=True).click()
    slider = page.get_by_label("Weight of Price")
    expect(slider).to_have_value("50")
    even = results(page)
    slider.focus()
    for _ in range(5):
        page.keyboard.press("PageUp")
    assert results(page) == ["no"] * 3 + ["maybe"] * 3 + ["yes"] * 3 != even
    expect(page.get_by_label("Weight of Safety")).to_have_value("0")
    page.keyboard.press("Control+z")
    expect(slider).to_have_value("50")
    assert results(page) == even


def test_an_edit_shows_its_effects_outlasts_a_reload_and_reaches_the_other_views(visit, farm):
    page = editor(visit(**EXAMPLE))
    type_rule(page, 8, "2")
    new = farm.with_rule("Soil health", {"Erosion risk": "high", "Organic matter": "stable"}, "fair")
    effects = page.locator("#effects")
    expect(effects).to_contain_text("Sustainability changes for 2 of the table's 12 alternatives.")
    expect(page.locator("#shares")).to_contain_text("8.0% of all combinations")
    name, _, after = effects.locator("tbody tr").first.locator("th, td").all_inner_texts()
    saved(page)
    page.reload()
    expect(effects).to_contain_text("Rules that differ: 1")
    assert tiltpoint.diff(new, copy_of(page)).rules == ()
    click(page, "Portfolio")
    expect(page.locator("tr", has_text=name).locator("[data-column='outcome before']")).to_have_text(after)
    click(page, "Undo")
    expect(page.locator("#changes")).to_contain_text("Nothing yet")


def test_a_refused_edit_says_why_and_changes_nothing(visit):
    page = editor(visit(**EXAMPLE))
    name, before = page.get_by_label("Name", exact=True), results(page)
    enter(name, "Tillage")
    expect(page.get_by_role("alert")).to_contain_text('There is an attribute called "Tillage" already')
    expect(name).to_have_value("Soil health")
    rule(page, 1).click()
    paste(page, "poor\ngodo\n")
    expect(page.get_by_role("alert")).to_contain_text('Pasted line 2, "Soil health": "godo" is not on this scale')
    assert results(page) == before
    expect(page.get_by_label("Undo")).to_be_disabled()
    assert downloaded(page, page.get_by_text("Save a copy")).read_bytes() == EXAMPLE["model"].read_bytes()


def test_the_tree_and_the_scales_are_edited_and_all_of_it_undone(visit, farm):
    page = editor(visit(model=EXAMPLE["model"]), "Slope")
    page.get_by_label("Place of the new value").select_option("steep")
    enter(page.get_by_label("New value", exact=True), "very steep")
    click(page, "Merge gentle into the value above")
    click(page, "Reverse")
    for task, under, button in (("Move…", "Organic matter", "Move"), ("Use it once more…", "Social", "Do it")):
        click(page, "Arrange")
        click(page, task)
        page.get_by_label("To go under").select_option(under)
        click(page, button)
    pick(page, "Debt")
    click(page, "Arrange")
    click(page, "Delete…")
    click(page, "Delete")
    expect(row(page, "Debt")).to_have_count(0)
    pick(page, "Nitrogen load")
    enter(page.get_by_label("New threshold"), "12,5")
    expect(page.get_by_label("Threshold 1", exact=True)).to_have_value("12.5")

    new = farm.with_value("Slope", "very steep", like="steep").with_values_merged("Slope", ["flat", "gentle"])
    new = new.with_reversed("Slope").with_moved("Slope", to="Organic matter").with_link("Slope", under="Social")
    new = new.without_attribute("Debt").with_thresholds("Nitrogen load", [12.5, *farm.find("Nitrogen load").bands[0]])
    found = tiltpoint.diff(new, copy_of(page), shares=False)
    assert (found.attributes, found.scales, found.rules) == ((), (), ())
    for _ in range(7):
        click(page, "Undo")
    expect(page.get_by_label("Undo")).to_be_disabled()
    assert downloaded(page, page.get_by_text("Save a copy")).read_bytes() == EXAMPLE["model"].read_bytes()


def test_the_scenario_and_tried_changes_follow_new_names(visit):
    page = visit(model=EXAMPLE["model"], scenario=tiltpoint.example_path("scenario.toml"))
    try_value(page, "Buffer strips", "wide")
    editor(page, "Buffer strips")
    enter(page.get_by_label("Name of value 3"), "larges")
    enter(page.get_by_label("Name", exact=True), "Bandes")
    expect(page.locator("#details h2")).to_have_text("Bandes")
    click(page, "Alternative")
    expect(row(page, "Bandes").locator("option:checked")).to_have_text("larges")
    scenario = tomllib.loads(saved_scenario(page).decode())
    assert (scenario["cost"]["Bandes"], scenario["action"][0]["set"]) == (1.5, {"Bandes": "larges"})
    expect(page.get_by_role("alert")).to_have_count(0)


def test_saving_writes_the_file_unless_it_changed_meanwhile(visit, farm, tmp_path):
    path = shutil.copyfile(EXAMPLE["model"], tmp_path / "farm.dxi")
    page = editor(visit(model=path))
    type_rule(page, 8, "2")
    for changed in (1, 0):
        expect(page.get_by_text("not in farm.dxi yet")).to_be_visible()
        click(page, "Save the model")
        expect(page.get_by_text("not in farm.dxi yet")).to_be_hidden()
        assert len(tiltpoint.diff(farm, tiltpoint.load(path)).rules) == changed
        click(page, "Undo" if changed else "Redo")

    tiltpoint.save(farm.with_name("Slope", "Pente"), path)
    theirs = path.read_bytes()
    expect(page.locator(".notices")).to_contain_text("The page keeps your edits")
    click(page, "Save the model")
    expect(page.get_by_role("alert")).to_contain_text("farm.dxi was changed elsewhere")
    assert path.read_bytes() == theirs
    assert results(page)[7] == "fair"
    click(page, "Use the file's version")
    expect(row(page, "Pente")).to_be_visible()
    assert results(page)[7] == "poor"
    click(page, "Undo")
    expect(rule(page, 8)).to_contain_text("fair")
    assert [each.name for each in tmp_path.iterdir()] == ["farm.dxi"]


def test_a_file_chosen_on_the_page_is_saved_in_the_same_way(visit):
    page, text = visit(), EXAMPLE["model"].read_text(encoding="utf-8")
    on_disk = "async () => (await chosen.getFile()).text()"
    page.evaluate(PICKER, text)
    click(page, "Choose files")
    expect(page.locator(".files")).to_contain_text("farm.dxi")
    type_rule(editor(page), 8, "2")
    click(page, "Save the model")
    expect(page.locator(".notices")).to_contain_text("Saved farm.dxi.")
    assert (
        page.evaluate(on_disk) == downloaded(page, page.get_by_text("Save a copy")).read_text(encoding="utf-8") != text
    )
    type_rule(page, 9, "3")
    page.evaluate("(text) => put(text)", theirs := text.replace("Slope", "Pente"))
    click(page, "Save the model")
    expect(page.get_by_role("alert")).to_contain_text("changed elsewhere")
    assert page.evaluate(on_disk) == theirs


def test_the_four_charts_are_drawn(visit):
    page = editor(visit(**EXAMPLE), "Sustainability")
    click(page, "Charts")
    shown = {"Bars": "Oak Heath", "Scatter": "Economy × Environment", "Radar": "Social", "Rules": "strong, very good"}
    for kind, text in shown.items():
        page.locator("#details select").first.select_option(kind)
        expect(page.locator(".chart svg")).to_contain_text(text)


@pytest.mark.parametrize("descending", [False, True])
def test_the_portfolio_sorts_by_rank(visit, descending):
    model = tiltpoint.load(EXAMPLE["model"])
    ranked = tiltpoint.rank(model, polars.read_csv(EXAMPLE["table"]).drop("Region"))
    ranks = dict(zip(ranked[:, 0], ranked["rank"], strict=True))
    page = visit(**EXAMPLE)
    click(page, "Portfolio")
    page.get_by_label("Sort by rank").click()
    if descending:
        page.locator("[data-column=rank] .sort").click()
    expect(page.locator("th[data-column=rank]")).to_be_visible()
    settle(page)
    names = page.locator(".grid tbody th").all_inner_texts()
    assert page.locator("td[data-column=rank]").all_inner_texts() == [str(ranks[name] or "") for name in names]
    assert [ranks[name] for name in names if ranks[name]] == sorted(filter(None, ranks.values()), reverse=descending)
    with export(page, "Export", "CSV").open(encoding="utf-8-sig") as stream:
        assert [line["rank"] for line in csv.DictReader(stream)] == [str(ranks[name] or "") for name in names]
