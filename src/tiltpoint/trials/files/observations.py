"""Tables of observations, of stated beliefs and of costs.

Observations may be long (a row for each), wide (a column for each alternative) or wide on their side (a row for
each alternative). The header tells which. Where it does not, the reader asks rather than guesses.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import repeat
from typing import Any, NamedTuple, Self

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import NameIndex, fold, listing
from tiltpoint.base.notes import note
from tiltpoint.base.numbers import readings
from tiltpoint.base.settings import setting
from tiltpoint.tables.cells import Faults, read_texts, require_results
from tiltpoint.tables.summaries import is_summary, sums_up
from tiltpoint.tables.table import Column, Table
from tiltpoint.trials.beliefs.sample import MAX_OBSERVATIONS, Belief, Observation
from tiltpoint.trials.files import lookalikes
from tiltpoint.trials.files.columns import (
    BOUGHT,
    Columns,
    find,
    instances_in,
    is_text,
    names_in,
    numbers_in,
    outcomes_in,
    tells,
    tidy,
)


class OutcomeCell(NamedTuple):
    """A cell that holds an outcome, or waits for one."""

    alternative: str
    instance: str | None
    outcome: float = math.nan
    """NaN where the cell is empty."""
    bought: bool = False
    row: int = 0
    """In a long table."""

    @property
    def empty(self) -> bool:
        return math.isnan(self.outcome)


@dataclass(frozen=True)
class Observed:
    """What a table holds: observations, or else stated beliefs."""

    table: Table
    names: tuple[str, ...] = ()
    cells: tuple[OutcomeCell, ...] = ()
    beliefs: Mapping[str, Belief] = field(default_factory=dict)
    long: Mapping[str, str] = field(default_factory=dict)
    """In a long table, the name of the column for each role."""
    notes: tuple[str, ...] = ()
    """What reading it noted, where an interface keeps that with it."""

    @property
    def outcome(self) -> str:
        """What the table calls its outcomes."""
        return self.long.get("outcome", "outcome")

    @property
    def outstanding(self) -> list[OutcomeCell]:
        """A campaign's trials that wait for their outcome."""
        return [cell for cell in self.cells if cell.bought and cell.empty]

    @property
    def observations(self) -> list[Observation]:
        """The cells that have an outcome."""
        return [Observation(*cell[:3]) for cell in self.cells if not cell.empty]

    def with_trials(self, trials: Iterable[OutcomeCell]) -> Self:
        """The same with ``trials`` in place of the outstanding ones."""
        return replace(self, cells=(*(cell for cell in self.cells if not (cell.bought and cell.empty)), *trials))

    def with_names(self, names: Iterable[str]) -> Self:
        """The same with further alternatives."""
        known = NameIndex(self.names)
        added = (name.strip() for name in names if name.strip() and not known.matches(name))
        return replace(self, names=tuple(dict.fromkeys([*self.names, *added])))


def read_observed(table: Table, columns: Columns | None = None) -> Observed:
    """The observations or the beliefs in ``table``. Empty cells are gaps; other text is refused."""
    columns = columns or Columns()
    require_results(table, table.columns)
    names = find(table, "alternative", columns.alternative)
    stated = find(table, "mean") and (names or find(table, "sigma")) and not find(table, "outcome")
    if stated and columns.outcome is None and not any(re.search(r"\d", column.name) for column in table.columns):
        beliefs = read_beliefs(table)
        return Observed(table, tuple(beliefs), beliefs=beliefs)
    instances = find(table, "instance", columns.instance, besides=[names], avoiding=columns.outcome)
    rest = [column for column in table.columns if column not in (names, instances, find(table, BOUGHT))]
    if names is None:
        texts = [column for column in rest if is_text(column)]
        repeating = [column for column in texts if 2 * len(set(read_texts(column)) - {""}) <= len(table)]
        if len(repeating) == 1 and (len(rest) - len(texts) == 1 or find(table, "outcome", columns.outcome)):
            names = repeating[0]
        elif columns.outcome is not None:
            raise InputError(
                f"{table.source}: no column names the alternatives. Choose one with {setting('alternative_column')}."
            )
        else:
            observed = _wide(table, instances, rest)
            if instances is not None and columns.instance is None:
                _refuse_outcomes_as_labels(table, instances)
            return observed
    rest = [column for column in rest if column is not names]
    outcomes = find(table, "outcome", columns.outcome, besides=[names, instances])
    numeric = [column for column in rest if not is_text(column)] or rest
    if outcomes is not None or len(numeric) == 1:
        return _long(table, names, instances, outcomes or numeric[0])
    headers = [column.name for column in numeric]
    if len({re.sub(r"\d+", "", fold(name)) for name in {*headers} - {*lookalikes.summaries(headers)}}) == 1:
        return _sideways(table, names, numeric)
    options = f" The columns are: {listing(column.name for column in rest)}." if rest else ""
    raise InputError(
        f'{table.source}: which column holds the outcomes? Call it "outcome". '
        f"Or name it with {setting('outcome_column')}.{options}"
    )


def read_beliefs(table: Table, known: Sequence[str] = ()) -> dict[str, Belief]:
    """Each alternative's stated belief. Names take the spelling that they have in ``known``."""
    names, *columns = _belief_columns(table)
    faults, index = Faults(table), NameIndex(known)
    rows = list(
        zip(names_in(names, faults, once=True), *numbers_in(table, columns, faults, infinite=True), strict=True)
    )
    beliefs = {}
    for row, (name, *numbers) in enumerate(rows):
        for column, value in zip(columns, numbers, strict=True):
            if math.isnan(value) or (value < 0 and column is not columns[0]):
                faults.add([row], column.name, "give a number here; sd and sigma are 0 or more.")
            elif math.isinf(value) and column is not columns[1]:
                faults.add([row], column.name, "only sd can be infinite. Give a number.")
        if is_summary(name) and _sums_up_means(row, rows):
            faults.add([row], names.name, f'"{name}" looks like a summary of the other rows. Remove it, or rename it.')
        found = index.matches(name)
        beliefs[known[found[0]] if len(found) == 1 else name] = numbers
    faults.check()
    _note_unused(table, [names, *columns])
    return {name: Belief(*numbers) for name, numbers in beliefs.items()}


def _sums_up_means(row: int, rows: Sequence[Sequence[Any]]) -> bool:
    return sums_up(rows[row][0], rows[row][1], [[mean for name, mean, *_ in rows if not is_summary(name)]])


def read_costs(table: Table) -> dict[str, dict[str, float]]:
    """Under "cost" and "price", where the table has that column, each alternative's number."""
    names = find(table, "alternative")
    columns = {role: column for role in ("cost", "price") if (column := find(table, role))}
    if names is None or not columns:
        raise InputError(f'{table.source}: costs need the columns "alternative", and "cost" or "price" or both.')
    faults = Faults(table)
    labels, numbers = names_in(names, faults, once=True), numbers_in(table, list(columns.values()), faults)
    faults.check()
    return {
        role: {name: value for name, value in zip(labels, values, strict=True) if not math.isnan(value)}
        for role, values in zip(columns, numbers, strict=True)
    }


def _belief_columns(table: Table) -> list[Column]:
    found = [find(table, role) for role in ("alternative", "mean", "sd", "sigma")]
    if None in found:
        raise InputError(
            f'{table.source}: beliefs need the columns "alternative", "mean", "sd" (the uncertainty about the mean) '
            'and "sigma" (the noise of one trial). For n results with deviation s, sigma is s and sd is s / √n.'
        )
    return [column for column in found if column is not None]


def _long(table: Table, names: Column, instances: Column | None, outcomes: Column) -> Observed:
    faults, bought = Faults(table), find(table, BOUGHT)
    _check_size(table, 1)
    if readings(outcomes.name) and not tells(names, "alternative"):
        raise _headless(table)
    labels, marks = instances_in(table, instances, faults), read_texts(bought) if bought else [""] * len(table)
    rows = zip(names_in(names, faults), labels, *outcomes_in(table, [outcomes], faults), marks, strict=True)
    cells = [
        OutcomeCell(name, label or None, value, bool(mark), row) for row, (name, label, value, mark) in enumerate(rows)
    ]
    faults.check()
    roles = {"alternative": names, "instance": instances, "outcome": outcomes, BOUGHT: bought}
    observed = _gathered(table, cells, list(roles.values()))
    return replace(observed, long={role: found.name for role, found in roles.items() if found})


def _wide(table: Table, instances: Column | None, columns: list[Column]) -> Observed:
    if instances is None and columns and not columns[0].name:
        instances, *columns = columns
    if columns:
        _refuse_labels_as_outcomes(table, instances, columns)
    notes = [column for column in columns if is_text(column) and not any(map(readings, read_texts(column)))]
    columns = [column for column in columns if column not in notes]
    _check_size(table, len(columns))
    names = [tidy(column.name) for column in columns]
    for name, times in Counter(map(fold, names)).items():
        if times > 1 or not name:
            problem = f'{times} columns are called "{name}"' if name else "a column has no name"
            raise InputError(f"{table.source}: {problem}. Give each alternative one column, under its own name.")
    if names and all(map(readings, names)) and not all(re.fullmatch(r"[0-9]+", name) for name in names):
        raise _headless(table)
    faults = Faults(table)
    labels = instances_in(table, instances, faults)
    if repeated := [label for label, times in Counter(labels).items() if label and times > 1]:
        raise InputError(
            f'{table.source}: instance "{repeated[0]}" has several rows, but no column names the alternatives. '
            'Call that column "alternative"; or, with a column for each alternative, give each row its own instance.'
        )
    numbers = outcomes_in(table, columns, faults)
    if names and all(map(readings, names)) and (instances is None or not tells(instances, "instance")):
        if lookalikes.are_like_their_columns(list(map(float, names)), numbers):
            raise _headless(table)
        note(f"{table.source}: the first row is read as the names of the alternatives: {listing(names)}.")
    if numbers and labels and not labels[-1]:
        filled = not any(math.isnan(column[-1]) for column in numbers)
        if (filled and len(labels) > 2 and all(labels[:-1])) or all(map(lookalikes.ends_in_total, numbers)):
            way = "Delete it; or, if it holds outcomes, move it up."
            faults.add([len(table) - 1], columns[0].name, f"this last row looks like a total or a mean. {way}")
    grid = [
        map(OutcomeCell, repeat(name), (label or None for label in labels), values)
        for name, values in zip(names, numbers, strict=True)
    ]
    faults.check()
    cells = [cell for row in zip(*grid, strict=True) for cell in row]
    return _gathered(table, cells, [instances, *columns])


def _refuse_labels_as_outcomes(table: Table, instances: Column | None, columns: Sequence[Column]) -> None:
    """A long table whose alternatives are numbers, such as doses, must not be read as a wide one."""
    if len(columns) > 1 and (outcomes := [column for column in columns if tells(column, "outcome")]):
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
    if factor or (instances is None and (numbering or is_text(first))):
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
    labels = names_in(names, faults, once=True)
    cells = [
        OutcomeCell(name, column.name, value)
        for column, values in zip(columns, outcomes_in(table, columns, faults), strict=True)
        for name, value in zip(labels, values, strict=True)
    ]
    faults.check()
    return _gathered(table, cells, [names, *columns])


def _headless(table: Table) -> InputError:
    return InputError(
        f"{table.source}: the first row holds numbers, not names. Add a header row above it, such as "
        '"alternative" and "outcome". If it is the header, add a word to each number, as in "dose 10".'
    )


def _check_size(table: Table, columns: int) -> None:
    if len(table) * columns > MAX_OBSERVATIONS:
        raise InputError(f"{table.source}: the limit is {MAX_OBSERVATIONS:,} observations. Keep a random sample.")


def _note_unused(table: Table, used: Sequence[Column | None]) -> None:
    kept = set(used)
    if names := [f'"{column.name}"' for column in table.columns if column not in kept]:
        note(f"{table.source}: columns not used: {listing(names)}.")


def _gathered(table: Table, cells: list[OutcomeCell], used: Sequence[Column | None]) -> Observed:
    """``cells`` without a spreadsheet's totals, with notes on what does not count as it might seem to."""
    _note_unused(table, used)
    summaries, kept = lookalikes.true_summaries(cells)
    if summaries:
        cells = [cell for cell in cells if cell.alternative not in summaries and cell.instance not in summaries]
        note(f"{table.source}: left out as summaries of the other numbers: {listing(summaries)}.")
    if kept:
        note(f"{table.source}: kept as alternatives, since their numbers do not sum up the others: {listing(kept)}.")
    empty = [cell for cell in cells if cell.empty and not cell.bought]
    # In a campaign's table, a row with nothing but a name only introduces an alternative.
    campaign = find(table, BOUGHT) is not None
    if gaps := Counter(cell.alternative for cell in empty if cell.instance or not campaign):
        where = listing(f"{name} ({count})" for name, count in gaps.items())
        note(f"{table.source}: empty outcomes were left out: {where}. If a trial failed, write what that costs.")
    paired = [cell[:2] for cell in cells if cell.instance is not None and not cell.empty]
    if repeats := len(paired) - len(set(paired)):
        note(f"{table.source}: outcomes of one alternative on one instance were averaged (repeats: {repeats:,}).")
    return Observed(table, tuple(dict.fromkeys(cell.alternative for cell in cells)), tuple(cells))
