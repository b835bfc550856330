"""Outlines and pasted cells as edits, and the order in which rules are asked for."""

import random
from itertools import product

import pytest

import tiltpoint
from tiltpoint.analyses.rule_sheet import rule_sheet
from tiltpoint.web.typed import outline_edits, pasted_edit


def built(text, model=None, under=None):
    model = model or tiltpoint.Model()
    return model.edited(*outline_edits(model, text, under))


CAR = built("Car: no, maybe, yes\n Price: high, low\n Safety: poor, good")


def pasted(text, first=0, last=0):
    sheet = rule_sheet(CAR.edited(pasted_edit(CAR, "Car", text, first, last)), "Car", 0, 4)
    return [";".join(row.then) if row.entered else None for row in sheet.rows]


@pytest.mark.parametrize(
    "text",
    [
        "A: 1,5 t; 2 t\n  B\n    C: number\n\n  D: x, y",
        "A\t1,5 t\t2 t\t\r\n\tB\t\t\r\n\t\tC\tnumber\r\n\tD\tx\ty\r\n",
    ],
)
def test_an_outline_is_typed_or_pasted_from_a_spreadsheet(text):
    model = built(text)
    assert [(node.name, node.depth) for node in model.nodes] == [("A", 0), ("B", 1), ("C", 2), ("D", 1)]
    assert [model.find(name).scale.values for name in "ABD"] == [("1,5 t", "2 t"), ("1,5 t", "2 t"), ("x", "y")]
    assert model.find("C").continuous


def test_a_line_without_values_takes_its_parents_or_is_refused():
    assert built("Comfort", CAR, "Car").find("Comfort").scale.values == ("no", "maybe", "yes")
    with pytest.raises(tiltpoint.InputError, match='"Car" needs its values'):
        built("Car")


@pytest.mark.parametrize(
    ("text", "first", "last", "expected"),
    [
        ("maybe\r\n", 1, 2, [None, "maybe", "maybe", None]),
        ("no\r\n\r\nYES\r\n", 1, 1, [None, "no", None, "yes"]),
        ("Car\nno\nno;maybe", 0, 0, ["no", "no;maybe", None, None]),
        ("low\tgood\tyes\nhigh\t*\tno", 3, 3, ["no", "no", None, "yes"]),
        ("No.\tcar\tSafety\tPrice\n1\tno\t< good\t*\n2\t\tgood\tlow", 0, 0, ["no", None, "no", None]),
    ],
)
def test_pasted_cells_reach_their_rules(text, first, last, expected):
    assert pasted(text, first, last) == expected


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("\r\n", "holds no rules"),
        ("no\n" * 5, "5 results do not fit"),
        ("high\tno", "these 3 columns"),
        ("high\t*\tno\n*\tgood\tyes", "lines 1 and 2 give rule 2 different results"),
        ("high\tpoor\tno\n\tgood\tyes", 'line 2, "Price": This cell is empty'),
        ("hihg\tpoor\tno", 'Did you mean "high"'),
    ],
)
def test_cells_that_could_be_misread_are_refused(text, problem):
    with pytest.raises(tiltpoint.InputError, match=problem):
        pasted(text)


@pytest.mark.parametrize("seed", range(6))
def test_no_rule_settles_more_at_worst_than_the_one_asked_for(seed):
    rng = random.Random(seed)
    model = built("R: a, b, c\n X\n Y: p, q\n Z")
    for name in "RXYZ":
        model = model.with_order(name, rng.choice(["ascending", "descending", *["unordered"] * (name == "Z")]))
    model = model.with_rules("R", [rng.choice("abc")], rows=[rng.randrange(12)])
    sheet = rule_sheet(model, "R", 0, 12)
    left = {}
    for row, value in product(range(12), "abc"):
        if len(sheet.rows[row].then) > 1 and value in sheet.rows[row].then:
            after = rule_sheet(model.with_rules("R", [value], rows=[row]), "R", 0, 12)
            left[row] = max(left.get(row, 0), sum(len(each.then) for each in after.rows))
    assert left[sheet.telling] == min(left.values())
