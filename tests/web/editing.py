"""Working the editor as a user does, and counting what that takes."""

from playwright.sync_api import expect

import tiltpoint
from tests.web.driving import click, downloaded, row, settle

COUNTER = """() => {
  window.effort = { keys: 0, clicks: 0 };
  addEventListener("keydown", ({ key }) => (effort.keys += !["Shift", "Control"].includes(key)), true);
  addEventListener("pointerdown", () => effort.clicks++, true);
}"""


def pick(page, attribute):
    settle(page)
    row(page, attribute).locator(".name").click()
    expect(page.locator("#details h2")).to_have_text(attribute)
    settle(page)


def rule(page, number):
    """Counted from 1, as on the page."""
    return page.locator(f"#rule-{number - 1}")


def results(page):
    settle(page)
    return page.locator(".sheet tbody td:nth-last-child(2)").all_text_contents()


def paste(page, text):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("(text) => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("Control+v")


def copy_of(page):
    settle(page)
    return tiltpoint.load(downloaded(page, page.get_by_role("button", name="Save a copy")))


def outline_of(model):
    """The shortest that the tutorial allows: values that repeat those above are left out."""
    lines, above = [], None
    for node in model.nodes:
        values = ",".join(node.scale.values)
        lines.append(" " * node.depth + node.name + f":{values}" * (values != above))
        above = values
    return "\n".join(lines)


def build(page, model):
    """Builds ``model`` from the first page, giving each rule that the editor asks for. Returns what each part took."""
    settle(page)
    page.evaluate(COUNTER)
    click(page, "Build a model")
    expect(page.get_by_label("Attributes to add")).to_be_focused()
    page.keyboard.type(outline_of(model))
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("button", name="Enter the rules of")).to_be_focused()
    tree, entered = page.evaluate("effort"), 0
    for _ in range(len(model.order) - len(model.inputs)):
        page.keyboard.press("Enter")
        expect(page.locator(".tally")).to_contain_text("undecided")
        expect(page.get_by_role("grid")).to_be_focused()
        wanted = model.find(page.locator("#details h2").inner_text()).rules.results
        while page.locator(".sheet .undecided").count():
            page.keyboard.press(str(wanted[int(page.locator(".sheet .cursor").get_attribute("data-rule"))] + 1))
            entered += 1
            settle(page)
    whole = page.evaluate("effort")
    return {
        "keys for the tree": tree["keys"],
        "keys for the rules": whole["keys"] - tree["keys"],
        "rules entered": entered,
        "clicks": whole["clicks"],
    }
