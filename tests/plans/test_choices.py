"""The further questions about plans, against enumeration."""

import math
import random
from itertools import combinations, product

import pytest

import tiltpoint
from tests.generate import plainly, random_alternative, random_model, rule_cases
from tests.oracle import Oracle, random_problem
from tiltpoint.engine.circuit import compile as compiling
from tiltpoint.engine.evaluate import joint
from tiltpoint.plans.obstacles import Limit

ENGINES = pytest.mark.parametrize(("engine", "seeds"), [("auto", 200), ("solver", 30)])


def least_cost(oracle):
    return float(oracle.sure[0].cost) if oracle.status == "optimal" else 0 if oracle.sure else math.inf


@ENGINES
def test_each_level_and_each_budget(engine, seeds):
    for seed in range(seeds // 2):
        rng = random.Random(seed)
        model, alternative, scenario = random_problem(rng)
        oracle = Oracle(model, alternative, scenario)
        levels = tiltpoint.levels(model, alternative, scenario=scenario, engine=engine)
        assert sorted(level.value for level in levels) == list(oracle.goal.scale.values)
        for level in levels:
            towards = scenario | {"to": level.value, "or_worse": oracle.downward}
            assert level.cost == least_cost(Oracle(model, alternative, towards))
        if oracle.goal.scale.ordered:
            budget = rng.choice([0, 0.3, 1, 2, 5])
            bought = tiltpoint.best_within(model, alternative, budget=budget, scenario=scenario, engine=engine)
            ranks = [oracle.goal.scale.ranks[oracle.goal.scale.index(level.value)] for level in levels]
            assert ranks == sorted(ranks, reverse=oracle.downward)
            assert bought.proven
            assert bought.level == [None, *(level for level in levels if level.cost <= budget)][-1]


@ENGINES
def test_cost_against_the_number_of_changes(engine, seeds):
    longest = 0
    for seed in range(seeds + 70):
        rng = random.Random(seed)
        problem = random_problem(rng, ["move", "action", "max_changes"])
        problem[2]["cost"] = {node.name: rng.choice([0.1, 1, 10]) for node in problem[0].inputs}
        oracle = Oracle(*problem)
        expected = []
        for trial in oracle.sure if oracle.status == "optimal" else ():
            if not expected or trial.count < expected[-1][1]:
                expected.append(trial.key)
        found = tiltpoint.trade_off(*problem[:2], scenario=problem[2], engine=engine)
        assert [oracle.find(point.plan).key for point in found.points] == expected
        assert [point.changes for point in found.points] == [count for _, count in expected]
        longest = max(longest, len(expected))
    assert longest > 1


@ENGINES
def test_shared_changes_are_in_every_cheapest_plan(engine, seeds):
    for seed in range(seeds):
        model, alternative, scenario = random_problem(random.Random(seed), uncertain=False)
        oracle = Oracle(model, alternative, scenario)
        shared = tiltpoint.shared_changes(model, alternative, scenario=scenario, engine=engine)
        cheapest = [trial for trial in oracle.sure if trial.cost == oracle.sure[0].cost]
        if oracle.status != "optimal":
            assert (shared.changes, shared.actions) == ((), ())
            continue
        assert set(shared.actions) == set.intersection(*(set(trial.actions) for trial in cheapest))
        if "action" in scenario:
            assert all(change.attribute in trial.moves for change in shared.changes for trial in cheapest)
            continue
        expected = {}
        for name in set.intersection(*(set(trial.moves) for trial in cheapest)):
            scale = model.find(name).scale
            start, ends = scale.index(alternative[name]), {trial.moves[name][0][0] for trial in cheapest}
            if len(ends) == 1 or (scale.ordered and not min(ends) < start < max(ends)):
                expected[name] = scale.values[min(ends) if start < min(ends) else max(ends)]
        assert {change.attribute: change.after for change in shared.changes} == expected


@ENGINES
def test_the_margin_is_the_cheapest_way_to_lose_the_outcome(engine, seeds):
    for seed in range(seeds):
        model, alternative, scenario = random_problem(random.Random(seed))
        kept = {key: scenario[key] for key in ("goal", "one_sided", "fix") if key in scenario}
        kept["default_cost"] = usual if (usual := scenario.get("default_cost", 1)) < math.inf else 1
        kept["move"] = [move for move in scenario.get("move", ()) if move["cost"] < math.inf]
        kept["cost"] = {
            name: {"better": cost["better"]} if isinstance(cost, dict) and cost["worse"] == math.inf else cost
            for name, cost in scenario.get("cost", {}).items()
        }
        oracle = Oracle(
            model, alternative, kept | {"to": "worse" if model.find(scenario["goal"]).scale.ordered else "other"}
        )
        advice = tiltpoint.margin(model, alternative, scenario=scenario, engine=engine)
        assert advice.status == oracle.status
        assert [oracle.find(plan).key for plan in advice.plans] == [t.key for t in oracle.sure[: len(advice.plans)]]


def test_fired_rules_are_rows_of_the_tables():
    for seed in range(100):
        model, alternative, scenario = random_problem(random.Random(seed), uncertain=False)
        for plan in tiltpoint.reach(model, alternative, scenario=scenario).plans:
            after = tiltpoint.evaluate(model, plan.apply(alternative))
            fired = tiltpoint.fired_rules(model, alternative, plan, scenario=scenario)
            assert [rule.attribute for rule in fired] == [effect.attribute for effect in plan.effects]
            for rule in fired:
                node = model.find(rule.attribute)
                rows = list(product(*(model.nodes[argument].scale.values for argument in node.arguments)))
                assert rows[rule.number - 1] == tuple(after[argument.attribute] for argument in rule.when)
                assert rule.after == after[rule.attribute] == node.scale.values[node.rules.results[rule.number - 1]]


@pytest.mark.parametrize(("links", "fits"), [(False, True), (True, True), (True, False)])
def test_no_smaller_set_of_inputs_settles_the_outcome(links, fits, monkeypatch):
    if not fits:
        monkeypatch.setattr(compiling, "MAX_ROWS", 0)
    for seed in range(60):
        rng = random.Random(seed)
        model = random_model(rng, links=links, intervals=seed % 3 == 0)
        alternative = random_alternative(rng, model, unknown=seed % 2)

        def outcomes(held, model=model, alternative=alternative):
            values = [Oracle.read(node, alternative[node.name] if node.name in held else None) for node in model.inputs]
            return {plainly(model, x, rules)[0] for x in product(*values) for _, rules in rule_cases(model)}

        today = outcomes(alternative)
        settled = tiltpoint.settled_by(model, alternative)
        assert settled.proven
        assert outcomes(settled.inputs) == today
        if settled.inputs:
            assert all(outcomes(held) != today for held in combinations(alternative, len(settled.inputs) - 1))


def without(scenario, limits):
    """The scenario with these limits lifted."""
    lifted = {limit.subject for limit in limits if limit.kind in ("fix", "restrict", "unpriced")}
    named = {(limit.kind, limit.subject) for limit in limits}
    rest = {key: value for key, value in scenario.items() if ("max_changes", str(value)) not in named}
    rest["fix"] = [name for name in scenario.get("fix", ()) if name not in lifted]
    rest["keep"] = [name for name in scenario.get("keep", ()) if ("keep", name) not in named]
    rest["require"] = {n: value for n, value in scenario.get("require", {}).items() if ("require", n) not in named}
    rest["forbid"] = [each for n, each in enumerate(scenario.get("forbid", ()), 1) if ("forbid", str(n)) not in named]
    for key in ("only", "allow"):
        rest[key] = {name: value for name, value in scenario.get(key, {}).items() if name not in lifted}
    rest["cost"] = dict.fromkeys(lifted, 1)
    return rest


@ENGINES
def test_no_smaller_set_of_limits_opens_the_target(engine, seeds):
    opened = 0
    for seed in range(seeds):
        rng = random.Random(seed)
        features = ["only", "allow", "keep", "require", "max_changes", "forbid", "action"]
        model, alternative, scenario = random_problem(rng, features, uncertain=seed % 4 == 0)
        scenario["fix"] = [node.name for node in model.inputs if rng.random() < 0.6]
        every = [
            *(Limit("fix", node.name) for node in model.inputs),
            *(Limit(key, name) for key in ("keep", "require") for name in scenario.get(key, ())),
            *(Limit("forbid", str(n + 1)) for n in range(len(scenario.get("forbid", ())))),
            Limit("max_changes", str(scenario.get("max_changes"))),
        ]
        found = tiltpoint.why_not(model, alternative, scenario=scenario, engine=engine)
        oracle = Oracle(model, alternative, without(scenario, found.limits))
        assert found.proven
        assert found.advice.status == oracle.status
        if oracle.status == "impossible":
            assert not found.limits
            assert Oracle(model, alternative, without(scenario, every)).status == "impossible"
        elif found.limits:
            opened += 1
            assert [plan.cost for plan in found.advice.plans] in ([], [least_cost(oracle)])
            for fewer in combinations(every, len(found.limits) - 1):
                assert Oracle(model, alternative, without(scenario, fewer)).status == "impossible"
    assert opened > seeds / 10


def test_a_fixed_aggregate_is_one_limit():
    named = 0
    for seed in range(120):
        rng = random.Random(seed)
        model, alternative, scenario = random_problem(rng, ["keep", "action"], uncertain=False)
        scenario["fix"] = [node.name for node in model.order if rng.random() < (0.2 if node.is_input else 0.6)]
        aggregates = {node.name for node in model.order if not node.is_input}
        every = [Limit("fix", name) for name in aggregates & {*scenario["fix"]}]
        every += [*(Limit("fix", n.name) for n in model.inputs), *(Limit("keep", n) for n in scenario.get("keep", ()))]

        def status(limits, model=model, alternative=alternative, scenario=scenario, aggregates=aggregates):
            rest = without(scenario, limits)
            rest["cost"] = {name: cost for name, cost in rest["cost"].items() if name not in aggregates}
            return Oracle(model, alternative, rest).status

        if found := tiltpoint.why_not(model, alternative, scenario=scenario).limits:
            named += any(limit.kind == "fix" and limit.subject in aggregates for limit in found)
            assert status(found) != "impossible"
            assert all(status(fewer) == "impossible" for fewer in combinations(every, len(found) - 1))
    assert named > 10


def test_what_measuring_is_worth():
    idle = 0
    for seed in range(150):
        rng = random.Random(seed)
        model, _, scenario = random_problem(rng, ["fix", "cost", "keep"], uncertain=True)
        alternative = random_alternative(rng, model, unknown=2)
        scenario["measure"] = {node.name: rng.choice([0.5, 1, 3]) for node in model.inputs}
        found = tiltpoint.measure(model, alternative, scenario=scenario)

        def knowing(known, model=model, alternative=alternative, scenario=scenario):
            oracle = Oracle(model, alternative | known, scenario)
            return least_cost(oracle), {values[oracle.goal.index] for values in oracle.today}

        unknown = {
            node.name: {node.scale.values[v]: w for v, w in Oracle.read(node, alternative[node.name]).items()}
            for node in model.inputs
            if not isinstance(alternative[node.name], str)
        }
        assert found.cost == knowing({})[0]
        assert sorted([*found.irrelevant, *(each.attribute for each in found.ranked)]) == sorted(unknown)
        for each in found.ranked:
            chances = unknown[each.attribute]
            assert each.costs == {value: knowing({each.attribute: value})[0] for value in chances}
            if found.cost < math.inf:
                assert each.saving == pytest.approx(found.cost - sum(chances[v] * c for v, c in each.costs.items()))
            else:
                assert each.opens == pytest.approx(sum(chances[v] for v, c in each.costs.items() if c < math.inf))
        worth = [(each.opens / each.price, each.saving / each.price) for each in found.ranked]
        assert worth == sorted(worth, reverse=True)
        for name in found.irrelevant:
            idle += 1
            (other,) = unknown.keys() - {name}
            for value, result in product(unknown[other], unknown[name]):
                assert knowing({other: value, name: result}) == knowing({other: value})
    assert idle > 10


def test_plans_stay_sure_when_the_solver_must_look_for_failing_cases(monkeypatch):
    monkeypatch.setattr(joint, "MAX_GROUP_CELLS", 0)
    for seed in range(100):
        problem = random_problem(random.Random(seed), uncertain=True)
        oracle = Oracle(*problem)
        advice = tiltpoint.reach(*problem[:2], scenario=problem[2], plans=3)
        assert advice.status == oracle.status
        assert [oracle.find(plan).key for plan in advice.plans] == [t.key for t in oracle.minimal[: len(advice.plans)]]
        assert len(advice.plans) == (min(3, len(oracle.minimal)) if oracle.status == "optimal" else 0)
