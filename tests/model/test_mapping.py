import pytest

from tests.samples import farm, read, workbook
from tiltpoint import InputError
from tiltpoint.model.mapping import load_mapping, parse_mapping

TOML = """
[columns]
Ferme = "alternative"
Vaches = "Herd"

[values.Doors]
deux = "2"
9 = "*"

[values."*"]
top = "élevée"

[thresholds.Herd]
unit = "cows"
"<= 5" = "1-5"
"< 11" = "6-10"
">= 11" = "more"
"""
SHEET = [
    ["kind", "input", "yours", "means"],
    ["column", "alternative", "Ferme"],
    ["column", "Herd", "Vaches"],
    ["value", "Doors", "deux", 2],
    ["value", "Doors", 9, "*"],
    ["value", "*", "top", "élevée"],
    ["unit", "Herd", "cows"],
    ["threshold", "Herd", "≥ 11", "more"],
    ["threshold", "Herd", "≤ 5", "1-5"],
    ["threshold", "Herd", "< 11", "6-10"],
]


def test_a_sheet_says_what_toml_says():
    model = farm()
    assert parse_mapping(workbook(Mapping=SHEET), "m.xlsx", model) == parse_mapping(TOML.encode(), "m.toml", model)


def test_columns_words_and_numbers_are_translated():
    data = "Doors;ferme;VACHES;Qualité de l'eau\nDeux;a;5;top\n9,0;b;5,5 cows;moyenne\n3;c;11;top\n4;d;6-10;top\n"
    alternatives = read(data, mapping=parse_mapping(TOML.encode(), "m.toml", farm()), needed=())
    assert list(alternatives.names) == list("abcd")
    assert alternatives.values[:3].tolist() == [[2, 1, 2, 2], [0, 1, 2, 1], [0, 255, 1, 2]]
    assert [alternatives[row].numbers for row in (1, 3)] == [{1: 5.5}, {}]
    assert alternatives.thresholds[1].crossing(1) == "above 5 and below 11 cows"


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ({"colums": {}}, 'Did you mean "columns"'),
        ({"columns": {"x": "Dors"}}, 'columns, "x".*Did you mean "Doors"'),
        ({"values": {"Herd": {"x": "mor"}}}, 'values, "Herd", "x".*Did you mean "more"'),
        ({"values": {"Herd": "x"}}, "not a table"),
        ({"values": {"*": {"x": "nothing"}}}, "not a value of any input"),
        ({"thresholds": {"Herd": {"< 5": "1-5", "> 5": "more"}}}, "each number one value"),
        ({"thresholds": {"Herd": {"< 5": "1-5"}}}, "each number one value"),
        ({"thresholds": {"Herd": {"5": "1-5"}}}, "not a bound"),
        ({"thresholds": {"Nitrogen": {"< 5": "x"}}}, "its own thresholds"),
    ],
)
def test_bad_mappings_name_the_place(mapping, message):
    with pytest.raises(InputError, match=message):
        load_mapping(mapping, farm())
