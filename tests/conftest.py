import os
import sys
from dataclasses import dataclass
from pathlib import Path

import polars as pl
import pytest
from hypothesis import HealthCheck, settings

import tiltpoint
from tiltpoint.cli import main

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of outside models and run times, which are not ours to ship."""
    folder = Path(os.environ.get("TILTPOINT_SHARED", Path(__file__).parents[2] / "shared"))
    if not (folder / "dex").is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no outside models and data in {folder}")
    return folder


@pytest.fixture(scope="session", autouse=True)
def own_data_folder(tmp_path_factory):
    """No test, and no command that a test starts, may touch the user's saved work."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TILTPOINT_DATA", str(tmp_path_factory.mktemp("data")))
        yield


@dataclass
class Ran:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Runs the command in this process."""

    def run(*words):
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        return Ran(status, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def farm():
    return tiltpoint.load(tiltpoint.example_path("farm.dxi"))


@pytest.fixture(scope="session")
def farms():
    return pl.read_csv(tiltpoint.example_path("farms.csv"))


@pytest.fixture
def example(tmp_path, monkeypatch, cli):
    """Work in a folder that holds the example's files."""
    monkeypatch.chdir(tmp_path)
    assert cli("example", ".").status == 0
    return tmp_path


@pytest.fixture
def own_python(monkeypatch):
    """Make the command "python" mean this interpreter."""
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
