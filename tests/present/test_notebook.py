"""Results show as HTML in IPython, with users' text as text."""

from typing import NamedTuple

import polars as pl
import pytest
from IPython.core.interactiveshell import InteractiveShell
from lxml import html

import tiltpoint
from tests.plans.report.reading import MARKUP, counting
from tiltpoint import trials
from tiltpoint.present import notebook

MODEL, START = counting(2, MARKUP)
FIRST, SECOND = START
OBSERVED = [(name, n, n * 0.7 + shift * n % 3) for shift, name in enumerate([MARKUP, "b"]) for n in range(5)]
RESULTS = {
    "model": lambda: MODEL,
    "advice": lambda: tiltpoint.reach(MODEL, START, plans=2),
    "advice that might work": lambda: tiltpoint.reach(MODEL, START | {FIRST: None}, to="best", fix=[FIRST]),
    "plans": lambda: tiltpoint.reach(MODEL, START, plans=2).plans,
    "plan": lambda: tiltpoint.reach(MODEL, START).plans[0],
    "portfolio": lambda: tiltpoint.portfolio(MODEL, pl.DataFrame([START])),
    "best_within": lambda: tiltpoint.best_within(MODEL, START, budget=1),
    "fired_rules": lambda: tiltpoint.fired_rules(MODEL, START, tiltpoint.reach(MODEL, START).plans[0]),
    "why_not": lambda: tiltpoint.why_not(MODEL, START, to="best", fix=[FIRST]),
    "shared_changes": lambda: tiltpoint.shared_changes(MODEL, START, to="best"),
    "measure": lambda: tiltpoint.measure(MODEL, START | {FIRST: None}),
    "compare": lambda: tiltpoint.compare(MODEL, START, START | {SECOND: f"1{MARKUP}"}),
    "rules": lambda: tiltpoint.rules(MODEL, f"G{MARKUP}"),
    **{
        name: lambda name=name: getattr(tiltpoint, name)(MODEL, START)
        for name in ("levels", "trade_off", "settled_by", "margin", "plus_minus", "selective_explanation")
    },
    **{
        name: lambda name=name: getattr(tiltpoint, name)(MODEL)
        for name in ("describe", "weights", "distribution", "sensitivity", "worst_best", "best_worst")
    },
    "trial plan": lambda: trials.plan(OBSERVED, uses=1000, cost=1, lower_is_better=True),
    "campaign": lambda: trials.Campaign(OBSERVED, uses=100, cost=1, lower_is_better=True),
    "estimates": lambda: trials.Campaign(OBSERVED, uses=100, cost=1, lower_is_better=True).estimates(),
}


@pytest.fixture(scope="module")
def display(tmp_path_factory):
    """What a notebook would be sent for an object, by media type."""
    shell = InteractiveShell.instance(ipython_dir=str(tmp_path_factory.mktemp("ipython")))
    notebook.register()
    yield lambda result: shell.display_formatter.format(result)[0]
    shell.cleanup()
    InteractiveShell.clear_instance()


@pytest.mark.parametrize("name", RESULTS)
def test_each_result_shows_its_text_as_text(display, name):
    tree = html.fromstring(display(RESULTS[name]())["text/html"])
    assert MARKUP in tree.text_content()
    assert not tree.xpath("//script | //*[@x]")
    assert "mathjax_ignore" in tree.classes


def test_a_chart_shows_as_a_picture(display):
    sent = display(tiltpoint.levels_chart(tiltpoint.levels(MODEL, START)))
    assert sent["image/svg+xml"].startswith("<svg")
    assert sent["text/plain"] == "<Chart 'What each outcome costs'>"


def test_other_tuples_show_as_before(display):
    class Theirs(NamedTuple):
        number: int

        def _repr_html_(self):
            return "<i>theirs</i>"

    assert display(Theirs(1))["text/html"] == "<i>theirs</i>"
    for plain in ((), (1, 2), (RESULTS["plan"](), 2)):
        assert display(plain).keys() == {"text/plain"}
