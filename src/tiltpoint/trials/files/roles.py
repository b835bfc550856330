"""Which column names the alternatives, and which hold the outcomes, in whatever order they come.

The header tells, or else the cells leave one reading. Where they leave two, this asks rather than guesses.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import fold, listing
from tiltpoint.base.settings import setting
from tiltpoint.tables.cells import read_texts
from tiltpoint.tables.table import Column, Table
from tiltpoint.trials.files import instances, lookalikes
from tiltpoint.trials.files.columns import BOUGHT, LIMIT, Columns, filled, find, is_text, named, tells
from tiltpoint.trials.files.outcomes import holds_answers, holds_verdicts


class Roles(NamedTuple):
    """Without ``names``, each of the ``outcomes`` is an alternative. With them, each of several is an instance."""

    names: Column | None
    instances: list[Column]
    outcomes: list[Column]
    out_of: Column | None = None
    """Where the outcomes are counts: of how many trials."""
    opposite: Column | None = None
    """Or else, how many trials went the other way."""


def roles_of(table: Table, given: Columns) -> Roles:
    """The part that each column of a table of observations plays."""
    chosen, labels, bought = named(table, given.outcome), named(table, given.instance), find(table, BOUGHT)
    names = find(table, "alternative", given.alternative, besides=[*chosen, *labels])
    taken = [names, *chosen, *labels, bought, bought and find(table, LIMIT)]
    rest = [column for column in table.columns if column not in taken]
    labels = labels or instances.told(rest)
    rest = [column for column in rest if column not in labels]
    if len(chosen) > 1:
        return Roles(names, labels, chosen)
    counts = _counts(chosen, rest)
    if names is None:
        names = _untold_names(table, chosen, rest, counted=counts is not None)
        if names is None:
            return _wide(table, labels, rest, given)
        rest.remove(names)
    roles = counts or Roles(names, [], chosen or _outcomes(table, names, rest))
    spare = [column for column in rest if column not in (*roles.outcomes, roles.out_of, roles.opposite)]
    if len(roles.outcomes) == 1:
        labels = instances.settled(table, names, labels, spare, given=bool(given.instance))
    return roles._replace(names=names, instances=labels if len(roles.outcomes) == 1 else [])


def _counts(chosen: Sequence[Column], rest: Sequence[Column]) -> Roles | None:
    """The columns of a table such as ``successes,trials`` or ``passed,failed``."""

    def only(role: str, among: Sequence[Column] = rest) -> Column | None:
        found = [column for column in among if tells(column, role) and not is_text(column)]
        return found[0] if len(found) == 1 else None

    if not chosen and any(tells(column, "outcome") for column in rest):
        return None
    passed, failed = only("successes", chosen or rest), only("failures", chosen or rest)
    events, attempts = passed or failed, only("attempts")
    if events is None:
        # Any count that is named may be out of so many trials, but a mean over them is not.
        counting = chosen and attempts and _fits_in(chosen[0], attempts) and not tells(chosen[0], "outcome")
        return Roles(None, [], list(chosen), attempts) if counting else None
    if opposite := None if attempts else only("failures" if passed else "successes"):
        return Roles(None, [], [events], opposite=opposite)
    # Beside 0 and 1, "n" may number the rows.
    total = attempts or (None if set(filled(events)) <= {"0", "1"} else only("size"))
    return Roles(None, [], [events], total) if total else None


def _fits_in(counts: Column, totals: Column) -> bool:
    pairs = [pair for pair in zip(read_texts(counts), read_texts(totals), strict=True) if all(pair)]
    return all((count + total).isdecimal() and float(count) <= float(total) for count, total in pairs)


def _untold_names(table: Table, chosen: Sequence[Column], rest: Sequence[Column], *, counted: bool) -> Column | None:
    """The one column of text that can name the alternatives of a long table."""
    texts = [column for column in rest if is_text(column) and not tells(column, "remark")]
    verdicts = list(filter(holds_verdicts, texts))
    numeric = [column for column in rest if not is_text(column)]
    # Yes and no may be two settings, beside what was measured under them.
    varied = chosen or any(not lookalikes.is_factor(read_texts(column)) for column in numeric)
    words = [column for column in texts if column not in verdicts] or (texts if varied else [])
    words = [column for column in words if counted or 2 * len(set(read_texts(column)) - {""}) <= len(table)]
    if len(words) == 1:
        others = [column for column in rest if column is not words[0]]
        measured = _measured(words[0], numeric) or [column for column in verdicts if column in others] or numeric
        if counted or chosen or len(measured) == 1 or any(tells(column, "outcome") for column in others):
            return words[0]
    if chosen or counted:
        raise InputError(
            f'{table.source}: no column names the alternatives. Call that column "alternative". '
            f"Or choose one with {setting('alternative_column')}."
        )
    return None


def _measured(names: Column, numeric: Sequence[Column]) -> list[Column]:
    """The columns of numbers that are no mere labels."""
    who = read_texts(names) if numeric else []
    return [column for column in numeric if not lookalikes.are_labels(read_texts(column), who)]


def _outcomes(table: Table, names: Column, rest: Sequence[Column]) -> list[Column]:
    """The column of a long table's outcomes, or a column for each instance."""
    told = find(table, "outcome", besides=[column for column in table.columns if column not in rest])
    if len(rest) == 1:
        return list(rest)
    numeric = [column for column in rest if not is_text(column) and not tells(column, "instance")]
    verdicts = [column for column in rest if holds_verdicts(column) and not tells(column, "remark")]
    if told is not None:
        # "time" may as well be when a height was measured.
        if fold(told.name) != "time" or told in (measured := _measured(names, numeric)) or not measured:
            return [told]
    else:
        for columns in (numeric, verdicts, rest):
            headers = {column.name for column in columns}
            kinds = {re.sub(r"\d+", "", fold(name)) for name in headers - {*lookalikes.summaries(headers)}}
            if len(columns) > 1 and len(kinds) == 1:
                return list(columns)
        with_units = any(re.match(r"\d", text) for column in rest if is_text(column) for text in filled(column)[:1])
        found = _measured(names, numeric) or list(filter(holds_verdicts, rest)) or ([] if with_units else numeric)
        if len(found) == 1:
            return found
    options = f" The columns are: {listing(column.name for column in rest)}." if rest else ""
    raise InputError(
        f'{table.source}: which column holds the outcomes? Call it "outcome". '
        f"Or name it with {setting('outcome_column')}.{options} "
        'For counts, call two columns "successes" and "trials".'
    )


def _wide(table: Table, labels: list[Column], columns: list[Column], given: Columns) -> Roles:
    if not labels and columns and not columns[0].name:
        labels, columns = columns[:1], columns[1:]
    if len(columns) > 1 and (told := [c for c in columns if tells(c, "outcome") or tells(c, "successes")]):
        raise InputError(
            f'{table.source}: "{told[0].name}" seems to hold the outcomes, but no column names the alternatives. '
            f'Call that column "alternative"; or rename "{told[0].name}" if it is an alternative itself.'
        )
    for column in () if given.instance else labels:
        # "No" or "Seed" may be an alternative, which must not vanish from the comparison.
        if column.name and fold(column.name) != "instance" and lookalikes.are_measurements(read_texts(column)):
            raise InputError(
                f'{table.source}: does column "{column.name}" label the rows, or hold outcomes? '
                'If it labels them, call it "instance"; if it is an alternative, give it a longer name.'
            )
    columns = [column for column in columns if not _is_remark(table, column, columns)]
    for column in columns:
        if _may_label(column, [other for other in columns if other is not column], labels, first=column is columns[0]):
            raise InputError(
                f'{table.source}: what is in column "{column.name}"? If it names the alternatives, call it '
                '"alternative"; if it labels plots, batches or runs, "instance"; if it does not matter, "note". '
                f"If each column is an alternative, list them all with {setting('outcome_column')}."
            )
    return Roles(None, labels, columns)


def _is_remark(table: Table, column: Column, columns: Sequence[Column]) -> bool:
    """Whether a column of text cannot name the alternatives: it says so, or is mostly empty, or never changes."""
    if not is_text(column) or all(map(holds_verdicts, columns)) or any(map(lookalikes.is_number, filled(column))):
        return False
    if tells(column, "remark"):
        return True
    if holds_verdicts(column) and all(map(is_text, columns)):
        return False
    texts = filled(column)
    return len(set(texts)) == 1 < len(table) or (2 * len(texts) < min(len(table), 1000) and column is not columns[0])


def _may_label(column: Column, others: Sequence[Column], labels: Sequence[Column], *, first: bool) -> bool:
    """A long table must not be read as a wide one, even if its alternatives are numbers such as doses."""
    if holds_verdicts(column) and all(map(holds_verdicts, others)):
        design = lookalikes.is_balanced(filled(column)) or not all(map(holds_answers, others))
        return holds_answers(column) and design and len(column.name) > 1
    if is_text(column):
        # Among numbers, words are faults, which are reported with their places.
        return not any(map(lookalikes.is_number, filled(column))) or (first and not labels)
    # Short names such as "a" are those of alternatives, whose results may happen to be 1, 2, 3.
    if len(column.name) < 2:
        return False
    texts = read_texts(column)
    if not labels and len(others) > 1 and lookalikes.counts_up(texts):
        return True
    if not lookalikes.is_factor(texts) and not (len(texts) >= 4 and lookalikes.is_balanced(texts)):
        return False
    if any(map(holds_verdicts, others)):
        return True
    variety = max((len(set(read_texts(other))) for other in others), default=0)
    if first and lookalikes.is_factor(texts):
        return variety > len(set(texts))
    # Coarse results recur too, but not beside results that all differ.
    designed = lookalikes.is_balanced(texts) or all(map(str.isdecimal, texts))
    return designed and variety >= 2 * len(set(texts))
