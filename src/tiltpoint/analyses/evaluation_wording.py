"""Evaluated alternatives as text, columns and records."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from tiltpoint.base.names import listing
from tiltpoint.engine.evaluate.evaluator import Evaluated, Evaluator, Outcome
from tiltpoint.model.alternatives import Alternatives
from tiltpoint.model.attribute import Node
from tiltpoint.model.cells import write_value
from tiltpoint.model.model import Model
from tiltpoint.model.rules import VAGUE
from tiltpoint.model.scale import Scale
from tiltpoint.present.terminal import print_table, say
from tiltpoint.tables.table import Cell, Column

SIDE_BY_SIDE = 4
_LISTED_ROWS = 200
_LISTED_ATTRIBUTES = 6


def outcome_text(outcome: Outcome) -> str:
    """An outcome for people to read."""
    if isinstance(outcome, dict):
        return ", ".join(f"{name} {weight:.3g}" for name, weight in outcome.items())
    if isinstance(outcome, tuple):
        return " or ".join(outcome)
    if isinstance(outcome, float):
        return f"{outcome:.15g}"
    return "(unfinished)" if outcome is None else outcome


def outcome_cell(scale: Scale | None, outcome: Outcome) -> Cell:
    """An outcome in the notation that tables of alternatives are read in."""
    if scale is None or not isinstance(outcome, tuple | dict):
        return outcome  # type: ignore[return-value]
    return write_value(scale, tuple(_weight(outcome, name) for name in scale.values))


def indented(name: str, depth: int) -> str:
    """An attribute's name at its depth, marked as DEXi does."""
    return ". " * depth + name


def result_columns(evaluator: Evaluator, found: Sequence[Evaluated]) -> list[Column]:
    """A column for each aggregate; under a method with weights, also a number for each value of the top ones."""
    columns = [
        Column(entry.node.name, [outcome_cell(entry.node.declared_scale, o) for o in entry.outcomes], entry.codes)
        for entry in found
        if entry.node.children
    ]
    tops = [] if evaluator.method == "set" else _tops(evaluator)
    for entry in found:
        for name in dict.fromkeys(entry.node.scale.values) if entry.node in tops else ():
            weights = [_weight(outcome, name) for outcome in entry.outcomes]
            columns.append(Column(f"{entry.node.name} = {name}", weights, entry.codes))
    return columns


def records(alternatives: Alternatives, found: Sequence[Evaluated]) -> Iterator[dict[str, Any]]:
    """One JSON object for each alternative."""
    names = [entry.node.name for entry in found]
    columns = [map(entry.outcomes.__getitem__, entry.codes.tolist()) for entry in found]
    for row, *values in zip(range(len(alternatives)), *columns, strict=True):
        yield {"alternative": alternatives.name(row), "values": dict(zip(names, values, strict=True))}


def warn_unfinished(evaluator: Evaluator) -> None:
    """Say on standard error what cannot be evaluated, and why."""
    faults = evaluator.model.faults
    stopped = [node for node in evaluator.wanted if node.children and node.index in faults]
    for culprit in dict.fromkeys(faults[node.index] for node in stopped):
        names = listing(f'"{node.name}"' for node in stopped if faults[node.index] is culprit)
        say(f'"{culprit.name}" {culprit.fault}. Not evaluated: {names}. Finish it in DEXi.', stderr=True)


def show_evaluations(
    evaluator: Evaluator, chunks: Iterable[tuple[Alternatives, Sequence[Evaluated]]], *, tree: bool
) -> None:
    """The whole tree for a few alternatives, or if ``tree``; else a line for each, and counts of the outcomes."""
    tops = _tops(evaluator)
    counts: dict[Node, Counter[str]] = {node: Counter() for node in tops}
    listed: list[dict[str, Any]] = []
    total = uncertain = 0
    read = [evaluator.model.position[node.index] for node in evaluator.needed]
    for alternatives, found in chunks:
        total += len(alternatives)
        uncertain += int((alternatives.values[read] == VAGUE).any(axis=0).sum())
        listed += (row for _, row in zip(range(_LISTED_ROWS - len(listed)), records(alternatives, found), strict=False))
        for entry in (entry for entry in found if entry.node in counts):
            for code, count in zip(*np.unique(entry.codes, return_counts=True), strict=True):
                outcome = entry.outcomes[code]
                counts[entry.node][outcome if isinstance(outcome, str) else ""] += int(count)

    if tree or total <= SIDE_BY_SIDE:
        _show_trees(evaluator, listed)
    else:
        _show_lines(evaluator.model, tops, listed)
    if total > len(listed):
        say(f"These are the first {len(listed)} of {total:,} alternatives. For all, add --output results.xlsx.")
    if total > SIDE_BY_SIDE:
        say()
        for node, tally in counts.items():
            parts = [f"{tally[name]:,} {name or 'uncertain'}" for name in (*node.scale.values, "") if tally[name]]
            say(f"{node.name}: {', '.join(parts)}.")
    if uncertain:
        meaning = "are equally likely" if evaluator.method == "prob" else "are possible"
        say(f"Uncertain inputs in {uncertain:,} of {total:,}. Where a cell is empty or *, all its values {meaning}.")
    if not tree and total > SIDE_BY_SIDE:
        say("For every attribute, add --tree or --alternative NAME.")


def _weight(outcome: Outcome, name: str) -> float:
    if isinstance(outcome, dict):
        return outcome.get(name, 0.0)
    return float(name in outcome if isinstance(outcome, tuple) else name == outcome)


def _tops(evaluator: Evaluator) -> list[Node]:
    """The finished aggregates that no other one reads."""
    finished = [node for node in evaluator.wanted if node.children and node.index not in evaluator.model.faults]
    read = {index for node in finished for index in node.arguments}
    return [node for node in finished if node.index not in read]


def _show_trees(evaluator: Evaluator, rows: Sequence[Mapping[str, Any]]) -> None:
    from tiltpoint.analyses.tree import outline

    model = evaluator.model
    read = {index for node in evaluator.wanted for index in node.arguments}
    lines = [line for top in evaluator.wanted if top.index not in read for line in outline(model, top)]
    for begin in range(0, len(rows), SIDE_BY_SIDE):
        group = rows[begin : begin + SIDE_BY_SIDE]
        if begin:
            say()
        print_table(
            ["Attribute", *(row["alternative"] for row in group)],
            (
                [indented(node.name, depth), *(outcome_text(row["values"][node.name]) for row in group)]
                for node, depth, _, _ in lines
            ),
        )


def _show_lines(model: Model, tops: Sequence[Node], rows: Sequence[Mapping[str, Any]]) -> None:
    below = [model.nodes[index] for index in tops[0].arguments] if len(tops) == 1 else []
    names = list(dict.fromkeys(node.name for node in (*tops, *below)))[:_LISTED_ATTRIBUTES]
    print_table(
        ["Alternative", *names],
        ([row["alternative"], *(outcome_text(row["values"][name]) for name in names)] for row in rows),
    )
