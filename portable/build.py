"""Builds the portable zip for 64-bit Windows: ``python -m portable.build``. Needs uv and micromamba.

Python comes from conda-forge, and the packages are those of ``requirements.lock``. The zip holds::

    tiltpoint.exe    pip's launcher, which starts tiltpoint.cli._portable in the Python beside it
    README.txt
    licences/
    python/
"""

import argparse
import io
import json
import re
import shutil
import subprocess
import tempfile
import tomllib
import zipfile
from collections.abc import Iterator
from importlib.metadata import Distribution, distribution, distributions
from pathlib import Path

from portable.contents import EXTRAS, PYTHON, ROOT, kept

_NAME = f"python{PYTHON.replace('.', '')}"
_BESIDE_PYTHON = ("python.exe", "python3.dll", f"{_NAME}.dll", "zlib.dll", "msvcp140*.dll", "vcruntime140*.dll")
"""Windows 10 and later have the C library, but neither the C++ library nor the compiler's runtime."""
_BESIDE_MODULES = ("ffi-*.dll", "lib*.dll")
_NOT_SHIPPED = {"ca-certificates", "libsqlite", "pip", "python_abi", "tk", "tzdata", "ucrt", "vc", "vcomp14"}
"""The conda packages of which no file is taken."""
_LICENCE = re.compile(r"licen[cs]e|copying|notice|authors", re.IGNORECASE)


def build(output: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        windows, packages, stage = scratch / "windows", scratch / "packages", scratch / "stage"
        _conda(windows, "--platform", "win-64")
        _install(packages, scratch / "wheel")

        home = stage / "python"
        for pattern in _BESIDE_PYTHON:
            _copy_matching(windows, pattern, home)
        for pattern in _BESIDE_MODULES:
            _copy_matching(windows / "Library/bin", pattern, home / "DLLs")
        _copy_kept(windows / "DLLs", home / "DLLs")
        shutil.rmtree(windows / "Lib/site-packages")
        _copy_kept(windows / "Lib", home / "Lib")
        _copy_kept(packages, home / "packages")
        _compile(home, scratch / "compiler")
        # Windows unpacks, scans and opens one file much faster than hundreds.
        _pack(home / "Lib", home / f"{_NAME}.zip", zipfile.ZIP_STORED)
        shutil.rmtree(home / "Lib")
        # With this file, Python ignores the registry and the PYTHONHOME or PYTHONPATH that GIS programs set.
        (home / f"{_NAME}._pth").write_text(f"{_NAME}.zip\nDLLs\npackages\n", "ascii")

        (stage / "tiltpoint.exe").write_bytes(_launcher())
        shutil.copy(ROOT / "portable/README.txt", stage)
        _licences(windows, packages, stage / "licences")
        output.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(_pack(stage, scratch / "whole.zip", zipfile.ZIP_DEFLATED), output)


def _run(*words: str | Path) -> None:
    subprocess.run(words, check=True)


def _conda(folder: Path, *options: str) -> None:
    _run("micromamba", "create", "-y", "-q", "-p", folder, "-c", "conda-forge", *options, f"python={PYTHON}")


def _install(packages: Path, wheels: Path) -> None:
    _run("uv", "build", "-q", "--wheel", ROOT, "--out-dir", wheels)
    [wheel] = wheels.glob("*.whl")
    target = "--python-platform", "x86_64-pc-windows-msvc", "--python-version", PYTHON, "--target", packages
    pinned = "--only-binary", ":all:", "--constraint", ROOT / "requirements.lock"
    _run("uv", "pip", "install", "-q", *target, *pinned, f"{wheel}[{EXTRAS}]")


def _files(folder: Path) -> Iterator[tuple[Path, str]]:
    """Each file, and its path from ``folder``."""
    return ((path, path.relative_to(folder).as_posix()) for path in sorted(folder.rglob("*")) if path.is_file())


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)


def _copy_matching(source: Path, pattern: str, target: Path) -> None:
    if not (found := list(source.glob(pattern))):
        raise SystemExit(f"conda-forge's Python no longer has {pattern}.")
    for path in found:
        _copy(path, target / path.name)


def _copy_kept(source: Path, target: Path) -> None:
    for path, name in _files(source):
        # The other records of an install name the folders that it was made in.
        if kept(name) and (".dist-info/" not in name or path.name == "METADATA"):
            _copy(path, target / name)


def _compile(home: Path, compiler: Path) -> None:
    """Put bytecode in place of the source. Unpacking shifts the files' times, which would outdate a cache."""
    _conda(compiler)
    options = "-q", "-b", "-j0", "--invalidation-mode=unchecked-hash", "-s", home
    _run("uv", "run", "-q", "--no-project", "--python", compiler, "python", "-I", "-m", "compileall", *options, home)
    for source in list(home.rglob("*.py")):
        source.unlink()


def _pack(folder: Path, output: Path, method: int) -> Path:
    with zipfile.ZipFile(output, "w", method) as archive:
        for path, name in _files(folder):
            archive.write(path, name)
    return output


def _launcher() -> bytes:
    """A program and not a batch file, which would take the & or % in a dropped file's name for an instruction."""
    script = io.BytesIO()
    with zipfile.ZipFile(script, "w") as archive:
        archive.writestr("__main__.py", "from tiltpoint.cli._portable import main\n\nraise SystemExit(main())\n")
    program = distribution("distlib").locate_file("distlib/t64.exe").read_bytes()
    return program + b"#!<launcher_dir>\\python\\python.exe\n" + script.getvalue()


def _licences(windows: Path, packages: Path, target: Path) -> None:
    """A folder for each part, which must have a licence to put in it."""
    parts = dict(map(_wheel_licences, [*distributions(path=[str(packages)]), distribution("distlib")]))
    for record in (json.loads(path.read_bytes()) for path in windows.glob("conda-meta/*.json")):
        if record["name"] not in _NOT_SHIPPED:
            folder = Path(record["extracted_package_dir"], "info/licenses")
            parts[f"{record['name']}-{record['version']}"] = list(_files(folder))
    parts["workbench-page"] = [(packages / "tiltpoint/web/static/licences.txt", "licences.txt")]
    for part, files in parts.items():
        if not files:
            raise SystemExit(f"{part} comes without a licence.")
        for path, name in files:
            _copy(path, target / part / name)
    shutil.copy(ROOT / "portable/NOTICE.txt", target)


def _wheel_licences(package: Distribution) -> tuple[str, list[tuple[Path, str]]]:
    inside = (file for file in package.files or () if file.parts[0].endswith(".dist-info"))
    files = [(Path(file.locate()), "/".join(file.parts[1:])) for file in inside if _LICENCE.search(str(file))]
    name = re.sub(r"[-.]", "_", package.name.lower())
    return f"{name}-{package.version}", [(path, place.removeprefix("licenses/")) for path, place in files]


def main() -> None:
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    parser = argparse.ArgumentParser(description="Build the portable zip for Windows.")
    parser.add_argument("--output", type=Path, default=ROOT / f"dist/tiltpoint-{version}-windows.zip")
    output = parser.parse_args().output
    build(output)
    with zipfile.ZipFile(output) as archive:
        sizes = [entry.file_size for entry in archive.infolist()]
    print(f"{output}: {output.stat().st_size / 1e6:.0f} MB; unpacked, {sum(sizes) / 1e6:.0f} MB in {len(sizes)} files")


if __name__ == "__main__":
    main()
