"""Both engines against trying every plan in every case."""

import random

import pytest

import tiltpoint
from tests.oracle import FEATURES, Oracle, random_problem
from tiltpoint.model.given import read_alternative
from tiltpoint.plans.advise import advise
from tiltpoint.plans.at_once import at_once
from tiltpoint.plans.keywords import read_keywords
from tiltpoint.plans.planner import Planner

ENGINES = pytest.mark.parametrize(("engine", "seeds"), [("auto", 400), ("solver", 120)])


def check_all_plans(problem, engine):
    model, alternative, scenario = problem
    oracle = Oracle(*problem)
    advice = tiltpoint.reach(model, alternative, scenario=scenario, plans=1000, engine=engine)
    assert advice.status == oracle.status
    if oracle.status != "optimal":
        assert advice.plans == ()
        return
    found = [oracle.find(plan) for plan in advice.plans]
    assert [trial.key for trial in found] == [trial.key for trial in oracle.minimal]
    assert all(trial in found for trial in oracle.minimal)
    ties = sum(trial.key == found[0].key for trial in oracle.minimal)
    assert advice.ties == ties
    assert advice.lower_bound == advice.plans[0].cost

    first = tiltpoint.reach(model, alternative, scenario=scenario, engine=engine)
    assert first.plans == advice.plans[:1]
    assert first.ties in (ties, None)


@ENGINES
def test_the_plans_are_exactly_those_with_nothing_to_spare_cheapest_first(engine, seeds):
    for seed in range(seeds):
        check_all_plans(random_problem(random.Random(seed)), engine)


@pytest.mark.parametrize("feature", FEATURES)
@ENGINES
def test_each_feature_alone(feature, engine, seeds):
    for seed in range(seeds // 10):
        check_all_plans(random_problem(random.Random(f"{feature}{seed}"), [feature]), engine)


@ENGINES
def test_plans_hold_whatever_is_unknown(engine, seeds):
    for seed in range(seeds // 2):
        check_all_plans(random_problem(random.Random(seed), ["fix", "cost", "keep"], uncertain=True), engine)


def test_one_pass_counts_the_ties_where_all_is_known():
    counted = 0
    for seed in range(600):
        problem = random_problem(random.Random(seed), ["fix", "keep", "max_changes", "one_sided"], uncertain=False)
        problem[2]["cost"] = {node.name: (0, 0, 1)[(seed + node.index) % 3] for node in problem[0].inputs[: seed % 5]}
        oracle = Oracle(*problem)
        if oracle.status == "optimal":
            ties = tiltpoint.reach(*problem[:2], scenario=problem[2]).ties
            assert ties == sum(trial.key == oracle.minimal[0].key for trial in oracle.minimal)
            counted += ties > 1
    assert counted > 10


@ENGINES
def test_varied_plans_start_with_the_cheapest_and_each_leaves_out_something_of_the_others(engine, seeds):
    for seed in range(seeds // 2):
        problem = random_problem(random.Random(seed))
        oracle = Oracle(*problem)
        advice = tiltpoint.reach(*problem[:2], scenario=problem[2], plans=3, varied=True, engine=engine)
        assert advice.status == oracle.status
        if oracle.status == "optimal":
            found = [oracle.find(plan) for plan in advice.plans]
            assert found[0].key == oracle.minimal[0].key
            assert [trial.key for trial in found] == sorted(trial.key for trial in found)
            assert all(trial in oracle.minimal for trial in found)
            savings = {action["name"] for action in problem[2].get("action", ()) if action["cost"] < 0}
            levers = [frozenset((*trial.actions, *trial.moves)) for trial in found]
            levers = [used - savings or used for used in levers]
            assert len(set(levers)) == len(levers)
            if len(found) < 3:
                assert all(any(used <= {*t.actions, *t.moves} for used in levers) for t in oracle.minimal)


def test_a_plan_applied_and_evaluated_has_the_outcome_and_effects_that_it_states():
    for seed in range(200):
        model, alternative, scenario = random_problem(random.Random(seed), ["cost", "fix"])
        before = tiltpoint.evaluate(model, alternative, goal=scenario["goal"])
        advice = tiltpoint.reach(model, alternative, scenario=scenario, plans=3)
        assert advice.outcome == before[scenario["goal"]]
        for plan in advice.plans:
            after = tiltpoint.evaluate(model, plan.apply(alternative), goal=scenario["goal"])
            assert plan.outcome == after[scenario["goal"]]
            stated = {effect.attribute: (effect.before, effect.after) for effect in plan.effects}
            for name in before:
                if model.find(name).children and (name in stated or before[name] != after[name]):
                    assert stated[name] == (before[name], after[name])


def test_a_plan_that_might_work_has_its_true_chance_and_is_found_where_none_is_sure():
    offered = 0
    for seed in range(300):
        problem = random_problem(random.Random(seed), ["fix", "allow", "max_changes"], uncertain=True)
        oracle = Oracle(*problem)
        advice = tiltpoint.reach(*problem[:2], scenario=problem[2])
        if advice.might is not None:
            offered += 1
            assert advice.might.chance == pytest.approx(oracle.find(advice.might).chance)
            assert 0 < advice.might.chance < 1
            if advice.plans:
                assert advice.might.cost <= advice.plans[0].cost / 2
                assert advice.might.chance >= 0.75
        elif oracle.status == "impossible":
            idle = oracle.trials[0].chance if oracle.trials and not oracle.trials[0].count else 0
            assert all(trial.chance <= idle + 1e-9 for trial in oracle.trials)
    assert offered > 20


def test_the_short_cut_gives_the_searchs_own_varied_plans():
    taken = 0
    for seed in range(500):
        rng = random.Random(seed)
        model, row, scenario = random_problem(rng, ["cost", "one_sided", "max_changes", "keep"], uncertain=False)
        question, effort = read_keywords(model, {"scenario": scenario})
        start, plans = read_alternative(model, row, question.inputs), rng.randint(2, 3)
        if (advice := at_once(question, start, plans)) is not None:
            assert advice == advise(Planner(question, start, effort), plans=plans, varied=True)
            taken += len(advice.plans) > 1
    assert taken > 20
