"""How long work reports on itself."""

from collections.abc import Callable

Progress = Callable[[int, int | None], None]
"""Called with the units done and their total, if known. An exception that it raises cancels the work."""
