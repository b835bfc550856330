"""What DEXiWin does with names, links, numbers and data files."""

import pickle
from pathlib import Path

import pytest

import tiltpoint
from tests.model.test_dxi import attribute, document
from tests.samples import read
from tiltpoint import Attribute, Continuous, Cut, Discretise, InputError, Model, load
from tiltpoint.analyses.saving import data_bytes, model_bytes
from tiltpoint.model.alternatives import Alternatives, encode
from tiltpoint.model.dexi.reading import parse_model

FILES = Path(__file__).parent / "files"
NO_YES = ["no", "yes"]


def again(model):
    return parse_model(model_bytes(model), model.file.source if model.file else "m.dxi")


def test_a_linked_models_data_file_lists_its_inputs_by_path(cli, tmp_path):
    shared = Attribute("a", NO_YES)
    sides = [Attribute(name, NO_YES, [shared, Attribute(f"{name}'s", NO_YES)], min) for name in "xy"]
    tiltpoint.save(Model(Attribute("Goal", NO_YES, sides, max)), model := tmp_path / "m.dxi")
    (table := tmp_path / "t.csv").write_text("alternative,a,x's,y's\nOne,yes,no,yes\n")
    assert cli("evaluate", model, table, "--output", data := tmp_path / "out.tab").status == 0
    assert data.read_text().splitlines() == ["\tOne", "/Goal/x/x's\t1", "/Goal/y/a\t2", "/Goal/y/y's\t2"]
    assert cli("evaluate", model, data).out == cli("evaluate", model, table).out


def test_names_are_trimmed_before_linking():
    model = load(FILES / "spaces.dxi")
    assert ([node.name for node in model.inputs], len(model.nodes) - len(model.order)) == (["Soil"], 1)
    rows = Alternatives.of(model, [encode(model, {"Soil": "good"}, ())], ["A"])
    # The link has the same path, so only its ID leads to the input.
    assert data_bytes(model, rows).splitlines()[1:] == [b"Soil_1\t2"]
    assert read(data_bytes(model, rows), model=model)[0].values == [1]


@pytest.mark.parametrize("own", ["<NAME>n</NAME>", "<UNIT>kg</UNIT>", "<DESCRIPTION>d</DESCRIPTION>"])
def test_scales_that_differ_in_their_own_label_do_not_link(own):
    other = attribute("x").replace("<SCALE>", f"<SCALE>{own}")
    for first, inputs in ((attribute("x"), 2), (other, 1)):
        model = parse_model(document(attribute("Goal", first, other, rules="0001")).encode(), "m.dxi")
        assert len(model.inputs) == len(again(model.with_name("Goal", "Top")).inputs) == inputs


@pytest.mark.parametrize(("low", "inputs"), [("1.0", 1), ("2", 2)])
def test_numbers_link_only_with_the_same_bounds(low, inputs):
    number = "<ATTRIBUTE><NAME>n</NAME><SCALE><CONTINUOUS><LOW>{}</LOW></CONTINUOUS></SCALE></ATTRIBUTE>"
    assert len(parse_model(document(number.format(1), number.format(low)).encode(), "m.dxi").inputs) == inputs


def test_a_stored_interval_is_any_number_in_it():
    model = load(FILES / "stored_interval.dxi")

    def outcomes(model):
        return [tiltpoint.evaluate(model, values)["Farm"] for _, values in model.alternatives]

    assert outcomes(model) == outcomes(pickle.loads(pickle.dumps(model))) == ["good", ("poor", "good")]
    moved = model.with_thresholds("Yield", [7.5])
    assert outcomes(moved) == outcomes(again(moved)) == ["good", "poor"]
    assert b">3:7<" in model_bytes(moved)


def test_value_strings_in_data_files():
    source = document(attribute("Goal", attribute("x", values="abc"), rules="011"))
    model = parse_model(source.replace("<SETTINGS>", "<SETTINGS><DEXISTRINGS>True</DEXISTRINGS>").encode(), "m.dxi")
    rows = Alternatives.of(model, [encode(model, {"x": x}, ()) for x in ("b", ("a", "c"), {"a": 0.4, "c": 0.6})])
    data = data_bytes(model, rows)
    assert data.splitlines()[2] == b". x\t1\t{0;2}\t<0:0.4;2:0.6>"
    assert [read(data, model=model)[row] for row in range(3)] == [rows[row] for row in range(3)]


def test_two_parents_keep_their_own_side_of_one_bound():
    number = Attribute("n", Continuous())
    sides = [Attribute(f"p{below}", NO_YES, [number], Discretise([Cut(5, below)], NO_YES)) for below in (True, False)]
    model = Model(Attribute("Goal", NO_YES, sides, max))
    assert model_bytes(model).count(b"<BOUND") == 2
    assert tiltpoint.evaluate(again(model), {"n": 5}) == {"Goal": "yes", "pTrue": "no", "pFalse": "yes", "n": 5}
    with pytest.raises(InputError, match="two thresholds"):
        model_bytes(Model(Attribute("p", NO_YES, [number], Discretise([Cut(5, False), 5], ["no", "yes", "no"]))))


def test_a_model_is_saved_as_it_is_or_refuses_the_change():
    model = load(FILES / "tiny.dxi")
    for each in (model, pickle.loads(pickle.dumps(model))):
        for name in ("results", "weights", "allowed", "chances", "entered"):
            with pytest.raises(ValueError, match="read-only"):
                getattr(each.goal().rules, name)[0] = 1
    for name in ("nodes", "order", "roots"):
        with pytest.raises(AttributeError, match="with_rule"):
            setattr(model, name, ())
    model.name, model.alternatives = "Other", (("A", {"Debt": "low", "Soil": "good"}),)
    assert (again(model).name, again(model).alternatives) == (model.name, model.alternatives)
