"""From a click in the workbench to redrawn plans.

    python -m benchmarks.web.click

The server is ``tiltpoint serve`` in its own process, and the browser is the Chromium on PATH. Each click locks an
input of the first plan, applies that plan, or moves to the next random alternative. The time runs from the browser's
stamp on the click to the end of the first frame that shows all three new plans and the recoloured tree.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

import tiltpoint
from tests.browser import chromium
from tests.web.serving import random_farms

MODELS = Path(os.environ.get("TILTPOINT_SHARED", Path(__file__).parents[3] / "shared")) / "dex" / "models"
OUT = Path(__file__).parents[1] / "out"
TARGETS_MS = {"masc2": 100, "dexifruits": 300}
ALTERNATIVES = 12

STOPWATCH = """([event, waiting]) => {
  window.redrawn = new Promise((resolve) => addEventListener(event, (click) => {
    let asked = false;
    const observer = new MutationObserver(() => {
      const busy = document.querySelector(waiting);
      asked ||= !!busy;
      if (busy || !asked) return;
      observer.disconnect();
      // A message posted from a frame's callback arrives once that frame is painted.
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => resolve(performance.now() - click.timeStamp);
      requestAnimationFrame(() => port2.postMessage(null));
    });
    observer.observe(document.body, { subtree: true, attributeFilter: ["aria-busy"] });
  }, { capture: true, once: true }));
}"""


def timed(page, button):
    page.wait_for_function("() => !document.querySelector('[aria-busy=true]')")
    page.evaluate(STOPWATCH, ["click", "#plans > [aria-busy=true], .inputs[aria-busy=true]"])
    button.click()
    return page.evaluate("window.redrawn")


def clicks(page):
    """Milliseconds for each kind of click."""
    times = defaultdict(list)
    for _ in range(ALTERNATIVES):
        times["next alternative"].append(timed(page, page.locator("[aria-label='Next alternative']")))
        if not page.locator("#plans .plan").count():
            continue
        times["lock"].append(timed(page, page.locator(".tree .input.lit [aria-pressed]").first))
        times["undo"].append(timed(page, page.locator("[aria-label=Undo]")))
        times["apply"].append(timed(page, page.locator("[aria-label='Apply Plan 1']")))
    return times


@contextmanager
def served(browser, data, *files):
    """A page, and the address of a server on these files that saves its work in the folder ``data``."""
    command = [sys.executable, "-m", "tiltpoint", "serve", *files, "--no-browser"]
    env = os.environ | {"TILTPOINT_DATA": str(data)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, env=env) as server:
        try:
            page = browser.new_page(viewport={"width": 1440, "height": 900})
            yield page, server.stdout.readline().strip()
            page.close()
        finally:
            server.terminate()


def measure(browser, name, folder):
    model, table = MODELS / f"{name}.dxi", folder / f"{name}.csv"
    random_farms(tiltpoint.load(model), ALTERNATIVES + 1, table)
    with served(browser, folder / name, model, table) as (page, address):
        start = time.perf_counter()
        page.goto(address)
        page.locator("#plans > .answer").wait_for()
        first = 1000 * (time.perf_counter() - start)
        times = clicks(page)
    every = sorted(each for kind in times.values() for each in kind)
    return {
        "target": TARGETS_MS[name],
        "median": statistics.median(every),
        "95th percentile": statistics.quantiles(every, n=20)[-1],
        "clicks": len(every),
        "first plans": first,
        **{f"median, {kind}": statistics.median(own) for kind, own in times.items()},
    }


def report(results, file, unit=""):
    for name, figures in results.items():
        print(f"{name}{unit}: " + "; ".join(f"{label} {figure:.0f}" for label, figure in figures.items()))
    OUT.mkdir(exist_ok=True)
    (OUT / file).write_text(json.dumps(results, indent=2))


def main():
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        results = {name: measure(browser, name, Path(folder)) for name in TARGETS_MS}
    report(results, "web-click.json", " (ms)")


if __name__ == "__main__":
    main()
