import json

import pytest

from tiltpoint import InputError, load
from tiltpoint.model.alternatives import encode_stored
from tiltpoint.model.dexi.reading import parse_model


def attribute(name, *children, rules="", values=("no", "yes"), stored=""):
    scale = "".join(f"<SCALEVALUE><NAME>{value}</NAME></SCALEVALUE>" for value in values)
    function = f"<FUNCTION><LOW>{rules}</LOW></FUNCTION>" if rules else ""
    return f"<ATTRIBUTE><NAME>{name}</NAME><SCALE>{scale}</SCALE>{function}{stored}{''.join(children)}</ATTRIBUTE>"


def document(*parts):
    return f"<DEXi><SETTINGS><LINKING>True</LINKING></SETTINGS>{''.join(parts)}</DEXi>"


GOOD = document(attribute("Goal", attribute("x"), rules="01"))
BAD = {
    "cut short": GOOD[:-30],
    "not a DEX model .Start tag": "alternative,x\na,no\n",
    "its root is <MODEL>": "<MODEL/>",
    "has 3 rules, but its children's scales need 2": GOOD.replace(">01<", ">011<"),
    "not one of its 2 values": GOOD.replace(">01<", ">02<"),
    "cycle": document(attribute("A", attribute("B"), rules="01"), attribute("B", attribute("A"), rules="01")),
    "entities": '<!DOCTYPE DEXi [<!ENTITY e "x">]>' + GOOD.replace("Goal", "&e;"),
    "DOCTYPE": '<!DOCTYPE DEXi [<!ENTITY e SYSTEM "other.txt">]>' + GOOD.replace("Goal", "&e;"),
    "200 levels": document("<ATTRIBUTE>" * 230 + "</ATTRIBUTE>" * 230),
    "rules times values": document(attribute("Goal", attribute("x"), rules="0" * 200_000, values=range(200))),
}


@pytest.mark.parametrize("message", BAD)
def test_a_bad_model_gets_one_message_and_status_2(message, cli, tmp_path):
    (path := tmp_path / "m.dxi").write_text(BAD[message])
    with pytest.raises(InputError, match=message) as raised:
        load(path)
    ran = cli("template", path, "-o", tmp_path / "t.xlsx")
    assert (ran.status, ran.out, ran.err) == (2, "", f"{raised.value}\n")
    assert ran.err.startswith(str(path))


def test_a_file_past_the_limit_is_refused():
    with pytest.raises(InputError, match="50 MB"):
        parse_model(bytes(50_000_001), "m.dxi")


def test_values_that_share_a_name_are_told_apart():
    leaf = attribute("x", values=["low", "low", ""], stored="<OPTION>1</OPTION>")
    model = parse_model(document("<OPTION>a</OPTION>", attribute("Goal", leaf, rules="011")).encode(), "m.dxi")
    assert model.inputs[0].scale.values == ("low #1", "low #2", "#3")
    assert encode_stored(model)[0].values == [1]


def test_every_outside_model_has_the_links_of_dexis_own_engine(shared):
    paths = sorted((shared / "dex" / "models").glob("*.dxi"))
    assert len(paths) == 56
    for path in paths:
        expected = json.loads((shared / "dex" / "expected" / f"{path.stem}.json").read_bytes())["attributes"]
        found = [(node.written_name, node.link) for node in load(path).nodes]
        assert found == [(entry["name"], entry["link"]) for entry in expected], path.name
