"""The example files that ship with the package."""

from pathlib import Path

from tiltpoint.base.atomic import atomic_write
from tiltpoint.base.names import choose

_FOLDER = Path(__file__).parents[1] / "examples"


def example_names() -> list[str]:
    """The names of the example files."""
    return sorted(path.name for path in _FOLDER.iterdir() if path.is_file())


def example_path(name: str = "farm.dxi") -> Path:
    """Where an example file is installed, such as "farm.dxi", "farms.csv" or "scenario.toml"."""
    return _FOLDER / choose(name, example_names(), "example file")


def copy_examples(folder: Path) -> list[str]:
    """Copy the examples into ``folder``. Files there that differ are left alone, and their names returned."""
    folder.mkdir(parents=True, exist_ok=True)
    kept = []
    for name in example_names():
        content, target = (_FOLDER / name).read_bytes(), folder / name
        if not target.exists():
            with atomic_write(target) as stream:
                stream.write(content)
        elif target.read_bytes() != content:
            kept.append(name)
    return kept
