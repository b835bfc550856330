import sys
from pathlib import Path

import pytest


@pytest.fixture
def solver(tmp_path, monkeypatch):
    """Works in a folder with eight instances in ``jobs``, and gives the options for the stand-in's behaviours."""
    monkeypatch.chdir(tmp_path)
    Path("jobs").mkdir()
    for number in range(8):
        Path("jobs", f"{number}.cnf").write_text(str(number))
    program = f'"{sys.executable}" -S "{Path(__file__).with_name("solver.py")}"'
    return lambda *names: [f"--command={name}={program} {name} {{instance}} {{output}}" for name in names]
