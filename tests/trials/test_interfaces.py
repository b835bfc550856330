"""Python, the command and the workbench say the same, each with its own spelling, and load nothing of DEX."""

import subprocess
import sys
from dataclasses import fields

import pytest
from lxml import html

from tiltpoint import trials
from tiltpoint.base.errors import InputError
from tiltpoint.base.settings import spelled
from tiltpoint.present.html import fragment
from tiltpoint.trials.terms import Terms
from tiltpoint.trials.wording.advice import Display, plan_document
from tiltpoint.trials.wording.runs import report_document
from tiltpoint.web.fields import trial_field

PAID = {"uses": 500, "cost": 60, "value": 4, "lower_is_better": True}


def flags(terms):
    given = {name: value for name, value in terms.items() if value is not None}
    return [f"--{name.replace('_', '-')}{'' if value is True else f'={value}'}" for name, value in given.items()]


def loaded(code):
    """The modules that a fresh interpreter holds after ``code``."""
    script = f"import sys; {code}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True, encoding="latin-1").split())


@pytest.mark.parametrize(
    "code",
    [
        "from tiltpoint import trials; trials.plan(trials.read_observations('suppliers.csv'), **{keywords})",
        "from tiltpoint.cli import main; assert not main(['trials', 'plan', 'suppliers.csv', *{flags}])",
    ],
)
def test_trials_load_nothing_of_dex(example, code):
    modules = loaded(code.format(keywords=PAID, flags=flags(PAID)))
    folders = {name.split(".")[1] for name in modules if name.startswith("tiltpoint.")}
    assert "trials" in folders
    assert folders <= {"base", "tables", "running", "present", "trials", "cli"}


def test_a_command_loads_only_what_it_needs(example):
    assert "scipy" not in loaded("from tiltpoint.cli import build_parser; build_parser(['trials'])")
    planning = loaded(f"from tiltpoint.cli import main; main(['trials', 'plan', 'suppliers.csv', *{flags(PAID)}])")
    assert {"scipy", "psutil"} & planning == {"scipy"}


@pytest.mark.parametrize(
    ("changes", "message", "spellings"),
    [
        ({"uses": None}, "Say with {} how many", ["uses=", "--uses", "“Times the choice will be used”"]),
        ({"cost": None}, "price of a trial with {}.", ["cost=", "--cost", "“Cost of a trial”"]),
        ({"cost": None}, "Or use {} if", ["trials_count=True", "--trials-count", "“A trial is one of the uses”"]),
        ({"cost": 0}, "limit them with {}.", ["max_trials=", "--max-trials", "“Most trials”"]),
        ({"value": 0}, "{} is 0.", ["value=", "--value", "“Money per unit of outcome”"]),
        ({"budget": -1}, "{} is -1.", ["budget=", "--budget", "“Budget”"]),
    ],
)
@pytest.mark.parametrize(("function", "command"), [(trials.plan, "plan"), (trials.Campaign, "next")])
def test_each_interface_spells_a_setting_its_own_way(example, cli, function, command, changes, message, spellings):
    with pytest.raises(InputError) as refused:
        function(trials.read_observations("suppliers.csv"), **PAID | changes)
    printed = cli("trials", command, "suppliers.csv", *flags(PAID | changes)).err
    for said, spelling in zip(
        [str(refused.value), printed, spelled(refused.value.text, trial_field)], spellings, strict=True
    ):
        assert message.format(spelling) in said


def test_the_page_has_a_label_for_every_term_that_it_sends():
    """A sentence that names a setting without one would vanish from the page's errors."""
    unlabelled = {each.name for each in fields(Terms) if trial_field(each.name, "") is None}
    assert unlabelled == {"lower_is_better", "time", "discount"}


def test_advice_that_an_interface_cannot_follow_is_left_out(example, cli):
    (example / "t.csv").write_text("alternative,height,weight\na,1,2\nb,3,4\n", encoding="utf-8")
    with pytest.raises(InputError, match=r'Call it "outcome"\. Or name it with outcome=\. The columns') as refused:
        trials.read_observations("t.csv")
    assert "Or name it with --outcome-column." in cli("trials", "plan", "t.csv", *flags(PAID)).err
    assert 'Call it "outcome". The columns are: height, weight.' in spelled(refused.value.text, trial_field)


def test_a_run_names_keywords_in_python(example):
    with pytest.raises(InputError, match=r"^time_limit= is 0\."):
        trials.run(["a"], time_limit=0)
    with pytest.raises(InputError, match=r"no files are there\..* such as \*\.cnf\.$"):
        trials.run(["a {instance}"], "nowhere")
    report = trials.run({name: [sys.executable, "-Sc", ""] for name in "ab"}, uses=10, repeats=1)
    assert "To use each again, raise repeats=." in fragment(report_document(report))


def test_a_notebook_shows_the_words_of_the_terminal(example, cli):
    plan = trials.plan(trials.read_observations("suppliers.csv"), **PAID)
    shown = html.fromstring(fragment(plan_document(plan, Display("waste (kg)"))))
    printed = cli("trials", "plan", "suppliers.csv", *flags(PAID)).out.replace("─", "")
    assert " ".join(shown.xpath("//p//text() | //table//text()")).split() == printed.split()


def test_a_long_list_keeps_the_alternatives_that_get_trials():
    beliefs = {str(at): trials.Belief(at, 1, 3) for at in range(40)}
    plan = trials.plan(beliefs, uses=1000, cost=1, lower_is_better=False, trials={"0": 2})
    _, grid, rest, _ = plan_document(plan, Display(rows=3))
    assert [row[0] for row in grid.rows] == ["0", "39", "38"]
    assert spelled(rest.text, trial_field) == "And 37 more."
