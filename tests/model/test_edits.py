import json
import random

import dexipy.dexi
import numpy as np
import pytest

import tiltpoint
from tests.editing import random_edit, state
from tests.generate import random_alternative, random_model
from tests.model.test_dexi_conventions import FILES, again
from tests.samples import farm as sample
from tiltpoint import Attribute, InputError, Model, Order, Scale, evaluate, load
from tiltpoint.analyses.saving import model_bytes
from tiltpoint.model.dexi.reading import parse_model
from tiltpoint.model.edits.draft import EDITS
from tiltpoint.model.filling import conflicts

LEVELS = ["low", "medium", "high"]
ORDERS = {"asc": Order.ASCENDING, "desc": Order.DESCENDING, "none": Order.UNORDERED}


def blank():
    model = Model().with_attribute("Buy", ["no", "maybe", "yes"])
    return model.with_attribute("Price", LEVELS, under="Buy", order="descending").with_attribute(
        "Safety", LEVELS, under="Buy"
    )


def results(model, name="Buy"):
    return ["".join(str(v) for v in np.flatnonzero(row)) for row in model.find(name).rules.allowed]


def walk(rng, model, steps):
    """Each accepted edit, with the models before and after."""
    for _ in range(steps):
        edit, before = json.loads(json.dumps(random_edit(rng, model))), state(model)
        try:
            new = model.edited(edit)
        except InputError:
            new = None
        assert state(model) == before
        if new is not None:
            yield edit, model, new
            model = new


def with_stored(rng, model):
    model.alternatives = tuple((f"A{n}", random_alternative(rng, model, unknown=n)) for n in range(3))
    return model


@pytest.mark.parametrize("seed", range(60))
def test_what_is_saved_after_random_edits_is_what_was_in_memory(seed, farm):
    rng = random.Random(seed)
    first = [farm, Model(), sample(), again(with_stored(rng, random_model(rng, intervals=2)))][min(seed % 6, 3)]
    first.name = first.name or "New"
    steps = list(walk(rng, first, 25))
    for edit, _, new in steps:
        assert state(again(new)) == state(new), edit
    assert state(first.edited(*(edit for edit, _, _ in steps))) == state(steps[-1][2])


def test_every_outside_model_is_saved_as_it_is_with_and_without_edits(shared):
    for path in sorted((shared / "dex" / "models").glob("*.dxi")):
        model = load(path)
        assert state(again(model)) == state(model), path.name
        assert state(model.with_description(None, model.description)) == state(model), path.name
        edited = [new for _, _, new in walk(random.Random(path.name), model, 5)] or [model]
        assert state(again(edited[-1])) == state(edited[-1]), path.name


@pytest.mark.parametrize("seed", range(20))
def test_dexipy_evaluates_an_edited_model_alike(seed):
    rng = random.Random(seed)
    model = random_model(rng, links=False)
    for _, _, new in walk(rng, model, 12):
        if not (new.faults or new.linking or any(node.continuous for node in new.nodes)) and new.default_goal:
            model = new
    theirs = dexipy.dexi.read_dexi_from_string(model_bytes(model.with_name(None, "m")).decode())
    ids = dict(zip((node.name for node in model.nodes), theirs.att_ids[1:], strict=True))
    for row in (random_alternative(rng, model) for _ in range(5)):
        found = theirs.evaluate({ids[name]: model.find(name).scale.index(value) for name, value in row.items()})
        found, ours = found[ids[model.goal().name]], evaluate(model, row, like_dexi=True)[model.goal().name]
        members = {found} if isinstance(found, int) else set(found)
        assert members == {model.goal().scale.index(name) for name in ([ours] if isinstance(ours, str) else ours)}


@pytest.mark.parametrize("seed", range(25))
def test_edits_that_keep_the_meaning_do_and_can_be_undone(seed):
    rng = random.Random(seed)
    model = again(with_stored(rng, random_model(rng, intervals=1)))
    node = rng.choice(model.order)
    name, value, parent = node.name, node.scale.values[0], model.goal()
    child = model.nodes[parent.arguments[0]].name
    pairs = [
        (model.with_reversed(name), lambda m: m.with_reversed(name)),
        (model.with_value_moved(name, value, 1), lambda m: m.with_value_moved(name, value, 0)),
        (model.with_value(name, "new", like=value), lambda m: m.without_value(name, "new")),
        (model.with_value(name, "new", like=value), lambda m: m.with_values_merged(name, [value, "new"])),
        (model.with_attribute("z", LEVELS, under="goal", position=0), lambda m: m.without_attribute("z")),
        (model.with_copy(child, "z", under="goal"), lambda m: m.without_attribute("z")),
    ]
    if len(set(parent.arguments)) == len(parent.arguments):
        moved = model.with_moved(child, to="goal", under="goal")
        pairs.append((moved, lambda m: m.with_moved(child, to="goal", under="goal", position=0)))
    for new, undo in pairs:
        assert not new.notes
        for row in (random_alternative(rng, model) for _ in range(10)):
            before, after = (
                evaluate(model, row)["goal"],
                evaluate(new, dict.fromkeys(n.name for n in new.inputs) | row)["goal"],
            )
            assert before == after or set(before) == set(after)
        assert state(undo(new)) == state(model)


def test_filling_agrees_with_dexis_library(shared):
    """Where that mishandles descending scales, a table must fill as its mirror image does."""

    def filled(case, turn=False):
        inputs = [
            Attribute(f"x{i}", Scale(list("abcdefg"[:n]), ORDERS[o]))
            for i, (n, o) in enumerate(zip(case["sizes"], case["orders"], strict=True))
        ]
        names = list("abcdefg"[: case["result_size"]])
        model = Model(Attribute("y", Scale(names, ORDERS[case["result_order"]]), inputs))
        model = model.with_rules(
            "y", [names[lo : hi + 1] for _, lo, hi in case["entered"]], rows=[e[0] for e in case["entered"]]
        )
        turned = [node.name for node in model.nodes if turn and node.scale.order is Order.DESCENDING]
        mirror = [{"edit": "with_reversed", "attribute": name} for name in turned]
        options = {"dominance": case["dominance"], "weights": case["weights"], "rounding": case["rounding"] or 1}
        return model.edited(*mirror).with_filling("y", **options).edited(*mirror)

    for case in json.loads((shared / "dex" / "expected-editing" / "fill.json").read_bytes()):
        model = filled(case)
        assert results(model, "y") == results(filled(case, turn=True), "y")
        if "desc_result" not in case["kind"] and case["kind"] != "weights desc_child":
            ends = [(int(row[0]), int(row[-1])) for row in results(model, "y")]
            assert ends == list(zip(case["low"], case["high"], strict=True)), case
            found = conflicts(model.goal().rules, [node.scale for node in model.inputs], model.goal().scale)
            assert (not found) == case["consistent"], case


@pytest.mark.parametrize(
    ("when", "rows"),
    [
        ("Safety <= medium", [0, 1, 3, 4, 6, 7]),
        ("price<medium and Safety != low", [7, 8]),
        ("Price = low;high, Safety >= high", [2, 8]),
        ({"Price": ["low", "medium"], "Safety": ">medium"}, [2, 5]),
        ({"Price": "*", "Safety": "low:medium"}, [0, 1, 3, 4, 6, 7]),
        ("*", list(range(9))),
    ],
)
def test_conditions(when, rows):
    assert np.flatnonzero(blank().with_rule("Buy", when, "no").goal().rules.entered).tolist() == rows


def test_derived_rules_follow_and_conflicts_are_named():
    model = (
        blank().with_rule("Buy", "Safety <= low", "no").with_rule("Buy", "Price = medium and Safety = medium", "yes")
    )
    assert results(model) == ["0", "2", "2", "0", "2", "2", "0", "012", "012"]
    assert b"<ENTERED>+--++-+--<" in model_bytes(model)
    corrected = again(model).with_rule("Buy", {"Price": "medium", "Safety": "medium"}, "maybe")
    assert results(corrected) == ["0", "12", "12", "0", "1", "12", "0", "01", "012"]
    assert model.with_rule("Buy", {"Price": "low", "Safety": "high"}, "maybe").notes == (
        'In "Buy", rule 3 (low, high gives maybe) conflicts with rule 5 (medium, medium gives yes): '
        "the better case has the worse result.",
    )


def test_a_rule_in_a_table_from_dexi_changes_alone_unless_asked():
    data = (FILES / "tiny.dxi").read_text()
    low = data[data.index("<LOW>") : data.index("</LOW>")]
    model = parse_model(data.replace(f"{low}</LOW>", "<LOW>000002</LOW><ENTERED>---+++</ENTERED>").encode(), "m.dxi")
    when = {"Debt": "medium", "Soil": "good"}
    new = model.with_rule("Farm", when, "fair")
    assert (results(new, "Farm"), results(again(new), "Farm")) == (list("000102"), list("000102"))
    assert "would change 1" in new.notes[0]
    assert b"<ENTERED>" not in model_bytes(new)
    assert results(model.with_rule("Farm", when, "fair", derive=True), "Farm") == ["0", "01", *"0102"]


def test_an_edit_says_what_it_cannot_keep():
    model = blank().with_rules("Buy", ["no", "yes", "yes", "no", "maybe", "yes", "no", "no", "maybe"])
    model.alternatives = (("A", {"Price": "medium", "Safety": ("low", "medium")}), ("B", {"Safety": "medium"}))
    new = model.without_value("Safety", "medium")
    assert [values["Safety"] for _, values in new.alternatives] == ["low", None]
    assert new.notes == (
        '"Safety" was "medium", and is now unknown in: B.',
        '"Safety" can no longer be "medium" in: A.',
        '"Buy" loses 3 of its rules, for values that "Safety" no longer has.',
    )
    merged = model.with_values_merged("Safety", ["medium", "high"], "fine")
    assert (results(merged), merged.notes[0][:14]) == (["0", "2", "0", "12", "0", "01"], "2 of the rules")
    assert results(model.without_attribute("Safety", like="high")) == list("221")
    assert results(model.without_attribute("Safety")) == ["02", "012", "01"]
    assert results(model.without_value("Buy", "maybe")) == ["0", "1", "1", "0", "01", "1", "0", "0", "01"]
    assert results(model.with_value("Safety", "fair", position=1))[:4] == ["0", "012", "2", "2"]


def test_an_aggregate_that_becomes_an_input_keeps_its_stored_values(farm):
    for node in farm.order[:-1]:
        new = farm.with_input(node.name) if node.children and node is not farm.goal() else farm
        for (_, before), (_, after) in zip(farm.alternatives, new.alternatives, strict=True):
            assert evaluate(new, after)[node.name] == evaluate(farm, before, like_dexi=True)[node.name]


def test_thresholds_keep_their_results():
    model = sample()
    for cuts, expected in (([90, [100, False]], "110"), ([50, 80, [120, False]], "1110"), ([100], ["1", "01"])):
        assert results(model.with_thresholds("Nitrogen", cuts), "Load") == list(expected)


def test_saving_keeps_what_we_do_not_know():
    data = (FILES / "tiny.dxi").read_text()
    for tag in ("DEXi", "ATTRIBUTE", "SCALE", "SCALEVALUE", "FUNCTION"):
        data = data.replace(f"<{tag}>", f"<{tag}><OF_{tag}/>")
    model = parse_model(data.encode(), "m.dxi").with_value_name("Debt", "low", "small").with_reversed("Farm")
    saved = model_bytes(model.with_name("Soil", "Sol").with_moved("Sol", to="Farm", position=0)).decode()
    assert all(saved.count(word) == data.count(word) for word in ("OF_D", "OF_A", "OF_SCALE/", "OF_SCALEV", "OF_F"))


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"edit": "with_rul"}, 'Did you mean "with_rule"'),
        ({"edit": "with_name", "attribute": "Price"}, 'needs "name"'),
        ({"edit": "with_name", "attribute": "Price", "name": 3}, "cannot take '3'"),
        ({"edit": "with_name", "attribute": "Price", "name": "Safety"}, "already"),
        ({"edit": "with_value", "attribute": "Price", "value": "low "}, "twice"),
        ({"edit": "with_rule", "attribute": "Buy", "when": "Safty = low", "then": "no"}, "children are: Price, Safety"),
        ({"edit": "with_rule", "attribute": "Buy", "when": "Safety < low", "then": "no"}, "No rule"),
        ({"edit": "with_link", "attribute": "Buy", "under": "Price"}, "depend on itself"),
        ({"edit": "with_attribute", "name": "n", "values": "number", "under": "Buy"}, "only child"),
        ({"edit": "with_filling", "attribute": "Buy", "weights": [1, -1]}, "0 or more"),
    ],
)
def test_a_refused_edit_says_why(edit, message):
    with pytest.raises(InputError, match=message):
        blank().edited(edit)


def test_every_edit_is_a_method_and_is_tried_at_random(farm):
    tried = {random_edit(random.Random(seed), farm)["edit"] for seed in range(300)}
    assert tried == set(EDITS) == {name for name in dir(tiltpoint.Model) if name.startswith("with")}


def test_a_condition_may_spell_a_child_loosely(farm):
    exact = farm.with_rule("Resilience", "Debt = high and Crop rotation = short", "fair")
    loose = farm.with_rule("Resilience", "débt = high and crop  rotation = short", "fair")
    assert tiltpoint.rules(loose, "Resilience") == tiltpoint.rules(exact, "Resilience")
