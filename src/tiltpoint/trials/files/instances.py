"""Instances, which one column names or several together, as site and block do."""

import unicodedata
from collections.abc import Sequence

from tiltpoint.base.names import NameIndex, fold, listing
from tiltpoint.base.notes import note
from tiltpoint.tables.cells import Faults, read_texts
from tiltpoint.tables.summaries import UNIT, is_summary
from tiltpoint.tables.table import Column, Table
from tiltpoint.trials.files import lookalikes
from tiltpoint.trials.files.columns import GAPS, check_spellings, filled, is_text, tells

JOINT = " / "
"""Between the parts of an instance's name."""

_WITHIN = "block plot rep repeat replicate replication bloc parcelle répétition blok parcela ponovitev"
"""These are numbered afresh at each site, so block 1 here is not block 1 there."""
_SINGLE = "plot id no n° # run sample trial parcelle parcela essai poskus"
"""These may be each result's own number."""
_FILES, _REPEATS = "file input", "run round rep repeat replicate replication trial seed"


def told(columns: Sequence[Column]) -> list[Column]:
    """Those of ``columns`` whose headers tell that they name the instances."""
    found = [column for column in columns if tells(column, "instance")]
    if plain := [column for column in found if fold(column.name) == "instance"]:
        return plain[:1]
    # Running a file again says nothing new about other files.
    repeated = any(_is(column, _FILES) for column in found)
    return [column for column in found if not (repeated and _is(column, _REPEATS))]


def settled(
    table: Table, names: Column, columns: list[Column], spare: Sequence[Column], *, given: bool
) -> list[Column]:
    """A long table's instance ``columns``: without numbers that pair nothing, and with the site of each block.

    The site is sought among the ``spare`` columns. Those that were ``given`` by name all stay.
    """
    texts = {column: read_texts(column) for column in (names, *columns)}

    def different(*among: Column) -> int:
        return len(set(zip(*map(texts.__getitem__, among), strict=True)))

    for column in [column for column in columns if not given and _is(column, _SINGLE)]:
        rest = [other for other in columns if other is not column]
        if rest and different(names, *rest) == different(names, *columns):
            columns = rest
    if any(_is(column, _WITHIN) for column in columns):
        for column in spare:
            if different(names, *columns) < len(table):
                texts[column] = read_texts(column)
                splits = different(names, column, *columns) > different(names, *columns)
                shared = 2 * different(column, *columns) <= different(names, column, *columns) + 1
                label = is_text(column) or tells(column, "instance") or lookalikes.is_factor(filled(column))
                if splits and shared and label and not tells(column, "remark"):
                    columns = [other for other in table.columns if other is column or other in columns]
    return columns


def instances_in(table: Table, columns: Sequence[Column], faults: Faults, own: Sequence[str] = ()) -> list[str]:
    """Each row's instance, or "" where it is not known: rows that say NA do not share one.

    Only the rows with a mark in ``own``, which a campaign added, may name one by some of its parts.
    """
    parts = [_labels(column, faults) for column in columns]
    if len(parts) < 2:
        return parts[0] if parts else [""] * len(table)
    note(f"{table.source}: these columns together name the instance: {listing(column.name for column in columns)}.")
    summaries = {label for labels in parts for label in lookalikes.summaries(set(labels))}

    def joined(row: tuple[str, ...], mark: str) -> str:
        if summary := next((part for part in row if part in summaries), None):
            return summary if is_summary(summary) else "Total"
        return JOINT.join(filter(None, row)) if mark or all(row) else ""

    return list(map(joined, zip(*parts, strict=True), own or [""] * len(table)))


def split(instance: str | None, count: int) -> list[str | None]:
    """The cells that name an instance in so many columns."""
    parts = [] if instance is None else instance.rsplit(JOINT, count - 1)
    return [*[None] * (count - len(parts)), *parts]


def _labels(column: Column, faults: Faults) -> list[str]:
    labels = read_texts(column)
    tidied = {label: "" if label.lower() in GAPS else unicodedata.normalize("NFC", label) for label in set(labels)}
    labels = list(map(tidied.__getitem__, labels))
    check_spellings(labels, column, faults)
    return labels


def _is(column: Column, words: str) -> bool:
    return bool(NameIndex(words.split()).matches(UNIT.sub("", column.name)))
