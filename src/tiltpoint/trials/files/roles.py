"""Which column names the alternatives, and which hold the outcomes, in whatever order they come.

The header tells, or else the cells leave one reading. Where they leave two, this asks rather than guesses.
"""

import re
from collections.abc import Sequence, Set
from typing import NamedTuple

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import fold, listing
from tiltpoint.base.settings import setting
from tiltpoint.tables.cells import read_texts
from tiltpoint.tables.table import Column, Table
from tiltpoint.trials.files import instances, lookalikes
from tiltpoint.trials.files.columns import BOUGHT, LIMIT, Columns, filled, find, is_text, named, tells
from tiltpoint.trials.files.outcomes import holds_answers, holds_verdicts


class ColumnRoles(NamedTuple):
    """Without ``names``, each of the ``outcomes`` is an alternative. With them, each of several is an instance."""

    names: Column | None
    instances: list[Column]
    outcomes: list[Column]
    out_of: Column | None = None
    """Where the outcomes are counts: of how many trials."""
    opposite: Column | None = None
    """Or else, how many trials went the other way."""


def roles_of(table: Table, given: Columns) -> ColumnRoles:
    """The part that each column of a table of observations plays."""
    chosen, labels, bought = named(table, given.outcome), named(table, given.instance), find(table, BOUGHT)
    names = find(table, "alternative", given.alternative, besides=[*chosen, *labels])
    taken = [names, *chosen, *labels, bought, bought and find(table, LIMIT)]
    rest = [column for column in table.columns if column not in taken]
    labels = labels or instances.told(rest)
    rest = [column for column in rest if column not in labels]
    if len(chosen) > 1:
        return ColumnRoles(names, labels, chosen)
    counts, texts = _counts(chosen, rest), set(filter(is_text, rest))
    if names is None:
        names = _untold_names(table, chosen, rest, texts, counted=counts is not None)
        if names is None:
            return _wide(table, labels, rest, texts, given)
        rest.remove(names)
    roles = counts or ColumnRoles(names, [], chosen or _outcomes(table, names, rest, texts))
    spare = [column for column in rest if column not in (*roles.outcomes, roles.out_of, roles.opposite)]
    if len(roles.outcomes) == 1:
        labels = instances.settled(table, names, labels, spare, given=bool(given.instance))
    return roles._replace(names=names, instances=labels if len(roles.outcomes) == 1 else [])


def _counts(chosen: Sequence[Column], rest: Sequence[Column]) -> ColumnRoles | None:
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
        return ColumnRoles(None, [], list(chosen), attempts) if counting else None
    if opposite := None if attempts else only("failures" if passed else "successes"):
        return ColumnRoles(None, [], [events], opposite=opposite)
    # Beside 0 and 1, "n" may number the rows.
    total = attempts or (None if set(_texts(events)) <= {"0", "1", ""} else only("size"))
    return ColumnRoles(None, [], [events], total) if total else None


def _fits_in(counts: Column, totals: Column) -> bool:
    pairs = [pair for pair in zip(_texts(counts), _texts(totals), strict=True) if all(pair)]
    return all((count + total).isdecimal() and float(count) <= float(total) for count, total in pairs)


def _untold_names(
    table: Table, chosen: Sequence[Column], rest: Sequence[Column], texts: Set[Column], *, counted: bool
) -> Column | None:
    """The one column of text that can name the alternatives of a long table."""
    numeric = [column for column in rest if column not in texts]
    words = {column for column in texts if not tells(column, "remark")}
    verdicts = set(filter(holds_verdicts, words))
    # Yes and no may be two settings, beside what was measured under them.
    if words != verdicts or not (chosen or any(not lookalikes.is_factor(_texts(column)) for column in numeric)):
        words -= verdicts
    words = {column for column in words if counted or 2 * len(set(_texts(column)) - {""}) <= len(table)}
    if len(words) == 1:
        (names,) = words
        measured = _measured(names, numeric) or verdicts - words or numeric
        if counted or chosen or len(measured) == 1 or any(tells(column, "outcome") for column in {*rest} - words):
            return names
    if chosen or counted:
        raise InputError(
            f'{table.source}: no column names the alternatives. Call that column "alternative". '
            f"Or choose one with {setting('alternative_column')}."
        )
    return None


def _measured(names: Column, numeric: Sequence[Column]) -> list[Column]:
    """The columns of numbers that are no mere labels."""
    who = _texts(names) if numeric else []
    return [column for column in numeric if not lookalikes.are_labels(_texts(column), who)]


def _outcomes(table: Table, names: Column, rest: Sequence[Column], texts: Set[Column]) -> list[Column]:
    """The column of a long table's outcomes, or a column for each instance."""
    told = find(table, "outcome", besides=[column for column in table.columns if column not in rest])
    if len(rest) == 1:
        return list(rest)
    numeric = [column for column in rest if column not in texts and not tells(column, "instance")]
    verdicts = [column for column in rest if column in texts and holds_verdicts(column) and not tells(column, "remark")]
    if told is not None:
        # "time" may as well be when a height was measured.
        if fold(told.name) != "time" or told in (measured := _measured(names, numeric)) or not measured:
            return [told]
    else:
        for columns in (numeric, verdicts, rest):
            headers = {column.name for column in columns}
            headers -= {*lookalikes.summaries(headers)}
            if len(headers) > 1 and len({re.sub(r"\d+", "", fold(name)) for name in headers}) == 1:
                return list(columns)
        with_units = any(re.match(r"\d", text) for column in texts for text in filled(column)[:1])
        found = _measured(names, numeric) or list(filter(holds_verdicts, texts)) or ([] if with_units else numeric)
        if len(found) == 1:
            return found
    options = f" The columns are: {listing(column.name for column in rest)}." if rest else ""
    raise InputError(
        f'{table.source}: which column holds the outcomes? Call it "outcome". '
        f"Or name it with {setting('outcome_column')}.{options} "
        'For counts, call two columns "successes" and "trials".'
    )


def _wide(table: Table, labels: list[Column], columns: list[Column], texts: Set[Column], given: Columns) -> ColumnRoles:
    if not labels and columns and not columns[0].name:
        labels, columns = columns[:1], columns[1:]
    if len(columns) > 1 and (told := [c for c in columns if tells(c, "outcome") or tells(c, "successes")]):
        raise InputError(
            f'{table.source}: "{told[0].name}" seems to hold the outcomes, but no column names the alternatives. '
            f'Call that column "alternative"; or rename "{told[0].name}" if it is an alternative itself.'
        )
    for column in () if given.instance else labels:
        # "No" or "Seed" may be an alternative, which must not vanish from the comparison.
        if column.name and fold(column.name) != "instance" and lookalikes.are_measurements(_texts(column)):
            raise InputError(
                f'{table.source}: does column "{column.name}" label the rows, or hold outcomes? '
                'If it labels them, call it "instance"; if it is an alternative, give it a longer name.'
            )
    words = {column for column in texts if not any(map(lookalikes.is_number, filled(column)))}
    rates = set(filter(holds_verdicts, texts)) if texts >= {*columns} else set()
    columns = [c for c in columns if c not in words or not _is_remark(table, c, c in rates, first=c is columns[0])]
    if rates >= {*columns}:
        doubtful = _settings_among_rates(columns)
    else:
        # Among numbers, words are faults, which are reported with their places.
        words -= rates
        doubtful = [c for c in columns if c in words or (c in texts and c is columns[0] and not labels)]
        doubtful = doubtful or _labels_among_numbers([column for column in columns if column not in texts], labels)
    if doubtful:
        raise InputError(
            f'{table.source}: what is in column "{doubtful[0].name}"? If it names the alternatives, call it '
            '"alternative"; if it labels plots, batches or runs, "instance"; if it does not matter, "note". '
            f"If each column is an alternative, list them all with {setting('outcome_column')}."
        )
    return ColumnRoles(None, labels, columns)


def _is_remark(table: Table, column: Column, rate: bool, *, first: bool) -> bool:
    """Whether a column of words cannot name the alternatives: it says so, or never changes, or is mostly empty."""
    texts = filled(column)
    sparse = 2 * len(texts) < min(len(table), 1000) and not first
    return tells(column, "remark") or (not rate and (len(set(texts)) == 1 < len(table) or sparse))


def _settings_among_rates(columns: Sequence[Column]) -> list[Column]:
    """The columns of yes and no that look chosen rather than observed."""
    answers = list(filter(holds_answers, columns))
    mixed = len(answers) < len(columns)
    return [column for column in answers if len(column.name) > 1 and (mixed or lookalikes.is_balanced(filled(column)))]


def _labels_among_numbers(columns: Sequence[Column], labels: Sequence[Column]) -> list[Column]:
    """A long table must not be read as a wide one, even if its alternatives are numbers such as doses."""
    texts = {column: _texts(column) for column in columns}
    variety = max((len(set(own)) for own in texts.values()), default=0)

    def is_label(column: Column, own: list[str]) -> bool:
        if not labels and len(columns) > 2 and lookalikes.counts_up(own):
            return True
        factor, balanced = lookalikes.is_factor(own), len(own) >= 4 and lookalikes.is_balanced(own)
        if factor and column is columns[0]:
            return variety > len(set(own))
        # Coarse results recur too, but seldom beside results that all differ.
        return (balanced or (factor and all(map(str.isdecimal, own)))) and variety >= 2 * len(set(own))

    # Short names such as "a" are those of alternatives, whose results may happen to be 1, 2, 3.
    return [column for column, own in texts.items() if len(column.name) > 1 and is_label(column, own)]


def _texts(column: Column) -> list[str]:
    """Each row's text, with 3 for the 3.0 that pandas writes."""
    return [text.removesuffix(".0").removesuffix(",0") for text in read_texts(column)]
