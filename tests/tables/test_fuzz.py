"""A damaged file is read or refused with a message. ``TILTPOINT_FUZZ`` sets the rounds for each kind."""

import io
import os
import random
import zipfile

import pytest

from tests.model.test_mapping import SHEET, TOML
from tests.problem.test_scenario_files import EVERYTHING
from tests.samples import HEADER, ROWS, farm, read, text, workbook
from tiltpoint import InputError
from tiltpoint.analyses.saving import data_bytes, model_bytes
from tiltpoint.model.alternatives import encode_stored
from tiltpoint.model.dexi.reading import parse_model
from tiltpoint.model.mapping import parse_mapping
from tiltpoint.problem.scenario_files import parse_scenario, scenario_toml
from tiltpoint.problem.template import template_bytes
from tiltpoint.tables.files import FORMATS, parse_table, table_bytes

ROUNDS = int(os.environ.get("TILTPOINT_FUZZ", 120))
PIECES = [
    *"\"';:/,.\t\n\r\x00*?<>=[]{}-%²٣é",
    *["", "0", "9" * 400, "1e999", "nan", "inf", "-1", "true", "[[", '{"a":', "1979-05-27", "\\ud800", "<LOW/>"],
]
MODEL = farm()
CSV = text(
    [[*HEADER, "fix", "cost: Herd"], [*ROWS[0], "Size", "2"], ["b", "moyenne/0.5", "1-5:more", "2;3", "", "", ""]]
)


def damaged(data, rng):
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(data) + 1)
        end = start + rng.choice([0, 0, 1, 1, 3, 20])
        elsewhere = rng.randrange(len(data) + 1)
        piece = rng.choice([rng.choice(PIECES).encode()] * 4 + [data[elsewhere : elsewhere + 20], rng.randbytes(1)])
        data = data[:start] + piece + data[end:]
    return data


def damaged_inside(data, rng):
    """A sound archive around one damaged sheet."""
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(stream := io.BytesIO(), "w") as copy:
        victim = rng.choice([name for name in source.namelist() if "/sheet" in name or "Strings" in name])
        for name in source.namelist():
            copy.writestr(name, damaged(source.read(name), rng) if name == victim else source.read(name))
    return stream.getvalue()


def damaged_values(data, rng):
    """Sound XML with some of its texts replaced or its lines dropped."""
    lines = data.decode().splitlines()
    for _ in range(rng.randint(1, 3)):
        at = rng.choice([number for number, line in enumerate(lines) if line.count("<") == 2])
        start, end = lines[at].index(">") + 1, lines[at].rindex("<")
        piece = "".join(rng.choices(PIECES, k=rng.randint(1, 2))).replace("<", "&lt;")
        lines[at] = rng.choice([lines[at][:start] + piece + lines[at][end:], "", lines[at] * 2])
    return "\n".join(lines).encode()


def use_model(data):
    model = parse_model(data, "m.dxi")
    data_bytes(model, encode_stored(model))
    model_bytes(model, encode_stored(model))


def use_table(name):
    def use(data):
        table = parse_table(data, name)
        for format in ("csv", "json"):
            table_bytes(table, format)
        read(data, model=MODEL, name=name)

    return use


def as_format(format):
    return table_bytes(parse_table(CSV.encode(), "t.csv"), format)


KINDS = {
    **{f: (lambda f=f: as_format(f), damaged, use_table(f"t.{f}")) for f in FORMATS},
    "sheet": (lambda: workbook(Data=[HEADER, *ROWS, [True, None, None, 3, 4.5]]), damaged_inside, use_table("t.xlsx")),
    "data file": (lambda: data_bytes(MODEL, read(CSV)), damaged, use_table("t.tab")),
    "model": (lambda: model_bytes(MODEL, read(CSV)), damaged, use_model),
    "model's values": (lambda: model_bytes(MODEL, read(CSV)), damaged_values, use_model),
    "scenario": (lambda: scenario_toml(EVERYTHING).encode(), damaged, lambda data: parse_scenario(data, "s.toml")),
    "scenario sheets": (
        lambda: template_bytes(MODEL, scenario=EVERYTHING),
        damaged_inside,
        lambda data: parse_scenario(data, "s.xlsx"),
    ),
    "mapping": (TOML.encode, damaged, lambda data: parse_mapping(data, "m.toml", MODEL)),
    "mapping rows": (
        lambda: text([*map(str, row), *[""] * (4 - len(row))] for row in SHEET).encode(),
        damaged,
        lambda data: parse_mapping(data, "m.csv", MODEL),
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_damage_never_crashes_a_reader(kind):
    make, damage, use = KINDS[kind]
    use(sound := make())
    rng, refused = random.Random(0), 0
    for _ in range(ROUNDS):
        try:
            use(damage(sound, rng))
        except InputError:
            refused += 1
    assert refused > ROUNDS / 10
