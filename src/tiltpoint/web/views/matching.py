"""The dialog that matches a table's columns and words with the model's."""

from typing import Any

from tiltpoint.base.errors import InputError
from tiltpoint.web.contents import File, Ref
from tiltpoint.web.matching import Matches, mapping_with
from tiltpoint.web.opening import unmatched as find_unmatched
from tiltpoint.web.session import Call


def unmatched(call: Call, *, goal: str | None, matches: Matches) -> dict[str, Any] | None:
    """``None`` if matching cannot help."""
    return find_unmatched(call, goal, matches)


def mapping(call: Call, *, matches: Matches) -> Ref:
    return call.session.shelf.add(mapping_with(call.workspace, matches))


def file(call: Call) -> File:
    if (found := call.file("mapping")) is None:
        raise InputError("No mapping is open.")
    return found
