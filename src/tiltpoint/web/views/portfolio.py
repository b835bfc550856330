"""The Portfolio view."""

import io
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiltpoint.analyses.ranking import ranking
from tiltpoint.base.errors import InputError
from tiltpoint.base.names import unique_names
from tiltpoint.model.attribute import Node
from tiltpoint.plans.planner import Effort
from tiltpoint.plans.portfolio import Tally
from tiltpoint.plans.solve import solve
from tiltpoint.plans.wording.advice import portfolio_document
from tiltpoint.plans.wording.columns import answer_columns
from tiltpoint.plans.wording.phrases import Wording
from tiltpoint.present.document import Document
from tiltpoint.problem.question import Question
from tiltpoint.tables.files import dump_table
from tiltpoint.tables.frames import joined
from tiltpoint.tables.layout import take
from tiltpoint.tables.table import Column, Table
from tiltpoint.web.contents import File
from tiltpoint.web.grid import GridColumn, Narrowing, RankColumn, narrowed
from tiltpoint.web.questions import question_of, reporter_for
from tiltpoint.web.scenarios import Keys
from tiltpoint.web.session import Call

_LEVERS = 7
_RANK = "rank"
_WRITTEN_AT_ONCE = 5000


@dataclass(frozen=True, eq=False)
class _Answered:
    document: Document
    table: Table
    """As ``tiltpoint reach`` writes it."""
    columns: Mapping[str, GridColumn]
    """As the page shows it: names, results, and then the user's own columns."""
    ranked: list["_Answered"] = field(default_factory=list)
    """The same with ranks, once they are found."""


def summary(call: Call, *, scenario: Keys) -> dict[str, Any]:
    answered = _answered(call, scenario)
    columns = [{"name": name, "choices": column.choices()} for name, column in answered.columns.items()]
    return {"document": answered.document, "columns": columns}


def rows(call: Call, *, scenario: Keys, narrowing: Narrowing, start: int, size: int) -> dict[str, Any]:
    answered = _as_asked(call, scenario, narrowing)
    found = _chosen_rows(call, scenario, narrowing)
    start = start if start < len(found) else 0
    page = found[start : start + size].tolist()
    names = call.workspace.rows().names
    return {
        "total": len(found),
        "start": start,
        "columns": list(answered.columns),
        "rows": [{"name": names[row], "cells": [c.text(row) for c in answered.columns.values()]} for row in page],
    }


def file(call: Call, *, scenario: Keys, narrowing: Narrowing, format: str) -> File:
    table, chosen = _as_asked(call, scenario, narrowing).table, _chosen_rows(call, scenario, narrowing)

    def chunks() -> Iterator[Table]:
        for start in range(0, len(chosen) or 1, _WRITTEN_AT_ONCE):
            call.work.progress(start, len(chosen))
            yield take(table, chosen[start : start + _WRITTEN_AT_ONCE])

    stream = io.BytesIO()
    separator = ";" if call.workspace.rows().table.separator == ";" else ","
    dump_table(chunks(), stream, format, separator=separator)
    return File(f"plans.{format}", stream.getvalue())


def report(call: Call, *, scenario: Keys, language: str) -> File:
    question = question_of(call, scenario)
    alternatives = call.workspace.rows(question.inputs).alternatives
    return File("portfolio.html", reporter_for(call, question, language).html([alternatives], pages=0).encode())


def archive(call: Call, *, scenario: Keys, narrowing: Narrowing, language: str) -> File:
    question = question_of(call, scenario)
    alternatives = call.workspace.rows(question.inputs).alternatives.take(_chosen_rows(call, scenario, narrowing))
    return File("reports.zip", reporter_for(call, question, language).archive([alternatives]))


def _chosen_rows(call: Call, scenario: Keys, narrowing: Narrowing) -> NDArray[np.intp]:
    answered = _as_asked(call, scenario, narrowing)
    return narrowed(answered.columns, len(answered.table), narrowing)


def _as_asked(call: Call, scenario: Keys, narrowing: Narrowing) -> _Answered:
    """Ranks are found only on request, as the first on a very large table of rules can take a minute."""
    answered = _answered(call, scenario)
    if not narrowing.get("ranked"):
        return answered
    if not answered.ranked:
        question = question_of(call, scenario)
        alternatives = call.workspace.rows(question.inputs).alternatives
        ranks = RankColumn(_RANK, ranking(question.model, alternatives, question.goal, call.work.progress))
        first, *others = answered.columns.items()
        columns = dict([first, (_RANK, ranks), *others])
        answered.ranked.append(_Answered(answered.document, joined(answered.table, [ranks.column]), columns))
    return answered.ranked[0]


def _answered(call: Call, scenario: Keys) -> _Answered:
    question = question_of(call, scenario)
    return call.workspace.latest(question.scenario.key, lambda: _answer(call, question))


def _answer(call: Call, question: Question) -> _Answered:
    model, given = question.model, call.workspace.rows(question.inputs)
    if not given.names:
        raise InputError("This model stores no alternatives. Open a table of them.")
    answers = solve(question, given.alternatives, Effort(levers=True, check=call.work.check), call.work.progress)
    words = Wording.of(answers, "en")
    _, results = answer_columns(answers, words, numbered=False)
    table = joined(given.table, results)

    result = {column.name: column for column in results}
    outcomes = _worst_first(question.goal)
    columns = {
        "alternative": GridColumn(Column.of("alternative", given.names)),
        "standing": GridColumn(Column("standing", [advice.standing.value for advice in answers.kinds], answers.kind)),
        **{name: GridColumn(result.pop(name), outcomes) for name in ("outcome before", "outcome after")},
        **{name: GridColumn(result.pop(name)) for name in ("cost", "changes")},
        **{name: GridColumn(column) for name, column in result.items()},
    }
    own = [column for column in given.table.columns if column.name != "alternative"]
    for name, column in zip(unique_names((column.name for column in own), [*columns, _RANK]), own, strict=True):
        meant = model.matches(column.name)
        columns[name] = GridColumn(column, _worst_first(meant[0]) if meant else ())
    return _Answered(list(portfolio_document(words, Tally(question, [answers]).portfolio(), _LEVERS)), table, columns)


def _worst_first(node: Node) -> list[str]:
    scale = node.declared_scale
    return [] if scale is None else [scale.values[v] for v in scale.worst_first]
