"""How long work reports on itself."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Progress = Callable[[int, int | None], None]
"""Called with the units done and their total, if known. An exception that it raises cancels the work."""

_check: ContextVar[Callable[[], None]] = ContextVar("check", default=lambda: None)


@contextmanager
def stopped_by(check: Callable[[], None]) -> Iterator[None]:
    """Let ``check`` cancel work that lies too deep, or behind a cache, to be handed a ``Progress``."""
    token = _check.set(check)
    try:
        yield
    finally:
        _check.reset(token)


def checkpoint() -> None:
    """A place where such work may end."""
    _check.get()()
