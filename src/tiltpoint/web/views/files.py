"""Opening files, and keeping the page up to date."""

from collections.abc import Mapping, Sequence
from typing import Any, get_args

from tiltpoint.base.errors import InputError
from tiltpoint.base.examples import example_path
from tiltpoint.web.questions import description_of
from tiltpoint.web.session import MAX_UPLOAD_BYTES, Call, Opened, Role, read_file
from tiltpoint.web.workspace import File

_EXAMPLES: dict[Role, str] = {
    "model": "farm.dxi",
    "table": "farms.csv",
    "scenario": "scenario.toml",
    "observations": "suppliers.csv",
}


def pulse(call: Call, *, revision: int | None, version: int) -> dict[str, Any]:
    """Whatever is newer than the page's ``revision`` of the files and ``version`` of the work."""
    session = call.session
    session.look_for_changes()
    opened, (kept_version, work) = session.opened, session.kept
    news: dict[str, Any] = {"version": kept_version}
    if opened.revision != revision:
        news["opened"] = _summary(opened)
    if kept_version > version:
        news["work"] = work
    if not kept_version:
        news["scenario"] = session.first_scenario
    return news


def keep(call: Call, *, version: int, work: object) -> None:
    call.session.keep(version, work)


def progress(call: Call, *, job: str) -> dict[str, int | None]:
    running = call.session.running.get(job, call.work)
    return {"done": running.done, "total": running.total}


def upload(
    call: Call, *, parts: Sequence[Mapping[str, Any]], again: bool, data: bytes, goal: str | None = None
) -> dict[str, Any]:
    """``data`` holds the files end to end. ``again`` says that they are new contents of open ones."""
    files: dict[Role, File] = {}
    start = 0
    for part in parts:
        role, name, size = part["role"], part["name"], part["size"]
        if role not in get_args(Role):
            raise InputError(f'{name}: the workbench has no use for a "{role}".')
        if role in files:
            raise InputError(f"{files[role].name} and {name} would both be the {role}. Open one of them.")
        files[role] = File(name, data[start : start + size])
        start += size
    if not again:
        return _open(call, files, goal)
    for role, file in files.items():
        call.session.reopen(role, file)
    return {}


def example(call: Call, *, roles: Sequence[Role]) -> dict[str, Any]:
    return _open(call, {role: read_file(example_path(name)) for role, name in _EXAMPLES.items() if role in roles})


def close(call: Call, *, role: Role) -> dict[str, Any]:
    call.session.close(role)
    return {"opened": _summary(call.session.opened), "roles": [role], "scenario": None}


def _open(call: Call, files: Mapping[Role, File], goal: str | None = None) -> dict[str, Any]:
    scenario = call.session.open(files, goal=goal, work=call.work)
    return {"opened": _summary(call.session.opened), "roles": list(files), "scenario": scenario}


def _summary(opened: Opened) -> dict[str, Any]:
    workspace = opened.workspace
    model = workspace and workspace.model
    names = workspace.rows().names if workspace and not workspace.problem else ()
    return {
        "revision": opened.revision,
        "files": {role: file.name for role, file in opened.files.items()},
        "model": model and description_of(model),
        "written": model and {node.name: node.written_name for node in model.order if node.name != node.written_name},
        "rows": len(names),
        "first": names[0] if names else None,
        "problem": workspace and workspace.problem,
        "notice": opened.notice and opened.notice._asdict(),
        "upload_limit": MAX_UPLOAD_BYTES,
    }
