"""Work for one request, which reports its progress and stops when the page no longer wants it."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from typing import Any, TypeVar

_T = TypeVar("_T")


class AbandonedError(Exception):
    """The page gave up on the request."""


class Work:
    def __init__(self) -> None:
        self.done = 0
        self.total: int | None = None
        self._abandoned = threading.Event()

    def check(self) -> None:
        """Stop here if nobody waits for the result."""
        if self._abandoned.is_set():
            raise AbandonedError

    def progress(self, done: int, total: int | None) -> None:
        """The ``Progress`` to hand to the library."""
        self.done, self.total = done, total
        self.check()

    async def run(self, work: Callable[[], _T], *, until: Awaitable[object]) -> _T:
        """The result of ``work``, unless ``until`` comes first."""
        result: Future[_T] = Future()
        result.set_running_or_notify_cancel()

        def attempt() -> None:
            try:
                result.set_result(work())
            except Exception as error:
                result.set_exception(error)

        # Unlike a pool's threads, a daemon does not hold up Ctrl-C while a solver is busy.
        threading.Thread(target=attempt, daemon=True).start()
        finished = asyncio.wrap_future(result)
        gone: asyncio.Future[Any] = asyncio.ensure_future(until)
        try:
            await asyncio.wait([finished, gone], return_when=asyncio.FIRST_COMPLETED)
            if not finished.done():
                raise AbandonedError
            return finished.result()
        finally:
            self._abandoned.set()
            finished.cancel()
            gone.cancel()
