"""French and Slovenian reports are complete, and count and write numbers as their readers do."""

import math
import re
from string import Formatter

import polars as pl
import pytest
from babel import Locale

from tests.plans.report.reading import counting, report
from tiltpoint import Attribute, Continuous, Cut, Discretise, Model
from tiltpoint.model.thresholds import Thresholds
from tiltpoint.plans.texts import texts
from tiltpoint.plans.wording.phrases import Wording
from tiltpoint.present.language import LANGUAGES


def forms(text):
    return [text] if isinstance(text, str) else list(text.values())


def fields(text):
    return {name for form in forms(text) for _, name, _, _ in Formatter().parse(form) if name}


def words(text):
    return set(re.findall(r"[^\W\d_]{2,}", re.sub(r"{\w+}", "", text).lower()))


@pytest.mark.parametrize("code", LANGUAGES)
def test_each_language_has_every_text_field_and_plural(code):
    english, own = texts("en").texts, texts(code).texts
    assert own.keys() == english.keys()
    needed = set(map(Locale(code).plural_form, range(200)))
    for key, text in own.items():
        assert fields(text) == fields(english[key]), key
        assert isinstance(text, str) == isinstance(english[key], str), key
        assert isinstance(text, str) or text.keys() == needed, key


def test_plurals():
    def changes(code, *counts):
        return [texts(code)("word.changes", count=count).split()[-1] for count in counts]

    slovenian = ["sprememb", "sprememba", "spremembi", "spremembe", "sprememb", "sprememba", "spremembi"]
    assert changes("sl", 0, 1, 2, 4, 5, 101, 102) == slovenian
    assert changes("fr", 0, 1, 2, 10**6) == ["changement", "changement", "changements", "changements"]
    assert changes("en", 0, 1) == ["changes", "change"]


def test_numbers_are_local_and_lose_no_digits():
    assert [texts(code).number(12345.0625) for code in LANGUAGES] == [
        "12,345.0625",
        "12\u202f345,0625",
        "12.345,0625",
    ]
    assert texts("fr").number(0.1 + 0.2) == "0,3"
    assert texts("sl").number(1e-7) == "0,0000001"
    assert [Wording().chance(p) for p in (0, 0.001, 0.999, 1)] == ["0%", "under 1%", "over 99%", "100%"]


@pytest.mark.parametrize("closes", [(True, True), (True, False), (False, True), (False, False)])
def test_intervals_match_the_models_own(closes):
    thresholds = Thresholds([Cut(1.5, closes[0]), Cut(80, closes[1])], [0, 1, 2], "kg")
    assert [Wording().numbers_for(thresholds, n) for n in range(3)] == [thresholds.crossing(n) for n in range(3)]


@pytest.mark.parametrize("code", ["fr", "sl"])
def test_no_english_leaks(tmp_path, code):
    """With no words in the model, every word of a report must come from its language's texts."""
    number = Attribute("N", Continuous())
    band = Attribute("B", ["0", "1", "2"], [number], Discretise([Cut(1.5), Cut(2.5, False)], ["0", "1", "2"]))
    switches = [Attribute(f"X{n}", ["0", "1"]) for n in range(3)]
    goal = Attribute("G", [str(n) for n in range(6)], [band, *switches], lambda *given: str(sum(map(int, given))))
    rows = [
        (0.5, "0", "0", "0"),
        (9.0, "1", "1", "1"),
        (None, "1", None, "0"),
        (9.0, "0", "1", "1"),
        (9.0, None, "0", "1"),
    ]
    frame = pl.DataFrame(rows, schema=["N", "X0", "X1", "X2"], orient="row")
    scenario = {
        "to": "5",
        "fix": ["X0"],
        "keep": ["B"],
        "require": {"B": "1"},
        "max_changes": 2,
        "cost": {"N": {"better": 0.5, "worse": math.inf}},
        "move": [{"input": "N", "from": "at most 1.5", "to": "at least 2.5", "cost": 0.75}],
        "only": {"X1": "better"},
        "allow": {"N": ["at least 2.5", "above 1.5 and below 2.5"]},
        "forbid": [{"N": "at most 1.5", "X1": "1"}],
        "action": [{"name": "A", "cost": 1.25, "steps": {"X2": 1}}],
    }
    read = report(tmp_path, Model(goal), frame, scenario=scenario, language=code)

    say = texts(code)
    own = " ".join(form for text in say.texts.values() for form in forms(text))
    own += " " + " ".join(Locale(code).months["format"]["wide"].values())
    assert read.tree.get("lang") == code
    assert words(f"{read.text} {read.labels}") <= words(own)
    assert not re.search(r"\d\.\d", " ".join(read.tree.xpath("//main//text()")))
    assert say("blocked.title") in read.text
    assert " ".join(say("plan.might_note").split()) in read.text
    assert " ".join(say("report.translation").split()) in read.text


def test_the_dual_reaches_the_page(tmp_path):
    model, start = counting(2)
    assert "zadoščata 2 spremembi" in report(tmp_path, model, start, to="best", language="sl").text
