"""Tables of observations, of stated beliefs and of costs.

Observations may be long (a row for each), wide (a column for each alternative) or wide on their side (a row for
each alternative). The header tells which. Where it does not, the reader asks rather than guesses.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import NameIndex, fold, listing
from tiltpoint.base.numbers import readings
from tiltpoint.tables.cells import Faults, cell_text, decimal_mark, read_number, read_texts
from tiltpoint.tables.table import Cell, Column, Table
from tiltpoint.trials import lookalikes
from tiltpoint.trials.sample import MAX_OBSERVATIONS, Belief, Observation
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
_GAPS = frozenset({"na", "n/a", "nan"})


class Columns(NamedTuple):
    """The names of the columns, where the header does not tell."""

    alternative: str | None = None
    instance: str | None = None
    outcome: str | None = None


class Entry(NamedTuple):
    """A cell that holds an outcome, or waits for one."""

    alternative: str
    instance: str | None
    outcome: float
    """NaN where the cell is empty."""
    cell: Cell = None
    bought: bool = False


@dataclass(frozen=True)
class Observed:
    """What a table holds: observations, or else stated beliefs."""

    names: tuple[str, ...] = ()
    entries: tuple[Entry, ...] = ()
    beliefs: Mapping[str, Belief] = field(default_factory=dict)
    outcome: str = "outcome"
    """What the table calls its outcomes."""
    long: Mapping[str, str] = field(default_factory=dict)
    """In a long table, the name of the column for each role."""
    notes: tuple[str, ...] = ()
    """What was left out, to be told to the user."""

    @property
    def observations(self) -> list[Observation]:
        """The entries that have an outcome."""
        return [Observation(*entry[:3]) for entry in self.entries if not math.isnan(entry.outcome)]

    def with_names(self, names: Iterable[str]) -> Self:
        """The same with further alternatives."""
        known = NameIndex(self.names)
        added = (name.strip() for name in names if name.strip() and not known.matches(name))
        return replace(self, names=tuple(dict.fromkeys([*self.names, *added])))


def expected(columns: Columns | None = None) -> list[str]:
    """The names by which ``read_table`` finds the header."""
    return ["alternative", "instance", "outcome", "sigma", BOUGHT, *filter(None, columns or ())]


def read_observed(table: Table, columns: Columns | None = None) -> Observed:
    """The observations or the beliefs in ``table``. Empty cells are gaps; other text is refused."""
    columns = columns or Columns()
    names = _find(table, "alternative", columns.alternative)
    stated = _find(table, "mean") and (names or _find(table, "sigma")) and not _find(table, "outcome")
    if stated and columns.outcome is None and not any(re.search(r"\d", column.name) for column in table.columns):
        beliefs = read_beliefs(table)
        return Observed(tuple(beliefs), beliefs=beliefs, notes=_unused(table, _belief_columns(table)))
    instances = _find(table, "instance", columns.instance, besides=[names], avoiding=columns.outcome)
    rest = [column for column in table.columns if column not in (names, instances, _find(table, BOUGHT))]
    if names is None:
        texts = [column for column in rest if _is_text(column)]
        repeating = [column for column in texts if 2 * len(set(read_texts(column)) - {""}) <= len(table)]
        if len(repeating) == 1 and (len(rest) - len(texts) == 1 or _find(table, "outcome", columns.outcome)):
            names = repeating[0]
        elif columns.outcome is not None:
            raise InputError(f"{table.source}: no column names the alternatives. Choose one with --alternative-column.")
        else:
            observed = _wide(table, instances, rest)
            if instances is not None and columns.instance is None:
                _refuse_outcomes_as_labels(table, instances)
            return observed
    rest = [column for column in rest if column is not names]
    outcomes = _find(table, "outcome", columns.outcome, besides=[names, instances])
    numeric = [column for column in rest if not _is_text(column)] or rest
    if outcomes is not None or len(numeric) == 1:
        return _long(table, names, instances, outcomes or numeric[0])
    headers = [column.name for column in numeric]
    if len({re.sub(r"\d+", "", fold(name)) for name in {*headers} - {*lookalikes.summaries(headers)}}) == 1:
        return _sideways(table, names, numeric)
    options = f" The columns are: {listing(column.name for column in rest)}." if rest else ""
    raise InputError(
        f'{table.source}: which column holds the outcomes? Call it "outcome", or give --outcome-column.{options}'
    )


def read_beliefs(table: Table, known: Sequence[str] = ()) -> dict[str, Belief]:
    """Each alternative's stated belief. Names take the spelling that they have in ``known``."""
    names, *columns = _belief_columns(table)
    faults, index = Faults(table), NameIndex(known)
    rows = zip(_names(names, faults, once=True), *_numbers(table, columns, faults, infinite=True), strict=True)
    beliefs = {}
    for row, (name, *numbers) in enumerate(rows):
        for column, value in zip(columns, numbers, strict=True):
            if math.isnan(value) or (value < 0 and column is not columns[0]):
                faults.add([row], column.name, "give a number here; sd and sigma are 0 or more.")
            elif math.isinf(value) and column is not columns[1]:
                faults.add([row], column.name, "only sd can be infinite. Give a number.")
        if lookalikes.is_summary(name):
            faults.add([row], names.name, f'"{name}" looks like a summary of the other rows. Remove it, or rename it.')
        found = index.matches(name)
        beliefs[known[found[0]] if len(found) == 1 else name] = numbers
    faults.check()
    return {name: Belief(*numbers) for name, numbers in beliefs.items()}


def read_costs(table: Table) -> dict[str, dict[str, float]]:
    """Under "cost" and "price", where the table has that column, each alternative's number."""
    names = _find(table, "alternative")
    columns = {role: column for role in ("cost", "price") if (column := _find(table, role))}
    if names is None or not columns:
        raise InputError(f'{table.source}: costs need the columns "alternative", and "cost" or "price" or both.')
    faults = Faults(table)
    labels, numbers = _names(names, faults, once=True), _numbers(table, list(columns.values()), faults)
    faults.check()
    return {
        role: {name: value for name, value in zip(labels, values, strict=True) if not math.isnan(value)}
        for role, values in zip(columns, numbers, strict=True)
    }


def _belief_columns(table: Table) -> list[Column]:
    found = [_find(table, role) for role in ("alternative", "mean", "sd", "sigma")]
    if None in found:
        raise InputError(
            f'{table.source}: beliefs need the columns "alternative", "mean", "sd" (the uncertainty about the mean) '
            'and "sigma" (the noise of one trial). For n results with deviation s, sigma is s and sd is s / √n.'
        )
    return [column for column in found if column is not None]


def _find(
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
    found = found or [column for column in free if _tells(column, role)]
    if len(found) > 1:
        names = " or ".join(f'"{column.name}"' for column in found)
        way = f"Choose one with --{role}-column." if role in Columns._fields else "Rename one."
        raise InputError(f"{table.source}: the {role} could be in column {names}. {way}")
    return found[0] if found else None


def _tells(column: Column, role: str) -> bool:
    return bool(_INDEXES[role].matches(lookalikes.UNIT.sub("", column.name)))


def _is_text(column: Column) -> bool:
    """Whether most of what is filled in is not numbers. A few words among numbers are faults instead."""
    cells = [column.cells[code] for code in column.codes[:1000].tolist()]
    cells = [cell for cell in cells if fold(cell_text(cell)) not in _GAPS | {""}]
    return 2 * sum(bool(readings(cell_text(cell))) for cell in cells) < len(cells)


def _tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def _numbers(table: Table, columns: Sequence[Column], faults: Faults, *, infinite: bool = False) -> list[list[float]]:
    decimal = decimal_mark(table, (cell for column in columns for cell in column.cells))

    def read(cell: Cell) -> float:
        if isinstance(cell, str) and len(cell) < 9 and fold(cell) in _GAPS:
            return math.nan
        value = read_number(cell, decimal)
        if abs(value) > LARGEST and not (infinite and value == math.inf):
            raise InputError(f"{cell_text(cell)} is too large. For a trial that failed, write what that costs you.")
        return value

    return [np.array(faults.read(column, read, 0.0))[column.codes].tolist() for column in columns]


def _names(column: Column, faults: Faults, *, once: bool = False) -> list[str]:
    """Each row's alternative."""
    names = [_tidy(name) for name in read_texts(column)]
    if empty := [row for row, name in enumerate(names) if not name]:
        faults.add(empty, column.name, "the alternative is missing. Write its name in every row.")
    _check_spellings(names, column, faults)
    for name, times in Counter(filter(None, names) if once else ()).items():
        if times > 1:
            faults.add([names.index(name)], column.name, f'"{name}" has {times} rows. Keep one.')
    return names


def _instances(table: Table, column: Column | None, faults: Faults) -> list[str]:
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


def _long(table: Table, names: Column, instances: Column | None, outcomes: Column) -> Observed:
    faults, bought = Faults(table), _find(table, BOUGHT)
    _check_size(table, 1)
    labels, marks = _instances(table, instances, faults), read_texts(bought) if bought else [""] * len(table)
    rows = zip(
        _names(names, faults),
        labels,
        *_numbers(table, [outcomes], faults),
        outcomes.values(),
        marks,
        strict=True,
    )
    entries = [Entry(name, label or None, value, cell, bool(mark)) for name, label, value, cell, mark in rows]
    faults.check()
    roles = {"alternative": names, "instance": instances, "outcome": outcomes, BOUGHT: bought}
    observed = _gathered(table, entries, _unused(table, list(roles.values())))
    return replace(observed, outcome=outcomes.name, long={role: found.name for role, found in roles.items() if found})


def _wide(table: Table, instances: Column | None, columns: list[Column]) -> Observed:
    if instances is None and columns and not columns[0].name:
        instances, *columns = columns
    if columns:
        _refuse_labels_as_outcomes(table, instances, columns)
    notes = [column for column in columns if _is_text(column) and not any(map(readings, read_texts(column)))]
    columns = [column for column in columns if column not in notes]
    _check_size(table, len(columns))
    names = [_tidy(column.name) for column in columns]
    for name, times in Counter(map(fold, names)).items():
        if times > 1 or not name:
            problem = f'{times} columns are called "{name}"' if name else "a column has no name"
            raise InputError(f"{table.source}: {problem}. Give each alternative one column, under its own name.")
    if names and all(map(readings, names)) and not all(re.fullmatch(r"[0-9]+", name) for name in names):
        raise InputError(f"{table.source}: the first row holds numbers, not names. Add a header row above it.")
    faults = Faults(table)
    labels = _instances(table, instances, faults)
    if repeated := [label for label, times in Counter(labels).items() if label and times > 1]:
        raise InputError(
            f'{table.source}: instance "{repeated[0]}" has several rows, but no column names the alternatives. '
            'Call that column "alternative"; or, with a column for each alternative, give each row its own instance.'
        )
    numbers = _numbers(table, columns, faults)
    if numbers and labels and not labels[-1]:
        filled = not any(math.isnan(column[-1]) for column in numbers)
        if (filled and len(labels) > 2 and all(labels[:-1])) or all(map(lookalikes.ends_in_total, numbers)):
            way = "Delete it; or, if it holds outcomes, move it up."
            faults.add([len(table) - 1], columns[0].name, f"this last row looks like a total or a mean. {way}")
    cells = zip(names, numbers, (column.values() for column in columns), strict=True)
    grid = [
        [Entry(name, label or None, value, cell) for label, value, cell in zip(labels, values, typed, strict=True)]
        for name, values, typed in cells
    ]
    faults.check()
    entries = [entry for row in zip(*grid, strict=True) for entry in row]
    return _gathered(table, entries, _unused(table, [instances, *columns]))


def _refuse_labels_as_outcomes(table: Table, instances: Column | None, columns: Sequence[Column]) -> None:
    """A long table whose alternatives are numbers, such as doses, must not be read as a wide one."""
    if len(columns) > 1 and (outcomes := [column for column in columns if _tells(column, "outcome")]):
        raise InputError(
            f'{table.source}: "{outcomes[0].name}" seems to hold the outcomes, but no column names the alternatives. '
            f'Call that column "alternative"; or rename "{outcomes[0].name}" if it is an alternative itself.'
        )
    first, *others = columns
    texts = read_texts(first)
    # Short names such as "a" are those of alternatives, whose results may happen to be 1, 2, 3.
    named = len(first.name) > 1
    numbering = named and len(others) > 1 and lookalikes.counts_up(texts)
    factor = named and lookalikes.is_factor(texts) and any(len(other.cells) > len(first.cells) for other in others)
    if factor or (instances is None and (numbering or _is_text(first))):
        raise InputError(
            f'{table.source}: what is in column "{first.name}"? If it labels plots, batches or runs, call it '
            '"instance"; if it names the alternatives, "alternative"; otherwise move it to the right.'
        )


def _refuse_outcomes_as_labels(table: Table, instances: Column) -> None:
    """In a wide table, "No" or "Seed" may be an alternative, which must not vanish from the comparison."""
    if instances.name and fold(instances.name) != "instance" and lookalikes.are_measurements(read_texts(instances)):
        raise InputError(
            f'{table.source}: does column "{instances.name}" label the rows, or hold outcomes? '
            'If it labels them, call it "instance"; if it is an alternative, give it a longer name.'
        )


def _sideways(table: Table, names: Column, columns: list[Column]) -> Observed:
    _check_size(table, len(columns))
    if not columns[-1].name and columns[0].name:
        raise InputError(f"{table.source}: the last column has no name. Name it, or delete it if it is a total.")
    faults = Faults(table)
    labels = _names(names, faults, once=True)
    entries = [
        Entry(name, column.name, value, cell)
        for column, values in zip(columns, _numbers(table, columns, faults), strict=True)
        for name, value, cell in zip(labels, values, column.values(), strict=True)
    ]
    faults.check()
    return _gathered(table, entries, _unused(table, [names, *columns]))


def _check_size(table: Table, columns: int) -> None:
    if len(table) * columns > MAX_OBSERVATIONS:
        raise InputError(f"{table.source}: the limit is {MAX_OBSERVATIONS:,} observations. Keep a random sample.")


def _unused(table: Table, used: Sequence[Column | None]) -> tuple[str, ...]:
    kept = set(used)
    names = [f'"{column.name}"' for column in table.columns if column not in kept]
    return (f"{table.source}: columns not used: {listing(names)}.",) if names else ()


def _gathered(table: Table, entries: list[Entry], notes: tuple[str, ...]) -> Observed:
    """``entries`` without a spreadsheet's totals, with notes on what does not count as it might seem to."""
    labels = dict.fromkeys(label for entry in entries for label in entry[:2] if label)
    if summaries := dict.fromkeys(lookalikes.summaries(labels)):
        entries = [entry for entry in entries if entry.alternative not in summaries and entry.instance not in summaries]
        notes += (f"{table.source}: left out as summaries of the other numbers: {listing(summaries)}.",)
    empty = [entry for entry in entries if math.isnan(entry.outcome) and not entry.bought]
    # In a campaign's table, a row with nothing but a name only introduces an alternative.
    campaign = _find(table, BOUGHT) is not None
    if gaps := Counter(entry.alternative for entry in empty if entry.instance or not campaign):
        where = listing(f"{name} ({count})" for name, count in gaps.items())
        notes += (f"{table.source}: empty outcomes were left out: {where}. If a trial failed, write what that costs.",)
    paired = [entry[:2] for entry in entries if entry.instance is not None and not math.isnan(entry.outcome)]
    if repeats := len(paired) - len(set(paired)):
        notes += (f"{table.source}: outcomes of one alternative on one instance were averaged (repeats: {repeats:,}).",)
    return Observed(tuple(dict.fromkeys(entry.alternative for entry in entries)), tuple(entries), notes=notes)
