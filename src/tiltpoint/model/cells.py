"""Reading what users write for one input."""

import math
from collections.abc import Collection, Mapping
from numbers import Real

from tiltpoint.base.errors import InputError
from tiltpoint.model.scale import Scale

Weights = tuple[float, ...]
"""One weight for each value of a scale. A set has weight 1 on its members."""

Value = str | float | Collection[str] | Mapping[str, float] | None
"""A value's name, a number, several possible names, names with weights, or ``None`` or "*" for unknown."""


def read_value(scale: Scale, value: object) -> int | Weights:
    """The index of the one value meant, or else a weight for each value."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return settle((1.0,) * len(scale))
    if isinstance(value, str):
        if not scale.names.matches(value) and value.strip() in ("", "*"):
            return read_value(scale, None)
        return scale.index(value)
    if isinstance(value, Real):
        if scale.thresholds is not None:
            return scale.thresholds.interval(float(value))
        return scale.index(f"{float(value):.15g}")
    if isinstance(value, Collection):
        weights = [0.0] * len(scale)
        for name in value:
            weights[scale.index(str(name))] = value[name] if isinstance(value, Mapping) else 1.0
        return settle(tuple(weights))
    raise InputError(f"{value!r} is not a value. Write one of: {', '.join(scale.values)}.")


def settle(weights: Weights) -> int | Weights:
    """Checked ``weights``, or the value's index where they only say that it is certain."""
    if not all(isinstance(weight, Real) and 0 <= float(weight) < math.inf for weight in weights) or not any(weights):
        raise InputError("Weights must be numbers from 0 up, and at least one above 0.")
    return weights.index(1) if weights.count(0) == len(weights) - 1 and 1 in weights else weights
