"""Reports in Chromium: nothing from outside, nothing cut off, and no serious axe finding."""

import numpy as np
import polars as pl
import pytest

import tiltpoint
from tests.browser import chromium, serious_findings

A4_TEXT_WIDTH = 680


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def check(browser, path):
    page = browser.new_page()
    requests, messages = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: messages.append(message.text))
    page.goto(path.as_uri())
    for media, width in (("print", A4_TEXT_WIDTH), ("screen", 340), ("screen", 1280)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert requests == [path.as_uri()]
    assert messages == []
    assert serious_findings(page) == []
    page.close()


def test_the_example(browser, tmp_path, farm, farms):
    """With a blocked farm, one that is best already and one with unknowns."""
    chosen = farms[[2, 3, 8]]
    scenario = tiltpoint.example_path("scenario.toml")
    tiltpoint.report(farm, chosen, output=tmp_path / "r.html", scenario=scenario, to="best", max_changes=3)
    check(browser, tmp_path / "r.html")


@pytest.mark.parametrize(("name", "language"), [("masc2", "fr"), ("dexifruits", "sl")])
def test_real_models(browser, tmp_path, shared, name, language):
    model = tiltpoint.load(shared / "dex" / "models" / f"{name}.dxi")
    random = np.random.default_rng(0)
    frame = pl.DataFrame({node.name: random.choice(node.scale.values, 2) for node in model.inputs})
    tiltpoint.report(model, frame, output=tmp_path / "r.html", language=language, pages=1)
    check(browser, tmp_path / "r.html")
