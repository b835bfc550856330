"""That the methods find good plans with few calls, and that the paper's follows the paper."""

import random

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import tiltpoint
from benchmarks.models import generate, paper_models
from benchmarks.search import questions, wide
from benchmarks.search.classifiers import Wide, retreat
from benchmarks.search.methods import ours
from benchmarks.search.paper import note_final_check
from tests.blackbox.boxes import SCALE, SCALES, START, farm, level
from tiltpoint import Scale, Scenario
from tiltpoint.blackbox.history import BoxCall
from tiltpoint.blackbox.methods import bayes
from tiltpoint.blackbox.methods.guided import Guided
from tiltpoint.blackbox.row import Row
from tiltpoint.blackbox.settings import SearchSettings
from tiltpoint.blackbox.space import Space
from tiltpoint.blackbox.strategy import Strategy
from tiltpoint.blackbox.task import Box, Task
from tiltpoint.blackbox.wanted import Wanted
from tiltpoint.model.alternatives import Alternative
from tiltpoint.problem.moves import Moves


def optimal(asked, budget):
    return sum(
        ours(question, seed, budget).cost_after(budget) == question.optimum for seed, question in enumerate(asked)
    )


def test_the_generator_follows_table_1():
    models = list(paper_models())
    assert len(models) == 42
    for depth, _, linked, model in models:
        assert max(node.depth for node in model.nodes) + 1 == depth
        assert any(node.link is not None for node in model.nodes) == linked
        assert all(set(node.rules.results) == {0, 1, 2} for node in model.order if node.children)


def test_the_default_mostly_matches_reach_on_generated_models():
    """These starts lie far down, with optima of 2 to 6 steps."""
    rng, hits = random.Random(0), 0
    for seed in range(20):
        model = generate(20, links=5, seed=1000 + seed)
        start = {node.name: rng.choice(["low", "low", "medium"]) for node in model.inputs}
        found = tiltpoint.search(model, start=start, to="medium", budget=200, seed=seed)
        exact = tiltpoint.reach(model, start, to="medium")
        hits += found.status is exact.status if not exact.plans else found.plans[0].cost == exact.plans[0].cost
    assert hits >= 18


def test_the_default_keeps_its_rate_on_masc(shared, monkeypatch):
    monkeypatch.setattr(questions, "SHARED", shared)
    assert optimal(questions.real("masc2", 30, seed=5), 300) >= 23


def test_a_corner_that_is_accepted_by_chance_is_given_up():
    """The top corner is accepted and the bottom one is not, but the cheapest plan lowers half of the inputs."""

    def mixed(alternatives):
        scores = (sum((-2 if n % 2 else 3) * (level(a, f"x{n}") - 1) for n in range(12)) for a in alternatives)
        return ["good" if score >= 6 else "poor" for score in scores]

    start, prices = dict.fromkeys(SCALES, "medium"), {f"x{n}": 5 for n in range(0, 12, 2)}
    assert [tiltpoint.search(mixed, SCALES, start, {"good"}, cost=prices, seed=s).cost for s in range(3)] == [3] * 3


def test_the_default_beats_a_greedy_retreat_on_a_wide_forest_that_shows_only_labels():
    forest = Wide.of("random forest", 5)
    starts = forest.starts(3)
    own = sum(wide.ours(forest, start, 0, wide.Labels, budget=150) for start in starts)
    assert own < 0.8 * sum(retreat(forest, start, 300, 0) for start in starts)


def test_a_corner_that_overshoots_does_not_mislead():
    def band(alternatives):
        totals = (3 * level(a, "x3") + 2 * level(a, "x4") + sum(level(a, name) for name in a) for a in alternatives)
        return ["under" if total < 14 else "over" if total > 16 else "within" for total in totals]

    assert tiltpoint.search(band, SCALES, START, {"within"}, budget=200).plans[0].cost == 4


def test_inputs_that_help_in_opposite_directions():
    def mixed(alternatives):
        return [round(sum((-1) ** n * (n % 4 + 1) * level(a, f"x{n}") for n in range(12))) for a in alternatives]

    start = dict.fromkeys(SCALES, "medium")
    (today,) = mixed([start])
    advice = tiltpoint.search(mixed, SCALES, start, lambda score: score >= today + 21, budget=300)
    assert advice.plans[0].cost == 6


def test_unordered_scales():
    scales = {f"x{number}": {"red", "green", "blue", "grey"} for number in range(10)}
    secret = {"x1": "green", "x4": "blue", "x6": "red", "x7": "green"}

    def matches(alternatives):
        return [f"{len(secret.items() & a.items())} right" for a in alternatives]

    start = dict.fromkeys(scales, "grey")
    assert tiltpoint.search(matches, scales, start, {"4 right"}).plans[0].apply(start) == start | secret


def test_a_few_inputs_that_matter_among_hundreds():
    scales = {f"x{number}": SCALE for number in range(300)}
    advice = tiltpoint.search(farm, scales, dict.fromkeys(scales, "low"), {"good"}, budget=400)
    assert advice.plans[0].cost == 4


def test_a_long_run_keeps_its_best_plan_past_the_learners_memory():
    advice = tiltpoint.search(farm, SCALES, START, {"good"}, cost={"x0": 3, "x1": 3}, budget=3000, batch=64)
    assert (advice.plans[0].cost, advice.calls) == (8, 3000)


def test_the_method_takes_one_thread_and_leaves_the_box_its_own(monkeypatch):
    def noting(seen, function):
        def noted(*args):
            seen.update(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")
            return function(*args)

        return noted

    own, boxes = set(), set()
    monkeypatch.setattr(Guided, "propose", noting(own, Guided.propose))
    with threadpool_limits(2, "blas"):
        tiltpoint.search(noting(boxes, farm), SCALES, START, {"good"}, budget=12)
    assert (own, boxes) == ({1}, {2})


def test_expected_improvement_matches_sampling():
    draws = np.random.default_rng(0).normal(size=(200_000, 1))
    means, deviations = np.array([0.2, 0.5, 0.9, 0.9, 0.1]), np.array([0.3, 0.1, 0.2, 0, 0])
    sampled = np.maximum(means + deviations * draws - 0.5, 0).mean(axis=0)
    assert bayes.expected_improvement(means, deviations, 0.5) == pytest.approx(sampled, abs=2e-3)


def test_the_papers_objective_stopping_rule_and_final_check(monkeypatch):
    monkeypatch.setattr(bayes, "RANDOM_SAMPLE", 200)
    names = list(SCALES)
    moves = Moves(names, [Scale(SCALE)] * 12, Scenario(one_sided=True))
    start = [0] * 8 + [2] * 4
    row = Row(0, Task(Space(moves, Alternative(start)), [SCALE] * 12, {}, Wanted("good")), {}, budget=5000, plans=None)
    strategy, history = Strategy(Box(None), [row], SearchSettings(method="bayes", trees=3)), row.history
    note_final_check(strategy.papers[row])
    checked = 0
    while batches := strategy.ask():
        points = batches[row].points
        history.spent += len(points)
        assert len(points) <= 10
        checked += strategy.papers[row].checking * len(points)
        outcomes = farm([{name: SCALE[value] for name, value in zip(names, point, strict=True)} for point in points])
        for point, outcome in zip(points, outcomes, strict=True):
            history.add(BoxCall(point, outcome, outcome == "good", history.space.cost(point)))

    for call in history.calls:
        distance = sum(max(0, int(after) - before) for before, after in zip(start, call.point, strict=True))
        assert strategy.papers[row].objective(call) == (1 - distance / 24 if call.accepted else 0)
    assert 100 <= strategy.papers[row].epoch <= 150
    assert checked > 0
    assert {plan.cost for plan in history.plans(None)} == {4}
    assert len(history.plans(None)) > 1
