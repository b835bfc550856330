"""Taking in files, and telling what they hold. Which ones are open is the page's business."""

from collections.abc import Mapping, Sequence
from typing import Any, get_args

from tiltpoint.base.errors import InputError
from tiltpoint.base.examples import example_path
from tiltpoint.base.notes import noting
from tiltpoint.web.contents import File, Files, Ref, Role
from tiltpoint.web.identity import successors
from tiltpoint.web.opening import check, scenario_in, summary_of
from tiltpoint.web.scenarios import Keys
from tiltpoint.web.session import Call
from tiltpoint.web.watching import MAX_UPLOAD_BYTES, read_file

_EXAMPLES: dict[Role, str] = {
    "model": "farm.dxi",
    "table": "farms.csv",
    "scenario": "scenario.toml",
    "observations": "suppliers.csv",
}


def pulse(call: Call, *, version: int) -> dict[str, Any]:
    """The files from the command line, and the work if it is newer than the page's ``version``."""
    kept, work = call.session.kept
    news = {"version": kept, "given": call.session.given(), "upload_limit": MAX_UPLOAD_BYTES}
    return news | {"work": work} if kept > version else news


def progress(call: Call, *, job: str) -> dict[str, int | None]:
    running = call.session.running.get(job, call.work)
    return {"done": running.done, "total": running.total}


def upload(call: Call, *, parts: Sequence[Mapping[str, Any]], data: bytes) -> Files:
    """``data`` holds the files end to end."""
    files: dict[Role, Ref] = {}
    start = 0
    for part in parts:
        role, name, size = part["role"], part["name"], part["size"]
        if role not in get_args(Role):
            raise InputError(f'{name}: the workbench has no use for a "{role}".')
        if role in files:
            raise InputError(f"{files[role]['name']} and {name} would both be the {role}. Open one of them.")
        files[role] = call.session.shelf.add(File(name, data[start : start + size]))
        start += size
    return files


def example(call: Call, *, roles: Sequence[Role]) -> Files:
    return {role: call.session.shelf.add(read_file(example_path(_EXAMPLES[role]))) for role in roles}


def checked(call: Call, *, new: Sequence[Role], goal: str | None = None) -> dict[str, Any]:
    """Refused unless the ``new`` files are good, and fit the others."""
    with noting() as notes:
        return {"scenario": check(call, new, goal), "summary": summary_of(call), "notes": notes}


def summary(call: Call) -> dict[str, Any] | None:
    """A model and a table that do not fit each other have a ``problem``, since the other may be saved next."""
    return summary_of(call)


def scenario_within(call: Call, *, role: Role) -> Keys | None:
    with noting():
        return scenario_in(call, [role])


def same_rows(call: Call, *, before: Files, names: Sequence[str]) -> dict[str, str]:
    """What the alternatives that had these ``names`` in the files ``before`` are called now, if they are there."""
    old, new = call.about(before).workspace, call.workspace
    return {} if old.problem or new.problem else successors(old.rows(), new.rows(), names)
