"""What we write survives LibreOffice, and what it writes is read as it shows it."""

import os
import shutil
import subprocess
from pathlib import Path

import openpyxl
import pytest

MAPPED = ("--mapping", "debt.toml")
TABLE = (
    "alternative,Debt,Soil,fix,cost: Debt,area|Pré salé,45.5,poor,Soil,2.5,1200.125|+Čebela,120%,good,,,7|3-4,<5,,,,"
)
SETTING = (
    '<item oor:path="/org.openoffice.Setup/L10N"><prop oor:name="ooSetupSystemLocale"><value>{}</value></prop></item>'
)


@pytest.fixture(scope="module", params=["en-US", "fr-FR"])
def calc(request, tmp_path_factory):
    """Opens files in Calc under one locale, and saves them in a folder named after the extension."""
    if not (program := shutil.which("soffice")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("LibreOffice is not installed")
    profile = tmp_path_factory.mktemp("profile")
    (profile / "user").mkdir()
    (profile / "user/registrymodifications.xcu").write_text(
        f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{SETTING.format(request.param)}</oor:items>'
    )
    french = request.param == "fr-FR"
    text = f"Text - txt - csv (StarCalc):{ord(';' if french else ',')},34,76"

    def save(kind, *names):
        options = ["--convert-to", f"csv:{text}" if kind == "csv" else kind, "--outdir", kind]
        options += [f"--infilter={text}"] * names[0].endswith(".csv")
        command = [program, f"-env:UserInstallation={profile.as_uri()}", "--headless", *options, *names]
        subprocess.run(command, check=True, capture_output=True, timeout=120)
        return [f"{kind}/{Path(name).stem}.{kind}" for name in names]

    save.french = french
    return save


@pytest.fixture
def plans(results):
    def run(*words):
        found, _ = results("reach", *words)
        return [found[name] for name in ("alternative", "status", "cost", "changes", "outcome before")]

    return run


@pytest.mark.parametrize("kind", ["xlsx", "ods", "xls"])
def test_workbooks_come_back_with_the_same_answers(calc, cli, files, plans, kind):
    table, scenario = files(TABLE), files("[cost]|Debt = 1.5|Soil = 0.25", "s.toml")
    cli("template", "tiny.dxi", table, *MAPPED, "--scenario", scenario, "--output", "form.xlsx")
    cli("reach", "tiny.dxi", table, *MAPPED, "--output", "out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    book.active.row_dimensions[3].hidden = True
    book.save("hid.xlsx")
    form, out, hid, percent, merged = calc(kind, "form.xlsx", "out.xlsx", "hid.xlsx", "percent.xlsx", "merged_fix.xlsx")
    assert "hidden rows count too: row 3. " in cli("evaluate", "tiny.dxi", hid, *MAPPED).err
    assert plans("tiny.dxi", form) == plans("tiny.dxi", table, *MAPPED, "--scenario", scenario)
    assert plans("tiny.dxi", out, *MAPPED) == plans("tiny.dxi", table, *MAPPED)
    assert plans("tiny.dxi", percent, *MAPPED)[-1] == ["fair", "weak"]
    assert plans("buy.dxi", merged) == plans("buy.dxi", "merged_fix.xlsx")


def test_results_come_back_through_csv(calc, cli, files, plans):
    expected = plans("tiny.dxi", table := files(TABLE), *MAPPED)
    cli("reach", "tiny.dxi", table, *MAPPED, "--output", "out.xlsx")
    (saved,) = calc("csv", "out.xlsx")
    assert (";45,5;" if calc.french else ",45.5,") in Path(saved).read_text("utf-8")
    assert plans("tiny.dxi", saved, *MAPPED) == expected

    cli(
        "reach",
        "tiny.dxi",
        "out.xlsx",
        *MAPPED,
        "-o",
        "back.csv",
        "--separator",
        "semicolon" if calc.french else "comma",
    )
    (opened,) = calc("xlsx", "back.csv")
    assert openpyxl.load_workbook(opened).active["B2"].value == 45.5
    assert plans("tiny.dxi", opened, *MAPPED) == expected


def test_formulas_are_read_once_they_are_calculated(calc, files, results):
    book = openpyxl.Workbook()
    for row in (["alternative", "Debt", "Soil"], ['="A"', "=40+40", "good"], ["B", "=1-1", '=IF(TRUE,"","x")']):
        book.active.append(row)
    book.save("sums.xlsx")
    found, _ = results("evaluate", "tiny.dxi", *calc("xlsx", "sums.xlsx"), *MAPPED)
    assert [found[name] for name in ("alternative", "Debt", "Soil")] == [["A", "B"], ["80", "0"], ["good", ""]]
