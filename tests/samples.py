"""A small model with the traits that trouble readers: accents, numbers and ranges as names, and a continuous input."""

import io

import openpyxl

from tiltpoint import Attribute, Continuous, Cut, Discretise, Model, Order, Scale
from tiltpoint.model.columns import expected_columns
from tiltpoint.model.mapping import load_mapping
from tiltpoint.model.reader import Reader
from tiltpoint.tables.files import parse_table

HEADER = ["alternative", "Qualité de l'eau", "Herd", "Doors", "Nitrogen"]
ROWS = [["Ferme d'été", "très faible", "1-5", "2", "12.5"], ["Château", "élevée", "more", "4", "120"]]
VALUES = [[0, 0, 0, 0], [2, 2, 2, 2]]


def farm(**options):
    nitrogen = Attribute("Nitrogen", Continuous(Order.DESCENDING, "kg/ha"))
    load = Attribute("Load", ["high", "low"], [nitrogen], Discretise([80, Cut(120, False)], ["low", "low", "high"]))
    herd = Attribute("Herd", Scale(["1-5", "6-10", "more"], Order.DESCENDING), description="Cows\nin all")
    size = Attribute("Size", ["poor", "good"], [herd, Attribute("Doors", ["2", "3", "4"])], ["poor"] * 4 + ["good"] * 5)
    water = Attribute("Qualité de l'eau", ["très faible", "moyenne", "élevée"])
    goal = Attribute(
        "Goal",
        ["bad", "fair", "fine"],
        [water, size, load],
        lambda water, size, load: ["bad", "bad", "fair", "fine"][
            (water == "élevée") + (size == "good") + (load == "low")
        ],
    )
    return Model(goal, name="Farm", **options)


def text(rows, separator=","):
    return "".join(separator.join(row) + "\n" for row in rows)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def read(data, *, model=None, mapping=None, values=None, needed=None, name="t.csv"):
    """The alternatives in a file's text or bytes."""
    model = model or farm()
    mapping = load_mapping(mapping, model)
    table = parse_table(
        data.encode() if isinstance(data, str) else data, name, expected=expected_columns(model, mapping)
    )
    return Reader(model, model.inputs if needed is None else needed, mapping, values).read(table)


def cells(table):
    return [(column.name, column.values()) for column in table.columns]
