"""The examples of release 0.1.0's manual still run. Each file in ``manual`` holds the blocks of one page.

Their own assertions must hold, but what they print may be reworded.
"""

from pathlib import Path

import pytest

from tests.manual import PAGES, examples, run_examples

RELEASED = sorted((Path(__file__).parent / "manual").glob("*.txt"))


@pytest.mark.parametrize("page", RELEASED, ids=lambda page: page.stem)
@pytest.mark.usefixtures("example", "own_python")
def test_the_released_examples_still_run(page, cli, capsys):
    # Blocks build on those before them, so only a page that opens with all of these can stand in for them.
    released = examples(page)
    if not any(examples(today)[: len(released)] == released for today in PAGES):
        run_examples(page, cli, capsys, as_shown=False)
