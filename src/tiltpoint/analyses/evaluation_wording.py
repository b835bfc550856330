"""Evaluated alternatives as documents, columns and records."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np

from tiltpoint.analyses.tree import outline
from tiltpoint.base.names import listing, unique_names
from tiltpoint.base.settings import setting
from tiltpoint.engine.evaluate.evaluator import Evaluated, Evaluator, Outcome
from tiltpoint.model.alternatives import Alternatives
from tiltpoint.model.attribute import Node
from tiltpoint.model.cells import write_value
from tiltpoint.model.model import Model
from tiltpoint.model.rules import VAGUE
from tiltpoint.model.scale import Scale
from tiltpoint.present.document import Document, Grid, Styled, Text, Tone
from tiltpoint.tables.table import Cell, Column, Table

_SIDE_BY_SIDE = 4
_LISTED_ROWS = 200
_LISTED_ATTRIBUTES = 6
_TONES: dict[str, Tone] = {"bad": "bad", "good": "good"}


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


def attribute_cell(model: Model, attribute: str, outcome: Outcome) -> Cell:
    """``outcome_cell``, by the attribute's name."""
    return outcome if isinstance(outcome, str) else outcome_cell(model.find(attribute).scale, outcome)


def table_of_rows(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Table:
    """Namesakes in the ``header`` get numbers."""
    columns = list(zip(*rows, strict=True)) or [()] * len(header)
    return Table.of(dict(zip(unique_names(header), columns, strict=True)))


def side_by_side(header: Sequence[str], rows: Sequence[Sequence[str | Styled]], repeated: int = 1) -> Document:
    """A column for each alternative, a few at a time. Each table has the first ``repeated`` columns."""
    width = 1 + _SIDE_BY_SIDE - repeated
    for begin in range(repeated, len(header), width):
        own = slice(begin, begin + width)
        yield Grid([*header[:repeated], *header[own]], [[*row[:repeated], *row[own]] for row in rows])


def result_columns(evaluator: Evaluator, alternatives: Alternatives, found: Sequence[Evaluated]) -> list[Column]:
    """The class of each input that takes numbers, then a column for each aggregate.

    Under a method with weights, each value of the top aggregates also gets a column of numbers.
    """
    measured = (node for node in evaluator.needed if evaluator.model.position[node.index] in alternatives.numbers)
    columns = [_classes(node, alternatives, evaluator.model.position[node.index]) for node in measured]
    columns += [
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


def records(model: Model, alternatives: Alternatives, found: Sequence[Evaluated]) -> Iterator[dict[str, Any]]:
    """One JSON object for each alternative. Inputs that were given as numbers also have an entry under "numbers"."""
    names = [entry.node.name for entry in found]
    columns = [map(entry.outcomes.__getitem__, entry.codes.tolist()) for entry in found]
    measured = [
        (model.inputs[p], p, n) for p, n in sorted(alternatives.numbers.items()) if model.inputs[p].name in names
    ]
    for row, *values in zip(range(len(alternatives)), *columns, strict=True):
        record = {"alternative": alternatives.name(row), "values": dict(zip(names, values, strict=True))}
        if measured:
            record["numbers"] = {
                node.name: {
                    "number": float(numbers[row]),
                    "class": node.scale.values[alternatives.values[position, row]],
                }
                for node, position, numbers in measured
                if not np.isnan(numbers[row])
            }
        yield record


def unfinished(evaluator: Evaluator) -> Iterator[str]:
    """What cannot be evaluated, and why."""
    faults = evaluator.model.faults
    stopped = [node for node in evaluator.wanted if node.children and node.index in faults]
    for culprit in dict.fromkeys(faults[node.index] for node in stopped):
        names = listing(f'"{node.name}"' for node in stopped if faults[node.index] is culprit)
        yield f'"{culprit.name}" {culprit.fault}. Not evaluated: {names}. Finish it in the workbench.'


def evaluations_document(
    evaluator: Evaluator, chunks: Iterable[tuple[Alternatives, Sequence[Evaluated]]], *, tree: bool
) -> Document:
    """The whole tree for a few alternatives, or if ``tree``; else a line for each, and counts of the outcomes."""
    tops = _tops(evaluator)
    counts: dict[Node, Counter[str]] = {node: Counter() for node in tops}
    expected = {node: dict.fromkeys(node.scale.values, 0.0) for node in tops}
    listed: list[dict[str, Any]] = []
    total = uncertain = 0
    read = [evaluator.model.position[node.index] for node in evaluator.needed]
    for alternatives, found in chunks:
        total += len(alternatives)
        uncertain += int((alternatives.values[read] == VAGUE).any(axis=0).sum())
        listed += islice(records(evaluator.model, alternatives, found), _LISTED_ROWS - len(listed))
        for entry in (entry for entry in found if entry.node in counts):
            for code, count in zip(*np.unique(entry.codes, return_counts=True), strict=True):
                outcome = entry.outcomes[code]
                counts[entry.node][outcome if isinstance(outcome, str) else ""] += int(count)
                for name in dict.fromkeys(entry.node.scale.values):
                    expected[entry.node][name] += int(count) * _weight(outcome, name)

    many = total > _SIDE_BY_SIDE
    yield from _lines(evaluator.model, tops, listed) if many and not tree else _trees(evaluator, listed)
    if total > len(listed):
        to_file = setting("output", "results.xlsx")
        yield Text(f"These are the first {len(listed)} of {total:,} alternatives. For all, add {to_file}.")
    for node, sums in expected.items() if evaluator.method == "prob" and total > 1 else ():
        parts = [f"{round(count, 2):,.15g} {name}" for name, count in sums.items()]
        yield Text(f"{node.name}, expected counts: {', '.join(parts)}.")
    for node, tally in counts.items() if many and evaluator.method != "prob" else ():
        parts = [f"{tally[name]:,} {name or 'uncertain'}" for name in (*node.scale.values, "") if tally[name]]
        yield Text(f"{node.name}: {', '.join(parts)}.")
    if uncertain:
        meaning = "are equally likely" if evaluator.method == "prob" else "are possible"
        yield Text(
            f"Uncertain inputs in {uncertain:,} of {total:,}. Where a cell is empty or *, all its values {meaning}."
        )
    if many and not tree:
        yield Text(f"For every attribute, add {setting('tree')} or {setting('alternative', 'NAME')}.", "quiet")


def _classes(node: Node, alternatives: Alternatives, position: int) -> Column:
    weights, at = alternatives.vague.get(position, ((), 0))
    cells = [*node.scale.values, *(write_value(node.scale, each) if each else None for each in weights)]
    values = alternatives.values[position].astype(np.intp)
    return Column(
        f"{node.name} (class)", cells, np.where(values == VAGUE, len(node.scale) + np.asarray(at, np.intp), values)
    )


def _weight(outcome: Outcome, name: str) -> float:
    if isinstance(outcome, dict):
        return outcome.get(name, 0.0)
    return float(name in outcome if isinstance(outcome, tuple) else name == outcome)


def _tops(evaluator: Evaluator) -> list[Node]:
    """The finished aggregates that no other one reads."""
    finished = [node for node in evaluator.wanted if node.children and node.index not in evaluator.model.faults]
    read = {index for node in finished for index in node.arguments}
    return [node for node in finished if node.index not in read]


def _trees(evaluator: Evaluator, rows: Sequence[Mapping[str, Any]]) -> Document:
    read = {index for node in evaluator.wanted for index in node.arguments}
    lines = [line for top in evaluator.wanted if top.index not in read for line in outline(evaluator.model, top)]
    cells = [[Styled(node.name, depth=depth), *(_marked(node, row) for row in rows)] for node, depth, _, _ in lines]
    return side_by_side(["Attribute", *(row["alternative"] for row in rows)], cells)


def _lines(model: Model, tops: Sequence[Node], rows: Sequence[Mapping[str, Any]]) -> Document:
    below = [model.nodes[index] for index in tops[0].arguments] if len(tops) == 1 else []
    nodes = list(dict.fromkeys([*tops, *below]))[:_LISTED_ATTRIBUTES]
    cells = [[row["alternative"], *(_marked(node, row) for node in nodes)] for row in rows]
    yield Grid(["Alternative", *(node.name for node in nodes)], cells)


def _marked(node: Node, record: Mapping[str, Any]) -> Styled:
    """An attribute's outcome, in the tone of its value's group."""
    outcome = record["values"][node.name]
    group = node.scale.groups[node.scale.values.index(outcome)] if isinstance(outcome, str) else ""
    measured = record.get("numbers", {}).get(node.name)
    text = f"{outcome_text(measured['number'])} ({measured['class']})" if measured else outcome_text(outcome)
    return Styled(text, tone=_TONES.get(group, ""))
