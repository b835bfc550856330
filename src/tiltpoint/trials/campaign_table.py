"""A campaign's whole state, as a table that people edit.

It is a long table of observations with one more column, ``bought``:

    alternative,instance,outcome,bought
    Alder,1,12.5,       known before the campaign, and so counted against no limit
    Birch,6,14.0,1      handed out, and told
    Alder,6,,2          handed out, and outstanding; deleting the row gives the trial back
    Cedar,,,            an alternative of which nothing is known yet

Any mark in ``bought`` will do; new rows are numbered on. The order of rows matters only to ties and to the naming
of new instances. Further columns are kept as they are.
"""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tiltpoint.base.errors import InputError
from tiltpoint.tables.cells import read_texts
from tiltpoint.tables.files import is_workbook
from tiltpoint.tables.layout import SavedTable
from tiltpoint.tables.table import Cell, Column, Table
from tiltpoint.trials.campaign import Campaign, Trial
from tiltpoint.trials.observations import BOUGHT, Observed

_ROLES = ("alternative", "instance", "outcome", BOUGHT)


def resume(observed: Observed, **options: Any) -> Campaign:
    """The campaign in the state that a table describes. ``options`` are those of ``Campaign``."""
    if observed.beliefs:
        raise InputError("A campaign starts from observations, not beliefs. Use a plan for stated beliefs.")
    free = [entry[:3] for entry in observed.entries if not entry.bought and not math.isnan(entry.outcome)]
    campaign = Campaign(free, alternatives=observed.names, **options)
    bought = [entry for entry in observed.entries if entry.bought]
    for entry in sorted(bought, key=lambda entry: math.isnan(entry.outcome)):
        trial = Trial(entry.alternative, entry.instance)
        if math.isnan(entry.outcome):
            campaign.start(trial)
        else:
            campaign.tell(trial, entry.outcome)
    return campaign


def extended(table: Table, observed: Observed, trials: Sequence[Trial]) -> Table:
    """``table`` as a campaign's, with a row for each of ``trials`` and for each alternative that has none."""
    headers = {role: observed.long.get(role, role) for role in _ROLES}
    if observed.long:
        columns = list(table.columns)
    else:
        known = [entry for entry in observed.entries if not math.isnan(entry.outcome)]
        columns = [
            Column.of("alternative", (entry.alternative for entry in known)),
            Column.of("instance", (entry.instance for entry in known)),
            Column.of("outcome", (entry.cell for entry in known)),
        ]
    present = {column.name: column for column in columns}
    columns += [Column.of(name, [None] * len(columns[0].codes)) for name in headers.values() if name not in present]

    marks = read_texts(present[headers[BOUGHT]]) if headers[BOUGHT] in present else []
    last = max((int(mark) for mark in marks if mark.isdecimal()), default=0)
    listed = {entry.alternative for entry in observed.entries if observed.long or not math.isnan(entry.outcome)}
    listed |= {trial.alternative for trial in trials}
    added: list[tuple[Cell, ...]] = [
        (trial.alternative, str(trial.instance), None, number) for number, trial in enumerate(trials, last + 1)
    ]
    added += [(name,) for name in observed.names if name not in listed]
    rows = [dict(zip(headers.values(), row, strict=False)) for row in added]
    return Table(tuple(Column.of(old.name, [*old.values(), *(row.get(old.name) for row in rows)]) for old in columns))


def refuse_loss(path: Path, source: Path | None, table: Table, observed: Observed) -> None:
    """Refuse to save over any file but the campaign's own, or over one that holds more than its table."""
    if not path.exists():
        return
    way = "Save under a new name, or add --overwrite."
    if source is None or not path.samefile(source):
        raise InputError(f"{path} exists already. To go on with that campaign, give it as the table. {way}")
    if BOUGHT not in observed.long:
        raise InputError(f"{path} holds your observations, and saving would change their layout. {way}")
    titled = isinstance(table, SavedTable) and (table.turned or bool(table.lines and table.lines[0] > 2))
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
