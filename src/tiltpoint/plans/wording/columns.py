"""Results about plans as the columns and rows of tables. Their headings and words follow the language."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from tiltpoint.engine.circuit.joins import Indices, spread
from tiltpoint.plans.advice import Advice, Plan
from tiltpoint.plans.answers import Answers, ByRow
from tiltpoint.plans.choices import Choices, Level
from tiltpoint.plans.measure import Measurements
from tiltpoint.plans.portfolio import Portfolio
from tiltpoint.plans.why import Explanation
from tiltpoint.plans.wording.phrases import Wording
from tiltpoint.plans.wording.questions import budget_text, obstacles_text, rule_text, settled_entries, unfinished
from tiltpoint.problem.moves import Change
from tiltpoint.tables.table import Cell, Column, Phrases, Table

Row = dict[str, Cell]
"""Cells by the English names of their columns."""
_GAP = "\0"


def table_of(words: Wording, rows: Iterable[Row]) -> Table:
    listed = [row | {"currency": words.currency} for row in rows] if words.currency else list(rows)
    names = dict.fromkeys(name for row in listed for name in row) or ["alternative"]
    return Table.of({words.say(f"column.{name}"): [row.get(name) for row in listed] for name in names})


def answer_columns(answers: Answers, words: Wording, *, numbered: bool) -> tuple[Indices | None, list[Column]]:
    """The columns to add to a table. If plans are ``numbered``, each has a row: the rows to repeat come first."""
    rows = None
    counts = np.array([len(advice.plans) or 1 for advice in answers.kinds], np.intp)
    codes = (np.cumsum(counts) - counts)[answers.kind]
    if numbered:
        rows, codes = np.repeat(np.arange(len(answers)), counts[answers.kind]), spread(codes, counts[answers.kind])
    columns = plan_columns(words, answers.kinds, codes, numbered=numbered, actions=bool(answers.question.moves.actions))
    if answers.changes.distinct:
        columns["changes"] = _with_shared(words, columns["changes"], answers.changes)
    if len(answers.unknown.owners):
        columns["note"] = _with_unknowns(words, columns["note"], answers, rows)
    return rows, list(columns.values())


def plan_columns(
    words: Wording, kinds: Iterable[Advice], codes: Indices, *, numbered: bool, actions: bool
) -> dict[str, Column]:
    """``codes`` choose among the plans of all ``kinds``, where advice without a plan counts as one."""
    lines = [(advice, plan, number) for advice in kinds for number, plan in enumerate(advice.plans or (None,), 1)]

    def of_advice(cell: Callable[[Advice], Cell]) -> list[Cell]:
        return [*(cell(advice) for advice, _, _ in lines), ""]

    def of_plan(cell: Callable[[Plan], Cell], sample: Cell = "") -> list[Cell]:
        # No row holds the sample. It gives the column its type even where no row has a plan.
        return [*(None if plan is None else cell(plan) for _, plan, _ in lines), sample]

    cells = {
        "status": of_advice(words.status),
        "plan": [*(None if plan is None else number for _, plan, number in lines), 0] if numbered else None,
        "cost": of_plan(lambda plan: float(plan.cost), 0.0),
        "currency": of_plan(lambda _: words.currency) if words.currency else None,
        "changes": of_plan(words.changes),
        "actions": of_plan(lambda plan: words.between.join(plan.actions) or None) if actions else None,
        "outcome before": of_advice(lambda advice: words.value(advice.outcome)),
        "outcome after": of_plan(lambda plan: words.value(plan.outcome)),
        "note": of_advice(lambda advice: words.note(advice) or None),
    }
    return {name: Column(words.say(f"column.{name}"), own, codes) for name, own in cells.items() if own}


def _with_shared(words: Wording, column: Column, shared: ByRow[Change]) -> Column:
    """The column of changes, with those of the rows that were answered together filled in."""
    whole = [text for text in column.cells if text and isinstance(text, str)]
    parts = [*whole, *(words.change(change).text for change in shared.distinct)]
    pieces = np.concatenate([np.arange(len(whole)), len(whole) + shared.codes])
    counts = np.bincount(shared.owners, minlength=len(column.codes))
    lengths = np.concatenate([[0, *map(bool, column.cells)], counts])
    codes = np.where(counts, len(column.cells) + np.arange(len(counts)), column.codes)
    return Column(column.name, Phrases(parts, pieces, np.cumsum(lengths), words.between), codes)


def _with_unknowns(words: Wording, column: Column, answers: Answers, rows: Indices | None) -> Column:
    """The column of notes, in which the rows that were answered together name their unknown inputs."""
    names, owners, codes = answers.unknown
    told, starts = np.unique(owners, return_index=True)
    kinds, kind = np.unique(answers.kind[told], return_inverse=True)
    around = [
        part
        for each in kinds.tolist()
        for part in words.note(replace(answers.kinds[each], unknown=(_GAP,))).split(_GAP, 1)
    ]
    whole = [str(text) for text in column.cells if text]
    parts = [*names, *(f", {name}" for name in names), *around, *whole]
    named = codes + len(names)
    named[starts] -= len(names)
    before, ends = 2 * len(names) + 2 * kind, np.append(starts[1:], len(codes))
    pieces = np.insert(named, np.column_stack([starts, ends]).ravel(), np.column_stack([before, before + 1]).ravel())
    lengths = np.concatenate([[0], ends - starts + 2, list(map(bool, column.cells))])
    own = np.full(len(answers), -1)
    own[told] = np.arange(len(told))
    own = own if rows is None else own[rows]
    cells = Phrases(parts, np.append(pieces, np.arange(len(parts) - len(whole), len(parts))), np.cumsum(lengths), "")
    return Column(column.name, cells, np.where(own < 0, len(told) + column.codes, own))


def portfolio_rows(words: Wording, portfolio: Portfolio) -> Iterator[Row]:
    """A row for each count, each outcome before and after, and each lever."""

    def row(section: str, item: str, count: int, cost: float | None = None) -> Row:
        return {"section": words.say(f"row.{section}"), "item": item, "alternatives": count, "cost": cost}

    yield from (row("count", words.say(f"standing.{kind}"), count) for kind, count in portfolio.counts.items())
    for section, outcomes in (("before", portfolio.before), ("after", portfolio.after)):
        yield from (row(section, words.value(outcome), count) for outcome, count in outcomes.items())
    yield from (row("lever", words.lever(lever), lever.lifts, lever.cost) for lever in portfolio.levers)


def choice_rows(words: Wording, choices: Choices) -> Iterator[Row]:
    def of_level(level: Level) -> Row:
        return {"outcome": level.value, **_advice_cells(words, level.advice)}

    say = words.say
    yield from ({"question": say("row.level"), **of_level(level)} for level in choices.levels)
    if (affordable := choices.affordable) is not None:
        cells = {} if affordable.level is None else of_level(affordable.level)
        yield {"question": say("row.budget"), **cells, "note": budget_text(words, affordable)}
    for size, plan in choices.trade_off.points:
        cells = {"outcome": words.value(plan.outcome), "cost": float(plan.cost), "changes": words.changes(plan)}
        yield {"question": say("row.trade-off"), **cells, "number of changes": size}
    shared = [*choices.shared.actions, *(words.change(change).text for change in choices.shared.changes)]
    note = unfinished(words, choices.trade_off.proven and choices.shared.proven)
    yield {"question": say("row.shared"), "changes": words.between.join(shared) or None, "note": note or None}


def explanation_rows(words: Wording, found: Explanation) -> Iterator[Row]:
    obstacles = found.obstacles
    yield {
        "outcome": words.value(found.settled.outcome),
        "settled by": words.between.join(entry.text for entry in settled_entries(words, found.settled)),
        "proven smallest": found.settled.proven,
        **_advice_cells(words, found.advice),
        "rules": words.between.join(rule_text(words, rule) for rule in found.rules) or None,
        "limits to lift": None if obstacles is None else obstacles_text(words, obstacles),
        "plan that opens": None if obstacles is None else _advice_cells(words, obstacles.advice)["changes"],
        "note": words.note(found.advice) or None,
    }


def measurement_rows(words: Wording, found: Measurements) -> Iterator[Row]:
    for rank, each in enumerate(found.ranked, 1):
        worth: Row = {"price": each.price, "opens": each.opens, "saving": each.saving, "clarity": each.clarity}
        yield {"attribute": each.attribute, "rank": rank, **worth}
    for name in found.irrelevant:
        yield {"attribute": name, "note": words.say("measure.irrelevant").lower()}


def _advice_cells(words: Wording, advice: Advice) -> Row:
    cost, changes = (float(advice.cost), words.changes(advice.plans[0])) if advice.plans else (None, None)
    return {"status": words.status(advice), "cost": cost, "changes": changes}
