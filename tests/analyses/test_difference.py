import json
import random
from collections import Counter
from itertools import product

import numpy as np
import pytest

import tiltpoint
from tests.generate import plainly, random_model, rule_cases
from tests.model.test_edits import walk
from tests.samples import farm as sample
from tiltpoint import Attribute, Model, check, diff, evaluate
from tiltpoint.analyses import shifts
from tiltpoint.analyses.difference_wording import difference_document


def combinations(*models):
    scales = {}
    for node in (node for model in models for node in model.inputs):
        scales[node.name] = [value for value in scales.get(node.name, node.scale.values) if value in node.scale.values]
    return [dict(zip(scales, values, strict=True)) for values in product(*scales.values())]


def members(outcome):
    return frozenset([outcome] if isinstance(outcome, str) else outcome)


@pytest.mark.parametrize("circuit", [True, False])
@pytest.mark.parametrize("seed", range(40))
def test_shares_equal_enumeration(seed, circuit, monkeypatch):
    rng = random.Random(seed)
    old = new = random_model(rng, intervals=seed % 3)
    new = new.with_value("x0", "more", like="v0").with_attribute("z", ["a", "b"], under="goal").with_reversed("x1")
    for node in rng.choices([node for node in new.order if node.children], k=3):
        new = new.with_rules(node.name, [rng.choice(node.scale.values)], rows=[rng.randrange(len(node.rules.weights))])
    if not circuit:
        monkeypatch.setattr(shifts, "compiled", lambda *_: None)

    def outcomes(row):
        return members(evaluate(old, row)["goal"]), members(evaluate(new, row)["goal"])

    rows, found = combinations(old, new), diff(old, new)
    counts = Counter(map(outcomes, rows))
    shares = {(members(shift.before), members(shift.after)): shift.share for shift in found.shifts}
    assert shares == pytest.approx({pair: count / len(rows) for pair, count in counts.items()})
    assert (found.share, found.error) == (pytest.approx(sum(share for (a, b), share in shares.items() if a != b)), 0)
    assert all(outcomes(s.example) == (members(s.before), members(s.after)) for s in found.shifts)


@pytest.mark.parametrize("seed", range(20))
def test_any_two_versions_can_be_compared(seed, farm, farms):
    for _, _, new in list(walk(random.Random(seed), farm, 12))[::3]:
        for found in (diff(farm, new, farms), diff(new, farm, farms)):
            assert list(difference_document(found))
            assert found.goal is None or sum(shift.share for shift in found.shifts) == pytest.approx(1)


def test_a_sample_states_its_error(farm, monkeypatch):
    new = farm.with_rule(
        "Economy", {"Profit": farm.find("Profit").scale.values[1]}, farm.find("Economy").scale.values[0]
    )
    exact = diff(farm, new)
    monkeypatch.setattr(shifts, "compiled", lambda *_: None)
    monkeypatch.setattr(shifts, "SAMPLE", 5000)
    found = diff(farm, new)
    assert exact.error == 0 < abs(found.share - exact.share) < found.error < 0.02


def test_edits_that_keep_the_meaning_change_no_outcome(farm, farms):
    best = farm.goal().scale.values[-1]
    new = farm.with_value("Slope", "very steep", like="steep").with_name("Slope", "Pente").with_input("Profit")
    new = new.with_value_name("Sustainability", best, "top").with_reversed("Economy").with_name("Sustainability", "All")
    found = diff(farm, new, farms)
    assert (found.share, found.rules, found.rows, found.total) == (0, (), (), 12)
    assert {(r.before, r.after) for r in found.attributes if r.kind == "renamed"} == {
        ("Slope", "Pente"),
        ("Sustainability", "All"),
    }
    assert {(r.attribute, r.kind) for r in found.scales} == {
        ("All", "values"),
        ("Economy", "values"),
        ("Economy", "order"),
        ("Pente", "values"),
    }


def test_moved_thresholds_move_rows():
    old, rows = sample(), {"Qualité de l'eau": "élevée", "Herd": "more", "Doors": "4"}
    found = diff(old, old.with_thresholds("Load", [80, 100]), {str(n): rows | {"Nitrogen": n} for n in (90, 110, 130)})
    assert [(row.alternative, row.before, row.after) for row in found.rows] == [("110", "fine", "fair")]
    assert [(r.when, r.before, r.after) for r in found.rules] == [
        ({"Nitrogen": "above 100 and below 120 kg/ha"}, "low", "high")
    ]


def test_the_command(example, cli, farm, farms):
    new = farm.with_rule(
        "Soil health", {"Erosion risk": "high", "Organic matter": "stable"}, farm.find("Soil health").scale.values[-1]
    )
    tiltpoint.save(new, "new.dxi")
    found = json.loads(cli("diff", "farm.dxi", "new.dxi", "farms.csv", "--format", "json").out)
    before, after = (tiltpoint.evaluate_all(model, farms)["Sustainability"] for model in (farm, new))
    assert [row["row"] for row in found["rows"]] == np.flatnonzero(before != after).tolist()
    assert (len(found["rules"]), found["share"]) == (1, pytest.approx(diff(farm, new).share))
    assert "are the same" in cli("diff", "farm.dxi", "farm.dxi").out
    assert cli("diff", "farm.dxi", "new.dxi", "--output", "farm.dxi").status == 2
    assert cli("diff", "farm.dxi", "new.dxi", "--format", "csv").out.count("\nrule,") == 1


@pytest.mark.parametrize("seed", range(60))
def test_checks_equal_enumeration(seed):
    model = random_model(random.Random(seed), intervals=seed % 2)
    cases = [rules for _, rules in rule_cases(model)]
    rows = list(product(*(range(len(node.scale)) for node in model.inputs)))
    worlds = {row: [plainly(model, row, rules) for rules in cases] for row in rows}
    every, expected = [world for own in worlds.values() for world in own], set()
    for node in model.order:
        if node.children:
            fired = {np.ravel_multi_index([w[a] for a in node.arguments], node.rules.shape) for w in every}
            if idle := tuple(sorted(set(range(len(node.rules.weights))) - fired)):
                expected.add((node.name, "never fires", idle))
            if len({world[node.index] for world in every}) < len(node.scale):
                expected.add((node.name, "never reached", ()))
    outcome = {row: {world[model.goal().index] for world in own} for row, own in worlds.items()}
    for p, node in enumerate(model.inputs):
        if all(outcome[row] == outcome[(*row[:p], 0, *row[p + 1 :])] for row in rows):
            expected.add((node.name, "never matters", ()))
    assert {(found.attribute, found.kind, found.rules) for found in check(model)} == expected


def test_an_input_that_rarely_matters_is_not_reported(cli, tmp_path):
    top = Attribute("x0", ["no", "yes"])
    for n in range(1, 40):
        top = Attribute(f"a{n}", ["no", "yes"], [top, Attribute(f"x{n}", ["no", "yes"])], min)
    tiltpoint.save(Model(top).with_attribute("idle", ["a", "b"], under="a5"), path := tmp_path / "m.dxi")
    found = json.loads(cli("show", path, "--check", "--format", "json").out)["findings"]
    assert [(each["attribute"], each["kind"]) for each in found] == [("idle", "never matters")]
