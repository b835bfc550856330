"""The analyses of alternatives as documents, tables and records."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any, TypeVar

from tiltpoint.analyses.alternatives import Compared, PlusMinus, Points
from tiltpoint.analyses.evaluation_wording import (
    attribute_cell,
    outcome_text,
    side_by_side,
    table_of_rows,
)
from tiltpoint.base.settings import setting
from tiltpoint.engine.evaluate.evaluator import Outcome
from tiltpoint.model.model import Model
from tiltpoint.present.document import Document, Grid, Section, Styled, Text, Tone
from tiltpoint.present.notebook import shows
from tiltpoint.tables.table import Table

_Result = TypeVar("_Result")
_TONES: dict[str, Tone] = {"better": "good", "worse": "bad", "same": "quiet"}


def each_document(
    results: Sequence[tuple[str, _Result]], document: Callable[[_Result, str], Document], total: int
) -> Document:
    """The ``document`` of each alternative's result, where those are the first of ``total``."""
    for name, found in results:
        yield Section("", list(document(found, name)))
    if len(results) < total:
        more = f"{setting('alternative', 'NAME')} or {setting('output', 'FILE')}"
        yield Text(f"These are the first {len(results)} of {total:,}. For the others, add {more}.")


def named_records(results: Iterable[tuple[str, PlusMinus | Points]]) -> Iterator[dict[str, Any]]:
    """One JSON object for each alternative."""
    return ({"alternative": name, **asdict(result)} for name, result in results)


@shows(PlusMinus)
def plus_minus_document(found: PlusMinus, name: str = "", *, everything: bool = False) -> Document:
    """The single changes that move the outcome, or ``everything`` that was tried."""
    yield _heading(found, name)
    rows: list[list[str | Styled]] = [
        [
            entry.attribute,
            _value(entry.attribute, found.inputs[entry.attribute]),
            _value(entry.attribute, entry.value),
            "" if entry.steps is None else f"{entry.steps:+}",
            _value(found.goal, entry.outcome),
            Styled(entry.effect, tone=_TONES.get(entry.effect, "")),
        ]
        for entry in found.variations
        if everything or entry.outcome != found.outcome
    ]
    yield Grid(["Input", "Now", "Changed to", "Steps", found.goal, "Effect"], rows)
    if hidden := len(found.variations) - len(rows):
        # Only the command has this setting and names its alternatives. Elsewhere the count must stand without it.
        hint = f"; {setting('all')} lists them" if name else ""
        yield Text(f"{hidden} of {len(found.variations)} single changes leave the result as it is{hint}.", "quiet")


def plus_minus_table(model: Model, results: Iterable[tuple[str, PlusMinus]]) -> Table:
    """One row for each change tried."""
    rows = (
        [
            name,
            entry.attribute,
            attribute_cell(model, entry.attribute, found.inputs[entry.attribute]),
            entry.value,
            entry.steps,
            attribute_cell(model, found.goal, found.outcome),
            attribute_cell(model, found.goal, entry.outcome),
            entry.effect,
        ]
        for name, found in results
        for entry in found.variations
    )
    return table_of_rows(["alternative", "attribute", "from", "to", "steps", "before", "after", "effect"], rows)


@shows(Points)
def points_document(found: Points, name: str = "") -> Document:
    """An alternative's weak points, then its strong ones."""
    yield _heading(found, name)
    for kind, points in (("weak", found.weak), ("strong", found.strong)):
        tone: Tone = "bad" if kind == "weak" else "good"
        rows: list[list[str | Styled]] = [
            [
                Styled(point.attribute, depth=point.depth),
                Styled(outcome_text(point.value) + " (perhaps)" * (not point.certain), tone=tone, of=point.attribute),
                point.parent or "",
            ]
            for point in points
        ]
        yield Grid([f"{kind.title()} points", "Value", "Part of"], rows) if rows else Text(f"No {kind} points.")


def points_table(model: Model, results: Iterable[tuple[str, Points]]) -> Table:
    """One row for each weak or strong point."""
    rows = (
        [name, kind, point.attribute, point.parent, attribute_cell(model, point.attribute, point.value), point.certain]
        for name, found in results
        for kind, points in (("weak", found.weak), ("strong", found.strong))
        for point in points
    )
    return table_of_rows(["alternative", "point", "attribute", "parent", "value", "certain"], rows)


@shows(Compared, several=True)
def comparison_document(found: Sequence[Compared], names: Sequence[str] = ()) -> Document:
    """The first alternative's values, and the others' where they differ."""

    def difference(value: Outcome, relation: str) -> Styled:
        plain = relation.removesuffix(" below")
        text = outcome_text(value) if relation == plain else "="
        return Styled("=" if relation == "same" else f"{text} ({relation})", tone=_TONES.get(plain, ""))

    names = names or ["Base", *(f"Other {number + 1}" for number in range(len(found[0].others)))]
    rows: list[list[str | Styled]] = [
        [Styled(c.attribute, depth=c.depth), outcome_text(c.base), *map(difference, c.others, c.relations)]
        for c in found
    ]
    yield from side_by_side(["Attribute", *names], rows, repeated=2)
    below = '"Below" means the same value from better, or worse, arguments.'
    yield Text(f"Better and worse are against {names[0]}. {below}", "quiet")


def differences_document(found: Sequence[Compared], names: Sequence[str]) -> Document:
    """Only the attributes in which two alternatives differ, each once even if it is linked."""
    differing = {line.attribute: line for line in found if line.base != line.others[0]}
    rows: list[list[str | Styled]] = [
        [
            name,
            _value(name, line.base),
            _value(name, line.others[0]),
            Styled(line.relations[0], tone=_TONES.get(line.relations[0], "")),
        ]
        for name, line in differing.items()
    ]
    yield Grid(["Attribute", *names, "Difference"], rows) if rows else Text("No difference.", "quiet")


def comparison_records(names: Sequence[str], found: Sequence[Compared]) -> Iterator[dict[str, Any]]:
    """One JSON object for each alternative after the first."""
    for place, name in enumerate(names[1:]):
        lines = [
            {"attribute": c.attribute, "base": c.base, "value": c.others[place], "relation": c.relations[place]}
            for c in found
        ]
        yield {"alternative": name, "base": names[0], "attributes": lines}


def comparison_table(model: Model, names: Sequence[str], found: Sequence[Compared]) -> Table:
    """One row for each other alternative and attribute."""
    rows = (
        [
            name,
            names[0],
            line.attribute,
            attribute_cell(model, line.attribute, line.others[place]),
            attribute_cell(model, line.attribute, line.base),
            line.relations[place],
        ]
        for place, name in enumerate(names[1:])
        for line in found
    )
    return table_of_rows(["alternative", "base", "attribute", "value", "base value", "relation"], rows)


def _value(attribute: str, outcome: Outcome) -> Styled:
    return Styled(outcome_text(outcome), of=attribute)


def _heading(found: PlusMinus | Points, name: str) -> Text:
    return Text(f"{name and f'{name}: '}{found.goal} is {outcome_text(found.outcome)}", "strong")
