"""A model's tree, and the analyses of a whole model, as documents and tables."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple

from tiltpoint.analyses.evaluation_wording import (
    outcome_cell,
    outcome_text,
    table_of_rows,
)
from tiltpoint.analyses.rules import RuleTable
from tiltpoint.analyses.sensitivity import Distribution, Sensitivity
from tiltpoint.analyses.tree import Description, Finding, Place, describe
from tiltpoint.analyses.weights import Weight
from tiltpoint.base.names import unique_names
from tiltpoint.base.settings import setting
from tiltpoint.model.cells import write_value
from tiltpoint.model.model import Model
from tiltpoint.model.scale import Order
from tiltpoint.present.document import Document, Entry, Grid, Listing, Section, Styled, Text
from tiltpoint.present.notebook import shows
from tiltpoint.tables.layout import distinct
from tiltpoint.tables.table import Table

_MARKS = {"bad": " (-)", "good": " (+)", "": ""}
_HEAVIEST = 10
_BETWEEN = {Order.ASCENDING: " < ", Order.DESCENDING: " > ", Order.UNORDERED: ", "}
_ASSUMED = Text(
    f"Inputs are taken to be independent and, unless {setting('given')}, equally likely to have any of their values.",
    "quiet",
)


@shows(Model)
@shows(Description)
def description_document(found: Description | Model) -> Document:
    """The tree with scales and descriptions, then what the author should know."""
    if isinstance(found, Model):
        yield from (Text(note, "warning") for note in found.notes)
        found = describe(found)
    yield Text(found.name, "strong")
    yield Text(found.description)
    yield Text(
        f"Inputs: {found.inputs}. Aggregates: {found.aggregates}. Links: {found.links}. "
        f"Stored alternatives: {len(found.alternatives)}."
    )
    no_goal = f"No single root covers all inputs: choose a goal with {setting('goal')}."
    yield Text(f"Default goal: {found.goal}" if found.goal else no_goal)
    columns = 3 if any(place.description for place in found.attributes) else 2
    rows = [_place_row(place)[:columns] for place in found.attributes]
    yield Grid(["Attribute", "Scale", "Description"][:columns], rows)
    yield Text("worse < better; (-) bad, (+) good. A link has the value of the attribute of the same name.", "quiet")
    if found.findings:
        yield _findings(found)


def overview_document(found: Description, weights: Sequence[Weight]) -> Document:
    """Beside a tree that is already shown: its size, the inputs with the most of these ``weights``, and findings."""
    rules = sum(place.rules for place in found.attributes)
    sizes = {"Inputs": found.inputs, "Aggregates": found.aggregates, "Links": found.links, "Rules": rules}
    yield Listing("", [Entry(f"{name}: {n:,}", name=name, value=f"{n:,}") for name, n in sizes.items()], "tiles")
    inputs = {place.attribute for place in found.attributes if place.kind == "input"}
    if totals := {weight.attribute: weight.total_weight for weight in weights if weight.attribute in inputs}:
        heaviest = sorted(totals, key=lambda name: -totals[name])[:_HEAVIEST]
        rows = [(name, _weight(totals[name], totals[heaviest[0]])) for name in heaviest]
        yield Grid(["Input", "Weight"], rows, f"The inputs that weigh most in {weights[0].parent}")
    yield _findings(found)


def attribute_document(name: str, in_goal: Sequence[Weight], in_itself: Sequence[Weight]) -> Document:
    """What an attribute weighs in the goal, and what its arguments weigh in it."""
    if own := next((weight for weight in in_goal if weight.attribute == name), None):
        yield Text(f"It has {_weight(own.total_weight).text} of the weight in {in_goal[0].parent}.", "quiet")
    yield Grid(["Made from", "Weight"], [(w.attribute, _weight(w.local_weight)) for w in in_itself if w.depth == 1])


def description_table(found: Description) -> Table:
    """One row for each place in the tree."""
    places = found.attributes
    notes: dict[str, list[str]] = {}
    for finding in found.findings:
        notes.setdefault(finding.attribute, []).append(finding.message)
    return Table.of(
        {
            "attribute": (place.attribute for place in places),
            "depth": (place.depth for place in places),
            "parent": (None if place.parent is None else places[place.parent].attribute for place in places),
            "kind": (place.kind for place in places),
            "order": (place.order and place.order.value for place in places),
            "values": ("; ".join(value.name for value in place.values) for place in places),
            "description": (place.description for place in places),
            "findings": (" ".join(notes.get(place.attribute, ())) for place in places),
        }
    )


@shows(RuleTable)
def rules_document(found: RuleTable, model: Model | None = None) -> Document:
    """Numbered rules. Given the ``model``, a condition that any value meets is ``*``."""
    sizes = [len(model.find(name).scale) if model else 0 for name in found.arguments]
    rows = [
        [str(number), *map(_condition, rule.when, sizes), outcome_text(rule.then)]
        for number, rule in enumerate(found.rules, 1)
    ]
    marks = dict.fromkeys(found.derived, "derived") | {
        row: f"conflicts with {other + 1}" for row, other in found.conflicts
    }
    rows = [[*row, marks.get(number, "")] for number, row in enumerate(rows)] if marks else rows
    yield Grid(["", *found.arguments, found.attribute, *[""] * bool(marks)], rows, f"Rules of {found.attribute}")


def rules_table(model: Model, found: RuleTable) -> Table:
    """A column for each argument and one for the result."""
    scales = [model.find(name).scale for name in found.arguments]
    cells = [
        [
            when[0] if len(when) == 1 else write_value(scale, tuple(float(name in when) for name in scale.values))
            for when in conditions
        ]
        for scale, conditions in zip(scales, zip(*(rule.when for rule in found.rules), strict=True), strict=True)
    ]
    scale = model.find(found.attribute).scale
    results = [outcome_cell(scale, rule.then) for rule in found.rules]
    return Table(tuple(map(distinct, unique_names([*found.arguments, found.attribute]), [*cells, results])))


@shows(Weight, several=True)
def weights_document(found: Sequence[Weight], *, normalised: bool = False) -> Document:
    """Weights in percent, with a column of totals where links make them differ."""
    columns = 4 if any(weight.total_weight - weight.global_weight > 1e-9 for weight in found) else 3
    rows: list[list[str | Styled]] = [
        [
            Styled(w.attribute, depth=w.depth - 1),
            *(f"{x:5.1f}" for x in (w.local_weight, w.global_weight, w.total_weight)),
        ]
        for w in found
    ]
    header = ["Attribute", "Local %", "Global %", "With its links %"]
    title = f"{'Normalised weights' if normalised else 'Weights'} in {found[0].parent}"
    yield Grid(header[:columns], [row[:columns] for row in rows], title)


@shows(Distribution, several=True)
def distribution_document(found: Sequence[Distribution]) -> Document:
    """Each aggregate's values with their chances."""
    yield Grid(["Aggregate", "Chances"], [[Styled(d.attribute, depth=d.depth), _chances(d.chances)] for d in found])
    yield _ASSUMED


def distribution_table(found: Sequence[Distribution]) -> Table:
    """One row for each value of each aggregate."""
    rows = ((line.attribute, name, chance) for line in found for name, chance in line.chances.items())
    return table_of_rows(["attribute", "value", "probability"], rows)


@shows(Sensitivity)
def sensitivity_document(found: Sensitivity, *, total: bool = False) -> Document:
    """The indices, with a bar for the one that they are sorted by. ``total`` ones were asked for, even if none fit."""
    if not found.variance:
        certain = max(found.chances, key=found.chances.__getitem__)
        yield Text(f"{found.goal} is always {certain}, so there is no variance to share out.")
        return
    total = total or any(entry.total is not None for entry in found.inputs)
    lengths = [entry.first_order if entry.total is None else entry.total for entry in found.inputs]
    longest = max(lengths, default=0) or 1
    rows: list[list[str | Styled]] = [
        [
            entry.attribute,
            percent(entry.first_order),
            *(["too large" if entry.total is None else percent(entry.total)] if total else []),
            Styled("", share=length / longest),
        ]
        for entry, length in zip(found.inputs, lengths, strict=True)
    ]
    yield Grid(["Input", "First order", *["Total"] * total, ""], rows, f"Shares of the variance of {found.goal}")
    yield Text(f"Chances: {_chances(found.chances)}.")
    yield Text(f"First order is an input's effect alone{'; total includes its interactions' * total}.", "quiet")
    yield _ASSUMED


def sensitivity_table(found: Sensitivity) -> Table:
    """One row for each input that varies."""
    return table_of_rows(["attribute", "first_order", "total"], map(astuple, found.inputs))


@shows(Finding, several=True)
def checks_document(found: Sequence[Finding]) -> Document:
    """What can never come into play."""
    nothing = Text("Every rule can fire, every value can be reached, and every input can matter.", "quiet")
    yield Section("Checks", [Listing("", _entries(found)) if found else nothing])


def _entries(findings: Sequence[Finding]) -> list[Entry]:
    return [
        Entry(f"{f.attribute} ({f.kind}): {f.message}", name=f.attribute, warning=f.kind, meaning=f.message)
        for f in findings
    ]


def _findings(found: Description) -> Section:
    entries = _entries(found.findings)
    nothing = Text("Nothing. Every table of rules is complete and monotone.", "quiet")
    return Section("Worth knowing", [Listing("", entries) if entries else nothing])


def _weight(weight: float, longest: float = 100) -> Styled:
    return Styled(f"{weight:.1f}%", share=weight / (longest or 1))


def _chances(chances: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {percent(chance)}" for name, chance in chances.items())


def percent(share: float) -> str:
    """A value that is possible is never shown as 0%, nor one that is doubtful as 100%."""
    if 0 < share < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"


def _condition(values: Sequence[str], size: int) -> str:
    return "*" if len(values) == size > 1 else " or ".join(values)


def _place_row(place: Place) -> list[str | Styled]:
    name = Styled(place.attribute, depth=place.depth)
    return [name, "(link)", ""] if place.kind == "link" else [name, _scale_text(place), place.description]


def _scale_text(place: Place) -> str:
    if place.order is None:
        return "(no scale)"
    if place.continuous:
        better = {Order.ASCENDING: ", more is better", Order.DESCENDING: ", less is better"}.get(place.order, "")
        return f"a number{f' in {place.unit}' if place.unit else ''}{better}"
    text = _BETWEEN[place.order].join(value.name + _MARKS[value.group] for value in place.values)
    return f"{text} (unordered)" if place.order is Order.UNORDERED else text
