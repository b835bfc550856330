"""A random walk over the page, with reloads and killed servers, beside the same actions on the library."""

import copy
import os
import random
import subprocess
import sys
import tomllib
from contextlib import closing

import pytest
from playwright.sync_api import expect

import tiltpoint
from tests.web.driving import (
    PATIENCE_MS,
    click,
    enter,
    expect_plans,
    fill_terms,
    paste_trials,
    row,
    saved,
    saved_scenario,
    settle,
    show,
    try_value,
)
from tests.web.serving import EXAMPLE, FARMS, write_rows
from tiltpoint.trials import Campaign

STEPS = 40
FARM = {farm["alternative"]: farm for farm in FARMS[:5]}
RESULTS = [("A", "1", 41.0), ("B", "1", 36.0), ("A", "2", 35.0), ("B", "2", 44.0), ("A", "3", 39.0), ("B", "3", 37.0)]


class Walk:
    """Each action is done on the page, and on a plain record of the work."""

    def __init__(self, browser, model, folder, seed):
        self.model, self.folder, self.rng = model, folder, random.Random(seed)
        self.inputs = [node for node in model.inputs if node.scale.thresholds is None]
        self.table = write_rows(folder / "farms.csv", list(FARM.values()))
        self.now = {"name": next(iter(FARM)), "edits": {name: {} for name in FARM}, "fix": [], "cost": {}, "trials": []}
        self.past, self.future, self.faults = [], [], []
        self.context = browser.new_context()
        self.context.set_default_timeout(PATIENCE_MS)
        self.context.on("weberror", lambda error: self.faults.append(str(error.error)))
        self._start()
        paste_trials(self.page, "\n".join(["supplier,batch,waste", *(",".join(map(str, each)) for each in RESULTS)]))
        fill_terms(self.page, cost="1")
        click(self.page, "One step at a time")
        self._go("Alternative")
        show(self.page, self.now["name"])

    def close(self):
        self.context.close()
        self._kill()

    def advice(self):
        farm = FARM[self.now["name"]] | self.now["edits"][self.now["name"]]
        return tiltpoint.reach(self.model, farm, plans=3, varied=True, fix=self.now["fix"], cost=self.now["cost"])

    def look_elsewhere(self):
        self.now["name"] = self.rng.choice(list(FARM))
        show(self._go("Alternative"), self.now["name"])

    def try_change(self):
        node, name = self.rng.choice(self.inputs), self.now["name"]
        present = (FARM[name] | self.now["edits"][name])[node.name]
        value = self.rng.choice([value for value in node.scale.values if value != present])
        try_value(self._go("Alternative"), node.name, value)
        self._step()["edits"][name][node.name] = value

    def lock(self):
        name = self.rng.choice(self.inputs).name
        row(self._go("Alternative"), name).locator("[aria-pressed]").click()
        fixed = self._step()["fix"]
        fixed.remove(name) if name in fixed else fixed.append(name)

    def price(self):
        name = self.rng.choice([node.name for node in self.inputs if node.name not in self.now["fix"]])
        cost = self.rng.choice([cost for cost in (0.5, 2, 3.5) if cost != self.now["cost"].get(name)])
        enter(row(self._go("Alternative"), name).locator(".price input"), str(cost).replace(".", ","))
        self._step()["cost"][name] = cost

    def apply(self):
        if plans := self.advice().plans:
            at = self.rng.randrange(len(plans))
            self._go("Alternative").get_by_label(f"Apply Plan {at + 1}").click(click_count=self.rng.randint(1, 2))
            self._step()["edits"][self.now["name"]] |= {each.attribute: each.after for each in plans[at].changes}

    def run_trial(self):
        campaign = Campaign(RESULTS, uses=500, value=4, cost=1, lower_is_better=True)
        for trial, outcome in self.now["trials"]:
            if outcome is not None:
                campaign.tell(trial, outcome)
        for trial, outcome in self.now["trials"]:
            if outcome is None:
                campaign.start(trial)
        if (trial := campaign.ask()) is not None:
            click(self._go("Trials"), "Get the next trial")
            self._step()["trials"].append((trial, None))
            outcome = self.rng.randint(30, 50)
            enter(
                self.page.get_by_label(f"Result of {trial.alternative} on {trial.instance}", exact=True), str(outcome)
            )
            self._step()["trials"][-1] = trial, outcome

    def undo(self):
        if self.past:
            click(self.page, "Undo")
            self.future.append(self.now)
            self.now = self.past.pop()

    def redo(self):
        if self.future:
            click(self.page, "Redo")
            self.past.append(self.now)
            self.now = self.future.pop()

    def shuffle_the_table(self):
        before = self.table.read_bytes()
        if write_rows(self.table, self.rng.sample(list(FARM.values()), len(FARM))).read_bytes() != before:
            expect(self.page.locator(".notices")).to_contain_text("now shows it")
            click(self.page, "Dismiss")

    def reload(self):
        """At once, whether or not the last change has been saved."""
        self.page.reload()

    def crash(self):
        saved(self.page)
        self._kill()
        self.page.close()
        self._start()
        click(self.page, "Open")
        click(self.page, "Recent work…")
        expect(self.page.locator(".recent li")).to_have_count(1)
        self.page.locator(".recent li button").first.click()
        expect(self.page.get_by_label("Undo")).to_have_attribute("aria-disabled", "false")

    def _step(self):
        self.past.append(copy.deepcopy(self.now))
        self.future.clear()
        return self.now

    def _go(self, view):
        click(self.page, view)
        self.page.locator(".tree li" if view == "Alternative" else ".terms").first.wait_for()
        settle(self.page)
        return self.page

    def _start(self):
        command = [sys.executable, "-m", "tiltpoint", "serve", EXAMPLE["model"], self.table, "--no-browser"]
        environment = os.environ | {"TILTPOINT_DATA": str(self.folder)}
        self.server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment)
        self.page = self.context.new_page()
        self.page.goto(self.server.stdout.readline())

    def _kill(self):
        self.server.kill()
        self.server.communicate()

    def check(self):
        page = self._go("Trials")
        fields = page.get_by_label("Result of").evaluate_all("all => all.map((each) => [each.ariaLabel, each.value])")
        assert fields == [[f"Result of {t.alternative} on {t.instance}", str(o or "")] for t, o in self.now["trials"]]
        expect(self._go("Alternative").locator("#alternative")).to_contain_text(self.now["name"])
        scenario = {key: self.now[key] for key in ("fix", "cost") if self.now[key]}
        assert tomllib.loads(saved_scenario(page).decode()) == scenario
        for name in FARM:
            self.now["name"] = name
            show(page, name)
            expect_plans(page, self.advice())
            shown = page.locator(".tree li").evaluate_all(
                "all => all.map((li) => [li.dataset.attribute, li.querySelector('.now .value').title])"
            )
            values = tiltpoint.evaluate(self.model, FARM[name] | self.now["edits"][name])
            numbers = {node.name for node in self.model.inputs if node.scale.thresholds}
            assert {key: value for key, value in shown if key not in numbers} == {
                key: value for key, value in values.items() if key not in numbers
            }
        assert self.faults == []


ACTIONS = {
    Walk.look_elsewhere: 3,
    Walk.try_change: 4,
    Walk.lock: 2,
    Walk.price: 2,
    Walk.apply: 3,
    Walk.run_trial: 2,
    Walk.undo: 4,
    Walk.redo: 2,
    Walk.shuffle_the_table: 1,
    Walk.reload: 2,
    Walk.crash: 1,
}


@pytest.mark.parametrize("seed", range(2))
def test_the_page_ends_where_the_library_does(browser, farm, tmp_path, seed):
    with closing(Walk(browser, farm, tmp_path, seed)) as walk:
        actions = [*ACTIONS, *walk.rng.choices(list(ACTIONS), list(ACTIONS.values()), k=STEPS - len(ACTIONS))]
        for action in walk.rng.sample(actions, STEPS):
            print(action.__name__)
            action(walk)
        walk.check()
