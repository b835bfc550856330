"""A programme equals the best of every combination of every plan, on random models and scenarios."""

import math
import random
from fractions import Fraction
from itertools import combinations, product

import polars as pl
import pytest

import tiltpoint
from tests.generate import random_alternative, random_model
from tests.oracle import FEATURES, Oracle, exact, random_scenario
from tiltpoint import InputError


class Rising(Oracle):
    """Only plans that are sure to take the goal this many classes the wanted way."""

    def __init__(self, classes, *given):
        self.classes = classes
        super().__init__(*given)

    def accepts(self, before, after):
        rise = self.goal.scale.ranks[after[self.goal.index]] - self.goal.scale.ranks[before[self.goal.index]]
        return rise * (-1 if self.downward else 1) >= self.classes and super().accepts(before, after)


def options(model, row, size, scenario, offered=None):
    """Pairs of gain and cost. Each trial is priced anew, so that a fixed cost can change which is cheapest."""
    fixed = {action["name"]: action.get("fixed_cost", 0) for action in scenario.get("action", ())}
    if scenario["to"] in ("better", "worse"):
        oracles = [Rising(k, model, row, scenario) for k in range(1, len(model.find(scenario["goal"]).scale))]
    else:
        oracles = [oracle for oracle in [Oracle(model, row, scenario)] if oracle.status == "optimal"]
    found = [(0, 0)]
    for gain, oracle in enumerate(oracles, 1):
        trials = [trial for trial in oracle.sure if offered is None or set(trial.actions) <= set(offered)]
        if costs := [trial.cost * exact(size) + sum(fixed[name] for name in trial.actions) for trial in trials]:
            found.append((gain * exact(size), min(costs)))
    return [(gain, cost) for gain, cost in found if not gain or not any(g > gain and c == cost for g, c in found)]


def best(rows, groups, budget, cap=math.inf, least=-math.inf, most=math.inf):
    def fits(chosen):
        spent = [sum(cost for (_, cost), own in zip(chosen, groups, strict=True) if own == g) for g in set(groups)]
        return sum(spent) <= budget and all(least <= each <= most for each in spent)

    within = product(*([option for option in row if option[1] <= cap] for row in rows))
    return max(((sum(g for g, _ in c), -sum(p for _, p in c)) for c in within if fits(c)), default=None)


def random_case(seed, features=FEATURES):
    rng = random.Random(seed)
    model = random_model(rng, inputs=rng.randint(2, 3), intervals=rng.random() < 0.15)
    scenario = random_scenario(rng, model, features)
    for action in scenario.get("action", ()):
        action["fixed_cost"] = rng.choice([0, 1, 5])
    rows = [random_alternative(rng, model, unknown=rng.random() < 0.3) for _ in range(5)]
    rows = [{name: value if isinstance(value, str) else None for name, value in row.items()} for row in rows]
    sizes, groups = [rng.choice([0.3, 1, 2.5, 7]) for _ in rows], [rng.choice("NS") for _ in rows]
    frame = pl.DataFrame(rows).with_columns(ha=pl.Series(sizes, dtype=float), zone=pl.Series(groups))
    try:
        tiltpoint.reach(model, rows[0], scenario=scenario)
    except InputError:
        return random_case(seed + 10_000, features)
    return rng, model, scenario, frame, list(zip(rows, sizes, strict=True))


@pytest.mark.parametrize("seed", range(120))
def test_gain_and_cost_equal_enumeration(seed):
    rng, model, scenario, frame, rows = random_case(seed)
    every, groups = [options(model, *row, scenario) for row in rows], frame["zone"].to_list()
    budget = rng.choice([0, 1, 3, 8, 20])
    for terms, limits in (
        ({}, {}),
        ({"cap": 2.5}, {"cap": Fraction(5, 2)}),
        ({"max_share": 0.5}, {"most": Fraction(budget, 2)}),
        ({"min_share": 0.25}, {"least": Fraction(budget, 4)}),
    ):
        if not budget and "least" in limits:
            continue
        asked = {"budget": budget, "size": "ha", "by": "zone", "scenario": scenario, **terms}
        if (expected := best(every, groups, budget, **limits)) is None:
            with pytest.raises(InputError, match="shares of the budget"):
                tiltpoint.programme(model, frame, **asked)
            continue
        found = tiltpoint.programme(model, frame, **asked)
        assert found.proven
        assert (found.gain, -found.cost) == pytest.approx(tuple(map(float, expected)), abs=1e-9)
        assert found.cost <= budget
        assert found.table["cost"].sum() == pytest.approx(found.cost) == sum(each.cost for each in found.by_action)
        if "cap" not in terms:
            assert found.fairness_cost == pytest.approx(float(best(every, groups, budget)[0]) - found.gain)


@pytest.mark.parametrize("seed", range(30))
def test_the_actions_to_offer_are_the_best_of_all_subsets(seed):
    rng, model, scenario, frame, rows = random_case(seed, ["catalogue"])
    names, count = [action["name"] for action in scenario["action"]], rng.randint(1, 2)
    expected = max(
        best([options(model, *row, scenario, subset) for row in rows], "NNNNN", 12)
        for subset in combinations(names, count)
    )
    found = tiltpoint.programme(model, frame, budget=12, size="ha", by="zone", offer=count, scenario=scenario)
    assert found.proven
    assert len(found.offered) == count
    assert (found.gain, -found.cost) == pytest.approx(tuple(map(float, expected)), abs=1e-9)
    assert {each.name for each in found.by_action} <= {None, *found.offered}


@pytest.fixture
def district(farm):
    frame = pl.read_csv(tiltpoint.example_path("district.csv"))
    usual = {"size": "Area", "by": "Region", "scenario": tiltpoint.example_path("measures.toml")}
    return lambda frame=frame, **more: tiltpoint.programme(farm, frame, **usual | more), frame


def test_the_least_budget_for_a_share_is_enough_and_a_cent_less_is_not(district):
    ask, _ = district
    least = ask(share=0.6, to="good")
    assert least.proven
    assert ask(budget=least.budget, to="good").share == least.share >= 0.6
    assert ask(budget=least.budget - 0.01, to="good").share < 0.6


def test_each_point_of_the_curve_is_that_budgets_programme(district):
    ask, _ = district
    curve = ask(budget=30_000).curve
    assert len(curve) > 5
    for point in curve[::3]:
        own = ask(budget=point.budget)
        assert (point.gain, point.cost) == (own.gain, own.cost)


def test_an_offer_that_runs_out_of_time_is_best_found_with_a_bound(district, monkeypatch):
    from tiltpoint.base.clock import Clock, OutOfTimeError
    from tiltpoint.plans.programme.choosing import Candidates

    class Short(Clock):
        def left(self):
            self.seconds -= 1
            if self.seconds < 0:
                raise OutOfTimeError

    ask, _ = district
    proven, clocks = ask(budget=60_000, offer=3), iter([Short(1)])
    monkeypatch.setattr(Candidates, "clock", lambda _: next(clocks, Clock(math.inf)))
    found = ask(budget=60_000, offer=3)
    assert (proven.proven, found.proven, found.status) == (True, False, "best found")
    assert found.gain <= proven.gain <= found.bound


def one_input(sizes, **more):
    model = tiltpoint.Model(
        tiltpoint.Attribute("goal", ["no", "yes"], [tiltpoint.Attribute("x", ["low", "high"])], ["no", "yes"])
    )
    return tiltpoint.programme(model, pl.DataFrame({"x": "low", "ha": sizes}), size="ha", **more)


def test_rounding_neither_exceeds_the_budget_nor_wastes_it():
    assert one_input([0.1, 0.2], budget=0.3).funded == 2
    assert one_input([0.1, 0.2], budget=0.299999999999).gain == 0.2
    assert one_input([1e6, 1e-6], budget=1e6).gain == 1e6


def test_a_fixed_cost_makes_the_cheapest_plan_depend_on_the_size():
    actions = [
        {"name": "Hire", "cost": 30, "set": {"x": "high"}},
        {"name": "Buy", "cost": 10, "fixed_cost": 1000, "set": {"x": "high"}},
    ]
    found = one_input([3.0, 300.0], budget=1e6, action=actions)
    assert found.table.select("actions", "cost").rows() == [("Hire", 90), ("Buy", 4000)]
    assert found.plan(1).cost == 4000


@pytest.mark.parametrize(("size", "said"), [(None, "is missing"), (0, "above 0"), (-2, "above 0")])
def test_a_bad_size_is_refused_with_its_row(size, said):
    with pytest.raises(InputError, match=f'row 2, column "ha".*{said}'):
        one_input([1, size], budget=1)


@pytest.mark.parametrize(
    ("terms", "said"),
    [
        ({"budget": 1000, "min_share": 0.3}, 'add up to 120%.*"East" 30%'),
        ({"budget": 1000, "min_share": {"west": 0.5}, "max_share": 0.4}, '"West" must get at least 50%'),
        ({"budget": 1e7, "min_share": {"West": 0.5}}, '"West" at least 50%.*its plans cost only'),
        ({"budget": 1000, "max_share": {"Wets": 0.5}}, 'Did you mean "West"'),
        ({"budget": 1000, "max_share": 30}, "from 0 to 1"),
        ({"budget": 1000, "max_share": 0.3, "by": None}, "Name their column"),
        ({"budget": -1}, "from 0"),
        ({}, "either a budget"),
        ({"share": 1, "to": "best", "cap": 10}, "At most"),
    ],
)
@pytest.mark.filterwarnings("ignore::tiltpoint.InputWarning")
def test_terms_that_cannot_be_met_are_named(district, terms, said):
    with pytest.raises(InputError, match=said):
        district[0](**terms)


@pytest.mark.parametrize("engine", ["auto", "solver"])
def test_a_rows_own_prices_and_locks_hold_beside_fixed_costs(engine):
    x = tiltpoint.Attribute("x", ["low", "high"])
    model = tiltpoint.Model(tiltpoint.Attribute("goal", ["no", "yes"], [x], ["no", "yes"]))
    action = [{"name": "Buy", "cost": 10, "fixed_cost": 100, "set": {"x": "high"}}]
    frame = pl.DataFrame({"x": "low", "ha": 3.0, "cost: Buy": [None, 2, 2], "fix": [None, None, "Buy"]})
    found = tiltpoint.programme(model, frame, budget=1000, size="ha", action=action, engine=engine)
    assert (found.costs.tolist(), found.decisions) == ([130, 106, 0], ["funded", "funded", "blocked"])
