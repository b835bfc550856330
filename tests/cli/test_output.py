import json
import subprocess
import sys

import pytest

from tests.samples import HEADER, ROWS, farm, text
from tiltpoint import load, save


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(farm(), "m.dxi")
    (tmp_path / "t.csv").write_text(text([HEADER, *ROWS], ";"), "utf-8")
    return tmp_path


def test_output_never_replaces_an_input_unasked(cli, folder):
    before = (folder / "t.csv").read_bytes()
    ran = cli("evaluate", "m.dxi", "t.csv", "--output", folder / "t.csv")
    assert (ran.status, (folder / "t.csv").read_bytes()) == (2, before)
    assert cli("evaluate", "m.dxi", "t.csv", "--output", "t.csv", "--overwrite").status == 0
    assert b"Goal" in (folder / "t.csv").read_bytes()


@pytest.mark.parametrize(("path", "message"), [("out.doc", "extension"), ("nowhere/out.csv", "folder")])
def test_a_bad_destination_is_refused(cli, path, message):
    ran = cli("evaluate", "m.dxi", "t.csv", "--output", path)
    assert ran.status == 2
    assert message in ran.err


@pytest.mark.parametrize("command", ["evaluate", "reach"])
def test_files_follow_the_inputs_separator_and_pipes_use_commas(cli, folder, command):
    cli(command, "m.dxi", "t.csv", "--output", "out.csv")
    assert (folder / "out.csv").read_text("utf-8").startswith("\ufeffalternative;")
    assert cli(command, "m.dxi", "t.csv", "--format", "csv").out.startswith("alternative,")


def test_one_alternative_is_read_despite_bad_cells_in_others(cli, folder):
    (folder / "t.csv").write_text(text([HEADER, *ROWS]).replace("1-5", "??"), "utf-8")
    ran = cli("evaluate", "m.dxi", "t.csv", "--alternative", "chateau", "--format", "json")
    assert [entry["alternative"] for entry in json.loads(ran.out)] == ["Château"]
    assert 'Did you mean "Château"' in cli("evaluate", "m.dxi", "t.csv", "--alternative", "Chato").err


def test_a_table_goes_through_the_template_into_dexi_and_back(cli, folder):
    assert cli("template", "m.dxi", "t.csv").status == 0
    assert "may hold your work" in cli("template", "m.dxi").err
    cli("template", "m.dxi", "m.xlsx", "-o", "data.tab")
    cli("template", "m.dxi", "data.tab", "-o", "copy.dxi")
    assert len(load("copy.dxi").alternatives) == 2
    assert cli("evaluate", "copy.dxi", "--format", "json") == cli("evaluate", "m.dxi", "t.csv", "--format", "json")


def test_a_small_csv_imports_nothing_heavy():
    script = (
        "import sys; from tiltpoint.cli import main; main(['reach', 'm.dxi', 't.csv', '--format', 'csv']);"
        "sys.exit(' '.join({'polars', 'pandas', 'scipy', 'xlsxwriter', 'wolfxl'} & set(sys.modules)) or 0)"
    )
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert (ran.returncode, ran.stderr, len(ran.stdout.splitlines())) == (0, b"", 3)
