"""What the server does for the editor."""

import random
import shutil

import pytest

import tiltpoint
from tests.web.serving import EXAMPLE, RefusedError
from tiltpoint.analyses.ranking import ranking
from tiltpoint.model.alternatives import encode_stored
from tiltpoint.model.dexi.reading import parse_model


def edit(served, **record):
    found = served.ask("editor/edit", edits=[record])
    served.files["model"] = served.files["model"] | {"digest": found["digest"]}
    return found["summary"]


def test_a_rule_of_every_outside_model_is_edited_as_in_the_library(serve, shared):
    served, rng, edited = serve(), random.Random(0), 0
    for path in sorted((shared / "dex" / "models").glob("*.dxi")):
        model = tiltpoint.load(path)
        if not (tables := [node for node in model.order if node.rules]):
            continue
        served.upload(model=(path.name, path.read_bytes()))
        since, node = served.files["model"], rng.choice(tables)
        row = rng.randrange(served.ask("editor/sheet", attribute=node.name, around=None, size=1)["total"])
        value = rng.choice(node.scale.values)
        record = {"edit": "with_rules", "attribute": node.name, "rows": [row], "results": [value], "derive": True}
        edit(served, **record)
        (shown,) = served.ask("editor/sheet", attribute=node.name, around=row, size=1)["rows"]
        assert (shown["then"], shown["entered"]) == ([value], True), path.name
        found = tiltpoint.diff(model.edited(record), parse_model(served.ask("editor/file"), path.name), shares=False)
        assert (found.attributes, found.scales, found.rules) == ((), (), ()), path.name
        assert served.ask("editor/changes", since=since, goal=None)
        edited += 1
    assert edited > 50


def test_the_table_is_read_again_when_an_edit_bears_on_it(serve):
    served = serve(**EXAMPLE)
    since = served.files["model"]
    assert edit(served, edit="with_reversed", attribute="Slope")["problem"] is None
    assert "changes for 0 of the table's 12" in served.ask("editor/changes", since=since, goal=None)[0]["text"]
    assert '"flat"' in edit(served, edit="with_value_name", attribute="Slope", value="flat", name="plat")["problem"]
    assert "changes for 0 of the table's 12" in served.ask("editor/changes", since=since, goal=None)[0]["text"]


def test_only_the_command_lines_model_is_ever_written(serve, tmp_path):
    model, table = (shutil.copyfile(path, tmp_path / path.name) for path in EXAMPLE.values())
    served, before = serve(model=model, table=table), model.read_bytes()
    over = served.files["model"]["digest"]
    edit(served, edit="with_name", attribute="Slope", name="Pente")
    other = {"model": served.files["model"] | {"origin": served.files["table"]["origin"]}}
    assert served.ask_about(other, "editor/save", over=over) is False
    assert model.read_bytes() == before
    assert served.ask("editor/save", over=over) is True
    assert tiltpoint.load(model).find("Pente")
    with pytest.raises(RefusedError, match="changed elsewhere"):
        served.ask("editor/save", over=over)


def test_ranking_can_be_stopped_within_one_table():
    model, rng = tiltpoint.Model(alternatives=[("one", {})]).with_attribute("Top", ["no", "yes"]), random.Random(5)
    for name in "ABC":
        model = model.with_attribute(name, list("pqrst"), under="Top")
    model, calls = model.with_rules("Top", rng.choices(["no", "yes"], k=125)), []

    def progress(done, total):
        calls.append((done, total))
        if len(calls) == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ranking(model, encode_stored(model), model.goal(), progress)
    assert calls == [(0, 1)] * 2
