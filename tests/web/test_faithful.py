"""In Chromium: the page loses no work, and does what it shows."""

import csv
import io
import json
import re
import shutil
import tomllib

import pytest
from playwright.sync_api import expect

import tiltpoint
from tests.web.driving import (
    choose,
    click,
    enter,
    expect_plans,
    export,
    fill_terms,
    hush,
    open_scenario,
    paste_trials,
    row,
    saved,
    saved_scenario,
    settle,
    show,
    try_value,
)
from tests.web.serving import EXAMPLE, FARMS, random_farms, write_rows

SCENARIO = tiltpoint.example_path("scenario.toml")
SUPPLIERS = tiltpoint.example_path("suppliers.csv")


def tried(page):
    """The inputs that were changed on the alternative in view, with their new values."""
    settle(page)
    rows = page.locator(".tree .input:has(.was)")
    return dict(
        rows.evaluate_all("all => all.map((li) => [li.dataset.attribute, li.querySelector('.now .value').title])")
    )


def changes(plan):
    return {change.attribute: change.after for change in plan.changes}


def first_plan(model, farm, **scenario):
    return tiltpoint.reach(model, farm, plans=3, varied=True, **scenario).plans[0]


def point_at(page, button):
    box = button.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def test_a_double_click_applies_one_plan(visit, farm):
    page = visit(**EXAMPLE)
    plan = first_plan(farm, FARMS[0])
    point_at(page, page.get_by_label("Apply Plan 1"))
    page.mouse.down()
    page.mouse.up()
    # The next plans are there before the second click.
    expect(page.locator(".headline b")).to_have_text(plan.outcome)
    settle(page)
    point_at(page, page.get_by_label("Apply Plan 1"))
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    assert tried(page) == changes(plan)


@pytest.mark.parametrize("slow", [True, False], ids=["the answer comes mid-click", "the answer comes later"])
def test_apply_straight_after_typing_a_cost_applies_the_plan_that_was_shown(visit, farm, slow):
    page = visit(**EXAMPLE)
    shown = first_plan(farm, FARMS[0])
    priced = shown.changes[0].attribute
    assert changes(first_plan(farm, FARMS[0], cost={priced: 50})) != changes(shown)
    settle(page)
    row(page, priced).locator(".price input").fill("50")
    point_at(page, page.get_by_label("Apply Plan 1"))
    page.mouse.down()
    page.wait_for_timeout(700 * slow)
    page.mouse.up()
    expect(page.locator(".headline")).to_contain_text("with your changes")
    assert tried(page) == changes(shown)
    assert tomllib.loads(saved_scenario(page).decode()) == {"cost": {priced: 50}}


def test_clicks_during_a_request_all_count(visit, farm):
    page, held = visit(**EXAMPLE), []
    settle(page)
    page.route(re.compile("/api/alternative/(plans|values)"), lambda route: held.append(route))
    row(page, "Slope").locator("[aria-pressed]").click()
    page.get_by_label("Apply Plan 1").click()
    page.get_by_label("Next alternative").dblclick()
    expect(page.locator("#alternative")).to_contain_text(FARMS[2]["alternative"])
    page.unroute_all(behavior="ignoreErrors")
    page.reload()
    show(page, FARMS[0]["alternative"])
    assert tried(page) == changes(first_plan(farm, FARMS[0]))


def test_undo_does_nothing_after_opening_the_example(visit):
    page = visit()
    click(page, "Try the example farms")
    page.locator(".plan").first.wait_for()
    before = saved_scenario(page)
    expect(page.get_by_label("Undo")).to_have_attribute("aria-disabled", "true")
    page.keyboard.press("Control+z")
    assert saved_scenario(page) == before != b""


def test_text_that_is_not_used_yet_outlives_the_dialog_a_reload_and_other_changes(visit):
    page = visit(**EXAMPLE)
    open_scenario(page, "As text")
    page.get_by_label("Scenario in TOML").fill('fix = ["Debt"]')
    page.keyboard.press("Escape")
    row(page, "Slope").locator("[aria-pressed]").click()
    page.reload()
    page.get_by_role("button", name="text not used yet").click()
    expect(page.get_by_label("Scenario in TOML")).to_have_value('fix = ["Debt"]')
    expect(page.locator("dialog")).to_contain_text("has changed since")
    click(page, "Use this scenario")
    expect(page.locator(".chip")).to_have_text(["Debt"])


def test_a_template_does_not_replace_the_scenario_unasked(visit, tmp_path):
    page = visit(**EXAMPLE)
    template = tmp_path / "template.xlsx"
    template.write_bytes(page.served.ask("scenario/file", scenario={"max_changes": 2}, format="xlsx"))
    row(page, "Slope").locator("[aria-pressed]").click()
    choose(page, "Table of alternatives", template)
    expect(page.locator(".notices")).to_contain_text("Yours was kept")
    expect(page.get_by_label("Lock Slope")).to_have_attribute("aria-pressed", "true")
    click(page, "Use the file's scenario")
    expect(page.get_by_label("Most changes")).to_have_value("2")
    click(page, "Undo")
    assert tomllib.loads(saved_scenario(page).decode()) == {"fix": ["Slope"]}


@pytest.mark.parametrize("naming", ["own names", "namesakes", "no names"])
def test_changes_stay_with_their_farms_when_the_table_is_saved_again(visit, tmp_path, naming):
    farms = [dict(farm) for farm in FARMS[:4]]
    for farm in farms:
        if naming == "namesakes":
            farm["alternative"] = "Martin"
        elif naming == "no names":
            del farm["alternative"]
    table = write_rows(tmp_path / "farms.csv", farms)
    page = visit(model=EXAMPLE["model"], table=table)
    try_value(page, "Hedgerows", "unknown")

    def marked():
        settle(page)
        page.locator("#alternative").click()
        page.locator(".options button").first.wait_for()
        found = page.locator(".options button").evaluate_all("all => all.map((b) => !!b.querySelector('.tag'))")
        page.keyboard.press("Escape")
        return [row for row, changed in enumerate(found) if changed]

    def save(rows, said):
        write_rows(table, rows)
        expect(page.locator(".notices")).to_contain_text(said)
        click(page, "Dismiss")

    save([*farms[:0:-1], farms[0] | {"Nitrogen rate": 181}], "now shows it")
    assert marked() == [3]
    save(farms[1:], "set aside")
    assert marked() == []
    save([farms[1], farms[0], *farms[2:]], "now shows it")
    assert marked() == [1]


def test_the_portfolio_says_when_something_takes_no_effect(visit, tmp_path):
    table, scenario = write_rows(tmp_path / "farms.csv", FARMS), shutil.copy(SCENARIO, tmp_path / "scenario.toml")
    page = visit(model=EXAMPLE["model"], table=table, scenario=scenario)
    click(page, "Portfolio")
    scenario.write_text('to = "best"')
    expect(page.locator(".notices .warning")).to_contain_text("The page still uses yours")
    click(page, "Use the file's scenario")
    expect(page.get_by_role("combobox", name="Target")).to_have_value("best")

    write_rows(table, [FARMS[0] | {"Soil type": "laom"}, *FARMS[1:]])
    expect(page.locator(".notices .bad")).to_contain_text("cannot be read")
    expect(page.locator(".notices .good")).to_have_count(0)
    write_rows(table, FARMS[:5])
    expect(page.locator(".notices .good")).to_contain_text("now shows it")
    expect(page.locator(".grid tbody tr")).to_have_count(5)


def test_a_locked_aggregate_is_named_as_what_blocks_the_target(visit):
    page = visit(**EXAMPLE)
    page.get_by_title("Aim at excellent").click()
    page.get_by_label("Lock Environment", exact=True).click()
    expect(page.locator("#plans")).to_contain_text("limits to lift: Environment is fixed.")


@pytest.mark.parametrize("target", ["better", "worse"])
def test_the_costs_on_the_scale_agree_with_the_plans_when_inputs_are_unknown(visit, target):
    page = visit(**EXAMPLE)
    for name in ("Cover crops", "Crop rotation", "Tillage", "Sales channel", "Debt"):
        try_value(page, name, "unknown")
    expect(page.locator(".headline b")).to_contain_text(" or ")

    def costs():
        settle(page)
        captions = page.locator(".ladder button small").all_inner_texts()
        return {at: float(found[1]) for at, text in enumerate(captions) if (found := re.search(r"([\d.]+)$", text))}

    def cheapest():
        settle(page)
        return float(page.locator("#plans .cost b").first.inner_text())

    page.get_by_role("combobox", name="Target").select_option(target)
    listed = costs()
    assert listed
    aimed = page.locator(".ladder button").evaluate_all("all => all.findIndex((b) => b.matches('.aimed'))")
    assert aimed not in listed or listed[aimed] <= cheapest()
    for at, cost in listed.items():
        page.locator(".ladder button").nth(at).click()
        assert (cheapest(), costs()) == (cost, listed)


def test_a_column_of_dates_sorts_by_date(visit, tmp_path):
    dates = ["02/11/2023", "15/01/2024", "3/2/2024", "01/12/2024"]
    farms = [farm | {"Visit": dates[at]} for farm, at in zip(FARMS, [2, 0, 3, 1], strict=False)]
    page = visit(model=EXAMPLE["model"], table=write_rows(tmp_path / "farms.csv", farms))
    click(page, "Portfolio")
    click(page, "Visit")
    expect(page.locator("td[data-column=Visit]")).to_have_text(dates)


def test_the_page_recovers_when_the_server_was_out_of_reach(visit, farm):
    page = visit(**EXAMPLE)
    locked = first_plan(farm, FARMS[0]).changes[0].attribute
    settle(page)
    page.context.set_offline(True)
    row(page, locked).locator("[aria-pressed]").click()
    expect(page.locator(".notices")).to_contain_text("only in this tab")
    page.context.set_offline(False)
    expect_plans(page, tiltpoint.reach(farm, FARMS[0], plans=3, varied=True, fix=[locked]))
    saved(page)
    expect(page.locator("[role=alert]")).to_have_count(0)
    assert page.served.session.shelf.recent()[0].work["draft"]["scenario"] == {"fix": [locked]}
    hush(page, "ERR_INTERNET_DISCONNECTED")


def outcomes(path):
    text = path.read_text("utf-8-sig")
    rows = list(csv.reader(io.StringIO(text), delimiter=";" if ";" in text else ","))[1:]
    return [float(cells[2].replace(",", ".")) for cells in rows if cells[2]]


def listed_results(page):
    click(page, "Results")
    page.locator("[aria-label=Results] input").first.wait_for()
    return page.locator("[aria-label=Results] input").evaluate_all("all => all.map((input) => Number(input.value))")


@pytest.mark.parametrize("separator", ["\t", ";"])
def test_trials_with_decimal_commas_open_again_after_saving(visit, tmp_path, separator):
    page = visit()
    lines = ["supplier batch waste", "A 1 1,25", "B 1 1,500", "A 2 2,5", "B 2 1,125", "A 3 1,75", "B 3 2,25"]
    paste_trials(page, "\n".join(lines).replace(" ", separator))
    fill_terms(page, cost="0,1")
    click(page, "One step at a time")
    click(page, "Get the next trial")
    enter(page.get_by_label("Result of"), "1.375")
    file = shutil.copy(export(page, "Save", "CSV"), tmp_path / "campaign.csv")
    choose(page, "Observations of trials", file)
    expect(page.locator(".title")).to_contain_text("campaign.csv")
    assert listed_results(page) == [1.25, 1.5, 2.5, 1.125, 1.75, 2.25, 1.375]


def test_a_mistyped_result_can_be_seen_corrected_and_deleted(visit, cli, tmp_path):
    page, given = visit(observations=SUPPLIERS), outcomes(SUPPLIERS)
    fill_terms(page)
    click(page, "One step at a time")
    for count, result in enumerate(["400", "37"], 1):
        click(page, "Get the next trial")
        expect(page.get_by_label("Result of")).to_have_count(count)
        enter(page.get_by_label("Result of").last, result)
        enter(page.get_by_label("Result of").first, "40")
    page.get_by_label("Delete ").last.click()
    assert listed_results(page) == given
    enter(page.locator("[aria-label=Results] input").nth(1), "44,5")
    page.locator("[aria-label=Results] tbody tr").nth(2).get_by_label("Delete ").click()
    expect(page.locator("[aria-label=Results] .chip")).to_contain_text(["corrected", "deleted"])

    file = shutil.copy(export(page, "Save", "CSV"), tmp_path / "campaign.csv")
    assert outcomes(file) == [given[0], 44.5, *given[3:], 40]
    click(page, "Buy all at once")
    ran = cli("trials", "plan", file, "--lower-is-better", "--uses", 500, "--cost", 60, "--value", 4)
    expect(page.locator(".summary h3")).to_have_text(ran.out.splitlines()[0])


def test_a_result_counts_for_a_click_that_follows_at_once(visit):
    page = visit(observations=SUPPLIERS)
    fill_terms(page)
    click(page, "One step at a time")
    click(page, "Get the next trial")
    page.get_by_label("Result of").fill("40")
    with page.expect_request("**/trials/hand-out") as asked:
        page.get_by_role("button", name="Get the next trial").click()
    assert [trial["outcome"] for trial in asked.value.post_data_json["handed"]] == [40]
    expect(page.get_by_label("Result of")).to_have_count(2)
    page.get_by_label("Result of").last.fill("39")
    assert outcomes(export(page, "Save", "CSV"))[-2:] == [40, 39]


@pytest.mark.parametrize("kind", ["CSV", "Excel"])
def test_a_campaign_with_open_trials_brings_no_warning(visit, tmp_path, kind):
    page = visit()
    paste_trials(page, "Alder\nBirch\nCedar", "Start from nothing")
    fill_terms(page)
    click(page, "Get the next trial")
    expect(page.get_by_label("Result of")).to_have_count(1)
    expect(page.locator(".note.warning")).to_have_count(0)
    name = {"CSV": "again.csv", "Excel": "again.xlsx"}[kind]
    choose(page, "Observations of trials", shutil.copy(export(page, "Save", kind), tmp_path / name))
    expect(page.locator(".title")).to_contain_text(f"{name} 3 alternatives")
    fill_terms(page)
    expect(page.get_by_label("Result of")).to_have_count(1)
    expect(page.locator(".note.warning")).to_have_count(0)


def test_a_log_ends_in_the_commands_plan(visit, cli, tmp_path):
    log = tmp_path / "search.jsonl"
    page = visit(log=log)
    expect(page.locator("main")).to_contain_text("Waiting for")
    ran = cli("search", *EXAMPLE.values(), "--alternative", "Ashby Grange", "--log", log, "--format", "json")
    expect(page.locator("main")).to_contain_text("The search has ended")
    found = json.loads(ran.out)
    plan = (found[0] if isinstance(found, list) else found)["plans"][0]
    expect(page.locator(".plan .change > b")).to_have_text([change["attribute"] for change in plan["changes"]])


def test_every_hit_of_a_search_in_the_tree_can_be_opened_and_acted_on(visit):
    page = visit(**EXAMPLE)
    page.get_by_placeholder("Find an attribute").fill("water")
    hits = page.locator(".tree li:has(mark)").evaluate_all("all => all.map((li) => li.dataset.attribute)")
    assert "Water supply" in hits
    for name in hits:
        row(page, name).locator(".name").click()
        expect(page.locator("dialog h2")).to_have_text(name)
        page.keyboard.press("Escape")
    page.get_by_placeholder("Find an attribute").fill("working cond")
    page.get_by_label("Parts of Working conditions").click()
    try_value(page, "Time off", "unknown")
    assert tried(page) == {"Time off": "unknown"}
    click(page, "Model")
    page.get_by_placeholder("Find an attribute").fill("working cond")
    page.get_by_label("Parts of Working conditions").click()
    row(page, "Time off").locator(".name").click()
    expect(page.locator("#details h2")).to_have_text("Time off")


@pytest.fixture
def masc2(visit, shared, tmp_path):
    model = shared / "dex" / "models" / "masc2.dxi"
    random_farms(tiltpoint.load(model), 20, tmp_path / "farms.csv")
    return visit(model=model, table=tmp_path / "farms.csv")


SPOILED = r"""() => {
  const found = [], walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  for (const row of document.querySelectorAll(".tree li")) row.style.contentVisibility = "visible";
  for (let node; (node = walker.nextNode()); ) {
    const holder = node.parentElement;
    if (holder.closest("select, svg, textarea") || !holder.checkVisibility()) continue;
    for (const word of node.data.matchAll(/[\p{L}\d]{2,}/gu)) {
      const range = new Range();
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      if (new Set([...range.getClientRects()].map(({ top }) => top)).size > 1) found.push(`broken: ${word[0]}`);
    }
    const box = holder.closest(".value, .tag, button") ?? holder;
    const cut = [holder, box].some((each) => each.clientWidth && each.scrollWidth > each.clientWidth + 1);
    if (cut) found.push(`cut off: ${node.data}`);
  }
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  for (const select of document.querySelectorAll(".question select")) {
    pen.font = getComputedStyle(select).font;
    const { text } = select.selectedOptions[0];
    if (pen.measureText(text).width > select.clientWidth - 40) found.push(`cut off: ${text}`);
  }
  for (const table of document.querySelectorAll(".insights .scroll")) {
    if (table.scrollWidth > table.clientWidth) found.push(`too wide: ${table.ariaLabel}`);
  }
  return found;
}"""


@pytest.mark.parametrize("width", [1280, 1440, 1920])
def test_words_and_values_are_whole_on_a_model_with_long_names(masc2, width):
    page = masc2
    page.set_viewport_size({"width": width, "height": 900})
    click(page, "Apply Plan 1")
    try_value(page, "Rentabilite", "unknown")
    for button, shown in [
        ("Plus-minus", ".insights td .value"),
        ("Weak points", "[aria-label^='Weak points']"),
        ("Why", ".insights .rule"),
        ("Compare", ".insights td .value"),
        ("Portfolio", ".grid td .value"),
        ("Model", ".bar"),
    ]:
        click(page, button)
        page.locator(shown).first.wait_for()
        settle(page)
        assert page.evaluate(SPOILED) == [], button


@pytest.mark.parametrize("view", ["Alternative", "Model"])
def test_a_large_tree_is_one_tab_stop_and_the_arrows_reach_all_of_it(masc2, view):
    page = masc2
    click(page, view)
    page.locator(".tree li").first.wait_for()
    page.get_by_role("button", name="Fold", exact=True).focus()
    page.keyboard.press("Tab")
    expect(page.locator(".tree .name").first).to_be_focused()
    for _ in range(page.locator(".tree li").count() - 1):
        page.keyboard.press("ArrowDown")
    for control in page.locator(".tree li").last.locator("button, input, select").all():
        expect(control).to_be_focused()
        page.keyboard.press("ArrowRight")
    assert page.locator(".tree *").evaluate_all("all => all.filter((each) => each.tabIndex >= 0).length") == 1
    page.get_by_role("button", name="Fold", exact=True).focus()
    page.keyboard.press("Tab")
    expect(page.locator(".tree .name").last).to_be_focused()


def test_applying_a_move_to_at_least_a_value_leaves_the_better_ones_possible(visit, farm):
    page = visit(**EXAMPLE)
    try_value(page, "Cover crops", "unknown")
    page.get_by_title("Aim at fair").click()
    for name in ("Crop rotation", "Manure"):
        try_value(page, name, "unknown")
    start = FARMS[0] | dict.fromkeys(["Cover crops", "Crop rotation", "Manure"])
    plans = tiltpoint.reach(farm, start, to="fair", plans=3, varied=True).plans
    number, plan = next((n, plan) for n, plan in enumerate(plans, 1) if any(len(c.remaining) > 1 for c in plan.changes))
    click(page, "Why")
    page.locator(".insights .rule").first.wait_for()
    click(page, f"Apply Plan {number}")
    expect(page.locator("#plans")).not_to_contain_text("Plan 1")
    shown = tried(page)
    for change in plan.changes:
        assert shown[change.attribute] == " or ".join(change.remaining or [change.after])


def test_notes_on_the_table_stay_until_they_are_read(visit, tmp_path):
    page = visit(model=EXAMPLE["model"], table=write_rows(tmp_path / "farms.csv", [FARMS[0], FARMS[0]]))
    expect(page.locator(".reading")).to_contain_text("Ashby Grange")
    click(page, "Dismiss the notes")
    page.reload()
    click(page, "Open")
    expect(page.locator(".reading")).to_have_count(0)
    click(page, "Show the notes on the table")
    expect(page.locator(".reading")).to_contain_text("Ashby Grange")
