"""Answers as the JSON that the page reads."""

from collections.abc import Iterator, Mapping
from dataclasses import fields
from typing import Any

from tiltpoint.base.settings import Spelling, spelled
from tiltpoint.plans.wording.records import to_record
from tiltpoint.present.document import Block, Entry, Styled


def sendable(answer: object, spelling: Spelling) -> Any:
    """Every setting is spelled. The parts of a document name their ``kind``, and leave out what is at its default."""
    if isinstance(answer, str):
        return spelled(answer, spelling)
    if isinstance(answer, Block | Entry | Styled):
        given = (field.name for field in fields(answer) if getattr(answer, field.name) != field.default)
        return {"kind": type(answer).__name__} | {name: sendable(getattr(answer, name), spelling) for name in given}
    if isinstance(answer, Mapping):
        return {key: sendable(value, spelling) for key, value in answer.items()}
    if type(answer) is tuple or isinstance(answer, list | Iterator):
        return [sendable(item, spelling) for item in answer]
    return to_record(answer)
