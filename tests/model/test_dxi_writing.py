import random
from dataclasses import replace

import dexipy.dexi
import pytest
from lxml import etree

from tests.generate import random_alternative, random_model
from tests.samples import HEADER, ROWS, farm, read, text
from tiltpoint import Attribute, Model, load
from tiltpoint.analyses.saving import data_bytes, model_bytes
from tiltpoint.model.alternatives import Alternatives, encode, encode_stored
from tiltpoint.model.dexi.reading import parse_model


def meaning(model):
    """Everything that decides an answer, by name: DEXi's links may put an input in another place."""
    return {
        node.name: (
            node.declared_scale,
            node.description,
            [model.nodes[argument].name for argument in node.arguments],
            node.rules and node.rules.weights.tolist(),
        )
        for node in model.order
    }


def by_name(model, alternatives):
    return [
        {node.name: one.vague.get(p, one.values[p]) for p, node in enumerate(model.inputs) if node.declared_scale}
        for one in (alternatives[row] for row in range(len(alternatives)))
    ]


def some_alternatives(model, rng):
    def value(scale):
        if scale.thresholds is not None:
            return rng.choice([None, *scale.values])
        first, last = scale.values[0], scale.values[-1]
        return rng.choice([*scale.values * 3, None, (first, last), {first: 0.25, last: 0.75}])

    rows = ({node.name: value(node.scale) for node in model.inputs if node.declared_scale} for _ in range(3))
    return Alternatives.of(model, [encode(model, row, ()) for row in rows], ["Été <1>", "=b", "c"])


@pytest.mark.parametrize("seed", range(30))
def test_a_model_built_in_python_reads_back(seed):
    rng = random.Random(seed)
    model = random_model(rng, intervals=2) if seed else farm()
    alternatives = some_alternatives(model, rng)
    copy = parse_model(model_bytes(model, alternatives), "m.dxi")
    assert meaning(copy) == meaning(model)
    assert by_name(copy, encode_stored(copy)) == by_name(model, alternatives)


def test_namesakes_do_not_become_links():
    used_twice = Attribute("s", ["0", "1"])
    sides = [Attribute(name, ["0", "1"], [Attribute("x", ["0", "1"]), used_twice], list("0011")) for name in "ab"]
    model = Model(Attribute("Goal", ["0", "1"], sides, list("0001")))
    assert meaning(parse_model(model_bytes(model), "m.dxi")) == meaning(model)


def test_a_copy_of_every_outside_model_keeps_all_else(shared):
    def rest(data):
        document = etree.fromstring(data)
        etree.strip_elements(document, "OPTION", "ALTERNATIVE")
        return [(element.tag, dict(element.attrib), (element.text or "").strip()) for element in document.iter()]

    for path in sorted((shared / "dex" / "models").glob("*.dxi")):
        model = load(path)
        added = some_alternatives(model, random.Random(0))
        copy = parse_model(data := model_bytes(model, added), "copy.dxi")
        assert rest(data) == rest(path.read_bytes()), path.name
        assert copy.alternatives[:-3] == model.alternatives, path.name
        assert by_name(copy, encode_stored(copy))[-3:] == by_name(model, added), path.name
        assert by_name(model, read(data_bytes(model, added), model=model, needed=())) == by_name(model, added), (
            path.name
        )


@pytest.mark.parametrize("seed", range(10))
def test_dexipy_opens_the_file_and_computes_the_stored_results(seed):
    rng = random.Random(seed)
    model = random_model(rng, links=False)
    rows = [random_alternative(rng, model), random_alternative(rng, model) | {"x0": ("v0", "v1")}]
    first = model_bytes(model, Alternatives.of(model, [encode(model, rows[0], ())], ["a"]))
    both = model_bytes(parse_model(first, "m.dxi"), Alternatives.of(model, [encode(model, rows[1], ())], ["a"]))
    theirs = dexipy.dexi.read_dexi_from_string(both.decode())
    assert [alternative["name"] for alternative in theirs.alternatives] == ["a", "a (2)"]

    def members(value):
        return (
            set(range(len(model.goal().scale))) if value == "*" else {value} if isinstance(value, int) else set(value)
        )

    for stored in theirs.alternatives:
        assert members(stored["goal"]) == members(theirs.evaluate(dict(stored))["goal"])


def test_a_plan_that_moves_a_continuous_input_stores_a_number_in_its_interval():
    model, alternatives = farm(), read(text([HEADER, *ROWS]))
    moved = replace(alternatives, values=alternatives.values[:, ::-1])
    stored = parse_model(model_bytes(model, moved), "m.dxi").alternatives
    assert [values["Nitrogen"] for _, values in stored] == [120, 80]


@pytest.mark.parametrize("tab", [True, False])
@pytest.mark.parametrize(
    ("settings", "second_line"),
    [
        ("", "Goal 1 2"),
        ("<DEXISTRINGS>True</DEXISTRINGS><ALTDATATYPE>Text</ALTDATATYPE>", "Goal 0 1"),
        ("<OPTDATATYPE>Zero</OPTDATATYPE><OPTDATAALL>False</OPTDATAALL>", ". Qualité de l'eau 0 2"),
        ("<ALTDATATYPE>Text</ALTDATATYPE><ALTLEVELS>False</ALTLEVELS>", "Goal bad fair"),
        ("<OPTTRANSPOSE>True</OPTTRANSPOSE>", "Ferme d'été 1 1 1 1 1 2 12.5"),
    ],
)
def test_data_files_follow_the_models_settings(settings, second_line, tab):
    model = parse_model(model_bytes(farm()).replace(b"<SETTINGS>", f"<SETTINGS>{settings}".encode()), "m.dxi")
    alternatives = read(text([HEADER, *ROWS]))
    data = data_bytes(model, alternatives, tab=tab)
    assert data.decode().splitlines()[1].strip('"').replace("\t" if tab else '","', " ") == second_line
    back = read(data, model=model)
    assert (back.names, by_name(model, back)) == (alternatives.names, by_name(model, alternatives))
