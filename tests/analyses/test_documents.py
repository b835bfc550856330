"""What the analyses say, whichever renderer lays it out."""

import pytest

import tiltpoint
from tiltpoint.analyses.alternatives_wording import comparison_document, plus_minus_document, points_document
from tiltpoint.analyses.model_wording import sensitivity_document
from tiltpoint.present.document import Grid
from tiltpoint.present.html import fragment

MODEL = tiltpoint.load(tiltpoint.example_path())
FARMS = dict(MODEL.alternatives)


def grids(document):
    return [block for block in document if isinstance(block, Grid)]


def test_a_wide_comparison_is_cut_into_tables_that_each_repeat_the_base():
    base = FARMS["Ashby Grange"]
    others = [base | {"Debt": debt} for debt in ("low", "medium", "high", "low")]
    first, second = grids(comparison_document(tiltpoint.compare(MODEL, base, others, goal="Resilience"), "abcde"))
    assert (first.header, second.header) == (["Attribute", *"abcd"], ["Attribute", *"ae"])
    assert [(cell.text, cell.tone) for cell in first.rows[1][2:] + second.rows[1][2:]] == [
        ("low (better)", "good"),
        ("=", "quiet"),
        ("high (worse)", "bad"),
        ("low (better)", "good"),
    ]


def test_weak_points_keep_their_depth_and_tone():
    (weak,) = grids(points_document(tiltpoint.selective_explanation(MODEL, FARMS["Ashby Grange"])))
    assert [(name.text, name.depth, value.tone) for name, value, _ in weak.rows[:2]] == [
        ("Sustainability", 0, "bad"),
        ("Environment", 1, "bad"),
    ]


@pytest.mark.parametrize("total", [True, False])
def test_bars_are_as_long_as_the_index_that_inputs_are_sorted_by(total):
    found = tiltpoint.sensitivity(MODEL, goal="Water quality", total=total)
    (grid,) = grids(sensitivity_document(found))
    indices = [entry.total if total else entry.first_order for entry in found.inputs]
    assert ("Total" in grid.header) == total
    assert [row[-1].share for row in grid.rows] == pytest.approx([index / indices[0] for index in indices])


def test_notebooks_get_the_whole_wording_and_no_flags():
    page = fragment(plus_minus_document(tiltpoint.plus_minus(MODEL, FARMS["Ashby Grange"])))
    assert "of 36 single changes leave the result as it is." in page
    page = fragment(sensitivity_document(tiltpoint.sensitivity(MODEL, goal="Resilience")))
    assert "unless given=" in page
