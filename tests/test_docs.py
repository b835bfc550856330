"""The manual's examples run, its links lead somewhere, and it leaves nothing out."""

import inspect
import re
import runpy

import pytest

from tests.manual import PAGES, ROOT, examples, run_examples, run_python

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@each_page
@pytest.mark.usefixtures("example", "own_python")
def test_the_examples_run_and_print_what_is_shown(page, cli, capsys):
    run_examples(page, cli, capsys)


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w\- ]", "", each).lower().replace(" ", "-") for each in headings], anchor


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in (ROOT / "docs").glob("*.md") if f"docs/{page.name}" not in readme] == []


def test_the_written_pages_stay_short():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    assert sum(len(page.read_text(encoding="utf-8").split()) for page in pages) <= 18_000


@pytest.fixture(scope="module")
def documented():
    """All that the Python reference shows, with each one's heading."""
    return runpy.run_path(str(ROOT / "docs/hooks/python_reference.py"))["ENTRIES"]


def test_all_in_the_python_reference_has_a_docstring(documented):
    # A dataclass without one is given its signature.
    bare = [name for thing, name in documented.items() if (thing.__doc__ or "(").removeprefix(thing.__name__)[0] == "("]
    assert bare == []
    assert {"tiltpoint.reach", "tiltpoint.trials.plan", "Model.with_rule", "Lever"} <= set(documented.values())


@pytest.mark.usefixtures("example", "own_python")
def test_the_docstrings_examples_run_and_print_what_is_shown(documented):
    page, start = ROOT / "docs/python.md", {}
    run_python(examples(page)[0][2], page, start, as_shown=True)
    texts = [inspect.getdoc(thing) or "" for thing in documented]
    blocks = [inspect.cleandoc(text.partition("Examples:")[2]) for text in texts if "Examples:" in text]
    assert len(blocks) == sum(">>>" in text for text in texts) > 10
    for block in blocks:
        run_python(block, page, dict(start), as_shown=True)


def test_every_option_has_help():
    commands = runpy.run_path(str(ROOT / "docs/hooks/command_reference.py"))["COMMANDS"]
    actions = [(name, action) for name, command in commands.items() for action in command._actions]
    assert "tiltpoint trials plan" in commands
    assert [(name, action.dest) for name, action in actions if not action.help] == []
