"""The manual's examples, run in a folder that holds the example files.

Python blocks run in order, those with ``>>>`` as doctests. In console blocks, each ``$ tiltpoint`` line must
succeed and print the lines shown under it. A block with a ``title`` is first saved under that name.
"""

import doctest
import re
import shlex
import sys
from pathlib import Path
from types import ModuleType

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def squeezed(text):
    return "".join(text.split())


def run_console(block, cli):
    for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        program, *words = shlex.split(command.replace("\\\n", " "), comments=True)
        assert program == "tiltpoint", command
        ran = cli(*words)
        assert ran.status == 0, f"{command}\n{ran.err}"
        for part in re.split(r"\n|\.\.\.", shown):
            assert squeezed(part) in squeezed(ran.out + ran.err), f"{command}\nlacks: {part}\n{ran.out}{ran.err}"


def run_python(block, page, namespace):
    if not block.startswith(">>>"):
        exec(compile(block, page.name, "exec"), namespace)
        return
    test = doctest.DocTestParser().get_doctest(block, {}, page.name, None, None)
    test.globs, report = namespace, []
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert not runner.run(test, out=report.append, clear_globs=False).failed, "".join(report)


@each_page
def test_the_examples_run_and_print_what_is_shown(page, cli, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=";" if sys.platform == "win32" else ":")
    assert cli("example", ".").status == 0
    namespace = vars(ModuleType("manual"))
    for language, title, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        capsys.readouterr()
        if title:
            Path(title).write_text(block, encoding="utf-8")
        elif language == "console":
            run_console(block, cli)
        elif language == "python":
            run_python(block, page, namespace)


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
