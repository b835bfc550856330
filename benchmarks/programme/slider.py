"""From a move of the budget slider to the redrawn programme, on 1,000 rows of MASC 2, in Chromium.

python -m benchmarks.programme.slider
"""

import statistics
import tempfile
from pathlib import Path

import tiltpoint
from benchmarks.common import MODELS, load, print_rows
from benchmarks.programme.speed import prices, table
from benchmarks.web.click import served
from tests.browser import chromium

MOVE = """(share) => new Promise((resolve) => {
  const slider = document.querySelector("input[type=range]"), details = document.querySelector("#recipients");
  const observer = new MutationObserver(() => {
    if (details.getAttribute("aria-busy") === "true") return;
    observer.disconnect();
    // A message posted from a frame's callback arrives once that frame is painted.
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(performance.now() - start);
    requestAnimationFrame(() => port2.postMessage(null));
  });
  observer.observe(details, { attributeFilter: ["aria-busy"] });
  const start = performance.now();
  slider.value = share * slider.max;
  slider.dispatchEvent(new Event("input", { bubbles: true }));
})"""


def measured(browser, folder):
    model, rows, scenario = load("masc2"), folder / "farms.csv", folder / "prices.toml"
    table(model, 1000, 21).write_csv(rows)
    tiltpoint.save_scenario(tiltpoint.Scenario(cost=prices(model, 21)), scenario)
    with served(browser, folder, MODELS / "masc2.dxi", rows, "--scenario", scenario) as (page, address):
        page.goto(address)
        page.get_by_role("button", name="Programme", exact=True).click()
        for name, size in (("Prices", ""), ("Prices, sizes", "ha")):
            page.get_by_label("Size").select_option(size)
            page.locator("#recipients[aria-busy=false]").wait_for()
            page.locator(".chart svg").wait_for()
            page.wait_for_timeout(1000)
            times = [page.evaluate(MOVE, step / 50) for step in range(1, 41)]
            yield name, f"{statistics.median(times):.0f} ms", f"{statistics.quantiles(times, n=20)[-1]:.0f} ms"


def main():
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        print_rows(["Scenario", "Median", "95th percentile"], measured(browser, Path(folder)))


if __name__ == "__main__":
    main()
