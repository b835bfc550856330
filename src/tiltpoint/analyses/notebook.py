"""Models and their analyses in a notebook."""

from collections.abc import Mapping, Sequence

from tiltpoint.analyses.alternatives import Compared, PlusMinus, Points
from tiltpoint.analyses.evaluation_wording import indented, outcome_text
from tiltpoint.analyses.rules import RuleTable
from tiltpoint.analyses.sensitivity import Distribution, Sensitivity
from tiltpoint.analyses.tree import Description, Place, describe
from tiltpoint.analyses.weights import Weight
from tiltpoint.model.model import Model
from tiltpoint.model.scale import Order
from tiltpoint.plans.columns import chance_text
from tiltpoint.plans.extremes import Extremes
from tiltpoint.present.blocks import Blocks, heading, listed, paragraph, shown, table


@shown.register
def _model(model: Model) -> Blocks:
    return _description(describe(model))


@shown.register
def _description(found: Description) -> Blocks:
    def row(place: Place) -> list[str]:
        name = indented(place.attribute, place.depth)
        if place.kind == "link":
            return [name, "(link)", ""]
        between = {Order.ASCENDING: " < ", Order.DESCENDING: " > "}.get(place.order or Order.UNORDERED, ", ")
        return [name, between.join(value.name for value in place.values), place.description]

    yield heading(found.name or "Model")
    yield paragraph(found.description)
    yield paragraph(f"Inputs: {found.inputs}. Aggregates: {found.aggregates}. Links: {found.links}.")
    yield table(["Attribute", "Scale (worse < better)", "Description"], map(row, found.attributes))
    yield table(["Attribute", "Worth knowing"], ([each.attribute, each.message] for each in found.findings))


@shown.register
def _rules(found: RuleTable) -> Blocks:
    rows = (
        [str(number), *map(" or ".join, rule.when), outcome_text(rule.then)]
        for number, rule in enumerate(found.rules, 1)
    )
    yield table(["Rule", *found.arguments, found.attribute], rows)


@listed.register
def _weights(first: Weight, weights: Sequence[Weight]) -> Blocks:
    rows = (
        [indented(w.attribute, w.depth - 1), *(f"{x:.1f}" for x in (w.local_weight, w.global_weight, w.total_weight))]
        for w in weights
    )
    yield table(["Attribute", "Local %", "Global %", "With its links %"], rows)


@shown.register
def _plus_minus(found: PlusMinus) -> Blocks:
    moving = [each for each in found.variations if each.outcome != found.outcome]
    yield heading(f"{found.goal} is {outcome_text(found.outcome)}")
    yield table(
        ["Input", "Now", "Changed to", found.goal, "Effect"],
        (
            [v.attribute, outcome_text(found.inputs[v.attribute]), v.value, outcome_text(v.outcome), v.effect]
            for v in moving
        ),
    )
    yield paragraph(f"Single changes that leave it as it is: {len(found.variations) - len(moving)}.")


@shown.register
def _points(found: Points) -> Blocks:
    yield heading(f"{found.goal} is {outcome_text(found.outcome)}")
    for title, points in (("Weak points", found.weak), ("Strong points", found.strong)):
        rows = (
            [indented(p.attribute, p.depth), outcome_text(p.value) + " (perhaps)" * (not p.certain)] for p in points
        )
        yield table([title, "Value"], rows) or paragraph(f"No {title.lower()}.")


@listed.register
def _comparison(first: Compared, lines: Sequence[Compared]) -> Blocks:
    def row(line: Compared) -> list[str]:
        others = zip(line.others, line.relations, strict=True)
        cells = ["=" if relation == "same" else f"{outcome_text(value)} ({relation})" for value, relation in others]
        return [indented(line.attribute, line.depth), outcome_text(line.base), *cells]

    yield table(["Attribute", "Base", *(f"Other {n}" for n in range(1, len(first.others) + 1))], map(row, lines))


def _chances(chances: Mapping[str, float]) -> str:
    return ", ".join(f"{value} {chance_text(chance)}" for value, chance in chances.items())


@listed.register
def _distribution(first: Distribution, lines: Sequence[Distribution]) -> Blocks:
    yield table(["Aggregate", "Chances"], ([indented(x.attribute, x.depth), _chances(x.chances)] for x in lines))


@shown.register
def _sensitivity(found: Sensitivity) -> Blocks:
    yield heading(f"Shares of the variance of {found.goal}")
    yield paragraph(f"Chances: {_chances(found.chances)}.")
    yield table(
        ["Input", "First order", "Total"],
        (
            [x.attribute, f"{x.first_order:.1%}", "not computed" if x.total is None else f"{x.total:.1%}"]
            for x in found.inputs
        ),
    )


@shown.register
def _extremes(found: Extremes) -> Blocks:
    group = found.alternatives
    yield heading(f"{found.goal} is {found.outcome} with inputs as {found.end} as they can be ({found.status})")
    names = group[0].values if group else ()
    yield table(
        ["Input", *(f"Alternative {number} (steps: {each.steps})" for number, each in enumerate(group, 1))],
        ([name, *(outcome_text(e.values[name]) + " *" * (name in e.moved) for e in group)] for name in names),
    )
    yield paragraph(f"* had to leave the {found.end} end of its scale.")
