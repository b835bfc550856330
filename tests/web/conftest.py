from contextlib import ExitStack

import pytest

from tests.web.serving import serving


@pytest.fixture
def serve():
    """Starts a workbench on the given files, until the test ends."""
    with ExitStack() as stack:
        yield lambda **paths: stack.enter_context(serving(**paths))
