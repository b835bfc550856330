"""The Programme view, in Chromium."""

import io

import openpyxl
from playwright.sync_api import expect

import tiltpoint
from tests.browser import serious_findings
from tests.web.driving import click, enter, export, settle


def test_from_a_budget_to_the_workbook(visit):
    names = {"model": "farm.dxi", "table": "district.csv", "scenario": "measures.toml"}
    page = visit(**{role: tiltpoint.example_path(name) for role, name in names.items()})
    click(page, "Programme")
    page.get_by_label("Size").select_option("Area")
    enter(page.get_by_label("Budget", exact=True), "50000")
    expect(page.locator("#chosen")).to_contain_text("972.8")
    page.get_by_label("Groups").select_option("Region")
    enter(page.get_by_label("Most % for a group"), "35")
    expect(page.locator("#chosen")).to_contain_text("give up a gain of 69.2")
    expect(page.locator("#recipients")).to_contain_text("Cold Harbour")
    expect(page.locator(".chart svg")).to_be_visible()
    settle(page)
    assert serious_findings(page) == []
    book = openpyxl.load_workbook(io.BytesIO(export(page, "Export", "The programme").read_bytes()))
    assert book["Summary"]["B4"].value == 903.6

    page.get_by_label("Budget slider").press("Home")
    expect(page.locator("#chosen")).to_contain_text("0 of 12")
    enter(page.get_by_label("Or bring this % to the target"), "50")
    expect(page.locator("#chosen")).to_contain_text("no smaller budget is enough")
    page.get_by_label("Size").select_option("Region")
    expect(page.get_by_role("alert")).to_contain_text('row 2, column "Region"')
