"""The workbench's pictures for the manual, on the example farms.

python -m benchmarks.web.picture
"""

from pathlib import Path

import tiltpoint
from tests.browser import chromium
from tests.web.driving import click
from tests.web.editing import pick, rule
from tests.web.serving import EXAMPLE, serving

PICTURE = Path(__file__).parents[2] / "docs" / "img" / "workbench.png"


def main():
    with serving(**EXAMPLE, scenario=tiltpoint.example_path("scenario.toml")) as served, chromium() as browser:
        page = browser.new_page(viewport={"width": 1360, "height": 860}, device_scale_factor=1.5)
        page.goto(served.workbench.address)
        page.get_by_label("Parts of Economy").click()
        page.locator(".insights td .value").first.wait_for()
        page.locator(".ladder", has_text="cost").wait_for()
        page.mouse.click(680, 20)
        page.screenshot(path=PICTURE)
        click(page, "Model")
        pick(page, "Soil health")
        for number, key in ((3, "Delete"), (7, "Delete"), (8, "2")):
            rule(page, number).click()
            page.keyboard.press(key)
        page.locator("#shares .bar").first.wait_for()
        page.screenshot(path=PICTURE.with_stem("editor"))


if __name__ == "__main__":
    main()
