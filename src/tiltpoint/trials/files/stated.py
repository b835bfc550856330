"""Tables with a row for each alternative: stated beliefs, summaries of runs, and costs."""

import math
import re
from collections.abc import Sequence
from typing import Any

from tiltpoint.base.errors import InputError
from tiltpoint.base.notes import note
from tiltpoint.tables.cells import Faults
from tiltpoint.tables.summaries import is_summary, sums_up
from tiltpoint.tables.table import Column, Table
from tiltpoint.trials.beliefs.sample import Belief
from tiltpoint.trials.files.columns import Columns, find, names_in, note_unused, numbers_in, tells


def beliefs_in(table: Table, given: Columns) -> dict[str, Belief] | None:
    """The beliefs that ``table`` states or sums up, unless it holds observations."""
    if given.outcome or not find(table, "mean"):
        return None
    names, sigma = find(table, "alternative", given.alternative), find(table, "sigma")
    if not (names or sigma) or find(table, "outcome"):
        return None
    # A row of numbered trials may end in its mean.
    if any(re.search(r"\d", name) for name in table.header if not name.startswith("param")):
        return None
    spread = find(table, "stddev")
    sizes = [column for column in table.columns if tells(column, "size") or tells(column, "attempts")]
    if names and spread and not sigma and (sizes or not tells(spread, "sd")):
        return _summed_up(table, names, spread, sizes)
    return stated_beliefs(table)


def _summed_up(table: Table, names: Column, spread: Column, sizes: Sequence[Column]) -> dict[str, Belief]:
    from scipy.special import ndtri, stdtrit

    if len(sizes) != 1:
        raise InputError(
            f'{table.source}: these are means, of how many runs? Give that number in one column, called "runs". '
            "Or give every run, as hyperfine's JSON export does."
        )
    faults, columns = Faults(table), [find(table, "mean") or spread, spread, sizes[0]]
    beliefs = {}
    rows = list(zip(names_in(names, faults, once=True), *numbers_in(table, columns, faults), strict=True))
    for row, (name, mean, deviation, runs) in enumerate(rows):
        if not (runs >= 2 and runs.is_integer()):
            faults.add([row], sizes[0].name, "give a whole number of runs, 2 or more.")
        elif math.isnan(mean) or not deviation >= 0:
            faults.add([row], columns[not math.isnan(mean)].name, "give a number here; a deviation is 0 or more.")
        elif is_summary(name) and _sums_up_means(row, rows):
            faults.add([row], names.name, f'"{name}" looks like a summary of the other rows. Remove it, or rename it.')
        else:
            # A few runs tell their deviation poorly. This gives the belief Student's 95% interval.
            sigma = deviation * float(stdtrit(runs - 1, 0.975) / ndtri(0.975))
            beliefs[name] = Belief(mean, sigma / math.sqrt(runs), sigma)
    faults.check()
    used = ", ".join(f'"{column.name}"' for column in columns)
    note(f"{table.source}: the runs are not in this file, so the beliefs come from the columns {used}.")
    return beliefs


def stated_beliefs(table: Table) -> dict[str, Belief]:
    """Each alternative's belief, from the columns mean, sd and sigma."""
    names, *columns = _belief_columns(table)
    faults = Faults(table)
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
        beliefs[name] = numbers
    faults.check()
    note_unused(table, [names, *columns])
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
