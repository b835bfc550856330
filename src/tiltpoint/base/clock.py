"""The time limit on work that may not end soon."""

import time
from collections.abc import Callable

TIME_LIMIT = 60.0
"""Seconds for each alternative, by default."""


class OutOfTimeError(Exception):
    """The time limit passed before the answer was proven."""


class Clock:
    """Starts when it is first read, so that compiling a circuit does not count. Each reading calls ``check``."""

    def __init__(self, seconds: float, check: Callable[[], None] | None = None) -> None:
        self.seconds, self._check = seconds, check
        self._end: float | None = None

    def check(self) -> None:
        """Let the work be cancelled, without counting the time."""
        if self._check is not None:
            self._check()

    def left(self) -> float:
        """The seconds left. Raises ``OutOfTimeError`` if there are none."""
        self.check()
        now = time.monotonic()
        if self._end is None:
            self._end = now + self.seconds
        if now > self._end:
            raise OutOfTimeError
        return self._end - now
