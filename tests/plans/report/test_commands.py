"""Reports and charts from the command line."""

import subprocess
import sys
import zipfile

import pytest

from tests.plans.report.reading import Read

FARMS = ["farm.dxi", "farms.csv"]
ONE = [*FARMS, "--alternative", "Ashby Grange"]


@pytest.mark.parametrize(("command", "pages"), [("reach", 12), ("portfolio", 0)])
def test_a_tables_report(cli, example, command, pages):
    assert cli(command, *FARMS, "-o", "r.html", "--language", "fr").status == 0
    read = Read((example / "r.html").read_text("utf-8"))
    assert read.text.count("Synthèse : 12 options") == 1
    assert len(read.tree.xpath("//article")) == pages
    assert set(read.tree.xpath("//a/@href")) == {f"#{name}" for name in read.tree.xpath("//article/@id")}


def test_a_margin_is_not_offered_as_advice(cli, example):
    assert cli("margin", *ONE, "-o", "r.html").status == 0
    text = Read((example / "r.html").read_text("utf-8")).text
    assert "it does not recommend these changes" in text
    assert "Case 1" in text
    assert "Plan 1" not in text


def test_a_margin_says_that_it_leaves_limits_out(cli, example):
    (example / "up.toml").write_text('only = { Tillage = "better" }', "utf-8")
    assert cli("margin", *ONE, "--scenario", "up.toml", "-o", "r.html").status == 0
    text = Read((example / "r.html").read_text("utf-8")).text
    assert "Any other limits and any actions are left out" in text
    assert "sets no limits" not in text
    assert "May only get better" not in text


def test_one_file_each(cli, example):
    assert cli("reach", *ONE, "--alternative", "Fen End", "--plans", "1", "-o", "r.zip").status == 0
    with zipfile.ZipFile(example / "r.zip") as archive:
        assert archive.namelist() == ["Ashby Grange.html", "Fen End.html"]
        assert len(Read(archive.read("Fen End.html").decode()).plans) == 1


@pytest.mark.parametrize(
    ("words", "title"),
    [
        (["portfolio", *FARMS], "Outcomes today"),
        (["portfolio", *FARMS, "--chart", "levers"], "Single changes"),
        (["reach", *ONE], "What each outcome costs"),
        (["reach", *ONE, "--chart", "trade-off"], "Cost against"),
    ],
)
def test_charts(cli, example, words, title):
    assert cli(*words, "-o", "c.svg").status == cli(*words, "-o", "c.png").status == 0
    assert title in (example / "c.svg").read_text("utf-8")
    assert (example / "c.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-o", "c.svg"], "--alternative NAME"),
        (["--chart", "levels", "-o", "r.html"], ".svg or .png"),
    ],
)
def test_options_without_effect_are_refused(cli, example, words, message):
    before = set(example.iterdir())
    ran = cli("reach", *FARMS, *words)
    assert ran.status == 2
    assert message in ran.err
    assert set(example.iterdir()) == before


def test_nothing_for_reports_is_imported_until_one_is_made(example):
    script = (
        "import sys, tiltpoint.cli; tiltpoint.report; tiltpoint.cli.main(['reach', 'farm.dxi', '-o', 'r.csv']);"
        "print(*{'babel', 'jinja2', 'vl_convert', 'IPython'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "\n"
