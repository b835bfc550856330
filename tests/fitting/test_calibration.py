"""Calibration finds planted edits, leaves a true model alone, and agrees with enumeration."""

import json
import random
from itertools import combinations, product

import numpy as np
import polars as pl
import pytest

import tiltpoint
from tests.fitting.simulate import classes, errors, labelled
from tests.generate import random_model
from tiltpoint import Attribute, InputError, Model
from tiltpoint.fitting import folds
from tiltpoint.fitting.cases import complete
from tiltpoint.fitting.moves import frozen_knobs
from tiltpoint.fitting.network import Network
from tiltpoint.fitting.observations import from_user_frame
from tiltpoint.fitting.proposals import already_made
from tiltpoint.fitting.scores import Landscape
from tiltpoint.fitting.search import Descent

SOIL = ("Soil health", {"Erosion risk": "high", "Organic matter": "stable"}, "fair")
LEVELS = ["low", "mid", "high"]


def landscape_of(model, frame, observed="seen"):
    data = from_user_frame(model, frame, observed, None, None, None)
    network = Network(data)
    cases = complete(data, network.grids, np.random.default_rng(0))
    return Landscape(network, cases, len(data), frozen_knobs(network, ()))


def conflicts(model):
    return {node.name for node in model.order if node.children and tiltpoint.rules(model, node.name).conflicts}


def mean_of(name, *children):
    return Attribute(name, LEVELS, children, lambda *own: LEVELS[sum(map(LEVELS.index, own)) // len(own)])


@pytest.fixture(scope="module")
def small():
    a, b, c, d = (Attribute(name, LEVELS) for name in "ABCD")
    return Model(mean_of("G", mean_of("L", a, b), mean_of("R", c, d)))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", range(12))
def test_one_pass_scores_each_edit_as_making_it_would(seed):
    """With links, interval rules, and several observed aggregates."""
    rng = random.Random(seed)
    model = random_model(rng, intervals=2 * (seed % 2))
    observed = [model.goal(), rng.choice([node for node in model.cone(model.goal()) if node.children])]
    frame = pl.DataFrame({node.name: rng.choices(node.scale.values, k=40) for node in (*model.inputs, *observed)})
    landscape = landscape_of(model, frame, [node.name for node in observed])
    start = landscape.at(frozenset())
    saved = [
        (start.losses - landscape.losses(frozenset([edit]))).sum() for edit in range(len(landscape.network.knob_of))
    ]
    assert start.gains(np.ones(40))[:-1] == pytest.approx(saved, abs=1e-6)


def test_each_move_of_a_threshold_is_scored_as_the_edited_model_evaluates(farm, survey):
    frame = survey.rename({"Assessed": "seen"}).drop("alternative")
    landscape = landscape_of(farm, frame)
    network, start = landscape.network, landscape.at(frozenset())
    (step,) = (step for step in network.steps if step.cuts)
    gains, grid = start.gains(np.ones(400)), network.grids[step.node.arguments[0]]
    for edit in [edit for edit in start.moves[0] if step.cuts.start <= network.knob_of[edit] < step.cuts.stop][::9]:
        point = landscape.at(frozenset([edit]))
        assert gains[edit] == pytest.approx((start.losses - point.losses).sum())
        moved = farm.with_thresholds("Nitrogen load", [grid[place] for place in point.settings[step.cuts]])
        assert errors(moved, frame) == np.count_nonzero(point.case_losses)


@pytest.mark.parametrize("seed", range(6))
def test_the_fit_for_one_and_two_edits_is_that_of_enumeration(small, seed):
    rng = random.Random(seed)
    truth = small
    for name in "GLR":
        truth = truth.with_rules(name, [rng.choice(LEVELS)], rows=[rng.randrange(9)], derive=False)
    landscape = landscape_of(small, labelled(truth, 150, seed, noise=0.15))
    network, weights = landscape.network, np.ones(150)

    def monotone(edits):
        tables = network.settings(edits).reshape(3, 3, 3)
        return (np.diff(tables, axis=1) >= 0).all() and (np.diff(tables, axis=2) >= 0).all()

    for most in (1, 2):
        every = filter(monotone, map(frozenset, combinations(range(len(network.knob_of)), most)))
        found = Descent(landscape, weights, most, price=1e-3).run().best()
        assert monotone(found)
        assert landscape.at(found).losses.sum() == pytest.approx(min(landscape.at(own).losses.sum() for own in every))


def test_planted_edits_are_found_with_the_rows_that_they_mend(farm, survey):
    frame = survey.rename({"Assessed": "seen"}).drop("alternative")
    found = tiltpoint.calibrate(farm, frame, observed="seen")
    rule, cut = found.edits
    assert (rule.attribute, rule.when, rule.after, rule.recurs) == (*SOIL, 1)
    assert [own.at for own in found.model.find("Nitrogen load").bands[0]] == [120, pytest.approx(200, abs=8)]
    rows = list(zip(frame["seen"], classes(farm.edited(cut.record), frame), classes(found.model, frame), strict=True))
    assert list(rule.mends) == [row for row, (seen, old, new) in enumerate(rows) if old != seen == new]
    assert list(rule.breaks) == [row for row, (seen, old, new) in enumerate(rows) if old == seen != new]
    assert found.before == 0.84 < found.after <= 1 - errors(found.model, frame) / 400
    replayed = farm.edited(*json.loads(json.dumps(found.records)))
    assert classes(replayed, frame) == classes(found.model, frame)


@pytest.mark.parametrize(("noise", "gaps"), list(product([0.1, 0.4], [0, 0.15])))
def test_a_true_model_is_left_alone(farm, noise, gaps):
    found = tiltpoint.calibrate(farm, labelled(farm, 500, noise=noise, gaps=gaps), observed="seen")
    assert (found.model, found.edits, found.after) == (farm, (), found.before)


def test_an_edit_is_found_through_gaps(farm):
    frame = labelled(farm.with_rule(*SOIL), 600, noise=0.05, gaps=0.08)
    assert [(e.attribute, e.when, e.after) for e in tiltpoint.calibrate(farm, frame, observed="seen").edits] == [SOIL]


@pytest.mark.parametrize("count", [300, 3000])
def test_edits_that_help_only_together_are_found(count):
    """The goal is the lesser of two, and neither is ever high until both have an edit."""
    parts = [Attribute(n, LEVELS, [Attribute(n + "1", LEVELS)], ["low", "mid", "mid"]) for n in "LR"]
    model = Model(Attribute("G", LEVELS, parts, lambda *own: min(own, key=LEVELS.index)))
    truth = model.with_rule("L", {"L1": "high"}, "high").with_rule("R", {"R1": "high"}, "high")
    found = tiltpoint.calibrate(model, labelled(truth, count, noise=0.1), observed="seen")
    assert sorted(edit.attribute for edit in found.edits) == ["L", "R"]
    assert errors(found.model, labelled(truth, 200, 1)) == 0


def test_order_is_kept_even_against_the_data_and_edits_say_what_they_need(small):
    truth = small.with_rule("G", "L = mid and R >= mid", "high").with_rule("G", "L = high and R = low", "low")
    truth = truth.with_rule("G", "L = mid and R = low", "mid")
    found = tiltpoint.calibrate(small, labelled(truth, 800), observed="seen")
    assert found.edits
    assert conflicts(truth) == {"G"}
    assert not conflicts(found.model)
    assert any(edit.needs for edit in found.edits)
    for edit in found.edits:
        assert not conflicts(small.edited(*(found.edits[place].record for place in edit.needs), edit.record))


@pytest.mark.parametrize("freeze", ["Soil health", ["Soil health: Erosion risk = high"], {SOIL[0]: SOIL[1]}])
def test_frozen_rules_and_thresholds_stay(farm, survey, freeze):
    found = tiltpoint.calibrate(farm, survey, observed="Assessed", freeze=freeze)
    assert SOIL[:2] not in [(edit.attribute, edit.when) for edit in found.edits]
    found = tiltpoint.calibrate(farm, survey, observed="Assessed", freeze="Nitrogen rate")
    assert found.model.find("Nitrogen load").bands[0] == farm.find("Nitrogen load").bands[0]


def test_the_number_of_edits_can_be_limited(farm, survey):
    assert [len(tiltpoint.calibrate(farm, survey, observed="Assessed", max_edits=n).edits) for n in (0, 1)] == [0, 1]
    with pytest.raises(InputError, match="from 0 up"):
        tiltpoint.calibrate(farm, survey, observed="Assessed", max_edits=-1)


def test_one_odd_site_justifies_no_edit_when_sites_are_kept_together(farm):
    odd = labelled(farm.with_rule(*SOIL), 2000).filter(pl.col("Slope") == "steep", pl.col("Tillage") == "deep")
    usual = labelled(farm, 400, 1).filter(pl.col("Slope") == "flat").with_columns(site=pl.int_range(pl.len()) % 4)
    frame = pl.concat([usual, odd.with_columns(site=pl.lit(9, pl.Int64))])
    assert tiltpoint.calibrate(farm, frame.drop("site"), observed="seen").edits
    assert not tiltpoint.calibrate(farm, frame, observed="seen", group="site").edits
    unit = np.repeat(np.arange(9), np.arange(1, 10))
    assert len(set(zip(unit, folds.split(unit, np.random.default_rng(0)), strict=True))) == 9


def test_an_undecided_rule_gets_the_result_that_the_rows_show(small):
    rule = ("G", {"L": "mid", "R": "low"})
    found = tiltpoint.calibrate(small.with_rule(*rule, ["low", "mid"]), labelled(small, 300), observed="seen")
    assert errors(found.model, labelled(small, 200, 1)) == 0


def test_from_scratch_needs_no_rules_and_says_which_no_row_supports(small):
    a, b, c, d = (Attribute(name, LEVELS) for name in "ABCD")
    bare = Model(Attribute("G", LEVELS, [Attribute("L", LEVELS, [a, b]), Attribute("R", LEVELS, [c, d])]))
    frame = labelled(small, 900).filter((pl.col("A") != "low") | (pl.col("B") != "low"))
    with pytest.raises(InputError, match=r"has no rules.*from_scratch=True"):
        tiltpoint.calibrate(bare, frame, observed="seen")
    found = tiltpoint.calibrate(bare, frame, observed="seen", from_scratch=True)
    assert (found.learned, found.before, conflicts(found.model)) == (27, None, set())
    assert errors(found.model, labelled(small, 300, 1)) == 0
    assert ("L", {"A": "low", "B": "low"}) in [(rule.attribute, rule.when) for rule in found.unsupported]
    assert found.after == 1


def test_from_scratch_gives_up_the_order_only_where_the_model_has_none_and_the_rows_insist():
    model = Model(mean_of("G", Attribute("A", LEVELS), Attribute("B", LEVELS)))
    frame = labelled(model.with_rule("G", "A = high and B = high", "low"), 2600)
    assert not conflicts(tiltpoint.calibrate(model, frame, observed="seen", from_scratch=True).model)
    found = tiltpoint.calibrate(model.without_rule("G"), frame, observed="seen", from_scratch=True)
    assert errors(found.model, frame) == 0
    assert found.notes[0].startswith("Not monotone")


def test_from_scratch_takes_links_numbers_gaps_and_frozen_tables(farm):
    frame = labelled(farm, 2600, gaps=0.01)
    found = tiltpoint.calibrate(farm, frame, observed="seen", from_scratch=True, freeze=["Yield", "Running costs"])
    assert errors(found.model, labelled(farm, 1000, 1)) < 150
    assert conflicts(found.model) == conflicts(farm)
    assert {rule.attribute for rule in tiltpoint.diff(farm, found.model, shares=False).rules}.isdisjoint({"Yield"})


def test_the_command_never_overwrites_the_model_unasked(cli, example, farm, farms):
    words, given = (
        ("calibrate", "farm.dxi", "survey.csv", "--observed", "Assessed"),
        (example / "farm.dxi").read_bytes(),
    )
    refused = cli(*words, "--output", "./farm.dxi")
    assert (refused.status, "--overwrite" in refused.err, (example / "farm.dxi").read_bytes()) == (2, True, given)
    edits = json.loads(cli(*words, "--output", "new.dxi", "--format", "json").out)["edits"]
    assert edits[0]["mends"][0] == "Farm 7"
    assert tiltpoint.evaluate_all(tiltpoint.load("new.dxi"), farms.drop("Region")).equals(
        tiltpoint.evaluate_all(farm.edited(*(edit["record"] for edit in edits)), farms.drop("Region"))
    )
    assert cli(*words, "--output", "farm.dxi", "--overwrite").status == 0
    assert "Nothing is changed" in cli(*words).out


def test_proposals_are_known_in_a_model_until_it_has_other_edits(farm, survey):
    offers = [[edit.record] for edit in tiltpoint.calibrate(farm, survey, observed="Assessed").edits]
    assert already_made(farm, farm.edited(*offers[1]), offers) == [False, True]
    assert already_made(farm, farm.with_reversed("Soil health"), offers) is None


@pytest.mark.filterwarnings("ignore::tiltpoint.InputWarning")
@pytest.mark.parametrize("seed", range(25))
def test_any_model_keeps_its_order_and_fits_no_worse(seed):
    """Labels come from other rules, on models with links and with descending and unordered scales."""
    rng = random.Random(seed)
    model = truth = random_model(rng, monotone=True)
    for node in rng.choices([node for node in model.order if node.children], k=4):
        row = rng.randrange(len(node.rules.weights))
        truth = truth.with_rules(node.name, [rng.choice(node.scale.values)], rows=[row], derive=False)
    frame = labelled(truth, 120, seed).with_columns(site=pl.int_range(pl.len()) % 3)
    found = tiltpoint.calibrate(model, frame, observed="seen", group="site", seed=seed)
    assert conflicts(found.model) <= conflicts(model)
    assert errors(found.model, frame) <= errors(model, frame) - len(found.edits)
