"""Reports to hand over."""

from tiltpoint.model.alternatives import Alternatives
from tiltpoint.plans.planner import FOR_PEOPLE, Effort
from tiltpoint.plans.report.file_names import file_name
from tiltpoint.plans.report.reporter import Reporter
from tiltpoint.problem.question import Question
from tiltpoint.web.grid import Narrowing
from tiltpoint.web.questions import Edited, edited, question_of, title
from tiltpoint.web.scenarios import Keys
from tiltpoint.web.session import Call
from tiltpoint.web.views.portfolio import chosen_rows
from tiltpoint.web.workspace import File


def on_alternative(call: Call, *, alternative: Edited, scenario: Keys, language: str) -> File:
    question, name = question_of(call, scenario), title(alternative)
    one = Alternatives.of(question.model, [edited(call, alternative, question.inputs)], [name])
    return File(file_name(name), _reporter(call, question, language).html([one]).encode())


def on_portfolio(call: Call, *, scenario: Keys, language: str) -> File:
    question = question_of(call, scenario)
    alternatives = call.workspace.rows(question.inputs).alternatives
    return File("portfolio.html", _reporter(call, question, language).html([alternatives], pages=0).encode())


def on_each_row(call: Call, *, scenario: Keys, narrowing: Narrowing, language: str) -> File:
    question = question_of(call, scenario)
    alternatives = call.workspace.rows(question.inputs).alternatives.take(chosen_rows(call, scenario, narrowing))
    return File("reports.zip", _reporter(call, question, language).archive([alternatives]))


def _reporter(call: Call, question: Question, language: str) -> Reporter:
    return Reporter(
        question, Effort(plans=FOR_PEOPLE, varied=True, check=call.work.check), language, call.work.progress
    )
