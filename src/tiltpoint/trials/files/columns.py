"""Telling a table's columns by their headers, and reading the names and numbers in them."""

import math
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import NameIndex, fold
from tiltpoint.base.notes import note
from tiltpoint.base.numbers import looks_like_code, number_text, readings
from tiltpoint.base.settings import setting
from tiltpoint.tables.cells import Faults, cell_text, check_percentages, decimal_mark, read_number, read_texts
from tiltpoint.tables.summaries import UNIT
from tiltpoint.tables.table import Cell, Column, Table
from tiltpoint.trials.terms import LARGEST

BOUGHT = "bought"
"""The column that numbers the trials which a campaign has handed out."""

# The first name is the standard one. The French and Slovenian ones are model-written.
_HEADERS = {
    "alternative": "alternative name supplier vendor solver algorithm command heuristic setting option variant "
    "treatment variety cultivar nom fournisseur traitement variété modalité alternativa ime dobavitelj sorta",
    "instance": "instance block plot batch lot site field farm year season day week delivery sample run trial round "
    "rep repeat replicate replication seed input file id no n° # bloc parcelle année essai répétition livraison "
    "blok parcela leto poskus ponovitev",
    "outcome": "outcome result value seconds time runtime score yield résultat valeur rendement rezultat pridelek",
    "mean": "mean zeta ζ",
    "sd": "sd tau τ",
    "sigma": "sigma σ",
    "cost": "cost coût strošek",
    "price": "price prix cena",
    BOUGHT: BOUGHT,
}
_INDEXES = {role: NameIndex(names.split()) for role, names in _HEADERS.items()}
_FAR = 3
_GAPS = frozenset({"na", "n/a", "n.a.", "nan"})


class Columns(NamedTuple):
    """The names of the columns, where the header does not tell."""

    alternative: str | None = None
    instance: str | None = None
    outcome: str | None = None


def expected(columns: Columns | None = None) -> list[str]:
    """The names by which ``read_table`` finds the header."""
    return ["alternative", "instance", "outcome", "sigma", BOUGHT, *filter(None, columns or ())]


def find(
    table: Table,
    role: str,
    given: str | None = None,
    *,
    besides: Sequence[Column | None] = (),
    avoiding: str | None = None,
) -> Column | None:
    """The column called ``given``, or else the one whose name tells this role."""
    if given is not None:
        index = NameIndex([column.name for column in table.columns])
        return table.columns[index.find(given, problem=f"is not a column of {table.source}", choices="columns")]
    free = [column for column in table.columns if column not in besides and fold(column.name) != fold(avoiding or "\0")]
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
    return bool(_INDEXES[role].matches(UNIT.sub("", column.name)))


def is_text(column: Column) -> bool:
    """Whether most of what is filled in is not numbers. A few words among numbers are faults instead."""
    cells = [column.cells[code] for code in column.codes[:1000].tolist()]
    cells = [cell for cell in cells if fold(cell_text(cell)) not in _GAPS | {""}]
    return 2 * sum(bool(readings(cell_text(cell))) for cell in cells) < len(cells)


def tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def numbers_in(table: Table, columns: Sequence[Column], faults: Faults, *, infinite: bool = False) -> list[list[float]]:
    decimal = decimal_mark(table, (cell for column in columns for cell in column.cells))

    def read(cell: Cell) -> float:
        if isinstance(cell, str) and len(cell) < 9 and fold(cell) in _GAPS:
            return math.nan
        value = read_number(cell, decimal)
        if abs(value) > LARGEST and not (infinite and value == math.inf):
            raise InputError(f"{cell_text(cell)} is too large. For a trial that failed, write what that costs you.")
        return value

    return [np.array(faults.read(column, read, 0.0))[column.codes].tolist() for column in columns]


def outcomes_in(table: Table, columns: Sequence[Column], faults: Faults) -> list[list[float]]:
    """``numbers_in``, for columns that all measure the same thing."""
    numbers = numbers_in(table, columns, faults)
    check_percentages(columns, faults)
    grid = np.array(numbers, float).reshape(len(columns), len(table))
    different = np.unique(grid[np.abs(grid) >= 98])
    codes = list(filter(looks_like_code, different[different == np.round(different, 2)].tolist()))
    rest = grid[np.isfinite(grid) & ~np.isin(grid, codes)]
    for code in codes if len(rest) else ():
        far, text = abs(code) > _FAR * np.abs(rest).max(), number_text(code)
        if code < 0 and (far or rest.min() >= 0):
            for column, values in zip(columns, grid, strict=True):
                if rows := np.flatnonzero(values == code).tolist():
                    way = f"If so, write NA. If it is real, write {number_text(code - 0.001)}0."
                    faults.add(rows, column.name, f"{text} looks like a code for a missing value. {way}")
        elif far:
            # It may well be what a failed trial costs.
            note(f"{table.source}: {text} counts as an outcome. If it is a code for a missing value, write NA.")
    return numbers


def names_in(column: Column, faults: Faults, *, once: bool = False) -> list[str]:
    """Each row's alternative."""
    names = [tidy(name) for name in read_texts(column)]
    if empty := [row for row, name in enumerate(names) if not name]:
        faults.add(empty, column.name, "the alternative is missing. Write its name in every row.")
    _check_spellings(names, column, faults)
    for name, times in Counter(filter(None, names) if once else ()).items():
        if times > 1:
            faults.add([names.index(name)], column.name, f'"{name}" has {times} rows. Keep one.')
    return names


def instances_in(table: Table, column: Column | None, faults: Faults) -> list[str]:
    """Each row's instance, or "" where it is not known: rows that say NA do not share one."""
    if column is None:
        return [""] * len(table)
    labels = read_texts(column)
    gaps = {label for label in set(labels) if label.lower() in _GAPS}
    labels = ["" if label in gaps else label for label in labels]
    _check_spellings(labels, column, faults)
    return labels


def _check_spellings(labels: list[str], column: Column, faults: Faults) -> None:
    """Spellings that differ only by accident are refused, as they may be meant."""
    spellings: dict[str, str] = {}
    rows = dict(zip(reversed(labels), range(len(labels) - 1, -1, -1), strict=True))
    for label in dict.fromkeys(filter(None, labels)):
        if (first := spellings.setdefault(fold(label).rstrip(".,;:\0"), label)) != label:
            faults.add([rows[label]], column.name, f'is "{label}" the same as "{first}"? Spell it so, or rename it.')
