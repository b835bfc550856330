"""One task of each view in Firefox, with every file opened through the page's file picker."""

import csv

import pytest
from selenium.common import StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

import tiltpoint
from tests.browser import firefox
from tests.web.serving import EXAMPLE, FARMS

SUPPLIERS = tiltpoint.example_path("suppliers.csv")
FIND = """const [selector, text] = arguments;
if (document.querySelector("[aria-busy=true]")) return null;
const every = [...document.querySelectorAll(selector)];
return every.find((each) => each.checkVisibility() && each.textContent.includes(text));
"""


class Page:
    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads
        self.until = WebDriverWait(driver, 60, 0.05, [StaleElementReferenceException]).until

    def find(self, selector, text=""):
        """The first such element on show, once the page is at rest."""

        return self.until(lambda driver: driver.execute_script(FIND, selector, text), f'no {selector} with "{text}"')

    def texts(self, selector):
        self.find(selector)
        return [
            each.get_property("textContent").strip() for each in self.driver.find_elements("css selector", selector)
        ]

    def pick(self, text, *paths):
        """WebDriver stands in for the system's window, once the page has asked for it."""
        self.driver.execute_script("picker.onclick = (event) => { event.preventDefault(); window.asked = true }")
        self.find("button", text).click()
        self.until(lambda driver: driver.execute_script("const was = window.asked; asked = false; return was"))
        self.driver.find_element("id", "picker").send_keys("\n".join(map(str, paths)))


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads")
    with firefox(downloads) as driver:
        yield Page(driver, downloads)


@pytest.fixture
def page(running, serve):
    running.driver.get(serve().workbench.address)
    running.pick("Choose files", *EXAMPLE.values())
    running.find(".headline", "Ashby Grange is weak")
    yield running
    running.find("#saved", "Saved")
    running.driver.get("about:blank")


def test_the_model_is_searched_and_read_by_keyboard(page, farm):
    page.find(".top button", "Model").click()
    page.find("input[type=search]").send_keys("working cond")
    page.find("mark", "Working conditions")
    ActionChains(page.driver).send_keys(Keys.TAB, Keys.END, Keys.ENTER).perform()
    page.find("#details h2", "Working conditions")
    page.find(".sheet .entered")
    assert len(page.texts("[aria-label=Rules] tbody tr")) == len(tiltpoint.rules(farm, "Working conditions").rules)


def test_a_cost_is_typed_and_the_plan_that_was_shown_is_applied_once(page, farm):
    plan = tiltpoint.reach(farm, FARMS[0], plans=3, varied=True).plans[0]
    page.find(f"[aria-label='Cost of a step in {plan.changes[0].attribute}']").send_keys("50")
    apply = page.find("[aria-label='Apply Plan 1']")
    ActionChains(page.driver).click_and_hold(apply).pause(0.3).release().click().perform()
    page.find(".headline", "with your changes")
    page.driver.refresh()
    assert page.texts(".headline b") == [plan.outcome]
    assert {*page.texts(".tree .input:has(.was) .name")} == {change.attribute for change in plan.changes}


def test_the_portfolio_is_filtered_and_exported(page):
    page.find(".top button", "Portfolio").click()
    page.find(".chart svg")
    Select(page.find("[aria-label='Filter by Region']")).select_by_visible_text("South")
    south = [farm["alternative"] for farm in FARMS if farm["Region"] == "South"]
    page.until(lambda _: page.texts(".grid tbody th") == south)
    page.find("button", "Export").click()
    page.find(".menu button", "CSV").click()
    file = page.downloads / "plans.csv"
    page.until(lambda _: file.exists() and file.stat().st_size)
    assert [row["alternative"] for row in csv.DictReader(file.read_text("utf-8-sig").splitlines())] == south


def test_trials_are_handed_out_and_told(page):
    page.find(".top button", "Trials").click()
    page.pick("Choose a file", SUPPLIERS)
    Select(page.find(".terms select")).select_by_value("lower")
    for label, text in {"Times the choice": "500", "Money per unit": "4", "Cost of a trial": "60"}.items():
        page.find(".terms .field", label).find_element("css selector", "input").send_keys(text)
    page.find("button", "One step at a time").click()
    page.find("button", "Get the next trial").click()
    page.find("[aria-label^='Result of']").send_keys("40,5")
    page.find("button", "Get the next trial").click()
    page.until(lambda _: page.texts(".trials .chip") == ["recorded", "awaits its result"])


def test_a_search_is_shown_to_its_end(page, cli, tmp_path):
    cli("search", *EXAMPLE.values(), "--alternative", "Cold Harbour", "--log", tmp_path / "search.jsonl")
    page.find(".top button", "Search").click()
    page.pick("Choose a log", tmp_path / "search.jsonl")
    page.find(".chart svg")
    assert "The search has ended." in page.texts(".note")
