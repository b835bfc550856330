"""Reports to hand over."""

from tiltpoint.model.alternatives import Alternatives
from tiltpoint.plans.report.reporter import Reporter, file_name
from tiltpoint.web.grid import Narrowing
from tiltpoint.web.inquiries import Edited, edited, question_of, title
from tiltpoint.web.scenarios import Keys
from tiltpoint.web.session import Call
from tiltpoint.web.views.portfolio import chosen_rows
from tiltpoint.web.workspace import File


def on_alternative(call: Call, *, alternative: Edited, scenario: Keys, language: str) -> File:
    question, name = question_of(call, scenario), title(alternative)
    one = Alternatives.of(question.model, [edited(call, alternative, question.inputs)], [name])
    return File(file_name(name), Reporter(question, language=language).html(one, progress=call.job.progress).encode())


def on_portfolio(call: Call, *, scenario: Keys, language: str) -> File:
    question = question_of(call, scenario)
    alternatives = call.workspace.rows(question.inputs).alternatives
    page = Reporter(question, language=language).html(alternatives, pages=0, progress=call.job.progress)
    return File("portfolio.html", page.encode())


def on_each_row(call: Call, *, scenario: Keys, narrowing: Narrowing, language: str) -> File:
    question = question_of(call, scenario)
    alternatives = call.workspace.rows(question.inputs).alternatives.take(chosen_rows(call, scenario, narrowing))
    return File("reports.zip", Reporter(question, language=language).archive(alternatives, progress=call.job.progress))
