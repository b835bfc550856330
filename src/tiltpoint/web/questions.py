"""From what the page says to what the library is asked."""

import threading
from collections.abc import Collection, Mapping
from typing import Any, TypedDict

from tiltpoint.analyses.tree import Description, describe
from tiltpoint.engine.circuit.accept import circuit_of
from tiltpoint.model.alternatives import Alternative, encode
from tiltpoint.model.attribute import Node
from tiltpoint.model.cells import Value
from tiltpoint.model.model import Model
from tiltpoint.plans.planner import FOR_PEOPLE, Effort, Planner
from tiltpoint.plans.report.reporter import Reporter
from tiltpoint.plans.wording.phrases import Wording
from tiltpoint.problem.margin import margin_question
from tiltpoint.problem.question import Question, resolve
from tiltpoint.web.scenarios import Keys, from_page
from tiltpoint.web.session import Call

_compiling = threading.Lock()


class Edited(TypedDict):
    """An alternative by name, and the inputs that were changed on the page."""

    name: str
    edits: Mapping[str, Value]


def title(alternative: Edited) -> str:
    """Its name in files, which must not pass changed values off as the alternative's own."""
    return (alternative["name"] or "Scratch") + " (changed)" * bool(alternative["edits"])


def edited(call: Call, alternative: Edited, needed: Collection[Node]) -> Alternative:
    model = call.workspace.model
    positions = [model.position[model.find_input(name).index] for name in alternative["edits"]]
    given = encode(model, alternative["edits"], ())
    start = call.workspace.alternative(alternative["name"], needed)
    changed = start.having({position: given.vague.get(position, given.values[position]) for position in positions})
    return changed._replace(numbers={**changed.numbers, **given.numbers})


def question_of(call: Call, scenario: Keys, *, margin: bool = False) -> Question:
    question = (margin_question if margin else resolve)(call.workspace.model, from_page(scenario))
    # Clicks made while a large model compiles would otherwise each start to compile it again.
    with _compiling:
        call.work.check()
        circuit_of(question)
    return question


def planner_for(
    call: Call, alternative: Edited, scenario: Keys, *, margin: bool = False, **effort: Any
) -> tuple[Wording, Planner]:
    """Its work ends when the page hangs up."""
    question = question_of(call, scenario, margin=margin)
    start = edited(call, alternative, question.inputs)
    return Wording("en", question, start.thresholds), Planner(question, start, Effort(check=call.work.check, **effort))


def reporter_for(call: Call, question: Question, language: str) -> Reporter:
    effort = Effort(plans=FOR_PEOPLE, varied=True, check=call.work.check)
    return Reporter(question, effort, language, call.work.progress)


def description_of(model: Model) -> Description:
    return model.memo("description", lambda: describe(model))
