"""From a keystroke in the editor to the redrawn rules and changes; and what building the car model takes.

    python -m benchmarks.web.edit

Each keystroke gives a random rule of a random table another result, with 1,000 farms open. The time runs from the
browser's stamp on the key to the end of the first frame that shows the new rules, the list of changes and the farms
that change class. Every fourth comes while the shares of all combinations are being counted.
"""

import random
import statistics
import tempfile
from pathlib import Path

import tiltpoint
from benchmarks.web.click import MODELS, STOPWATCH, TARGETS_MS, report, served
from tests.browser import chromium
from tests.web.driving import click, settle
from tests.web.editing import build, pick, rule
from tests.web.serving import random_farms

FARMS, TABLES, KEYS = 1000, 10, 4
BUSY = ".rules[aria-busy=true], #effects > [aria-busy=true]"


def keystrokes(page, model):
    rng, times = random.Random(0), []
    click(page, "Model")
    click(page, "Unfold all")
    for node in rng.sample([node for node in model.order if node.rules and not node.bands], TABLES):
        pick(page, node.name)
        for turn, row in enumerate(rng.sample(range(min(len(node.rules.results), 100)), KEYS)):
            rule(page, row + 1).click()
            page.wait_for_timeout(750 if turn == KEYS - 1 else 100)
            page.evaluate(STOPWATCH, ["keydown", BUSY])
            page.keyboard.press(str((node.scale.worst_first.index(node.rules.results[row]) + 1) % len(node.scale) + 1))
            times.append(page.evaluate("window.redrawn"))
            settle(page)
    return times


def measure(browser, name, folder):
    path, table = MODELS / f"{name}.dxi", folder / f"{name}.csv"
    random_farms(model := tiltpoint.load(path), FARMS, table)
    with served(browser, folder / name, path, table) as (page, address):
        page.goto(address)
        times = keystrokes(page, model)
    return {
        "target": TARGETS_MS[name],
        "median": statistics.median(times),
        "95th percentile": statistics.quantiles(times, n=20)[-1],
        "keystrokes": len(times),
    }


def main():
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        results = {f"{name} (ms)": measure(browser, name, Path(folder)) for name in TARGETS_MS}
        with served(browser, Path(folder) / "car") as (page, address):
            page.goto(address)
            results["car"] = build(page, tiltpoint.load(MODELS / "car.dxi"))
    report(results, "web-edit.json")


if __name__ == "__main__":
    main()
