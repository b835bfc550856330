"""What a model remembers of the file that it came from."""

from collections.abc import Sequence
from typing import NamedTuple

from tiltpoint.model.scale import Scale


class DataSettings(NamedTuple):
    """How DEXi lays out a model's data files."""

    base: int | None = 1
    """The number of a scale's first value, or ``None`` where values go by name."""
    aggregates: bool = True
    indented: bool = True
    transposed: bool = False
    """Whether alternatives are rows, not columns."""
    strings: bool = False
    """Whether values are written as in the model's own file."""


class ModelFile(NamedTuple):
    """Saving starts from these bytes, so that it keeps what ``Model`` has no place for."""

    data: bytes
    source: str
    settings: DataSettings


class StoredRange(tuple[str, ...]):
    """The intervals that a stored ``3:7`` or ``{3;7}`` touches. It keeps its numbers, for when thresholds move."""

    spans: Sequence[tuple[float, float]]

    @classmethod
    def on(cls, scale: Scale, spans: Sequence[tuple[float, float]]) -> "StoredRange":
        assert scale.thresholds is not None
        at = scale.thresholds.interval
        touched = {index for low, high in spans for index in range(at(low), at(high) + 1)}
        made = cls(scale.values[index] for index in sorted(touched))
        made.spans = tuple(spans)
        return made
