"""Working the page as a user does."""

import json

from playwright.sync_api import expect

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


def click(page, name):
    settle(page)
    page.get_by_role("button", name=name, exact=True).first.click()


def settle(page):
    page.wait_for_function("() => document.querySelector('main > *') && !document.querySelector('[aria-busy=true]')")


def enter(field, text):
    field.fill(text)
    field.press("Enter")


def row(page, attribute):
    return page.locator(f"li[data-attribute={json.dumps(attribute, ensure_ascii=False)}]").first


def choose(page, menu_item, *paths):
    click(page, "Open")
    with page.expect_file_chooser() as chooser:
        page.locator(".menu:visible button", has_text=menu_item).click()
    chooser.value.set_files(paths)


def export(page, menu, item):
    click(page, menu)
    return downloaded(page, page.locator(".menu:visible button", has_text=item).first)


def downloaded(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.path()


def saved_scenario(page):
    page.locator(".question button", has_text="Scenario").click()
    return downloaded(page, page.get_by_text("Save as scenario.toml")).read_bytes()


def expect_plans(page, advice):
    expect(page.locator("#plans .cost b")).to_have_text([f"{plan.cost:g}" for plan in advice.plans])
    expect(page.locator("#plans .change > b")).to_have_text(
        [c.attribute for plan in advice.plans for c in plan.changes]
    )


def saved(page):
    """Waits until the work is on the disk."""
    settle(page)
    expect(page.locator("#saved")).to_have_text("Saved")


def try_value(page, attribute, value):
    settle(page)
    row(page, attribute).locator("select").select_option(label=value)


def show(page, alternative):
    settle(page)
    page.locator("#alternative").click()
    page.locator(".options button", has_text=alternative).first.click()
    settle(page)


def hush(page, *words):
    """Accepts the console's complaints that hold any of these words."""
    page.close()
    page.complaints[:] = [text for text in page.complaints if not any(word in text for word in words)]


def open_scenario(page, tab):
    settle(page)
    page.locator(".question button", has_text="Scenario").click()
    page.locator("dialog .tabs button", has_text=tab).click()


def paste_trials(page, text, way="Paste results"):
    click(page, "Trials")
    click(page, way)
    page.locator("textarea").fill(text)
    click(page, "Use these")


def fill_terms(page, cost="60"):
    page.get_by_label("is better?").select_option("lower")
    for label, text in {"Times the choice": "500", "Money per unit": "4", "Cost of a trial": cost}.items():
        enter(page.get_by_label(label).first, text)
