"""The page's answers are those of the commands."""

import csv
import http.client
import io
import json
import threading
import time
import zipfile

import pytest

import tiltpoint
from tests.web.serving import EXAMPLE, RefusedError, about, random_farms, serving
from tiltpoint.web.views import alternative
from tiltpoint.web.work import AbandonedError

SCENARIO = tiltpoint.example_path("scenario.toml")
EVERYTHING = {"text": "", "equal": {}, "sort": None, "descending": False}
SUPPLIERS = tiltpoint.example_path("suppliers.csv")
TERMS = {"lower_is_better": True, "uses": 200, "cost": 60, "value": 4}
OPTIONS = ["--lower-is-better", "--uses", 200, "--cost", 60, "--value", 4, "--format", "json"]


@pytest.fixture(scope="module")
def served():
    with serving(**EXAMPLE, scenario=SCENARIO) as served:
        served.scenario = served.ask("scenario-within", role="scenario")
        yield served


def test_plans_are_the_commands(served, cli):
    ran = cli("reach", *EXAMPLE.values(), "--scenario", SCENARIO, "--format", "json")
    for expected in json.loads(ran.out):
        asked = {"name": expected.pop("alternative"), "edits": {}}
        advice = served.ask("alternative/plans", alternative=asked, scenario=served.scenario, count=3)
        cards = [block for block in advice["document"] if block.get("title") == "Plan 1"]
        assert advice["standing"] == {"optimal": "reachable", "already best": "already best"}[expected["status"]]
        assert [(card["tag"], card["subject"]["cost"]) for card in cards] == [
            ("proven cheapest", plan["cost"]) for plan in expected["plans"][:1]
        ]


def test_settings_are_spelled_as_the_fields_of_the_view_that_asks(serve):
    served = serve(**EXAMPLE, observations=SUPPLIERS)
    advice = served.ask("alternative/plans", alternative={"name": "", "edits": {}}, scenario={}, count=1)
    assert "Give your own with “Step cost” or “Scenario”." in advice["document"][-1]["text"]
    with pytest.raises(RefusedError, match="price of a trial with “Cost of a trial”"):
        served.ask("trials/plan", terms=TERMS | {"cost": None}, handed=[])


def test_notices_and_problems_leave_out_settings_that_the_page_lacks(serve):
    served, table = serve(**EXAMPLE), EXAMPLE["table"].read_bytes()
    with pytest.raises(RefusedError) as refusal:
        served.upload(table=("farms.csv", table.replace(b",loam,", b",2,", 1)))
    problem = str(refusal.value)
    assert '"Soil type"' in problem
    assert problem.isascii() and "from-0" not in problem


def test_edits_may_be_numbers_sets_or_unknown(served):
    model = tiltpoint.load(EXAMPLE["model"])
    edits = {"Nitrogen rate": 100, "Tillage": ["shallow", "none"], "Climate": None}
    answer = served.ask(
        "alternative/values", alternative={"name": "Ashby Grange", "edits": edits}, goal="Sustainability"
    )
    row = next(csv.DictReader(EXAMPLE["table"].read_text("utf-8").splitlines()))
    assert answer["now"] == json.loads(json.dumps(tiltpoint.evaluate(model, row | edits)))
    assert answer["original"]["Nitrogen rate"] == 185


def test_an_edit_that_the_model_lacks_is_refused_rather_than_ignored(served):
    with pytest.raises(RefusedError, match="Tilage"):
        served.ask("alternative/values", alternative={"name": "", "edits": {"Tilage": "none"}}, goal="Sustainability")


def test_the_exported_portfolio_is_the_commands_table(served, cli, tmp_path):
    cli("reach", *EXAMPLE.values(), "--scenario", SCENARIO, "--output", tmp_path / "plans.csv")
    exported = served.ask("portfolio/file", scenario=served.scenario, narrowing=EVERYTHING, format="csv")
    assert exported == (tmp_path / "plans.csv").read_bytes()


def test_rows_sort_by_scale_or_number_and_filter(served):
    def column(name, **narrowing):
        page = served.ask(
            "portfolio/rows", scenario=served.scenario, narrowing=EVERYTHING | narrowing, start=0, size=50
        )
        return [row["cells"][page["columns"].index(name)] for row in page["rows"]]

    assert list(dict.fromkeys(column("Debt", sort="Debt"))) == ["high", "medium", "low"]
    assert column("Nitrogen rate", sort="Nitrogen rate")[:2] == ["95", "110"]
    for descending in (False, True):
        *costs, last = column("cost", sort="cost", descending=descending)
        assert (costs, last) == (sorted(costs, key=float, reverse=descending), "")
    assert column("alternative", equal={"Region": "North"}, text="CLÄY") == ["Birch Hollow", "Kiln Lane"]


def test_a_hundred_thousand_rows_can_be_browsed(serve, tmp_path):
    farms = random_farms(tiltpoint.load(EXAMPLE["model"]), 100_000, tmp_path / "farms.csv")
    served = serve(model=EXAMPLE["model"], table=tmp_path / "farms.csv")
    assert "100,000 alternatives:" in json.dumps(served.ask("portfolio/summary", scenario={})["document"])
    narrowing = EVERYTHING | {"equal": {"Tillage": "deep"}, "sort": "alternative", "descending": True}
    page = served.ask("portfolio/rows", scenario={}, narrowing=narrowing, start=0, size=3)
    deep = [name for name, farm in farms.items() if farm["Tillage"] == "deep"]
    assert (page["total"], [row["name"] for row in page["rows"]]) == (len(deep), deep[:-4:-1])


def test_reports_follow_the_edits_and_the_filter(served):
    asked = {"name": "Ashby Grange", "edits": {"Cover crops": "most"}}
    report = served.ask("alternative/report", alternative=asked, scenario=served.scenario, language="fr").decode()
    assert 'lang="fr"' in report
    assert "Ashby Grange (changed)" in report
    narrowing = EVERYTHING | {"equal": {"Region": "South"}}
    archive = served.ask("portfolio/archive", scenario=served.scenario, narrowing=narrowing, language="en")
    assert zipfile.ZipFile(io.BytesIO(archive)).namelist() == ["Glebe Fields.html", "Hazel Down.html", "Oak Heath.html"]


def test_work_shows_its_progress_and_stops_when_the_page_hangs_up(served, monkeypatch):
    started, stopped = threading.Event(), threading.Event()

    def endless(question, start, effort):
        started.set()
        try:
            served.session.running["slow"].progress(3, 10)
            while True:
                effort.check()
                time.sleep(0.01)
        except AbandonedError:
            stopped.set()
            raise

    monkeypatch.setattr(alternative, "solve_one", endless)
    fields = {"alternative": {"name": "", "edits": {}}, "scenario": {}, "count": 1}
    body = json.dumps(fields)
    connection = http.client.HTTPConnection(served.client.base_url.netloc.decode())
    connection.request(
        "POST",
        "/api/alternative/plans",
        body,
        {**served.client.headers, **about(served.files), "Tiltpoint-Job": "slow"},
    )
    assert started.wait(30)
    assert served.ask("progress", job="slow") == {"done": 3, "total": 10}
    assert not stopped.is_set()
    connection.close()
    assert stopped.wait(30)


def test_the_trial_plan_is_the_commands(serve, cli):
    planned = serve(observations=SUPPLIERS).ask("trials/plan", terms=TERMS, handed=[])
    expected = json.loads(cli("trials", "plan", SUPPLIERS, *OPTIONS).out)
    summary, estimates, charts, stakes = planned
    assert [(row[0], int(row[-1])) for row in estimates["rows"]] == [
        (row["alternative"], row["trials"])
        for row in sorted(expected, key=lambda row: (-row["trials"], -row["chance"]))
    ]
    printed = cli("trials", "plan", SUPPLIERS, *OPTIONS[:-2]).out.splitlines()
    assert [block["text"] for block in (*summary["blocks"], stakes)] == [*printed[:4], printed[-1]]
    assert [len(picture["chart"]["data"]["values"]) > 3 for picture in charts["blocks"]] == [True, True]


def test_a_campaign_goes_back_and_forth_between_the_page_and_the_command(serve, cli, tmp_path):
    served = serve(observations=SUPPLIERS)
    handed = served.ask("trials/hand-out", terms=TERMS, handed=[], count=3)
    handed[0]["outcome"] = 40.5
    saved = tmp_path / "campaign.csv"
    saved.write_bytes(served.ask("trials/file", handed=handed, format="csv"))

    expected = json.loads(cli("trials", "next", saved, *OPTIONS).out)
    (following,) = served.ask("trials/hand-out", terms=TERMS, handed=handed, count=1)
    assert [(row["alternative"], *row["next"]) for row in expected if row["next"]] == [
        (following["alternative"], following["instance"])
    ]

    # Of the two that are outstanding in the file, one is told and one given back.
    served.upload(observations=(saved.name, saved.read_bytes()))
    told, _ = served.ask("trials/contents")["outstanding"]
    assert told == handed[1]
    again = served.ask("trials/file", handed=[told | {"outcome": 0}, following | {"outcome": 7}], format="csv")
    *_, first, second, third = rows = list(csv.reader(io.StringIO(again.decode("utf-8-sig"))))
    assert len(rows) == 1 + 20 + 3
    assert [(name, instance, float(outcome)) for name, instance, outcome, _ in (first, second, third)] == [
        (trial["alternative"], trial["instance"], outcome)
        for trial, outcome in [(handed[0], 40.5), (told, 0), (following, 7)]
    ]


def test_every_shared_model_opens_and_is_evaluated(serve, shared):
    served, answered = serve(), 0
    for path in sorted((shared / "dex" / "models").glob("*.dxi")):
        opened = served.upload(model=(path.name, path.read_bytes()))["summary"]
        assert opened["problem"] is None
        usable = (place for place in opened["model"]["attributes"] if place["rules"] and place["evaluable"])
        if (goal := next(usable, None)) is not None:
            asked = {"name": opened["first"] or "", "edits": {}}
            assert served.ask("alternative/values", alternative=asked, goal=goal["attribute"])["now"][goal["attribute"]]
            assert served.ask("model/overview", goal=goal["attribute"])[1]["rows"]
            assert served.ask("model/attribute", name=goal["attribute"], goal=None)[0]["rows"]
            answered += 1
    assert answered > 50
