"""Making frozen dataclasses where thousands are made and the time shows."""

from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

_Fields = ParamSpec("_Fields")
_T = TypeVar("_T")


def quick(kind: Callable[_Fields, _T]) -> Callable[_Fields, _T]:
    """A constructor in a third of the time. Every field must be given by name, and nothing is checked."""
    new: Any = object.__new__

    def make(*_: _Fields.args, **fields: _Fields.kwargs) -> _T:
        made: _T = new(kind)
        object.__setattr__(made, "__dict__", fields)
        return made

    return make
