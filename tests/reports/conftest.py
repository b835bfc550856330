import polars as pl
import pytest

import tiltpoint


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
