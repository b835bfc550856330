"""Edits as plain data, which a page or a file can keep and replay."""

from collections.abc import Collection, Mapping
from types import UnionType
from typing import TYPE_CHECKING, Any, get_args, get_origin

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import choose, listing
from tiltpoint.model.edits.draft import EDITS, Draft

if TYPE_CHECKING:
    from tiltpoint.model.model import Model


def edited(model: "Model", *edits: Mapping[str, Any]) -> "Model":
    """Apply edits such as ``{"edit": "with_name", "attribute": "Slope", "name": "Pente"}`` in turn.

    "edit" names the method, and the other keys are its arguments. The result has the ``notes`` of all.
    """
    notes: list[str] = []
    for record in edits:
        if not isinstance(record, Mapping) or not isinstance(record.get("edit"), str):
            raise InputError(f'An edit is a dict whose "edit" is one of: {", ".join(EDITS)}.')
        name = choose(record["edit"], EDITS, "edit")
        arguments = {key: value for key, value in record.items() if key != "edit"}
        _check(name, arguments)
        model = EDITS[name](model, **arguments)
        notes += model.notes
    if edits:
        model.notes = tuple(notes)
    return model


def _check(name: str, arguments: Mapping[str, Any]) -> None:
    from inspect import signature

    known = {key: own for key, own in signature(EDITS[name]).parameters.items() if own.annotation is not Draft}
    for key, value in arguments.items():
        if key not in known:
            raise InputError(f'The edit "{name}" has no "{key}". It takes: {listing(known)}.')
        if not _fits(value, known[key].annotation):
            raise InputError(f'The edit "{name}" cannot take {str(value)[:80]!r} as its "{key}".')
    if missing := [f'"{key}"' for key, own in known.items() if own.default is own.empty and key not in arguments]:
        raise InputError(f'The edit "{name}" needs {listing(missing)}.')


def _fits(value: object, kind: Any) -> bool:
    outer, inner = get_origin(kind), get_args(kind)
    if outer is None:
        return isinstance(value, (int, float) if kind is float else kind)
    if outer is UnionType:
        return any(_fits(value, option) for option in inner)
    if isinstance(value, Mapping):
        return outer is Mapping and all(isinstance(key, str) and _fits(own, inner[1]) for key, own in value.items())
    listed = isinstance(value, outer) and not isinstance(value, str)
    return listed and isinstance(value, Collection) and all(_fits(own, inner[0]) for own in value)
