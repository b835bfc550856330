"""Running a page's examples, in a folder that holds the example files.

Python blocks run in order, those with ``>>>`` as doctests. In console blocks, each ``$ tiltpoint`` line must
succeed and print the lines shown under it. A block with a ``title`` is first saved under that name.
"""

import doctest
import re
import shlex
from pathlib import Path
from types import ModuleType

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def examples(page):
    """The language, title and text of each block that is run or saved."""
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [(language, title, text) for language, title, text in blocks if title or language in ("console", "python")]


def run_examples(page, cli, capsys, *, as_shown=True):
    """Run them in the working folder. Unless ``as_shown``, they need only succeed, whatever they print."""
    namespace = vars(ModuleType("manual"))
    for language, title, block in examples(page):
        capsys.readouterr()
        if title:
            Path(title).write_text(block, encoding="utf-8")
        elif language == "console":
            run_console(block, cli, as_shown)
        else:
            run_python(block, page, namespace, as_shown)


def squeezed(text):
    return "".join(text.split())


def run_console(block, cli, as_shown):
    for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        program, *words = shlex.split(command.replace("\\\n", " "), comments=True)
        assert program == "tiltpoint", command
        ran = cli(*words)
        assert ran.status == 0, f"{command}\n{ran.err}"
        for part in re.split(r"\n|\.\.\.", shown) if as_shown else ():
            assert squeezed(part) in squeezed(ran.out + ran.err), f"{command}\nlacks: {part}\n{ran.out}{ran.err}"


def run_python(block, page, namespace, as_shown):
    if not block.startswith(">>>"):
        exec(compile(block, page.name, "exec"), namespace)
        return
    test = doctest.DocTestParser().get_doctest(block, {}, page.name, None, None)
    test.globs, report = namespace, []
    for example in () if as_shown else test.examples:
        example.want = "..."
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert not runner.run(test, out=report.append, clear_globs=False).failed, "".join(report)
