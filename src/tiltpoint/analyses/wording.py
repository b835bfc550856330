"""The analyses of alternatives and of a whole model, in the terminal and as tables."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, astuple
from typing import Any

from tiltpoint.analyses.alternatives import Compared, PlusMinus, Points
from tiltpoint.analyses.evaluation_wording import SIDE_BY_SIDE, indented, outcome_cell, outcome_text
from tiltpoint.analyses.sensitivity import Distribution, Sensitivity
from tiltpoint.base.names import unique_names
from tiltpoint.engine.evaluate.evaluator import Outcome
from tiltpoint.model.model import Model
from tiltpoint.plans.extremes import Extremes
from tiltpoint.present.terminal import print_table, say
from tiltpoint.tables.table import Cell, Table

_BAR = 30
_ASSUMED = "Inputs are taken to be independent and, unless --given, equally likely to have any of their values."


def named_records(results: Iterable[tuple[str, PlusMinus | Points]]) -> Iterator[dict[str, Any]]:
    """One JSON object for each alternative."""
    return ({"alternative": name, **asdict(result)} for name, result in results)


def show_plus_minus(results: Iterable[tuple[str, PlusMinus]], *, everything: bool) -> None:
    """For each alternative, the single changes that move the outcome, or ``everything`` that was tried."""
    for name, found in results:
        _show_variations(name, found, everything)


def _show_variations(name: str, found: PlusMinus, everything: bool) -> None:
    say(f"{name}: {found.goal} is {outcome_text(found.outcome)}", bold=True)
    rows = [
        [
            entry.attribute,
            outcome_text(found.inputs[entry.attribute]),
            entry.value,
            "" if entry.steps is None else f"{entry.steps:+}",
            outcome_text(entry.outcome),
            entry.effect,
        ]
        for entry in found.variations
        if everything or entry.outcome != found.outcome
    ]
    if rows:
        print_table(["Input", "Now", "Changed to", "Steps", found.goal, "Effect"], rows)
    if hidden := len(found.variations) - len(rows):
        say(f"{hidden} of {len(found.variations)} single changes leave the result as it is; --all lists them.")
    say()


def plus_minus_table(model: Model, results: Iterable[tuple[str, PlusMinus]]) -> Table:
    """One row for each change tried."""
    rows = (
        [
            name,
            entry.attribute,
            _cell(model, entry.attribute, found.inputs[entry.attribute]),
            entry.value,
            entry.steps,
            _cell(model, found.goal, found.outcome),
            _cell(model, found.goal, entry.outcome),
            entry.effect,
        ]
        for name, found in results
        for entry in found.variations
    )
    return _table(["alternative", "attribute", "from", "to", "steps", "before", "after", "effect"], rows)


def show_points(results: Iterable[tuple[str, Points]]) -> None:
    """Each alternative's weak points, then its strong ones."""
    for name, found in results:
        _show_points(name, found)


def _show_points(name: str, found: Points) -> None:
    say(f"{name}: {found.goal} is {outcome_text(found.outcome)}", bold=True)
    for title, points in (("Weak points", found.weak), ("Strong points", found.strong)):
        if points:
            rows = (
                [indented(p.attribute, p.depth), outcome_text(p.value) + " (perhaps)" * (not p.certain), p.parent or ""]
                for p in points
            )
            print_table([title, "Value", "Part of"], rows)
        else:
            say(f"No {title.lower()}.")
        say()


def points_table(model: Model, results: Iterable[tuple[str, Points]]) -> Table:
    """One row for each weak or strong point."""
    rows = (
        [name, kind, point.attribute, point.parent, _cell(model, point.attribute, point.value), point.certain]
        for name, found in results
        for kind, points in (("weak", found.weak), ("strong", found.strong))
        for point in points
    )
    return _table(["alternative", "point", "attribute", "parent", "value", "certain"], rows)


def show_comparison(names: Sequence[str], found: Sequence[Compared]) -> None:
    """The first alternative's values, and the others' where they differ."""

    def difference(value: Outcome, relation: str) -> str:
        if relation == "same":
            return "="
        return f"= ({relation})" if relation.endswith("below") else f"{outcome_text(value)} ({relation})"

    for begin in range(0, len(names) - 1, SIDE_BY_SIDE - 1):
        group = slice(begin, begin + SIDE_BY_SIDE - 1)
        rows = (
            [
                indented(line.attribute, line.depth),
                outcome_text(line.base),
                *map(difference, line.others[group], line.relations[group]),
            ]
            for line in found
        )
        print_table(["Attribute", names[0], *names[1:][group]], rows)
        say()
    say(f'Better and worse are against {names[0]}. "Below" means the same value from better, or worse, arguments.')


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
            _cell(model, line.attribute, line.others[place]),
            _cell(model, line.attribute, line.base),
            line.relations[place],
        ]
        for place, name in enumerate(names[1:])
        for line in found
    )
    return _table(["alternative", "base", "attribute", "value", "base value", "relation"], rows)


def show_distribution(found: Sequence[Distribution]) -> None:
    """Each aggregate's values with their chances."""
    rows = (
        [indented(line.attribute, line.depth), ", ".join(f"{name} {_percent(p)}" for name, p in line.chances.items())]
        for line in found
    )
    print_table(["Aggregate", "Chances"], rows)
    say(f"\n{_ASSUMED}")


def distribution_table(found: Sequence[Distribution]) -> Table:
    """One row for each value of each aggregate."""
    rows = ((line.attribute, name, chance) for line in found for name, chance in line.chances.items())
    return _table(["attribute", "value", "probability"], rows)


def show_sensitivity(found: Sensitivity, *, total: bool) -> None:
    """The indices, with a bar for the one that they are sorted by."""
    if not found.variance:
        certain = max(found.chances, key=found.chances.__getitem__)
        say(f"{found.goal} is always {certain}, so there is no variance to share out.")
        return
    lengths = [entry.first_order if entry.total is None else entry.total for entry in found.inputs]
    longest = max(lengths, default=0) or 1
    rows = (
        [
            entry.attribute,
            _percent(entry.first_order),
            *(["too large" if entry.total is None else _percent(entry.total)] if total else []),
            "#" * round(_BAR * length / longest),
        ]
        for entry, length in zip(found.inputs, lengths, strict=True)
    )
    print_table(["Input", "First order", *["Total"] * total, ""], rows, title=f"Shares of the variance of {found.goal}")
    say("\nFirst order is an input's effect alone" + ("; total includes its interactions." if total else "."))
    say(_ASSUMED)


def sensitivity_table(found: Sensitivity) -> Table:
    """One row for each input that varies."""
    return _table(["attribute", "first_order", "total"], map(astuple, found.inputs))


def show_extremes(found: Extremes) -> None:
    """The alternatives side by side, with the inputs that had to leave the end of their scale marked."""
    say(f"{found.goal} is {found.outcome} with inputs as {found.end} as they can be ({found.status})", bold=True)
    for begin in range(0, len(found.alternatives), SIDE_BY_SIDE):
        group = found.alternatives[begin : begin + SIDE_BY_SIDE]
        rows = [
            [name, *(outcome_text(e.values[name]) + " *" * (name in e.moved) for e in group)]
            for name in group[0].values
        ]
        rows.append(["Steps in all", *(str(entry.steps) for entry in group)])
        print_table(["Input", *(f"Alternative {begin + n + 1}" for n in range(len(group)))], rows)
        say()
    say(f"* had to leave the {found.end} end of its scale.")


def extremes_table(model: Model, label: str, found: Extremes) -> Table:
    """A table of alternatives that the other commands can read."""
    inputs = [node.name for node in model.inputs_of(model.find(found.goal))]
    rows = (
        [
            f"{label} {number}",
            *(_cell(model, name, entry.values[name]) for name in inputs),
            found.outcome,
            entry.steps,
            found.status.value,
        ]
        for number, entry in enumerate(found.alternatives, 1)
    )
    return _table(["alternative", *inputs, found.goal, "steps", "status"], rows)


def _percent(share: float) -> str:
    """A value that is possible is never shown as 0%, nor one that is doubtful as 100%."""
    if 0 < share < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"


def _cell(model: Model, attribute: str, outcome: Outcome) -> Cell:
    return outcome if isinstance(outcome, str) else outcome_cell(model.find(attribute).scale, outcome)


def _table(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Table:
    columns = list(zip(*rows, strict=True)) or [()] * len(header)
    return Table.of(dict(zip(unique_names(header), columns, strict=True)))
