"""Browsers for tests and benchmarks, and the accessibility check."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import Browser, Page, sync_playwright
from selenium import webdriver

AXE = Path(__file__).parents[1] / "frontend" / "node_modules" / "axe-core" / "axe.min.js"


def _missing(reason: str) -> None:
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@contextmanager
def chromium() -> Iterator[Browser]:
    """The Chromium on PATH. Playwright allows one of these at a time, so give its fixture module scope."""
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None:
        _missing("there is no chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--font-render-hinting=none"])
        yield browser
        browser.close()


@contextmanager
def firefox(downloads: Path) -> Iterator[webdriver.Firefox]:
    """The Firefox and geckodriver on PATH. Playwright drives only its own build of that browser."""
    program, driver = map(shutil.which, ["firefox", "geckodriver"])
    if program is None or driver is None:
        _missing("firefox and geckodriver are not both on PATH")
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    for argument in ("-headless", "--width=1280", "--height=900"):
        options.add_argument(argument)
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as running:
        yield running


def serious_findings(page: Page) -> list[str]:
    """What axe finds serious or critical on the page as it stands."""
    if not AXE.exists():
        _missing('axe is not installed: run "npm ci" in frontend/')
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text("utf-8"))
    violations = page.evaluate("axe.run({resultTypes: ['violations']}).then((results) => results.violations)")
    return [
        f"{violation['id']}: {node['html'][:200]}: {node['failureSummary']}"
        for violation in violations
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]
