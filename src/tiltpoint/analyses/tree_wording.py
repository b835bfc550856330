"""A model's tree, rules and weights, in the terminal and as tables."""

from collections.abc import Sequence

from tiltpoint.analyses.evaluation_wording import indented, outcome_cell, outcome_text
from tiltpoint.analyses.rules import RuleTable
from tiltpoint.analyses.tree import Description, Place
from tiltpoint.analyses.weights import Weight
from tiltpoint.base.names import unique_names
from tiltpoint.model.cells import write_value
from tiltpoint.model.model import Model
from tiltpoint.model.scale import Order
from tiltpoint.present.terminal import print_table, say
from tiltpoint.tables.layout import distinct
from tiltpoint.tables.table import Table

_MARKS = {"bad": " (-)", "good": " (+)", "": ""}
_BETWEEN = {Order.ASCENDING: " < ", Order.DESCENDING: " > ", Order.UNORDERED: ", "}


def show_description(found: Description) -> None:
    """The tree with scales and descriptions, then what the author should know."""
    say(found.name, bold=True)
    if found.description:
        say(found.description)
    say(
        f"Inputs: {found.inputs}. Aggregates: {found.aggregates}. Links: {found.links}. "
        f"Stored alternatives: {len(found.alternatives)}."
    )
    say(f"Default goal: {found.goal}" if found.goal else "No single root covers all inputs: choose a goal with --goal.")
    say()
    columns = 3 if any(place.description for place in found.attributes) else 2
    rows = ([indented(p.attribute, p.depth), _scale_text(p), _about(p)][:columns] for p in found.attributes)
    print_table(["Attribute", "Scale", "Description"][:columns], rows)
    say("\nworse < better; (-) bad, (+) good. A link has the value of the attribute of the same name.")
    if found.findings:
        say("\nWorth knowing", bold=True)
    for finding in found.findings:
        say(f"  {finding.attribute} ({finding.kind}): {finding.message}")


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


def show_rules(model: Model, found: RuleTable) -> None:
    """Numbered rules, with ``*`` for any value."""
    sizes = [len(model.find(name).scale) for name in found.arguments]
    rows = (
        [str(number), *map(_condition, rule.when, sizes), outcome_text(rule.then)]
        for number, rule in enumerate(found.rules, 1)
    )
    print_table(["", *found.arguments, found.attribute], rows, title=f"Rules of {found.attribute}")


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


def show_weights(found: Sequence[Weight], *, normalised: bool) -> None:
    """Weights in percent, with a column of totals where links make them differ."""
    columns = 4 if any(weight.total_weight - weight.global_weight > 1e-9 for weight in found) else 3
    rows = (
        [indented(w.attribute, w.depth - 1), *(f"{x:5.1f}" for x in (w.local_weight, w.global_weight, w.total_weight))]
        for w in found
    )
    print_table(
        ["Attribute", "Local %", "Global %", "With its links %"][:columns],
        (row[:columns] for row in rows),
        title=f"{'Normalised weights' if normalised else 'Weights'} in {found[0].parent}",
    )


def _condition(values: Sequence[str], size: int) -> str:
    return "*" if len(values) == size > 1 else " or ".join(values)


def _about(place: Place) -> str:
    return "" if place.kind == "link" else place.description


def _scale_text(place: Place) -> str:
    if place.kind == "link":
        return "(link)"
    if place.order is None:
        return "(no scale)"
    if place.continuous:
        better = {Order.ASCENDING: ", more is better", Order.DESCENDING: ", less is better"}.get(place.order, "")
        return f"a number{f' in {place.unit}' if place.unit else ''}{better}"
    text = _BETWEEN[place.order].join(value.name + _MARKS[value.group] for value in place.values)
    return f"{text} (unordered)" if place.order is Order.UNORDERED else text
