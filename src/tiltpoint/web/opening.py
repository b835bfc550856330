"""Whether new files can be opened, and what the page needs to know of them."""

from collections.abc import Collection
from typing import Any

from tiltpoint.base.errors import InputError
from tiltpoint.base.notes import noting
from tiltpoint.blackbox.course import follow
from tiltpoint.problem.scenario_files import parse_scenario, scenario_beside
from tiltpoint.web.contents import Role
from tiltpoint.web.matching import Matches, mapping_with, unmatched_columns, unmatched_values
from tiltpoint.web.questions import description_of
from tiltpoint.web.scenarios import Keys, for_page, goal_of
from tiltpoint.web.session import Call, Session
from tiltpoint.web.work import Work
from tiltpoint.web.workspace import Workspace


def check(call: Call, new: Collection[Role], goal: str | None) -> Keys | None:
    """Refuse the call's files if a ``new`` one is bad. Gives the scenario among those.

    A table needs a column for each input of the ``goal`` in use.
    """
    if "observations" in new:
        _ = call.observations
    if "log" in new and (log := call.file("log")) and log.data:
        follow(log.data, log.name)
    if not {"model", "table", "mapping", "scenario"} & {*new}:
        return None
    if "model" not in call.files:
        raise InputError("A table, mapping or scenario belongs to a model. Open the .dxi file too.")
    model, scenario = call.workspace.model, scenario_in(call, new)
    if "table" in new or "mapping" in new:
        top = goal_of(model, scenario.get("goal") if scenario else goal)
        call.workspace.rows(model.inputs_of(top) if top else ())
    return scenario


def check_given(session: Session) -> None:
    """Refuse bad files on the command line, except a table that the page can help to match."""
    call = Call(session, session.given(), Work())
    try:
        check(call, call.files, None)
    except InputError:
        check(call, [role for role in call.files if role not in ("table", "mapping")], None)
        if unmatched(call, None, {"columns": {}, "values": {}}) is None:
            raise


def unmatched(call: Call, goal: str | None, matches: Matches) -> dict[str, Any] | None:
    """The table's inputs without a column, and its strange words once the ``matches`` are made. ``None`` if neither."""
    if not {"model", "table"} <= {*call.files}:
        return None
    workspace = call.workspace
    top = goal_of(workspace.model, goal)
    # Opening the table makes these notes again.
    with noting():
        columns = unmatched_columns(workspace, workspace.model.inputs_of(top) if top else ())
        cells = list(unmatched_values(Workspace(workspace.model, workspace.table, mapping_with(workspace, matches))))
    return {**columns, "cells": cells} if columns["inputs"] or any(each["words"] for each in cells) else None


def scenario_in(call: Call, roles: Collection[Role]) -> Keys | None:
    scenario = None
    if "scenario" in roles and (file := call.file("scenario")):
        scenario = parse_scenario(file.data, file.name)
    elif "table" in roles and (file := call.file("table")):
        scenario = scenario_beside(file.data, file.name)
    return None if scenario is None else for_page(call.workspace.model, scenario)


def summary_of(call: Call) -> dict[str, Any] | None:
    """The model and its alternatives, if a model is open."""
    if "model" not in call.files:
        return None
    workspace = call.workspace
    model, names = workspace.model, () if workspace.problem else workspace.rows().names
    return {
        "model": description_of(model),
        "written": {node.name: node.written_name for node in model.order if node.name != node.written_name},
        "numeric": workspace.numeric,
        "rows": len(names),
        "first": names[0] if names else None,
        "problem": workspace.problem,
        "notes": [] if workspace.problem else workspace.rows().notes,
    }
