"""The Model view's check against observations, and the edits that they justify."""

from collections.abc import Mapping, Sequence
from typing import Any

from tiltpoint.base.notes import noting
from tiltpoint.fitting import wording
from tiltpoint.fitting.calibration import calibration
from tiltpoint.fitting.observations import Observations, from_table, observed_columns
from tiltpoint.fitting.proposals import already_made
from tiltpoint.fitting.validation import Validation, validation
from tiltpoint.present.document import Document, Picture, Text
from tiltpoint.web.contents import Ref
from tiltpoint.web.session import Call


def columns(call: Call) -> list[str]:
    """Those that may hold an observation or a group."""
    reader, table = call.workspace.unread()
    roles = reader.roles(table)
    return [table.header[place] for place in sorted([*roles.others, *roles.aggregates.values()])]


def agreement(call: Call, *, observed: str, goal: str | None, group: str | None) -> dict[str, Any]:
    with noting() as notes:
        found = validation(_read(call, observed, goal, group))
    return {
        "above": list(wording.agreement_blocks(found)),
        "confusion": wording.confusion_grid(found),
        "below": [Picture(found.chart()), *wording.suspect_blocks(found), *(Text(note, "quiet") for note in notes)],
    }


def rows(call: Call, *, observed: str, goal: str | None, cell: Sequence[int]) -> dict[str, Any]:
    """The alternatives behind a cell of the confusion table."""

    def build() -> tuple[Observations, Validation]:
        with noting():
            return (data := _read(call, observed, goal, None)), validation(data)

    data, found = call.workspace.latest(("fitting", observed, goal), build)
    seen, given = (found.classes[place] for place in cell)
    names = list(map(data.alternatives.name, found.rows(seen, given)))
    return {"title": wording.cell_title(seen, given, len(names)), "names": names}


def proposals(
    call: Call, *, observed: str, goal: str | None, group: str | None, freeze: Sequence[str], scratch: bool
) -> dict[str, Any]:
    """What was learned from scratch is one proposal, since its tables only make sense together."""
    with noting():
        data = _read(call, observed, goal, group)
    found = calibration(data, freeze=freeze, from_scratch=scratch, progress=call.work.progress)
    verdict: Document = wording.calibration_document(found) if scratch else wording.verdict_blocks(found)
    offers = [
        {
            "title": wording.edit_title(e),
            "details": wording.edit_details(found, e),
            "needs": e.needs,
            "edits": [e.record],
        }
        for e in found.edits
    ]
    if scratch:
        offers = [{"title": wording.LEARNED_TITLE, "details": [], "needs": [], "edits": found.records}]
    return {"verdict": list(verdict), "offers": offers}


def made(call: Call, *, since: Ref, offers: Sequence[Sequence[Mapping[str, Any]]]) -> list[bool] | None:
    """Which of the proposals for the model ``since`` the open one has. None if it has other edits too."""
    return already_made(call.about({**call.files, "model": since}).workspace.model, call.workspace.model, offers)


def _read(call: Call, observed: str, goal: str | None, group: str | None) -> Observations:
    reader, table = call.workspace.unread()
    wanted = observed_columns(reader.model, observed, goal)
    return from_table(reader.model, table, wanted, group=group, mapping=reader.mapping)
