"""Showing results in Jupyter. Each job says which of its functions words which result."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar

from tiltpoint.present.document import Document

_Wording = TypeVar("_Wording", bound=Callable[..., Document])
_SINGLE: dict[type, Callable[[Any], Document]] = {}
_SEVERAL: dict[type, Callable[[Any], Document]] = {}


def shows(kind: type, *, several: bool = False) -> Callable[[_Wording], _Wording]:
    """Marks the function that words a ``kind`` of result or, if ``several``, a plain tuple of them."""

    def mark(wording: _Wording) -> _Wording:
        (_SEVERAL if several else _SINGLE)[kind] = wording
        return wording

    return mark


def register() -> None:
    """Have the running IPython shell, if there is one, show results as HTML."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is None:
        return
    formatter = shell.display_formatter.formatters["text/html"]
    for kind in _SINGLE:
        formatter.for_type(kind, _html)
    # Another library's way of showing tuples is left alone.
    if tuple not in formatter:
        formatter.for_type(tuple, _html)


def _html(result: Any) -> Any:
    """This also gets other people's tuples, which must show as they would without it."""
    from tiltpoint.present.html import fragment

    if type(result) is tuple:
        kinds = set(map(type, result))
        wording = _SEVERAL.get(kinds.pop()) if len(kinds) == 1 else None
    else:
        wording = next((_SINGLE[kind] for kind in type(result).__mro__ if kind in _SINGLE), None)
    return fragment(wording(result)) if wording else getattr(result, "_repr_html_", lambda: None)()
