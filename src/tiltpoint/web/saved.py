"""The format of saved work: one JSON object, in the data folder and in the file for a colleague alike.

    {"format": "tiltpoint work", "version": 1, "work": {"draft": ..., "past": [...], ...}, "contents": {...}}

``work`` is the page's state (``frontend/src/state/work.ts``). ``contents`` holds, in base 64 under their digests, the
files that travel with it. Readers keep fields that they do not know, and the page fills in those that are absent, so
the version rises only when old readers would go wrong.
"""

from collections.abc import Mapping
from typing import Annotated, Any

import msgspec

from tiltpoint.base.errors import InputError
from tiltpoint.web.contents import Ref, Role

State = dict[str, Any]

_FORMAT = "tiltpoint work"
_VERSION = 1


class _Draft(msgspec.Struct):
    id: Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f-]{36}\Z")]
    files: dict[Role, Ref]
    scenario: dict[str, Any] = {}
    edits: dict[str, dict[str, Any]] = {}


class _Work(msgspec.Struct):
    draft: _Draft
    past: list[_Draft]
    future: list[_Draft]
    settings: dict[str, Any]


class _Header(msgspec.Struct):
    format: str
    version: int


class Saved(_Header):
    work: State
    contents: dict[str, bytes] = {}


def checked(work: object, source: str) -> None:
    """Refuse work that lacks the parts which the server relies on."""
    try:
        msgspec.convert(work, _Work)
    except msgspec.ValidationError as error:
        raise InputError(f"{source}: this work is damaged ({error}). Open another copy of it.") from None


def saved_bytes(work: State, contents: Mapping[str, bytes] | None = None) -> bytes:
    return msgspec.json.encode(Saved(_FORMAT, _VERSION, work, dict(contents or {})))


def parse_saved(data: bytes, source: str) -> Saved:
    refusal = InputError(f"{source}: this is not work saved by Tiltpoint, or it is cut short. Choose another file.")
    try:
        header = msgspec.json.decode(data, type=_Header)
        if header.format != _FORMAT:
            raise refusal
        if header.version != _VERSION:
            raise InputError(f"{source}: a later release saved this work. Upgrade Tiltpoint to open it.")
        saved = msgspec.json.decode(data, type=Saved)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise refusal from None
    checked(saved.work, source)
    return saved
