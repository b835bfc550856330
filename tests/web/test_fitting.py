"""Checking a model against observations on the page, and deciding on each proposed edit."""

import polars as pl
from playwright.sync_api import expect

import tiltpoint
from tests.web.driving import click, settle
from tests.web.editing import copy_of

FILES = {"model": tiltpoint.example_path("farm.dxi"), "table": tiltpoint.example_path("survey.csv")}


def observing(visit):
    page = visit(**FILES)
    click(page, "Model")
    click(page, "Observations")
    page.get_by_label("Observed classes").select_option("Assessed")
    expect(page.locator("#details")).to_contain_text("as observed in 336 of 400 rows")
    return page


def test_a_cell_opens_its_rows_and_a_row_its_alternative(visit, farm):
    page, survey = observing(visit), pl.read_csv(FILES["table"]).drop("Site")
    names = survey["alternative"][tiltpoint.validate(farm, survey, observed="Assessed").rows("fair", "poor")].to_list()
    click(page, "8: observed fair, model poor")
    expect(page.locator("#behind button")).to_have_text(names)
    click(page, names[1])
    expect(page.locator("#plans")).to_be_visible()
    expect(page.locator("main")).to_contain_text(names[1])


def test_edits_are_accepted_refused_and_undone_one_by_one(visit, farm):
    page = observing(visit)
    click(page, "Propose edits")
    rule, cut = (
        page.locator(".offers li", has_text=text) for text in ("Soil health, when", "Nitrogen load, thresholds")
    )
    cut.get_by_role("button", name="Refuse").click()
    rule.get_by_role("button", name="Accept").click()
    expect(rule).to_contain_text("Accepted")
    expect(cut).to_contain_text("Refused")
    new = copy_of(page)
    right = tiltpoint.validate(new, pl.read_csv(FILES["table"]), observed="Assessed", group="Site").confusion.trace()
    expect(page.locator("#details")).to_contain_text(f"as observed in {right} of 400 rows")
    changes = tiltpoint.diff(farm, new, shares=False)
    assert ([own.attribute for own in changes.rules], changes.scales) == (["Soil health"], ())
    cut.get_by_role("button", name="Reconsider").click()
    cut.get_by_role("button", name="Accept").click()
    expect(cut).to_contain_text("Accepted")
    click(page, "Undo")
    settle(page)
    expect(cut.get_by_role("button", name="Accept")).to_be_enabled()
    expect(rule).to_contain_text("Accepted")
    page.set_viewport_size({"width": 1280, "height": 1900})
    page.locator("td > button.tag").nth(1).click()
    settle(page)
    page.wait_for_timeout(1000)


def test_the_observed_column_is_not_said_to_be_unused(visit):
    page = observing(visit)
    expect(page.locator("body")).not_to_contain_text("not used")
    click(page, "Overview")
    expect(page.locator(".reading")).to_contain_text('columns not used as inputs: "Assessed"')
