"""The main jobs, run from the unpacked zip under Wine. ``.ci/wine zip`` builds it and starts these."""

import json
import os
import re
import subprocess
import time
import zipfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import httpx
import openpyxl
import pytest

from portable.contents import ONLY, imported
from tiltpoint.cli import COMMANDS, main

AWKWARD = "Données & 100%PATH% (Žiče)"
"""No one code page has all of these letters, and a batch file would act on the signs."""
PATIENCE = 240
"""Seconds. Only a hang takes this long."""


def windows(path):
    return "Z:" + str(path).replace("/", "\\")


@pytest.fixture(scope="session")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("zip") / AWKWARD
    with zipfile.ZipFile(os.environ["TILTPOINT_ZIP"]) as archive:
        archive.extractall(folder)
    return folder


@pytest.fixture(autouse=True)
def work(tmp_path, monkeypatch):
    """The example's files, on a computer where some other program has set up its own Python."""
    assert main(["example", str(tmp_path / AWKWARD)]) == 0
    monkeypatch.chdir(tmp_path / AWKWARD)
    for name in ("PYTHONHOME", "PYTHONPATH"):
        monkeypatch.setenv(name, r"C:\GIS\Python27")
    monkeypatch.delenv("TILTPOINT_DATA", raising=False)
    return tmp_path / AWKWARD


@pytest.fixture
def run(unpacked):
    def run(*words, program="tiltpoint.exe", status=0):
        command = ["wine", windows(unpacked / program), *words]
        ran = subprocess.run(command, input="", capture_output=True, encoding="utf-8", timeout=PATIENCE, check=False)
        assert ran.returncode == status, ran.stderr
        return ran

    return run


@pytest.fixture
def python(unpacked):
    return f'"{windows(unpacked / "python/python.exe")}"'


def cells(path):
    return list(openpyxl.load_workbook(path).active.values)


def test_the_names_fit_windows():
    with zipfile.ZipFile(os.environ["TILTPOINT_ZIP"]) as archive:
        names = archive.namelist()
    assert len({name.casefold() for name in names}) == len(names)
    assert max(map(len, names)) <= 110, "Windows allows 259 characters, and the user's own folder needs most of them"
    assert {name.split("/")[0] for name in names} == {"tiltpoint.exe", "README.txt", "licences", "python"}
    assert not {"ucrtbase.dll", "bcryptprimitives.dll"} & {name.split("/")[-1] for name in names}


def test_reach_on_a_workbook_gives_what_it_gives_here(run, work):
    assert main(["template", "farm.dxi", "farms.csv", "--scenario", "scenario.toml", "--output", "blé č.xlsx"]) == 0
    assert main(["reach", "farm.dxi", "blé č.xlsx", "--output", "here.xlsx"]) == 0
    ran = run("reach", windows(work / "farm.dxi"), windows(work / "blé č.xlsx"), "--output", "načrti é.xlsx")
    assert "Wrote načrti é.xlsx." in ran.stderr
    assert cells("načrti é.xlsx") == cells("here.xlsx")
    assert len(cells("here.xlsx")) == 13


@contextmanager
def workbench(unpacked, work, *dropped):
    """Starts the program as Explorer does, and gives a client for the address that the browser is sent to."""
    browser, visited = work / "xdg-open", work / "visited"
    browser.write_text('#!/bin/sh\ncd "$(dirname "$0")" && echo "$1" >visiting && mv visiting visited\n')
    browser.chmod(0o755)
    command = ["wine", windows(unpacked / "tiltpoint.exe"), *map(windows, dropped)]
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(
        command, env=os.environ | {"PATH": f"{work}:{os.environ['PATH']}"}, cwd="/", **streams
    ) as app:
        try:
            deadline = time.monotonic() + PATIENCE
            while not visited.exists():
                assert app.poll() is None, app.stdout.read()
                assert time.monotonic() < deadline, "No browser was opened."
                time.sleep(0.1)
            origin, key = re.fullmatch(r"(http://127\.0\.0\.1:\d+)/#key=(\S+)\n", visited.read_text()).groups()
            headers = {"Authorization": f"Bearer {key}"}
            with httpx.Client(base_url=origin, headers=headers, timeout=PATIENCE, trust_env=False) as client:
                yield client
        finally:
            app.kill()


def test_a_double_click_opens_the_workbench(unpacked, work):
    with workbench(unpacked, work) as client:
        assert "main.js" in client.get("/").text
        assert client.get("/main.js").headers["Content-Type"].startswith("text/javascript")
        assert client.post("/api/pulse", json={"version": 0}).json()["given"] == {}


def test_dropped_files_open(unpacked, work):
    model = Path("farm.dxi").rename(work / "R&D%OS%é.dxi")
    with workbench(unpacked, work, work / "farms.csv", model) as client:
        given = client.post("/api/pulse", json={"version": 0}).json()["given"]
        assert {role: file["name"] for role, file in given.items()} == {"model": model.name, "table": "farms.csv"}
        summary = client.post("/api/summary", json={}, headers={"Tiltpoint-Files": quote(json.dumps(given))})
        assert summary.json()["rows"] == 12


def test_trials_run_does_each_job_and_resumes(run, python):
    Path("data").mkdir()
    for name in ("é & 1", "č 2%", "3"):
        Path("data", name).write_text(name, "utf-8")
    Path("copy.py").write_text("import sys\nopen(sys.argv[2], 'wb').write(open(sys.argv[1], 'rb').read())\n")
    commands = [f"--command={name}={python} copy.py {{instance}} {{output}}" for name in ("one", "two")]
    run("trials", "run", *commands, "data\\*")
    log = Path("trials-run.jsonl").read_bytes()
    copies = {path.read_bytes() for path in Path().glob("trials-run*/**/*") if path.is_file()}
    assert copies >= {path.read_bytes() for path in Path("data").iterdir()}
    run("trials", "run", *commands, "data\\*")
    assert Path("trials-run.jsonl").read_bytes() == log


def test_search_asks_a_program(run, python):
    """The program is a careless one: on Windows its lines end in two carriage returns, in the local code page."""
    Path("box.toml").write_text(
        '[scales]\n"Blé" = ["peu", "moyen", "élevé"]\nEau = ["non", "oui"]\n[start]\n"Blé" = "peu"\nEau = "non"\n',
        "utf-8",
    )
    Path("box.py").write_text(
        "import csv, sys\n"
        "rows = csv.DictReader(open(sys.argv[1], encoding='utf-8'))\n"
        "said = [['réussi' if row['Blé'] == 'élevé' else 'raté'] for row in rows]\n"
        "csv.writer(sys.stdout).writerows([['outcome'], *said])\n",
        "utf-8",
    )
    ran = run("search", "box.toml", "--program", f"{python} box.py {{input}}", "--accept", "réussi")
    assert "Blé: peu → élevé" in ran.stdout
    assert "Eau:" not in ran.stdout


OTHERS = [
    "example more",
    "show farm.dxi",
    "evaluate farm.dxi farms.csv --output results.xlsx",
    "rank farm.dxi farms.csv",
    "validate farm.dxi survey.csv --observed Assessed",
    "calibrate farm.dxi survey.csv --observed Assessed --max-edits 1 --output new.dxi",
    "diff farm.dxi new.dxi farms.csv",
    "reach farm.dxi farms.csv --engine solver --output plans.dxi",
    "options farm.dxi one.csv",
    "why farm.dxi one.csv",
    "margin farm.dxi one.csv",
    "measure farm.dxi farms.csv",
    "portfolio farm.dxi farms.csv --language sl --output report.html",
    "portfolio farm.dxi farms.csv --language fr --output chart.png",
    "programme farm.dxi district.csv --scenario measures.toml --size Area --budget 50000",
    "analyse sensitivity farm.dxi",
    "template farm.dxi --output blank.xlsx",
    "search farm.dxi one.csv --budget 60",
    "trials plan suppliers.csv --uses 500 --cost 60 --value 4 --lower-is-better",
    "completion bash",
    "--version",
]


def test_pruning_has_left_what_every_command_needs(run):
    assert {line.split()[0] for line in OTHERS} >= set(COMMANDS) - {"serve"}
    Path("one.csv").write_text("\n".join(Path("farms.csv").read_text("utf-8").splitlines()[:2]), "utf-8")
    pruned = sorted({name for name in imported() if name.split(".")[0] in ONLY})
    Path("all.py").write_text(
        "from pkgutil import resolve_name\n"
        "from tiltpoint.cli import main\n"
        f"for line in {OTHERS}:\n"
        "    assert main(line.split()) == 0, line\n"
        f"for name in {pruned}:\n"
        "    resolve_name(name)\n"
        "print(resolve_name('tiltpoint.web.shelf.data_folder')())\n"
    )
    assert run("all.py", program="python/python.exe").stdout.endswith("\\AppData\\Local\\tiltpoint\n")
    assert "<svg" in Path("report.html").read_text("utf-8")
    assert Path("chart.png").read_bytes().startswith(b"\x89PNG")


def test_a_closed_pipe_and_an_open_workbook(run, unpacked):
    """Only a Windows program can make either as Windows does."""
    Path("plans.xlsx").write_text("kept")
    Path("hinder.py").write_text(
        "import _winapi, os, subprocess, sys\n"
        "reading, writing = os.pipe()\n"
        "os.close(reading)\n"
        "print(subprocess.call([sys.argv[1], 'show', 'farm.dxi'], stdout=writing))\n"
        "_winapi.CreateFile('plans.xlsx', _winapi.GENERIC_WRITE, 1, 0, _winapi.OPEN_EXISTING, 0, 0)\n"
        "print(subprocess.call([sys.argv[1], 'reach', 'farm.dxi', '--output', 'plans.xlsx']))\n"
    )
    ran = run("hinder.py", windows(unpacked / "tiltpoint.exe"), program="python/python.exe")
    assert ran.stdout.split() == ["141", "2"]
    assert re.fullmatch(r"plans.xlsx: cannot be written. If it is open in Excel.*\n", ran.stderr)
    assert Path("plans.xlsx").read_text() == "kept"


def test_a_missing_extra_is_explained(run):
    assert "The portable zip lacks it" in run("evaluate", "farm.dxi", "--output", "all.parquet", status=2).stderr
