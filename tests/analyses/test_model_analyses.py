"""Descriptions, rules, weights, distributions, sensitivity and extremes, against enumeration."""

import random
from itertools import product

import numpy as np
import pytest

import tiltpoint
from tests.analyses.enumeration import cases, input_chances
from tests.generate import plainly, random_alternative, random_model, rule_cases
from tiltpoint import Attribute, InputError, Model, Status
from tiltpoint.analyses import sensitivity
from tiltpoint.engine.circuit.compile import chances_once
from tiltpoint.model.dexi.reading import attribute_elements, parse_document

NO_YES = ["no", "yes"]


def aggregates(model):
    return [node for node in model.order if node.children]


def test_exactly_the_tables_that_are_not_monotone_are_pointed_out():
    total = 0
    for seed in range(80):
        model = random_model(random.Random(seed), intervals=seed % 3)
        expected = []
        for node in (node for node in model.nodes if node.children and node.scale.ordered):
            scales = [model.nodes[index].scale for index in node.arguments]
            rows = product(*map(range, node.rules.shape))
            ranks = {row: np.array(node.scale.ranks)[ok] for row, ok in zip(rows, node.rules.allowed, strict=True)}
            for axis, scale in enumerate(scales):
                if any(
                    scale.ranks[value] > scale.ranks[row[axis]]
                    and max(ranks[*row[:axis], value, *row[axis + 1 :]]) < min(ranks[row])
                    for row in ranks
                    for value in range(len(scale))
                ):
                    expected.append((node.name, model.nodes[node.arguments[axis]].name))
        findings = tiltpoint.describe(model).findings
        assert [(f.attribute, f.message.split('"')[1]) for f in findings if f.kind == "not monotone"] == expected
        total += len(expected)
    assert total > 20


def test_unfinished_parts_are_pointed_out():
    gaps = Attribute("gaps", ["1", "2", "3"], [Attribute("a", ["1", "2", "3"])], [["1", "2"], None, "3"])
    bare = Attribute("bare", NO_YES, [Attribute("b", None)])
    found = tiltpoint.describe(Model([gaps, bare]))
    assert [(finding.attribute, finding.kind) for finding in found.findings] == [
        ("gaps", "missing rules"),
        ("gaps", "interval rules"),
        ("bare", "no rules"),
        ("b", "no scale"),
    ]
    assert [place.evaluable for place in found.attributes] == [True, True, False, False]
    assert found.goal is None


def test_merged_rules_say_the_same_and_none_is_needless():
    for seed in range(60):
        model = random_model(random.Random(seed), intervals=2)
        for node in aggregates(model):
            plain = {tuple(v for (v,) in rule.when): rule.then for rule in tiltpoint.rules(model, node.name).rules}
            for result, allowed in zip(plain.values(), node.rules.allowed, strict=True):
                assert np.atleast_1d(result).tolist() == np.array(node.scale.values)[allowed].tolist()
            merged = tiltpoint.rules(model, node.name, merged=True).rules
            covers = [set(product(*rule.when)) for rule in merged]
            assert set().union(*covers) == plain.keys()
            for place, (rule, cover) in enumerate(zip(merged, covers, strict=True)):
                assert {plain[row] for row in cover} == {rule.then}
                assert cover.difference(*covers[:place], *covers[place + 1 :])


@pytest.mark.parametrize("normalised", [False, True])
def test_weights_are_the_slopes_of_a_fitted_plane(normalised):
    for seed in range(40):
        model = random_model(random.Random(seed), intervals=2)
        found = tiltpoint.weights(model, normalised=normalised)
        sloped = True
        for node in aggregates(model):
            rows = np.array(list(product(*map(range, node.rules.shape))), float)
            rows = rows / rows.max(axis=0) if normalised else rows
            results = [np.flatnonzero(allowed).mean() for allowed in node.rules.allowed]
            slopes = abs(np.linalg.lstsq(np.c_[rows, np.ones(len(rows))], results)[0][:-1]).round(11)
            sloped &= slopes.any()
            local = [weight.local_weight for weight in found if weight.parent == node.name]
            assert local == pytest.approx(100 * slopes / (slopes.sum() or 1), abs=1e-6)
        for node in model.inputs:
            places = [weight for weight in found if weight.attribute == node.name]
            assert sum(weight.global_weight for weight in places) == pytest.approx(places[0].total_weight)
        totals = {weight.attribute: weight.total_weight for weight in found}
        assert not sloped or sum(totals[node.name] for node in model.inputs) == pytest.approx(100)


def test_weights_match_those_that_dexi_stored(shared):
    """Where some rules were not entered, the stored weights are those from before DEXi filled them in."""
    checked = 0
    for name in ("agrifood_full", "car_nested", "linked_bounds3", "workapp"):
        path = shared / "dex" / "models" / f"{name}.dxi"
        model = tiltpoint.load(path)
        for element, node in zip(attribute_elements(parse_document(path.read_bytes(), name)), model.nodes, strict=True):
            for tag, normalised in (("LOCWEIGHTS", False), ("NORMLOCWEIGHTS", True)):
                if stored := element.findtext(f"FUNCTION/{tag}"):
                    found = tiltpoint.weights(model, goal=node.name, normalised=normalised)
                    local = [weight.local_weight for weight in found if weight.depth == 1]
                    assert local == pytest.approx([float(part) for part in stored.split(";")], abs=0.005)
                    checked += 1
    assert checked >= 8


def random_question(seed):
    rng = random.Random(seed)
    model = random_model(rng, intervals=seed % 3)
    some = random_alternative(rng, model, unknown=3)
    return model, {name: value for name, value in some.items() if rng.random() < 0.4}


def test_distributions_equal_enumeration():
    for seed in range(50):
        model, given = random_question(seed)
        every = list(cases(model, given))
        found = tiltpoint.distribution(model, given=given)
        assert sorted(line.attribute for line in found) == sorted(node.name for node in aggregates(model))
        for line in found:
            node = model.find(line.attribute)
            values, chances = [case[node.index] for _, case in every], [chance for chance, _ in every]
            assert list(line.chances.values()) == pytest.approx(np.bincount(values, chances, len(node.scale)))


def test_sobol_indices_equal_their_definitions():
    """Var(E[Y | X]) / Var(Y) and E[Var(Y | all else)] / Var(Y), on the full grid of cases."""
    interacting = 0
    for seed in range(90):
        model, given = random_question(seed)
        goal = model.goal()
        chances = input_chances(model, given)
        rule_chances, rules = zip(*rule_cases(model), strict=True)
        grid = list(product(*(range(len(own)) for own in chances)))
        outcomes = np.array([[plainly(model, inputs, case)[goal.index] for case in rules] for inputs in grid])
        outcomes = outcomes.reshape(*map(len, chances), len(rules))
        y = outcomes[..., None] if goal.scale.ordered else np.eye(len(goal.scale))[outcomes] / 2**0.5
        axes = [axis[..., None] for axis in np.ix_(*chances, rule_chances)]

        def mean(values, over, axes=axes):
            for axis in over:
                values = (values * axes[axis]).sum(axis=axis, keepdims=True)
            return values

        everything = range(len(axes))
        variance = mean((y - mean(y, everything)) ** 2, everything).sum()
        found = tiltpoint.sensitivity(model, given=given)
        assert found.variance == pytest.approx(variance, abs=1e-12)
        assert len(found.inputs) == sum(np.count_nonzero(own) > 1 for own in chances)
        for entry in found.inputs if variance > 1e-12 else ():
            axis = model.position[model.find(entry.attribute).index]
            first = mean((mean(y, set(everything) - {axis}) - mean(y, everything)) ** 2, [axis]).sum()
            total = mean((y - mean(y, [axis])) ** 2, everything).sum()
            assert (entry.first_order, entry.total) == pytest.approx((first / variance, total / variance), abs=1e-9)
            interacting += entry.total > entry.first_order + 0.01
    assert interacting > 50


def test_total_indices_are_the_same_when_summed_in_parts(monkeypatch):
    model = tiltpoint.load(tiltpoint.example_path())

    def totals():
        return {entry.attribute: entry.total for entry in tiltpoint.sensitivity(model, goal="Economy").inputs}

    def only_with_two_constants(twin, *more):
        return chances_once(twin, *more) if sum(len(node.scale) == 1 for node in twin.inputs) > 1 else None

    whole = totals()
    monkeypatch.setattr(sensitivity, "chances_once", only_with_two_constants)
    assert totals() == pytest.approx(whole)


def test_a_total_index_that_is_too_large_is_left_out_not_guessed(monkeypatch):
    monkeypatch.setattr(sensitivity, "_MAX_TWIN_CELLS", 1)
    a, b = Attribute("a", NO_YES), Attribute("b", NO_YES)
    model = Model(Attribute("both", NO_YES, [a, b, a], min))
    found = tiltpoint.sensitivity(model).inputs
    assert [(entry.first_order, entry.total) for entry in found] == [(pytest.approx(1 / 3), None)] * 2


@pytest.mark.parametrize("best", [True, False])
def test_extremes_take_the_fewest_steps_to_the_farthest_outcome(best):
    for seed in range(60):
        rng = random.Random(seed)
        model = random_model(rng)
        goal = model.goal()
        if not goal.scale.ordered:
            continue
        given = {name: value for name, value in random_alternative(rng, model).items() if rng.random() < 0.25}
        free = [node for node in model.inputs if node.name not in given and node.scale.ordered]

        def height(node, values):
            rank = node.scale.ranks[values[node.index]]
            return rank if best else len(node.scale) - 1 - rank

        fall, steps, outcome = min(
            (-height(goal, case), sum(height(node, case) for node in free), case[goal.index])
            for _, case in cases(model, given)
        )
        found = (tiltpoint.worst_best if best else tiltpoint.best_worst)(model, given=given, count=3)
        assert (found.status, found.outcome) == (Status.OPTIMAL, goal.scale.values[outcome]), (seed, fall)
        assert found.alternatives[0].steps == steps
        for entry in found.alternatives:
            ((_, case),) = cases(model, entry.values)
            assert (case[goal.index], sum(height(node, case) for node in free)) == (outcome, entry.steps)
            assert given.items() <= entry.values.items()
            assert set(entry.moved) == {node.name for node in free if height(node, case)}


def test_extremes_take_value_names_that_are_also_targets():
    scale = ["worst", "worse", "better", "best"]
    model = Model(Attribute("goal", scale, [Attribute("a", ["1", "2", "3"])], ["worse", "worse", "better"]))
    assert tiltpoint.worst_best(model).outcome == "better"
    assert tiltpoint.best_worst(model).outcome == "worse"
    assert tiltpoint.best_worst(model).alternatives[0].values == {"a": "2"}


@pytest.mark.parametrize(
    ("given", "message"), [({"Tilage": "deep"}, 'Did you mean "Tillage"'), ({"Yield": "low"}, "aggr")]
)
def test_a_given_name_must_be_an_input(given, message):
    with pytest.raises(InputError, match=message):
        tiltpoint.distribution(tiltpoint.load(tiltpoint.example_path()), given=given)
