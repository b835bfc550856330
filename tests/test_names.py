"""A message names a setting, and each interface spells it."""

import ast
import re
from collections import Counter
from pathlib import Path

import pytest

import tiltpoint
from tests.web.serving import RefusedError, serving
from tiltpoint import Attribute, InputError, Model
from tiltpoint.base.names import NameIndex
from tiltpoint.base.settings import flag, keyword, setting, spelled

SOURCE = Path(tiltpoint.__file__).parent


def test_python_the_command_and_the_workbench_each_spell_it(cli, tmp_path):
    roots = [Attribute(f"G{n}", ["0", "1"], [Attribute(f"X{n}", ["0", "1"])], ["0", "1"]) for n in range(2)]
    model, path = Model(roots, alternatives=[("A", {"X0": "0", "X1": "0"})]), tmp_path / "two.dxi"
    tiltpoint.save(model, path)
    with pytest.raises(InputError, match=r"Choose one with goal=\."):
        tiltpoint.reach(model, {})
    assert "Choose one with --goal." in cli("reach", path).err
    with serving(model=path) as served, pytest.raises(RefusedError, match=r"Choose one with “Goal”\."):
        served.ask("alternative/plans", alternative={"name": "A", "edits": {}}, scenario={}, count=1)


def test_an_interface_without_the_setting_leaves_its_sentence_out():
    text = f'"2.5" is wrong. Count with {setting("values", "from-0")}. Or fix it.\nNext line.'
    assert spelled(text, flag) == '"2.5" is wrong. Count with --values from-0. Or fix it.\nNext line.'
    assert spelled(text, keyword) == '"2.5" is wrong. Or fix it.\nNext line.'


def test_only_the_command_names_flags():
    flagged = [
        f"{path.relative_to(SOURCE)}: {node.value}"
        for path in SOURCE.rglob("*.py")
        if "cli" not in path.relative_to(SOURCE).parts and path.name != "settings.py"
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Constant) and re.search(r"(?<![\w-])--[a-z]", str(node.value))
    ]
    assert flagged == []


def test_no_two_classes_share_a_name():
    names = Counter(re.findall(r"^class (\w+)", "".join(p.read_text("utf-8") for p in SOURCE.rglob("*.py")), re.M))
    # ``tiltpoint.Plan`` and ``trials.Plan`` are both public.
    assert [name for name, count in names.items() if count > 1] == ["Plan"]


def test_an_apostrophe_finds_a_name_that_has_a_space_for_it():
    assert NameIndex(["Maitrise de l erosion", "A", "A'"]).matches("Maîtrise de l’érosion") == [0]
    assert NameIndex(["l eau", "l'eau"]).matches("L’eau") == [1]
    assert not NameIndex(["A"]).matches("A'")
