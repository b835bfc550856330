"""Tables of observations.

They may be long (a row for each), wide (a column for each alternative) or wide on their side (a row for each
alternative).
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import repeat
from typing import NamedTuple, Self

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import NameIndex, fold, listing
from tiltpoint.base.notes import note
from tiltpoint.base.numbers import readings
from tiltpoint.base.settings import setting
from tiltpoint.tables.cells import Faults, read_texts, require_results
from tiltpoint.tables.table import Column, Table
from tiltpoint.trials.beliefs.sample import MAX_OBSERVATIONS, Belief, Observation, Successes, Unfinished
from tiltpoint.trials.files import lookalikes
from tiltpoint.trials.files.columns import (
    BOUGHT,
    LIMIT,
    Columns,
    find,
    is_text,
    named,
    names_in,
    note_unused,
    numbers_in,
    tells,
    tidy,
)
from tiltpoint.trials.files.exports import Export, export_in
from tiltpoint.trials.files.instances import instances_in
from tiltpoint.trials.files.outcomes import holds_answers, holds_verdicts, outcomes_in, verdict
from tiltpoint.trials.files.roles import ColumnRoles, roles_of
from tiltpoint.trials.files.stated import beliefs_in, stated_beliefs


class OutcomeCell(NamedTuple):
    """A cell that holds an outcome, or waits for one."""

    alternative: str
    instance: str | None
    outcome: float = math.nan
    """NaN where the cell is empty."""
    bought: bool = False
    row: int = 0
    """In a long table."""
    limit: float | None = None
    """How long a campaign let the run last."""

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
    outcome: str = "outcome"
    """What the table calls its outcomes."""
    long: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """In a long table to which trials can be added, the names of the columns for each role."""
    notes: tuple[str, ...] = ()
    """What reading it noted, where an interface keeps that with it."""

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
    given = columns or Columns()
    require_results(table, table.columns)
    if export := export_in(table, given):
        if export.outcome is not None:
            return _exported(export, given)
        table = export.table
    if (beliefs := beliefs_in(table, given)) is not None:
        return Observed(table, tuple(beliefs), beliefs=beliefs)
    roles = roles_of(table, given)
    if roles.names is None:
        return _wide(table, roles.instances, roles.outcomes)
    if len(roles.outcomes) > 1:
        return _sideways(table, roles.names, roles.outcomes)
    return _long(table, roles.names, roles)


def read_beliefs(table: Table, known: Sequence[str] = ()) -> dict[str, Belief]:
    """The beliefs that ``table`` states or sums up. Names take the spelling that they have in ``known``."""
    table = export.table if (export := export_in(table, Columns())) else table
    beliefs, index = beliefs_in(table, Columns()) or stated_beliefs(table), NameIndex(known)
    return {known[at[0]] if len(at := index.matches(name)) == 1 else name: each for name, each in beliefs.items()}


def _exported(export: Export, given: Columns) -> Observed:
    """A program's names are exact: "ls -a" is not "ls -A", and "sum" is no total."""
    table, faults = export.table, Faults(export.table)
    _check_size(table, 1)
    names = named(table, given.alternative or export.alternative)[0]
    outcomes, *more = named(table, given.outcome or export.outcome)
    if more:
        raise InputError(f"{table.source}: runs are compared by one column. Give {setting('outcome_column')} once.")
    labels = instances_in(table, named(table, given.instance or [*{"instance"} & {*table.header}]), faults)
    rows = zip(read_texts(names), labels, *numbers_in(table, [outcomes], faults), strict=True)
    cells = [OutcomeCell(name, label or None, value) for name, label, value in rows]
    if empty := [row for row, cell in enumerate(cells) if not cell.alternative]:
        faults.add(empty, names.name, "the alternative is missing. Choose a column that every run has.")
    faults.check()
    return replace(_noted(table, cells), outcome=f"{outcomes.name} ({export.unit})" if export.unit else outcomes.name)


def _long(table: Table, names: Column, roles: ColumnRoles) -> Observed:
    faults, (outcomes,), bought = Faults(table), roles.outcomes, find(table, BOUGHT)
    _check_size(table, 1)
    if (readings(outcomes.name) or verdict(outcomes.name) is not None) and _heads_its_like(names, outcomes):
        raise _headless(table)
    limits, marks = bought and find(table, LIMIT), read_texts(bought) if bought else [""] * len(table)
    labels = instances_in(table, roles.instances, faults, marks)
    rows = zip(names_in(names, faults), labels, *outcomes_in(table, [outcomes], faults), marks, strict=True)
    cells = [
        OutcomeCell(name, label or None, value, bool(mark), row) for row, (name, label, value, mark) in enumerate(rows)
    ]
    if limits and not is_text(limits):
        allowed = numbers_in(table, [limits], faults)[0]
        cells = [cell._replace(limit=allowed[cell.row]) if allowed[cell.row] > 0 else cell for cell in cells]
    faults.check()
    used = [names, *roles.instances, outcomes, roles.out_of, roles.opposite, bought, limits]
    cells = _gathered(table, cells, used)
    if roles.out_of or roles.opposite:
        return replace(_noted(table, _counted(table, cells, roles)), outcome=f"rate of {outcomes.name}")
    _note_failures(table, [column for column in table.columns if column not in used])
    single = {"alternative": names, "outcome": outcomes, BOUGHT: bought, LIMIT: limits}
    long = {role: [column.name] for role, column in single.items() if column}
    if roles.instances:
        long["instance"] = [column.name for column in roles.instances]
    return replace(_noted(table, cells), outcome=outcomes.name, long=long)


def _note_failures(table: Table, unused: Sequence[Column]) -> None:
    for column in filter(holds_verdicts, unused):
        if not holds_answers(column) and (failed := sum(verdict(cell) == 0 for cell in column.values())):
            note(
                f'{table.source}: the rows that failed by column "{column.name}" ({failed:,}) count with the outcomes '
                "that they have. Write what each failure costs instead."
            )


def _heads_its_like(names: Column, outcomes: Column) -> bool:
    """Whether the header is one more result."""
    if readings(outcomes.name):
        return not tells(names, "alternative")
    return names.name in read_texts(names)


def _counted(table: Table, cells: Sequence[OutcomeCell], roles: ColumnRoles) -> list[OutcomeCell]:
    """``cells`` with each count joined by its number of trials. One of no trials is left out."""
    faults, column = Faults(table), roles.out_of or roles.opposite
    assert column is not None
    (others,), counted = numbers_in(table, [column], faults), []
    for cell in cells:
        trials = others[cell.row] + (cell.outcome if roles.opposite else 0)
        if cell.empty or trials == cell.outcome == 0:
            counted.append(cell._replace(outcome=math.nan))
        elif math.isnan(trials):
            faults.add([cell.row], column.name, "the count is missing. Write a whole number.")
        else:
            try:
                counted.append(cell._replace(outcome=Successes(cell.outcome, trials)))
            except InputError as error:
                faults.add([cell.row], roles.outcomes[0].name, error.text)
    faults.check()
    return counted


def _wide(table: Table, instances: Sequence[Column], columns: Sequence[Column]) -> Observed:
    _check_size(table, len(columns))
    names = [tidy(column.name) for column in columns]
    for name, times in Counter(map(fold, names)).items():
        if times > 1 or not name:
            problem = f'{times} columns are called "{name}"' if name else "a column has no name"
            raise InputError(f"{table.source}: {problem}. Give each alternative one column, under its own name.")
    if names and all(map(readings, names)) and not all(re.fullmatch(r"[0-9]+", name) for name in names):
        raise _headless(table)
    if names and all(verdict(name) is not None for name in names) and all(map(holds_verdicts, columns)):
        raise _headless(table)
    faults = Faults(table)
    labels = instances_in(table, instances, faults)
    if repeated := [label for label, times in Counter(labels).items() if label and times > 1]:
        raise InputError(
            f'{table.source}: instance "{repeated[0]}" has several rows, but no column names the alternatives. '
            'Call that column "alternative"; or, with a column for each alternative, give each row its own instance.'
        )
    numbers = outcomes_in(table, columns, faults)
    if names and all(map(readings, names)) and not any(tells(column, "instance") for column in instances):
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
    return _noted(table, _gathered(table, cells, [*instances, *columns]))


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
    return _noted(table, _gathered(table, cells, [names, *columns]))


def _headless(table: Table) -> InputError:
    return InputError(
        f"{table.source}: the first row holds results, not names. Add a header row above it, such as "
        '"alternative" and "outcome". If it is the header, add a word to each number, as in "dose 10".'
    )


def _check_size(table: Table, columns: int) -> None:
    if len(table) * columns > MAX_OBSERVATIONS:
        raise InputError(f"{table.source}: the limit is {MAX_OBSERVATIONS:,} observations. Keep a random sample.")


def _gathered(table: Table, cells: list[OutcomeCell], used: Sequence[Column | None]) -> list[OutcomeCell]:
    """``cells`` without a spreadsheet's totals."""
    note_unused(table, used)
    summaries, kept = lookalikes.true_summaries(cells)
    if summaries:
        cells = [cell for cell in cells if cell.alternative not in summaries and cell.instance not in summaries]
        note(f"{table.source}: left out as summaries of the other numbers: {listing(summaries)}.")
    if kept:
        note(f"{table.source}: kept as alternatives, since their numbers do not sum up the others: {listing(kept)}.")
    return cells


def _noted(table: Table, cells: list[OutcomeCell]) -> Observed:
    """What the table holds, with notes on what does not count as it might seem to."""
    empty = [cell for cell in cells if cell.empty and not cell.bought]
    # In a campaign's table, a row with nothing but a name only introduces an alternative.
    campaign = find(table, BOUGHT) is not None
    if gaps := Counter(cell.alternative for cell in empty if cell.instance or not campaign):
        where = listing(f"{name} ({count})" for name, count in gaps.items())
        note(f"{table.source}: empty outcomes were left out: {where}. If a trial failed, write what that costs.")
    plain = (cell for cell in cells if not (cell.empty or isinstance(cell.outcome, Unfinished | Successes)))
    paired = [cell[:2] for cell in plain if cell.instance is not None]
    if repeats := len(paired) - len(set(paired)):
        note(f"{table.source}: outcomes of one alternative on one instance were averaged (repeats: {repeats:,}).")
    return Observed(table, tuple(dict.fromkeys(cell.alternative for cell in cells)), tuple(cells))
