"""Saved work: as it happens, in the list of recent work, and as one file."""

from pathlib import PurePath
from typing import Any

from tiltpoint.base.errors import InputError
from tiltpoint.web.contents import File, digests_in
from tiltpoint.web.saved import State, checked, parse_saved, saved_bytes
from tiltpoint.web.session import Call


def keep(call: Call, *, version: int, work: State) -> None:
    checked(work, "The page")
    call.session.keep(version, work)


def recent(call: Call) -> dict[str, Any]:
    shelf = call.session.shelf
    entries = [{"name": name, "time": time, "draft": work["draft"]} for name, time, work in shelf.recent()]
    return {"folder": str(shelf.folder), "entries": entries}


def resume(call: Call, *, name: str) -> State:
    for shelved in call.session.shelf.recent():
        if shelved.name == name:
            return shelved.work
    raise InputError("That work was deleted or taken up in another window meanwhile. Choose from the list again.")


def delete(call: Call, *, name: str) -> None:
    call.session.shelf.delete(name)


def file(call: Call, *, work: State) -> File:
    """The work as it stands, with its files. Its history stays behind, since that may hold other people's data."""
    checked(work, "The page")
    work = work | {"past": [], "future": []}
    files = work["draft"]["files"].values()
    names = {ref["digest"]: ref["name"] for ref in files}
    contents = {
        digest: call.session.shelf.read(names.get(digest, "An earlier table"), digest).data
        for digest in sorted(digests_in(saved_bytes(work)))
    }
    stem = next((PurePath(ref["name"]).stem for ref in files), "work")
    return File(f"{stem}.tiltpoint", saved_bytes(work, contents))


def read(call: Call, *, name: str, data: bytes) -> State:
    """The work in a file. Any of its files that did not travel with it must be on the shelf."""
    saved, shelf = parse_saved(data, name), call.session.shelf
    for contents in saved.contents.values():
        shelf.add(File(name, contents))
    for ref in saved.work["draft"]["files"].values():
        shelf.read(ref["name"], ref["digest"])
    return saved.work
