import json
import random
from itertools import product

import numpy as np
import pandas as pd
import polars as pl
import pytest

import tiltpoint
from tests.analyses.enumeration import cases, weights_of
from tests.generate import random_alternative, random_model
from tiltpoint import Attribute, InputError, Model
from tiltpoint.engine.circuit.compile import compiled
from tiltpoint.engine.evaluate import evaluator as evaluating
from tiltpoint.engine.evaluate import joint, weigh
from tiltpoint.engine.evaluate.evaluator import evaluator_of_all
from tiltpoint.engine.evaluate.methods import METHODS
from tiltpoint.model.alternatives import Alternatives, encode


def enumerated(model, alternative, method):
    """Every attribute's weights, from each case in turn."""
    found = {node.index: np.zeros(len(node.scale)) for node in model.order}
    given = {node: weights_of(node, alternative[node.name]) for node in model.inputs}
    if method == "fuzzynorm":
        given = {node: weights / weights.max() for node, weights in given.items()}
    below = {node: model.inputs_of(node) for node in model.order}
    for chance, values in cases(model, alternative):
        for node in model.order:
            weights, value = found[node.index], values[node.index]
            if method == "prob":
                weights[value] += chance
            else:
                grade = 1 if method == "set" else min(given[leaf][values[leaf.index]] for leaf in below[node])
                weights[value] = max(weights[value], grade)
    return found


@pytest.mark.parametrize("method", METHODS)
def test_evaluation_is_exact_across_links(method):
    differing = 0
    for seed in range(120):
        rng = random.Random(seed)
        model = random_model(rng, intervals=seed % 3)
        alternative = random_alternative(rng, model, unknown=seed % 4)
        found = tiltpoint.evaluate(model, alternative, method=method)
        expected = enumerated(model, alternative, method)
        for node in model.order:
            assert weights_of(node, found[node.name]) == pytest.approx(expected[node.index]), (seed, node.name)
        differing += found != tiltpoint.evaluate(model, alternative, method=method, like_dexi=True)
    assert differing > 3, "the cases should include some in which DEXi's way is wrong"


@pytest.mark.parametrize(("method", "like_dexi"), list(product(METHODS, [False, True])))
def test_a_table_gives_what_its_rows_give(method, like_dexi, monkeypatch):
    monkeypatch.setattr(evaluating, "_BLOCK_ROWS", 5)
    for seed in range(15):
        rng = random.Random(seed)
        model = random_model(rng, inputs=4 + seed, intervals=seed % 3)
        rows = [encode(model, random_alternative(rng, model, unknown=rng.randrange(6)), ()) for _ in range(12)]
        evaluator = evaluator_of_all(model, None, method, like_dexi)
        columns = evaluator.many(Alternatives.of(model, rows))
        for number, row in enumerate(rows):
            alone = evaluator.one(row)
            for column in columns:
                found = weights_of(column.node, column.outcomes[column.codes[number]])
                assert found == pytest.approx(weights_of(column.node, alone[column.node.name]))


@pytest.mark.parametrize(("method", "room"), list(product(METHODS, [0, 2000, joint.MAX_GROUP_CELLS])))
def test_a_table_equals_enumeration_in_one_pass_in_parts_and_by_circuit(method, room, monkeypatch):
    monkeypatch.setattr(joint, "MAX_GROUP_CELLS", room)
    circuits = []
    monkeypatch.setattr(weigh, "compiled", lambda *arguments: circuits.append(arguments) or compiled(*arguments))
    for seed in range(25):
        rng = random.Random(seed)
        model = random_model(rng, intervals=seed % 3)
        rows = [random_alternative(rng, model, unknown=count % 4) for count in range(8)]
        encoded = Alternatives.of(model, [encode(model, row, ()) for row in rows])
        columns = evaluator_of_all(model, None, method, False).many(encoded)
        for number, row in enumerate(rows):
            expected = enumerated(model, row, method)
            for column in columns:
                found = weights_of(column.node, column.outcomes[column.codes[number]])
                assert found == pytest.approx(expected[column.node.index]), (seed, number, column.node.name)
    assert bool(circuits) == (room == 0)


def test_the_pass_and_the_circuit_agree_on_models_too_large_to_enumerate(monkeypatch):
    for seed in range(40):
        rng = random.Random(seed)
        model = random_model(rng, inputs=14, intervals=seed % 3)
        alternative = random_alternative(rng, model, unknown=2 + seed % 8)
        by_pass = tiltpoint.evaluate(model, alternative, method="prob")
        with monkeypatch.context() as patch:
            patch.setattr(joint, "MAX_GROUP_CELLS", 0)
            by_circuit = tiltpoint.evaluate(model, alternative, method="prob")
        for node in model.order:
            assert weights_of(node, by_pass[node.name]) == pytest.approx(weights_of(node, by_circuit[node.name]))


def test_a_membership_below_one_caps_only_what_depends_on_it():
    scale = ["no", "yes"]
    shared, other = Attribute("x", scale), Attribute("y", scale)
    first = Attribute("first", scale, [shared, other], max)
    second = Attribute("second", scale, [shared, shared], min)
    model = Model(Attribute("top", scale, [first, second], min))
    found = tiltpoint.evaluate(model, {"x": {"no": 1, "yes": 0.7}, "y": {"no": 0.3}}, method="fuzzy")
    assert (found["second"], found["top"]) == ({"no": 1, "yes": 0.7}, {"no": 0.3, "yes": 0.3})


def test_like_dexi_matches_the_engine_of_dexi_on_every_shared_model(shared):
    paths = sorted((shared / "dex" / "expected").glob("*.json"))
    assert len(paths) >= 56
    for path in paths:
        expected = json.loads(path.read_text(encoding="utf-8"))
        model = tiltpoint.load(shared / "dex" / "models" / expected["model"])
        checks = {"set": [(_from_sets(model, row), row) for row in expected["crisp"] + expected["sets"]]}
        for method in ("prob", "fuzzy", "fuzzynorm"):
            checks[method] = [
                (_from_weights(model, case["inputs"]), case[method]) for case in expected["distributions"]
            ]
        for method, pairs in checks.items():
            rows = Alternatives.of(model, [encode(model, alternative, ()) for alternative, _ in pairs])
            for column in evaluator_of_all(model, None, method, True).many(rows):
                node = column.node
                for code, (_, row) in zip(column.codes, pairs if node.children else (), strict=False):
                    found, wanted = column.outcomes[code], row[node.index]
                    if wanted is None:
                        assert found is None, (path.name, node.name)
                    elif method == "set":
                        assert np.flatnonzero(weights_of(node, found)).tolist() == wanted, (path.name, node.name)
                    else:
                        assert abs(weights_of(node, found) - wanted).max() < 1e-6, (path.name, node.name, method)


def _from_sets(model, row):
    def value(node, cell):
        return [node.scale.values[index] for index in cell] if isinstance(cell, list) else cell

    return {node.name: value(node, row[node.index]) for node in model.inputs}


def _from_weights(model, inputs):
    def value(node, cell):
        return dict(zip(node.scale.values, cell, strict=True)) if isinstance(cell, list) else cell

    return {node.name: value(node, cell) for node, cell in zip(model.inputs, inputs, strict=True)}


def test_an_unfinished_part_stops_only_what_depends_on_it():
    scale = ["no", "yes"]
    done = Attribute("done", scale, [Attribute("a", scale)], scale)
    model = Model(Attribute("top", scale, [done, Attribute("open", scale, [Attribute("b", scale)])], max))
    assert tiltpoint.evaluate(model, {"a": "yes", "b": "no"}) == {
        "top": None,
        "done": "yes",
        "a": "yes",
        "open": None,
        "b": "no",
    }
    assert tiltpoint.evaluate(model, {"a": "no"})["done"] == "no"
    with pytest.raises(InputError, match='depends on "open", which has no rules'):
        tiltpoint.evaluate(model, {"a": "no"}, goal="top")


def test_a_missing_input_or_an_unknown_method_is_refused():
    model = tiltpoint.load(tiltpoint.example_path())
    with pytest.raises(InputError, match="no value for"):
        tiltpoint.evaluate(model, {"Tillage": "deep"})
    with pytest.raises(InputError, match="Choose one of: set, prob"):
        tiltpoint.evaluate(model, model.alternatives[0][1], method="probability")


@pytest.mark.parametrize("read", [pl.read_csv, pd.read_csv])
def test_frames_come_back_with_a_column_for_each_aggregate(read):
    model = tiltpoint.load(tiltpoint.example_path())
    frame = read(tiltpoint.example_path("farms.csv"))
    found = tiltpoint.evaluate_all(model, frame)
    assert type(found) is type(frame)
    assert list(found["Region"]) == list(frame["Region"])
    assert list(found["Sustainability"])[7:10] == ["good", "weak;fair;good", "fair"]
    chances = tiltpoint.evaluate_all(model, frame, method="prob")["Sustainability = good"]
    assert list(chances)[7:10] == pytest.approx([1, 2 / 27, 0])
    assert len(tiltpoint.evaluate_all(model, frame.head(0))) == 0


def test_memberships_below_one_pass_through_rules_and_links():
    scale = ["no", "yes"]
    shared = Attribute("x", scale)
    faint = Attribute("faint", scale, [shared], [{"no": 0.6}, {"no": 0.2, "yes": 0.9}])
    model = Model(Attribute("agree", scale, [faint, shared], ["yes", "no", "no", "yes"]))
    rows = [{"x": "no"}, {"x": {"no": 0.5, "yes": 0.1}}, {"x": {"yes": 0.4}}]
    expected = [{"yes": 0.6}, {"no": 0.1, "yes": 0.5}, {"no": 0.2, "yes": 0.4}]
    assert [tiltpoint.evaluate(model, row, method="fuzzy")["agree"] for row in rows] == expected
    table = Alternatives.of(model, [encode(model, row, ()) for row in rows])
    top = evaluator_of_all(model, None, "fuzzy", False).many(table)[0]
    assert [top.outcomes[code] for code in top.codes] == expected
