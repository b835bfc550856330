"""Alternatives with their names, in whichever form a caller has them."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from tiltpoint.model.alternatives import Alternatives, encode_stored
from tiltpoint.model.attribute import Node
from tiltpoint.model.given import read_values
from tiltpoint.model.model import Model

if TYPE_CHECKING:
    from tiltpoint.model.mapping import MappingSource


def named_alternatives(
    model: Model, given: Any, needed: Sequence[Node], mapping: "MappingSource" = None
) -> Alternatives:
    """From a frame, a dict of alternatives by name, a dict that is one alternative, or ``None`` for those stored."""
    from tiltpoint.model.mapping import load_mapping
    from tiltpoint.model.reader import Reader
    from tiltpoint.tables.frames import from_frame

    if given is None:
        return encode_stored(model)
    if isinstance(given, Alternatives):
        return given
    if isinstance(given, Mapping):
        rows = given if all(isinstance(row, Mapping) for row in given.values()) else {"": given}
        return Alternatives.of(model, [read_values(model, row, needed) for row in rows.values()], [*map(str, rows)])
    likely = {node.name: node.scale.values for node in needed}
    return Reader(model, needed, load_mapping(mapping, model)).read(from_frame(given, likely=likely))
