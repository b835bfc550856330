"""Runs compared by something other than their time."""

import json
import sys
from pathlib import Path

import pytest

from tiltpoint import trials
from tiltpoint.base.errors import InputError
from tiltpoint.trials.runs.judge import RunJudge
from tiltpoint.trials.runs.records import LoggedRun

pytestmark = pytest.mark.usefixtures("solver")
SEEDS = list(map(str, range(6)))


def python(code):
    return [sys.executable, "-S", "-c", f"import sys, time; n = int(sys.argv[1])\n{code}", "{instance}", "{output}"]


def printed(text, pattern=None, errors=""):
    Path("stdout.txt").write_bytes(text.encode())
    Path("stderr.txt").write_bytes(errors.encode())
    return RunJudge.of("printed", pattern, True).outcome(LoggedRun("a", None, 0, 1.0, "", None), Path())


@pytest.mark.parametrize(
    ("text", "pattern", "number"),
    [
        ("epoch 1\nepoch 2\n0.93\n\n", None, 0.93),
        ("\ufeffloss: -1.5e-3.\r\n", None, -0.0015),
        ("1234 data/file1.txt", None, 1234),
        ("p95 of x86 = 12.5ms", None, 12.5),
        ("10%\r93,5%", None, 0.935),
        ("score=7 after 3 s\nscore=.5 after 9 s\nbye", r"score=(\S+)", 0.5),
        ("12 ms 7 MB", r"\d+ MB", 7),
        ("7\nerror", None, None),
        ("loss: nan", r"loss: (\S+)", None),
        ("version 1.2.3", None, None),
        ("", None, None),
    ],
)
def test_the_number_is_found(text, pattern, number):
    assert printed(text, pattern) == number


def test_errors_are_searched_only_with_a_pattern():
    assert (printed("", errors="cost 4"), printed("", r"cost (\d+)", "cost 4")) == (None, 4)


@pytest.mark.parametrize("text", ["0.93 in 12 s", "3/4", "1:30", "10-20", "1,234"])
def test_a_number_is_never_guessed(text):
    with pytest.raises(InputError, match=r"stdout\.txt: .*(several numbers|could mean)"):
        printed(text)


@pytest.mark.parametrize("uses", [None, 100])
@pytest.mark.parametrize(("lower", "best"), [(True, "low"), (False, "high")])
def test_a_printed_number_decides_and_a_missing_one_is_a_failure(uses, lower, best):
    commands = {"mute": python(""), "low": python("print(n % 2 - 50)"), "high": python("print(n % 2 - 20)")}
    report = trials.run(commands, SEEDS, uses=uses, judge="printed", lower_is_better=lower, time_limit=60)
    assert (report.choice, report.unit, report.succeeded) == (best, None, True)
    assert report.standings[0].mean == pytest.approx(-50 if lower else -20, abs=8)
    assert {run.status for run in report.runs if run.command == "mute"} == {"failed"}
    assert {run.outcome for run in report.runs if run.command == "low"} <= {-50, -49}


def test_putting_the_pattern_right_costs_no_run(cli):
    for name, score in (("a", 1), ("b", 9)):
        Path(f"{name}.py").write_text(f"import sys; open(sys.argv[1], 'w').write('score {score} in 3 steps')")
    commands = [f'--command={name}="{sys.executable}" -S {name}.py {{output}}' for name in "ab"]
    words = ["trials", "run", *commands, "--uses", 9, "--max-trials", 4, "--judge", "written", "--higher-is-better"]
    ran = cli(*words)
    assert (ran.status, "Say which with --pattern" in ran.err) == (2, True)
    ran = cli(*words, "--pattern", r"score (\S+)")
    assert ran.out.startswith("Use b.") and "number written" in ran.out and "higher is better" in ran.out
    assert len(list(Path("trials-run-output").glob("*/*/output"))) == 4
    report = json.loads(cli(*words, "--pattern", r"score (\S+)", "--format", "json").out)
    assert (report["judge"], report["lower_is_better"]) == ("written", False)


def test_cpu_time_does_not_count_waiting():
    commands = {"busy": python("while time.process_time() < 0.15: pass"), "idle": python("time.sleep(0.2)")}
    report = trials.run(commands, SEEDS[:2], uses=100, judge="cpu")
    assert (report.choice, report.unit) == ("idle", "seconds")


def test_peak_memory_is_compared_in_megabytes():
    commands = {"large": python("data = b'x' * 60_000_000; time.sleep(0.1)"), "small": python("time.sleep(0.1)")}
    report = trials.run(commands, SEEDS[:2], uses=100, judge="memory")
    assert (report.choice, report.unit) == ("small", "MB")
    assert all(60 < run.outcome < 120 for run in report.runs if run.command == "large")
    with pytest.raises(InputError, match="judged by"):
        trials.run(commands, SEEDS[:2], uses=100)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"judge": "memroy"}, 'Did you mean "memory"'),
        ({"judge": "printed"}, "lower_is_better=True"),
        ({"lower_is_better": False}, "lower is better"),
        ({"judge": "cpu", "pattern": "x"}, "no number is looked for"),
        ({"pattern": "(", "lower_is_better": True}, "no regular expression"),
        ({"pattern": "(a)(b)", "lower_is_better": True}, "several groups"),
        ({"judge": "written", "lower_is_better": True}, "lacks {output}"),
        ({"warmup": 1}, "for choosing a command"),
    ],
)
def test_unclear_judging_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        trials.run([[sys.executable, "{instance}"]], SEEDS, **options)
