"""The Programme view."""

from typing import Any, TypedDict

from tiltpoint.plans.planner import Effort
from tiltpoint.plans.programme import wording
from tiltpoint.plans.programme.api import candidates_of
from tiltpoint.plans.programme.choosing import Candidates
from tiltpoint.plans.programme.files import programme_report, programme_workbook
from tiltpoint.plans.programme.result import Programme, curve, round_budgets
from tiltpoint.plans.programme.terms import Provisions
from tiltpoint.plans.wording.phrases import Wording
from tiltpoint.tables.groups import read_grouping
from tiltpoint.web.contents import File
from tiltpoint.web.questions import question_of
from tiltpoint.web.scenarios import Keys
from tiltpoint.web.session import Call

_LISTED = 25


class Asking(TypedDict, total=False):
    """The page's fields beside the budget. Shares are in per cent."""

    size: str
    by: str
    cap: float
    min_share: float
    max_share: float
    offer: int
    share: float


def columns(call: Call) -> list[str]:
    """Those that may hold sizes or groups, the user's own first."""
    header = [name for name in call.workspace.rows().table.header if name and name != "alternative"]
    return sorted(header, key=lambda name: bool(call.workspace.model.matches(name)))


def outlook(call: Call, *, scenario: Keys, asking: Asking) -> dict[str, Any]:
    """What does not depend on the budget: the slider's end, and the curve with every action on offer."""
    candidates = _candidates(call, scenario, asking)
    budgets = round_budgets(candidates.enough)
    points = curve(candidates, _terms(asking, 0), budgets)
    words = Wording("en", candidates.asked.question)
    return {"most": budgets[-1], "document": [wording.curve_picture(words, points)]}


def chosen(call: Call, *, scenario: Keys, asking: Asking, budget: float) -> dict[str, Any]:
    found = _programme(call, scenario, asking, budget)
    words = wording.wording_of(found)
    details = [*wording.totals(words, found), *wording.recipients(words, found, _LISTED)]
    return {"budget": found.budget, "summary": list(wording.summary(words, found)), "details": details}


def file(call: Call, *, scenario: Keys, asking: Asking, budget: float) -> File:
    found = _programme(call, scenario, asking, budget)
    return File("programme.xlsx", programme_workbook(found, call.workspace.rows().table))


def report(call: Call, *, scenario: Keys, asking: Asking, budget: float, language: str) -> File:
    found = _programme(call, scenario, asking, budget)
    return File("programme.html", programme_report(found, language=language).encode())


def _terms(asking: Asking, budget: float) -> Provisions:
    given: dict[str, Any] = dict(asking)
    shares = {key: given[key] / 100 for key in ("share", "min_share", "max_share") if key in given}
    return Provisions(
        budget=None if "share" in shares else budget, cap=given.get("cap"), offer=given.get("offer"), **shares
    )


def _programme(call: Call, scenario: Keys, asking: Asking, budget: float) -> Programme:
    return Programme.chosen(_candidates(call, scenario, asking), _terms(asking, budget), call.work.progress)


def _candidates(call: Call, scenario: Keys, asking: Asking) -> Candidates:
    """The plans are found once, and serve every budget."""
    question = question_of(call, scenario)
    size, by, effort = asking.get("size"), asking.get("by"), Effort(check=call.work.check)

    def find() -> Candidates:
        rows = call.workspace.rows(question.inputs)
        grouping = read_grouping(rows.table, size, by)
        return candidates_of(question, rows.alternatives, grouping, _terms(asking, 0), effort, call.work.progress)

    key = "programme", question.scenario.key, size, by, asking.get("cap"), "share" in asking
    return call.workspace.latest(key, find).with_effort(effort)
