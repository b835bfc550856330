"""What counts as renamed, when several edits lie between two versions."""

import polars as pl
import pytest

import tiltpoint


@pytest.fixture
def farms():
    return pl.read_csv(tiltpoint.example_path("farms.csv")).drop("Region")


def translated(model):
    for node in model.order:
        if not node.continuous:
            model = model.with_scale(node.name, [f"{value} (fr)" for value in node.scale.values])
        model = model.with_name(node.name, f"{node.name} (fr)")
    return model


@pytest.mark.parametrize(
    "change",
    [
        lambda model: model.with_value("Slope", "very steep", like="steep").with_value_name("Slope", "flat", "plat"),
        lambda model: model.with_name("Slope", "Pente").with_scale("Pente", ["plat", "doux", "raide"]),
        lambda model: model.with_reversed("Slope").with_scale("Slope", ["raide", "doux", "plat"]),
        lambda model: model.with_attribute("Next", ["no", "yes"]).with_attribute("Part", ["no", "yes"], under="Next"),
        translated,
    ],
)
def test_edits_that_keep_every_meaning_move_no_farm(farm, farms, change):
    found = tiltpoint.diff(farm, change(farm), farms)
    assert (found.rules, found.rows, found.share) == ((), (), 0)


def test_a_value_added_at_one_end_is_not_the_one_deleted_at_the_other(farm):
    new = farm.with_scale("Slope", ["gentle", "steep", "very steep"])
    assert "very steep" not in [values["Slope"] for _, values in new.alternatives]
    assert any('"Slope" was "flat", and is now unknown' in note for note in new.notes)
    found = tiltpoint.diff(farm, new)
    assert (found.rules, found.share) == ((), 0)
    assert "Only the values that both models have are counted for: Slope." in found.notes
