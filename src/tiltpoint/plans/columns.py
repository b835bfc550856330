"""Advice as words, JSON-ready records and table columns."""

import math
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from tiltpoint.engine.circuit.joins import Indices, spread
from tiltpoint.plans.advice import Advice, Plan, Status
from tiltpoint.plans.answers import Answers
from tiltpoint.plans.portfolio import Lever, Portfolio
from tiltpoint.problem.moves import Change, Known
from tiltpoint.tables.table import Cell, Column, Phrases, Table

ALREADY_BEST, ALREADY_WORST = "already best", "already worst"
_BETWEEN = "; "


def known_text(value: Known | None) -> str:
    """A value, a number, a flag, or "low or medium"."""
    if value is None:
        return "unknown"
    if isinstance(value, tuple):
        return " or ".join(name.strip() for name in value)
    return str(value).strip() if isinstance(value, str | bool) else f"{value:.15g}"


def cost_text(cost: float) -> str:
    return f"{cost:.10g}"


def chance_text(chance: float) -> str:
    """A percentage that rounds to neither 0 nor 100 unless it is."""
    return "under 1%" if 0 < chance < 0.01 else "over 99%" if 0.99 < chance < 1 else f"{chance:.0%}"


def status_text(advice: Advice) -> str:
    """The status, or "already best" where that is why there is no plan."""
    return advice.reason if advice.reason in (ALREADY_BEST, ALREADY_WORST) and advice.reason else advice.status.value


def change_text(change: Change) -> str:
    """Such as "Nitrogen: high → low (below 120 kg N/ha)"."""
    notes = [change.threshold] if change.threshold not in (None, change.after) else []
    notes += ["a step down"] * change.worsens
    if change.actions:
        notes.append(f"{'directly, after' if change.direct else 'by'} {' + '.join(change.actions)}")
    remark = f" ({', '.join(map(str, notes))})" if notes else ""
    return f"{change.attribute}: {known_text(change.before)} → {known_text(change.after)}{remark}"


def change_record(change: Change) -> dict[str, Any]:
    record: dict[str, Any] = {"attribute": change.attribute, "from": change.before, "to": change.after}
    if change.actions:
        record |= {"actions": change.actions, "direct": change.direct}
    return record | _present(worsens=change.worsens or None, threshold=change.threshold)


def plan_record(plan: Plan) -> dict[str, Any]:
    record = {"cost": plan.cost, "changes": [change_record(change) for change in plan.changes]}
    effects = [change_record(effect) for effect in plan.effects]
    return record | _present(
        actions=plan.actions or None, outcome=plan.outcome, effects=effects or None, chance=plan.chance
    )


def advice_record(advice: Advice) -> dict[str, Any]:
    """Ready for JSON. ``ties`` is null where they were not counted; other keys that do not apply are left out."""
    record = {"status": advice.status.value, "plans": [plan_record(plan) for plan in advice.plans], "ties": advice.ties}
    return record | _present(
        outcome=advice.outcome,
        reason=advice.reason,
        lower_bound=advice.lower_bound if advice.lower_bound < math.inf else None,
        unknown=advice.unknown or None,
        might=advice.might and plan_record(advice.might),
        calls=advice.calls,
    )


def to_record(result: object) -> Any:
    """Any result about plans, ready for JSON. An infinite cost becomes null."""
    if isinstance(result, Advice):
        return advice_record(result)
    if isinstance(result, Plan):
        return plan_record(result)
    if isinstance(result, Change):
        return change_record(result)
    if is_dataclass(result):
        return {field.name: to_record(getattr(result, field.name)) for field in fields(result)}
    if hasattr(result, "_asdict"):
        return to_record(result._asdict())
    if isinstance(result, Mapping):
        return {key if isinstance(key, str) else known_text(key): to_record(value) for key, value in result.items()}
    if isinstance(result, tuple):
        return [to_record(item) for item in result]
    return None if result == math.inf else result


def _present(**entries: object) -> dict[str, object]:
    return {key: value for key, value in entries.items() if value is not None}


def plan_text(plan: Plan) -> str:
    return _BETWEEN.join(map(change_text, plan.changes))


def answer_columns(answers: Answers, *, numbered: bool, actions: bool) -> tuple[Indices | None, list[Column]]:
    """The columns to add to a table. If plans are ``numbered``, each has a row: the rows to repeat come first."""
    lines = [(advice, plan) for advice in answers.kinds for plan in advice.plans or (None,)]
    counts = np.array([len(advice.plans) or 1 for advice in answers.kinds], np.intp)
    firsts = np.cumsum(counts) - counts
    rows = np.repeat(np.arange(len(answers.kind)), counts[answers.kind]) if numbered else None
    codes = spread(firsts[answers.kind], counts[answers.kind]) if numbered else firsts[answers.kind]

    def of_advice(name: str, cell: Callable[[Advice], Cell]) -> Column:
        return Column(name, [*(cell(advice) for advice, _ in lines), ""], codes)

    def of_plan(name: str, cell: Callable[[Plan], Cell], sample: Cell = "") -> Column:
        # No row holds the sample. It gives the column its type even where no row has a plan.
        return Column(name, [*(None if plan is None else cell(plan) for _, plan in lines), sample], codes)

    changes = of_plan("changes", plan_text)
    if len(answers.owners):
        changes = _with_pieces(changes, answers)
    numbers = [n if advice.plans else None for advice in answers.kinds for n in range(1, max(len(advice.plans), 1) + 1)]
    return rows, [
        of_advice("status", lambda advice: advice.status.value),
        *[Column("plan", [*numbers, 0], codes)] * numbered,
        of_plan("cost", lambda plan: float(plan.cost), 0.0),
        changes,
        *[of_plan("actions", lambda plan: _BETWEEN.join(plan.actions) or None)] * actions,
        of_advice("outcome before", lambda advice: known_text(advice.outcome)),
        of_plan("outcome after", lambda plan: known_text(plan.outcome)),
        of_advice("note", lambda advice: " ".join(notes(advice)) or None),
    ]


def lever_text(lever: Lever) -> str:
    return f"Action: {lever.name}" if lever.value is None else f"{lever.name} → {known_text(lever.value)}"


def portfolio_table(portfolio: Portfolio) -> Table:
    """A row for each count, each outcome before and after, and each lever."""
    rows: list[tuple[Cell, ...]] = [("count", kind, count, None) for kind, count in portfolio.counts.items()]
    for section, outcomes in (("before", portfolio.before), ("after", portfolio.after)):
        rows += [(section, known_text(outcome), count, None) for outcome, count in outcomes.items()]
    rows += [("lever", lever_text(lever), lever.lifts, lever.cost) for lever in portfolio.levers]
    return Table.of(dict(zip(("section", "item", "alternatives", "cost"), zip(*rows, strict=True), strict=True)))


def notes(advice: Advice) -> list[str]:
    """Sentences on why there is no plan or no proof, what is unknown, and what might work."""
    said = [f"{advice.reason[0].upper()}{advice.reason[1:]}."] if advice.reason else []
    if advice.status in (Status.BEST_FOUND, Status.UNDECIDED) and advice.lower_bound:
        said.append(f"No plan costs less than {cost_text(advice.lower_bound)}.")
    if advice.unknown:
        said.append(f"Unknown: {', '.join(advice.unknown)}.")
    if (plan := advice.might) is not None:
        chance, cost = chance_text(plan.chance or 0), cost_text(plan.cost)
        said.append(f"Might work (chance {chance}, cost {cost}): {plan_text(plan)}.")
    return said


def _with_pieces(changes: Column, answers: Answers) -> Column:
    """``changes``, with those of the rows that were answered together filled in."""
    whole = [text for text in changes.cells if text and isinstance(text, str)]
    parts = [*whole, *map(change_text, answers.changes)]
    pieces = np.concatenate([np.arange(len(whole)), len(whole) + answers.pieces])
    counts = np.bincount(answers.owners, minlength=len(changes.codes))
    lengths = np.concatenate([[0, *map(bool, changes.cells)], counts])
    codes = np.where(counts, len(changes.cells) + np.arange(len(counts)), changes.codes)
    return Column(changes.name, Phrases(parts, pieces, np.cumsum(lengths), _BETWEEN), codes)
