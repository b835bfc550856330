"""Which outcomes are wanted, as a relation between an attribute's value today and its value afterwards."""

from typing import NamedTuple

import numpy as np

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import NameIndex, fold
from tiltpoint.base.settings import setting
from tiltpoint.model.attribute import Node
from tiltpoint.model.scale import Scale
from tiltpoint.problem.moves import Mask, gains

_WORDS = {"better": False, "best": False, "worse": True, "worst": True}
"""Whether each word points down the scale."""
_RELATIVE = " than now"
_NAMED = "value:"


class Target(NamedTuple):
    accepts: Mask
    """Today's value by the value afterwards."""
    words: str
    downward: bool = False
    end: int | None = None
    """For "better" and "worse": the value that cannot be beaten."""


def read_target(goal: Node, to: str, *, or_worse: bool = False) -> Target:
    """The target that ``to`` means on the goal's scale."""
    scale, word = goal.scale, fold(to)
    if word in (f"better{_RELATIVE}", f"worse{_RELATIVE}"):
        word = word.removesuffix(_RELATIVE)
    elif word.startswith(_NAMED):
        return at_least(scale, scale.index(to.partition(":")[2]), downward=or_worse)
    elif word not in _WORDS:
        if not scale.names.matches(to):
            choices = NameIndex([*scale.values, *(_WORDS if scale.ordered else ())])
            choices.find(to, problem=f'is not a value of "{goal.name}"', choices="targets")
        return at_least(scale, scale.index(to), downward=or_worse)
    elif namesakes := scale.names.matches(word):
        if not scale.ordered:
            return at_least(scale, scale.index(to))
        if word in ("better", "worse") or namesakes[0] != _end(scale, _WORDS[word]):
            other = word + _RELATIVE if word in ("better", "worse") else scale.values[_end(scale, _WORDS[word])]
            raise InputError(f'"{goal.name}" has a value called "{word}". Write "{_NAMED}{word}" or "{other}".')
    require_order(goal, f"Name the value wanted with {setting('to')}: {', '.join(scale.values)}.")
    downward = _WORDS[word]
    if or_worse and not downward:
        raise InputError(f'"{word}" and "or worse" contradict each other. Name a value, or drop "or worse".')
    if word in ("best", "worst"):
        return at_least(scale, _end(scale, downward), downward=downward)
    return beyond(scale, downward=downward)


def require_order(node: Node, way_out: str) -> None:
    if not node.scale.ordered:
        raise InputError(f'"{node.name}" has an unordered scale, so nothing on it is better or worse. {way_out}')


def at_least(scale: Scale, value: int, *, downward: bool = False) -> Target:
    """This value or better (or, ``downward``, worse). On an unordered scale, just this value."""
    gain = gains(len(scale), scale.order)[value]
    wanted = gain == 0 if not scale.ordered else gain <= 0 if downward else gain >= 0
    words = scale.values[value] + ("" if wanted.sum() == 1 else " or worse" if downward else " or better")
    return Target(np.tile(wanted, (len(scale), 1)), words, downward and scale.ordered)


def beyond(scale: Scale, *, downward: bool = False) -> Target:
    """Better than today (or, ``downward``, worse), or still at the scale's end."""
    gain, end = gains(len(scale), scale.order), _end(scale, downward)
    accepts = gain < 0 if downward else gain > 0
    accepts[end, end] = True
    return Target(accepts, "a worse value" if downward else "a better value", downward, end)


def different(scale: Scale) -> Target:
    return Target(~np.eye(len(scale), dtype=bool), "another value")


def no_worse(scale: Scale) -> Mask:
    return gains(len(scale), scale.order) >= 0


def _end(scale: Scale, downward: bool) -> int:
    return scale.ranks.index(0 if downward else len(scale) - 1)
