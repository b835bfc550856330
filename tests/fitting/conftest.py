import polars as pl
import pytest

import tiltpoint


@pytest.fixture(scope="session")
def survey():
    """Simulated with one other rule of "Soil health", a threshold at 200 in place of 170, and noise."""
    return pl.read_csv(tiltpoint.example_path("survey.csv")).drop("Site")
