"""In Chromium: the catalogue of actions, forbidden combinations, and matching a table."""

import shutil
import tomllib

import pytest
from playwright.sync_api import expect

import tiltpoint
from tests.browser import serious_findings
from tests.web.driving import choose, click, enter, export, hush, open_scenario, saved_scenario
from tests.web.serving import EXAMPLE, FARMS, write_rows


def test_actions_and_forbidden_combinations_are_entered_in_forms(visit, farm):
    page = visit(**EXAMPLE)
    open_scenario(page, "Costs and limits")
    enter(page.get_by_label("that has no price"), "inf")
    enter(page.get_by_label("Currency"), "EUR")

    def add(name, cost, moved, effect):
        click(page, "Add an action")
        page.get_by_label("Name", exact=True).fill(name)
        page.get_by_label("Add an input").select_option(label=moved)
        page.get_by_label(f"Effect on {moved}", exact=True).select_option(label=effect)
        page.get_by_label("Cost in EUR").fill(cost)

    click(page, "Actions")
    add("Course", "-20,5", "Advice", "1 step up")
    click(page, "Keep it")
    add("Sow covers", "300", "Cover crops", "to most")
    page.get_by_label("Add an action that it needs").select_option(label="Course")
    page.get_by_label("Add a condition").select_option(label="Soil type")
    click(page, "Keep it")
    expect(page.locator("dialog [role=alert]")).to_contain_text("Tick at least one value of Soil type")
    assert serious_findings(page) == []
    # The form is work too.
    page.reload()
    page.locator(".question button", has_text="Scenario").click()
    page.get_by_label("loam").check()
    click(page, "Keep it")
    add("Plough less", "90", "Tillage", "2 steps up")
    page.get_by_label("Add an action that it excludes").select_option(label="Sow covers")
    click(page, "Keep it")
    click(page, "Course")
    page.get_by_label("Name", exact=True).fill("Training")
    click(page, "Keep it")
    expect(page.locator("[aria-label=Actions] tbody th")).to_have_text(["Training", "Sow covers", "Plough less"])

    click(page, "Forbidden together")
    click(page, "Forbid a combination")
    for name in ("Tillage", "Cover crops"):
        page.get_by_label("Add a condition").select_option(label=name)
        page.get_by_role("group", name=name).get_by_label("none").check()
    click(page, "Keep it")
    expect(page.locator("dialog")).to_contain_text("Tillage is none and Cover crops is none")
    page.keyboard.press("Escape")

    sow = {"name": "Sow covers", "cost": 300, "set": {"Cover crops": "most"}}
    expected = {
        "default_cost": float("inf"),
        "currency": "EUR",
        "action": [
            {"name": "Training", "cost": -20.5, "steps": {"Advice": 1}},
            sow | {"needs": ["Training"], "when": {"Soil type": ["loam"]}},
            {"name": "Plough less", "cost": 90, "steps": {"Tillage": 2}, "excludes": ["Sow covers"]},
        ],
        "forbid": [{"Tillage": ["none"], "Cover crops": ["none"]}],
    }
    assert tomllib.loads(saved_scenario(page).decode()) == expected
    cheapest = tiltpoint.reach(farm, FARMS[0], scenario=expected).plans[0]
    expect(page.locator("#plans .cost b").first).to_contain_text(f"{cheapest.cost:g}")


@pytest.fixture
def own_table(tmp_path):
    names, words = {"Tillage": "Labour", "Cover crops": "Cover crop"}, {"deep": "profond", "loam": "laom"}
    farms = [{names.get(name, name): words.get(cell, cell) for name, cell in farm.items()} for farm in FARMS]
    return write_rows(tmp_path / "own.csv", farms)


@pytest.mark.parametrize("way", ["on the page", "on the command line"])
def test_a_table_that_does_not_match_opens_a_dialog_which_saves_a_mapping(visit, cli, own_table, tmp_path, way):
    if way == "on the page":
        choose(page := visit(**EXAMPLE), "Table of alternatives", own_table)
    else:
        page = visit(model=EXAMPLE["model"], table=own_table)
    page.get_by_label("Column of Tillage").select_option("Labour")
    page.get_by_label("Meaning of profond").wait_for()
    click(page, "Accept 2 suggestions")
    assert serious_findings(page) == []
    click(page, "Open the table")
    expect(page.locator("dialog [role=alert]")).to_contain_text("profond")
    page.get_by_label("Meaning of profond").select_option("deep")
    click(page, "Open the table")
    expect(page.locator(".files")).to_contain_text("own.csv · mapping.toml · 12 alternatives")

    mapping = shutil.copy(export(page, "Open", "Save the mapping"), tmp_path / "mapping.toml")
    ours = cli("reach", EXAMPLE["model"], own_table, "--mapping", mapping, "--format", "json")
    assert (ours.status, ours.out) == (0, cli("reach", *EXAMPLE.values(), "--format", "json").out)


@pytest.mark.parametrize(
    "mapping",
    [("old.toml", b'[columns]\nLabour = "Tillage"'), ("old.csv", b"kind,input,yours,means\ncolumn,Tillage,Labour,\n")],
    ids=["TOML", "sheet"],
)
def test_matches_add_to_the_mapping_that_is_open(serve, own_table, mapping):
    served = serve(model=EXAMPLE["model"], table=own_table)
    served.files |= served.send("upload", mapping[1], parts=[{"role": "mapping", "name": mapping[0], "size": 99}])
    found = served.ask("matching/unmatched", goal=None, matches={"columns": {}, "values": {}})
    assert found["inputs"] == [{"input": "Cover crops", "likely": "Cover crop"}]
    values = {"Tillage": {"profond": "*"}, "Soil type": {"laom": "loam"}}
    matches = {"columns": {"Cover crops": "Cover crop"}, "values": values}
    served.files["mapping"] = served.ask("matching/mapping", matches=matches)
    now = served.ask("alternative/values", alternative={"name": "Ashby Grange", "edits": {}}, goal="Sustainability")
    assert (now["now"]["Soil type"], len(now["now"]["Tillage"])) == ("loam", 3)


def test_a_word_is_matched_once_and_a_catalogue_opens_before_it_has_a_default_cost(visit, tmp_path):
    table = write_rows(tmp_path / "own.csv", [FARMS[0] | {"Advice": "NR", "Debt": "NR", "Slope": "NR"}])
    page = visit(model=EXAMPLE["model"], table=table)
    page.get_by_label("Meaning of NR in Debt").select_option(label="unknown")
    click(page, "Accept 2 suggestions")
    click(page, "Open the table")
    expect(page.locator(".files")).to_contain_text("mapping.toml")
    (tmp_path / "prices.toml").write_text('[cost]\nManure = 60\n"Cover crops" = 70\n')
    choose(page, "Scenario…", tmp_path / "prices.toml")
    expect(page.locator("main")).to_contain_text("the prices are all 10 or more")
    open_scenario(page, "Costs and limits")
    enter(page.get_by_label("that has no price"), "inf")
    page.keyboard.press("Escape")
    expect(page.locator("main")).to_contain_text("an input without a price does not move")
    hush(page, "400", "422")
