"""Whole tasks on the page, in Chromium."""

import csv
import json
import shutil
import time
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pytest
from playwright.sync_api import expect

import tiltpoint
from tests.browser import serious_findings
from tests.web.driving import (
    choose,
    click,
    downloaded,
    enter,
    expect_plans,
    export,
    fill_terms,
    paste_trials,
    row,
    saved_scenario,
    settle,
)
from tests.web.serving import EXAMPLE, random_farms
from tests.web.test_files import EVERY_KEY
from tiltpoint.plans.advice import Plan
from tiltpoint.plans.wording.phrases import Wording
from tiltpoint.problem.scenario_files import parse_scenario
from tiltpoint.web.views import portfolio

SCENARIO = tiltpoint.example_path("scenario.toml")


@pytest.mark.parametrize("name", ["masc2", "dexifruits"])
def test_an_advisers_job(visit, shared, cli, tmp_path, name):
    path, table, log = shared / "dex" / "models" / f"{name}.dxi", tmp_path / "farms.csv", tmp_path / "search.jsonl"
    model = tiltpoint.load(path)
    farms, goal = random_farms(model, 60, table), model.goal()
    page = visit(model=path, table=table)

    # Model: find an aggregate and read its rules.
    click(page, "Model")
    aggregate = model.nodes[goal.arguments[0]]
    page.get_by_placeholder("Find an attribute").fill(aggregate.name.upper())
    row(page, aggregate.name).locator(".name").click()
    expect(page.locator("[aria-label=Rules] tbody tr")).to_have_count(len(tiltpoint.rules(model, aggregate.name).rules))

    # Portfolio: open the farm with the dearest plan.
    click(page, "Portfolio")
    for order in ("ascending", "descending"):
        page.locator("[data-column=cost] .sort").click()
        expect(page.locator("th[data-column=cost]")).to_have_attribute("aria-sort", order)
    costs = {
        farm: advice.plans[0].cost for farm, values in farms.items() if (advice := tiltpoint.reach(model, values)).plans
    }
    dearest = max(costs, key=costs.get)
    expect(page.locator(".grid tbody th").first).to_have_text(dearest)
    with export(page, "Export", "Excel").open("rb") as stream:
        header, *exported = openpyxl.load_workbook(stream).active.values
    assert {cells[0]: cost for cells in exported if (cost := cells[header.index("cost")])} == costs
    page.locator(".grid tbody th button").first.click()

    # Alternative: lock what the first plan changes, price what the next one does, and apply the result.
    farm, scenario = farms[dearest], {}

    def advice():
        return tiltpoint.reach(model, farm, plans=3, varied=True, scenario=scenario)

    expect_plans(page, advice())
    scenario["fix"] = [advice().plans[0].changes[0].attribute]
    row(page, scenario["fix"][0]).locator("[aria-pressed]").click()
    priced = advice().plans[0].changes[0].attribute
    scenario["cost"] = {priced: 2.5}
    enter(row(page, priced).locator(".price input"), "2,5")
    expect_plans(page, advice())
    plan = advice().plans[0]
    settle(page)
    lit = page.locator(".tree .lit").evaluate_all("rows => rows.map((row) => row.dataset.attribute)")
    assert set(lit) == {change.attribute for change in plan.changes + plan.effects}
    page.locator("[aria-label='Apply Plan 1']").click()
    expect(page.locator(".headline b")).to_have_text(plan.outcome)
    page.reload()
    expect(page.locator(".headline b")).to_have_text(plan.outcome)
    page.locator("[aria-label=Undo]").click()
    expect(page.locator(".headline b")).to_have_text(advice().outcome)
    assert tomllib.loads(saved_scenario(page).decode()) == scenario

    # Search: follow the same question, asked of the model as a black box.
    ran = cli("search", path, table, "--alternative", dearest, "--budget", 60, "--log", log)
    assert ran.status == 0, ran.err
    choose(page, "Log of a search", log)
    calls = len(log.read_text("utf-8").splitlines()) - 1
    expect(page.locator(".figure dd").first).to_have_text(str(calls))


def test_the_example_from_an_empty_page_with_no_serious_axe_finding(visit):
    page = visit()

    def check(shown):
        page.locator(shown).first.wait_for()
        settle(page)
        assert serious_findings(page) == []

    check(".welcome")
    click(page, "Try the example farms")
    row(page, "Cover crops").locator("select").select_option(label="most")
    expect(page.locator(".headline")).to_contain_text("Ashby Grange is fair with your changes, and weak without")
    check(".insights td .value")
    assert "Ashby Grange (changed)" in export(page, "Export", "Slovenščina").read_text("utf-8")

    # A folded tree spares axe from going through it again for each analysis.
    click(page, "Fold")
    row(page, "Social").locator(".fold").click()
    row(page, "Advice").locator("select").select_option(label="unknown")
    for tab, said in {
        "Weak points": "Sales channel",
        "Why": "whatever the others are",
        "Choices": "every cheapest plan",
        "Margin": "Case 1",
        "Measure next": "Advice",
        "Compare": "better",
    }.items():
        click(page, tab)
        expect(page.locator(".insights .padded")).to_contain_text(said)
        check(".insights .answer")

    enter(page.get_by_label("Most changes"), "1")
    page.get_by_title("Aim at excellent").click()
    expect(page.locator("#plans")).to_contain_text("the cap of 1 on changes")
    row(page, "Advice").locator(".name").click()
    check("dialog")
    page.keyboard.press("Escape")
    page.locator(".question button", has_text="Scenario").click()
    check("dialog")
    page.keyboard.press("Escape")

    click(page, "Portfolio")
    check(".chart svg")
    svg, png = (downloaded(page, page.locator(".chart button", has_text=kind).first) for kind in ("SVG", "PNG"))
    assert "excellent" in "".join(ElementTree.parse(svg).getroot().itertext())
    assert png.read_bytes().startswith(b"\x89PNG")
    click(page, "Model")
    check(".bar")
    row(page, "Yield").locator(".name").click()
    check("[aria-label=Rules]")
    click(page, "Search")
    check(".empty")


def test_the_page_shows_the_documents_count_of_changes_and_shares(visit, monkeypatch):
    """With wording that no page could arrive at by itself."""
    monkeypatch.setattr(Plan, "size", property(lambda plan: 40 + len(plan.changes)))
    monkeypatch.setattr(Wording, "chance", lambda words, share: f"{round(12 * share)} in 12")
    page = visit(**EXAMPLE)
    model, farms = tiltpoint.load(EXAMPLE["model"]), csv.DictReader(EXAMPLE["table"].read_text("utf-8").splitlines())
    plans = tiltpoint.reach(model, next(farms), plans=3, varied=True).plans
    expect(page.locator("#plans .cost small")).to_have_text([f"{40 + len(plan.changes)} changes" for plan in plans])
    expect(page.locator("#plans")).to_contain_text("Give your own with “Step cost” or “Scenario”.")
    click(page, "Portfolio")
    expect(page.locator(".figure dd")).to_have_text(["1 (1 in 12)", "11 (11 in 12)", "0 (0 in 12)"])


def test_a_plan_among_the_choices_can_be_applied(visit):
    page = visit(**EXAMPLE)
    click(page, "Choices")
    enter(page.get_by_placeholder("budget"), "100")
    click(page, "Apply excellent")
    expect(page.locator(".headline b")).to_have_text("excellent")
    expect(page.locator("#plans")).to_contain_text("Already best")


def test_trials_from_pasted_results(visit, cli, tmp_path):
    suppliers = tiltpoint.example_path("suppliers.csv")
    options = ["--lower-is-better", "--uses", 500, "--cost", 60, "--value", 4]
    page = visit()
    paste_trials(page, suppliers.read_text("utf-8").replace(",", "\t"))
    expect(page.locator(".note")).to_contain_text("which outcomes are better")
    fill_terms(page)
    expect(page.locator(".summary h3")).to_have_text(cli("trials", "plan", suppliers, *options).out.splitlines()[0])
    expect(page.locator(".chart svg")).to_have_count(2)
    assert serious_findings(page) == []

    click(page, "One step at a time")
    for count, result in enumerate(["40,5", "37"], 1):
        click(page, "Get the next trial")
        expect(page.get_by_label("Result of")).to_have_count(count)
        enter(page.get_by_label("Result of").last, result)
    page.reload()
    expect(page.locator(".summary")).to_contain_text("Spent so far: 120")
    assert serious_findings(page) == []
    *_, first, second = csv.reader(export(page, "Save", "CSV").read_text("utf-8-sig").splitlines())
    assert (float(first[2]), float(second[2])) == (40.5, 37)


def test_trials_from_an_export_are_cut_short(visit):
    page = visit()
    paste_trials(page, (Path(__file__).parents[1] / "trials/exports/hyperfine.json").read_text("utf-8"))
    page.get_by_label("is better?").select_option("lower")
    page.get_by_label("A trial").first.select_option("use")
    enter(page.get_by_label("Times the choice"), "500")
    enter(page.get_by_label("Longest run"), "60")
    click(page, "One step at a time")
    click(page, "Get the next trial")
    page.get_by_label("was stopped at its limit").check()
    expect(page.locator(".chip.good")).to_have_text("stopped")
    assert serious_findings(page) == []
    header, *_, last = csv.reader(export(page, "Save", "CSV").read_text("utf-8-sig").splitlines())
    assert (header[2], header[4], last[2][0], float(last[2][1:])) == ("time (s)", "limit", ">", float(last[4]))


def test_a_search_is_followed_as_its_log_grows(visit, cli, tmp_path):
    whole, growing = tmp_path / "whole.jsonl", tmp_path / "growing.jsonl"
    cli("search", *EXAMPLE.values(), "--alternative", "Cold Harbour", "--to", "best", "--budget", 40, "--log", whole)
    lines = whole.read_bytes().splitlines(keepends=True)
    page = visit(log=growing)
    expect(page.locator("main")).to_contain_text("Waiting for growing.jsonl")
    growing.write_bytes(b"".join(lines[:11]) + lines[11][:9])
    expect(page.locator(".figure dd").first).to_have_text("10")
    growing.write_bytes(b"".join(lines))
    least = min(call["cost"] for call in map(json.loads, lines[1:]) if call["accepted"])
    expect(page.locator(".figure dd")).to_contain_text(["40", "poor", f"{least:g}"])
    page.locator(".chart svg").wait_for()
    assert serious_findings(page) == []


def test_the_keyboard_alone(visit):
    page = visit(**EXAMPLE)

    def tab_to(name, key="Tab"):
        settle(page)
        focused = "(({ ariaLabel, textContent }) => ariaLabel ?? textContent)(document.activeElement).trim()"
        for _ in range(80):
            page.keyboard.press(key)
            if page.evaluate(focused) == name:
                return
        raise AssertionError(f"{key} never reaches {name}")

    page.locator(".plan").first.wait_for()
    tab_to("Ashby Grange")
    page.keyboard.press("Enter")
    page.keyboard.type("cold")
    page.keyboard.press("Enter")
    expect(page.locator(".headline")).to_contain_text("Cold Harbour is poor")
    expect(page.locator("#alternative")).to_be_focused()

    tab_to("Apply Plan 1")
    page.keyboard.press("Enter")
    expect(page.locator(".headline")).to_contain_text("with your changes")
    page.keyboard.press("Control+z")
    expect(page.locator(".headline h2")).to_have_text("Cold Harbour is poor")

    tab_to("Sustainability")
    tab_to("Water supply", "ArrowDown")
    page.keyboard.press("ArrowLeft")
    expect(row(page, "Climate")).to_have_count(0)
    page.keyboard.press("ArrowRight")
    tab_to("Climate", "ArrowDown")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("t")
    expect(row(page, "Climate")).to_contain_text("was dry")
    tab_to("Lock Climate", "ArrowRight")
    page.keyboard.press("Space")
    expect(row(page, "Climate").locator("[aria-pressed]")).to_have_attribute("aria-pressed", "true")


def test_work_outlives_bad_files_and_a_model_saved_again(visit, tmp_path):
    model = shutil.copy(EXAMPLE["model"], tmp_path / "farm.dxi")
    (tmp_path / "all.toml").write_bytes(EVERY_KEY)
    (tmp_path / "bad.toml").write_bytes(b'fix = ["Tilage"]')
    page = visit(model=model, table=EXAMPLE["table"], scenario=tmp_path / "all.toml")
    row(page, "Hedgerows").locator("select").select_option(label="many")
    row(page, "Slope").locator("[aria-pressed]").click()
    enter(row(page, "Tillage").locator(".price input"), "1,500")
    row(page, "Tillage").locator(".price input").blur()
    expect(page.locator(".notices")).to_contain_text("Write 1500 or 1.500")

    choose(page, "Scenario", tmp_path / "bad.toml")
    expect(page.locator(".notices")).to_contain_text('Did you mean "Tillage"?')
    model.write_bytes(model.read_bytes().replace(b">Biodiversity<", b">Wildlife<"))
    expect(page.locator(".notices")).to_contain_text("farm.dxi was saved again")
    expect(row(page, "Wildlife")).to_be_attached()
    expect(row(page, "Hedgerows")).to_contain_text("was some")
    expected = parse_scenario(EVERY_KEY, "all.toml").amended(fix=["Slope"])
    assert parse_scenario(saved_scenario(page), "saved.toml") == expected
    assert page.evaluate("[location.hash, document.cookie, localStorage.length, sessionStorage.length]") == [
        "",
        "",
        0,
        1,
    ]


def test_a_model_chosen_on_the_page_is_watched_where_the_browser_allows(visit):
    page = visit()
    save = """async (text) => {
      const handle = await (await navigator.storage.getDirectory()).getFileHandle("farm.dxi", { create: true });
      const stream = await handle.createWritable();
      await stream.write(text);
      await stream.close();
      window.showOpenFilePicker = async () => [handle];
    }"""
    text = EXAMPLE["model"].read_text("utf-8")
    page.evaluate(save, text)
    click(page, "Choose files")
    expect(row(page, "Biodiversity")).to_be_attached()
    page.evaluate(save, text.replace(">Biodiversity<", ">Wildlife<"))
    expect(row(page, "Wildlife")).to_be_attached()


def test_dropped_files_whose_names_look_like_markup_stay_text(visit):
    page, name = visit(), "<b id=bold>&amp;</b>"
    escaped = name.replace("&", "&amp;").replace("<", "&lt;")
    model = EXAMPLE["model"].read_text("utf-8").replace("Cover crops", escaped)
    table = EXAMPLE["table"].read_text("utf-8").replace("Cover crops", name).replace("Ashby Grange", "__proto__")
    page.locator(".welcome").wait_for()
    page.evaluate(
        """(files) => {
          const dataTransfer = new DataTransfer();
          for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
          document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
        }""",
        [["farms.csv", table.replace("Manure", "constructor")], ["farm.dxi", model.replace("Manure", "constructor")]],
    )
    row(page, name).locator("select").select_option(label="most")
    expect(page.locator(".headline")).to_contain_text("__proto__ is fair with your changes")
    expect(row(page, "constructor").locator(".price input")).to_have_value("")
    click(page, "Portfolio")
    expect(page.locator(".chart svg").last).to_contain_text(name)
    assert page.locator("#bold").count() == 0


def test_long_work_shows_progress_and_can_be_cancelled(visit, monkeypatch):
    def endless(question, alternatives, effort, progress):
        while True:
            progress(3, 12)
            time.sleep(0.01)

    page = visit(**EXAMPLE)
    with monkeypatch.context() as patch:
        patch.setattr(portfolio, "solve", endless)
        page.get_by_role("button", name="Portfolio").click()
        expect(page.locator(".progress")).to_contain_text("3 of 12")
        page.locator(".progress button").click()
        expect(page.locator("main")).to_contain_text("Cancelled")
    click(page, "Start again")
    expect(page.locator(".grid tbody tr")).to_have_count(12)
    assert not any(job.total == 12 and job.done == 3 for job in list(page.served.session.running.values()))


def test_no_view_spills_out_of_a_narrow_window(visit):
    page = visit(**EXAMPLE, scenario=SCENARIO, observations=tiltpoint.example_path("suppliers.csv"))
    page.set_viewport_size({"width": 360, "height": 740})
    shown = {
        "Model": ".bar",
        "Alternative": ".insights td .value",
        "Portfolio": ".chart svg",
        "Programme": "#recipients table",
        "Trials": ".terms",
        "Search": "pre",
    }
    for view, part in shown.items():
        click(page, view)
        page.locator(part).first.wait_for()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, view
