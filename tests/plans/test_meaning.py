"""Particular promises, each on the smallest model that shows it."""

import math
import pickle
import random

import pandas as pd
import pytest

import tiltpoint
from benchmarks.models import generate
from tests.oracle import Oracle, random_problem
from tiltpoint import Attribute, Continuous, Cut, Discretise, InputError, Model, Scale
from tiltpoint.base.clock import OutOfTimeError
from tiltpoint.engine.search.branching import Branching

LEVELS = ["low", "medium", "high"]


def weakest(*children, scale=LEVELS):
    return Model(Attribute("goal", scale, children, lambda *names: scale[min(map(LEVELS.index, names))]))


def test_a_plan_names_the_threshold_and_the_side_that_the_bound_is_on():
    dose = Attribute("dose", Continuous("descending", "kg"))
    model = Model(Attribute("goal", LEVELS, [dose], Discretise([Cut(80, False), 120], LEVELS[::-1])))
    assert tiltpoint.reach(model, {"dose": 121}).plans[0].changes[0][:3] == (
        "dose",
        121,
        "at least 80 and at most 120 kg",
    )
    (plan,) = tiltpoint.reach(model, {"dose": 80}).plans
    assert plan.changes[0].threshold == "below 80 kg"
    assert tiltpoint.evaluate(model, plan.apply({"dose": 80}))["goal"] == "high"


def test_a_step_down_is_marked():
    model = Model(Attribute("goal", LEVELS, [Attribute("x", LEVELS)], ["low", "high", "medium"]))
    assert tiltpoint.reach(model, {"x": "high"}).plans[0].changes[0].worsens
    assert not tiltpoint.reach(model, {"x": "low"}).plans[0].changes[0].worsens


def test_free_changes_are_never_made_needlessly():
    model = weakest(Attribute("x", LEVELS), Attribute("y", LEVELS))
    advice = tiltpoint.reach(model, {"x": "low", "y": "medium"}, cost={"x": 0, "y": 0}, plans=5)
    assert [[change[:3] for change in plan.changes] for plan in advice.plans] == [[("x", "low", "medium")]]


def test_costs_add_up_as_decimals():
    x, y, z = (Attribute(name, ["no", "yes"]) for name in "xyz")
    model = Model(Attribute("goal", ["no", "yes"], [x, y, z], lambda x, y, z: "yes" if x == y == "yes" else z))
    advice = tiltpoint.reach(model, dict.fromkeys("xyz", "no"), cost={"x": 0.1, "y": 0.2, "z": 0.3}, plans=2)
    assert [(plan.cost, len(plan.changes)) for plan in advice.plans] == [(0.3, 1), (0.3, 2)]
    rounded = tiltpoint.reach(model, dict.fromkeys("xyz", "no"), cost={"x": 1 / 3, "y": 1 / 7, "z": 2**0.5})
    assert rounded.plans[0].cost == pytest.approx(10 / 21, rel=1e-9)


def test_a_plan_tells_of_undoing_a_side_effect():
    model = weakest(Attribute("x", LEVELS), Attribute("y", LEVELS))
    action = {"name": "swap", "cost": 1, "steps": {"x": 1, "y": -1}}
    (plan,) = tiltpoint.reach(model, {"x": "low", "y": "medium"}, action=[action], cost={"y": 2}).plans
    assert plan.cost == 3
    assert [(c.attribute, c.after, c.direct) for c in plan.changes] == [("x", "medium", False), ("y", "medium", True)]


def test_a_value_called_better_is_never_guessed_at():
    model = weakest(Attribute("x", LEVELS), scale=["worse", "same", "better"])
    with pytest.raises(InputError, match='"value:better" or "better than now"'):
        tiltpoint.reach(model, {"x": "low"}, to="better")
    assert tiltpoint.reach(model, {"x": "low"}, to="value:better").plans[0].cost == 2
    assert tiltpoint.reach(model, {"x": "low"}, to="better than now").plans[0].cost == 1


def test_an_unfinished_part_stops_only_what_depends_on_it():
    done = Attribute("done", LEVELS, [Attribute("x", LEVELS)], LEVELS)
    model = Model(Attribute("goal", LEVELS, [done, Attribute("later", None)]))
    assert tiltpoint.reach(model, {"x": "low"}, goal="done").status == "optimal"
    with pytest.raises(InputError, match='depends on "later", which has no scale'):
        tiltpoint.reach(model, {"x": "low"})


def test_an_unordered_goal_needs_a_named_target():
    model = Model(Attribute("goal", Scale(LEVELS, "unordered"), [Attribute("x", LEVELS)], LEVELS))
    with pytest.raises(InputError, match="unordered"):
        tiltpoint.reach(model, {"x": "high"})
    assert tiltpoint.reach(model, {"x": "high"}, to="medium").plans[0].outcome == "medium"


def test_a_missing_input_is_an_error_not_an_unknown():
    with pytest.raises(InputError, match='Is "yy" meant to be "y"'):
        tiltpoint.reach(weakest(Attribute("x", LEVELS), Attribute("y", LEVELS)), {"x": "low", "yy": "low"})


def test_when_time_runs_out_among_unknowns_a_sure_plan_is_still_given(monkeypatch):
    split = Branching._split

    def run_out_once(*_):
        monkeypatch.setattr(Branching, "_split", split)
        raise OutOfTimeError

    cautious = 0
    for seed in range(300):
        problem = random_problem(random.Random(seed), ["keep", "cost", "fix"], uncertain=True)
        oracle = Oracle(*problem)
        monkeypatch.setattr(Branching, "_split", run_out_once)
        advice = tiltpoint.reach(*problem[:2], scenario=problem[2])
        assert all(oracle.find(plan).sure for plan in advice.plans)
        if advice.status == "best found":
            cautious += 1
            assert advice.lower_bound <= float(oracle.sure[0].cost) <= advice.plans[0].cost
        elif advice.status != "undecided":
            assert advice.status == oracle.status
            assert [oracle.find(plan).key for plan in advice.plans] == [t.key for t in oracle.sure[: len(advice.plans)]]
    assert cautious > 3


@pytest.mark.parametrize("time_limit", [1e-9, 1])
def test_nothing_is_called_proven_when_time_runs_out(time_limit):
    model = generate(300, links=200)
    start = {node.name: random.Random(node.index).choice(["low"] * 4 + ["medium"]) for node in model.inputs}
    advice = tiltpoint.reach(model, start, to="best", engine="solver", time_limit=time_limit)
    assert advice.status == ("best found" if advice.plans else "undecided")
    assert "time limit" in advice.reason
    for plan in advice.plans:
        assert advice.lower_bound <= plan.cost
        assert tiltpoint.evaluate(model, plan.apply(start))["goal"] == "high"


def either():
    x, y = (Attribute(name, LEVELS) for name in "xy")
    return Model(Attribute("goal", LEVELS, [x, y], lambda *names: max(names, key=LEVELS.index)))


@pytest.mark.parametrize(
    ("own", "plan"),
    [
        ({"note": "fix x"}, ("x", 1)),
        ({"fix": None, "cost: x": math.nan}, ("x", 1)),
        ({"fix": "x"}, ("y", 2)),
        ({"Fix": ["x"]}, ("y", 2)),
        ({"cost: x": 3}, ("y", 2)),
        ({"cost: y": "0,5"}, ("y", 0.5)),
    ],
)
@pytest.mark.parametrize("row", [dict, pd.Series])
def test_a_row_taken_from_a_table_keeps_its_locks_and_costs(row, own, plan):
    (found,) = tiltpoint.reach(either(), row({"x": "low", "y": "low", **own}), cost={"y": 2}).plans
    assert (found.changes[0].attribute, found.cost) == plan


def test_a_scenario_cannot_be_edited_behind_the_cache():
    scenario = tiltpoint.Scenario(cost={"x": {"better": 2}}, action=[{"name": "a", "cost": 1, "steps": {"y": 1}}])
    copy = pickle.loads(pickle.dumps(scenario))
    assert copy == scenario
    for table in (copy.cost, copy.cost["x"], copy.require, copy.action[0], copy.action[0]["steps"]):
        with pytest.raises(TypeError, match="amended"):
            table["x"] = 5
    assert scenario.amended(cost={"y": 3}).cost == {"x": {"better": 2}, "y": 3}


def test_rounding_a_price_does_not_put_it_past_a_budget_that_meets_it():
    def bought(budget):
        start = {"x": "low", "y": "low"}
        return tiltpoint.best_within(either(), start, budget=budget, cost={"x": 1 / 3, "y": 1000}).level.value

    assert (bought(2 / 3), bought(0.6666)) == ("high", "medium")


def test_any_collection_of_names_will_do_and_none_means_the_default():
    start = {"x": "low", "y": "low"}
    for names in (start.keys(), pd.Index(["x", "y"]), iter("xy")):
        assert tiltpoint.reach(either(), start, fix=names, time_limit=None, engine=None).status == "impossible"


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda model, start: tiltpoint.reach(model, start, time_limit="5"), "not '5'"),
        (lambda model, start: tiltpoint.reach(model, start, plans="3"), "not '3'"),
        (lambda model, start: tiltpoint.reach(model, start, scenario=5), "A scenario is"),
        (lambda model, start: tiltpoint.reach(model, pd.DataFrame([start])), "not a DataFrame"),
        (lambda model, start: tiltpoint.reach(model, start | {"fix": "z"}), '"z" is not an attribute'),
        (lambda model, start: tiltpoint.best_within(model, start, budget="5"), "not '5'"),
        (lambda model, start: tiltpoint.evaluate(model, [start]), "not a list"),
        (lambda _, start: tiltpoint.evaluate("farm.dxi", start), "tiltpoint.load"),
    ],
)
def test_an_argument_of_the_wrong_kind_is_named(call, said):
    with pytest.raises(InputError, match=said):
        call(either(), {"x": "low", "y": "low"})


def test_a_portfolio_lists_uncertain_outcomes_last_and_worst_first():
    frame = pd.DataFrame({"x": ["medium;high", None, "low;high", "low;medium"], "y": "low"})
    low, medium, high = LEVELS
    uncertain = [(low, medium), (low, medium, high), (low, high), (medium, high)]
    assert list(tiltpoint.portfolio(either(), frame).before) == [*LEVELS, *uncertain]


@pytest.mark.parametrize("engine", ["auto", "solver"])
@pytest.mark.parametrize(("price", "listed"), [(4, [(2, ())]), (0.5, [(1.5, ("nudge",)), (2, ())])])
def test_an_action_that_only_starts_a_direct_move_is_listed_only_if_it_saves(engine, price, listed):
    action = {"name": "nudge", "cost": price, "steps": {"x": 1}}
    model = weakest(Attribute("x", LEVELS))
    advice = tiltpoint.reach(model, {"x": "low"}, to="best", action=[action], cost={"x": 1}, plans=5, engine=engine)
    assert [(plan.cost, plan.actions) for plan in advice.plans] == listed
