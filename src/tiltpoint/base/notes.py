"""What reading left out, renamed or assumed. The reader says it here, and each interface passes it on once."""

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from tiltpoint.base.settings import keyword, spelled

_OURS = ("tiltpoint.", "contextlib", "jinja2")
"""The modules between a caller and a note. The code of a template has no name."""
_listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)


class InputWarning(UserWarning):
    """Something in the input was left out, renamed or assumed."""


def note(text: str) -> None:
    """Tell whoever is ``noting``; in a user's own program, warn at the line that called the library."""
    if listener := _listener.get():
        return listener(text)
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "jinja2").startswith(_OURS):
        frame, level = frame.f_back, level + 1
    return warnings.warn(spelled(text, keyword), InputWarning, stacklevel=level)


@contextmanager
def noting(tell: Callable[[str], object] = lambda text: None) -> Iterator[list[str]]:
    """Gather the different notes made inside, and ``tell`` each as it comes. Their settings are not yet spelled."""
    notes: list[str] = []

    def listen(text: str) -> None:
        if text not in notes:
            notes.append(text)
            tell(text)

    token = _listener.set(listen)
    try:
        yield notes
    finally:
        _listener.reset(token)
