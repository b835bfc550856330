from contextlib import ExitStack

import pytest

from tests.browser import chromium
from tests.web.driving import PATIENCE_MS
from tests.web.serving import serving


@pytest.fixture
def serve():
    """Starts a workbench on the given files, until the test ends."""
    with ExitStack() as stack:
        yield lambda **paths: stack.enter_context(serving(**paths))


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser, serve):
    """Opens the page of a new workbench on the given files.

    The test fails on a console error, or on a request to anywhere but its server.
    """
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    context.set_default_timeout(PATIENCE_MS)
    # As in Firefox and Safari: Playwright cannot work the picker that only Chrome and Edge have.
    context.add_init_script("window.showOpenFilePicker = undefined")
    complaints, requests, origins = [], [], []
    context.on("console", lambda message: complaints.append(message.text))
    context.on("weberror", lambda error: complaints.append(str(error.error)))
    context.on("request", lambda request: requests.append(request.url))

    def visit(served=None, **paths):
        served, page = served or serve(**paths), context.new_page()
        origins.append(served.workbench.origin + "/")
        page.served, page.complaints = served, complaints
        page.goto(served.workbench.address)
        return page

    yield visit
    context.close()
    assert complaints == []
    assert [url for url in requests if not url.removeprefix("blob:").startswith(tuple(origins))] == []
