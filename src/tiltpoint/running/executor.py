"""The one seam for slow outside work: a ``concurrent.futures.Executor``, local or Dask's."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, NamedTuple, ParamSpec, TypeVar

from tiltpoint.base.errors import InputError, require_extra
from tiltpoint.base.settings import setting

P = ParamSpec("P")
Item = TypeVar("Item")
Result = TypeVar("Result")

_CONNECT_SECONDS = 10
_DASK_LOGGERS = ("distributed.client", "distributed.batched", "distributed.core", "tornado.application")


class InlineExecutor(Executor):
    """Runs each task at once in the caller's thread, where Ctrl-C reaches it."""

    def submit(self, task: Callable[P, Result], /, *args: P.args, **kwargs: P.kwargs) -> Future[Result]:
        future: Future[Result] = Future()
        try:
            future.set_result(task(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future


class Pool(NamedTuple):
    """An executor, and how many tasks to give it at once."""

    executor: Executor
    slots: int


@contextmanager
def open_executor(*, workers: int | None = None, scheduler: str | None = None) -> Iterator[Pool]:
    """Work inline, in ``workers`` local threads, or on the Dask cluster at the address ``scheduler``.

    A cluster has as many slots as threads unless ``workers`` is given. It repeats the tasks of a
    worker that dies, so a task may start twice, but gives one result. Leaving drops waiting tasks.
    """
    if workers is not None and workers < 1:
        raise InputError(f"{setting('workers')} is {workers}. Give 1 or more.")
    if scheduler is not None:
        with _cluster(scheduler, workers) as pool:
            yield pool
    elif workers is None or workers == 1:
        yield Pool(InlineExecutor(), 1)
    else:
        threads = ThreadPoolExecutor(workers)
        try:
            yield Pool(threads, workers)
        finally:
            threads.shutdown(cancel_futures=True)


@contextmanager
def _cluster(address: str, workers: int | None) -> Iterator[Pool]:
    require_extra("dask", "Working on a cluster", "distributed")
    from distributed import Client
    from distributed.comm.addressing import get_address_host_port

    try:
        # A client given a malformed address hangs as it is cleared away.
        get_address_host_port(address)
        client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}. "
            'Start one with "dask scheduler" and give the address that it prints, such as tcp://HOST:8786.'
        ) from error
    with ExitStack() as stack:
        # A client that loses its scheduler logs pages of its own internals; its tasks report the loss.
        for logger in map(logging.getLogger, _DASK_LOGGERS):
            logger.addFilter(is_mild := lambda record: record.levelno < logging.ERROR and not record.exc_info)
            stack.callback(logger.removeFilter, is_mild)
        stack.enter_context(client)
        with _in_contact(client, address):
            threads = sum(client.nthreads().values())
        if not threads:
            raise InputError(
                f'The Dask scheduler at {address} has no workers. Start some with "dask worker {address}".'
            )
        executor = _ClusterExecutor(client, address, workers or threads)
        stack.callback(executor.shutdown, wait=False, cancel_futures=True)
        yield Pool(executor, workers or threads)


class _ClusterExecutor(ThreadPoolExecutor):
    """A thread waits for each task. Dask's own executor never ends a task whose result it fails to fetch."""

    def __init__(self, client: Any, address: str, slots: int) -> None:
        super().__init__(2 * slots)
        self._client, self._address = client, address

    def submit(self, task: Callable[P, Result], /, *args: P.args, **kwargs: P.kwargs) -> Future[Result]:
        return super().submit(self._carry_out, partial(task, *args, **kwargs))

    def _carry_out(self, task: Callable[[], Result]) -> Result:
        with _in_contact(self._client, self._address):
            # Dask would otherwise answer a repeated task from memory, and a trial must really be repeated.
            result: Result = self._client.submit(task, pure=False).result()
        return result


@contextmanager
def _in_contact(client: Any, address: str) -> Iterator[None]:
    """Turn the many ways in which the loss of a scheduler shows into one message."""
    from distributed.comm.core import CommClosedError

    try:
        yield
    except Exception as error:
        if client.status == "running" and not isinstance(error, CancelledError | CommClosedError):
            raise
        raise InputError(
            f"The Dask scheduler at {address} no longer answers. Start it again, then repeat the command."
        ) from error


def ordered_map(
    executor: Executor, task: Callable[[Item], Result], items: Iterable[Item], *, in_flight: int
) -> Iterator[Result]:
    """``task`` of each item, in order, holding at most ``in_flight`` items or results at a time.

    ``Executor.map`` would read all the items first. A task's error is raised at its turn.
    """
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(executor.submit(task, item))
            if len(pending) >= in_flight:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
