"""What an outcome's cell may hold: a number, pass or fail, "30 of 100", or ">12" for a run that was stopped."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import listing, without_accents
from tiltpoint.base.notes import note
from tiltpoint.base.numbers import looks_like_code, number_text, readings
from tiltpoint.tables.cells import Faults, cell_text, check_percentages
from tiltpoint.tables.table import Cell, Column, Table
from tiltpoint.trials.beliefs.sample import Successes, Unfinished
from tiltpoint.trials.files.columns import COUNTED, filled, numbers_in

# Without accents. The French and Slovenian ones are model-written.
_PASSED = "pass passed ok success succeeded succes reussi reussite uspeh uspesno"
_FAILED = "fail failed failure ko echec echoue neuspeh neuspesno"
_ANSWERS = dict.fromkeys(("yes", "true", "oui", "vrai", "da"), 1.0)
_ANSWERS |= dict.fromkeys(("no", "false", "non", "faux", "ne"), 0.0)
_VERDICTS = dict.fromkeys(_PASSED.split(), 1.0) | dict.fromkeys(_FAILED.split(), 0.0) | _ANSWERS
_STOPPED = re.compile(r"\s*>\s*[0-9.,]")
_FAR = 3


def verdict(cell: Cell) -> float | None:
    """1 for a word such as pass or yes, and 0 for fail or no."""
    return _VERDICTS.get(without_accents(str(cell))) if isinstance(cell, str | bool) and len(str(cell)) < 20 else None


def holds_verdicts(column: Column) -> bool:
    """Whether most of what is filled in is such words."""
    texts = filled(column)
    return 2 * sum(verdict(text) is not None for text in texts) > len(texts)


def holds_answers(column: Column) -> bool:
    """Whether those words are yes and no, which may as well name two settings as two outcomes."""
    return any(without_accents(text) in _ANSWERS for text in set(filled(column)))


def outcomes_in(table: Table, columns: Sequence[Column], faults: Faults) -> list[list[float]]:
    """Each row's outcome, or NaN, in columns that all measure the same thing."""
    words = {
        cell: value
        for column in columns
        for cell in column.cells
        if isinstance(cell, bool) or (isinstance(cell, str) and not cell[:1].isdigit())
        if (value := verdict(cell)) is not None
    }
    if words and not _is_rate(columns, set(words.values())):
        words = {}
    plain = [replace(column, cells=[_plain(cell, words) for cell in column.cells]) for column in columns]
    numbers = numbers_in(table, plain, faults)
    check_percentages(columns, faults)
    _check_codes(table, columns, numbers, faults)
    for column, values in zip(columns, numbers, strict=True):
        marked = [code for code, cell in enumerate(column.cells) if isinstance(cell, str) and _is_marked(cell)]
        for row in np.flatnonzero(np.isin(column.codes, marked)).tolist():
            counted = COUNTED.fullmatch(cell_text(column.cells[column.codes[row]]))
            try:
                values[row] = Successes(int(counted[1]), int(counted[2])) if counted else Unfinished(values[row])
            except InputError as error:
                faults.add([row], column.name, error.text)
    if words:
        meanings = dict.fromkeys(f"{cell_text(word).lower()} is {value:g}" for word, value in words.items())
        note(f"{table.source}: {listing(meanings)}, so each mean is a rate.")
    return numbers


def outcome_cell(outcome: float) -> Cell:
    """An outcome as a table holds it, to be read back as the same."""
    if math.isnan(outcome):
        return None
    if isinstance(outcome, Successes):
        # Excel would take 3/10 for a date.
        return f"{outcome.successes} of {outcome.trials}"
    if isinstance(outcome, Unfinished):
        # Three decimals could be taken for thousands.
        return ">" + re.sub(r"(\.\d{3})$", r"\g<1>0", repr(float(outcome)).removesuffix(".0"))
    return outcome


def _is_rate(columns: Sequence[Column], verdicts: set[float]) -> bool:
    """Among run times, "fail" must not become the best of all, 0."""
    texts = (cell_text(cell) for column in columns for cell in column.cells)
    numbers = {min(found.values()) for text in texts if (found := readings(text))}
    return numbers <= {0, 1} and (numbers != {1} or 1 in verdicts)


def _is_marked(text: str) -> bool:
    return bool(_STOPPED.match(text) or COUNTED.fullmatch(text))


def _plain(cell: Cell, words: dict[str | bool, float]) -> Cell:
    if isinstance(cell, str | bool) and cell in words:
        return words[cell]
    if isinstance(cell, str) and _is_marked(cell):
        return cell.strip()[1:] if ">" in cell else 0.0
    return cell


def _check_codes(table: Table, columns: Sequence[Column], numbers: list[list[float]], faults: Faults) -> None:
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
