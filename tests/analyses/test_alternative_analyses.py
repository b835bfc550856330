"""Plus-minus analysis, selective explanation and comparison, against DEXiPy and against plain evaluation."""

import random
from contextlib import redirect_stdout
from io import StringIO

import pytest
from dexipy import analyse, dexi
from dexipy.eval import compare_two_alternatives

import tiltpoint
from tests.analyses.enumeration import cases
from tests.generate import random_alternative, random_model
from tiltpoint import Attribute, Model

RELATIONS = {0: "same", -1: "better", 1: "worse", -0.5: "better below", 0.5: "worse below", None: "different"}


class Pair:
    """One model without links, as both programs read it."""

    def __init__(self, path):
        self.ours, self.theirs = tiltpoint.load(path), dexi.read_dexi(str(path))
        self.attributes = self.theirs.attributes[1:]
        self.names = {a.id: node.name for a, node in zip(self.attributes, self.ours.nodes, strict=True)}

    def alternative(self, rng):
        given = random_alternative(rng, self.ours)
        ids = {name: key for key, name in self.names.items()}
        indices = {ids[name]: self.ours.find(name).scale.index(value) for name, value in given.items()}
        return given, self.theirs.evaluate({"name": "x", **indices})


@pytest.fixture(params=["car", "masc2", "nursery", "shuttle", "employ", "enterprise"])
def pair(request, shared):
    pair = Pair(shared / "dex" / "models" / f"{request.param}.dxi")
    assert len(pair.ours.nodes) == len(pair.ours.order)
    return pair


@pytest.fixture
def tables(monkeypatch):
    """DEXiPy prints its analyses. This gathers their columns instead."""
    found = []
    monkeypatch.setattr(analyse.utl, "table_lines", lambda columns, **_: found.append(columns) or [])
    monkeypatch.setattr(analyse, "_print_selective_explanation", lambda names, *_: found.append(names[1:]))
    with redirect_stdout(StringIO()):
        yield found


def test_plus_minus_agrees_with_dexipy(pair, tables):
    rng = random.Random(0)
    for _ in range(3):
        ours, theirs = pair.alternative(rng)
        pair.theirs.plus_minus(theirs, structure=False)
        ids, *columns = tables.pop()
        found = tiltpoint.plus_minus(pair.ours, ours)
        expected = {}
        for column in (column for column in columns if column[0] != "x"):
            for key, cell in zip(ids[2:], column[2:], strict=True):
                scale = pair.ours.find(pair.names[key]).scale
                if 0 <= (value := theirs[key] + int(column[0])) < len(scale):
                    expected[pair.names[key], scale.values[value]] = cell or found.outcome
        assert {(entry.attribute, entry.value): entry.outcome for entry in found.variations} == expected


def test_selective_explanation_agrees_with_dexipy(pair, tables):
    if not any(any(node.scale.groups) for node in pair.ours.nodes):
        pytest.skip("this model marks no value as bad or good")
    rng = random.Random(0)
    for _ in range(10):
        ours, theirs = pair.alternative(rng)
        pair.theirs.selective_explanation(theirs, structure=False)
        found = tiltpoint.selective_explanation(pair.ours, ours)
        for points, ids in zip((found.weak, found.strong), tables[-2:], strict=True):
            assert sorted(point.attribute for point in points) == sorted(pair.names[key] for key in ids)


def test_comparison_agrees_with_dexipy(pair):
    rng = random.Random(0)
    (base, their_base), *others = (pair.alternative(rng) for _ in range(12))
    found = tiltpoint.compare(pair.ours, base, [ours for ours, _ in others])
    for place, (_, theirs) in enumerate(others):
        expected = compare_two_alternatives(their_base, theirs, pair.attributes)
        assert [line.relations[place] for line in found] == [RELATIONS[sign] for sign in expected]


@pytest.mark.parametrize("method", ["set", "prob"])
def test_plus_minus_equals_evaluating_each_change_with_links_and_unknowns(method):
    for seed in range(40):
        rng = random.Random(seed)
        model = random_model(rng, intervals=seed % 2)
        start = random_alternative(rng, model, unknown=seed % 3)
        found = tiltpoint.plus_minus(model, start, method=method)
        tried = {
            (node.name, value) for node in model.inputs for value in node.scale.values if value != start[node.name]
        }
        assert {(entry.attribute, entry.value) for entry in found.variations} == tried
        for entry in found.variations:
            expected = tiltpoint.evaluate(model, start | {entry.attribute: entry.value}, method=method)["goal"]
            assert entry.outcome == (pytest.approx(expected) if isinstance(expected, dict) else expected)


@pytest.fixture(scope="module")
def farm():
    model = tiltpoint.load(tiltpoint.example_path())
    return model, dict(model.alternatives)["Ashby Grange"]


def test_steps_count_upwards_on_descending_scales_too(farm):
    model, start = farm
    found = tiltpoint.plus_minus(model, start, steps=1).variations
    assert [(e.value, e.steps) for e in found if e.attribute == "Debt"] == [("high", -1), ("low", 1)]
    assert [(e.value, e.steps) for e in found if e.attribute == "Tillage"] == [("shallow", 1)]
    assert [(e.value, e.steps) for e in found if e.attribute == "Climate"] == [("dry", None), ("wet", None)]


def test_comparison_claims_only_what_is_certain(farm):
    model, start = farm
    other = start | {"Nitrogen rate": 180, "Tillage": ["shallow", "none"], "Debt": None, "Climate": "wet"}
    found = {line.attribute: line.relations[0] for line in tiltpoint.compare(model, start, other)}
    assert [found[name] for name in ("Nitrogen rate", "Nitrogen load", "Tillage", "Debt", "Climate")] == [
        "better",
        "better below",
        "better",
        "unclear",
        "different",
    ]


def test_scale_ends_are_the_points_of_a_model_without_groups():
    scale = ["low", "mid", "high"]
    model = Model(Attribute("top", scale, [Attribute(name, scale) for name in "abc"], lambda a, b, c: a))
    found = tiltpoint.selective_explanation(model, {"a": "low", "b": "high", "c": ["low", "mid"]})
    assert [(p.attribute, p.depth, p.certain) for p in found.weak] == [
        ("top", 0, True),
        ("a", 1, True),
        ("c", 1, False),
    ]
    assert [(p.attribute, p.depth, p.parent) for p in found.strong] == [("b", 0, "top")]


def test_effects_claim_only_what_holds_in_every_case():
    seen = set()
    for seed in range(200):
        rng = random.Random(seed)
        model = random_model(rng, intervals=seed % 2)
        start, goal = random_alternative(rng, model, unknown=seed % 2), model.goal()
        before = {values[goal.index] for _, values in cases(model, start)}
        for entry in tiltpoint.plus_minus(model, start).variations:
            after = {values[goal.index] for _, values in cases(model, start | {entry.attribute: entry.value})}
            rises = {goal.scale.ranks[new] - goal.scale.ranks[old] for old in before for new in after}
            holds = {
                "same": len(before | after) == 1,
                "better": min(rises) > 0,
                "worse": max(rises) < 0,
                "different": not goal.scale.ordered and before.isdisjoint(after),
            }
            assert entry.effect == next((effect for effect in holds if holds[effect]), "unclear"), seed
            seen.add(entry.effect)
    assert len(seen) == 5
