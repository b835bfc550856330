"""The Model view's editor. An edit makes a new file, so every view answers for exactly what would be saved."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from tiltpoint.analyses.checks import check
from tiltpoint.analyses.difference import Difference, difference
from tiltpoint.analyses.difference_wording import (
    difference_table,
    notes_document,
    revisions_document,
    rows_document,
    shares_document,
)
from tiltpoint.analyses.model_wording import checks_document
from tiltpoint.analyses.rule_sheet import RuleSheet, rule_sheet
from tiltpoint.analyses.saving import model_bytes
from tiltpoint.base.errors import InputError
from tiltpoint.base.progress import stopped_by
from tiltpoint.model.alternatives import Alternatives
from tiltpoint.model.attribute import Node
from tiltpoint.model.model import Model
from tiltpoint.present.document import Document
from tiltpoint.tables.files import dump_table
from tiltpoint.web.contents import File, Files, Ref
from tiltpoint.web.opening import summary_of
from tiltpoint.web.session import Call
from tiltpoint.web.typed import outline_edits, pasted_edit, scale_in


def blank(call: Call) -> Files:
    return {"model": call.session.shelf.add(File("model.dxi", model_bytes(Model())))}


def edit(call: Call, *, edits: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """The model's file after all of the ``edits``, and what they could not keep."""
    model = call.workspace.model.edited(*edits)
    ref = call.session.shelf.add(File(call.files["model"]["name"], model_bytes(model)))
    return {"digest": ref["digest"], "summary": summary_of(_with(call, ref)), "notes": model.notes}


def outline(call: Call, *, text: str, under: str | None) -> dict[str, Any]:
    return edit(call, edits=list(outline_edits(call.workspace.model, text, under)))


def scale(call: Call, *, attribute: str, text: str) -> dict[str, Any]:
    return edit(call, edits=[{"edit": "with_scale", "attribute": attribute, "values": scale_in(text)}])


def paste(call: Call, *, attribute: str, text: str, first: int, last: int) -> dict[str, Any]:
    return edit(call, edits=[pasted_edit(call.workspace.model, attribute, text, first, last) | {"derive": True}])


def sheet(call: Call, *, attribute: str, around: int | None, size: int) -> RuleSheet:
    return rule_sheet(call.workspace.model, attribute, around, size)


def changes(call: Call, *, since: Ref, goal: str | None) -> Document:
    found = _difference(call, since, goal, rows=True, shares=False)
    begun_blank = not _with(call, since).workspace.model.nodes
    return [*rows_document(found), *revisions_document(found), *([] if begun_blank else notes_document(found))]


def shares(call: Call, *, since: Ref, goal: str | None) -> Document:
    # The next edit ends this count, which would slow it.
    with stopped_by(call.work.check):
        found = _difference(call, since, goal, rows=False, shares=True)
    return [] if found.share is None else [*shares_document(found), *notes_document(found)]


def changes_file(call: Call, *, since: Ref, goal: str | None) -> File:
    stream = io.BytesIO()
    dump_table([difference_table(_difference(call, since, goal, rows=True, shares=True))], stream, "xlsx")
    return File("changes.xlsx", stream.getvalue())


def checks(call: Call) -> Document:
    return list(checks_document(check(call.workspace.model, progress=call.work.progress)))


def file(call: Call) -> File | None:
    return call.file("model")


def save(call: Call, *, over: str) -> bool:
    """Write the model to its file, if that is the one on the command line and still has the digest ``over``."""
    ref = call.files["model"]
    return call.session.overwrite(ref.get("origin"), over, call.session.shelf.read(ref["name"], ref["digest"]))


def _with(call: Call, model: Ref) -> Call:
    return call.about({**call.files, "model": model})


def _difference(call: Call, since: Ref, goal: str | None, *, rows: bool, shares: bool) -> Difference:
    old, new = _with(call, since).workspace, call.workspace

    def read(model: Model, needed: Sequence[Node]) -> Alternatives:
        return (old if model is old.model else new).rows(needed).alternatives

    rows = rows and (new.table is not None or bool(new.model.alternatives))
    try:
        return difference(old.model, new.model, read if rows else None, goal=goal, shares=shares)
    except InputError as error:
        # The list of changes is wanted all the same.
        found = difference(old.model, new.model, None, goal=None, shares=False)
        return replace(found, notes=(*found.notes, f"No alternatives are compared. {error.text}"))
