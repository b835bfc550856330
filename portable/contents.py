"""What the portable zip leaves out of Python and of the packages that it installs."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).parents[1]
PYTHON = "3.13"
EXTRAS = "web"
"""polars alone would add half to the size, so Parquet stays out, as do scikit-learn and Dask."""

_LANGUAGES = [path.stem for path in (ROOT / "src/tiltpoint/plans/texts").glob("*.toml")]

ONLY = {
    "scipy": {"_external", "_lib", "linalg", "sparse", "special"},
    "ortools": {".libs", "sat", "util"},
    "lxml": set(),
    "babel/locale-data": {"LICENSE.unicode", "root.dat", *(f"{code}.dat" for code in _LANGUAGES)},
}
"""Of the folders and data files in these folders, only those named stay."""

MODULES = {
    # Python's own: windows, databases, and tools for developers
    *("ensurepip", "idlelib", "pydoc_data", "sqlite3", "test", "tkinter", "turtle", "turtledemo", "venv"),
    *("_sqlite3", "_tkinter", "_ctypes_test", "xxlimited", "xxlimited_35"),
    # rich needs these for Markdown and source code alone
    *("markdown_it", "mdurl", "pygments"),
}
"""Top-level modules that are left out."""

_FOR_DEVELOPERS = re.compile(r"(^|/)(tests|__pycache__)/|^(bin/|_test)|\.(a|c|cpp|h|lib|pxd|pxi|pyi|pyx|whl)$")


def kept(name: str) -> bool:
    """Whether a file stays, given its path from the folder that Python finds it in."""
    if _FOR_DEVELOPERS.search(name) or re.split(r"[/.]", name)[0] in MODULES:
        return False
    for folder, parts in ONLY.items():
        if name.startswith(f"{folder}/"):
            part = name.removeprefix(f"{folder}/").split("/")[0]
            return part in parts or part.endswith((".py", ".pyd"))
    return True


def imported() -> Iterator[str]:
    """The dotted name of all that the source imports, at its top or in a function."""
    for path in (ROOT / "src").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)
