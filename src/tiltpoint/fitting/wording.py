"""Validations and calibrations as documents, tables and plain data."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from tiltpoint.analyses.evaluation_wording import table_of_rows
from tiltpoint.analyses.model_wording import percent
from tiltpoint.base.settings import setting
from tiltpoint.fitting.agreement import Figure
from tiltpoint.fitting.results import Calibration, Edit, Gain
from tiltpoint.fitting.validation import Validation
from tiltpoint.model.rules import VAGUE
from tiltpoint.present.document import Block, Document, Grid, Picture, Section, Styled, Text, lines
from tiltpoint.present.notebook import shows
from tiltpoint.tables.table import Column, Table

_MEASURES = {"accuracy": "Accuracy", "within_one": "Within one class", "kappa": "Weighted kappa"}
LEARNED_TITLE = "Replace the rules with the learned ones"
_NAMED = 4
_LISTED = 15


@shows(Validation)
def validation_document(found: Validation) -> Document:
    """The figures, the confusion table and the suspect rules, for each observed aggregate."""
    for own in (found, *found.others.values()):
        blocks = [*agreement_blocks(own), Picture(own.chart(), confusion_grid(own)), *suspect_blocks(own)]
        yield from [Section(own.attribute, blocks)] if found.others else blocks


def agreement_blocks(found: Validation) -> Iterator[Block]:
    """How often the model is right."""
    right, rows, accuracy = found.confusion.trace(), found.confusion.sum(), found.figures["accuracy"]
    yield Text(f"{found.attribute} is as observed in {right:,} of {rows:,} rows.", "strong")
    names = _MEASURES | ({} if "within_one" in found.figures else {"kappa": "Kappa"})
    figures = [[names[key], *_figure(own, share=key != "kappa")] for key, own in found.figures.items()]
    yield Grid(["Measure", "Model", "95% interval", f'Always "{found.commonest}"'], figures)
    if accuracy.low <= accuracy.baseline:
        yield Text("These rows do not show that the model is right more often than that guess.", "warning")
    if found.undecided:
        yield Text(
            f"Left out, as gaps or undecided rules leave several classes: {found.undecided:,} more. "
            f"The observed class is among them in {found.compatible:,}."
        )


def confusion_grid(found: Validation) -> Grid:
    """A row for each observed class."""
    rows: list[list[str | Styled]] = [
        [
            name,
            *(Styled(f"{n:,}", tone="quiet" if not n else "good" if i == j else "bad") for j, n in enumerate(counts)),
        ]
        for i, (name, counts) in enumerate(zip(found.classes, found.confusion.tolist(), strict=True))
    ]
    return Grid(["Observed", *found.classes], rows, "Rows by observed class and, across, the model's")


def cell_title(observed: str, given: str, rows: int) -> str:
    """Heads the rows behind a cell of the confusion table."""
    return f"Observed {observed}, and the model gives {given}: {rows:,}"


def suspect_blocks(found: Validation) -> Iterator[Block]:
    """The rules that fire most in the wrong rows, for how often they fire."""
    ordered = "within_one" in found.figures
    rows = [
        [s.attribute, _pairs(s.when), s.then, f"{s.wrong:,} of {s.fired:,}"]
        + [f"{s.too_high:,} / {s.wrong - s.too_high:,}"] * ordered
        for s in found.suspects
    ]
    header = ["Attribute", "When", "Then", "Wrong", *["Too good / bad"] * ordered]
    yield Grid(header, rows, "Rules that fire most in wrong rows, for how often they fire")


def validation_columns(found: Validation) -> Iterator[Column]:
    """For each row and observed aggregate: both classes, and whether they agree."""
    for own in (found, *found.others.values()):
        cells = [*own.classes, *[None] * (VAGUE + 1 - len(own.classes))]
        yield Column(f"{own.attribute} (observed)", cells, own.observed)
        yield Column(f"{own.attribute} (model)", cells, own.predicted)
        known = (own.observed != VAGUE) & (own.predicted != VAGUE)
        yield Column(f"{own.attribute} (agrees)", [None, "no", "yes"], known * (1 + (own.observed == own.predicted)))


def validation_record(found: Validation) -> dict[str, Any]:
    """For JSON."""
    return {
        "attribute": found.attribute,
        "classes": found.classes,
        "confusion": found.confusion.tolist(),
        **{key: figure._asdict() for key, figure in found.figures.items()},
        "commonest": found.commonest,
        "undecided": found.undecided,
        "compatible": found.compatible,
        "suspects": list(map(asdict, found.suspects)),
        "others": list(map(validation_record, found.others.values())),
    }


@shows(Calibration)
def calibration_document(found: Calibration) -> Document:
    """The verdict and the gain, then each edit or the rules that are guesses."""
    yield from verdict_blocks(found)
    for number, edit in enumerate(found.edits, 1):
        yield lines(f"{number}. {edit_title(edit)}", edit_details(found, edit))
    if found.learned is not None:
        yield Text(f"No row supports {len(found.unsupported):,} of them. Those follow the rules around them.")
        rows = [[rule.attribute, _pairs(rule.when), rule.then] for rule in found.unsupported[:_LISTED]]
        yield Grid(["Attribute", "When", "Then"], rows, "Rules that no row supports")
        if len(found.unsupported) > _LISTED:
            yield Text(f"These are the first {_LISTED}. For all, add {setting('format', 'csv')}.", "quiet")


def verdict_blocks(found: Calibration) -> Iterator[Block]:
    """Whether to change the model, and what that gains."""
    count = len(found.edits)
    if found.learned is not None:
        yield Text(f"Learned {found.learned:,} rules.", "strong")
    elif not count:
        yield Text("No edit beats the model on rows that it was not fitted to. Nothing is changed.", "strong")
    else:
        yield Text(f"The observations justify {count} edit{'s' * (count > 1)}.", "strong")
    header = ["Attribute", "Rows", "Before", "After", "Gain, 95% interval", "Commonest class"]
    rows = [_gain(gain) for gain in found.gains if gain.rows]
    if found.records:
        yield Grid(header, rows, "Accuracy on rows kept back from the fit")
    else:
        yield Grid(["Attribute", "Rows", "Accuracy", header[-1]], [[*row[:3], row[-1]] for row in rows])
    if found.learned is not None and found.before is not None and found.after <= found.before:
        yield Text("The learned rules do not beat the given model's. Keep that model.", "warning")
    elif found.records and found.gains[0].low <= 0:
        yield Text("The gain could be chance. More rows would tell.", "warning")
    yield from (Text(note, "quiet") for note in found.notes)


def edit_title(edit: Edit) -> str:
    """What an edit changes."""
    return (
        f"{edit.attribute}, {f'when {_pairs(edit.when)}' if edit.when else 'thresholds'}: {edit.before} → {edit.after}"
    )


def edit_details(found: Calibration, edit: Edit) -> list[str]:
    """The evidence for an edit."""
    needs = ", ".join(str(place + 1) for place in edit.needs)
    return [
        f"Mends {_rows(found, edit.mends)}. Breaks {_rows(found, edit.breaks)}.",
        f"Recurs in {edit.recurs:.0%} of resamples." + f" To keep the table in order, it needs {needs}." * bool(needs),
    ]


def calibration_table(found: Calibration) -> Table:
    """A row for each edit or, from scratch, for each rule that no row supports."""
    if found.learned is not None:
        guesses = ([rule.attribute, _pairs(rule.when), rule.then] for rule in found.unsupported)
        return table_of_rows(["attribute", "unsupported rule", "result"], guesses)
    header = ["attribute", "when", "before", "after", "mends", "breaks", "recurs", "rows mended", "rows broken"]
    return table_of_rows(
        header,
        (
            [
                e.attribute,
                _pairs(e.when) or "thresholds",
                e.before,
                e.after,
                len(e.mends),
                len(e.breaks),
                e.recurs,
                *("; ".join(found.names[row] for row in rows) for rows in (e.mends, e.breaks)),
            ]
            for e in found.edits
        ),
    )


def calibration_record(found: Calibration) -> dict[str, Any]:
    """For JSON, with rows by name."""
    return {
        "gains": list(map(asdict, found.gains)),
        "edits": [
            asdict(edit) | {key: [found.names[row] for row in getattr(edit, key)] for key in ("mends", "breaks")}
            for edit in found.edits
        ],
        "learned": found.learned,
        "unsupported": list(map(asdict, found.unsupported)),
        "records": found.records,
        "notes": found.notes,
    }


def _figure(figure: Figure, *, share: bool) -> list[str]:
    value, low, high, baseline = ("–" if math.isnan(n) else percent(n) if share else f"{n:.2f}" for n in figure)
    return [value, "–" if math.isnan(figure.low) else f"{low} to {high}", baseline]


def _gain(gain: Gain) -> list[str]:
    before = "–" if gain.before is None else percent(gain.before)
    interval = f"{100 * gain.low:+.1f} to {100 * gain.high:+.1f} points"
    return [gain.attribute, f"{gain.rows:,}", before, percent(gain.after), interval, percent(gain.baseline)]


def _rows(found: Calibration, rows: Sequence[int]) -> str:
    names = ", ".join(found.names[row] for row in rows[:_NAMED]) + ", …" * (len(rows) > _NAMED)
    return f"{len(rows):,} row{'s' * (len(rows) > 1)} ({names})" if rows else "none"


def _pairs(values: Mapping[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values.items())
