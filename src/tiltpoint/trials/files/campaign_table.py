"""A campaign's whole state, as a table that people edit.

It is a long table of observations with one more column, ``bought``:

    alternative,instance,outcome,bought
    Alder,1,12.5,       known before the campaign, and so counted against no limit
    Birch,6,14.0,1      handed out, and told
    Alder,6,,2          handed out, and outstanding; deleting the row gives the trial back
    Cedar,,,            an alternative of which nothing is known yet

With a time limit, the column ``limit`` says how long each trial may run, and the outcome ``>12`` is a run that was
stopped after 12 seconds.

Any mark in ``bought`` will do; new rows are numbered on. The order of rows matters only to ties and to the naming
of new instances. Further columns are kept as they are.
"""

import re
from bisect import bisect
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from tiltpoint.base.errors import InputError
from tiltpoint.base.settings import setting
from tiltpoint.tables.cells import cell_text
from tiltpoint.tables.files import is_workbook
from tiltpoint.tables.layout import take
from tiltpoint.tables.table import Cell, Column, Table
from tiltpoint.trials.beliefs.sample import Successes, Unfinished
from tiltpoint.trials.campaigns.campaign import Campaign, Trial
from tiltpoint.trials.files.columns import BOUGHT, LIMIT
from tiltpoint.trials.files.instances import split
from tiltpoint.trials.files.observations import Observed, OutcomeCell
from tiltpoint.trials.files.outcomes import outcome_cell, verdict

_LATE = 1.1
"""A run that is stopped at its limit is timed at a little more."""


def resume(observed: Observed, **options: Any) -> Campaign:
    """The campaign in the state that a table describes. ``options`` are those of ``Campaign``."""
    known: Any = observed.beliefs or [cell[:3] for cell in observed.cells if not cell.bought and not cell.empty]
    campaign = Campaign(known, alternatives=observed.names, **options)
    for cell in observed.cells:
        if cell.bought and not cell.empty:
            limit = None if campaign.time_limit is None else cell.limit
            stopped = limit is not None and limit <= cell.outcome <= _LATE * limit
            campaign.tell(Trial(cell.alternative, cell.instance), cell.outcome, finished=not stopped)
    for cell in observed.outstanding:
        campaign.start(Trial(cell.alternative, cell.instance, cell.limit))
    return campaign


def handed_out(trial: Trial) -> OutcomeCell:
    """The cell that waits for a trial's outcome."""
    return OutcomeCell(trial.alternative, str(trial.instance), bought=True, limit=trial.limit)


def with_corrections(observed: Observed, outcomes: Mapping[int, float | None]) -> Observed:
    """``observed`` with other ``outcomes`` in some of its cells, by their place. ``None`` deletes a cell.

    A count is corrected by its number of successes, and a run that was stopped stays one.
    """

    def corrected(cell: OutcomeCell, new: float | None) -> OutcomeCell:
        if new is None:
            return cell
        if isinstance(cell.outcome, Successes):
            return cell._replace(outcome=Successes(new, cell.outcome.trials))
        return cell._replace(outcome=Unfinished(new) if isinstance(cell.outcome, Unfinished) else new)

    cells = [
        corrected(cell, outcomes.get(place))
        for place, cell in enumerate(observed.cells)
        if outcomes.get(place, 0) is not None
    ]
    gone = sorted(cell.row for place, cell in enumerate(observed.cells) if outcomes.get(place, 0) is None)
    if not (gone and observed.long):
        return replace(observed, cells=tuple(cells))
    table = take(observed.table, np.delete(np.arange(len(observed.table)), gone))
    return replace(observed, table=table, cells=tuple(c._replace(row=c.row - bisect(gone, c.row)) for c in cells))


def campaign_table(observed: Observed, trials: Iterable[OutcomeCell]) -> Table:
    """The table of ``observed`` as a campaign's, with ``trials`` in place of its outstanding ones.

    A trial that has a row keeps it, with its other cells. An alternative that would have no row gets one.
    """
    trials = list(trials)
    # Another layout's name for its outcomes could be read back in another role.
    title = observed.outcome if re.fullmatch(r"\w*time \(\w+\)", observed.outcome) else "outcome"
    headers = {"alternative": ["alternative"], "instance": ["instance"], "outcome": [title], BOUGHT: [BOUGHT]}
    headers |= {LIMIT: [LIMIT]} if any(trial.limit for trial in trials) else {}
    headers |= {role: list(names) for role, names in observed.long.items()}

    def row_of(cell: OutcomeCell, mark: int | None = None) -> dict[str, Cell]:
        cells: dict[str, Sequence[Cell]] = {
            "alternative": [cell.alternative],
            "instance": split(cell.instance, len(headers["instance"])),
            "outcome": [outcome_cell(cell.outcome)],
            BOUGHT: [mark],
            LIMIT: [cell.limit],
        }
        return {name: value for role, names in headers.items() for name, value in zip(names, cells[role], strict=True)}

    if observed.long:
        known, columns = observed.cells, [(column.name, column.values()) for column in observed.table.columns]
    else:
        known = tuple(cell for cell in observed.cells if not cell.empty)
        rows = list(map(row_of, known))
        columns = [(name, [row[name] for row in rows]) for (name,) in headers.values()]
    lacking = [name for names in headers.values() for name in names if name not in dict(columns)]
    columns += [(name, [None] * len(columns[0][1])) for name in lacking]
    outcomes, marks = (dict(columns)[headers[role][0]] for role in ("outcome", BOUGHT))
    # As text, "1,250" would change its meaning with the separator, or beside the numbers that are added.
    for cell in known if observed.long else ():
        if not cell.empty and verdict(outcomes[cell.row]) != cell.outcome:
            outcomes[cell.row] = outcome_cell(cell.outcome)

    waiting, new = defaultdict[tuple[str, str | None], deque[int]](deque), []
    for cell in observed.outstanding:
        waiting[cell[:2]].append(cell.row)
    for trial in trials:
        if not waiting[trial[:2]]:
            new.append(trial)
            continue
        row = waiting[trial[:2]].popleft()
        if not trial.empty:
            outcomes[row] = outcome_cell(trial.outcome)
    given_back = {row for rows in waiting.values() for row in rows}
    for _, cells in columns:
        for row in sorted(given_back, reverse=True):
            del cells[row]

    last = max((int(mark) for mark in map(cell_text, set(marks)) if mark.isdecimal()), default=0)
    rows = [row_of(trial, number) for number, trial in enumerate(new, last + 1)]
    listed = {cell.alternative for cell in known if cell.row not in given_back} | {trial.alternative for trial in new}
    rows += [row_of(OutcomeCell(name, None)) for name in observed.names if name not in listed]
    return Table(tuple(Column.of(name, [*cells, *(row.get(name) for row in rows)]) for name, cells in columns))


def refuse_loss(path: Path, source: Path | None, observed: Observed) -> None:
    """Refuse to save over any file but the campaign's own, or over one that holds more than its table."""
    if not path.exists():
        return
    table, way = observed.table, f"Save under a new name, or add {setting('overwrite')}."
    if source is None or not path.samefile(source):
        raise InputError(f"{path} exists already. To go on with that campaign, give it as the table. {way}")
    if BOUGHT not in observed.long:
        raise InputError(f"{path} holds your observations, and saving would change their layout. {way}")
    titled = table.turned or bool(table.lines and table.lines[0] > 2)
    if titled or _sheets(path) > 1:
        raise InputError(
            f"{path} holds more than the table, such as a title or other sheets, which would be lost. {way}"
        )


def _sheets(path: Path) -> int:
    data = path.read_bytes()
    if not is_workbook(data):
        return 1
    from tiltpoint.tables.workbook import Workbook

    return len(Workbook(data, str(path)).names.names)
