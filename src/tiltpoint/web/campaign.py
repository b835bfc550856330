"""A table of observations, together with the trials handed out and the results entered on the page."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TypedDict

import numpy as np

from tiltpoint.base.names import fold
from tiltpoint.tables.cells import read_texts
from tiltpoint.tables.files import parse_table
from tiltpoint.tables.layout import take
from tiltpoint.tables.table import Cell, Column, Table
from tiltpoint.trials import campaign_table as campaigns
from tiltpoint.trials import observations
from tiltpoint.trials.campaign import Trial
from tiltpoint.trials.observations import BOUGHT, Entry, Observed
from tiltpoint.web.workspace import File


class Handed(TypedDict):
    """A trial on the page's list. Without an outcome it is outstanding."""

    alternative: str
    instance: str | None
    outcome: float | None


class Observations:
    """The page's list of trials starts as the file's outstanding ones, and from then on stands in for them."""

    def __init__(self, file: File) -> None:
        self.table = parse_table(file.data, file.name, expected=observations.expected())
        self.observed = observations.read_observed(self.table)

    @property
    def outstanding(self) -> list[Handed]:
        waiting = filter(_is_outstanding, self.observed.entries)
        return [{"alternative": entry.alternative, "instance": entry.instance, "outcome": None} for entry in waiting]

    def observed_with(self, handed: Sequence[Handed]) -> Observed:
        kept = (entry for entry in self.observed.entries if not _is_outstanding(entry))
        return replace(self.observed, entries=(*kept, *map(_entry, handed)))

    def table_with(self, handed: Sequence[Handed]) -> Table:
        """The campaign's table, as ``tiltpoint trials next`` reads it. The file's rows keep their other cells."""
        table, new = self.table, list(handed)
        if self.outstanding:
            table, new = self._filled_in(handed)
        table = campaigns.extended(table, self.observed, [Trial(t["alternative"], t["instance"]) for t in new])
        rows = range(len(table) - len(new), len(table))
        return self._with_outcomes(table, {row: trial["outcome"] for row, trial in zip(rows, new, strict=True)})

    def _filled_in(self, handed: Sequence[Handed]) -> tuple[Table, list[Handed]]:
        """The table with each outstanding row told, left or given back, and the trials that have no row."""
        columns = {column.name: column for column in self.table.columns}
        names, instances, outcomes, marks = (
            read_texts(columns[self.observed.long[role]]) if role in self.observed.long else [""] * len(self.table)
            for role in ("alternative", "instance", "outcome", BOUGHT)
        )
        new, told, kept = list(handed), {}, []
        for row, (name, instance, outcome, mark) in enumerate(zip(names, instances, outcomes, marks, strict=True)):
            if mark and not any(map(str.isdigit, outcome)):
                found = (t for t in new if (fold(t["alternative"]), t["instance"] or "") == (fold(name), instance))
                if (trial := next(found, None)) is None:
                    continue
                new.remove(trial)
                told[row] = trial["outcome"]
            kept.append(row)
        return take(self._with_outcomes(self.table, told), np.array(kept, np.intp)), new

    def _with_outcomes(self, table: Table, outcomes: dict[int, float | None]) -> Table:
        def amended(column: Column) -> Column:
            cells: list[Cell] = [outcomes.get(row, cell) for row, cell in enumerate(column.values())]
            return Column.of(column.name, cells)

        name = self.observed.long.get("outcome", "outcome")
        return replace(table, columns=tuple(amended(own) if own.name == name else own for own in table.columns))


def _is_outstanding(entry: Entry) -> bool:
    return entry.bought and math.isnan(entry.outcome)


def _entry(trial: Handed) -> Entry:
    outcome = math.nan if trial["outcome"] is None else trial["outcome"]
    return Entry(trial["alternative"], trial["instance"], outcome, bought=True)
