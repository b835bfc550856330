"""A programme as a document, as columns and tables, and as a record for JSON."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from tiltpoint.plans.programme.levels import LevelPlans
from tiltpoint.plans.programme.result import Decision, Point, Programme, Total
from tiltpoint.plans.wording.advice import question_document
from tiltpoint.plans.wording.columns import answer_columns
from tiltpoint.plans.wording.phrases import Wording, capitalised
from tiltpoint.plans.wording.records import currency_record, plan_record
from tiltpoint.present.charts import Chart, chart
from tiltpoint.present.document import Block, Entry, Grid, Listing, Picture, Section, Text, inline
from tiltpoint.present.notebook import shows
from tiltpoint.tables.table import Cell, Column, Table

SHOWN = 20
_NUMERIC = ("gain", "cost", "would cost")


def wording_of(programme: Programme, language: str = "en") -> Wording:
    asked = programme.candidates.asked
    return Wording(language, asked.question, asked.alternatives.thresholds)


def _plans(words: Wording, level: LevelPlans) -> dict[str, np.ndarray]:
    columns = answer_columns(level.answers, words, numbered=False)[1]
    return {column.name: np.array(column.values(), object) for column in columns}


def _tidy(amount: float) -> float:
    return float(f"{amount:.14g}")


def _cells(words: Wording, programme: Programme) -> dict[str, list[Cell]]:
    """By the English names of their columns."""
    levels, rises, say = programme.candidates.levels, programme.rises, words.say

    worded = [_plans(words, level) for level in levels[: max(rises.max(), 1)]]

    def of_plans(name: str) -> list[Cell]:
        cells = np.full(len(rises), None, object)
        for gain, (level, columns) in enumerate(zip(levels, worded, strict=False), 1):
            chosen = rises[level.rows] == gain
            cells[level.rows[chosen]] = columns[say(f"column.{name}")][chosen]
        return list(cells)

    said = {decision: say(f"decision.{decision}") for decision in Decision}
    cheapest = np.where(rises > 0, math.inf, programme.candidates.costs[:, 1])
    return {
        "decision": [said[decision] for decision in programme.decisions],
        "gain": [*map(_tidy, programme.gains.tolist())],
        "cost": [*map(_tidy, programme.costs.tolist())],
        **({"currency": [words.currency] * len(rises)} if words.currency else {}),
        "changes": of_plans("changes"),
        **({"actions": of_plans("actions")} if programme.candidates.asked.question.moves.actions else {}),
        "outcome before": list(worded[0][say("column.outcome before")]),
        "outcome after": of_plans("outcome after"),
        "would cost": [None if cost == math.inf else _tidy(cost) for cost in cheapest.tolist()],
    }


def decision_columns(words: Wording, programme: Programme) -> list[Column]:
    """The columns to add to the table of alternatives."""
    # No row holds the last cell. It gives the column its type even where no row has a plan.
    return [
        Column(words.say(f"column.{name}"), [*cells, 0.0 if name in _NUMERIC else ""], np.arange(len(cells)))
        for name, cells in _cells(words, programme).items()
    ]


def _rounded(number: float) -> float:
    return round(number, 2) if abs(number) >= 1 else float(f"{number:.3g}")


def _amount(words: Wording, number: float) -> str:
    return words.say.number(_rounded(number))


def _money(words: Wording, cost: float) -> str:
    return words.cost(_rounded(cost))


def grid_of(words: Wording, table: Table, title: str = "") -> Grid:
    """A table for people to read, with its numbers rounded."""
    priced = {words.say(f"column.{name}") for name in ("cost", "would cost", "budget")}

    def text(column: Column, cell: Cell) -> str:
        if not isinstance(cell, int | float):
            return "" if cell is None else str(cell)
        return (_money if column.name in priced else _amount)(words, cell)

    columns = [[text(column, cell) for cell in column.values()] for column in table.columns]
    return Grid([capitalised(name) for name in table.header], list(zip(*columns, strict=True)), title)


def totals_table(words: Wording, programme: Programme, heading: str, totals: Sequence[Total]) -> Table:
    say, size = words.say, programme.candidates.grouping.size
    columns: list[tuple[str | None, list[Cell]]] = [
        (heading, [say("programme.direct") if each.name is None else each.name for each in totals]),
        (say("column.with a plan"), [each.alternatives for each in totals]),
        (size, [each.size for each in totals]),
        (say("column.cost"), [each.cost for each in totals]),
    ]
    if totals is programme.by_group and programme.budget:
        columns.append((say("column.of budget"), [round(100 * each.cost / programme.budget, 2) for each in totals]))
        columns.append((say("column.gain"), [each.gain for each in totals]))
    return Table(tuple(Column.of(name, cells) for name, cells in columns if name is not None))


def curve_table(words: Wording, points: Sequence[Point]) -> Table:
    say = words.say
    columns: dict[str, list[Cell]] = {
        "budget": [point.budget for point in points],
        "cost": [point.cost for point in points],
        "gain": [point.gain for point in points],
        "with a plan": [point.alternatives for point in points],
    }
    if not all(point.proven for point in points):
        columns["status"] = [say("status.optimal" if point.proven else "status.best found") for point in points]
    return Table.of({say(f"column.{name}"): cells for name, cells in columns.items()})


def curve_chart(programme: Programme, *, language: str = "en") -> Chart:
    """The gain against the budget, with the programme's own marked."""
    return draw_curve(wording_of(programme, language), programme.curve, programme.budget)


def draw_curve(words: Wording, points: Sequence[Point], marked: float | None = None) -> Chart:
    say = words.say
    budget = capitalised(say("column.budget")) + (f" ({words.currency})" if words.currency else "")
    label = f"{_money(words, marked or 0)} → "
    rows = [
        {"budget": p.budget, "gain": p.gain, "own": p.budget == marked, "label": label + _amount(words, p.gain)}
        for p in points
    ]
    own = {"transform": [{"filter": "datum.own"}]}
    drawn = chart(
        say("programme.curve"),
        rows,
        description=say("programme.curve"),
        encoding={
            "x": {"field": "budget", "type": "quantitative", "title": budget, "axis": {"labelSeparation": 8}},
            "y": {"field": "gain", "type": "quantitative", "title": capitalised(say("column.gain"))},
        },
        layer=[
            {"mark": {"type": "line", "point": {"color": "#0072b2"}, "color": "#0072b2"}},
            own | {"mark": {"type": "point", "filled": True, "size": 140, "opacity": 1, "color": "#d55e00"}},
            own
            | {"mark": {"type": "text", "align": "left", "dx": 8, "dy": 14}, "encoding": {"text": {"field": "label"}}},
        ],
    )
    _, thousands, *_, decimal, _ = list(say.number(1000.5))
    marks = {"decimal": decimal, "thousands": thousands, "grouping": [3], "currency": ["", ""]}
    drawn["config"] |= {"locale": {"number": marks}}
    return drawn


def curve_picture(words: Wording, points: Sequence[Point], marked: float | None = None) -> Picture:
    table = grid_of(words, curve_table(words, points), words.say("programme.curve"))
    return Picture(draw_curve(words, points, marked), table)


def summary(words: Wording, programme: Programme) -> Iterator[Block]:
    """The figures, what they mean, and how much is proven."""
    say, terms, own = words.say, programme.terms, programme.candidates
    figures = {
        "budget": _money(words, programme.budget),
        "spent": _money(words, programme.cost),
        "gain": _amount(words, programme.gain),
        "with a plan": say("programme.out_of", some=programme.funded, all=len(programme.rises)),
    }
    tiles = [
        Entry(words.pair(name := capitalised(say(f"column.{key}")), value), name=name, value=value)
        for key, value in figures.items()
    ]
    yield Listing("", tiles, "tiles", words.between)
    kind = "target" if not own.asked.classes else "fallen" if own.asked.question.target.downward else "risen"
    said = [say(f"programme.{kind}")]
    said += [say("programme.sized", size=own.grouping.size)] if own.grouping.size else []
    said += [say("programme.savings")] * any(each.cost < 0 for each in programme.by_action)
    if terms.share is not None:
        shares = {"wanted": terms.share, "reached": math.floor(programme.share * 1000 + 1e-9) / 1000}
        said.append(say("programme.share", **{k: say("word.percent", number=100 * v) for k, v in shares.items()}))
    if terms.cap is not None:
        said.append(say("programme.cap", cap=_money(words, terms.cap)))
        said += [say("programme.cap_cost", gain=_amount(words, programme.cap_cost))] * (terms.share is None)
    if terms.limits_groups:
        said.append(say("programme.fairness", gain=_amount(words, programme.fairness_cost)))
    yield Text(" ".join(said))
    for key, shares_of in zip(("least", "most"), terms.shares(own.grouping), strict=True):
        percents = {own.grouping.names[g]: say("word.percent", number=float(100 * s)) for g, s in shares_of.items()}
        yield inline(words.label(f"programme.{key}"), map(words.pair, percents, percents.values()), words.between)
    yield inline(words.label("programme.offer"), programme.offered or (), words.between)
    way = "gain" if terms.share is None else "cost"
    if programme.proven:
        yield Text(say(f"programme.proven_{way}"), "good")
    else:
        bound = (_amount if terms.share is None else _money)(words, programme.bound)
        yield Text(say(f"programme.unproven_{way}", bound=bound), "warning")


def totals(words: Wording, programme: Programme) -> Iterator[Block]:
    say, by = words.say, programme.candidates.grouping.by
    if programme.candidates.asked.question.moves.actions:
        by_action = totals_table(words, programme, say("column.action"), programme.by_action)
        yield grid_of(words, by_action, say("programme.by_action"))
    if by is not None:
        yield grid_of(words, totals_table(words, programme, by, programme.by_group), say("programme.by_group"))


def recipients(words: Wording, programme: Programme, most: int) -> Iterator[Block]:
    """Who gets what, greatest gain first, and why the others do not. Each list has ``most`` rows at most."""
    say, own = words.say, programme.candidates
    today = own.levels[0].answers

    def funded(row: int) -> dict[str, Cell]:
        plan = programme.plan(row)
        assert plan is not None
        steps = [*plan.actions, *(words.change(change).text for change in plan.changes if change.direct)]
        what = {"outcome after": words.value(plan.outcome), "plan": words.between.join(steps)}
        return {**what, "cost": plan.cost, "gain": programme.gains.item(row)}

    def other(row: int) -> dict[str, Cell]:
        cost = own.costs.item(row, 1)
        return {
            "decision": say(f"decision.{programme.decisions[row]}"),
            "would cost": cost if cost < math.inf else None,
        }

    def listed(title: str, rows: list[int], rest: Callable[[int], dict[str, Cell]]) -> Iterator[Block]:
        lines: list[dict[str, Cell]] = [
            {
                "alternative": own.asked.alternatives.name(row),
                "outcome before": words.value(today.kinds[today.kind[row]].outcome),
                **rest(row),
            }
            for row in rows[:most]
        ]
        if lines:
            table = Table.of({say(f"column.{name}"): [line[name] for line in lines] for name in lines[0]})
            yield grid_of(words, table, say(title))
        yield Text(say("programme.more", shown=most, all=len(rows)) if len(rows) > most else "", "quiet")

    order = np.argsort(-programme.gains, kind="stable").tolist()
    yield from listed("programme.who", order[: programme.funded], funded)
    if len(others := order[programme.funded :]) > most:
        counts = Counter(programme.decisions[row] for row in others).most_common()
        header = [capitalised(say(f"column.{name}")) for name in ("decision", "alternatives")]
        yield Grid(header, [[say(f"decision.{why}"), say.number(n)] for why, n in counts], say("programme.reasons"))
    yield from listed("programme.others", others, other)


def heading(words: Wording, programme: Programme) -> Iterator[Block]:
    asked = programme.candidates.asked
    return question_document(words, asked.question, own_costs=asked.alternatives.priced)


def programme_document(words: Wording, programme: Programme, most: int = SHOWN) -> Iterator[Block]:
    yield from heading(words, programme)
    yield Section("", list(summary(words, programme)))
    yield from totals(words, programme)
    yield from recipients(words, programme, most)
    yield curve_picture(words, programme.curve, programme.budget)


shows(Programme)(lambda programme: programme_document(wording_of(programme), programme))


def programme_record(programme: Programme) -> dict[str, Any]:
    asked = programme.candidates.asked

    def alternative(row: int) -> dict[str, Any]:
        plan, gain = programme.plan(row), _tidy(programme.gains[row])
        decided = {"alternative": asked.alternatives.name(row), "decision": programme.decisions[row].value}
        return decided | {"gain": gain, "plan": plan and plan_record(plan)}

    figures = ("budget", "cost", "gain", "proven", "bound", "fairness_cost", "cap_cost", "offered")
    return {
        "status": programme.status.value,
        **{name: getattr(programme, name) for name in figures},
        **currency_record(asked.question.scenario),
        **{name: [each._asdict() for each in getattr(programme, name)] for name in ("by_action", "by_group", "curve")},
        "alternatives": [alternative(row) for row in range(len(programme.rises))],
    }
