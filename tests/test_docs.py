"""The manual's examples run, its links lead somewhere, and it leaves nothing out."""

import re

import pytest

from tests.manual import PAGES, ROOT, run_examples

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


def test_the_readme_lists_every_page_and_the_reference_every_public_name():
    import tiltpoint
    from tiltpoint import trials

    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in (ROOT / "docs").glob("*.md") if f"docs/{page.name}" not in readme] == []
    reference = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    names = [*tiltpoint.__all__, *(f"trials.{name}" for name in trials.__all__)]
    assert [name for name in names if not re.search(rf"`{name}\b", reference)] == []
