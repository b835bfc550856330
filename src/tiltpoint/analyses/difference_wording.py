"""The difference between two models as a document and a table."""

from collections.abc import Iterator, Mapping, Sequence

from tiltpoint.analyses.difference import Difference, Revision
from tiltpoint.analyses.evaluation_wording import outcome_text, table_of_rows
from tiltpoint.analyses.model_wording import percent
from tiltpoint.base.settings import setting
from tiltpoint.present.document import Document, Grid, Styled, Text, lines
from tiltpoint.present.notebook import shows
from tiltpoint.tables.table import Table

_LISTED = 50
_EXAMPLES = 3


@shows(Difference)
def difference_document(found: Difference) -> Document:
    """What changed, then what that does to the table's rows and to all alternatives."""
    yield from revisions_document(found)
    yield from rows_document(found)
    yield from shares_document(found)
    yield from notes_document(found)


def revisions_document(found: Difference) -> Document:
    """The attributes, scales and rules that differ."""
    if not (found.attributes or found.scales or found.rules):
        yield Text("The attributes, scales and rules are the same.", "strong")
    yield _revisions("Attributes", found.attributes)
    yield _revisions("Scales", found.scales)
    rules = [
        [r.attribute, _pairs(r.when), outcome_text(r.before), outcome_text(r.after)] for r in found.rules[:_LISTED]
    ]
    yield Grid(["Attribute", "When", "Before", "After"], rules, f"Rules that differ: {len(found.rules):,}")
    yield from _more(len(found.rules))


def rows_document(found: Difference) -> Document:
    """The table's rows whose outcome changes."""
    if found.total is not None:
        yield Text(
            f"{found.goal} changes for {len(found.rows):,} of the table's {found.total:,} alternatives.", "strong"
        )
        rows = [[row.alternative, outcome_text(row.before), outcome_text(row.after)] for row in found.rows[:_LISTED]]
        yield Grid(["Alternative", "Before", "After"], rows)
        yield from _more(len(found.rows))


def notes_document(found: Difference) -> Document:
    """What was assumed or left out."""
    return [Text(note, "quiet") for note in found.notes]


def difference_table(found: Difference) -> Table:
    """One row for each thing that differs. The first column says what kind of thing."""
    goal, header = found.goal, ["what", "attribute", "which", "before", "after", "share"]
    rows: list[list[str | float | None]] = []
    for what, revisions in (("attribute", found.attributes), ("scale", found.scales)):
        rows += ([what, r.attribute, r.kind, r.before, r.after, None] for r in revisions)
    rows += (
        ["rule", r.attribute, _pairs(r.when), outcome_text(r.before), outcome_text(r.after), None] for r in found.rules
    )
    rows += (
        ["alternative", goal, r.alternative, outcome_text(r.before), outcome_text(r.after), None] for r in found.rows
    )
    kind = f"share ± {found.error:.2g}" if found.error else "share"
    rows += (
        [kind, goal, _pairs(s.example), outcome_text(s.before), outcome_text(s.after), s.share]
        for s in found.shifts
        if s.changed
    )
    rows += (["note", None, note, None, None, None] for note in found.notes)
    return table_of_rows(header, rows)


def shares_document(found: Difference) -> Document:
    """The share of all combinations of inputs whose outcome changes."""
    if (share := found.share) is None:
        return
    if not share and not found.error:
        yield Text(f"{found.goal} changes for no combination of inputs.", "strong")
        return
    yield Text(f"{found.goal} changes for {_share(share)} of all combinations of inputs.", "strong")
    if found.error:
        yield Text(
            f"They are too many to count, so the shares are sampled: ±{_share(found.error)}, with 95% confidence."
        )
    moved = [shift for shift in found.shifts if shift.changed]
    rows: list[list[str | Styled]] = [
        [outcome_text(s.before), outcome_text(s.after), Styled(_share(s.share), share=s.share / moved[0].share)]
        for s in moved[:_LISTED]
    ]
    yield Grid(["Before", "After", "Share"], rows)
    yield from _more(len(moved))
    examples = (f"{outcome_text(s.before)} → {outcome_text(s.after)}: {_pairs(s.example)}" for s in moved[:_EXAMPLES])
    yield lines("For example:", examples)


def _share(share: float) -> str:
    """One rule of a large model touches very few combinations, so small shares keep their digits."""
    return f"{100 * share:.2g}%" if share < 0.01 else percent(share)


def _revisions(title: str, revisions: Sequence[Revision]) -> Grid:
    rows = [[r.attribute, r.kind, r.before, r.after] for r in revisions]
    return Grid(["Attribute", "Change", "Before", "After"], rows, title)


def _pairs(values: Mapping[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values.items())


def _more(count: int) -> Iterator[Text]:
    if count > _LISTED:
        yield Text(
            f"These are the first {_LISTED} of {count:,}. For all, add {setting('output', 'changes.xlsx')}.", "quiet"
        )
