"""Rates, stopped runs, instances in several columns, and columns in any order."""

import json
from itertools import permutations

import polars as pl
import pytest

from tests.trials.test_tables import read
from tiltpoint import trials
from tiltpoint.base.errors import InputError
from tiltpoint.base.notes import noting
from tiltpoint.tables.files import table_bytes
from tiltpoint.trials.files.campaign_table import campaign_table, resume, with_corrections
from tiltpoint.trials.files.observations import OutcomeCell

SITES = "site,block,variety,yield|N,1,A,5|N,1,B,6|N,2,A,6|N,2,B,7.2|S,1,A,9|S,1,B,10.1|S,2,A,8|S,2,B,8.9"
PAIRS = "A N / 1 5.0|B N / 1 6.0|A N / 2 6.0|B N / 2 7.2|A S / 1 9.0|B S / 1 10.1|A S / 2 8.0|B S / 2 8.9"
COUNTS = "A Successes(30, 100)|B Successes(50, 1000)"
TIMED = {"uses": 50, "trials_count": True, "lower_is_better": True, "time_limit": 600}


def shown(observed):
    rows = observed.observations
    return {" ".join(filter(None, (name, instance, repr(outcome)))) for name, instance, outcome in rows}


def orders(text):
    rows = [line.split(",") for line in text.split("|")]
    for order in permutations(range(len(rows[0]))):
        yield "|".join(",".join(row[at] for at in order) for row in rows)


def saved(observed, *handed, separator=","):
    return table_bytes(campaign_table(observed, handed), "csv", separator=separator).decode("utf-8-sig")


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("scab,gen,row|12,A,1|30,B,2|14,A,3|28,B,4", "A 12.0|B 30.0|A 14.0|B 28.0"),
        ("alternative,outcome|A,pass|A,Fail|B,fail|B,1", "A 1.0|A 0.0|B 0.0|B 1.0"),
        ("model,case,good|A,1,TRUE|B,1,FALSE|A,2,TRUE|B,2,TRUE", "A 1.0|B 0.0|B 1.0"),
        ("variété,résultat|A,réussi|B,échec", "A 1.0|B 0.0"),
        ("run,old,new|1,pass,fail|2,fail,fail", "old 1 1.0|new 1 0.0|old 2 0.0|new 2 0.0"),
        ("irrigated,mass|yes,5|no,4|yes,7|no,3.5", "yes 5.0|no 4.0|yes 7.0|no 3.5"),
        ("alternative,successes,trials|A,30,100|B,50,1000", COUNTS),
        ("page,conversions,visitors|A,30,100|B,50,1000|Total,80,1100", COUNTS),
        ("name,passed,failed|A,30,70|B,50,950|C,0,0", COUNTS),
        ("variant,success,total|A,30,100|B,50,1000", COUNTS),
        ("variant,n_success,n_trials|A,30,100|B,50,1000", COUNTS),
        ("variety,germinated,n|A,30,100|B,50,1000", COUNTS),
        ("alternative,outcome|A,30 of 100|B,50 out of 1000", COUNTS),
        ("alternative,n,passed|A,1,0|A,2,1|B,1,1|B,2,1", "A 0.0|A 1.0|B 1.0"),
        ("solver,file,seconds|A,x,>12.5|B,x,3", "A x Unfinished(12.5)|B x 3.0"),
        ("command,instance,status,seconds,charged|A,x,cut,2,|B,x,failed,1,30", "A x Unfinished(2.0)|B x 30.0"),
        ("solver,file,run,seconds|A,x,1,1|A,x,2,2|B,x,1,3", "A x 1.0|A x 2.0|B x 3.0"),
        ("plot,block,variety,yield|101,1,A,5|102,1,B,6|201,2,B,7|202,2,A,4", "A 1 5.0|B 1 6.0|B 2 7.0|A 2 4.0"),
    ],
)
def test_columns_may_come_in_any_order(text, right):
    for ordered in orders(text):
        assert shown(read(ordered)) == set(right.split("|")), ordered


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("scab,gen,height|12,A,71|30,B,80|14,A,75|28,B,78", 'what is in column "gen"'),
        ("scab,gen,height|12,A,71|30,B,80|14,C,75", 'what is in column "gen"'),
        ("plot,hybrid,mass,water|1,A,5,20|2,B,6,21|3,B,7,22|4,A,8,20", 'what is in column "hybrid"'),
        ("threads,ms|1,5.1|1,5.4|2,6.2|2,6", 'what is in column "threads"'),
        ("threads,ms|1,5.1|1,5.4|1,4.9|2,6.2|2,6|4,6.5|4,6.9", 'what is in column "threads"'),
        ("saison,old,new|2021,1.5,2|2022,3,4|2023,2,2", 'what is in column "saison"'),
        ("dose,alive|10,yes|10,no|20,no|20,no|40,no|40,no", "what is in column"),
        ("irrigated,alive|yes,yes|yes,yes|no,no|no,yes", 'what is in column "irrigated"'),
        ("variety,time,height|A,1,5.5|A,2,7|B,1,4|B,2,6", "which column holds the outcomes"),
        ("solver,case,elapsed|A,1,12 ms|B,1,9 ms|A,2,14 ms|B,2,8 ms", "which column holds the outcomes"),
        ("variety,ill,total|A,30,100|B,50,1000", "which column holds the outcomes"),
        ("solver,seconds|A,12.5|A,fail|B,13|B,14", '"fail" is not a number'),
        ("solver,seconds|A,1|A,fail|B,1", '"fail" is not a number'),
        ("alternative,successes,trials|A,130,100|B,5,10", "row 2, .*130 successes in 100 trials"),
        ("alternative,successes,trials|A,0.3,100|B,5,10", "row 2, .*whole number"),
        ("alternative,successes,trials|A,3,|B,5,10", 'row 2, column "trials": the count is missing'),
        ("A,pass|A,fail|B,fail|B,pass|A,pass", "Add a header row"),
    ],
)
def test_what_could_be_read_two_ways_is_refused_in_any_order(text, message):
    for ordered in orders(text):
        with pytest.raises(InputError, match=message):
            read(ordered)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        (SITES, {}),
        (SITES, {"instance": "block"}),
        (SITES.replace("site", "location"), {}),
        (SITES.replace("site,block", "where,strip"), {"instance": ["where", "strip"]}),
        (SITES.replace("site,block", "where,strip"), {"instance": "where, strip"}),
        (SITES + "|N,Mean,A,5.5|S Total,,B,19", {}),
        ("site,block,A,B|N,1,5,6|N,2,6,7.2|S,1,9,10.1|S,2,8,8.9", {}),
    ],
)
def test_site_and_block_together_are_the_instance(text, columns):
    observed = read(text, **columns)
    assert shown(observed) == set(PAIRS.split("|"))
    assert "together name the instance" in observed.notes[0] and "averaged" not in "".join(observed.notes)


def test_a_site_under_any_header_joins_year_and_block():
    rows = (f"{year},{place},1,{name},5" for year in (2025, 2026) for place in "NS" for name in "AB")
    observed = read("|".join(["année,lieu,bloc,variété,rendement", *rows]))
    assert {row.instance for row in observed.observations} == {f"{y} / {p} / 1" for y in (2025, 2026) for p in "NS"}


def test_blocks_are_averaged_if_the_site_is_chosen_and_unpaired_if_it_is_missing():
    assert {row.instance for row in read(SITES, instance="site").observations} == {"N", "S"}
    assert [row.instance for row in read(SITES.replace("|S,2", "|,2")).observations][-3:] == ["S / 1", None, None]


def test_naming_columns_settles_what_is_unclear():
    assert shown(read("gen,ill,sown|A,30.0,100.0|B,50,1000", outcome="ill")) == set(COUNTS.split("|"))
    assert shown(read("name,successes,trials|A,30,100|B,50,1000", outcome="successes")) == set(COUNTS.split("|"))
    assert read("old,sky,new|1,wet,2|3,dry,4", outcome=["old", "new"]).names == ("old", "new")


def test_a_frame_of_booleans_and_a_column_of_failures():
    with noting():
        found = trials.read_observations(pl.DataFrame({"alternative": ["a", "b"], "outcome": [True, False]}))
    assert found == [("a", None, 1), ("b", None, 0)]
    assert "rows that failed" in read("solver,seconds,status|a,1,ok|b,0.1,failed").notes[-1]


def test_the_higher_rate_wins_not_the_higher_count(cli, tmp_path):
    (tmp_path / "t.csv").write_text("alternative,successes,trials\nA,30,100\nB,50,1000\n")
    ran = cli(
        "trials", "plan", tmp_path / "t.csv", "--uses", 100, "--cost", 10, "--higher-is-better", "--format", "json"
    )
    assert [(row["choice"], round(row["mean"], 1)) for row in json.loads(ran.out)] == [(True, 0.3), (False, 0.1)]


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize(
    ("text", "instance", "outcome"),
    [
        (SITES, "S / 3", 4.0),
        (SITES, "new 1", 4.0),
        ("alternative,successes,trials|A,3,10|B,50,1000", "1", 1.0),
        ("alternative,outcome|A,pass|B,fail", "1", 0.0),
        ("instance,A,B|1,>1.1250,2|2,3,>600", "3", trials.Unfinished(2.375)),
    ],
)
def test_a_saved_campaign_reads_back_the_same(text, instance, outcome, separator):
    observed = read(text)
    again = read(saved(observed, OutcomeCell("A", instance, outcome), OutcomeCell("B", instance), separator=separator))
    assert shown(again) == shown(observed) | {f"A {instance} {outcome!r}"}
    assert [cell[:2] for cell in again.outstanding] == [("B", instance)]


def test_a_correction_keeps_the_kind_of_outcome():
    observed = with_corrections(read("alternative,outcome|A,3 of 10|B,>5"), {0: 4, 1: 6})
    assert shown(observed) == {"A Successes(4, 10)", "B Unfinished(6.0)"}


@pytest.mark.parametrize(("typed", "again"), [(">20", True), ("20", True), ("20.1", True), ("7", False), ("45", False)])
def test_a_job_that_was_stopped_at_its_limit_comes_again(typed, again):
    observed = read(f"alternative,instance,outcome,bought,limit|A,1,3,1,20|B,2,4,2,20|A,3,{typed},3,20")
    assert (resume(observed, **TIMED).ask().instance == "3") == again


def test_the_command_keeps_a_campaign_that_cuts(cli, tmp_path):
    table, source = tmp_path / "c.csv", ["--alternatives", "A", "B"]
    words = ["--uses", 12, "--trials-count", "--lower-is-better", "--time-limit", 600, "--format", "json"]
    campaign = trials.Campaign(alternatives="AB", **TIMED | {"uses": 12})
    while trial := campaign.ask():
        rows = json.loads(cli("trials", "next", *source, *words, "--save", table, "--separator", "comma").out)
        asked = [(row["alternative"], *row["next"], *row["limits"]) for row in rows if row["next"]]
        assert asked == [(trial.alternative, str(trial.instance), pytest.approx(trial.limit))]
        seconds = 500 if (trial.instance + ord(trial.alternative)) % 3 == 0 else 2
        campaign.tell(trial, min(seconds, trial.limit), finished=seconds <= trial.limit)
        row = f"\n{trial.alternative},{trial.instance},"
        typed = seconds if seconds <= trial.limit else f">{trial.limit}"
        table.write_text(table.read_text("utf-8").replace(f"{row},", f"{row}{typed},"), "utf-8")
        source = [table]
    assert ">" in table.read_text("utf-8")
    rows = json.loads(cli("trials", "next", "--alternatives", "A", "B", *words, "--no-cut").out)
    assert [limit for row in rows for limit in row["limits"]] == [600]
