"""Telling a table's columns by their headers, and reading the names and numbers in them."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import NameIndex, fold, listing
from tiltpoint.base.notes import note
from tiltpoint.base.numbers import readings
from tiltpoint.base.settings import setting
from tiltpoint.tables.cells import Faults, cell_text, decimal_mark, read_number, read_texts
from tiltpoint.tables.summaries import UNIT
from tiltpoint.tables.table import Cell, Column, Table
from tiltpoint.trials.terms import LARGEST

BOUGHT = "bought"
"""The column that numbers the trials which a campaign has handed out."""
LIMIT = "limit"
"""Beside it, the column that says how long each may run."""
COUNTED = re.compile(r"\s*([0-9]{1,15}) +(?:out of|of|sur|od) +([0-9]{1,15})\s*", re.IGNORECASE)
"""Successes in so many trials."""

# The first name is the standard one. The French and Slovenian ones are model-written.
_HEADERS = {
    "alternative": "alternative name supplier vendor solver algorithm command heuristic setting option variant "
    "treatment variety cultivar nom fournisseur traitement variété modalité alternativa ime dobavitelj sorta",
    "instance": "instance block plot batch lot site field farm year season day week delivery sample run trial round "
    "rep repeat replicate replication seed input file id no n° # bloc parcelle année essai répétition livraison "
    "blok parcela leto poskus ponovitev",
    "outcome": "outcome result value seconds time runtime score yield résultat valeur rendement rezultat pridelek",
    "successes": "successes success passes pass passed wins conversions clicks hits solved correct germinated "
    "succès réussites levées uspehi",
    "failures": "failures failure fails fail failed losses échecs neuspehi",
    "attempts": "trials attempts tries tested visitors visits impressions sown essais tentatives semées poskusi",
    "size": "n runs rounds count total",
    "remark": "note notes remark remarks comment comments status remarque remarques commentaire opomba opombe",
    "stddev": "stddev stdev std sd",
    "mean": "mean zeta ζ",
    "sd": "sd tau τ",
    "sigma": "sigma σ",
    "cost": "cost coût strošek",
    "price": "price prix cena",
    BOUGHT: BOUGHT,
    LIMIT: LIMIT,
}
_INDEXES = {role: NameIndex(names.split()) for role, names in _HEADERS.items()}
_COUNTS = ("successes", "failures", "attempts", "size")
_NUMBER_OF = re.compile(r"^(?:n|nb|num|number of)[ _]", re.IGNORECASE)
GAPS = frozenset({"na", "n/a", "n.a.", "nan"})


class Columns(NamedTuple):
    """The names of the columns, where the header does not tell."""

    alternative: str | None = None
    instance: str | Sequence[str] | None = None
    """Several together may name an instance, as site and block do."""
    outcome: str | Sequence[str] | None = None
    """Several are a column for each alternative, or for each instance."""


def expected(columns: Columns | None = None) -> list[str]:
    """The names by which ``read_table`` finds the header."""
    given = [name for names in columns or () for name in _listed(names)]
    return ["alternative", "instance", "outcome", "sigma", BOUGHT, *given]


def named(table: Table, given: str | Sequence[str] | None) -> list[Column]:
    """The columns with these names, which may also come in one text between commas."""
    index = NameIndex(table.header)
    names = [part.strip() for name in _listed(given) for part in ([name] if index.matches(name) else name.split(","))]
    found = (index.find(name, problem=f"is not a column of {table.source}", choices="columns") for name in names)
    return [table.columns[position] for position in dict.fromkeys(found)]


def _listed(names: str | Sequence[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def find(table: Table, role: str, given: str | None = None, *, besides: Sequence[Column | None] = ()) -> Column | None:
    """The column called ``given``, or else the one whose name tells this role."""
    if given is not None:
        problem = f"is not a column of {table.source}"
        return table.columns[NameIndex(table.header).find(given, problem=problem, choices="columns")]
    free = [column for column in table.columns if column not in besides]
    found = [column for column in free if fold(column.name) == role]
    found = found or [column for column in free if tells(column, role)]
    if len(found) > 1:
        names = " or ".join(f'"{column.name}"' for column in found)
        way = (
            f"Choose one with {setting(f'{role}_column')}. Or rename one." if role in Columns._fields else "Rename one."
        )
        raise InputError(f"{table.source}: the {role} could be in column {names}. {way}")
    return found[0] if found else None


def tells(column: Column, role: str) -> bool:
    name = UNIT.sub("", column.name)
    return bool(_INDEXES[role].matches(_NUMBER_OF.sub("", name) if role in _COUNTS else name))


def filled(column: Column) -> list[str]:
    """The text of the first cells that are neither empty nor NA."""
    texts = (cell_text(column.cells[code]) for code in column.codes[:1000].tolist())
    return [text for text in texts if text and fold(text) not in GAPS]


def is_text(column: Column) -> bool:
    """Whether most of what is filled in is not numbers. A few words among numbers are faults instead."""
    texts = filled(column)
    return 2 * sum(bool(readings(text.removeprefix(">")) or COUNTED.fullmatch(text)) for text in texts) < len(texts)


def tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def numbers_in(table: Table, columns: Sequence[Column], faults: Faults, *, infinite: bool = False) -> list[list[float]]:
    decimal = decimal_mark(table, (cell for column in columns for cell in column.cells))

    def read(cell: Cell) -> float:
        if isinstance(cell, str) and len(cell) < 9 and fold(cell) in GAPS:
            return math.nan
        value = read_number(cell, decimal)
        if abs(value) > LARGEST and not (infinite and value == math.inf):
            raise InputError(f"{cell_text(cell)} is too large. For a trial that failed, write what that costs you.")
        return value

    return [np.array(faults.read(column, read, 0.0))[column.codes].tolist() for column in columns]


def names_in(column: Column, faults: Faults, *, once: bool = False) -> list[str]:
    """Each row's alternative."""
    names = [tidy(name) for name in read_texts(column)]
    if empty := [row for row, name in enumerate(names) if not name]:
        faults.add(empty, column.name, "the alternative is missing. Write its name in every row.")
    check_spellings(names, column, faults)
    for name, times in Counter(filter(None, names) if once else ()).items():
        if times > 1:
            faults.add([names.index(name)], column.name, f'"{name}" has {times} rows. Keep one.')
    return names


def check_spellings(labels: list[str], column: Column, faults: Faults) -> None:
    """Spellings that differ only by accident are refused, as they may be meant."""
    spellings: dict[str, str] = {}
    rows = dict(zip(reversed(labels), range(len(labels) - 1, -1, -1), strict=True))
    for label in dict.fromkeys(filter(None, labels)):
        if (first := spellings.setdefault(fold(label).rstrip(".,;:\0"), label)) != label:
            faults.add([rows[label]], column.name, f'is "{label}" the same as "{first}"? Spell it so, or rename it.')


def note_unused(table: Table, used: Sequence[Column | None]) -> None:
    kept = set(used)
    if names := [f'"{column.name}"' for column in table.columns if column not in kept]:
        note(f"{table.source}: columns not used: {listing(names)}.")
