"""Tables of observations, and the commands that read them."""

import json
from dataclasses import replace

import openpyxl
import pandas as pd
import polars as pl
import pytest

from tiltpoint import trials
from tiltpoint.base.errors import InputError
from tiltpoint.base.notes import noting
from tiltpoint.present.charts import to_svg
from tiltpoint.tables.cells import cell_text
from tiltpoint.tables.files import parse_table
from tiltpoint.trials.files.campaign_table import campaign_table
from tiltpoint.trials.files.columns import Columns, expected
from tiltpoint.trials.files.observations import OutcomeCell, read_observed
from tiltpoint.trials.wording.charts import beliefs_chart

ROWS = {("a", "1", 1.5), ("b", "1", 2.0), ("a", "2", 3.0), ("b", "2", 4.5)}
TERMS = ["--uses", "500", "--cost", "60", "--value", "4", "--lower-is-better"]


def read(text, **columns):
    table = parse_table(text.replace("|", "\n").encode(), "t.csv", expected=expected(Columns(**columns)))
    with noting() as notes:
        return replace(read_observed(table, Columns(**columns)), notes=notes)


@pytest.fixture
def folder(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    cli("example", ".")
    return tmp_path


@pytest.mark.parametrize(
    "text",
    [
        "alternative,instance,outcome|a,1,1.5|b,1,2|a,2,3|b,2,4.5",
        "Essai 2024;;||Rendement (q/ha);Bloc;Variété|1,5;1;a|2;1;b|3;2;a |4,5;2;b",
        "solver,instance,seconds,status|a,1,1.5,ok|b,1,2,ok|a,2,3,ok|b,2,4.5,ok",
        "mixture,plot,loss|a,1,1.5|b,1,2|a,2,3|b,2,4.5",
        "instance,a,b|1,1.5,2|2,3,4.5",
        ",a,b|1,1.5,2|2,3,4.5",
        "plot,a,b,Mean,remark|1,1.5,2,1.75,wet|2,3,4.5,3.75,|Total,4.5,6.5,5.5,",
        "supplier,1,2|a,1.5,3|b,2,4.5",
        "supplier,1,2,mean|a,1.5,3,2.25|b,2,4.5,3.25",
        "supplier,1,2,Avg,SD|a,1.5,3,2.25,1.06|b,2,4.5,3.25,1.77",
        "instance,a,b|1,1.5,2|2,3,4.5|Mean,2.25,3.25|SD,1.06,1.77",
        "instance,a,b|1,1.5,2|2,3,4.5|Avg.,2.25,3.25|Std dev,1.06,1.77",
        "bloc,a,b,Différence,Moyenne (kg)|2,3,4.5,1.5,3.75|1,1.5,2,0.5,1.75|Total général,4.5,6.5,2,5.5",
        "variety,block,yield|a,1,1.5|a,2,3|a Total,,4.5|b,1,2|b,2,4.5|b Total,,6.5|Grand Total,,11",
    ],
)
def test_layouts_give_the_same_observations(text):
    assert set(read(text).observations) == ROWS


def test_rows_without_labels_are_not_paired():
    assert set(read("a,b|1.5,2|3,4.5").observations) == {(name, None, outcome) for name, _, outcome in ROWS}


def test_what_only_resembles_a_summary_or_a_label_is_kept():
    assert read("SD,Labour,Weed total|0,1,1|0,0,0|1,0,0|1,1,1|0,1,1|1,1,0").names == ("SD", "Labour", "Weed total")
    assert read("seed,a,b|94,1,2|7,3,4", instance="seed").observations[0] == ("a", "94", 1)
    assert read("batch,a,b|1.0,1,2|2.0,3,4").names == ("a", "b")
    assert read("dose,yield|0,5.1|50,6.2|0,5.4", alternative="dose").names == ("0", "50")


def test_unknown_instances_are_neither_paired_nor_averaged():
    assert read("alternative,plot,outcome|a,NA,1|a,NA,2|b,1,3").observations == [
        ("a", None, 1),
        ("a", None, 2),
        ("b", "1", 3),
    ]


def test_columns_can_be_named():
    text = "who,where,height,weight|a,1,9,1.5|b,1,9,2|a,2,9,3|b,2,9,4.5"
    assert set(read(text, alternative="who", instance="where", outcome="Weight").observations) == ROWS


@pytest.mark.parametrize("library", [pl, pd])
def test_frames(library):
    assert set(trials.read_observations(library.DataFrame({"run": [1, 2], "a": [1.5, 3.0], "b": [2.0, 4.5]}))) == ROWS


def test_gaps_and_repeats_are_reported():
    observed = read("alternative,instance,outcome|a,1,1|b,1,|a,2,NA|b,2,4|a,3,5|a,3,7")
    assert len(observed.observations) == 4
    assert "left out: b (1), a (1)" in observed.notes[0]
    assert "averaged (repeats: 1)" in observed.notes[1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b|1,2|3,lost|5,6", 'row 3, column "b": "lost" is not a number'),
        ("a,b|1,x|3,lost|5,6", 'row 3, column "b": "lost" is not a number'),
        ("a,b|1,2|3,inf", "too large"),
        ("alternative,outcome|a,1|,2", 'row 3, column "alternative": the alternative is missing'),
        ("alternative,outcome|Alder,1|alder,2", 'is "alder" the same as "Alder"'),
        ("alternative,outcome|Alder,1|Alder.,2", 'row 3, .* is "Alder." the same as "Alder"'),
        ("alternative,plot,outcome|a,North,1|b,north,2", 'row 3, column "plot": is "north" the same as "North"'),
        ("alternative,height,weight|a,1,2|b,3,4", "which column holds the outcomes"),
        ("supplier,variety,outcome|a,x,3", 'column "supplier" or "variety"'),
        ("thing,x,y|p,1,2|q,3,4", 'what is in column "thing"'),
        ("saison,x,y|2021,1,2|2022,3,4|2023,2,2", 'what is in column "saison"'),
        ("dose,plot,loss|10,1,5|20,1,6|10,2,4|20,2,7", 'what is in column "dose"'),
        ("plot,x,y|1,1,5|1,2,6", "no column names the alternatives"),
        ("dose,yield (t)|0,5.1|50,6.2|0,5.4", '"yield .t." seems to hold the outcomes'),
        ("threads,ms|1,5.1|1,5.4|2,6.2|2,6|4,6.5|4,6.9", 'what is in column "threads"'),
        ("threads,ms|1,5.1|1,5.4|1,4.9|2,6.2|2,6|4,6.5|4,6.9|4,6.3|4,7", 'what is in column "threads"'),
        ("threads,ms|1,5.1|2,6.2|1,5.4|2,6|8,7.7|1,4.9", 'what is in column "threads"'),
        ("plot,hybrid,mass,water|1,A,5,20|2,B,6,21|3,B,7,22|4,A,8,20|5,A,6,9|6,B,4,8", 'what is in column "hybrid"'),
        ("No,Low,High|9.1,5.2,6.3|9.4,5.5,6.1", 'does column "No" label the rows'),
        ("Seed,Foliar,Soil|94,52,63|91,55,61|99,50,66", 'does column "Seed" label the rows'),
        ("batch,a,b|1,10,12|2,11,14|,10.5,13", "row 4, .* looks like a total"),
        ("a,b|10,12|11,14|9,13|30,39", "row 5, .* looks like a total"),
        ("supplier,1,2,|a,1,3,4|b,2,4,6", "the last column has no name"),
        ("alternative,mean,sd,sigma|a,1,2,3|Total,1,2,3", "looks like a summary"),
        ("a,A|1,2|3,4", '2 columns are called "a"'),
        ("1.5,2.5|1,2|3,4", "Add a header row"),
        ("alternative,mean,sd|a,1,2", '"sigma" .the noise of one trial'),
        ("alternative,mean,sd,sigma|a,1,-2,3", 'row 2, column "sd"'),
        ("alternative,mean,sd,sigma|a,1,2,3|a,1,2,3", '"a" has 2 rows'),
    ],
)
def test_what_is_unclear_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_the_command_gives_the_librarys_plan(cli, folder):
    plan = trials.plan(trials.read_observations("suppliers.csv"), uses=500, cost=60, value=4, lower_is_better=True)
    rows = json.loads(cli("trials", "plan", "suppliers.csv", *TERMS, "--format", "json").out)
    assert {row["alternative"]: row["trials"] for row in rows} == plan.trials
    assert (rows[0]["plan_gain"], rows[0]["better"]) == (plan.gain, "lower")
    ran = cli("trials", "plan", "suppliers.csv", *TERMS, "--chart", "gain.svg")
    assert f"Buy {plan.total} trials" in ran.out
    assert "Lower waste (kg) is better" in ran.out
    assert f"{plan.total} trials, gain" in (folder / "gain.svg").read_text(encoding="utf-8")
    assert "Damson" in to_svg(beliefs_chart(plan.estimates, "waste"))


def test_buy_nothing(cli, folder):
    ran = cli("trials", "plan", "suppliers.csv", "--uses", "10", "--cost", "60", "--higher-is-better")
    assert ran.out.startswith("Buy nothing. Choose Damson.")


def test_an_allocation_that_was_not_searched_for_is_not_called_best(cli, folder):
    def summary(*words):
        return cli("trials", "plan", "suppliers.csv", *TERMS, *words).out

    assert summary("--trials", "50").startswith("Choosing now is better than 200 trials")
    assert "Better plans were not looked for" in summary("--trials", "0")
    assert "Better plans were not looked for" in summary("--method", "fne", "--max-trials", "3")


def test_beliefs_and_costs_from_a_table(cli, folder):
    (folder / "b.csv").write_text("alternative,ζ,τ,σ,cost\na,0,1,5,1\nb,-1,1,5,9\n", encoding="utf-8")
    words = ["--costs", "b.csv", "--cost", "B=1,0", "--uses", "1000", "--higher-is-better", "--method", "eurika"]
    assert "Buy 60 trials: 30 of a, 30 of b." in cli("trials", "plan", "b.csv", *words).out


def test_beliefs_join_observations(cli, folder):
    (folder / "b.csv").write_text("alternative,mean,sd,sigma\nbirch,60,0,8\nElm,30,5,8\n", encoding="utf-8")
    rows = json.loads(cli("trials", "plan", "suppliers.csv", "--beliefs", "b.csv", *TERMS, "--format", "json").out)
    assert [(row["alternative"], row["mean"], row["choice"]) for row in (rows[1], rows[4])] == [
        ("Birch", 60, False),
        ("Elm", 30, True),
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (TERMS[:-1], "--lower-is-better --higher-is-better is required"),
        (TERMS[2:], "Say with --uses"),
        (["--uses", "5", "--lower-is-better"], "with --cost"),
        ([*TERMS, "--cost", "Bich=3"], 'Did you mean "Birch"'),
        ([*TERMS, "--price", "Birch=3"], "No price is given for: Alder"),
        ([*TERMS, "--output", "suppliers.csv"], "one of the inputs"),
    ],
)
@pytest.mark.parametrize("command", ["plan", "next"])
def test_bad_options(cli, folder, command, words, message):
    ran = cli("trials", command, "suppliers.csv", *words)
    assert ran.status == 2
    assert message in ran.err


def test_a_campaign_kept_in_a_table_is_the_campaign_kept_in_memory(cli, folder):
    campaign = trials.Campaign(alternatives=["a", "b", "c"], uses=500, cost=60, value=4, lower_is_better=True)
    table, source = folder / "c.csv", ["--alternatives", "a", "b", "c"]
    for _ in range(40):
        ran = cli("trials", "next", *source, *TERMS, "--count", "2", "--save", table, "--separator", "comma")
        source, asked = [table], [trial for trial in (campaign.ask(), campaign.ask()) if trial]
        if not asked:
            break
        text = table.read_text(encoding="utf-8")
        for trial in asked:
            outcome = 40 + "abc".index(trial.alternative) + (7 * trial.instance * ord(trial.alternative)) % 11
            row = f"\n{trial.alternative},{trial.instance},"
            assert row + "," in text
            text = text.replace(row, f"{row}{outcome}")
            campaign.tell(trial, outcome)
        table.write_text(text, encoding="utf-8")
    assert ran.out.startswith(f"Stop. Choose {campaign.choice()}.\nNo further trial is expected to repay")


@pytest.mark.parametrize("name", ["c.csv", "c.xlsx"])
def test_outstanding_rows_count_and_are_not_handed_out_twice(cli, folder, name):
    words = [*TERMS, "--budget", "180", "--count", "2", "--save", name, "--format", "json"]
    first, second, third = (
        json.loads(cli("trials", "next", table, *words).out) for table in ("suppliers.csv", name, name)
    )
    assert [row["outstanding"] for row in second] == [row["next"] for row in first]
    assert [sum(len(row["next"]) for row in rows) for rows in (first, second, third)] == [2, 1, 0]
    assert third[0]["stop"] == "waiting"


def test_saving_keeps_the_users_columns_and_style(cli, folder):
    text = "variété;bloc;rendement;note\nA;1;7,5;=grêle\nB;1;6,25;\n"
    (folder / "t.csv").write_text(text, encoding="utf-8")
    assert cli("trials", "next", "t.csv", *TERMS, "--save", "c.csv").status == 0
    lines = (folder / "c.csv").read_text(encoding="utf-8-sig").splitlines()
    assert lines == ["variété;bloc;rendement;note;bought", "A;1;7,5;'=grêle;", "B;1;6,25;;", "A;2;;;1"]


def test_told_trials_keep_their_outcomes_beside_an_alternative_without_results():
    observed = read("instance,a,b,c|1,1.5,2,|2,3,4.5,")
    table = campaign_table(observed, [OutcomeCell("a", "3", 7.0), OutcomeCell("b", "3", 9.0)])
    rows = list(zip(*(column.values() for column in table.columns), strict=True))
    assert rows[4:] == [("a", "3", 7, 1), ("b", "3", 9, 2), ("c", None, None, None)]


def test_outstanding_rows_are_told_left_or_given_back():
    observed = read("alternative,instance,outcome,bought,note|a,1,,1,x|a,1,,2,y|b,1,,3,z")
    table = campaign_table(observed, [OutcomeCell("a", "1", 0.0), OutcomeCell("a", "1")])
    rows = [tuple(map(cell_text, row)) for row in zip(*(column.values() for column in table.columns), strict=True)]
    assert rows == [("a", "1", "0", "1", "x"), ("a", "1", "", "2", "y"), ("b", "", "", "", "")]


def test_saving_loses_nothing_unasked(cli, folder):
    cli("trials", "next", "suppliers.csv", *TERMS, "--save", "c.xlsx")
    book = openpyxl.load_workbook("c.xlsx")
    book.create_sheet("Notes")["A1"] = "keep"
    book.save("c.xlsx")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    for table, target in [("suppliers.csv", "suppliers.csv"), ("suppliers.csv", "c.xlsx"), ("c.xlsx", "c.xlsx")]:
        ran = cli("trials", "next", table, *TERMS, "--save", target)
        assert ran.status == 2
        assert "Save under a new name" in ran.err
    assert before == {path: path.read_bytes() for path in folder.iterdir()}
